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
        let earlier = index.saturating_sub(BURST_REACH)..index;
        earlier
            .filter(move |&other| {
                class(other) == class(index) && is_burst(&frames[index], &frames[other])
            })
            .map(move |other| (index, other))
    });
    let mut pairs: Vec<_> = in_bursts.collect();
    let (mut first_of_capture, mut latest_alike) = (HashMap::new(), HashMap::new());
    for (index, (path, _)) in folder.pictures.iter().enumerate() {
        match latest_alike.insert(&frames[index], index) {
            Some(twin) if class(twin) == class(index) => pairs.push((index, twin)),
            Some(twin) => progress.note(format_args!(
                "{} and {} are the same picture under two labels",
                folder.pictures[twin].0.display(),
                path.display()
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

fn is_burst(a: &[u8], b: &[u8]) -> bool {
    let pairs = a.iter().zip(b).step_by(STRIDE).map(|(&a, &b)| (i64::from(a), i64::from(b)));
    let count = pairs.len() as i64;
    let [sum, squares, difference] = pairs.fold([0; 3], |[sum, squares, difference], (a, b)| {
        [sum + a, squares + a * a, difference + (a - b).pow(2)]
    });
    // Neighbouring samples' differences leave out a tint or a slope, which unrelated frames may
    // share.
    let texture: i64 = a
        .iter()
        .zip(&a[3 * STRIDE..])
        .step_by(STRIDE)
        .map(|(&a, &b)| i64::from(a.abs_diff(b)).pow(2))
        .sum();
    (difference as f32) < BURST_DIFFERENCE * (squares - sum * sum / count).min(texture / 2) as f32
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
