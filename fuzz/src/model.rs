//! The input is a model's bytes. Any model that loads must give valid predictions, and must load
//! again after it is stored.

use covarium_core::Model;
use covarium_core::enrol::Enrolment;

use crate::checksum::repair_length_and_checksum;
use crate::frames::{assert_sane, classify};

/// Larger frames would only slow the search: the tests of the limits cover them.
const MAX_PIXELS: usize = 128 * 64;
const MAX_SAMPLES: usize = 2200;

/// Says whether the model loaded.
pub fn run(input: &[u8]) -> bool {
    let _must_not_panic = Model::load(input);
    let mut bytes = input.to_vec();
    repair_length_and_checksum(&mut bytes);
    let Ok(model) = Model::load(&bytes) else { return false };

    let mut stored = vec![0; model.stored_len()];
    model.store(&mut stored).expect("the buffer has the model's length");
    let reloaded = Model::load(&stored).expect("what was stored loads");
    assert!(reloaded.header() == model.header() && reloaded.labels().eq(model.labels()));

    let view = model.header().view;
    if view.size.area() <= MAX_PIXELS && view.samples.area() <= MAX_SAMPLES {
        let predictions = classify(&model, &[0, 1, 4]);
        for guess in predictions.iter().flat_map(|prediction| prediction.guesses()) {
            assert_eq!(model.labels().nth(guess.class), Some(guess.label));
        }
        if let Ok(mut enrolment) = Enrolment::new(&model, &mut [0; 128]) {
            let _refused_if_flat = enrolment.learn("new", &predictions[2]);
            predictions
                .into_iter()
                .for_each(|prediction| assert_sane(&enrolment.revise(prediction)));
        }
    }
    true
}
