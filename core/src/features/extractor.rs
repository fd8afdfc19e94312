//! Keeps the rows that features need, and gathers the samples' vectors in blocks.

use super::View;
use super::lattice::{Axis, Cursor, Lattice};
use super::run::{History, Run};
use super::waiting::{self, Waiting};
use super::{BLOCK, FeatureSet, JETS, PairLane, gabor};
use crate::base::memory::{Buffer, assert_room};
use crate::base::part::Part;
use crate::base::slices::{Slice, clear, divisor};
use crate::kernels::bytewise;
use crate::pixels::{Orientation, Row};

/// The feature vectors of some samples of one cell. Without a grid, the frame is the only cell.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    /// The features, two by two.
    pub pairs: &'a [PairLane],
    /// The number of samples: [`BLOCK`], or fewer in a cell's last block.
    pub count: usize,
    /// The number of blocks that the cell has had before this one.
    pub index: usize,
    /// Whether this is the cell's last block.
    pub is_last: bool,
    /// The cell, counted row after row of the upright frame.
    pub cell: usize,
    /// The cell's index among those that are under way at one time: one row of cells.
    pub slot: usize,
    /// Brightness range of the cell's samples, which is 1 if they are all alike. It is complete in
    /// the cell's last block.
    pub contrast: u16,
}

/// The feature stage by itself, for trainers. Firmware uses a `Pipeline`.
///
/// Every call of one frame takes the same `memory`, of at least [`words`](Self::words) words.
#[derive(Clone, Debug)]
pub struct Extractor {
    features: FeatureSet,
    lattice: Lattice,
    reach: usize,
    /// Entries in a row of the history.
    width: usize,
    layout: Layout,
    waiting: Waiting,
    rows_received: usize,
    /// Rows in the history so far, the top margin included.
    rows_remembered: usize,
    /// The next samples to be described.
    undescribed: Cursor,
}

/// The buffers in their order, which the [`Waiting`] samples follow.
#[derive(Clone, Copy, Debug)]
struct Layout {
    /// The brightness of the latest row, with its margins.
    levels: Buffer<u8>,
    /// The history: the last few rows, as the feature set keeps them.
    ring: Buffer<u16>,
    /// A block for each cell across a sensor's row.
    blocks: Buffer<PairLane>,
    wavelets: Buffer<u64>,
}

/// Takes each finished block, and the scratch that the extractor was lent.
pub(crate) type Sink<'a> = dyn FnMut(&Block, &mut [u64]) + 'a;

/// Rows in the history: a sample's own, `reach` on each side, and the one above those that a
/// summed-area table needs.
const fn history_depth(reach: usize) -> usize {
    2 * reach + 2
}

impl Extractor {
    /// An extractor for a [valid](View::is_valid) view, from a camera mounted as `orientation`
    /// says.
    #[inline(never)]
    pub const fn new(view: &View, orientation: Orientation) -> Self {
        let size = orientation.turn(view.size);
        let samples = orientation.turn(view.samples);
        let cells = orientation.turn(view.cells);
        let lattice = Lattice {
            columns: Axis {
                len: size.width as usize,
                count: samples.width as usize,
                cells: cells.width as usize,
                reversed: orientation.reverses_columns(),
            },
            rows: Axis {
                len: size.height as usize,
                count: samples.height as usize,
                cells: cells.height as usize,
                reversed: orientation.reverses_rows(),
            },
            transposed: orientation.transposes(),
        };
        let reach = view.features.reach();
        let has_wavelets = Part::Gabor.is_built() && view.features.wavelet_scales() > 0;
        // A summed-area table has one column more than it sums, and is built four columns at a
        // time.
        let padded = (lattice.columns.len + 2 * reach + 1).next_multiple_of(4);
        // Wavelets read whole groups of columns, and so may read past the margin.
        let width = padded + if has_wavelets { gabor::LANES } else { 0 };
        let layout = Layout {
            levels: Buffer::new(padded),
            ring: Buffer::new(width * history_depth(reach)),
            blocks: Buffer::new(lattice.columns.cells * view.feature_count().div_ceil(2)),
            wavelets: Buffer::new(view.features.wavelet_scratch().words()),
        };
        Self {
            features: view.features,
            lattice,
            reach,
            width,
            layout,
            waiting: Waiting::new(view, &lattice),
            rows_received: 0,
            rows_remembered: 0,
            undescribed: Cursor::NONE,
        }
    }

    /// The memory that this stage needs.
    pub const fn words(&self) -> usize {
        self.lasting_words() + JETS.words()
    }

    /// The part of that memory which must last from one row to the next.
    pub(crate) const fn lasting_words(&self) -> usize {
        let Layout { levels, ring, blocks, wavelets } = self.layout;
        levels.words() + ring.words() + blocks.words() + wavelets.words() + self.waiting.words()
    }

    /// The number of cells that are under way at one time.
    pub const fn slots(&self) -> usize {
        if Part::Grid.is_built() { self.lattice.columns.cells } else { 1 }
    }

    /// Gets ready for a new frame.
    pub fn restart(&mut self) {
        self.rows_received = 0;
    }

    /// Takes the frame's next row. `sink` gets each block that this completes.
    /// The row must be one of the view's.
    ///
    /// # Panics
    ///
    /// If `memory` has fewer than [`words`](Self::words) words.
    pub fn push_row(&mut self, memory: &mut [u64], pixels: Row, sink: &mut dyn FnMut(&Block)) {
        assert_room("memory", memory, self.words());
        let (memory, scratch) = memory.split_at_mut(self.lasting_words());
        self.extract(memory, scratch, pixels, &mut |block, _| sink(block));
    }

    /// [`push_row`](Self::push_row), for memory that is known to be large enough. The [`JETS`] at
    /// the start of `scratch` are overwritten, and `sink` may overwrite them again.
    pub(crate) fn extract(
        &mut self,
        mut memory: &mut [u64],
        scratch: &mut [u64],
        pixels: Row,
        sink: &mut Sink,
    ) {
        let row = self.rows_received;
        self.rows_received += 1;
        if row == 0 {
            self.start(memory);
        }
        let is_last = row + 1 == self.lattice.rows.len;
        let repeats = if row == 0 || is_last { self.reach + 1 } else { 1 };
        if !self.undescribed.is_before(row + 1 + self.reach) {
            // No filter reaches this row. Boxes are differences, and cancel whatever the table
            // holds in its place.
            self.rows_remembered += repeats;
            return;
        }
        let levels = self.layout.levels.take(&mut memory);
        let ring = self.layout.ring.take(&mut memory);
        let own_levels = self.measure_brightness(pixels, levels);
        let for_waiting = memory.cut_mut(self.words_before_waiting()).1;
        self.waiting.keep(&self.lattice, for_waiting, row, pixels, own_levels);

        for _ in 0..repeats {
            self.remember(levels, ring);
            // A row's features are due once the history reaches far enough below it.
            let end = self.rows_remembered.saturating_sub(2 * self.reach);
            if let Some(index) = self.undescribed.next_before(&self.lattice.rows, end) {
                self.describe(index, end - 1, ring, memory, scratch, sink);
            }
        }
    }

    /// The words from the end of the ring to the waiting samples.
    fn words_before_waiting(&self) -> usize {
        let of_wavelets = if Part::Gabor.is_built() { self.layout.wavelets.words() } else { 0 };
        self.layout.blocks.words() + of_wavelets
    }

    #[inline(never)]
    fn start(&mut self, memory: &mut [u64]) {
        // Wavelets filter, and then drop, some columns past the margin: these must not overflow.
        // Boxes need an empty row above the summed-area table.
        let (own, for_waiting) = memory.cut_mut(self.lasting_words() - self.waiting.words());
        clear(own);
        self.waiting.start(&self.lattice, for_waiting);
        self.rows_remembered = 0;
        self.undescribed = Cursor::new(&self.lattice.rows, 0);
    }

    /// Writes a row's brightness with its margins, and returns the part between those.
    fn measure_brightness<'l>(&self, pixels: Row, levels: &'l mut [u8]) -> &'l [u8] {
        let (left, rest) = levels.cut_mut(self.reach + 1);
        let (middle, right) = rest.cut_mut(self.lattice.columns.len);
        pixels.brightness(middle);
        if let [first, .., last] = *middle {
            // The margins are too short to be worth a call of `memset`.
            left.iter_mut().for_each(|level| bytewise::write(level, first));
            right.iter_mut().for_each(|level| bytewise::write(level, last));
        }
        middle
    }

    /// Adds the latest row to the history. The ring's row 0 starts as the empty row above the
    /// summed-area table, so the frame's row `n` is the ring's row `n + 1`.
    fn remember(&mut self, levels: &[u8], ring: &mut [u16]) {
        let above = self.rows_remembered % divisor(history_depth(self.reach));
        let (front, back) = ring.cut_mut((above + 1) * self.width);
        let (earlier, above) = front.cut_mut(above * self.width);
        let row = if back.is_empty() { earlier } else { back };
        self.features.remember(levels, above, row.part_mut(..self.width));
        self.rows_remembered += 1;
    }

    /// Describes row `sample_row` of the samples, which is row `row` of the frame.
    #[inline(never)]
    fn describe(
        &self,
        sample_row: usize,
        row: usize,
        ring: &[u16],
        mut memory: &mut [u64],
        scratch: &mut [u64],
        sink: &mut Sink,
    ) {
        let depth = history_depth(self.reach);
        let centre = (row + self.reach + 1) % divisor(depth);
        let history = History { ring, width: self.width, depth, centre };
        let blocks = self.layout.blocks.take(&mut memory);
        let wavelets = self.layout.wavelets.take(&mut memory);
        let samples = self.waiting.take(memory);
        let channels = self.waiting.channels();
        let mut columns = &*samples.columns;
        let slot_of =
            |ring_len, values| waiting::slot(ring_len, sample_row, values * columns.len());
        let mut pixels = samples.pixels.part(slot_of(samples.pixels.len(), channels));
        let mut surrounds = samples.surrounds.part(slot_of(samples.surrounds.len(), 1));

        let cell_columns = self.lattice.columns.per_cell();
        let cell_rows = divisor(self.lattice.rows.per_cell());
        let pairs = blocks.len() / divisor(self.slots());
        for slot in 0..self.slots() {
            let block = blocks.part_mut(slot * pairs..(slot + 1) * pairs);
            // These count the cell's samples, up to the start and up to the end of this row.
            let mut done = sample_row % cell_rows * cell_columns;
            let end = (sample_row % cell_rows + 1) * cell_columns;
            while done < end {
                let start = done % BLOCK;
                let index = done / BLOCK;
                let count = (end - done).min(BLOCK - start);
                let mut run = Run {
                    lattice: &self.lattice,
                    row,
                    columns,
                    pixels,
                    colour: channels > 1,
                    surrounds,
                    block,
                    start,
                };
                (run.columns, columns) = columns.cut(count);
                (run.pixels, pixels) = pixels.cut(count * channels);
                surrounds = surrounds.get(count..).unwrap_or_default();
                let has_wavelets = Part::Gabor.is_built() && !wavelets.is_empty();
                self.features.describe(
                    history,
                    if has_wavelets { wavelets } else { scratch },
                    &mut run,
                );
                done += count;
                let is_last = done == cell_columns * cell_rows;
                if is_last || start + count == BLOCK {
                    let cell = self.lattice.upright_cell(slot, sample_row / cell_rows);
                    let [darkest, brightest] = samples.ranges.at(cell);
                    let contrast = u16::from(brightest.saturating_sub(darkest)) + 1;
                    let count = start + count;
                    sink(
                        &Block { pairs: block, count, index, is_last, cell, slot, contrast },
                        scratch,
                    );
                }
            }
        }
    }
}
