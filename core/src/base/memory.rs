//! Cutting the caller's workspace into typed buffers.
//!
//! A stage lists the memory it needs as [`Buffer`]s. The same list gives both the size of that
//! memory and the slices of it, so the two cannot disagree. Memory is handed down as 64-bit words,
//! which are aligned for every buffer.

use core::marker::PhantomData;

use bytemuck::Pod;

use super::slices::Slice;

const WORD: usize = size_of::<u64>();

/// The size and type of a buffer. It holds no memory itself, and is taken from the workspace at
/// each use.
#[derive(Clone, Copy, Debug)]
pub struct Buffer<T> {
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    pub const fn new(len: usize) -> Self {
        // Words are cast to values of any other size only in whole groups, which loses the last few.
        const { assert!(WORD.is_multiple_of(size_of::<T>()) || size_of::<T>().is_multiple_of(WORD)) }
        Self { len, element: PhantomData }
    }

    /// The 64-bit words that this buffer takes.
    pub const fn words(self) -> usize {
        (self.len * size_of::<T>()).div_ceil(WORD)
    }

    /// This buffer's values, which `memory` starts with.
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

/// The number of bytes that hold `words` aligned words, whatever their address.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buffers_are_taken_in_order_and_start_on_a_word() {
        let mut words = [0; 3];
        let mut memory = &mut words[..];
        Buffer::<u8>::new(9).take(&mut memory).fill(0x11);
        Buffer::<u16>::new(2).take(&mut memory).fill(0x2222);
        assert!(memory.is_empty());
        assert_eq!(words, [0x1111_1111_1111_1111, 0x11, 0x2222_2222]);
    }

    #[test]
    fn the_same_size_is_enough_or_too_small_at_every_address() {
        let mut bytes = [0; 64];
        for start in 0..WORD {
            assert!(align(&mut bytes[start..][..bytes_for(3)], 3).unwrap().len() >= 3);
            let short = align(&mut bytes[start..][..bytes_for(3) - 1], 3);
            assert_eq!(short, Err(Shortage { needed: 31, given: 30 }));
        }
    }
}
