//! The entry point, and the memory that the linker sets aside.

#![allow(unsafe_code, reason = "only the linker knows where these regions are")]

#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;

unsafe extern "C" {
    static _model_start: u8;
    static _model_end: u8;
}

/// The flash region that holds the model, and whatever follows it there.
pub fn model_region() -> &'static [u8] {
    let (start, end) = (&raw const _model_start, &raw const _model_end);
    // SAFETY: the linker script puts these at the ends of a readable region that nothing here
    // writes.
    unsafe { core::slice::from_raw_parts(start, end.addr() - start.addr()) }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    semihosting::process::exit(101)
}
