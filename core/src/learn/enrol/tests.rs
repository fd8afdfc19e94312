use std::vec::Vec;
use std::{format, vec};

use super::*;
use crate::pipeline::{Pipeline, workspace_size};
use crate::pixels::{Camera, PixelFormat};

const OWN: &[u8] = include_bytes!("../../../../tests/stored/1/default.cova");
/// Models that can enrol, and that cannot.
const OTHERS: [&[u8]; 3] = [
    include_bytes!("../../../../tests/stored/1/fine-grey.cova"),
    include_bytes!("../../../../tests/stored/1/one-class.cova"),
    include_bytes!("../../../../tests/stored/1/fine-fourier-gallery.cova"),
];

/// A model's prediction for a frame of diagonal ramps, which are steeper for a higher `slope`.
fn predict<'m>(model: &Model<'m>, slope: usize) -> Prediction<'m> {
    let camera = Camera::new(PixelFormat::Rgb888, 128, 128);
    let mut workspace = vec![0; workspace_size(model.header(), &camera).unwrap()];
    let frame = Vec::from_iter((0..3 * 128 * 128).map(|at| (at / 3 % 127 * slope) as u8));
    Pipeline::new(model, &camera, &mut workspace).unwrap().classify(&frame).unwrap()
}

#[test]
fn another_models_prediction_is_neither_learnt_nor_given_a_label() {
    let model = Model::load(OWN).unwrap();
    let mut buffer = [0; 256];
    let mut enrolment = Enrolment::new(&model, &mut buffer).unwrap();
    enrolment.learn("ramps", &predict(&model, 9)).unwrap();
    let before = enrolment.as_bytes().to_vec();
    for other in OTHERS {
        let foreign = predict(&Model::load(other).unwrap(), 9).with_max_novelty(1e30);
        assert!(foreign.is_known());
        assert_eq!(enrolment.learn("ramps", &foreign), Err(EnrolError::OtherModel));
        assert_eq!(enrolment.try_revise(foreign.clone()), Err(EnrolError::OtherModel));
        assert_eq!(enrolment.revise(foreign).label(), None);
    }
    assert_eq!(enrolment.as_bytes(), before);
}

#[test]
fn the_same_model_at_another_address_is_not_another_model() {
    let model = Model::load(OWN).unwrap();
    let bytes = OWN.to_vec();
    let rebuilt = Model::new(model.header().view, *model.body()).unwrap();
    let mut buffer = [0; 256];
    let mut enrolment = Enrolment::new(&model, &mut buffer).unwrap();
    for same in [Model::load(&bytes).unwrap(), rebuilt] {
        enrolment.learn("ramps", &predict(&same, 9)).unwrap();
        assert_eq!(enrolment.try_revise(predict(&same, 9)).unwrap().label(), Some("ramps"));
    }
}

#[test]
fn each_of_many_classes_is_found_with_its_own_number() {
    let model = Model::load(OWN).unwrap();
    let frames = Vec::from_iter((2..22).map(|slope| predict(&model, slope)));
    let mut buffer = [0; buffer_size(20, 20, 2)];
    let mut enrolment = Enrolment::new(&model, &mut buffer).unwrap();
    for (index, frame) in frames.iter().enumerate() {
        enrolment.learn(&format!("{index:02}"), frame).unwrap();
    }
    for (index, frame) in frames.into_iter().enumerate() {
        assert_eq!(enrolment.revise(frame).class(), Some(model.labels().count() + index));
    }
}
