//! Functions, and what is known of a piece of code without running it.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{CollectionId, ColumnId, Derivative, Expr, ExprKind, Node, Op, Stmt, Type, Variable};
use crate::diagnostic::{FileId, Span};
use crate::fingerprint::Fingerprint;
use crate::plan::FaultKind;

#[derive(Debug)]
pub struct Function {
    /// With its namespace.
    pub name: Arc<str>,
    pub parameters: Vec<Variable>,
    pub result: Type,
    pub body: Vec<Stmt>,
    pub facts: Facts,
    /// It computes a column's value in a row, and was made from part of another function.
    pub is_row_function: bool,
    /// Covers everything that it calls, and nothing about where it stands.
    pub fingerprint: Fingerprint,
}

impl Hash for Function {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fingerprint.hash(state);
    }
}

impl Function {
    /// `known` holds the facts that its body does not show.
    pub fn new(
        name: Arc<str>,
        parameters: Vec<Variable>,
        result: Type,
        body: Vec<Stmt>,
        known: Facts,
    ) -> Arc<Self> {
        Arc::new(Self::unshared(name, parameters, result, body, known))
    }

    pub(super) fn unshared(
        name: Arc<str>,
        parameters: Vec<Variable>,
        result: Type,
        body: Vec<Stmt>,
        known: Facts,
    ) -> Self {
        let mut facts = known;
        for statement in &body {
            statement.walk(&mut |node| facts.note(node));
        }
        let fingerprint = Fingerprint::of(&(&name, &parameters, &result, &body));
        Self {
            name,
            parameters,
            result,
            body,
            facts,
            is_row_function: false,
            fingerprint,
        }
    }

    /// The same function, as a pass has rewritten it.
    pub(super) fn with_body(&self, body: Vec<Stmt>) -> Arc<Self> {
        Self::new(
            self.name.clone(),
            self.parameters.clone(),
            self.result.clone(),
            body,
            self.facts.declared(),
        )
    }

    /// A function of the same parameters that gives this one's derivative by one of them, typed as `result`.
    pub fn derivative(self: &Arc<Self>, parameter: usize, result: Type) -> Arc<Self> {
        let derivative = Derivative {
            function: self.clone(),
            parameter,
            arguments: self.parameters.iter().map(Variable::read).collect(),
        };
        let value = Expr::new(
            ExprKind::Derivative(Box::new(derivative)),
            result.clone(),
            Span::default(),
        );
        let name = format!("{}_by_{}", self.name, self.parameters[parameter].name);
        Self::new(
            name.into(),
            self.parameters.clone(),
            result,
            vec![Stmt::Return(value)],
            Facts::default(),
        )
    }
}

/// Each fact holds of the code itself or of something that it calls.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub can_fault: bool,
    pub loops: bool,
    /// How many operations it has once every call is inlined, as drivers do.
    pub size: u64,
    /// The columns that it reads in rows other than its own.
    pub loads: BTreeSet<ColumnId>,
    /// Where each function that it reaches is named.
    pub functions: BTreeSet<Span>,
    pub calls_shader: bool,
    pub clashes: BTreeSet<Clash>,
    /// Pairs of a call's `table` arguments that meet row by row, and so must be equally long.
    pub paired: BTreeSet<(CollectionId, CollectionId)>,
    /// It holds a mistake that has been reported, and must not be run.
    pub broken: bool,
    /// It holds a reduction, a derivative or a `near`.
    pub needs_lowering: bool,
    /// It holds a `near`.
    pub searches: bool,
}

/// A full name that has two definitions.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Clash {
    pub name: Arc<str>,
    pub places: [Span; 2],
}

/// About how many operations a reduction's loop adds to those of its value.
const SIZE_OF_A_LOOP: u64 = 16;
/// About how many times larger a function is when it carries changes too.
const GROWTH_OF_A_DERIVATIVE: u64 = 4;

impl Facts {
    pub fn of(expr: &Expr) -> Self {
        let mut facts = Self::default();
        expr.walk(&mut |node| facts.note(node));
        facts
    }

    pub fn note(&mut self, node: Node) {
        self.size = self.size.saturating_add(1);
        match node {
            Node::Stmt(Stmt::For(..)) => self.loops = true,
            Node::Stmt(_) => {}
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Apply(op, operands) => {
                    self.can_fault |= fault_of(*op, operands).is_some()
                }
                ExprKind::Load(column, _) => _ = self.loads.insert(*column),
                ExprKind::Call(callee, _) => self.absorb(&callee.facts),
                ExprKind::Shader(call, _) => self.absorb(&Facts {
                    loops: call.linked.has_loop(),
                    size: call.size(),
                    functions: call.linked.functions.iter().copied().collect(),
                    calls_shader: true,
                    ..Self::default()
                }),
                ExprKind::Near(_) => {
                    self.searches = true;
                    self.needs_lowering = true;
                }
                ExprKind::Reduce(_) => {
                    self.size = self.size.saturating_add(SIZE_OF_A_LOOP);
                    self.loops = true;
                    self.needs_lowering = true;
                }
                ExprKind::Derivative(derivative) => {
                    let function = &derivative.function.facts;
                    let copies = if derivative.loops() {
                        1
                    } else {
                        derivative.inputs() as u64
                    };
                    let size = function
                        .size
                        .saturating_mul(GROWTH_OF_A_DERIVATIVE * copies);
                    self.absorb(&Facts {
                        size,
                        ..function.clone()
                    });
                    self.loops |= derivative.loops();
                    self.needs_lowering = true;
                }
                _ => {}
            },
        }
    }

    pub fn reaches(&self, file: FileId) -> bool {
        self.functions.iter().any(|name| name.file == file)
    }

    pub fn absorb(&mut self, other: &Facts) {
        self.can_fault |= other.can_fault;
        self.loops |= other.loops;
        self.size = self.size.saturating_add(other.size);
        self.loads.extend(&other.loads);
        // Copying the larger set whole is much quicker, which tells in a long chain of calls.
        if self.functions.len() < other.functions.len() {
            let fewer = std::mem::replace(&mut self.functions, other.functions.clone());
            self.functions.extend(fewer);
        } else {
            self.functions.extend(&other.functions);
        }
        self.calls_shader |= other.calls_shader;
        self.clashes.extend(other.clashes.iter().cloned());
        self.paired.extend(&other.paired);
        self.broken |= other.broken;
        self.needs_lowering |= other.needs_lowering;
        self.searches |= other.searches;
    }

    /// Those of the facts that only the checker knows, which a rewritten function keeps.
    pub(super) fn declared(&self) -> Self {
        Self {
            functions: self.functions.clone(),
            paired: self.paired.clone(),
            broken: self.broken,
            ..Self::default()
        }
    }
}

/// How the operation can fault, if it can.
pub fn fault_of(op: Op, operands: &[Expr]) -> Option<FaultKind> {
    match op {
        Op::Bound => Some(match operands[0].kind {
            ExprKind::Apply(Op::Reinterpret, _) => FaultKind::UnsignedIndex,
            _ => FaultKind::Index,
        }),
        Op::Require(kind) => Some(kind),
        Op::ToInteger => Some(FaultKind::NanToInteger),
        Op::Watch { spoilt, field } => Some(FaultKind::State { spoilt, field }),
        Op::Quotient | Op::Remainder if operands[0].ty.is_integral() => {
            let may_be_zero = match &operands[1].kind {
                ExprKind::Constant(divisors) => divisors.0.contains(&0.0),
                // A collection is never empty.
                _ => !matches!(
                    operands[1].root().kind,
                    ExprKind::Rows(_) | ExprKind::Extent(_)
                ),
            };
            may_be_zero.then_some(FaultKind::Division)
        }
        _ => None,
    }
}

/// The last part of a dotted name.
pub fn short_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}
