//! The few likeliest classes of a frame.

/// The most guesses in a prediction.
pub const MAX_GUESSES: usize = 3;

/// One class that a frame may show.
///
/// ```no_run
/// # use covarium_core::{Guess, Prediction};
/// # fn run(prediction: Prediction) -> Result<(), Box<dyn core::error::Error>> {
/// for Guess { label, confidence, .. } in prediction.guesses() {
///     println!("{label}: {:.0}%", 100.0 * confidence);
/// }
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Guess<'m> {
    /// The class's number.
    pub class: usize,
    /// The class's name.
    pub label: &'m str,
    /// The probability, from 0 to 1, that this class is right, given that the frame shows one of
    /// the classes.
    pub confidence: f32,
}

/// The likeliest of the guesses that were offered, best first. Of two equally likely guesses, the
/// one that was offered earlier stays ahead.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(crate) struct Ranking<'m>(heapless::Vec<Guess<'m>, MAX_GUESSES>);

impl<'m> Ranking<'m> {
    #[inline(never)]
    pub fn offer(&mut self, mut guess: Guess<'m>) {
        let mut has_place = false;
        for ranked in &mut self.0 {
            has_place |= guess.confidence > ranked.confidence;
            if has_place {
                core::mem::swap(ranked, &mut guess);
            }
        }
        let _outranked = self.0.push(guess);
    }

    pub fn guesses(&self) -> impl Iterator<Item = Guess<'m>> {
        self.0.iter().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_likeliest_are_kept_and_the_earlier_of_equals_stays_ahead() {
        let mut ranking = Ranking::default();
        for (class, confidence) in [0.1, 0.2, 0.05, 0.2, 0.45].into_iter().enumerate() {
            ranking.offer(Guess { class, label: "", confidence });
        }
        assert!(ranking.guesses().map(|guess| guess.class).eq([4, 1, 3]));
    }
}
