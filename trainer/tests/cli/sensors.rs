//! From a sensor's dumps to source code.

use covarium_core::pixels::pack_565;
use image::{DynamicImage, RgbImage, imageops};
use serde_json::json;

use crate::desk::{Desk, QUICK};

/// Writes each picture of the set again, as `encode` makes it, under `dumps`.
fn with_dumps(encode: impl Fn(DynamicImage) -> Vec<u8>) -> Desk {
    let desk = Desk::new(["a", "b"]);
    for name in
        ["a", "b"].iter().flat_map(|label| (0..4).map(move |index| format!("{label}/{index}")))
    {
        let picture = image::load_from_memory(&desk.read(&format!("set/{name}.png"))).unwrap();
        desk.write(&format!("dumps/{name}.bin"), &encode(picture));
    }
    desk
}

#[test]
fn dumps_of_a_padded_and_turned_sensor_give_the_pictures_model_and_answers() {
    let desk = with_dumps(|picture| {
        let mut frame = image::GrayImage::from_pixel(104, 99, [255].into());
        imageops::replace(&mut frame, &picture.rotate270().into_luma8(), 3, 2);
        frame.into_raw()
    });
    for clutter in ["notes.txt", ".DS_Store", "Thumbs.db"] {
        desk.write(&format!("dumps/a/{clutter}"), b"not a frame");
    }
    desk.write("dumps/a/preview.png", &desk.read("set/b/0.png"));
    let raw = "--raw grey8:100x99,stride=104,window=96x96+3+2,turn=rotate90";
    let pinned = format!("{QUICK} --samples 24x24");
    desk.succeed(&format!("train set -o pictures.cova {pinned}"));
    let (_, notes) = desk.succeed(&format!("train dumps -o dumps.cova {pinned} {raw}"));
    assert!(notes.contains("pictures in dumps/a are left out"), "{notes}");
    assert!(desk.read("pictures.cova") == desk.read("dumps.cova"));

    assert_eq!(
        desk.json(&format!("eval dumps.cova dumps {raw}")),
        desk.json("eval dumps.cova set")
    );
    let novelty =
        |typed: &str| desk.json(&format!("predict dumps.cova {typed}"))["novelty"].clone();
    assert_eq!(novelty(&format!("dumps/b/1.bin {raw}")), novelty("set/b/1.png"));
}

#[test]
fn a_dump_that_does_not_fit_is_named_and_explained() {
    let desk = with_dumps(|picture| picture.into_bytes());
    desk.assert_fails("train dumps -o m.cova", "--raw");
    desk.assert_fails("train dumps -o m.cova --raw rgb565be:96x96", "that length suits grey8");
    desk.assert_fails("train dumps -o m.cova --raw grey8:92x96", "stride=96");
    desk.assert_fails("train dumps -o m.cova --raw grey8:96x96 --size 128x128", "smaller --size");
    desk.assert_fails("train dumps -o dumps/a/0.bin --raw grey8:96x96", "will not be overwritten");
    desk.write("dumps/b/2.bin", b"0x12, 0xF8\r\n");
    desk.assert_fails("train dumps -o m.cova --raw grey8:96x96", "2.bin: cannot be read");
    desk.assert_fails("train dumps -o m.cova --raw grey8:96x96", "xxd -r -p");
}

#[test]
fn peek_shows_red_under_the_right_format_only() {
    let desk = Desk::new(["a", "b"]);
    desk.write("frame.bin", &pack_565([255, 0, 0]).to_be_bytes().repeat(66 * 48));
    let found = desk.json("peek frame.bin --size 64x48");
    assert_eq!(found["sheet"], "frame-formats.png");
    assert_eq!(found["fitting"][3], "rgb565be:64x48,stride=132");
    let sheet: RgbImage = image::load_from_memory(&desk.read("frame-formats.png")).unwrap().into();
    let is_red =
        |column: u32| sheet.get_pixel(sheet.width() * (2 * column + 1) / 8, 100).0 == [255, 0, 0];
    assert_eq!([0, 1, 2, 3].map(is_red), [false, false, false, true]);

    assert!(desk.json("peek frame.bin --size 64x47")["advice"].is_string());
    desk.assert_fails("peek frame.bin --size 64x48 -o set/a/0.png", "will not be overwritten");
    desk.assert_fails("peek frame.bin --size 4000x4000", "far too few");
}

#[test]
fn export_replaces_only_its_own_files() {
    let desk = Desk::new(["oak", "ash"]);
    desk.succeed(&format!("train set -o m.cova {QUICK}"));
    desk.succeed("export m.cova -o wood.h");
    let written = desk.json("export m.cova -o wood.h --camera yuyv:320x240");
    let workspace = &desk.json("inspect m.cova --camera yuyv:320x240")["workspace_bytes"];
    let header = String::from_utf8(desk.read("wood.h")).unwrap();
    assert!(header.contains(&format!("#define WOOD_WORKSPACE_BYTES {workspace}\n")));
    assert_eq!(written["classes"], json!([["ash", "CLASS_ASH"], ["oak", "CLASS_OAK"]]));
    assert!(
        desk.succeed("export m.cova --format rust").0.contains("pub const CLASS_OAK: usize = 1;")
    );

    desk.write("main.rs", b"fn main() {}");
    desk.assert_fails("export m.cova -o main.rs", "will not be overwritten");
    desk.assert_fails("export m.cova -o model.txt", "--format");
    desk.assert_fails("export m.cova -o wood.h --camera grey8:32x32", "smaller --size");
}
