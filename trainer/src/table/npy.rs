//! NumPy's `.npy` arrays, read in place.

use std::path::Path;

use covarium_cluster::Rows;
use filebuffer::FileBuffer;
use npyz::{DType, NpyHeader, Order};

use crate::input;
use crate::limits::MAX_COLUMNS;

/// Writes the numbers that start every `step` bytes.
type Convert = fn(bytes: &[u8], step: usize, values: &mut [f32]);

/// The first axis is the rows, and any others together the columns.
pub struct Array {
    file: FileBuffer,
    start: usize,
    count: usize,
    width: usize,
    /// Bytes from one row to the next, and from one column to the next.
    steps: (usize, usize),
    convert: Convert,
    is_native: bool,
}

/// By its contents or, so that a damaged one is explained as such, by its name.
pub fn is_array(path: &Path) -> bool {
    let has_magic = || input::signature(path).is_ok_and(|start| start.starts_with(b"\x93NUMPY"));
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case("npy"))
        || (path.is_file() && has_magic())
}

macro_rules! converter {
    ($name:expr, $($code:literal => $number:ty),*) => {
        match $name.split_at_checked(1) {
            $(Some((">", $code)) => Some((size_of::<$number>(), converter!($number, from_be_bytes))),
            Some((_, $code)) => Some((size_of::<$number>(), converter!($number, from_le_bytes))),)*
            _ => None,
        }
    };
    ($number:ty, $from:ident) => {
        (|bytes, step, values| {
            for (value, bytes) in values.iter_mut().zip(bytes.chunks(step)) {
                *value = bytes.first_chunk().map_or(f32::NAN, |&bytes| <$number>::$from(bytes) as f32);
            }
        }) as Convert
    };
}

impl Array {
    pub fn open(path: &Path) -> Result<Self, String> {
        let file = FileBuffer::open(path).map_err(|error| error.to_string())?;
        let mut data = &file[..];
        let header = NpyHeader::from_reader(&mut data)
            .map_err(|error| format!("this is not a NumPy array: {error}"))?;
        let name = if let DType::Plain(plain) = header.dtype() {
            plain.to_string()
        } else {
            "structured".into()
        };
        let (size, convert) = converter!(name, "f4" => f32, "f8" => f64, "b1" => u8, "u1" => u8, "u2" => u16, "u4" => u32, "u8" => u64, "i1" => i8, "i2" => i16, "i4" => i32, "i8" => i64)
            .ok_or_else(|| format!("its type is {name}; save it with .astype('float32')"))?;

        let (&count, columns) = header.shape().split_first().ok_or("it is a single number")?;
        let (count, width) = (
            count as usize,
            columns.iter().fold(1usize, |width, &len| width.saturating_mul(len as usize)),
        );
        let needed = count.saturating_mul(width).saturating_mul(size);
        if count == 0 || width == 0 {
            return Err("it is empty".into());
        } else if width > MAX_COLUMNS {
            return Err(format!("it has {width} columns, and the limit is {MAX_COLUMNS}"));
        } else if data.len() < needed {
            return Err(format!(
                "it is cut short: its shape needs {needed} bytes of data, and it has {}",
                data.len()
            ));
        }
        let is_by_rows = header.order() == Order::C;
        let steps = if is_by_rows { (width * size, size) } else { (size, count * size) };
        Ok(Self {
            start: file.len() - data.len(),
            count,
            width,
            steps,
            convert,
            is_native: is_by_rows && name == "<f4",
            file,
        })
    }
}

impl Rows for Array {
    fn count(&self) -> usize {
        self.count
    }

    fn width(&self) -> usize {
        self.width
    }

    fn read(&self, rows: &[usize], values: &mut [f32]) {
        let stored = self.stored();
        for (&row, values) in rows.iter().zip(values.chunks_exact_mut(self.width)) {
            match stored {
                Some(all) => values.copy_from_slice(&all[row * self.width..][..self.width]),
                None => (self.convert)(
                    &self.file[self.start + row * self.steps.0..],
                    self.steps.1,
                    values,
                ),
            }
        }
    }

    fn stored(&self) -> Option<&[f32]> {
        let bytes =
            self.is_native.then(|| &self.file[self.start..][..self.count * self.steps.0])?;
        bytemuck::try_cast_slice(bytes).ok()
    }
}
