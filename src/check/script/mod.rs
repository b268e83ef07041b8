//! Proof cells to scripts.
//!
//! Arithmetic in a proof is checked as anywhere else, with an `Input` for each value that varies. What does not work
//! element by element (a generator, a reduction, a law, a run) becomes an instruction, and its result a new input.

mod data;
mod every;
mod forms;
mod kernels;
mod naming;
mod passes;
mod places;
mod plots;
mod resources;
mod roots;
mod runs;
mod shows;
mod statistics;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use index_vec::IndexVec;

pub use resources::{Described, DescribedTexture};
pub use roots::Root;

pub use self::data::DataFiles;
use super::frame::{Binding, Context, Fixed, Frame};
use super::library::{Declaration, Home, Layer};
use super::{Checked, Checker, Reported};
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::ir::{
    Axes, Executor, Expr, ExprKind, Facts, Instruction, Shows, Slot, Source, Statement, Type,
};
use crate::syntax::ast::{self, Pattern, StmtKind};

pub use naming::Named;

/// A `for` at the top of a proof is written out.
const MOST_TURNS: usize = 1000;

pub struct ProofCell<'a> {
    pub code: ProofCode,
    pub text: &'a str,
    /// Where `text` stands.
    pub span: Span,
    /// Its index among the page's proofs.
    pub proof: Option<usize>,
}

pub enum ProofCode {
    Statements(Vec<ast::Stmt>),
    /// `None` if it could not be read.
    Quote(Option<ast::Expr>),
}

#[derive(Clone, Debug, Default, Hash)]
pub struct Script {
    pub instructions: Vec<Instruction>,
    pub heading: Span,
    /// It stands on a law's page.
    pub is_of_law: bool,
    pub roots: BTreeMap<Slot, Root>,
    /// The slots that are filled on a side of `?:`, `&&` or `||`.
    pub conditional: BTreeSet<Slot>,
    pub names: BTreeMap<Slot, Vec<Named>>,
}

pub struct CheckedPage {
    pub proofs: Vec<Checked<Script>>,
    /// What the cells outside any proof show.
    pub notes: Checked<Script>,
}

#[derive(Clone, Copy, Debug)]
struct SlotInfo {
    axes: Axes,
    /// It derives from running the page's law on the adapter.
    from_law: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Builder {
    instructions: Vec<Instruction>,
    /// How many of them come from cells outside the proof. `None` while those cells are being checked.
    shared: Option<usize>,
    slots: IndexVec<Slot, SlotInfo>,
    /// The slots whose cases are the rows of a run's collection.
    rows: BTreeMap<Slot, places::RunRows>,
    roots: BTreeMap<Slot, Root>,
    conditional: BTreeSet<Slot>,
    names: BTreeMap<Slot, Vec<Named>>,
    /// It has a `[a..b]` or an `every_float`.
    may_stream: bool,
    law: Option<FileId>,
    /// The cell being checked and where it starts, to name printed expressions.
    cell: (Arc<str>, u32),
    draws: u64,
    turns: usize,
    /// Where the `id` of each plot so far stands.
    figure_ids: Vec<Span>,
    /// Inside `reference(…)`: how many calls and runs it has reached.
    references: Option<usize>,
    has_expectation: bool,
    tests_law: bool,
}

impl Builder {
    /// The file of the page's law.
    pub(super) fn law(&self) -> Option<FileId> {
        self.law
    }
}

impl Checker<'_> {
    /// Checks a page's `proof` cells and quotations. `law` is the namespace and the file of the page's law.
    pub fn proofs(
        &mut self,
        cells: &[ProofCell],
        headings: &[Span],
        law: Option<(Arc<str>, FileId)>,
    ) -> CheckedPage {
        self.warn_of_clashes_between_live_pages();
        let (namespace, law) = law.unzip();
        let home = Home {
            layer: Layer::NEAREST,
            namespace: namespace.unwrap_or_else(|| " ".into()),
            in_proof: Some(Home::PROOF),
        };
        let mut shared = (
            Frame::new(home, Context::Proof),
            Builder {
                law,
                ..Builder::default()
            },
        );
        let mut proofs: Vec<Option<(Frame, Builder)>> = headings.iter().map(|_| None).collect();
        for cell in cells {
            let (frame, script) = match cell.proof {
                Some(proof) => proofs[proof].get_or_insert_with(|| {
                    let (frame, script) = shared.clone();
                    (
                        frame,
                        Builder {
                            shared: Some(script.instructions.len()),
                            draws: 0,
                            has_expectation: false,
                            ..script
                        },
                    )
                }),
                None => &mut shared,
            };
            std::mem::swap(&mut self.script, script);
            *frame = self
                .within(std::mem::take(frame), |checker| checker.cell(cell))
                .1;
            std::mem::swap(&mut self.script, script);
        }
        let proofs = proofs
            .into_iter()
            .zip(headings)
            .map(|(proof, heading)| self.finish_proof(proof.unwrap_or_default(), *heading));
        let proofs = proofs.collect();
        let notes = shared.1.finish(Span::default()).only(|_, instruction| {
            Some(true).filter(|_| matches!(instruction, Instruction::Output(_)))
        });
        CheckedPage {
            proofs,
            notes: if shared.0.known.broken {
                Err(Reported)
            } else {
                Ok(notes)
            },
        }
    }

    fn finish_proof(
        &mut self,
        (frame, script): (Frame, Builder),
        heading: Span,
    ) -> Checked<Script> {
        if !script.has_expectation && !frame.incomplete {
            let error = Diagnostic::error(
                heading,
                "this proof has no `expect`, so it could never fail",
            );
            return self.fail(
                error.hint("add a `proof` cell that states the claim: `expect measured == expected within 1%;`"),
            );
        }
        if frame.known.broken || frame.incomplete {
            return Err(Reported);
        }
        if script.law.is_some() && !script.tests_law {
            let error = Diagnostic::error(
                heading,
                "no expectation of this proof depends on the page's law, so it would hold for any law",
            );
            return self.fail(error.hint("compare something that a call or a `run` of the law gives: a tolerance, a `where` and `reference` do not count"));
        }
        let own_from = script
            .shared
            .expect("a proof with an expectation has cells");
        Ok(script
            .finish(heading)
            .only(|position, instruction| match instruction {
                // A column that is not read is no part of the proof, nor of its cache key.
                Instruction::Bind(_, Source::Data(_), _) => None,
                _ if position >= own_from => Some(true),
                Instruction::Output(_) => Some(false),
                _ => None,
            }))
    }

    fn cell(&mut self, cell: &ProofCell) {
        self.script.cell = (cell.text.into(), cell.span.start);
        match &cell.code {
            ProofCode::Quote(quoted) => match quoted
                .as_ref()
                .ok_or(Reported)
                .and_then(|quoted| self.expr(quoted))
            {
                Ok(value) => {
                    self.output(cell.span, Shows::Quote(value));
                    let clashes = std::mem::take(&mut self.frame.known.clashes);
                    self.refuse_clashes(clashes, cell.span);
                }
                Err(Reported) => self.frame.known.broken = true,
            },
            ProofCode::Statements(statements) => {
                for statement in statements {
                    if let StmtKind::Item(item) = &statement.kind {
                        let home = Home {
                            in_proof: Some(item.name.span.start),
                            ..self.frame.home.clone()
                        };
                        let declaration = Declaration {
                            item: item.clone(),
                            home,
                        };
                        self.frame.declarations.push((
                            item.name.text.clone(),
                            cell.span.start,
                            declaration,
                        ));
                    }
                }
                self.proof_block(statements);
            }
        }
    }

    fn proof_block(&mut self, statements: &[ast::Stmt]) {
        for statement in statements {
            self.frame.known.broken |= self.proof_statement(statement).is_err();
            let clashes = std::mem::take(&mut self.frame.known.clashes);
            self.refuse_clashes(clashes, statement.span);
        }
    }

    fn proof_statement(&mut self, statement: &ast::Stmt) -> Checked<()> {
        let span = statement.span;
        match &statement.kind {
            StmtKind::Declare {
                mutable,
                ty,
                pattern,
                value,
            } => {
                let value = self
                    .initial_value(ty.as_ref(), pattern, value.as_ref(), span)
                    .map(|value| self.computed(value))
                    .inspect(|value| self.name_by_pattern(pattern, value));
                self.bind_pattern(pattern, value, |_, _, part| {
                    Ok(if *mutable {
                        Binding::Variable(part)
                    } else {
                        Binding::Fixed(part, Fixed::Let)
                    })
                })
            }
            StmtKind::Assign {
                target,
                operator,
                value,
            } => {
                let Some(name) = target.as_name() else {
                    let error =
                        Diagnostic::error(target.span, "a proof assigns only whole variables");
                    return self.fail(error.hint("build the value in a function of the cell"));
                };
                let (_, value) = self.assignment(target, *operator, value)?;
                let value = self.computed(value);
                self.frame.rebind(&name.text, value);
                Ok(())
            }
            StmtKind::For {
                name,
                from,
                to,
                body,
            } => self.written_out(name, from, to, body),
            StmtKind::ForEach { condition, .. } => self.not_a_range(condition.span),
            StmtKind::Block(inner) => {
                self.scoped(|checker| checker.proof_block(inner));
                Ok(())
            }
            StmtKind::Expect(expect) => self.expectation(expect, span),
            StmtKind::Call(call) => self.show(call, span),
            StmtKind::Item(item) => {
                let mut same_name = self.frame.declarations.iter().filter(|(name, from, _)| {
                    *name == item.name.text && *from == self.script.cell.1
                });
                let declaration = same_name
                    .next()
                    .map(|(.., first)| first.clone())
                    .ok_or(Reported)?;
                if !Arc::ptr_eq(&declaration.item, item) {
                    return self.error(
                        item.name.span,
                        format!("`{}` is declared twice in this cell", item.name.text),
                    );
                }
                if matches!(item.kind, ast::ItemKind::Function(_)) {
                    self.warn_if_law_is_hidden(&item.name);
                }
                self.item(&declaration);
                Ok(())
            }
            StmtKind::If { .. } | StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) => {
                let error = Diagnostic::error(
                    span,
                    "a proof does not branch, because each case could go its own way",
                );
                self.fail(
                    error.hint("use `c ? a : b` or `where`, or declare a function in the cell"),
                )
            }
            StmtKind::Broken => self.unreadable(),
        }
    }

    fn written_out(
        &mut self,
        name: &ast::Name,
        from: &ast::Expr,
        to: &ast::Expr,
        body: &[ast::Stmt],
    ) -> Checked<()> {
        let [from, to] =
            [from, to].map(|bound| self.constant_count(bound, "in a proof, a loop's bound"));
        for turn in from? as i32..to? as i32 {
            self.script.turns += 1;
            if self.script.turns > MOST_TURNS {
                let error = Diagnostic::error(
                    name.span,
                    format!(
                        "a proof's loops take more than {MOST_TURNS} turns, which is the limit"
                    ),
                );
                return self.halt(
                    error.hint("use `run` for many steps of a law, or loop inside a function"),
                );
            }
            self.scoped(|checker| {
                let counter = Expr::constant(Type::Integer, [f64::from(turn)], name.span);
                checker.bind_pattern(
                    &Pattern::Name(name.clone()),
                    Ok(counter),
                    |_, _, value| Ok(Binding::Fixed(value, Fixed::Counter)),
                )?;
                checker.proof_block(body);
                if checker.frame.known.broken {
                    Err(Reported)
                } else {
                    Ok(())
                }
            })?;
        }
        Ok(())
    }

    fn info(&self, values: &[&Expr]) -> SlotInfo {
        let slots = values
            .iter()
            .flat_map(|value| value.inputs())
            .map(|slot| self.script.slots[slot]);
        slots.fold(
            SlotInfo {
                axes: Axes::NONE,
                from_law: false,
            },
            |all, slot| SlotInfo {
                axes: all.axes.union(slot.axes),
                from_law: all.from_law || slot.from_law,
            },
        )
    }

    fn axes(&self, value: &Expr) -> Axes {
        self.info(&[value]).axes
    }

    fn new_slot(&mut self, info: SlotInfo) -> Slot {
        let slot = self.script.slots.push(info);
        if self.frame.is_conditional {
            self.script.conditional.insert(slot);
        }
        slot
    }

    fn bind(&mut self, source: Source, ty: Type, info: SlotInfo, span: Span) -> Expr {
        let slot = self.new_slot(info);
        self.inherit_rows(slot, &source);
        self.script
            .instructions
            .push(Instruction::Bind(slot, source, span));
        Expr::new(ExprKind::Input(slot), ty, span)
    }

    /// Computes the value now, so that its uses need not.
    fn computed(&mut self, value: Expr) -> Expr {
        if value.is_atom() || value.is_bundle() {
            return value;
        }
        let ty = value.ty.clone();
        let info = self.info(&[&value]);
        let span = value.span;
        self.bind(Source::Map(value), ty, info, span)
    }

    fn output(&mut self, span: Span, shows: Shows) {
        self.script
            .instructions
            .push(Instruction::Output(Statement { span, shows }));
    }

    /// Checks code of which every element is needed, whatever conditions stand around it.
    pub(super) fn unguarded<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let guards = std::mem::take(&mut self.frame.guards);
        let checked = check(self);
        self.frame.guards = guards;
        checked
    }
}

impl Builder {
    fn finish(self, heading: Span) -> Script {
        let Self {
            instructions,
            roots,
            conditional,
            names,
            law,
            ..
        } = self;
        Script {
            instructions,
            heading,
            is_of_law: law.is_some(),
            roots,
            conditional,
            names,
        }
    }
}

impl Script {
    /// Keeps the instructions that `decided` wants, and those that it leaves open if something kept reads them.
    fn only(mut self, decided: impl Fn(usize, &Instruction) -> Option<bool>) -> Self {
        let mut read = BTreeSet::new();
        let mut kept = Vec::new();
        for (position, instruction) in self.instructions.into_iter().enumerate().rev() {
            let is_read = || read.range(instruction.outputs()).next().is_some();
            if decided(position, &instruction).unwrap_or_else(is_read) {
                instruction.add_inputs(&mut read);
                kept.push(instruction);
            }
        }
        kept.reverse();
        self.instructions = kept;
        // What is said of the others' slots would needlessly be part of the cache key.
        let filled: Vec<_> = self.all_instructions().map(Instruction::outputs).collect();
        let is_filled = |slot: &Slot| filled.iter().any(|slots| slots.contains(slot));
        self.roots.retain(|slot, _| is_filled(slot));
        self.names.retain(|slot, _| is_filled(slot));
        self.conditional.retain(is_filled);
        self
    }

    /// Every instruction, those inside sweeps too.
    pub fn all_instructions(&self) -> impl Iterator<Item = &Instruction> {
        let mut pending: Vec<&Instruction> = self.instructions.iter().rev().collect();
        std::iter::from_fn(move || {
            let instruction = pending.pop()?;
            if let Instruction::Sweep(sweep) = instruction {
                pending.extend(sweep.body.iter().rev());
            }
            Some(instruction)
        })
    }

    /// Of each function and program that it runs on the adapter.
    pub fn on_adapter(&self) -> impl Iterator<Item = &Facts> {
        self.all_instructions()
            .filter_map(|instruction| match instruction {
                Instruction::Run(run) if run.executor == Executor::Adapter => {
                    Some(&run.program.facts)
                }
                Instruction::Pass(pass) if pass.executor == Executor::Adapter => Some(&pass.facts),
                Instruction::Bind(_, Source::Call(call), _)
                    if call.executor == Executor::Adapter =>
                {
                    Some(&call.function.facts)
                }
                _ => None,
            })
    }

    pub fn uses_adapter(&self) -> bool {
        self.on_adapter().next().is_some()
    }

    /// Only what its expectations need.
    pub fn claims(&self) -> Self {
        self.clone().only(|_, instruction| match instruction {
            Instruction::Output(statement) => {
                Some(matches!(statement.shows, Shows::Expectation(_)))
            }
            _ => None,
        })
    }
}
