//! What a live page adds to a program.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{CollectionId, ColumnId, Program, Type};
use crate::plan::WidgetKind;

/// A program with what a live page adds to it: checks that latch, and columns for its widgets.
#[derive(Debug, Hash)]
pub struct LiveProgram {
    pub program: Arc<Program>,
    /// Counts the steps.
    pub step: ColumnId,
    /// `settings.dt`, if there is one.
    pub dt: Option<ColumnId>,
    pub checks: Vec<LiveCheck>,
    pub widgets: Vec<LiveWidget>,
}

#[derive(Debug, Hash)]
pub struct LiveCheck {
    pub name: Arc<str>,
    pub span: crate::diagnostic::Span,
    /// The first step after which it was false, or 0.
    pub failed_at: ColumnId,
    /// After how many steps it was false.
    pub failures: ColumnId,
}

#[derive(Debug, Hash)]
pub struct LiveWidget {
    pub kind: WidgetKind,
    pub text: BTreeMap<String, String>,
    pub fields: BTreeMap<String, LiveField>,
    pub steps: Option<u32>,
    /// The lattice that a picture shows.
    pub lattice: Option<CollectionId>,
}

/// A column, or a part of one.
#[derive(Clone, Debug, Hash)]
pub struct LiveField {
    pub column: ColumnId,
    pub offset: usize,
    pub ty: Type,
    /// It is recorded after every step.
    pub sampled: bool,
}
