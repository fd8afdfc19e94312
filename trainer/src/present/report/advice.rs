//! What to do next, in plain words, the most useful first.

use maud::{Markup, html};

use super::Subject;
use super::pictures::Pictures;
use crate::plan::budget::limits_needed_by;
use crate::present::figures::{millions, percent};

/// Two classes count as confused from this many mistakes between them, provided that the mistakes
/// are also [`MIN_CONFUSED_SHARE`] of their pictures.
const MIN_CONFUSED_PICTURES: usize = 2;
const MIN_CONFUSED_SHARE: f32 = 0.05;
/// Pairs of confused classes that the advice names.
const MAX_PAIRS: usize = 3;
/// Classes that one sentence names.
const MAX_NAMES: usize = 6;
const ENOUGH_PICTURES: usize = 30;
/// A class with a lower recall than this needs more pictures.
const WEAK_RECALL: f32 = 0.8;
const MIN_PICTURES_TO_JUDGE_RECALL: usize = 10;
/// Below this accuracy, a larger model is worth a try.
const GOOD_ACCURACY: f32 = 0.95;
/// Below this accuracy, another method is worth a try.
const POOR_ACCURACY: f32 = 0.7;
/// A model of this many cycles is about as large as the presets go.
const LARGE_CYCLES: u64 = 5_000_000;
/// About four times the share of ordinary frames that is unknown.
const HIGH_UNKNOWN_RATE: f32 = 0.15;
/// A cheaper model is as good as the chosen one if it lost no more accuracy than this.
const NEGLIGIBLE_LOSS: f32 = 0.005;
const MIN_PICTURES_TO_COMPARE_SIZES: usize = 100;

pub fn advice(subject: &Subject, pictures: &Pictures) -> Vec<Markup> {
    let mut advice = Vec::from_iter(conflicts(subject, pictures));
    advice.extend(mislabelled(subject));
    advice.extend(others_pass_as_known(subject));
    advice.extend(untaught(subject));
    advice.extend(confused(subject));
    advice.extend(single_sittings(subject));
    advice.extend(few_pictures(subject));
    advice.extend(often_unknown(subject));
    advice.extend(model_size(subject));
    advice.push(next_step(subject));
    advice
}

/// A list of class names for a sentence, or `None` if there are none.
fn names<'a>(names: impl Iterator<Item = &'a str>) -> Option<Markup> {
    let names = Vec::from_iter(names);
    (!names.is_empty()).then(|| {
        html! {
            @for (index, name) in names.iter().take(MAX_NAMES).enumerate() {
                @if index > 0 { ", " }
                bdi { (name) }
            }
            @if names.len() > MAX_NAMES { " and " (names.len() - MAX_NAMES) " more" }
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

fn untaught(Subject { tally, folder, controls, .. }: &Subject) -> Option<Markup> {
    if tally.is_one_class {
        return None;
    }
    let classes = tally.class_numbers[..folder.class_labels().len()].iter();
    let untaught = classes.filter(|&&class| class >= tally.taught_classes);
    names(untaught.map(|&class| tally.names[class])).map(|names| {
        html! {
            b { "The model was never taught these classes: " } (names)
            ". Their pictures count as right if they are unknown. To give them a label, train with "
            "them, or add each with "
            code { (controls.enrol) } "."
        }
    })
}

fn confused(Subject { tally, .. }: &Subject) -> Vec<Markup> {
    let pictures = |[a, b]: [usize; 2]| tally.pictures(a) + tally.pictures(b);
    let pairs = tally.confusions().into_iter().filter(|&(pair, count)| {
        let is_frequent = count >= MIN_CONFUSED_PICTURES
            && count as f32 >= MIN_CONFUSED_SHARE * pictures(pair) as f32;
        is_frequent && pair[1] < tally.taught_classes
    });
    let sentence = |(pair @ [a, b], count): ([usize; 2], usize)| {
        html! {
            b { "These two classes are confused: " } bdi { (tally.names[a]) } " and "
            bdi { (tally.names[b]) } ", in " (count) " of their " (pictures(pair)) " pictures."
        }
    };
    let mut advice = Vec::from_iter(pairs.take(MAX_PAIRS).map(sentence));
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

fn others_pass_as_known(Subject { evaluation, controls, .. }: &Subject) -> Option<Markup> {
    let accepted = evaluation.unknown_accepted()? as f32;
    (1.0 - accepted < GOOD_ACCURACY).then(|| {
        html! {
            b { (percent(accepted)) " of the other pictures pass as known." } " Lower "
            code { (controls.max_novelty) } ", or give the trainer more like them with " code { (controls.unknown) } "."
        }
    })
}

fn single_sittings(Subject { folder, trained, .. }: &Subject) -> Option<Markup> {
    names(folder.single_sittings().into_iter().filter(|_| trained.is_some())).map(|names| {
        html! {
            b { "Add a second sitting" } " of " (names) ", taken on another day and in a sub-folder "
            "of its own. Nothing helps more, and it shows how the model will do tomorrow."
        }
    })
}

fn few_pictures(Subject { tally, duplicates, model, .. }: &Subject) -> Option<Markup> {
    // In training, each of the model's classes is the folder's of the same number.
    let is_small = |class: usize| {
        duplicates.as_ref().is_some_and(|duplicates| duplicates.distinct[class] < ENOUGH_PICTURES)
    };
    let is_weak = |class: usize| {
        let has_low_recall = tally.recall(class).is_some_and(|recall| recall < WEAK_RECALL);
        has_low_recall && tally.pictures(class) >= MIN_PICTURES_TO_JUDGE_RECALL
    };
    let is_untested = |class: usize| duplicates.is_some() && tally.pictures(class) == 0;
    let needs_pictures = |&class: &usize| {
        is_small(class) || (!tally.is_one_class && (is_untested(class) || is_weak(class)))
    };
    let classes = Vec::from_iter((0..model.header().classifier.classes).filter(needs_pictures));
    names(classes.iter().map(|&class| tally.names[class])).map(|names| {
        html! {
            b { @if classes.len() == 1 { "This class needs" } @else { "These classes need" } " more pictures: " }
            (names) ". A class should have " (ENOUGH_PICTURES) " to train on, and twice what it has "
            "now if its recall is low. Vary the light, the distance and the piece that they show: "
            "duplicates and bursts teach little."
        }
    })
}

fn often_unknown(Subject { tally, max_novelty, .. }: &Subject) -> Option<Markup> {
    let rate = tally.taught.unknown_rate()? as f32;
    // A lowered threshold is meant to call more pictures unknown.
    (*max_novelty >= 1.0 && rate > HIGH_UNKNOWN_RATE).then(|| {
        html! {
            b { (percent(rate)) " of the pictures of taught classes are unknown" }
            ", where under 4% is usual. They differ from the training pictures, perhaps in "
            "distance, light or camera. Add some like them, and train again."
        }
    })
}

fn model_size(subject: &Subject) -> Option<Markup> {
    let tally = &subject.tally;
    let accuracy = tally.taught.accuracy()? as f32;
    if tally.is_one_class || tally.all.pictures() < ENOUGH_PICTURES {
        None
    } else if accuracy < GOOD_ACCURACY {
        stronger_model(subject, accuracy)
    } else {
        cheaper_model(subject)
    }
}

fn stronger_model(Subject { cost, controls, .. }: &Subject, accuracy: f32) -> Option<Markup> {
    let may_grow = cost.cycles < LARGE_CYCLES;
    let is_poor = accuracy < POOR_ACCURACY;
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
    (may_grow || is_poor).then_some(advice)
}

fn cheaper_model(Subject { trained, cost, controls, .. }: &Subject) -> Option<Markup> {
    let trained = trained
        .filter(|trained| trained.estimate.taught().pictures() >= MIN_PICTURES_TO_COMPARE_SIZES)?;
    let chosen = trained.trade_off.iter().find(|tried| tried.is_chosen)?;
    let cheaper = trained.trade_off.iter().find(|tried| {
        let saves_a_third = 3 * tried.cost.cycles < 2 * cost.cycles;
        saves_a_third && tried.accuracy >= chosen.accuracy - NEGLIGIBLE_LOSS
    })?;
    let limit = limits_needed_by(&cheaper.cost).cycles?;
    Some(html! {
        b { "A model of " (millions(cheaper.cost.cycles)) " cycles did as well" }
        " in the trials. To save time and power, train with "
        code { (controls.cycles) " " (limit.div_ceil(10_000) * 10) "K" } "."
    })
}

fn next_step(Subject { tally, trained, model, controls, .. }: &Subject) -> Markup {
    html! {
        @if trained.is_none() {
            b { "When this is good enough" } ", build it into the firmware with "
            code { (controls.export) } "."
        } @else if tally.is_one_class {
            b { "Test it on bad examples." } " With one class, a model only says whether a frame is "
            "known. Put new good pictures in a folder named " @for label in model.labels() { bdi { (label) } }
            " and bad ones in another, and run " code { (controls.evaluate) } "."
        } @else {
            b { "Test it on new pictures" } " from the device's own camera, taken on another day, "
            "with " code { (controls.evaluate) } "."
        }
    }
}
