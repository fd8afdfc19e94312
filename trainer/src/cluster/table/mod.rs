//! Tables of numbers, as people and programs save them.
//!
//! No row or column is left out without a note in [`Table::notes`]. Where one may or may not be
//! data, reading stops with a [`TableError`], and [`TableOptions`] settles it.

mod headings;
mod labels;
mod npy;
mod options;
mod origin;
mod saved;
mod text;

use std::path::{Path, PathBuf};

use covarium_cluster::{Points, Rows};

pub use crate::base::error::{Column, TableError};
pub use labels::{Labels, numbered};
pub use options::{Decimal, FirstRow, Origin, TableOptions, Treatment};
pub use saved::{check_destination, check_headings, read_clustering, write_clustering};

use crate::base::error::Error;

/// A table's rows as points.
pub struct Table {
    /// The numbers, less the origin.
    pub rows: Box<dyn Rows>,
    /// What was subtracted from each column of numbers. By default it is all zeros.
    pub origin: Vec<f32>,
    /// The heading of each column of numbers, if they have headings.
    pub headings: Vec<String>,
    /// Each row's name, if there is a column of names.
    pub ids: Option<Vec<String>>,
    /// Each row's true class, if there is a column of classes.
    pub classes: Option<Vec<String>>,
    /// What was left out or assumed.
    pub notes: Vec<String>,
}

impl Table {
    /// Reads delimited text, or maps a NumPy array into memory. `labels` is the column of true
    /// classes.
    pub fn open(path: &Path, options: &TableOptions, labels: Option<&str>) -> Result<Self, Error> {
        let table = if !npy::is_array(path) {
            text::read(path, options, labels)
        } else if options.id.is_some() || !options.ignore.is_empty() || labels.is_some() {
            Err(TableError::ColumnOfArray)
        } else {
            npy::Array::open(path, &options.origin).map(|array| Self {
                origin: array.origin.clone(),
                rows: Box::new(array),
                headings: Vec::new(),
                ids: None,
                classes: None,
                notes: Vec::new(),
            })
        };
        table.map_err(|error| error.in_file(path))
    }

    /// [Opens](Self::open) one table, or joins several with the same columns in memory. Each row's
    /// name then starts with its file's.
    pub fn open_all(
        paths: &[PathBuf],
        options: &TableOptions,
        labels: Option<&str>,
    ) -> Result<Self, Error> {
        if let [path] = paths {
            return Self::open(path, options, labels);
        }
        let mut options = options.clone();
        let mut points = Points::new(Vec::new(), 0);
        let mut origin = Vec::new();
        let mut headings = Vec::new();
        let mut ids = Vec::new();
        let mut classes = Some(Vec::new());
        let mut notes = Vec::new();
        for (index, path) in paths.iter().enumerate() {
            let table = Self::open(path, &options, labels)?;
            if index == 0 {
                points.width = table.rows.width();
                headings = table.headings;
                origin = table.origin;
                options.origin = Origin::Given(origin.clone());
            } else if table.rows.width() != points.width || table.headings != headings {
                return Err(TableError::OtherColumns { first: paths[0].clone() }.in_file(path));
            }
            notes.extend(table.notes.iter().map(|note| format!("{}: {note}", path.display())));
            let names = table.ids.unwrap_or_else(|| labels::row_numbers(table.rows.count()));
            ids.extend(names.iter().map(|name| format!("{}:{name}", path.display())));
            classes = classes.zip(table.classes).map(|(mut all, more)| {
                all.extend(more);
                all
            });
            points.values.extend(Points::all_of(&*table.rows).values);
        }
        Ok(Self { rows: Box::new(points), origin, headings, ids: Some(ids), classes, notes })
    }
}
