//! The choices that shape a descriptor.

use covarium_core::descriptor::DescriptorShape;
use covarium_core::limits::MAX_LANDMARKS;
use covarium_core::map::MapKind;

/// How a frame's feature vectors become a matrix, and the matrix a vector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DescriptorSettings {
    /// The kernel map.
    pub map: MapKind,
    /// The dimension D of the map.
    pub dim: usize,
    /// Where a Fourier map's frequencies come from.
    pub frequencies: Frequencies,
    /// Whether the matrix keeps the mean of the mapped vectors, as well as their covariance.
    pub keeps_mean: bool,
    /// How features are weighted against each other.
    pub scale: Scale,
    /// The width of the kernel, in median distances between feature vectors.
    pub bandwidth: f32,
    /// What is added to the matrix's diagonal, as a share of a typical entry there.
    pub regulariser: f32,
    /// The coordinates of the matrix.
    pub embedding: Embedding,
    /// The kernel of a Nyström map.
    pub kernel: NystromKernel,
    /// The landmarks of a Nyström map, where the user has set their number.
    pub landmarks: Option<usize>,
    /// How those landmarks are picked.
    pub landmark_choice: Landmarks,
}

impl DescriptorSettings {
    /// The landmarks of a Nyström map.
    pub(crate) fn landmark_count(&self) -> usize {
        self.landmarks.unwrap_or(3 * self.dim / 2).min(MAX_LANDMARKS)
    }

    /// The dimensions of the descriptor, for vectors of `inputs` features.
    pub(crate) fn shape(&self, inputs: usize) -> DescriptorShape {
        let dim = if self.map == MapKind::Identity { inputs } else { self.dim };
        let lanes = if self.map == MapKind::Nystrom { self.landmark_count() } else { dim };
        DescriptorShape { map: self.map, inputs, lanes, dim, keeps_mean: self.keeps_mean }
    }
}

/// Where a Fourier map's frequencies come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frequencies {
    /// They are drawn at random, and approximate a Gaussian kernel.
    Random,
    /// They start at random, and are then fitted to the labels.
    Fitted,
}

/// The coordinates in which a matrix is classified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Embedding {
    /// The matrix logarithm, by Jacobi eigendecomposition.
    Log,
    /// The Cholesky factor of the whitened matrix: about as accurate, for a tenth of the work.
    LogCholesky,
}

/// How features are weighted against each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Each feature is divided by its own standard deviation.
    Standard,
    /// Features of one kind keep their natural sizes.
    Natural,
}

/// The kernel of a Nyström map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NystromKernel {
    /// Gaussian.
    Rbf,
    /// Cubic. It has no Fourier map.
    Polynomial,
}

/// How a Nyström map's landmarks are picked from the training frames' feature vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landmarks {
    /// At random.
    Random,
    /// One from each group that k-means finds.
    Kmeans,
}
