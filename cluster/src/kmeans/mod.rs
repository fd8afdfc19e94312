//! k-means: Lloyd's algorithm from a k-means++ start, with bounds that skip most distances.
//!
//! Read from the top down. `starts` plans the runs, `seeding` and `swaps` choose the first centres,
//! and `lloyd` makes one run. In each round of a run, `bounds` assigns the points with the help of
//! `centres`, `sums` adds up what moved, and `refill` deals with empty clusters.
//!
//! Nothing here knows of kernels. A method that is k-means on features needs only a map.

mod bounds;
pub mod centres;
pub mod lloyd;
mod refill;
pub mod seeding;
pub mod starts;
mod sums;
mod swaps;
