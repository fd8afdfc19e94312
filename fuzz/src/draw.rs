//! Values that several targets draw from the fuzzer's input.

use arbitrary::{Result, Unstructured};

/// A number that is at most `usual_max` fifteen times in sixteen, and otherwise of any size.
pub fn usually_small(input: &mut Unstructured, usual_max: u16) -> Result<u16> {
    if input.ratio(15, 16)? { input.int_in_range(0..=usual_max) } else { input.arbitrary() }
}
