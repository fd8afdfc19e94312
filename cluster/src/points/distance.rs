//! Squared distances from dot products, as `|a|^2 + |b|^2 - 2 a . b`.
//!
//! A matrix product gives many of them quickly, but the subtraction loses digits for near points.

use faer::{Mat, MatRef};

use crate::numeric::product::product;
use crate::numeric::simd::squared_distance;

/// A squared distance from a dot product has lost most of its digits if it is under this share of
/// the point's squared norm.
pub const CANCELLATION_SHARE: f32 = 1e-4;

/// The matrix whose entry `(i, j)` is the squared distance from row `i` of `a` to row `j` of `b`.
pub fn squared_distances(a: MatRef<f32>, b: MatRef<f32>) -> Mat<f32> {
    let squared_norms =
        |points: MatRef<f32>| Vec::from_iter(points.row_iter().map(|row| row.squared_norm_l2()));
    let a_norms = squared_norms(a);
    let mut distances = product(a, b.transpose());
    for (column, b_norm) in squared_norms(b).into_iter().enumerate() {
        for (value, &a_norm) in distances.col_as_slice_mut(column).iter_mut().zip(&a_norms) {
            *value = squared_distance_from_product(a_norm, b_norm, *value);
        }
    }
    distances
}

/// A squared distance from two squared norms and a dot product. A result within their rounding
/// error becomes 0, so that duplicate points coincide.
#[inline(always)]
pub fn squared_distance_from_product(
    a_squared_norm: f32,
    b_squared_norm: f32,
    product: f32,
) -> f32 {
    let norms = a_squared_norm + b_squared_norm;
    let distance = norms - 2.0 * product;
    if distance > 1e-6 * norms { distance } else { 0.0 }
}

/// Turns a point's dot products with some other points into its squared distances from them. The
/// few distances that have lost their digits are computed directly, from `other_point(index)`.
#[inline(always)]
pub fn products_to_distances<'a>(
    products: &mut [f32],
    point: &[f32],
    squared_norm: f32,
    other_squared_norms: &[f32],
    other_point: impl Fn(usize) -> &'a [f32],
) {
    let least_accurate = CANCELLATION_SHARE * squared_norm;
    let mut are_all_accurate = true;
    for (value, &other_squared_norm) in products.iter_mut().zip(other_squared_norms) {
        *value = squared_norm + other_squared_norm - 2.0 * *value;
        are_all_accurate &= *value >= least_accurate;
    }
    if !are_all_accurate {
        for (index, value) in products.iter_mut().enumerate() {
            if *value < least_accurate {
                *value = squared_distance(point, other_point(index));
            }
        }
    }
}
