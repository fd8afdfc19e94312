//! Keeps the rows that features need, and gathers the samples' vectors in blocks.

use super::View;
use super::lattice::{Axis, Lattice};
use super::run::{History, Run};
use super::{BLOCK, FeatureSet, PairLane, gabor};
use crate::base::memory::{Buffer, assert_room};
use crate::base::part::Part;
use crate::base::slices::{Slice, divisor};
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
    colour: bool,
    lattice: Lattice,
    reach: usize,
    /// Entries in a row of the history.
    width: usize,
    /// The most rows of samples that can be waiting for the rows below them.
    waiting_rows: usize,
    layout: Layout,
    progress: Progress,
}

#[derive(Clone, Copy, Debug)]
struct Layout {
    columns: Buffer<u16>,
    levels: Buffer<u8>,
    ring: Buffer<u16>,
    waiting: Buffer<u8>,
    ranges: Buffer<[u8; 2]>,
    block: Buffer<PairLane>,
    scratch: Buffer<u64>,
}

struct Slices<'w> {
    /// The sampled columns.
    columns: &'w mut [u16],
    /// The brightness of the latest row, with its margins.
    levels: &'w mut [u8],
    /// The history: the last few rows, as the feature set keeps them.
    ring: &'w mut [u16],
    /// The pixels of samples whose lower neighbours have yet to come.
    waiting: &'w mut [u8],
    /// The darkest and the brightest sample of each cell.
    ranges: &'w mut [[u8; 2]],
    /// A block for each cell across a sensor's row.
    block: &'w mut [PairLane],
    scratch: &'w mut [u64],
}

#[derive(Clone, Copy, Debug)]
struct Progress {
    rows_received: usize,
    /// Rows in the history so far, the top margin included.
    rows_remembered: usize,
    sample_rows_seen: usize,
    sample_rows_described: usize,
}

impl Progress {
    const START: Self = Self {
        rows_received: 0,
        rows_remembered: 0,
        sample_rows_seen: 0,
        sample_rows_described: 0,
    };
}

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
        let waiting_rows = lattice.rows.most_within(reach + 1);
        let layout = Layout {
            columns: Buffer::new(lattice.columns.count),
            levels: Buffer::new(padded),
            ring: Buffer::new(width * history_depth(reach)),
            waiting: Buffer::new(waiting_rows * lattice.columns.count * view.channels()),
            ranges: Buffer::new(cells.area()),
            block: Buffer::new(lattice.columns.cells * view.feature_count().div_ceil(2)),
            scratch: Buffer::new(view.features.scratch_words()),
        };
        Self {
            features: view.features,
            colour: view.colour,
            lattice,
            reach,
            width,
            waiting_rows,
            layout,
            progress: Progress::START,
        }
    }

    /// The memory that this stage needs.
    pub const fn words(&self) -> usize {
        let Layout { columns, levels, ring, waiting, ranges, block, scratch } = self.layout;
        columns.words()
            + levels.words()
            + ring.words()
            + waiting.words()
            + ranges.words()
            + block.words()
            + scratch.words()
    }

    /// The number of cells that are under way at one time.
    pub const fn slots(&self) -> usize {
        if Part::Grid.is_built() { self.lattice.columns.cells } else { 1 }
    }

    /// Gets ready for a new frame.
    pub fn restart(&mut self) {
        self.progress = Progress::START;
    }

    /// Takes the frame's next row. `sink` gets each block that this completes.
    /// The row must be one of the view's.
    ///
    /// # Panics
    ///
    /// If `memory` has fewer than [`words`](Self::words) words.
    pub fn push_row(&mut self, memory: &mut [u64], pixels: Row, sink: &mut dyn FnMut(&Block)) {
        assert_room("memory", memory, self.words());
        self.extract(memory, pixels, sink);
    }

    /// [`push_row`](Self::push_row), for memory that is known to be large enough.
    pub(crate) fn extract(
        &mut self,
        mut memory: &mut [u64],
        pixels: Row,
        sink: &mut dyn FnMut(&Block),
    ) {
        let mut buffers = Slices {
            columns: self.layout.columns.take(&mut memory),
            levels: self.layout.levels.take(&mut memory),
            ring: self.layout.ring.take(&mut memory),
            waiting: self.layout.waiting.take(&mut memory),
            ranges: self.layout.ranges.take(&mut memory),
            block: self.layout.block.take(&mut memory),
            scratch: self.layout.scratch.take(&mut memory),
        };
        let row = self.progress.rows_received;
        self.progress.rows_received += 1;
        if row == 0 {
            self.prepare(&mut buffers);
        }
        self.measure_brightness(pixels, buffers.levels);
        if self.is_next(self.progress.sample_rows_seen, row) {
            self.keep_samples(pixels, &mut buffers);
        }

        let is_last = row + 1 == self.lattice.rows.len;
        for _ in 0..if row == 0 || is_last { self.reach + 1 } else { 1 } {
            self.remember(&mut buffers);
            // A row's features are due once the history reaches far enough below it.
            if let Some(due) = self.progress.rows_remembered.checked_sub(2 * self.reach + 1)
                && self.is_next(self.progress.sample_rows_described, due)
            {
                self.describe(due, &mut buffers, sink);
            }
        }
    }

    fn channels(&self) -> usize {
        if Part::Colour.is_built() && self.colour { 3 } else { 1 }
    }

    #[inline(never)]
    fn is_next(&self, sample_row: usize, row: usize) -> bool {
        sample_row < self.lattice.rows.count && self.lattice.rows.position(sample_row) == row
    }

    fn prepare(&self, buffers: &mut Slices) {
        for (index, column) in buffers.columns.iter_mut().enumerate() {
            *column = self.lattice.columns.position(index) as u16;
        }
        // Wavelets filter, and then drop, some columns past the margin: these must not overflow.
        let used = if self.features.has_boxes() { self.width } else { buffers.ring.len() };
        buffers.ring.part_mut(..used).fill(0);
        buffers.scratch.fill(0);
        buffers.ranges.fill([u8::MAX, 0]);
    }

    fn measure_brightness(&self, pixels: Row, levels: &mut [u8]) {
        let (left, rest) = levels.cut_mut(self.reach + 1);
        let (middle, right) = rest.cut_mut(self.lattice.columns.len);
        pixels.brightness(middle);
        left.fill(middle.at(0));
        right.fill(middle.at(middle.len() - 1));
    }

    /// Where the pixels of a row of samples wait.
    fn waiting_slot(&self, sample_row: usize) -> core::ops::Range<usize> {
        let len = self.lattice.columns.count * self.channels();
        let start = sample_row % divisor(self.waiting_rows) * len;
        start..start + len
    }

    #[inline(never)]
    fn keep_samples(&mut self, pixels: Row, buffers: &mut Slices) {
        let kept = buffers.waiting.part_mut(self.waiting_slot(self.progress.sample_rows_seen));
        pixels.copy_columns(buffers.columns, kept);
        let row = self.progress.sample_rows_seen / divisor(self.lattice.rows.per_cell());
        self.progress.sample_rows_seen += 1;

        let levels = buffers.levels.part(self.reach + 1..);
        let cell_columns = self.lattice.columns.per_cell();
        for slot in 0..self.slots() {
            let columns = buffers.columns.part(slot * cell_columns..(slot + 1) * cell_columns);
            let cell = self.lattice.upright_cell(slot, row);
            let [mut darkest, mut brightest] = buffers.ranges.at(cell);
            for level in columns.iter().map(|&column| levels.at(column.into())) {
                darkest = darkest.min(level);
                brightest = brightest.max(level);
            }
            buffers.ranges.put(cell, [darkest, brightest]);
        }
    }

    /// Adds the latest row to the history. The ring's row 0 starts as the empty row above the
    /// summed-area table, so the frame's row `n` is the ring's row `n + 1`.
    fn remember(&mut self, buffers: &mut Slices) {
        let above = self.progress.rows_remembered % divisor(history_depth(self.reach));
        let (front, back) = buffers.ring.cut_mut((above + 1) * self.width);
        let (earlier, above) = front.cut_mut(above * self.width);
        let row = if back.is_empty() { earlier } else { back };
        self.features.remember(buffers.levels, above, row.part_mut(..self.width));
        self.progress.rows_remembered += 1;
    }

    #[inline(never)]
    fn describe(&mut self, row: usize, buffers: &mut Slices, sink: &mut dyn FnMut(&Block)) {
        let history = History {
            ring: buffers.ring,
            width: self.width,
            depth: history_depth(self.reach),
            centre: (row + self.reach + 1) % divisor(history_depth(self.reach)),
        };
        let Lattice { columns, rows, .. } = &self.lattice;
        let sample_row = self.progress.sample_rows_described;
        let cell_columns = columns.per_cell();
        let cell_rows = divisor(rows.per_cell());
        let mut columns = &*buffers.columns;
        let mut pixels = buffers.waiting.part(self.waiting_slot(sample_row));
        self.progress.sample_rows_described += 1;
        let pairs = buffers.block.len() / divisor(self.slots());
        for slot in 0..self.slots() {
            let block = buffers.block.part_mut(slot * pairs..(slot + 1) * pairs);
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
                    colour: self.colour,
                    block,
                    start,
                };
                (run.columns, columns) = columns.cut(count);
                (run.pixels, pixels) = pixels.cut(count * self.channels());
                self.features.describe(history, buffers.scratch, &mut run);
                done += count;
                let is_last = done == cell_columns * cell_rows;
                if is_last || start + count == BLOCK {
                    let cell = self.lattice.upright_cell(slot, sample_row / cell_rows);
                    let [darkest, brightest] = buffers.ranges.at(cell);
                    let contrast = u16::from(brightest.saturating_sub(darkest)) + 1;
                    sink(&Block {
                        pairs: block,
                        count: start + count,
                        index,
                        is_last,
                        cell,
                        slot,
                        contrast,
                    });
                }
            }
        }
    }
}
