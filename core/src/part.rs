//! The parts of the library that Cargo features can leave out, to save flash.

/// An optional part. A model or camera that needs one that was left out is refused by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Part {
    /// The `oriented` features.
    Oriented,
    /// The `gradient`, `gabor3` and `gabor5` features.
    Gabor,
    /// The plain covariance: no map, or no mean in the matrix.
    Plain,
    /// The Nyström map.
    Nystrom,
    /// CDL on the matrix logarithm.
    Logarithm,
    /// AIRM nearest neighbour.
    Airm,
    /// An answer for each cell of a grid.
    Grid,
    /// Enrolled classes that are stored in the model.
    Enrolled,
    /// The YUYV and UYVY formats.
    Yuv,
    /// The Bayer and 10- to 16-bit grey formats.
    Raw,
    /// Shrinking a window that is larger than the model's frame.
    Shrink,
}

impl Part {
    /// The name of its Cargo feature.
    pub const fn feature(self) -> &'static str {
        match self {
            Self::Oriented => "oriented",
            Self::Gabor => "gabor",
            Self::Plain => "plain",
            Self::Nystrom => "nystrom",
            Self::Logarithm => "logarithm",
            Self::Airm => "airm",
            Self::Grid => "grid",
            Self::Enrolled => "enrolled",
            Self::Yuv => "yuv",
            Self::Raw => "raw",
            Self::Shrink => "shrink",
        }
    }

    /// Code behind a false result is dead, and the linker drops it.
    #[inline(always)]
    pub(crate) const fn is_built(self) -> bool {
        match self {
            Self::Oriented => cfg!(feature = "oriented"),
            Self::Gabor => cfg!(feature = "gabor"),
            Self::Plain => cfg!(feature = "plain"),
            Self::Nystrom => cfg!(feature = "nystrom"),
            Self::Logarithm => cfg!(feature = "logarithm"),
            Self::Airm => cfg!(feature = "airm"),
            Self::Grid => cfg!(feature = "grid"),
            Self::Enrolled => cfg!(feature = "enrolled"),
            Self::Yuv => cfg!(feature = "yuv"),
            Self::Raw => cfg!(feature = "raw"),
            Self::Shrink => cfg!(feature = "shrink"),
        }
    }
}
