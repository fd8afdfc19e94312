//! Chooses the kernels. Stable Rust does not report Arm's `dsp` and `fpregs` target features, so
//! the target's name decides.

use std::env;

fn main() {
    let target = env::var("TARGET").unwrap_or_default();
    let hard_float = target.starts_with("thumb") && target.ends_with("eabihf");
    // The DSP extension is optional on Armv8-M. Parts with an FPU have it; some without do not.
    let dsp =
        target.starts_with("thumbv7em") || (target.starts_with("thumbv8m.main") && hard_float);
    let avx2 = target.starts_with("x86_64") && env::var_os("CARGO_FEATURE_RUNTIME_SIMD").is_some();

    for (name, enabled) in [("arm_dsp", dsp), ("arm_fpu", hard_float), ("avx2", avx2)] {
        println!("cargo::rustc-check-cfg=cfg({name})");
        if enabled {
            println!("cargo::rustc-cfg={name}");
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
}
