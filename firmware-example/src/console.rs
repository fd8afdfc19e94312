//! What the programs print.

use core::fmt::Display;

use semihosting::{println, process};

/// Says why the program cannot go on, and ends it.
pub fn halt<T>(error: impl Display) -> T {
    println!("error: {error}");
    process::exit(1)
}

pub fn name(label: Option<&str>) -> &str {
    label.unwrap_or("unknown")
}
