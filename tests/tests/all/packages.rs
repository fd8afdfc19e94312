//! The crates as they would be published.

use xtask::cores::Core;
use xtask::packages::Packages;

#[test]
fn a_firmware_outside_the_checkout_builds_against_the_packaged_core() {
    xtask::setup::ensure(&[Core::M4]).unwrap();
    let firmware = Packages::new().unwrap().firmware().unwrap();
    assert!(firmware.starts_with(b"\x7FELF"));
}
