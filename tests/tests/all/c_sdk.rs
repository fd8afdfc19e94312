//! The C SDK, through CMake, GCC and newlib, under QEMU.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use covarium_core::{Orientation, PixelFormat};
use covarium_tests::classify;
use xshell::cmd;
use xtask::cores::Core;
use xtask::dist::{self, CFirmware, Contents, Library};
use xtask::emulator::{compare, measure};
use xtask::firmware::Image;

use crate::device::{frames, video, whole_library};
use crate::models::{GREY, MODELS, RGB_CAMERA, as_printed, default_model};

const LIBRARIES: [&str; 2] = ["cortex-m4-hard", "cortex-m0plus-soft"];

static SDK: LazyLock<PathBuf> = LazyLock::new(|| {
    let libraries = LIBRARIES.map(|name| Library::named(name).unwrap()).into();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sdk");
    dist::build(&Contents { libraries, ..Contents::default() }, &folder).unwrap()
});

static FIRMWARE: LazyLock<[CFirmware; 2]> = LazyLock::new(|| {
    LIBRARIES.map(|name| {
        CFirmware::new(&SDK, &Library::named(name).unwrap(), default_model(), RGB_CAMERA).unwrap()
    })
});

#[test]
fn the_header_in_the_checkout_is_current_and_numbers_things_as_the_core_does() {
    let header = dist::header().unwrap();
    let in_checkout = xtask::shell("").unwrap().read_file(dist::HEADER).unwrap();
    assert!(in_checkout == header, "run `cargo xtask dist`");
    let formats = (1..)
        .zip(PixelFormat::ALL)
        .map(|(number, format)| format!("format_{} = {number},", format.name()));
    let turns = (0..)
        .zip(Orientation::ALL)
        .map(|(number, turn)| format!("turn_{} = {number},", turn.name()));
    for constant in formats.chain(turns) {
        let definition = format!("COVARIUM_{}", constant.to_uppercase().replace('-', "_"));
        assert!(header.contains(&definition), "{constant}");
    }
}

#[test]
fn a_library_defines_the_headers_functions_and_neither_shows_nor_needs_any_other_symbol() {
    let shell = xtask::shell("").unwrap();
    let mut declared = dist::functions(&dist::header().unwrap());
    declared.sort();
    assert!(declared.len() > 20);
    for name in LIBRARIES {
        let archive = SDK.join("lib").join(name).join("libcovarium.a");
        let listed = cmd!(shell, "arm-none-eabi-nm --extern-only --format=just-symbols {archive}")
            .env("LC_ALL", "C")
            .read()
            .unwrap();
        assert_eq!(Vec::from_iter(listed.lines()), declared);
    }
}

#[test]
fn the_library_links_in_no_panic_no_allocator_and_no_static() {
    let shell = xtask::shell("").unwrap();
    let folder = tempfile::tempdir().unwrap();
    for name in LIBRARIES {
        let archive = SDK.join("lib").join(name).join("libcovarium.a");
        let elf = folder.path().join(name);
        let functions = dist::functions(&dist::header().unwrap());
        // These two call `core::fmt` and `postcard`, whose bounds checks stay in.
        let left_out = ["covarium_explain", "covarium_enrol_start"];
        let roots = functions
            .iter()
            .filter(|name| !left_out.contains(&name.as_str()))
            .map(|name| format!("--undefined={name}"));
        cmd!(shell, "arm-none-eabi-ld --gc-sections --fatal-warnings --entry=covarium_load {roots...} {archive} -o {elf}").quiet().run().unwrap();
        let image = Image::read(elf).unwrap();
        assert_eq!((image.hazards(), image.statics), (vec![], 0), "{name}");
    }
}

#[test]
fn c_gets_the_hosts_bits_for_every_variant_and_camera() {
    for firmware in &*FIRMWARE {
        let cameras = PixelFormat::ALL
            .map(|format| (&MODELS[GREY], Some(covarium_core::Camera::new(format, 61, 47))));
        for ((variant, model), camera) in MODELS.iter().map(|model| (model, None)).chain(cameras) {
            let frames = frames(model, camera);
            let device = firmware.device("measure", model, &frames).unwrap();
            let measured = compare(&device, model, &frames, false).unwrap();
            assert_eq!((measured.frames, measured.mismatches), (4, 0), "{variant}, {camera:?}");
        }
    }
}

#[test]
fn c_costs_at_most_two_per_cent_more_cycles_than_rust() {
    let model = default_model();
    let mut frames = frames(model, None);
    frames.frames.truncate(1);

    let [in_c, in_rust] = [
        compare(&FIRMWARE[0].device("measure", model, &frames).unwrap(), model, &frames, true),
        measure(&whole_library(Core::M4), model, &frames, 0, true),
    ]
    .map(|measured| {
        // The Rust firmware also reads its rows from the host while it is timed.
        let functions = measured.unwrap().profile.unwrap().functions.into_iter();
        functions
            .filter(|(name, _)| !name.contains("semihosting"))
            .map(|(_, cycles)| cycles)
            .sum::<u64>()
    });
    assert!((in_rust * 90..=in_rust * 102).contains(&(in_c * 100)), "{in_c} against {in_rust}");
}

#[test]
fn the_example_prints_the_hosts_answers() {
    let frames = video([0, 1, 2, 4]);
    let expected = frames
        .frames
        .iter()
        .map(|frame| as_printed(&classify(default_model(), &RGB_CAMERA, frame)) + "\n");
    let device = FIRMWARE[0].device("example/example", default_model(), &frames).unwrap();
    assert_eq!(device.run().unwrap(), String::from_iter(expected));
}

#[test]
fn misuse_is_refused_and_enrolled_classes_are_kept() {
    for firmware in &*FIRMWARE {
        let device = firmware
            .device("misuse", default_model(), &video([0, 1, 2, 3, 3, 3, 3, 3, 3]))
            .unwrap();
        assert_eq!(device.run().unwrap(), "0 failures\n");
    }
}
