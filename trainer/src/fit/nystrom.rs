//! Fitting a Nyström map, and putting its kernel into the device's form: a projection and a curve.

use covarium_cluster::{Kernel, Options, kmeans, nystrom_basis};
use covarium_core::map::{Nystrom, Scaling};
use faer::Mat;

use super::map::{FittedDescriptor, Pool};
use super::table::round;
use crate::{Error, Landmarks, NystromKernel, Recipe};

/// The range of the projection that the curve covers.
const SPAN: i32 = Nystrom::CURVE_LEN as i32 * Nystrom::CURVE_STEP;
/// Over that range the Gaussian's exponent falls to minus this, where it is 0.2% of its peak.
const GAUSSIAN_RANGE: f64 = 6.0;
/// And the polynomial's `x . y / sigma^2` goes this far either side of zero.
const POLYNOMIAL_RANGE: f64 = 1.5;
const DEGREE: i32 = 3;
/// Directions with a smaller share of the largest eigenvalue would hold only the curve's rounding.
const CUT_OFF: f64 = 2e-5;

pub(super) fn fit(
    fitted: &mut FittedDescriptor,
    pool: &Pool,
    bandwidths: &[f32],
    recipe: &Recipe,
) -> Result<(), Error> {
    let span = f64::from(SPAN);
    let (kernel, sigma, origin) = match recipe.kernel {
        NystromKernel::Rbf => {
            let sigma = (span / (2.0 * GAUSSIAN_RANGE)).sqrt();
            (Kernel::Gaussian { sigma }, sigma, 0)
        }
        NystromKernel::Polynomial => {
            let sigma = (span / (2.0 * POLYNOMIAL_RANGE)).sqrt();
            (Kernel::Polynomial { sigma, degree: DEGREE }, sigma, SPAN / 2)
        }
    };
    fitted.scale(pool, bandwidths, sigma as f32);
    let landmarks = landmarks(fitted, pool, recipe)?;

    for landmark in landmarks.row_iter() {
        let values = (0..landmark.ncols()).map(|feature| landmark[feature] as i16);
        match recipe.kernel {
            // |x - l|^2 = -2 l . x + |x|^2 + |l|^2
            NystromKernel::Rbf => {
                fitted.weights.extend(
                    values.clone().map(|value| -2 * value).chain([Nystrom::SQUARE_SPLIT as i16, 1]),
                );
                fitted.biases.push(values.map(|value| i32::from(value).pow(2)).sum());
            }
            NystromKernel::Polynomial => {
                fitted.weights.extend(values.chain([0, 0]));
                fitted.biases.push(origin);
            }
        }
    }

    let middle_of =
        |entry: i32| f64::from(entry * Nystrom::CURVE_STEP + Nystrom::CURVE_STEP / 2 - origin);
    let curve: Vec<_> = (0..Nystrom::CURVE_LEN as i32)
        .map(|entry| kernel.profile(middle_of(entry)) as f32)
        .collect();
    let step;
    (step, fitted.curve) = round(&curve, Nystrom::AMPLITUDE.into());
    let basis = nystrom_basis(landmarks.as_ref(), kernel, recipe.dim, CUT_OFF)?;
    fitted.basis = basis.row_iter().flat_map(|row| row.iter().map(|value| value * step)).collect();
    Ok(())
}

/// In the scaled features' integer units.
fn landmarks(fitted: &FittedDescriptor, pool: &Pool, recipe: &Recipe) -> Result<Mat<f32>, Error> {
    let (count, limit) = (recipe.landmark_count(), f32::from(Nystrom::INPUT_LIMIT));
    let scaled = Mat::from_fn(pool.0.nrows(), pool.0.ncols(), |row, feature| {
        let gain = f32::from(fitted.gains[feature]) / f32::from(Scaling::UNIT_GAIN);
        ((pool.0[(row, feature)] - f32::from(fitted.centres[feature])) * gain).clamp(-limit, limit)
    });
    let chosen = match recipe.landmark_choice {
        // The pool is already a random sample.
        Landmarks::Random => scaled.subrows(0, count).to_owned(),
        Landmarks::Kmeans => kmeans(&scaled.as_ref(), count, &Options::one_start(recipe.seed))?
            .centres
            .matrix()
            .to_owned(),
    };
    Ok(chosen.map(|value| value.round()))
}
