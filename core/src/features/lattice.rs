//! Which pixels are sampled.

use crate::base::part::Part;
use crate::base::slices::divisor;

/// Where sample `index` of `count` lies along `len` pixels.
pub const fn sample_position(index: usize, count: usize, len: usize) -> usize {
    (2 * index + 1) * len / divisor(2 * count)
}

/// `count` positions spread evenly along one of the sensor's axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    /// Pixels along the axis.
    pub len: usize,
    /// Samples along the axis.
    pub count: usize,
    /// Cells along the axis, which share the samples equally.
    pub cells: usize,
    /// Whether the axis runs against the upright frame's, in which the positions are defined.
    pub reversed: bool,
}

impl Axis {
    pub const fn is_reversed(&self) -> bool {
        Part::Turned.is_built() && self.reversed
    }

    /// The position of sample `index`; both are counted in the sensor's direction.
    pub const fn position(&self, index: usize) -> usize {
        let upright = if self.is_reversed() { self.count - 1 - index } else { index };
        let position = sample_position(upright, self.count, self.len);
        if self.is_reversed() { self.len - 1 - position } else { position }
    }

    /// The most samples that any `window` consecutive pixels can hold.
    pub const fn most_within(&self, window: usize) -> usize {
        (window * self.count).div_ceil(divisor(self.len))
    }

    /// The number of samples along one cell.
    pub const fn per_cell(&self) -> usize {
        if Part::Grid.is_built() { self.count / divisor(self.cells) } else { self.count }
    }

    /// A cell's index along the upright axis.
    const fn upright(&self, cell: usize) -> usize {
        if self.is_reversed() { self.cells - 1 - cell } else { cell }
    }

    /// 1 if the axis runs the same way as the upright frame's, and otherwise -1.
    pub const fn sign(&self) -> i32 {
        if self.is_reversed() { -1 } else { 1 }
    }

    /// A position as half pixels from the centre, along the upright axis.
    pub const fn offset_from_centre(&self, position: usize) -> i32 {
        self.sign() * (2 * position as i32 + 1 - self.len as i32)
    }
}

/// The next row of samples that some step has to deal with.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cursor {
    index: u16,
    /// Kept because working it out takes a division, and it is asked for at every row.
    position: u16,
}

impl Cursor {
    /// A cursor that has no samples left.
    pub const NONE: Self = Self { index: 0, position: u16::MAX };

    #[inline(never)]
    pub fn new(rows: &Axis, index: usize) -> Self {
        let position = if index < rows.count { rows.position(index) as u16 } else { u16::MAX };
        Self { index: index as u16, position }
    }

    /// Whether the next samples lie in a row before `end`.
    #[inline(always)]
    pub fn is_before(&self, end: usize) -> bool {
        usize::from(self.position) < end
    }

    /// If the next samples lie in a row before `end`, moves past them and returns their index.
    #[inline(always)]
    pub fn next_before(&mut self, rows: &Axis, end: usize) -> Option<usize> {
        let index = usize::from(self.index);
        self.is_before(end).then(|| {
            *self = Self::new(rows, index + 1);
            index
        })
    }
}

/// The sampled pixels of a frame, along the sensor's own axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lattice {
    pub columns: Axis,
    pub rows: Axis,
    /// Whether the sensor's rows are the upright frame's columns.
    pub transposed: bool,
}

impl Lattice {
    /// The number of the cell in this column and row of the sensor. Cells are numbered row after
    /// row of the upright frame.
    pub const fn upright_cell(&self, column: usize, row: usize) -> usize {
        if !Part::Grid.is_built() {
            return 0;
        }
        let along = self.columns.upright(column);
        let down = self.rows.upright(row);
        if self.transposed {
            along * self.rows.cells + down
        } else {
            down * self.columns.cells + along
        }
    }

    /// Where to store two features that were measured along the sensor's row and down its column.
    /// They take the indices from `first` on, with the upright frame's horizontal feature first.
    pub const fn upright_order(&self, first: usize) -> [usize; 2] {
        if self.transposed { [first + 1, first] } else { [first, first + 1] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reversed_axis_samples_the_same_upright_pixels() {
        let upright = Axis { len: 10, count: 4, cells: 1, reversed: false };
        let reversed = Axis { reversed: true, ..upright };
        assert_eq!([0, 1, 2, 3].map(|index| upright.position(index)), [1, 3, 6, 8]);
        assert_eq!([3, 2, 1, 0].map(|index| 9 - reversed.position(index)), [1, 3, 6, 8]);
    }

    #[test]
    fn no_window_holds_more_samples_than_is_allowed_for() {
        for count in 1..=23 {
            let axis = Axis { len: 23, count, cells: 1, reversed: false };
            for start in 0..axis.len {
                let window = start..start + 8;
                let inside = (0..count).filter(|&index| window.contains(&axis.position(index)));
                assert!(inside.count() <= axis.most_within(window.len()));
            }
        }
    }
}
