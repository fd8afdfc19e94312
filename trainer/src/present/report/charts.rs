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
    let max_cycles = 1.1 * points.iter().map(|point| point.cycles).max().unwrap_or(1) as f32;
    let min_accuracy = points.iter().map(|point| point.accuracy).fold(1.0, f32::min);
    // The accuracy axis starts at a multiple of 10%, a little below the lowest point.
    let floor = (((min_accuracy - 0.02) * 10.0).floor() / 10.0).max(0.0);
    let x =
        |cycles: f32| coordinate(PLOT_MARGIN + cycles / max_cycles * (WIDTH - 2.0 * PLOT_MARGIN));
    let y = |accuracy: f32| {
        coordinate(12.0 + (1.0 - accuracy) / (1.0 - floor) * (PLOT_HEIGHT - PLOT_MARGIN - 12.0))
    };
    html! {
        svg.plot viewBox={ "0 0 " (WIDTH) " " (PLOT_HEIGHT) } role="img" aria-label="Accuracy against cycles" {
            @for share in [0.0, 0.5, 1.0] {
                @let accuracy = floor + share * (1.0 - floor);
                @let cycles = share * max_cycles;
                line x1=(x(0.0)) x2=(x(max_cycles)) y1=(y(accuracy)) y2=(y(accuracy)) {}
                text x=(PLOT_MARGIN - 6.0) y=(y(accuracy)) dy="4" text-anchor="end" {
                    (format!("{:.0}%", 100.0 * accuracy))
                }
                text x=(x(cycles)) y=(y(floor)) dy="18" text-anchor="middle" { (millions(cycles as u64)) }
            }
            text x=(WIDTH / 2.0) y=(PLOT_HEIGHT - 6.0) text-anchor="middle" { "Estimated Cortex-M4 cycles a frame" }
            @for &Point { cycles, accuracy, is_chosen } in points {
                circle.chosen[is_chosen] cx=(x(cycles as f32)) cy=(y(accuracy)) r="5" {
                    title { (percent(accuracy)) " at " (millions(cycles)) " cycles" }
                }
            }
        }
    }
}
