//! Refusing values that cannot be clustered. Public functions check their points once, and the
//! code that they call relies on it.

use rayon::prelude::*;

use super::blocks::map_blocks;
use super::rows::{BLOCK, Rows};
use crate::base::error::Error;
use crate::base::limits::MAX_MAGNITUDE;

/// Refuses an empty source, and names the first value that is not finite, is too large, or is
/// negative in a histogram.
pub fn check_points(source: &dyn Rows, is_histogram: bool) -> Result<(), Error> {
    let width = source.width();
    if source.count() == 0 || width == 0 {
        return Err(Error::Empty);
    }
    let minimum = if is_histogram { 0.0 } else { -MAX_MAGNITUDE };
    let is_valid = |value: f32| (value >= minimum) & (value <= MAX_MAGNITUDE);
    let first_error = |first_row: usize, values: &[f32]| {
        // This pass has no early exit, so that it vectorises.
        if values.iter().fold(true, |all, &value| all & is_valid(value)) {
            return None;
        }
        let index = values.iter().position(|&value| !is_valid(value))?;
        let row = first_row + index / width;
        let column = index % width;
        Some(if values[index].abs() <= MAX_MAGNITUDE {
            Error::Negative { row, column }
        } else {
            Error::NotFinite { row, column }
        })
    };
    let error = match source.stored() {
        Some(values) => values
            .par_chunks(BLOCK * width)
            .enumerate()
            .find_map_first(|(block, values)| first_error(block * BLOCK, values)),
        None => map_blocks(source, |first_row, block| first_error(first_row, &block.values))
            .find_map_first(|error| error),
    };
    error.map_or(Ok(()), Err)
}
