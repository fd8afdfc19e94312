//! The input and output of clustering: unlabelled [`captures`], and the rows of a [`table`]. The
//! algorithms are in `covarium-cluster`.

pub mod captures;
pub mod table;
