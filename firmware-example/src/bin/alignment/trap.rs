//! Trapping unaligned accesses with `CCR.UNALIGN_TRP`.

#![allow(unsafe_code, reason = "the trap needs system registers and an exception handler")]

use core::arch::{asm, naked_asm};
use core::sync::atomic::{AtomicU32, Ordering::SeqCst};

use cortex_m::peripheral::SCB;
use semihosting::println;

const UNALIGN_TRP: u32 = 1 << 3;
const USGFAULTENA: u32 = 1 << 18;

/// The address of the first instruction that was trapped, or 0.
static TRAPPED: AtomicU32 = AtomicU32::new(0);

/// Runs `work` with the trap on.
pub fn during<R>(work: impl FnOnce() -> R) -> R {
    set_trap(true);
    let result = work();
    set_trap(false);
    result
}

/// The address of the first instruction that was trapped since the last call, or 0.
pub fn take_address() -> u32 {
    TRAPPED.swap(0, SeqCst)
}

/// Shows that the trap fires, for each kind of access that these cores allow to be unaligned.
pub fn try_deliberate_accesses() {
    let mut words = [0u32; 2];
    let start = words.as_mut_ptr();
    macro_rules! access {
        ($($instruction:literal),*) => {$(
            // SAFETY: the access lies within `words`.
            during(|| unsafe {
                asm!($instruction, value = inout(reg) 0 => _, start = in(reg) start)
            });
            println!("{}", take_address());
        )*};
    }
    access!(
        "ldr {value}, [{start}, #1]",
        "ldr {value}, [{start}, #2]",
        "ldrh {value}, [{start}, #1]",
        "ldrsh {value}, [{start}, #1]",
        "str {value}, [{start}, #1]",
        "str {value}, [{start}, #2]",
        "strh {value}, [{start}, #1]"
    );
}

fn set_trap(is_on: bool) {
    // SAFETY: only these two bits change, and `UsageFault` handles the fault that they enable.
    unsafe {
        let control = &*SCB::PTR;
        control.shcsr.modify(|bits| bits | USGFAULTENA);
        control.ccr.modify(|bits| if is_on { bits | UNALIGN_TRP } else { bits & !UNALIGN_TRP });
    }
    cortex_m::asm::dsb();
    cortex_m::asm::isb();
}

/// Passes on the trapped instruction's address, which is the seventh word of the exception frame.
#[unsafe(naked)]
#[unsafe(export_name = "UsageFault")]
extern "C" fn usage_fault() {
    naked_asm!("ldr r0, [sp, #24]", "b {}", sym note_and_resume)
}

/// Records the address and turns the trap off, so that the instruction runs again and succeeds.
extern "C" fn note_and_resume(address: u32) {
    // SAFETY: reading the register has no effect.
    if unsafe { (*SCB::PTR).ccr.read() } & UNALIGN_TRP == 0 {
        firmware_example::console::halt::<()>("a fault that the trap did not cause");
    }
    _ = TRAPPED.compare_exchange(0, address, SeqCst, SeqCst);
    set_trap(false);
}
