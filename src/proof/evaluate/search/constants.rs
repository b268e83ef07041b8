//! The numbers that are written in a claim and in the code that it reaches, at which that code may change its course.

use std::collections::HashSet;

use crate::fingerprint::Fingerprint;
use crate::ir::{Claim, ExprKind, Function, Instruction, Node, Source};

/// A table of data is no threshold, and must not crowd out those that are.
const MOST: usize = 256;
const WIDEST: usize = 16;

#[derive(Default)]
struct Finder {
    numbers: Vec<f64>,
    functions: HashSet<Fingerprint>,
}

pub fn of(instructions: &[&Instruction], claim: &Claim) -> Vec<f64> {
    let mut finder = Finder::default();
    for instruction in instructions {
        match instruction {
            Instruction::Bind(_, Source::Call(call), _) => finder.function(&call.function),
            Instruction::Pass(pass) => finder.module(&pass.code.linked().module),
            _ => {}
        }
    }
    let own = instructions
        .iter()
        .flat_map(|instruction| instruction.expressions());
    for expr in claim.expressions().into_iter().chain(own) {
        expr.walk(&mut |node| finder.node(node));
    }
    finder.numbers
}

impl Finder {
    fn add(&mut self, number: f64) {
        if number.is_finite() && self.numbers.len() < MOST && !self.numbers.contains(&number.abs())
        {
            self.numbers.push(number.abs());
        }
    }

    fn function(&mut self, function: &Function) {
        if self.functions.insert(function.fingerprint) {
            for statement in &function.body {
                statement.walk(&mut |node| self.node(node));
            }
        }
    }

    fn node(&mut self, node: Node) {
        let Node::Expr(expr) = node else { return };
        match &expr.kind {
            ExprKind::Constant(numbers) if numbers.0.len() <= WIDEST => {
                numbers.0.iter().for_each(|number| self.add(*number));
            }
            ExprKind::Call(function, _) => self.function(function),
            ExprKind::Derivative(derivative) => self.function(&derivative.function),
            ExprKind::Shader(call, _) => self.module(&call.linked.module),
            _ => {}
        }
    }

    fn module(&mut self, module: &naga::Module) {
        let functions = module.functions.iter().map(|(_, function)| function);
        let functions = functions.chain(module.entry_points.iter().map(|entry| &entry.function));
        let arenas = functions
            .map(|function| &function.expressions)
            .chain([&module.global_expressions]);
        for (_, expression) in arenas.flat_map(naga::Arena::iter) {
            match expression {
                naga::Expression::Literal(naga::Literal::F32(number)) => {
                    self.add(f64::from(*number))
                }
                naga::Expression::Literal(naga::Literal::F16(number)) => {
                    self.add(f64::from(*number))
                }
                _ => {}
            }
        }
    }
}
