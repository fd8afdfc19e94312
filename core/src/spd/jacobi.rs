//! One-sided Jacobi eigendecomposition, in place.
//!
//! Rotating the rows of any `R` leaves `R^T R` as it is. Once they are orthogonal, they are its
//! eigenvectors and their squared lengths its eigenvalues. Working on the factor halves the digits
//! that a large condition number costs, and needs no second matrix for the vectors.

use super::Matrix;
use crate::base::memory::assert_room;
use crate::base::slices::Slice;
use crate::kernels::float::{dot, scale, shear, sqrt};
use crate::kernels::vectorised;

/// Convergence is quadratic, and takes under ten sweeps; this bounds the time whatever comes in.
const MAX_SWEEPS: usize = 24;
/// A row's pending scale is applied once it falls below this, well before the row could overflow.
const SMALLEST_SCALE: f32 = 1e-6;

/// How nearly orthogonal the rows are made, which bounds the error in an entry of the logarithm.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    /// Rows whose cosine is below this are not rotated.
    pub ignored: f32,
    /// A sweep that meets no cosine above this is the last, as it leaves the cosines near the
    /// square of this.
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

/// The number of floats of scratch that a matrix of this order needs.
pub const fn scratch_len(order: usize) -> usize {
    2 * order
}

impl<'s, 'm> Spectrum<'s, 'm> {
    /// Decomposes `R^T R`, and overwrites `R`.
    ///
    /// # Panics
    ///
    /// If `scratch` has fewer than [`scratch_len`] floats.
    pub fn of_factor(
        factor: &'s mut Matrix<'m>,
        scratch: &'s mut [f32],
        tolerance: Tolerance,
    ) -> Self {
        assert_room("scratch", scratch, scratch_len(factor.order()));
        Self::decompose(factor, scratch, tolerance)
    }

    /// [`of_factor`](Self::of_factor), for a scratch that is known to be long enough.
    pub(crate) fn decompose(
        factor: &'s mut Matrix<'m>,
        scratch: &'s mut [f32],
        tolerance: Tolerance,
    ) -> Self {
        let (values, spare) =
            scratch.part_mut(..scratch_len(factor.order())).cut_mut(factor.order());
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

/// Rotates pairs of rows until all are orthogonal, and leaves their squared lengths in `squares`.
///
/// A rotation's cosine is not multiplied into the rows but kept, squared, in `scales`. That saves a
/// third of the arithmetic and a square root.
#[inline(always)]
fn orthogonalise(rows: &mut Matrix, squares: &mut [f32], scales: &mut [f32], tolerance: Tolerance) {
    let order = rows.order();

    // At unit trace, products of squared lengths neither overflow nor vanish.
    let trace = dot(rows.values(), rows.values());
    scale(rows.values_mut(), 1.0 / sqrt(trace));
    scales.fill(1.0);
    let ignored = tolerance.ignored * tolerance.ignored;
    let last_sweep = tolerance.last_sweep * tolerance.last_sweep;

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
                let (Ok([square_p, square_q]), Ok([scale_p, scale_q])) =
                    (squares.get_disjoint_mut([p, q]), scales.get_disjoint_mut([p, q]))
                else {
                    continue;
                };
                let raw = dot(row_p, row_q);
                let with_p = raw * *scale_p;
                let with_q = raw * *scale_q;
                let overlap = with_p * with_q;
                let lengths = *square_p * *square_q;
                if overlap > ignored * lengths {
                    converged &= overlap <= last_sweep * lengths;
                    let half_gap = 0.5 * (*square_p - *square_q);
                    let inverse =
                        1.0 / (half_gap + sqrt(half_gap * half_gap + overlap).copysign(half_gap));
                    let to_p = with_q * inverse;
                    let to_q = with_p * inverse;
                    let moved = overlap * inverse;
                    let cosine_squared = 1.0 / (1.0 + to_p * to_q);
                    *square_p += moved;
                    *square_q = (*square_q - moved).abs();
                    *scale_p *= cosine_squared;
                    *scale_q *= cosine_squared;
                    shear(row_p, row_q, to_p, to_q);
                    if *scale_p * *scale_q < SMALLEST_SCALE {
                        scale(row_p, sqrt(core::mem::replace(scale_p, 1.0)));
                        scale(row_q, sqrt(core::mem::replace(scale_q, 1.0)));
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

/// Writes each row's true squared length.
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
            (place..squares.len()).max_by_key(|&row| squares.at(row).to_bits()).unwrap_or(place);
        if longest > place {
            squares.exchange(place, longest);
            scales.exchange(place, longest);
            let (first, second) = rows.two_rows(place, longest);
            first.iter_mut().zip(second).for_each(|(first, second)| core::mem::swap(first, second));
        }
    }
}
