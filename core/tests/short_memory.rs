//! No public call goes on with too little memory: it returns an error or, if it has none to return,
//! stops with a message that names the argument.

use std::panic::{AssertUnwindSafe, catch_unwind};

use covarium_core::classifier::{Classifier, Coordinates, Gallery};
use covarium_core::features::Extractor;
use covarium_core::map::fourier;
use covarium_core::pixels::{Framer, Row};
use covarium_core::spd::{self, Matrix};
use covarium_core::{Camera, FrameError, Model, Orientation, PixelFormat, Size, View};
use rand::SeedableRng;

const VIEW: View = View::whole(Size::new(16, 16), false);

/// Checks that `call` works with a length of `needed`, and refuses one less by `name`.
#[track_caller]
fn assert_needs<T>(name: &str, needed: usize, mut call: impl FnMut(usize) -> T) {
    call(needed);
    let panic = catch_unwind(AssertUnwindSafe(|| _ = call(needed - 1))).unwrap_err();
    let message = panic.downcast_ref::<String>().unwrap();
    assert!(message.starts_with(&format!("`{name}` is too short")), "{message}");
}

fn identity(order: usize) -> Vec<f32> {
    (0..order * order).map(|at| f32::from(at % (order + 1) == 0)).collect()
}

#[test]
fn a_framer_returns_an_error() {
    let mut framer = Framer::new(&VIEW, &Camera::new(PixelFormat::Grey8, 32, 32)).unwrap();
    let needed = framer.words();
    let mut memory = vec![0; needed - 1];
    let error = Err(FrameError::MemoryTooSmall { needed, given: needed - 1 });
    assert_eq!(framer.push_row(&mut memory, &[0; 32], &mut |_| {}), error);
    assert_eq!(framer.push_bytes(&mut memory, &[0; 32 * 32], &mut |_| {}), error);
    assert!(framer.end().is_err());
}

#[test]
fn the_stages_name_the_short_argument() {
    let row = Row::new(&[0; 16], false);
    let extractor = Extractor::new(&VIEW, Orientation::Upright);
    assert_needs("memory", extractor.words(), |len| {
        extractor.clone().push_row(&mut vec![0; len], row, &mut |_| {})
    });
    assert_needs("picked", 2, |len| row.pick(&[0, 1], &mut vec![0; len]));

    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    assert_needs("weights", 6, |len| {
        fourier::draw(&mut rng, &[100.0; 2], &mut vec![0; len], &mut [0; 3])
    });
    assert_needs("scratch", spd::scratch_len(3), |len| {
        spd::log(
            &mut Matrix::new(&mut identity(3)),
            &mut Matrix::new(&mut [0.0; 9]),
            &mut vec![0.0; len],
        )
    });
}

#[test]
fn cdl_names_the_short_argument() {
    let embed = |scratch: usize, embedding: usize| {
        let mut matrix = identity(3);
        Coordinates::Logarithm.embed(
            &mut Matrix::new(&mut matrix),
            &mut vec![0.0; scratch],
            &mut vec![0; embedding],
        )
    };
    assert_needs("scratch", Coordinates::scratch_len(3), |len| embed(len, 6));
    assert_needs("embedding", 6, |len| embed(Coordinates::scratch_len(3), len));

    let model = Model::load(include_bytes!("../../tests/stored/1/default.cova")).unwrap();
    let Classifier::Cdl(cdl) = model.body().classifier else { panic!("not a CDL model") };
    let embedding = vec![0; cdl.centre.len()];
    assert_needs("buffer", cdl.directions.rows(), |len| {
        cdl.directions.signature(&embedding, &mut vec![0; len]).len()
    });
}

#[test]
fn a_gallery_names_the_short_argument() {
    let model =
        Model::load(include_bytes!("../../tests/stored/1/fine-fourier-gallery.cova")).unwrap();
    let Classifier::AirmNearest(gallery) = model.body().classifier else { panic!("not a gallery") };
    let order = model.header().descriptor.order();
    let words = Gallery::words(order, gallery.entries());
    let classes = model.header().classifier.classes;
    let score = |words: usize, classes: usize| {
        gallery
            .query(&mut Matrix::new(&mut identity(order)), &mut vec![0; words])
            .score_classes(&mut vec![0.0; classes])
    };
    assert_needs("memory", words, |len| score(len, classes));
    assert_needs("scores", classes, |len| score(words, len));
}
