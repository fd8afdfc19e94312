//! Files are judged by their contents: dumps under any name, text, several frames, and depths.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{ImageBuffer, ImageFormat, Luma};
use serde_json::Value;

use crate::desk::{Desk, QUICK};

const GREY: &str = "--raw grey8:96x96";
const NAMES: [&str; 8] = ["a/0", "a/1", "a/2", "a/3", "b/0", "b/1", "b/2", "b/3"];

fn pixels(desk: &Desk, name: &str) -> Vec<u8> {
    image::load_from_memory(&desk.read(&format!("set/{name}.png"))).unwrap().into_bytes()
}

#[test]
fn dumps_train_under_any_name() {
    let desk = Desk::with_model();
    for (name, extension) in NAMES.into_iter().zip(["jpg", "bmp", "log", "txt"].into_iter().cycle())
    {
        desk.write(&format!("dumps/{name}.{extension}"), &pixels(&desk, name));
    }
    desk.write("dumps/a/preview.bin", &desk.read("set/b/0.png"));
    desk.succeed(&format!("train dumps -o other {QUICK} {GREY}"));
    assert!(desk.read("model") == desk.read("other"));
    desk.assert_fails(&format!("predict model dumps/a/preview.bin {GREY}"), "without --raw");
}

#[test]
fn text_is_never_read_as_pixels() {
    let desk = Desk::with_model();
    let frame = pixels(&desk, "a/0");
    let hex = String::from_iter(frame.iter().map(|level| format!("{level:02X}")));
    let array = String::from_iter(frame.iter().map(|level| format!("{level:#04x},\n")));
    let log = format!("boot: reset\r\nframe 0\r\n{hex}");
    // Each is cut to exactly one frame's length.
    for text in [hex, array, log, BASE64_STANDARD.encode(&frame)] {
        desk.write("printed/a/frame.txt", &text.as_bytes()[..frame.len()]);
        for typed in [
            &format!("predict model printed/a/frame.txt {GREY}"),
            &format!("train printed -o other {GREY}"),
            "predict model printed/a/frame.txt",
            "peek printed/a/frame.txt --size 96x96",
        ] {
            desk.assert_fails(typed, "it is text, not a sensor's bytes");
        }
    }
}

#[test]
fn a_dump_of_several_frames_is_that_many_frames_of_one_capture() {
    let desk = Desk::with_model();
    let clip = |names: &[&str]| Vec::from_iter(names.iter().flat_map(|name| pixels(&desk, name)));
    desk.write("four.bin", &clip(&NAMES[2..6]));
    let (lines, _) = desk.succeed(&format!("predict model four.bin {GREY} --json"));
    assert_eq!(lines.lines().count(), 4);
    for ((line, name), number) in lines.lines().zip(&NAMES[2..6]).zip(1..) {
        let answer: Value = serde_json::from_str(line).unwrap();
        let expected = desk.json(&format!("predict model set/{name}.png"));
        assert!(answer["novelty"] == expected["novelty"] && answer["frame"] == number, "{line}");
    }
    let piped =
        desk.shell(&format!("cat four.bin | covarium predict model /dev/stdin {GREY} --json"));
    assert_eq!(String::from_utf8(piped.stdout).unwrap(), lines.replace("four.bin", "/dev/stdin"));
    let enrolled = desk.json(&format!("enrol model c four.bin {GREY} -o enrolled"));
    assert_eq!(enrolled["enrolled"][0][1], 4);

    for pair in NAMES.chunks(2) {
        desk.write(&format!("clips/{}.bin", pair[0]), &clip(pair));
    }
    for cause in ["2 frames of grey8", "rgb565be", "--multi-frame"] {
        desk.assert_fails(&format!("train clips -o other {GREY}"), cause);
    }
    let clips = format!("clips {GREY} --multi-frame");
    assert_eq!(desk.json(&format!("eval model {clips}")), desk.json("eval model set"));
    desk.assert_fails(&format!("cv {clips} --folds 5"), "use --folds 4 or fewer");
    desk.succeed(&format!("cluster {clips} -k 2 --copy sorted"));
    assert_eq!(desk.json(&format!("train sorted -o other {QUICK} {GREY}"))["images"], 8);
}

#[test]
fn ten_and_twelve_bits_in_16_bit_files_give_the_same_model() {
    let desk = Desk::with_model();
    for bits in [10, 12] {
        for name in NAMES {
            let widen = |level: u8| (u32::from(level) * ((1 << bits) - 1) / 255) as u16;
            let levels = Vec::from_iter(pixels(&desk, name).into_iter().map(widen));
            desk.write(&format!("raw/{name}.bin"), bytemuck::cast_slice(&levels));
            let path = format!("deep/{name}.png");
            desk.write(&path, b"");
            let picture = ImageBuffer::<Luma<u16>, _>::from_vec(96, 96, levels).unwrap();
            picture.save(desk.0.path().join(path)).unwrap();
        }
        desk.assert_fails("train deep -o other", "--bits 12");
        desk.succeed(&format!("train deep -o other {QUICK} --bits {bits}"));
        assert!(desk.read("model") == desk.read("other"));
        assert_eq!(desk.json(&format!("eval model deep --bits {bits}"))["accuracy"], 1.0);
        let predict = "predict model raw/a/0.bin --raw grey16le:96x96,encoded";
        assert_eq!(
            desk.json(&format!("{predict} --bits {bits}")),
            desk.json(&format!("{predict},bits={bits}"))
        );
    }
    desk.assert_fails("eval model deep --bits 10", "more than 10 bits can hold");
    desk.assert_fails(&format!("eval model raw {GREY} --bits 12"), "grey8 has no 16-bit levels");
    desk.assert_fails("eval model raw --raw grey16le:96x96,bits=10 --bits 12", "contradicts");
}

#[test]
fn a_jpeg_that_was_cut_and_given_back_its_end_marker_is_refused() {
    let desk = Desk::with_model();
    let baseline = desk.encoded("set/a/0.png", ImageFormat::Jpeg, |image| image);
    for tenths in [3, 6, 9] {
        desk.write("cut.jpg", &[&baseline[..baseline.len() * tenths / 10], &[0xFF, 0xD9]].concat());
        desk.assert_fails(
            "predict model cut.jpg",
            "cut.jpg: cannot be read as a picture: the file is cut",
        );
    }
}
