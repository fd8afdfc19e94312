//! Chooses the kernels. Stable Rust does not report Arm's `dsp`, `fpregs` and `mve` target
//! features, so the target's name and the compiler's flags decide.

use std::env;

fn main() {
    let target = env::var("TARGET").unwrap_or_default();
    let hard_float = target.starts_with("thumb") && target.ends_with("eabihf");
    // The DSP extension is optional on Armv8-M, so there the compiler must have been told of it.
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    // Whole words only, as a path such as `cmsis-dsp` names no feature.
    let has_flag =
        |names: &[&str]| flags.split(['\x1f', '=', ',']).any(|word| names.contains(&word));
    let names_dsp = has_flag(&["cortex-m33", "cortex-m35p", "cortex-m55", "cortex-m85", "+dsp"]);
    let dsp = !has_flag(&["-dsp"])
        && (target.starts_with("thumbv7em") || (target.starts_with("thumbv8m.main") && names_dsp));
    let helium = dsp
        && hard_float
        && has_flag(&["cortex-m55", "cortex-m85", "+mve.fp"])
        && !has_flag(&["-mve", "-mve.fp"]);
    let avx2 = target.starts_with("x86_64") && env::var_os("CARGO_FEATURE_RUNTIME_SIMD").is_some();

    let small = env::var("OPT_LEVEL").is_ok_and(|level| level == "z");

    for (name, enabled) in [
        ("small", small),
        ("armv6m", target.starts_with("thumbv6m") || target.starts_with("thumbv8m.base")),
        ("arm_dsp", dsp),
        ("arm_fpu", hard_float),
        ("helium", helium),
        ("avx2", avx2),
    ] {
        println!("cargo::rustc-check-cfg=cfg({name})");
        if enabled {
            println!("cargo::rustc-cfg={name}");
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
}
