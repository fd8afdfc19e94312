//! The entry point, the memory that the linker sets aside, and a timer.

#![allow(unsafe_code, reason = "linker symbols and the timer's registers need raw pointers")]

#[cfg(target_arch = "arm")]
pub use arm::*;
#[cfg(target_arch = "riscv32")]
pub use risc_v::*;

unsafe extern "C" {
    static _model_start: u8;
    static _model_end: u8;
}

/// The flash region that holds the model, and whatever follows it there.
pub fn model_region() -> &'static [u8] {
    let start = &raw const _model_start;
    let end = &raw const _model_end;
    // SAFETY: the linker script puts these at the ends of a readable region that nothing here
    // writes.
    unsafe { core::slice::from_raw_parts(start, end.addr() - start.addr()) }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    semihosting::process::exit(101)
}

#[cfg(target_arch = "arm")]
mod arm {
    pub use cortex_m::{asm::wfi as wait_for_interrupt, singleton};
    pub use cortex_m_rt::entry;

    /// Raises `SysTick` once every `ticks` clock ticks, which may be up to 2^24.
    pub fn start_timer(ticks: u32) {
        // SAFETY: nothing else in these programs sets up the core's peripherals.
        let mut timer = unsafe { cortex_m::Peripherals::steal() }.SYST;
        timer.set_clock_source(cortex_m::peripheral::syst::SystClkSource::Core);
        timer.set_reload(ticks - 1);
        timer.clear_current();
        timer.enable_interrupt();
        timer.enable_counter();
    }
}

#[cfg(target_arch = "riscv32")]
mod risc_v {
    use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

    pub use riscv::{asm::wfi as wait_for_interrupt, singleton};
    pub use riscv_rt::entry;

    /// The register of QEMU's `virt` board that holds the time.
    const TIME: *const u64 = 0x0200_BFF8 as _;
    /// The register that holds the time of the next interrupt.
    const ALARM: *mut u64 = 0x0200_4000 as _;
    static PERIOD: AtomicU32 = AtomicU32::new(0);

    /// Raises the machine timer's interrupt once every `ticks` timer ticks.
    pub fn start_timer(ticks: u32) {
        PERIOD.store(ticks, Relaxed);
        // SAFETY: the board has these registers, and no critical section calls this function.
        unsafe {
            ALARM.write_volatile(TIME.read_volatile() + u64::from(ticks));
            riscv::register::mie::set_mtimer();
            riscv::interrupt::enable();
        }
    }

    /// Schedules the next interrupt. The timer's interrupt handler must call this.
    pub fn rearm_timer() {
        // SAFETY: the board has this register.
        unsafe { ALARM.write_volatile(ALARM.read_volatile() + u64::from(PERIOD.load(Relaxed))) }
    }
}
