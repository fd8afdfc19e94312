//! What every method produces: the labels of its points, and a rule that labels new points.
//!
//! A method returns a `solution::Solution`. Numbering its clusters makes that a `Fit`, which holds
//! a `clustering::Clustering`. `saved` turns a clustering into bytes and back. Every rule is a map
//! followed by the nearest centre, so a new method usually changes nothing here.

pub mod clustering;
mod saved;
pub mod solution;
