//! The rows above a table's data: titles, comments, headings and units.

use super::number::{Content, any_number};
use super::records::Row;
use super::remarks::{has_comment_mark, is_comment, left_out_note};
use crate::base::error::{Column, TableError};
use crate::base::limits::MAX_COLUMNS;
use crate::cluster::table::headings::heads_names;
use crate::cluster::table::options::{FirstRow, TableOptions};

pub struct Header<'a> {
    /// Every row above the data.
    pub rows: &'a [Row<'a>],
    /// The rows that have a heading for each column. The first names the columns.
    pub headings: Vec<Row<'a>>,
    /// The number of columns.
    pub width: usize,
}

impl<'a> Header<'a> {
    /// The first row as wide as the table is headings or data. Narrower rows above it are titles.
    pub fn find(
        first_rows: &'a [Row<'a>],
        options: &TableOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self, TableError> {
        let rows = first_rows.iter().filter(|row| !is_comment(row, options.comments));
        let rows = Vec::from_iter(rows);
        let shape = Shape::of(&rows)?;
        let is_wide = |row: &&Row| row.width() >= shape.width;
        let may_be_comment = |row| options.comments.is_none() && has_comment_mark(row);
        let above = |row: &Row| &first_rows[..first_rows.partition_point(|it| it.line < row.line)];

        let mut start = rows.iter().position(|it| is_wide(it) && !may_be_comment(it)).unwrap_or(0);
        let mut headings = Vec::new();
        if shape.is_text(rows[start]) {
            let units = rows[start + 1..].iter().take_while(|row| shape.is_units(row)).count();
            headings.extend(rows[start..=start + units].iter().copied().filter(is_wide).cloned());
            start += 1 + units;
        } else {
            headings.extend(above(rows[start]).last().and_then(|row| shape.as_headings(row)));
        }
        let (&first, rest) = rows[start..].split_first().ok_or(TableError::NoNumbers)?;
        let is_headings = match options.first_row {
            Some(given) => given == FirstRow::Headings,
            None => headings.is_empty() && shape.is_numeric_headings(first, rest)?,
        };
        if is_headings {
            headings.push(first.clone());
            start += 1;
        } else if headings.is_empty() {
            // With no headings below it, a narrow row with a value is data that lacks a field.
            start = rows[..start].iter().take_while(|row| !shape.has_value(row)).count();
            let line = rows[start].line;
            notes.push(format!("there are no headings: the data starts at row {line}"));
        }

        let rows = above(rows.get(start).ok_or(TableError::NoNumbers)?);
        notes.extend(rows.iter().map(|row| match headings.first() {
            Some(first) if first.line == row.line => {
                format!("row {} ({:?}) has the headings", row.line, row.excerpt())
            }
            _ => left_out_note(row.line, &row.excerpt()),
        }));
        let width = headings.iter().map(Row::width).fold(shape.width, usize::max);
        Ok(Self { rows, headings, width })
    }

    /// A column's heading, unless that is empty.
    pub fn heading(&self, column: usize) -> Option<&str> {
        self.headings.first().map(|row| row.field(column)).filter(|heading| !heading.is_empty())
    }

    /// Whether any row of headings has such a heading for the column.
    pub fn is_headed(&self, column: usize, is_such: impl Fn(&str) -> bool) -> bool {
        self.headings.iter().any(|row| is_such(row.field(column)))
    }

    pub fn column(&self, index: usize) -> Column {
        Column { number: index + 1, heading: self.heading(index).map(String::from) }
    }

    /// The column that has this heading, or else this number.
    pub fn find_column(&self, name: &str) -> Result<usize, TableError> {
        let wanted = name.trim().to_lowercase();
        let is_wanted = |&column: &usize| self.is_headed(column, |it| it.to_lowercase() == wanted);
        let number = wanted.parse().ok().filter(|number| (1..=self.width).contains(number));
        (0..self.width).find(is_wanted).or(number.map(|number| number - 1)).ok_or_else(|| {
            let headings = (0..self.width).filter_map(|column| self.heading(column));
            let headings = headings.take(20).map(String::from).collect();
            TableError::NoSuchColumn { name: name.into(), width: self.width, headings }
        })
    }

    /// Whether a row among the data repeats one of the header's, as where files were joined.
    pub fn is_repeated_by(&self, row: &Row) -> bool {
        self.rows.iter().any(|own| own.fields == row.fields)
            && row.fields.iter().any(|field| any_number(field).is_none())
    }
}

/// What most rows with numbers have in common. Other rows are judged by their fields in the
/// `numeric` columns.
struct Shape {
    width: usize,
    numeric: Vec<usize>,
}

impl Shape {
    fn of(rows: &[&Row]) -> Result<Self, TableError> {
        let mut rows = Vec::from_iter(rows.iter().filter(|row| row.has_number()));
        rows.sort_by_key(|row| row.width());
        let width = rows.get(rows.len() / 2).ok_or(TableError::NoNumbers)?.width();
        if width > MAX_COLUMNS {
            return Err(TableError::TooManyColumns);
        }
        let is_numeric = |&column: &usize| {
            Content::Number.prevails(&Vec::from_iter(rows.iter().map(|row| row.field(column))))
        };
        Ok(Self { width, numeric: (0..width).filter(is_numeric).collect() })
    }

    fn fields<'a>(&self, row: &Row<'a>) -> impl Iterator<Item = &'a str> {
        self.numeric.iter().map(|&column| row.field(column))
    }

    fn has(&self, row: &Row, content: Content) -> bool {
        self.fields(row).any(|field| Content::of(field) == content)
    }

    fn has_value(&self, row: &Row) -> bool {
        self.has(row, Content::Number) || self.has(row, Content::Quantity)
    }

    /// Whether a row has no number, and has a word or a heading like `400nm`.
    fn is_text(&self, row: &Row) -> bool {
        let has_unit =
            |it| Content::of(it) == Content::Quantity && it.contains(char::is_alphabetic);
        !self.has(row, Content::Number)
            && (self.has(row, Content::Word) || self.fields(row).any(has_unit))
    }

    fn is_units(&self, row: &Row) -> bool {
        self.has(row, Content::Word) && !self.has_value(row)
    }

    /// The headings in a comment, as `numpy.savetxt` writes them, or in a row that has none over
    /// the rows' names, as R writes them.
    fn as_headings<'a>(&self, row: &Row<'a>) -> Option<Row<'a>> {
        let mut row = row.clone();
        if row.field(0) == "#" {
            row.fields.remove(0);
        } else if has_comment_mark(&row) {
            row.fields[0] = row.fields[0].trim_start_matches(['#', ' ']);
        } else if self.width > 2 && row.width() == row.fields.len() {
            row.fields.insert(0, "");
        }
        (row.width() == self.width && self.is_text(&row)).then_some(row)
    }

    /// Whether a first row with numbers is headings for certain. If it only may be, that is an error.
    fn is_numeric_headings(&self, row: &Row, rest: &[&Row]) -> Result<bool, TableError> {
        let corner = row.field(0);
        // pandas heads columns 0, 1, 2 and so on, and its index with nothing.
        let numbered = row.fields[..row.width()].iter().skip(corner.is_empty().into());
        let is_numbering =
            self.width > 1 && numbered.zip(0u32..).all(|(it, at)| it.parse() == Ok(at));
        let has_fractions = rest.iter().any(|it| self.fields(it).any(|it| it.contains(['.', ','])));
        let is_past_chance =
            corner.is_empty() || self.width > 3 || (self.width == 3 && has_fractions);
        let is_corner_heading = heads_names(corner) && rest.iter().all(|it| it.field(0) != corner);
        let is_mixed = self.has(row, Content::Word) || self.has(row, Content::Quantity);
        let mut numbers = self.fields(row).filter_map(any_number);
        let is_words_and_years = self.has(row, Content::Word) && numbers.all(|it| is_year(&it));
        if is_corner_heading || is_words_and_years || (is_numbering && is_past_chance) {
            Ok(true)
        } else if is_numbering || is_mixed || self.stands_out(row, rest) {
            Err(TableError::HeadingsOrData { row: row.line, text: row.excerpt() })
        } else {
            Ok(false)
        }
    }

    /// Whether a row's numbers are in order, and either far from those below or, unlike them, a scale.
    fn stands_out(&self, row: &Row, rest: &[&Row]) -> bool {
        let numbers = |row: &Row| Vec::from_iter(self.fields(row).filter_map(any_number));
        let first = numbers(row);
        let rest = Vec::from_iter(rest.iter().map(|row| numbers(row)));
        let is_far = |(column, &number): (usize, &f64)| {
            let below = || rest.iter().filter_map(|row| row.get(column).copied());
            let least = below().fold(f64::INFINITY, f64::min);
            let most = below().fold(f64::NEG_INFINITY, f64::max);
            (number - most).max(least - number) > most - least
        };
        let is_outlier = first.len() > 1 && rest.len() > 3 && first.iter().enumerate().all(is_far);
        let scales = rest.iter().filter(|row| is_scale(row)).count();
        (is_outlier && is_ordered(&first)) || (is_scale(&first) && 2 * scales < rest.len())
    }
}

fn is_year(number: &f64) -> bool {
    number.fract() == 0.0 && (1800.0..=2100.0).contains(number)
}

fn is_ordered(numbers: &[f64]) -> bool {
    !numbers.is_empty()
        && (numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b))
}

/// Whether numbers are in order, and are years, go in even steps, or are too many for chance.
fn is_scale(numbers: &[f64]) -> bool {
    let is_even = numbers.windows(3).all(|three| three[1] - three[0] == three[2] - three[1]);
    let least_count = if is_even { 3 } else { 8 };
    is_ordered(numbers) && (numbers.iter().all(is_year) || numbers.len() >= least_count)
}
