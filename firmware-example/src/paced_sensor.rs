//! A sensor that delivers rows at its own pace, as a real one does. A timer's interrupt stands in
//! for the interrupt that DMA raises after each row. On a board, the DMA handler calls the same
//! methods of [`Filler`] as [`Transfer::advance`] does.
//!
//! The host's file `pace.bin` has three 32-bit words: the row period in timer ticks, the idle time
//! after each frame in row periods, and the number of row buffers.

use core::cell::RefCell;

use critical_section::Mutex;
use firmware_example::camera::Sensor;
use firmware_example::row_queue::{Filler, MAX_BUFFERS, Reader, RowQueue};
use firmware_example::startup::{self, singleton};
use semihosting::fs::File;
use semihosting::io::{self, Read};

/// The memory that is cut into row buffers.
const POOL_BYTES: usize = if cfg!(board = "microbit") { 1024 } else { 128 * 1024 };

/// The interrupt's state. It is `None` once the sensor has stopped.
static TRANSFER: Mutex<RefCell<Option<Transfer>>> = Mutex::new(RefCell::new(None));

struct Transfer {
    sensor: Sensor,
    filler: Filler,
    /// The buffer that DMA is writing to.
    buffer: Option<&'static mut [u8]>,
    /// The row that is arriving. Numbers past the frame's height stand for idle time.
    row: u32,
    /// Row periods from the start of one frame to the start of the next.
    rows_per_frame: u32,
}

/// Starts the sensor, and returns the main loop's end of the row queue.
pub fn start(sensor: Sensor) -> io::Result<Reader> {
    let mut pace = [[0; 4]; 3];
    File::open(c"pace.bin")?.read_exact(pace.as_flattened_mut())?;
    let [row_ticks, idle_rows, buffers] = pace.map(u32::from_le_bytes);
    let buffers = buffers as usize;
    let camera = sensor.camera();

    let pool = singleton!(: [u8; POOL_BYTES] = [0; POOL_BYTES])
        .and_then(|pool| pool.get_mut(..buffers * camera.row_bytes()));
    let queue = singleton!(: RowQueue = RowQueue::default());
    let (Some(pool), Some(queue), ..=MAX_BUFFERS) = (pool, queue, buffers) else {
        return Err(io::ErrorKind::OutOfMemory.into());
    };
    let (mut filler, reader) = queue.split(pool.chunks_mut(camera.row_bytes()));
    let rows_per_frame = u32::from(camera.size().height) + idle_rows;
    let transfer = Transfer { buffer: filler.begin_row(), sensor, filler, row: 0, rows_per_frame };
    critical_section::with(|section| TRANSFER.replace(section, Some(transfer)));
    startup::start_timer(row_ticks);
    Ok(reader)
}

/// Sleeps until the next interrupt, or ends the program if the sensor has stopped.
pub fn wait() {
    if critical_section::with(|section| TRANSFER.borrow_ref(section).is_none()) {
        semihosting::process::exit(0);
    }
    startup::wait_for_interrupt();
}

impl Transfer {
    /// Ends the row that has just arrived and begins the next. Returns `None` if there is no next.
    fn advance(&mut self) -> Option<()> {
        let height = u32::from(self.sensor.camera().size().height);
        if let Some(buffer) = self.buffer.take() {
            self.sensor.next_row(buffer)?;
            self.filler.end_row(buffer);
        } else if self.row < height {
            // The row had no buffer, so it is lost.
            self.sensor.skip_row()?;
        }
        if self.row + 1 == height {
            self.filler.end_frame();
        }
        self.row = (self.row + 1) % self.rows_per_frame;
        if self.row < height {
            self.sensor.has_rows().then_some(())?;
            self.buffer = self.filler.begin_row();
        }
        Some(())
    }
}

fn on_timer() {
    critical_section::with(|section| {
        TRANSFER.borrow_ref_mut(section).take_if(|transfer| transfer.advance().is_none());
    });
}

#[cfg(target_arch = "arm")]
#[cortex_m_rt::exception]
fn SysTick() {
    on_timer();
}

#[cfg(target_arch = "riscv32")]
#[riscv_rt::core_interrupt(riscv::interrupt::Interrupt::MachineTimer)]
fn machine_timer() {
    startup::rearm_timer();
    on_timer();
}
