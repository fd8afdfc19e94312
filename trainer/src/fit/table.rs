//! Rounding rows of floats to bytes.

use covarium_core::classifier::{EMBEDDING_UNIT, Table};
use covarium_core::model::Array;
use faer::{Col, MatRef};

/// The contents of a [`Table`].
#[derive(Clone, Debug, Default)]
pub struct OwnedTable {
    bytes: Vec<i8>,
    scales: Vec<f32>,
    offsets: Vec<f32>,
}

impl OwnedTable {
    /// The functions `weights * x + offsets`, of an embedding in its own steps.
    pub fn linear(weights: MatRef<f64>, offsets: &Col<f64>) -> Self {
        let mut table = Self::default();
        for (row, &offset) in weights.row_iter().zip(offsets.iter()) {
            let row: Vec<_> = row.iter().map(|&weight| weight as f32).collect();
            let (step, bytes) = round::<i8>(&row, i8::MAX.into());
            table.bytes.extend(bytes);
            table.scales.push(step);
            table.offsets.push(offset as f32);
        }
        table
    }

    /// A copy of a model's table.
    pub fn of(table: Table) -> Self {
        Self {
            bytes: table.bytes.iter().collect(),
            scales: table.scales.iter().collect(),
            offsets: table.offsets.iter().collect(),
        }
    }

    /// Adds a point, and returns how far rounding moved it.
    pub fn push_point(&mut self, point: &[f32]) -> f32 {
        let (step, bytes) = round::<i8>(point, i8::MAX.into());
        let rounded = || bytes.iter().map(|&byte| f64::from(byte) * f64::from(step));
        self.bytes.extend(&bytes);
        self.scales.push(-2.0 * step / EMBEDDING_UNIT);
        self.offsets.push(rounded().map(|value| value * value).sum::<f64>() as f32);
        rounded()
            .zip(point)
            .map(|(rounded, &exact)| (rounded - f64::from(exact)).powi(2))
            .sum::<f64>()
            .sqrt() as f32
    }

    pub fn table(&self) -> Table<'_> {
        Table {
            bytes: Array::new(&self.bytes),
            scales: Array::new(&self.scales),
            offsets: Array::new(&self.offsets),
        }
    }
}

/// Rounds to multiples of a step that makes the largest magnitude `most`. Returns the step too.
pub fn round<T: TryFrom<i32> + Default>(values: &[f32], most: i32) -> (f32, Vec<T>) {
    let step =
        values.iter().fold(1e-20f32, |largest, value| largest.max(value.abs())) / most as f32;
    (
        step,
        values
            .iter()
            .map(|value| T::try_from((value / step).round_ties_even() as i32).unwrap_or_default())
            .collect(),
    )
}
