//! Reductions over cases and steps.

use super::array::{Array, Shape};
use super::origin::Witnesses;
use super::{Abort, Outcome};
use crate::diagnostic::{Diagnostic, Span};
use crate::interpret::whole;
use crate::ir::{Axes, Op, Reduction};
use crate::plan::Scalar;

/// An element of the result that cannot be computed is poisoned.
pub fn reduce(
    reduction: Reduction,
    value: &Array,
    kind: Scalar,
    filter: Option<&Array>,
    over: Axes,
    span: Span,
) -> Outcome<Array> {
    let whole = Shape::of([value].into_iter().chain(filter), span)?;
    let shape = whole.without(over);
    let width = if reduction == Reduction::Count {
        1
    } else {
        value.width
    };
    let mut result = Array::new(shape, width, vec![0.0; shape.len() * width]);
    let mut counts = vec![0u32; shape.len()];
    let mut is_spoilt = vec![false; shape.len()];
    let mut witnesses = Witnesses {
        whole,
        over,
        elements: vec![(0, 0); shape.len()],
    };

    let taken = |step, case| -> Outcome<Option<&[f64]>> {
        if let Some(filter) = filter
            && filter.require(step, case)?[0] == 0.0
        {
            return Ok(None);
        }
        let element = value.require(step, case)?;
        let picks = matches!(reduction, Reduction::Min | Reduction::Max);
        if picks && !element.iter().all(|number| number.is_finite()) {
            let error = Diagnostic::error(
                span,
                "a NaN or an infinity entered this, where it could pass for an answer",
            );
            return Err(Abort::Failed(
                error.hint(format!("the first is at {}", whole.describe(step, case))),
            ));
        }
        Ok(Some(element))
    };
    for (step, case) in whole.elements() {
        let position = shape.position(step, case);
        if is_spoilt[position] {
            continue;
        }
        let element = match taken(step, case) {
            Ok(Some(element)) => element,
            Ok(None) => continue,
            Err(abort) => {
                is_spoilt[position] = true;
                result.spoil(position, || abort);
                continue;
            }
        };
        counts[position] += 1;
        let is_first = counts[position] == 1;
        let totals = &mut result.data[position * width..][..width];
        let before = totals[0];
        for (total, &number) in totals.iter_mut().zip(element) {
            let is_start = is_first && reduction != Reduction::Count;
            *total = if is_start {
                number
            } else {
                combined(reduction, kind, *total, number)
            };
        }
        if is_first || totals[0] != before {
            witnesses.elements[position] = (step, case);
        }
    }

    for (position, &count) in counts
        .iter()
        .enumerate()
        .filter(|(position, _)| !is_spoilt[*position])
    {
        if count == 0 && !matches!(reduction, Reduction::Count | Reduction::Any) {
            result.spoil(position, || {
                Abort::failed(
                    span,
                    "this reduction is over no elements: its `where` left none",
                )
            });
        } else if reduction == Reduction::Mean {
            let totals = &mut result.data[position * width..][..width];
            totals
                .iter_mut()
                .for_each(|total| *total /= f64::from(count));
        }
    }
    let has_witnesses = width == 1 && !counts.contains(&0);
    result.origins = match reduction {
        Reduction::Min if has_witnesses => witnesses.origins("min", value),
        Reduction::Max if has_witnesses => witnesses.origins("max", value),
        Reduction::All if has_witnesses && result.data.contains(&0.0) => {
            witnesses.origins("all", value)
        }
        Reduction::Any if has_witnesses && result.data.contains(&1.0) => {
            witnesses.origins("any", value)
        }
        _ => value.origins.clone(),
    };
    Ok(result)
}

fn combined(reduction: Reduction, kind: Scalar, total: f64, number: f64) -> f64 {
    match (reduction, kind) {
        (Reduction::Count, _) => total + 1.0,
        (Reduction::Sum, Scalar::Unsigned) => whole::exactly(Op::ExactAdd, total, number),
        (Reduction::Sum, Scalar::Integer) => f64::from((total as i32).wrapping_add(number as i32)),
        (Reduction::Sum | Reduction::Mean, _) => total + number,
        (Reduction::Min | Reduction::All, _) => total.min(number),
        (Reduction::Max | Reduction::Any, _) => total.max(number),
    }
}
