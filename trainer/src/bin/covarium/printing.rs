//! Results on standard output, for people or as JSON.

use std::io::{self, Write};

use covarium::Error;
use serde::Serialize;

use crate::failure::Failure;

pub trait Printed: Serialize {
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

pub fn on_stdout(cause: io::Error) -> Error {
    Error::Io { path: "standard output".into(), cause }
}

/// A name that cannot break a line, add a column or command the terminal.
pub fn printable(name: &str) -> String {
    name.chars()
        .map(|character| {
            if character.is_control() {
                character.escape_default().to_string()
            } else {
                character.to_string()
            }
        })
        .collect()
}

/// A name as a field of a line. Such lines are often saved and opened in a spreadsheet, which must
/// not take the name for a formula.
pub fn as_field(name: &str) -> String {
    let is_formula =
        name.trim_start().starts_with(['=', '+', '-', '@', '"']) && name.parse::<f64>().is_err();
    if is_formula { format!("'{}", printable(name)) } else { printable(name) }
}
