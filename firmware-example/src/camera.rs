//! A camera for QEMU. It delivers a row at a time into one buffer, as DMA would, from the host's
//! file `frames.bin`: four 16-bit words (the index in `PixelFormat::ALL`, the width, the height and
//! the number of frames), then the frames.

use covarium_core::{Camera, PixelFormat};
use semihosting::fs::File;
use semihosting::io::{self, Read, Seek, SeekFrom};

/// The longest row, in bytes.
pub const MAX_ROW_BYTES: usize = if cfg!(board = "microbit") { 320 } else { 4096 };

/// An image sensor that delivers each row when it is asked to.
pub struct Sensor {
    frames: File,
    camera: Camera,
    rows_left: u32,
}

impl Sensor {
    /// Opens the file of frames, and reads their format and size.
    pub fn start() -> io::Result<Self> {
        let mut frames = File::open(c"frames.bin")?;
        let mut header = [[0; 2]; 4];
        frames.read_exact(header.as_flattened_mut())?;
        let [format, width, height, frame_count] = header.map(u16::from_le_bytes);
        let format = PixelFormat::ALL.get(usize::from(format)).ok_or(io::ErrorKind::InvalidData)?;
        let camera = Camera::new(*format, width, height);
        if camera.row_bytes() > MAX_ROW_BYTES {
            Err(io::ErrorKind::InvalidData.into())
        } else {
            Ok(Self { frames, camera, rows_left: u32::from(frame_count) * u32::from(height) })
        }
    }

    /// The format and the size of the sensor's frames.
    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// Calls `on_row` with each row of the next frame. The program ends when the sensor stops.
    pub fn capture(&mut self, mut on_row: impl FnMut(&[u8])) {
        let mut dma_buffer = [0; MAX_ROW_BYTES];
        for _ in 0..self.camera.size().height {
            let row = self.next_row(&mut dma_buffer);
            on_row(row.unwrap_or_else(|| semihosting::process::exit(0)));
        }
    }

    /// Reads the next row into `buffer`. Returns `None` once the sensor has stopped.
    pub fn next_row<'b>(&mut self, buffer: &'b mut [u8]) -> Option<&'b [u8]> {
        let row = buffer.get_mut(..self.camera.row_bytes())?;
        self.rows_left = self.rows_left.checked_sub(1)?;
        self.frames.read_exact(row).ok()?;
        Some(row)
    }

    /// Discards the next row. Returns `None` once the sensor has stopped.
    pub fn skip_row(&mut self) -> Option<()> {
        self.rows_left = self.rows_left.checked_sub(1)?;
        let row_bytes = self.camera.row_bytes() as i64;
        let bytes_left = i64::from(self.rows_left) * row_bytes;
        self.frames.seek(SeekFrom::End(-bytes_left)).ok().map(drop)
    }

    /// Whether the sensor has more rows to deliver.
    pub fn has_rows(&self) -> bool {
        self.rows_left > 0
    }
}
