//! Points laid out on a plane so that neighbours stay neighbours: t-SNE (van der Maaten and Hinton,
//! 2008). It is exact, as a map has only hundreds of points, and the same on every run.

use faer::Mat;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::base::softmax::softmax;

const ITERATIONS: usize = 400;
/// Early exaggeration: attraction is this many times stronger at first, while groups form.
const EXAGGERATION: f32 = 8.0;
const EXAGGERATED_ITERATIONS: usize = 100;
const MOMENTUM: f32 = 0.8;
/// The effective number of neighbours, unless the points are few.
const PERPLEXITY: f32 = 25.0;

/// A position in the unit square for each row of a matrix of squared distances.
pub fn lay_out(squared_distances: &Mat<f32>) -> Vec<[f32; 2]> {
    let count = squared_distances.nrows();
    let perplexity = PERPLEXITY.min(count as f32 / 4.0).max(2.0);
    let of_point =
        |point| neighbour_probabilities(squared_distances.col_as_slice(point), point, perplexity);
    let probabilities = Vec::from_iter((0..count).map(of_point));
    let joint =
        Mat::from_fn(count, count, |a, b| (probabilities[a][b] + probabilities[b][a]) / 2.0);

    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut positions =
        Vec::from_iter((0..count).map(|_| [(); 2].map(|()| 1e-2 * rng.random::<f32>())));
    let mut velocities = vec![[0.0; 2]; count];
    for iteration in 0..ITERATIONS {
        let points = positions.par_iter().enumerate().with_min_len(64);
        let forces: Vec<_> = points
            .map(|(point, position)| forces(*position, &positions, joint.col_as_slice(point)))
            .collect();
        // Each point's sum includes its similarity to itself, which is 1.
        let total = forces.iter().map(|force| force.similarity - 1.0).sum::<f32>().max(1e-9);
        let strength = if iteration < EXAGGERATED_ITERATIONS { EXAGGERATION } else { 1.0 };
        for ((position, velocity), force) in positions.iter_mut().zip(&mut velocities).zip(forces) {
            for axis in 0..2 {
                let push = count as f32 * force.repulsion[axis] / total;
                velocity[axis] =
                    MOMENTUM * velocity[axis] + push / strength - force.attraction[axis];
                position[axis] += velocity[axis];
            }
        }
    }
    scale_to_unit_square(&mut positions);
    positions
}

fn scale_to_unit_square(positions: &mut [[f32; 2]]) {
    for axis in 0..2 {
        let values = || positions.iter().map(|position| position[axis]);
        let min = values().fold(f32::MAX, f32::min);
        let max = values().fold(f32::MIN, f32::max);
        for position in positions.iter_mut() {
            position[axis] = (position[axis] - min) / (max - min).max(1e-9);
        }
    }
}

/// The probability that `point` picks each other point as its neighbour, under the Gaussian whose
/// width gives this perplexity.
fn neighbour_probabilities(squared_distances: &[f32], point: usize, perplexity: f32) -> Vec<f32> {
    let mut distances = squared_distances.to_vec();
    // A point is not its own neighbour.
    distances[point] = f32::MAX;
    // Bisect on the logarithm of the inverse temperature.
    let mut low = -20.0f32;
    let mut high = 20.0;
    let mut probabilities = Vec::new();
    for _ in 0..16 {
        let middle = (low + high) / 2.0;
        probabilities.clone_from(&distances);
        softmax(&mut probabilities, -middle.exp());
        let entropy: f32 = probabilities
            .iter()
            .map(|probability| -probability * probability.max(1e-30).ln())
            .sum();
        if entropy > perplexity.ln() {
            low = middle;
        } else {
            high = middle;
        }
    }
    probabilities
}

/// What all the points together do to one of them.
#[derive(Default)]
struct Forces {
    attraction: [f32; 2],
    repulsion: [f32; 2],
    /// The sum of the Student's t similarities, which normalises the repulsion.
    similarity: f32,
}

fn forces([x, y]: [f32; 2], positions: &[[f32; 2]], probabilities: &[f32]) -> Forces {
    let mut sum = Forces::default();
    for ([other_x, other_y], probability) in positions.iter().zip(probabilities) {
        let gap = [x - other_x, y - other_y];
        let similarity = 1.0 / (1.0 + gap[0] * gap[0] + gap[1] * gap[1]);
        for (axis, gap) in gap.into_iter().enumerate() {
            sum.attraction[axis] += probability * similarity * gap;
            sum.repulsion[axis] += similarity * similarity * gap;
        }
        sum.similarity += similarity;
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_point_lies_beside_one_of_its_own_group() {
        // Six groups, each as far from every other, which no projection to a plane keeps apart.
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let group = |point: usize| point % 6;
        let points = Mat::from_fn(120, 20, |point, axis| {
            f32::from(axis == group(point)) * 3.0 + rng.random::<f32>()
        });
        let positions =
            lay_out(&covarium_cluster::squared_distances(points.as_ref(), points.as_ref()));
        for (point, [x, y]) in positions.iter().enumerate() {
            let gap = |other: &usize| (x - positions[*other][0]).hypot(y - positions[*other][1]);
            let others = (0..positions.len()).filter(|&other| other != point);
            assert_eq!(
                others.min_by(|a, b| gap(a).total_cmp(&gap(b))).map(group),
                Some(group(point))
            );
        }
    }

    #[test]
    fn one_point_or_many_alike_still_get_places() {
        for count in [1, 2, 9] {
            let positions = lay_out(&Mat::zeros(count, count));
            assert!(positions.as_flattened().iter().all(|value| (0.0..=1.0).contains(value)));
        }
    }
}
