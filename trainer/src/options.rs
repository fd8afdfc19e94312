//! What the user may pin. The trainer chooses the rest.

use covarium_core::classifier::ClassifierKind;
use covarium_core::features::FeatureSet;
use covarium_core::limits::{MAX_DIM, MAX_GRID_SIDE, MAX_LANDMARKS, MAX_SIDE, MIN_SIDE};
use covarium_core::map::MapKind;
use covarium_core::{Camera, Size};

use crate::Error;
use crate::parse::{named, parse_bytes, parse_camera, parse_count, parse_size};

const BUDGET: &str = "Budget (the trainer finds the most accurate model that fits)";
const METHOD: &str = "Method (chosen from the pictures unless given)";

/// Options of training. The default leaves everything to the trainer.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// Size of the model's frame; no camera may be smaller [default: up to 96x96 pixels' worth]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<Size>,
    /// Ignore colour, so that the model also runs on a grey camera
    #[arg(long)]
    pub grey: bool,
    /// Light and focus never change, as in a microscope: do not train on distorted copies
    #[arg(long)]
    pub fixed_lighting: bool,
    /// The device's camera, such as rgb565be:320x240; costs, --cycles, --ram and --flash are then
    /// for it [default: one of the model's size]
    #[arg(long, value_name = "FORMAT:WxH", value_parser = parse_camera)]
    pub camera: Option<Camera>,
    /// Answer for each cell of a grid, such as 4x4, as well as for the frame
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub grid: Option<Size>,
    /// Seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,

    /// A ready-made budget [default: default, or up to accurate's if a limit is given]
    #[arg(long, help_heading = BUDGET)]
    pub preset: Option<Preset>,
    /// Estimated Cortex-M4 cycles a frame, such as 1500000 or 1.5M
    #[arg(long, help_heading = BUDGET, value_name = "N", value_parser = parse_count)]
    pub cycles: Option<usize>,
    /// RAM for the workspace and the stack together, such as 12288 or 12K
    #[arg(long, help_heading = BUDGET, value_name = "BYTES", value_parser = parse_bytes)]
    pub ram: Option<usize>,
    /// Flash for the model and the library's code together, such as 65536 or 64K
    #[arg(long, help_heading = BUDGET, value_name = "BYTES", value_parser = parse_bytes)]
    pub flash: Option<usize>,

    /// What is measured at each sampled pixel
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_parser = named(FeatureSet::ALL, FeatureSet::name))]
    pub features: Option<FeatureSet>,
    /// Columns and rows of sampled pixels
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_name = "WxH", value_parser = parse_size)]
    pub samples: Option<Size>,
    /// Kernel map [default: rff, or none with gradient and Gabor features]
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_parser = named(MapKind::ALL, MapKind::name))]
    pub map: Option<MapKind>,
    /// Dimension of the map
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_name = "D")]
    pub dim: Option<usize>,
    /// Classifier [default: cdl]
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_parser = named(ClassifierKind::ALL, ClassifierKind::name))]
    pub classifier: Option<ClassifierKind>,
    /// Keep the mean in the matrix [default: true, or false with gradient and Gabor features]
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_name = "BOOL")]
    pub keep_mean: Option<bool>,
    /// The coordinates that CDL classifies [default: log-cholesky, or log with gradient and Gabor
    /// features]
    #[arg(long, hide_short_help = true, help_heading = METHOD)]
    pub embedding: Option<Embedding>,
    /// How features are weighed against each other
    #[arg(long, hide_short_help = true, help_heading = METHOD)]
    pub scale: Option<Scale>,
    /// Width of the kernel, in median distances between feature vectors
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_name = "X")]
    pub bandwidth: Option<f32>,
    /// Added to the matrix's diagonal, as a share of a typical entry there
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_name = "X")]
    pub regulariser: Option<f32>,
    /// Most varied copies of each picture to train on [default: 40, or 4 with --fixed-lighting]
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_name = "N")]
    pub copies: Option<usize>,
    /// Kernel of a Nyström map [default: rbf]
    #[arg(long, hide_short_help = true, help_heading = METHOD)]
    pub kernel: Option<NystromKernel>,
    /// Landmarks of a Nyström map [default: 3 D / 2]
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_name = "M")]
    pub landmarks: Option<usize>,
    /// How the landmarks are picked [default: kmeans]
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_name = "HOW")]
    pub landmark_choice: Option<Landmarks>,
}

/// A ready-made budget, for up to sixteen classes and 96x96 pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Preset {
    /// 0.8 M cycles, 8 KB of RAM and 40 KB of flash
    Fast,
    /// 2 M cycles, 14 KB of RAM and 64 KB of flash
    Default,
    /// 10 M cycles, 48 KB of RAM and 128 KB of flash
    Accurate,
}

/// The coordinates in which CDL sees a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Embedding {
    /// The matrix logarithm, by Jacobi eigendecomposition
    Log,
    /// The Cholesky factor of the whitened matrix: about as accurate, for a tenth of the work
    LogCholesky,
}

/// How features are weighed against each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Scale {
    /// Each is divided by its own deviation
    Standard,
    /// Those of one kind keep their natural sizes
    Natural,
}

/// The kernel of a Nyström map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum NystromKernel {
    /// Gaussian
    Rbf,
    /// Cubic; it has no Fourier map
    Polynomial,
}

/// How a Nyström map's landmarks are picked from the training pictures' feature vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Landmarks {
    /// At random
    Random,
    /// As the centres of k-means
    Kmeans,
}

impl Options {
    pub(crate) fn wants_landmarks(&self) -> bool {
        self.kernel.is_some() || self.landmarks.is_some() || self.landmark_choice.is_some()
    }

    /// Refuses values past a limit and options that contradict each other.
    pub fn check(&self) -> Result<(), Error> {
        let require =
            |holds: bool, message: String| if holds { Ok(()) } else { Err(Error::Option(message)) };
        let sides = MIN_SIDE..=MAX_SIDE;
        require(
            self.size
                .is_none_or(|size| sides.contains(&size.width) && sides.contains(&size.height)),
            format!("each side of --size must be from {MIN_SIDE} to {MAX_SIDE}"),
        )?;
        require(
            self.dim.is_none_or(|dim| (1..=MAX_DIM).contains(&dim)),
            format!("--dim must be from 1 to {MAX_DIM}"),
        )?;
        require(
            self.embedding.is_none() || self.classifier != Some(ClassifierKind::AirmNearest),
            "--embedding needs --classifier cdl".into(),
        )?;
        require(
            self.grid.is_none_or(|grid| grid.width.max(grid.height) <= MAX_GRID_SIDE),
            format!("each side of --grid must be from 1 to {MAX_GRID_SIDE}"),
        )?;
        require(
            self.grid.is_none() || self.classifier != Some(ClassifierKind::AirmNearest),
            "--grid needs --classifier cdl".into(),
        )?;
        let least = self.dim.unwrap_or(1);
        require(
            self.landmarks.is_none_or(|count| (least..=MAX_LANDMARKS).contains(&count)),
            format!("--landmarks must be from {least} to {MAX_LANDMARKS}, and no less than --dim"),
        )?;
        require(
            self.bandwidth.is_none_or(|value| (0.01..=100.0).contains(&value)),
            "--bandwidth must be from 0.01 to 100".into(),
        )?;
        require(
            self.regulariser.is_none_or(|value| (1e-8..=100.0).contains(&value)),
            "--regulariser must be from 1e-8 to 100".into(),
        )?;
        require(
            !self.wants_landmarks() || self.map.is_none_or(|map| map == MapKind::Nystrom),
            "--kernel, --landmarks and --landmark-choice need --map nystrom".into(),
        )?;
        require(
            self.map != Some(MapKind::Identity) || (self.dim.is_none() && self.bandwidth.is_none()),
            "--dim and --bandwidth need --map rff or nystrom".into(),
        )
    }
}
