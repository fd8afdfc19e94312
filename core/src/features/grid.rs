//! Which pixels are sampled.

use crate::slices::divisor;

/// `count` positions spread evenly along one of the sensor's axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub len: usize,
    pub count: usize,
    /// Whether the axis runs against the upright frame's, in which the positions are defined.
    pub reversed: bool,
}

impl Axis {
    /// The position of sample `index`; both are counted in the sensor's direction.
    pub const fn position(&self, index: usize) -> usize {
        let upright = if self.reversed { self.count - 1 - index } else { index };
        let position = (2 * upright + 1) * self.len / divisor(2 * self.count);
        if self.reversed { self.len - 1 - position } else { position }
    }

    /// The most samples in any `span` consecutive positions.
    pub const fn most_within(&self, span: usize) -> usize {
        (span * self.count).div_ceil(divisor(self.len))
    }

    /// 1 along the upright axis, -1 against it.
    pub const fn sign(&self) -> i32 {
        if self.reversed { -1 } else { 1 }
    }

    /// A position as half pixels from the centre, along the upright axis.
    pub const fn offset_from_centre(&self, position: usize) -> i32 {
        self.sign() * (2 * position as i32 + 1 - self.len as i32)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    pub columns: Axis,
    pub rows: Axis,
    /// Whether the sensor's rows are the upright frame's columns.
    pub transposed: bool,
}

impl Grid {
    /// Of two features measured along a sensor's row and down its column, stored from `first` on,
    /// the slots that put the upright horizontal one first.
    pub const fn slots(&self, first: usize) -> [usize; 2] {
        if self.transposed { [first + 1, first] } else { [first, first + 1] }
    }
}
