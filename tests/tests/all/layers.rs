//! Each crate's top-level modules are layers, in the order of the table in its `lib.rs`.

use std::fs;
use std::path::{Path, PathBuf};

const CRATES: [&str; 5] = ["core", "ffi", "cluster", "trainer", "xtask"];
const MAX_LAYERS: usize = 14;

/// The modules that a crate's documentation lists in a table, lowest first.
fn documented_layers(root: &str, modules: &[&str]) -> Vec<String> {
    let first_field = |line: &str| Some(line.strip_prefix("//! |")?.split('`').nth(1)?.to_owned());
    root.lines().filter_map(first_field).filter(|name| modules.contains(&&**name)).collect()
}

fn declared_modules(root: &str) -> Vec<&str> {
    let declarations = root.lines().filter_map(|line| line.strip_suffix(';')?.split_once("mod "));
    declarations.filter(|(start, _)| ["", "pub "].contains(start)).map(|(_, name)| name).collect()
}

fn source_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| source_files(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(Some(path.with_extension("rs")).filter(|file| file.is_file())),
    }
}

/// The first name of every path in the code that starts at the crate's root. A file that is `depth`
/// modules below the root also reaches it with that many `super`s.
fn names_taken_from_root(source: &str, depth: usize) -> Vec<String> {
    let is_code = |line: &&str| !line.trim_start().starts_with("//");
    let code = String::from_iter(source.lines().filter(is_code).map(|line| format!("{line}\n")));
    // A file's unit tests are one module deeper.
    let (own, tests) = code.split_once("mod tests {").unwrap_or((&code, ""));
    let from_root = |code: &str, depth| code.replace(&"super::".repeat(depth), "crate::");
    let code = from_root(own, depth) + &from_root(tests, depth + 1);
    let first_name = |path: &str| match path.find(|it: char| !it.is_alphanumeric() && it != '_') {
        Some(0) => "a list of names".to_owned(),
        end => path[..end.unwrap_or(path.len())].to_owned(),
    };
    code.split("crate::").skip(1).map(first_name).collect()
}

#[test]
fn a_module_imports_only_from_its_own_and_lower_layers() {
    let mut faults = Vec::new();
    for name in CRATES {
        let source = xtask::root().join(name).join("src");
        let root = fs::read_to_string(source.join("lib.rs")).unwrap();
        let modules = declared_modules(&root);
        let layers = documented_layers(&root, &modules);
        assert_eq!(layers.len(), modules.len(), "{name} lists {layers:?} of {modules:?}");
        assert!((1..=MAX_LAYERS).contains(&layers.len()), "{name}");

        for (level, layer) in layers.iter().enumerate() {
            for file in source_files(&source.join(layer)) {
                let within = file.strip_prefix(&source).unwrap();
                let depth = within.components().count() - usize::from(within.ends_with("mod.rs"));
                let taken = names_taken_from_root(&fs::read_to_string(&file).unwrap(), depth);
                let forbidden = taken.iter().filter(|taken| !layers[..=level].contains(taken));
                faults
                    .extend(forbidden.map(|it| format!("{name}: {} takes {it}", within.display())));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_way_to_the_root_is_seen() {
    let source = "use crate::base::Error;\nuse crate::{Model, View};\n// crate::comment\n\
                  use super::sibling;\nuse super::super::Pipeline;\n\
                  mod tests {\nuse super::super::parent;\nfn f() { crate::spd::log() }\n}";
    assert_eq!(names_taken_from_root(source, 2), ["base", "a list of names", "Pipeline", "spd"]);
}
