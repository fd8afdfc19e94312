//! Sorting the rows of tables.

use std::path::Path;

use covarium::Error;
use covarium::table::{self, Labels, Origin, Table, TableError, TableOptions};
use covarium_cluster::{Options, Points, deviations};

use super::Sorted;
use super::arguments::Cluster;
use super::results::{Items, Summary};
use crate::failure::Failure;
use crate::terminal::note;

/// Columns decide the groups by themselves if each has this many times the variance of all the
/// other columns together.
const DOMINANCE: f32 = 19.0;
/// The most dominant columns that a note names.
const MOST_NAMED_COLUMNS: usize = 4;

pub fn sort(command: &Cluster, options: Options) -> Result<Sorted, Failure> {
    let for_pictures = [("sheets", command.sheets.is_some()), ("copy", command.copy.is_some())];
    Cluster::refuse(&for_pictures, "is for pictures")?;
    Cluster::refuse(
        &[("model", command.model.is_some())],
        "is for pictures; for a table, --save the clustering",
    )?;
    match &command.load {
        Some(path) => assign(command, path),
        None => fit(command, options),
    }
}

/// Finds groups among the rows, and saves the clustering if that is asked for.
fn fit(command: &Cluster, mut options: Options) -> Result<Sorted, Failure> {
    command.save.iter().try_for_each(|path| table::check_destination(path))?;
    let origin = if options.allows_origin() { Origin::NearData } else { Origin::Zero };
    let input = Input::read(command, origin)?;
    let Table { rows, origin, headings, .. } = &input.table;
    if let Some(path) = &command.tuning.weights {
        let weights = Table::open(path, &TableOptions::default(), None)?;
        weights.notes.iter().for_each(|it| note(format!("{}: {it}", path.display())));
        options.weights = Some(Points::all_of(&*weights.rows).values);
    }

    let mut fit = command.fit(&**rows, origin, &options).map_err(|it| in_table(command, it))?;
    if !command.standardise {
        note_dominant_columns(&deviations(&**rows), headings);
    }

    let mut summary = Summary::new(&fit.labels, fit.clustering.count(), Some(&fit));
    if let Some(path) = &command.save {
        fit.clustering.columns.clone_from(headings);
        table::write_clustering(path, &fit.clustering)?;
        summary.written.push(format!("Saved      {}", path.display()));
    }
    Ok(input.into_result(fit.labels, summary))
}

/// Puts the rows into the groups of the clustering that is saved at `path`.
fn assign(command: &Cluster, path: &Path) -> Result<Sorted, Failure> {
    let mut clustering = table::read_clustering(path)?;
    // The reader subtracts the origin in the clustering's place, before any digits are lost.
    let input = Input::read(command, Origin::Given(clustering.take_origin()))?;
    table::check_headings(&clustering, &input.table.headings)
        .map_err(|error| error.in_file(&command.inputs[0]))?;
    let groups = clustering.assign(&*input.table.rows).map_err(|error| in_table(command, error))?;
    let summary = Summary::new(&groups, clustering.count(), None);
    Ok(input.into_result(groups, summary))
}

/// The command's tables as one, and the rows' true classes if those are known.
struct Input {
    table: Table,
    classes: Option<Vec<u32>>,
}

impl Input {
    fn read(command: &Cluster, origin: Origin) -> Result<Self, Error> {
        let label_file = command.labels.as_deref().map(Path::new).filter(|path| path.is_file());
        let label_column = command.labels.as_deref().filter(|_| label_file.is_none());
        let options = command.table.options(origin);
        let mut table = Table::open_all(&command.inputs, &options, label_column)?;
        table.notes.iter().for_each(note);
        let mut classes = table.classes.take().map(table::numbered);
        if let Some(path) = label_file {
            let labels = Labels::read(path, table.rows.count(), table.ids.as_deref())?;
            labels.note.into_iter().for_each(note);
            classes = Some(labels.classes);
        }
        Ok(Self { table, classes })
    }

    fn into_result(self, groups: Vec<u32>, mut summary: Summary) -> Sorted {
        if let Some(classes) = self.classes {
            summary.compare(&groups, &classes, "the labels");
        }
        (Items { names: self.table.ids, groups }, summary)
    }
}

/// Names the first table in an error of clustering, unless an option is at fault.
fn in_table(command: &Cluster, error: covarium_cluster::Error) -> Failure {
    match error {
        covarium_cluster::Error::Option(fault) => Failure::usage(fault),
        error => TableError::from(error).in_file(&command.inputs[0]).into(),
    }
}

fn note_dominant_columns(deviations: &[f32], headings: &[String]) {
    let dominant = dominant_columns(deviations);
    let name = |&column: &usize| match headings.get(column) {
        Some(heading) => format!("{heading:?}"),
        None => format!("measure {}", column + 1),
    };
    let mut names = Vec::from_iter(dominant.iter().take(MOST_NAMED_COLUMNS).map(name));
    if dominant.len() > names.len() {
        names.push(format!("{} more", dominant.len() - names.len()));
    }
    if !names.is_empty() {
        note(format!(
            "the groups depend almost only on {}, as the other columns vary far less. If the units differ, add --standardise; --ignore any id or time",
            names.join(", ")
        ));
    }
}

/// The fewest columns that decide the groups by themselves, largest variance first. Constant
/// columns do not count.
fn dominant_columns(deviations: &[f32]) -> Vec<usize> {
    let variance = |column: usize| deviations[column].powi(2);
    let mut ascending = Vec::from_iter((0..deviations.len()).filter(|&it| variance(it) > 0.0));
    ascending.sort_by(|&a, &b| variance(a).total_cmp(&variance(b)));
    let mut variance_below = 0.0;
    let mut first_dominant = ascending.len();
    for (place, &column) in ascending.iter().enumerate() {
        if place > 0 && variance(column) > DOMINANCE * variance_below {
            first_dominant = place;
        }
        variance_below += variance(column);
    }
    ascending.drain(first_dominant..).rev().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_of_columns_can_dominate() {
        assert_eq!(dominant_columns(&[1.0, 900.0, 2.0]), [1]);
        assert_eq!(dominant_columns(&[800.0, 1.0, 900.0, 2.0]), [2, 0]);
        assert!(dominant_columns(&[3.0, 1.0, 2.0, 0.0]).is_empty());
    }
}
