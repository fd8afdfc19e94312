//! CSV, TSV and the like.
//!
//! `records` splits the text into fields. From the first rows, `header` finds where the data starts
//! and `columns` what each column is. `layout` reads each row by those, and `remarks` tells
//! comments and totals from data.

mod columns;
mod header;
mod layout;
mod number;
mod records;
mod remarks;

use std::path::Path;

use covarium_cluster::Points;
use rayon::prelude::*;

pub use header::{heads_classes, heads_names};
pub use number::{counts_up, is_number};
pub use records::{field, read_columns};

use super::Table;
use super::options::TableOptions;
use crate::base::error::TableError;
use crate::base::limits::MAX_TEXT_VALUES;
use layout::{Layout, Row};
use records::{Record, TextFile};
use remarks::{LeftOut, PossibleTotals};

/// Fields that are parsed together, while the next are read.
const BATCH_FIELDS: usize = 1 << 17;

pub fn read(
    path: &Path,
    options: &TableOptions,
    labels: Option<&str>,
) -> Result<Table, TableError> {
    let file = TextFile::open(path)?;
    let mut notes = Vec::new();
    let layout = Layout::find(&file, options, labels, &mut notes)?;

    let mut records = file.records(layout.delimiter).skip(layout.header.rows.len());
    let batch_rows = (BATCH_FIELDS / layout.header.width).max(1);
    let mut next_batch = || records.by_ref().take(batch_rows).collect::<Result<Vec<_>, _>>();
    let mut body = Body::default();
    let mut batch = next_batch()?;
    while !batch.is_empty() {
        let (next, added) = rayon::join(&mut next_batch, || body.add(&layout, &batch));
        added?;
        batch = next?;
    }

    let Body { count, mut values, mut ids, mut classes, left_out, possible_totals } = body;
    notes.extend(left_out.into_notes());
    let count = possible_totals.settle(count, layout.columns.id, &mut notes)?;
    let width = layout.columns.measures.len();
    values.truncate(count * width);
    ids.truncate(count);
    classes.truncate(count);
    Ok(Table {
        rows: Box::new(Points::new(values, width)),
        headings: layout.headings(),
        ids: layout.columns.id.map(|_| ids),
        classes: layout.columns.class.map(|_| classes),
        origin: layout.origin,
        notes,
    })
}

/// The rows below the header that have been read so far.
#[derive(Default)]
struct Body {
    count: usize,
    values: Vec<f32>,
    ids: Vec<String>,
    classes: Vec<String>,
    left_out: LeftOut,
    possible_totals: PossibleTotals,
}

impl Body {
    fn add(&mut self, layout: &Layout, records: &[Record]) -> Result<(), TableError> {
        let rows: Vec<_> = records.par_iter().map(|record| layout.read(record)).collect();
        for (record, row) in records.iter().zip(rows) {
            match row? {
                Row::Data { values, id, class, total } => {
                    if let Some(total) = total {
                        self.possible_totals.add(total, record.line, self.count);
                    }
                    self.values.extend(values);
                    self.ids.extend(id);
                    self.classes.extend(class);
                    self.count += 1;
                }
                Row::LeftOut { text } => self.left_out.add(record.line, &text),
            }
        }
        if self.values.len() > MAX_TEXT_VALUES { Err(TableError::TooManyValues) } else { Ok(()) }
    }
}
