//! Moving a condensed gallery's prototypes so that they tell the classes apart.
//!
//! A few means a class cover its bulk but misplace its borders, by up to twenty points of accuracy.
//! This is robust soft learning vector quantisation (Seo and Obermayer): each point pulls its own
//! class's prototypes and pushes the others', by how far it is from being classified right.

use covarium_cluster::{Points, product, squared_distances};
use faer::{Mat, Scale};

use super::clusters::Clusters;
use crate::base::softmax::softmax;
use crate::base::subsample::thinned;

const ROUNDS: usize = 150;
/// The first step, as a share of the usual distance to the nearest prototype. Steps have a set
/// length, which falls to zero, as the push alone would grow without bound.
const FIRST_STEP: f32 = 0.1;
const MOMENTUM: f32 = 0.8;
/// A prototype is e times less likely for each such share of the usual squared distance.
const TEMPERATURE: f32 = 0.25;
/// More prototypes a class than this draw the borders well enough as they are.
const MAX_PER_CLASS: usize = 12;
/// This many points of a cluster are enough to place it.
const MAX_MEMBERS: usize = 64;

/// The clusters' centres, after refinement on their own members.
pub fn refine(points: &Points, clusters: &Clusters) -> Points {
    if clusters.classes.chunk_by(usize::eq).any(|prototypes| prototypes.len() > MAX_PER_CLASS) {
        return clusters.centres.clone();
    }
    let sample = clusters.members.iter().zip(&clusters.classes).flat_map(|(members, &class)| {
        thinned(members, MAX_MEMBERS).into_iter().map(move |member| (member, class))
    });
    let (rows, classes): (Vec<_>, Vec<_>) = sample.unzip();
    let members = Points::gather(points, &rows);
    // Classes are weighted equally.
    let weights =
        classes.chunk_by(usize::eq).flat_map(|it| it.iter().map(|_| 1.0 / it.len() as f32));
    let weights = Vec::from_iter(weights);

    let mut centres = clusters.centres.matrix().to_owned();
    let start = squared_distances(centres.as_ref(), members.matrix());
    let total_square: f32 = start.col_iter().filter_map(|squares| squares.min()).sum();
    let usual_square = (total_square / classes.len() as f32).max(1e-6);
    let temperature = TEMPERATURE * usual_square;
    let mut velocity = Mat::<f32>::zeros(centres.nrows(), centres.ncols());
    for round in 0..ROUNDS {
        let mut pulls = squared_distances(centres.as_ref(), members.matrix());
        for (point, (&class, &weight)) in classes.iter().zip(&weights).enumerate() {
            let own = clusters.classes.partition_point(|&other| other < class)
                ..clusters.classes.partition_point(|&other| other <= class);
            let pulls = pulls.col_as_slice_mut(point);
            let mut among_own = pulls[own.clone()].to_vec();
            softmax(&mut among_own, -1.0 / temperature);
            softmax(pulls, -1.0 / temperature);
            pulls.iter_mut().for_each(|chance| *chance *= -weight);
            pulls[own]
                .iter_mut()
                .zip(among_own)
                .for_each(|(pull, chance)| *pull += weight * chance);
        }
        let totals = Vec::from_iter(pulls.row_iter().map(|pulls| pulls.sum()));
        let mut gradient = product(pulls.as_ref(), members.matrix());
        gradient -= faer::ColRef::from_slice(&totals).as_diagonal() * &centres;
        let length = (gradient.squared_norm_l2() / centres.nrows() as f32).sqrt().max(1e-9);
        velocity = velocity * Scale(MOMENTUM) + gradient * Scale((1.0 - MOMENTUM) / length);
        let step = FIRST_STEP * usual_square.sqrt() * (1.0 - round as f32 / ROUNDS as f32);
        centres += &velocity * Scale(step);
    }
    Points::all_of(&centres.as_ref())
}
