//! Points laid out on a plane so that neighbours stay neighbours: t-SNE (van der Maaten and Hinton,
//! 2008). It is exact, as a map has only hundreds of points, and the same on every run.

use faer::Mat;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

const ROUNDS: usize = 400;
/// Attraction is this many times stronger in so many rounds, while groups form.
const EXAGGERATION: (f32, usize) = (8.0, 100);
const MOMENTUM: f32 = 0.8;
/// The effective number of neighbours, unless the points are few.
const PERPLEXITY: f32 = 25.0;

/// A place in the unit square for each row of a matrix of squared distances.
pub fn lay_out(squared_distances: &Mat<f32>) -> Vec<[f32; 2]> {
    let (count, mut rng) = (squared_distances.nrows(), ChaCha8Rng::seed_from_u64(0));
    let perplexity = PERPLEXITY.min(count as f32 / 4.0).max(2.0);
    let chances = Vec::from_iter(
        (0..count)
            .map(|point| neighbours(squared_distances.col_as_slice(point), point, perplexity)),
    );
    let joint = Mat::from_fn(count, count, |a, b| (chances[a][b] + chances[b][a]) / 2.0);

    let mut places =
        Vec::from_iter((0..count).map(|_| [(); 2].map(|()| 1e-2 * rng.random::<f32>())));
    let mut speeds = vec![[0.0; 2]; count];
    for round in 0..ROUNDS {
        let pulls = places.par_iter().enumerate().with_min_len(64);
        let forces: Vec<_> = pulls
            .map(|(point, place)| forces(*place, &places, joint.col_as_slice(point)))
            .collect();
        // Each point counted itself.
        let total = forces.iter().map(|force| force.closeness - 1.0).sum::<f32>().max(1e-9);
        let strength = if round < EXAGGERATION.1 { EXAGGERATION.0 } else { 1.0 };
        for ((place, speed), force) in places.iter_mut().zip(&mut speeds).zip(forces) {
            for axis in 0..2 {
                let push = count as f32 * force.repulsion[axis] / total;
                speed[axis] = MOMENTUM * speed[axis] + push / strength - force.attraction[axis];
                place[axis] += speed[axis];
            }
        }
    }
    for axis in 0..2 {
        let values = || places.iter().map(|place| place[axis]);
        let (least, most) = (values().fold(f32::MAX, f32::min), values().fold(f32::MIN, f32::max));
        places
            .iter_mut()
            .for_each(|place| place[axis] = (place[axis] - least) / (most - least).max(1e-9));
    }
    places
}

/// The chance that `point` picks each other as its neighbour, under the Gaussian whose width gives
/// this perplexity.
fn neighbours(squared_distances: &[f32], point: usize, perplexity: f32) -> Vec<f32> {
    let others =
        || squared_distances.iter().enumerate().map(|(other, &it)| (other != point).then_some(it));
    let nearest = others().flatten().fold(f32::MAX, f32::min);
    let (mut low, mut high, mut chances) = (-20.0f32, 20.0, Vec::new());
    for _ in 0..16 {
        let middle = (low + high) / 2.0;
        let inverse_temperature = middle.exp();
        chances = others()
            .map(|it| it.map_or(0.0, |it| ((nearest - it) * inverse_temperature).exp()))
            .collect();
        let total = chances.iter().sum::<f32>().max(1.0);
        chances.iter_mut().for_each(|chance| *chance /= total);
        let entropy: f32 = chances.iter().map(|chance| -chance * chance.max(1e-30).ln()).sum();
        *(if entropy > perplexity.ln() { &mut low } else { &mut high }) = middle;
    }
    chances
}

#[derive(Default)]
struct Forces {
    attraction: [f32; 2],
    repulsion: [f32; 2],
    closeness: f32,
}

fn forces([x, y]: [f32; 2], places: &[[f32; 2]], chances: &[f32]) -> Forces {
    let mut sum = Forces::default();
    for ([other_x, other_y], chance) in places.iter().zip(chances) {
        let gap = [x - other_x, y - other_y];
        let closeness = 1.0 / (1.0 + gap[0] * gap[0] + gap[1] * gap[1]);
        for (axis, gap) in gap.into_iter().enumerate() {
            sum.attraction[axis] += chance * closeness * gap;
            sum.repulsion[axis] += closeness * closeness * gap;
        }
        sum.closeness += closeness;
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_point_lies_beside_one_of_its_own_group() {
        // Six groups, each as far from every other, which no projection to a plane keeps apart.
        let (mut rng, group) = (ChaCha8Rng::seed_from_u64(1), |point: usize| point % 6);
        let points = Mat::from_fn(120, 20, |point, axis| {
            f32::from(axis == group(point)) * 3.0 + rng.random::<f32>()
        });
        let places =
            lay_out(&covarium_cluster::squared_distances(points.as_ref(), points.as_ref()));
        for (point, [x, y]) in places.iter().enumerate() {
            let gap = |other: &usize| (x - places[*other][0]).hypot(y - places[*other][1]);
            let others = (0..places.len()).filter(|&other| other != point);
            assert_eq!(
                others.min_by(|a, b| gap(a).total_cmp(&gap(b))).map(group),
                Some(group(point))
            );
        }
    }

    #[test]
    fn one_point_or_many_alike_still_get_places() {
        for count in [1, 2, 9] {
            let places = lay_out(&Mat::zeros(count, count));
            assert!(places.as_flattened().iter().all(|value| (0.0..=1.0).contains(value)));
        }
    }
}
