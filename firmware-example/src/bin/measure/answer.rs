//! An answer as 32-bit words. `xtask` compiles this file too, to compare the device with the host.

use covarium_core::Prediction;

/// Gives `write` the novelty, and then the class and the confidence of each guess, best first.
/// Returns `None` if a write fails.
pub fn write_words(answer: &Prediction, mut write: impl FnMut(u32) -> Option<()>) -> Option<()> {
    write(answer.novelty().to_bits())?;
    answer
        .guesses()
        .try_for_each(|guess| write(guess.class as u32).and(write(guess.confidence.to_bits())))
}
