//! Tables of numbers, as people and programs save them.

mod layout;
mod npy;
mod number;
mod saved;
mod text;

use std::collections::HashMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use covarium_cluster::{Points, Rows};

pub use number::Decimal;
pub use saved::{check_destination, read_clustering, write_clustering};

use crate::Error;
use crate::limits::MAX_TEXT_BYTES;

/// What a file cannot say of itself. A column is given by its heading or its number, from 1.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Tables")]
pub struct TableOptions {
    /// The column that names the rows [default: one headed id or the like, or the first of text]
    #[arg(long, value_name = "COLUMN")]
    pub id: Option<String>,
    /// Columns to leave out
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// The decimal mark, where the numbers leave it open
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<Decimal>,
    /// The first row of numbers is the columns' headings, such as years or wavelengths
    #[arg(long)]
    pub numeric_headings: bool,
}

/// A table's rows as points.
pub struct Table {
    /// The numbers.
    pub rows: Box<dyn Rows>,
    /// The heading of each column of numbers, if they have headings.
    pub headings: Vec<String>,
    /// Each row's name, if there is a column of them.
    pub ids: Option<Vec<String>>,
    /// Each row's true class, if there is a column of them.
    pub classes: Option<Vec<String>>,
    /// What was left out or assumed.
    pub notes: Vec<String>,
}

impl Table {
    /// [Opens](Self::open) one table, or joins several with the same columns in memory. Their rows'
    /// names then start with their files'.
    pub fn open_all(
        paths: &[PathBuf],
        options: &TableOptions,
        labels: Option<&str>,
    ) -> Result<Self, Error> {
        if let [path] = paths {
            return Self::open(path, options, labels);
        }
        let (mut points, mut headings) = (Points::new(Vec::new(), 0), Vec::new());
        let (mut ids, mut classes, mut notes) = (Vec::new(), Some(Vec::new()), Vec::new());
        for (index, path) in paths.iter().enumerate() {
            let table = Self::open(path, options, labels)?;
            if index == 0 {
                (points.width, headings) = (table.rows.width(), table.headings);
            } else if (table.rows.width(), &table.headings) != (points.width, &headings) {
                return Err(Error::Table {
                    path: path.clone(),
                    cause: format!("its columns are not those of {}", paths[0].display()),
                });
            }
            notes.extend(table.notes.iter().map(|note| format!("{}: {note}", path.display())));
            let own = table
                .ids
                .unwrap_or_else(|| (0..table.rows.count()).map(|row| row.to_string()).collect());
            ids.extend(own.iter().map(|id| format!("{}:{id}", path.display())));
            classes = classes.zip(table.classes).map(|(mut all, own)| {
                all.extend(own);
                all
            });
            points.values.extend(Points::all_of(&*table.rows).values);
        }
        Ok(Self { rows: Box::new(points), headings, ids: Some(ids), classes, notes })
    }

    /// Reads delimited text, or maps a NumPy array into memory. `labels` is the column of true
    /// classes.
    pub fn open(path: &Path, options: &TableOptions, labels: Option<&str>) -> Result<Self, Error> {
        let in_file = |cause| Error::Table { path: PathBuf::from(path), cause };
        if !npy::is_array(path) {
            if path.metadata().is_ok_and(|file| file.len() > MAX_TEXT_BYTES) {
                let most = MAX_TEXT_BYTES >> 30;
                return Err(in_file(format!(
                    "it is over {most} GB; save it as .npy, which may have any size"
                )));
            }
            return text::read(path, options, labels).map_err(in_file);
        } else if options.id.is_some() || !options.ignore.is_empty() || labels.is_some() {
            return Err(in_file(
                "an array's columns are all used; --labels must name a file that exists".into(),
            ));
        }
        let rows = Box::new(npy::Array::open(path).map_err(in_file)?);
        Ok(Self { rows, headings: Vec::new(), ids: None, classes: None, notes: Vec::new() })
    }
}

/// A number for each class, in the order in which they first come.
pub fn numbered<T: Eq + Hash>(classes: impl IntoIterator<Item = T>) -> Vec<u32> {
    let mut numbers = HashMap::new();
    let number = |class| {
        let next = numbers.len() as u32;
        *numbers.entry(class).or_insert(next)
    };
    classes.into_iter().map(number).collect()
}

/// Reads and numbers the true classes of `count` rows: an array, or the last cell of each line,
/// with or without a heading.
pub fn read_classes(path: &Path, count: usize) -> Result<Vec<u32>, Error> {
    let in_file = |cause| Error::Table { path: PathBuf::from(path), cause };
    // pandas heads a series that has no name with 0.
    let mut is_unnamed = false;
    let mut classes = if npy::is_array(path) {
        numbered(
            Points::all_of(&npy::Array::open(path).map_err(in_file)?)
                .values
                .into_iter()
                .map(f32::to_bits),
        )
    } else {
        let lines = text::lines(path).map_err(in_file)?;
        is_unnamed = lines.first().is_some_and(|line| line.trim_start_matches(',') == "0");
        let mark =
            ['\t', ';', ','].into_iter().find(|&mark| lines.iter().all(|line| line.contains(mark)));
        numbered(
            lines
                .iter()
                .map(|line| mark.and_then(|mark| line.rsplit(mark).next()).unwrap_or(line).trim()),
        )
    };
    let has_heading =
        classes.len() == count + 1 && (is_unnamed || !classes[1..].contains(&classes[0]));
    classes.drain(..usize::from(has_heading));
    if classes.len() == count {
        Ok(classes)
    } else {
        Err(in_file(format!("there are {} labels for {count} rows", classes.len())))
    }
}
