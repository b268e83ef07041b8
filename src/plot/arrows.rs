//! Gives a vector field's arrows their lengths, and a key that says what a length means.
//!
//! An arrow points where its vector would carry its place along the axes, so it is tangent to a trajectory drawn over
//! it. Its length on the page is in proportion to the vector's. Both hold only if the plot keeps one shape.

use super::scale::{Frame, spaced, unspaced};
use super::ticks;
use crate::html::{Text, put};

/// Along each axis.
const MOST_ARROWS: usize = 24;
/// The longest arrow, as a share of the distance between neighbours and at most of the plot's height.
const REACH: f64 = 0.95;
const LONGEST: f64 = 0.14;
/// A head's length and half its width, as shares of its arrow.
const HEAD: [f64; 2] = [0.3, 0.13];

type Arrow = [[f64; 2]; 2];

pub struct Scaled<'a> {
    arrows: &'a [Arrow],
    frame: Frame,
    aspect: f64,
    greatest: f64,
    /// The length of the greatest vector. Lengths are in heights of the plot.
    longest: f64,
}

fn size([_, [u, v]]: &Arrow) -> f64 {
    u.hypot(*v)
}

fn drawable(arrows: &[Arrow], frame: Frame) -> impl Iterator<Item = (&Arrow, [f64; 2])> {
    let finite = arrows
        .iter()
        .filter(|arrow| spaced(size(arrow), false).is_some());
    finite.filter_map(move |arrow| Some((arrow, frame.shares(arrow[0])?)))
}

/// Of too many arrows, keeps the one nearest to each node of a lattice.
pub fn thin(arrows: &mut Vec<Arrow>, frame: Frame) {
    if arrows.len() <= MOST_ARROWS * MOST_ARROWS {
        return;
    }
    let mut nearest: Vec<Option<(f64, Arrow)>> = vec![None; MOST_ARROWS * MOST_ARROWS];
    for (arrow, shares) in drawable(arrows, frame) {
        let [x, y] = shares.map(|share| share.clamp(0.0, 1.0) * (MOST_ARROWS - 1) as f64);
        let distance = (x - x.round()).hypot(y - y.round());
        let kept = &mut nearest[y.round() as usize * MOST_ARROWS + x.round() as usize];
        if kept.is_none_or(|(least, _)| distance < least) {
            *kept = Some((distance, *arrow));
        }
    }
    *arrows = nearest
        .into_iter()
        .flatten()
        .map(|(_, arrow)| arrow)
        .collect();
}

impl<'a> Scaled<'a> {
    /// `None` if every vector is zero.
    pub fn new(arrows: &'a [Arrow], frame: Frame, aspect: f64) -> Option<Self> {
        let greatest = drawable(arrows, frame)
            .map(|(arrow, _)| size(arrow))
            .fold(0.0, f64::max);
        let places: Vec<[f64; 2]> = drawable(arrows, frame)
            .map(|(_, [x, y])| [x * aspect, y])
            .collect();
        let to_neighbour = |[x, y]: &[f64; 2]| {
            let distances = places
                .iter()
                .map(|[other_x, other_y]| (x - other_x).hypot(y - other_y));
            distances
                .filter(|distance| *distance > 0.0)
                .fold(f64::INFINITY, f64::min)
        };
        let mut gaps: Vec<f64> = places.iter().map(to_neighbour).collect();
        gaps.sort_by(f64::total_cmp);
        let longest = (REACH * gaps.get(gaps.len() / 2)?).clamp(0.8 / MOST_ARROWS as f64, LONGEST);
        greatest.is_normal().then_some(Self {
            arrows,
            frame,
            aspect,
            greatest,
            longest,
        })
    }

    /// The shaft and the head of each arrow, which is centred on its place.
    pub fn strokes(self) -> Vec<Vec<(f64, f64)>> {
        let Frame { x: across, y: up } = self.frame;
        let mut strokes = Vec::new();
        for (arrow, [x, y]) in drawable(self.arrows, self.frame) {
            let [place, [u, v]] = *arrow;
            let angle = (v / self.greatest * up.rate(place[1]))
                .atan2(u / self.greatest * across.rate(place[0]) * self.aspect);
            let length = self.longest * size(arrow) / self.greatest;
            let at = |along: f64, aside: f64| {
                let (sin, cos) = angle.sin_cos();
                let x = x + length * (along * cos - aside * sin) / self.aspect;
                let y = y + length * (along * sin + aside * cos);
                (
                    unspaced(across.low + x * across.span(), across.log),
                    unspaced(up.low + y * up.span(), up.log),
                )
            };
            let [back, wide] = HEAD;
            strokes.push(vec![
                at(-0.5, 0.0),
                at(0.5, 0.0),
                at(0.5 - back, wide),
                at(0.5, 0.0),
                at(0.5 - back, -wide),
            ]);
        }
        strokes
    }

    /// An arrow of a round size, at the plot's own scale.
    pub fn write_key(&self, html: &mut String, attributes: &str, unit: &str) {
        let (round, written) = ticks::round_below(self.greatest);
        let share = self.longest * round / self.greatest / self.aspect;
        put!(
            html,
            "<p {attributes}>{} {} <svg viewBox=\"0 -15 100 30\" aria-hidden=\"true\" ",
            written,
            Text(unit)
        );
        put!(
            html,
            "width=\"{:.2}%\"><path d=\"M0 0H100M70-13 100 0 70 13\"/></svg></p>",
            share * 100.0
        );
    }
}
