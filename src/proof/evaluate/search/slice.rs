//! The part of a proof that leads from its generators to one claim, if that claim can be searched.

use std::collections::{BTreeMap, BTreeSet};

use super::space::Space;
use crate::ir::{Claim, Expr, ExprKind, Generator, Instruction, Slot, Source};
use crate::proof::evaluate::stream::case_by_case;
use crate::proof::evaluate::{Evaluation, Outcome};

pub struct Slice<'a> {
    pub space: Space,
    /// In order. Each works case by case.
    pub instructions: Vec<&'a Instruction>,
    /// Those of them that the claim's `where` needs.
    pub for_filter: Vec<&'a Instruction>,
}

/// What some expressions draw on.
#[derive(Default)]
struct Sources<'a> {
    /// Generators, and grids.
    leaves: BTreeMap<Slot, &'a Source>,
    instructions: BTreeMap<Slot, &'a Instruction>,
    /// Single values and tables, which stay as the proof computed them.
    fixed: BTreeSet<Slot>,
}

impl<'a> Slice<'a> {
    pub fn of(proof: &Evaluation<'a>, claim: &Claim) -> Outcome<Option<Self>> {
        let judged = [&claim.left, &claim.right].into_iter().chain(&claim.filter);
        let (Some(all), Some(judged), Some(of_filter)) = (
            Sources::of(proof, claim.expressions()),
            Sources::of(proof, judged),
            Sources::of(proof, &claim.filter),
        ) else {
            return Ok(None);
        };
        // A mean or a greatest value of the cases would not be that of other cases. Only a tolerance may rest on one.
        let derived = derived_from(proof, &all.leaves);
        if !judged.fixed.is_disjoint(&derived) {
            return Ok(None);
        }
        let mut space = Space::default();
        for (slot, source) in &all.leaves {
            add_leaf(proof, &mut space, *slot, source)?;
        }
        Ok(space.has_a_range().then(|| Self {
            space,
            instructions: all.instructions.into_values().collect(),
            for_filter: of_filter.instructions.into_values().collect(),
        }))
    }
}

impl<'a> Sources<'a> {
    /// `None` if they draw on cases that only go with the others by position, as those of a list or a run do.
    fn of<'e>(proof: &Evaluation<'a>, values: impl IntoIterator<Item = &'e Expr>) -> Option<Self> {
        let mut sources = Self::default();
        let mut waiting: BTreeSet<Slot> = values.into_iter().flat_map(Expr::inputs).collect();
        while let Some(slot) = waiting.pop_last() {
            let shape = proof.slots.get(&slot)?.shape;
            if shape.steps.is_some() {
                return None;
            }
            if shape.cases.is_none() {
                sources.fixed.insert(slot);
                continue;
            }
            match maker(proof, slot)? {
                Instruction::Bind(_, source @ (Source::Generate { .. } | Source::Grid(_)), _) => {
                    sources.leaves.insert(slot, source);
                }
                instruction => {
                    let varying = case_by_case(instruction)?;
                    let is_table =
                        |value: &&Expr| !varying.iter().any(|own| std::ptr::eq(*own, *value));
                    let tables = instruction.expressions().into_iter().filter(is_table);
                    sources.fixed.extend(tables.flat_map(Expr::inputs));
                    waiting.extend(varying.into_iter().flat_map(Expr::inputs));
                    sources.instructions.insert(slot, instruction);
                }
            }
        }
        Some(sources)
    }
}

fn maker<'a>(proof: &Evaluation<'a>, slot: Slot) -> Option<&'a Instruction> {
    let mut instructions = proof.script.instructions.iter();
    instructions.find(|instruction| instruction.outputs().contains(&slot))
}

/// The leaves, what their grids are made of, and every slot that draws on any of those.
fn derived_from(proof: &Evaluation, leaves: &BTreeMap<Slot, &Source>) -> BTreeSet<Slot> {
    let mut derived: BTreeSet<Slot> = leaves.keys().copied().collect();
    for source in leaves.values() {
        if let Source::Grid(lists) = source {
            let has_cases = |slot: &Slot| proof.slots[slot].shape.cases.is_some();
            derived.extend(lists.iter().flat_map(Expr::inputs).filter(has_cases));
        }
    }
    for instruction in &proof.script.instructions {
        let mut inputs = BTreeSet::new();
        instruction.add_inputs(&mut inputs);
        if !inputs.is_disjoint(&derived) {
            let outputs = instruction.outputs();
            derived.extend((outputs.start.index()..outputs.end.index()).map(Slot::new));
        }
    }
    derived
}

fn add_leaf(proof: &Evaluation, space: &mut Space, slot: Slot, source: &Source) -> Outcome<()> {
    let Source::Grid(lists) = source else {
        let cases = proof.slots[&slot].clone();
        match ranges(proof, source)? {
            Some((generator, bounds)) => space.add_ranges(slot, generator, &bounds, cases, None),
            None => space.add_choice(slot, cases, 1),
        }
        return Ok(());
    };
    // A grid's axes do not move together, and its first varies fastest.
    let mut stride = 1;
    for list in lists {
        let cases = proof.map(list)?;
        let count = cases.shape.len();
        let generator = match &list.kind {
            ExprKind::Input(slot) => maker(proof, *slot),
            _ => None,
        };
        let ranges = match generator {
            Some(Instruction::Bind(_, source, _)) => ranges(proof, source)?,
            _ => None,
        };
        match ranges {
            Some((generator, bounds)) => {
                space.add_ranges(slot, generator, &bounds, cases, Some(stride))
            }
            None => space.add_choice(slot, cases, stride),
        }
        stride *= count;
    }
    Ok(())
}

/// The two ends for each component, if the source is a generator that has ends.
fn ranges(proof: &Evaluation, source: &Source) -> Outcome<Option<(Generator, Vec<[f64; 2]>)>> {
    let Source::Generate {
        generator,
        operands,
        ..
    } = source
    else {
        return Ok(None);
    };
    if *generator == Generator::Normal {
        return Ok(None);
    }
    let ends = proof.maps(&operands[..2])?;
    let width = ends[0].width.max(ends[1].width);
    let of_component = |at: usize| [0, 1].map(|end| ends[end].data[at % ends[end].width]);
    Ok(Some((*generator, (0..width).map(of_component).collect())))
}
