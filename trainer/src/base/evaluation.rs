//! How a model did on pictures that it was not trained on.

/// What a model made of one picture.
#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    /// The picture's index in its folder or training set.
    pub picture: usize,
    /// The number of its class there.
    pub class: usize,
    /// The model's number for its best guess.
    pub guess: usize,
    /// The confidence of that guess.
    pub confidence: f32,
    /// How strange the picture was. It is known up to a threshold, which is usually 1.
    pub novelty: f32,
    /// Whether the picture was known.
    pub is_known: bool,
    /// Whether the picture shows one of the model's classes.
    pub is_taught: bool,
    /// For a taught picture, whether the best guess was right, known or not; with one class that is
    /// no test, so it must be known. Any other picture is right if it was not known.
    pub is_right: bool,
}

/// A model's attempts at labelled pictures. Each share is from 0 to 1, and `None` if there were no
/// pictures.
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    /// One for each picture.
    pub attempts: Vec<Attempt>,
}

impl Evaluation {
    /// The number of pictures.
    pub fn pictures(&self) -> usize {
        self.attempts.len()
    }

    /// The number of attempts of some kind.
    pub fn count(&self, is_counted: impl Fn(&Attempt) -> bool) -> usize {
        self.attempts.iter().filter(|attempt| is_counted(attempt)).count()
    }

    /// The share of attempts of some kind.
    pub fn share(&self, is_counted: impl Fn(&Attempt) -> bool) -> Option<f64> {
        (self.pictures() > 0).then(|| self.count(is_counted) as f64 / self.pictures() as f64)
    }

    /// The share that [were right](Attempt::is_right).
    pub fn accuracy(&self) -> Option<f64> {
        self.share(|attempt| attempt.is_right)
    }

    /// The share that were not known.
    pub fn unknown_rate(&self) -> Option<f64> {
        self.share(|attempt| !attempt.is_known)
    }

    /// The attempts at pictures of the model's classes.
    pub fn taught(&self) -> Self {
        self.filter(|attempt| attempt.is_taught)
    }

    /// The share of taught pictures for which firmware gets the right label.
    pub fn right_and_known(&self) -> Option<f64> {
        self.taught().share(|attempt| attempt.is_known && attempt.is_right)
    }

    /// The share of taught pictures for which firmware gets a wrong label.
    pub fn wrong_and_known(&self) -> Option<f64> {
        self.taught().share(|attempt| attempt.is_known && !attempt.is_right)
    }

    /// The share of the other pictures for which firmware gets a label, where it should get none.
    pub fn unknown_accepted(&self) -> Option<f64> {
        self.filter(|attempt| !attempt.is_taught).share(|attempt| attempt.is_known)
    }

    /// The attempts of some kind, such as those at one class.
    pub fn filter(&self, is_kept: impl Fn(&Attempt) -> bool) -> Self {
        self.attempts.iter().copied().filter(is_kept).collect()
    }
}

impl FromIterator<Attempt> for Evaluation {
    fn from_iter<I: IntoIterator<Item = Attempt>>(attempts: I) -> Self {
        Self { attempts: attempts.into_iter().collect() }
    }
}

/// Wilson's 95% interval for a share that was measured on this many independent trials.
pub fn wilson_interval(share: f64, trials: f64) -> [f64; 2] {
    const Z: f64 = 1.96;
    let prior = Z * Z / trials;
    let centre = (share + prior / 2.0) / (1.0 + prior);
    let reach = Z * ((share * (1.0 - share) + prior / 4.0) / trials).sqrt() / (1.0 + prior);
    [(centre - reach).clamp(0.0, share), (centre + reach).clamp(share, 1.0)]
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_end_of_the_interval_is_1_96_standard_errors_from_the_share() {
        for (share, trials) in [(0.5, 10.0), (0.9, 40.0), (0.02, 1000.0)] {
            for end in super::wilson_interval(share, trials) {
                let standard_error = (end * (1.0 - end) / trials).sqrt();
                assert!(((end - share).abs() / standard_error - 1.96).abs() < 1e-9);
            }
        }
        assert_eq!(super::wilson_interval(1.0, 20.0)[1], 1.0);
    }
}
