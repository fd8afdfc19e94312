//! Rows from an interrupt to the main loop, without copying. Buffers go round through two lock-free
//! queues: empty ones to the camera, and filled ones back.
//!
//! Every row carries its frame's number. So when the camera finds no empty buffer, that frame is
//! reported as lost, and can never be made up with rows of the next.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Release};

use heapless::spsc::{Consumer, Producer, Queue};

/// The most buffers that can go round.
pub const MAX_BUFFERS: usize = if cfg!(board = "microbit") { 15 } else { 255 };

/// The main loop fell behind the camera, or the frame did not have its number of rows.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the row queue overran")]
pub struct Overrun;

struct Row {
    frame: u32,
    bytes: &'static mut [u8],
}

#[derive(Default)]
pub struct RowQueue {
    empty: Queue<&'static mut [u8], { MAX_BUFFERS + 1 }>,
    filled: Queue<Row, { MAX_BUFFERS + 1 }>,
    /// Frames before this one will get no more rows.
    open_frame: AtomicU32,
}

impl RowQueue {
    /// The interrupt's end and the main loop's. `covarium inspect` says how many buffers it takes.
    pub fn split(
        &'static mut self,
        buffers: impl Iterator<Item = &'static mut [u8]>,
    ) -> (Filler, Reader) {
        buffers.for_each(|buffer| _ = self.empty.enqueue(buffer));
        let ((give_back, empty), (send, filled)) = (self.empty.split(), self.filled.split());
        let open_frame = &self.open_frame;
        (
            Filler { empty, send, open_frame, frame: 0 },
            Reader { filled, give_back, open_frame, frame: 0 },
        )
    }
}

pub struct Filler {
    empty: Consumer<'static, &'static mut [u8]>,
    send: Producer<'static, Row>,
    open_frame: &'static AtomicU32,
    frame: u32,
}

impl Filler {
    /// A buffer for the row that is about to come. `None` if this frame is lost: once one of its
    /// rows is, the others are not worth the main loop's time.
    pub fn begin_row(&mut self) -> Option<&'static mut [u8]> {
        let is_open = self.open_frame.load(Acquire) == self.frame;
        let buffer = if is_open { self.empty.dequeue() } else { None };
        if buffer.is_none() {
            self.close_frame();
        }
        buffer
    }

    pub fn end_row(&mut self, bytes: &'static mut [u8]) {
        let _there_is_room_for_every_buffer = self.send.enqueue(Row { frame: self.frame, bytes });
    }

    /// For a transfer that failed. Its frame is lost.
    pub fn abort_row(&mut self, bytes: &'static mut [u8]) {
        self.close_frame();
        let _there_is_room_for_every_buffer =
            self.send.enqueue(Row { frame: self.frame.wrapping_sub(1), bytes });
    }

    /// To be called at each vertical sync, after the frame's last row.
    pub fn end_frame(&mut self) {
        self.close_frame();
        self.frame = self.frame.wrapping_add(1);
    }

    fn close_frame(&self) {
        self.open_frame.store(self.frame.wrapping_add(1), Release);
    }
}

pub struct Reader {
    filled: Consumer<'static, Row>,
    give_back: Producer<'static, &'static mut [u8]>,
    open_frame: &'static AtomicU32,
    frame: u32,
}

impl Reader {
    /// Gives `take` each of the next frame's rows as it comes, and calls `wait` when there is none.
    /// That may sleep only if an interrupt is sure to follow, as one does from a camera that runs
    /// on.
    pub fn capture(
        &mut self,
        height: u16,
        mut take: impl FnMut(&[u8]),
        mut wait: impl FnMut(),
    ) -> Result<(), Overrun> {
        let (frame, mut rows) = (self.frame, 0);
        self.frame = frame.wrapping_add(1);
        loop {
            // Read first: if the frame is closed now, all of its rows are in the queue already.
            let is_closed = self.open_frame.load(Acquire) != frame;
            // A row that was on its way when its frame was lost belongs to an earlier one.
            let is_due = |row: &Row| frame.wrapping_sub(row.frame) <= u32::MAX / 2;
            if self.filled.peek().is_some_and(is_due)
                && let Some(row) = self.filled.dequeue()
            {
                if row.frame == frame {
                    take(row.bytes);
                    rows += 1;
                }
                let _there_is_room_for_every_buffer = self.give_back.enqueue(row.bytes);
            } else if is_closed {
                return if rows == height { Ok(()) } else { Err(Overrun) };
            } else {
                wait();
            }
        }
    }
}
