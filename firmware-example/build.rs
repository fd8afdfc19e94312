//! Gives the linker the memory map of the board that `BOARD` names.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let board = env::var("BOARD").unwrap_or_else(|_| "mps2-an386".into());
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::copy(format!("memory/{board}.x"), out.join("board.x"))?;
    fs::copy("memory/model.x", out.join("memory.x"))?;

    println!("cargo::rustc-link-search={}", out.display());
    if env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "riscv32") {
        println!("cargo::rustc-link-arg=-Tmemory.x");
    }
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rustc-check-cfg=cfg(board, values(any()))");
    println!("cargo::rustc-cfg=board=\"{board}\"");
    println!("cargo::rerun-if-env-changed=BOARD");
    println!("cargo::rerun-if-changed=memory");
    Ok(())
}
