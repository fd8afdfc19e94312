//! The outside world: reading files, writing them atomically, parsing typed values, and progress.

pub mod input;
pub mod model_file;
pub mod output;
pub mod parse;
pub mod progress;
pub mod sheet_file;
