//! Where silicon is stricter than QEMU's defaults: unaligned accesses, and missing extensions.

use covarium_core::{Camera, Model, PixelFormat, Window};
use covarium_tests::classify;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use xshell::cmd;
use xtask::cores::Core;
use xtask::emulator::Device;
use xtask::firmware::Build;
use xtask::frames::format_number;

use crate::device::{enrolled_model, frames, kinds_of_format, whole_library};
use crate::models::{DEFAULT, GREY, HEIGHT, MODELS, WIDTH};

/// The unaligned accesses that the firmware makes on purpose, before its cases.
const DELIBERATE_ACCESSES: usize = 7;

/// A frame, and how it reaches the library.
#[derive(Debug)]
struct Case {
    camera: Camera,
    /// Bytes in each call of `push_bytes`, or 0 for `push_row`.
    chunk_len: u16,
    /// Bytes from a word to the start of each chunk or row.
    offset: u16,
}

impl Case {
    /// The window is `left` columns into a frame, and rows have `padding` bytes.
    fn camera(format: PixelFormat, [width, height]: [u16; 2], left: u16, padding: usize) -> Camera {
        let camera = Camera::new(format, left + width, height + 1);
        let window = Window { left, top: 1, width, height };
        camera.with_stride(camera.row_bytes() + padding).with_window(window)
    }

    fn frame(&self) -> Vec<u8> {
        let mut frame = vec![0; self.camera.stride() * usize::from(self.camera.size().height)];
        ChaCha8Rng::seed_from_u64(frame.len() as u64).fill(&mut frame[..]);
        frame
    }

    /// As the firmware reads it.
    fn bytes(&self) -> Vec<u8> {
        let Self { camera, chunk_len, offset } = self;
        let Window { left, top, width, height } = camera.window();
        let size = camera.size();
        let mode = [format_number(camera), size.width, size.height, camera.stride() as u16];
        let words = [&mode[..], &[left, top, width, height, *chunk_len, *offset]].concat();
        [bytemuck::cast_slice(&words), &self.frame()[..]].concat()
    }
}

/// Every kind of format, with windows that start at each byte of a word.
fn every_camera(has_colour: bool) -> Vec<Case> {
    // The model's size, sizes that shrink by two, three and more pairs of columns, and one to bin.
    let windows = [[WIDTH as u16, HEIGHT as u16], [57, 47], [135, 111], [222, 182], [88, 72]];
    let mut cases = Vec::new();
    for format in kinds_of_format().filter(|format| format.has_colour() || !has_colour) {
        for (window, left) in windows.into_iter().flat_map(|it| (0..4).map(move |left| (it, left)))
        {
            // In a chunk of several rows, odd padding starts them at every byte of a word.
            // Changing every third case, the delivery meets every format, window and start.
            let (chunk_len, padding, offset) =
                [(0, 0, 0), (4093, 1, 0), (250, 2, 0), (0, 0, 1 + left % 3)][cases.len() / 3 % 4];
            let camera = Case::camera(format, window, left, padding);
            cases.push(Case { camera, chunk_len, offset });
        }
    }
    cases
}

fn assert_aligned(build: &Build, model: &[u8], cases: &[Case]) {
    let device = Device::new(build, "alignment", model, &frames(model, None), 0).unwrap();
    device.write("cameras.bin", &Vec::from_iter(cases.iter().flat_map(Case::bytes))).unwrap();
    let printed = device.run().unwrap();
    let lines = Vec::from_iter(printed.lines());
    let (deliberate, of_cases) = lines.split_at(DELIBERATE_ACCESSES);
    assert!(!deliberate.contains(&"0"), "this QEMU misses an unaligned access: {deliberate:?}");
    assert_eq!(of_cases.len(), cases.len());

    let mut faults = Vec::new();
    for (case, line) in cases.iter().zip(of_cases) {
        let (address, answer) = line.split_once(' ').unwrap();
        let host = classify(model, &case.camera, &case.frame());
        let bits = [host.novelty(), host.best_guess().confidence].map(f32::to_bits);
        assert_eq!(answer, format!("{} {}", bits[0], bits[1]), "{build:?}, {case:?}");
        if address != "0" {
            let place = device.image().place_of(address.parse().unwrap()).unwrap();
            faults.push(format!("{place}: {case:?}"));
        }
    }
    let header = *Model::load(model).unwrap().header();
    assert!(faults.is_empty(), "unaligned in {build:?}, {header:?}:\n{}", faults.join("\n"));
}

#[test]
fn no_frame_makes_an_unaligned_access() {
    let portable = Build { generic_cpu: true, ..whole_library(Core::M33) };
    let camera = Case::camera(PixelFormat::Rgb565Be, [WIDTH as u16, HEIGHT as u16], 0, 0);
    let plain = [Case { camera, chunk_len: 0, offset: 0 }];
    let enrolled = enrolled_model();
    let smallest = Build { opt_level: "z".into(), ..whole_library(Core::M4) };
    // One build for each kind of compute kernel, and one that inlines little. QEMU does not check
    // Helium's vector accesses, but each of those is of bytes, or goes through a pointer that has
    // its elements' alignment.
    for build in &[whole_library(Core::M4), whole_library(Core::M55), portable, smallest] {
        assert_aligned(build, &MODELS[DEFAULT].1, &every_camera(true));
        assert_aligned(build, &MODELS[GREY].1, &every_camera(false));
        for model in MODELS[2..].iter().map(|(_, model)| model).chain([&enrolled]) {
            assert_aligned(build, model, &plain);
        }
    }
}

/// Multiplies floats of both widths. It stands without `core`, so that no target need be installed.
const MULTIPLICATIONS: &str = r#"
#![feature(lang_items, no_core)]
#![no_core]
#[lang = "pointee_sized"] trait PointeeSized {}
#[lang = "meta_sized"] trait MetaSized: PointeeSized {}
#[lang = "sized"] trait Sized: MetaSized {}
#[lang = "copy"] trait Copy {}
#[lang = "mul"] trait Mul<Other = Self> { type Output; fn mul(self, other: Other) -> Self::Output; }
impl Mul for f32 { type Output = f32; #[no_mangle] fn mul(self, other: f32) -> f32 { self * other } }
impl Mul for f64 { type Output = f64; #[export_name = "double"] fn mul(self, other: f64) -> f64 { self * other } }
"#;

#[test]
fn the_documented_flags_use_what_each_chip_has_and_no_more() {
    let shell = xtask::shell("").unwrap();
    let manual = shell.read_file("docs/firmware.md").unwrap();
    let (_, section) = manual.split_once("| Core | FPU | Extension |").unwrap();
    let rows = Vec::from_iter(section.lines().skip(2).take_while(|line| line.starts_with('|')));
    assert!(rows.len() > 10);
    for row in rows {
        let fields = Vec::from_iter(row.split('|').map(|field| field.trim().trim_matches('`')));
        let [_, _, fpu, extension, target, flags, _] = fields[..] else { panic!("{row}") };
        let flags = flags.split_whitespace();
        let assembly =
            cmd!(shell, "rustc - --crate-type=lib --emit=asm=- -O --target={target} {flags...}")
                .env("RUSTC_BOOTSTRAP", "1")
                .stdin(MULTIPLICATIONS)
                .ignore_stderr()
                .read()
                .unwrap();
        let has = |words: &[&str]| words.iter().any(|word| assembly.contains(word));
        let used_fpu = match (has(&["vmul.f32", "fmul.s"]), has(&["vmul.f64", "fmul.d"])) {
            (_, true) => "double",
            (true, false) => "single",
            (false, false) => "none",
        };
        // The build attributes `Tag_MVE_arch`, `Tag_DSP_extension`, and `Tag_CPU_arch` of Armv7E-M.
        let used_extension = if has(&[".eabi_attribute\t48,"]) {
            "Helium"
        } else if has(&[".eabi_attribute\t46, 1", ".eabi_attribute\t6, 13"]) {
            "DSP"
        } else {
            "none"
        };
        assert_eq!((used_fpu, used_extension), (fpu, extension), "{row}");
    }
}
