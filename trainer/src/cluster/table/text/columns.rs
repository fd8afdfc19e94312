//! Which columns are measures, which names the rows, and which has their true classes.

use std::collections::HashSet;

use super::header::Header;
use super::number::{Content, any_number, counts_up};
use super::records::Row;
use crate::base::error::TableError;
use crate::cluster::table::headings::{
    heads_classes, heads_dates, heads_names, heads_names_or_measure,
};
use crate::cluster::table::options::TableOptions;

pub struct Columns {
    pub measures: Vec<usize>,
    pub id: Option<usize>,
    pub class: Option<usize>,
    /// Columns that are empty in the first rows, and so must be in all.
    pub empty: Vec<usize>,
}

impl Columns {
    /// `data` is the first rows of data, and `labels` the column of true classes if one is given.
    pub fn find(
        header: &Header,
        data: &[&Row],
        options: &TableOptions,
        labels: Option<&str>,
        notes: &mut Vec<String>,
    ) -> Result<Self, TableError> {
        let find_all = |names: &[String]| -> Result<HashSet<_>, _> {
            names.iter().map(|name| header.find_column(name)).collect()
        };
        let ignored = find_all(&options.ignore)?;
        let given_measures = find_all(&options.measures)?;
        let mut id = options.id.as_deref().map(|name| header.find_column(name)).transpose()?;
        let given_class = labels.map(|name| header.find_column(name)).transpose()?;

        let (empty, mut filled): (Vec<_>, Vec<_>) = (0..header.width)
            .filter(|column| !ignored.contains(column))
            .partition(|&column| data.iter().all(|row| row.field(column).is_empty()));
        let is_class = |&column: &usize| {
            id != Some(column)
                && !given_measures.contains(&column)
                && header.is_headed(column, heads_classes)
        };
        let class = given_class.or(filled.iter().copied().find(is_class));
        filled.retain(|&column| class != Some(column));

        let mut measures = Vec::new();
        let mut varied_text = None;
        for &column in &filled {
            let fields = Vec::from_iter(data.iter().map(|row| row.field(column)));
            let may_count = filled.len() > 1 && column == filled[0];
            if id != Some(column) && given_measures.contains(&column) {
                measures.push(column);
            } else if id == Some(column) || identifies_rows(header, column, &fields, may_count)? {
                id.get_or_insert(column);
            } else if [Content::Number, Content::Quantity].iter().any(|it| it.prevails(&fields)) {
                // A column of values with units is a measure, so that its error says what to fix.
                measures.push(column);
            } else if 2 * distinct(&fields) > data.len() {
                varied_text.get_or_insert(column);
            }
        }
        let id = id.or(varied_text);

        let mut note = |column, what| notes.push(format!("{} {what}", header.column(column)));
        id.into_iter().for_each(|column| note(column, "names the rows"));
        class.into_iter().for_each(|it| note(it, "has the true classes, and is not clustered on"));
        filled.retain(|column| id != Some(*column) && measures.binary_search(column).is_err());
        for &column in filled.iter().chain(empty.iter().filter(|&&it| header.heading(it).is_some()))
        {
            note(column, "is not a measure, and is left out");
        }
        if measures.is_empty() {
            return Err(TableError::NoMeasures);
        }
        Ok(Self { measures, id, class, empty })
    }
}

/// Whether a column is headed as names and has no fractions, or may count the rows and does.
fn identifies_rows(
    header: &Header,
    column: usize,
    fields: &[&str],
    may_count: bool,
) -> Result<bool, TableError> {
    let is_numeric = || Content::Number.prevails(fields);
    let is_whole = || fields.iter().all(|it| any_number(it).is_some_and(|it| it.fract() == 0.0));
    let has_repeats = || distinct(fields) < fields.len();
    // A spreadsheet may save a date as a number of days.
    if (header.is_headed(column, heads_dates) && is_numeric())
        || (header.is_headed(column, heads_names_or_measure) && is_whole() && has_repeats())
    {
        return Err(TableError::MeasureOrNot { column: header.column(column) });
    }
    // pandas and R leave the heading of their index empty.
    let is_index = column == 0 && !header.headings.is_empty() && header.heading(0).is_none();
    if is_index || header.is_headed(column, heads_names) {
        return Ok(is_whole() || !is_numeric());
    }
    Ok(may_count && counts_up(fields))
}

fn distinct(fields: &[&str]) -> usize {
    HashSet::<_>::from_iter(fields).len()
}
