//! The parts of the library that Cargo features can leave out, to save flash.

macro_rules! parts {
    ($($(#[$doc:meta])* $part:ident = $feature:tt,)*) => {
        /// An optional part of the library. If a model or a camera needs a part that was left out,
        /// the error names that part's Cargo feature.
        ///
        /// ```
        /// assert_eq!(covarium_core::Part::LogCholesky.feature(), "log-cholesky");
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        pub enum Part {
            $($(#[$doc])* $part,)*
        }

        impl Part {
            /// Every part.
            pub const ALL: &[Self] = &[$(Self::$part),*];

            /// The name of the part's Cargo feature.
            pub const fn feature(self) -> &'static str {
                match self {
                    $(Self::$part => $feature,)*
                }
            }
        }

        const BUILT: Parts = Parts::NONE$(.with_if(cfg!(feature = $feature), Part::$part))*;
    };
}

parts! {
    /// Models that use colour.
    Colour = "colour",
    /// The `invariant` features.
    Invariant = "invariant",
    /// The `fine` features.
    Fine = "fine",
    /// The `oriented` features.
    Oriented = "oriented",
    /// The `gradient`, `gabor3` and `gabor5` features.
    Gabor = "gabor",
    /// The plain covariance: no map, or no mean in the matrix.
    Plain = "plain",
    /// The Fourier map.
    Fourier = "fourier",
    /// The Nyström map.
    Nystrom = "nystrom",
    /// A Fourier map of over 16 inputs, or of over 2,048 samples.
    Wide = "wide",
    /// CDL on log-Cholesky coordinates.
    LogCholesky = "log-cholesky",
    /// CDL on the matrix logarithm.
    Logarithm = "logarithm",
    /// AIRM nearest neighbour.
    Airm = "airm",
    /// An answer for each cell of a grid.
    Grid = "grid",
    /// Enrolled classes, in the model or beside it.
    Enrolment = "enrolment",
    /// The RGB565 formats.
    Rgb565 = "rgb565",
    /// The RGB888 and BGR888 formats.
    Rgb888 = "rgb888",
    /// The YUYV and UYVY formats.
    Yuv = "yuv",
    /// The Bayer and 10- to 16-bit grey formats.
    Raw = "raw",
    /// Shrinking a window that is larger than the model's frame.
    Shrink = "shrink",
    /// A camera that is mirrored or turned.
    Turned = "turned",
}

impl Part {
    /// Whether this build has the part. The result is a constant, so the compiler drops code that
    /// only a missing part needs.
    #[inline(always)]
    pub(crate) const fn is_built(self) -> bool {
        BUILT.contains(self)
    }

    #[inline(always)]
    pub(crate) const fn any_is_built(mut parts: &[Self]) -> bool {
        while let [part, rest @ ..] = parts {
            if part.is_built() {
                return true;
            }
            parts = rest;
        }
        false
    }
}

/// A set of [`Part`]s.
///
/// ```
/// use covarium_core::{Camera, Part, PixelFormat};
///
/// let parts = Camera::new(PixelFormat::Rgb565Be, 320, 240).parts();
/// assert!(parts.contains(Part::Rgb565));
/// assert!(parts.iter().map(Part::feature).eq(["rgb565"]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parts(u32);

impl Parts {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// This set with `part` added.
    pub const fn with(self, part: Part) -> Self {
        self.with_if(true, part)
    }

    /// This set, with `part` added if it is needed.
    #[inline(always)]
    pub const fn with_if(self, is_needed: bool, part: Part) -> Self {
        Self(self.0 | (is_needed as u32) << part as u32)
    }

    /// The union of two sets of parts.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether the set holds `part`.
    #[inline(always)]
    pub const fn contains(self, part: Part) -> bool {
        self.0 & 1 << part as u32 != 0
    }

    /// The parts in the set.
    pub fn iter(self) -> impl Iterator<Item = Part> {
        Part::ALL.iter().copied().filter(move |&part| self.contains(part))
    }

    /// The first part in the set that this build lacks.
    pub(crate) const fn left_out(self) -> Option<Part> {
        let first = (self.0 & !BUILT.0).trailing_zeros() as usize;
        if first < Part::ALL.len() { Some(Part::ALL[first]) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_holds_exactly_the_parts_that_were_added() {
        for &part in Part::ALL {
            assert!(Parts::NONE.with(part).iter().eq([part]));
            assert_eq!(Parts::NONE.with_if(false, part), Parts::NONE);
            assert_eq!(Parts::NONE.with(part).left_out().is_none(), part.is_built());
        }
        let union = Parts::NONE.with(Part::Turned).union(Parts::NONE.with(Part::Colour));
        assert!(union.iter().eq([Part::Colour, Part::Turned]));
    }
}
