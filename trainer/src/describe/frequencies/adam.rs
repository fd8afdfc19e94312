//! Gradient descent by Adam with decoupled weight decay (Loshchilov and Hutter).

use faer::{Mat, MatRef, unzip, zip};

/// How much of the gradient's running mean, and of its running square, each step keeps.
const MEMORY: [f32; 2] = [0.9, 0.99];
const WEIGHT_DECAY: f32 = 0.05;
/// The share of the steps over which the rate rises to its peak.
const WARM_UP_SHARE: f32 = 0.08;

/// The share of its peak that the learning rate has. It rises briefly, and then falls to zero along
/// a cosine.
pub fn pace(step: usize, steps: usize) -> f32 {
    let progress = (step + 1) as f32 / steps as f32;
    let fall = (1.0 + (std::f32::consts::PI * progress).cos()) / 2.0;
    fall * (progress / WARM_UP_SHARE).min(1.0)
}

/// A matrix that is being fitted.
pub struct Adam {
    pub values: Mat<f32>,
    mean: Mat<f32>,
    square: Mat<f32>,
    steps: i32,
}

impl Adam {
    pub fn new(values: Mat<f32>) -> Self {
        let zeros = Mat::zeros(values.nrows(), values.ncols());
        Self { values, mean: zeros.clone(), square: zeros, steps: 0 }
    }

    pub fn step(&mut self, gradient: MatRef<f32>, rate: f32) {
        self.steps += 1;
        let [mean_gain, square_gain] = MEMORY.map(|memory| 1.0 / (1.0 - memory.powi(self.steps)));
        let kept = 1.0 - rate * WEIGHT_DECAY;
        zip!(&mut self.values, &mut self.mean, &mut self.square, gradient).for_each(
            |unzip!(value, mean, square, slope)| {
                *mean = slope + MEMORY[0] * (*mean - slope);
                *square = slope * slope + MEMORY[1] * (*square - slope * slope);
                let direction = mean_gain * *mean / ((square_gain * *square).sqrt() + 1e-8);
                *value = kept * *value - rate * direction;
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_the_bottom_of_a_bowl_however_steep() {
        let bottom = faer::mat![[0.5, -0.3f32]];
        let mut adam = Adam::new(Mat::zeros(1, 2));
        for step in 0..500 {
            let offset = &adam.values - &bottom;
            let gradient = faer::mat![[1e3 * offset[(0, 0)], 1e-3 * offset[(0, 1)]]];
            adam.step(gradient.as_ref(), 0.01 * pace(step, 500));
        }
        assert!((adam.values - bottom).norm_max() < 1e-2);
    }
}
