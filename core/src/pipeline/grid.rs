//! The answers for the cells of a grid, which are kept until the frame ends.

use crate::base::part::Part;
use crate::base::slices::{Slice, divisor};
use crate::classifier::{Pooling, Softmax, Verdict};
use crate::model::Header;

/// Where the scores start in a cell's record: after its remoteness, excess and contrast.
const SCORES_AT: usize = 3;
/// Each neighbour that is sure of a class adds this to a factor on that class's odds. Surfaces go
/// on from cell to cell, but a cell that is sure of something else still stands out.
const NEIGHBOUR_ODDS: f32 = 4.0;

/// The shape of the cells' records: one record of floats for each cell, row after row.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    record_len: usize,
}

impl Grid {
    /// The model's grid, if it has one. The pipeline decides that here and nowhere else, and a
    /// build without [`Part::Grid`] drops all code that needs the result.
    #[inline(always)]
    pub const fn of(header: &Header) -> Option<Self> {
        if Part::Grid.is_built() && header.view.has_grid() {
            Some(Self { record_len: SCORES_AT + header.classifier.classes })
        } else {
            None
        }
    }

    /// The number of floats in one cell's record.
    pub const fn record_len(self) -> usize {
        self.record_len
    }

    pub fn set(self, records: &mut [f32], cell: usize, verdict: &Verdict, scores: &[f32]) {
        let record = records.part_mut(cell * self.record_len..);
        record.copy_in(&[verdict.distance, verdict.excess, verdict.contrast]);
        record.part_mut(SCORES_AT..).copy_in(scores);
    }

    /// A cell's verdict and scores, or `None` past the last cell.
    pub fn get(self, records: &[f32], cell: usize) -> Option<(Verdict, &[f32])> {
        let record = records.get(cell.checked_mul(self.record_len)?..)?.get(..self.record_len)?;
        let (&[distance, excess, contrast], scores) = record.split_first_chunk::<SCORES_AT>()?;
        Some((Verdict { distance, excess, contrast, ..Verdict::default() }, scores))
    }

    /// Writes the whole frame's scores, and returns its verdict.
    #[inline(never)]
    pub fn pool(self, records: &[f32], pooling: Pooling, scores: &mut [f32]) -> Verdict {
        let weight = pooling.inverse_temperature * self.record_len as f32 / records.len() as f32;
        pooling.pool((0..).map_while(|cell| self.get(records, cell)), weight, scores)
    }

    /// Raises each cell's score for a class by how likely that class is in the cells beside it.
    /// `scratch` is as long as `records`.
    #[inline(never)]
    pub fn consult_neighbours(self, records: &mut [f32], columns: usize, scratch: &mut [f32]) {
        let len = self.record_len;
        for (record, probabilities) in records.pieces(len).zip(scratch.pieces_mut(len)) {
            Softmax::new(record.part(SCORES_AT..)).write(probabilities.part_mut(SCORES_AT..));
        }
        let cells = records.len() / divisor(len);
        let columns = divisor(columns);
        for (cell, record) in records.pieces_mut(len).enumerate() {
            let neighbours = [
                (cell % columns > 0).then(|| cell - 1),
                (cell % columns + 1 < columns).then_some(cell + 1),
                cell.checked_sub(columns),
                Some(cell + columns).filter(|&below| below < cells),
            ];
            for (at, score) in record.iter_mut().enumerate().skip(SCORES_AT) {
                let support: f32 =
                    neighbours.iter().flatten().map(|other| scratch.at(other * len + at)).sum();
                *score += libm::logf(1.0 + NEIGHBOUR_ODDS * support);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GRID: Grid = Grid { record_len: SCORES_AT + 2 };

    /// One row of cells: the first is sure of class 0, and the other two are undecided.
    fn three_cells() -> [f32; 15] {
        let mut records = [0.0; 15];
        for (cell, scores) in [[60.0, 0.0], [0.0, 0.0], [0.0, 0.0]].iter().enumerate() {
            let value = 1.0 + cell as f32;
            let verdict =
                Verdict { distance: value, excess: value, contrast: value, ..Verdict::default() };
            GRID.set(&mut records, cell, &verdict, scores);
        }
        records
    }

    #[test]
    fn a_frame_has_the_mean_scores_and_the_greatest_remoteness_of_its_cells() {
        let pooling = Pooling { inverse_temperature: 1.5, remoteness: 0.5 };
        let mut scores = [0.0; 2];
        let verdict = GRID.pool(&three_cells(), pooling, &mut scores);
        assert_eq!(scores, [30.0, 0.0]);
        assert_eq!([verdict.distance, verdict.excess, verdict.contrast], [1.5, 1.0, 3.0]);
    }

    #[test]
    fn a_sure_cell_sways_only_the_cell_beside_it() {
        let mut records = three_cells();
        GRID.consult_neighbours(&mut records, 3, &mut [0.0; 15]);
        let [_, beside, beyond] = [0, 1, 2].map(|cell| GRID.get(&records, cell).unwrap().1);
        assert!((beside[0] - beside[1] - libm::logf(7.0 / 3.0)).abs() < 1e-6);
        assert_eq!(beyond[0], beyond[1]);
        assert!(GRID.get(&records, 3).is_none());
    }
}
