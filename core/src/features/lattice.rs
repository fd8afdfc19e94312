//! Which pixels are sampled.

use crate::base::part::Part;
use crate::base::slices::divisor;

/// `count` positions spread evenly along one of the sensor's axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub len: usize,
    pub count: usize,
    /// The cells that share the positions.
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
        let position = (2 * upright + 1) * self.len / divisor(2 * self.count);
        if self.is_reversed() { self.len - 1 - position } else { position }
    }

    /// The most samples in any `span` consecutive positions.
    pub const fn most_within(&self, span: usize) -> usize {
        (span * self.count).div_ceil(divisor(self.len))
    }

    /// The positions in one cell.
    pub const fn per_cell(&self) -> usize {
        if Part::Grid.is_built() { self.count / divisor(self.cells) } else { self.count }
    }

    /// A cell's place along the upright axis.
    const fn upright(&self, cell: usize) -> usize {
        if self.is_reversed() { self.cells - 1 - cell } else { cell }
    }

    /// 1 along the upright axis, -1 against it.
    pub const fn sign(&self) -> i32 {
        if self.is_reversed() { -1 } else { 1 }
    }

    /// A position as half pixels from the centre, along the upright axis.
    pub const fn offset_from_centre(&self, position: usize) -> i32 {
        self.sign() * (2 * position as i32 + 1 - self.len as i32)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Lattice {
    pub columns: Axis,
    pub rows: Axis,
    /// Whether the sensor's rows are the upright frame's columns.
    pub transposed: bool,
}

impl Lattice {
    /// The number of the sensor's cell, counted row after row of the upright frame.
    pub const fn upright_cell(&self, column: usize, row: usize) -> usize {
        if !Part::Grid.is_built() {
            return 0;
        }
        let (along, down) = (self.columns.upright(column), self.rows.upright(row));
        if self.transposed {
            along * self.rows.cells + down
        } else {
            down * self.columns.cells + along
        }
    }
    /// Of two features measured along a sensor's row and down its column, stored from `first` on,
    /// the slots that put the upright horizontal one first.
    pub const fn upright_order(&self, first: usize) -> [usize; 2] {
        if self.transposed { [first + 1, first] } else { [first, first + 1] }
    }
}
