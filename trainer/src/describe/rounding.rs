//! Rounding floats to the integers that a model stores.

use covarium_cluster::vectorised;

/// Rounds to multiples of a step that makes the largest magnitude `max`. Returns the step and the
/// multiples.
pub fn round<T: TryFrom<i32> + Default>(values: &[f32], max: i32) -> (f32, Vec<T>) {
    let largest = values.iter().fold(1e-20f32, |largest, value| largest.max(value.abs()));
    let step = largest / max as f32;
    let mut multiples = Vec::from_iter(values.iter().map(|_| T::default()));
    // Without the newer instructions, rounding is a call to the C library.
    vectorised(
        #[inline(always)]
        || {
            for (multiple, value) in multiples.iter_mut().zip(values) {
                *multiple =
                    T::try_from((value / step).round_ties_even() as i32).unwrap_or_default();
            }
        },
    );
    (step, multiples)
}
