//! All that a live page's script is given, as JSON in the page.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Plan;

#[derive(Clone, Debug, Serialize)]
pub struct Live {
    pub plan: Plan,
    /// The state before `start`, to be applied in order to a buffer of zeros.
    pub initial: Vec<Fill>,
    /// Steps a second, unless `dt` is given.
    pub rate: f64,
    /// The field that holds the step's length in seconds, if the page runs in real time.
    pub dt: Option<usize>,
    /// After this many steps a run whose checks hold starts again. 0 is never.
    pub restart: u32,
    /// Everything that the page reads or sets. The rest of this struct refers to fields by their index here.
    pub fields: Vec<Field>,
    /// The integer field that counts the steps since `start`.
    pub step: usize,
    pub checks: Vec<Check>,
    pub widgets: Vec<Widget>,
    /// What to say for each fault site of the status buffer.
    pub faults: Vec<String>,
    /// The build's own run, for browsers with no WebGPU.
    pub recorded: Recorded,
}

/// `words`, written `repeat` times end to end from the word `at`.
#[derive(Clone, Debug, Serialize)]
pub struct Fill {
    pub at: usize,
    pub words: Vec<u32>,
    pub repeat: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scalar {
    /// The bits of a binary32 in coherent SI.
    Float,
    Integer,
    Unsigned,
    /// 0 or 1.
    Bool,
}

/// Values in the state: component `c` of row `r` is the word `at + r * stride + c`.
#[derive(Clone, Debug, Serialize)]
pub struct Field {
    pub at: usize,
    pub stride: usize,
    /// 1 for a value that is the same for every row.
    pub rows: usize,
    pub width: usize,
    pub scalar: Scalar,
    /// The unit to show, empty for a plain number. A value is shown divided by `scale`.
    pub unit: String,
    pub scale: f64,
    /// Its word in each frame of the record buffer, if every step is sampled.
    pub frame_at: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub name: String,
    /// The integer field that holds the first step after which the check was false, or 0 while it has held.
    pub failed_at: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum WidgetKind {
    Value,
    Series,
    Curve,
    Scene,
    Points,
    Path,
    Segments,
    Darts,
    Circle,
    Triangles,
    /// Its field `spacing` gives the distance between its rows.
    Image,
    Slider,
    Choice,
    Toggle,
    Pointer,
    /// A lattice's `colour` field.
    Picture,
}

#[derive(Clone, Debug, Serialize)]
pub struct Widget {
    pub kind: WidgetKind,
    /// Those of `panel`, `label`, `chart`, `scene`, `key` and `options` that were given.
    pub text: BTreeMap<String, String>,
    /// Its other fields by name. A `colour` has 3 or 4 components in [0, 1], and a position 2 or 3.
    /// A series with no `against` is drawn against the step's number.
    pub fields: BTreeMap<String, usize>,
    /// A series' `steps`.
    pub steps: Option<u32>,
    /// A picture's or an image's size along x and y. Its rows have x varying fastest, and y points up.
    pub size: Option<[usize; 2]>,
}

/// Each string is little-endian words in base64.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Recorded {
    pub steps: u32,
    /// For each field, its `rows * width` words after the last step.
    pub fields: Vec<String>,
    /// The frames of the last steps, oldest first: as many as the longest series shows.
    pub frames: String,
}
