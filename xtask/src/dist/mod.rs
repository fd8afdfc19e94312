//! The C SDK.

mod c_firmware;
mod library;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use covarium_core::Part;

use crate::checkout;

pub use c_firmware::CFirmware;
pub use library::{LIBRARIES, Library};

/// Where the header is kept in the checkout.
pub const HEADER: &str = "ffi/include/covarium.h";

/// What goes into the SDK.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Contents {
    /// The libraries, such as cortex-m4-hard [default: all]
    #[arg(long = "target", value_name = "NAME", value_delimiter = ',', value_parser = Library::named)]
    pub libraries: Vec<Library>,
    /// Only these features, as `covarium inspect` lists them [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = clap::builder::PossibleValuesParser::new(Part::ALL.iter().map(|part| part.feature())))]
    pub features: Vec<String>,
}

/// Each file of the checkout, and its place in the SDK.
const FILES: [(&str, &str); 19] = [
    ("LICENSE-APACHE", "covarium/LICENSE-APACHE"),
    ("LICENSE-MIT", "covarium/LICENSE-MIT"),
    ("docs/c-sdk.md", "covarium/README.md"),
    ("ffi/example/CMakeLists.txt", "covarium/example/CMakeLists.txt"),
    ("ffi/example/main.c", "covarium/example/main.c"),
    ("ffi/example/qemu.cmake", "covarium/example/qemu.cmake"),
    ("ffi/example/qemu.ld", "covarium/example/qemu.ld"),
    ("ffi/example/startup.c", "covarium/example/startup.c"),
    ("ffi/sdk/cmake/CovariumConfig.cmake", "covarium/lib/cmake/Covarium/CovariumConfig.cmake"),
    (
        "ffi/sdk/cmake/CovariumConfigVersion.cmake",
        "covarium/lib/cmake/Covarium/CovariumConfigVersion.cmake",
    ),
    ("ffi/sdk/esp-idf/CMakeLists.txt", "covarium/CMakeLists.txt"),
    ("ffi/sdk/esp-idf/idf_component.yml", "covarium/idf_component.yml"),
    ("ffi/sdk/zephyr/CMakeLists.txt", "covarium/zephyr/CMakeLists.txt"),
    ("ffi/sdk/zephyr/Kconfig", "covarium/zephyr/Kconfig"),
    ("ffi/sdk/zephyr/module.yml", "covarium/zephyr/module.yml"),
    ("ffi/sdk/arduino/library.properties", "arduino/Covarium/library.properties"),
    ("LICENSE-APACHE", "arduino/Covarium/LICENSE-APACHE"),
    ("LICENSE-MIT", "arduino/Covarium/LICENSE-MIT"),
    ("docs/c-sdk.md", "arduino/Covarium/README.md"),
];

/// The header, as `cbindgen` generates it from the source.
pub fn header() -> Result<String> {
    let folder = checkout::root().join("ffi");
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml"))
        .map_err(|error| anyhow!(error))?;
    let mut header = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(folder.join("src/lib.rs"))
        .generate()?
        .write(&mut header);
    Ok(String::from_utf8(header)?)
}

/// The functions that a header declares.
pub fn functions(header: &str) -> Vec<String> {
    let code =
        header.lines().filter(|line| line.starts_with(|first: char| first.is_ascii_lowercase()));
    let names = code.filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next());
    names.filter(|name| name.starts_with("covarium_")).map(str::to_owned).collect()
}

/// Writes the SDK and the Arduino library into `folder`, and returns the SDK's own folder. Other
/// files there, such as a library that was built by hand, are kept.
pub fn build(contents: &Contents, folder: &Path) -> Result<PathBuf> {
    let shell = checkout::shell("")?;
    let header = header()?;
    for (source, place) in FILES {
        shell.write_file(
            folder.join(place),
            shell.read_file(source)?.replace("@VERSION@", env!("CARGO_PKG_VERSION")),
        )?;
    }
    shell.write_file(folder.join("covarium/include/covarium.h"), &header)?;
    shell.write_file(folder.join("arduino/Covarium/src/covarium.h"), &header)?;
    for library in contents.libraries() {
        eprintln!("building {}", library.name);
        let archive = library.build(&contents.features, &functions(&header))?;
        let for_arduino =
            library.arduino.iter().map(|place| format!("arduino/Covarium/src/{place}"));
        for place in for_arduino.chain([format!("covarium/lib/{}", library.name)]) {
            shell.write_file(folder.join(place).join("libcovarium.a"), &archive)?;
        }
    }
    Ok(folder.join("covarium"))
}

impl Contents {
    /// The libraries that are named, or all if none is.
    pub fn libraries(&self) -> &[Library] {
        if self.libraries.is_empty() { &LIBRARIES } else { &self.libraries }
    }
}
