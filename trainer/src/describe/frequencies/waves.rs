//! A Fourier map in a model's integers, and in the units that it is fitted in.

use std::f32::consts::{PI, TAU};

use covarium_core::map::fourier::TURN;
use faer::Mat;

const RADIANS_PER_STEP: f32 = TAU / TURN as f32;

/// Where a feature lies and how far it varies, in its own integer units.
#[derive(Clone, Copy, Debug)]
pub struct Unit {
    pub mean: f32,
    pub deviation: f32,
}

/// A Fourier map as a model stores it.
#[derive(Clone, Debug)]
pub struct Waves {
    /// A row for each dimension of the map.
    pub frequencies: Vec<i16>,
    pub phases: Vec<i32>,
}

impl Waves {
    /// A column for each dimension: its frequencies in radians for each deviation of a feature, and
    /// last its phase at the features' mean, from -π to π.
    pub(super) fn standardised(&self, units: &[Unit]) -> Mat<f32> {
        let mut map = Mat::zeros(units.len() + 1, self.phases.len());
        for (wave, frequencies) in self.frequencies.chunks(units.len()).enumerate() {
            let mut phase = RADIANS_PER_STEP * self.phases[wave] as f32;
            for (feature, (&frequency, unit)) in frequencies.iter().zip(units).enumerate() {
                let radians = RADIANS_PER_STEP * f32::from(frequency);
                map[(feature, wave)] = radians * unit.deviation;
                phase += radians * unit.mean;
            }
            map[(units.len(), wave)] = (phase + PI).rem_euclid(TAU) - PI;
        }
        map
    }

    /// The inverse of [`standardised`](Self::standardised), but for rounding.
    pub(super) fn from_standardised(map: &Mat<f32>, units: &[Unit]) -> Self {
        let mut waves = Self { frequencies: Vec::new(), phases: Vec::new() };
        for wave in map.col_iter() {
            let mut phase = wave[units.len()] / RADIANS_PER_STEP;
            for (radians, unit) in wave.iter().zip(units) {
                let frequency = (radians / unit.deviation / RADIANS_PER_STEP).round() as i16;
                waves.frequencies.push(frequency);
                phase -= f32::from(frequency) * unit.mean;
            }
            waves.phases.push((phase.round() as i32).rem_euclid(TURN));
        }
        waves
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_give_a_sample_the_same_angle() {
        let units = [Unit { mean: 90.0, deviation: 12.0 }, Unit { mean: -4.0, deviation: 30.0 }];
        let waves = Waves { frequencies: vec![700, -250], phases: vec![40_000] };
        let map = waves.standardised(&units);
        // One deviation above the first mean, and two below the second.
        let stored = RADIANS_PER_STEP * (40_000.0 + 700.0 * 102.0 - 250.0 * -64.0);
        let fitted = map[(0, 0)] - 2.0 * map[(1, 0)] + map[(2, 0)];
        assert!(((stored - fitted).cos() - 1.0).abs() < 1e-6);
        let restored = Waves::from_standardised(&map, &units);
        assert_eq!((restored.frequencies, restored.phases), (waves.frequencies, waves.phases));
    }
}
