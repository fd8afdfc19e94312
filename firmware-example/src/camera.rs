//! A camera for QEMU. It delivers a row at a time into one buffer, as DMA would, from the host's
//! file `frames.bin`: four 16-bit words (the format's number, width, height and the number of
//! frames), then the frames.

use covarium_core::{Camera, PixelFormat};
use semihosting::fs::File;
use semihosting::io::{self, Read, Seek, SeekFrom};

/// The longest row, in bytes.
pub const MAX_ROW: usize = if cfg!(board = "microbit") { 320 } else { 4096 };

pub struct Sensor {
    frames: File,
    camera: Camera,
    rows_left: u32,
}

impl Sensor {
    pub fn start() -> io::Result<Self> {
        let (mut frames, mut mode) = (File::open(c"frames.bin")?, [[0; 2]; 4]);
        frames.read_exact(mode.as_flattened_mut())?;
        let [format, width, height, count] = mode.map(u16::from_le_bytes);
        let format = PixelFormat::ALL.get(usize::from(format)).ok_or(io::ErrorKind::InvalidData)?;
        let camera = Camera::new(*format, width, height);
        if camera.row_bytes() > MAX_ROW {
            Err(io::ErrorKind::InvalidData.into())
        } else {
            Ok(Self { frames, camera, rows_left: u32::from(count) * u32::from(height) })
        }
    }

    /// What the sensor delivers.
    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// Passes on each row of the next frame. The program ends when the sensor stops.
    pub fn capture(&mut self, mut take: impl FnMut(&[u8])) {
        let mut dma_buffer = [0; MAX_ROW];
        for _ in 0..self.camera.size().height {
            take(self.next_row(&mut dma_buffer).unwrap_or_else(|| semihosting::process::exit(0)));
        }
    }

    /// Waits for the next row. `None` once the sensor has stopped.
    pub fn next_row<'b>(&mut self, buffer: &'b mut [u8]) -> Option<&'b [u8]> {
        let row = buffer.get_mut(..self.camera.row_bytes())?;
        self.rows_left = self.rows_left.checked_sub(1)?;
        self.frames.read_exact(row).ok()?;
        Some(row)
    }

    /// Lets a row go by.
    pub fn skip_row(&mut self) -> Option<()> {
        self.rows_left = self.rows_left.checked_sub(1)?;
        let length = self.camera.row_bytes() as i64;
        let after = i64::from(self.rows_left) * length;
        self.frames.seek(SeekFrom::End(-after)).ok().map(drop)
    }

    pub fn has_rows(&self) -> bool {
        self.rows_left > 0
    }
}
