//! Rows that look like comments or totals, and whether they are.

use std::collections::HashMap;

use super::number::Content;
use super::records::{SampleRow, field, has_number};
use crate::base::error::TableError;
use crate::cluster::table::options::Treatment;

const TOTALS: [&str; 4] = ["total", "totals", "subtotal", "grand total"];
/// These may also be values, as in good, average and poor.
const STATISTICS: [&str; 3] = ["sum", "mean", "average"];
/// A statistic's name in more rows than this is a value.
const MOST_STATISTICS: usize = 2;
const MOST_QUOTED_ROWS: usize = 5;

/// Tells the comments of one table.
#[derive(Clone, Copy)]
pub struct Comments {
    treatment: Option<Treatment>,
    delimiter: u8,
}

impl Comments {
    /// If most rows start with `#`, as `#12` or `#ff8800` do, that is how they are named.
    pub fn new(sample: &[SampleRow], delimiter: u8, given: Option<Treatment>) -> Self {
        let undecided = Self { treatment: None, delimiter };
        let with_numbers = || sample.iter().filter(|row| has_number(&row.fields));
        let named = with_numbers().filter(|row| undecided.is_doubtful(&row.fields)).count();
        let are_names = 2 * named > with_numbers().count();
        Self { treatment: given.or(are_names.then_some(Treatment::Keep)), delimiter }
    }

    /// Whether a row is a comment for certain.
    pub fn is_comment(self, row: &[impl AsRef<str>]) -> bool {
        self.is_marked(row) && (self.treatment == Some(Treatment::Skip) || !is_like_data(row))
    }

    /// Whether a row may be a comment or data.
    pub fn is_doubtful(self, row: &[impl AsRef<str>]) -> bool {
        self.treatment.is_none() && self.is_marked(row) && is_like_data(row)
    }

    fn is_marked(self, row: &[impl AsRef<str>]) -> bool {
        let first = field(row, 0);
        let heads_row_numbers = first == "#" && self.delimiter != b' ' && !field(row, 1).is_empty();
        first.starts_with('#') && !heads_row_numbers && Content::of(first) != Content::Missing
    }
}

/// Whether a row that starts with `#` has a name there, and numbers after it.
fn is_like_data(row: &[impl AsRef<str>]) -> bool {
    !field(row, 0).trim_start_matches('#').is_empty() && has_number(row)
}

/// A field that makes its row look like a total.
pub struct TotalName {
    pub column: usize,
    pub name: String,
}

impl TotalName {
    /// Finds a name such as `Total`, `Total (all)`, `North total` or `Mean` at the start of a row.
    pub fn of(row: &[&str]) -> Option<Self> {
        let column = usize::from(field(row, 0).is_empty());
        let name = field(row, column).trim_end_matches(':');
        let mut words = name.split([' ', '(', ':']);
        let is_total = is_among(&STATISTICS, name)
            || [words.next(), words.next_back()].iter().flatten().any(|it| is_among(&TOTALS, it));
        is_total.then(|| Self { column, name: name.into() })
    }

    /// Whether the name is `Total` or the like, and nothing more.
    pub fn is_plain_total(&self) -> bool {
        is_among(&TOTALS, &self.name)
    }

    fn is_statistic(&self) -> bool {
        is_among(&STATISTICS, &self.name)
    }
}

fn is_among(words: &[&str], name: &str) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(name))
}

/// The rows that look like totals and could be data. Only the whole table shows which they are.
#[derive(Default)]
pub struct PossibleTotals {
    by_name: HashMap<String, Occurrences>,
}

struct Occurrences {
    total: TotalName,
    first_line: u64,
    first_index: usize,
    count: usize,
}

impl PossibleTotals {
    /// `index` is the row's place among the rows of data.
    pub fn add(&mut self, total: TotalName, line: u64, index: usize) {
        let key = total.name.to_lowercase();
        let first = Occurrences { total, first_line: line, first_index: index, count: 0 };
        self.by_name.entry(key).or_insert(first).count += 1;
    }

    /// Gives the number of rows that are data, out of `count`. The others are the table's last
    /// rows, and are totals: each is named `Total`, or has `Mean` or the like as its own name.
    pub fn settle(
        self,
        mut count: usize,
        id_column: Option<usize>,
        notes: &mut Vec<String>,
    ) -> Result<usize, TableError> {
        let mut last_first = Vec::from_iter(self.by_name.into_values());
        last_first.sort_by_key(|rows| std::cmp::Reverse(rows.first_index));
        for Occurrences { total, first_line: row, first_index, count: rows } in last_first {
            let name = &total.name;
            let is_own_statistic = total.is_statistic() && Some(total.column) == id_column;
            if first_index + 1 == count && (total.is_plain_total() || is_own_statistic) {
                notes.push(format!("row {row} ({name:?}) is a total, and is left out"));
                count -= 1;
            } else if total.is_statistic() && rows > MOST_STATISTICS {
                notes.push(format!("the {rows} rows that start with {name:?} are read as data"));
            } else {
                return Err(TableError::TotalOrData { row, text: total.name });
            }
        }
        Ok(count)
    }
}

/// Notes on the rows that are left out. The first few are quoted, and the rest are counted.
#[derive(Default)]
pub struct LeftOut {
    notes: Vec<String>,
    unquoted: usize,
}

impl LeftOut {
    pub fn add(&mut self, line: u64, text: &str) {
        if self.notes.len() < MOST_QUOTED_ROWS {
            self.notes.push(format!("row {line} ({text:?}) is not data, and is left out"));
        } else {
            self.unquoted += 1;
        }
    }

    pub fn into_notes(mut self) -> Vec<String> {
        if self.unquoted > 0 {
            self.notes.push(format!("more such rows that are left out: {}", self.unquoted));
        }
        self.notes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_total_is_told_by_whole_words() {
        for name in ["Total", "TOTAL:", "Total (all)", "North total", "Grand Total", "mean"] {
            assert!(TotalName::of(&["", name, "1"]).is_some(), "{name}");
        }
        for name in ["Totally", "Mean Girls", "summer", "12"] {
            assert!(TotalName::of(&[name, "1"]).is_none(), "{name}");
        }
    }
}
