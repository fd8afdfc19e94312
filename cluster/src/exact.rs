//! Exact, weighted kernel k-means.
//!
//! A point's squared distance from a centre is `K(x, x) - 2 f / W + g / W^2`. `W` is the cluster's
//! weight, `f` the weighted sum of the point's kernel values with its members, and `g` the weighted
//! sum of the members' `f`. Each `f` is updated from the rows of the points that moved, a block at
//! a time (Zhang and Rudnicky's reordered scheme), so a matrix that does not fit is never held: its
//! blocks are computed when they are needed, which is quicker than reading them from a disk.

use std::ops::Range;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::found::Found;
use crate::kmeans::{Centres, MAX_ROUNDS, UNASSIGNED, seeding};
use crate::landmarks::Landmarks;
use crate::map::Map;
use crate::rows::{BLOCK, apart};
use crate::simd::vectorised;
use crate::{Error, Kernel, Options, Points, Rows, gram};

/// More would take hours.
const MAX_POINTS: usize = 500_000;

struct Problem<'a> {
    landmarks: &'a Landmarks,
    stored: Option<Points>,
    weights: &'a [f32],
    k: usize,
}

struct Run {
    labels: Vec<u32>,
    /// The labels that the last centres were made of, and each cluster's `W` and `g / W^2` under
    /// them.
    members: Vec<u32>,
    totals: Vec<f64>,
    offsets: Vec<f64>,
    objective: f64,
    rounds: usize,
}

pub fn cluster(
    points: &dyn Rows,
    k: usize,
    kernel: Kernel,
    options: &Options,
) -> Result<Found, Error> {
    let count = points.count();
    let weights = options.weights.clone().unwrap_or_else(|| vec![1.0; count]);
    if weights.len() != count || !weights.iter().all(|weight| (1e-15..=1e15).contains(weight)) {
        return Err(Error::Option("each point needs one weight, from 1e-15 to 1e15"));
    } else if count > MAX_POINTS {
        return Err(Error::TooManyPoints { points: count, most: MAX_POINTS });
    }
    options.require_room(3 * count * k, "ask for fewer clusters, or use the Nyström method")?;

    let landmarks = Landmarks::new(kernel, Points::all_of(points))?;
    let stored = options.fits(count * count).then(|| gram::matrix(&landmarks));
    let work = count * count * if stored.is_some() { 1 } else { points.width() };
    let (problem, mut rng) = (
        Problem { landmarks: &landmarks, stored, weights: &weights, k },
        ChaCha8Rng::seed_from_u64(options.seed),
    );
    let runs = (0..options.starts_for(work))
        .map(|_| problem.run(&mut rng, options.tolerance.unwrap_or(0.0)));
    let Run { labels, members, totals, offsets, objective, rounds } =
        runs.min_by(|a, b| a.objective.total_cmp(&b.objective)).expect("there is a start");

    let mut directions = Points::zeros(k, count);
    for (row, (&member, &weight)) in members.iter().zip(&weights).enumerate() {
        directions.values[member as usize * count + row] =
            (f64::from(weight) / totals[member as usize]) as f32;
    }
    let centres = Centres {
        is_euclidean: false,
        origin: vec![0.0; count],
        directions,
        offsets: offsets.iter().map(|&offset| offset as f32).collect(),
    };
    Ok(Found {
        map: Map::Kernel { landmarks, projection: None, normalises: false },
        centres,
        groups: None,
        labels,
        objective,
        rounds,
    })
}

impl Problem<'_> {
    /// Gives `take` the values of each of some rows, by its place among them, at a range of
    /// columns.
    #[inline(always)]
    fn each_row(&self, rows: &[usize], columns: Range<usize>, mut take: impl FnMut(usize, &[f32])) {
        if let Some(matrix) = &self.stored {
            for (place, &row) in rows.iter().enumerate() {
                take(place, &matrix.row(row)[columns.clone()]);
            }
        } else {
            for (block, rows) in rows.chunks(BLOCK).enumerate() {
                for (place, values) in
                    self.landmarks.among(rows, columns.clone()).rows().enumerate()
                {
                    take(block * BLOCK + place, values);
                }
            }
        }
    }

    /// A row for each point, with its squared distances from these.
    fn distances(&self, from: &[usize]) -> Points {
        let (count, own) = (self.weights.len(), |row| self.landmarks.own_value(row));
        let mut distances = Points::zeros(count, from.len());
        distances.values.par_chunks_mut(BLOCK * from.len()).zip(gram::blocks(count)).for_each(
            |(block, columns)| {
                self.each_row(from, columns.clone(), |place, values| {
                    for ((row, &value), column) in
                        block.chunks_exact_mut(from.len()).zip(values).zip(columns.clone())
                    {
                        row[place] = apart(own(from[place]), own(column), value);
                    }
                })
            },
        );
        distances
    }

    fn run(&self, rng: &mut ChaCha8Rng, tolerance: f64) -> Run {
        let (count, k) = (self.weights.len(), self.k);
        let seeds =
            seeding::spread_out(self.weights, k, rng, |candidates| self.distances(candidates));
        let mut labels = Vec::from_iter(
            self.distances(&seeds)
                .rows()
                .map(|row| least(row.iter().map(|&value| value.into())).0 as u32),
        );
        // For each block of points, its `f` for one cluster after another.
        let mut sums = vec![0.0f64; count.next_multiple_of(BLOCK) * k];
        let (mut members, mut objective) = (vec![UNASSIGNED; count], f64::INFINITY);
        for rounds in 1.. {
            self.transfer(&members, &labels, &mut sums);
            members.clone_from(&labels);
            let f = |row: usize, cluster: usize| {
                sums[(row / BLOCK * k + cluster) * BLOCK + row % BLOCK]
            };
            let (mut totals, mut offsets, mut own) = (vec![0.0; k], vec![0.0; k], 0.0);
            for (row, (&label, &weight)) in members.iter().zip(self.weights).enumerate() {
                totals[label as usize] += f64::from(weight);
                offsets[label as usize] += f64::from(weight) * f(row, label as usize);
                own += f64::from(weight) * f64::from(self.landmarks.own_value(row));
            }
            let explained: f64 = offsets
                .iter()
                .zip(&totals)
                .filter(|(_, total)| **total > 0.0)
                .map(|(g, total)| g / total)
                .sum();
            let before = std::mem::replace(&mut objective, (own - explained).max(0.0));
            offsets.iter_mut().zip(&totals).for_each(|(g, &total)| {
                *g = if total > 0.0 { *g / (total * total) } else { f64::INFINITY }
            });

            let shares = Vec::from_iter(
                totals.iter().map(|&total| if total > 0.0 { 2.0 / total } else { 0.0 }),
            );
            let nearest = (0..count).into_par_iter().with_min_len(BLOCK).map(|row| {
                let (cluster, score) = least(
                    (0..k).map(|cluster| offsets[cluster] - shares[cluster] * f(row, cluster)),
                );
                (cluster as u32, f64::from(self.landmarks.own_value(row)) + score)
            });
            let distances: Vec<f64>;
            (labels, distances) = nearest.unzip();
            if labels == members
                || before - objective <= tolerance * objective
                || rounds == MAX_ROUNDS
            {
                return Run { labels, members, totals, offsets, objective, rounds };
            }
            refill(&mut labels, distances, seeds.len());
        }
        unreachable!("the rounds are bounded")
    }

    /// Updates every `f` for the points whose labels differ.
    fn transfer(&self, old: &[u32], new: &[u32], sums: &mut [f64]) {
        let moved = Vec::from_iter((0..new.len()).filter(|&row| old[row] != new[row]));
        sums.par_chunks_mut(BLOCK * self.k).zip(gram::blocks(new.len())).for_each(
            |(sums, columns)| {
                vectorised(
                    #[inline(always)]
                    || {
                        self.each_row(
                            &moved,
                            columns,
                            #[inline(always)]
                            |place, values| {
                                let (row, weight) =
                                    (moved[place], f64::from(self.weights[moved[place]]));
                                for (cluster, weight) in [(old[row], -weight), (new[row], weight)] {
                                    if cluster != UNASSIGNED {
                                        let sums = &mut sums[cluster as usize * BLOCK..];
                                        sums.iter_mut().zip(values).for_each(|(sum, &value)| {
                                            *sum += weight * f64::from(value)
                                        });
                                    }
                                }
                            },
                        )
                    },
                )
            },
        );
    }
}

/// Gives each of the first `k` clusters that is empty the point that is farthest from its centre.
fn refill(labels: &mut [u32], mut distances: Vec<f64>, k: usize) {
    let mut is_empty = vec![true; k];
    labels.iter().for_each(|&label| is_empty[label as usize] = false);
    for cluster in (0..k).filter(|&cluster| is_empty[cluster]) {
        let (row, _) = least(distances.iter().map(|distance| -distance));
        (labels[row], distances[row]) = (cluster as u32, 0.0);
    }
}

/// The first of the least values, and its place.
fn least(values: impl Iterator<Item = f64>) -> (usize, f64) {
    values
        .enumerate()
        .fold((0, f64::INFINITY), |least, next| if next.1 < least.1 { next } else { least })
}
