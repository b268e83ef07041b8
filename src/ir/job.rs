//! A program with its inputs, ready for either back end, and what comes of running it.

use super::{ByColumn, ColumnId, Extents, Lowered};
use crate::deadline::Deadline;
use crate::diagnostic::Span;
use crate::plan::Fault;

pub struct Job<'a> {
    pub program: &'a Lowered,
    pub extents: Extents,
    /// Each column's rows, end to end, before `start`.
    pub state: ByColumn<Vec<f64>>,
    /// `None` runs `main` exactly once, which lets a kernel do without its loop.
    pub steps: Option<usize>,
    pub every: usize,
    /// The columns to record after `start` and after each `every` steps.
    pub recorded: Vec<ColumnId>,
    /// The columns to give back as they are at the end, after `show`.
    pub kept: Vec<ColumnId>,
    pub deadline: Deadline,
}

/// In the order of [`Job::recorded`] and [`Job::kept`].
#[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Recording {
    pub recorded: Vec<Vec<f64>>,
    pub kept: Vec<Vec<f64>>,
}

/// Why code did not run to its end.
#[derive(Clone, Debug)]
pub enum Stop {
    Fault(Fault),
    /// In a proof cell, a NaN or an infinity entered a comparison, `min` or `max`.
    NotFinite(Span),
    Timeout,
    /// The work is past one of docsite's limits.
    TooLarge(String),
    /// The adapter ends a loop early, however the work is split.
    Cut,
    /// The adapter failed.
    Machine(String),
}
