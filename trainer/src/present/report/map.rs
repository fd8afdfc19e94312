//! The pictures' descriptors as points. No classifier has a say in them, and so no label has.

use std::collections::HashSet;

use covarium_cluster::{Points, squared_distances};
use covarium_core::Model;
use rayon::prelude::*;

use super::FrameOf;
use super::layout::lay_out;
use super::tally::{Case, Tally};
use crate::base::error::Error;
use crate::base::subsample::spread;
use crate::data::folder::Folder;
use crate::describe::observations::Observations;
use crate::describe::whitener::Whitener;

/// The most dots, and the most values in their descriptors.
const MOST_DOTS: usize = 600;
const MOST_VALUES: usize = 4_000_000;
/// A picture lies among a class if so many of its so many nearest are of it.
const AMONG: (usize, usize) = (4, 5);

pub struct Map {
    /// An even spread of each class's pictures, and their places in the unit square.
    pub dots: Vec<(usize, [f32; 2])>,
    /// The tally's suspects that lie among the class that they were taken for.
    pub strays: HashSet<usize>,
}

impl Map {
    pub fn new(
        model: &Model,
        folder: &Folder,
        tally: &Tally,
        frame: &FrameOf,
    ) -> Result<Self, Error> {
        let most = MOST_DOTS.min(MOST_VALUES / model.header().descriptor.order().pow(2));
        let (shown, suspects) =
            (pictures_to_show(folder, most), &tally.suspects[..tally.suspects.len().min(most)]);
        let pictures = shown.iter().copied().chain(suspects.iter().map(|case| case.picture));
        let points = describe(model, &Vec::from_iter(pictures), frame)?;
        let distances = squared_distances(points.matrix().subrows(0, shown.len()), points.matrix());

        let (wrong, class_of) =
            (tally.wrong(), |dot: usize| tally.places[folder.pictures[shown[dot]].class]);
        let right = Vec::from_iter((0..shown.len()).filter(|&dot| !wrong.contains(&shown[dot])));
        let is_stray = |(column, case): &(usize, &Case)| {
            let mut right = right.clone();
            right.sort_by(|&a, &b| distances[(a, *column)].total_cmp(&distances[(b, *column)]));
            let of_guess =
                |dots: &[usize]| dots.iter().filter(|&&dot| class_of(dot) == case.guess).count();
            of_guess(&right[..right.len().min(AMONG.1)]) >= of_guess(&right).clamp(1, AMONG.0)
        };
        let strays = (shown.len()..).zip(suspects).filter(is_stray).map(|(_, case)| case.picture);
        let (strays, places) =
            (strays.collect(), lay_out(&distances.subcols(0, shown.len()).to_owned()));
        Ok(Self { dots: shown.into_iter().zip(places).collect(), strays })
    }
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

/// With a grid, a picture's matrix is the sum of its cells'.
fn describe(model: &Model, pictures: &[usize], frame: &FrameOf) -> Result<Points, Error> {
    let (view, descriptor) = (model.header().view, model.body().descriptor);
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
