//! Rows that may be remarks on the data: comments and totals.

use std::collections::HashMap;

use super::number::Content;
use super::records::Row;
use crate::base::error::TableError;
use crate::cluster::table::headings::is_among;
use crate::cluster::table::options::Treatment;

const TOTALS: [&str; 4] = ["total", "totals", "subtotal", "grand total"];
/// These may also be values, as in good, average and poor.
const STATISTICS: [&str; 3] = ["sum", "mean", "average"];

/// Whether a row starts with `#`, other than as the heading of row numbers or in `#N/A`.
pub fn has_comment_mark(row: &Row) -> bool {
    let first = row.field(0);
    let is_heading = first == "#" && row.delimiter != b' ' && row.width() > 1;
    first.starts_with('#') && !is_heading && Content::of(first) != Content::Missing
}

/// Whether a row is a comment for certain. `treatment` is for rows like `#bad,900,900`.
pub fn is_comment(row: &Row, treatment: Option<Treatment>) -> bool {
    has_comment_mark(row)
        && (treatment == Some(Treatment::Skip) || row.field(0) == "#" || !row.has_number())
}

pub fn left_out_note(line: u64, text: &str) -> String {
    format!("row {line} ({text:?}) is not data, and is left out")
}

/// A row that is named like a total: `Total`, `Total (all)`, `North total` or `Mean`.
pub struct Total {
    line: u64,
    name: String,
    /// Whether the name can mean nothing else at the table's end.
    pub is_plain: bool,
}

impl Total {
    /// In a column for which `has_categories` holds, a word like `average` may be a category.
    pub fn of(row: &Row, has_categories: impl Fn(usize) -> bool) -> Option<Self> {
        let column = usize::from(row.field(0).is_empty());
        let name = row.field(column).trim_end_matches(':');
        let is_statistic = is_among(&STATISTICS, name);
        let mut words = name.split([' ', '(', ':']);
        let outer_words = [words.next(), words.next_back()];
        let is_total = is_statistic || outer_words.iter().flatten().any(|it| is_among(&TOTALS, it));
        let is_plain = || is_among(&TOTALS, name) || (is_statistic && !has_categories(column));
        is_total.then(|| Self { line: row.line, name: name.into(), is_plain: is_plain() })
    }
}

/// For each name of a total: its first row, that row's index in the data, and its number of rows.
#[derive(Default)]
pub struct Totals(HashMap<String, (Total, usize, usize)>);

impl Totals {
    pub fn add(&mut self, total: Total, index: usize) {
        let (_, _, rows) = self.0.entry(total.name.to_lowercase()).or_insert((total, index, 0));
        *rows += 1;
    }

    /// The number of rows that are data, out of `count`. The rest are totals at the table's end.
    pub fn settle(self, mut count: usize, notes: &mut Vec<String>) -> Result<usize, TableError> {
        let mut totals = Vec::from_iter(self.0.into_values());
        totals.sort_by_key(|&(_, index, _)| index);
        for (Total { line, name, is_plain }, index, rows) in totals.into_iter().rev() {
            if is_plain && index + 1 == count {
                notes.push(left_out_note(line, &name));
                count -= 1;
            } else if rows >= 3 && is_among(&STATISTICS, &name) {
                notes.push(format!("the {rows} rows that start with {name:?} are read as data"));
            } else {
                return Err(TableError::TotalOrData { row: line, text: name });
            }
        }
        Ok(count)
    }
}
