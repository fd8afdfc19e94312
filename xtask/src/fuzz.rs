//! Runs the targets in `fuzz` under cargo-fuzz, with AddressSanitizer and overflow checks.

use anyhow::Result;
use xshell::cmd;

use crate::checkout;

const TARGETS: [&str; 4] = ["model", "store", "rows", "c_interface"];

/// Fuzzes each of these targets, or of all if none is named, for `minutes`. An input that fails is
/// kept in `fuzz/artifacts`.
pub fn run(targets: &[String], minutes: f64) -> Result<()> {
    let shell = checkout::shell("")?;
    if cmd!(shell, "cargo fuzz --version").quiet().ignore_stderr().read().is_err() {
        cmd!(shell, "cargo install --locked cargo-fuzz").run()?;
    }
    // Sanitizers are not stable yet.
    shell.set_var("RUSTC_BOOTSTRAP", "1");
    let time_limit = format!("-max_total_time={:.0}", (60.0 * minutes).max(1.0));
    let all = TARGETS.map(String::from);
    for target in if targets.is_empty() { &all } else { targets } {
        let corpus = shell.create_dir(format!("fuzz/corpus/{target}"))?;
        let seeds = (target == "model").then_some("tests/stored/1");
        cmd!(shell, "cargo fuzz run --debug-assertions --target-dir target/fuzz {target} {corpus} {seeds...} -- {time_limit} -timeout=10 -len_control=0").run()?;
    }
    Ok(())
}
