//! Every `covarium` command that the manual and `--help` show, typed into a shell in their order.

#![cfg(unix)]

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use covarium_core::pixels::pack_565;
use image::{ImageFormat, RgbImage};

use crate::desk::{Desk, SAMPLE};

/// A desk with the files that the examples name.
fn furnished() -> Desk {
    let desk = Desk::new(["a", "b"]);
    for (class, source) in [("wood", "brick"), ("steel", "grass"), ("cork", "gravel")] {
        for index in 0..2 {
            let picture = image::open(format!("{SAMPLE}/train/{source}/{source}-{index}0.png"));
            let picture = picture.unwrap().into_rgb8();
            let mut jpeg = std::io::Cursor::new(Vec::new());
            picture.write_to(&mut jpeg, ImageFormat::Jpeg).unwrap();
            let tiled = RgbImage::from_fn(320, 240, |x, y| *picture.get_pixel(x % 96, y % 96));
            let dump =
                Vec::from_iter(tiled.pixels().flat_map(|pixel| pack_565(pixel.0).to_be_bytes()));
            let folders: &[_] = if class == "cork" {
                &[".", "captures", "others", "others-later"]
            } else {
                &["pictures", "later", "captures"]
            };
            for folder in folders {
                desk.write(&format!("{folder}/{class}/{index}.jpg"), jpeg.get_ref());
            }
            desk.write(&format!("dumps/{class}/{class}-{index}.bin"), &dump);
            desk.write("new.jpg", jpeg.get_ref());
            desk.write("new.bin", &dump);
        }
    }
    let table =
        String::from_iter((0..40).map(|row| format!("{}.5,{}\n", row % 4 * 9, row * 7 % 5)));
    ["readings.csv", "later.csv"].iter().for_each(|name| desk.write(name, table.as_bytes()));
    let setup =
        format!("mkdir build && ln -s {SAMPLE}/.. data && covarium train pictures -o old.cova");
    assert!(desk.shell(&setup).status.success());
    desk
}

#[test]
fn the_commands_of_the_manual_and_the_help_run() {
    let desk = furnished();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut pages =
        Vec::from_iter(fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path()));
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.sort();
    let mut texts = Vec::from_iter(
        [root.join("README.md")].iter().chain(&pages).map(|path| fs::read_to_string(path).unwrap()),
    );
    let help = desk.succeed("--help").0;
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    for line in commands.take_while(|line| !line.starts_with("  help")) {
        if let Some(name) = line[2..].split(' ').next().filter(|name| !name.is_empty()) {
            texts.push(desk.succeed(&format!("{name} --help")).0);
            assert!(texts.last().unwrap().contains(&format!("\n  covarium {name} ")), "{name}");
        }
    }

    let mut seen = HashSet::new();
    let lines = texts.iter().chain([&help]).flat_map(|text| text.lines()).map(str::trim);
    for line in lines.filter(|line| line.starts_with("covarium ") && seen.insert(*line)) {
        let output = desk.shell(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    }
    assert!(seen.len() > 25);
}
