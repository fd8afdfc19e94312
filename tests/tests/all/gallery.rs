//! A gallery's pruned search agrees with an exhaustive one, and a gallery fits its flash budget.

use covarium::cost::{Cost, usual_camera};
use covarium::research::Observations;
use covarium::{Folder, Quiet};
use covarium_core::Model;
use covarium_core::classifier::{Classifier, Gallery};
use covarium_core::spd::Matrix;
use covarium_tests::oracle::{self, widen};
use covarium_tests::sample;

use crate::models::{load, train};

#[test]
fn the_search_finds_the_oracles_neighbour_and_prunes() {
    let trained = train(&sample("train"), "--classifier airm-nn --dim 16").unwrap();
    let model = Model::load(&trained.bytes).unwrap();
    let Classifier::AirmNearest(gallery) = model.body().classifier else { panic!("not a gallery") };
    let describe = |part: &str| -> Vec<_> {
        let set = load(&sample(part), "").unwrap();
        set.frames()
            .map(|(frame, _)| {
                Observations::new(&model.header().view, frame)
                    .describe(model.body().descriptor, 0)
                    .unwrap()
            })
            .collect()
    };
    let entries = describe("train");
    let queries = describe("test");
    let mut visited = 0;
    for values in &queries {
        let exact: Vec<_> = entries
            .iter()
            .map(|entry| oracle::tangent(&widen(values), &widen(entry)).norm() as f32)
            .collect();
        let mut values = values.clone();
        let mut memory = vec![0; Gallery::words(17, gallery.entries())];
        let mut matrix = Matrix::new(&mut values);
        let mut query = gallery.query(&mut matrix, &mut memory);
        let stored: Vec<_> = (0..entries.len()).map(|entry| query.distance(entry)).collect();
        assert!(stored.iter().zip(&exact).all(|(stored, exact)| (stored - exact).abs() < 2e-3));

        let nearest = query.nearest().unwrap();
        assert!(stored.iter().all(|&distance| nearest.distance <= distance));
        assert_eq!(stored[nearest.entry], nearest.distance);
        visited += nearest.visited;
    }
    assert!(visited < 4 * queries.len(), "{visited} distances for {} queries", queries.len());
}

#[test]
fn without_a_limit_the_gallery_holds_every_picture() {
    let trained = train(&sample("train"), "--classifier airm-nn").unwrap();
    assert_eq!(Model::load(&trained.bytes).unwrap().header().classifier.references, 75);
}

#[test]
fn models_fit_the_flash_that_they_are_given() {
    for (classifier, flash) in [("airm-nn", 50_000), ("airm-nn", 65_536), ("cdl", 44_000)] {
        let typed = format!("--classifier {classifier} --flash {flash} --fixed-lighting");
        let trained = train(&sample("train"), &typed).unwrap();
        let model = Model::load(&trained.bytes).unwrap();
        let camera = usual_camera(&model.header().view);
        assert!(Cost::new(&model, &camera).unwrap().flash_bytes <= flash);
        let is_condensed = classifier == "airm-nn" && model.header().classifier.references < 75;
        assert_eq!(trained.details.uncondensed_accuracy.is_some(), is_condensed);
        let test = Folder::open(&[sample("test")], "").unwrap();
        assert!(covarium::evaluate(&model, &test, 1.0, &Quiet).unwrap().accuracy() > Some(0.85));
    }
}
