//! The size of a frame or of a grid.

/// A width and a height.
///
/// ```
/// use covarium_core::Size;
///
/// let qvga = Size::new(320, 240);
/// assert!(qvga.covers(Size::new(96, 96)));
/// assert_eq!(qvga.to_string(), "320x240");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Size {
    /// The number of columns.
    pub width: u16,
    /// The number of rows.
    pub height: u16,
}

impl Size {
    /// One column and one row.
    pub const ONE: Self = Self::new(1, 1);
    /// `width` columns by `height` rows.
    pub const fn new(width: u16, height: u16) -> Self {
        Self { width, height }
    }

    /// Columns times rows.
    pub const fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// Whether `other` fits inside this size.
    pub const fn covers(self, other: Self) -> bool {
        self.width >= other.width && self.height >= other.height
    }
}

impl core::fmt::Display for Size {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}
