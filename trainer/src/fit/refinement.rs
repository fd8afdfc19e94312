//! Moving a condensed gallery's prototypes so that they tell the classes apart.
//!
//! A few means a class cover its bulk but misplace its borders, by up to twenty points of accuracy.
//! This is robust soft learning vector quantisation (Seo and Obermayer): each point pulls its own
//! class's prototypes and pushes the others', by how far it is from being classified right.

use covarium_cluster::{Points, squared_distances};
use faer::Mat;

use super::points::Clusters;
use super::product;

const ROUNDS: usize = 150;
/// The first step, as a share of the usual distance to the nearest prototype. Steps have a set
/// length, which falls to zero, as the push alone would grow without bound.
const STEP: f32 = 0.1;
const MOMENTUM: f32 = 0.8;
/// A prototype is e times less likely for this share of the usual squared distance.
const SOFTNESS: f32 = 0.25;
/// More prototypes a class than this draw the borders well enough as they are.
const MOST_PER_CLASS: usize = 12;
/// Points of a cluster that are enough to place it.
const MOST_MEMBERS: usize = 64;

/// The clusters' centres after refinement on their own members.
pub fn refine(points: &Points, clusters: &Clusters) -> Points {
    let mut by_class = clusters.classes.chunk_by(usize::eq);
    if by_class.any(|prototypes| prototypes.len() > MOST_PER_CLASS) {
        return clusters.centres.clone();
    }
    let sampled = clusters.members.iter().zip(&clusters.classes).flat_map(|(members, &class)| {
        members
            .iter()
            .step_by(members.len().div_ceil(MOST_MEMBERS))
            .map(move |&member| (member, class))
    });
    let (rows, classes): (Vec<_>, Vec<_>) = sampled.unzip();
    let members = Points::gather(points, &rows);
    // Every class has the same say.
    let says: Vec<_> = classes
        .chunk_by(usize::eq)
        .flat_map(|class| class.iter().map(|_| 1.0 / class.len() as f32))
        .collect();

    let mut centres = clusters.centres.matrix().to_owned();
    let nearest: f32 = squared_distances(centres.as_ref(), members.matrix())
        .col_iter()
        .filter_map(|distances| distances.min())
        .sum();
    let usual = (nearest / classes.len() as f32).max(1e-6);
    let mut velocity = Mat::<f32>::zeros(centres.nrows(), centres.ncols());
    for round in 0..ROUNDS {
        let mut pulls = squared_distances(centres.as_ref(), members.matrix());
        for (point, (&class, say)) in classes.iter().zip(&says).enumerate() {
            let own = clusters.classes.partition_point(|&other| other < class)
                ..clusters.classes.partition_point(|&other| other <= class);
            let pulls = pulls.col_as_slice_mut(point);
            let mut among_own = pulls[own.clone()].to_vec();
            soften(&mut among_own, SOFTNESS * usual, *say);
            soften(pulls, SOFTNESS * usual, -say);
            pulls[own].iter_mut().zip(among_own).for_each(|(pull, chance)| *pull += chance);
        }
        let totals: Vec<_> = pulls.row_iter().map(|pulls| pulls.sum()).collect();
        let mut gradient = product(pulls.as_ref(), members.matrix());
        gradient -= faer::ColRef::from_slice(&totals).as_diagonal() * &centres;
        let length = (gradient.squared_norm_l2() / centres.nrows() as f32).sqrt().max(1e-9);
        velocity =
            velocity * faer::Scale(MOMENTUM) + gradient * faer::Scale((1.0 - MOMENTUM) / length);
        centres +=
            &velocity * faer::Scale(STEP * usual.sqrt() * (1.0 - round as f32 / ROUNDS as f32));
    }
    Points {
        values: centres.row_iter().flat_map(|row| row.iter().copied()).collect(),
        width: points.width,
    }
}

/// Turns squared distances into chances that sum to `total`, the nearest being the likeliest.
fn soften(values: &mut [f32], temperature: f32, total: f32) {
    let least = values.iter().copied().fold(f32::INFINITY, f32::min);
    values.iter_mut().for_each(|value| *value = ((least - *value) / temperature).max(-30.0).exp());
    let scale = total / values.iter().sum::<f32>();
    values.iter_mut().for_each(|value| *value *= scale);
}
