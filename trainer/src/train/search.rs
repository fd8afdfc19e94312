//! Choosing the settings that the user left open, by cross-validation on the training frames.
//!
//! One setting is varied at a time, keeping the best so far. Trials use a sample of the frames, so
//! the search takes seconds whatever the size of the job.

use covarium_core::features::FeatureSet;
use covarium_core::map::MapKind;

use super::model::{self, Alternative, Trained};
use super::trials::{SCALED_DOWN_DIM, Trials};
use crate::base::error::{Error, Remedy};
use crate::data::training_set::TrainingSet;
use crate::describe::settings::Scale;
use crate::io::progress::{Note, Progress, Task};
use crate::plan::architecture::Architecture;
use crate::plan::budget::Budget;
use crate::plan::method::{cheapest_feature_set, own_feature_sets};
use crate::plan::options::Options;
use crate::plan::recipe::Recipe;

const BANDWIDTHS: [f32; 4] = [0.6, 0.85, 1.2, 1.8];

/// Chooses a recipe and fits it. The estimate is that of the final fit's own folds.
pub fn choose_and_fit(
    set: &TrainingSet,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Trained, Error> {
    let usual = Architecture::starting_point(set, options)?;
    let mut cheapest = usual;
    cheapest.view.features = options.features.unwrap_or(cheapest_feature_set(set.colour));
    let mut budget = Budget::new(set, options, &cheapest);
    budget.check_cheapest_form(&cheapest)?;
    let start = budget.balanced(&usual).or(budget.balanced(&cheapest)).unwrap_or(cheapest);
    let start = Recipe::new(start, &options.conditions())?;

    let (mut recipe, trade_off) = choose(set, options, start, &budget, progress)?;
    loop {
        let trained = model::fit(set, recipe, None, progress)?;
        // A gallery's searches may turn out longer than was planned for.
        budget = budget.with_measured_distances(trained.mean_distances);
        if budget.check(&recipe.architecture).is_ok() {
            note_overrun(&budget, &recipe.architecture, progress)?;
            return Ok(Trained { trade_off, ..trained });
        }
        budget.check_cheapest_form(&recipe.architecture)?;
        recipe.architecture = budget.balanced(&recipe.architecture).unwrap_or(recipe.architecture);
    }
}

fn note_overrun(
    budget: &Budget,
    architecture: &Architecture,
    progress: &dyn Progress,
) -> Result<(), Error> {
    let exceeded = budget.overrun(architecture)?;
    if !exceeded.is_empty() {
        let text = format!(
            "the model takes more than the preset's {exceeded}, which are for a camera of the model's size, 96x96 pixels and 16 classes at most"
        );
        progress.note(Note { text, remedy: Some(Remedy::GiveLimits) });
    }
    Ok(())
}

/// The best recipe, and the sizes of model that were tried.
fn choose(
    set: &TrainingSet,
    options: &Options,
    start: Recipe,
    budget: &Budget,
    progress: &dyn Progress,
) -> Result<(Recipe, Vec<Alternative>), Error> {
    let changes = Change::all(&start, options);
    let holds_every_frame =
        start.architecture.head.kind.sizing().stores_frames && !budget.has_limits();
    let has_sizes = start.architecture.descriptor.map != MapKind::Identity
        && options.dim.is_none()
        && !holds_every_frame;
    // With one class, there is nothing to tell a better setting by.
    if set.has_one_class() || (changes.is_empty() && !has_sizes) {
        return Ok((start, Vec::new()));
    }
    let mut trials = Trials::new(set, &start.architecture, progress);
    let mut best = choose_settings(start, &changes, budget, &mut trials, progress)?;
    let descriptor = &mut best.architecture.descriptor;
    if descriptor.map == MapKind::Nystrom && options.bandwidth.is_none() {
        // The trials' kernel is too wide to have more useful eigenvectors than they kept.
        descriptor.bandwidth *= (SCALED_DOWN_DIM as f32 / descriptor.dim as f32).min(1.0).sqrt();
    }
    if has_sizes {
        choose_size(best, budget, &mut trials, progress)
    } else {
        Ok((best, Vec::new()))
    }
}

fn choose_settings(
    start: Recipe,
    changes: &[Change],
    budget: &Budget,
    trials: &mut Trials,
    progress: &dyn Progress,
) -> Result<Recipe, Error> {
    let task = Task::start(progress, "Choosing settings", Some(changes.len() + 1))?;
    let mut best = start;
    let mut best_score = trials.score_scaled_down(start)?;
    for change in changes {
        task.step()?;
        let Some(candidate) = change.applied_to(best, budget) else { continue };
        let score = trials.score_scaled_down(candidate)?;
        if score.zip(best_score).is_some_and(|(new, old)| trials.is_better(new, old)) {
            best = candidate;
            best_score = score;
        }
    }
    Ok(best)
}

/// Tries the dimensions either side of the balanced one, which trade rows of the matrix against
/// samples, and the balanced sizes for a half and a quarter of the cycles.
fn choose_size(
    balanced: Recipe,
    budget: &Budget,
    trials: &mut Trials,
    progress: &dyn Progress,
) -> Result<(Recipe, Vec<Alternative>), Error> {
    let start = balanced.architecture;
    let sizes = budget.sizes(&start);
    let cycles = budget.cost(&start)?.cycles;
    let candidates = [
        Some(start),
        sizes.iter().rfind(|size| size.descriptor.dim < start.descriptor.dim).copied(),
        sizes.iter().find(|size| size.descriptor.dim > start.descriptor.dim).copied(),
        budget.with_cycles(cycles / 2).balanced(&start),
        budget.with_cycles(cycles / 4).balanced(&start),
    ];

    let task =
        Task::start(progress, "Choosing the size", Some(candidates.iter().flatten().count()))?;
    let mut best = start;
    let mut best_score = None;
    let mut trade_off = Vec::new();
    for architecture in candidates.into_iter().flatten() {
        let Some(score) = trials.score(Recipe { architecture, ..balanced })? else { continue };
        if best_score.is_none_or(|old| trials.is_better(score, old)) {
            best = architecture;
            best_score = Some(score);
        }
        let cost = budget.cost(&architecture)?;
        trade_off.push(Alternative {
            architecture,
            accuracy: score.accuracy,
            cost,
            is_chosen: false,
        });
        task.step()?;
    }
    trade_off.sort_by_key(|alternative| alternative.cost.cycles);
    trade_off.dedup_by_key(|alternative| alternative.architecture);
    trade_off.iter_mut().for_each(|it| it.is_chosen = it.architecture == best);
    Ok((Recipe { architecture: best, ..balanced }, trade_off))
}

/// Another value for one setting.
#[derive(Clone, Copy)]
enum Change {
    Features(FeatureSet),
    Mirror,
    Scale(Scale),
    Bandwidth(f32),
    Regulariser(f32),
}

impl Change {
    /// The changes to the settings that the user left open, in the order in which they are tried.
    fn all(start: &Recipe, options: &Options) -> Vec<Self> {
        let descriptor = start.architecture.descriptor;
        let mut changes = Vec::new();
        if options.features.is_none() {
            let [_, others @ ..] = own_feature_sets(start.architecture.view.colour);
            changes.extend(others.map(Self::Features));
        }
        if start.may_augment() && options.features.is_none_or(sees_mirroring) {
            changes.push(Self::Mirror);
        }
        if options.scale.is_none() {
            changes.push(Self::Scale(match descriptor.scale {
                Scale::Natural => Scale::Standard,
                Scale::Standard => Scale::Natural,
            }));
        }
        if descriptor.map != MapKind::Identity && options.bandwidth.is_none() {
            changes.extend(BANDWIDTHS.map(Self::Bandwidth));
        }
        if options.regulariser.is_none() {
            let usual = descriptor.regulariser;
            changes.extend([usual / 10.0, usual * 10.0].map(Self::Regulariser));
        }
        changes
    }

    /// `None` if the result would not fit the budget, or would make no difference.
    fn applied_to(self, old: Recipe, budget: &Budget) -> Option<Recipe> {
        let mut recipe = old;
        let architecture = &mut recipe.architecture;
        match self {
            Self::Features(features) => {
                architecture.view.features = features;
                *architecture = budget.balanced(architecture)?;
                // Features that leave no room for a map win a trial only by chance.
                let dims = [&*architecture, &old.architecture].map(|it| it.descriptor.dim);
                if 4 * dims[0] < 3 * dims[1] {
                    return None;
                }
            }
            Self::Mirror => {
                recipe.augmentation.mirrors = sees_mirroring(architecture.view.features)
            }
            Self::Scale(scale) => architecture.descriptor.scale = scale,
            Self::Bandwidth(bandwidth) => architecture.descriptor.bandwidth = bandwidth,
            Self::Regulariser(regulariser) => architecture.descriptor.regulariser = regulariser,
        }
        (recipe != old).then_some(recipe)
    }
}

/// Whether a mirrored frame gives other features.
fn sees_mirroring(features: FeatureSet) -> bool {
    features.without_spots() == FeatureSet::Oriented
}
