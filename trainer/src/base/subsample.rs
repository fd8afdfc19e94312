//! Taking items evenly from a list that is longer than a job needs.

use std::iter::StepBy;
use std::ops::Range;

/// Every so many of the indices below `len`, with the least step that gives at most `max`.
pub fn thin(len: usize, max: usize) -> StepBy<Range<usize>> {
    (0..len).step_by(len.div_ceil(max).max(1))
}

/// The items at the indices that [`thin`] gives.
pub fn thinned<T: Clone>(items: &[T], max: usize) -> Vec<T> {
    thin(items.len(), max).map(|index| items[index].clone()).collect()
}

/// Exactly `count` indices below `len`, in order and evenly spread. They repeat if `count` is the
/// greater.
pub fn spread(len: usize, count: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |place| place * len / count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_cover_the_whole_list_within_their_count() {
        for (len, count) in (1..40).flat_map(|len| (1..=len).map(move |count| (len, count))) {
            let max_gap = usize::div_ceil(len, count);
            let exact = Vec::from_iter(spread(len, count));
            assert_eq!(exact.len(), count);
            for mut taken in [exact, thin(len, count).collect()] {
                assert!(taken.len() <= count && taken[0] == 0);
                taken.push(len);
                assert!(taken.windows(2).all(|pair| (1..=max_gap).contains(&(pair[1] - pair[0]))));
            }
        }
    }
}
