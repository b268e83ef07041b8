//! Draws the axes, and each mark that takes its colour from the theme.

use plotters::prelude::*;

use super::canvas::{self, Chart, Drawing, Drawn, HEIGHT, WIDTH};
use super::legend::Legend;
use super::scale::{Frame, spaced};
use super::ticks::Ticks;
use super::{Mark, arrows};
use crate::html::put;

/// More dots than this are drawn smaller.
const FEW_DOTS: usize = 100;
/// The width of an error bar's ends, in the box's units.
const CAP: u32 = 16;
/// How many characters of labels fit under a plot on a phone.
const NARROW_CHARACTERS: usize = 38;

/// Starts an `svg` element that stretches the box over its parent.
pub fn open_box(html: &mut String, attributes: &str) {
    put!(
        html,
        "<svg {attributes} viewBox=\"0 0 {WIDTH} {HEIGHT}\" preserveAspectRatio=\"none\">"
    );
}

/// The labels are placed by percentages outside the box, so that they keep their size on any screen.
pub fn write_axes(html: &mut String, frame: Frame, x: &Ticks, y: &Ticks) {
    let ticks = [&x.marks[..], &y.marks[..]];
    let grid = canvas::draw(frame, ticks, |chart| {
        chart.configure_mesh().disable_axes().draw()
    });
    let axes = canvas::draw(frame, ticks, |chart| {
        chart
            .configure_mesh()
            .disable_mesh()
            .set_all_tick_mark_size(0)
            .draw()
    });
    open_box(html, "class=\"grid\"");
    put!(
        html,
        "<path d=\"{}\"/><path class=\"axes\" d=\"{}\"/></svg>",
        grid.strokes.text,
        axes.strokes.text
    );

    // A narrow screen shows every other label of a crowded axis.
    let is_crowded = x.marks.len() * (x.widest() + 1) > NARROW_CHARACTERS;
    put!(
        html,
        "<g class=\"x-ticks{}\">",
        if is_crowded { " crowded" } else { "" }
    );
    for (share, label) in &axes.x_labels {
        put!(
            html,
            "<text x=\"{}%\" y=\"100%\">{label}</text>",
            percent(*share)
        );
    }
    html.push_str("</g><g class=\"y-ticks\">");
    for (share, label) in &axes.y_labels {
        put!(html, "<text y=\"{}%\">{label}</text>", percent(*share));
    }
    html.push_str("</g>");
}

/// A share as a percentage with two decimals at most.
pub fn percent(share: f64) -> f32 {
    (share * 1e4).round() as f32 / 100.0
}

/// Writes the figure's mark of this index. `aspect` is the plot's width over its height.
pub fn write_mark(
    html: &mut String,
    marks: &[Mark],
    index: usize,
    frame: Frame,
    aspect: f64,
    legend: &Legend<'_>,
) {
    let mark = &marks[index];
    let Drawing { strokes, fills, .. } =
        canvas::draw(frame, [&[], &[]], |chart| paint(chart, mark, frame, aspect));
    let Drawing { dots, .. } =
        canvas::draw(frame, [&[], &[]], |chart| paint_dots(chart, mark, frame));
    let stroke_shape = match mark {
        Mark::Points { .. } => "error-bars",
        Mark::Arrows { .. } => "arrows",
        _ => "line",
    };
    let dot_shape = if mark.points().len() > FEW_DOTS && matches!(mark, Mark::Points { .. }) {
        "dots many"
    } else {
        "dots"
    };
    let fill_shape = if matches!(mark, Mark::Band { .. }) {
        "shade"
    } else {
        "shade bins"
    };
    for (shape, path) in [
        (fill_shape, fills),
        (stroke_shape, strokes),
        (dot_shape, dots),
    ] {
        if !path.text.is_empty() {
            put!(
                html,
                "<path {} d=\"{}\"/>",
                legend.attributes(index, shape),
                path.text
            );
        }
    }
}

fn paint(chart: &mut Chart<'_>, mark: &Mark, frame: Frame, aspect: f64) -> Drawn {
    let is_drawable = |point: &[f64; 2]| frame.spaced(*point).is_some();

    let pair = |&[x, y]: &[f64; 2]| (x, y);
    // A range may start below a log axis, so long as it ends on it.
    let has_range = |&[x, low, high]: &[f64; 3]| {
        is_drawable(&[x, low.max(high)])
            && spaced(low.min(high), false).is_some()
            && !(low + high).is_nan()
    };
    match mark {
        Mark::Line { points, .. } if !is_one_dot(points, frame) => {
            for stroke in points.split(|point| !is_drawable(point)) {
                chart.draw_series(LineSeries::new(stroke.iter().map(pair), BLACK))?;
            }
        }

        Mark::Points { bars, .. } => {
            let bar = |&[x, low, high]: &[f64; 3]| {
                ErrorBar::new_vertical(x, low, low.midpoint(high), high, BLACK, CAP)
            };
            chart.draw_series(bars.iter().filter(|range| has_range(range)).map(bar))?;
        }
        Mark::Band { ranges, .. } => {
            let outline = |stretch: &[[f64; 3]]| {
                let upper = stretch.iter().map(|&[x, _, high]| (x, high));
                let lower = stretch.iter().rev().map(|&[x, low, _]| (x, low));
                Polygon::new(upper.chain(lower).collect::<Vec<_>>(), BLACK)
            };
            chart.draw_series(ranges.split(|range| !has_range(range)).map(outline))?;
        }
        Mark::Histogram { bins, .. } => {
            let filled = bins
                .iter()
                .filter(|&&[left, _, density]| density > 0.0 && is_drawable(&[left, density]));
            chart.draw_series(filled.map(|&[left, right, density]| {
                Rectangle::new([(left, density), (right, 0.0)], BLACK)
            }))?;
        }
        Mark::Arrows { arrows, .. } => {
            let shapes = arrows::Scaled::new(arrows, frame, aspect)
                .into_iter()
                .flat_map(|scaled| scaled.strokes());
            chart.draw_series(shapes.map(|stroke| PathElement::new(stroke, BLACK)))?;
        }
        Mark::Line { .. } | Mark::Heatmap { .. } | Mark::Image { .. } => {}
    }
    Ok(())
}

fn paint_dots(chart: &mut Chart<'_>, mark: &Mark, frame: Frame) -> Drawn {
    if matches!(mark, Mark::Points { .. }) || is_one_dot(mark.points(), frame) {
        let drawable = mark
            .points()
            .iter()
            .filter(|point| frame.spaced(**point).is_some());
        chart.draw_series(drawable.map(|&[x, y]| Circle::new((x, y), 1, BLACK)))?;
    }
    Ok(())
}

/// Whether a line never leaves its first point, and so would hardly show.
fn is_one_dot(points: &[[f64; 2]], frame: Frame) -> bool {
    let mut drawable = points.iter().filter_map(|&point| frame.spaced(point));
    let first = drawable.next();
    drawable.all(|point| Some(point) == first)
}
