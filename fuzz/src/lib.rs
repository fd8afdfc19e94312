//! Hostile input for the runtime.
//!
//! The targets are [`model`], [`rows`], [`store`] and [`c_interface`]. A target's `run` takes any
//! bytes, and panics if the runtime breaks a promise. `cargo xtask fuzz` steers those bytes by
//! coverage; the tests draw them from a seed. The other modules serve the targets.

pub mod checksum;
mod draw;
pub mod flash;
mod frames;
pub mod stored_files;

pub mod c_interface;
pub mod model;
pub mod rows;
pub mod store;

/// Defines the program of a target. Outside cargo-fuzz, the program runs the target on the files
/// that it is given, so that a finding can be replayed under a debugger or valgrind.
#[macro_export]
macro_rules! target {
    ($module:ident) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|input: &[u8]| {
            $crate::$module::run(input);
        });

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            let run = |path| std::fs::read(path).map(|input| _ = $crate::$module::run(&input));
            std::env::args_os().skip(1).try_for_each(run)
        }
    };
}
