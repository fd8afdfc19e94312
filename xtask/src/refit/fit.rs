//! Fitting the constants of a linear model to measurements.

use faer::linalg::solvers::SolveLstsq;
use faer::{Col, Mat};

/// One measurement, and how many times it includes each constant.
#[derive(Clone, Debug)]
pub struct Equation {
    pub counts: Vec<f64>,
    pub measured: f64,
}

impl Equation {
    pub fn estimate(&self, constants: &[f64]) -> f64 {
        self.counts.iter().zip(constants).map(|(count, constant)| count * constant).sum()
    }

    /// How far the estimate is above the measurement.
    pub fn excess(&self, constants: &[f64]) -> f64 {
        self.estimate(constants) - self.measured
    }
}

/// Non-negative constants that fit the equations, by ridge regression towards the `old` ones.
///
/// It minimises the sum of the squares of each equation's relative error and of `ridge` times each
/// constant's relative change. So constants that the equations cannot tell apart keep their ratio,
/// and one that no equation includes keeps its value. A constant that comes out negative is held at
/// zero, and the others are fitted again.
pub fn fit(equations: &[Equation], old: &[f64], ridge: f64) -> Vec<f64> {
    // The floor lets a constant grow again from zero.
    let scale = |constant: usize| old[constant].max(1.0);
    let mut free = Vec::from_iter(0..old.len());
    loop {
        // The unknowns are the free constants divided by their scales. There is a row for each
        // equation, and then one that holds each unknown near its old value.
        let rows = equations.len() + free.len();
        let matrix = Mat::from_fn(rows, free.len(), |row, column| match equations.get(row) {
            Some(it) => it.counts[free[column]] * scale(free[column]) / it.measured,
            None => ridge * f64::from(row - equations.len() == column),
        });
        let target = Col::from_fn(rows, |row| match row.checked_sub(equations.len()) {
            None => 1.0,
            Some(column) => ridge * old[free[column]] / scale(free[column]),
        });
        let solution = matrix.qr().solve_lstsq(&target);

        let negative = (0..free.len()).filter(|&column| solution[column] < 0.0);
        if let Some(column) = negative.min_by(|&a, &b| solution[a].total_cmp(&solution[b])) {
            free.remove(column);
            continue;
        }
        let mut constants = vec![0.0; old.len()];
        for (column, &constant) in free.iter().enumerate() {
            constants[constant] = solution[column] * scale(constant);
        }
        return constants;
    }
}

/// Moves fitted constants by multiples of `step`, until no estimate is less than `spare` above its
/// measurement. Every count must be 0 or 1.
///
/// The equations with the fewest constants are met first, and as closely as the step allows. So the
/// presets' small builds get tight bounds, whatever larger ones need.
pub fn upper_bound(equations: &[Equation], fitted: &[f64], spare: f64, step: f64) -> Vec<f64> {
    let uses = |&constant: &usize| equations.iter().filter(|it| it.counts[constant] > 0.0).count();
    let included =
        |it: &Equation| Vec::from_iter((0..fitted.len()).filter(|&at| it.counts[at] > 0.0));
    let mut in_order = Vec::from_iter(equations);
    in_order.sort_by_key(|equation| included(equation).len());
    let mut constants = Vec::from_iter(fitted.iter().map(|it| (it / step).round() * step));
    let mut is_settled = vec![false; fitted.len()];
    for equation in in_order {
        let included = included(equation);
        let change = ((spare - equation.excess(&constants)) / step).ceil() * step;
        let unsettled = included.iter().copied().filter(|&it| !is_settled[it]).max_by_key(uses);
        if let Some(constant) = unsettled {
            constants[constant] = (constants[constant] + change).max(0.0);
        } else if let Some(rarest) = included.iter().copied().min_by_key(uses) {
            constants[rarest] += change.max(0.0);
        }
        included.into_iter().for_each(|it| is_settled[it] = true);
    }
    constants
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// Measurements of these constants, each of which is off by up to the share `noise`.
    fn equations(truth: &[f64], noise: f64) -> Vec<Equation> {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let equation = |_| {
            let counts = truth.iter().map(|value| rng.random_range(0.0..1e4) / value.abs());
            let exact = Equation { counts: counts.collect(), measured: 0.0 };
            let measured = exact.estimate(truth) * (1.0 + noise * rng.random_range(-1.0..1.0));
            Equation { measured, ..exact }
        };
        (0..200).map(equation).collect()
    }

    fn assert_close(actual: &[f64], expected: &[f64], share: f64) {
        let is_close = |(a, e): (&f64, &f64)| (a - e).abs() <= share * e;
        assert!(actual.iter().zip(expected).all(is_close), "{actual:?} against {expected:?}");
    }

    #[test]
    fn constants_of_any_size_are_recovered_from_noisy_measurements() {
        let truth = [0.9, 14.0, 780.0, 33_000.0];
        let old = [1.8, 10.0, 1500.0, 20_000.0];
        assert_close(&fit(&equations(&truth, 0.0), &old, 1e-6), &truth, 1e-6);
        assert_close(&fit(&equations(&truth, 0.02), &old, 0.03), &truth, 0.02);
    }

    #[test]
    fn a_constant_grows_again_from_zero() {
        let truth = [5.0, 40.0];
        assert_close(&fit(&equations(&truth, 0.0), &[0.0, 40.0], 1e-4), &truth, 1e-3);
    }

    #[test]
    fn what_the_measurements_leave_open_stays_as_it_was() {
        // The first two always come together, and the third never.
        let equation = Equation { counts: vec![2.0, 2.0, 0.0], measured: 600.0 };
        assert_close(&fit(&[equation], &[100.0, 100.0, 7.0], 1e-3), &[150.0, 150.0, 7.0], 1e-4);
    }

    #[test]
    fn a_negative_constant_is_held_at_zero_and_the_rest_are_fitted_again() {
        // Without the bound, the solution is 100 and -20.
        let equations = [
            Equation { counts: vec![1.0, 0.0], measured: 100.0 },
            Equation { counts: vec![1.0, 1.0], measured: 80.0 },
        ];
        let best_alone = (1.0 / 100.0 + 1.0 / 80.0) / (1.0 / 1e4 + 1.0 / 6400.0);
        let fitted = fit(&equations, &[50.0, 50.0], 1e-6);
        assert_close(&fitted, &[best_alone, 0.0], 1e-6);
    }

    #[test]
    fn a_bound_is_tight_for_small_builds_though_parts_take_more_together() {
        let equations = [([1, 1, 1], 170), ([1, 0, 0], 100), ([1, 1, 0], 120), ([1, 0, 1], 130)]
            .map(|(counts, bytes)| Equation {
                counts: counts.map(f64::from).into(),
                measured: bytes.into(),
            });
        let bound = upper_bound(&equations, &[90.0, 30.0, 40.0], 5.0, 10.0);
        assert!(equations.iter().all(|equation| equation.excess(&bound) >= 5.0));
        assert_eq!(bound[0], 110.0);
    }
}
