//! Line charts as SVG. Names go in a legend beside the picture, so no user's text is ever in it.

use crate::measure::Roc;
use anyhow::Result;
use plotters::prelude::*;

/// Told apart with any kind of colour vision.
const COLOURS: [RGBColor; 10] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(51, 34, 136),
    RGBColor(136, 34, 85),
    RGBColor(153, 153, 51),
    RGBColor(60, 60, 60),
];
const GRID: RGBColor = RGBColor(226, 230, 235);
const INK: RGBColor = RGBColor(85, 95, 108);

/// A name and its points.
type Line = (String, Vec<(f64, f64)>);

pub struct Chart {
    across: &'static str,
    up: String,
    lines: Vec<Line>,
    /// Whether equal steps across stand for doublings.
    doubling: bool,
}

impl Chart {
    /// A chart of figures from 0 to 1.
    pub(super) fn shares(across: &'static str, up: &str, lines: Vec<Line>) -> Chart {
        Chart { across, up: up.to_owned(), lines, doubling: false }
    }

    pub(super) fn doubling(self) -> Chart {
        Chart { doubling: true, ..self }
    }

    /// Each named line's name and colour.
    pub(super) fn legend(&self) -> impl Iterator<Item = (&str, String)> {
        let lines = self.lines.iter().zip(COLOURS.iter().cycle()).filter(|((name, _), _)| !name.is_empty());
        lines.map(|((name, _), RGBColor(red, green, blue))| (&**name, format!("#{red:02x}{green:02x}{blue:02x}")))
    }

    pub(super) fn svg(&self) -> Result<String> {
        let points = || self.lines.iter().flat_map(|(_, points)| points);
        let least = points().map(|point| point.0).fold(f64::MAX, f64::min);
        let place = |x: f64| if self.doubling { (x / least).log2() } else { x };
        let (left, right) = (place(least), points().map(|point| place(point.0)).fold(place(least) + 1.0, f64::max));
        let bottom = (points().map(|point| point.1).fold(0.99, f64::min) * 10.0).floor() / 10.0;
        let tick = |x: &f64| match self.doubling {
            true => format!("{:.0}", least * x.exp2()),
            false => format!("{}", (x * 100.0).round() / 100.0),
        };
        let mut svg = String::new();
        {
            let area = SVGBackend::with_string(&mut svg, (500, 290)).into_drawing_area();
            let mut builder = ChartBuilder::on(&area);
            builder.margin(8).margin_right(24).x_label_area_size(42).y_label_area_size(58);
            let mut chart = builder.build_cartesian_2d(left..right, bottom..1.0)?;
            let mut mesh = chart.configure_mesh();
            mesh.max_light_lines(0).bold_line_style(GRID).axis_style(INK).label_style(("sans-serif", 15, &INK));
            mesh.x_labels(if right - left > 1.0 { ((right - left) as usize + 1).min(10) } else { 6 }).y_labels(6);
            mesh.x_label_formatter(&tick).y_label_formatter(&|y| format!("{:.0}%", 100.0 * y));
            mesh.x_desc(self.across).y_desc(&self.up).draw()?;
            for ((_, points), colour) in self.lines.iter().zip(COLOURS.iter().cycle()) {
                let points = points.iter().map(|&(x, y)| (place(x), y));
                chart.draw_series(LineSeries::new(points, colour.filled().stroke_width(2)).point_size(3))?;
            }
            area.present()?;
        }
        Ok(svg)
    }
}

/// A small picture with no axes.
pub(super) fn roc_svg(roc: &Roc) -> Result<String> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (96, 96)).into_drawing_area();
        let mut chart = ChartBuilder::on(&area).margin(3).build_cartesian_2d(0.0..1.0, 0.0..1.0)?;
        let frame_and_chance = [(0.0, 0.0), (0.0, 1.0), (1.0, 1.0), (1.0, 0.0), (0.0, 0.0), (1.0, 1.0)];
        chart.draw_series(LineSeries::new(frame_and_chance, GRID))?;
        let mut points = roc.points.clone();
        points.dedup_by_key(|point| chart.backend_coord(point));
        chart.draw_series(LineSeries::new(points, COLOURS[0].stroke_width(2)))?;
        area.present()?;
    }
    Ok(svg)
}
