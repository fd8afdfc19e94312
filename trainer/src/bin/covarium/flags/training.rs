//! The flags of training, for `train` and `cv`.

use covarium::parse::{parse_bytes, parse_camera, parse_cycles, parse_size};
use covarium::{Embedding, Frequencies, Landmarks, NystromKernel, Options, Preset, Scale};
use covarium_core::classifier::ClassifierKind;
use covarium_core::features::FeatureSet;
use covarium_core::map::MapKind;
use covarium_core::{Camera, Size};

use super::values::{described, named, preset};

const BUDGET: &str = "Budget (the trainer finds the most accurate model that fits)";
const METHOD: &str = "Method (chosen from the pictures unless given)";

const EMBEDDINGS: [(Embedding, &str, &str); 2] = [
    (Embedding::Log, "log", "The matrix logarithm, by Jacobi eigendecomposition"),
    (
        Embedding::LogCholesky,
        "log-cholesky",
        "The Cholesky factor of the whitened matrix: about as accurate, for a tenth of the work",
    ),
];
const FREQUENCIES: [(Frequencies, &str, &str); 2] = [
    (Frequencies::Random, "random", "Drawn at random, to approximate a Gaussian kernel"),
    (Frequencies::Fitted, "fitted", "Fitted to the labels"),
];
const SCALES: [(Scale, &str, &str); 2] = [
    (Scale::Standard, "standard", "Each feature is divided by its own standard deviation"),
    (Scale::Natural, "natural", "Features of one kind keep their natural sizes"),
];
const KERNELS: [(NystromKernel, &str, &str); 2] = [
    (NystromKernel::Rbf, "rbf", "Gaussian"),
    (NystromKernel::Polynomial, "polynomial", "Cubic; it has no Fourier map"),
];
const LANDMARKS: [(Landmarks, &str, &str); 2] = [
    (Landmarks::Random, "random", "At random"),
    (Landmarks::Kmeans, "kmeans", "One from each group that k-means finds"),
];

#[derive(clap::Args)]
pub struct TrainingFlags {
    /// The device's camera, such as rgb565be:320x240; costs, --cycles, --ram and --flash are then
    /// for it [default: one of the model's size]
    #[arg(long, value_name = "FORMAT:WxH", value_parser = parse_camera)]
    camera: Option<Camera>,
    /// Light and focus never change, as in a microscope: do not train on distorted images
    #[arg(long)]
    fixed_lighting: bool,
    /// Seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    architecture: ArchitectureFlags,
    /// The most augmented images of each picture to train on [default: 60, or 4 to 8 with
    /// --fixed-lighting]
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_name = "N")]
    copies: Option<usize>,
}

/// The flags that shape the descriptor. They are one group, which keeping a descriptor rules out.
#[derive(clap::Args)]
#[group(id = "architecture")]
struct ArchitectureFlags {
    /// Size of the model's frame; no camera may be smaller [default: up to 96x96 pixels' worth]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<Size>,
    /// Ignore colour, so that the model also runs on a grey camera
    #[arg(long)]
    grey: bool,
    /// Keep colour, even if the pictures seem to have none
    #[arg(long, alias = "color", conflicts_with = "grey")]
    colour: bool,
    /// Answer for each cell of a grid, such as 4x4, as well as for the frame
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    grid: Option<Size>,

    /// A ready-made budget [default: default, or up to accurate's if a limit is given]
    #[arg(long, help_heading = BUDGET, value_parser = preset())]
    preset: Option<Preset>,
    /// Estimated Cortex-M4 cycles a frame, such as 1500000 or 1.5M
    #[arg(long, help_heading = BUDGET, value_name = "N", value_parser = parse_cycles)]
    cycles: Option<usize>,
    /// RAM for the workspace and the stack together, such as 12288 or 12K
    #[arg(long, help_heading = BUDGET, value_name = "BYTES", value_parser = parse_bytes)]
    ram: Option<usize>,
    /// Flash for the model and the library's code together, such as 65536 or 64K
    #[arg(long, help_heading = BUDGET, value_name = "BYTES", value_parser = parse_bytes)]
    flash: Option<usize>,

    /// What is measured at each sampled pixel
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_parser = named(FeatureSet::ALL, FeatureSet::name))]
    features: Option<FeatureSet>,
    /// Columns and rows of sampled pixels
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_name = "WxH", value_parser = parse_size)]
    samples: Option<Size>,
    /// Kernel map [default: rff, or none with gradient and Gabor features]
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_parser = named(MapKind::ALL, MapKind::name))]
    map: Option<MapKind>,
    /// Dimension of the map
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_name = "D")]
    dim: Option<usize>,
    /// Frequencies of the rff map [default: fitted, or random with few pictures, --bandwidth, a
    /// gallery, or gradient and Gabor features]
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_name = "HOW", value_parser = described(FREQUENCIES))]
    frequencies: Option<Frequencies>,
    /// Classifier [default: cdl]
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_parser = named(ClassifierKind::ALL, ClassifierKind::name))]
    classifier: Option<ClassifierKind>,
    /// Keep the mean in the matrix [default: true, or false with gradient and Gabor features]
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_name = "BOOL")]
    keep_mean: Option<bool>,
    /// The coordinates that CDL classifies [default: log-cholesky, or log with gradient and Gabor
    /// features]
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_parser = described(EMBEDDINGS))]
    embedding: Option<Embedding>,
    /// How features are weighted against each other
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_parser = described(SCALES))]
    scale: Option<Scale>,
    /// Width of the kernel, in median distances between feature vectors
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_name = "X")]
    bandwidth: Option<f32>,
    /// Added to the matrix's diagonal, as a share of a typical entry there
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_name = "X")]
    regulariser: Option<f32>,
    /// Kernel of a Nyström map [default: rbf]
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_parser = described(KERNELS))]
    kernel: Option<NystromKernel>,
    /// Landmarks of a Nyström map [default: 3 D / 2]
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_name = "M")]
    landmarks: Option<usize>,
    /// How the landmarks are picked [default: kmeans]
    #[arg(long, hide_short_help = true, help_heading = METHOD, value_name = "HOW", value_parser = described(LANDMARKS))]
    landmark_choice: Option<Landmarks>,
}

impl TrainingFlags {
    /// `raw` is the sensor that made the dumps. It is the device's too, unless another is named.
    pub fn options(&self, raw: Option<Camera>) -> Options {
        let architecture = &self.architecture;
        Options {
            camera: self.camera.or(raw),
            fixed_lighting: self.fixed_lighting,
            augmented_images: self.copies,
            seed: self.seed,
            size: architecture.size,
            grey: architecture.grey,
            colour: architecture.colour,
            grid: architecture.grid,
            preset: architecture.preset,
            cycles: architecture.cycles,
            ram: architecture.ram,
            flash: architecture.flash,
            features: architecture.features,
            samples: architecture.samples,
            map: architecture.map,
            dim: architecture.dim,
            frequencies: architecture.frequencies,
            classifier: architecture.classifier,
            keep_mean: architecture.keep_mean,
            embedding: architecture.embedding,
            scale: architecture.scale,
            bandwidth: architecture.bandwidth,
            regulariser: architecture.regulariser,
            kernel: architecture.kernel,
            landmarks: architecture.landmarks,
            landmark_choice: architecture.landmark_choice,
        }
    }
}
