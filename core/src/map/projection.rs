//! The linear part of the Fourier and Nyström maps.

use serde::{Deserialize, Serialize};

use crate::base::slices::{Slice, clear};
use crate::kernels::Couple;
use crate::stored::{Array, ModelError, Piece, require};

/// `bias + weights . x` for each output, wrapping at 32 bits.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Projection<'a> {
    /// A row for each output.
    #[serde(borrow)]
    pub weights: Array<'a, i16>,
    /// One bias for each output.
    #[serde(borrow)]
    pub biases: Array<'a, i32>,
}

impl Projection<'_> {
    pub(super) fn inputs(&self) -> usize {
        self.weights.len().checked_div(self.biases.len()).unwrap_or(0)
    }

    pub(super) fn check(&self, inputs: usize) -> Result<(), ModelError> {
        require(self.weights.len() == inputs * self.biases.len(), Piece::Map)
    }

    /// Copies the biases and weights into the order that the compute kernel reads. In the model
    /// they may be unaligned, and so must be read a byte at a time, which is too slow for the
    /// innermost loop.
    pub(super) fn arrange(&self, couples: &mut [Couple]) {
        let inputs = self.inputs();
        clear(couples);
        let halves: &mut [i16] = bytemuck::must_cast_slice_mut(couples);
        let mut weights = self.weights.iter();
        for (output, bias) in self.biases.iter().enumerate() {
            let start = output / 2 * 4 * (inputs.div_ceil(2) + 1) + output % 2 * 2;
            halves.put(start, bias as i16);
            halves.put(start + 1, (bias >> 16) as i16);
            for (input, weight) in (0..inputs).zip(&mut weights) {
                halves.put(start + 4 + input / 2 * 4 + input % 2, weight);
            }
        }
    }
}
