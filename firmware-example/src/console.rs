//! Printing to the host's console.

use core::fmt::Display;

use semihosting::{println, process};

/// Prints the error and ends the program. It never returns, so it fits any `unwrap_or_else`.
pub fn halt<T>(error: impl Display) -> T {
    println!("error: {error}");
    process::exit(1)
}

/// The text to print for a label, which is `None` if the frame is unknown.
pub fn label_text(label: Option<&str>) -> &str {
    label.unwrap_or("unknown")
}
