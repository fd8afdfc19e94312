//! Sorting the rows of tables.

use std::path::Path;

use covarium::table::{Table, read_classes, read_clustering, write_clustering};
use covarium::{Error, table};
use covarium_cluster::{Options, Points, deviations};

use super::results::{Items, Summary};
use super::{Cluster, Sorted};
use crate::PROGRESS;

/// A column with more of all the variance than this decides the groups by itself.
const RULING_SHARE: f32 = 0.95;

pub fn sort(command: &Cluster, mut options: Options) -> Result<Sorted, Error> {
    let for_pictures = [("sheets", command.sheets.is_some()), ("copy", command.copy.is_some())];
    Cluster::refuse(&for_pictures, "is for pictures")?;
    Cluster::refuse(
        &[("model", command.model.is_some())],
        "is for pictures; for a table, --save the clustering",
    )?;
    command.save.iter().try_for_each(|path| table::check_destination(path))?;
    let saved = command.load.as_deref().map(read_clustering).transpose()?;

    let label_file = command.labels.as_deref().map(Path::new).filter(|path| path.is_file());
    let Table { rows, headings, ids, classes, notes } = Table::open_all(
        &command.inputs,
        &command.table,
        command.labels.as_deref().filter(|_| label_file.is_none()),
    )?;
    notes.iter().for_each(|note| PROGRESS.note(note));
    let classes = label_file
        .map(|path| read_classes(path, rows.count()))
        .transpose()?
        .or(classes.map(table::numbered));
    if let Some(path) = &command.tuning.weights {
        options.weights =
            Some(Points::all_of(&*Table::open(path, &Default::default(), None)?.rows).values);
    }

    let in_table = |error| {
        if let covarium_cluster::Error::Option(fault) = error {
            return Error::Option(fault.into());
        }
        let cause = match error {
            covarium_cluster::Error::NotFinite { .. }
            | covarium_cluster::Error::Negative { .. } => {
                format!("{error} (rows and columns of numbers count from 0)")
            }
            error => error.to_string(),
        };
        Error::Table { path: command.inputs[0].clone(), cause }
    };
    let (groups, mut summary) = if let Some(clustering) = saved {
        if let Some((fitted, given)) =
            clustering.columns.iter().zip(&headings).find(|(fitted, given)| fitted != given)
        {
            let cause =
                format!("it has a column {given:?} where the clustering was fitted to {fitted:?}");
            return Err(Error::Table { path: command.inputs[0].clone(), cause });
        }
        let groups = clustering.assign(&*rows).map_err(in_table)?;
        let summary = Summary::new(&groups, clustering.count(), None);
        (groups, summary)
    } else {
        let mut fit = command.fit(&*rows, &options).map_err(in_table)?;
        if !options.standardises {
            note_ruling_column(&deviations(&*rows), &headings);
        }
        let mut summary = Summary::new(&fit.labels, fit.clustering.count(), Some(&fit));
        if let Some(path) = &command.save {
            fit.clustering.columns = headings;
            write_clustering(path, &fit.clustering)?;
            summary.written.push(format!("Saved      {}", path.display()));
        }
        (fit.labels, summary)
    };
    classes.into_iter().for_each(|classes| summary.compare(&groups, &classes, "the labels"));
    Ok((Items { names: ids, groups }, summary))
}

fn note_ruling_column(deviations: &[f32], headings: &[String]) {
    let total: f32 = deviations.iter().map(|deviation| deviation * deviation).sum();
    let ruling =
        deviations.iter().position(|deviation| deviation * deviation > RULING_SHARE * total);
    if let Some(column) = ruling.filter(|_| deviations.len() > 1) {
        let name = headings
            .get(column)
            .map_or(format!("measure {}", column + 1), |heading| format!("{heading:?}"));
        PROGRESS.note(format_args!("{name} varies so much more than the rest that it alone decides. If its unit differs, add --standardise; if it is an id or a time, --ignore it"));
    }
}
