//! What the caller says about a table, where the file cannot say it.

/// How to read a table. A column is given by its heading, or by its number from 1.
#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    /// The column that names the rows.
    pub id: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns that are measures, even if they look like names, dates or classes.
    pub measures: Vec<String>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// What the first row with numbers is.
    pub first_row: Option<FirstRow>,
    /// What to do with rows that are named like a total or a mean.
    pub totals: Option<Treatment>,
    /// What to do with rows that start with `#` and hold numbers.
    pub comments: Option<Treatment>,
    /// The point from which the values are measured.
    pub origin: Origin,
}

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

/// What a table's first row with numbers is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstRow {
    /// The columns' headings, such as years or wavelengths.
    Headings,
    /// An item like the others.
    Data,
}

/// What to do with rows that may or may not be data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// Read them as data.
    Keep,
    /// Leave them out.
    Skip,
}

/// What is subtracted from each column before its values are rounded to `f32`.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Origin {
    /// Nothing: the rows hold the true values.
    #[default]
    Zero,
    /// A value near the middle of each column whose offset would hide its differences, as a
    /// timestamp's does. Distances between rows do not change.
    NearData,
    /// These values, one for each column of numbers.
    Given(Vec<f32>),
}
