//! The rows above a table's data: titles, comments, headings and units.

use std::collections::HashSet;

use super::number::{Content, any_number, is_digits};
use super::records::{SampleRow, excerpt, field, filled_width, has_number};
use super::remarks::{Comments, LeftOut};
use crate::base::error::{Column, TableError};
use crate::base::limits::MAX_COLUMNS;
use crate::cluster::table::options::FirstRow;

/// Headings that say that a column identifies the rows.
const IDS: [&str; 8] = ["id", "idx", "#", "no.", "nr", "nr.", "name", "unnamed: 0"];
/// Headings that usually say so, but that a measure may have too.
const LIKELY_IDS: [&str; 5] = ["index", "item", "row", "sample", "key"];
const CLASSES: [&str; 6] = ["label", "labels", "class", "target", "cluster", "category"];
/// Numbers in order across this many columns are unlikely to be chance.
const LONG_SERIES: usize = 8;

/// Whether a heading is that of the rows' names. `userID` and `No` are, but `LIPID` and `NO`, which
/// is nitric oxide, are not.
pub fn heads_names(heading: &str) -> bool {
    let lower = heading.to_lowercase();
    let ends_in_camel_case = |id| {
        heading.strip_suffix(id).is_some_and(|start: &str| start.ends_with(char::is_lowercase))
    };
    IDS.contains(&lower.as_str())
        || may_head_a_measure(heading)
        || heading == "No"
        || ["_id", " id", "-id", ".id"].iter().any(|ending| lower.ends_with(ending))
        || ["Id", "ID"].into_iter().any(ends_in_camel_case)
}

/// Whether a heading of names is also an ordinary word for a measure.
pub fn may_head_a_measure(heading: &str) -> bool {
    LIKELY_IDS.contains(&heading.to_lowercase().as_str())
}

/// Whether a heading is that of the true classes.
pub fn heads_classes(heading: &str) -> bool {
    CLASSES.contains(&heading.to_lowercase().as_str())
}

pub struct Header {
    /// The rows above the data that are not blank.
    pub rows: Vec<Vec<String>>,
    /// The rows among those that have a field for each column. The first gives the columns' names.
    pub headings: Vec<Vec<String>>,
    /// The number of columns.
    pub width: usize,
}

impl Header {
    pub fn find(
        sample: &[SampleRow],
        comments: Comments,
        first_row: Option<FirstRow>,
        notes: &mut Vec<String>,
    ) -> Result<Self, TableError> {
        let rows = Vec::from_iter(sample.iter().filter(|row| !comments.is_comment(&row.fields)));
        let shape = Shape::of(&rows)?;

        // Titles are narrower than the table, and headings are not.
        let is_wide = |row: &SampleRow| filled_width(&row.fields) >= shape.width;
        let is_remark = |row: &SampleRow| comments.is_doubtful(&row.fields);
        let first_wide = rows.iter().position(|row| is_wide(row) && !is_remark(row)).unwrap_or(0);
        let mut headings = Vec::new();
        let mut start;
        if shape.is_headings(rows[first_wide], first_row) {
            let units = rows[first_wide + 1..].iter().take_while(|row| shape.is_units(row));
            start = first_wide + 1 + units.count();
            headings.extend(rows[first_wide..start].iter().copied().filter(|row| is_wide(row)));
        } else {
            let titles = rows[..first_wide]
                .iter()
                .take_while(|row| !shape.has_value(row) || (is_remark(row) && !is_wide(row)));
            start = titles.count();
        }
        let first = *rows.get(start).ok_or(TableError::NoNumbers)?;

        let above = sample.iter().take_while(|row| row.line < first.line).last();
        let short_headings = above
            .filter(|_| headings.is_empty())
            .and_then(|row| shape.short_headings(row, comments));
        let has_headings = !headings.is_empty() || short_headings.is_some();
        let first_row = match first_row {
            Some(given) => given,
            None if has_headings || is_remark(first) => FirstRow::Data,
            None => shape.judge_first_row(first, &rows[start + 1..])?,
        };
        if first_row == FirstRow::Headings {
            headings.push(first);
            start += 1;
        } else if !has_headings {
            notes.push(format!("there are no headings: the data starts at row {}", first.line));
        }
        let data_line = rows.get(start).ok_or(TableError::NoNumbers)?.line;

        let above_data = Vec::from_iter(sample.iter().take_while(|row| row.line < data_line));
        let headings = Vec::from_iter(short_headings.iter().chain(headings));
        notes.extend(shape.notes_on(&above_data, headings.first().copied()));
        Ok(Self {
            rows: above_data.iter().map(|row| row.fields.clone()).collect(),
            width: headings
                .iter()
                .map(|row| filled_width(&row.fields))
                .fold(shape.width, usize::max),
            headings: headings.iter().map(|row| row.fields.clone()).collect(),
        })
    }

    /// A column's heading, unless that is empty.
    pub fn heading(&self, column: usize) -> Option<&str> {
        self.headings.first().map(|row| field(row, column)).filter(|heading| !heading.is_empty())
    }

    /// Whether any row of headings has such a heading for the column.
    pub fn is_headed(&self, column: usize, is_such: impl Fn(&str) -> bool) -> bool {
        self.headings.iter().any(|row| is_such(field(row, column)))
    }

    pub fn column(&self, index: usize) -> Column {
        Column { number: index + 1, heading: self.heading(index).map(String::from) }
    }

    /// The column that has this heading, or else this number.
    pub fn find_column(&self, name: &str) -> Result<usize, TableError> {
        let wanted = name.trim().to_lowercase();
        let has_heading =
            |&column: &usize| self.is_headed(column, |it| it.to_lowercase() == wanted);
        let number = wanted.parse().ok().filter(|number| (1..=self.width).contains(number));
        (0..self.width).find(has_heading).or(number.map(|number| number - 1)).ok_or_else(|| {
            let headings = (0..self.width).filter_map(|column| self.heading(column));
            let headings = headings.take(20).map(String::from).collect();
            TableError::NoSuchColumn { name: name.into(), width: self.width, headings }
        })
    }

    /// Whether a row among the data repeats one of the header's, as where files were joined.
    pub fn is_repeated_by(&self, row: &[&str]) -> bool {
        self.rows.iter().any(|own| own == row) && row.iter().any(|it| any_number(it).is_none())
    }
}

/// What most rows with numbers have in common.
struct Shape {
    width: usize,
    /// The columns that mostly hold numbers.
    numeric: Vec<usize>,
}

impl Shape {
    fn of(rows: &[&SampleRow]) -> Result<Self, TableError> {
        let rows = Vec::from_iter(rows.iter().map(|row| &row.fields).filter(|row| has_number(row)));
        let mut widths = Vec::from_iter(rows.iter().map(|row| filled_width(row)));
        widths.sort_unstable();
        let width = *widths.get(widths.len() / 2).ok_or(TableError::NoNumbers)?;
        if width > MAX_COLUMNS {
            return Err(TableError::TooManyColumns);
        }
        let is_numeric =
            |&column: &usize| Content::Number.prevails(rows.iter().map(|row| field(row, column)));
        Ok(Self { width, numeric: (0..width).filter(is_numeric).collect() })
    }

    /// A row's fields in the columns of numbers.
    fn fields<'a>(&self, row: &'a SampleRow) -> impl Iterator<Item = &'a str> {
        self.numeric.iter().map(|&column| field(&row.fields, column))
    }

    /// A row's fields that are in the columns of numbers and have this content.
    fn having<'a>(&self, row: &'a SampleRow, content: Content) -> Vec<&'a str> {
        self.fields(row).filter(|field| Content::of(field) == content).collect()
    }

    fn has(&self, row: &SampleRow, content: Content) -> bool {
        self.fields(row).any(|field| Content::of(field) == content)
    }

    fn has_value(&self, row: &SampleRow) -> bool {
        self.fields(row).any(|field| !matches!(Content::of(field), Content::Empty | Content::Word))
    }

    /// Whether a row as wide as the table has text where the others have numbers. A few of its
    /// headings may be whole numbers, as in `lat,lon,2020`, and any may be like `400nm`.
    fn is_headings(&self, row: &SampleRow, first_row: Option<FirstRow>) -> bool {
        let numbers = self.having(row, Content::Number);
        let words: HashSet<&str> = self.having(row, Content::Word).into_iter().collect();
        if numbers.is_empty() {
            let is_bound_or_price =
                |it: &&str| !it.starts_with(|first: char| first.is_ascii_digit());
            let quantities = self.having(row, Content::Quantity);
            !words.is_empty() || !quantities.iter().all(is_bound_or_price)
        } else {
            first_row.is_none() && words.len() > numbers.len() && numbers.into_iter().all(is_digits)
        }
    }

    /// Whether a row under the headings has units or further headings, and no value.
    fn is_units(&self, row: &SampleRow) -> bool {
        self.has(row, Content::Word)
            && !self.has(row, Content::Number)
            && !self.has(row, Content::Quantity)
    }

    /// The headings in a comment, as `numpy.savetxt` writes them, or in a row that has none over
    /// the rows' names, as R writes them.
    fn short_headings(&self, row: &SampleRow, comments: Comments) -> Option<SampleRow> {
        let mut fields = row.fields.clone();
        if comments.is_comment(&fields) {
            fields[0] = fields[0].trim_start_matches(['#', ' ']).into();
            if fields[0].is_empty() && fields.len() > self.width {
                fields.remove(0);
            }
        } else if self.width > 2 && filled_width(&fields) == fields.len() {
            fields.insert(0, String::new());
        }
        (filled_width(&fields) == self.width).then_some(SampleRow { line: row.line, fields })
    }

    /// Decides what the first row is, in a table that has no headings of text.
    fn judge_first_row(
        &self,
        row: &SampleRow,
        rest: &[&SampleRow],
    ) -> Result<FirstRow, TableError> {
        let corner = field(&row.fields, 0);
        let has_corner_heading = (IDS.contains(&corner.to_lowercase().as_str())
            || may_head_a_measure(corner))
            && rest.iter().all(|other| field(&other.fields, 0) != corner);
        // pandas heads columns 0, 1, 2 and so on, and its index with nothing.
        let has_index = corner.is_empty();
        let headings = row.fields.iter().take(self.width).skip(has_index.into());
        let is_numbering = headings.enumerate().all(|(number, it)| *it == number.to_string());
        let has_fractions =
            || rest.iter().any(|it| self.fields(it).any(|it| it.contains(['.', ','])));
        let is_from_pandas =
            is_numbering && (has_index || self.width > 3 || (self.width == 3 && has_fractions()));

        let has_text = self.has(row, Content::Word) || self.has(row, Content::Quantity);
        if has_corner_heading || is_from_pandas {
            Ok(FirstRow::Headings)
        } else if has_text || self.is_series(row, rest) {
            Err(TableError::HeadingsOrData { row: row.line, text: excerpt(&row.fields) })
        } else {
            Ok(FirstRow::Data)
        }
    }

    /// Whether a row's numbers are in order and unlike those below, as years or wavelengths are.
    fn is_series(&self, row: &SampleRow, rest: &[&SampleRow]) -> bool {
        let numbers_of = |row| Vec::from_iter(self.fields(row).filter_map(any_number));
        let numbers = numbers_of(row);
        let others = Vec::from_iter(rest.iter().map(|row| numbers_of(row)));
        let is_rare = |is_such: fn(&[f64]) -> bool| {
            is_such(&numbers) && 2 * others.iter().filter(|it| is_such(it)).count() < others.len()
        };
        let is_far_from_its_column = |(column, &number): (usize, &f64)| {
            let below = || others.iter().filter_map(|other| other.get(column).copied());
            let least = below().fold(f64::INFINITY, f64::min);
            let most = below().fold(f64::NEG_INFINITY, f64::max);
            (number - most).max(least - number) > most - least
        };
        let is_unlike_the_rest = || {
            let is_whole = |row: &SampleRow| self.fields(row).all(is_digits);
            numbers.iter().enumerate().all(is_far_from_its_column)
                || (is_whole(row) && !rest.iter().any(|other| is_whole(other)))
        };
        is_rare(are_years)
            || is_rare(is_scale)
            || (numbers.len() > 1
                && others.len() > 3
                && is_ordered(&numbers)
                && is_unlike_the_rest())
    }

    /// Says which rows above the data are left out. Headings of plain text, alone there, need no note.
    fn notes_on(&self, above_data: &[&SampleRow], headings: Option<&SampleRow>) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(row) = headings.filter(|row| self.has_value(row) || above_data.len() > 1) {
            notes.push(format!("row {} ({:?}) has the headings", row.line, excerpt(&row.fields)));
        }
        let mut left_out = LeftOut::default();
        for row in above_data.iter().filter(|row| Some(row.line) != headings.map(|it| it.line)) {
            left_out.add(row.line, &excerpt(&row.fields));
        }
        notes.extend(left_out.into_notes());
        notes
    }
}

fn is_ordered(numbers: &[f64]) -> bool {
    numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b)
}

fn are_years(numbers: &[f64]) -> bool {
    let is_year = |number: &f64| number.fract() == 0.0 && (1800.0..=2100.0).contains(number);
    !numbers.is_empty() && numbers.iter().all(is_year) && is_ordered(numbers)
}

/// Whether numbers go in even steps, or are many and in order.
fn is_scale(numbers: &[f64]) -> bool {
    let is_even = numbers.windows(3).all(|three| three[1] - three[0] == three[2] - three[1]);
    numbers.len() > 2 && is_ordered(numbers) && (is_even || numbers.len() >= LONG_SERIES)
}
