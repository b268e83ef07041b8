//! Gives each mark its colour, and says which is which.

use std::collections::{BTreeSet, HashMap};

use super::Mark;
use super::scale::Frame;
use super::simplify::{self, Ink};
use crate::html::{Text, put};

/// How many colours the theme has.
const COLOURS: usize = 8;
/// How many entries stand for a family.
const SAMPLES: usize = 6;
/// In pixels.
const DASH: usize = 6;

/// The marks that share a label, and so a colour.
struct Series<'a> {
    label: &'a str,
    /// The classes of its sample in the legend.
    shapes: BTreeSet<&'static str>,
    paint: Paint,
    listed: bool,
    /// If it coincides with other lines: its place among them, from 1 for the second, and how many they are.
    layer: Option<(usize, usize)>,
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
    /// For each mark. A raster has none.
    series_of: Vec<Option<usize>>,
}

impl<'a> Legend<'a> {
    pub fn new(marks: &'a [Mark], frame: Frame) -> Self {
        let mut series = Vec::new();
        let mut by_label = HashMap::new();
        let mut join = |mark: &'a Mark| {
            let label = mark.label()?;
            let index = if label.is_empty() {
                series.len()
            } else {
                *by_label.entry(label).or_insert(series.len())
            };
            if index == series.len() {
                series.push(Series {
                    label,
                    shapes: BTreeSet::new(),
                    paint: Paint::Colour(index),
                    listed: true,
                    layer: None,
                });
            }
            series[index].shapes.insert(match mark {
                Mark::Points { .. } => "dots",
                Mark::Band { .. } | Mark::Histogram { .. } => "shade",
                _ => "line",
            });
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

    /// A measured line and the expected one often coincide. Such lines take turns, dash by dash, so that each shows.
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
        // The ink of each bundle of lines, and the series that lie over its first.
        let mut bundles: Vec<(Ink, Vec<usize>)> = Vec::new();
        for (mark, series) in lines() {
            let stroke = simplify::seen(mark.points(), frame);
            match bundles
                .iter_mut()
                .find(|(ink, _)| ink.share_covered(&stroke) > 0.7)
            {
                Some((_, above)) => above.extend(series.filter(|series| !above.contains(series))),
                None => {
                    let mut ink = Ink::new(4.0);
                    stroke
                        .array_windows()
                        .for_each(|&[from, to]| _ = ink.segment(from, to));
                    bundles.push((ink, Vec::new()));
                }
            }
        }
        for (_, above) in bundles {
            for (place, &series) in above.iter().enumerate() {
                self.series[series].layer = Some((place + 1, above.len() + 1));
            }
        }
    }

    /// The attributes that draw a mark as `shape`, which is a class.
    pub fn attributes(&self, mark: usize, shape: &str) -> String {
        let series = self.series_of[mark].expect("only a raster has no series");
        self.series[series].attributes(shape)
    }

    pub fn write(&self, html: &mut String) {
        let named = || self.series.iter().filter(|series| !series.label.is_empty());
        if named().next().is_none() {
            return;
        }
        html.push_str("<ul class=\"legend\">");
        for series in named().filter(|series| series.listed) {
            let shapes = Vec::from_iter(series.shapes.iter().copied()).join(" ");
            put!(
                html,
                "<li {}>{}</li>",
                series.attributes(&shapes),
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
                let colour = index % COLOURS + 1;
                match self.layer {
                    Some((place, count)) if count > 2 => {
                        let gap = DASH * (count - 1);
                        let start = DASH * (count - place + 1);
                        format!(
                            "class=\"{shape} dashed s{colour}\" style=\"--dashes:{DASH} {gap};--first-dash:{start}\""
                        )
                    }
                    None if index < COLOURS => format!("class=\"{shape} s{colour}\""),
                    _ => format!("class=\"{shape} dashed s{colour}\""),
                }
            }
            Paint::Ramp(percent) => format!("class=\"{shape} ramp\" style=\"--at:{percent}%\""),
        }
    }
}
