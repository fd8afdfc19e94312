//! The page's sections. `maud` escapes every value, so a user's names stay text.

use maud::{Markup, PreEscaped, html};

use super::Subject;
use super::advice::advice;
use super::charts::{self, Point};
use super::pictures::Pictures;
use super::tally::Tally;
use super::threshold;
use crate::base::error::Error;
use crate::base::evaluation::Attempt;
use crate::cost::Cost;
use crate::present::figures::{millions, percent};
use crate::train::model::Trained;

/// The browser may fetch nothing and run no script.
const SECURITY_POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
/// Wrong guesses that a section shows as thumbnails.
const MAX_THUMBNAILS: usize = 42;
/// A section with more thumbnails than this takes the page's whole width.
const MAX_THUMBNAILS_IN_COLUMN: usize = 3;
/// Further wrong guesses that a section lists by name.
const MAX_LISTED: usize = 2000;
const MAX_MATRIX_CLASSES: usize = 24;
const MAX_EXAMPLE_FRAMES: usize = 3;

pub fn page(subject: &Subject, pictures: &Pictures) -> Result<Markup, Error> {
    let Subject { tally, folder, trained, .. } = subject;
    let title = if trained.is_some() { "Training report" } else { "Evaluation report" };
    let suspects = suspects(subject, pictures)?;
    let fits_column = tally.suspects.len() <= MAX_THUMBNAILS_IN_COLUMN;
    Ok(html! {
        head {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content=(SECURITY_POLICY);
            title { "Covarium: " (title) }
            style { (PreEscaped(include_str!("style.css"))) }
        }
        body {
            h1 { (title) small { "Pictures: " (folder.pictures.len()) ". Classes: " (folder.class_labels().len()) "." } }
            (headline(subject))
            section #advice {
                h2 { "What to do next" }
                ol { @for advice in advice(subject, pictures) { li { (advice) } } }
            }
            .columns {
                @if tally.all.pictures() > 0 { (matrix(tally)) (classes(subject)) }
                @if fits_column { (suspects) }
                (threshold::section(subject))
                (cost(subject))
                section #map {
                    h2 { "Map of the pictures" }
                    p {
                        "Pictures with similar descriptors lie together, whatever their labels; the axes "
                        "mean nothing. A ring is a wrong guess. Point at a dot for its file."
                    }
                    (charts::map(subject, pictures))
                }
            }
            @if !fits_column { (suspects) }
            @if !tally.mistakes.is_empty() {
                section #mistakes {
                    h2 { @if tally.suspects.is_empty() { "Mistakes" } @else { "Other mistakes" } }
                    (wrong_guesses(tally, &tally.mistakes, pictures)?)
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

/// The share of right answers, in the precision of the page's other figures.
fn accuracy(tally: &Tally) -> Option<f32> {
    tally.all.accuracy().map(|share| share as f32)
}

fn headline(Subject { evaluation, trained, cost, camera, .. }: &Subject) -> Markup {
    let taught = evaluation.taught();
    let tested = taught.pictures();
    let outcomes = [
        (taught.right_and_known(), "right and known"),
        (taught.wrong_and_known(), "wrong and known"),
        (taught.unknown_rate(), "unknown"),
        (evaluation.unknown_accepted(), "of untaught pictures known"),
    ];
    html! {
        dl #headline {
            @for (share, name) in outcomes {
                @if let Some(share) = share { div { dd { (percent(share)) } dt { (name) } } }
            }
            div {
                dd { (percent_or_dash(taught.accuracy().map(|share| share as f32))) }
                dt {
                    @if tested == 0 { "accuracy: no picture could be tested" }
                    @else if trained.is_some() { "right, on " (tested) " pictures held out in turn" }
                    @else { "right, on " (tested) " pictures" }
                    @if let Some([low, high]) = trained.and_then(Trained::accuracy_range) {
                        "; likely " (percent(low)) " to " (percent(high))
                    }
                }
            }
            @if let Some(cells) = trained.and_then(|trained| trained.details.cell_accuracy) {
                div { dd { (percent(cells)) } dt { "of their cells" } }
            }
            div { dd { (millions(cost.cycles)) } dt { "estimated cycles a frame of " (camera.format().name()) ":" (camera.size()) } }
            div { dd { (kilobytes(cost.ram_bytes)) } dt { "RAM" } }
            div { dd { (kilobytes(cost.flash_bytes)) } dt { "flash" } }
        }
    }
}

fn matrix(tally: &Tally) -> Markup {
    let shown = tally.most_confused(MAX_MATRIX_CLASSES);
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
                tr {
                    td {}
                    @for &guess in &shown {
                        th scope="col" title=(tally.names[guess]) { span { (tally.names[guess]) } }
                    }
                    @if is_partial { th scope="col" { span { i { "others" } } } }
                }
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

/// One size of model, as a row of the table of costs.
struct CostRow<'a> {
    cost: &'a Cost,
    accuracy: f32,
    is_chosen: bool,
}

/// The sizes that training compared or, if it compared none, the model alone.
fn cost_rows<'a>(Subject { tally, trained, cost, .. }: &'a Subject) -> Vec<CostRow<'a>> {
    let tried = trained.map_or(&[][..], |trained| &trained.trade_off);
    if tried.len() < 2 {
        let row = accuracy(tally).map(|accuracy| CostRow { cost, accuracy, is_chosen: true });
        return Vec::from_iter(row);
    }
    let rows = tried.iter().map(|size| CostRow {
        cost: if size.is_chosen { cost } else { &size.cost },
        accuracy: size.accuracy,
        is_chosen: size.is_chosen,
    });
    rows.collect()
}

fn cost(subject: &Subject) -> Markup {
    let Subject { cost, camera, controls, .. } = subject;
    let rows = cost_rows(subject);
    let point = |row: &CostRow| Point {
        cycles: row.cost.cycles,
        accuracy: row.accuracy,
        is_chosen: row.is_chosen,
    };
    let points = Vec::from_iter(rows.iter().map(point));
    html! {
        section #cost {
            h2 { "Accuracy against cost" }
            p {
                "On a Cortex-M4F with the camera " code { (camera.format().name()) ":" (camera.size()) }
                ". RAM is a workspace of " (cost.workspace_bytes) " bytes and the stack. Flash is a model of "
                (cost.model_bytes) " bytes and the library. For another camera, give " code { (controls.camera) } "."
                @if rows.len() > 1 {
                    " These accuracies are from quick trials, and good only for comparing sizes; "
                    "the usual size stays unless another is clearly better."
                }
            }
            @if !rows.is_empty() {
                (charts::accuracy_against_cycles(&points))
                table.figures {
                    tr { th { "Cycles" } th { "RAM" } th { "Flash" } th { "Accuracy" } th {} }
                    @for CostRow { cost, accuracy, is_chosen } in rows {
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
                (wrong_guesses(&subject.tally, &subject.tally.suspects, pictures)?)
            }
        }
    })
}

/// A path that may wrap onto a new line after any folder.
fn file(path: &str) -> Markup {
    html! { code { @for part in path.split_inclusive(['/', '\\']) { (part) wbr; } } }
}

/// Thumbnails of the first attempts, and a folded list of the rest.
fn wrong_guesses(
    tally: &Tally,
    attempts: &[Attempt],
    pictures: &Pictures,
) -> Result<Markup, Error> {
    let (shown, rest) = attempts.split_at(attempts.len().min(MAX_THUMBNAILS));
    let shown_pictures = Vec::from_iter(shown.iter().map(|attempt| attempt.picture));
    let thumbnails = pictures.thumbnails(&shown_pictures)?;
    let guess = |attempt: &Attempt| {
        html! {
            "taken for " b { bdi { (tally.names[attempt.guess]) } }
            @if !tally.is_one_class {
                ", " (format!("{:.0}%", 100.0 * attempt.confidence)) @if !attempt.is_known { ", unknown" }
            }
        }
    };
    Ok(html! {
        .gallery {
            @for (attempt, thumbnail) in shown.iter().zip(thumbnails) {
                figure {
                    img src=(thumbnail) alt="";
                    figcaption { (file(&pictures.name(attempt.picture))) (guess(attempt)) }
                }
            }
        }
        @if !rest.is_empty() {
            details {
                summary {
                    (rest.len()) " more"
                    @if rest.len() > MAX_LISTED { ", of which these are the surest" }
                }
                ul {
                    @for attempt in rest.iter().take(MAX_LISTED) {
                        li { code { (pictures.name(attempt.picture)) } " " (guess(attempt)) }
                    }
                }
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
                @for picture in (0..MAX_EXAMPLE_FRAMES).filter_map(first_of) {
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
