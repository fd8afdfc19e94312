//! From frames to descriptors, and fitting the parts of a model that this takes.
//!
//! An [`observer`] extracts each frame's feature vectors, its [`observations`]. A [`pool`] of
//! them fits the kernel [`map`], whose [`frequencies`] may then be fitted to the labels. A
//! [`describer`] turns any frame into its SPD matrix and that into an embedding, by
//! `covarium-core`'s own stages.
//!
//! A new feature set belongs in `covarium-core`, with its defaults in `plan` and its cost in
//! `cost`. A new kind of map is a file beside [`nystrom`], and an arm in [`map`].

pub mod describer;
mod frequencies;
pub mod map;
mod nystrom;
pub mod observations;
pub mod observer;
mod pool;
pub mod rounding;
pub mod settings;
pub mod whitener;
