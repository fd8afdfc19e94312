//! Exported C and Rust source compiles, and holds the model and its labels unchanged.

use std::fs;
use std::path::Path;

use covarium::parse::parse_camera;
use covarium::{Export, Language, ModelFile};
use covarium_core::Model;
use covarium_core::model::Body;
use covarium_tests::model_bytes;
use xshell::cmd;

use crate::models::default_model;

/// Each compiler, and the flags that choose its language.
pub const C_COMPILERS: [(&str, [&str; 3]); 2] =
    [("gcc", ["-x", "c", "-std=c99"]), ("g++", ["-x", "c++", "-std=c++11"])];
pub const STRICT: [&str; 4] = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"];

/// The default model under other labels, as a file.
pub fn relabelled(labels: [&str; 3], folder: &Path) -> ModelFile {
    let model = Model::load(default_model()).unwrap();
    let labels = labels.join("\0") + "\0";
    let model = Model::new(model.header().view, Body { labels: &labels, ..*model.body() }).unwrap();
    let path = folder.join("model.cova");
    fs::write(&path, model_bytes(&model)).unwrap();
    ModelFile::read(&path).unwrap()
}

/// Labels that would break out of a comment or a string, or that collide as identifiers.
const HOSTILE_LABELS: [[&str; 3]; 3] = [
    ["*/ #error \"??/\n", "a\\", "\u{202e}é1 木"],
    ["a b", "A-B", "a b 1"],
    ["%s", "{}", "\"]; compile_error!(); //"],
];

#[test]
fn any_label_stays_text_in_c_and_in_cpp() {
    let shell = xtask::shell("").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("main.c");
    let program = folder.path().join("main");
    for labels in HOSTILE_LABELS {
        let file = relabelled(labels, folder.path());
        let camera = parse_camera("bayer16le-grbg:99x77,bits=10,turn=flip").ok();
        let export = Export::new(&file, camera).unwrap();
        export.write(&folder.path().join("model.h"), Language::C, "2 models").unwrap();
        let print_statements = export
            .classes
            .iter()
            .map(|(_, name)| format!("puts(model_2_models_labels[MODEL_2_MODELS_{name}]);"));
        let main = format!(
            "#include <stdio.h>\n#include \"covarium.h\"\n#include \"model.h\"\n\
             int main(void) {{ covarium_camera_t camera = MODEL_2_MODELS_CAMERA; {} \
             fwrite(model_2_models_data, 1, MODEL_2_MODELS_BYTES, stdout); return camera.tone.bits - 10; }}\n",
            String::from_iter(print_statements)
        );
        fs::write(&source, main).unwrap();
        for (compiler, flags) in C_COMPILERS {
            cmd!(shell, "{compiler} {flags...} {STRICT...} -Iffi/include {source} -o {program}")
                .quiet()
                .run()
                .unwrap();
            let printed = cmd!(shell, "{program}").output().unwrap().stdout;
            let label_lines = labels.join("\n") + "\n";
            assert!(printed == [label_lines.as_bytes(), file.bytes()].concat(), "{labels:?}");
        }
    }
}

/// Lints a `no_std` crate that depends on `covarium-core`, which also evaluates its constants.
pub fn check_rust_crate(folder: &Path, source: &str) {
    let shell = xtask::shell("").unwrap();
    let root = xtask::root();
    let manifest = format!(
        "[package]\nname = \"user\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"\n[workspace]\n[dependencies]\n\
         covarium-core = {{ path = {:?}, features = [\"embedded-storage\"] }}\n",
        root.join("core")
    );
    shell.change_dir(folder);
    shell.write_file("Cargo.toml", manifest).unwrap();
    shell.write_file("lib.rs", format!("#![no_std]\n{source}")).unwrap();
    shell.copy_file(root.join("firmware-example/Cargo.lock"), ".").unwrap();
    cmd!(shell, "cargo clippy --quiet --offline --release --target thumbv7em-none-eabihf --target-dir {root}/target/firmware -- --deny warnings").quiet().run().unwrap();
}

#[test]
fn any_label_stays_text_in_rust_and_the_workspace_size_suits_the_camera() {
    let folder = tempfile::tempdir().unwrap();
    let mut source = String::new();
    let cameras = [
        "yuyv-limited:320x240",
        "rgb888:50x60,stride=160,window=40x50+3+2,turn=rotate90",
        "bayer8-bggr:99x77,black=9,gains=2/1/1.5",
    ];
    for (index, (labels, camera)) in HOSTILE_LABELS.into_iter().zip(cameras).enumerate() {
        let file = relabelled(labels, folder.path());
        let export = Export::new(&file, parse_camera(camera).ok()).unwrap();
        export.write(&folder.path().join(format!("model{index}.rs")), Language::Rust, "").unwrap();
        source += &format!(
            "mod model{index};\nconst _: () = {{ use model{index}::*;\n\
             let Ok(header) = covarium_core::Header::parse(&DATA) else {{ panic!() }};\n\
             assert!(matches!(covarium_core::workspace_size(&header, &CAMERA), Ok(WORKSPACE_BYTES)));\n"
        );
        for (label, name) in &export.classes {
            source +=
                &format!("assert!(matches!(LABELS[{name}].as_bytes(), {:?}));\n", label.as_bytes());
        }
        source += "};\n";
    }
    check_rust_crate(folder.path(), &source);
}
