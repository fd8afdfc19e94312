//! Files of true classes, and joining them to the items that they label.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::Path;

use covarium_cluster::Rows;

use super::headings::{heads_classes, heads_names};
use super::npy;
use super::options::Origin;
use super::text::number::{counts_up, is_number};
use super::text::records::TextFile;
use crate::base::error::{Error, TableError};

/// A number for each class, in the order in which the classes first come.
pub fn numbered<T: Eq + Hash>(classes: impl IntoIterator<Item = T>) -> Vec<u32> {
    let mut numbers = HashMap::new();
    let number = |class| {
        let next = numbers.len() as u32;
        *numbers.entry(class).or_insert(next)
    };
    classes.into_iter().map(number).collect()
}

/// The names of rows that have none: their numbers, from 0.
pub(super) fn row_numbers(count: usize) -> Vec<String> {
    (0..count).map(|row| row.to_string()).collect()
}

/// The true classes of some items.
#[derive(Clone, Debug)]
pub struct Labels {
    /// Each item's class, [`numbered`].
    pub classes: Vec<u32>,
    /// What was assumed.
    pub note: Option<&'static str>,
}

impl Labels {
    /// Reads the classes of `count` items from an array, or from text with a line for each item.
    /// The class is the column headed `label` or the like, or else the last. If another column has
    /// the items' `names`, the lines may be in any order.
    pub fn read(path: &Path, count: usize, names: Option<&[String]>) -> Result<Self, Error> {
        let labels = if npy::is_array(path) {
            Self::from_array(path, count)
        } else {
            read_columns(path).and_then(|columns| Self::from_columns(columns, count, names))
        };
        labels.map_err(|error| error.in_file(path))
    }

    fn from_array(path: &Path, count: usize) -> Result<Self, TableError> {
        let array = npy::Array::open(path, &Origin::Zero)?;
        let width = array.width();
        check_count(array.count() * width, count)?;
        let values = (0..count).map(|index| array.value(index / width, index % width).to_bits());
        Ok(Self { classes: numbered(values), note: None })
    }

    fn from_columns(
        mut columns: Vec<Vec<String>>,
        count: usize,
        names: Option<&[String]>,
    ) -> Result<Self, TableError> {
        let class_column = (columns
            .iter()
            .position(|it| it.first().is_some_and(|it| heads_classes(it))))
        .or_else(|| columns.iter().rposition(|it| !it.first().is_some_and(|it| heads_names(it))))
        .unwrap_or(columns.len() - 1);
        let classes = columns.remove(class_column);
        let has_headings = has_headings(&classes, &columns, count, names.unwrap_or_default());
        let classes = numbered(classes.iter().skip(has_headings.into()));

        if let Some(order) = order_by_name(&columns, has_headings, count, names)? {
            let classes = order.into_iter().map(|line| classes[line]).collect();
            return Ok(Self { classes, note: None });
        }
        check_count(classes.len(), count)?;
        let note = "the labels and the items share no names, so they are paired in order";
        Ok(Self { classes, note: (!columns.is_empty()).then_some(note) })
    }
}

/// Reads any text, with or without numbers, as one or more columns of equal length.
fn read_columns(path: &Path) -> Result<Vec<Vec<String>>, TableError> {
    let file = TextFile::open(path)?;
    let splits_every_row = |&delimiter: &u8| {
        file.first_records(delimiter).iter().all(|record| record.row().fields.len() > 1)
    };
    let delimiter = b"\t;,".iter().copied().find(splits_every_row).unwrap_or(b'\t');
    let width = file.first_records(delimiter).iter().map(|record| record.row().width()).max();
    let mut columns = vec![Vec::new(); width.unwrap_or(0).max(1)];
    for record in file.all_records(delimiter) {
        let record = record?;
        let mut row = record.row();
        // R writes no heading over the rows' names.
        if columns[0].is_empty() && row.fields.len() + 1 == columns.len() {
            row.fields.insert(0, "");
        }
        for (index, column) in columns.iter_mut().enumerate() {
            column.push(row.field(index).to_owned());
        }
    }
    Ok(columns)
}

/// Whether the first line of a file of labels is headings: it names no item, and either has a usual
/// heading or is one line too many.
fn has_headings(
    classes: &[String],
    others: &[Vec<String>],
    count: usize,
    names: &[String],
) -> bool {
    let Some((first_class, later_classes)) = classes.split_first() else { return false };
    let names_an_item = others.iter().any(|column| names.contains(&column[0]));
    let has_usual_heading = heads_classes(first_class)
        || others.iter().any(|column| column[0].is_empty() || heads_names(&column[0]));
    // pandas heads a series that has no name with 0.
    let may_be_heading =
        !later_classes.contains(first_class) || (first_class == "0" && others.is_empty());
    !names_an_item && (has_usual_heading || (later_classes.len() == count && may_be_heading))
}

/// For each item, its line among the labels, if one of `columns` has the items' names. Items
/// without names go by their numbers. A column of names that do not fit is an error.
fn order_by_name(
    columns: &[Vec<String>],
    has_headings: bool,
    count: usize,
    names: Option<&[String]>,
) -> Result<Option<Vec<usize>>, TableError> {
    let mut failure = None;
    for column in columns {
        let (heading, keys) = column.split_at(has_headings.into());
        let items = names.map_or_else(|| Cow::from(row_numbers(count)), Cow::from);
        let error = match join(keys, &items) {
            Ok(order) => return Ok(Some(order)),
            Err(error) => error,
        };
        // pandas and R number the lines under an empty heading, whatever the items' names are.
        let is_index = heading == [""] && counts_up(keys);
        let is_names =
            |names| heading.iter().any(|it| heads_names(it)) || could_be_names(keys, names);
        if !is_index && names.is_some_and(is_names) {
            failure.get_or_insert(error);
        }
    }
    failure.map_or(Ok(None), Err)
}

fn check_count(labels: usize, rows: usize) -> Result<(), TableError> {
    if labels == rows { Ok(()) } else { Err(TableError::LabelCount { labels, rows }) }
}

/// Whether a column holds most of the items' names, or text that mostly differs from line to line.
fn could_be_names(keys: &[String], items: &[String]) -> bool {
    let distinct: HashSet<&String> = keys.iter().collect();
    let shared = items.iter().filter(|name| distinct.contains(name)).count();
    let distinct_texts = distinct.iter().filter(|key| !is_number(key)).count();
    2 * shared > items.len() || 2 * distinct_texts > keys.len()
}

/// For each item, the place of its name in `keys`. A key may lack the folders or the table's file
/// with which an item's name starts.
fn join(keys: &[String], items: &[String]) -> Result<Vec<usize>, TableError> {
    if keys == items {
        return Ok((0..items.len()).collect());
    }
    let mut places = HashMap::new();
    for (place, key) in keys.iter().enumerate() {
        if places.insert(key.as_str(), place).is_some() {
            return Err(TableError::RepeatedLabel { name: key.clone() });
        }
    }
    let mut is_used = vec![false; keys.len()];
    let mut order = Vec::with_capacity(items.len());
    for name in items {
        let endings = name.match_indices(['/', '\\', ':']).map(|(at, _)| &name[at + 1..]);
        let found = [name.as_str()].into_iter().chain(endings).find_map(|key| places.get(key));
        let &place = found.ok_or_else(|| TableError::MissingLabel { name: name.clone() })?;
        if std::mem::replace(&mut is_used[place], true) {
            return Err(TableError::RepeatedName { name: keys[place].clone() });
        }
        order.push(place);
    }
    match is_used.iter().position(|is_used| !is_used) {
        Some(place) => Err(TableError::ExtraLabel { name: keys[place].clone() }),
        None => Ok(order),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn join_words(keys: &str, items: &str) -> Result<Vec<usize>, TableError> {
        let words = |text: &str| Vec::from_iter(text.split(' ').map(String::from));
        join(&words(keys), &words(items))
    }

    #[test]
    fn a_key_may_lack_an_items_folders_while_it_fits_one_item() {
        assert_eq!(join_words("b/0.png a/0.png", "set/a/0.png set/b/0.png").unwrap(), [1, 0]);
        assert_eq!(join_words("bob ann", "one.csv:ann two.csv:bob").unwrap(), [1, 0]);
        let ambiguous = join_words("0.png", "a/0.png b/0.png");
        assert!(matches!(ambiguous, Err(TableError::RepeatedName { name }) if name == "0.png"));
    }
}
