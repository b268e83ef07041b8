//! The worst input by the names that the proof gives it, and as lines to paste.

use std::collections::BTreeSet;

use super::shrink::decimal;
use super::space::Point;
use super::{Found, Searcher, Trial};
use crate::check::Named;
use crate::ir::{Instruction, Slot, Source, Type};
use crate::proof::evaluate::format::{SHOWN_DIGITS, typeset_quantity};
use crate::proof::evaluate::{Abort, Failure, Outcome};
use crate::proof::{Search, SearchedInput};

const FOUND: &str = "this expectation fails at an input that the search found";

impl Searcher<'_, '_> {
    pub(super) fn report(&self, worst: &Trial) -> Outcome<(Search, Option<Found>)> {
        let named = self.named(&worst.point)?;
        let input = |(named, values): &(Named, Vec<f64>)| SearchedInput {
            name: named.name.to_string(),
            shown: typeset_quantity(values, &named.ty, SHOWN_DIGITS),
            values: values.clone(),
        };
        let search = Search {
            tried: self.tried,
            used: worst.used,
            fails: worst.fails,
            inputs: named.iter().map(input).collect(),
        };
        if !worst.fails {
            return Ok((search, None));
        }
        // A proof's own arithmetic takes a decimal as it is written, which may be just enough to pass.
        let in_decimal = self.judge_together(&[worst.point.iter().copied().map(decimal).collect()]);
        let spelling = match in_decimal.as_deref() {
            Ok([Some(Trial { fails: true, .. })]) | Err(_) => Spelling::Decimal,
            Ok(_) => Spelling::Rounded,
        };
        let lines = named
            .iter()
            .map(|(named, values)| spelling.line(named, values));
        let found = Found {
            failure: self.failure_at(&worst.point)?,
            lines: lines.collect(),
        };
        Ok((search, Some(found)))
    }

    fn failure_at(&self, point: &Point) -> Outcome<Failure> {
        let at_point = self.evaluate(&[point], &self.slice.instructions);
        let judged = at_point.and_then(|at_point| at_point.tally(self.claim, self.span)?.finish());
        let (cause, details) = match judged {
            Ok((
                _,
                Some(Failure {
                    message, details, ..
                }),
            )) => {
                let cause = message
                    .split_once(':')
                    .map(|(_, cause)| format!(":{cause}"));
                (cause, details)
            }
            Ok((_, None)) => (None, Vec::new()),
            Err(Abort::Failed(fault)) => (Some(format!(": {}", fault.message)), Vec::new()),
            Err(other) => return Err(other),
        };
        Ok(Failure {
            message: FOUND.to_owned() + cause.as_deref().unwrap_or(""),
            details,
            related: Vec::new(),
        })
    }

    /// Each generator's value at the point, or where no `let` names that, the first value made from it that has a name.
    fn named(&self, point: &Point) -> Outcome<Vec<(Named, Vec<f64>)>> {
        let names = &self.proof.script.names;
        let is_named = |slot: &Slot| names.get(slot).is_some_and(|names| names[0].is_bound);
        let leaves = self.slice.space.slots();
        let mut shown: BTreeSet<Slot> = leaves.iter().copied().filter(is_named).collect();
        let mut unnamed: BTreeSet<Slot> = leaves
            .iter()
            .copied()
            .filter(|slot| !is_named(slot))
            .collect();
        let mut bare = unnamed.clone();

        let mut at_point = self.evaluate(&[point], &[])?;
        for &instruction in &self.slice.instructions {
            if bare.is_empty()
                || at_point
                    .instructions(std::slice::from_ref(instruction))
                    .is_err()
            {
                break;
            }
            let mut inputs = BTreeSet::new();
            instruction.add_inputs(&mut inputs);
            let slot = instruction.outputs().start;
            // What a law gives is no input.
            if inputs.is_disjoint(&unnamed)
                || !matches!(instruction, Instruction::Bind(_, Source::Map(_), _))
            {
                continue;
            }
            if is_named(&slot) {
                shown.insert(slot);
                bare.retain(|leaf| !inputs.contains(leaf));
            } else {
                unnamed.insert(slot);
            }
        }

        let mut named: Vec<(Named, Vec<f64>)> = Vec::new();
        for slot in shown.union(&bare) {
            for name in &names[slot] {
                let values = at_point.slots[slot].data[name.offset..][..name.ty.width()].to_vec();
                let mut name = name.clone();
                while named.iter().any(|(known, _)| known.name == name.name) {
                    name.name = format!("{}'", name.name).into();
                }
                named.push((name, values));
            }
        }
        Ok(named)
    }
}

#[derive(Clone, Copy)]
enum Spelling {
    Decimal,
    /// Inside `rounded(…)`, which gives the very binary32.
    Rounded,
}

impl Spelling {
    fn line(self, named: &Named, values: &[f64]) -> String {
        let value = match self {
            Self::Rounded if named.ty.is_numeric() => {
                format!("rounded({})", literal(values, &named.ty))
            }
            _ => literal(values, &named.ty),
        };
        match named.is_bound {
            true => format!("let {} = {value};", named.name),
            false => format!("in place of `{}`, {value}", named.name),
        }
    }
}

/// As Trait reads it, in coherent SI.
fn literal(numbers: &[f64], ty: &Type) -> String {
    let parts = || {
        let part = |index| literal(&numbers[ty.offset(index)..], &ty.part(index));
        (0..ty.parts()).map(part).collect::<Vec<_>>().join(", ")
    };
    match ty {
        Type::Bool => (numbers[0] != 0.0).to_string(),
        Type::Integer => format!("{}", numbers[0]),
        Type::Unsigned => format!("{}u", numbers[0]),
        Type::Float(unit) => {
            let is_binary32 = f64::from(numbers[0] as f32) == numbers[0];
            let number = if is_binary32 {
                decimal(numbers[0])
            } else {
                numbers[0]
            };
            match unit.coherent_text().as_str() {
                "" => format!("{number:?}"),
                unit => match unit.strip_prefix("1/") {
                    Some(divisor) => format!("{number:?} / 1 {}", divisor.trim_matches(['(', ')'])),
                    None => format!("{number:?} {unit}"),
                },
            }
        }
        Type::Vector(..) => format!("vector({})", parts()),
        Type::Matrix(..) => format!("matrix({})", parts()),
        Type::Array(..) => format!("array({})", parts()),
        Type::Record(record) => format!("{}({})", record.name.as_deref().unwrap_or(""), parts()),
    }
}
