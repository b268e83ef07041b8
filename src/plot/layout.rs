//! Lays a figure out.
//!
//! The marks are drawn in a box that stretches with the page, and all text stands outside it, so that text and strokes
//! keep their size on any screen.

use super::arrows::Scaled;
use super::legend::Legend;
use super::marks::{open_box, write_axes, write_mark};
use super::raster::Raster;
use super::scale::Frame;
use super::ticks::Ticks;
use super::{Field, Figure, Mark};
use crate::html::{Text, put};

/// How many points a sketch may hold.
const SKETCH_POINTS: usize = 700;
/// Arrows keep their angles and lengths only in a plot of one shape.
const ARROWS_ASPECT: f64 = 1.6;

/// What sets a plot's proportions.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// The page's width.
    Free,
    /// Its width over its height.
    Fixed(f64),
    /// One row of colours, with no y axis.
    Strip,
}

/// A figure with its axes settled.
struct Layout<'a> {
    figure: &'a Figure,
    frame: Frame,
    shape: Shape,
    rasters: Vec<Raster<'a>>,
    legend: Legend<'a>,
}

impl Figure {
    /// A `figure` element that holds the plot as inline SVG, with its legend and caption. `number` is its place among
    /// the page's labelled figures.
    pub fn to_html(&self, number: Option<&str>) -> String {
        let mut html = String::from("<figure class=\"plot\"");
        if let Some(id) = self.id.as_ref().filter(|_| number.is_some()) {
            put!(html, " id=\"{}\"", Text(id));
        }
        html.push('>');
        let mut caption = self.caption.clone();
        match Layout::new(self) {
            Some(layout) => {
                layout.write(&mut html);
                caption.extend(layout.missing_series());
            }
            None => put!(
                html,
                "<p class=\"nothing\">Nothing to draw: no point is {}.</p>",
                self.drawable()
            ),
        }
        let caption = Text(caption.trim_start());
        match number {
            Some(number) if caption.0.is_empty() => {
                put!(html, "<figcaption><b>Figure {number}</b></figcaption>")
            }
            Some(number) => put!(
                html,
                "<figcaption><b>Figure {number}: </b>{caption}</figcaption>"
            ),
            None if caption.0.is_empty() => {}
            None => put!(html, "<figcaption>{caption}</figcaption>"),
        }
        html + "</figure>"
    }

    /// What a point must be to be drawn.
    fn drawable(&self) -> &'static str {
        if self.x.log || self.y.log {
            "finite, and positive on its log axis"
        } else {
            "finite"
        }
    }

    /// The marks alone as a small decoration, or `None` if there are none to draw.
    pub fn to_sketch(&self) -> Option<String> {
        let mut figure = self.clone();
        for mark in &mut figure.marks {
            if let Mark::Heatmap {
                field: Field { snapshots, .. },
                ..
            }
            | Mark::Image {
                field: Field { snapshots, .. },
            } = mark
            {
                snapshots.drain(..snapshots.len().saturating_sub(1));
            }
        }
        let figure = figure.thinned_to(SKETCH_POINTS);
        let layout = Layout::new(&figure)?;
        let mut attributes = String::from("class=\"sketch\" aria-hidden=\"true\"");
        if let Shape::Fixed(aspect) = layout.shape {
            put!(attributes, " style=\"width:auto;aspect-ratio:{aspect:.3}\"");
        }
        let mut html = String::new();
        layout.write_marks(&mut html, &attributes);
        Some(html)
    }
}

impl<'a> Layout<'a> {
    fn new(figure: &'a Figure) -> Option<Self> {
        let mut frame = Frame::around(figure);
        let rasters: Vec<Raster> = figure
            .marks
            .iter()
            .filter_map(|mark| Raster::new(mark, frame))
            .collect();
        rasters
            .iter()
            .flat_map(Raster::corners)
            .for_each(|corner| frame.include(corner));
        if frame.is_empty() {
            return None;
        }
        let has_arrows = figure
            .marks
            .iter()
            .any(|mark| matches!(mark, Mark::Arrows { .. }));
        let is_strip = rasters.len() == figure.marks.len()
            && matches!(&rasters[..], [only] if only.is_swatches());
        // A decade and a unit have no common scale.
        let is_equal = figure.equal && figure.x.log == figure.y.log && !is_strip;
        frame = if is_equal {
            frame.proportioned()
        } else {
            frame.opened()
        };
        if rasters.is_empty() {
            frame = frame.padded();
        }
        // An arrow reaches past its place.
        if has_arrows && rasters.is_empty() {
            frame = frame.padded();
        }
        let shape = if is_strip {
            Shape::Strip
        } else if is_equal {
            Shape::Fixed((frame.x.span() / frame.y.span()).clamp(0.5, 3.0))
        } else if has_arrows {
            Shape::Fixed(ARROWS_ASPECT)
        } else {
            Shape::Free
        };
        Some(Self {
            figure,
            frame,
            shape,
            rasters,
            legend: Legend::new(&figure.marks, frame),
        })
    }

    fn aspect(&self) -> f64 {
        if let Shape::Fixed(aspect) = self.shape {
            aspect
        } else {
            ARROWS_ASPECT
        }
    }

    fn write(&self, html: &mut String) {
        let Figure { x, y, .. } = self.figure;
        let x_ticks = Ticks::new(self.frame.x, 9);
        let x_title = x_ticks.title(&x.label, &x.unit);
        let y_ticks = if self.shape == Shape::Strip {
            Ticks::default()
        } else {
            Ticks::new(self.frame.y, 8)
        };
        let y_title = y_ticks.title(&y.label, &y.unit);

        let (class, aspect) = match self.shape {
            Shape::Free => ("chart", String::new()),
            Shape::Fixed(aspect) => ("chart equal", format!(";--aspect:{aspect:.4}")),
            Shape::Strip => ("chart strip", String::new()),
        };
        put!(
            html,
            "<div class=\"{class}\" style=\"--labels:{}ch{aspect}\">",
            y_ticks.widest()
        );
        put!(html, "<p class=\"y-title\">{}</p>", Text(&y_title));
        self.write_arrow_keys(html);
        put!(
            html,
            "<div class=\"area\"><svg role=\"img\" aria-label=\"{}\">",
            Text(&self.name(&x_title, &y_title))
        );
        write_axes(html, self.frame, &x_ticks, &y_ticks);
        self.write_marks(html, "class=\"marks\"");
        put!(
            html,
            "</svg></div><p class=\"x-title\">{}</p></div>",
            Text(&x_title)
        );
        for (colours, unit) in self.rasters.iter().filter_map(|raster| raster.key.as_ref()) {
            colours.write(html, unit);
        }
        if let Some(step) = self.rasters.iter().find_map(Raster::last_step) {
            put!(
                html,
                "<p class=\"player\"><output data-last=\"step {step}\"><span>step {step}</span></output></p>"
            );
        }
        self.legend.write(html);
    }

    fn write_arrow_keys(&self, html: &mut String) {
        for (index, mark) in self.figure.marks.iter().enumerate() {
            if let Mark::Arrows { arrows, unit, .. } = mark
                && let Some(scaled) = Scaled::new(arrows, self.frame, self.aspect())
            {
                scaled.write_key(html, &self.legend.attributes(index, "arrow-key"), unit);
            }
        }
    }

    /// What a screen reader says of the plot.
    fn name(&self, x_title: &str, y_title: &str) -> String {
        let [x, y] = [(x_title, "x"), (y_title, "y")]
            .map(|(title, axis)| if title.is_empty() { axis } else { title });
        match self.rasters.first() {
            None => format!("Plot of {y} against {x}"),
            Some(_) if self.shape == Shape::Strip => format!("Colours along {x}"),
            Some(raster) if raster.key.is_some() => format!("Heat map over {x} and {y}"),
            Some(_) => format!("Image over {x} and {y}"),
        }
    }

    /// Rasters lie lowest, then what is shaded, so that neither hides a line.
    fn write_marks(&self, html: &mut String, attributes: &str) {
        open_box(html, attributes);
        self.rasters
            .iter()
            .for_each(|raster| raster.write(html, self.frame));
        let marks = &self.figure.marks;
        let mut order: Vec<usize> = (0..marks.len())
            .filter(|&index| marks[index].label().is_some())
            .collect();
        order.sort_by_key(|&index| {
            !matches!(marks[index], Mark::Band { .. } | Mark::Histogram { .. })
        });
        for index in order {
            write_mark(html, marks, index, self.frame, self.aspect(), &self.legend);
        }
        html.push_str("</svg>");
    }

    /// A note on the series of which nothing shows, since the reader would look for them in vain.
    fn missing_series(&self) -> Option<String> {
        let is_missing = |mark: &&Mark| {
            let mut shows = mark.label().is_none();
            mark.outline(|point| shows = shows || self.frame.spaced(point).is_some());
            !shows
        };
        let missing: Vec<&str> = self
            .figure
            .marks
            .iter()
            .filter(is_missing)
            .filter_map(Mark::label)
            .collect();
        let series = match missing[..] {
            [] => return None,
            [label] if !label.is_empty() => format!("“{label}”"),
            _ => format!("{} of the series", missing.len()),
        };
        Some(format!(
            " (Nothing of {series} is drawn: no point is {}.)",
            self.figure.drawable()
        ))
    }
}
