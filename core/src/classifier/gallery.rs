//! Exact nearest neighbour under the affine-invariant Riemannian metric (AIRM).
//!
//! An AIRM distance costs an eigendecomposition, a log-Euclidean one a dot product. The
//! log-Euclidean distance is a lower bound of the AIRM distance, and a close one near the identity.
//! Whitening by the gallery's mean moves all matrices there, and changes no AIRM distance. So the
//! search visits entries in order of their bounds, and stops when a bound exceeds the best distance
//! found: usually after one or two entries.

use serde::{Deserialize, Serialize};

use super::Verdict;
use super::embedding::{self, EMBEDDING_UNIT, Table, recentre};
use crate::base::memory::{Buffer, assert_room};
use crate::base::slices::Slice;
use crate::spd::{self, Matrix, Spectrum, Tolerance, triangle_len};
use crate::stored::{Array, ModelError, Piece, require, require_floats, require_positive};

/// How exactly the logarithm of a query is computed, for the lower bounds.
const BOUND_TOLERANCE: Tolerance = Tolerance { ignored: 1e-3, last_sweep: 0.01 };
/// How exactly an AIRM distance is computed. This can be loose, as eigenvalues are off by only the
/// square of the rows' cosines.
const DISTANCE_TOLERANCE: Tolerance = Tolerance { ignored: 2e-3, last_sweep: 0.03 };
/// The error allowed for in each entry of the query's logarithm, from Jacobi and from rounding.
const ENTRY_ERROR: f32 = BOUND_TOLERANCE.ignored + 0.5 / EMBEDDING_UNIT;

/// Labelled matrices. Each is stored whitened, as `G = W^T A W`, in two forms.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Gallery<'a> {
    /// The upper triangle of `W`, row after row.
    #[serde(borrow)]
    pub whitener: Array<'a, f32>,
    /// For each entry, the upper triangle of a multiple of the inverse of `G`'s Cholesky factor.
    #[serde(borrow)]
    pub factors: Array<'a, i16>,
    /// For each entry, the real value of an integer 1 in its factor.
    #[serde(borrow)]
    pub factor_units: Array<'a, f32>,
    /// For each entry, `log G` as a point.
    #[serde(borrow)]
    pub logarithms: Table<'a>,
    /// For each entry, how far that point lies from the true `log G`.
    #[serde(borrow)]
    pub rounding: Array<'a, f32>,
    /// For each entry, its class.
    #[serde(borrow)]
    pub classes: Array<'a, u8>,
    /// A class's log-probability falls by this for each unit of distance to its nearest entry.
    pub inverse_temperature: f32,
    /// The work that searches took on held-out training frames. Only estimates of cost use it.
    pub effort: Effort,
}

/// How many AIRM distances a search computes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Effort {
    /// The mean number.
    pub mean: f32,
    /// The largest number.
    pub most: u16,
}

/// An entry of a gallery, found for a query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// The entry's index in the gallery.
    pub entry: usize,
    /// The entry's AIRM distance from the query.
    pub distance: f32,
    /// The number of AIRM distances that the search took.
    pub visited: usize,
}

impl<'a> Gallery<'a> {
    /// The number of entries.
    pub const fn entries(&self) -> usize {
        self.classes.len()
    }

    pub(super) fn check(&self, order: usize, classes: usize) -> Result<(), ModelError> {
        let entries = self.entries();
        let len = triangle_len(order);
        require_floats(self.whitener, len, Piece::Classifier)?;
        require(self.factors.len() == entries * len, Piece::Classifier)?;
        require(self.classes.iter().all(|class| usize::from(class) < classes), Piece::Classifier)?;
        require_floats(self.factor_units, entries, Piece::Classifier)?;
        require_floats(self.rounding, entries, Piece::Classifier)?;
        require(self.logarithms.is_valid(entries, len), Piece::Classifier)?;
        require_positive(self.effort.mean, Piece::Classifier)?;
        require_positive(self.inverse_temperature, Piece::Classifier)
    }

    const fn layout(order: usize, entries: usize) -> (Buffer<f32>, Buffer<i16>) {
        (
            Buffer::new(order * order + spd::scratch_len(order) + entries),
            Buffer::new(triangle_len(order)),
        )
    }

    /// The memory that a [`Query`] needs.
    pub const fn words(order: usize, entries: usize) -> usize {
        let (floats, embedding) = Self::layout(order, entries);
        floats.words() + embedding.words()
    }

    /// Prepares to search for `matrix`, and overwrites it. The gallery's matrices must be of the
    /// same order.
    ///
    /// # Panics
    ///
    /// If `memory` has fewer than [`words`](Self::words) words.
    pub fn query<'q, 'm>(
        &'q self,
        matrix: &'q mut Matrix<'m>,
        memory: &'q mut [u64],
    ) -> Query<'q, 'm> {
        assert_room("memory", memory, Self::words(matrix.order(), self.entries()));
        self.start_query(matrix, memory)
    }

    /// [`query`](Self::query), for memory that is known to be large enough.
    fn start_query<'q, 'm>(
        &'q self,
        matrix: &'q mut Matrix<'m>,
        mut memory: &'q mut [u64],
    ) -> Query<'q, 'm> {
        let order = matrix.order();
        let (floats, embedding) = Self::layout(order, self.entries());
        let (spare, floats) = floats.take(&mut memory).cut_mut(order * order);
        let (scratch, bounds) = floats.cut_mut(spd::scratch_len(order));
        let mut spare = Matrix::with_order(spare, order);
        let embedding = embedding.take(&mut memory);

        // A regularised matrix fails only if the model's numbers are nonsense, and the factor is
        // usable even then.
        let _ = spd::cholesky(matrix);
        matrix.postmultiply_upper(self.whitener, scratch);
        spare.values_mut().copy_in(matrix.values());
        embedding::embed(&mut spare, BOUND_TOLERANCE, scratch, embedding);
        recentre(embedding, core::iter::repeat(0));

        let own_error = ENTRY_ERROR * order as f32;
        for ((bound, distance), rounding) in
            bounds.iter_mut().zip(self.logarithms.distances(embedding)).zip(self.rounding.iter())
        {
            *bound = distance - rounding - own_error;
        }
        Query { gallery: self, factor: matrix, spare, scratch, bounds }
    }

    #[inline(never)]
    pub(super) fn classify(
        &self,
        matrix: &mut Matrix,
        memory: &mut [u64],
        scores: &mut [f32],
    ) -> Verdict {
        let query = self.start_query(matrix, memory);
        query.write_scores(scores);
        let nearest = query.nearest();
        Verdict {
            class: nearest.map(|nearest| self.classes.at(nearest.entry).into()),
            distance: nearest.map_or(0.0, |nearest| nearest.distance),
            ..Verdict::default()
        }
    }
}

/// A matrix that is being looked up in a [`Gallery`].
#[derive(Debug)]
pub struct Query<'q, 'm> {
    gallery: &'q Gallery<'q>,
    /// The whitened query's Cholesky factor.
    factor: &'q Matrix<'m>,
    spare: Matrix<'q>,
    scratch: &'q mut [f32],
    /// A lower bound of each entry's distance. It is infinite for an entry that has been visited or
    /// excluded.
    bounds: &'q mut [f32],
}

impl Query<'_, '_> {
    /// Leaves an entry out of the search, as cross-validation must.
    pub fn exclude(&mut self, entry: usize) {
        self.bounds.put(entry, f32::INFINITY);
    }

    /// Writes each class's log-probability, up to a constant. These come from the lower bounds,
    /// which cost nothing more and are close enough for a confidence.
    ///
    /// # Panics
    ///
    /// If `scores` has no room for one of the gallery's classes.
    pub fn score_classes(&self, scores: &mut [f32]) {
        let last_class = self.gallery.classes.iter().max();
        assert_room("scores", scores, last_class.map_or(0, |class| usize::from(class) + 1));
        self.write_scores(scores);
    }

    /// [`score_classes`](Self::score_classes), for scores that are known to be long enough.
    fn write_scores(&self, scores: &mut [f32]) {
        scores.fill(f32::MIN);
        for (class, bound) in self.gallery.classes.iter().zip(&*self.bounds) {
            scores.put(
                class.into(),
                scores.at(class.into()).max(-self.gallery.inverse_temperature * bound),
            );
        }
    }

    /// The AIRM distance to one entry.
    pub fn distance(&mut self, entry: usize) -> f32 {
        let unit = self.gallery.factor_units.at(entry);
        let stored = self.gallery.factors.row(entry, triangle_len(self.factor.order()));
        self.spare.set_upper(stored.iter().map(|value| f32::from(value) * unit));
        self.spare.premultiply_upper(self.factor);
        Spectrum::decompose(&mut self.spare, self.scratch, DISTANCE_TOLERANCE)
            .distance_from_identity()
    }

    /// The nearest entry, or the first of several equally near. `None` if all are excluded.
    pub fn nearest(mut self) -> Option<Neighbour> {
        let mut best = Neighbour { entry: 0, distance: f32::MAX, visited: 0 };
        loop {
            let least = |least: (usize, f32), (entry, &bound): (usize, &f32)| {
                if bound < least.1 { (entry, bound) } else { least }
            };
            let (entry, bound) = self.bounds.iter().enumerate().fold((0, f32::INFINITY), least);
            if bound > best.distance {
                return (best.visited > 0).then_some(best);
            }
            self.exclude(entry);
            let distance = self.distance(entry);
            best.visited += 1;
            if (distance, entry) < (best.distance, best.entry) {
                best = Neighbour { entry, distance, ..best };
            }
        }
    }
}
