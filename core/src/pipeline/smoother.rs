//! Steady answers on video.

/// The number of recent frames that have a vote.
const WINDOW: usize = 5;

/// Changes its answer only when most of the last five frames agree on another.
///
/// Two stray frames in five change nothing, and a real change shows on its third frame. An unknown
/// frame votes for `None`. The answer is also `None` at first, and after five frames that neither
/// agree with each other nor show the old answer.
///
/// ```
/// let mut smoother = covarium_core::Smoother::new();
/// let seen = ["oak", "oak", "oak", "ash", "oak", "ash", "ash"].map(|label| smoother.update(Some(label)));
/// assert_eq!(seen[2..], ["oak", "oak", "oak", "oak", "ash"].map(Some));
/// ```
#[derive(Clone, Debug)]
pub struct Smoother<T> {
    recent: [Option<T>; WINDOW],
    steady: Option<T>,
}

impl<T: Copy + PartialEq> Smoother<T> {
    /// A smoother that has seen no frame.
    pub const fn new() -> Self {
        Self { recent: [None; WINDOW], steady: None }
    }

    /// Takes a frame's [`label`](super::Prediction::label) or [`class`](super::Prediction::class),
    /// and returns the steady answer.
    pub fn update(&mut self, answer: Option<T>) -> Option<T> {
        let [_, a, b, c, d] = self.recent;
        self.recent = [a, b, c, d, answer];
        if self.recent.iter().filter(|&&vote| vote == answer).count() > WINDOW / 2 {
            self.steady = answer;
        } else if !self.recent.contains(&self.steady) {
            self.steady = None;
        }
        self.steady
    }
}

impl<T: Copy + PartialEq> Default for Smoother<T> {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_does_not_outlast_five_frames_that_disagree() {
        let mut smoother = Smoother::new();
        let seen = [0, 0, 0, 1, 2, 3, 1, 2].map(|class| smoother.update(Some(class)));
        assert_eq!(seen[6..], [Some(0), None]);
    }

    #[test]
    fn a_stray_frame_changes_nothing_and_a_real_change_shows_within_five() {
        let answers = [None, Some(0), Some(1), Some(2)];
        for case in 0..4 * 4 * 4 * 6 {
            let old = answers[case % 4];
            let new = answers[case / 4 % 4];
            let stray = answers[case / 16 % 4];
            let at = case / 64;
            let mut smoother = Smoother::new();
            (0..WINDOW).for_each(|_| _ = smoother.update(old));
            let seen: [_; 9] = core::array::from_fn(|frame| {
                smoother.update(if frame == at { stray } else { new })
            });
            assert!(seen.iter().all(|&answer| answer == old || answer == new));
            assert!(seen[4..].iter().all(|&answer| answer == new));
        }
    }
}
