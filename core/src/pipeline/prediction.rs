//! The answer for a frame.

use crate::base::part::Part;
use crate::classifier::{Guess, Ranking, Signature, Softmax, Verdict};
use crate::model::Model;

/// What a model makes of a frame, or of one cell of it.
///
/// A camera will see things that the model was never taught, and even those frames have a best
/// guess. So act on [`label`](Self::label) or [`class`](Self::class), which are `None` for them.
///
/// ```no_run
/// # use covarium_core::Pipeline;
/// # fn run(mut pipeline: Pipeline, frame: &[u8]) -> Result<(), Box<dyn core::error::Error>> {
/// let prediction = pipeline.classify(frame)?;
/// match prediction.label() {
///     Some(label) => println!("{label}, with confidence {}", prediction.best_guess().confidence),
///     None => println!("unknown, with novelty {}", prediction.novelty()),
/// }
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct Prediction<'m> {
    pub(super) ranking: Ranking<'m>,
    pub(super) novelty: f32,
    pub(super) max_novelty: f32,
    /// Whether the frame has too little contrast to show anything.
    pub(crate) is_flat: bool,
    /// What enrolled classes are compared with. A flat frame has none.
    pub(crate) signature: Option<Signature>,
    /// The checksum of the model that made this prediction.
    pub(super) model_checksum: u32,
}

/// Equal answers are equal whichever model gave them.
impl PartialEq for Prediction<'_> {
    fn eq(&self, other: &Self) -> bool {
        let Self { ranking, novelty, max_novelty, is_flat, signature, model_checksum: _ } = self;
        *ranking == other.ranking
            && *novelty == other.novelty
            && *max_novelty == other.max_novelty
            && *is_flat == other.is_flat
            && *signature == other.signature
    }
}

impl<'m> Prediction<'m> {
    #[inline(never)]
    pub(super) fn new(model: &Model<'m>, verdict: Verdict, scores: &[f32]) -> Self {
        let softmax = Softmax::new(scores);
        let confidence_of = softmax.confidences(verdict.class);
        let mut ranking = Ranking::default();
        for (class, label) in model.body().labels().enumerate() {
            ranking.offer(Guess { class, label, confidence: confidence_of(class) });
        }
        let thresholds = &model.body().novelty;
        let is_flat = thresholds.flatness(&verdict) > 1.0;
        Self {
            ranking,
            novelty: thresholds.of(&verdict),
            max_novelty: 1.0,
            is_flat,
            signature: verdict.signature.filter(|_| Part::Enrolment.is_built() && !is_flat),
            model_checksum: model.checksum(),
        }
    }

    /// Whether `model` made this prediction. Another copy of the same bytes is the same model.
    pub(crate) fn is_from(&self, model: &Model) -> bool {
        self.model_checksum == model.checksum()
    }

    /// The same guesses for a frame that is not known, and that cannot be enrolled.
    pub(crate) fn into_unknown(self) -> Self {
        Self { novelty: f32::MAX, signature: None, ..self }
    }

    /// Moves the threshold of [`is_known`](Self::is_known) from 1: down to let fewer strange frames
    /// pass, or up to reject fewer ordinary ones.
    ///
    /// ```no_run
    /// # use covarium_core::Pipeline;
    /// # fn run(mut pipeline: Pipeline, frame: &[u8]) -> Result<(), Box<dyn core::error::Error>> {
    /// let cautious_label = pipeline.classify(frame)?.with_max_novelty(0.8).label();
    /// # Ok(()) }
    /// ```
    pub fn with_max_novelty(self, max_novelty: f32) -> Self {
        Self { max_novelty, ..self }
    }

    /// The name of the frame's class, or `None` if the frame is not [known](Self::is_known).
    #[must_use]
    pub fn label(&self) -> Option<&'m str> {
        self.is_known().then_some(self.best_guess().label)
    }

    /// The number of the frame's class, or `None` if the frame is not [known](Self::is_known).
    #[must_use]
    pub fn class(&self) -> Option<usize> {
        self.is_known().then_some(self.best_guess().class)
    }

    /// Whether the frame is like those that the model was taught.
    #[must_use]
    pub fn is_known(&self) -> bool {
        self.novelty <= self.max_novelty
    }

    /// How strange the frame is, from 0 up. About 96% of ordinary frames stay within 1.
    pub fn novelty(&self) -> f32 {
        self.novelty
    }

    /// Whether the frame has a signature, which enrolling needs. A flat frame has none.
    pub fn has_signature(&self) -> bool {
        self.signature.is_some()
    }

    /// The likeliest class, even if the frame is not known.
    pub fn best_guess(&self) -> Guess<'m> {
        self.guesses().next().unwrap_or_default()
    }

    /// The likeliest classes, best first: at most [`MAX_GUESSES`](crate::classifier::MAX_GUESSES).
    pub fn guesses(&self) -> impl Iterator<Item = Guess<'m>> {
        self.ranking.guesses()
    }
}
