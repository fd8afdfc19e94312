//! Flags that several commands share.

pub mod files;
pub mod report;
pub mod training;
pub mod values;

use self::values::within;

#[derive(clap::Args)]
pub struct Threshold {
    /// The greatest novelty that counts as known
    #[arg(long, value_name = "X", default_value_t = 1.0, value_parser = within(0.0, 1e6))]
    max_novelty: f64,
}

impl Threshold {
    pub fn max_novelty(&self) -> f32 {
        self.max_novelty as f32
    }
}
