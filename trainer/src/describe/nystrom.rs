//! Fitting a Nyström map, and putting its kernel into the device's form: a projection and a curve.

use covarium_cluster::{Kernel, Options, kmeans, nystrom_basis};
use covarium_core::map::{Nystrom, Projection, Scaling};
use covarium_core::model::Array;
use faer::Mat;

use super::pool::{FittedScaling, Pool};
use super::rounding::round;
use super::settings::{DescriptorSettings, Landmarks, NystromKernel};
use crate::base::error::Error;

/// The range of the projection that the curve covers.
const CURVE_RANGE: i32 = Nystrom::CURVE_LEN as i32 * Nystrom::CURVE_STEP;
/// Over that range the Gaussian's exponent falls to minus this, where it is 0.2% of its peak.
const GAUSSIAN_RANGE: f64 = 6.0;
/// Over that range the polynomial's `x . y / sigma^2` goes this far either side of zero.
const POLYNOMIAL_RANGE: f64 = 1.5;
const POLYNOMIAL_DEGREE: i32 = 3;
/// Directions with a smaller share of the largest eigenvalue would hold only the curve's rounding.
const MIN_EIGENVALUE_SHARE: f64 = 2e-5;

/// The contents of a [`Nystrom`] map.
#[derive(Clone, Debug)]
pub struct FittedNystrom {
    scaling: FittedScaling,
    weights: Vec<i16>,
    biases: Vec<i32>,
    curve: Vec<i16>,
    basis: Vec<f32>,
}

impl FittedNystrom {
    pub fn fit(
        pool: &Pool,
        bandwidths: &[f32],
        settings: &DescriptorSettings,
        seed: u64,
    ) -> Result<Self, Error> {
        let sigma_for = |range: f64| (f64::from(CURVE_RANGE) / (2.0 * range)).sqrt();
        // The origin is where on the curve the kernel's argument is zero.
        let (kernel, sigma, origin) = match settings.kernel {
            NystromKernel::Rbf => {
                let sigma = sigma_for(GAUSSIAN_RANGE);
                (Kernel::Gaussian { sigma }, sigma, 0)
            }
            NystromKernel::Polynomial => {
                let sigma = sigma_for(POLYNOMIAL_RANGE);
                (Kernel::Polynomial { sigma, degree: POLYNOMIAL_DEGREE }, sigma, CURVE_RANGE / 2)
            }
        };
        let scaling = pool.scaling(bandwidths, sigma as f32);
        let landmarks = pick_landmarks(pool, &scaling, settings, seed)?;

        let mut weights = Vec::new();
        let mut biases = Vec::new();
        for landmark in landmarks.row_iter() {
            let values = (0..landmark.ncols()).map(|feature| landmark[feature] as i16);
            match settings.kernel {
                // |x - l|^2 = -2 l . x + |x|^2 + |l|^2
                NystromKernel::Rbf => {
                    weights.extend(values.clone().map(|value| -2 * value));
                    weights.extend([Nystrom::SQUARE_SPLIT as i16, 1]);
                    biases.push(values.map(|value| i32::from(value).pow(2)).sum());
                }
                NystromKernel::Polynomial => {
                    weights.extend(values.chain([0, 0]));
                    biases.push(origin);
                }
            }
        }

        let middle_of =
            |entry: i32| f64::from(entry * Nystrom::CURVE_STEP + Nystrom::CURVE_STEP / 2 - origin);
        let entries = 0..Nystrom::CURVE_LEN as i32;
        let curve = Vec::from_iter(entries.map(|entry| kernel.profile(middle_of(entry)) as f32));
        let (step, curve) = round(&curve, Nystrom::AMPLITUDE.into());
        let basis = nystrom_basis(landmarks.as_ref(), kernel, settings.dim, MIN_EIGENVALUE_SHARE)?;
        let basis = basis.row_iter().flat_map(|row| row.iter().map(|value| value * step)).collect();
        Ok(Self { scaling, weights, biases, curve, basis })
    }

    pub fn map(&self) -> Nystrom<'_> {
        Nystrom {
            scaling: self.scaling.scaling(),
            projection: Projection {
                weights: Array::new(&self.weights),
                biases: Array::new(&self.biases),
            },
            curve: Array::new(&self.curve),
            basis: Array::new(&self.basis),
        }
    }
}

/// A row for each landmark, in the integer units of the scaled features.
fn pick_landmarks(
    pool: &Pool,
    scaling: &FittedScaling,
    settings: &DescriptorSettings,
    seed: u64,
) -> Result<Mat<f32>, Error> {
    let count = settings.landmark_count();
    let limit = f32::from(Nystrom::INPUT_LIMIT);
    let scaled = Mat::from_fn(pool.vectors.nrows(), pool.vectors.ncols(), |row, feature| {
        let gain = f32::from(scaling.gains[feature]) / f32::from(Scaling::UNIT_GAIN);
        let centred = pool.vectors[(row, feature)] - f32::from(scaling.centres[feature]);
        (centred * gain).clamp(-limit, limit)
    });
    let landmarks = match settings.landmark_choice {
        // The pool is already a random sample.
        Landmarks::Random => scaled.subrows(0, count).to_owned(),
        Landmarks::Kmeans => {
            let clusters = kmeans(&scaled.as_ref(), count, &Options::one_start(seed))?;
            // Centres are means, in which the features' small independent variations have averaged
            // out. A map of them is blind to those, so a landmark is a real vector of each group.
            let member = |group: usize| {
                clusters.labels.iter().position(|&label| label as usize == group).unwrap_or(group)
            };
            let members = Vec::from_iter((0..count).map(member));
            Mat::from_fn(count, scaled.ncols(), |row, feature| scaled[(members[row], feature)])
        }
    };
    Ok(landmarks.map(|value| value.round()))
}
