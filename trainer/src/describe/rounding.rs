//! Rounding floats to the integers that a model stores.

/// Rounds to multiples of a step that makes the largest magnitude `max`. Returns the step and the
/// multiples.
pub fn round<T: TryFrom<i32> + Default>(values: &[f32], max: i32) -> (f32, Vec<T>) {
    let largest = values.iter().fold(1e-20f32, |largest, value| largest.max(value.abs()));
    let step = largest / max as f32;
    let multiple = |value: &f32| T::try_from((value / step).round_ties_even() as i32);
    (step, values.iter().map(|value| multiple(value).unwrap_or_default()).collect())
}
