//! Instructions on a side of `?:`, `&&` or `||`. They run before anything knows whether their side is taken, so what
//! stops one is kept as poison, and fails the proof only if the value is read.

use std::sync::Arc;

use super::array::{Array, Shape};
use super::{Abort, Evaluation, Outcome};
use crate::interpret::POISON;
use crate::ir::{Expr, ExprKind, Instruction, Node, Series, Source};

impl Evaluation<'_> {
    /// What comes of an instruction that has given `outcome`.
    pub(super) fn settle(
        &mut self,
        instruction: &Instruction,
        outcome: Outcome<()>,
    ) -> Outcome<()> {
        let outputs = instruction.outputs();
        if outputs.is_empty() || !self.script.conditional.contains(&outputs.start) {
            return outcome.and_then(|()| self.require_whole(instruction));
        }
        let is_pick = matches!(instruction, Instruction::Bind(_, Source::Pick { .. }, _));
        let abort = match outcome {
            Err(abort @ Abort::Failed(_)) => abort,
            Err(abort @ Abort::Mistake(_)) if is_pick => abort,
            other => return other,
        };
        // Running out of time is no side's doing.
        if self.watch_clock(self.script.heading).is_err() {
            return Err(abort);
        }
        let mut poison = |node: Node| {
            if let Node::Expr(Expr {
                kind: ExprKind::Input(slot),
                ty,
                ..
            }) = node
                && outputs.contains(slot)
            {
                let array = Array::new(Shape::SINGLE, ty.width(), vec![POISON; ty.width()]);
                self.slots.insert(
                    *slot,
                    Arc::new(Array {
                        poison: Some(abort.clone()),
                        ..array
                    }),
                );
            }
        };
        for reader in self
            .script
            .all_instructions()
            .flat_map(Instruction::expressions)
        {
            reader.walk(&mut poison);
        }
        Ok(())
    }

    /// Fails if an element is poisoned that nothing later could excuse.
    fn require_whole(&self, instruction: &Instruction) -> Outcome<()> {
        let Instruction::Bind(slot, source, _) = instruction else {
            return Ok(());
        };
        let needs_all = matches!(
            source,
            Source::Reduce { .. }
                | Source::Series {
                    function: Series::Period,
                    ..
                }
        );
        if needs_all || !self.read.contains(slot) {
            self.slots[slot].require_sound()
        } else {
            Ok(())
        }
    }
}
