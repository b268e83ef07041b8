//! Which of a proof's values come straight from the page's law, or on a page with no law, from any kernel.

use std::collections::BTreeSet;

use crate::check::Checker;
use crate::check::program::Declared;
use crate::diagnostic::FileId;
use crate::ir::{Access, ColumnId, Node, Run, Step};

/// A value that a call or a run gives.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Root {
    /// It is not a run's `.step`, nor a field that the law has no part in.
    pub is_computed: bool,
    /// The law runs even if the run has no steps.
    pub is_in_start: bool,
}

impl Root {
    pub const CALL: Self = Self {
        is_computed: true,
        is_in_start: false,
    };
}

impl Checker<'_> {
    /// For a run on the adapter.
    pub(super) fn note_roots(&mut self, run: &Run, declared: &Declared) {
        let program = &declared.program;
        let law = self.script.law;
        if law.is_some_and(|law| !program.facts.reaches(law)) {
            return;
        }
        let mut flow = Flow {
            law,
            columns: BTreeSet::new(),
        };
        flow.settle(&program.start);
        let is_in_start = !flow.columns.is_empty();
        flow.settle(&program.main);
        let root = |is_computed| Root {
            is_computed,
            is_in_start,
        };
        self.script.roots.insert(run.first_slot, root(false));
        for column in program.columns.indices() {
            self.script
                .roots
                .insert(run.slot_of(column), root(flow.columns.contains(&column)));
        }
    }
}

/// The columns that a law's results can reach.
struct Flow {
    /// With none, every statement counts as the law.
    law: Option<FileId>,
    columns: BTreeSet<ColumnId>,
}

impl Flow {
    /// Follows the steps, over and over, until they reach no more.
    fn settle(&mut self, steps: &[Step]) {
        let mut known = None;
        while known.replace(self.columns.len()) != Some(self.columns.len()) {
            self.follow(steps);
        }
    }

    fn follow(&mut self, steps: &[Step]) {
        for step in steps {
            let is_reached = match step {
                Step::If(condition, then, otherwise) => {
                    self.follow(then);
                    self.follow(otherwise);
                    self.columns.contains(condition)
                }
                Step::For {
                    counter, end, body, ..
                } => {
                    self.follow(body);
                    self.columns.contains(counter) || self.columns.contains(end)
                }
                _ => self.reaches(step),
            };
            if is_reached {
                self.columns
                    .extend(Access::of(std::slice::from_ref(step)).changes());
            }
        }
    }

    fn reaches(&self, step: &Step) -> bool {
        let Some(law) = self.law else { return true };
        let access = Access::of(std::slice::from_ref(step));
        let mut is_laws_own = false;
        step.walk(&mut |node| {
            is_laws_own |=
                matches!(node, Node::Expr(expr) if expr.span.file == law && expr.span.end > 0);
        });
        let mut read = access.reads.iter().chain(&access.facts.loads);
        is_laws_own || access.facts.reaches(law) || read.any(|column| self.columns.contains(column))
    }
}
