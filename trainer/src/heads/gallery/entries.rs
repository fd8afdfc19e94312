//! A gallery's matrices in their stored form, and searches among them.

use covarium_core::classifier::{Effort, Gallery};
use covarium_core::model::Array;
use covarium_core::spd::{self, Matrix, Tolerance};
use rayon::prelude::*;

use crate::base::error::Error;
use crate::data::folds::Folds;
use crate::describe::rounding::round;
use crate::describe::whitener::{Whitener, logarithm_point};
use crate::heads::calibration::Scored;
use crate::heads::table::OwnedTable;

/// This many held-out queries, over all folds, are enough for the accuracy and the threshold.
const MAX_QUERIES: usize = 2000;
/// Larger matrices get fewer queries, as a query's time grows faster than their size.
const MAX_QUERY_VALUES: usize = 4_000_000;
/// The stored logarithms are good to well within their rounding.
const TOLERANCE: Tolerance = Tolerance { ignored: 1e-4, last_sweep: 3e-3 };

/// The arrays of a [`Gallery`].
#[derive(Clone, Debug, Default)]
pub struct Entries {
    whitener: Vec<f32>,
    factors: Vec<i16>,
    factor_units: Vec<f32>,
    logarithms: OwnedTable,
    rounding: Vec<f32>,
    classes: Vec<u8>,
}

/// The search for one held-out matrix.
pub struct Search {
    pub scored: Scored,
    /// The distance to the nearest entry.
    pub distance: f32,
    /// The entries whose AIRM distance had to be taken.
    pub visited: usize,
}

impl Entries {
    pub fn new(
        whitener: &Whitener,
        matrices: &[Vec<f32>],
        classes: &[usize],
    ) -> Result<Self, Error> {
        let store = |matrix: &Vec<f32>| {
            let mut values = whitener.factor(matrix)?;
            let mut factor = Matrix::new(&mut values);
            spd::invert_upper(&mut factor);
            let (unit, stored) = round::<i16>(&Vec::from_iter(factor.upper()), i16::MAX.into());
            // The search's bound must hold for the matrix as it is stored, so the logarithm is
            // taken of that.
            factor.set_upper(stored.iter().map(|&value| f32::from(value) * unit));
            spd::invert_upper(&mut factor);
            Ok((unit, stored, logarithm_point(values, TOLERANCE)))
        };
        let stored: Vec<_> = matrices.par_iter().map(store).collect::<Result<_, Error>>()?;
        let mut entries = Self {
            whitener: whitener.upper(),
            classes: classes.iter().map(|&class| class as u8).collect(),
            ..Self::default()
        };
        for (unit, factor, logarithm) in stored {
            entries.factors.extend(factor);
            entries.factor_units.push(unit);
            entries.rounding.push(entries.logarithms.push_point(&logarithm));
        }
        Ok(entries)
    }

    pub fn gallery(&self, inverse_temperature: f32, effort: Effort) -> Gallery<'_> {
        Gallery {
            whitener: Array::new(&self.whitener),
            factors: Array::new(&self.factors),
            factor_units: Array::new(&self.factor_units),
            logarithms: self.logarithms.table(),
            rounding: Array::new(&self.rounding),
            classes: Array::new(&self.classes),
            inverse_temperature,
            effort,
        }
    }

    /// The AIRM distance from a matrix to the nearest entry.
    pub fn distance_to(&self, mut matrix: Vec<f32>) -> f32 {
        let gallery = self.gallery(1.0, Effort::default());
        let mut matrix = Matrix::new(&mut matrix);
        let mut memory = vec![0; Gallery::words(matrix.order(), gallery.entries())];
        gallery.query(&mut matrix, &mut memory).nearest().map_or(f32::MAX, |it| it.distance)
    }

    /// Searches for the matrices that a fold holds out, among all but the `excluded` entries.
    pub fn search_fold(
        &self,
        matrices: &[Vec<f32>],
        folds: &Folds,
        fold: usize,
        excluded: &[usize],
    ) -> Vec<Search> {
        let gallery = self.gallery(1.0, Effort::default());
        let search = |example: usize| {
            let mut values = matrices[example].clone();
            let mut matrix = Matrix::new(&mut values);
            let mut memory = vec![0; Gallery::words(matrix.order(), gallery.entries())];
            let mut query = gallery.query(&mut matrix, &mut memory);
            excluded.iter().for_each(|&entry| query.exclude(entry));
            let mut scores = vec![0.0; folds.class_count];
            query.score_classes(&mut scores);
            let nearest = query.nearest()?;
            // The exact search overrules the scores' near ties.
            let guess = self.classes[nearest.entry].into();
            let scored = Scored { guess, ..Scored::new(example, folds, scores) };
            Some(Search { scored, distance: nearest.distance, visited: nearest.visited })
        };
        let queries = MAX_QUERIES.min(MAX_QUERY_VALUES / matrices[0].len());
        let step = matrices.len().div_ceil(queries);
        folds.held_out(fold).into_par_iter().step_by(step).filter_map(search).collect()
    }
}
