//! The embeddings of a job's examples, about their centre.

use covarium_core::classifier::{length, recentre};

use crate::base::error::Error;
use crate::data::folds::{ByFold, Folds};
use crate::data::outliers::Outlier;
use crate::describe::describer::Describer;
use crate::describe::observations::Observations;
use crate::describe::observer::Observer;
use crate::heads::calibration::{KNOWN_SHARE, quantile, worst};
use crate::heads::independence::independent_frames;
use crate::heads::job::Job;

/// By this factor, a known frame's embedding may be longer than any training frame's.
const LENGTH_STRETCH: f32 = 1.25;

/// An embedding for each example, under each fold's describer.
pub type Rows = ByFold<Vec<Vec<i16>>>;

pub struct Embeddings {
    /// One for each of the folds' examples, with the centre subtracted.
    pub rows: Rows,
    /// The embeddings' mean, or the centre of a classifier that is kept.
    pub centres: ByFold<Vec<i16>>,
    /// The least contrast among the frames.
    pub min_contrast: u16,
}

impl Embeddings {
    pub fn new(job: &Job) -> Result<Self, Error> {
        let described = job.observer.map_cells(job.folds.cells, embedder(job), job.progress)?;
        let rows = by_fold(job, described.values);
        let centres = match job.kept {
            Some(kept) => ByFold::shared(kept.cdl.centre.iter().collect()),
            None => rows.map(|rows| mean(rows)),
        };
        Ok(Self { rows: recentred(rows, &centres), centres, min_contrast: described.min_contrast })
    }

    /// The embeddings of other examples about the same centre, as many cells of each as the job has.
    pub fn of_examples(&self, job: &Job, observer: &Observer) -> Result<Rows, Error> {
        let described = observer.map_cells(job.folds.cells, embedder(job), job.progress)?;
        Ok(recentred(by_fold(job, described.values), &self.centres))
    }

    /// The embeddings of `count` made-up frames about the same centre.
    pub fn of_outliers(&self, job: &Job, kind: Outlier, count: usize) -> Result<Rows, Error> {
        Ok(recentred(by_fold(job, job.map_outliers(kind, count, embedder(job))?), &self.centres))
    }

    /// How many independent frames the training frames are worth.
    pub fn independent_frames(&self, job: &Job) -> f32 {
        let rows = self.rows.of_final_fit();
        independent_frames(&job.observer.set, |example| &rows[example * job.folds.cells][..])
    }

    /// The length that the embeddings of known frames stay within.
    pub fn max_known_length(&self, folds: &Folds) -> f32 {
        let lengths = Vec::from_iter(self.rows.of_final_fit().iter().map(|row| length(row)));
        let longest_frame = worst(&folds.of_frames(&lengths));
        quantile(lengths, KNOWN_SHARE).unwrap_or(0.0).max(LENGTH_STRETCH * longest_frame).max(1.0)
    }
}

/// A function from a cell to its embedding under each of the job's describers.
fn embedder(job: &Job) -> impl Fn(&Observations, usize) -> Result<Vec<Vec<i16>>, Error> + Sync {
    |observations, cell| {
        let embed = |it: &Describer| Ok(it.embed(observations.describe(it.descriptor, cell)?));
        job.describers.iter().map(embed).collect()
    }
}

/// Sorts what an [`embedder`] gave for each example by the describer.
fn by_fold(job: &Job, of_examples: Vec<Vec<Vec<i16>>>) -> Rows {
    let mut rows = job.describers.map(|_| Vec::with_capacity(of_examples.len()));
    for embeddings in of_examples {
        rows.iter_mut().zip(embeddings).for_each(|(rows, embedding)| rows.push(embedding));
    }
    rows
}

fn recentred(mut rows: Rows, centres: &ByFold<Vec<i16>>) -> Rows {
    for (rows, centre) in rows.iter_mut().zip(centres.iter()) {
        rows.iter_mut().for_each(|row| recentre(row, centre.iter().copied()));
    }
    rows
}

fn mean(rows: &[Vec<i16>]) -> Vec<i16> {
    let mut sums = vec![0; rows[0].len()];
    for row in rows {
        sums.iter_mut().zip(row).for_each(|(sum, &entry)| *sum += i64::from(entry));
    }
    sums.iter().map(|sum| (sum / rows.len() as i64) as i16).collect()
}
