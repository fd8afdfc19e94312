//! A gallery's matrices in their stored form, and searches among them.

use covarium_core::classifier::{Effort, Gallery};
use covarium_core::model::Array;
use covarium_core::spd::{self, Matrix, Tolerance};
use rayon::prelude::*;

use super::folds::Folds;
use super::table::{OwnedTable, round};
use super::whitener::{Whitener, logarithm_point};
use crate::Error;

/// Held-out queries that are enough for the accuracy and the threshold.
const MOST_QUERIES: usize = 2000;
/// Larger matrices get fewer, as a query's time grows faster than their size.
const QUERY_VALUES: usize = 4_000_000;
/// The stored logarithms are good to well within their rounding.
const TOLERANCE: Tolerance = Tolerance { ignored: 1e-4, last_sweep: 3e-3 };

/// The contents of a [`Gallery`].
#[derive(Clone, Debug, Default)]
pub struct Entries {
    whitener: Vec<f32>,
    factors: Vec<i16>,
    factor_units: Vec<f32>,
    logarithms: OwnedTable,
    rounding: Vec<f32>,
    classes: Vec<u8>,
}

/// What a gallery says of a held-out matrix.
pub struct Answer {
    pub row: usize,
    pub class: usize,
    pub guess: usize,
    pub scores: Vec<f32>,
    pub distance: f32,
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
            let (unit, stored) = round::<i16>(&factor.upper().collect::<Vec<_>>(), i16::MAX.into());
            // The bound must hold for the matrix as it is stored, so the logarithm is taken of
            // that.
            factor.set_upper(stored.iter().map(|&value| f32::from(value) * unit));
            spd::invert_upper(&mut factor);
            Ok((unit, stored, logarithm_point(values, TOLERANCE)))
        };
        let whitener = whitener.upper();
        let mut entries = Self {
            whitener,
            classes: classes.iter().map(|&class| class as u8).collect(),
            ..Self::default()
        };
        for (unit, stored, point) in
            matrices.par_iter().map(store).collect::<Result<Vec<_>, Error>>()?
        {
            entries.factors.extend(stored);
            entries.factor_units.push(unit);
            entries.rounding.push(entries.logarithms.push_point(&point));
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

    /// Searches for a fold's matrices. `holds_them` says that the entries are `matrices`
    /// themselves, so that the fold's own must be left out.
    pub fn answer(
        &self,
        matrices: &[Vec<f32>],
        folds: &Folds,
        fold: usize,
        holds_them: bool,
    ) -> Vec<Answer> {
        let (gallery, held_out) =
            (self.gallery(1.0, Effort::default()), folds.held_out(fold).collect::<Vec<_>>());
        let search = |&row: &usize| {
            let mut values = matrices[row].clone();
            let mut matrix = Matrix::new(&mut values);
            let mut memory = vec![0; Gallery::words(matrix.order(), gallery.entries())];
            let mut query = gallery.query(&mut matrix, &mut memory);
            if holds_them {
                held_out.iter().for_each(|&entry| query.exclude(entry));
            }
            let mut scores = vec![0.0; folds.class_count];
            query.score_classes(&mut scores);
            let nearest = query.nearest()?;
            Some(Answer {
                row,
                class: folds.classes[row],
                guess: self.classes[nearest.entry].into(),
                scores,
                distance: nearest.distance,
                visited: nearest.visited,
            })
        };
        held_out
            .par_iter()
            .step_by(matrices.len().div_ceil(MOST_QUERIES.min(QUERY_VALUES / matrices[0].len())))
            .filter_map(search)
            .collect()
    }
}
