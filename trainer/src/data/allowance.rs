//! A cap on the memory of the pictures that are being decoded at one time, so that it does not grow
//! with the number of threads.

use std::collections::TryReserveError;
use std::hint::black_box;
use std::sync::{Condvar, Mutex, PoisonError};

const ALLOWANCE_BYTES: u64 = 640 << 20;

static TAKEN: Mutex<u64> = Mutex::new(0);
static GIVEN_BACK: Condvar = Condvar::new();

/// A part of the allowance, until it is dropped. Its holder must not wait for other threads.
pub struct Share(u64);

impl Share {
    /// Waits for room. A picture that is larger than the whole allowance is decoded alone.
    pub fn take(bytes: u64) -> Result<Self, TryReserveError> {
        let taken = TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
        let is_full = |taken: &mut u64| *taken > 0 && *taken + bytes > ALLOWANCE_BYTES;
        *GIVEN_BACK.wait_while(taken, is_full).unwrap_or_else(PoisonError::into_inner) += bytes;
        let share = Self(bytes);
        // A decoder aborts the program if the system refuses it memory, so ask first.
        black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes as usize).map(|()| share)
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        *TAKEN.lock().unwrap_or_else(PoisonError::into_inner) -= self.0;
        GIVEN_BACK.notify_all();
    }
}
