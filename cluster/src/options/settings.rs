//! The options of clustering, and their defaults.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::method::Method;
use crate::kernel::function::KernelChoice;
use crate::points::rows::Rows;
use crate::points::scaling::Scaling;

/// By default, k-means makes as many starts as fit in this many operations a round.
const OPERATIONS_FOR_STARTS: usize = 400_000_000;

/// Options of clustering. The default leaves every choice to the library.
///
/// ```
/// use covarium_cluster::{Method, Options};
///
/// let options = Options { method: Some(Method::Nystrom), sigma: Some(0.5), ..Options::default() };
/// assert!(options.check().is_ok());
/// // Plain k-means has no kernel, and so no sigma.
/// assert!(Options { method: Some(Method::KMeans), ..options }.check().is_err());
/// ```
#[derive(Clone, Debug)]
pub struct Options {
    /// The method. The default is k-means, unless spectral clustering of the neighbour graph finds
    /// well-separated clusters that k-means misses. If a kernel's options are given, the default is
    /// kernel k-means: exact for up to 5,000 points, and by the Nyström method for more.
    pub method: Option<Method>,
    /// The kernel. The default is the Gaussian.
    pub kernel: Option<KernelChoice>,
    /// The kernel's bandwidth, in the points' units. The default is half the typical distance
    /// between points for the Gaussian kernel, and a point's typical length for the polynomial.
    /// Spectral methods take their default from the distance to a point's tenth neighbour, and pass
    /// any other kernel's distances through a Gaussian of this bandwidth.
    pub sigma: Option<f64>,
    /// The number of landmarks or frequencies of an approximate method. The default is twice the
    /// number of clusters, but at least 500 and at most 4,000.
    pub samples: Option<usize>,
    /// The number of components of kernel PCA. The default is the number of clusters.
    pub components: Option<usize>,
    /// Whether each column is first divided by its standard deviation, for columns in different
    /// units.
    pub standardises: bool,
    /// A positive weight for each point, for exact kernel k-means.
    pub weights: Option<Vec<f32>>,
    /// The largest difference between the sizes of kernel learning's clusters. The default is a
    /// fifth of their mean size.
    pub balance: Option<usize>,
    /// The number of times that k-means starts afresh. The best result is kept. The default falls
    /// from ten for small jobs to one for large jobs.
    pub starts: Option<usize>,
    /// k-means stops when a round lowers its objective by less than this share, when no point
    /// moves, or after 1,000 rounds. The default is 1e-6, or 1e-4 if the features do not fit in
    /// memory. For exact kernel k-means it is 0.
    pub tolerance: Option<f64>,
    /// The bytes allowed for the kernel matrix or the features. What does not fit is computed again
    /// each time that it is needed.
    pub memory: usize,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: None,
            kernel: None,
            sigma: None,
            samples: None,
            components: None,
            standardises: false,
            weights: None,
            balance: None,
            starts: None,
            tolerance: None,
            memory: 768 << 20,
            seed: 0,
        }
    }
}

impl Options {
    /// The defaults, with this seed and one start.
    pub fn one_start(seed: u64) -> Self {
        Self { seed, starts: Some(1), ..Self::default() }
    }

    /// Whether the chosen kernel is for histograms, and so takes no negative values.
    pub fn is_for_histograms(&self) -> bool {
        self.kernel.is_some_and(|kernel| kernel.with_sigma(1.0).is_for_histograms())
    }

    /// Whether the groups depend only on distances, and so stay the same when the origin moves.
    pub fn allows_origin(&self) -> bool {
        matches!(self.kernel, None | Some(KernelChoice::Gaussian))
    }

    /// The number of landmarks or frequencies to use for this many clusters.
    pub(crate) fn samples_for(&self, clusters: usize) -> usize {
        self.samples.unwrap_or((2 * clusters).clamp(500, 4000))
    }

    /// The number of starts to make, if one round takes about this many operations.
    pub(crate) fn starts_for(&self, operations: usize) -> usize {
        self.starts.unwrap_or((OPERATIONS_FOR_STARTS / operations.max(1)).clamp(1, 10))
    }

    /// The scaling to apply to these points before anything else.
    pub(crate) fn scaling_for(&self, points: &dyn Rows) -> Scaling {
        if self.standardises { Scaling::standardising(points) } else { Scaling::default() }
    }

    /// A random number generator at the start of the seed's sequence.
    pub(crate) fn rng(&self) -> ChaCha8Rng {
        ChaCha8Rng::seed_from_u64(self.seed)
    }
}
