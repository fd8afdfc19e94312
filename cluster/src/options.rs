//! What the caller may choose.

use crate::{Error, Kernel};

/// The most clusters.
pub const MAX_CLUSTERS: usize = 10_000;
/// The most sampled points, frequencies or components.
pub const MAX_SAMPLES: usize = 10_000;
/// The most points that a kernel is learned for.
pub const MAX_LEARNED_POINTS: usize = 10_000;

/// A way of clustering n points. `m` is [`Options::samples`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// k-means on the points themselves. It has no kernel.
    KMeans,
    /// Exact kernel k-means, in time n². Its matrix is computed in blocks if it does not fit.
    KernelKMeans,
    /// Approximate kernel k-means, whose centres lie in the span of `m` sampled points.
    Nystrom,
    /// k-means on the cosines and sines of `m` random frequencies. Only for the Gaussian kernel.
    Fourier,
    /// Spectral clustering (Ng, Jordan and Weiss), with an n by n matrix in memory.
    Spectral,
    /// Spectral clustering on the Nyström approximation from `m` points.
    NystromSpectral,
    /// k-means on the kernel's leading principal components. They are exact for up to `m` points.
    KernelPca,
    /// Learns a kernel on the nearest-neighbour graph together with balanced clusters.
    KernelLearning,
    /// k-means on the diffusion map of the nearest-neighbour graph of up to 20,000 points. It suits
    /// many dimensions. If the graph stays in many pieces, it is plain k-means.
    Diffusion,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 9] = [
        Self::KMeans,
        Self::KernelKMeans,
        Self::Nystrom,
        Self::Fourier,
        Self::Spectral,
        Self::NystromSpectral,
        Self::KernelPca,
        Self::KernelLearning,
        Self::Diffusion,
    ];

    /// The name that the command uses.
    pub const fn name(self) -> &'static str {
        match self {
            Self::KMeans => "kmeans",
            Self::KernelKMeans => "kernel-kmeans",
            Self::Nystrom => "nystrom",
            Self::Fourier => "fourier",
            Self::Spectral => "spectral",
            Self::NystromSpectral => "nystrom-spectral",
            Self::KernelPca => "kernel-pca",
            Self::KernelLearning => "kernel-learning",
            Self::Diffusion => "diffusion",
        }
    }

    pub(crate) const fn has_kernel(self) -> bool {
        !matches!(self, Self::KMeans | Self::KernelLearning | Self::Diffusion)
    }
}

/// A [`Kernel`], less what can be taken from the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "see Kernel")]
pub enum KernelChoice {
    Linear,
    Polynomial { degree: u8 },
    Gaussian,
    ChiSquare,
    Intersection,
}

impl KernelChoice {
    pub(crate) fn with_sigma(self, sigma: f64) -> Kernel {
        match self {
            Self::Linear => Kernel::Linear,
            Self::Polynomial { degree } => Kernel::Polynomial { sigma, degree: degree.into() },
            Self::Gaussian => Kernel::Gaussian { sigma },
            Self::ChiSquare => Kernel::ChiSquare,
            Self::Intersection => Kernel::Intersection,
        }
    }
}

/// Options of clustering. The default leaves everything to the library.
#[derive(Clone, Debug)]
pub struct Options {
    /// By default: spectral clustering of the neighbour graph if that finds groups that barely
    /// touch and are not round, and otherwise k-means. Given a kernel's options, it is kernel
    /// k-means: exact for up to 5,000 points, and by Nyström for more.
    pub method: Option<Method>,
    /// By default the Gaussian.
    pub kernel: Option<KernelChoice>,
    /// The kernel's width, in the points' units. By default it is half their usual distance for the
    /// Gaussian, and their usual length for the polynomial. Spectral methods go by the distance to
    /// a point's tenth neighbour, and pass any other kernel's distances through a Gaussian that
    /// wide.
    pub sigma: Option<f64>,
    /// The m of the approximate methods. By default 500, or twice the clusters up to 4,000.
    pub samples: Option<usize>,
    /// The components of kernel PCA. By default as many as clusters.
    pub components: Option<usize>,
    /// Whether each column is first divided by its standard deviation, for columns in different
    /// units.
    pub standardises: bool,
    /// A positive weight for each point, for exact kernel k-means.
    pub weights: Option<Vec<f32>>,
    /// The most by which kernel learning's clusters differ in size. By default a fifth of their
    /// mean.
    pub balance: Option<usize>,
    /// Starts of k-means, of which the best is kept. By default ten for small jobs, and one for
    /// large.
    pub starts: Option<usize>,
    /// k-means stops when a round lowers its objective by less than this share; with 0, when no
    /// point moves, or after 1,000 rounds. By default a millionth, or 1e-4 if features are not kept
    /// in memory.
    pub tolerance: Option<f64>,
    /// Bytes for the kernel matrix or the features. Larger ones are computed again as they are
    /// needed.
    pub memory: usize,
    /// Seed of every random choice.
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

    /// Whether the kernel takes only values that are not negative.
    pub fn is_for_histograms(&self) -> bool {
        self.kernel.is_some_and(|kernel| kernel.with_sigma(1.0).is_for_histograms())
    }

    /// Refuses values past a limit, and options that the method has no use for.
    pub fn check(&self) -> Result<(), Error> {
        use Method::*;
        let is = |methods: &[Method]| self.method.is_some_and(|method| methods.contains(&method));
        let has_kernel = self.method.is_none_or(Method::has_kernel);
        let is_count =
            |count: Option<usize>| count.is_none_or(|count| (1..=MAX_SAMPLES).contains(&count));
        let has_width = is(&[Spectral, NystromSpectral])
            || matches!(
                self.kernel,
                None | Some(KernelChoice::Gaussian | KernelChoice::Polynomial { .. })
            );
        let faults = [
            (
                !has_kernel && (self.kernel.is_some() || self.sigma.is_some()),
                "this method takes no kernel",
            ),
            (
                self.sigma.is_some_and(|sigma| !(1e-15..=1e15).contains(&sigma)),
                "sigma must be from 1e-15 to 1e15",
            ),
            (self.sigma.is_some() && !has_width, "this kernel has no sigma"),
            (
                matches!(self.kernel, Some(KernelChoice::Polynomial { degree: 0 | 11.. })),
                "the degree must be from 1 to 10",
            ),
            (
                is(&[Fourier])
                    && self.kernel.is_some_and(|kernel| kernel != KernelChoice::Gaussian),
                "Fourier features exist only for the Gaussian kernel; Nyström takes any",
            ),
            (
                !is_count(self.samples) || !is_count(self.components) || !is_count(self.starts),
                "samples, components and starts must be from 1 to 10,000",
            ),
            (
                self.samples.is_some()
                    && is(&[KMeans, KernelKMeans, Spectral, KernelLearning, Diffusion]),
                "this method takes no samples",
            ),
            (self.standardises && self.is_for_histograms(), "histograms cannot be standardised"),
            (self.components.is_some() && !is(&[KernelPca]), "only kernel PCA takes components"),
            (
                self.weights.is_some() && self.method.is_some() && !is(&[KernelKMeans]),
                "only exact kernel k-means takes weights",
            ),
            (
                self.balance.is_some() && !is(&[KernelLearning]),
                "only kernel learning takes a balance",
            ),
            (
                self.tolerance.is_some_and(|share| !(0.0..1.0).contains(&share)),
                "the tolerance must be from 0 to under 1",
            ),
        ];
        faults
            .into_iter()
            .find(|&(is_wrong, _)| is_wrong)
            .map_or(Ok(()), |(_, fault)| Err(Error::Option(fault)))
    }

    pub(crate) fn samples_for(&self, clusters: usize) -> usize {
        self.samples.unwrap_or((2 * clusters).clamp(500, 4000))
    }

    /// For a job of about this many operations a round.
    pub(crate) fn starts_for(&self, work: usize) -> usize {
        self.starts.unwrap_or((400_000_000 / work.max(1)).clamp(1, 10))
    }

    pub(crate) fn require_memory(&self, floats: usize, advice: &'static str) -> Result<(), Error> {
        let (needed, allowed) = (floats.saturating_mul(size_of::<f32>()), self.memory);
        if needed <= allowed { Ok(()) } else { Err(Error::Memory { needed, allowed, advice }) }
    }

    /// For what cannot be done in blocks. It gets its room even under a tight limit.
    pub(crate) fn require_room(&self, floats: usize, advice: &'static str) -> Result<(), Error> {
        Self { memory: self.memory.max(Self::default().memory), ..Self::default() }
            .require_memory(floats, advice)
    }

    pub(crate) fn fits(&self, floats: usize) -> bool {
        self.require_memory(floats, "").is_ok()
    }
}
