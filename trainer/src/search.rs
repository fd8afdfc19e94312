//! Choosing the settings that the user left open, by cross-validation on the training frames.
//!
//! One setting is varied at a time, keeping the best so far. Trials use a sample of the frames, so
//! the search takes seconds whatever the size of the job.

use covarium_core::classifier::ClassifierKind;
use covarium_core::features::FeatureSet;
use covarium_core::map::MapKind;

use crate::budget::Budget;
use crate::cost::Cost;
use crate::fit::HeldOut;
use crate::trials::{TRIAL_DIM, Trials};
use crate::{Error, Options, Progress, Recipe, Scale, TrainingSet};

/// A change must lower the loss by this share and this much, or it is likely to be chance.
const RELATIVE_GAIN: f32 = 0.01;
const ABSOLUTE_GAIN: f32 = 0.001;
/// Chance does more on this few frames.
const FEW_TESTED: usize = 100;
const GAIN_ON_FEW: f32 = 0.06;

/// A model that the search tried.
#[derive(Clone, Debug)]
pub struct Alternative {
    /// Its settings.
    pub recipe: Recipe,
    /// Its accuracy on the search's sample of frames, from 0 to 1. The best is flattered by chance.
    pub accuracy: f32,
    /// What it would cost.
    pub cost: Cost,
    /// Whether it is the one that was trained.
    pub is_chosen: bool,
}

/// The recipe to train, and the sizes of model that were tried, from the cheapest up.
pub struct Choice {
    pub recipe: Recipe,
    pub trade_off: Vec<Alternative>,
}

/// One setting's other value.
#[derive(Clone, Copy)]
enum Change {
    Features(FeatureSet),
    Mirror,
    Scale(Scale),
    Bandwidth(f32),
    Regulariser(f32),
}

impl Change {
    /// `None` if the result would not fit, or makes no sense.
    fn applied_to(self, mut recipe: Recipe, budget: &Budget) -> Option<Recipe> {
        match self {
            Self::Features(features) => {
                recipe.view.features = features;
                return budget.balanced(&recipe);
            }
            // The other features do not see a mirror.
            Self::Mirror if recipe.view.features != FeatureSet::Oriented => return None,
            Self::Mirror => recipe.mirrors = true,
            Self::Scale(scale) => recipe.scale = scale,
            Self::Bandwidth(bandwidth) => recipe.bandwidth = bandwidth,
            Self::Regulariser(regulariser) => recipe.regulariser = regulariser,
        }
        Some(recipe)
    }
}

pub fn choose(set: &TrainingSet, options: &Options, progress: &Progress) -> Result<Choice, Error> {
    let start = Recipe::starting_point(set, options)?;
    let mut cheapest = start;
    cheapest.view.features = options.features.unwrap_or(FeatureSet::Fine);
    let budget = Budget::new(set, options, &cheapest);
    budget.check(&budget.least(&cheapest))?;
    let start = budget.balanced(&start).or(budget.balanced(&cheapest)).unwrap_or(cheapest);

    let changes = changes(&start, options);
    // A gallery is whole unless a limit says otherwise.
    let is_whole_gallery = start.classifier == ClassifierKind::AirmNearest && !budget.has_limits();
    let has_sizes = start.map != MapKind::Identity && options.dim.is_none() && !is_whole_gallery;
    // With one class, there is nothing to tell a better setting by.
    if set.labels.len() == 1 || (changes.is_empty() && !has_sizes) {
        return Ok(Choice { recipe: start, trade_off: Vec::new() });
    }
    let bar = progress.bar("Choosing settings", changes.len() + 1);
    let mut trials = Trials::new(set, &start);
    let (mut best, mut least) = (start, trials.in_small(&start)?);
    for change in bar.wrap_iter(changes.into_iter()) {
        let Some(candidate) = change.applied_to(best, &budget).filter(|&other| other != best)
        else {
            continue;
        };
        let outcome = trials.in_small(&candidate)?;
        if is_better(outcome, least) {
            (best, least) = (candidate, outcome);
        }
    }
    if best.map == MapKind::Nystrom && options.bandwidth.is_none() {
        // The trials' kernel is too wide to have more useful eigenvectors than they kept.
        best.bandwidth *= (TRIAL_DIM as f32 / best.dim as f32).min(1.0).sqrt();
    }
    if has_sizes {
        choose_size(best, &budget, &mut trials, progress)
    } else {
        Ok(Choice { recipe: best, trade_off: Vec::new() })
    }
}

/// Never where nothing can be held out, so that the first recipe is kept.
fn is_better(outcome: Option<HeldOut>, least: Option<HeldOut>) -> bool {
    let gains = |(new, old): (HeldOut, HeldOut)| {
        let share = if old.tested > FEW_TESTED { RELATIVE_GAIN } else { GAIN_ON_FEW };
        new.loss < old.loss * (1.0 - share) - ABSOLUTE_GAIN
    };
    outcome.zip(least).is_some_and(gains)
}

fn changes(start: &Recipe, options: &Options) -> Vec<Change> {
    let mut changes = Vec::new();
    if options.features.is_none() {
        changes.extend([FeatureSet::Fine, FeatureSet::Oriented].map(Change::Features));
    }
    if start.can_copy()
        && options.copies != Some(0)
        && options.features.is_none_or(|set| set == FeatureSet::Oriented)
    {
        changes.push(Change::Mirror);
    }
    if options.scale.is_none() {
        let other = if start.scale == Scale::Natural { Scale::Standard } else { Scale::Natural };
        changes.push(Change::Scale(other));
    }
    if start.map != MapKind::Identity && options.bandwidth.is_none() {
        changes.extend([0.6, 0.85, 1.2, 1.8].map(Change::Bandwidth));
    }
    if options.regulariser.is_none() {
        changes
            .extend([start.regulariser / 10.0, start.regulariser * 10.0].map(Change::Regulariser));
    }
    changes
}

/// Tries the dimensions either side of the balanced one, which trade rows of the matrix against
/// samples, and the balanced ones for a half and a quarter of the cycles.
fn choose_size(
    balanced: Recipe,
    budget: &Budget,
    trials: &mut Trials,
    progress: &Progress,
) -> Result<Choice, Error> {
    let (shapes, cycles) = (budget.shapes(&balanced), budget.cost(&balanced)?.cycles);
    let mut candidates = vec![balanced];
    let neighbours = [
        shapes.iter().rfind(|shape| shape.dim < balanced.dim),
        shapes.iter().find(|shape| shape.dim > balanced.dim),
    ];
    let cheaper = [2, 4].map(|share| budget.with_cycles(cycles / share).balanced(&balanced));
    candidates
        .extend(neighbours.into_iter().flatten().copied().chain(cheaper.into_iter().flatten()));

    let (mut best, mut least, mut trade_off) = (balanced, None, Vec::new());
    for recipe in
        progress.bar("Choosing the size", candidates.len()).wrap_iter(candidates.into_iter())
    {
        let Some(outcome) = trials.in_full(&recipe)? else { continue };
        if least.is_none() || is_better(Some(outcome), least) {
            (best, least) = (recipe, Some(outcome));
        }
        trade_off.push(Alternative {
            recipe,
            accuracy: outcome.accuracy,
            cost: budget.cost(&recipe)?,
            is_chosen: false,
        });
    }
    trade_off.sort_by_key(|alternative| alternative.cost.cycles);
    trade_off.dedup_by_key(|alternative| alternative.recipe);
    trade_off.iter_mut().for_each(|alternative| alternative.is_chosen = alternative.recipe == best);
    Ok(Choice { recipe: best, trade_off })
}
