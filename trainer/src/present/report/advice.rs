//! What to do next, in plain words, the most useful first.

use maud::{Markup, html};

use super::Subject;
use super::pictures::Pictures;
use crate::apply::evaluate::is_one_class;
use crate::plan::budget::limits_needed_by;
use crate::present::figures::{millions, percent};

/// Two classes are confused from this many mistakes between them, if those are this share of their
/// pictures.
const CONFUSED: (usize, f32) = (2, 0.05);
const MOST_PAIRS: usize = 3;
/// The most classes that one sentence names.
const MOST_NAMES: usize = 6;
const ENOUGH_PICTURES: usize = 30;
/// A class under this recall is weak. With fewer pictures than this, that cannot be told.
const WEAK: (f32, usize) = (0.8, 10);
/// Accuracies under which a larger model, or another method, is worth a try.
const GOOD: f32 = 0.95;
const POOR: f32 = 0.7;
/// A model of this many cycles is about as large as the presets go.
const LARGE_CYCLES: u64 = 5_000_000;
/// About four times the share of ordinary frames that is unknown.
const OFTEN_UNKNOWN: f32 = 0.15;
/// A cheaper size is as good if it lost no more accuracy than this, on at least so many pictures.
const AS_GOOD: (f32, usize) = (0.005, 100);

pub fn advice(subject: &Subject, pictures: &Pictures) -> Vec<Markup> {
    let mut advice = Vec::from_iter(conflicts(subject, pictures));
    advice.extend(mislabelled(subject));
    advice.extend(let_through(subject));
    advice.extend(untaught(subject));
    advice.extend(confused(subject));
    advice.extend(few_pictures(subject));
    advice.extend(often_unknown(subject));
    advice.extend(model_size(subject));
    advice.push(next_step(subject));
    advice
}

fn names<'a>(names: impl Iterator<Item = &'a str>) -> Option<Markup> {
    let names = Vec::from_iter(names);
    (!names.is_empty()).then(|| {
        html! {
            @for (place, name) in names.iter().take(MOST_NAMES).enumerate() {
                @if place > 0 { ", " }
                bdi { (name) }
            }
            @if names.len() > MOST_NAMES { " and " (names.len() - MOST_NAMES) " more" }
        }
    })
}

fn mislabelled(Subject { tally, .. }: &Subject) -> Option<Markup> {
    let count = tally.suspects.len();
    (count > 0).then(|| {
        html! {
            b { "Check the " @if count == 1 { "label of 1 picture." } @else { "labels of " (count) " pictures." } }
            " The model is " a href="#suspects" { "sure of another class" }
            ". Where it is right, move the file to that class's folder."
        }
    })
}

fn untaught(Subject { tally, model, controls, .. }: &Subject) -> Option<Markup> {
    let foreign = tally.names.iter().copied().skip(model.labels().count());
    names(foreign.filter(|_| !is_one_class(model))).map(|names| {
        html! {
            b { "The model was never taught these classes: " } (names)
            ". Their pictures count as wrong. Train with them, or add each with "
            code { (controls.enrol) } "."
        }
    })
}

fn confused(Subject { tally, model, .. }: &Subject) -> Vec<Markup> {
    let pictures = |[a, b]: [usize; 2]| tally.pictures(a) + tally.pictures(b);
    let pairs = tally.confusions().into_iter().filter(|&(pair, count)| {
        let is_frequent = count >= CONFUSED.0 && count as f32 >= CONFUSED.1 * pictures(pair) as f32;
        is_frequent && pair[1] < model.labels().count()
    });
    let sentence = |(pair @ [a, b], count): ([usize; 2], usize)| {
        html! {
            b { "These two classes are confused: " } bdi { (tally.names[a]) } " and "
            bdi { (tally.names[b]) } ", in " (count) " of their " (pictures(pair)) " pictures."
        }
    };
    let mut advice = Vec::from_iter(pairs.take(MOST_PAIRS).map(sentence));
    if let Some(last) = advice.last_mut() {
        *last = html! {
            (last) " If the device need not tell such classes apart, join their folders. If it "
            "must, add pictures of both, or move the camera closer to what differs."
        };
    }
    advice
}

fn conflicts(Subject { duplicates, .. }: &Subject, pictures: &Pictures) -> Option<Markup> {
    let conflicts = &duplicates.as_ref()?.conflicts;
    conflicts.first().map(|&[a, b]| {
        html! {
            b { "The same picture has two labels: " } code { (pictures.name(a)) } " and " code { (pictures.name(b)) }
            @if conflicts.len() > 1 { ", and " (conflicts.len() - 1) " more like them" } ". Keep the one that is right."
        }
    })
}

fn let_through(Subject { tally, model, controls, .. }: &Subject) -> Option<Markup> {
    let caught = is_one_class(model).then(|| tally.recall(1))??;
    (caught < GOOD).then(|| {
        html! {
            b { (percent(1.0 - caught)) " of the other pictures pass as known." } " Lower "
            code { (controls.max_novelty) } ", or train with a class for them as well."
        }
    })
}

fn few_pictures(Subject { tally, duplicates, model, .. }: &Subject) -> Option<Markup> {
    // In training, each of the model's classes is the folder's of the same number.
    let is_small = |class: usize| {
        duplicates.as_ref().is_some_and(|duplicates| duplicates.distinct[class] < ENOUGH_PICTURES)
    };
    let is_short = |&class: &usize| {
        let is_weak = tally.recall(class).is_some_and(|recall| recall < WEAK.0);
        let is_untested = duplicates.is_some() && tally.pictures(class) == 0;
        !is_one_class(model) && (is_untested || (is_weak && tally.pictures(class) >= WEAK.1))
            || is_small(class)
    };
    let short = Vec::from_iter((0..model.header().classifier.classes).filter(is_short));
    names(short.iter().map(|&class| tally.names[class])).map(|names| {
        html! {
            b { @if short.len() == 1 { "This class needs" } @else { "These classes need" } " more pictures: " }
            (names) ". A class should have " (ENOUGH_PICTURES) " to train on, and twice what it has "
            "now if its recall is low. Vary the light, the distance and the piece that they show: "
            "duplicates and bursts teach little."
        }
    })
}

fn often_unknown(Subject { tally, max_novelty, .. }: &Subject) -> Option<Markup> {
    let rate = tally.own_unknown_rate.filter(|_| *max_novelty >= 1.0)?;
    (rate > OFTEN_UNKNOWN).then(|| {
        html! {
            b { (percent(rate)) " of the pictures of taught classes are unknown" }
            ", where about 4% is usual. They differ from the training pictures, perhaps in "
            "distance, light or camera. Add some like them, and train again."
        }
    })
}

fn model_size(Subject { tally, trained, cost, model, controls, .. }: &Subject) -> Option<Markup> {
    let accuracy = tally.own_accuracy?;
    if is_one_class(model) || tally.cases.len() < ENOUGH_PICTURES {
        return None;
    } else if accuracy < GOOD {
        let (may_grow, is_poor) = (cost.cycles < LARGE_CYCLES, accuracy < POOR);
        let advice = html! {
            @if may_grow {
                b { "Try a larger model" } " with " code { (controls.accurate_preset) }
                ", if the device can spare 10 M cycles and 48 KB of RAM. "
            }
            @if is_poor {
                b { "Do the classes differ in shape" } ", and not in texture or colour? Then a "
                "convolutional network will do better than Covarium."
            }
        };
        return (may_grow || is_poor).then_some(advice);
    }
    let trained = trained.filter(|trained| trained.estimate.pictures() >= AS_GOOD.1)?;
    let chosen = trained.trade_off.iter().find(|tried| tried.is_chosen)?;
    let cheaper = trained.trade_off.iter().find(|tried| {
        3 * tried.cost.cycles < 2 * cost.cycles && tried.accuracy >= chosen.accuracy - AS_GOOD.0
    })?;
    let limit = limits_needed_by(&cheaper.cost).cycles?;
    Some(html! {
        b { "A model of " (millions(cheaper.cost.cycles)) " cycles did as well" }
        " in the trials. To save time and power, train with "
        code { (controls.cycles) " " (limit.div_ceil(10_000) * 10) "K" } "."
    })
}

fn next_step(Subject { trained, model, controls, .. }: &Subject) -> Markup {
    html! {
        @if trained.is_none() {
            b { "When this is good enough" } ", build it into the firmware with "
            code { (controls.export) } "."
        } @else if is_one_class(model) {
            b { "Test it on bad examples." } " With one class, a model only says whether a frame is "
            "known. Put new good pictures in a folder named " @for label in model.labels() { bdi { (label) } }
            " and bad ones in another, and run " code { (controls.evaluate) } "."
        } @else {
            b { "Test it on new pictures" } " from the device's own camera, taken on another day, "
            "with " code { (controls.evaluate) } "."
        }
    }
}
