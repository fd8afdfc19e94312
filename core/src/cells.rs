//! The answers for the cells of a grid, and the frame's from them.

use serde::{Deserialize, Serialize};

use crate::classifier::{Verdict, best_of};
use crate::kernels::float::{add_scaled, scale};
use crate::memory::Span;
use crate::model::{ModelError, Piece, require_positive};
use crate::slices::{Slice, divisor};
use crate::{Header, Part};

const SCORES_AT: usize = 3;
/// Each neighbour that is sure of a class adds this to a factor on that class's odds. Surfaces go
/// on from cell to cell, but a cell that is sure of something else still stands out.
const NEIGHBOUR_ODDS: f32 = 4.0;

/// How the cells of a grid make a frame's answer.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pooling {
    /// The frame's scores are this many times the mean of the cells'.
    pub inverse_temperature: f32,
    /// Its remoteness is this many times the greatest of theirs.
    pub remoteness: f32,
}

impl Pooling {
    /// For a model without a grid.
    pub const NONE: Self = Self { inverse_temperature: 1.0, remoteness: 1.0 };

    pub(crate) fn check(&self) -> Result<(), ModelError> {
        require_positive(self.inverse_temperature, Piece::Pooling)?;
        require_positive(self.remoteness, Piece::Pooling)
    }
}

/// For each cell of a grid, its remoteness, excess and contrast, and then its scores. Without a
/// grid there are none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cells {
    pub span: Span<f32>,
    len: usize,
}

impl Cells {
    pub const fn new(header: &Header) -> Self {
        let len = SCORES_AT + header.classifier.classes;
        let count = if Part::Grid.is_built() && header.view.has_grid() {
            header.view.cells.area()
        } else {
            0
        };
        Self { span: Span::new(count * len), len }
    }

    pub fn set(&self, values: &mut [f32], cell: usize, verdict: &Verdict, scores: &[f32]) {
        values.part_mut(cell * self.len..).copy_in(&[
            verdict.distance,
            verdict.excess,
            verdict.contrast,
        ]);
        values.part_mut(cell * self.len + SCORES_AT..).copy_in(scores);
    }

    pub fn get<'w>(&self, values: &'w [f32], index: usize) -> Option<(Verdict, &'w [f32])> {
        let cell = values.get(index.checked_mul(self.len)?..)?.get(..self.len)?;
        let (&[distance, excess, contrast], scores) = cell.split_first_chunk::<SCORES_AT>()?;
        Some((Verdict { distance, excess, contrast, ..Verdict::default() }, scores))
    }

    /// Writes the frame's scores.
    #[inline(never)]
    pub fn pool(&self, values: &[f32], pooling: Pooling, scores: &mut [f32]) -> Verdict {
        let (share, mut distance) =
            (pooling.inverse_temperature * self.len as f32 / values.len() as f32, 0.0f32);
        let (mut excess, mut contrast) = (f32::MAX, 0.0f32);
        scores.fill(0.0);
        for (verdict, of_cell) in (0..).map_while(|index| self.get(values, index)) {
            add_scaled(scores, share, of_cell);
            (distance, excess) = (distance.max(verdict.distance), excess.min(verdict.excess));
            contrast = contrast.max(verdict.contrast);
        }
        Verdict {
            distance: (pooling.remoteness * distance).min(f32::MAX),
            excess,
            contrast,
            ..Verdict::default()
        }
    }

    /// Adds to each cell's scores what the cells beside it say. `chances` is as long as `values`.
    #[inline(never)]
    pub fn consult_neighbours(&self, values: &mut [f32], columns: usize, chances: &mut [f32]) {
        for (cell, chances) in values.pieces(self.len).zip(chances.pieces_mut(self.len)) {
            let (scores, chances) = (cell.part(SCORES_AT..), chances.part_mut(SCORES_AT..));
            let top = scores.at(best_of(scores));
            chances
                .iter_mut()
                .zip(scores)
                .for_each(|(chance, score)| *chance = libm::expf(score - top));
            scale(chances, 1.0 / chances.iter().sum::<f32>());
        }
        let (count, columns) = (values.len() / divisor(self.len), divisor(columns));
        for (cell, values) in values.pieces_mut(self.len).enumerate() {
            let beside = [
                (cell % columns > 0).then(|| cell - 1),
                (cell % columns + 1 < columns).then_some(cell + 1),
                cell.checked_sub(columns),
                Some(cell + columns).filter(|&below| below < count),
            ];
            for (at, score) in values.iter_mut().enumerate().skip(SCORES_AT) {
                let support: f32 =
                    beside.iter().flatten().map(|other| chances.at(other * self.len + at)).sum();
                *score += libm::logf(1.0 + NEIGHBOUR_ODDS * support);
            }
        }
    }
}
