//! `index(path.cells)` and `position(path.cells)`: where the cases of a run's collection stand.

use super::SlotInfo;
use crate::check::builtins::AboutRows;
use crate::check::{Checked, Checker};
use crate::diagnostic::Diagnostic;
use crate::ir::{Axes, Expr, ExprKind, RowFact, Run, Shape, Slot, Source, Type};
use crate::syntax::ast;
use crate::units::Dimension;

/// A collection of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RunRows {
    index: Slot,
    position: Slot,
    /// `None` for a table.
    dimensions: Option<usize>,
}

impl Checker<'_> {
    /// Adds the slots that follow those of a run's columns.
    pub(super) fn note_rows(&mut self, run: &Run) {
        for (id, collection) in run.program.collections.iter_enumerated() {
            let [index, position] = RowFact::ALL.map(|fact| {
                let slot = self.new_slot(SlotInfo {
                    axes: Axes::CASES,
                    from_law: false,
                });
                debug_assert_eq!(slot, run.slot_about(id, fact));
                slot
            });
            let dimensions = match collection.shape {
                Shape::Lattice { dimensions, .. } => Some(dimensions),
                _ => None,
            };
            let own = run
                .program
                .columns
                .iter_enumerated()
                .filter(|(_, column)| column.collection == Some(id));
            self.script.rows.extend(own.map(|(column, _)| {
                (
                    run.slot_of(column),
                    RunRows {
                        index,
                        position,
                        dimensions,
                    },
                )
            }));
        }
    }

    /// What is worked out case by case from a collection's fields still has its rows.
    pub(super) fn inherit_rows(&mut self, slot: Slot, source: &Source) {
        let value = match source {
            Source::Map(value)
            | Source::Pick {
                value,
                axis: Axes::STEPS,
                ..
            }
            | Source::Reduce {
                value,
                over: Axes::STEPS,
                ..
            } => value,
            Source::Series {
                operands,
                along: Axes::STEPS,
                ..
            } => &operands[0],
            _ => return,
        };
        if let Some(rows) = self.rows_behind(value) {
            self.script.rows.insert(slot, rows);
        }
    }

    fn rows_behind(&self, value: &Expr) -> Option<RunRows> {
        let inputs = value.inputs();
        let mut found = inputs.iter().filter_map(|slot| self.script.rows.get(slot));
        found
            .next()
            .copied()
            .filter(|first| found.all(|other| other == first))
    }

    pub(in crate::check) fn about_run(
        &mut self,
        name: &str,
        question: AboutRows,
        argument: &ast::Expr,
    ) -> Checked<Expr> {
        let value = self.expr(argument)?;
        let span = argument.span;
        let (slot, element, dimensions) = match (question, self.rows_behind(&value)) {
            (AboutRows::Index, Some(rows)) => {
                (rows.index, Type::Integer, rows.dimensions.unwrap_or(1))
            }
            (
                AboutRows::Position,
                Some(RunRows {
                    position,
                    dimensions: Some(dimensions),
                    ..
                }),
            ) => (position, Type::float(Dimension::LENGTH), dimensions),
            (AboutRows::Position, Some(_)) => {
                return self.error(
                    span,
                    format!("`{name}` takes a lattice: a table's rows have no places"),
                );
            }
            (AboutRows::Index | AboutRows::Position, None) => {
                let error = Diagnostic::error(
                    span,
                    format!("in a proof, `{name}` takes a collection of a run"),
                );
                return self.fail(error.hint(format!(
                    "write `{name}(path.cells)`, where `path` is what `run` gave"
                )));
            }
            (AboutRows::Size | AboutRows::Spacing, _) => {
                let error = Diagnostic::error(
                    span,
                    format!("`{name}` takes a table or a lattice, inside a program"),
                );
                return self.fail(error.hint("`count(x)` counts a value's cases"));
            }
        };
        let ty = if dimensions == 1 {
            element
        } else {
            Type::vector(element, dimensions)
        };
        Ok(Expr::new(ExprKind::Input(slot), ty, span))
    }
}
