//! Options that are out of range, or that contradict each other.

use std::fmt;

use covarium_core::Size;

/// A fault in the options. Each is named by its field, such as `landmark_choice`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "see `message`")]
pub enum OptionError {
    OutOfRange { option: &'static str, range: String },
    Needs { option: &'static str, other: &'static str, values: &'static str },
    GridTooFine { grid: Size, frame: Size, min_cell_side: u16 },
    SamplesDoNotFit { samples: Size, frame: Size },
}

impl OptionError {
    /// The message, with each option called what `name` calls it.
    pub fn message(&self, name: impl Fn(&str) -> String) -> String {
        match self {
            Self::OutOfRange { option, range } => format!("{} must be {range}", name(option)),
            Self::Needs { option, other, values } => {
                format!("{} needs {} {values}", name(option), name(other))
            }
            Self::GridTooFine { grid, frame, min_cell_side } => format!(
                "{} {grid} is too fine for the model's {frame} frame: a cell needs {min_cell_side} pixels a side",
                name("grid")
            ),
            Self::SamplesDoNotFit { samples, frame } => format!(
                "{} {samples} must fit in the model's {frame} frame, and be a multiple of any grid",
                name("samples")
            ),
        }
    }

    /// Checks that each side of a size is within `min..=max`.
    pub(crate) fn check_sides(
        option: &'static str,
        size: Size,
        min: u16,
        max: u16,
    ) -> Result<(), Self> {
        if size.covers(Size::new(min, min)) && Size::new(max, max).covers(size) {
            return Ok(());
        }
        Err(Self::OutOfRange { option, range: format!("from {min} to {max} on each side") })
    }
}

impl fmt::Display for OptionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message(|field| format!("`{field}`")))
    }
}

impl std::error::Error for OptionError {}
