//! The methods against their definitions, in `f64`, and against shapes whose answer is known.

mod approximations;
mod definitions;
mod hard_cases;
mod shapes;
