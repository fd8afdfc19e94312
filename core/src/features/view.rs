//! How a model looks at the world.

use super::FeatureSet;
use crate::base::limits::{MAX_GRID_SIDE, MAX_SIDE, MIN_SIDE};
use crate::base::size::Size;
use crate::base::slices::divisor;
use crate::pixels::FrameShape;

/// The frame that a model sees, and what it measures there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct View {
    /// Every camera's frame is cropped and shrunk to this size.
    pub size: Size,
    /// Whether the model uses colour. If not, it takes the brightness of any camera.
    pub colour: bool,
    /// What is measured at each sampled pixel.
    pub features: FeatureSet,
    /// Columns and rows of sampled pixels, spread evenly over the frame.
    pub samples: Size,
    /// Columns and rows of cells that each get an answer, and an equal share of the samples.
    /// Without a grid it is [`Size::ONE`].
    pub cells: Size,
}

impl View {
    /// One that samples every pixel, for uses that need only the frame.
    pub const fn whole(size: Size, colour: bool) -> Self {
        Self { size, colour, features: FeatureSet::Invariant, samples: size, cells: Size::ONE }
    }

    /// The frame that the pixel stage must deliver for this view.
    pub(crate) const fn frame(&self) -> FrameShape {
        FrameShape { size: self.size, colour: self.colour }
    }

    /// Bytes a pixel: one for grey, three for red, green and blue.
    pub const fn channels(&self) -> usize {
        if self.colour { 3 } else { 1 }
    }

    /// Values in the vector of one sampled pixel.
    pub const fn feature_count(&self) -> usize {
        self.features.count(self.colour)
    }

    /// Whether there is more than one cell.
    pub const fn has_grid(&self) -> bool {
        self.cells.area() > 1
    }

    /// The samples in one cell.
    pub const fn samples_per_cell(&self) -> usize {
        self.samples.area() / divisor(self.cells.area())
    }

    /// Whether the size is within the [limits](crate::base::limits),
    /// the samples fit in it and the cells divide them.
    pub const fn is_valid(&self) -> bool {
        Size::new(MAX_SIDE, MAX_SIDE).covers(self.size)
            && self.size.covers(Size::new(MIN_SIDE, MIN_SIDE))
            && self.size.covers(self.samples)
            && self.samples.area() > 0
            && Size::new(MAX_GRID_SIDE, MAX_GRID_SIDE).covers(self.cells)
            && self.samples.width.is_multiple_of(self.cells.width)
            && self.samples.height.is_multiple_of(self.cells.height)
    }
}

impl From<&View> for FrameShape {
    fn from(view: &View) -> Self {
        view.frame()
    }
}
