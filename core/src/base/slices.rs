//! Slicing that cannot panic.
//!
//! Loading a model proves that every index used on a frame is in range. The compiler cannot see
//! that, and would link in a panic for each index. These methods give an empty slice or a zero
//! instead. A build with debug assertions, such as a test, still stops at a bad index.

use core::ops::Range;
use core::slice::{ChunksExact, ChunksExactMut, SliceIndex};

use bytemuck::Pod;

/// `unwrap` without the panic, for a value that is known to be there.
#[inline(always)]
#[track_caller]
pub fn certain<T: Default>(found: Option<T>) -> T {
    debug_assert!(found.is_some(), "out of range");
    found.unwrap_or_default()
}

/// Each method does what its comment shows, without the panic.
pub trait Slice<T> {
    /// `&self[range]`.
    fn part(&self, range: impl SliceIndex<[T], Output = [T]>) -> &[T];
    fn part_mut(&mut self, range: impl SliceIndex<[T], Output = [T]>) -> &mut [T];
    /// `split_at`.
    fn cut(&self, middle: usize) -> (&[T], &[T]);
    fn cut_mut(&mut self, middle: usize) -> (&mut [T], &mut [T]);
    /// `chunks_exact`.
    fn pieces(&self, len: usize) -> ChunksExact<'_, T>;
    fn pieces_mut(&mut self, len: usize) -> ChunksExactMut<'_, T>;
    /// `self[index]`.
    fn at(&self, index: usize) -> T
    where
        T: Copy + Default;
    /// `self[index] = value`.
    fn put(&mut self, index: usize, value: T);
    /// `swap`.
    fn exchange(&mut self, a: usize, b: usize);
    /// `copy_within`.
    fn shift(&mut self, from: Range<usize>, to: usize)
    where
        T: Copy + Default;
    /// `self[..source.len()].copy_from_slice(source)`.
    fn copy_in(&mut self, source: &[T])
    where
        T: Copy;
}

impl<T> Slice<T> for [T] {
    #[inline(always)]
    fn part(&self, range: impl SliceIndex<[T], Output = [T]>) -> &[T] {
        certain(self.get(range))
    }

    #[inline(always)]
    fn part_mut(&mut self, range: impl SliceIndex<[T], Output = [T]>) -> &mut [T] {
        certain(self.get_mut(range))
    }

    #[inline(always)]
    fn cut(&self, middle: usize) -> (&[T], &[T]) {
        debug_assert!(middle <= self.len(), "out of range");
        self.split_at_checked(middle.min(self.len())).unwrap_or_default()
    }

    #[inline(always)]
    fn cut_mut(&mut self, middle: usize) -> (&mut [T], &mut [T]) {
        debug_assert!(middle <= self.len(), "out of range");
        self.split_at_mut_checked(middle.min(self.len())).unwrap_or_default()
    }

    #[inline(always)]
    fn pieces(&self, len: usize) -> ChunksExact<'_, T> {
        self.chunks_exact(divisor(len))
    }

    #[inline(always)]
    fn pieces_mut(&mut self, len: usize) -> ChunksExactMut<'_, T> {
        self.chunks_exact_mut(divisor(len))
    }

    #[inline(always)]
    fn at(&self, index: usize) -> T
    where
        T: Copy + Default,
    {
        certain(self.get(index).copied())
    }

    #[inline(always)]
    fn put(&mut self, index: usize, value: T) {
        certain(self.get_mut(index).map(|entry| *entry = value))
    }

    #[inline(always)]
    fn exchange(&mut self, a: usize, b: usize) {
        certain((a.max(b) < self.len()).then(|| self.swap(a, b)))
    }

    #[inline(always)]
    fn shift(&mut self, from: Range<usize>, to: usize)
    where
        T: Copy + Default,
    {
        for step in 0..from.len() {
            let step = if to > from.start { from.len() - 1 - step } else { step };
            self.put(to + step, self.at(from.start + step));
        }
    }

    #[inline(always)]
    fn copy_in(&mut self, source: &[T])
    where
        T: Copy,
    {
        certain(self.get_mut(..source.len()).map(|target| target.copy_from_slice(source)))
    }
}

/// Zeroes values that start on a word and fill whole words. The compiler has a routine for each
/// alignment, and this keeps a firmware from linking in more than one.
#[inline(always)]
pub fn clear<T: Pod>(values: &mut [T]) {
    #[inline(never)]
    fn clear_words(words: &mut [u32]) {
        words.fill(0);
    }
    let (before, words, after) = bytemuck::pod_align_to_mut(values);
    debug_assert!(before.is_empty() && after.is_empty(), "not whole words");
    clear_words(words);
}

/// Returns a number that is known not to be zero, in a form that lets the compiler drop its check
/// for division by zero.
#[inline(always)]
pub const fn divisor(number: usize) -> usize {
    debug_assert!(number > 0, "division by zero");
    if number == 0 { 1 } else { number }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shift_is_copy_within_however_the_ranges_overlap() {
        for (from, to) in [(0..4, 2), (2..6, 0), (1..3, 4), (3..3, 1)] {
            let mut shifted = [1, 2, 3, 4, 5, 6];
            let mut expected = shifted;
            shifted.shift(from.clone(), to);
            expected.copy_within(from, to);
            assert_eq!(shifted, expected);
        }
    }

    #[test]
    #[cfg(debug_assertions)]
    #[should_panic = "out of range"]
    fn a_debug_build_stops_at_a_bad_index() {
        [1, 2].at(2);
    }
}
