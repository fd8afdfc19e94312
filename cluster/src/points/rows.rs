//! The interface to a source of points.

use faer::MatRef;

/// The number of rows that are worked on together. It is fixed, so that the order of sums does not
/// depend on the number of threads.
pub const BLOCK: usize = 256;

/// A source of points, one in each row, such as a memory-mapped file.
///
/// ```
/// use covarium_cluster::{Options, Rows, kmeans};
///
/// /// Readings that are kept as bytes, and converted as they are read.
/// struct Readings(Vec<u8>);
///
/// impl Rows for Readings {
///     fn count(&self) -> usize {
///         self.0.len()
///     }
///     fn width(&self) -> usize {
///         1
///     }
///     fn read(&self, rows: &[usize], values: &mut [f32]) {
///         for (value, &row) in values.iter_mut().zip(rows) {
///             *value = self.0[row].into();
///         }
///     }
/// }
///
/// let labels = kmeans(&Readings(vec![3, 4, 200]), 2, &Options::default())?.labels;
/// assert!(labels[0] == labels[1] && labels[1] != labels[2]);
/// # Ok::<(), covarium_cluster::Error>(())
/// ```
pub trait Rows: Sync {
    /// The number of points.
    fn count(&self) -> usize;
    /// The number of values in each point.
    fn width(&self) -> usize;
    /// Writes the rows with these numbers into `values`, one after another.
    fn read(&self, rows: &[usize], values: &mut [f32]);
    /// All rows one after another, if the source holds them so in memory.
    fn stored(&self) -> Option<&[f32]> {
        None
    }
}

impl Rows for MatRef<'_, f32> {
    fn count(&self) -> usize {
        self.nrows()
    }

    fn width(&self) -> usize {
        self.ncols()
    }

    fn read(&self, rows: &[usize], values: &mut [f32]) {
        let entries = rows.iter().flat_map(|&row| self.row(row).iter());
        values.iter_mut().zip(entries).for_each(|(value, entry)| *value = *entry);
    }
}

/// The numbers of up to `limit` of `count` rows, evenly spaced from the first.
pub fn evenly_spaced(count: usize, limit: usize) -> Vec<usize> {
    (0..count).step_by(count.div_ceil(limit).max(1)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evenly_spaced_rows_stay_within_their_limit() {
        assert_eq!(evenly_spaced(10, 4), [0, 3, 6, 9]);
        assert_eq!(evenly_spaced(3, 4), [0, 1, 2]);
        assert!(evenly_spaced(0, 4).is_empty());
    }
}
