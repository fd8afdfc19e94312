//! The answer for a frame.

use core::ffi::{CStr, c_char};

use covarium_core::Prediction;

/// The class of a frame that is not like those that the model was taught.
pub const COVARIUM_UNKNOWN: i32 = -1;
/// The most guesses in a result.
pub const COVARIUM_MAX_GUESSES: usize = 3;
const _: () = assert!(COVARIUM_MAX_GUESSES == covarium_core::classifier::MAX_GUESSES);

const UNKNOWN_LABEL: &CStr = c"unknown";

/// One class that a frame may show.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Guess {
    /// The class's number.
    pub class_id: i32,
    /// The class's name.
    pub label: *const c_char,
    /// The probability, from 0 to 1, that this class is right, given that the frame shows one of
    /// the classes.
    pub confidence: f32,
}

/// What a model makes of a frame, or of one cell of it. A call that fails leaves it unknown.
///
/// Labels are UTF-8 and never null. They lie in the model or, for a class enrolled on the device,
/// in the enrolment's buffer, where they last until the classes next change.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    /// The class's number, or COVARIUM_UNKNOWN. Act on this.
    pub class_id: i32,
    /// The class's name, or "unknown".
    pub label: *const c_char,
    /// The best guess's confidence.
    pub confidence: f32,
    /// How strange the frame is, from 0 up. About 96% of ordinary frames stay within 1.
    pub novelty: f32,
    /// The latest class on which three of five consecutive frames agreed, or COVARIUM_UNKNOWN. For
    /// a cell, it is `class_id`.
    pub steady_class_id: i32,
    /// The number of guesses.
    pub guess_count: u32,
    /// The likeliest classes, best first, even if the frame is unknown.
    pub guesses: [Guess; COVARIUM_MAX_GUESSES],
}

impl Outcome {
    pub(crate) const NONE: Self = {
        let class_id = COVARIUM_UNKNOWN;
        let label = UNKNOWN_LABEL.as_ptr();
        Self {
            class_id,
            label,
            confidence: 0.0,
            novelty: f32::MAX,
            steady_class_id: class_id,
            guess_count: 0,
            guesses: [Guess { class_id, label, confidence: 0.0 }; _],
        }
    };

    /// Fills in an outcome that is still [`NONE`](Self::NONE).
    pub(crate) fn set(&mut self, prediction: &Prediction) {
        for (own, guess) in self.guesses.iter_mut().zip(prediction.guesses()) {
            *own = Guess {
                class_id: guess.class as i32,
                label: in_place(guess.label),
                confidence: guess.confidence,
            };
            self.guess_count += 1;
        }
        let [best, ..] = self.guesses;
        self.confidence = best.confidence;
        self.novelty = prediction.novelty();
        if prediction.is_known() {
            self.class_id = best.class_id;
            self.steady_class_id = best.class_id;
            self.label = best.label;
        }
    }
}

/// A label as a C string. No copy is needed, as a NUL follows every stored label.
pub(crate) fn in_place(label: &str) -> *const c_char {
    label.as_ptr().cast()
}

pub(crate) fn label_or_unknown(label: Option<&str>) -> *const c_char {
    label.map_or(UNKNOWN_LABEL.as_ptr(), in_place)
}
