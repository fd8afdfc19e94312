//! Sorting pictures.

use std::path::Path;

use covarium::ModelOutput;
use covarium::captures::{Captures, check_copy_destination};
use covarium::figures::percent;
use covarium::table::{Labels, numbered};
use covarium_cluster::{Method, Options};
use covarium_core::limits::MAX_CLASSES;

use super::arguments::Count;
use super::results::{Items, Summary};
use super::{Cluster, Sorted};
use crate::failure::Failure;
use crate::terminal::{TERMINAL, note};

pub fn sort(command: &Cluster, mut options: Options) -> Result<Sorted, Failure> {
    let Cluster { inputs, table, files, .. } = command;
    Cluster::refuse(
        &[("save", command.save.is_some()), ("load", command.load.is_some())],
        "is for tables; for pictures, write a --model and `predict` with it",
    )?;
    let for_tables = [
        ("id", table.id.is_some()),
        ("ignore", !table.ignore.is_empty()),
        ("decimal", table.decimal.is_some()),
        ("numeric-headings", table.numeric_headings),
        ("measure", !table.measure.is_empty()),
        ("no-headings", table.no_headings),
        ("totals", table.totals.is_some()),
        ("comments", table.comments.is_some()),
        ("weights", options.weights.is_some()),
        ("kernel chi-square or intersection", options.is_for_histograms()),
    ];
    Cluster::refuse(&for_tables, "is for tables")?;
    let least_groups = if let Some(Count::Given(k)) = command.k { k } else { 2 };
    if least_groups > MAX_CLASSES {
        return Err(Failure::usage(format!(
            "pictures go into at most {MAX_CLASSES} groups, as a model holds no more"
        )));
    }
    let sheets = command.sheets.as_deref().unwrap_or(Path::new("contact-sheets"));
    let other_outputs = Vec::from_iter(command.model.as_deref().into_iter().chain([sheets]));
    command
        .copy
        .iter()
        .try_for_each(|folder| check_copy_destination(folder, inputs, &other_outputs))?;
    let model_output = command.model.as_deref().map(ModelOutput::open).transpose()?;
    model_output.iter().try_for_each(|output| output.check_enrolled_frames_are_in(&[]))?;

    let decoding = files.decoding()?;
    let training = covarium::Options {
        preset: command.preset,
        camera: command.camera.or(decoding.raw),
        seed: command.seed,
        ..Default::default()
    };
    let captures = Captures::open(inputs, decoding, &training, least_groups, &TERMINAL)?;
    let names = Vec::from_iter(captures.sources.iter().map(ToString::to_string));
    let classes = match &command.labels {
        Some(file) => {
            let labels = Labels::read(Path::new(file), names.len(), Some(&names))?;
            labels.note.into_iter().for_each(note);
            Some((labels.classes, "the labels"))
        }
        None => captures.folder_names().map(|names| (numbered(names), "their folders' names")),
    };
    if options.kernel.is_none() && options.sigma.is_none() && options.samples.is_none() {
        options.method.get_or_insert(Method::Diffusion);
    }
    let fit = command.fit(&captures.points, &[], &options)?;
    let groups = captures.groups(&fit.labels);
    let mut summary = Summary::new(&groups, fit.clustering.count(), Some(&fit));
    classes.into_iter().for_each(|(classes, truth)| summary.compare(&groups, &classes, truth));

    match captures.write_sheets(&groups, sheets) {
        Ok(_) => summary.written.push(format!("Sheets     {}", sheets.display())),
        // The user did not ask for the sheets, so failing to write them must not lose the groups.
        Err(error) if command.sheets.is_none() => {
            note(format!("the contact sheets were not written: {error}. Give --sheets DIR"))
        }
        Err(error) => return Err(error.into()),
    }
    if let Some(folder) = &command.copy {
        captures.copy(&groups, folder, &TERMINAL)?;
        summary.written.push(format!(
            "Folders    {}: rename its folders, move what is misplaced, and train on it",
            folder.display()
        ));
    }
    if let Some((path, output)) = command.model.as_ref().zip(model_output) {
        let (trained, agreement) = captures.train(&groups, &training, &TERMINAL)?;
        output.write(&trained.bytes)?;
        summary.model_agreement = Some(agreement);
        summary.written.push(format!(
            "Model      {}, which puts {} of the pictures in their own group",
            path.display(),
            percent(agreement)
        ));
    }
    Ok((Items { names: Some(names), groups }, summary))
}
