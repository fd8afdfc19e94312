//! Holding a job to [`Options::memory`]. Sizes are given as numbers of `f32` values.

use super::settings::Options;
use crate::base::error::Error;

impl Options {
    /// The number of values that fit in the memory limit.
    pub(crate) fn max_floats(&self) -> usize {
        self.memory / size_of::<f32>()
    }

    pub(crate) fn fits_in_memory(&self, floats: usize) -> bool {
        self.require_memory(floats, "").is_ok()
    }

    /// These options with the memory that is left once `floats` values are held.
    pub(crate) fn after_holding(&self, floats: usize) -> Self {
        Self { memory: self.memory.saturating_sub(size_of::<f32>() * floats), ..self.clone() }
    }

    /// Refuses, with this advice, values that exceed the memory limit.
    pub(crate) fn require_memory(&self, floats: usize, advice: &'static str) -> Result<(), Error> {
        require(floats, self.memory, advice)
    }

    /// Refuses working memory that exceeds both the limit and the default limit. It cannot be
    /// computed in blocks, so a tight limit does not apply to it.
    pub(crate) fn require_working_memory(
        &self,
        floats: usize,
        advice: &'static str,
    ) -> Result<(), Error> {
        require(floats, self.memory.max(Self::default().memory), advice)
    }
}

fn require(floats: usize, allowed: usize, advice: &'static str) -> Result<(), Error> {
    let needed = floats.saturating_mul(size_of::<f32>());
    if needed <= allowed { Ok(()) } else { Err(Error::Memory { needed, allowed, advice }) }
}
