//! Which frames are too alike to test each other in cross-validation.

use std::collections::{HashMap, HashSet};

use super::duplicates::{bursts, exact_duplicates};

/// A frame that is to be grouped.
pub struct Member {
    pub pixels: Vec<u8>,
    pub class: usize,
    pub capture: Option<usize>,
}

/// Joins, within each class, the frames of a capture, duplicates and bursts. Gives each frame the
/// index of the first frame of its group.
pub fn find(members: &[Member]) -> Vec<usize> {
    let frames = Vec::from_iter(members.iter().map(|member| &member.pixels[..]));
    let mut pairs = bursts(&frames);
    pairs.extend(exact_duplicates(frames.iter().copied()));
    pairs.retain(|&[a, b]| members[a].class == members[b].class);
    pairs.extend(pairs_within_captures(members));
    connected_components(members.len(), pairs)
}

/// Pairs each frame with the first of its capture. A class with only one capture may be merely
/// nested in a sub-folder, and must still be split.
fn pairs_within_captures(members: &[Member]) -> Vec<[usize; 2]> {
    let mut captures_of_class = HashMap::<usize, HashSet<_>>::new();
    for member in members {
        captures_of_class.entry(member.class).or_default().insert(member.capture);
    }
    let mut first_of_capture = HashMap::new();
    let pair = |(index, member): (usize, &Member)| {
        let capture = member.capture.filter(|_| captures_of_class[&member.class].len() > 1)?;
        Some([*first_of_capture.entry((member.class, capture)).or_insert(index), index])
    };
    members.iter().enumerate().filter_map(pair).collect()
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
