//! A counter that QEMU's `-icount` ties to the number of instructions.
//!
//! The profiler takes each call of [`ticks`] as the start or the end of a frame.

#[cfg(target_arch = "arm")]
pub use systick::{start, ticks};

#[cfg(target_arch = "arm")]
mod systick {
    use core::sync::atomic::{AtomicU32, Ordering::SeqCst};

    use cortex_m::peripheral::SYST;

    const PERIOD: u32 = 1 << 24;
    /// The times that SysTick has wrapped around.
    static PERIODS: AtomicU32 = AtomicU32::new(0);

    pub fn start() {
        firmware_example::startup::start_timer(PERIOD);
        while SYST::get_current() == 0 {}
    }

    #[inline(never)]
    pub fn ticks() -> u32 {
        PERIODS.load(SeqCst).wrapping_mul(PERIOD).wrapping_sub(SYST::get_current())
    }

    #[cortex_m_rt::exception]
    fn SysTick() {
        PERIODS.store(PERIODS.load(SeqCst) + 1, SeqCst);
    }
}

#[cfg(target_arch = "riscv32")]
pub fn start() {}

#[cfg(target_arch = "riscv32")]
#[inline(never)]
pub fn ticks() -> u32 {
    riscv::register::minstret::read() as u32
}
