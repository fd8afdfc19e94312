//! A cap on the memory of the pictures that are being decoded at one time, so that it does not grow
//! with the number of threads.

use std::collections::TryReserveError;
use std::hint::black_box;
use std::sync::{Condvar, Mutex, PoisonError};

const MAX_TAKEN_BYTES: u64 = 640 << 20;

static TAKEN_BYTES: Mutex<u64> = Mutex::new(0);
static RELEASED: Condvar = Condvar::new();

/// Some bytes of the allowance, which are released when the share is dropped. Its holder must not
/// wait for other threads, as they may be waiting for these bytes.
pub struct Share(u64);

impl Share {
    /// Waits for room. A picture that is larger than the whole allowance is decoded alone.
    pub fn take(bytes: u64) -> Result<Self, TryReserveError> {
        let taken = TAKEN_BYTES.lock().unwrap_or_else(PoisonError::into_inner);
        let is_full = |taken: &mut u64| *taken > 0 && *taken + bytes > MAX_TAKEN_BYTES;
        let mut taken = RELEASED.wait_while(taken, is_full).unwrap_or_else(PoisonError::into_inner);
        *taken += bytes;
        drop(taken);
        let share = Self(bytes);
        // A decoder aborts the program if the system refuses it memory, so ask for it here first.
        black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes as usize)?;
        Ok(share)
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        *TAKEN_BYTES.lock().unwrap_or_else(PoisonError::into_inner) -= self.0;
        RELEASED.notify_all();
    }
}
