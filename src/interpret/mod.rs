//! Evaluates the IR on the host: in binary64 for proof cells and references, and in binary32 where there is no GPU.

mod compile;
mod lanes;
mod machine;
mod operations;
mod program;
mod ranges;
mod scalar;
mod shader;
pub mod whole;

pub use lanes::LANES;
pub use machine::{Budget, POISON, is_poison};
pub use program::{round_state, run};
pub use scalar::round_to_binary32;

use std::collections::HashMap;

use crate::ir::{Expr, ExprKind, Node, Slot, Stop, lower};
use compile::{Compiler, Register};
use machine::{Machine, Memory};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// As a GPU would, with elementary functions rounded from binary64.
    Binary32,
    Binary64,
    /// Binary64, stopping if a NaN or an infinity enters a comparison, `min` or `max`.
    Strict,
    /// Binary64, stopping at any NaN or infinity.
    Finite,
}

/// An expression compiled to be evaluated for many elements.
pub struct Evaluator {
    machine: Machine,
    entry: usize,
    result: std::ops::Range<usize>,
    /// Each with its first register and its width.
    inputs: Vec<(Slot, Register, usize)>,
}

impl Evaluator {
    pub fn new(expr: &Expr, mode: Mode, budget: Budget) -> Self {
        let expr = &*lower::expression(expr);
        let mut compiler = Compiler::new(mode);
        let (entry, result) = compiler.entry(|compiler| compiler.value(expr));
        let mut widths = HashMap::new();
        expr.walk(&mut |node| {
            if let Node::Expr(Expr {
                kind: ExprKind::Input(slot),
                ty,
                ..
            }) = node
            {
                widths.insert(*slot, ty.width());
            }
        });
        let with_width = |(slot, register)| (slot, register, widths[&slot]);
        let inputs = compiler.inputs().into_iter().map(with_width).collect();
        let result = result as usize..result as usize + expr.ty.width();
        Self {
            machine: compiler.finish(budget),
            entry,
            result,
            inputs,
        }
    }

    /// The slots that it reads, in the order in which [`Self::set`] numbers them.
    pub fn inputs(&self) -> impl Iterator<Item = Slot> {
        self.inputs.iter().map(|(slot, ..)| *slot)
    }

    pub fn set(&mut self, input: usize, element: &[f64]) {
        self.machine.write(self.inputs[input].1, element);
    }

    /// Whether any evaluation so far has taken a side that reads this input.
    pub fn has_read(&self, input: usize) -> bool {
        self.machine.was_read[self.inputs[input].1 as usize]
    }

    /// Whether an `==` has held only modulo 2^32.
    pub fn has_wrapped(&self) -> bool {
        self.machine.has_wrapped
    }

    pub fn evaluate(&mut self) -> Result<&[f64], Stop> {
        self.machine.run(self.entry, &mut Memory::none())?;
        Ok(&self.machine.registers[self.result.clone()])
    }
}
