//! Putting columns in different units on one scale.

use crate::rows::middle;
use crate::{Points, Rows};

const SAMPLE: usize = 100_000;

/// Each column's standard deviation, over up to 100,000 rows from all over the source.
pub fn deviations(points: &dyn Rows) -> Vec<f32> {
    let count = points.count();
    let rows = Vec::from_iter(
        (0..count)
            .step_by(count.div_ceil(SAMPLE.min((1 << 24) / points.width().max(1)).max(100)).max(1)),
    );
    let mut sample = Points::gather(points, &rows);
    sample.recentre(&sample.mean());
    sample.values.iter_mut().for_each(|value| *value *= *value);
    sample.mean().into_iter().map(f32::sqrt).collect()
}

/// For each column, what is taken from it and what it is then multiplied by.
pub(crate) fn standard(points: &dyn Rows) -> Vec<(f32, f32)> {
    let factor = |deviation: f32| if deviation > 1e-15 { deviation.recip() } else { 1.0 };
    middle(points).into_iter().zip(deviations(points).into_iter().map(factor)).collect()
}

/// Runs `work` on the points under a scaling, or as they are if that is empty.
pub(crate) fn with<T>(
    scaling: &[(f32, f32)],
    points: &dyn Rows,
    work: impl FnOnce(&dyn Rows) -> T,
) -> T {
    if scaling.is_empty() { work(points) } else { work(&Scaled { scaling, points }) }
}

struct Scaled<'a> {
    scaling: &'a [(f32, f32)],
    points: &'a dyn Rows,
}

impl Rows for Scaled<'_> {
    fn count(&self) -> usize {
        self.points.count()
    }

    fn width(&self) -> usize {
        self.points.width()
    }

    fn read(&self, rows: &[usize], values: &mut [f32]) {
        self.points.read(rows, values);
        for row in values.chunks_exact_mut(self.width()) {
            row.iter_mut()
                .zip(self.scaling)
                .for_each(|(value, (middle, factor))| *value = (*value - middle) * factor);
        }
    }
}
