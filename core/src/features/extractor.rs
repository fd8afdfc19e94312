//! Keeps the rows that features need, and gathers the samples' vectors in blocks.

use super::grid::{Axis, Grid};
use super::run::{History, Run};
use super::{BLOCK, FeatureSet, PairLane, gabor};
use crate::memory::Span;
use crate::pixels::Row;
use crate::slices::{Slice, divisor};
use crate::{Orientation, View};

/// This stage by itself, for trainers. Firmware uses a [`Pipeline`](crate::Pipeline).
///
/// Every call of one frame takes the same `memory`, of at least [`words`](Self::words) words.
#[derive(Clone, Debug)]
pub struct Extractor {
    features: FeatureSet,
    colour: bool,
    grid: Grid,
    reach: usize,
    /// The history's width and depth, and the number of rows of samples that can be waiting.
    width: usize,
    depth: usize,
    waiting_rows: usize,
    layout: Layout,
    progress: Progress,
}

#[derive(Clone, Copy, Debug)]
struct Layout {
    columns: Span<u16>,
    levels: Span<u8>,
    ring: Span<u16>,
    waiting: Span<u8>,
    block: Span<PairLane>,
    scratch: Span<u64>,
}

struct Buffers<'w> {
    /// The sampled columns.
    columns: &'w mut [u16],
    /// The brightness of the latest row, with its margins.
    levels: &'w mut [u8],
    ring: &'w mut [u16],
    /// The pixels of samples whose lower neighbours have yet to come.
    waiting: &'w mut [u8],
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
    in_block: usize,
    darkest: u8,
    brightest: u8,
}

impl Progress {
    const START: Self = Self {
        rows_received: 0,
        rows_remembered: 0,
        sample_rows_seen: 0,
        sample_rows_described: 0,
        in_block: 0,
        darkest: u8::MAX,
        brightest: 0,
    };
}

impl Extractor {
    /// For rows of a [valid](View::is_valid) view, from a camera mounted as `orientation` says.
    #[inline(never)]
    pub const fn new(view: &View, orientation: Orientation) -> Self {
        let (size, samples) = (orientation.turn(view.size), orientation.turn(view.samples));
        let grid = Grid {
            columns: Axis {
                len: size.width as usize,
                count: samples.width as usize,
                reversed: orientation.reverses_columns(),
            },
            rows: Axis {
                len: size.height as usize,
                count: samples.height as usize,
                reversed: orientation.reverses_rows(),
            },
            transposed: orientation.transposes(),
        };
        let (reach, has_wavelets) = (view.features.reach(), view.features.wavelet_scales() > 0);
        // A summed-area table has a row and a column more than it sums, and takes four at a time.
        let padded = (grid.columns.len + 2 * reach + 1).next_multiple_of(4);
        // Wavelets read whole lanes.
        let (width, depth) = (padded + if has_wavelets { gabor::LANES } else { 0 }, 2 * reach + 2);
        let waiting_rows = grid.rows.most_within(reach + 1);
        let layout = Layout {
            columns: Span::new(grid.columns.count),
            levels: Span::new(padded),
            ring: Span::new(width * depth),
            waiting: Span::new(waiting_rows * grid.columns.count * view.channels()),
            block: Span::new(view.feature_count().div_ceil(2)),
            scratch: Span::new(view.features.scratch_words()),
        };
        Self {
            features: view.features,
            colour: view.colour,
            grid,
            reach,
            width,
            depth,
            waiting_rows,
            layout,
            progress: Progress::START,
        }
    }

    /// The memory that this stage needs.
    pub const fn words(&self) -> usize {
        let Layout { columns, levels, ring, waiting, block, scratch } = self.layout;
        columns.words()
            + levels.words()
            + ring.words()
            + waiting.words()
            + block.words()
            + scratch.words()
    }

    /// Gets ready for a new frame.
    pub fn restart(&mut self) {
        self.progress = Progress::START;
    }

    /// The number of brightness levels that the frame's samples span: 1 for a flat frame.
    pub fn contrast(&self) -> u16 {
        u16::from(self.progress.brightest.saturating_sub(self.progress.darkest)) + 1
    }

    /// Takes the frame's next row. `sink` gets each block that this completes, with the number of
    /// samples in it: [`BLOCK`], or fewer at the end of the frame.
    /// The row must be one of the view's.
    pub fn push_row(
        &mut self,
        mut memory: &mut [u64],
        pixels: Row,
        sink: &mut dyn FnMut(&[PairLane], usize),
    ) {
        let mut buffers = Buffers {
            columns: self.layout.columns.take(&mut memory),
            levels: self.layout.levels.take(&mut memory),
            ring: self.layout.ring.take(&mut memory),
            waiting: self.layout.waiting.take(&mut memory),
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

        let is_last = row + 1 == self.grid.rows.len;
        for _ in 0..if row == 0 || is_last { self.reach + 1 } else { 1 } {
            self.remember(&mut buffers);
            // A row's features are due once the history reaches far enough below it.
            if let Some(due) = self.progress.rows_remembered.checked_sub(2 * self.reach + 1)
                && self.is_next(self.progress.sample_rows_described, due)
            {
                self.describe(due, &mut buffers, sink);
            }
        }
        if is_last && self.progress.in_block > 0 {
            sink(buffers.block, self.progress.in_block);
        }
    }

    fn is_next(&self, sample_row: usize, row: usize) -> bool {
        sample_row < self.grid.rows.count && self.grid.rows.position(sample_row) == row
    }

    fn prepare(&self, buffers: &mut Buffers) {
        for (index, column) in buffers.columns.iter_mut().enumerate() {
            *column = self.grid.columns.position(index) as u16;
        }
        // Wavelets filter, and then drop, some columns past the margin: these must not overflow.
        let used = if self.features.has_boxes() { self.width } else { buffers.ring.len() };
        buffers.ring.part_mut(..used).fill(0);
        buffers.scratch.fill(0);
    }

    fn measure_brightness(&self, pixels: Row, levels: &mut [u8]) {
        let (left, rest) = levels.cut_mut(self.reach + 1);
        let (middle, right) = rest.cut_mut(self.grid.columns.len);
        pixels.brightness(middle);
        left.fill(middle.at(0));
        right.fill(middle.at(middle.len() - 1));
    }

    /// Where the pixels of a row of samples wait.
    fn waiting_slot(&self, sample_row: usize) -> core::ops::Range<usize> {
        let len = self.grid.columns.count * if self.colour { 3 } else { 1 };
        let start = sample_row % divisor(self.waiting_rows) * len;
        start..start + len
    }

    #[inline(never)]
    fn keep_samples(&mut self, pixels: Row, buffers: &mut Buffers) {
        let kept = buffers.waiting.part_mut(self.waiting_slot(self.progress.sample_rows_seen));
        pixels.pick(buffers.columns, kept);
        self.progress.sample_rows_seen += 1;

        let levels = buffers.levels.part(self.reach + 1..);
        let (mut darkest, mut brightest) = (self.progress.darkest, self.progress.brightest);
        for level in buffers.columns.iter().map(|&column| levels.at(column.into())) {
            (darkest, brightest) = (darkest.min(level), brightest.max(level));
        }
        (self.progress.darkest, self.progress.brightest) = (darkest, brightest);
    }

    /// Slot 0 starts as the empty row above the table, so row `n` goes to slot `n + 1`.
    fn remember(&mut self, buffers: &mut Buffers) {
        let above = self.progress.rows_remembered % divisor(self.depth);
        let (front, back) = buffers.ring.cut_mut((above + 1) * self.width);
        let (earlier, above) = front.cut_mut(above * self.width);
        let row = if back.is_empty() { earlier } else { back };
        self.features.remember(buffers.levels, above, row.part_mut(..self.width));
        self.progress.rows_remembered += 1;
    }

    fn describe(
        &mut self,
        row: usize,
        buffers: &mut Buffers,
        sink: &mut dyn FnMut(&[PairLane], usize),
    ) {
        let history = History {
            ring: buffers.ring,
            width: self.width,
            depth: self.depth,
            centre: (row + self.reach + 1) % divisor(self.depth),
        };
        let mut remaining = (
            &*buffers.columns,
            buffers.waiting.part(self.waiting_slot(self.progress.sample_rows_described)),
        );
        self.progress.sample_rows_described += 1;
        while !remaining.0.is_empty() {
            let start = self.progress.in_block;
            let count = remaining.0.len().min(BLOCK - start);
            let (columns, pixels);
            (columns, remaining.0) = remaining.0.cut(count);
            (pixels, remaining.1) = remaining.1.cut(count * if self.colour { 3 } else { 1 });
            let mut run = Run {
                grid: &self.grid,
                row,
                columns,
                pixels,
                colour: self.colour,
                block: buffers.block,
                start,
            };
            self.features.describe(history, buffers.scratch, &mut run);
            self.progress.in_block = (start + count) % BLOCK;
            if self.progress.in_block == 0 {
                sink(buffers.block, BLOCK);
            }
        }
    }
}
