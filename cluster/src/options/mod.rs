//! What the caller may choose: the method, its settings and their defaults, and the checks that
//! they go together.
//!
//! A new method gets a variant and a name in `method`, and its code in the `methods` layer. A new
//! setting is a field in `settings`, with a rule in `check`.

mod check;
mod memory;
pub mod method;
pub mod settings;
