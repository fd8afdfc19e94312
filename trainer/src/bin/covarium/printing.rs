//! Results on standard output, for people or as JSON.

use std::io::{self, Write};

use covarium::Error;
use serde::Serialize;

use crate::failure::Failure;

/// A command's result, which can be printed as text or as JSON.
pub trait Printed: Serialize {
    /// The result as people read it, without a final line break.
    fn text(&self) -> String;
}

pub fn print(result: &impl Printed, json: bool) -> Result<(), Failure> {
    let text = if json {
        serde_json::to_string(result).map_err(io::Error::from)
    } else {
        Ok(result.text())
    };
    let written = text.and_then(|text| writeln!(io::stdout(), "{text}"));
    Ok(written.map_err(on_stdout)?)
}

/// Names standard output as the place where a write failed.
pub fn on_stdout(cause: io::Error) -> Error {
    Error::Io { path: "standard output".into(), cause }
}

/// Escapes a name's control characters, so that it cannot break a line, add a column or command the
/// terminal.
pub fn printable(name: &str) -> String {
    let mut text = String::new();
    for character in name.chars() {
        if character.is_control() {
            text.extend(character.escape_default());
        } else {
            text.push(character);
        }
    }
    text
}

/// A name as a field of a line. Such lines are often saved and opened in a spreadsheet, which must
/// not take the name for a formula.
pub fn as_field(name: &str) -> String {
    let is_formula =
        name.trim_start().starts_with(['=', '+', '-', '@', '"']) && name.parse::<f64>().is_err();
    if is_formula { format!("'{}", printable(name)) } else { printable(name) }
}
