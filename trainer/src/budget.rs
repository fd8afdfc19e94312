//! What a model may cost, and the largest models that cost no more.

use covarium_core::classifier::ClassifierKind;
use covarium_core::features::BLOCK;
use covarium_core::limits::MAX_REFERENCES;
use covarium_core::map::MapKind;
use covarium_core::{Camera, Size, View};

use crate::cost::{Cost, Dimensions, usual_camera};
use crate::recipe::{USUAL_DIM, USUAL_SAMPLES};
use crate::{Error, Options, Preset, Recipe, TrainingSet};

/// With the mean's constant, each is a whole number of the moment kernel's tiles.
const DIMS: [usize; 14] = [7, 11, 15, 19, 23, 27, 31, 35, 39, 47, 55, 63, 71, 79];
/// A gallery within a flash limit does better with more entries than with larger ones.
const SMALL_GALLERY_DIM: usize = 19;
/// More samples than the most add little, and need 64-bit sums.
const SAMPLES: std::ops::RangeInclusive<usize> = 128..=2048;
/// With fewer samples than this for each of its rows, a matrix is mostly noise.
const SAMPLES_PER_ROW: usize = 30;
/// A grid's cells share the cycles, and must do with fewer.
const GRID_SAMPLES: std::ops::RangeInclusive<usize> = 32..=1024;
const GRID_SAMPLES_PER_ROW: usize = 9;
const DIRECTIONS: std::ops::RangeInclusive<usize> = 12..=32;
const MOST_PROTOTYPES: usize = 9;
/// The job for which a preset's figures hold. A larger one gets the same settings, and costs more.
const PRESET_CLASSES: usize = 16;
const PRESET_AREA: usize = 96 * 96;

/// The most that a model may take of each thing, or what it takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BudgetLimits {
    /// Estimated Cortex-M4 cycles a frame.
    pub cycles: Option<usize>,
    /// Bytes of workspace and stack.
    pub ram: Option<usize>,
    /// Bytes of model and library.
    pub flash: Option<usize>,
}

impl Preset {
    /// For frames of up to 96x96 pixels' worth, and up to sixteen classes.
    pub const fn limits(self, has_grid: bool) -> BudgetLimits {
        let (cycles, ram, flash) = match (self, has_grid) {
            (Self::Fast, false) => (800_000, 8, 40),
            (Self::Fast, true) => (2_000_000, 14, 48),
            (Self::Default, false) => (2_000_000, 14, 64),
            (Self::Default, true) => (4_000_000, 24, 64),
            (Self::Accurate, _) => (10_000_000, 48, 128),
        };
        BudgetLimits { cycles: Some(cycles), ram: Some(ram << 10), flash: Some(flash << 10) }
    }
}

impl BudgetLimits {
    /// The share of a cycle limit that plans may use, as the estimate can be a little low.
    const CYCLE_SHARE: f64 = 0.96;

    pub(crate) fn needed_by(cost: &Cost) -> Self {
        let cycles = (cost.cycles as f64 / Self::CYCLE_SHARE).ceil() as usize;
        Self { cycles: Some(cycles), ram: Some(cost.ram_bytes), flash: Some(cost.flash_bytes) }
    }

    fn combine(self, other: Self, pick: fn(Option<usize>, Option<usize>) -> Option<usize>) -> Self {
        Self {
            cycles: pick(self.cycles, other.cycles),
            ram: pick(self.ram, other.ram),
            flash: pick(self.flash, other.flash),
        }
    }

    /// Those of the limits that `needed` exceeds.
    fn exceeded_by(self, needed: Self) -> Self {
        self.combine(needed, |limit, needed| limit.filter(|_| needed > limit))
    }
}

impl std::fmt::Display for BudgetLimits {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let all =
            [(self.cycles, "cycles"), (self.ram, "bytes of RAM"), (self.flash, "bytes of flash")];
        let given = all.iter().filter_map(|(limit, unit)| Some(format!("{} {unit}", (*limit)?)));
        f.write_str(&given.collect::<Vec<_>>().join(" and "))
    }
}

/// The limits on one training job.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget<'a> {
    set: &'a TrainingSet,
    options: &'a Options,
    /// What the user typed. It holds for the real camera and classes.
    given: BudgetLimits,
    /// A preset's, for whatever the user did not type.
    preset: BudgetLimits,
}

impl<'a> Budget<'a> {
    /// Settings that the user pinned overrule a preset that the user did not name.
    pub fn new(set: &'a TrainingSet, options: &'a Options, start: &Recipe) -> Self {
        let given = BudgetLimits { cycles: options.cycles, ram: options.ram, flash: options.flash };
        let under = |preset: Preset| {
            let limits = preset.limits(start.view.has_grid());
            let preset = limits.combine(given, |preset, given| preset.filter(|_| given.is_none()));
            Self { set, options, given, preset }
        };
        let is_usual = start.view.features.has_boxes()
            && start.classifier == ClassifierKind::Cdl
            && options.dim.is_none();
        let implied =
            [(given == BudgetLimits::default()).then_some(Preset::Default), Some(Preset::Accurate)];
        let mut implied = implied.into_iter().flatten().filter(|_| is_usual).map(under);
        let fitting = || implied.find(|budget| !budget.shapes(start).is_empty());
        options.preset.map(under).or_else(fitting).unwrap_or(Self {
            set,
            options,
            given,
            preset: BudgetLimits::default(),
        })
    }

    /// The preset's limits that a recipe passes with the real camera and classes.
    pub fn overrun(&self, recipe: &Recipe) -> Result<Option<BudgetLimits>, Error> {
        let cost = self.cost(recipe)?;
        let used =
            BudgetLimits { cycles: Some(cost.cycles as usize), ..BudgetLimits::needed_by(&cost) };
        Ok(Some(self.preset.exceeded_by(used))
            .filter(|exceeded| *exceeded != BudgetLimits::default()))
    }

    pub fn has_limits(&self) -> bool {
        (self.given, self.preset) != Default::default()
    }

    /// The same, with at most this many cycles.
    pub fn with_cycles(self, cycles: u64) -> Self {
        Self { given: BudgetLimits { cycles: Some(cycles as usize), ..self.given }, ..self }
    }

    /// With the user's camera, or else the usual one.
    pub fn cost(&self, recipe: &Recipe) -> Result<Cost, Error> {
        Cost::planned(&recipe.dimensions(self.set), &self.camera(recipe))
    }

    fn camera(&self, recipe: &Recipe) -> Camera {
        self.options.camera.unwrap_or(usual_camera(&recipe.view))
    }

    /// Fails with what the recipe needs, if that is too much.
    pub fn check(&self, recipe: &Recipe) -> Result<(), Error> {
        let usual = preset_job(recipe.dimensions(self.set));
        let as_preset = Cost::planned(&usual, &usual_camera(&usual.header.view))?;
        for (limits, cost) in [(self.given, self.cost(recipe)?), (self.preset, as_preset)] {
            let needed = BudgetLimits::needed_by(&cost);
            let exceeded = limits.exceeded_by(needed);
            if exceeded != BudgetLimits::default() {
                let least = exceeded.combine(needed, Option::and);
                return Err(Error::NothingFits { exceeded, least });
            }
        }
        Ok(())
    }

    /// The cheapest form of a recipe.
    pub fn least(&self, recipe: &Recipe) -> Recipe {
        self.stripped(Recipe { dim: self.dims(recipe)[0], ..*recipe })
    }

    /// For each dimension that fits, from the smallest up, the recipe with all that fits beside it.
    pub fn shapes(&self, recipe: &Recipe) -> Vec<Recipe> {
        self.dims(recipe)
            .into_iter()
            .filter_map(|dim| self.filled(Recipe { dim, ..*recipe }))
            .collect()
    }

    /// The largest of the shapes that has enough samples.
    pub fn balanced(&self, recipe: &Recipe) -> Option<Recipe> {
        let (shapes, grids) = (self.shapes(recipe), self.grids(recipe));
        let (most, view) = (grids.last()?.area(), recipe.view);
        let per_row = if view.has_grid() {
            GRID_SAMPLES_PER_ROW * view.cells.area()
        } else {
            SAMPLES_PER_ROW
        };
        let has_enough =
            |shape: &&Recipe| shape.view.samples.area() >= most.min(per_row * (shape.dim + 1));
        shapes.iter().rfind(has_enough).or(shapes.first()).copied()
    }

    fn dims(&self, recipe: &Recipe) -> Vec<usize> {
        let is_limited = self.given.flash.or(self.preset.flash).is_some();
        let most = match (self.options.dim, recipe.classifier) {
            _ if recipe.map == MapKind::Identity => return vec![recipe.view.feature_count()],
            (Some(dim), _) => return vec![dim],
            (None, ClassifierKind::AirmNearest) if is_limited => SMALL_GALLERY_DIM,
            _ if self.preset == BudgetLimits::default() && !self.limits_everything() => USUAL_DIM,
            _ => usize::MAX,
        };
        let most = most.min(recipe.landmarks.unwrap_or(most));
        let dims: Vec<_> = DIMS.into_iter().filter(|&dim| dim <= most).collect();
        if dims.is_empty() { vec![most] } else { dims }
    }

    fn limits_everything(&self) -> bool {
        self.given.cycles.and(self.given.ram).and(self.given.flash).is_some()
    }

    /// Grids of samples that are about as far apart across as down, from the smallest up.
    fn grids(&self, recipe: &Recipe) -> Vec<Size> {
        // All that follows is of one cell.
        let View { size, cells, .. } = recipe.view;
        let size = Size::new(size.width / cells.width, size.height / cells.height);
        let range = if recipe.view.has_grid() { GRID_SAMPLES } else { SAMPLES };
        let most = match self.options.samples {
            Some(samples) => return vec![samples],
            // The paper takes every pixel.
            None if !recipe.view.features.has_boxes() => size.area(),
            None if recipe.classifier == ClassifierKind::AirmNearest => USUAL_SAMPLES,
            None if self.given.cycles.or(self.preset.cycles).is_none() => {
                (USUAL_SAMPLES / cells.area()).max(*SAMPLES.start())
            }
            None => *range.end(),
        };
        let mut grids = vec![Size::new(1, 1)];
        while let Some(&Size { width, height }) = grids.last().filter(|&&grid| grid != size) {
            let is_narrow = u32::from(width) * u32::from(size.height)
                <= u32::from(height) * u32::from(size.width);
            let widens = height == size.height || (is_narrow && width < size.width);
            grids.push(Size::new(width + u16::from(widens), height + u16::from(!widens)));
        }
        // A row of samples that fills whole blocks is described in one go.
        for grid in &mut grids {
            let (area, block) = (grid.area(), BLOCK as u16);
            let width = (grid.width + block / 2) / block * block;
            if grid.width.abs_diff(width) <= width / 8
                && width <= size.width
                && area <= *SAMPLES.end()
                && *grid != size
            {
                *grid = Size::new(width, ((area / usize::from(width)) as u16).min(size.height));
            }
        }
        grids.sort_by_key(|grid| grid.area());
        let least = size.area().min(*range.start());
        grids.retain(|grid| (least..=most.next_multiple_of(BLOCK)).contains(&grid.area()));
        grids
            .iter()
            .map(|grid| Size::new(grid.width * cells.width, grid.height * cells.height))
            .collect()
    }

    fn stripped(&self, mut recipe: Recipe) -> Recipe {
        recipe.view.samples = self.grids(&recipe)[0];
        Recipe { directions: *DIRECTIONS.start(), references: 1, ..recipe }
    }

    fn filled(&self, recipe: Recipe) -> Option<Recipe> {
        let mut recipe = self.stripped(recipe);
        self.check(&recipe).ok()?;
        let grids = self.grids(&recipe);
        let set_samples = |recipe: &mut Recipe, grid| recipe.view.samples = grid;
        let set_references = |recipe: &mut Recipe, count| recipe.references = count;
        if recipe.classifier == ClassifierKind::Cdl {
            self.grow(&mut recipe, 1..=MOST_PROTOTYPES / 3, set_references);
            self.grow(&mut recipe, DIRECTIONS, |recipe, count| recipe.directions = count);
            self.grow(&mut recipe, 1..=MOST_PROTOTYPES, set_references);
            self.grow(&mut recipe, grids, set_samples);
        } else {
            self.grow(&mut recipe, grids, set_samples);
            self.grow(&mut recipe, 1..=MAX_REFERENCES / self.set.labels.len(), set_references);
        }
        Some(recipe)
    }

    /// Gives a setting the last of its ever dearer values that fits.
    pub fn grow<T: Copy>(
        &self,
        recipe: &mut Recipe,
        values: impl IntoIterator<Item = T>,
        set: impl Fn(&mut Recipe, T),
    ) {
        let values = Vec::from_iter(values);
        let fitting = values.partition_point(|&value| {
            let mut candidate = *recipe;
            set(&mut candidate, value);
            self.check(&candidate).is_ok()
        });
        values[..fitting].last().into_iter().for_each(|&value| set(recipe, value));
    }
}

/// The nearest job that is no larger than presets are for.
fn preset_job(mut dimensions: Dimensions) -> Dimensions {
    let (view, classifier) = (&mut dimensions.header.view, &mut dimensions.header.classifier);
    if view.size.area() > PRESET_AREA {
        let scale = (PRESET_AREA as f32 / view.size.area() as f32).sqrt();
        let side = |side: u16, samples: u16| ((f32::from(side) * scale) as u16).max(samples).max(8);
        view.size = Size::new(
            side(view.size.width, view.samples.width),
            side(view.size.height, view.samples.height),
        );
    }
    if classifier.classes > PRESET_CLASSES {
        let share = |count: usize| (count * PRESET_CLASSES).div_ceil(classifier.classes);
        (dimensions.label_bytes, classifier.references) =
            (share(dimensions.label_bytes), share(classifier.references));
        classifier.classes = PRESET_CLASSES;
    }
    dimensions
}
