//! What is where in a text table, found from its first rows; and reading one row by that.

use covarium_cluster::MAX_MAGNITUDE;

use super::columns::Columns;
use super::header::Header;
use super::number::Content;
use super::records::{Record, SampleRow, TextFile, excerpt, field, filled_width};
use super::remarks::{Comments, TotalName};
use crate::base::error::TableError;
use crate::cluster::table::options::{Decimal, TableOptions, Treatment};

pub struct Layout {
    pub delimiter: u8,
    pub header: Header,
    pub columns: Columns,
    /// What is subtracted from each measure.
    pub origin: Vec<f32>,
    decimal: Decimal,
    comments: Comments,
    totals: Option<Treatment>,
}

/// What a row below the header turns out to be.
pub enum Row {
    Data {
        values: Vec<f32>,
        id: Option<String>,
        class: Option<String>,
        /// Set if the row may yet prove to be a total.
        total: Option<TotalName>,
    },
    LeftOut {
        text: String,
    },
}

impl Layout {
    pub fn find(
        file: &TextFile,
        options: &TableOptions,
        labels: Option<&str>,
        notes: &mut Vec<String>,
    ) -> Result<Self, TableError> {
        let delimiter = file.delimiter_of_numbers();
        let sample = file.sample(delimiter);
        let comments = Comments::new(&sample, delimiter, options.comments);
        let header = Header::find(&sample, comments, options.first_row, notes)?;
        let data = plain_data(&sample[header.rows.len()..], &header, comments);
        let columns = Columns::find(&header, &data, options, labels, notes)?;

        let is_one_number = |row: &&[String]| Decimal::Comma.parse(&row.join(",")).is_some();
        let has_two_bare_columns =
            delimiter == b',' && header.width == 2 && header.heading(0).is_none();
        if has_two_bare_columns
            && options.decimal != Some(Decimal::Point)
            && data.iter().all(is_one_number)
        {
            if !header.rows.is_empty() {
                return Err(TableError::OneColumnOrTwo);
            }
            notes.push(
                "the rows are read as two columns. If they are one with decimal commas, write points"
                    .into(),
            );
        }

        let fields_of = |column: usize| data.iter().map(move |row| field(row, column));
        let decimal = match options.decimal {
            Some(given) => given,
            None => Decimal::of(columns.measures.iter().copied().flat_map(fields_of), delimiter)?,
        };
        let origin = options.origin.of_columns(columns.measures.len(), |measure| {
            fields_of(columns.measures[measure]).filter_map(|field| decimal.parse(field)).collect()
        });
        Ok(Self { delimiter, header, columns, origin, decimal, comments, totals: options.totals })
    }

    /// The headings of the measures, if the table has headings.
    pub fn headings(&self) -> Vec<String> {
        let Some(row) = self.header.headings.first() else { return Vec::new() };
        self.columns.measures.iter().map(|&column| field(row, column).into()).collect()
    }

    pub fn read(&self, record: &Record) -> Result<Row, TableError> {
        let untrimmed = Vec::from_iter(record.fields(self.delimiter));
        let fields = Vec::from_iter(untrimmed.iter().map(|field| field.trim()));
        let left_out = || Ok(Row::LeftOut { text: excerpt(&fields) });
        self.check_quotes(&fields)?;
        if self.comments.is_comment(&fields) || self.header.is_repeated_by(&fields) {
            return left_out();
        } else if self.comments.is_doubtful(&fields) {
            return Err(TableError::CommentOrData { row: record.line, text: excerpt(&fields) });
        }

        let total = TotalName::of(&fields).filter(|_| self.totals != Some(Treatment::Keep));
        let text = |column: Option<usize>| column.map(|column| field(&fields, column).to_owned());
        match (self.values(record.line, &fields), total) {
            (_, Some(_)) if self.totals == Some(Treatment::Skip) => left_out(),
            // A total's row need not fill every column, and its name may stand among numbers.
            (Err(_), Some(total))
                if total.is_plain_total() || self.columns.measures.contains(&total.column) =>
            {
                left_out()
            }
            (values, total) => {
                let id = text(self.columns.id);
                Ok(Row::Data { values: values?, id, class: text(self.columns.class), total })
            }
        }
    }

    /// Refuses a quoted field that has swallowed the rows after it.
    fn check_quotes(&self, fields: &[&str]) -> Result<(), TableError> {
        let holds_a_row = |text: &&&str| {
            text.contains(['\n', '\r'])
                && text.bytes().filter(|&byte| byte == self.delimiter).count() + 1
                    >= self.header.width
        };
        match fields.iter().find(holds_a_row).and_then(|text| text.lines().next()) {
            Some(text) => Err(TableError::UnclosedQuote { text: excerpt(&[text]) }),
            None => Ok(()),
        }
    }

    fn values(&self, row: u64, fields: &[&str]) -> Result<Vec<f32>, TableError> {
        let width = self.header.width;
        if let Some(&column) = self.columns.empty.iter().find(|&&it| !field(fields, it).is_empty())
        {
            return Err(TableError::PartlyEmptyColumn { row, column: self.header.column(column) });
        } else if filled_width(fields) > width {
            return Err(TableError::TooManyFields { row, fields: filled_width(fields), width });
        }
        let mut values = Vec::with_capacity(self.origin.len());
        for (&column, &origin) in self.columns.measures.iter().zip(&self.origin) {
            let text = field(fields, column);
            match self.decimal.parse(text).map(|number| number - f64::from(origin)) {
                Some(value) if value.abs() <= MAX_MAGNITUDE.into() => values.push(value as f32),
                _ => return Err(self.bad_value(row, column, text)),
            }
        }
        Ok(values)
    }

    fn bad_value(&self, row: u64, column: usize, text: &str) -> TableError {
        let column = self.header.column(column);
        let field = excerpt(&[text]);
        match Content::of(text) {
            Content::Empty | Content::Missing => TableError::MissingValue { row, column, field },
            Content::Number if self.decimal.parse(text).is_some() => {
                TableError::ValueTooLarge { row, column, field }
            }
            Content::Number => TableError::OtherDecimalMark { row, column, field },
            Content::Quantity | Content::Word => TableError::NotANumber { row, column, field },
        }
    }
}

/// The rows from which the columns are judged. Rows that may be totals are not among them, unless
/// they are so many that they show what the columns hold.
fn plain_data<'a>(rows: &'a [SampleRow], header: &Header, comments: Comments) -> Vec<&'a [String]> {
    let mut data = Vec::new();
    let mut totals = Vec::new();
    for row in rows {
        let fields = Vec::from_iter(row.fields.iter().map(String::as_str));
        if TotalName::of(&fields).is_some() {
            totals.push(&row.fields[..]);
        } else if !comments.is_comment(&fields) && !header.is_repeated_by(&fields) {
            data.push(&row.fields[..]);
        }
    }
    if totals.len() >= data.len() {
        data.extend(totals);
    }
    data
}
