//! What is where in a table, from its first rows.

use std::collections::HashSet;

use super::TableOptions;
use super::number::{is_missing, is_number, is_quantity};
use crate::limits::MAX_COLUMNS;

/// Headings of columns that name the rows, and of those that hold the answer.
const IDS: [&str; 14] = [
    "id",
    "index",
    "idx",
    "#",
    "no",
    "no.",
    "nr",
    "nr.",
    "row",
    "name",
    "item",
    "sample",
    "key",
    "unnamed: 0",
];
const CLASSES: [&str; 6] = ["label", "labels", "class", "target", "cluster", "category"];

const TOTALS: [&str; 7] = ["total", "totals", "grand total", "subtotal", "sum", "mean", "average"];
/// In more of the first rows than this, such a word is a value, as in good, average and poor.
const MOST_TOTALS: usize = 2;

/// A row's cells without the space around them.
pub type Cells = Vec<String>;

#[derive(Debug)]
pub struct Layout {
    /// The rows before the data: titles, headings and units.
    pub preamble: Vec<Cells>,
    /// The columns, up to the last that has anything in it.
    pub width: usize,
    pub numbers: Vec<usize>,
    pub id: Option<usize>,
    pub class: Option<usize>,
    /// Columns that are empty in the first rows.
    pub blank: Vec<usize>,
    drops_totals: bool,
    /// The rows of the preamble that have a cell for each column.
    headings: Vec<Cells>,
}

pub fn cell(row: &[impl AsRef<str>], column: usize) -> &str {
    row.get(column).map_or("", AsRef::as_ref)
}

pub fn filled_width(row: &[impl AsRef<str>]) -> usize {
    row.iter().rposition(|cell| !cell.as_ref().is_empty()).map_or(0, |last| last + 1)
}

fn is_total(row: &[impl AsRef<str>]) -> bool {
    let named =
        (0..2).map(|column| cell(row, column).trim_end_matches(':')).find(|cell| !cell.is_empty());
    named.is_some_and(|name| TOTALS.iter().any(|total| total.eq_ignore_ascii_case(name)))
}

impl Layout {
    /// `rows` are the first that are not blank.
    pub fn new(
        rows: &[Cells],
        options: &TableOptions,
        labels: Option<&str>,
        notes: &mut Vec<String>,
    ) -> Result<Self, String> {
        let with_numbers =
            Vec::from_iter(rows.iter().filter(|row| row.iter().any(|cell| is_number(cell))));
        let mut widths = Vec::from_iter(with_numbers.iter().map(|row| filled_width(row)));
        widths.sort_unstable();
        let usual = *widths.get(widths.len() / 2).ok_or(
            "found no numbers. The table needs a row for each item and a column for each measure",
        )?;
        if usual > MAX_COLUMNS {
            return Err(format!("it has too many columns: the limit is {MAX_COLUMNS}"));
        }
        let mostly = |rows: &[&Cells], column: usize, holds: fn(&str) -> bool| {
            let filled = || {
                rows.iter()
                    .map(|row| cell(row, column))
                    .filter(|cell| !cell.is_empty() && !is_missing(cell))
            };
            filled().next().is_some()
                && 2 * filled().filter(|cell| holds(cell)).count() >= filled().count()
        };
        let numeric =
            Vec::from_iter((0..usual).filter(|&column| mostly(&with_numbers, column, is_number)));
        // A first row with a bad or an empty cell is still data, and gets its error.
        let is_data = |row: &Cells| {
            let count = |holds: fn(&str) -> bool| {
                numeric.iter().filter(|&&column| holds(cell(row, column))).count()
            };
            let like_numbers = count(|cell| is_number(cell) || is_missing(cell));
            like_numbers > 0 && 2 * like_numbers + count(str::is_empty) >= numeric.len()
        };
        let mut start = rows.iter().position(is_data).unwrap_or(0);
        let is_heading = |row: &Cells| filled_width(row) >= usual;
        // Right under the headings, a row with its numbers missing or in units is no title.
        while start > 1
            && is_heading(&rows[start - 2])
            && (numeric.iter().all(|&column| cell(&rows[start - 1], column).is_empty())
                || numeric.iter().any(|&column| is_quantity(cell(&rows[start - 1], column))))
        {
            start -= 1;
        }
        // R writes no heading over the rows' names.
        let lacks_corner = |row: &Cells| {
            usual > 2 && row.len() + 1 == usual && row.iter().all(|cell| !cell.is_empty())
        };
        let has_headings = rows[..start].iter().any(is_heading);
        start += usize::from(
            options.numeric_headings
                || (!has_headings && is_numeric_heading(&rows[start..], usual)),
        );

        let (preamble, drops_totals) = (
            rows[..start].to_vec(),
            rows.iter().filter(|row| is_total(row)).count() <= MOST_TOTALS,
        );
        let mut headings = Vec::from_iter(preamble.iter().filter(|row| is_heading(row)).cloned());
        headings.extend(
            preamble
                .last()
                .filter(|row| !has_headings && lacks_corner(row))
                .map(|row| [&[String::new()], &row[..]].concat()),
        );
        let width = headings.last().map_or(usual, |row| filled_width(row));
        let mut layout = Self {
            preamble,
            width,
            numbers: Vec::new(),
            id: None,
            class: None,
            blank: Vec::new(),
            drops_totals,
            headings,
        };
        let data = Vec::from_iter(rows[start..].iter().filter(|row| !layout.is_remark(row)));
        notes.extend(
            (start > 1).then(|| {
                format!("the first {start} rows that are not blank are titles and headings")
            }),
        );
        let ignored =
            options.ignore.iter().map(|name| layout.find(name)).collect::<Result<Vec<_>, _>>()?;
        let mut free: Vec<_>;
        (layout.blank, free) = (0..width)
            .filter(|column| !ignored.contains(column))
            .partition(|&column| data.iter().all(|row| cell(row, column).is_empty()));

        let given_id = options.id.as_deref().map(|name| layout.find(name)).transpose()?;
        layout.class = match labels {
            Some(name) => Some(layout.find(name)?),
            None => free.iter().copied().find(|&column| {
                Some(column) != given_id
                    && layout.is_headed(column, |heading| CLASSES.contains(&heading))
            }),
        };
        free.retain(|&column| Some(column) != layout.class);
        let is_numeric = |column: usize| mostly(&data, column, is_number);
        let is_whole = |column: usize| {
            data.iter().all(|row| cell(row, column).bytes().all(|byte| byte.is_ascii_digit()))
        };
        let is_id = |&column: &usize| {
            let is_so_headed = layout.is_headed(column, |heading| {
                IDS.contains(&heading) || heading.ends_with("_id") || heading.ends_with(" id")
            });
            let is_so_headed = is_so_headed
                || layout
                    .heading(column)
                    .map_or(column == 0 && !layout.headings.is_empty(), |heading| {
                        heading.ends_with("Id") || heading.ends_with("ID")
                    });
            (is_so_headed && (is_whole(column) || !is_numeric(column)))
                || (free.len() > 1
                    && free[0] == column
                    && counts_up(data.iter().map(|row| cell(row, column))))
        };
        let ids = Vec::from_iter(free.iter().copied().filter(is_id));
        let is_plain_text =
            |&column: &usize| !is_numeric(column) && !mostly(&data, column, is_quantity);
        let is_varied = |&column: &usize| {
            2 * data.iter().map(|row| cell(row, column)).collect::<HashSet<_>>().len() > data.len()
        };
        layout.id = given_id.or(ids.first().copied()).or(free
            .iter()
            .copied()
            .filter(is_plain_text)
            .find(is_varied));

        notes.extend(layout.id.map(|column| format!("{} names the rows", layout.name(column))));
        notes.extend(layout.class.map(|column| {
            format!("{} has the true classes, and is not clustered on", layout.name(column))
        }));
        for column in free.iter().copied().filter(|&column| Some(column) != layout.id) {
            if ids.contains(&column) || is_plain_text(&column) {
                notes.push(format!("{} is not a measure, and is left out", layout.name(column)));
            } else {
                layout.numbers.push(column);
            }
        }
        if layout.numbers.is_empty() {
            Err("no column of numbers is left".into())
        } else {
            Ok(layout)
        }
    }

    /// Whether a row among the data is a comment, a total, or the headings again where files were
    /// joined.
    pub fn is_remark(&self, row: &[impl AsRef<str>]) -> bool {
        let (cells, first) = (|| row.iter().map(AsRef::as_ref), cell(row, 0));
        let is_text = || !cells().any(is_number);
        let is_comment = first.starts_with('#') && !is_missing(first);
        (self.drops_totals && is_total(row))
            || ((is_comment || self.preamble.iter().any(|own| own.iter().eq(cells()))) && is_text())
    }

    /// Those of the columns of numbers, if there are any.
    pub fn headings(&self) -> Vec<String> {
        self.headings
            .iter()
            .take(1)
            .flat_map(|row| self.numbers.iter().map(|&column| cell(row, column).to_owned()))
            .collect()
    }

    pub fn heading(&self, column: usize) -> Option<&str> {
        self.headings.first().map(|row| cell(row, column)).filter(|heading| !heading.is_empty())
    }

    /// As messages call it.
    pub fn name(&self, column: usize) -> String {
        let heading = self.heading(column).map(|heading| format!(" ({heading:?})"));
        format!("column {}{}", column + 1, heading.unwrap_or_default())
    }

    fn is_headed(&self, column: usize, holds: impl Fn(&str) -> bool) -> bool {
        self.headings.iter().any(|row| holds(&cell(row, column).to_lowercase()))
    }

    fn find(&self, name: &str) -> Result<usize, String> {
        let wanted = name.trim().to_lowercase();
        let numbered = wanted
            .parse::<usize>()
            .ok()
            .filter(|number| (1..=self.width).contains(number))
            .map(|number| number - 1);
        (0..self.width)
            .find(|&column| self.is_headed(column, |heading| heading == wanted))
            .or(numbered)
            .ok_or_else(|| {
                let headings = Vec::from_iter(
                    (0..self.width).filter_map(|column| self.heading(column)).take(20),
                );
                format!(
                    "there is no column {name:?}; give a number up to {}, or one of {headings:?}",
                    self.width
                )
            })
    }
}

/// Whether there are three or more whole numbers, each one more than the one before.
fn counts_up<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let numbers: Vec<u64> = cells.map(str::parse).collect::<Result<_, _>>().unwrap_or_default();
    numbers.len() > 2 && numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))
}

/// Whether the first row heads the columns though it has numbers: it numbers them, as pandas does,
/// or it starts as a heading of ids does.
fn is_numeric_heading(rows: &[Cells], width: usize) -> bool {
    let [first, rest @ ..] = rows else { return false };
    let corner = cell(first, 0).to_lowercase();
    let has_corner = IDS.contains(&corner.as_str())
        && corner != "no"
        && rest.iter().all(|row| cell(row, 0) != cell(first, 0));
    let skipped = usize::from(cell(first, 0).is_empty());
    let numbers_them = width > 1
        && (skipped..width).all(|column| cell(first, column) == (column - skipped).to_string());
    has_corner
        || (numbers_them
            && (skipped == 1
                || width > 3
                || (width == 3 && rest.iter().flatten().any(|cell| cell.contains(['.', ','])))))
}
