//! The map of the pictures: their descriptors as points on a plane. Labels do not affect it.

use std::collections::HashSet;

use covarium_cluster::{Points, squared_distances};
use covarium_core::Model;
use rayon::prelude::*;

use super::FrameOf;
use super::layout::lay_out;
use super::tally::Tally;
use crate::base::error::Error;
use crate::base::evaluation::Attempt;
use crate::base::subsample::spread;
use crate::data::folder::Folder;
use crate::describe::observations::Observations;
use crate::describe::whitener::Whitener;

const MAX_DOTS: usize = 600;
/// Values in all the dots' descriptors together, which limits the dots of a large model.
const MAX_VALUES: usize = 4_000_000;
/// A picture lies among a class if [`MIN_AGREEING`] of this many nearest dots are of that class.
const NEIGHBOURS: usize = 5;
const MIN_AGREEING: usize = 4;

pub struct Map {
    /// An even spread of each class's pictures, and their positions in the unit square.
    pub dots: Vec<(usize, [f32; 2])>,
    /// The tally's suspects that lie among the class that they were taken for.
    pub confirmed_suspects: HashSet<usize>,
}

impl Map {
    pub fn new(
        model: &Model,
        folder: &Folder,
        tally: &Tally,
        frame: &FrameOf,
    ) -> Result<Self, Error> {
        let max_dots = MAX_DOTS.min(MAX_VALUES / model.header().descriptor.order().pow(2));
        let shown = pictures_to_show(folder, max_dots);
        let suspects = &tally.suspects[..tally.suspects.len().min(max_dots)];
        let pictures = shown.iter().copied().chain(suspects.iter().map(|suspect| suspect.picture));
        let points = describe(model, &Vec::from_iter(pictures), frame)?;
        // There is a row for each dot, and a column for each dot and then each suspect.
        let distances = squared_distances(points.matrix().subrows(0, shown.len()), points.matrix());

        let wrong = tally.wrong_pictures();
        let right_dots =
            Vec::from_iter((0..shown.len()).filter(|&dot| !wrong.contains(&shown[dot])));
        let class_of = |dot: usize| tally.class_numbers[folder.pictures[shown[dot]].class];
        let is_confirmed = |&(column, suspect): &(usize, &Attempt)| {
            let mut nearest_first = right_dots.clone();
            nearest_first
                .sort_by(|&a, &b| distances[(a, column)].total_cmp(&distances[(b, column)]));
            lies_among(suspect.guess, &Vec::from_iter(nearest_first.into_iter().map(class_of)))
        };
        let confirmed = (shown.len()..).zip(suspects).filter(is_confirmed);
        let confirmed_suspects = confirmed.map(|(_, suspect)| suspect.picture).collect();

        let positions = lay_out(&distances.subcols(0, shown.len()).to_owned());
        Ok(Self { dots: shown.into_iter().zip(positions).collect(), confirmed_suspects })
    }
}

/// Whether a picture lies among `class`, given the classes of the dots from the nearest outwards.
/// A class with few dots needs only as many agreeing neighbours as it has.
fn lies_among(class: usize, nearest_first: &[usize]) -> bool {
    let count = |classes: &[usize]| classes.iter().filter(|&&other| other == class).count();
    let neighbours = &nearest_first[..nearest_first.len().min(NEIGHBOURS)];
    count(neighbours) >= count(nearest_first).clamp(1, MIN_AGREEING)
}

/// At most `max` pictures, spread evenly over the classes and within each.
fn pictures_to_show(folder: &Folder, max: usize) -> Vec<usize> {
    let mut of_class = vec![Vec::new(); folder.labels.len()];
    for (index, picture) in folder.pictures.iter().enumerate() {
        of_class[picture.class].push(index);
    }
    let quota = (max / of_class.len()).max(1);
    let sample = |members: Vec<usize>| {
        spread(members.len(), quota.min(members.len())).map(move |index| members[index])
    };
    of_class.into_iter().flat_map(sample).collect()
}

/// A point for each picture. With a grid, a picture's matrix is the sum of its cells' matrices.
fn describe(model: &Model, pictures: &[usize], frame: &FrameOf) -> Result<Points, Error> {
    let view = model.header().view;
    let descriptor = model.body().descriptor;
    let matrix = |&picture: &usize| {
        let observations = Observations::new(&view, &frame(picture)?);
        (1..view.cells.area()).try_fold(observations.describe(descriptor, 0)?, |sum, cell| {
            let matrix = observations.describe(descriptor, cell)?;
            Ok(sum.iter().zip(matrix).map(|(sum, entry)| sum + entry).collect())
        })
    };
    let matrices: Vec<_> = pictures.par_iter().map(matrix).collect::<Result<_, Error>>()?;
    Whitener::fit(&matrices)?.points(&matrices)
}
