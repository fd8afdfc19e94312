//! The marker that says a half is whole, and what two markers say of the store.

use super::MAGIC;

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
    fn is_mirrored(self) -> bool {
        self.generation >= FIRST_MIRRORED
    }
}

/// What reading both markers found.
#[derive(Clone, Copy)]
pub struct Survey {
    /// The valid marker with the higher generation, and the other valid marker.
    newer: Option<(Half, Marker)>,
    older: Option<(Half, Marker)>,
    /// A half whose marker could not be read.
    unreadable: Option<Half>,
    /// Whether a marker was written for another layout. The newest half may then lie elsewhere.
    pub is_resized: bool,
}

impl Survey {
    /// Calls `read` once for each half, and also returns its last error, if there was one. `layout`
    /// is what a marker of this region must say.
    pub fn new<E>(
        layout: u32,
        mut read: impl FnMut(Half) -> Result<Option<Marker>, E>,
    ) -> (Self, Option<E>) {
        let mut survey = Self { newer: None, older: None, unreadable: None, is_resized: false };
        let mut read_error = None;
        for half in [Half::First, Half::Second] {
            match read(half) {
                Ok(Some(marker)) => {
                    survey.is_resized |= marker.layout != layout;
                    survey.older = Some((half, marker));
                    if survey.newer.is_none_or(|(_, newer)| newer.generation < marker.generation) {
                        core::mem::swap(&mut survey.newer, &mut survey.older);
                    }
                }
                Ok(None) => {}
                Err(error) => {
                    survey.unreadable = Some(half);
                    read_error = Some(error);
                }
            }
        }
        (survey, read_error)
    }

    /// The halves that are no older than the last finished save, newer first. The first of them
    /// whose body is whole counts.
    pub fn candidates(&self) -> [Option<Half>; 2] {
        let newer =
            self.newer.filter(|(_, marker)| marker.is_mirrored() || self.unreadable.is_none());
        let older = self.older.filter(|(_, marker)| marker.is_mirrored());
        [newer, older].map(|candidate| candidate.map(|(half, _)| half))
    }

    /// Whether a blank body means no classes, as it does where saves wrote one half each. It does
    /// not if a torn erase can have blanked it, with the classes in the other half.
    pub fn allows_blank_body(&self) -> bool {
        let is_alone = self.older.is_none() && self.unreadable.is_none();
        is_alone || self.newer.is_some_and(|(_, marker)| !marker.is_mirrored())
    }

    /// The order in which to rewrite the halves, with their new generations. The half that counts,
    /// or else the one most likely to, goes last, so that a power cut cannot uncover an older one.
    pub fn next_writes(&self, counting: Option<Half>) -> [(Half, u32); 2] {
        let newer = self.newer.map(|(half, _)| half);
        let last = counting.or(self.unreadable).or(newer).unwrap_or(Half::Second);
        let latest = self.newer.map_or(0, |(_, marker)| marker.generation);
        let generation = latest.saturating_add(1).max(FIRST_MIRRORED);
        [(last.other(), generation), (last, generation.saturating_add(1))]
    }
}

#[cfg(test)]
mod tests {
    use super::Half::{First, Second};
    use super::*;

    const LAYOUT: u32 = 1024;
    const MIRRORED: u32 = FIRST_MIRRORED + 4;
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

    fn survey(readings: [Reading; 2]) -> Survey {
        Survey::new(LAYOUT, |half| readings[half as usize]).0
    }

    #[test]
    fn a_half_that_may_be_older_than_a_finished_save_is_no_candidate() {
        for (readings, candidates) in [
            ([BLANK, BLANK], [None, None]),
            ([valid(8), valid(7)], [Some(First), None]),
            ([valid(7), valid(MIRRORED)], [Some(Second), None]),
            ([valid(MIRRORED), valid(MIRRORED + 1)], [Some(Second), Some(First)]),
            ([valid(MIRRORED), UNREADABLE], [Some(First), None]),
            ([valid(7), UNREADABLE], [None, None]),
        ] {
            assert_eq!(survey(readings).candidates(), candidates, "{readings:?}");
        }
    }

    #[test]
    fn the_half_that_counts_or_may_count_is_rewritten_last() {
        for (readings, counting, last, generation) in [
            ([BLANK, BLANK], None, Second, FIRST_MIRRORED),
            ([valid(8), valid(7)], None, First, FIRST_MIRRORED),
            ([valid(MIRRORED), valid(MIRRORED + 1)], Some(First), First, MIRRORED + 2),
            ([valid(MIRRORED), UNREADABLE], Some(First), First, MIRRORED + 1),
            ([valid(7), UNREADABLE], None, Second, FIRST_MIRRORED),
            ([UNREADABLE, BLANK], None, First, FIRST_MIRRORED),
        ] {
            let writes = [(last.other(), generation), (last, generation + 1)];
            assert_eq!(survey(readings).next_writes(counting), writes, "{readings:?}");
        }
    }
}
