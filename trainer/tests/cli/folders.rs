//! Folders and pictures as people have them.

use std::fs;
use std::path::Path;

use covarium::Picture;
use covarium_core::{Size, View};
use image::codecs::png::PngEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, ImageEncoder, ImageFormat};
use serde_json::json;

use crate::desk::{Desk, QUICK, SAMPLE};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

#[test]
fn clutter_and_odd_names_give_the_same_model() {
    let desk = Desk::new(["a", "b"]);
    desk.succeed(&format!("train set -o clean {QUICK}"));
    for clutter in
        [".DS_Store", "a/._0.png", "a/Thumbs.db", "__MACOSX/a/0.png", "b/notes.txt", "b/0.xmp"]
    {
        desk.write(&format!("set/{clutter}"), b"not a picture");
    }
    fs::rename(desk.0.path().join("set/a/1.png"), desk.0.path().join("set/a/1.JPG")).unwrap();
    fs::rename(desk.0.path().join("set/b/1.png"), desk.0.path().join("set/b/1")).unwrap();
    fs::create_dir(desk.0.path().join("set/empty")).unwrap();
    assert!(
        desk.succeed(&format!("train set -o cluttered {QUICK}"))
            .1
            .contains("empty has no pictures")
    );
    assert!(desk.read("clean") == desk.read("cluttered"));
}

#[test]
fn class_names_stay_text() {
    let labels = ["<b>\"é 木", "=1\t2"];
    let desk = Desk::new(labels);
    assert_eq!(desk.json(&format!("train set -o model {QUICK}"))["labels"], json!(labels));
    let line = desk.succeed("predict model set/=1\t2/0.png").0;
    assert_eq!(line.split('\t').collect::<Vec<_>>()[..2], ["set/=1\\t2/0.png", "'=1\\t2"]);
}

#[test]
fn a_picture_is_turned_as_its_exif_says() {
    let desk = Desk::new(["a", "b"]);
    let view = View::whole(Size::new(20, 16), true);
    let stored = image::open(format!("{FIXTURES}/plain.png")).unwrap();
    let frame =
        |name: &str| Picture::open(&desk.0.path().join(name)).unwrap().frame(&view).unwrap();
    for orientation in 1..=8 {
        let mut upright = stored.clone();
        let mut tagged = Vec::new();
        upright.apply_orientation(Orientation::from_exif(orientation).unwrap());
        upright.save(desk.0.path().join("upright.png")).unwrap();
        // A TIFF directory whose one entry is the orientation.
        let exif =
            [&b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"[..], &[orientation], &[0; 6]];
        let mut encoder = PngEncoder::new(&mut tagged);
        encoder.set_exif_metadata(exif.concat()).unwrap();
        stored.write_with_encoder(encoder).unwrap();
        desk.write("tagged.png", &tagged);
        assert!(frame("tagged.png") == frame("upright.png"), "{orientation}");
    }
}

#[test]
fn a_mac_s_spelling_of_an_accent_is_the_same_class() {
    let mac = "be\u{301}ton";
    let other = "b\u{e9}ton";
    let desk = Desk::new([mac, "b"]);
    desk.write(&format!("set/{other}/9.png"), &desk.read(&format!("set/{mac}/0.png")));
    assert_eq!(desk.json(&format!("train set -o model {QUICK}"))["labels"], json!(["b", mac]));
    desk.write(&format!("later/{other}/0.png"), &desk.read(&format!("set/{mac}/1.png")));
    assert_eq!(desk.json("eval model later")["accuracy"], 1.0);
    let enrolled = desk.json(&format!("enrol model {other} later/{other}/0.png -o model"));
    assert_eq!(enrolled["labels"], json!(["b", mac]));
}

#[test]
fn what_would_be_misread_or_missed_is_refused() {
    let desk = Desk::new(["a", "b"]);
    let twelve_bits =
        image::ImageBuffer::from_fn(96, 96, |x, y| image::Luma([(x * y % 4096) as u16]));
    twelve_bits.save(desk.0.path().join("set/a/deep.png")).unwrap();
    desk.assert_fails("train set -o model", "--bits 12");
    desk.write("set/b/slide.czi", b"?");
    desk.assert_fails("train set -o model", "slide.czi: this format");
    desk.write("set/b/.9.jpg.icloud", b"?");
    desk.assert_fails("train set -o model", "Download it");
}

#[test]
fn what_is_worth_knowing_is_noted() {
    let desk = Desk::new(["a", "b"]);
    desk.write(
        "set/lonely/0.png",
        &desk.encoded("set/a/0.png", ImageFormat::Png, |image| {
            image::imageops::thumbnail(&image, 20, 30)
        }),
    );
    desk.write("set/.5mm/0.png", &desk.read("set/a/0.png"));
    desk.write(
        "set/b/dark.png",
        &desk.encoded("set/a/0.png", ImageFormat::Png, |_| GrayImage::new(96, 96)),
    );
    desk.write("set/b/copy.png", &desk.read("set/a/1.png"));
    let notes = desk.succeed(&format!("train set -o model {QUICK}")).1;
    for note in [
        "enlarged 1 of 11",
        ".5mm is hidden",
        "flat pictures: 1",
        "\"lonely\" has one picture",
        "same picture under two labels",
    ] {
        assert!(notes.contains(note), "{notes}");
    }
}

#[test]
fn every_way_of_storing_a_picture_is_read_as_it_looks() {
    let view = View::whole(Size::new(48, 32), true);
    let frame = |path: &Path| Picture::open(path).unwrap().frame(&view).unwrap();
    let expected = image::open(format!("{FIXTURES}/plain.png")).unwrap().into_rgb8().into_raw();
    let paths = fs::read_dir(FIXTURES).unwrap().map(|entry| entry.unwrap().path());
    let pictures = Vec::from_iter(paths.filter(|path| covarium::is_picture(path)));
    assert_eq!(pictures.len(), 11);
    for path in pictures {
        let errors =
            frame(&path).into_iter().zip(&expected).map(|(a, &b)| usize::from(a.abs_diff(b)));
        assert!(errors.sum::<usize>() < 4 * expected.len(), "{path:?}");
    }
}

#[test]
fn mixed_sizes_depths_and_colours_give_the_same_model() {
    let desk = Desk::new(["a", "b"]);
    desk.succeed(&format!("train set -o clean {QUICK}"));
    let changes: [fn(DynamicImage) -> DynamicImage; 4] = [
        |image| image.into_luma16().into(),
        |image| image.into_rgb8().into(),
        |image| image.into_rgba16().into(),
        |image| image.resize(192, 192, image::imageops::Nearest),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let path = desk.0.path().join(format!("set/a/{index}.png"));
        change(image::open(&path).unwrap()).save(path).unwrap();
    }
    desk.succeed(&format!("train set -o mixed {QUICK}"));
    assert!(desk.read("clean") == desk.read("mixed"));
}

#[test]
fn a_phone_s_heic_is_never_skipped_in_silence() {
    let desk = Desk::new(["a", "b"]);
    let heic = b"\0\0\0\x18ftypheic\0\0\0\0mif1heic";
    desk.succeed(&format!("train set -o model {QUICK}"));
    for name in ["IMG_1.HEIC", "IMG_1.jpg", "IMG_1"] {
        desk.write(&format!("set/a/{name}"), heic);
        for command in ["train set -o model", "eval model set", "cluster set -k 2"] {
            desk.assert_fails(command, "magick mogrify");
        }
        desk.assert_fails(&format!("predict model set/a/{name}"), "magick mogrify");
        desk.assert_fails(&format!("cluster set/a/{name} set/a/0.png -k 2"), "magick mogrify");
        fs::remove_file(desk.0.path().join("set/a").join(name)).unwrap();
    }
    desk.write("set/a/0.HEIC", heic);
    desk.write("set/loose.heic", heic);
    let notes = desk.succeed("eval model set").1;
    assert!(notes.contains("0.HEIC cannot be read") && notes.contains("left out: 1"), "{notes}");
}

#[test]
fn a_class_with_a_thirtieth_of_the_pictures_is_still_found() {
    let desk = Desk::new(["a", "b"]);
    let pictures = |part: &str, class: &str| {
        let entries = fs::read_dir(format!("{SAMPLE}/{part}/{class}")).unwrap();
        let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
        paths.sort();
        paths.into_iter().map(|path| image::open(path).unwrap())
    };
    let quarters = |part, class| {
        let corners = [(0, 0), (0, 48), (48, 0), (48, 48)];
        pictures(part, class)
            .flat_map(move |picture| corners.map(|(x, y)| picture.crop_imm(x, y, 48, 48)))
    };
    for (part, class, count) in [
        ("train", "gravel", 60),
        ("train", "grass", 2),
        ("test", "gravel", 20),
        ("test", "grass", 20),
    ] {
        let folder = desk.0.path().join(format!("uneven/{part}/{class}"));
        fs::create_dir_all(&folder).unwrap();
        for (index, image) in quarters(part, class).take(count).enumerate() {
            image.save(folder.join(format!("{index}.png"))).unwrap();
        }
    }
    let notes = desk.succeed(&format!("train uneven -o model {QUICK}")).1;
    assert!(notes.contains("\"grass\" has 2 pictures and the largest class 60"), "{notes}");
    let small = &desk.json("eval model uneven")["classes"][0];
    assert!(small["label"] == "grass" && small["right"].as_u64() >= Some(12), "{small}");
}

#[test]
fn a_split_folder_gives_the_right_part_and_a_flat_one_the_layout() {
    let desk = Desk::new(["a", "b"]);
    for (part, pictures) in [("Train", 0..3), ("val", 3..4)] {
        for (index, class) in pictures.flat_map(|index| [(index, "a"), (index, "b")]) {
            let picture = desk.read(&format!("set/{class}/{index}.png"));
            desk.write(&format!("split/{part}/{class}/{index}.png"), &picture);
        }
    }
    assert_eq!(desk.json(&format!("train split -o model {QUICK}"))["images"], 6);
    assert_eq!(desk.json("eval model split")["images"], 2);
    desk.assert_fails("train set/a -o model", "set/a/wood/1.jpg");
}
