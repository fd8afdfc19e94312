//! Refusing options that are out of range or do not go together.

use super::method::Method;
use super::settings::Options;
use crate::base::error::Error;
use crate::base::limits::MAX_SAMPLES;
use crate::kernel::function::KernelChoice;

impl Options {
    /// Refuses values past a limit, and options that the method has no use for.
    pub fn check(&self) -> Result<(), Error> {
        use Method::*;
        let method_is =
            |methods: &[Method]| self.method.is_some_and(|method| methods.contains(&method));
        let is_in_range =
            |count: Option<usize>| count.is_none_or(|count| (1..=MAX_SAMPLES).contains(&count));
        let has_kernel = self.method.is_none_or(Method::has_kernel);
        let has_sigma = method_is(&[Spectral, NystromSpectral])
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
            (self.sigma.is_some() && !has_sigma, "this kernel has no sigma"),
            (
                matches!(self.kernel, Some(KernelChoice::Polynomial { degree: 0 | 11.. })),
                "the polynomial kernel's degree must be from 1 to 10",
            ),
            (
                method_is(&[Fourier])
                    && self.kernel.is_some_and(|kernel| kernel != KernelChoice::Gaussian),
                "Fourier features exist only for the Gaussian kernel; the Nyström method takes any kernel",
            ),
            (
                ![self.samples, self.components, self.starts].into_iter().all(is_in_range),
                "the numbers of samples, components and starts must be from 1 to 10,000",
            ),
            (
                self.samples.is_some()
                    && method_is(&[KMeans, KernelKMeans, Spectral, KernelLearning, Diffusion]),
                "this method takes no samples",
            ),
            (self.standardises && self.is_for_histograms(), "histograms cannot be standardised"),
            (
                self.components.is_some() && !method_is(&[KernelPca]),
                "only kernel PCA takes components",
            ),
            (
                self.weights.is_some() && self.method.is_some() && !method_is(&[KernelKMeans]),
                "only exact kernel k-means takes weights",
            ),
            (
                self.balance.is_some() && !method_is(&[KernelLearning]),
                "only kernel learning takes a balance",
            ),
            (
                self.tolerance.is_some_and(|share| !(0.0..1.0).contains(&share)),
                "the tolerance must be at least 0 and less than 1",
            ),
        ];
        let first_fault = faults.into_iter().find(|&(is_wrong, _)| is_wrong);
        first_fault.map_or(Ok(()), |(_, message)| Err(Error::Option(message)))
    }
}
