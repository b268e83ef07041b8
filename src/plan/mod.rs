//! A compiled program as plain data. The headless runtime and the browser execute the same plan.
//!
//! Every buffer is an array of 32-bit words. All entry points share one bind group, which [`Plan::bindings`] lists.
//!
//! A submission writes `control`, clears `status`, and then for each routine copies the start of `state` to `before`
//! and issues the routine's dispatches: once, or once for each step if it `repeats`. The device may finish fewer steps
//! than were asked for, even none (a `for` of unknown length spans submissions); the next submission goes on from there.

mod bindings;
pub mod control;
mod live;
pub mod status;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use bindings::*;
pub use live::*;
pub use status::Fault;

use crate::diagnostic::Span;

#[derive(Clone, Debug, Serialize)]
pub struct Plan {
    pub wgsl: Arc<str>,
    pub bindings: Vec<Binding>,
    /// Runs once, as one step, before the first step.
    pub start: Routine,
    pub step: Routine,
    /// Computes what a live page draws. It runs after `start`, and after the steps of each frame.
    pub show: Routine,
    /// The control buffer's contents. They hold the sizes, so that one shader serves every size.
    pub control: Vec<u32>,
    /// The word of it that says how many steps to take.
    pub steps_word: usize,
    pub state_words: usize,
    /// At least 1.
    pub before_words: usize,
    pub status_words: usize,
    pub status: status::Layout,
    /// 0 if nothing is recorded on the device.
    pub frame_words: usize,
    #[serde(skip)]
    pub sites: Vec<Site>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Routine {
    /// Empty if there is nothing to do.
    pub dispatches: Vec<Dispatch>,
    /// Whether the dispatches take one step, rather than looping over the steps themselves.
    pub repeats: bool,
    /// A rough count of the operations in one step, to size the first submission.
    #[serde(skip)]
    pub cost: f64,
    /// The same count, had every loop many turns.
    #[serde(skip)]
    pub cautious_cost: f64,
}

/// What a software adapter does in a few milliseconds: less than it takes to optimise the smallest shader.
const BRIEF_COST: f64 = 1e7;

impl Plan {
    /// Whether this many steps would be over before an optimiser could pay for itself.
    pub fn is_brief(&self, steps: usize) -> bool {
        let once = self.start.cautious_cost + self.show.cautious_cost;
        once + self.step.cautious_cost * steps as f64 <= BRIEF_COST
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Dispatch {
    pub entry: String,
    /// Along x and y.
    pub workgroups: [u32; 2],
}

/// A place where a kernel can fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub span: Span,
    pub kind: FaultKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FaultKind {
    Index,
    UnsignedIndex,
    Division,
    NanToInteger,
    Singular,
    PlaceNotFinite,
    /// A field of a watched program, by its column's number, has gone bad.
    State {
        spoilt: Spoilt,
        field: u32,
    },
}

/// What a watched program's state must not hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spoilt {
    Nan,
    NanOrInfinity,
}

impl Spoilt {
    pub fn holds_of(self, number: f64) -> bool {
        number.is_nan() || (self == Self::NanOrInfinity && number.is_infinite())
    }
}

impl FaultKind {
    pub fn message(self) -> &'static str {
        match self {
            Self::State { .. } => "the state holds a number that is not finite",
            Self::NanToInteger => "a NaN is converted to a whole number",
            Self::Index | Self::UnsignedIndex => "an index is out of range",
            Self::Singular => "the matrix is singular: a pivot is zero",
            Self::PlaceNotFinite => "a lattice is sampled at a place that is not finite",
            Self::Division => "an integer is divided by zero",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AdapterKind {
    Hardware,
    Software,
    Interpreter,
}

/// What executes plans.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AdapterInfo {
    pub name: String,
    /// `vulkan`, `metal`, `dx12`, or `none` for the interpreter.
    pub backend: String,
    pub kind: AdapterKind,
    pub driver: String,
}
