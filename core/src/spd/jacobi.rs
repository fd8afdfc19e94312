//! One-sided Jacobi eigendecomposition, in place.
//!
//! Rotating the rows of any `R` leaves `R^T R` as it is. Once they are orthogonal, they are its
//! eigenvectors and their squared lengths its eigenvalues. Working on the factor halves the digits
//! that a large condition number costs, and needs no second matrix for the vectors.

use super::Matrix;
use crate::kernels::float::{dot, scale, shear, sqrt};
use crate::kernels::vectorised;

/// Convergence is quadratic, and takes under ten sweeps; this bounds the time whatever comes in.
const MAX_SWEEPS: usize = 24;
/// A pending scale below this is applied, well before its row could overflow.
const SMALLEST_SCALE: f32 = 1e-6;

/// How nearly orthogonal the rows are made, which bounds the error in an entry of the logarithm.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    /// Rows whose cosine is below this are not rotated.
    pub ignored: f32,
    /// A sweep that meets no cosine above this is the last: it leaves them near its square.
    pub last_sweep: f32,
}

impl Tolerance {
    /// As close as `f32` gets.
    pub const FULL: Self = Self { ignored: 3e-7, last_sweep: 2e-5 };
}

/// The eigenvalues and eigenvectors of an SPD matrix, in no particular order.
#[derive(Debug)]
pub struct Spectrum<'s, 'm> {
    /// Orthogonal rows whose squared lengths are the values.
    rows: &'s mut Matrix<'m>,
    values: &'s mut [f32],
    spare: &'s mut [f32],
}

/// Floats of scratch that a matrix of this order needs.
pub const fn scratch_len(order: usize) -> usize {
    2 * order
}

impl<'s, 'm> Spectrum<'s, 'm> {
    /// Decomposes `R^T R`, using up `R`.
    ///
    /// # Panics
    ///
    /// If `scratch` is shorter than [`scratch_len`].
    pub fn of_factor(
        factor: &'s mut Matrix<'m>,
        scratch: &'s mut [f32],
        tolerance: Tolerance,
    ) -> Self {
        let (values, spare) = scratch[..scratch_len(factor.order())].split_at_mut(factor.order());
        vectorised(
            #[inline(always)]
            || orthogonalise(factor, values, spare, tolerance),
        );
        Self { rows: factor, values, spare }
    }

    /// The eigenvalues: always positive and finite.
    pub fn values(&self) -> &[f32] {
        self.values
    }

    /// The eigenvectors, each as long as the square root of its eigenvalue.
    pub fn vectors(&self) -> impl Iterator<Item = &[f32]> {
        self.rows.rows()
    }

    /// The AIRM distance from the identity: the length of the logarithm.
    pub fn distance_from_identity(self) -> f32 {
        self.values.iter_mut().for_each(|value| *value = libm::logf(*value));
        sqrt(dot(self.values, self.values))
    }

    /// Applies `function` to the eigenvalues, and gives `sink` the row, column and value of each
    /// entry in the result's upper triangle, row after row.
    #[inline(always)]
    pub fn apply(self, function: impl Fn(f32) -> f32, mut sink: impl FnMut(usize, usize, f32)) {
        self.values.iter_mut().for_each(|value| *value = function(*value) / *value);
        self.rows.transpose();
        vectorised(
            #[inline(always)]
            || {
                for (row, components) in self.rows.rows().enumerate() {
                    for ((weighted, component), weight) in
                        self.spare.iter_mut().zip(components).zip(&*self.values)
                    {
                        *weighted = component * weight;
                    }
                    for (column, other) in self.rows.rows().enumerate().skip(row) {
                        sink(row, column, dot(self.spare, other));
                    }
                }
            },
        );
    }
}

/// A rotation's cosine is not multiplied in but kept, squared, in `scales`, which saves a third of
/// the arithmetic and a square root. `squares` has the rows' true squared lengths.
#[inline(always)]
fn orthogonalise(rows: &mut Matrix, squares: &mut [f32], scales: &mut [f32], tolerance: Tolerance) {
    let order = rows.order();
    let (squares, scales) = (&mut squares[..order], &mut scales[..order]);
    // At unit trace, products of squared lengths neither overflow nor vanish.
    let trace = dot(rows.values(), rows.values());
    scale(rows.values_mut(), 1.0 / sqrt(trace));
    scales.fill(1.0);
    let (ignored, last_sweep) =
        (tolerance.ignored * tolerance.ignored, tolerance.last_sweep * tolerance.last_sweep);

    for _ in 0..MAX_SWEEPS {
        measure(rows, scales, squares);
        sort_longest_first(rows, squares, scales);
        let mut converged = true;
        // Row-cyclic order, rearranged so that successive pairs share no row and can overlap in
        // time.
        for index_sum in 1..2 * order - 2 {
            for p in index_sum.saturating_sub(order - 1)..index_sum.div_ceil(2) {
                let q = index_sum - p;
                let (row_p, row_q) = rows.two_rows(p, q);
                let raw = dot(row_p, row_q);
                let (with_p, with_q) = (raw * scales[p], raw * scales[q]);
                let (overlap, lengths) = (with_p * with_q, squares[p] * squares[q]);
                if overlap > ignored * lengths {
                    converged &= overlap <= last_sweep * lengths;
                    let half_gap = 0.5 * (squares[p] - squares[q]);
                    let inverse =
                        1.0 / (half_gap + sqrt(half_gap * half_gap + overlap).copysign(half_gap));
                    let (to_p, to_q, moved) =
                        (with_q * inverse, with_p * inverse, overlap * inverse);
                    let cosine_squared = 1.0 / (1.0 + to_p * to_q);
                    (squares[p], squares[q]) = (squares[p] + moved, (squares[q] - moved).abs());
                    (scales[p], scales[q]) =
                        (scales[p] * cosine_squared, scales[q] * cosine_squared);
                    shear(row_p, row_q, to_p, to_q);
                    if scales[p] * scales[q] < SMALLEST_SCALE {
                        scale(row_p, sqrt(core::mem::replace(&mut scales[p], 1.0)));
                        scale(row_q, sqrt(core::mem::replace(&mut scales[q], 1.0)));
                    }
                }
            }
        }
        if converged {
            break;
        }
    }

    for ((row, pending), square) in rows.rows_mut().zip(scales).zip(squares) {
        scale(row, sqrt(*pending * trace));
        #[allow(clippy::manual_clamp, reason = "clamp would let NaN through")]
        let bounded = dot(row, row).max(f32::MIN_POSITIVE).min(f32::MAX);
        *square = bounded;
    }
}

#[inline(always)]
fn measure(rows: &Matrix, scales: &[f32], squares: &mut [f32]) {
    for ((row, pending), square) in rows.rows().zip(scales).zip(squares) {
        *square = pending * dot(row, row);
    }
}

/// Sorted rows converge in fewer sweeps (de Rijk).
#[inline(always)]
fn sort_longest_first(rows: &mut Matrix, squares: &mut [f32], scales: &mut [f32]) {
    for place in 0..squares.len() {
        // Floats that are not negative have the order of their bits.
        let longest =
            (place..squares.len()).max_by_key(|&row| squares[row].to_bits()).unwrap_or(place);
        if longest > place {
            squares.swap(place, longest);
            scales.swap(place, longest);
            let (first, second) = rows.two_rows(place, longest);
            first.swap_with_slice(second);
        }
    }
}
