//! The limits on input that callers can read. A limit of one method stands in that method's file.

/// The largest number of clusters.
pub const MAX_CLUSTERS: usize = 10_000;
/// The largest number of landmarks, frequencies, components or starts.
pub const MAX_SAMPLES: usize = 10_000;
/// The largest number of points that kernel learning takes.
pub const MAX_LEARNED_POINTS: usize = 10_000;
/// The largest absolute value in a point, so that sums of squares stay finite.
pub const MAX_MAGNITUDE: f32 = 1e15;
