//! The stack and the flash that the library takes, by the optional parts that it is built with.

use covarium_core::{Part, Parts};

use super::constants::Constant::*;
use super::constants::Constants;

/// Bytes of stack for loading a model and classifying.
pub(super) fn stack_bytes(parts: Parts, constants: &Constants) -> f64 {
    let of_part = |part| match part {
        Part::Gabor => constants[GaborStack],
        Part::Airm => constants[AirmStack],
        Part::Nystrom => constants[NystromStack],
        Part::Raw => constants[RawStack],
        Part::Shrink => constants[ShrinkStack],
        Part::Grid => constants[GridStack],
        Part::Enrolment => constants[EnrolmentStack],
        _ => 0.0,
    };
    constants[BaseStack] + parts.iter().map(of_part).sum::<f64>()
}

/// Bytes of the library's code and tables.
pub(super) fn flash_bytes(parts: Parts, constants: &Constants) -> f64 {
    let has_colour = parts.contains(Part::Colour);
    let constant_of = |part| {
        Some(match part {
            Part::Fine | Part::LogCholesky => return None,
            Part::Colour => ColourFlash,
            Part::Invariant => InvariantFlash,
            Part::Oriented => OrientedFlash,
            Part::Gabor => GaborFlash,
            Part::Plain => PlainFlash,
            Part::Fourier => FourierFlash,
            Part::Nystrom => NystromFlash,
            Part::Wide => WideFlash,
            Part::Logarithm => LogarithmFlash,
            Part::Airm => AirmFlash,
            Part::Grid => GridFlash,
            Part::Enrolment => EnrolmentFlash,
            Part::Rgb565 => Rgb565Flash,
            Part::Rgb888 => Rgb888Flash,
            Part::Yuv => YuvFlash,
            Part::Raw if has_colour => ColourRawFlash,
            Part::Raw => GreyRawFlash,
            Part::Shrink if !has_colour => GreyShrinkFlash,
            Part::Shrink if parts.contains(Part::Rgb565) => Rgb565ShrinkFlash,
            Part::Shrink => ColourShrinkFlash,
            Part::Turned => TurnedFlash,
        })
    };
    let of_parts = parts.iter().filter_map(constant_of).map(|constant| constants[constant]);
    constants[BaseFlash] + of_parts.sum::<f64>()
}
