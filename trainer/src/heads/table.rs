//! Rounding rows of floats to the bytes that a model stores.

use covarium_core::classifier::{EMBEDDING_UNIT, Table};
use covarium_core::model::Array;
use faer::{Col, MatRef};

use crate::describe::rounding::round;

/// The contents of a [`Table`].
#[derive(Clone, Debug, Default)]
pub struct OwnedTable {
    bytes: Vec<i8>,
    scales: Vec<f32>,
    offsets: Vec<f32>,
}

impl OwnedTable {
    /// The functions `weights * x + offsets`, where `x` is an embedding in its integer units.
    pub fn linear(weights: MatRef<f64>, offsets: &Col<f64>) -> Self {
        let mut table = Self::default();
        for (row, &offset) in weights.row_iter().zip(offsets.iter()) {
            let row = Vec::from_iter(row.iter().map(|&weight| weight as f32));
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

    /// Adds the rows of another table.
    pub fn append(&mut self, other: &Self) {
        self.bytes.extend(&other.bytes);
        self.scales.extend(&other.scales);
        self.offsets.extend(&other.offsets);
    }

    /// Adds a point to measure distances from, and returns how far rounding moved it.
    pub fn push_point(&mut self, point: &[f32]) -> f32 {
        let (step, bytes) = round::<i8>(point, i8::MAX.into());
        let rounded = || bytes.iter().map(|&byte| f64::from(byte) * f64::from(step));
        self.bytes.extend(&bytes);
        self.scales.push(-2.0 * step / EMBEDDING_UNIT);
        self.offsets.push(rounded().map(|value| value * value).sum::<f64>() as f32);
        let errors = rounded().zip(point).map(|(rounded, &exact)| rounded - f64::from(exact));
        errors.map(|error| error.powi(2)).sum::<f64>().sqrt() as f32
    }

    pub fn table(&self) -> Table<'_> {
        Table {
            bytes: Array::new(&self.bytes),
            scales: Array::new(&self.scales),
            offsets: Array::new(&self.offsets),
        }
    }
}
