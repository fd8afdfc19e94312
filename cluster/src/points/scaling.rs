//! Putting columns that have different units on one scale.

use serde::{Deserialize, Serialize};

use super::rows::Rows;
use super::statistics::{deviations, medians};

/// A shift and a factor for each column. The default has none, and leaves points as they are.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scaling {
    columns: Vec<ColumnScaling>,
}

/// A value becomes `(value - shift) * factor`.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct ColumnScaling {
    shift: f32,
    factor: f32,
}

impl Scaling {
    /// The scaling that gives each column a median of 0 and, unless the column is constant, a
    /// standard deviation of 1.
    pub fn standardising(points: &dyn Rows) -> Self {
        let columns =
            medians(points).into_iter().zip(deviations(points)).map(|(median, deviation)| {
                ColumnScaling {
                    shift: median,
                    factor: if deviation > 1e-15 { deviation.recip() } else { 1.0 },
                }
            });
        Self { columns: columns.collect() }
    }

    /// Makes no shift in the columns that have an origin, which is their shift already.
    pub fn clear_shifts_at(&mut self, origin: &[f32]) {
        let moved = self.columns.iter_mut().zip(origin).filter(|(_, origin)| **origin != 0.0);
        moved.for_each(|(column, _)| column.shift = 0.0);
    }

    /// Also subtracts `origin`. The sum is exact in the columns that have no shift.
    pub fn add_origin(&mut self, origin: &[f32]) {
        if origin.iter().any(|&origin| origin != 0.0) {
            self.columns.resize(origin.len(), ColumnScaling { shift: 0.0, factor: 1.0 });
            self.columns.iter_mut().zip(origin).for_each(|(column, origin)| column.shift += origin);
        }
    }

    /// Returns the shifts, and leaves none.
    pub fn take_shifts(&mut self) -> Vec<f32> {
        self.columns.iter_mut().map(|column| std::mem::take(&mut column.shift)).collect()
    }

    /// Whether the scaling can be applied to points of this width.
    pub fn suits_width(&self, width: usize) -> bool {
        self.columns.is_empty() || self.columns.len() == width
    }

    /// Runs `work` on the scaled points, which are computed as they are read.
    pub fn with_scaled<T>(&self, points: &dyn Rows, work: impl FnOnce(&dyn Rows) -> T) -> T {
        if self.columns.is_empty() { work(points) } else { work(&Scaled { scaling: self, points }) }
    }
}

struct Scaled<'a> {
    scaling: &'a Scaling,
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
            for (value, column) in row.iter_mut().zip(&self.scaling.columns) {
                *value = (*value - column.shift) * column.factor;
            }
        }
    }
}
