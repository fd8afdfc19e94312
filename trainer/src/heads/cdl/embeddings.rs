//! The embeddings of a job's examples, about their centre.

use covarium_core::classifier::{length, recentre};

use crate::base::error::Error;
use crate::data::folds::Folds;
use crate::data::outliers::Outlier;
use crate::describe::observer::Observer;
use crate::heads::calibration::{KNOWN_SHARE, quantile};
use crate::heads::independence::independent_frames;
use crate::heads::job::Job;

/// By this factor, a known frame's embedding may be longer than any training frame's.
const LENGTH_STRETCH: f32 = 1.25;

pub struct Embeddings {
    /// One for each of the folds' examples, with `centre` subtracted.
    pub rows: Vec<Vec<i16>>,
    /// The embeddings' mean, or the centre of a classifier that is kept.
    pub centre: Vec<i16>,
    /// The least contrast among the frames.
    pub min_contrast: u16,
    /// How many independent frames they are worth.
    pub independent_frames: f32,
}

impl Embeddings {
    pub fn new(job: &Job) -> Result<Self, Error> {
        let described = job.describer.embed_all(job.observer, job.folds.cells, job.progress)?;
        let mut rows = described.values;
        let centre = job.kept.map_or_else(|| mean(&rows), |kept| kept.cdl.centre.iter().collect());
        rows.iter_mut().for_each(|row| recentre(row, centre.iter().copied()));
        let first_cell = |example: usize| &rows[example * job.folds.cells][..];
        let independent_frames = independent_frames(&job.observer.set, first_cell);
        Ok(Self { rows, centre, min_contrast: described.min_contrast, independent_frames })
    }

    /// The embeddings of other examples about the same centre, as many cells of each as the job has.
    pub fn of_examples(&self, job: &Job, observer: &Observer) -> Result<Vec<Vec<i16>>, Error> {
        let rows = job.describer.embed_all(observer, job.folds.cells, job.progress)?.values;
        Ok(rows.into_iter().map(|row| self.recentred(row)).collect())
    }

    /// The embeddings of `count` made-up frames about the same centre.
    pub fn of_outliers(
        &self,
        job: &Job,
        kind: Outlier,
        count: usize,
    ) -> Result<Vec<Vec<i16>>, Error> {
        job.describe_outliers(kind, count, |matrix| self.recentred(job.describer.embed(matrix)))
    }

    fn recentred(&self, mut embedding: Vec<i16>) -> Vec<i16> {
        recentre(&mut embedding, self.centre.iter().copied());
        embedding
    }

    /// The length that the embeddings of known frames stay within.
    pub fn max_known_length(&self, folds: &Folds) -> f32 {
        let lengths = Vec::from_iter(self.rows.iter().map(|row| length(row)));
        let frames = lengths.iter().zip(&folds.is_augmented).filter(|(_, augmented)| !**augmented);
        let longest_frame = frames.map(|(&length, _)| length).fold(0.0, f32::max);
        quantile(lengths, KNOWN_SHARE).unwrap_or(0.0).max(LENGTH_STRETCH * longest_frame).max(1.0)
    }
}

fn mean(rows: &[Vec<i16>]) -> Vec<i16> {
    let mut sums = vec![0; rows[0].len()];
    for row in rows {
        sums.iter_mut().zip(row).for_each(|(sum, &entry)| *sum += i64::from(entry));
    }
    sums.iter().map(|sum| (sum / rows.len() as i64) as i16).collect()
}
