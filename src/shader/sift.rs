//! Compiles all that compiles: each error sets one part aside, and stops only what reaches that part.

use std::collections::{HashMap, HashSet};

use naga::{Expression, Statement};

use super::compile::{Compiled, Made, Refusal, Selection, compile};
use super::parts::{PartId, Parts};
use super::walk;
use super::{Kind, Language};
use crate::diagnostic::Diagnostic;

/// The most calls on a path from a root, since naga and drivers recurse over them.
const DEEPEST_CALLS: usize = 256;

pub struct Sifted<'p> {
    pub parts: &'p Parts,
    pub compiled: Compiled,
    pub selection: Selection,
    faults: HashMap<PartId, Diagnostic>,
    /// Of each GLSL function, the parts that it does use, of those whose names it mentions.
    exact_uses: HashMap<PartId, Vec<PartId>>,
}

pub fn sift<'p>(parts: &'p Parts, roots: &[PartId]) -> Sifted<'p> {
    let mut faults = known_faults(parts, roots);
    // Broken GLSL functions whose signatures are broken too.
    let mut unusable = HashSet::new();
    let mut late = HashSet::new();
    loop {
        let mut selection = match parts.language {
            Language::Wgsl => select_wgsl(parts, roots, &faults),
            Language::Glsl => select_glsl(parts, roots, &faults, &unusable),
        };
        selection.late.clone_from(&late);
        let may_be_late =
            |id: PartId| parts.all[id].notes.has_initialiser && !selection.late.contains(&id);
        match compile(parts, &selection).map_err(|refusal| blame(parts, &selection, *refusal)) {
            Ok(compiled) if unset(&compiled).any(may_be_late) => {
                late.extend(unset(&compiled).filter(|&id| may_be_late(id)));
            }
            Err((id, _)) if may_be_late(id) => _ = late.insert(id),
            Ok(compiled) => {
                let mut sifted = Sifted {
                    parts,
                    compiled,
                    selection,
                    faults,
                    exact_uses: HashMap::new(),
                };
                if parts.language == Language::Glsl {
                    sifted.find_exact_uses();
                }
                return sifted;
            }
            Err((id, _)) if selection.stubs.contains(&id) => {
                unusable.insert(id);
            }
            Err((id, error)) => {
                let cause = cause(parts, id, error, &faults, &selection);
                faults.insert(id, cause);
            }
        }
    }
}

/// The part that an error lies in. Where naga does not say, it is the first with which compiling fails.
fn blame(parts: &Parts, selection: &Selection, refusal: Refusal) -> (PartId, Diagnostic) {
    if let Some(id) = refusal.part.filter(|id| selection.parts.contains(id)) {
        return (id, refusal.error);
    }
    let up_to = |last: usize| {
        let mut shorter = selection.clone();
        shorter.parts.truncate(last + 1);
        compile(parts, &shorter)
    };
    let earlier: Vec<usize> = (0..selection.parts.len() - 1).collect();
    let first = earlier.partition_point(|&last| up_to(last).is_ok());
    let error = up_to(first).err().map_or(refusal.error, |own| own.error);
    (selection.parts[first], error)
}

/// The variables that start as zero.
fn unset(compiled: &Compiled) -> impl Iterator<Item = PartId> {
    let variables = &compiled.module.global_variables;
    let is_unset =
        |made: &Made| matches!(made, Made::Variable(handle) if variables[*handle].init.is_none());
    compiled
        .made
        .iter()
        .filter(move |(_, made)| is_unset(made))
        .map(|(id, _)| *id)
}

/// Those that show before naga is asked.
fn known_faults(parts: &Parts, roots: &[PartId]) -> HashMap<PartId, Diagnostic> {
    let mut faults = HashMap::new();
    let mut depths: HashMap<PartId, usize> = HashMap::new();
    for id in parts.reach(roots, |id| parts.all[id].uses.clone()) {
        let part = &parts.all[id];
        let below = part.uses.iter().filter_map(|used| depths.get(used));
        let depth = below.max().map_or(1, |deepest| deepest + 1);
        depths.insert(id, depth);
        let too_deep = (depth > DEEPEST_CALLS).then(|| {
            let message = format!(
                "`{}` starts a chain of more than {DEEPEST_CALLS} definitions, which is the limit",
                part.name
            );
            Diagnostic::error(part.name_span, message)
        });
        faults.extend(part.fault.clone().or(too_deep).map(|fault| (id, fault)));
    }
    faults
}

/// An unknown name is put down to what should have declared it.
fn cause(
    parts: &Parts,
    id: PartId,
    mut error: Diagnostic,
    faults: &HashMap<PartId, Diagnostic>,
    selection: &Selection,
) -> Diagnostic {
    let part = &parts.all[id];
    error.span.get_or_insert(part.name_span);
    let mut words = error
        .message
        .split(|c: char| !c.is_alphanumeric() && c != '_');
    let left_out = part
        .uses
        .iter()
        .filter(|used| !selection.parts.contains(used));
    let left_out: Vec<&PartId> = left_out.collect();
    let named = words.find_map(|word| {
        left_out
            .iter()
            .find(|used| *parts.all[***used].name == *word)
    });
    if let Some(fault) = named.and_then(|used| faults.get(used)) {
        return fault.clone();
    }
    let is_unknown = ["no definition in scope", "nothing declares"];
    match (&part.missing, error.span) {
        (Some(missing), Some(span))
            if is_unknown.iter().any(|text| error.message.contains(text)) =>
        {
            missing.clone().related(span, error.message)
        }
        _ => error,
    }
}

fn select_wgsl(parts: &Parts, roots: &[PartId], faults: &HashMap<PartId, Diagnostic>) -> Selection {
    let reach = |roots: &[PartId]| parts.reach(roots, |id| parts.all[id].uses.clone());
    let is_sound = |root: &PartId| {
        faults.is_empty() || !reach(&[*root]).iter().any(|id| faults.contains_key(id))
    };
    let sound: Vec<PartId> = roots.iter().copied().filter(is_sound).collect();
    Selection {
        parts: reach(&sound),
        ..Selection::default()
    }
}

/// A broken overload stays, as a stub: without it, a call would convert its arguments and take another in silence.
fn select_glsl(
    parts: &Parts,
    roots: &[PartId],
    faults: &HashMap<PartId, Diagnostic>,
    unusable: &HashSet<PartId>,
) -> Selection {
    let is_function = |id: &PartId| parts.all[*id].kind == Some(Kind::Function);
    let uses = |id: PartId| {
        let mut uses = parts.all[id].uses.clone();
        uses.retain(|used| !faults.contains_key(&id) || !is_function(used));
        uses.sort_by_key(|&used| parts.all[used].position);
        uses
    };
    let mut written = parts.reach(roots, uses);
    written.sort_by_key(|&id| parts.all[id].position);
    // naga takes a callee only before its callers, wherever its prototype stands.
    let mut ordered = parts.reach(&written, uses);
    ordered.retain(|id| !faults.contains_key(id) || (is_function(id) && !unusable.contains(id)));
    Selection {
        stubs: ordered
            .iter()
            .copied()
            .filter(|id| faults.contains_key(id))
            .collect(),
        parts: ordered,
        ..Selection::default()
    }
}

impl Sifted<'_> {
    fn find_exact_uses(&mut self) {
        let made = &self.compiled.made;
        for (&id, what) in made {
            let Made::Function(handle) = what else {
                continue;
            };
            let function = &self.compiled.module.functions[*handle];
            let mut used = HashSet::new();
            walk::statements(&function.body, &mut |statement| {
                if let Statement::Call { function, .. } = statement {
                    used.insert(Made::Function(*function));
                }
            });
            // naga gives each function an expression for every variable, whether or not it is used.
            for (_, expression) in function.expressions.iter() {
                if let Expression::GlobalVariable(variable) = *expression
                    && !self.compiled.info[*handle][variable].is_empty()
                {
                    used.insert(Made::Variable(variable));
                }
            }
            let is_used = |other: &PartId| match made.get(other) {
                Some(what @ (Made::Function(_) | Made::Variable(_))) => used.contains(what),
                _ => !self.faults.contains_key(other),
            };
            let mentioned = self.parts.all[id].uses.iter().copied();
            self.exact_uses
                .insert(id, mentioned.filter(is_used).collect());
        }
    }

    pub fn uses(&self, id: PartId) -> Vec<PartId> {
        let exact = self.exact_uses.get(&id);
        exact.unwrap_or(&self.parts.all[id].uses).clone()
    }

    /// All that a root reaches, or the first mistake among it.
    pub fn reach(&self, root: PartId) -> Result<Vec<PartId>, Diagnostic> {
        let sound_uses = |id| match self.faults.contains_key(&id) {
            true => Vec::new(),
            false => self.uses(id),
        };
        let reached = self.parts.reach(&[root], sound_uses);
        match reached.iter().find_map(|id| self.faults.get(id)) {
            Some(fault) => Err(fault.clone()),
            None => Ok(reached),
        }
    }
}
