//! The lattices of sampled pixels that a budget chooses among.

use std::ops::RangeInclusive;

use covarium_core::features::BLOCK;
use covarium_core::{Size, View};

/// The samples of a frame. More than the most add little, and need 64-bit sums.
pub const FRAME_SAMPLES: RangeInclusive<usize> = 128..=2048;
/// The samples of each cell of a grid. Cells share the cycles, and must do with fewer.
const CELL_SAMPLES: RangeInclusive<usize> = 32..=1024;
/// With fewer samples than this for each of its rows, a large matrix is mostly noise.
const SAMPLES_PER_ROW: usize = 30;
const CELL_SAMPLES_PER_ROW: usize = 9;

/// From this width on, a block of samples across a cell does not sample the same boxes twice.
const MIN_SPARSE_WIDTH: u16 = 80;
/// No lattice is reshaped to fewer rows, which would see too little of the frame.
const MIN_ROWS: u16 = 6;

/// The range of samples that is worth trying in one cell of a view.
pub fn usual_range(view: &View) -> RangeInclusive<usize> {
    if view.has_grid() { CELL_SAMPLES } else { FRAME_SAMPLES }
}

/// The samples, over the whole frame, that a descriptor of dimension `dim` should have.
pub fn enough_for(view: &View, dim: usize) -> usize {
    let per_row = if view.has_grid() {
        CELL_SAMPLES_PER_ROW * view.cells.area()
    } else {
        // A small matrix gains more from another row than from more samples, so its need falls
        // along a line, from all of them at a dimension of 30 to none at 6.
        SAMPLES_PER_ROW.min((5 * dim / 4).saturating_sub(7))
    };
    per_row * (dim + 1)
}

/// The size of one cell. Without a grid, the frame is the only cell.
pub fn cell_size(view: &View) -> Size {
    Size::new(view.size.width / view.cells.width, view.size.height / view.cells.height)
}

/// Lattices whose samples are about as far apart across as down, from the smallest up to about
/// `max` samples a cell. Each is given as its columns and rows over the whole frame.
pub fn lattices(view: &View, max: usize) -> Vec<Size> {
    let cell = cell_size(view);
    let growing = std::iter::successors(Some(Size::ONE), |&lattice| next_lattice(lattice, cell));
    let mut lattices = Vec::from_iter(growing.map(|lattice| in_whole_blocks(lattice, cell)));
    lattices.sort_by_key(|lattice| lattice.area());
    lattices.dedup();
    let min = cell.area().min(*usual_range(view).start());
    lattices.retain(|lattice| (min..=max.next_multiple_of(BLOCK)).contains(&lattice.area()));
    let over_frame =
        |it: Size| Size::new(it.width * view.cells.width, it.height * view.cells.height);
    lattices.into_iter().map(over_frame).collect()
}

/// Adds a column or a row, whichever keeps the cell's shape better.
fn next_lattice(lattice: Size, cell: Size) -> Option<Size> {
    let Size { width, height } = lattice;
    let is_narrow =
        u32::from(width) * u32::from(cell.height) <= u32::from(height) * u32::from(cell.width);
    let widens = height == cell.height || (is_narrow && width < cell.width);
    (lattice != cell).then(|| Size::new(width + u16::from(widens), height + u16::from(!widens)))
}

/// A row of samples that fills whole blocks is described in one go, so a lattice that nearly does
/// is reshaped. So is a sparse one, as the rows of the frame between its few rows are then skipped.
fn in_whole_blocks(lattice: Size, cell: Size) -> Size {
    let block = BLOCK as u16;
    let width = ((lattice.width + block / 2) / block).max(1) * block;
    let is_near = lattice.width.abs_diff(width) <= width / 8 + 8;
    let is_sparse = lattice.width < block && cell.width >= MIN_SPARSE_WIDTH;
    let rows = (lattice.area() / usize::from(width)) as u16;
    let fits = width <= cell.width && (MIN_ROWS..=cell.height).contains(&rows);
    if (is_near || is_sparse) && fits && lattice.area() <= *FRAME_SAMPLES.end() && lattice != cell {
        Size::new(width, rows)
    } else {
        lattice
    }
}
