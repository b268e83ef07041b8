//! Some of a claim's cases, where it has too many to follow on the host.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::inquiry::{Inquiry, Question, needed};
use crate::ir::{Expr, Instruction};
use crate::proof::evaluate::Outcome;
use crate::proof::evaluate::array::{Array, Shape};
use crate::proof::evaluate::stream::case_by_case;

/// One in this many of the cases that are tried is among the worst on the adapter.
const SHARE_OF_WORST: usize = 16;

/// Whether each case of its result comes from the same case of its inputs alone.
fn works_case_by_case(instruction: &Instruction, cases: usize, inquiry: &Inquiry) -> bool {
    let Some(varying) = case_by_case(instruction) else {
        return false;
    };
    // A table or a binding with just as many cases would be cut down with the others.
    let mut whole = instruction.expressions();
    whole.retain(|value| !varying.iter().any(|own| std::ptr::eq(*own, *value)));
    let is_spared = |slot| inquiry.original.slots[&slot].shape.cases != Some(cases);
    whole.into_iter().flat_map(Expr::inputs).all(is_spared)
}

/// The same inquiry over at most `most` cases, and how many it has. `None` if the claim's cases cannot be taken apart.
pub fn of<'s>(
    inquiry: &Inquiry<'s>,
    question: Question,
    most: usize,
) -> Outcome<Option<(Inquiry<'s>, usize)>> {
    let sides = inquiry.original.sides(question.claim, question.span)?;
    let Some(all) = sides.shape.cases.filter(|_| sides.shape.steps.is_none()) else {
        return Ok(None);
    };
    let mut instructions = needed(inquiry.varying, question.inputs()).into_iter();
    if all <= most || !instructions.all(|instruction| works_case_by_case(instruction, all, inquiry))
    {
        return Ok(None);
    }
    let worst = most / SHARE_OF_WORST;
    let mut by_strain: Vec<(f64, usize)> = (0..all)
        .map(|case| (sides.strain((0, case)), case))
        .collect();
    by_strain.select_nth_unstable_by(worst, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let even = evenly(most - worst, all);
    let cases: BTreeSet<usize> = by_strain[..worst]
        .iter()
        .map(|(_, case)| *case)
        .chain(even)
        .collect();
    let mut fixed = inquiry.fixed.clone();
    for value in fixed
        .values_mut()
        .filter(|value| value.shape.cases == Some(all) && value.shape.steps.is_none())
    {
        let data = cases
            .iter()
            .flat_map(|case| value.at(0, *case))
            .copied()
            .collect();
        let shape = Shape {
            cases: Some(cases.len()),
            ..value.shape
        };
        *value = Arc::new(Array {
            poison: value.poison.clone(),
            ..Array::new(shape, value.width, data)
        });
    }
    Ok(Some((Inquiry { fixed, ..*inquiry }, cases.len())))
}

/// So many of all the cases, the first and the last among them.
pub fn evenly(count: usize, all: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |index| index * (all - 1) / (count - 1))
}
