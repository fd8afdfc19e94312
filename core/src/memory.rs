//! Cutting the caller's workspace into typed buffers.
//!
//! A stage lists its buffers as [`Span`]s, which give both its size and its slices, so the two
//! cannot disagree. Memory is handed down as 64-bit words, which are aligned for every buffer.

use core::marker::PhantomData;

use bytemuck::Pod;

use crate::SetupError;
use crate::slices::Slice;

const WORD: usize = size_of::<u64>();

/// Room for a number of `T`s.
#[derive(Clone, Copy, Debug)]
pub struct Span<T> {
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Span<T> {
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

/// The aligned part of a workspace. A workspace that would fit only by luck of its address is
/// refused, so that the same size works after the next link too.
pub fn align(workspace: &mut [u8], words: usize) -> Result<&mut [u64], SetupError> {
    let (needed, given) = (bytes_for(words), workspace.len());
    if given < needed {
        return Err(SetupError::WorkspaceTooSmall { needed, given });
    }
    Ok(bytemuck::pod_align_to_mut(workspace).1)
}

/// `usize::max`, for `const fn`s.
pub const fn larger(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}
