//! From the verdicts on the cells of a grid to one verdict on the frame.

use serde::{Deserialize, Serialize};

use super::Verdict;
use crate::kernels::float::add_scaled;
use crate::stored::{ModelError, Piece, require_positive};

/// How the cells of a grid make a frame's answer.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pooling {
    /// The frame's scores are this factor times the mean of the cells' scores.
    pub inverse_temperature: f32,
    /// The frame's remoteness is this factor times the greatest remoteness of a cell.
    pub remoteness: f32,
}

impl Pooling {
    /// The pooling that a model without a grid stores.
    pub const NONE: Self = Self { inverse_temperature: 1.0, remoteness: 1.0 };

    pub(crate) fn check(&self) -> Result<(), ModelError> {
        require_positive(self.inverse_temperature, Piece::Pooling)?;
        require_positive(self.remoteness, Piece::Pooling)
    }

    /// Writes the frame's scores and returns its verdict, from those of its cells. Each cell's
    /// scores count with `weight`: the inverse temperature divided by the number of cells.
    #[inline(always)]
    pub(crate) fn pool<'c>(
        &self,
        cells: impl Iterator<Item = (Verdict, &'c [f32])>,
        weight: f32,
        scores: &mut [f32],
    ) -> Verdict {
        let mut pooled = Verdict { excess: f32::MAX, ..Verdict::default() };
        scores.fill(0.0);
        for (cell, cell_scores) in cells {
            add_scaled(scores, weight, cell_scores);
            pooled.distance = pooled.distance.max(cell.distance);
            // A frame is flat, or like noise, only if all of its cells are.
            pooled.excess = pooled.excess.min(cell.excess);
            pooled.contrast = pooled.contrast.max(cell.contrast);
        }
        Verdict { distance: (self.remoteness * pooled.distance).min(f32::MAX), ..pooled }
    }
}
