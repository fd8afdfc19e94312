//! What firmware gets: the figures that `train`, `cv` and `eval` lead with.

use covarium::Evaluation;
use covarium::figures::percent;
use serde::Serialize;

/// Shares from 0 to 1. The first three are of the pictures of the model's classes.
#[derive(Serialize)]
pub struct Outcomes {
    right_and_known: Option<f64>,
    wrong_and_known: Option<f64>,
    #[serde(skip)]
    unknown: Option<f64>,
    /// The share of the other pictures that were known.
    unknown_accepted: Option<f64>,
}

impl Outcomes {
    pub fn new(evaluation: &Evaluation) -> Self {
        Self {
            right_and_known: evaluation.right_and_known(),
            wrong_and_known: evaluation.wrong_and_known(),
            unknown: evaluation.taught().unknown_rate(),
            unknown_accepted: evaluation.unknown_accepted(),
        }
    }

    /// A line for the taught pictures and one for the others, where there are any.
    pub fn lines(&self) -> String {
        let mut text = String::new();
        if let [Some(right), Some(wrong), Some(unknown)] =
            [self.right_and_known, self.wrong_and_known, self.unknown].map(|it| it.map(percent))
        {
            text += &format!(
                "Labels     {right} right and known, {wrong} wrong and known, {unknown} unknown\n"
            );
        }
        if let Some(accepted) = self.unknown_accepted.map(percent) {
            text += &format!("Untaught   {accepted} known, where none should be\n");
        }
        text
    }
}
