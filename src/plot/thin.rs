//! Fits a figure into a budget of points, by looking at it ever more coarsely until it fits.

use super::arrows;
use super::scale::Frame;
use super::simplify::{Ink, Point, Stroke, envelope, seen, straighten};
use super::{Figure, Mark};

/// A point takes about six bytes of a page, so this is about 20 KB.
const BUDGET: usize = 3200;
/// A dot, or the start of a stroke, takes about as many bytes as this many points of a line.
const MOVE_COST: f32 = 1.5;
/// What a mark's own element takes, counted in points.
const MARK_COST: usize = 8;
/// Past this coarseness it is better to leave out some of many marks than to spoil them all.
const TOLERABLE: i32 = 4;
/// So few marks are all drawn, however coarsely.
const FEW_MARKS: usize = 12;
/// How many points an error bar, and a range of a band, count for.
const BAR_COST: usize = 10;
const RANGE_COST: usize = 4;

/// A line or a scatter, where it is seen.
struct Shape {
    /// Its index among the figure's marks.
    mark: usize,
    form: Form,
    strokes: Vec<Stroke>,
    /// Whether the figure's range needs it.
    outermost: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// A line that never turns back in x.
    Graph,
    Curve,
    /// Its one stroke holds the dots.
    Scatter,
}

impl Figure {
    /// Drops the points that a reader could not tell apart, so that a page and the cache stay small.
    pub fn thinned(self) -> Self {
        self.thinned_to(BUDGET)
    }

    pub(super) fn thinned_to(mut self, budget: usize) -> Self {
        let frame = Frame::around(&self).opened();

        let has_ranges = |mark: &&Mark| matches!(mark, Mark::Points { bars: ranges, .. } | Mark::Band { ranges, .. } if !ranges.is_empty());
        let share = budget / self.marks.iter().filter(has_ranges).count().max(1);
        let bars_before = self.bars();
        for mark in &mut self.marks {
            match mark {
                Mark::Heatmap { field, .. } => field.thin(frame),
                Mark::Image { field } => field.thin(frame),
                Mark::Arrows { arrows, .. } => arrows::thin(arrows, frame),
                Mark::Points { bars, .. } => thin_bars(bars, share / BAR_COST),
                Mark::Band { ranges, .. } => thin_band(ranges, share / RANGE_COST),
                Mark::Line { .. } | Mark::Histogram { .. } => {}
            }
        }
        let series_before = self.marks.len();
        self.thin_lines_and_dots(frame, budget);
        if self.marks.len() < series_before {
            self.note(&format!(
                "{} of {series_before} series are drawn.",
                self.marks.len()
            ));
        }
        if self.bars() < bars_before {
            self.note(&format!(
                "{} of {bars_before} error bars are drawn.",
                self.bars()
            ));
        }

        self
    }

    fn bars(&self) -> usize {
        self.marks
            .iter()
            .map(|mark| {
                if let Mark::Points { bars, .. } = mark {
                    bars.len()
                } else {
                    0
                }
            })
            .sum()
    }

    fn thin_lines_and_dots(&mut self, frame: Frame, budget: usize) {
        let cost: usize = self
            .marks
            .iter()
            .map(|mark| mark.points().len() + MARK_COST)
            .sum();
        if cost <= budget / 4 {
            return;
        }
        let mut shapes: Vec<Shape> = self
            .marks
            .iter()
            .enumerate()
            .filter_map(|mark| Shape::new(mark, frame))
            .collect();
        mark_outermost(&mut shapes);
        let mut coarseness = 0;
        let thinned = loop {
            let is_crowded = coarseness >= TOLERABLE || shapes.len() * 2 * MARK_COST > budget;
            match fit(&shapes, coarseness, budget) {
                Some(thinned) => break thinned,
                None if shapes.len() > FEW_MARKS && is_crowded => leave_some_out(&mut shapes),
                None => coarseness += 1,
            }
        };

        let mut thinned = shapes
            .iter()
            .map(|shape| shape.mark)
            .zip(thinned)
            .peekable();
        for (index, mut mark) in std::mem::take(&mut self.marks).into_iter().enumerate() {
            if let Mark::Line { points, .. } | Mark::Points { points, .. } = &mut mark {
                let Some((_, strokes)) = thinned.next_if(|(mark, _)| *mark == index) else {
                    continue;
                };
                let values = |stroke: &Stroke| {
                    stroke
                        .iter()
                        .map(|point| points[point.index])
                        .collect::<Vec<_>>()
                };
                *points = strokes
                    .iter()
                    .map(values)
                    .collect::<Vec<_>>()
                    .join(&[f64::NAN; 2]);
            }
            self.marks.push(mark);
        }
    }
}

/// Of each run of neighbours, keeps the longest bar.
fn thin_bars(bars: &mut Vec<[f64; 3]>, most: usize) {
    if bars.len() <= most {
        return;
    }
    let length = |[_, low, high]: &[f64; 3]| (high - low).abs().max(0.0);
    bars.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let runs = bars.chunks(bars.len().div_ceil(most.max(1)));
    *bars = runs
        .filter_map(|run| run.iter().max_by(|a, b| length(a).total_cmp(&length(b))))
        .copied()
        .collect();
}

/// Each run of neighbours becomes the range that holds them all, and the band keeps its two ends.
fn thin_band(ranges: &mut Vec<[f64; 3]>, most: usize) {
    let [first, inner @ .., last] = &ranges[..] else {
        return;
    };
    if inner.len() <= most {
        return;
    }
    let around = |run: &[[f64; 3]]| {
        let whole = || {
            run.iter()
                .filter(|range| range.iter().all(|number| number.is_finite()))
        };
        let ends = || whole().flat_map(|&[_, low, high]| [low, high]);
        let middle = whole()
            .nth(whole().count() / 2)
            .map_or(f64::NAN, |range| range[0]);
        [
            middle,
            ends().fold(f64::NAN, f64::min),
            ends().fold(f64::NAN, f64::max),
        ]
    };
    let runs = inner.chunks(inner.len().div_ceil(most.max(1))).map(around);
    *ranges = [*first].into_iter().chain(runs).chain([*last]).collect();
}

/// Every shape's strokes at this coarseness, if they fit. They do once a square of ink covers the plot.
fn fit(shapes: &[Shape], coarseness: i32, budget: usize) -> Option<Vec<Vec<Stroke>>> {
    let mut left = budget.checked_sub(shapes.len() * MARK_COST)?;
    let thin = |shape: &Shape| {
        let strokes = shape.thinned(coarseness, left, budget / 4 / shapes.len())?;
        let points = strokes.iter().map(Vec::len).sum::<usize>() as f32;
        let cost = if shape.form == Form::Scatter {
            points * MOVE_COST
        } else {
            points + (strokes.len() / 2) as f32
        };
        left = left.checked_sub(cost as usize)?;
        Some(strokes)
    };
    shapes.iter().map(thin).collect()
}

/// Finds the first and last shape, and those that reach each edge of the plot.
fn mark_outermost(shapes: &mut [Shape]) {
    let reaches: Vec<[f32; 6]> = (shapes.iter().enumerate())
        .map(|(index, shape)| {
            let reach = |along: fn(&Point) -> f32| {
                shape
                    .strokes
                    .iter()
                    .flatten()
                    .map(along)
                    .fold(f32::MIN, f32::max)
            };
            [
                reach(|p| p.x),
                reach(|p| -p.x),
                reach(|p| p.y),
                reach(|p| -p.y),
                index as f32,
                -(index as f32),
            ]
        })
        .collect();
    for side in 0..6 {
        if let Some((index, _)) = reaches
            .iter()
            .enumerate()
            .max_by(|(_, a), (_, b)| a[side].total_cmp(&b[side]))
        {
            shapes[index].outermost = true;
        }
    }
}

fn leave_some_out(shapes: &mut Vec<Shape>) {
    let mut ordinary = 0;
    shapes.retain(|shape| {
        ordinary += usize::from(!shape.outermost);
        shape.outermost || ordinary % 2 == 0
    });
}

impl Shape {
    fn new((index, mark): (usize, &Mark), frame: Frame) -> Option<Self> {
        let points = seen(mark.points(), frame);
        let (form, strokes) = match mark {
            Mark::Points { .. } => (Form::Scatter, vec![points]),
            Mark::Line { .. } => {
                let graph = points.is_sorted_by_key(|point| point.x)
                    || points.is_sorted_by_key(|point| -point.x);
                let first_pass = |stroke| {
                    if graph {
                        envelope(stroke, 0.5)
                    } else {
                        straighten(stroke, 0.15)
                    }
                };
                let strokes: Vec<Stroke> = points
                    .chunk_by(|a, b| a.index + 1 == b.index)
                    .map(first_pass)
                    .collect();
                // An envelope keeps the ends of every stroke, so it cannot thin a line that is mostly gaps.
                (
                    if graph && strokes.len() <= 8 {
                        Form::Graph
                    } else {
                        Form::Curve
                    },
                    strokes,
                )
            }
            _ => return None,
        };
        Some(Self {
            mark: index,
            form,
            strokes,
            outermost: false,
        })
    }

    /// `None` if it has more than `most` points. Of a dense scatter, `sample` dots are kept to show its density.
    fn thinned(&self, coarseness: i32, most: usize, sample: usize) -> Option<Vec<Stroke>> {
        let square = 1.5 * 1.4f32.powi(coarseness);
        let tolerance = (square / 6.0).min(1.5);
        let strokes = self.strokes.iter();
        match self.form {
            Form::Graph => Some(
                strokes
                    .map(|stroke| graph(stroke, square, tolerance))
                    .collect(),
            ),
            Form::Curve => {
                let strokes: Vec<Stroke> = strokes
                    .map(|stroke| straighten(stroke, tolerance))
                    .collect();
                Ink::new(square).first_coat(&strokes, most)
            }
            Form::Scatter => {
                let mut ink = Ink::new(square);
                let stride = (self.strokes[0].len() / sample.max(1)).max(2);
                let shows = |(at, dot): &(usize, &Point)| {
                    ink.dot([dot.x, dot.y]) || (coarseness > 1 && at.is_multiple_of(stride))
                };
                let mut dots: Stroke = strokes
                    .flatten()
                    .enumerate()
                    .filter(shows)
                    .take(most + 1)
                    .map(|(_, dot)| *dot)
                    .collect();
                // Neighbours in turn make short moves, and so fewer digits.
                dots.sort_by_key(|point| ((point.y / 16.0) as u32, point.x as u32));
                Some(vec![dots])
            }
        }
    }
}

/// An envelope puts kinks in a smooth line, so it is used only where it saves many points.
fn graph(stroke: &[Point], width: f32, tolerance: f32) -> Stroke {
    let (whole, by_columns) = (
        straighten(stroke, tolerance),
        straighten(&envelope(stroke, width), tolerance),
    );
    if by_columns.len() * 4 < whole.len() * 3 {
        by_columns
    } else {
        whole
    }
}
