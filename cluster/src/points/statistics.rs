//! The median and the standard deviation of each column, estimated from evenly spaced rows.

use super::dense::Points;
use super::rows::{Rows, evenly_spaced};

const MEDIAN_ROWS: usize = 63;
/// Deviations come from rows that hold about this many values, within these numbers of rows.
const DEVIATION_VALUES: usize = 1 << 24;
const MIN_DEVIATION_ROWS: usize = 100;
const MAX_DEVIATION_ROWS: usize = 100_000;

/// The median of one or more values, which are reordered. Of two middle values, it is the greater.
pub fn median(values: &mut [f32]) -> f32 {
    *values.select_nth_unstable_by(values.len() / 2, f32::total_cmp).1
}

/// Each column's median: an origin among the points that no outlier can drag away.
pub fn medians(points: &dyn Rows) -> Vec<f32> {
    let subset = Points::gather_block(points, &evenly_spaced(points.count(), MEDIAN_ROWS));
    subset
        .matrix()
        .col_iter()
        .map(|column| median(&mut Vec::from_iter(column.iter().copied())))
        .collect()
}

/// Each column's standard deviation, over up to 100,000 evenly spaced rows.
pub fn deviations(points: &dyn Rows) -> Vec<f32> {
    let limit =
        (DEVIATION_VALUES / points.width().max(1)).clamp(MIN_DEVIATION_ROWS, MAX_DEVIATION_ROWS);
    let mut subset = Points::gather(points, &evenly_spaced(points.count(), limit));
    subset.recentre(&subset.mean());
    subset.values.iter_mut().for_each(|value| *value *= *value);
    subset.mean().into_iter().map(f32::sqrt).collect()
}
