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
    /// Whether the picture was known. Training's own folds do not ask, and say that it was.
    pub is_known: bool,
    /// Whether the best guess was right, known or not. A model of one class is right where it
    /// knows that class and no other.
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
