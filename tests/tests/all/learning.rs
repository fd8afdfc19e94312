//! Enrolling classes, and learning what is normal.

use covarium::{Folder, Quiet, TrainingSet};
use covarium_core::enrol::{EnrolError, Enrolment, FRAME_BYTES, buffer_size};
use covarium_core::normal::{LEAST_FRAMES, LearnError, NormalLearner};
use covarium_core::{Model, Prediction};
use covarium_tests::scene::Scene;
use covarium_tests::{classify, model_bytes, rng};
use rand::RngExt;

use crate::models::{
    GALLERY, GREY, HEIGHT, MODELS, RGB_CAMERA, WIDTH, default_model, folder_of, new_scene, options,
    scene, stripes, train,
};

fn predict<'m>(model: &'m [u8], scene: &Scene) -> Prediction<'m> {
    classify(model, &RGB_CAMERA, scene.bytes())
}

/// Enrols five frames of a class of stripes under `label`.
fn enrol_frames(enrolment: &mut Enrolment, label: &str, class: usize) {
    for seed in 0..5 {
        enrolment.learn(label, &predict(default_model(), &scene(class, seed))).unwrap();
    }
}

/// The label that the model and the enrolled classes together give to new stripes of a class.
fn label(enrolment: &Enrolment, model: &[u8], class: usize) -> Option<String> {
    enrolment.revise(predict(model, &new_scene(class))).label().map(str::to_owned)
}

#[test]
fn a_class_is_added_adapted_and_forgotten() {
    let model = Model::load(default_model()).unwrap();
    let mut buffer = [0; 1024];
    let mut enrolment = Enrolment::new(&model, &mut buffer).unwrap();
    let labels = |enrolment: &Enrolment| {
        [0, 1, 2, 3, 4].map(|class| label(enrolment, default_model(), class).unwrap_or("?".into()))
    };
    let empty = enrolment.as_bytes().to_vec();
    let before_enrolling = labels(&enrolment);
    // The last stripes are near enough to class 2 that they may pass for it.
    assert_eq!(before_enrolling[..4], ["0", "1", "2", "?"]);
    assert_ne!(before_enrolling[4], "1");

    enrol_frames(&mut enrolment, "1", 4);
    enrol_frames(&mut enrolment, "new", 3);
    enrol_frames(&mut enrolment, "1", 4);
    assert_eq!(labels(&enrolment), ["0", "1", "2", "new", "1"]);
    for (class, expected_index) in [(1, 1), (3, 3), (4, 1)] {
        let answer = enrolment.revise(predict(default_model(), &new_scene(class)));
        assert_eq!(answer.class(), Some(expected_index));
        let total: f32 = answer.guesses().map(|guess| guess.confidence).sum();
        assert!((0.99..=1.0001).contains(&total));
    }

    enrolment.forget("1").unwrap();
    assert_eq!(labels(&enrolment), ["0", "1", "2", "new", &before_enrolling[4]]);
    assert_eq!(enrolment.forget("1"), Err(EnrolError::NotEnrolled));
    enrolment.forget("new").unwrap();
    assert_eq!(enrolment.as_bytes(), empty);
}

#[test]
fn what_cannot_be_learnt_is_refused_and_changes_nothing() {
    let model = Model::load(default_model()).unwrap();
    let mut buffer = [0; buffer_size(1, 5, 3)];
    let mut enrolment = Enrolment::new(&model, &mut buffer).unwrap();
    enrol_frames(&mut enrolment, "new", 3);
    let before = enrolment.as_bytes().to_vec();
    let frame = predict(default_model(), &new_scene(3));
    let flat = predict(default_model(), &Scene::from_fn(WIDTH, HEIGHT, |_, _| [3; 3]));
    assert_eq!(
        enrolment.learn("new", &frame),
        Err(EnrolError::Full { needed: before.len() + FRAME_BYTES, given: before.len() })
    );
    assert_eq!(enrolment.learn("new", &flat), Err(EnrolError::FlatFrame));
    for name in ["", "a\0b", &"x".repeat(256)] {
        assert_eq!(enrolment.learn(name, &frame), Err(EnrolError::Label));
    }
    assert_eq!(enrolment.as_bytes(), before);

    let mut buffer = vec![0; 1 << 16];
    let mut enrolment = Enrolment::new(&model, &mut buffer).unwrap();
    (0..255).for_each(|_| enrolment.learn(&"x".repeat(255), &frame).unwrap());
    assert_eq!(enrolment.learn(&"x".repeat(255), &frame), Err(EnrolError::TooManyFrames));
    (1..256).for_each(|class| enrolment.learn(&format!("c{class}"), &frame).unwrap());
    assert_eq!(enrolment.learn("more", &frame), Err(EnrolError::TooManyClasses));
    let gallery = Model::load(&MODELS[GALLERY].1).unwrap();
    assert_eq!(Enrolment::new(&gallery, &mut buffer).unwrap_err(), EnrolError::UnsuitableModel);
}

#[test]
fn plain_bytes_open_only_whole_and_under_their_own_descriptor() {
    let model = Model::load(default_model()).unwrap();
    let mut buffer = [0; 256];
    let mut enrolment = Enrolment::new(&model, &mut buffer).unwrap();
    enrol_frames(&mut enrolment, "new", 3);
    let bytes = enrolment.as_bytes().to_vec();
    let open = |model: &Model, bytes: &[u8]| {
        Enrolment::open(model, &mut bytes.to_vec()).map(|opened| label(&opened, default_model(), 3))
    };
    assert_eq!(open(&model, &[&bytes[..], &[0xFF; 9]].concat()), Ok(Some("new".into())));
    assert_eq!(open(&model, &[0xFF; 99]), Err(EnrolError::Erased));
    assert_eq!(
        open(&Model::load(&MODELS[GREY].1).unwrap(), &bytes),
        Err(EnrolError::OtherDescriptor)
    );
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 8);
        assert_eq!(
            [open(&model, &damaged), open(&model, &bytes[..at])],
            [const { Err(EnrolError::Damaged) }; 2]
        );
    }
}

#[test]
fn classes_enrolled_in_the_field_outlive_a_retraining() {
    let old = Model::load(default_model()).unwrap();
    let mut buffer = [0; 256];
    let mut enrolment = Enrolment::new(&old, &mut buffer).unwrap();
    enrol_frames(&mut enrolment, "field", 3);

    let folder =
        folder_of([0, 1, 2, 4].map(|class| (20..30).map(|seed| scene(class, seed)).collect()));
    let pictures = Folder::open(&[folder.path()], "train").unwrap();
    let set = TrainingSet::load(&pictures, &old.header().view, &Quiet).unwrap();
    let bytes =
        covarium::retrain(&set, &old, &options("--seed 5").conditions(), &Quiet).unwrap().bytes;
    let new = Model::load(&bytes).unwrap();
    let enrolment = Enrolment::open(&new, &mut buffer).unwrap();
    assert_eq!(
        [0, 1, 2, 3, 4].map(|class| label(&enrolment, &bytes, class).unwrap()),
        ["0", "1", "2", "field", "3"]
    );
}

#[test]
fn the_host_enrols_as_the_device_does() {
    let folder = folder_of([(0..5).map(|seed| scene(3, seed)).collect()]);
    let paths = Vec::from_iter((0..5).map(|index| folder.path().join(format!("0/{index}.png"))));
    let model = Model::load(default_model()).unwrap();
    let mut buffer = [0; 256];
    let sources = Vec::from_iter(paths.iter().map(covarium::Source::picture));
    let bytes = covarium::enrol(&model, "new", &sources, &Quiet).unwrap();
    let mut enrolment = Enrolment::new(&model, &mut buffer).unwrap();
    enrol_frames(&mut enrolment, "new", 3);
    for scene in (0..5).map(new_scene) {
        assert_eq!(predict(&bytes, &scene), enrolment.revise(predict(default_model(), &scene)));
    }
    let enrolled = Model::load(&bytes).unwrap();
    assert_eq!(Vec::from_iter(enrolled.labels()), ["0", "1", "2", "new"]);
    assert_eq!(covarium::forget(&enrolled, "new").unwrap(), default_model());
}

fn assert_knows_only_class_1(model: &[u8]) {
    let known =
        |class| (500..520).filter(|&seed| predict(model, &scene(class, seed)).is_known()).count();
    assert!(known(1) >= 17 && known(0) + known(2) == 0, "{:?}", [0, 1, 2].map(known));
}

#[test]
fn one_class_makes_an_anomaly_detector() {
    let folder = folder_of([(0..30).map(|seed| scene(1, seed)).collect()]);
    for variant in ["", "--fixed-lighting", "--classifier airm-nn", "--grid 2x2"] {
        let trained = train(folder.path(), variant).unwrap();
        assert_eq!(trained.estimate.accuracy(), None);
        assert_knows_only_class_1(&trained.bytes);
    }
    let of_one_picture = train(folder_of([vec![new_scene(1)]]).path(), "").unwrap().bytes;
    assert!(predict(&of_one_picture, &new_scene(1)).is_known());
}

#[test]
fn a_device_learns_what_is_normal_without_a_model() {
    let mut learner = NormalLearner::new(&mut rng(0), RGB_CAMERA.size(), true).unwrap();
    let mut workspace = [0; 12 * 1024];
    let mut learn = |learner: &mut NormalLearner, bytes: &[u8]| {
        learner.learn(&RGB_CAMERA, &mut workspace, |pipeline| pipeline.push_bytes(bytes))
    };
    assert_eq!(learn(&mut learner, &[7; 3 * WIDTH * HEIGHT]), Err(LearnError::FlatFrame));
    assert!(matches!(learn(&mut learner, &[7; 99]), Err(LearnError::Frame(_))));
    for seen in 0..LEAST_FRAMES {
        assert_eq!(learner.model().unwrap_err(), LearnError::TooFewFrames { seen });
        // Some frames come twice, as from a camera that stands still.
        learn(&mut learner, scene(1, seen.max(3) as u64).bytes()).unwrap();
    }
    assert_knows_only_class_1(&model_bytes(&learner.model().unwrap()));
}

#[test]
fn noise_is_unknown_unless_it_was_trained_on() {
    let mut rng = rng(0);
    let mut noise = || Scene::from_fn(WIDTH, HEIGHT, |_, _| [rng.random(); 3]);
    let folder = folder_of([
        (0..15).map(|seed| scene(0, seed)).collect(),
        (0..15).map(|_| noise()).collect(),
    ]);
    assert_eq!(predict(&train(folder.path(), "").unwrap().bytes, &noise()).label(), Some("1"));
    assert_eq!(predict(default_model(), &noise()).label(), None);
}

#[test]
fn the_novelty_threshold_can_be_changed_at_run_time() {
    let bytes = train(stripes(10).path(), "--fixed-lighting").unwrap().bytes;
    let ordinary = predict(&bytes, &new_scene(0));
    let strange = predict(&bytes, &new_scene(4));
    assert!(ordinary.is_known() && !strange.is_known());
    assert_eq!(ordinary.clone().with_max_novelty(0.9 * ordinary.novelty()).class(), None);
    assert!(strange.clone().with_max_novelty(strange.novelty()).is_known());
}
