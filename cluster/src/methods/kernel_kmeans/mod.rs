//! Exact, weighted kernel k-means.
//!
//! A point's squared distance from a centre is `K(x, x) - 2 f / W + g / W^2`. `W` is the cluster's
//! total weight, `f` the weighted sum of the point's kernel values with the cluster's members, and
//! `g` the weighted sum of the members' `f`.
//!
//! `matrix` supplies the kernel's values, `sums` keeps `f` and derives `W` and `g`, `rounds` makes
//! one run, and `starts` keeps the best run.

mod matrix;
mod rounds;
mod starts;
mod sums;

pub use starts::cluster;
