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

fn number(value: f32) -> String {
    format!("{value:.1}")
}

/// A dot a picture, in its class's colour, and ringed if it was guessed wrong.
pub fn map(Subject { folder, tally, map, .. }: &Subject, pictures: &Pictures) -> Markup {
    let wrong = tally.wrong();
    let along = |share: f32, length: f32| number(MAP_MARGIN + share * (length - 2.0 * MAP_MARGIN));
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

/// A model's cycles, its accuracy, and whether it is the one that the page is about.
pub type Point = (u64, f32, bool);

pub fn accuracy_against_cycles(points: &[Point]) -> Markup {
    let most_cycles = 1.1 * points.iter().map(|point| point.0).max().unwrap_or(1) as f32;
    let least = points.iter().map(|point| point.1).fold(1.0, f32::min);
    let floor = (((least - 0.02) * 10.0).floor() / 10.0).max(0.0);
    let x = |cycles: f32| number(PLOT_MARGIN + cycles / most_cycles * (WIDTH - 2.0 * PLOT_MARGIN));
    let y = |accuracy: f32| {
        number(12.0 + (1.0 - accuracy) / (1.0 - floor) * (PLOT_HEIGHT - PLOT_MARGIN - 12.0))
    };
    html! {
        svg.plot viewBox={ "0 0 " (WIDTH) " " (PLOT_HEIGHT) } role="img" aria-label="Accuracy against cycles" {
            @for share in [0.0, 0.5, 1.0] {
                @let (accuracy, cycles) = (floor + share * (1.0 - floor), share * most_cycles);
                line x1=(x(0.0)) x2=(x(most_cycles)) y1=(y(accuracy)) y2=(y(accuracy)) {}
                text x=(PLOT_MARGIN - 6.0) y=(y(accuracy)) dy="4" text-anchor="end" {
                    (format!("{:.0}%", 100.0 * accuracy))
                }
                text x=(x(cycles)) y=(y(floor)) dy="18" text-anchor="middle" { (millions(cycles as u64)) }
            }
            text x=(WIDTH / 2.0) y=(PLOT_HEIGHT - 6.0) text-anchor="middle" { "Estimated Cortex-M4 cycles a frame" }
            @for &(cycles, accuracy, is_chosen) in points {
                circle.chosen[is_chosen] cx=(x(cycles as f32)) cy=(y(accuracy)) r="5" {
                    title { (percent(accuracy)) " at " (millions(cycles)) " cycles" }
                }
            }
        }
    }
}
