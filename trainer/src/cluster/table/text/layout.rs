//! Reading one row below the header.

use covarium_cluster::MAX_MAGNITUDE;

use super::columns::Columns;
use super::header::Header;
use super::number::Content;
use super::records::{Row, excerpt};
use super::remarks::{Total, has_comment_mark, is_comment, left_out_note};
use crate::base::error::TableError;
use crate::cluster::table::options::{Decimal, TableOptions, Treatment};

/// What the first rows showed of a table.
pub struct Layout<'a> {
    pub header: Header<'a>,
    pub columns: Columns,
    pub decimal: Decimal,
    /// What is subtracted from each measure.
    pub origin: Vec<f32>,
    pub options: &'a TableOptions,
}

pub enum Reading {
    /// A row with a `total` may yet prove not to be data.
    Data {
        values: Vec<f32>,
        id: Option<String>,
        class: Option<String>,
        total: Option<Total>,
    },
    LeftOut {
        note: String,
    },
}

impl Layout<'_> {
    pub fn read(&self, row: &Row) -> Result<Reading, TableError> {
        let Self { header, columns, options, .. } = self;
        let left_out = || Ok(Reading::LeftOut { note: left_out_note(row.line, &row.excerpt()) });
        let holds_a_row = |field: &&&str| {
            field.contains(['\n', '\r'])
                && field.split(row.delimiter as char).count() >= header.width
        };
        if let Some(text) = row.fields.iter().find(holds_a_row).and_then(|it| it.lines().next()) {
            return Err(TableError::UnclosedQuote { text: excerpt(text) });
        } else if is_comment(row, options.comments) || header.is_repeated_by(row) {
            return left_out();
        } else if options.comments.is_none() && has_comment_mark(row) {
            return Err(TableError::CommentOrData { row: row.line, text: row.excerpt() });
        }

        let has_categories = |it| columns.id != Some(it) && !columns.measures.contains(&it);
        let total =
            Total::of(row, has_categories).filter(|_| options.totals != Some(Treatment::Keep));
        let text = |column: Option<usize>| column.map(|column| row.field(column).to_owned());
        match (self.values(row), total) {
            (_, Some(_)) if options.totals == Some(Treatment::Skip) => left_out(),
            // A total need not fill every column, and its name may stand among numbers.
            (Err(_), Some(total)) if total.is_plain => left_out(),
            (values, total) => {
                let id = text(columns.id);
                Ok(Reading::Data { values: values?, id, class: text(columns.class), total })
            }
        }
    }

    fn values(&self, row: &Row) -> Result<Vec<f32>, TableError> {
        let width = self.header.width;
        if let Some(&column) = self.columns.empty.iter().find(|&&it| !row.field(it).is_empty()) {
            let column = self.header.column(column);
            return Err(TableError::PartlyEmptyColumn { row: row.line, column });
        } else if row.width() > width {
            return Err(TableError::TooManyFields { row: row.line, fields: row.width(), width });
        }
        let mut values = Vec::with_capacity(self.origin.len());
        for (&column, &origin) in self.columns.measures.iter().zip(&self.origin) {
            match self.decimal.parse(row.field(column)).map(|number| number - f64::from(origin)) {
                Some(value) if value.abs() <= MAX_MAGNITUDE.into() => values.push(value as f32),
                _ => return Err(self.bad_value(row.line, column, row.field(column))),
            }
        }
        Ok(values)
    }

    fn bad_value(&self, row: u64, column: usize, text: &str) -> TableError {
        let column = self.header.column(column);
        let field = excerpt(text);
        match Content::of(text) {
            Content::Missing => TableError::MissingValue { row, column, field },
            Content::Number if self.decimal.parse(text).is_some() => {
                TableError::ValueTooLarge { row, column, field }
            }
            Content::Number => TableError::OtherDecimalMark { row, column, field },
            Content::Quantity | Content::Word => TableError::NotANumber { row, column, field },
        }
    }
}
