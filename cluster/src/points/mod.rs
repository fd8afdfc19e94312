//! Points as rows of numbers: where they come from, and how they are checked, scaled and measured.
//!
//! Higher layers read points through `rows::Rows`, a block at a time, so they need not fit in
//! memory. A new source of points implements that trait.

pub mod blocks;
pub mod check;
pub mod dense;
pub mod distance;
pub mod rows;
pub mod scaling;
pub mod statistics;
