//! The page's drawings, in SVG.

use maud::{Markup, html};

use super::Subject;
use super::pictures::Pictures;
use crate::present::drawing::class_colour;
use crate::present::figures::{millions, percent};

const WIDTH: f32 = 480.0;
const MAP_HEIGHT: f32 = 300.0;
const MAP_MARGIN: f32 = 24.0;
const PLOT_HEIGHT: f32 = 190.0;
/// Room for the axes' numbers.
const PLOT_MARGIN: f32 = 44.0;

fn coordinate(value: f32) -> String {
    format!("{value:.1}")
}

/// Draws a dot for each picture in its class's colour, with a ring if it was guessed wrong.
pub fn map(Subject { folder, tally, map, .. }: &Subject, pictures: &Pictures) -> Markup {
    let wrong = tally.wrong_pictures();
    let along =
        |share: f32, length: f32| coordinate(MAP_MARGIN + share * (length - 2.0 * MAP_MARGIN));
    html! {
        svg.map viewBox={ "0 0 " (WIDTH) " " (MAP_HEIGHT) } role="img" aria-label="Map of the pictures" {
            @for &(picture, [x, y]) in &map.dots {
                circle.wrong[wrong.contains(&picture)] cx=(along(x, WIDTH)) cy=(along(y, MAP_HEIGHT))
                    r="4" fill=(class_colour(folder.pictures[picture].class)) {
                    title { (pictures.name(picture)) }
                }
            }
        }
        ul.legend {
            @for (class, label) in folder.labels.iter().enumerate() {
                li { i style={ "background:" (class_colour(class)) } {} bdi { (label) } }
            }
        }
    }
}

/// One model on the plot of accuracy against cycles.
pub struct Point {
    pub cycles: u64,
    pub accuracy: f32,
    /// Whether this is the model that the page is about.
    pub is_chosen: bool,
}

pub fn accuracy_against_cycles(points: &[Point]) -> Markup {
    let min_accuracy = points.iter().map(|point| point.accuracy).fold(1.0, f32::min);
    let axes = Axes {
        max_x: 1.1 * points.iter().map(|point| point.cycles).max().unwrap_or(1) as f32,
        // The accuracy axis starts at a multiple of 10%, a little below the lowest point.
        min_share: (((min_accuracy - 0.02) * 10.0).floor() / 10.0).max(0.0),
    };
    let marks = html! {
        @for &Point { cycles, accuracy, is_chosen } in points {
            circle.chosen[is_chosen] cx=(axes.x(cycles as f32)) cy=(axes.y(accuracy)) r="5" {
                title { (percent(accuracy)) " at " (millions(cycles)) " cycles" }
            }
        }
    };
    let x_title = "Estimated Cortex-M4 cycles a frame";
    axes.plot("Accuracy against cycles", x_title, |cycles| millions(cycles as u64), marks)
}

/// A share of the pictures, at each of some thresholds.
pub struct Curve {
    pub name: &'static str,
    pub colour: &'static str,
    pub points: Vec<[f32; 2]>,
}

/// Draws curves for thresholds up to `end`, with a dashed line at the one in use.
pub fn shares_against_threshold(curves: &[Curve], in_use: f32, end: f32) -> Markup {
    let axes = Axes { max_x: end, min_share: 0.0 };
    let vertex =
        |&[threshold, share]: &[f32; 2]| format!("{},{} ", axes.x(threshold), axes.y(share));
    let marks = html! {
        line.in-use x1=(axes.x(in_use)) x2=(axes.x(in_use)) y1=(axes.y(0.0)) y2=(axes.y(1.0)) {}
        @for curve in curves {
            polyline points=(String::from_iter(curve.points.iter().map(vertex))) stroke=(curve.colour) {}
        }
    };
    html! {
        (axes.plot("Labels against the threshold", "Novelty threshold", |it| format!("{it:.2}"), marks))
        ul.legend {
            @for curve in curves { li { i style={ "background:" (curve.colour) } {} (curve.name) } }
        }
    }
}

/// The axes of a plot of shares, up to 100%, against a quantity from 0 up.
struct Axes {
    max_x: f32,
    min_share: f32,
}

impl Axes {
    fn x(&self, value: f32) -> String {
        coordinate(PLOT_MARGIN + value / self.max_x * (WIDTH - 2.0 * PLOT_MARGIN))
    }

    fn y(&self, share: f32) -> String {
        let down = (1.0 - share) / (1.0 - self.min_share);
        coordinate(12.0 + down * (PLOT_HEIGHT - PLOT_MARGIN - 12.0))
    }

    fn plot(
        &self,
        title: &str,
        x_title: &str,
        x_tick: impl Fn(f32) -> String,
        marks: Markup,
    ) -> Markup {
        html! {
            svg.plot viewBox={ "0 0 " (WIDTH) " " (PLOT_HEIGHT) } role="img" aria-label=(title) {
                @for along in [0.0, 0.5, 1.0] {
                    @let share = self.min_share + along * (1.0 - self.min_share);
                    @let value = along * self.max_x;
                    line x1=(self.x(0.0)) x2=(self.x(self.max_x)) y1=(self.y(share)) y2=(self.y(share)) {}
                    text x=(PLOT_MARGIN - 6.0) y=(self.y(share)) dy="4" text-anchor="end" {
                        (format!("{:.0}%", 100.0 * share))
                    }
                    text x=(self.x(value)) y=(self.y(self.min_share)) dy="18" text-anchor="middle" { (x_tick(value)) }
                }
                text x=(WIDTH / 2.0) y=(PLOT_HEIGHT - 6.0) text-anchor="middle" { (x_title) }
                (marks)
            }
        }
    }
}
