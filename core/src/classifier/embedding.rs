//! A matrix logarithm as a vector of integers, and tables of vectors to compare it with.

use core::f32::consts::SQRT_2;

use serde::{Deserialize, Serialize};

use crate::base::memory::assert_room;
use crate::base::slices::Slice;
use crate::kernels::{self, MAX_DOT_LEN, MAX_VALUE};
use crate::spd::{Matrix, Spectrum, Tolerance};
use crate::stored::{Array, are_moderate};

/// An embedding's integer steps in a distance of 1.
pub const EMBEDDING_UNIT: f32 = 512.0;

/// Writes the upper triangle of `log(R^T R)`, and overwrites `R`. Entries off the diagonal are
/// weighted by the square root of two, so that distances between embeddings are log-Euclidean
/// distances.
pub(super) fn embed(
    factor: &mut Matrix,
    tolerance: Tolerance,
    scratch: &mut [f32],
    embedding: &mut [i16],
) {
    let mut entries = embedding.iter_mut();
    Spectrum::decompose(factor, scratch, tolerance).apply(libm::logf, |row, column, value| {
        if let Some(entry) = entries.next() {
            *entry = to_steps(if row == column { value } else { SQRT_2 * value });
        }
    });
}

/// Writes the log-Cholesky coordinates of `R^T R`: twice the logarithm of `R`'s diagonal, and above
/// it the square root of two times each entry over its column's length. Near the identity they
/// agree with the logarithm's to first order.
pub(super) fn embed_factor(factor: &Matrix, scratch: &mut [f32], embedding: &mut [i16]) {
    let weights = scratch.part_mut(..factor.order());
    for (column, weight) in weights.iter_mut().enumerate() {
        let entries = (0..=column).map(|row| factor.values().at(row * factor.order() + column));
        *weight =
            SQRT_2 / kernels::float::sqrt(entries.fold(0.0, |sum, value| sum + value * value));
    }

    let mut entries = embedding.iter_mut();
    for (index, row) in factor.rows().enumerate() {
        let mut diagonal = Some(2.0 * libm::logf(row.at(index)));
        let pairs = row.part(index..).iter().zip(weights.part(index..));
        for ((value, weight), entry) in pairs.zip(&mut entries) {
            *entry = to_steps(diagonal.take().unwrap_or(value * weight));
        }
    }
}

/// Rounds a value to an embedding's steps. Any value, even a NaN from a model of nonsense, becomes
/// an ordinary number here.
#[cfg_attr(small, inline(never))]
#[cfg_attr(not(small), inline(always))]
fn to_steps(value: f32) -> i16 {
    (value * EMBEDDING_UNIT + 0.5f32.copysign(value)) as i16
}

/// Moves an embedding's origin to `centre`, and clamps it to what a [`Table`] can take.
pub fn recentre(embedding: &mut [i16], centre: impl IntoIterator<Item = i16>) {
    for (entry, centre) in embedding.iter_mut().zip(centre) {
        *entry = entry.saturating_sub(centre).clamp(-MAX_VALUE, MAX_VALUE);
    }
}

/// Linear functions of an embedding: row `r` gives `offsets[r] + scales[r] * (bytes[r] .
/// embedding)`.
///
/// A table can also hold points. A row then gives `|point|^2 - 2 point . embedding`, which is the
/// squared distance from that point minus the embedding's squared length.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Table<'a> {
    /// The rows, one after another.
    #[serde(borrow)]
    pub bytes: Array<'a, i8>,
    /// Each row's scale.
    #[serde(borrow)]
    pub scales: Array<'a, f32>,
    /// Each row's offset.
    #[serde(borrow)]
    pub offsets: Array<'a, f32>,
}

impl Table<'_> {
    /// The number of rows.
    pub const fn rows(&self) -> usize {
        self.scales.len()
    }

    #[inline(never)]
    pub(super) fn is_valid(&self, rows: usize, len: usize) -> bool {
        self.bytes.len() == rows * len
            && are_moderate(self.scales, rows)
            && are_moderate(self.offsets, rows)
    }

    /// Each row's value for a [recentred](recentre) embedding.
    pub fn evaluate(&self, embedding: &[i16]) -> impl Iterator<Item = f32> {
        (0..self.rows()).map(|row| self.value(row, embedding))
    }

    #[inline(never)]
    fn value(&self, row: usize, mut embedding: &[i16]) -> f32 {
        let mut bytes: &[i8] =
            bytemuck::must_cast_slice(self.bytes.row(row, embedding.len()).bytes());
        let mut sum = 0.0;
        while !embedding.is_empty() {
            let len = embedding.len().min(MAX_DOT_LEN);
            let (values, later_values) = embedding.cut(len);
            let (weights, later_weights) = bytes.cut(len);
            embedding = later_values;
            bytes = later_weights;
            sum += kernels::dot_bytes(values, weights) as f32;
        }
        self.offsets.at(row) + self.scales.at(row) * sum
    }

    /// The coordinates of an embedding's signature, for a table of directions.
    ///
    /// # Panics
    ///
    /// If `buffer` has fewer values than the table has rows.
    pub fn signature<'s>(&self, embedding: &[i16], buffer: &'s mut [i16]) -> &'s [i16] {
        assert_room("buffer", buffer, self.rows());
        self.write_signature(embedding, buffer)
    }

    /// [`signature`](Self::signature), for a buffer that is known to be long enough.
    pub(super) fn write_signature<'s>(
        &self,
        embedding: &[i16],
        buffer: &'s mut [i16],
    ) -> &'s [i16] {
        let signature = buffer.part_mut(..self.rows());
        for (entry, value) in signature.iter_mut().zip(self.evaluate(embedding)) {
            *entry = to_steps(value).clamp(-MAX_VALUE, MAX_VALUE);
        }
        signature
    }

    /// The distance from each row of a table of points.
    pub fn distances(&self, embedding: &[i16]) -> impl Iterator<Item = f32> {
        let squared_length = squared_length(embedding);
        self.evaluate(embedding)
            .map(move |rest| kernels::float::sqrt((squared_length + rest).max(0.0)))
    }
}

/// An embedding's distance from its origin.
pub fn length(embedding: &[i16]) -> f32 {
    kernels::float::sqrt(squared_length(embedding))
}

#[inline(never)]
fn squared_length(embedding: &[i16]) -> f32 {
    let steps: u64 = embedding.iter().map(|&entry| i32::from(entry).pow(2) as u64).sum();
    // Converting 64 bits at once would link in a routine of its own.
    let steps = (steps >> 32) as u32 as f32 * (1u64 << 32) as f32 + steps as u32 as f32;
    steps / (EMBEDDING_UNIT * EMBEDDING_UNIT)
}
