//! Which frames are too alike to test each other in cross-validation.

use std::collections::{BTreeMap, HashMap};

use covarium_core::Size;
use rayon::prelude::*;

use super::duplicates::{Tolerance, exact_duplicates, originals};

/// A frame that is to be grouped.
pub struct Member {
    pub pixels: Vec<u8>,
    pub class: usize,
    pub capture: Option<usize>,
}

/// Joins, within each class, the frames of a capture, duplicates and bursts. Gives each frame the
/// index of the first frame of its group.
pub fn find(members: &[Member], size: Size) -> Vec<usize> {
    let mut of_class = BTreeMap::<usize, Vec<usize>>::new();
    for (index, member) in members.iter().enumerate() {
        of_class.entry(member.class).or_default().push(index);
    }
    let pairs = of_class.par_iter().flat_map(|(_, class)| pairs_within(class, members, size));
    connected_components(members.len(), pairs.collect())
}

/// Pairs of frames of one class that must stay together.
fn pairs_within(class: &[usize], members: &[Member], size: Size) -> Vec<[usize; 2]> {
    let pixels = |&index: &usize| &members[index].pixels[..];
    let exact = exact_duplicates(class.iter().map(pixels));
    let mut pairs = Vec::from_iter(exact.map(|pair| pair.map(|place| class[place])));

    // A class with only one capture may be merely nested in a sub-folder, and must still be split.
    let has_captures =
        class.iter().any(|&index| members[index].capture != members[class[0]].capture);
    let mut first_of_capture = HashMap::new();
    let mut loose = Vec::new();
    for &index in class {
        match members[index].capture.filter(|_| has_captures) {
            Some(capture) => pairs.push([*first_of_capture.entry(capture).or_insert(index), index]),
            None => loose.push(index),
        }
    }
    // Captures are taken at their word, or one frame that two of them nearly share would join them.
    let originals = originals(&Vec::from_iter(loose.iter().map(pixels)), size, Tolerance::Shake);
    pairs.extend(
        originals.into_iter().zip(&loose).map(|(original, &index)| [loose[original], index]),
    );
    pairs
}

/// Union-find: for each of `count` items, the first item that a chain of pairs links it to.
fn connected_components(count: usize, pairs: Vec<[usize; 2]>) -> Vec<usize> {
    fn root(parents: &mut [usize], mut item: usize) -> usize {
        while parents[item] != item {
            parents[item] = parents[parents[item]];
            item = parents[item];
        }
        item
    }
    let mut parents = Vec::from_iter(0..count);
    for pair in pairs {
        let [a, b] = pair.map(|item| root(&mut parents, item));
        parents[a.max(b)] = a.min(b);
    }
    (0..count).map(|item| root(&mut parents, item)).collect()
}
