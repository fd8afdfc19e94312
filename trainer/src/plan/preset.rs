//! Ready-made budgets.

use covarium_core::Size;
use covarium_core::limits::MIN_SIDE;

use crate::base::resources::Resources;
use crate::cost::Dimensions;

/// The largest job for which a preset's figures hold. A larger one gets the same settings, and
/// costs more.
const MAX_CLASSES: usize = 16;
const MAX_AREA: usize = 96 * 96;

/// A ready-made budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preset {
    /// The fewest cycles.
    Fast,
    /// What suits most jobs.
    Default,
    /// The best accuracy.
    Accurate,
}

impl Preset {
    /// Its limits, for frames of up to 96x96 pixels' worth and up to sixteen classes.
    pub const fn limits(self, has_grid: bool) -> Resources {
        let (cycles, ram_kb, flash_kb) = match (self, has_grid) {
            (Self::Fast, false) => (500_000, 7, 32),
            (Self::Fast, true) => (2_000_000, 14, 48),
            (Self::Default, false) => (1_000_000, 9, 40),
            (Self::Default, true) => (4_000_000, 24, 64),
            (Self::Accurate, _) => (10_000_000, 48, 128),
        };
        Resources { cycles: Some(cycles), ram: Some(ram_kb << 10), flash: Some(flash_kb << 10) }
    }
}

/// The dimensions of the nearest job that is no larger than presets are for.
pub fn nearest_preset_job(mut dimensions: Dimensions) -> Dimensions {
    let view = &mut dimensions.header.view;
    if view.size.area() > MAX_AREA {
        let scale = (MAX_AREA as f32 / view.size.area() as f32).sqrt();
        let side =
            |side: u16, samples: u16| ((f32::from(side) * scale) as u16).max(samples).max(MIN_SIDE);
        view.size = Size::new(
            side(view.size.width, view.samples.width),
            side(view.size.height, view.samples.height),
        );
    }
    let classifier = &mut dimensions.header.classifier;
    if classifier.classes > MAX_CLASSES {
        let classes = std::mem::replace(&mut classifier.classes, MAX_CLASSES);
        let share = |count: usize| (count * MAX_CLASSES).div_ceil(classes);
        classifier.references = share(classifier.references);
        dimensions.label_bytes = share(dimensions.label_bytes);
    }
    dimensions
}
