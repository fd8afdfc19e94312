//! The `peek` command.

use std::path::PathBuf;

use covarium::parse::parse_size;
use covarium_core::Size;
use serde::Serialize;

use crate::failure::Failure;
use crate::printing::{Printed, print, printable};

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  covarium peek new.bin --size 320x240")]
pub struct Peek {
    /// The file with one frame's bytes
    dump: PathBuf,
    /// The frame's width and height
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Size,
    /// Where to write the sheet [default: DUMP's name and -formats.png, in this folder]
    #[arg(short, long, value_name = "PNG")]
    output: Option<PathBuf>,
}

impl Peek {
    pub fn run(self, json: bool) -> Result<(), Failure> {
        let stem = self.dump.file_stem().unwrap_or_default().to_string_lossy();
        let sheet = self.output.unwrap_or_else(|| format!("{stem}-formats.png").into());
        if !sheet.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
            return Err(Failure::usage("the sheet is a PNG picture, so end its name in .png"));
        }
        let found = covarium::peek(&self.dump, self.size, &sheet)?;
        print(&Peeked { sheet: sheet.to_string_lossy().into_owned(), found }, json)
    }
}

#[derive(Serialize)]
struct Peeked {
    sheet: String,
    #[serde(flatten)]
    found: covarium::Peek,
}

impl Printed for Peeked {
    fn text(&self) -> String {
        let sheet = printable(&self.sheet);
        match &self.found.advice {
            Some(advice) => {
                format!("Drew {sheet}, but no format fits the dump's length. {advice}.")
            }
            None => format!(
                "Open {sheet}, and give --raw the one of these that looks right:\n  {}",
                self.found.fitting.join("\n  ")
            ),
        }
    }
}
