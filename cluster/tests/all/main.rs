//! The public functions against their definitions in `f64`, and on points whose clusters are known.

mod approximations;
mod definitions;
mod fixtures;
mod hard_cases;
mod oracle;
mod saved;
mod shapes;
