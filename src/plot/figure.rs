//! What a plot shows, as plain numbers in the units on its axes.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Figure {
    pub marks: Vec<Mark>,
    pub x: Axis,
    pub y: Axis,
    /// Both axes have the same scale.
    pub equal: bool,
    pub caption: String,
    /// The label by which prose refers to it.
    pub id: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Axis {
    pub label: String,
    /// Empty for a plain number.
    pub unit: String,
    pub log: bool,
}

/// A point may be NaN, infinite, or not positive on a log axis. It is then not drawn, and it breaks a line or a band.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Mark {
    Line {
        label: String,
        points: Vec<[f64; 2]>,
    },
    /// Each error bar is x, its low end and its high end.
    Points {
        label: String,
        points: Vec<[f64; 2]>,
        bars: Vec<[f64; 3]>,
    },
    /// Each range is x, its low end and its high end.
    Band {
        label: String,
        ranges: Vec<[f64; 3]>,
    },
    /// Each bin is its left edge, its right edge and its density.
    Histogram {
        label: String,
        bins: Vec<[f64; 3]>,
    },
    /// Each arrow is its place and its vector, which is in `unit`.
    Arrows {
        label: String,
        unit: String,
        arrows: Vec<[[f64; 2]; 2]>,
    },
    Heatmap {
        unit: String,
        field: Field<1>,
    },
    /// Each value is red, green, blue and opacity, from 0 to 1.
    Image {
        field: Field<4>,
    },
}

/// A value of `N` numbers at each of some places.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Field<const N: usize> {
    pub places: Vec<[f64; 2]>,
    /// One, unless it is animated.
    pub snapshots: Vec<Snapshot>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub step: u64,
    /// The numbers of each place in turn.
    pub numbers: Vec<f64>,
}

impl Figure {
    /// Adds a sentence to the caption, in parentheses.
    pub fn note(&mut self, sentence: &str) {
        self.caption = format!("{} ({sentence})", self.caption)
            .trim_start()
            .to_owned();
    }
}

impl Mark {
    /// The points of a line or a scatter.
    pub(super) fn points(&self) -> &[[f64; 2]] {
        match self {
            Self::Line { points, .. } | Self::Points { points, .. } => points,
            _ => &[],
        }
    }

    /// `None` for a mark that has colours of its own.
    pub(super) fn label(&self) -> Option<&str> {
        match self {
            Self::Line { label, .. }
            | Self::Points { label, .. }
            | Self::Band { label, .. }
            | Self::Histogram { label, .. }
            | Self::Arrows { label, .. } => Some(label),
            Self::Heatmap { .. } | Self::Image { .. } => None,
        }
    }

    /// Visits the points that the axes must reach. A raster's are known only when it has its cells.
    pub(super) fn outline(&self, mut visit: impl FnMut([f64; 2])) {
        self.points().iter().copied().for_each(&mut visit);
        match self {
            Self::Points { bars: ranges, .. } | Self::Band { ranges, .. } => ranges
                .iter()
                .flat_map(|&[x, low, high]| [[x, low], [x, high]])
                .for_each(visit),
            Self::Histogram { bins, .. } => bins
                .iter()
                .flat_map(|&[left, right, density]| {
                    [[left, 0.0], [left, density], [right, density]]
                })
                .for_each(visit),
            Self::Arrows { arrows, .. } => {
                let is_finite =
                    |[_, vector]: &&[[f64; 2]; 2]| vector.iter().all(|part| part.is_finite());
                arrows
                    .iter()
                    .filter(is_finite)
                    .for_each(|[place, _]| visit(*place))
            }
            Self::Line { .. } | Self::Heatmap { .. } | Self::Image { .. } => {}
        }
    }
}
