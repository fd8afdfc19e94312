//! What a model may cost, and the largest architectures that cost no more.

use covarium_core::Size;
use covarium_core::limits::{MAX_DIRECTIONS, MAX_REFERENCES};
use covarium_core::map::MapKind;
use covarium_core::pixels::Framer;

use super::architecture::{Architecture, USUAL_DIM};
use super::options::Options;
use super::preset::{Preset, nearest_preset_job};
use super::sampling;
use crate::base::error::Error;
use crate::base::resources::Resources;
use crate::cost::{Cost, usual_camera};
use crate::data::training_set::TrainingSet;
use crate::heads::sizing::Growth;

/// With one more row for the mean, each is a whole number of the tiles that moments are summed in.
const DIMS: [usize; 14] = [7, 11, 15, 19, 23, 27, 31, 35, 39, 47, 55, 63, 71, 79];
/// The fewest directions of a signature, except that a small map has only about half of D.
const MIN_DIRECTIONS: usize = 12;
/// The samples where no cycle limit settles them.
const USUAL_SAMPLES: usize = 1024;
/// The AIRM distances that a gallery's searches are planned to take, until they are measured.
const USUAL_MEAN_DISTANCES: f32 = 2.5;
/// The share of a cycle limit that plans may use, as the estimate can be a little low.
const CYCLE_SHARE: f64 = 0.975;

/// The share of a preset's cycles that a model gets if its camera is binned. Its frame is smaller
/// than usual, and the rest goes towards the binning.
const SHARE_BESIDE_BINNING: f64 = 0.9;

/// The least limits that a model of this cost fits in.
pub fn limits_needed_by(cost: &Cost) -> Resources {
    let cycles = (cost.cycles as f64 / CYCLE_SHARE).ceil() as usize;
    Resources { cycles: Some(cycles), ram: Some(cost.ram_bytes), flash: Some(cost.flash_bytes) }
}

/// The limits on one training job.
#[derive(Clone, Copy, Debug)]
pub struct Budget<'a> {
    set: &'a TrainingSet,
    options: &'a Options,
    /// The user's own limits, which hold for the real camera and classes.
    given: Resources,
    /// A preset's limits, for whatever the user did not give.
    preset: Resources,
    mean_distances: f32,
}

impl<'a> Budget<'a> {
    /// Unless the user names a preset, this takes the first that `cheapest` fits in. None is taken
    /// for an experiment with the method.
    pub fn new(set: &'a TrainingSet, options: &'a Options, cheapest: &Architecture) -> Self {
        let given = Resources { cycles: options.cycles, ram: options.ram, flash: options.flash };
        let mean_distances = USUAL_MEAN_DISTANCES;
        let bare = Self { set, options, given, preset: Resources::default(), mean_distances };
        let bins = |camera| Framer::new(&cheapest.view, &camera).is_ok_and(|it| it.bins());
        let model_share = if options.camera.is_some_and(bins) { SHARE_BESIDE_BINNING } else { 1.0 };
        let under = |preset: Preset| {
            let limits = preset.limits(cheapest.view.has_grid());
            let cycles = limits.cycles.map(|cycles| (model_share * cycles as f64) as usize);
            let preset = Resources { cycles, ..limits }
                .combine(given, |preset, given| preset.filter(|_| given.is_none()));
            Self { preset, ..bare }
        };
        let is_experiment = cheapest.method().samples_every_pixel
            || cheapest.head.kind.sizing().stores_frames
            || options.dim.is_some();
        let candidates: &[Preset] = match options.preset {
            Some(preset) => return under(preset),
            None if is_experiment => &[],
            None if given.is_empty() => &[Preset::Default, Preset::Accurate],
            None => &[Preset::Accurate],
        };
        let mut budgets = candidates.iter().copied().map(under);
        budgets.find(|budget| budget.check_cheapest_form(cheapest).is_ok()).unwrap_or(bare)
    }

    pub fn has_limits(&self) -> bool {
        !(self.given.is_empty() && self.preset.is_empty())
    }

    /// The same budget with at most this many cycles.
    pub fn with_cycles(self, cycles: u64) -> Self {
        Self { given: Resources { cycles: Some(cycles as usize), ..self.given }, ..self }
    }

    /// The same budget, once a gallery's searches are found to take this many AIRM distances.
    pub fn with_measured_distances(self, mean_distances: f32) -> Self {
        Self { mean_distances: self.mean_distances.max(mean_distances), ..self }
    }

    /// The cost with the user's camera, or else with the usual one.
    pub fn cost(&self, architecture: &Architecture) -> Result<Cost, Error> {
        let camera = self.options.camera.unwrap_or(usual_camera(&architecture.view));
        Cost::planned(&architecture.dimensions(self.set, self.mean_distances), &camera)
    }

    /// The preset's limits that an architecture passes with the real camera and classes.
    pub fn overrun(&self, architecture: &Architecture) -> Result<Resources, Error> {
        let cost = self.cost(architecture)?;
        let used = Resources { cycles: Some(cost.cycles as usize), ..limits_needed_by(&cost) };
        Ok(self.preset.exceeded_by(used))
    }

    /// Fails with what the architecture needs, if that is too much.
    pub fn check(&self, architecture: &Architecture) -> Result<(), Error> {
        let preset_job = nearest_preset_job(architecture.dimensions(self.set, self.mean_distances));
        let preset_cost = Cost::planned(&preset_job, &usual_camera(&preset_job.header.view))?;
        for (limits, cost) in [(self.given, self.cost(architecture)?), (self.preset, preset_cost)] {
            let needed = limits_needed_by(&cost);
            let exceeded = limits.exceeded_by(needed);
            if !exceeded.is_empty() {
                let least = exceeded.combine(needed, Option::and);
                return Err(Error::NothingFits { exceeded, least });
            }
        }
        Ok(())
    }

    /// Fails if an architecture does not fit even with its least sizes.
    pub fn check_cheapest_form(&self, architecture: &Architecture) -> Result<(), Error> {
        let smallest = architecture.with_dim(self.dims(architecture)[0]);
        self.check(&stripped(smallest, &self.lattices(architecture)))
    }

    /// For each dimension that fits, from the smallest up, the architecture with as many samples,
    /// directions and references as fit beside it.
    pub fn sizes(&self, architecture: &Architecture) -> Vec<Architecture> {
        self.sizes_among(architecture, &self.lattices(architecture))
    }

    /// The largest of the [`sizes`](Self::sizes) that has enough samples for its dimension.
    pub fn balanced(&self, architecture: &Architecture) -> Option<Architecture> {
        let lattices = self.lattices(architecture);
        let max_samples = lattices.last()?.area();
        let has_enough = |size: &&Architecture| {
            let enough = sampling::enough_for(&size.view, size.descriptor.dim);
            size.view.samples.area() >= enough.min(max_samples)
        };
        let sizes = self.sizes_among(architecture, &lattices);
        sizes.iter().rfind(has_enough).or(sizes.first()).copied()
    }

    fn sizes_among(&self, architecture: &Architecture, lattices: &[Size]) -> Vec<Architecture> {
        let dims = self.dims(architecture).into_iter();
        dims.filter_map(|dim| self.filled(architecture.with_dim(dim), lattices)).collect()
    }

    /// The dimensions to choose among, from the smallest up.
    fn dims(&self, architecture: &Architecture) -> Vec<usize> {
        if architecture.descriptor.map == MapKind::Identity {
            return vec![architecture.view.feature_count()];
        }
        if let Some(dim) = self.options.dim {
            return vec![dim];
        }
        let has_flash_limit = self.given.flash.or(self.preset.flash).is_some();
        let max = match architecture.head.kind.sizing().max_dim_in_limited_flash {
            Some(max) if has_flash_limit => max,
            _ if self.preset.is_empty() && !self.given.is_complete() => USUAL_DIM,
            _ => usize::MAX,
        };
        let max = max.min(architecture.descriptor.landmarks.unwrap_or(max));
        let dims = Vec::from_iter(DIMS.into_iter().filter(|&dim| dim <= max));
        if dims.is_empty() { vec![max] } else { dims }
    }

    /// The lattices of samples to choose among, from the smallest up.
    fn lattices(&self, architecture: &Architecture) -> Vec<Size> {
        let view = &architecture.view;
        let max_per_cell = match self.options.samples {
            Some(samples) => return vec![samples],
            None if architecture.method().samples_every_pixel => sampling::cell_size(view).area(),
            None if !architecture.head.kind.sizing().gains_from_samples => USUAL_SAMPLES,
            None if self.given.cycles.or(self.preset.cycles).is_none() => {
                (USUAL_SAMPLES / view.cells.area()).max(*sampling::FRAME_SAMPLES.start())
            }
            None => *sampling::usual_range(view).end(),
        };
        sampling::lattices(view, max_per_cell)
    }

    /// Grows each setting in its head's order. `None` if not even the least sizes fit.
    fn filled(&self, architecture: Architecture, lattices: &[Size]) -> Option<Architecture> {
        let mut filled = stripped(architecture, lattices);
        self.check(&filled).ok()?;
        for &growth in architecture.head.kind.sizing().growth {
            filled = match growth {
                Growth::References(max) => {
                    let counts = 1..=max.min(MAX_REFERENCES / self.set.labels.len());
                    self.grown(filled, counts, |it, count| it.head.references = count)
                }
                Growth::Directions => {
                    let counts = filled.head.directions..=MAX_DIRECTIONS;
                    self.grown(filled, counts, |it, count| it.head.directions = count)
                }
                Growth::Samples => {
                    self.grown(filled, lattices, |it, &lattice| it.view.samples = lattice)
                }
            };
        }
        Some(filled)
    }

    /// Gives one setting the last of its ever dearer values that fits.
    fn grown<T: Copy>(
        &self,
        architecture: Architecture,
        values: impl IntoIterator<Item = T>,
        set: impl Fn(&mut Architecture, T),
    ) -> Architecture {
        let with = |&value: &T| {
            let mut candidate = architecture;
            set(&mut candidate, value);
            candidate
        };
        let values = Vec::from_iter(values);
        let fitting = values.partition_point(|value| self.check(&with(value)).is_ok());
        values[..fitting].last().map_or(architecture, with)
    }
}

/// An architecture with the fewest samples, directions and references.
fn stripped(mut architecture: Architecture, lattices: &[Size]) -> Architecture {
    architecture.view.samples = lattices[0];
    architecture.head.directions = MIN_DIRECTIONS.min(architecture.descriptor.dim.div_ceil(2));
    architecture.head.references = 1;
    architecture
}
