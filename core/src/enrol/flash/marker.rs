//! The marker that says a half is whole, and what two markers say of the store.

use crate::enrol::MAGIC;

/// Generations from this one on promise that every finished save wrote both halves. Format 1 also
/// allows a save to write one half only, under a lower generation.
const FIRST_MIRRORED: u32 = 1 << 31;

/// One of the two halves of the region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    First,
    Second,
}

impl Half {
    fn other(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
        }
    }
}

/// The start of a half, which is written after the rest of it.
///
/// Each number is stored with its complement. Writing only clears bits and erasing only sets them,
/// so a marker that either has left half done is not valid. Nor, but for one chance in 2^96, is noise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marker {
    /// Counts the halves that have been written.
    pub generation: u32,
    /// Identifies the size of a half and of a unit.
    pub layout: u32,
}

type Words = [[u8; 4]; 5];
const MARKER_BYTES: usize = size_of::<Words>();

impl Marker {
    /// The marker that `unit` starts with, if it is valid.
    pub fn parse(unit: &[u8]) -> Option<Self> {
        let bytes = *unit.first_chunk::<MARKER_BYTES>()?;
        let [generation, _, layout, ..]: Words = bytemuck::must_cast(bytes);
        let marker =
            Self { generation: u32::from_le_bytes(generation), layout: u32::from_le_bytes(layout) };
        (marker.to_bytes() == bytes).then_some(marker)
    }

    pub fn to_bytes(self) -> [u8; MARKER_BYTES] {
        let Self { generation, layout } = self;
        bytemuck::must_cast([generation, !generation, layout, !layout, MAGIC].map(u32::to_le_bytes))
    }

    /// Whether this half is at least as new as the last finished save, whatever the other holds.
    pub fn is_mirrored(self) -> bool {
        self.generation >= FIRST_MIRRORED
    }
}

/// What reading both markers found.
pub struct Survey<E> {
    /// The valid marker with the higher generation.
    newest: Option<(Half, Marker)>,
    /// A half whose marker could not be read, with the driver's error.
    pub unreadable: Option<(Half, E)>,
    /// Whether a marker was written for another layout. The newest half may then lie elsewhere.
    pub is_resized: bool,
}

impl<E> Survey<E> {
    /// Calls `read` once for each half. `layout` is what a marker of this region must say.
    pub fn new(layout: u32, mut read: impl FnMut(Half) -> Result<Option<Marker>, E>) -> Self {
        let mut survey = Self { newest: None, unreadable: None, is_resized: false };
        for half in [Half::First, Half::Second] {
            match read(half) {
                Ok(Some(marker)) => {
                    survey.is_resized |= marker.layout != layout;
                    if survey.newest.is_none_or(|(_, best)| best.generation < marker.generation) {
                        survey.newest = Some((half, marker));
                    }
                }
                Ok(None) => {}
                Err(error) => survey.unreadable = Some((half, error)),
            }
        }
        survey
    }

    /// The half that counts. There is none if no marker is valid, or if an unreadable half may hold
    /// a later finished save.
    pub fn current(&self) -> Option<(Half, Marker)> {
        self.newest.filter(|(_, marker)| marker.is_mirrored() || self.unreadable.is_none())
    }

    /// The order in which to rewrite the halves, with their new generations. The half that counts,
    /// or that may, goes last, so that a power cut cannot uncover an older one.
    pub fn next_writes(&self) -> [(Half, u32); 2] {
        let last = match (self.current(), &self.unreadable) {
            (Some((half, _)), _) | (None, &Some((half, _))) => half,
            (None, None) => Half::Second,
        };
        let newest = self.newest.map_or(0, |(_, marker)| marker.generation);
        let generation = newest.saturating_add(1).max(FIRST_MIRRORED);
        [(last.other(), generation), (last, generation.saturating_add(1))]
    }
}

#[cfg(test)]
mod tests {
    use super::Half::{First, Second};
    use super::*;

    const LAYOUT: u32 = 1024;
    const BLANK: Reading = Ok(None);
    const UNREADABLE: Reading = Err(());

    type Reading = Result<Option<Marker>, ()>;

    fn valid(generation: u32) -> Reading {
        Ok(Some(Marker { generation, layout: LAYOUT }))
    }

    #[test]
    fn a_marker_has_the_bytes_of_format_1_and_no_bit_of_them_may_change() {
        let marker = Marker { generation: 1, layout: LAYOUT };
        let bytes = *b"\x01\0\0\0\xFE\xFF\xFF\xFF\0\x04\0\0\xFF\xFB\xFF\xFFCOVE";
        assert_eq!(marker.to_bytes(), bytes);
        assert_eq!(Marker::parse(&bytes), Some(marker));
        for bit in 0..8 * MARKER_BYTES {
            let mut torn = bytes;
            torn[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(Marker::parse(&torn), None);
        }
    }

    #[test]
    fn the_half_that_counts_or_may_count_is_rewritten_last() {
        let mirrored = FIRST_MIRRORED + 4;
        for (readings, current, last, first_generation) in [
            ([BLANK, BLANK], None, Second, FIRST_MIRRORED),
            ([valid(8), valid(7)], Some(First), First, FIRST_MIRRORED),
            ([valid(7), valid(mirrored)], Some(Second), Second, mirrored + 1),
            ([valid(mirrored), UNREADABLE], Some(First), First, mirrored + 1),
            ([valid(7), UNREADABLE], None, Second, FIRST_MIRRORED),
            ([UNREADABLE, BLANK], None, First, FIRST_MIRRORED),
            ([UNREADABLE, UNREADABLE], None, Second, FIRST_MIRRORED),
        ] {
            let survey = Survey::new(LAYOUT, |half| readings[half as usize]);
            assert_eq!(survey.current().map(|(half, _)| half), current, "{readings:?}");
            let writes = [(last.other(), first_generation), (last, first_generation + 1)];
            assert_eq!(survey.next_writes(), writes, "{readings:?}");
        }
    }
}
