//! Evaluates an expression for each element of the values that it reads.

use std::sync::Arc;

use super::array::{Array, Shape};
use super::{Evaluation, Outcome};
use crate::interpret::{Budget, Evaluator, LANES, Mode, POISON};
use crate::ir::{Expr, ExprKind, Stop};

impl Evaluation<'_> {
    /// An element at which it stops is poisoned.
    pub(super) fn map(&self, expr: &Expr) -> Outcome<Arc<Array>> {
        match &expr.kind {
            ExprKind::Input(slot) => {
                self.evidence.note_read(*slot);
                return Ok(self.slots[slot].clone());
            }
            ExprKind::Constant(numbers) => {
                let array = Array::new(Shape::SINGLE, numbers.0.len(), numbers.0.to_vec());
                return Ok(Arc::new(array));
            }
            _ => {}
        }
        if let Some(ranges) = self.map_ranges(expr) {
            return ranges;
        }
        let budget = Budget::Until(self.setting.deadline);
        let mut evaluator = Evaluator::new(expr, Mode::Strict, budget);
        let inputs: Vec<&Array> = evaluator.inputs().map(|slot| &*self.slots[&slot]).collect();
        let result = self.each_element(expr, &mut evaluator, &inputs)?;
        for (input, slot) in evaluator.inputs().enumerate() {
            if evaluator.has_read(input) {
                self.evidence.note_read(slot)
            } else {
                self.evidence.note_unread(slot)
            }
        }
        self.has_wrapped
            .update(|before| before || evaluator.has_wrapped());
        Ok(Arc::new(result))
    }

    fn each_element(
        &self,
        expr: &Expr,
        evaluator: &mut Evaluator,
        inputs: &[&Array],
    ) -> Outcome<Array> {
        let shape = Shape::of(inputs.iter().copied(), expr.span)?;
        let mut result = Array::with_room(shape, expr.ty.width(), expr.span)?;
        result.inherit(inputs.iter().copied());
        let inherited = result.poison.take();

        let fits_lanes = |array: &&Array| [1, shape.len()].contains(&array.shape.len());
        let mut lanes = (shape.len() >= 2 * LANES && inputs.iter().all(fits_lanes))
            .then(|| {
                evaluator.lanes(
                    inputs.iter().map(|array| array.data.as_slice()),
                    shape.len(),
                    inherited.is_some(),
                )
            })
            .flatten();
        for first in (0..shape.len()).step_by(LANES) {
            let end = shape.len().min(first + LANES);
            if let Some(lanes) = lanes.as_mut().filter(|_| end - first == LANES)
                && evaluator.evaluate_lanes(lanes, first, &mut result.data)
            {
                continue;
            }
            for position in first..end {
                let (step, case) = shape.element(position);
                for (input, array) in inputs.iter().enumerate() {
                    evaluator.set(input, array.at(step, case));
                }
                match evaluator.evaluate() {
                    Ok(numbers) => result.data.extend(numbers.iter().copied()),
                    Err(stop @ Stop::Timeout) => return Err(self.setting.stopped(stop, expr.span)),
                    Err(stop) => {
                        result.data.resize(result.data.len() + result.width, POISON);
                        let own = || self.setting.stopped(stop, expr.span);
                        let reason = || inherited.clone().unwrap_or_else(own);
                        result.poison.get_or_insert_with(reason);
                    }
                }
            }
        }
        Ok(result)
    }
}
