//! The few likeliest classes of a frame.

/// The most guesses in a prediction.
pub const MAX_GUESSES: usize = 3;

/// One class that a frame may show.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Guess<'m> {
    /// The class's number.
    pub class: usize,
    /// Its name.
    pub label: &'m str,
    /// The chance, from 0 to 1, that it is right, given that the frame shows one of the classes.
    pub confidence: f32,
}

/// The likeliest guesses that were offered, best first. Of equals, the earlier stays ahead.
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
