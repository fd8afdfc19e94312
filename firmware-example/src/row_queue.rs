//! Passes rows from the camera's interrupt to the main loop, without copying them. The buffers
//! circulate through two lock-free queues: empty ones go to the interrupt, and filled ones back.
//!
//! If the interrupt finds no empty buffer, the frame is lost and the main loop is told so. Every
//! row carries its frame's number, so a lost frame is never completed with rows of the next.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Release};

use heapless::spsc::{Consumer, Producer, Queue};

/// The most buffers that a queue can hold.
pub const MAX_BUFFERS: usize = if cfg!(board = "microbit") { 15 } else { 255 };

/// The main loop fell behind the camera, or the frame had the wrong number of rows.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the row queue overran")]
pub struct Overrun;

/// A filled buffer, and the number of the frame that it belongs to.
struct Row {
    frame: u32,
    bytes: &'static mut [u8],
}

/// The state that the interrupt and the main loop share.
#[derive(Default)]
pub struct RowQueue {
    empty: Queue<&'static mut [u8], { MAX_BUFFERS + 1 }>,
    filled: Queue<Row, { MAX_BUFFERS + 1 }>,
    /// The number of the first frame that may still get rows. All earlier frames are closed.
    open_frame: AtomicU32,
}

impl RowQueue {
    /// Takes the row buffers, and returns the queue's two ends: one for the interrupt and one for
    /// the main loop. `covarium inspect` says how many buffers a model and a camera need.
    pub fn split(
        &'static mut self,
        buffers: impl Iterator<Item = &'static mut [u8]>,
    ) -> (Filler, Reader) {
        buffers.for_each(|buffer| _ = self.empty.enqueue(buffer));
        let (give_back, empty) = self.empty.split();
        let (send, filled) = self.filled.split();
        let open_frame = &self.open_frame;
        let filler = Filler { empty, send, open_frame, frame: 0 };
        let reader = Reader { filled, give_back, open_frame, frame: 0 };
        (filler, reader)
    }
}

/// The interrupt's end of the queue.
pub struct Filler {
    empty: Consumer<'static, &'static mut [u8]>,
    send: Producer<'static, Row>,
    open_frame: &'static AtomicU32,
    /// The number of the frame that is arriving.
    frame: u32,
}

impl Filler {
    /// Returns a buffer for the next row, or `None` if the frame is lost. Once a frame has lost one
    /// row, its other rows get no buffer either, so that the main loop can catch up.
    pub fn begin_row(&mut self) -> Option<&'static mut [u8]> {
        let is_open = self.open_frame.load(Acquire) == self.frame;
        let buffer = if is_open { self.empty.dequeue() } else { None };
        if buffer.is_none() {
            self.close_frame();
        }
        buffer
    }

    /// Sends a filled buffer to the main loop.
    pub fn end_row(&mut self, bytes: &'static mut [u8]) {
        // This cannot fail, as each queue has room for every buffer.
        _ = self.send.enqueue(Row { frame: self.frame, bytes });
    }

    /// Takes back the buffer of a transfer that failed. The frame is lost.
    pub fn abort_row(&mut self, bytes: &'static mut [u8]) {
        self.close_frame();
        // Marked as part of an earlier frame, the row is recycled without being read.
        _ = self.send.enqueue(Row { frame: self.frame.wrapping_sub(1), bytes });
    }

    /// Call this at each vertical sync, after the frame's last row.
    pub fn end_frame(&mut self) {
        self.close_frame();
        self.frame = self.frame.wrapping_add(1);
    }

    /// Tells the main loop that the current frame will get no more rows.
    fn close_frame(&self) {
        self.open_frame.store(self.frame.wrapping_add(1), Release);
    }
}

/// The main loop's end of the queue.
pub struct Reader {
    filled: Consumer<'static, Row>,
    give_back: Producer<'static, &'static mut [u8]>,
    open_frame: &'static AtomicU32,
    /// The number of the next frame to read.
    frame: u32,
}

impl Reader {
    /// Calls `on_row` with each row of the next frame as it arrives, and `wait` whenever no row is
    /// ready. `wait` may sleep only if another interrupt is sure to come, as it is from a camera
    /// that runs continuously.
    pub fn capture(
        &mut self,
        height: u16,
        mut on_row: impl FnMut(&[u8]),
        mut wait: impl FnMut(),
    ) -> Result<(), Overrun> {
        let frame = self.frame;
        let mut rows_read = 0;
        self.frame = frame.wrapping_add(1);
        loop {
            // Check this before the queue: once a frame is closed, all its rows are already there.
            let is_closed = self.open_frame.load(Acquire) != frame;
            // Rows of later frames stay queued. A row of an earlier frame was in transit when that
            // frame was lost, and is recycled without being read. Frame numbers wrap around.
            let is_due = |row: &Row| frame.wrapping_sub(row.frame) <= u32::MAX / 2;
            if self.filled.peek().is_some_and(is_due)
                && let Some(row) = self.filled.dequeue()
            {
                if row.frame == frame {
                    on_row(row.bytes);
                    rows_read += 1;
                }
                // This cannot fail, as each queue has room for every buffer.
                _ = self.give_back.enqueue(row.bytes);
            } else if is_closed {
                return if rows_read == height { Ok(()) } else { Err(Overrun) };
            } else {
                wait();
            }
        }
    }
}
