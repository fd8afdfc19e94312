//! Working through rows in parallel, in blocks of a fixed size.

use std::ops::Range;

use rayon::prelude::*;

use super::dense::Points;
use super::rows::{BLOCK, Rows};

/// The ranges of up to [`BLOCK`] rows that cover `count` rows. Each is a task of its own.
pub fn block_ranges(count: usize) -> impl IndexedParallelIterator<Item = Range<usize>> {
    ranges(count).with_max_len(1)
}

/// Reads each block of a source, and calls `work` with the number of its first row and its points.
pub fn map_blocks<'a, T: Send>(
    source: &'a dyn Rows,
    work: impl Fn(usize, Points) -> T + Sync + Send + 'a,
) -> impl IndexedParallelIterator<Item = T> {
    ranges(source.count())
        .map(move |rows| work(rows.start, Points::gather_block(source, &Vec::from_iter(rows))))
}

fn ranges(count: usize) -> impl IndexedParallelIterator<Item = Range<usize>> {
    (0..count.div_ceil(BLOCK))
        .into_par_iter()
        .map(move |block| block * BLOCK..count.min((block + 1) * BLOCK))
}
