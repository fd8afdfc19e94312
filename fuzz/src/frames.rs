//! Generated frames, and what must hold of any prediction.

use covarium_core::{Camera, Model, Pipeline, PixelFormat, Prediction, workspace_size};

/// A frame's bytes. Seed 0 gives black, seed 1 alternates 0 and 255, and any other seed gives noise
/// whose amplitude depends on the seed.
pub fn frame(len: usize, seed: u8) -> Vec<u8> {
    let mut state = u32::from(seed);
    let level = |at: usize| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        match seed {
            0 | 1 => 255 * seed * (at % 2) as u8,
            _ => (state >> 24) as u8 >> (seed % 4),
        }
    };
    (0..len).map(level).collect()
}

/// Classifies the [`frame`] of each seed, as from an RGB camera of the model's size.
pub fn classify<'m>(model: &Model<'m>, seeds: &[u8]) -> Vec<Prediction<'m>> {
    let size = model.header().view.size;
    let camera = Camera::new(PixelFormat::Rgb888, size.width, size.height);
    let needed = workspace_size(model.header(), &camera).expect("the camera suits the model");
    let mut workspace = vec![0xA5; needed];
    let mut pipeline = Pipeline::new(model, &camera, &mut workspace).expect("the size is exact");
    let classify = |&seed: &u8| {
        let bytes = frame(3 * size.area(), seed);
        let prediction = pipeline.classify(&bytes).expect("the frame is whole");
        pipeline.cells().for_each(|cell| assert_sane(&cell));
        assert_sane(&prediction);
        prediction
    };
    seeds.iter().map(classify).collect()
}

/// Asserts that the novelty is finite, and that the confidences are probabilities in falling order.
pub fn assert_sane(prediction: &Prediction) {
    let confidences = Vec::from_iter(prediction.guesses().map(|guess| guess.confidence));
    assert!(prediction.novelty().is_finite() && prediction.novelty() >= 0.0, "{prediction:?}");
    assert!(confidences.is_sorted_by(|a, b| a >= b) && !confidences.is_empty(), "{prediction:?}");
    assert!(confidences.iter().all(|&confidence| confidence >= 0.0), "{prediction:?}");
    assert!(confidences.iter().sum::<f32>() <= 1.001, "{prediction:?}");
}
