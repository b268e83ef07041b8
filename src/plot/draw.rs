//! Lays a figure out.
//!
//! The marks are drawn in a box that stretches with the page, and the ticks are placed by percentages outside it, so
//! that text and strokes keep their size on any screen.

use super::heatmap::Grid;
use super::legend::Legend;
use super::path::{self, SIZE};
use super::scale::Frame;
use super::ticks::Ticks;
use super::{Figure, Mark};
use crate::html::{Text, put};

/// How many characters of labels fit under a plot on a phone.
const NARROW_CHARACTERS: usize = 38;
/// How many points a sketch may hold.
const SKETCH_POINTS: usize = 700;

/// A figure with its axes settled.
struct Layout<'a> {
    figure: &'a Figure,
    frame: Frame,
    equal: bool,
    /// Each heat map, with its unit.
    grids: Vec<(Grid, &'a str)>,
    legend: Legend<'a>,
}

impl Figure {
    /// A `figure` element that holds the plot as inline SVG, with its legend and caption.
    pub fn to_html(&self) -> String {
        let mut html = String::from("<figure class=\"plot\">");
        match Layout::new(self) {
            Some(layout) => layout.write(&mut html),
            None => html.push_str(match self.x.log || self.y.log {
                true => "<p class=\"nothing\">Nothing to draw: no point is finite, and positive on its log axis.</p>",
                false => "<p class=\"nothing\">Nothing to draw: no point is finite.</p>",
            }),
        }
        if !self.caption.is_empty() {
            put!(html, "<figcaption>{}</figcaption>", Text(&self.caption));
        }
        html + "</figure>"
    }

    /// The marks alone as a small decoration, or `None` if there are none to draw.
    pub fn to_sketch(&self) -> Option<String> {
        let figure = self.clone().thinned_to(SKETCH_POINTS);
        let layout = Layout::new(&figure)?;
        let mut html = String::from("<svg class=\"sketch\" aria-hidden=\"true\"");
        if layout.equal {
            put!(
                html,
                " style=\"width:auto;aspect-ratio:{:.3}\"",
                layout.aspect()
            );
        }
        layout.write_marks(&mut html);
        Some(html)
    }
}

impl<'a> Layout<'a> {
    fn new(figure: &'a Figure) -> Option<Self> {
        let mut frame = Frame::around(figure);
        let grid = |mark: &'a Mark| match mark {
            Mark::Heatmap { unit, cells } => Some((Grid::new(cells, frame)?, unit.as_str())),
            _ => None,
        };
        let grids: Vec<_> = figure.marks.iter().filter_map(grid).collect();
        grids
            .iter()
            .flat_map(|(grid, _)| grid.corners())
            .for_each(|corner| frame.include(corner));
        if frame.is_empty() {
            return None;
        }
        // A decade and a unit have no common scale.
        let equal = figure.equal && figure.x.log == figure.y.log;
        let frame = if equal {
            frame.proportioned()
        } else {
            frame.opened()
        };
        let frame = if grids.is_empty() {
            frame.padded()
        } else {
            frame
        };
        Some(Self {
            figure,
            frame,
            equal,
            grids,
            legend: Legend::new(&figure.marks, frame),
        })
    }

    /// Width over height, when both axes have one scale.
    fn aspect(&self) -> f64 {
        (self.frame.x.span() / self.frame.y.span()).clamp(0.5, 3.0)
    }

    fn write(&self, html: &mut String) {
        let Figure { x, y, .. } = self.figure;
        let (x_ticks, y_ticks) = (Ticks::new(self.frame.x, 9), Ticks::new(self.frame.y, 8));
        let (x_title, y_title) = (
            x_ticks.title(&x.label, &x.unit),
            y_ticks.title(&y.label, &y.unit),
        );

        put!(
            html,
            "<div class=\"chart{}\" style=\"--labels:{}ch",
            if self.equal { " equal" } else { "" },
            y_ticks.widest()
        );
        if self.equal {
            put!(html, ";--aspect:{:.4}", self.aspect());
        }
        put!(html, "\"><p class=\"y-title\">{}</p>", Text(&y_title));
        put!(
            html,
            "<div class=\"area\"><svg role=\"img\" aria-label=\"{}\">",
            Text(&self.name(&x_title, &y_title))
        );
        write_ticks(html, &x_ticks, &y_ticks);
        html.push_str("<svg class=\"marks\"");
        self.write_marks(html);
        put!(
            html,
            "</svg></div><p class=\"x-title\">{}</p></div>",
            Text(&x_title)
        );
        for (grid, unit) in &self.grids {
            write_colour_scale(html, grid, unit);
        }
        self.legend.write(html);
    }

    /// What a screen reader says of the plot.
    fn name(&self, x_title: &str, y_title: &str) -> String {
        let [x, y] = [(x_title, "x"), (y_title, "y")]
            .map(|(title, axis)| if title.is_empty() { axis } else { title });
        match self.grids.is_empty() {
            true => format!("Plot of {y} against {x}"),
            false => format!("Heat map over {x} and {y}"),
        }
    }

    /// Finishes an `svg` element whose start tag is still open.
    fn write_marks(&self, html: &mut String) {
        let (width, height) = SIZE;
        put!(
            html,
            " viewBox=\"0 0 {width} {height}\" preserveAspectRatio=\"none\">"
        );
        for (grid, _) in &self.grids {
            let Ok(picture) = grid.picture() else {
                continue;
            };
            let [[left, bottom], [right, top]] = grid.corners().map(|[x, y]| {
                [
                    self.frame.x.share(x) * f64::from(width),
                    (1.0 - self.frame.y.share(y)) * f64::from(height),
                ]
            });
            put!(
                html,
                "<image x=\"{left:.0}\" y=\"{top:.0}\" width=\"{:.0}\" height=\"{:.0}\"",
                right - left,
                bottom - top
            );
            put!(html, " preserveAspectRatio=\"none\" href=\"{picture}\"/>");
        }
        for (index, mark) in self.figure.marks.iter().enumerate() {
            let points = mark.points();
            let drawn = || points.iter().filter_map(|&point| self.frame.spaced(point));
            let Some(first) = drawn().next() else {
                continue;
            };
            let (shape, data) = match mark {
                Mark::Line { .. } if drawn().any(|point| point != first) => {
                    ("line", path::line(self.frame, points))
                }
                Mark::Points { .. } if points.len() > 100 => {
                    ("dots many", path::dots(self.frame, points))
                }
                _ => ("dots", path::dots(self.frame, points)),
            };
            put!(
                html,
                "<path {} d=\"{data}\"/>",
                self.legend.attributes(index, shape)
            );
        }
        html.push_str("</svg>");
    }
}

/// A share as a percentage with two decimals at most.
fn percent(share: f64) -> f32 {
    (share * 1e4).round() as f32 / 100.0
}

fn write_ticks(html: &mut String, x: &Ticks, y: &Ticks) {
    html.push_str(
        "<svg class=\"grid\" viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\"><path d=\"",
    );
    x.marks
        .iter()
        .for_each(|(share, _)| put!(html, "M{} 0v100", percent(*share)));
    y.marks
        .iter()
        .for_each(|(share, _)| put!(html, "M0 {}h100", percent(1.0 - share)));
    html.push_str("\"/><path class=\"axes\" d=\"M0 0v100h100\"/></svg>");

    // A narrow screen shows every other label of a crowded axis.
    let crowded = x.marks.len() * (x.widest() + 1) > NARROW_CHARACTERS;
    put!(
        html,
        "<g class=\"x-ticks{}\">",
        if crowded { " crowded" } else { "" }
    );
    x.marks.iter().for_each(|(share, label)| {
        put!(
            html,
            "<text x=\"{}%\" y=\"100%\">{label}</text>",
            percent(*share)
        )
    });
    html.push_str("</g><g class=\"y-ticks\">");
    y.marks.iter().for_each(|(share, label)| {
        put!(html, "<text y=\"{}%\">{label}</text>", percent(1.0 - share))
    });
    html.push_str("</g>");
}

fn write_colour_scale(html: &mut String, grid: &Grid, unit: &str) {
    let (scale, ramp) = grid.colours();
    let ticks = Ticks::new(scale, 6);
    html.push_str("<div class=\"colour-scale\"><div style=\"background:linear-gradient(90deg");
    ramp.iter()
        .for_each(|[red, green, blue]| put!(html, ",#{red:02x}{green:02x}{blue:02x}"));
    html.push_str(")\">");
    ticks.marks.iter().for_each(|(share, label)| {
        put!(
            html,
            "<span style=\"left:{}%\">{label}</span>",
            percent(*share)
        )
    });
    put!(html, "</div>{}</div>", Text(&ticks.title("", unit)));
}
