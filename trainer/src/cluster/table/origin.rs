//! Keeping the differences between large values, which `f32` alone would round away.
//!
//! Near 1.7e9, a time in epoch seconds, `f32` values are 128 apart. Subtracting an origin first
//! keeps them distinct. The origin is itself an `f32`, so a saved clustering can hold it exactly.

use super::options::Origin;

/// A column gets an origin if its values are this many times their spread. Below that, rounding
/// moves a value by under 1/4096 of the spread.
const LARGE_OFFSET: f64 = 4096.0;

impl Origin {
    /// The origin of each of `width` columns. `sample` gives some of a column's true values.
    pub(super) fn of_columns(&self, width: usize, sample: impl Fn(usize) -> Vec<f64>) -> Vec<f32> {
        match self {
            Self::NearData => (0..width).map(|column| near(sample(column))).collect(),
            Self::Given(origin) if origin.len() == width => origin.clone(),
            // A table of the wrong width is refused by whoever gave the origin.
            Self::Zero | Self::Given(_) => vec![0.0; width],
        }
    }
}

/// The values' median if their offset is large, and otherwise 0.
fn near(values: Vec<f64>) -> f32 {
    let middle = median(values.iter().copied()).unwrap_or(0.0);
    let distances = values.iter().map(|value| (value - middle).abs());
    let spread = median(distances.filter(|&distance| distance > 0.0)).unwrap_or(1.0);
    let origin = middle as f32;
    if origin.is_finite() && middle.abs() > LARGE_OFFSET * spread { origin } else { 0.0 }
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_large_offset_gets_an_origin() {
        assert_eq!(near(vec![1.7e9, 1.7e9 + 1.0, 1.7e9 + 100.0]), 1.7e9);
        assert_eq!(near(vec![0.0, 1.7e9, 1.7e9 + 1.0, 1.7e9 + 2.0, 1.7e9 + 3.0]), 1.7e9);
        assert_eq!(near(vec![-1.7e9; 3]), -1.7e9);
        for ordinary in [vec![1200.5, 1240.0, 1280.0], vec![1e9, 2e9, 3e9], vec![7.0; 3], vec![]] {
            assert_eq!(near(ordinary), 0.0);
        }
    }
}
