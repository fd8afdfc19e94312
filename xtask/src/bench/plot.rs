//! The plot of accuracy against cycles.

use std::path::Path;

use anyhow::Result;
use covarium::FileKind;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const PRESET_COLOUR: RGBColor = RGBColor(0, 100, 170);
const NETWORK_COLOUR: RGBColor = RGBColor(200, 80, 0);
const FONT: &str = "sans-serif";
const SVG: FileKind =
    FileKind { name: "an SVG drawing", recognises: |start| start.starts_with(b"<svg") };

/// One preset or network.
pub struct Point {
    pub name: &'static str,
    pub cycles: f64,
    /// In per cent.
    pub accuracy: f64,
}

/// The results on one data set.
pub struct Panel {
    pub set: &'static str,
    pub presets: Vec<Point>,
    pub networks: Vec<Point>,
}

pub fn draw(panels: &[Panel], path: &Path) -> Result<()> {
    let mut svg = String::new();
    {
        let sheet = SVGBackend::with_string(&mut svg, (860, 560)).into_drawing_area();
        sheet.fill(&WHITE)?;
        for (panel, area) in panels.iter().zip(sheet.split_evenly((2, 2))) {
            let accuracies =
                || panel.presets.iter().chain(&panel.networks).map(|point| point.accuracy);
            let lowest = accuracies().fold(f64::MAX, f64::min);
            let highest = accuracies().fold(0.0, f64::max);
            let padding = 0.15 * (highest - lowest).max(2.0);
            let mut chart = ChartBuilder::on(&area)
                .caption(panel.set, (FONT, 20))
                .margin(12)
                .x_label_area_size(40)
                .y_label_area_size(50)
                .build_cartesian_2d(
                    (0.3..90.0).log_scale().with_key_points(vec![1.0, 3.0, 10.0, 30.0]),
                    lowest - padding..highest + padding,
                )?;
            chart
                .configure_mesh()
                .x_desc("Million Cortex-M4 cycles, estimated")
                .y_desc("Accuracy, %")
                .x_label_formatter(&|millions| format!("{millions:.0}"))
                .y_labels(5)
                .label_style((FONT, 15))
                .max_light_lines(0)
                .draw()?;

            let place = |point: &Point| (point.cycles / 1e6, point.accuracy);
            chart.draw_series(LineSeries::new(
                panel.presets.iter().map(place),
                PRESET_COLOUR.stroke_width(2),
            ))?;
            for (points, colour) in
                [(&panel.presets, PRESET_COLOUR), (&panel.networks, NETWORK_COLOUR)]
            {
                let style =
                    (FONT, 15).into_font().color(&colour).pos(Pos::new(HPos::Center, VPos::Bottom));
                chart.draw_series(points.iter().map(|point| {
                    EmptyElement::at(place(point))
                        + Circle::new((0, 0), 4, colour.filled())
                        + Text::new(point.name, (0, -7), style.clone())
                }))?;
            }
        }
        sheet.present()?;
    }
    Ok(SVG.write(path, svg.as_bytes())?)
}
