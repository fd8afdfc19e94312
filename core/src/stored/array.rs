//! Arrays that are read where they lie in the model's bytes.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::base::slices::{Slice, certain};
use crate::kernels::bytewise;

/// A number at any address.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Unaligned<T>(T);

impl<T: Pod> Unaligned<T> {
    #[inline(always)]
    fn get(&self) -> T {
        bytewise::read(self).0
    }
}

/// Little-endian numbers at any alignment, stored as a postcard byte string.
///
/// ```
/// use covarium_core::model::Array;
///
/// let gains = Array::new(&[256i16, 512]);
/// assert!(gains.iter().eq([256, 512]));
/// ```
#[derive(Clone, Copy)]
pub struct Array<'a, T>(&'a [Unaligned<T>]);

impl<'a, T: Pod> Array<'a, T> {
    /// Borrows `values`.
    pub fn new(values: &'a [T]) -> Self {
        Self(bytemuck::cast_slice(values))
    }

    /// The number of values.
    pub const fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether the array has no values.
    pub const fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The values, in order.
    pub fn iter(
        &self,
    ) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator + Clone + use<'a, T> {
        self.0.iter().map(Unaligned::get)
    }

    pub(crate) fn at(&self, index: usize) -> T
    where
        T: Default,
    {
        certain(self.0.get(index).map(Unaligned::get))
    }

    /// Row `index` of a table with rows of `len` values.
    pub(crate) fn row(&self, index: usize, len: usize) -> Self {
        Self(self.0.part(index * len..(index + 1) * len))
    }

    pub(crate) fn bytes(&self) -> &'a [u8] {
        bytemuck::cast_slice(self.0)
    }
}

impl<T: Pod> core::fmt::Debug for Array<'_, T> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "[{}; {}]", core::any::type_name::<T>(), self.len())
    }
}

impl<T: Pod> Serialize for Array<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.bytes())
    }
}

impl<'de: 'a, 'a, T: Pod> Deserialize<'de> for Array<'a, T> {
    #[inline(never)]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = <&[u8]>::deserialize(deserializer)?;
        bytemuck::try_cast_slice(bytes).map(Self).map_err(|_| de::Error::custom("a partial number"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_little_endian_and_whole() {
        let array: Array<i16> = postcard::from_bytes(&[4, 0x01, 0x02, 0xFF, 0xFF]).unwrap();
        assert!(array.iter().eq([0x0201, -1]));
        assert!(array.row(1, 1).iter().eq([-1]));
        assert!(postcard::from_bytes::<Array<i16>>(&[3, 1, 2, 3]).is_err());
    }
}
