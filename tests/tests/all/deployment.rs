//! Models in flash, and workspaces in RAM.

use covarium_core::classifier::{ClassifierKind, ClassifierShape};
use covarium_core::descriptor::DescriptorShape;
use covarium_core::features::FeatureSet;
use covarium_core::limits::{
    MAX_CLASSES, MAX_DIM, MAX_LABEL_BYTES, MAX_LANDMARKS, MAX_REFERENCES, MAX_SIDE, MIN_SIDE,
};
use covarium_core::map::MapKind;
use covarium_core::model::Body;
use covarium_core::{Header, Model, ModelError, Pipeline, SetupError, Size, View, workspace_size};
use covarium_fuzz::checksum::repair_length_and_checksum;
use covarium_tests::classify;

use crate::models::{MODELS, RGB_CAMERA, default_model, new_scene};

#[test]
fn the_stated_workspace_is_exact_at_any_alignment() {
    for (variant, bytes) in MODELS.iter() {
        let scene = new_scene(1);
        let needed = workspace_size(&Header::parse(bytes).unwrap(), &RGB_CAMERA).unwrap();
        let expected = classify(bytes, &RGB_CAMERA, scene.bytes());
        assert_eq!(expected.best_guess().label, "1", "{variant}");
        for offset in 0..8 {
            let shifted = |bytes: &[u8]| [&[0; 8][..offset], bytes].concat();
            let flash = shifted(bytes);
            let frame = shifted(scene.bytes());
            let mut ram = vec![0x7F; offset + needed];
            let model = Model::load(&flash[offset..]).unwrap();
            let mut pipeline = Pipeline::new(&model, &RGB_CAMERA, &mut ram[offset..]).unwrap();
            assert_eq!(pipeline.classify(&frame[offset..]).unwrap(), expected);
            let error = Pipeline::new(&model, &RGB_CAMERA, &mut ram[offset + 1..]).unwrap_err();
            assert_eq!(error, SetupError::WorkspaceTooSmall { needed, given: needed - 1 });
        }
    }
}

#[test]
fn each_fault_of_a_flash_partition_has_its_own_error() {
    let model = default_model();
    let error = |bytes: &[u8]| Model::load(bytes).unwrap_err();
    assert_eq!(Model::load(&[model, &[0xFF; 999]].concat()).unwrap().stored_len(), model.len());
    assert_eq!(error(&[0xFF; 4096]), ModelError::Erased);
    assert_eq!(error(&[b'x'; 4096]), ModelError::NotAModel);
    assert_eq!(error(&model[..500]), ModelError::Truncated { needed: model.len(), given: 500 });
    assert!((0..64).all(|len| matches!(error(&model[..len]), ModelError::Truncated { .. })));

    // Bytes 0 to 3 are the magic number and 8 to 11 the length, whose faults have other errors.
    for byte in (4..8).chain(12..64).chain((64..model.len()).step_by(97)) {
        let mut damaged = model.to_vec();
        damaged[byte] ^= 1 << (byte % 8);
        assert_eq!(error(&damaged), ModelError::Damaged);
    }
    let mut newer = model.to_vec();
    newer[12] = 3;
    repair_length_and_checksum(&mut newer);
    assert_eq!(error(&newer), ModelError::NewerVersion { version: 3 });
}

#[test]
fn every_dimension_is_accepted_at_its_limit_and_not_past_it() {
    let largest = Size::new(MAX_SIDE, MIN_SIDE);
    let at_limit = Header {
        view: View {
            size: largest,
            colour: true,
            features: FeatureSet::Gabor5,
            samples: largest,
            cells: Size::ONE,
        },
        descriptor: DescriptorShape {
            map: MapKind::Nystrom,
            inputs: 27,
            lanes: MAX_LANDMARKS,
            dim: MAX_DIM,
            keeps_mean: true,
        },
        classifier: ClassifierShape {
            kind: ClassifierKind::AirmNearest,
            classes: MAX_CLASSES,
            references: MAX_REFERENCES,
        },
    };
    assert_eq!(at_limit.check(), Ok(()));
    let steps_past_a_limit: [fn(&mut Header); 8] = [
        |header| header.view.cells.width += 1,
        |header| header.view.size.width += 1,
        |header| (header.view.size.height, header.view.samples.height) = (MIN_SIDE - 1, 1),
        |header| header.view.samples.height += 1,
        |header| header.descriptor.lanes += 1,
        |header| header.descriptor.dim += 1,
        |header| header.classifier.classes += 1,
        |header| header.classifier.references += 1,
    ];
    for step in steps_past_a_limit {
        let mut past = at_limit;
        step(&mut past);
        assert!(matches!(past.check(), Err(ModelError::Invalid(_))), "{past:?}");
    }

    let model = Model::load(default_model()).unwrap();
    let accepts_label_of = |len: usize| {
        let labels = format!("a\0b\0{}\0", "c".repeat(len));
        Model::new(model.header().view, Body { labels: &labels, ..*model.body() }).is_ok()
    };
    assert!(
        accepts_label_of(MAX_LABEL_BYTES)
            && !accepts_label_of(MAX_LABEL_BYTES + 1)
            && !accepts_label_of(0)
    );
}
