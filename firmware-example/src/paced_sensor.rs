//! A sensor that does not wait. A timer's interrupt stands in for the one that DMA raises after
//! each row; on a board, that one calls the same methods of [`Filler`].
//!
//! The host's file `pace.bin` has three 32-bit words: the timer's ticks a row, the rows' worth of
//! idle time after each frame, and the number of row buffers.

use core::cell::RefCell;

use critical_section::Mutex;
use firmware_example::camera::Sensor;
use firmware_example::row_queue::{Filler, MAX_BUFFERS, Reader, RowQueue};
use firmware_example::startup::{self, singleton};
use semihosting::fs::File;
use semihosting::io::{self, Read};

const POOL_BYTES: usize = if cfg!(board = "microbit") { 1024 } else { 128 * 1024 };

/// `None` once the sensor has stopped.
static RUNNING: Mutex<RefCell<Option<Running>>> = Mutex::new(RefCell::new(None));

struct Running {
    sensor: Sensor,
    filler: Filler,
    /// The buffer that DMA is writing to.
    buffer: Option<&'static mut [u8]>,
    /// The row that is coming in. Those past the frame's height are idle time.
    row: u32,
    period: u32,
}

/// Starts the rows coming.
pub fn start(sensor: Sensor) -> io::Result<Reader> {
    let mut pace = [[0; 4]; 3];
    File::open(c"pace.bin")?.read_exact(pace.as_flattened_mut())?;
    let [ticks, idle_rows, buffers] = pace.map(u32::from_le_bytes);
    let (camera, buffers) = (sensor.camera(), buffers as usize);

    let pool = singleton!(: [u8; POOL_BYTES] = [0; POOL_BYTES])
        .and_then(|pool| pool.get_mut(..buffers * camera.row_bytes()));
    let (Some(pool), Some(queue), ..=MAX_BUFFERS) =
        (pool, singleton!(: RowQueue = RowQueue::default()), buffers)
    else {
        return Err(io::ErrorKind::OutOfMemory.into());
    };
    let (mut filler, reader) = queue.split(pool.chunks_mut(camera.row_bytes()));
    let period = u32::from(camera.size().height) + idle_rows;
    let running = Running { buffer: filler.begin_row(), sensor, filler, row: 0, period };
    critical_section::with(|section| RUNNING.replace(section, Some(running)));
    startup::start_timer(ticks);
    Ok(reader)
}

/// Sleeps until the next interrupt, or ends the program if the sensor has stopped.
pub fn wait() {
    if critical_section::with(|section| RUNNING.borrow_ref(section).is_none()) {
        semihosting::process::exit(0);
    }
    startup::wait_for_interrupt();
}

impl Running {
    /// One row has come in, and the next is about to. `None` if there are no more.
    fn advance(&mut self) -> Option<()> {
        let height = u32::from(self.sensor.camera().size().height);
        if let Some(buffer) = self.buffer.take() {
            self.sensor.next_row(buffer)?;
            self.filler.end_row(buffer);
        } else if self.row < height {
            self.sensor.skip_row()?;
        }
        if self.row + 1 == height {
            self.filler.end_frame();
        }
        self.row = (self.row + 1) % self.period;
        if self.row < height {
            self.sensor.has_rows().then_some(())?;
            self.buffer = self.filler.begin_row();
        }
        Some(())
    }
}

fn on_timer() {
    critical_section::with(|section| {
        RUNNING.borrow_ref_mut(section).take_if(|running| running.advance().is_none());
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
