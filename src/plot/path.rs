//! A back end for plotters that writes the data of one SVG path.
//!
//! The stock SVG back end fixes colours and sizes in every element. Bare path data is a tenth of the bytes, and leaves
//! colours and widths to the style sheet, so that a plot follows the theme and stays legible at any width.

use std::convert::Infallible;

use plotters::prelude::*;
use plotters_backend::{BackendColor, BackendCoord, BackendStyle, DrawingErrorKind};

use super::scale::Frame;
use crate::html::put;

/// The size of the box that paths are drawn in. The page stretches it over the plot.
pub const SIZE: (u32, u32) = (1600, 1000);

/// Lines through `points`, broken where one cannot be drawn.
pub fn line(frame: Frame, points: &[[f64; 2]]) -> String {
    trace(frame, points.split(|&point| frame.spaced(point).is_none()))
}

/// A stroke of no length at each point, which a round cap makes a dot.
pub fn dots(frame: Frame, points: &[[f64; 2]]) -> String {
    trace(frame, points.chunks(1))
}

fn trace<'a>(frame: Frame, strokes: impl Iterator<Item = &'a [[f64; 2]]>) -> String {
    let mut data = String::new();
    let area = PathData {
        data: &mut data,
        pen: (0, 0),
    }
    .into_drawing_area();
    let axes = (frame.x.low..frame.x.high, frame.y.low..frame.y.high);
    // The back end cannot fail, so neither can the chart.
    if let Ok(mut chart) = ChartBuilder::on(&area).build_cartesian_2d(axes.0, axes.1) {
        let spaced = |stroke: &[[f64; 2]]| -> Vec<(f64, f64)> {
            stroke
                .iter()
                .filter_map(|&point| frame.spaced(point))
                .map(|[x, y]| (x, y))
                .collect()
        };
        let _ = chart.draw_series(strokes.map(|stroke| PathElement::new(spaced(stroke), BLACK)));
    }
    drop(area);
    data
}

struct PathData<'a> {
    data: &'a mut String,
    pen: BackendCoord,
}

impl PathData<'_> {
    fn step(&mut self, to: BackendCoord) {
        for distance in [to.0 - self.pen.0, to.1 - self.pen.1] {
            if distance >= 0 && !self.data.ends_with('m') {
                self.data.push(' ');
            }
            put!(self.data, "{distance}");
        }
        self.pen = to;
    }
}

type Drawn = Result<(), DrawingErrorKind<Infallible>>;

impl DrawingBackend for PathData<'_> {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        SIZE
    }

    fn ensure_prepared(&mut self) -> Drawn {
        Ok(())
    }

    fn present(&mut self) -> Drawn {
        Ok(())
    }

    fn draw_pixel(&mut self, point: BackendCoord, colour: BackendColor) -> Drawn {
        self.draw_path([point], &colour)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        _: &S,
    ) -> Drawn {
        let mut path = path.into_iter();
        let Some(first) = path.next() else {
            return Ok(());
        };
        self.data.push('m');
        self.step(first);
        let moved = self.data.len();
        // Further pairs after a move are lines.
        for point in path {
            if point != self.pen {
                self.step(point);
            }
        }
        if self.data.len() == moved {
            self.data.push_str("h0");
        }
        Ok(())
    }
}
