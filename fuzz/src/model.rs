//! The input is a model. Whatever loads must classify sanely, and be stored and loaded again.

use covarium_core::Model;
use covarium_core::enrol::Enrolment;

use crate::{assert_sane, classify, reseal};

/// Larger frames would only slow the search: the tests of the limits cover them.
const MOST_PIXELS: usize = 128 * 64;
const MOST_SAMPLES: usize = 2200;

/// Says whether the model loaded.
pub fn run(input: &[u8]) -> bool {
    let _unsealed = Model::load(input);
    let mut bytes = input.to_vec();
    reseal(&mut bytes);
    let Ok(model) = Model::load(&bytes) else { return false };

    let mut again = vec![0; model.stored_len()];
    model.store(&mut again).expect("the length is its own");
    let reloaded = Model::load(&again).expect("what was stored loads");
    assert!(reloaded.header() == model.header() && reloaded.labels().eq(model.labels()));

    let view = model.header().view;
    if view.size.area() <= MOST_PIXELS && view.samples.area() <= MOST_SAMPLES {
        let predictions = classify(&model, &[0, 1, 4]);
        for guess in predictions.iter().flat_map(|prediction| prediction.guesses()) {
            assert_eq!(model.labels().nth(guess.class), Some(guess.label));
        }
        if let Ok(mut enrolment) = Enrolment::new(&model, &mut [0; 128]) {
            let _may_be_flat = enrolment.learn("new", &predictions[2]);
            predictions
                .into_iter()
                .for_each(|prediction| assert_sane(&enrolment.revise(prediction)));
        }
    }
    true
}
