//! A chart of plotters, on a back end that keeps bare SVG path data.
//!
//! The stock SVG back end fixes colours and sizes in every element. Bare path data is a tenth of the bytes, and leaves
//! colours and widths to the style sheet, so that a plot follows the theme and stays legible at any width.

use std::cell::RefCell;
use std::convert::Infallible;
use std::ops::Range;
use std::rc::Rc;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::prelude::*;
use plotters_backend::text_anchor::HPos;
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingErrorKind,
};

use super::scale::{Frame, Scale, spaced, unspaced};
use super::ticks::Tick;
use crate::html::put;

/// The size of the box that marks are drawn in. The page stretches it over the plot.
pub const WIDTH: i32 = 1600;
pub const HEIGHT: i32 = 1000;
/// plotters draws an axis and its labels only if they have room. The style sheet moves them out of the box.
const LABEL_ROOM: i32 = 1;

pub type Chart<'a> = ChartContext<'a, Recorder, Cartesian2d<Coordinate, Coordinate>>;
pub type Drawn = Result<(), DrawingAreaErrorKind<Infallible>>;

/// What plotters has drawn, by kind.
#[derive(Default)]
pub struct Drawing {
    pub strokes: PathData,
    /// Strokes of no length, which a round cap makes dots.
    pub dots: PathData,
    pub fills: PathData,
    /// Each with its share of the box, from the left or from the top.
    pub x_labels: Vec<(f64, String)>,
    pub y_labels: Vec<(f64, String)>,
}

pub fn draw(
    frame: Frame,
    ticks: [&[Tick]; 2],
    paint: impl FnOnce(&mut Chart<'_>) -> Drawn,
) -> Drawing {
    let drawing = Rc::new(RefCell::default());
    let area = Recorder(Rc::clone(&drawing)).into_drawing_area();
    let x = Coordinate {
        scale: frame.x,
        ticks: ticks[0].to_vec(),
    };
    let y = Coordinate {
        scale: frame.y,
        ticks: ticks[1].to_vec(),
    };
    let mut builder = ChartBuilder::on(&area);
    builder
        .x_label_area_size(LABEL_ROOM)
        .y_label_area_size(LABEL_ROOM);
    let chart = builder.build_cartesian_2d(x, y);
    chart
        .and_then(|mut chart| paint(&mut chart))
        .expect("the back end cannot fail");
    drawing.take()
}

/// An axis, as plotters asks for one.
pub struct Coordinate {
    scale: Scale,
    ticks: Vec<Tick>,
}

impl Ranged for Coordinate {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    /// The end of a bar or a band that a log axis does not have is put at the nearer edge.
    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        let edge = if *value > 0.0 { 1.0 } else { 0.0 };
        let share = spaced(*value, self.scale.log).map_or(edge, |spaced| self.scale.share(spaced));
        from + (share.clamp(0.0, 1.0) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let bold = self
            .ticks
            .iter()
            .filter(|_| !hint.weight().allow_light_points());
        bold.map(|tick| tick.value).collect()
    }

    fn range(&self) -> Range<f64> {
        unspaced(self.scale.low, self.scale.log)..unspaced(self.scale.high, self.scale.log)
    }
}

impl ValueFormatter<f64> for Coordinate {
    fn format_ext(&self, value: &f64) -> String {
        let tick = self.ticks.iter().find(|tick| tick.value == *value);
        tick.expect("plotters labels only the key points")
            .label
            .clone()
    }
}

/// The `d` of an SVG path, in relative moves.
#[derive(Default)]
pub struct PathData {
    pub text: String,
    pen: BackendCoord,
}

impl PathData {
    fn add(&mut self, points: impl IntoIterator<Item = BackendCoord>) {
        let mut points = points.into_iter().map(|(x, y)| (x - LABEL_ROOM, y));
        let Some(first) = points.next() else { return };
        self.text.push('m');
        self.step(first);
        let moved = self.text.len();
        // Further pairs after a move are lines.
        for point in points {
            if point != self.pen {
                self.step(point);
            }
        }
        if self.text.len() == moved {
            self.text.push_str("h0");
        }
    }

    fn step(&mut self, to: BackendCoord) {
        for distance in [to.0 - self.pen.0, to.1 - self.pen.1] {
            if distance >= 0 && !self.text.ends_with('m') {
                self.text.push(' ');
            }
            put!(self.text, "{distance}");
        }
        self.pen = to;
    }
}

pub struct Recorder(Rc<RefCell<Drawing>>);

type Recorded = Result<(), DrawingErrorKind<Infallible>>;

impl DrawingBackend for Recorder {
    type ErrorType = Infallible;

    /// Pixels count from 0 to the box's size, both included.
    fn get_size(&self) -> (u32, u32) {
        (
            (WIDTH + 1 + LABEL_ROOM) as u32,
            (HEIGHT + 1 + LABEL_ROOM) as u32,
        )
    }

    fn ensure_prepared(&mut self) -> Recorded {
        Ok(())
    }

    fn present(&mut self) -> Recorded {
        Ok(())
    }

    fn draw_pixel(&mut self, point: BackendCoord, _: BackendColor) -> Recorded {
        self.0.borrow_mut().dots.add([point]);
        Ok(())
    }

    fn draw_circle<S: BackendStyle>(
        &mut self,
        centre: BackendCoord,
        _: u32,
        style: &S,
        _: bool,
    ) -> Recorded {
        self.draw_pixel(centre, style.color())
    }

    fn draw_line<S: BackendStyle>(
        &mut self,
        from: BackendCoord,
        to: BackendCoord,
        style: &S,
    ) -> Recorded {
        self.draw_path([from, to], style)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        _: &S,
    ) -> Recorded {
        self.0.borrow_mut().strokes.add(path);
        Ok(())
    }

    fn draw_rect<S: BackendStyle>(
        &mut self,
        (left, top): BackendCoord,
        (right, bottom): BackendCoord,
        style: &S,
        _: bool,
    ) -> Recorded {
        self.fill_polygon(
            [(left, bottom), (left, top), (right, top), (right, bottom)],
            style,
        )
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        corners: I,
        _: &S,
    ) -> Recorded {
        self.0.borrow_mut().fills.add(corners);
        Ok(())
    }

    fn draw_text<S: BackendTextStyle>(
        &mut self,
        text: &str,
        style: &S,
        (x, y): BackendCoord,
    ) -> Recorded {
        let mut drawing = self.0.borrow_mut();
        match style.anchor().h_pos {
            HPos::Center => drawing.x_labels.push((
                f64::from(x - LABEL_ROOM) / f64::from(WIDTH),
                text.to_owned(),
            )),
            HPos::Left | HPos::Right => drawing
                .y_labels
                .push((f64::from(y) / f64::from(HEIGHT), text.to_owned())),
        }
        Ok(())
    }
}
