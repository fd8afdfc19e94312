//! Moving a few bytes that may lie at any address.
//!
//! From Armv7-M on, the compiler joins neighbouring bytes into one `LDRH`, `LDR`, `STRH` or `STR`,
//! whatever their alignment. That faults in Device and Strongly-ordered memory, and wherever
//! `CCR.UNALIGN_TRP` is set. It may not join volatile accesses, so on Arm these functions use
//! those. On other targets they are plain moves, which can be vectorised.

#![allow(unsafe_code, reason = "only a volatile access is certain to keep its width")]

use bytemuck::{Pod, bytes_of, bytes_of_mut};

use super::unrolled;

/// `*place`, a byte at a time.
#[inline(always)]
pub fn read<T: Pod>(place: &T) -> T {
    const { assert!(size_of::<T>() <= 8) };
    if !cfg!(target_arch = "arm") {
        return *place;
    }
    let mut value = T::zeroed();
    unrolled!(at < size_of::<T>() => {
        // SAFETY: the pointer is made of a reference.
        bytes_of_mut(&mut value)[at] = unsafe { core::ptr::read_volatile(&bytes_of(place)[at]) };
    });
    value
}

/// `*place = value`, a byte at a time.
#[inline(always)]
pub fn write<T: Pod>(place: &mut T, value: T) {
    const { assert!(size_of::<T>() <= 8) };
    if !cfg!(target_arch = "arm") {
        *place = value;
        return;
    }
    unrolled!(at < size_of::<T>() => {
        // SAFETY: the pointer is made of a reference.
        unsafe { core::ptr::write_volatile(&mut bytes_of_mut(place)[at], bytes_of(&value)[at]) };
    });
}
