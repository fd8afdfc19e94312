//! How well clusters agree with true classes, whatever numbers either has.

use std::collections::BTreeMap;

use faer::Mat;

use crate::numeric::assignment::assign_with_sizes;

/// The share of points that are right under the best one-to-one match of clusters to classes.
///
/// It is meant for up to some hundreds of clusters or classes, as its time grows as the cube of
/// their number.
///
/// ```
/// // Cluster 1 matches class 7 and cluster 0 matches class 9, so one point in four is wrong.
/// assert_eq!(covarium_cluster::accuracy(&[1, 1, 0, 0], &[7, 7, 7, 9]), 0.75);
/// ```
pub fn accuracy(clusters: &[u32], classes: &[u32]) -> f64 {
    let mut table = Contingency::new(clusters, classes);
    // Every row needs a column of its own, so the rows must be the fewer.
    if table.row_totals.len() > table.column_totals.len() {
        table = Contingency::new(classes, clusters);
    }
    let scores = Mat::from_fn(table.row_totals.len(), table.column_totals.len(), |row, column| {
        table.count(row, column) as f32
    });
    let matches = assign_with_sizes(scores.as_ref(), 0..=1).into_iter().enumerate();
    let right: usize = matches.map(|(row, column)| table.count(row, column as usize)).sum();
    right as f64 / table.row_totals.iter().sum::<usize>().max(1) as f64
}

/// The mutual information of clusters and classes, divided by the mean of their entropies. It is 0
/// if they are independent, and 1 if they agree.
pub fn normalised_mutual_information(clusters: &[u32], classes: &[u32]) -> f64 {
    let table = Contingency::new(clusters, classes);
    let separate_entropies = entropy(&table.row_totals) + entropy(&table.column_totals);
    let joint_entropy = entropy(&Vec::from_iter(table.counts.into_values()));
    if separate_entropies > 0.0 {
        (2.0 - 2.0 * joint_entropy / separate_entropies).clamp(0.0, 1.0)
    } else {
        1.0
    }
}

/// The entropy of positive counts, in nats.
fn entropy(counts: &[usize]) -> f64 {
    let total = counts.iter().sum::<usize>() as f64;
    counts.iter().map(|&count| count as f64 / total).map(|share| -share * share.ln()).sum()
}

/// The number of points with each pair of labels from two labellings. Rows and columns are numbered
/// in the order in which their labels first occur.
struct Contingency {
    counts: BTreeMap<(usize, usize), usize>,
    row_totals: Vec<usize>,
    column_totals: Vec<usize>,
}

impl Contingency {
    fn new(row_labels: &[u32], column_labels: &[u32]) -> Self {
        let index_of = |indices: &mut BTreeMap<u32, usize>, label: u32| {
            let next = indices.len();
            *indices.entry(label).or_insert(next)
        };
        let mut rows = BTreeMap::new();
        let mut columns = BTreeMap::new();
        let mut counts = BTreeMap::new();
        for (&row_label, &column_label) in row_labels.iter().zip(column_labels) {
            let pair = (index_of(&mut rows, row_label), index_of(&mut columns, column_label));
            *counts.entry(pair).or_default() += 1;
        }
        let mut row_totals = vec![0; rows.len()];
        let mut column_totals = vec![0; columns.len()];
        for (&(row, column), count) in &counts {
            row_totals[row] += count;
            column_totals[column] += count;
        }
        Self { counts, row_totals, column_totals }
    }

    fn count(&self, row: usize, column: usize) -> usize {
        self.counts.get(&(row, column)).copied().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accuracy_takes_the_best_one_to_one_match() {
        // Giving cluster 7 its commonest class would leave only three points right.
        assert_eq!(accuracy(&[7, 7, 7, 7, 7, 2, 2], &[0, 0, 0, 1, 1, 0, 0]), 4.0 / 7.0);
        assert_eq!(accuracy(&[0, 1, 2, 3], &[5, 5, 6, 6]), 0.5);
    }

    #[test]
    fn mutual_information_is_divided_by_the_mean_entropy() {
        // The labellings share one bit, and their entropies are two bits and one.
        assert!(
            (normalised_mutual_information(&[0, 1, 2, 3], &[5, 5, 6, 6]) - 2.0 / 3.0).abs() < 1e-12
        );
        assert!(normalised_mutual_information(&[0, 0, 1, 1], &[0, 1, 0, 1]) < 1e-12);
    }
}
