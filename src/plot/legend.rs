//! Gives each line and scatter its colour, and says which is which.

use std::collections::HashMap;

use super::Mark;
use super::scale::Frame;
use super::simplify::{self, Ink};
use crate::html::{Text, put};

/// How many colours the theme has.
const COLOURS: usize = 8;
/// How many entries stand for a family.
const SAMPLES: usize = 6;

/// The marks that share a label, and so a colour.
struct Series<'a> {
    label: &'a str,
    line: bool,
    dots: bool,
    paint: Paint,
    listed: bool,
    dashed: bool,
}

#[derive(Clone, Copy)]
enum Paint {
    /// One of the theme's colours, dashed once they are used up.
    Colour(usize),
    /// A percentage along the ramp that tells a large family apart.
    Ramp(usize),
}

pub struct Legend<'a> {
    series: Vec<Series<'a>>,
    /// For each mark. A heat map has none.
    series_of: Vec<Option<usize>>,
}

impl<'a> Legend<'a> {
    pub fn new(marks: &'a [Mark], frame: Frame) -> Self {
        let mut series = Vec::new();
        let mut by_label = HashMap::new();
        let mut join = |mark: &'a Mark| {
            let (Mark::Line { label, .. } | Mark::Points { label, .. }) = mark else {
                return None;
            };
            let index = if label.is_empty() {
                series.len()
            } else {
                *by_label.entry(label).or_insert(series.len())
            };
            if index == series.len() {
                series.push(Series {
                    label,
                    line: false,
                    dots: false,
                    paint: Paint::Colour(index),
                    listed: true,
                    dashed: false,
                });
            }
            match mark {
                Mark::Line { .. } => series[index].line = true,
                _ => series[index].dots = true,
            }
            Some(index)
        };
        let series_of = marks.iter().map(&mut join).collect();
        if series.len() > COLOURS {
            paint_family(&mut series);
        }
        let mut legend = Self { series, series_of };
        legend.dash_lines_that_hide_others(marks, frame);
        legend
    }

    /// A measured line and the expected one often coincide, and both must show.
    fn dash_lines_that_hide_others(&mut self, marks: &[Mark], frame: Frame) {
        let lines = || {
            marks
                .iter()
                .zip(&self.series_of)
                .filter(|(mark, _)| matches!(mark, Mark::Line { .. }))
        };
        if !(2..=COLOURS).contains(&lines().count()) {
            return;
        }
        let mut earlier = Ink::new(4.0);
        for (mark, series) in lines() {
            let stroke = simplify::seen(mark.points(), frame);
            if let Some(series) = series.filter(|_| earlier.share_covered(&stroke) > 0.7) {
                self.series[series].dashed = true;
            }
            stroke
                .windows(2)
                .for_each(|pair| _ = earlier.segment(pair[0], pair[1]));
        }
    }

    /// The attributes that draw a mark as `shape`, which is a class.
    pub fn attributes(&self, mark: usize, shape: &str) -> String {
        self.series_of[mark]
            .map_or_else(String::new, |series| self.series[series].attributes(shape))
    }

    pub fn write(&self, html: &mut String) {
        let named = || self.series.iter().filter(|series| !series.label.is_empty());
        if named().next().is_none() {
            return;
        }
        html.push_str("<ul class=\"legend\">");
        for series in named().filter(|series| series.listed) {
            let shape = match (series.line, series.dots) {
                (true, true) => "line dots",
                (true, false) => "line",
                (false, _) => "dots",
            };
            put!(
                html,
                "<li {}>{}</li>",
                series.attributes(shape),
                Text(series.label)
            );
        }
        let unlisted = named().filter(|series| !series.listed).count();
        if unlisted > 0 {
            put!(html, "<li class=\"rest\">and {unlisted} between</li>");
        }
        html.push_str("</ul>");
    }
}

/// Lines that are named by a value, or not at all, are one family: they share a ramp, and a few stand for the rest.
fn paint_family(series: &mut [Series<'_>]) {
    let by_value = |series: &&mut Series<'_>| {
        series.label.is_empty()
            || series
                .label
                .trim_start_matches(['-', '−', '(', '['])
                .starts_with(char::is_numeric)
    };
    let (mut family, mut others): (Vec<_>, Vec<_>) = series.iter_mut().partition(by_value);
    if others.len() > 2 * COLOURS {
        family.append(&mut others);
    }
    if family.len() <= SAMPLES {
        return;
    }
    let last = family.len() - 1;
    for (index, series) in family.into_iter().enumerate() {
        series.paint = Paint::Ramp(100 * index / last);
        series.listed = (0..SAMPLES).any(|sample| sample * last / (SAMPLES - 1) == index);
    }
    // The ramp runs between the first two colours.
    for (index, series) in others.into_iter().enumerate() {
        series.paint = Paint::Colour(index + 2);
    }
}

impl Series<'_> {
    fn attributes(&self, shape: &str) -> String {
        match self.paint {
            Paint::Colour(index) => {
                let dashed = if self.dashed || index >= COLOURS {
                    " dashed"
                } else {
                    ""
                };
                format!("class=\"{shape}{dashed} s{}\"", index % COLOURS + 1)
            }
            Paint::Ramp(percent) => format!("class=\"{shape} ramp\" style=\"--at:{percent}%\""),
        }
    }
}
