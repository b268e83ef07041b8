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
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Axis {
    pub label: String,
    /// Empty for a plain number.
    pub unit: String,
    pub log: bool,
}

/// A point may be NaN, infinite, or not positive on a log axis. It is then not drawn, and it breaks a line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Mark {
    Line {
        label: String,
        points: Vec<[f64; 2]>,
    },
    Points {
        label: String,
        points: Vec<[f64; 2]>,
    },
    /// Each cell is x, y and a value in `unit`.
    Heatmap { unit: String, cells: Vec<[f64; 3]> },
}

impl Mark {
    /// The points of a line or a scatter. A heat map has none.
    pub(super) fn points(&self) -> &[[f64; 2]] {
        match self {
            Self::Line { points, .. } | Self::Points { points, .. } => points,
            Self::Heatmap { .. } => &[],
        }
    }
}
