//! Unlabelled pictures: as points to cluster, and then as groups to look at and to train on.

mod copying;
mod describe;
mod repeats;
mod sheets;

use std::path::{Path, PathBuf};

use covarium_cluster::Points;
use covarium_core::Model;

pub use copying::check_copy_destination;

use crate::dataset::check_count;
use crate::dataset::listing::sources_in;
use crate::{
    Decoding, Error, Folder, Options, Progress, Source, Trained, TrainingSet, classify_frame,
};

/// Pictures to be sorted.
#[derive(Clone, Debug)]
pub struct Captures {
    /// Where each picture comes from.
    pub sources: Vec<Source>,
    /// Its place in a copy: its path under the folder that it was found in.
    places: Vec<PathBuf>,
    set: TrainingSet,
    /// A point for each picture that is no near copy of an earlier one.
    pub points: Points,
    /// For each picture, its point or that of the picture that it repeats.
    point_of: Vec<usize>,
}

impl Captures {
    /// Reads and describes pictures and folders of them, to any depth; or given a camera, its
    /// dumps. Near copies share a point, unless that would leave fewer than `least_points`.
    pub fn open(
        inputs: &[PathBuf],
        decoding: Decoding,
        options: &Options,
        least_points: usize,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let (mut folder, mut places) =
            (Folder { decoding, labels: vec![String::new()], ..Folder::default() }, Vec::new());
        let mut seen = std::collections::HashSet::new();
        for (index, input) in inputs.iter().enumerate() {
            let (sources, base) = if input.is_dir() {
                (sources_in(input, &decoding, &mut folder.notes)?, &**input)
            } else {
                (decoding.sources(input)?, input.parent().unwrap_or(input))
            };
            if sources.is_empty() {
                return Err(Error::NoPictures { path: input.clone() });
            }
            // Several folders may hold the same names.
            let own = if inputs.len() > 1 && input.is_dir() {
                PathBuf::from((index + 1).to_string())
            } else {
                PathBuf::new()
            };
            let is_new = |source: &Source| seen.insert((source.path().to_owned(), source.number()));
            for source in sources.into_iter().filter(is_new) {
                let file = own.join(source.path().strip_prefix(base).unwrap_or(source.path()));
                // The frames of one dump go into one sub-folder, so that they stay one capture.
                places.push(match source.number() {
                    Some(number) => file.join(format!("{number:06}.bin")),
                    None => file,
                });
                folder.pictures.push((source, 0));
                folder.captures.push(None);
            }
        }
        folder.notes.iter().for_each(|note| progress.note(note));
        check_count(places.len())?;

        let set = TrainingSet::load_unlabelled(&folder, options, progress)?;
        let mut first_of = repeats::firsts(&set);
        if first_of.iter().enumerate().filter(|(index, first)| index == *first).count()
            < least_points
        {
            first_of = Vec::from_iter(0..set.count());
        }
        let firsts = Vec::from_iter((0..set.count()).filter(|&index| first_of[index] == index));
        if firsts.len() < set.count() {
            progress.note(format_args!(
                "near copies that go with an earlier picture: {}",
                set.count() - firsts.len()
            ));
        }
        Ok(Self {
            sources: folder.pictures.into_iter().map(|(source, _)| source).collect(),
            places,
            points: describe::points(
                &set.filter(|index| first_of[index] == index),
                options.seed,
                progress,
            )?,
            point_of: first_of
                .iter()
                .map(|own| firsts.partition_point(|first| first < own))
                .collect(),
            set,
        })
    }

    /// From each point's cluster to each picture's group, numbered afresh from the largest.
    pub fn groups(&self, labels: &[u32]) -> Vec<u32> {
        let groups = Vec::from_iter(self.point_of.iter().map(|&point| labels[point]));
        let mut by_size = members(&groups);
        by_size.sort_by_key(|(_, members)| std::cmp::Reverse(members.len()));
        let mut numbers = vec![0; groups.len()];
        for (number, (_, members)) in (0..).zip(by_size) {
            members.into_iter().for_each(|index| numbers[index] = number);
        }
        numbers
    }

    /// The name of each picture's own folder, if they are not all the same.
    pub fn folder_names(&self) -> Option<Vec<String>> {
        let name = |source: &Source| {
            source
                .path()
                .parent()
                .and_then(Path::file_name)
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        Some(Vec::from_iter(self.sources.iter().map(name)))
            .filter(|names| names.iter().any(|name| *name != names[0]))
    }

    /// Trains a model whose classes are the groups, and gives the share of the pictures that it
    /// puts in their own.
    pub fn train(
        &self,
        groups: &[u32],
        options: &Options,
        progress: &Progress,
    ) -> Result<(Trained, f64), Error> {
        let mut set = TrainingSet { labels: group_names(groups), ..self.set.clone() };
        set.examples
            .iter_mut()
            .zip(groups)
            .for_each(|(example, &group)| example.class = group as usize);
        let trained = crate::train::fit(&set, options, progress)?;
        let model = Model::load(&trained.bytes)?;
        let agrees = progress.map("Classifying", &set.examples, |example| {
            Ok(classify_frame(&model, &example.frame)?.frame.best_guess().class == example.class)
        })?;
        let share = agrees.iter().filter(|&&agrees| agrees).count() as f64 / agrees.len() as f64;
        Ok((trained, share))
    }
}

/// Padded with zeros, so that they sort in the order of their numbers.
fn group_names(groups: &[u32]) -> Vec<String> {
    let last = groups.iter().copied().max().unwrap_or(0);
    (0..=last)
        .map(|group| format!("group-{group:0digits$}", digits = last.to_string().len()))
        .collect()
}

/// The pictures of each group.
fn members(groups: &[u32]) -> Vec<(String, Vec<usize>)> {
    let mut members =
        Vec::from_iter(group_names(groups).into_iter().map(|name| (name, Vec::new())));
    groups.iter().enumerate().for_each(|(index, &group)| members[group as usize].1.push(index));
    members
}
