//! What the user may set. The trainer chooses the rest.

use covarium_core::classifier::ClassifierKind;
use covarium_core::features::FeatureSet;
use covarium_core::limits::{MAX_DIM, MAX_GRID_SIDE, MAX_LANDMARKS, MAX_SIDE, MIN_SIDE};
use covarium_core::map::MapKind;
use covarium_core::{Camera, Size};

use super::preset::Preset;
use crate::base::error::OptionError;
use crate::data::loading::FrameOptions;
use crate::describe::settings::{Embedding, Frequencies, Landmarks, NystromKernel, Scale};

/// Options of training. The default leaves everything to the trainer.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The size of the model's frame. No camera may be smaller.
    pub size: Option<Size>,
    /// Ignore colour, so that the model also runs on a grey camera.
    pub grey: bool,
    /// Keep colour, even if the pictures seem to have none.
    pub colour: bool,
    /// Columns and rows of cells that each get an answer, as well as the frame.
    pub grid: Option<Size>,

    /// See [`Conditions::camera`].
    pub camera: Option<Camera>,
    /// See [`Conditions::fixed_lighting`].
    pub fixed_lighting: bool,
    /// See [`Conditions::augmented_images`].
    pub augmented_images: Option<usize>,
    /// The seed of every random choice.
    pub seed: u64,

    /// A ready-made budget. Each of the next three replaces one of its limits.
    pub preset: Option<Preset>,
    /// The most estimated Cortex-M4 cycles a frame.
    pub cycles: Option<usize>,
    /// The most bytes of workspace and stack.
    pub ram: Option<usize>,
    /// The most bytes of model and library code.
    pub flash: Option<usize>,

    /// What is measured at each sampled pixel.
    pub features: Option<FeatureSet>,
    /// Columns and rows of sampled pixels.
    pub samples: Option<Size>,
    /// The kernel map.
    pub map: Option<MapKind>,
    /// The dimension D of the map.
    pub dim: Option<usize>,
    /// Where a Fourier map's frequencies come from.
    pub frequencies: Option<Frequencies>,
    /// The classifier.
    pub classifier: Option<ClassifierKind>,
    /// Whether the matrix keeps the mean.
    pub keep_mean: Option<bool>,
    /// The coordinates that CDL classifies.
    pub embedding: Option<Embedding>,
    /// How features are weighted against each other.
    pub scale: Option<Scale>,
    /// The width of the kernel, in median distances between feature vectors.
    pub bandwidth: Option<f32>,
    /// What is added to the matrix's diagonal, as a share of a typical entry there.
    pub regulariser: Option<f32>,
    /// The kernel of a Nyström map.
    pub kernel: Option<NystromKernel>,
    /// The number of its landmarks.
    pub landmarks: Option<usize>,
    /// How they are picked.
    pub landmark_choice: Option<Landmarks>,
}

/// The options that do not shape the descriptor, and so also apply when an old one is kept.
#[derive(Clone, Copy, Debug, Default)]
pub struct Conditions {
    /// The device's camera. Costs and limits are then for it, and not for one of the model's size.
    pub camera: Option<Camera>,
    /// Light and focus never change, as in a microscope, so augmented images are not distorted.
    pub fixed_lighting: bool,
    /// The most augmented images of each frame.
    pub augmented_images: Option<usize>,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Options {
    /// The options that do not shape the descriptor.
    pub fn conditions(&self) -> Conditions {
        let Self { camera, fixed_lighting, augmented_images, seed, .. } = *self;
        Conditions { camera, fixed_lighting, augmented_images, seed }
    }

    /// Refuses values past a limit, and options that contradict each other.
    pub fn check(&self) -> Result<(), OptionError> {
        self.check_ranges()?;
        require(!self.grey, &[("colour", self.colour)], "grey", "to be left out")?;
        let is_cdl = self.classifier.is_none_or(|kind| kind == ClassifierKind::Cdl);
        let for_cdl = [("embedding", self.embedding.is_some()), ("grid", self.grid.is_some())];
        require(is_cdl, &for_cdl, "classifier", "cdl")?;
        let is_nystrom = self.map.is_none_or(|map| map == MapKind::Nystrom);
        require(is_nystrom, &self.nystrom_options(), "map", "nystrom")?;
        let is_fitted = self.frequencies == Some(Frequencies::Fitted);
        require(is_cdl, &[("frequencies", is_fitted)], "classifier", "cdl")?;
        let is_fourier = self.implied_map() == Some(MapKind::Fourier);
        require(is_fourier, &[("frequencies", self.frequencies.is_some())], "map", "rff")?;
        let has_map = self.map != Some(MapKind::Identity);
        require(has_map, &self.map_options(), "map", "rff or nystrom")
    }

    /// The map that the options name or imply.
    pub(super) fn implied_map(&self) -> Option<MapKind> {
        let is_any_given = |options: &[(&str, bool)]| options.iter().any(|(_, is_given)| *is_given);
        let nystrom = is_any_given(&self.nystrom_options()).then_some(MapKind::Nystrom);
        self.map.or(nystrom).or(is_any_given(&self.map_options()).then_some(MapKind::Fourier))
    }

    fn nystrom_options(&self) -> [(&'static str, bool); 3] {
        [
            ("kernel", self.kernel.is_some()),
            ("landmarks", self.landmarks.is_some()),
            ("landmark_choice", self.landmark_choice.is_some()),
        ]
    }

    fn map_options(&self) -> [(&'static str, bool); 3] {
        [
            ("dim", self.dim.is_some()),
            ("bandwidth", self.bandwidth.is_some()),
            ("frequencies", self.frequencies.is_some()),
        ]
    }

    fn check_ranges(&self) -> Result<(), OptionError> {
        if let Some(size) = self.size {
            OptionError::check_sides("size", size, MIN_SIDE, MAX_SIDE)?;
        }
        if let Some(grid) = self.grid {
            OptionError::check_sides("grid", grid, 1, MAX_GRID_SIDE)?;
        }
        check_range("dim", self.dim, 1, MAX_DIM)?;
        check_range("landmarks", self.landmarks, self.dim.unwrap_or(1), MAX_LANDMARKS)?;
        check_range("bandwidth", self.bandwidth, 0.01, 100.0)?;
        check_range("regulariser", self.regulariser, 1e-8, 100.0)
    }
}

impl From<&Options> for FrameOptions {
    fn from(options: &Options) -> Self {
        let colour = (options.grey != options.colour).then_some(options.colour);
        Self { size: options.size, colour, camera: options.camera, features: options.features }
    }
}

fn check_range<T: PartialOrd + Copy + std::fmt::Display>(
    option: &'static str,
    value: Option<T>,
    min: T,
    max: T,
) -> Result<(), OptionError> {
    if value.is_none_or(|value| (min..=max).contains(&value)) {
        return Ok(());
    }
    Err(OptionError::OutOfRange { option, range: format!("from {min} to {max}") })
}

/// Unless `is_met`, refuses the first of `options` that is given, as it needs `other` to have one
/// of `values`.
fn require(
    is_met: bool,
    options: &[(&'static str, bool)],
    other: &'static str,
    values: &'static str,
) -> Result<(), OptionError> {
    match options.iter().find(|(_, is_given)| *is_given) {
        Some(&(option, _)) if !is_met => Err(OptionError::Needs { option, other, values }),
        _ => Ok(()),
    }
}
