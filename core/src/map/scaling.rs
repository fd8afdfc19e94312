//! Bringing features to a common scale.

use serde::{Deserialize, Serialize};

use crate::base::slices::certain;
use crate::kernels::{BLOCK, PairLane};
use crate::stored::{Array, ModelError, Piece, require};

/// `(x - centre) * gain / 256` for each feature, rounded, and clamped to a limit that depends on
/// the map.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Scaling<'a> {
    /// The value that is subtracted from each feature.
    #[serde(borrow)]
    pub centres: Array<'a, i16>,
    /// Each feature's gain. [`UNIT_GAIN`](Self::UNIT_GAIN) changes nothing.
    #[serde(borrow)]
    pub gains: Array<'a, i16>,
}

impl Scaling<'_> {
    /// The gain that leaves a feature's scale as it is.
    pub const UNIT_GAIN: i16 = 256;

    pub(super) fn check(&self) -> Result<(), ModelError> {
        require(
            self.gains.len() == self.centres.len() && self.gains.iter().all(|gain| gain >= 0),
            Piece::Map,
        )
    }

    /// Scales one feature of every sample in a block.
    #[inline(always)]
    pub(super) fn apply(&self, inputs: &[PairLane], feature: usize, limit: i16) -> [i16; BLOCK] {
        let centre = i32::from(self.centres.at(feature));
        let gain = i32::from(self.gains.at(feature));
        let mut scaled = [0; BLOCK];
        for (scaled, pair) in
            scaled.iter_mut().zip(certain(inputs.get(feature / 2).map(|lane| &lane.0[..])))
        {
            let fine = (i32::from(pair[feature % 2]) - centre) * gain;
            *scaled = ((fine + 128) >> 8).max((-limit).into()).min(limit.into()) as i16;
        }
        scaled
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feature_is_centred_scaled_rounded_and_clamped() {
        let scaling = Scaling { centres: Array::new(&[0, 10]), gains: Array::new(&[0, 384]) };
        let mut block = PairLane([[0, 10]; BLOCK]);
        block.0[..4].copy_from_slice(&[[0, 11], [0, 6], [0, i16::MAX], [0, i16::MIN]]);
        assert_eq!(scaling.apply(&[block], 1, 100)[..5], [2, -6, 100, -100, 0]);
    }
}
