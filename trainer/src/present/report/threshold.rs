//! What firmware would get at other novelty thresholds.

use maud::{Markup, html};

use super::Subject;
use super::charts::{Curve, shares_against_threshold};
use crate::base::evaluation::{Attempt, Evaluation};

/// The plot goes from a threshold of 0 to this many times the one in use, in this many steps.
const RANGE: f32 = 2.5;
const STEPS: u8 = 50;

pub fn section(Subject { evaluation, tally, max_novelty, controls, .. }: &Subject) -> Markup {
    let end = RANGE * max_novelty.max(1.0);
    let curve = |name, colour, attempts: &Evaluation, is_counted: &dyn Fn(&Attempt) -> bool| {
        let point = |step: u8| {
            let threshold = end * f32::from(step) / f32::from(STEPS);
            let share = attempts.share(|it| is_counted(it) && it.novelty <= threshold)?;
            Some([threshold, share as f32])
        };
        Some(Curve { name, colour, points: (0..=STEPS).map(point).collect::<Option<_>>()? })
    };
    // The only class of a model is always its best guess.
    let is_named = |attempt: &Attempt| attempt.is_right || tally.is_one_class;
    let taught = evaluation.taught();
    let untaught = evaluation.filter(|attempt| !attempt.is_taught);
    let curves = [
        curve("Right and known", "#2e8bc0", &taught, &is_named),
        curve("Wrong and known", "#e24a33", &taught, &|attempt| !is_named(attempt)),
        curve("Untaught and known", "#b8860b", &untaught, &|_| true),
    ];
    let curves = Vec::from_iter(curves.into_iter().flatten());
    html! {
        @if !curves.is_empty() {
            section #threshold {
                h2 { "Known or unknown" }
                p {
                    "Firmware gets a label while a frame's novelty is within the threshold, which is the "
                    "dashed line. Lower it with " code { (controls.max_novelty) } " where a wrong label "
                    "costs more than none."
                    @if untaught.pictures() == 0 {
                        " To see what untaught pictures get, give some with " code { (controls.unknown) } "."
                    }
                }
                (shares_against_threshold(&curves, *max_novelty, end))
            }
        }
    }
}
