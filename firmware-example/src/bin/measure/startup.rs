//! Measures the stack by painting it: filling it with a pattern, to see how much is overwritten.

#![allow(unsafe_code, reason = "the free stack belongs to no Rust value")]

const PAINT: u32 = 0x5AC0_FFEE;
/// More than is ever used, and no more than the smallest board has free.
const PAINTED_WORDS: usize = if cfg!(board = "microbit") { 4 * 1024 } else { 16 * 1024 } / 4;
/// Words just below the top that are not painted, as this function's own stack frame is there.
const GAP_WORDS: usize = 32;

/// Runs `work`, and finds how far below this call it wrote to the stack.
#[inline(never)]
pub fn stack_used_by<R>(work: impl FnOnce() -> R) -> (R, usize) {
    let top_marker = 0u32;
    let top = core::hint::black_box(&raw const top_marker).expose_provenance();
    let word = |depth: usize| core::ptr::with_exposed_provenance_mut::<u32>(top - 4 * depth);
    // SAFETY: these words are RAM below the stack pointer, where nothing lives.
    (GAP_WORDS..PAINTED_WORDS).for_each(|depth| unsafe { word(depth).write_volatile(PAINT) });
    let result = work();
    // SAFETY: as above.
    let deepest =
        (GAP_WORDS..PAINTED_WORDS).rfind(|&depth| unsafe { word(depth).read_volatile() } != PAINT);
    (result, 4 * deepest.unwrap_or(GAP_WORDS))
}
