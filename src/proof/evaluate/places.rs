//! Where the rows of a run's collections stand: `index(path.cells)` and `position(path.cells)`.

use std::sync::Arc;

use super::array::{Array, Shape};
use super::{Abort, Evaluation, Outcome};
use crate::interpret::round_to_binary32;
use crate::ir::{self, ByColumn, Executor, Extents, RowFact, Run, Spacing};

impl Evaluation<'_> {
    /// Fills the slots that the proof reads. `state` holds the run's settings.
    pub(super) fn place_rows(
        &mut self,
        run: &Run,
        extents: &Extents,
        state: &ByColumn<Vec<f64>>,
    ) -> Outcome<()> {
        for (id, collection) in run.program.collections.iter_enumerated() {
            let (dimensions, spacing) = match &collection.shape {
                ir::Shape::Lattice {
                    dimensions,
                    spacing,
                    ..
                } => (*dimensions, spacing_of(run, spacing, state)?),
                _ => (1, 1.0),
            };
            let [across, up, _] = extents.0[id];
            let rows = extents.rows(Some(id));
            let indexes = (0..rows).flat_map(|row| {
                [row % across, row / across % up, row / across / up]
                    .into_iter()
                    .take(dimensions)
            });
            // As the program itself works it out.
            let position = |index: usize| match run.executor {
                Executor::Adapter => round_to_binary32(index as f64 * round_to_binary32(spacing)),
                Executor::Reference | Executor::Host => index as f64 * spacing,
            };
            let facts: [(RowFact, &dyn Fn(usize) -> f64); 2] = [
                (RowFact::Index, &|index| index as f64),
                (RowFact::Position, &position),
            ];
            for (fact, number) in facts {
                let slot = run.slot_about(id, fact);
                if self.read.contains(&slot) {
                    let shape = Shape {
                        cases: Some(rows),
                        ..Shape::SINGLE
                    };
                    self.slots.insert(
                        slot,
                        Arc::new(Array::new(
                            shape,
                            dimensions,
                            indexes.clone().map(number).collect(),
                        )),
                    );
                }
            }
        }
        Ok(())
    }
}

fn spacing_of(run: &Run, spacing: &Spacing, state: &ByColumn<Vec<f64>>) -> Outcome<f64> {
    let column = match spacing {
        Spacing::Fixed(metres) => return Ok(metres.0[0]),
        Spacing::Set(column) => *column,
    };
    let metres = round_to_binary32(state[column][0]);
    if metres > 0.0 && (metres as f32).is_normal() {
        return Ok(metres);
    }
    let (_, setting) = run
        .settings
        .iter()
        .find(|(set, _)| *set == column)
        .expect("the run sets the spacing");
    let message = format!(
        "a spacing is a positive length that binary32 can hold, but this is {:e} m",
        state[column][0]
    );
    Err(Abort::mistake(setting.span, message))
}
