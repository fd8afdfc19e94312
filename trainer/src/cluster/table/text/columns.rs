//! Which columns are measures, which names the rows, and which has their true classes.

use std::collections::HashSet;

use super::header::{Header, heads_classes, heads_names, may_head_a_measure};
use super::number::{Content, counts_up, is_digits};
use super::records::field;
use crate::base::error::TableError;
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
        data: &[&[String]],
        options: &TableOptions,
        labels: Option<&str>,
        notes: &mut Vec<String>,
    ) -> Result<Self, TableError> {
        let find = |name: &str| header.find_column(name);
        let find_all = |names: &[String]| -> Result<HashSet<_>, _> {
            names.iter().map(|name| find(name)).collect()
        };
        let ignored = find_all(&options.ignore)?;
        let given_measures = find_all(&options.measures)?;
        let given_id = options.id.as_deref().map(find).transpose()?;
        let given_class = labels.map(find).transpose()?;

        let sample = Sample { header, data };
        let (empty, mut open): (Vec<_>, Vec<_>) = (0..header.width)
            .filter(|column| !ignored.contains(column))
            .partition(|&column| sample.fields(column).all(str::is_empty));
        let is_undecided =
            |column: &usize| Some(*column) != given_id && !given_measures.contains(column);
        let class = given_class.or_else(|| {
            open.iter()
                .copied()
                .filter(is_undecided)
                .find(|&it| header.is_headed(it, heads_classes))
        });
        open.retain(|&column| Some(column) != class);

        let mut identifiers = Vec::new();
        let mut texts = Vec::new();
        for column in open.iter().copied().filter(is_undecided) {
            if sample.is_identifier(column, open.len() > 1 && column == open[0])? {
                identifiers.push(column);
            } else if sample.is_text(column) {
                texts.push(column);
            }
        }
        let id = given_id
            .or(identifiers.first().copied())
            .or_else(|| texts.iter().copied().find(|&it| 2 * sample.distinct(it) > data.len()));

        let mut note = |column, what| notes.push(format!("{} {what}", header.column(column)));
        id.into_iter().for_each(|column| note(column, "names the rows"));
        class.into_iter().for_each(|it| note(it, "has the true classes, and is not clustered on"));
        let left_out: HashSet<usize> = identifiers.into_iter().chain(texts).collect();
        let mut measures = Vec::new();
        for column in open.into_iter().filter(|&column| Some(column) != id) {
            if left_out.contains(&column) {
                note(column, "is not a measure, and is left out");
            } else {
                measures.push(column);
            }
        }
        for &column in empty.iter().filter(|&&column| header.heading(column).is_some()) {
            note(column, "is empty, and is left out");
        }
        if measures.is_empty() {
            return Err(TableError::NoMeasures);
        }
        Ok(Self { measures, id, class, empty })
    }
}

/// The first rows of data, under their header.
struct Sample<'a> {
    header: &'a Header,
    data: &'a [&'a [String]],
}

impl Sample<'_> {
    fn fields(&self, column: usize) -> impl Iterator<Item = &str> {
        self.data.iter().map(move |row| field(row, column))
    }

    fn distinct(&self, column: usize) -> usize {
        self.fields(column).collect::<HashSet<_>>().len()
    }

    /// Values with units are not text: they are a measure, and get an error that says what to fix.
    fn is_text(&self, column: usize) -> bool {
        ![Content::Number, Content::Quantity].iter().any(|it| it.prevails(self.fields(column)))
    }

    /// Whether a column is headed as names and has no fractions, or is the first and counts up.
    fn is_identifier(&self, column: usize, is_first: bool) -> Result<bool, TableError> {
        let header = self.header;
        // pandas and R leave the heading of their index empty.
        let is_index = column == 0 && !header.headings.is_empty() && header.heading(0).is_none();
        if !is_index && !header.is_headed(column, heads_names) {
            return Ok(is_first && counts_up(self.fields(column)));
        }
        let is_whole = self.fields(column).all(is_digits);
        let has_repeats = self.distinct(column) < self.data.len();
        if is_whole && has_repeats && header.is_headed(column, may_head_a_measure) {
            return Err(TableError::NamesOrMeasure { column: header.column(column) });
        }
        Ok(is_whole || !Content::Number.prevails(self.fields(column)))
    }
}
