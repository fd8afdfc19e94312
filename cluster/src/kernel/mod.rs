//! How similar points are: the kernels, their bandwidths, their matrices and the neighbour graph.
//!
//! A new kernel is a variant of `Kernel` and of `KernelChoice` in `function`, with its formula
//! there and its fast form in `landmarks`. If it has a bandwidth, the default goes in `bandwidth`.

pub mod bandwidth;
pub mod function;
pub mod gram;
pub mod graph;
pub mod landmarks;
