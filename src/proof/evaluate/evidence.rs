//! Whether a proof's claims rest on anything that the law computed.
//!
//! The checker sees that a claim mentions the law. Only the run shows whether the law then ran, and whether its result
//! was read.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use super::{Abort, Evaluation, Failure, Outcome};
use crate::check::{Root, Script};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Axes, Claim, Expr, Instruction, PassExtent, Reduction, Series, Shows, Slot, Source,
};

/// How far a value rests on the law, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    Unrelated,
    NeverRan,
    /// The law ran, but nothing that it computed reaches this value.
    Unread,
    Computed,
}

/// The slots that some expression has passed over, and those that some has read.
#[derive(Default)]
pub struct Reads {
    unread: BTreeSet<Slot>,
    read: BTreeSet<Slot>,
}

impl Reads {
    pub fn absorb(&mut self, mut other: Self) {
        self.unread.append(&mut other.unread);
        self.read.append(&mut other.read);
    }
}

pub struct Evidence<'s> {
    script: &'s Script,
    weights: HashMap<Slot, Weight>,
    /// Of the instruction being run.
    pub reads: RefCell<Reads>,
    /// One for each expectation so far.
    claims: Vec<Weight>,
}

impl<'s> Evidence<'s> {
    pub fn new(script: &'s Script) -> Self {
        Self {
            script,
            weights: HashMap::new(),
            reads: RefCell::default(),
            claims: Vec::new(),
        }
    }

    /// For a fork of the evaluation, which judges no claim.
    pub fn forked(&self) -> Self {
        Self {
            weights: self.weights.clone(),
            ..Self::new(self.script)
        }
    }

    /// In a stream, one stretch is enough.
    pub fn absorb(&mut self, fork: Self) {
        for (slot, weight) in fork.weights {
            let own = self.weights.entry(slot).or_insert(weight);
            *own = weight.max(*own);
        }
    }

    pub fn note_unread(&self, slot: Slot) {
        self.reads.borrow_mut().unread.insert(slot);
    }

    pub fn note_read(&self, slot: Slot) {
        self.reads.borrow_mut().read.insert(slot);
    }

    pub fn weigh_case(&mut self, item: Slot, list: &Expr) {
        self.weights.insert(item, self.of([list]));
    }

    fn of<'e>(&self, values: impl IntoIterator<Item = &'e Expr>) -> Weight {
        let Reads { unread, read } = &*self.reads.borrow();
        let weigh = |slot: Slot| {
            let weight = self
                .weights
                .get(&slot)
                .copied()
                .unwrap_or(Weight::Unrelated);
            let is_unread = unread.contains(&slot) && !read.contains(&slot);
            if is_unread {
                weight.min(Weight::Unread)
            } else {
                weight
            }
        };
        let inputs = values.into_iter().flat_map(Expr::inputs);
        inputs.map(weigh).max().unwrap_or(Weight::Unrelated)
    }

    /// A failure if the law never ran, and otherwise perhaps a warning.
    pub fn conclusion(&self) -> Outcome<Option<Failure>> {
        let script = self.script;
        let is_whole = self.claims.len() == script.instructions.iter().filter_map(claim_of).count();
        match self.claims.iter().max().filter(|_| is_whole) {
            Some(Weight::NeverRan) if script.is_of_law => {
                let error = Diagnostic::error(
                    script.heading,
                    "the law never ran in this proof, so it would hold for any law",
                );
                Err(Abort::Failed(error.hint(
                    "no element took the side that calls it, or its `run` has no steps",
                )))
            }
            Some(Weight::NeverRan | Weight::Unread) => {
                let subject = if script.is_of_law {
                    "the law"
                } else {
                    "a program or a law"
                };
                Ok(Some(Failure {
                    message: format!("no claim of this proof reads anything that {subject} computed"),
                    details: vec!["they read only `.step`, a `count`, fields that it has no part in, or a side that is not taken".into()],
                related: Vec::new(),
}))
            }
            _ => Ok(None),
        }
    }
}

fn claim_of(instruction: &Instruction) -> Option<&Claim> {
    let Instruction::Output(statement) = instruction else {
        return None;
    };
    if let Shows::Expectation(claim) = &statement.shows {
        Some(claim)
    } else {
        None
    }
}

impl Evaluation<'_> {
    /// Takes in an instruction that has been run.
    pub(super) fn weigh(&mut self, instruction: &Instruction) {
        if let Some(claim) = claim_of(instruction) {
            let weight = self.evidence.of([&claim.left, &claim.right]);
            self.evidence.claims.push(weight);
        }
        let inherited = match instruction {
            // How many values there are says nothing of what they are.
            Instruction::Bind(
                _,
                Source::Reduce {
                    reduction: Reduction::Count,
                    value,
                    filter,
                    ..
                },
                _,
            ) => self
                .evidence
                .of([value])
                .min(Weight::Unread)
                .max(self.evidence.of(filter)),
            // One point spans no area.
            Instruction::Bind(
                _,
                Source::Series {
                    function: Series::Integral,
                    operands,
                    along,
                },
                _,
            ) if self.is_one_point(operands, *along) => {
                self.evidence.of(operands).min(Weight::Unread)
            }
            _ => self.evidence.of(instruction.expressions()),
        };
        let outputs = instruction.outputs();
        for slot in (outputs.start.index()..outputs.end.index()).map(Slot::new) {
            let own = match self.evidence.script.roots.get(&slot) {
                None => Weight::Unrelated,
                Some(root) if !self.has_run(instruction, *root) => Weight::NeverRan,
                Some(Root {
                    is_computed: true, ..
                }) => Weight::Computed,
                Some(_) => Weight::Unread,
            };
            // In a sweep, one case is enough.
            let weight = self
                .evidence
                .weights
                .entry(slot)
                .or_insert(Weight::Unrelated);
            *weight = own.max(inherited).max(*weight);
        }
        self.evidence.reads.take();
    }

    fn has_run(&self, instruction: &Instruction, root: Root) -> bool {
        let is_ever = |value: &Expr, wanted: fn(&f64) -> bool| {
            self.map(value)
                .is_ok_and(|array| array.data.iter().any(wanted))
        };
        match instruction {
            Instruction::Run(run) => root.is_in_start || is_ever(&run.steps, |steps| *steps > 0.0),
            Instruction::Bind(_, Source::Call(call), _) => call
                .guard
                .as_ref()
                .is_none_or(|guard| is_ever(guard, |holds| *holds == 1.0)),
            Instruction::Pass(pass) => match &pass.extent {
                PassExtent::Elements {
                    guard: Some(guard), ..
                } => is_ever(guard, |holds| *holds == 1.0),
                _ => true,
            },
            _ => true,
        }
    }

    fn is_one_point(&self, operands: &[Expr], along: Axes) -> bool {
        let mut inputs = operands
            .iter()
            .flat_map(Expr::inputs)
            .filter_map(|slot| self.slots.get(&slot));
        inputs.all(|array| array.shape.len() == array.shape.without(along).len())
    }
}
