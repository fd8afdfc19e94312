//! NumPy's `.npy` arrays, read in place.

use std::path::Path;

use covarium_cluster::Rows;
use filebuffer::FileBuffer;
use npyz::{DType, NpyHeader, Order};

use super::options::Origin;
use crate::base::error::TableError;
use crate::base::limits::MAX_COLUMNS;
use crate::io::input;

/// The origin is taken from this many rows, spread over the array.
const ORIGIN_ROWS: usize = 63;

/// A mapped array. Its first axis is the rows, and any others together are the columns, in the
/// order of NumPy's `reshape(len(array), -1)`.
pub struct Array {
    file: FileBuffer,
    data_start: usize,
    count: usize,
    element: Element,
    /// Bytes from the start of one row to the start of the next.
    row_step: usize,
    /// Bytes from the start of a row to each of its values.
    column_offsets: Vec<usize>,
    /// What is subtracted from each column.
    pub origin: Vec<f32>,
    /// Whether a row's values lie side by side, and have no origin to be subtracted.
    is_plain: bool,
    is_little_endian_f32: bool,
}

/// How to read an array's type of number. Whole rows have functions of their own, so that the
/// conversion is inlined into their loops.
struct Element {
    size: usize,
    read_one: fn(bytes: &[u8]) -> f64,
    read_plain_row: fn(bytes: &[u8], values: &mut [f32]),
    read_row: ReadRow,
}

/// Reads the value at each offset, less its column's origin.
type ReadRow = fn(bytes: &[u8], offsets: &[usize], origin: &[f32], values: &mut [f32]);

/// The [`Element`] for a type's name, such as `<f8`, from a list of codes and their Rust types.
macro_rules! element {
    ($name:expr, $($code:literal => $number:ty),*) => {
        match $name.split_at_checked(1) {
            $(Some((">", $code)) => Some(element!($number, from_be_bytes)),
            Some((_, $code)) => Some(element!($number, from_le_bytes)),)*
            _ => None,
        }
    };
    ($number:ty, $from_bytes:ident) => {{
        fn read_one(bytes: &[u8]) -> f64 {
            bytes.first_chunk().map_or(f64::NAN, |&bytes| <$number>::$from_bytes(bytes) as f64)
        }
        Element {
            size: size_of::<$number>(),
            read_one,
            read_plain_row: |bytes, values| {
                for (value, &bytes) in values.iter_mut().zip(bytes.as_chunks().0) {
                    *value = <$number>::$from_bytes(bytes) as f32;
                }
            },
            read_row: |bytes, offsets, origin, values| {
                for ((value, &offset), &origin) in values.iter_mut().zip(offsets).zip(origin) {
                    *value = (read_one(&bytes[offset..]) - f64::from(origin)) as f32;
                }
            },
        }
    }};
}

/// Whether a file starts as an array does. The name counts too, so that a damaged array is
/// reported as one.
pub fn is_array(path: &Path) -> bool {
    let has_magic = || input::signature(path).is_ok_and(|start| start.starts_with(b"\x93NUMPY"));
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
        || (path.is_file() && has_magic())
}

impl Array {
    pub fn open(path: &Path, origin: &Origin) -> Result<Self, TableError> {
        let file = FileBuffer::open(path)?;
        let mut data = &file[..];
        let header = NpyHeader::from_reader(&mut data).map_err(TableError::NotAnArray)?;
        let type_name = match header.dtype() {
            DType::Plain(plain) => plain.to_string(),
            _ => "structured".into(),
        };
        let element = element!(type_name, "f4" => f32, "f8" => f64, "b1" => u8, "u1" => u8, "u2" => u16, "u4" => u32, "u8" => u64, "i1" => i8, "i2" => i16, "i4" => i32, "i8" => i64)
            .ok_or_else(|| TableError::ArrayType(type_name.clone()))?;

        let shape = Vec::from_iter(header.shape().iter().map(|&length| length as usize));
        let (&count, column_axes) = shape.split_first().ok_or(TableError::EmptyArray)?;
        let width = column_axes.iter().copied().fold(1, usize::saturating_mul);
        let needed = count.saturating_mul(width).saturating_mul(element.size);
        if count == 0 || width == 0 {
            return Err(TableError::EmptyArray);
        } else if width > MAX_COLUMNS {
            return Err(TableError::TooManyColumns);
        } else if data.len() < needed {
            return Err(TableError::ArrayCutShort { needed, found: data.len() });
        }

        let is_c_order = header.order() == Order::C;
        let mut array = Self {
            data_start: file.len() - data.len(),
            count,
            row_step: if is_c_order { width * element.size } else { element.size },
            column_offsets: if is_c_order {
                (0..width).map(|column| column * element.size).collect()
            } else {
                fortran_offsets(column_axes, count * element.size)
            },
            origin: Vec::new(),
            is_plain: false,
            is_little_endian_f32: type_name == "<f4",
            element,
            file,
        };
        // An array of `f32` has no digits left to lose, and is fastest when used as it lies.
        let is_rounded_already = type_name.ends_with("f4") && *origin == Origin::NearData;
        let origin = if is_rounded_already { &Origin::Zero } else { origin };
        array.origin = origin.of_columns(width, |column| {
            let rows = (0..count).step_by(count.div_ceil(ORIGIN_ROWS));
            rows.map(|row| array.value(row, column)).collect()
        });
        array.is_plain = is_c_order && array.origin.iter().all(|&origin| origin == 0.0);
        Ok(array)
    }

    /// One true value.
    pub fn value(&self, row: usize, column: usize) -> f64 {
        (self.element.read_one)(&self.bytes_from(row)[self.column_offsets[column]..])
    }

    fn bytes_from(&self, row: usize) -> &[u8] {
        &self.file[self.data_start + row * self.row_step..]
    }
}

/// Each column's offset in a Fortran-order array. In the file the first of `axes` changes fastest,
/// by `step` bytes, whereas from column to column the last one does.
fn fortran_offsets(axes: &[usize], mut step: usize) -> Vec<usize> {
    let mut offsets = vec![0];
    for &length in axes {
        let along_axis = |&start: &usize| (0..length).map(move |index| start + index * step);
        offsets = offsets.iter().flat_map(along_axis).collect();
        step *= length;
    }
    offsets
}

impl Rows for Array {
    fn count(&self) -> usize {
        self.count
    }

    fn width(&self) -> usize {
        self.column_offsets.len()
    }

    fn read(&self, rows: &[usize], values: &mut [f32]) {
        for (&row, values) in rows.iter().zip(values.chunks_exact_mut(self.width())) {
            let bytes = self.bytes_from(row);
            if self.is_plain {
                (self.element.read_plain_row)(bytes, values);
            } else {
                (self.element.read_row)(bytes, &self.column_offsets, &self.origin, values);
            }
        }
    }

    fn stored(&self) -> Option<&[f32]> {
        let is_usable = self.is_plain && self.is_little_endian_f32;
        let bytes = is_usable.then(|| &self.bytes_from(0)[..self.count * self.row_step])?;
        bytemuck::try_cast_slice(bytes).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fortran_columns_come_in_c_order() {
        assert_eq!(fortran_offsets(&[], 8), [0]);
        assert_eq!(fortran_offsets(&[2, 3], 10), [0, 20, 40, 10, 30, 50]);
        assert_eq!(fortran_offsets(&[2, 2, 2], 1), [0, 4, 2, 6, 1, 5, 3, 7]);
    }
}
