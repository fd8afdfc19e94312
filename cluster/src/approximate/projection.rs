//! Random projection of points to fewer dimensions.

use faer::Mat;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::size::check_size;
use crate::base::error::Error;
use crate::map::fourier::gaussian_rows;
use crate::numeric::orthonormal::orthonormalise;
use crate::points::blocks::map_blocks;
use crate::points::check::check_points;
use crate::points::dense::Points;
use crate::points::rows::Rows;

/// The Johnson-Lindenstrauss projection onto `width` random orthonormal directions, scaled so that
/// squared distances are kept on average. Their relative error has a standard deviation under
/// `sqrt(2 / width)`.
pub fn project(points: &dyn Rows, width: usize, seed: u64) -> Result<Points, Error> {
    check_points(points, false)?;
    check_size(width, points.width())?;
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let gaussian = gaussian_rows(width, points.width(), &mut rng)
        .matrix()
        .transpose()
        .map(|&value| f64::from(value));
    let scale = (points.width() as f64 / width as f64).sqrt();
    let directions = orthonormalise(gaussian, Mat::zeros(points.width(), 0).as_ref(), &mut rng)
        .map(|value| (value * scale) as f32);
    let blocks: Vec<_> =
        map_blocks(points, |_, block| block.times(directions.transpose()).values).collect();
    Ok(Points::new(blocks.concat(), width))
}
