//! The parts of the library that Cargo features can leave out, to save flash.

macro_rules! parts {
    ($($(#[$doc:meta])* $part:ident = $feature:tt,)*) => {
        /// An optional part. A model or camera that needs one that was left out is refused by name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        pub enum Part {
            $($(#[$doc])* $part,)*
        }

        impl Part {
            /// Every part.
            pub const ALL: &[Self] = &[$(Self::$part),*];

            /// The name of its Cargo feature.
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
    /// A Fourier map of over 14 inputs, or of over 2,048 samples.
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
    /// Code behind a false result is dead, and the linker drops it.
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parts(u32);

impl Parts {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// These and one more.
    pub const fn with(self, part: Part) -> Self {
        self.with_if(true, part)
    }

    /// These, and one more if it is needed.
    #[inline(always)]
    pub const fn with_if(self, is_needed: bool, part: Part) -> Self {
        Self(self.0 | (is_needed as u32) << part as u32)
    }

    /// These and those.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether `part` is one of them.
    #[inline(always)]
    pub const fn contains(self, part: Part) -> bool {
        self.0 & 1 << part as u32 != 0
    }

    /// Each of them.
    pub fn iter(self) -> impl Iterator<Item = Part> {
        Part::ALL.iter().copied().filter(move |&part| self.contains(part))
    }

    /// The first of them that this build lacks.
    pub(crate) const fn left_out(self) -> Option<Part> {
        let first = (self.0 & !BUILT.0).trailing_zeros() as usize;
        if first < Part::ALL.len() { Some(Part::ALL[first]) } else { None }
    }
}
