//! The frame that a model sees, and where it takes its samples.

use super::FeatureSet;
use crate::base::limits::{MAX_GRID_SIDE, MAX_SIDE, MIN_SIDE};
use crate::base::part::Part;
use crate::base::size::Size;
use crate::base::slices::divisor;
use crate::pixels::FrameShape;

/// The frame that a model sees, and what it measures there.
///
/// ```no_run
/// # use covarium_core::Model;
/// # fn run(model: Model) -> Result<(), Box<dyn core::error::Error>> {
/// let view = model.header().view;
/// println!("the camera must deliver at least {}, colour: {}", view.size, view.colour);
/// # Ok(()) }
/// ```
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
    /// Columns and rows of cells. Each cell gets its own answer, from an equal share of the
    /// samples. Without a grid this is [`Size::ONE`].
    pub cells: Size,
}

impl View {
    /// A view that samples every pixel, for callers that need only the frame.
    #[doc(hidden)]
    pub const fn whole(size: Size, colour: bool) -> Self {
        Self { size, colour, features: FeatureSet::Invariant, samples: size, cells: Size::ONE }
    }

    /// The frame that the pixel stage must deliver for this view.
    pub(crate) const fn frame(&self) -> FrameShape {
        FrameShape { size: self.size, colour: self.colour, may_bin: self.has_spots() }
    }

    /// Whether the features include those of coloured spots.
    pub const fn has_spots(&self) -> bool {
        Part::Colour.is_built() && self.colour && self.features.has_spots()
    }

    /// Bytes for each pixel: one for grey, three for red, green and blue.
    pub const fn channels(&self) -> usize {
        if self.colour { 3 } else { 1 }
    }

    /// The number of features at one sampled pixel.
    pub const fn feature_count(&self) -> usize {
        self.features.count(self.colour)
    }

    /// Whether there is more than one cell.
    pub const fn has_grid(&self) -> bool {
        self.cells.area() > 1
    }

    /// The number of samples in one cell.
    pub const fn samples_per_cell(&self) -> usize {
        self.samples.area() / divisor(self.cells.area())
    }

    /// Whether the size is within the [limits](crate::base::limits), the samples fit in the frame,
    /// and the cells divide the samples evenly.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_must_divide_samples_that_fit_in_the_frame() {
        let view = View { samples: Size::new(12, 8), ..View::whole(Size::new(32, 24), false) };
        let grid = View { cells: Size::new(3, 2), ..view };
        assert!(view.is_valid() && !view.has_grid());
        assert!(grid.is_valid() && grid.has_grid());
        assert_eq!(grid.samples_per_cell(), 16);
        assert!(!View { cells: Size::new(5, 2), ..view }.is_valid());
        assert!(!View { cells: Size::new(0, 2), ..view }.is_valid());
        assert!(!View { samples: Size::new(33, 8), ..view }.is_valid());
    }
}
