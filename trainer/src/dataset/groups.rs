//! Which frames are too alike to test each other in cross-validation.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::Folder;
use crate::Progress;

/// How far back, in the order of names, a frame's burst is looked for.
const BURST_REACH: usize = 24;
/// Frames are one burst if their squared difference is under this share of their variance. For
/// unrelated frames it is about 2.
const BURST_DIFFERENCE: f32 = 0.1;
/// Every so many bytes are enough to compare. Being prime, it favours no channel or column.
const STRIDE: usize = 7;

/// Joins, within each class, the frames of a capture, copies and bursts. Each group is named by its
/// first frame.
pub(super) fn groups(folder: &Folder, frames: &[Vec<u8>], progress: &Progress) -> Vec<usize> {
    let class = |index: usize| folder.pictures[index].1;
    let mut places = vec![HashSet::new(); folder.labels.len()];
    folder
        .captures
        .iter()
        .enumerate()
        .for_each(|(index, capture)| _ = places[class(index)].insert(capture));

    let in_bursts = (0..frames.len()).into_par_iter().flat_map_iter(|index| {
        let (frame, limit) = (&frames[index], burst_limit(&frames[index]));
        let is_alike = move |&other: &usize| {
            class(other) == class(index)
                && (squared_difference(frame, &frames[other]) as f32) < limit
        };
        (index.saturating_sub(BURST_REACH)..index).filter(is_alike).map(move |other| (index, other))
    });
    let mut pairs: Vec<_> = in_bursts.collect();
    let (mut first_of_capture, twins) = (HashMap::new(), twins(frames.iter().map(Vec::as_slice)));
    for (index, ((source, _), twin)) in folder.pictures.iter().zip(twins).enumerate() {
        match twin {
            Some(twin) if class(twin) == class(index) => pairs.push((index, twin)),
            Some(twin) => progress.note(format_args!(
                "{} and {} are the same picture under two labels",
                folder.pictures[twin].0, source
            )),
            None => {}
        }
        // A class that is all in one sub-folder may be just nested, and must still be split.
        if let Some(capture) = &folder.captures[index]
            && places[class(index)].len() > 1
        {
            pairs.push((index, *first_of_capture.entry(capture).or_insert(index)));
        }
    }
    join(frames.len(), pairs)
}

/// For each frame, the latest earlier one that it is an exact copy of.
pub(crate) fn twins<'a>(
    frames: impl Iterator<Item = &'a [u8]>,
) -> impl Iterator<Item = Option<usize>> {
    let mut latest = HashMap::new();
    frames.enumerate().map(move |(index, frame)| latest.insert(frame, index))
}

fn squared_difference(a: &[u8], b: &[u8]) -> i64 {
    a.iter().zip(b).step_by(STRIDE).map(|(&a, &b)| i64::from(a.abs_diff(b)).pow(2)).sum()
}

/// The squared difference under which another frame is in this one's burst.
fn burst_limit(frame: &[u8]) -> f32 {
    let levels = frame.iter().step_by(STRIDE).map(|&level| i64::from(level));
    let (count, sum) = (levels.len() as i64, levels.clone().sum::<i64>());
    let scatter = levels.map(|level| level * level).sum::<i64>() - sum * sum / count;
    // Neighbouring samples' differences leave out a tint or a slope, which unrelated frames may
    // share.
    let texture = squared_difference(frame, &frame[3 * STRIDE..]);
    BURST_DIFFERENCE * scatter.min(texture / 2) as f32
}

/// Union-find: for each of `count` items, the first item that a chain of pairs links it to.
fn join(count: usize, pairs: Vec<(usize, usize)>) -> Vec<usize> {
    fn first(links: &mut [usize], mut item: usize) -> usize {
        while links[item] != item {
            links[item] = links[links[item]];
            item = links[item];
        }
        item
    }
    let mut links: Vec<_> = (0..count).collect();
    for (a, b) in pairs {
        let (a, b) = (first(&mut links, a), first(&mut links, b));
        links[a.max(b)] = a.min(b);
    }
    (0..count).map(|item| first(&mut links, item)).collect()
}
