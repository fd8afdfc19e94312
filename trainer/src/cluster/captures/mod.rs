//! Unlabelled pictures: as points to cluster, and then as groups to look at and to train on.

mod copying;
mod points;
mod sheets;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use covarium_cluster::Points;
use covarium_core::Model;

pub use self::copying::check_copy_destination;
use crate::apply::evaluate::evaluate_frames;
use crate::base::error::Error;
use crate::base::limits::check_picture_count;
use crate::data::duplicates::{Tolerance, originals};
use crate::data::folder::{Folder, LabelledSource};
use crate::data::listing::sources_in;
use crate::data::loading::note_flat_frames;
use crate::data::source::{Decoding, Source};
use crate::data::training_set::TrainingSet;
use crate::io::progress::Progress;
use crate::plan::options::Options;
use crate::train::model::Trained;
use crate::train::search::choose_and_fit;

/// Pictures to be sorted.
#[derive(Clone, Debug)]
pub struct Captures {
    /// Where each picture comes from.
    pub sources: Vec<Source>,
    /// Each picture's path under the folder that it was found in, which a copy of it keeps.
    relative_paths: Vec<PathBuf>,
    set: TrainingSet,
    /// A point for each picture that is not a near-duplicate of an earlier one.
    pub points: Points,
    /// For each picture, its own point or that of the picture that it repeats.
    point_of: Vec<usize>,
}

impl Captures {
    /// Reads and describes files, and folders of them to any depth. Near-duplicates share a point,
    /// unless that would leave fewer than `min_points`.
    pub fn open(
        inputs: &[PathBuf],
        decoding: Decoding,
        options: &Options,
        min_points: usize,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let (sources, relative_paths): (Vec<_>, _) =
            list(inputs, &decoding, progress)?.into_iter().unzip();
        let unlabelled =
            |source: &Source| LabelledSource { source: source.clone(), class: 0, capture: None };
        let pictures = sources.iter().map(unlabelled).collect();
        let folder =
            Folder { labels: vec![String::new()], pictures, decoding, ..Folder::default() };
        let set = TrainingSet::load_unlabelled(&folder, options.into(), progress)?;

        note_flat_frames(&folder, &set, progress);
        let frames = Vec::from_iter(set.frames().map(|(frame, _)| frame));
        let mut original_of = originals(&frames, set.size, Tolerance::Noise);
        let mut distinct = Vec::from_iter((0..set.count()).filter(|&it| original_of[it] == it));
        if distinct.len() < min_points {
            original_of = Vec::from_iter(0..set.count());
            distinct.clone_from(&original_of);
        }
        let repeated = set.count() - distinct.len();
        if repeated > 0 {
            progress.note(
                format!("near-duplicates that go with an earlier picture: {repeated}").into(),
            );
        }
        let point_of =
            original_of.iter().map(|own| distinct.partition_point(|it| it < own)).collect();
        let points = points::describe(&set.select(distinct), options.seed, progress)?;
        Ok(Self { sources, relative_paths, set, points, point_of })
    }

    /// Each picture's group, given each point's cluster. Groups are numbered from the largest.
    pub fn groups(&self, labels: &[u32]) -> Vec<u32> {
        let clusters = Vec::from_iter(self.point_of.iter().map(|&point| labels[point]));
        let mut by_size = members(&clusters);
        by_size.sort_by_key(|(_, members)| std::cmp::Reverse(members.len()));
        let mut groups = vec![0; clusters.len()];
        for (group, (_, members)) in (0..).zip(by_size) {
            members.into_iter().for_each(|index| groups[index] = group);
        }
        groups
    }

    /// The name of each picture's own folder, if they are not all the same.
    pub fn folder_names(&self) -> Option<Vec<String>> {
        let name = |source: &Source| {
            let folder = source.path().parent().and_then(Path::file_name);
            folder.unwrap_or_default().to_string_lossy().into_owned()
        };
        let names = Vec::from_iter(self.sources.iter().map(name));
        names.iter().any(|name| *name != names[0]).then_some(names)
    }

    /// Trains a model whose classes are the groups. Also gives the share of the pictures that it
    /// puts in their own group.
    pub fn train(
        &self,
        groups: &[u32],
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<(Trained, f64), Error> {
        let classes = groups.iter().map(|&group| group as usize);
        let set = self.set.clone().relabelled(group_names(groups), classes);
        let trained = choose_and_fit(&set, options, progress)?;
        let all = Vec::from_iter(0..set.count());
        let answers = evaluate_frames(&Model::load(&trained.bytes)?, &set, all, progress)?;
        let agreement = answers.share(|attempt| attempt.guess == attempt.class);
        Ok((trained, agreement.unwrap_or(0.0)))
    }
}

/// Every frame under the inputs, once each, with the relative path that a copy of it gets.
fn list(
    inputs: &[PathBuf],
    decoding: &Decoding,
    progress: &dyn Progress,
) -> Result<Vec<(Source, PathBuf)>, Error> {
    let mut listed = Vec::new();
    let mut seen = HashSet::new();
    for (number, input) in (1..).zip(inputs) {
        let mut notes = Vec::new();
        let is_folder = input.is_dir();
        let sources = if is_folder {
            sources_in(input, decoding, &mut notes)?
        } else {
            decoding.sources(input)?
        };
        if sources.is_empty() {
            return Err(Error::NoPictures { path: input.clone() });
        }
        notes.into_iter().for_each(|note| progress.note(note));
        let base = if is_folder { input } else { input.parent().unwrap_or(input) };
        // Several folders may hold the same names.
        let prefix =
            if is_folder && inputs.len() > 1 { format!("{number}") } else { String::new() };
        for source in
            sources.into_iter().filter(|it| seen.insert((it.path().to_owned(), it.number())))
        {
            let mut path =
                Path::new(&prefix).join(source.path().strip_prefix(base).unwrap_or(source.path()));
            // The frames of one dump go into one sub-folder, so that they stay one capture.
            path.extend(source.number().map(|number| format!("{number:06}.bin")));
            listed.push((source, path));
        }
    }
    check_picture_count(listed.len()).map(|()| listed)
}

/// The groups' names, padded with zeros so that they sort in the order of their numbers.
fn group_names(groups: &[u32]) -> Vec<String> {
    let last = groups.iter().copied().max().unwrap_or(0);
    let digits = last.to_string().len();
    (0..=last).map(|group| format!("group-{group:0digits$}")).collect()
}

/// The name and the pictures of each group.
fn members(groups: &[u32]) -> Vec<(String, Vec<usize>)> {
    let mut members =
        Vec::from_iter(group_names(groups).into_iter().map(|name| (name, Vec::new())));
    groups.iter().enumerate().for_each(|(index, &group)| members[group as usize].1.push(index));
    members
}
