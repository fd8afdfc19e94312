//! Classifies frames of many cameras while the core traps unaligned accesses.
//!
//! `cameras.bin` holds the cases, each of which is ten 16-bit words and then a frame. The words are
//! the format's number, the frame's width, height and stride, the window's left, top, width and
//! height, the bytes in a chunk (0 for whole rows), and the chunks' offset from a word boundary.
//!
//! The program prints a line for each deliberate unaligned access, and then one for each case. A
//! line starts with the address of the first instruction that was trapped, or 0. A case's line goes
//! on with the bits of the novelty and of the best confidence.

#![no_std]
#![no_main]

#[cfg(not(any(board = "microbit", board = "virt")))]
mod cases;
#[cfg(not(any(board = "microbit", board = "virt")))]
mod trap;

use firmware_example::startup::entry;

#[entry]
fn main() -> ! {
    #[cfg(any(board = "microbit", board = "virt"))]
    firmware_example::console::halt::<()>("this core has no trap to switch on");
    #[cfg(not(any(board = "microbit", board = "virt")))]
    {
        trap::try_deliberate_accesses();
        cases::run();
    }
    semihosting::process::exit(0)
}
