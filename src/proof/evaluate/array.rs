//! A value over cases and steps.

use std::ops::Range;
use std::sync::Arc;

pub use super::origin::Origin;
use super::{Abort, Outcome};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::Axes;

/// The most numbers in a recording, 1 GiB of binary32, and so in any value.
pub const MOST_NUMBERS: usize = 1 << 28;
const MOST_ORIGINS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub cases: Option<usize>,
    /// The number of the first case, which is 0 except in a stretch of a stream.
    pub first_case: usize,
    /// How many steps were recorded.
    pub steps: Option<usize>,
    /// How far apart they are.
    pub every: usize,
    /// Another spacing, if runs that record differently have met. A position then has no one step.
    pub other_every: Option<usize>,
}

impl Shape {
    pub const SINGLE: Self = Self {
        cases: None,
        first_case: 0,
        steps: None,
        every: 1,
        other_every: None,
    };

    pub fn of_cases(cases: Range<usize>) -> Self {
        Self {
            cases: Some(cases.len()),
            first_case: cases.start,
            ..Self::SINGLE
        }
    }

    /// The shape in which the values meet.
    pub fn of<'a>(arrays: impl IntoIterator<Item = &'a Array>, span: Span) -> Outcome<Self> {
        arrays
            .into_iter()
            .try_fold(Self::SINGLE, |all, array| all.meet(array.shape, span))
    }

    pub fn meet(self, other: Self, span: Span) -> Outcome<Self> {
        for (own, theirs, axis) in [
            (self.cases, other.cases, "cases"),
            (self.steps, other.steps, "recorded steps"),
        ] {
            if let Some((own, theirs)) = own.zip(theirs).filter(|(own, theirs)| own != theirs) {
                let error = Diagnostic::error(
                    span,
                    format!("a value with {own} {axis} meets one with {theirs} here"),
                );
                return Err(Abort::Mistake(error.maybe_hint(
                    (axis == "cases").then(|| "for every pair of them, use `grid`".into()),
                )));
            }
        }
        let stepped = if self.steps.is_some() { self } else { other };
        let mut spacings = [other.every]
            .into_iter()
            .chain(other.other_every)
            .filter(|_| other.steps.is_some());
        Ok(Self {
            cases: self.cases.or(other.cases),
            first_case: self.first_case.max(other.first_case),
            other_every: stepped
                .other_every
                .or(spacings.find(|every| *every != stepped.every)),
            ..stepped
        })
    }

    pub fn without(self, axes: Axes) -> Self {
        Self {
            cases: self.cases.filter(|_| !axes.cases),
            first_case: if axes.cases { 0 } else { self.first_case },
            steps: self.steps.filter(|_| !axes.steps),
            ..self
        }
    }

    pub fn len(self) -> usize {
        self.steps.unwrap_or(1) * self.cases.unwrap_or(1)
    }

    /// Each step and case, in the order in which they are held.
    pub fn elements(self) -> impl Iterator<Item = (usize, usize)> {
        let cases = self.cases.unwrap_or(1);
        (0..self.steps.unwrap_or(1)).flat_map(move |step| (0..cases).map(move |case| (step, case)))
    }

    /// The step and the case that are held at a position.
    pub fn element(self, position: usize) -> (usize, usize) {
        let cases = self.cases.unwrap_or(1);
        (position / cases, position % cases)
    }

    pub fn position(self, step: usize, case: usize) -> usize {
        let step = if self.steps.is_some() { step } else { 0 };
        self.cases.map_or(step, |cases| step * cases + case)
    }

    /// What the steps are counted in: positions, where runs with different spacings have met.
    pub fn step_noun(self) -> &'static str {
        if self.other_every.is_some() {
            "frame"
        } else {
            "step"
        }
    }

    pub fn step_number(self, position: usize) -> usize {
        if self.other_every.is_some() {
            position
        } else {
            position * self.every
        }
    }

    /// "case 3, step 100", or nothing for a single value.
    pub fn describe(self, step: usize, case: usize) -> String {
        let parts = [
            self.cases
                .map(|_| format!("case {}", self.first_case + case)),
            self.steps
                .map(|_| format!("{} {}", self.step_noun(), self.step_number(step))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

#[derive(Clone, Debug)]
pub struct Array {
    pub shape: Shape,
    pub width: usize,
    /// By step, then case, then component.
    pub data: Vec<f64>,
    /// If some elements may be poisoned, what to say when one of them is needed.
    pub poison: Option<Abort>,
    pub origins: Vec<Arc<Origin>>,
}

impl Array {
    pub fn new(shape: Shape, width: usize, data: Vec<f64>) -> Self {
        Self {
            shape,
            width,
            data,
            poison: None,
            origins: Vec::new(),
        }
    }

    /// An array whose data is still to be added.
    pub fn with_room(shape: Shape, width: usize, span: Span) -> Outcome<Self> {
        match shape
            .len()
            .checked_mul(width)
            .filter(|numbers| *numbers <= MOST_NUMBERS)
        {
            Some(numbers) => Ok(Self::new(shape, width, Vec::with_capacity(numbers))),
            None => Err(Abort::mistake(
                span,
                "this value holds more than 2^28 numbers (1 GiB), which is the limit",
            )),
        }
    }

    /// An axis that it does not have is ignored.
    pub fn at(&self, step: usize, case: usize) -> &[f64] {
        &self.data[self.shape.position(step, case) * self.width..][..self.width]
    }

    /// Takes over the poison and the origins of the values that it is made from.
    pub fn inherit<'a>(&mut self, sources: impl IntoIterator<Item = &'a Array>) {
        for source in sources {
            self.poison = self.poison.take().or_else(|| source.poison.clone());
            for origin in &source.origins {
                if self.origins.len() < MOST_ORIGINS
                    && !self.origins.iter().any(|known| Arc::ptr_eq(known, origin))
                {
                    self.origins.push(origin.clone());
                }
            }
        }
    }

    /// Marks an element as one that could not be computed, for this reason.
    pub fn spoil(&mut self, position: usize, reason: impl FnOnce() -> Abort) {
        self.data[position * self.width..][..self.width].fill(crate::interpret::POISON);
        self.poison.get_or_insert_with(reason);
    }

    /// Fails if this element is poisoned.
    pub fn require(&self, step: usize, case: usize) -> Outcome<&[f64]> {
        let element = self.at(step, case);
        match &self.poison {
            Some(abort) if crate::interpret::is_poison(element[0]) => Err(abort.clone()),
            _ => Ok(element),
        }
    }

    pub fn require_sound(&self) -> Outcome<()> {
        if self.poison.is_none() {
            return Ok(());
        }
        self.shape
            .elements()
            .try_for_each(|(step, case)| self.require(step, case).map(drop))
    }
}
