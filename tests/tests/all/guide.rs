//! The code in `docs/guide.md` compiles. Each language's blocks together make one file.

use covarium::parse::parse_camera;
use covarium::{Export, Language};
use tempfile::TempDir;
use xshell::cmd;

use crate::export::{C_COMPILERS, STRICT, check_rust_crate, relabelled};

/// The guide's code blocks in one language, joined.
fn blocks(language: &str) -> String {
    let fenced = include_str!("../../../docs/guide.md").split("```").skip(1).step_by(2);
    let code =
        Vec::from_iter(fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')));
    assert!(code.len() >= 2);
    code.concat()
}

/// A folder that holds the exported model that the guide's code includes.
fn exported(name: &str, language: Language) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let file = relabelled(["cloth", "steel", "wood"], folder.path());
    let export = Export::new(&file, parse_camera("rgb565be:320x240").ok()).unwrap();
    export.write(&folder.path().join(name), language, "model").unwrap();
    folder
}

#[test]
fn the_c_compiles_as_c99_and_as_cpp() {
    let shell = xtask::shell("").unwrap();
    let folder = exported("model.h", Language::C);
    let source = folder.path().join("guide.c");
    shell.write_file(&source, blocks("c")).unwrap();
    for (compiler, flags) in C_COMPILERS {
        cmd!(shell, "arm-none-eabi-{compiler} {flags...} {STRICT...} -mcpu=cortex-m4 -Iffi/include -c {source} -o {source}.o").quiet().run().unwrap();
    }
}

#[test]
fn the_rust_compiles() {
    check_rust_crate(exported("model.rs", Language::Rust).path(), &blocks("rust"));
}
