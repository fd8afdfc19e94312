//! The page's sections. `maud` escapes every value, so a user's names stay text.

use maud::{Markup, PreEscaped, html};

use super::advice::advice;
use super::pictures::Pictures;
use super::tally::{Case, Tally};
use super::{Subject, charts};
use crate::apply::evaluate::is_one_class;
use crate::base::error::Error;
use crate::present::figures::{millions, percent};

/// Nothing is fetched, and nothing runs.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const MOST_THUMBNAILS: usize = 42;
const THUMBNAILS_A_COLUMN: usize = 3;
const MOST_LISTED: usize = 2000;
const MOST_MATRIX_CLASSES: usize = 24;
const MOST_FRAMES: usize = 3;

pub fn page(subject: &Subject, pictures: &Pictures) -> Result<Markup, Error> {
    let Subject { tally, folder, trained, .. } = subject;
    let title = if trained.is_some() { "Training report" } else { "Evaluation report" };
    let (suspects, fits_column) =
        (suspects(subject, pictures)?, tally.suspects.len() <= THUMBNAILS_A_COLUMN);
    Ok(html! {
        head {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content=(POLICY);
            title { "Covarium: " (title) }
            style { (PreEscaped(include_str!("style.css"))) }
        }
        body {
            h1 { (title) small { "Pictures: " (folder.pictures.len()) ". Classes: " (folder.labels.len()) "." } }
            (headline(subject))
            section #advice {
                h2 { "What to do next" }
                ol { @for advice in advice(subject, pictures) { li { (advice) } } }
            }
            .columns {
                @if !tally.cases.is_empty() { (matrix(tally)) (classes(subject)) }
                @if fits_column { (suspects) }
                (cost(subject))
                section #map {
                    h2 { "Map of the pictures" }
                    p {
                        "Pictures with like descriptors lie together, whatever their labels; the axes "
                        "mean nothing. A ring is a wrong guess. Point at a dot for its file."
                    }
                    (charts::map(subject, pictures))
                }
            }
            @if !fits_column { (suspects) }
            @if !tally.mistakes.is_empty() {
                section #mistakes {
                    h2 { @if tally.suspects.is_empty() { "Mistakes" } @else { "Other mistakes" } }
                    (gallery(subject, &tally.mistakes, pictures)?)
                }
            }
            (frames(subject, pictures)?)
        }
    })
}

fn kilobytes(bytes: usize) -> String {
    format!("{:.1} KB", bytes as f32 / 1024.0)
}

fn percent_or_dash(share: Option<f32>) -> String {
    share.map_or("–".into(), percent)
}

fn headline(Subject { tally, trained, cost, camera, .. }: &Subject) -> Markup {
    let tested = tally.cases.len();
    html! {
        dl #headline {
            div {
                dd { (percent_or_dash(tally.accuracy())) }
                dt {
                    @if tested == 0 { "accuracy: no picture could be tested" }
                    @else if trained.is_some() { "right, on " (tested) " pictures held out in turn" }
                    @else { "right, on " (tested) " pictures" }
                }
            }
            @if let Some(cells) = trained.and_then(|trained| trained.details.cell_accuracy) {
                div { dd { (percent(cells)) } dt { "of their cells" } }
            }
            @if trained.is_none() { div { dd { (percent_or_dash(tally.unknown_rate())) } dt { "unknown" } } }
            div { dd { (millions(cost.cycles)) } dt { "estimated cycles a frame of " (camera.format().name()) ":" (camera.size()) } }
            div { dd { (kilobytes(cost.ram_bytes)) } dt { "RAM" } }
            div { dd { (kilobytes(cost.flash_bytes)) } dt { "flash" } }
        }
    }
}

fn matrix(tally: &Tally) -> Markup {
    let shown = tally.most_confused(MOST_MATRIX_CLASSES);
    let is_partial = shown.len() < tally.classes().count();
    let shade = |truth: usize, guess: usize| {
        let share = tally.counts[truth][guess] as f32 / tally.pictures(truth).max(1) as f32;
        format!("--share:{:.2}", share.sqrt())
    };
    html! {
        section #matrix .wide[shown.len() > 12] {
            h2 { "Confusion matrix" }
            p {
                "A row is the pictures of one class, and a column what the model took them for."
                @if is_partial { " These are the " (shown.len()) " classes of the worst confusions." }
            }
            table {
                tr { td {} @for &guess in &shown { th scope="col" title=(tally.names[guess]) { span { (tally.names[guess]) } } } @if is_partial { th scope="col" { span { i { "others" } } } } }
                @for &truth in &shown {
                    tr {
                        th scope="row" title=(tally.names[truth]) { (tally.names[truth]) }
                        @for &guess in &shown {
                            @let count = tally.counts[truth][guess];
                            td.right[truth == guess] style=(shade(truth, guess)) { @if count > 0 { (count) } }
                        }
                        @if is_partial {
                            @let within: usize = shown.iter().map(|&guess| tally.counts[truth][guess]).sum();
                            td style="--share:0" { (tally.pictures(truth) - within) }
                        }
                    }
                }
            }
        }
    }
}

fn classes(Subject { tally, .. }: &Subject) -> Markup {
    html! {
        section #classes {
            h2 { "Each class" }
            p {
                "Recall is how many of a class's pictures are found. Precision is how often that "
                "answer is right."
            }
            table.figures {
                tr { th { "Class" } th { "Pictures" } th { "Recall" } th { "Precision" } }
                @for class in tally.classes() {
                    tr {
                        th scope="row" { (tally.names[class]) }
                        td { (tally.pictures(class)) }
                        td { (percent_or_dash(tally.recall(class))) }
                        td { (percent_or_dash(tally.precision(class))) }
                    }
                }
            }
        }
    }
}

fn cost(Subject { tally, trained, cost, camera, controls, .. }: &Subject) -> Markup {
    let tried = trained.map_or(&[][..], |trained| &trained.trade_off);
    let mut rows = Vec::from_iter(
        tried
            .iter()
            .map(|it| (if it.is_chosen { cost } else { &it.cost }, it.accuracy, it.is_chosen)),
    );
    if rows.len() < 2 {
        rows = Vec::from_iter(tally.accuracy().map(|accuracy| (cost, accuracy, true)));
    }
    let points =
        Vec::from_iter(rows.iter().map(|&(cost, accuracy, is_it)| (cost.cycles, accuracy, is_it)));
    html! {
        section #cost {
            h2 { "Accuracy against cost" }
            p {
                "On a Cortex-M4F with the camera " code { (camera.format().name()) ":" (camera.size()) }
                ". RAM is a workspace of " (cost.workspace_bytes) " bytes and the stack. Flash is a model of "
                (cost.model_bytes) " bytes and the library. For another camera, give " code { (controls.camera) } "."
                @if rows.len() > 1 { " These accuracies are from quick trials, and good only for comparing sizes; the usual size stays unless another is clearly better." }
            }
            @if !rows.is_empty() {
                (charts::accuracy_against_cycles(&points))
                table.figures {
                    tr { th { "Cycles" } th { "RAM" } th { "Flash" } th { "Accuracy" } th {} }
                    @for (cost, accuracy, is_chosen) in rows {
                        tr.chosen[is_chosen] {
                            th { (millions(cost.cycles)) }
                            td { (kilobytes(cost.ram_bytes)) }
                            td { (kilobytes(cost.flash_bytes)) }
                            td { (percent(accuracy)) }
                            td { @if is_chosen { "this model" } }
                        }
                    }
                }
            }
        }
    }
}

fn suspects(subject: &Subject, pictures: &Pictures) -> Result<Markup, Error> {
    Ok(html! {
        @if !subject.tally.suspects.is_empty() {
            section #suspects {
                h2 { "Probably mislabelled" }
                p {
                    "The model is sure of another class for these, and they lie among that class's "
                    "pictures on the map. Some may only look alike."
                }
                (gallery(subject, &subject.tally.suspects, pictures)?)
            }
        }
    })
}

/// A path that breaks between its folders.
fn file(path: &str) -> Markup {
    html! { code { @for part in path.split_inclusive(['/', '\\']) { (part) wbr; } } }
}

fn gallery(subject: &Subject, cases: &[Case], pictures: &Pictures) -> Result<Markup, Error> {
    let (shown, names) = (&cases[..cases.len().min(MOST_THUMBNAILS)], &subject.tally.names);
    let thumbnails = pictures.thumbnails(&Vec::from_iter(shown.iter().map(|case| case.picture)))?;
    let guess = |case: &Case| {
        html! {
            "taken for " b { bdi { (names[case.guess]) } }
            @if !is_one_class(subject.model) {
                ", " (format!("{:.0}%", 100.0 * case.confidence)) @if !case.is_known { ", unknown" }
            }
        }
    };
    Ok(html! {
        .gallery {
            @for (case, thumbnail) in shown.iter().zip(thumbnails) {
                figure {
                    img src=(thumbnail) alt="";
                    figcaption { (file(&pictures.name(case.picture))) (guess(case)) }
                }
            }
        }
        @if shown.len() < cases.len() {
            details {
                summary { (cases.len() - shown.len()) " more" @if cases.len() - shown.len() > MOST_LISTED { ", of which these are the surest" } }
                ul { @for case in cases[shown.len()..].iter().take(MOST_LISTED) { li { code { (pictures.name(case.picture)) } " " (guess(case)) } } }
            }
        }
    })
}

fn frames(
    Subject { folder, model, controls, .. }: &Subject,
    pictures: &Pictures,
) -> Result<Markup, Error> {
    let view = model.header().view;
    let first_of = |class| folder.pictures.iter().position(|picture| picture.class == class);
    Ok(html! {
        section #frames {
            h2 { "What the device sees" }
            p {
                "A frame is cropped to its centre and scaled to " (view.size) " pixels, in "
                (if view.colour { "colour" } else { "grey" }) ". If what tells the classes apart is "
                "lost here, move the camera closer, or train with a larger " code { (controls.size) } "."
            }
            .pairs {
                @for picture in (0..MOST_FRAMES).filter_map(first_of) {
                    @let (size, [before, after]) = pictures.before_and_after(picture)?;
                    figure {
                        div { img src=(before) alt="The picture"; "→" img.pixels src=(after) alt="Its frame"; }
                        figcaption { (file(&pictures.name(picture))) (size) " to " (view.size) }
                    }
                }
            }
        }
    })
}
