//! The linear part of the Fourier and Nyström maps.

use serde::{Deserialize, Serialize};

use crate::kernels::Couple;
use crate::model::{Array, ModelError, require};
use crate::slices::{Slice, certain};

/// `bias + weights . x` for each output, wrapping at 32 bits.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Projection<'a> {
    /// A row for each output.
    #[serde(borrow)]
    pub weights: Array<'a, i16>,
    /// One for each output.
    #[serde(borrow)]
    pub biases: Array<'a, i32>,
}

impl Projection<'_> {
    pub(super) fn inputs(&self) -> usize {
        self.weights.len().checked_div(self.biases.len()).unwrap_or(0)
    }

    pub(super) fn check(&self, inputs: usize) -> Result<(), ModelError> {
        require(self.weights.len() == inputs * self.biases.len(), "projection")
    }

    /// Copies the weights in the kernel's order. In the model they may be unaligned, which would
    /// slow every load of the innermost loop.
    pub(super) fn arrange(&self, couples: &mut [Couple]) {
        let inputs = self.inputs();
        bytemuck::fill_zeroes(couples);
        for (output, bias) in self.biases.iter().enumerate() {
            let couple = couples.part_mut(output / 2 * (inputs.div_ceil(2) + 1)..);
            let (weights, mut words) = (self.weights.row(output, inputs), couple.iter_mut());
            certain(words.next().map(|word| word[output % 2] = bias));
            let mut weights = weights.iter().map(|weight| i32::from(weight as u16));
            while let Some((low, word)) = weights.next().zip(words.next()) {
                word[output % 2] = low | weights.next().unwrap_or(0) << 16;
            }
        }
    }
}
