//! Why a table could not be read.

use std::fmt;
use std::path::{Path, PathBuf};

use covarium_cluster::MAX_MAGNITUDE;

use super::Error;
use crate::base::limits::{MAX_COLUMNS, MAX_TEXT_BYTES, MAX_TEXT_VALUES};

/// What is wrong with a table, a file of labels or a saved clustering. A `row` is a line of the
/// file, counted from 1. Where a file could be read in two ways, `TableOptions` settles which.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum TableError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("this is not text. Save a spreadsheet as CSV, and an array with numpy.save")]
    NotText,
    #[error("the file is over {} GB. Save it as .npy, which may have any size", MAX_TEXT_BYTES >> 30)]
    TooManyBytes,
    #[error(
        "the table has over {MAX_TEXT_VALUES} numbers. Save it as .npy, which may have any size"
    )]
    TooManyValues,
    #[error("the table has too many columns: the limit is {MAX_COLUMNS}")]
    TooManyColumns,
    #[error("found no numbers. The table needs a row for each item and a column for each measure")]
    NoNumbers,
    #[error("no column of numbers is left")]
    NoMeasures,
    #[error("there is no column {name:?}. Give a number up to {width}, or one of {headings:?}")]
    NoSuchColumn { name: String, width: usize, headings: Vec<String> },
    #[error("the table's columns are not those of {first}")]
    OtherColumns { first: PathBuf },

    #[error("row {row} ({text:?}) may be the columns' headings, or data")]
    HeadingsOrData { row: u64, text: String },
    #[error("row {row} ({text:?}) may be a total of other rows, or data")]
    TotalOrData { row: u64, text: String },
    #[error("row {row} ({text:?}) may be a comment, or data")]
    CommentOrData { row: u64, text: String },
    #[error("{column} may be a measure, or hold names or dates")]
    MeasureOrNot { column: Column },
    #[error("{field:?} may have a decimal mark or a thousands mark")]
    DecimalOrThousands { field: String },
    #[error(
        "one heading stands over what may be two columns, or one with decimal commas. Add a second heading, or write decimal points"
    )]
    OneColumnOrTwo,

    #[error("the quote before {text:?} is not closed on its line")]
    UnclosedQuote { text: String },
    #[error(
        "row {row} has {fields} fields and the table {width} columns. Is a decimal comma or a name with a comma not in quotes?"
    )]
    TooManyFields { row: u64, fields: usize, width: usize },
    #[error("{column} is empty in the first rows and not in row {row}. Fill it in")]
    PartlyEmptyColumn { row: u64, column: Column },
    #[error(
        "row {row}, {column}: the value is missing or not finite ({field:?}). Fill it in, or delete the row"
    )]
    MissingValue { row: u64, column: Column, field: String },
    #[error("row {row}, {column}: {field} is past the limit of ±{MAX_MAGNITUDE:e}")]
    ValueTooLarge { row: u64, column: Column, field: String },
    #[error("row {row}, {column}: {field:?} has another decimal mark than the other numbers")]
    OtherDecimalMark { row: u64, column: Column, field: String },
    #[error("row {row}, {column}: {field:?} is not a plain number. Correct it")]
    NotANumber { row: u64, column: Column, field: String },

    #[error("this is not a NumPy array: {0}")]
    NotAnArray(std::io::Error),
    #[error("the array's type is {0}. Save it with .astype('float64')")]
    ArrayType(String),
    #[error("the array is empty, or a single number")]
    EmptyArray,
    #[error("the array is cut short: its shape needs {needed} bytes of data, and it has {found}")]
    ArrayCutShort { needed: usize, found: usize },
    #[error("an array's columns are all measures, so none can be chosen")]
    ColumnOfArray,

    #[error("there are {labels} labels for {rows} rows")]
    LabelCount { labels: usize, rows: usize },
    #[error("there is no label for {name:?}")]
    MissingLabel { name: String },
    #[error("there is a label for {name:?}, and no item of that name")]
    ExtraLabel { name: String },
    #[error("{name:?} is given more than one label")]
    RepeatedLabel { name: String },
    #[error("more than one item is named {name:?}, so labels cannot be joined by name")]
    RepeatedName { name: String },

    #[error("the table has a column {given:?} where the clustering was fitted to {fitted:?}")]
    NotTheFittedColumn { given: String, fitted: String },
    #[error(transparent)]
    Clustering(#[from] covarium_cluster::Error),
}

impl TableError {
    /// Says which file the error is in.
    pub fn in_file(self, path: &Path) -> Error {
        Error::Table { path: path.to_owned(), cause: self }
    }
}

/// A column, as a message names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// The column's place, counted from 1.
    pub number: usize,
    /// The column's heading, if it has one.
    pub heading: Option<String>,
}

impl fmt::Display for Column {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "column {}", self.number)?;
        self.heading.iter().try_for_each(|heading| write!(formatter, " ({heading:?})"))
    }
}
