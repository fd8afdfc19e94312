//! The list of clustering methods.

/// A way of clustering n points. `m` is `Options::samples`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// k-means on the points themselves. It has no kernel.
    KMeans,
    /// Exact kernel k-means, in time n². A kernel matrix that does not fit in memory is computed in
    /// blocks.
    KernelKMeans,
    /// Approximate kernel k-means, whose centres lie in the subspace of `m` random points, the
    /// landmarks.
    Nystrom,
    /// k-means on the cosines and sines of `m` random frequencies. Only for the Gaussian kernel.
    Fourier,
    /// Spectral clustering (Ng, Jordan and Weiss), with an n by n matrix in memory.
    Spectral,
    /// Spectral clustering on the Nyström approximation from `m` landmarks.
    NystromSpectral,
    /// k-means on the kernel's leading principal components. They are exact for up to `m` points.
    KernelPca,
    /// Learns a kernel on the nearest-neighbour graph together with balanced clusters.
    KernelLearning,
    /// k-means on the diffusion map of the nearest-neighbour graph of up to 20,000 points. It suits
    /// points of many dimensions. If the graph has many connected components, plain k-means is
    /// used.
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

    /// The method's name in text, such as `kernel-kmeans`.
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
