//! CSV, TSV and the like, by the rules that `docs/clustering.md` lists.
//!
//! `records` splits the text into fields. From the first rows, `header` finds where the data starts
//! and `columns` what each column is. `layout` reads each row by those, and `remarks` tells
//! comments and totals from data.

mod columns;
mod header;
mod layout;
pub mod number;
pub mod records;
mod remarks;

use std::path::Path;

use covarium_cluster::{Points, Rows};
use rayon::prelude::*;

use super::Table;
use super::options::{Decimal, TableOptions, Treatment};
use crate::base::error::TableError;
use crate::base::limits::MAX_TEXT_VALUES;
use columns::Columns;
use header::Header;
use layout::{Layout, Reading};
use number::is_number;
use records::{Record, Row, TextFile};
use remarks::{Total, Totals, has_comment_mark, is_comment};

/// In the order in which they are tried. A comma may be a decimal mark, and a space part of a name.
const DELIMITERS: [u8; 5] = *b"\t;|, ";
/// Fields that are parsed together, while the next are read.
const BATCH_FIELDS: usize = 1 << 17;

pub fn read(
    path: &Path,
    options: &TableOptions,
    labels: Option<&str>,
) -> Result<Table, TableError> {
    let file = TextFile::open(path)?;
    let delimiter = find_delimiter(&file);
    let first_records = file.first_records(delimiter);
    let first_rows = Vec::from_iter(first_records.iter().map(Record::row));
    // If most rows start with `#`, as `#12` or `#ff8800` do, that is how they are named.
    let with_numbers = || first_rows.iter().filter(|row| row.has_number());
    let marked = with_numbers().filter(|row| has_comment_mark(row)).count();
    let implied = (2 * marked > with_numbers().count()).then_some(Treatment::Keep);
    let options = &TableOptions { comments: options.comments.or(implied), ..options.clone() };

    let mut notes = Vec::new();
    let header = Header::find(&first_rows, options, &mut notes)?;
    let mut data = Vec::from_iter(&first_rows[header.rows.len()..]);
    data.retain(|row| !is_comment(row, options.comments) && !header.is_repeated_by(row));
    // A few totals would hide what the columns hold, whereas many such rows show it.
    let is_total = |row: &Row| Total::of(row, |_| true).is_some();
    if 2 * data.iter().filter(|row| is_total(row)).count() < data.len() {
        data.retain(|row| !is_total(row));
    }
    let columns = Columns::find(&header, &data, options, labels, &mut notes)?;

    let is_one_number = |row: &&Row| Decimal::Comma.parse(&row.fields.join(",")).is_some();
    let is_pair = delimiter == b',' && header.width == 2 && header.heading(0).is_none();
    if is_pair && options.decimal != Some(Decimal::Point) && data.iter().all(is_one_number) {
        if !header.rows.is_empty() {
            return Err(TableError::OneColumnOrTwo);
        }
        notes.push(
            "the rows are read as two columns. If the commas are decimal marks, write points"
                .into(),
        );
    }
    let fields_of = |&column: &usize| data.iter().map(move |row| row.field(column));
    let decimal = match options.decimal {
        Some(given) => given,
        None => Decimal::of(columns.measures.iter().flat_map(fields_of), delimiter)?,
    };
    let origin = options.origin.of_columns(columns.measures.len(), |measure| {
        fields_of(&columns.measures[measure]).filter_map(|field| decimal.parse(field)).collect()
    });
    let records = file.all_records(delimiter).skip(header.rows.len());
    read_data(records, Layout { header, columns, decimal, origin, options }, notes)
}

/// The first delimiter that splits most rows with digits, and leaves numbers in them. A table of
/// one column has none, and gets the tab.
fn find_delimiter(file: &TextFile) -> u8 {
    let splits_most_rows = |delimiter: u8, is_well_split: fn(&Row) -> bool| {
        let records = file.first_records(delimiter);
        let mut rows = Vec::from_iter(records.iter().map(Record::row));
        rows.retain(|row| row.fields.iter().any(|it| it.contains(|it: char| it.is_ascii_digit())));
        let split = rows.iter().filter(|row| row.fields.len() > 1 && is_well_split(row));
        2 * split.count() >= rows.len().max(1)
    };
    let only_numbers = |it| splits_most_rows(it, |row| row.fields.iter().all(|it| is_number(it)));
    match DELIMITERS.into_iter().find(|&it| splits_most_rows(it, |row| row.has_number())) {
        // Decimal commas between spaces.
        Some(b',') if !only_numbers(b',') && only_numbers(b' ') => b' ',
        found => found.unwrap_or(b'\t'),
    }
}

fn read_data(
    mut records: impl Iterator<Item = std::io::Result<Record>> + Send,
    layout: Layout,
    mut notes: Vec<String>,
) -> Result<Table, TableError> {
    let mut points = Points::new(Vec::new(), layout.columns.measures.len());
    let mut ids = Vec::new();
    let mut classes = Vec::new();
    let mut totals = Totals::default();
    let mut add = |batch: &[Record]| {
        let readings: Vec<_> = batch.par_iter().map(|record| layout.read(&record.row())).collect();
        for reading in readings {
            match reading? {
                Reading::Data { values, id, class, total } => {
                    total.into_iter().for_each(|total| totals.add(total, points.count()));
                    points.values.extend(values);
                    ids.extend(id);
                    classes.extend(class);
                }
                Reading::LeftOut { note } => notes.push(note),
            }
        }
        if points.values.len() > MAX_TEXT_VALUES { Err(TableError::TooManyValues) } else { Ok(()) }
    };
    let batch_rows = (BATCH_FIELDS / layout.header.width).max(1);
    let mut next_batch = || records.by_ref().take(batch_rows).collect::<Result<Vec<_>, _>>();
    let mut batch = next_batch()?;
    while !batch.is_empty() {
        let (next, added) = rayon::join(&mut next_batch, || add(&batch));
        added?;
        batch = next?;
    }

    let count = totals.settle(points.count(), &mut notes)?;
    points.values.truncate(count * points.width);
    ids.truncate(count);
    classes.truncate(count);
    let Layout { header, columns, origin, .. } = layout;
    let headings_in = |row: &Row| columns.measures.iter().map(|&it| row.field(it).into()).collect();
    Ok(Table {
        rows: Box::new(points),
        headings: header.headings.first().map_or(Vec::new(), headings_in),
        ids: columns.id.map(|_| ids),
        classes: columns.class.map(|_| classes),
        origin,
        notes,
    })
}
