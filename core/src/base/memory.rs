//! Cutting the caller's workspace into typed buffers.
//!
//! A stage lists its buffers as [`Buffer`]s, which give both its size and its slices, so the two
//! cannot disagree. Memory is handed down as 64-bit words, which are aligned for every buffer.

use core::marker::PhantomData;

use bytemuck::Pod;

use crate::base::slices::Slice;

const WORD: usize = size_of::<u64>();

/// Room for a number of `T`s.
#[derive(Clone, Copy, Debug)]
pub struct Buffer<T> {
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    pub const fn new(len: usize) -> Self {
        Self { len, element: PhantomData }
    }

    pub const fn words(self) -> usize {
        (self.len * size_of::<T>()).div_ceil(WORD)
    }

    /// This buffer, where `memory` starts with it.
    pub fn view(self, memory: &[u64]) -> &[T] {
        bytemuck::pod_align_to(memory).1.cut(self.len).0
    }

    /// Cuts this buffer off the front of `memory`.
    #[cfg_attr(small, inline(never))]
    #[cfg_attr(not(small), inline(always))]
    pub fn take<'w>(self, memory: &mut &'w mut [u64]) -> &'w mut [T] {
        let front;
        (front, *memory) = core::mem::take(memory).cut_mut(self.words());
        bytemuck::pod_align_to_mut(front).1.cut_mut(self.len).0
    }
}

/// Bytes that hold `words` words wherever they start.
pub const fn bytes_for(words: usize) -> usize {
    words * WORD + (WORD - 1)
}

/// A workspace is too small. Both sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortage {
    pub needed: usize,
    pub given: usize,
}

/// The aligned part of a workspace. A workspace that would fit only by luck of its address is
/// refused, so that the same size works after the next link too.
pub fn align(workspace: &mut [u8], words: usize) -> Result<&mut [u64], Shortage> {
    let needed = bytes_for(words);
    if workspace.len() < needed {
        return Err(Shortage { needed, given: workspace.len() });
    }
    Ok(bytemuck::pod_align_to_mut(workspace).1)
}

/// Stops a public call whose caller gave too short a slice, which would otherwise give a wrong
/// result in silence. A pipeline does not call this, as it checks its workspace once at the start.
#[track_caller]
pub fn assert_room<T>(name: &str, slice: &[T], needed: usize) {
    let given = slice.len();
    assert!(given >= needed, "`{name}` is too short: it has {given} elements and needs {needed}");
}

/// `usize::max`, for `const fn`s.
pub const fn larger(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}
