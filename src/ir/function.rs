//! Functions, and what is known of a piece of code without running it.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{CollectionId, ColumnId, Expr, ExprKind, Node, Op, Stmt, Type, Variable};
use crate::diagnostic::FileId;
use crate::fingerprint::Fingerprint;

#[derive(Debug)]
pub struct Function {
    /// With its namespace.
    pub name: Arc<str>,
    pub parameters: Vec<Variable>,
    pub result: Type,
    pub body: Vec<Stmt>,
    pub facts: Facts,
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
        let mut facts = known;
        body.iter()
            .for_each(|statement| statement.walk(&mut |node| facts.note(node)));
        let fingerprint = Fingerprint::of(&(&name, &parameters, &result, &body));
        Arc::new(Self {
            name,
            parameters,
            result,
            body,
            facts,
            fingerprint,
        })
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
    /// The files whose functions it reaches.
    pub files: BTreeSet<FileId>,
    /// Pairs of a call's `table` arguments that meet row by row, and so must be equally long.
    pub paired: BTreeSet<(CollectionId, CollectionId)>,
    /// It holds a mistake that has been reported, and must not be run.
    pub broken: bool,
}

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
                ExprKind::Apply(op, operands) => self.can_fault |= can_fault(*op, operands),
                ExprKind::Load(column, _) => _ = self.loads.insert(*column),
                ExprKind::Call(callee, _) => self.absorb(&callee.facts),
                _ => {}
            },
        }
    }

    pub fn absorb(&mut self, other: &Facts) {
        self.can_fault |= other.can_fault;
        self.loops |= other.loops;
        self.size = self.size.saturating_add(other.size);
        self.loads.extend(&other.loads);
        self.files.extend(&other.files);
        self.paired.extend(&other.paired);
        self.broken |= other.broken;
    }
}

pub fn can_fault(op: Op, operands: &[Expr]) -> bool {
    match op {
        Op::Bound => true,
        Op::Quotient | Op::Remainder => match &operands[1].kind {
            ExprKind::Constant(divisors) => divisors.0.contains(&0.0),
            // A collection is never empty.
            _ => !matches!(
                operands[1].root().kind,
                ExprKind::Rows(_) | ExprKind::Extent(_)
            ),
        },
        _ => false,
    }
}

/// A function of a WGSL law. Only its signature is understood.
#[derive(Debug, Hash)]
pub struct Foreign {
    /// With its namespace.
    pub name: Arc<str>,
    /// The whole file.
    pub source: Arc<str>,
    pub parameters: Vec<Variable>,
    pub result: Type,
}

/// The last part of a dotted name.
pub fn short_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}
