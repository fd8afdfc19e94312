//! Builds that leave parts of the library out.

use std::sync::LazyLock;

use covarium_core::{Camera, PixelFormat};
use xtask::cores::Core;
use xtask::emulator::{Device, measure};
use xtask::firmware::Build;

use crate::device::{frames, whole_library};
use crate::models::{GREY, MODELS, default_model, stripes, train};

static SMALLEST: LazyLock<Vec<u8>> = LazyLock::new(|| {
    train(stripes(6).path(), "--preset fast --grey --features fine --fixed-lighting").unwrap().bytes
});

#[test]
fn the_smallest_build_has_17_kb_of_code_and_gives_the_hosts_bits() {
    let build = Build { opt_level: "z".into(), ..Core::M4.into() };
    let frames = frames(&SMALLEST, None);
    let minimal = Device::new(&build, "minimal", &SMALLEST, &frames, 0).unwrap();
    let code = minimal.image().own_code();
    assert!(code <= 17 * 1024, "{code} is over 17 KB");
    assert_eq!(minimal.image().hazards(), [""; 0]);
    assert_eq!(measure(&build, &SMALLEST, &frames, 1, false).unwrap().mismatches, 0);
}

#[test]
fn no_core_links_in_a_panic_or_an_allocator() {
    let frames = frames(default_model(), None);
    let hazards = |core, program| {
        Device::new(&whole_library(core), program, default_model(), &frames, 0)
            .unwrap()
            .image()
            .hazards()
            .join("\n")
    };
    // One core for each kind of compute kernel.
    for core in [Core::M4, Core::M55, Core::Rv32] {
        assert_eq!(hazards(core, "minimal"), "", "{core:?}");
    }
    // The example indexes and formats as ordinary code does, so it shows that a panic is detected.
    assert!(hazards(Core::M4, "firmware-example").contains("panic"));
}

#[test]
fn a_model_or_camera_that_needs_a_missing_part_is_refused_by_name() {
    let grey = frames(&SMALLEST, None);
    let device = || Device::new(&Core::M4.into(), "firmware-example", &SMALLEST, &grey, 0).unwrap();
    let refusal = |model: &[u8], camera| {
        device().with_inputs(model, &frames(model, camera)).unwrap().run().unwrap_err().to_string()
    };
    assert!(refusal(default_model(), None).contains("the model needs the `colour` feature"));
    assert!(refusal(&MODELS[GREY].1, None).contains("the model needs the `oriented` feature"));
    assert!(
        refusal(&SMALLEST, Some(Camera::new(PixelFormat::Rgb565Le, 44, 36)))
            .contains("the camera needs the `rgb565` feature")
    );
    assert!(
        refusal(&SMALLEST, Some(Camera::new(PixelFormat::Grey8, 88, 72)))
            .contains("the camera needs the `shrink` feature")
    );
}
