//! How good a clustering is.

use std::collections::BTreeMap;

use faer::Mat;
use rayon::prelude::*;

use crate::landmarks::Landmarks;
use crate::{Error, Kernel, Points, Rows, balance, gram};

/// For each pair of a cluster and a class that occurs, its points. Both are numbered afresh from 0.
fn contingency(clusters: &[u32], classes: &[u32]) -> (BTreeMap<(usize, usize), usize>, [usize; 2]) {
    let (mut numbers, mut counts) = ([BTreeMap::new(), BTreeMap::new()], BTreeMap::new());
    for (&cluster, &class) in clusters.iter().zip(classes) {
        let mut number = |side: usize, label: u32| {
            let next = numbers[side].len();
            *numbers[side].entry(label).or_insert(next)
        };
        *counts.entry((number(0, cluster), number(1, class))).or_default() += 1;
    }
    (counts, numbers.map(|numbers| numbers.len()))
}

/// The share of points that are right under the best one-to-one match of clusters to classes. It is
/// meant for up to some hundreds of each, as its time grows as their cube.
pub fn accuracy(clusters: &[u32], classes: &[u32]) -> f64 {
    let (counts, [rows, columns]) = contingency(clusters, classes);
    let count = |few: usize, many: usize| {
        counts
            .get(&if rows <= columns { (few, many) } else { (many, few) })
            .map_or(0, |&count| count)
    };
    let scores =
        Mat::from_fn(rows.min(columns), rows.max(columns), |few, many| count(few, many) as f32);
    let matched = balance::assign(scores.as_ref(), 0..=1)
        .into_iter()
        .enumerate()
        .map(|(few, many)| count(few, many as usize));
    matched.sum::<usize>() as f64 / counts.values().sum::<usize>().max(1) as f64
}

/// The mutual information of clusters and classes over the mean of their entropies, from 0 to 1.
pub fn normalised_mutual_information(clusters: &[u32], classes: &[u32]) -> f64 {
    let (counts, lengths) = contingency(clusters, classes);
    let (total, [mut of_clusters, mut of_classes]) =
        (counts.values().sum::<usize>() as f64, lengths.map(|len| vec![0; len]));
    for (&(cluster, class), count) in &counts {
        (of_clusters[cluster], of_classes[class]) =
            (of_clusters[cluster] + count, of_classes[class] + count);
    }
    let entropy = |counts: Vec<usize>| {
        counts
            .iter()
            .map(|&count| count as f64 / total)
            .map(|share| -share * share.ln())
            .sum::<f64>()
    };
    let apart = entropy(of_clusters) + entropy(of_classes);
    if apart > 0.0 {
        (2.0 - 2.0 * entropy(counts.into_values().collect()) / apart).clamp(0.0, 1.0)
    } else {
        1.0
    }
}

/// The objective of exact kernel k-means for any labels: the sum of the points' squared distances
/// from their clusters' means, in the kernel's space. Its time grows as the square of a cluster's
/// size.
pub fn kernel_objective(points: &dyn Rows, labels: &[u32], kernel: Kernel) -> Result<f64, Error> {
    crate::rows::check(points, kernel.is_for_histograms())?;
    let mut members = BTreeMap::<u32, Vec<usize>>::new();
    (0..points.count())
        .zip(labels)
        .for_each(|(row, &label)| members.entry(label).or_default().push(row));
    let scatter = |rows: &Vec<usize>| {
        let landmarks = Landmarks::new(kernel, Points::gather(points, rows))?;
        let sum = |block: std::ops::Range<usize>| {
            landmarks
                .among(&Vec::from_iter(block), 0..rows.len())
                .values
                .iter()
                .map(|&value| f64::from(value))
                .sum()
        };
        let all: f64 = gram::blocks(rows.len()).map(sum).collect::<Vec<f64>>().iter().sum();
        Ok((0..rows.len()).map(|row| f64::from(landmarks.own_value(row))).sum::<f64>()
            - all / rows.len() as f64)
    };
    members.values().map(scatter).sum()
}
