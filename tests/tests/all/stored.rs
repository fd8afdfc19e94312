//! Files of format 1 still open and give their recorded answers. See `tests/stored/README.md`.

use std::collections::BTreeMap;
use std::fs;

use covarium::parse::parse_camera;
use covarium_core::classifier::ClassifierKind;
use covarium_core::enrol::{Enrolment, FlashStore};
use covarium_core::features::FeatureSet;
use covarium_core::map::MapKind;
use covarium_core::{Model, Part, Prediction};
use covarium_fuzz::flash::{Flash, PAGE};
use covarium_fuzz::stored_files::{STORED_MODELS, stored_folder};
use covarium_tests::{classify, with_pipeline};
use serde::Deserialize;

use crate::models::{RGB_CAMERA, new_scene};

#[derive(Deserialize)]
struct Expected {
    labels: Vec<String>,
    /// For each frame's file name: the answer for the whole frame, then the answer for each cell.
    answers: BTreeMap<String, Vec<Answer>>,
}

/// The label, the confidence and the novelty.
#[derive(Debug, Deserialize)]
struct Answer(String, f32, f32);

pub fn read(name: &str) -> Vec<u8> {
    fs::read(stored_folder().join(name)).unwrap()
}

fn expected() -> BTreeMap<String, Expected> {
    serde_json::from_slice(&read("expected.json")).unwrap()
}

/// The tolerance lets a release reorder its float sums, and change nothing else.
fn assert_answers(model: &[u8], enrolment: Option<&Enrolment>, expected: &Expected) {
    for (frame, answers) in &expected.answers {
        let (camera, pixels) = match frame.strip_suffix(".raw") {
            Some(camera) => (parse_camera(&camera.replace('_', ":")).unwrap(), read(frame)),
            None => (RGB_CAMERA, image::load_from_memory(&read(frame)).unwrap().into_bytes()),
        };
        let given: Vec<Prediction> = with_pipeline(model, &camera, |pipeline| {
            [pipeline.classify(&pixels).unwrap()].into_iter().chain(pipeline.cells()).collect()
        });
        assert_eq!(given.len(), answers.len());
        for (given, answer @ Answer(label, confidence, novelty)) in given.into_iter().zip(answers) {
            let given = enrolment.map_or(given.clone(), |enrolment| enrolment.revise(given));
            let best = given.best_guess();
            let is_near = |a: f32, b: f32| (a - b).abs() < 1e-3 * b.max(1.0);
            assert!(
                best.label == label
                    && is_near(best.confidence, *confidence)
                    && is_near(given.novelty(), *novelty),
                "{frame}: {given:?} was {answer:?}"
            );
        }
    }
}

#[test]
fn every_stored_model_gives_the_answers_that_it_gave() {
    let models = Vec::from_iter(expected().into_iter().filter(|(name, _)| name.ends_with(".cova")));
    assert_eq!(models.len(), STORED_MODELS.len());
    for (name, expected) in models {
        let bytes = read(&name);
        let model = Model::load(&bytes).unwrap();
        let mut rewritten = vec![0; bytes.len()];
        assert!(model.labels().eq(&expected.labels), "{name}");
        assert_answers(&bytes, None, &expected);
        model.store(&mut rewritten).unwrap();
        assert!(rewritten == bytes, "{name} is not written back to the same bytes");
    }
}

#[test]
fn stored_enrolments_open_as_bytes_and_from_flash() {
    let bytes = read("default.cova");
    let expected = &expected()["enrolment.bin"];
    let model = Model::load(&bytes).unwrap();
    let mut flash = Flash::new(4);
    let mut buffer = [0; 1024];
    flash.overwrite(0, &read("flash.bin"));
    let mut stored = read("enrolment.bin");
    for enrolment in [
        Enrolment::open(&model, &mut stored).unwrap(),
        FlashStore::new(flash, 0..4 * PAGE).unwrap().load(&model, &mut buffer).unwrap(),
    ] {
        assert!(enrolment.labels().eq(&expected.labels));
        assert_answers(&bytes, Some(&enrolment), expected);
    }

    // Adding a class and forgetting it rewrites the header.
    let mut enrolment = Enrolment::new(&model, &mut buffer).unwrap();
    enrolment.restore(&stored).unwrap();
    enrolment.learn("more", &classify(&bytes, &RGB_CAMERA, new_scene(0).bytes())).unwrap();
    enrolment.forget("more").unwrap();
    assert_eq!(enrolment.as_bytes(), stored);
}

#[test]
fn a_stored_clustering_assigns_as_it_did() {
    let expected: BTreeMap<String, Vec<u32>> =
        serde_json::from_slice(&read("clusterings.json")).unwrap();
    let path = stored_folder().join("points.csv");
    let table = covarium::table::Table::open(&path, &Default::default(), None);
    let points = table.unwrap().rows;
    assert!(expected.len() >= 9);
    for (name, groups) in expected {
        let clustering = covarium::table::read_clustering(&stored_folder().join(&name)).unwrap();
        assert_eq!(clustering.assign(&*points).unwrap(), groups, "{name}");
        assert!(
            clustering.to_bytes() == read(&name),
            "{name} is not written back to the same bytes"
        );
    }
}

#[test]
fn there_is_a_stored_model_of_every_variant_of_format_1() {
    let headers =
        Vec::from_iter(STORED_MODELS.iter().map(|bytes| *Model::load(bytes).unwrap().header()));
    let has = |matches: &dyn Fn(&covarium_core::Header) -> bool| headers.iter().any(matches);
    for features in FeatureSet::ALL.into_iter().filter(|features| !features.has_spots()) {
        assert!(has(&|header| header.view.features == features), "{features:?}");
    }
    for (map, kind) in
        MapKind::ALL.into_iter().flat_map(|map| ClassifierKind::ALL.map(|kind| (map, kind)))
    {
        assert!(
            has(&|header| (header.descriptor.map, header.classifier.kind) == (map, kind)),
            "{map:?} {kind:?}"
        );
    }
    let cost =
        |bytes| covarium::cost::Cost::new(&Model::load(bytes).unwrap(), &RGB_CAMERA).unwrap();
    let features =
        Vec::from_iter(STORED_MODELS.iter().flat_map(|bytes| cost(bytes).cargo_features));
    let camera_parts = [Part::Rgb565, Part::Yuv, Part::Raw, Part::Shrink, Part::Turned];
    for part in Part::ALL.iter().filter(|part| !camera_parts.contains(part)) {
        assert!(features.contains(&part.feature()), "{part:?}");
    }
}
