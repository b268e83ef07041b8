//! The IR to the machine's instructions.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::Mode;
use super::machine::{Budget, Instruction, Machine};
use super::scalar::round_to_binary32;
use super::shader::Callee;
use crate::diagnostic::Span;
use crate::fingerprint::Fingerprint;
use crate::ir::{ColumnId, Expr, ExprKind, Function, LocalId, Op, Slot, Stmt, Type, Variable};
use crate::plan::{FaultKind, Scalar, Site};
use crate::shader;

pub type Register = u32;

/// Holds the number of the row being worked on.
pub const ROW: Register = 0;

#[derive(Clone)]
struct Compiled {
    entry: u32,
    parameters: Vec<Register>,
    result: Register,
}

/// The function or entry being compiled. Its jumps count from its own start until it is placed.
#[derive(Default)]
struct Body {
    code: Vec<Instruction>,
    locals: HashMap<LocalId, Register>,
    result: Register,
    /// For each enclosing loop, its `break`s and its `continue`s.
    loops: Vec<[Vec<usize>; 2]>,
}

pub struct Compiler {
    pub(super) mode: Mode,
    code: Vec<Instruction>,
    registers: Vec<f64>,
    sites: Vec<Site>,
    shaders: Vec<Arc<shader::Call>>,
    functions: HashMap<Fingerprint, Compiled>,
    inputs: BTreeMap<Slot, Register>,
    state: HashMap<ColumnId, Register>,
    body: Body,
}

impl Compiler {
    pub fn new(mode: Mode) -> Self {
        Self {
            mode,
            code: Vec::new(),
            registers: vec![0.0],
            sites: Vec::new(),
            shaders: Vec::new(),
            functions: HashMap::new(),
            inputs: BTreeMap::new(),
            state: HashMap::new(),
            body: Body::default(),
        }
    }

    pub fn finish(self, budget: Budget) -> Machine {
        let Self {
            code,
            registers,
            sites,
            shaders,
            mode,
            ..
        } = self;
        Machine {
            code,
            was_read: vec![false; registers.len()],
            registers,
            sites,
            shaders: shaders
                .iter()
                .map(|call| Callee::new(call, mode, budget))
                .collect(),
            rounds: mode == Mode::Binary32,
            budget,
            turns: 0,
            returns: Vec::new(),
            has_wrapped: false,
        }
    }

    pub fn inputs(&self) -> Vec<(Slot, Register)> {
        self.inputs
            .iter()
            .map(|(slot, register)| (*slot, *register))
            .collect()
    }

    /// Compiles something that can be run or called, and gives its address.
    pub fn entry<T>(&mut self, fill: impl FnOnce(&mut Self) -> T) -> (usize, T) {
        let outer = std::mem::take(&mut self.body);
        let filled = fill(self);
        self.emit(Instruction::Return);
        let start = self.code.len();
        for mut instruction in std::mem::replace(&mut self.body, outer).code {
            if let Some(to) = jump_target(&mut instruction) {
                *to += start as u32;
            }
            self.code.push(instruction);
        }
        (start, filled)
    }

    /// Where the row being worked on holds this column.
    pub fn state(&mut self, column: ColumnId, ty: &Type) -> Register {
        let registers = &mut self.registers;
        *self
            .state
            .entry(column)
            .or_insert_with(|| allocate(registers, ty.width()))
    }

    pub(super) fn fresh(&mut self, width: usize) -> Register {
        allocate(&mut self.registers, width)
    }

    pub(super) fn number(&mut self, number: f64) -> Register {
        self.registers.push(number);
        self.registers.len() as Register - 1
    }

    pub(super) fn emit(&mut self, instruction: Instruction) -> usize {
        self.body.code.push(instruction);
        self.body.code.len() - 1
    }

    /// Makes an earlier jump lead to the next instruction.
    fn land(&mut self, jump: usize) {
        let here = self.body.code.len() as u32;
        if let Some(to) = jump_target(&mut self.body.code[jump]) {
            *to = here;
        }
    }

    pub(super) fn copy(&mut self, to: Register, from: Register, width: usize) {
        if width > 4 {
            self.emit(Instruction::Copy {
                to,
                from,
                count: width as u32,
            });
        } else {
            (0..width as u32).for_each(|index| {
                _ = self.emit(Instruction::Move {
                    to: to + index,
                    from: from + index,
                })
            });
        }
    }

    fn put(&mut self, to: Register, value: &Expr) {
        let from = self.value(value);
        self.copy(to, from, value.ty.width());
    }

    /// The value in registers that nothing else changes.
    fn owned(&mut self, value: &Expr) -> Register {
        if matches!(
            value.kind,
            ExprKind::Apply(..) | ExprKind::Compose(_) | ExprKind::Call(..) | ExprKind::Choose(_)
        ) {
            return self.value(value);
        }
        let to = self.fresh(value.ty.width());
        self.put(to, value);
        to
    }

    pub(super) fn site(&mut self, span: Span, kind: FaultKind) -> u32 {
        self.sites.push(Site { span, kind });
        self.sites.len() as u32 - 1
    }

    pub fn statements(&mut self, statements: &[Stmt]) {
        statements
            .iter()
            .for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Let(variable, value) | Stmt::Var(variable, value) => {
                let register = self.owned(value);
                self.body.locals.insert(variable.id, register);
            }
            Stmt::Assign(
                Expr {
                    kind: ExprKind::Load(column, row),
                    ..
                },
                value,
            ) => {
                let from = self.value(value);
                let row = self.value(row);
                self.emit(Instruction::Store {
                    column: *column,
                    row,
                    from,
                    count: value.ty.width() as u32,
                });
            }
            Stmt::Assign(place, value) => {
                let from = self.value(value);
                let width = value.ty.width();
                match self.address(place) {
                    (to, None) => self.copy(to, from, width),
                    (to, Some(offset)) => {
                        _ = self.emit(Instruction::Scatter {
                            to,
                            offset,
                            from,
                            count: width as u32,
                        })
                    }
                }
            }
            Stmt::If(condition, then, otherwise) => {
                self.branch(
                    condition,
                    |compiler| compiler.statements(then),
                    |compiler| compiler.statements(otherwise),
                );
            }
            Stmt::For(counter, bounds, body) => self.repetition(counter, bounds, body),
            Stmt::Break | Stmt::Continue => {
                let jump = self.emit(Instruction::Jump(0));
                let exits = self
                    .body
                    .loops
                    .last_mut()
                    .expect("a jump stands inside a loop");
                exits[usize::from(matches!(statement, Stmt::Continue))].push(jump);
            }
            Stmt::Return(value) => {
                self.put(self.body.result, value);
                self.emit(Instruction::Return);
            }
        }
    }

    fn branch(
        &mut self,
        condition: &Expr,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let condition = self.value(condition);
        let skip_then = self.emit(Instruction::JumpUnless { condition, to: 0 });
        then(self);
        let skip_otherwise = self.emit(Instruction::Jump(0));
        self.land(skip_then);
        otherwise(self);
        self.land(skip_otherwise);
    }

    fn repetition(&mut self, variable: &Variable, [from, to]: &[Expr; 2], body: &[Stmt]) {
        let counter = self.owned(from);
        let end = self.owned(to);
        self.body.locals.insert(variable.id, counter);
        let test = self.emit(Instruction::JumpUnlessLess {
            a: counter,
            b: end,
            to: 0,
        });
        self.body.loops.push([vec![test], Vec::new()]);
        self.statements(body);
        let [breaks, continues] = self.body.loops.pop().expect("the loop was pushed above");
        continues.into_iter().for_each(|jump| self.land(jump));
        self.emit(Instruction::Repeat {
            counter,
            to: test as u32,
        });
        breaks.into_iter().for_each(|jump| self.land(jump));
    }

    /// A register, and one that holds how far past it the value is if that is known only at run time.
    fn address(&mut self, expr: &Expr) -> (Register, Option<Register>) {
        match &expr.kind {
            ExprKind::Part(whole, index) => {
                let (base, offset) = self.address(whole);
                (base + whole.ty.offset(*index) as u32, offset)
            }
            ExprKind::Index(whole, index) => {
                let (base, outer) = self.address(whole);
                let index = self.value(index);
                let stride = self.number(expr.ty.width() as f64);
                let offset = self.fresh(1);
                self.emit(Instruction::Whole {
                    kind: Scalar::Integer,
                    op: Op::Multiply,
                    to: offset,
                    a: index,
                    b: stride,
                    site: 0,
                });
                if let Some(outer) = outer {
                    self.emit(Instruction::Whole {
                        kind: Scalar::Integer,
                        op: Op::Add,
                        to: offset,
                        a: offset,
                        b: outer,
                        site: 0,
                    });
                }
                (base, Some(offset))
            }
            _ => (self.value(expr), None),
        }
    }

    pub fn value(&mut self, expr: &Expr) -> Register {
        let width = expr.ty.width();
        match &expr.kind {
            ExprKind::Constant(numbers) => {
                let at = self.registers.len();
                self.registers.extend(numbers.0.iter());
                if self.mode == Mode::Finite {
                    self.require_finite(at as Register, &expr.ty, expr.span);
                }
                if self.mode == Mode::Binary32 {
                    let floats = self.registers[at..].iter_mut().zip(expr.ty.scalars());
                    floats
                        .filter(|(_, kind)| *kind == Scalar::Float)
                        .for_each(|(x, _)| *x = round_to_binary32(*x));
                }
                at as Register
            }
            ExprKind::Local(id) => self.body.locals[id],
            ExprKind::State(column) => self.state(*column, &expr.ty),
            ExprKind::Row(_) => ROW,
            ExprKind::Input(slot) => {
                let registers = &mut self.registers;
                let at = *self
                    .inputs
                    .entry(*slot)
                    .or_insert_with(|| allocate(registers, width));
                let site = self.site(expr.span, FaultKind::Index);
                self.emit(Instruction::ReadInput { at, site });
                at
            }
            ExprKind::Block(statements, value) => {
                self.statements(statements);
                self.value(value)
            }
            ExprKind::Part(..) | ExprKind::Index(..) => match self.address(expr) {
                (register, None) => register,
                (from, Some(offset)) => {
                    let to = self.fresh(width);
                    self.emit(Instruction::Gather {
                        to,
                        from,
                        offset,
                        count: width as u32,
                    });
                    to
                }
            },
            _ => {
                let to = self.fresh(width);
                self.compute(to, expr);
                to
            }
        }
    }

    fn compute(&mut self, to: Register, expr: &Expr) {
        match &expr.kind {
            ExprKind::Compose(parts) => {
                let mut at = to;
                for part in parts {
                    self.put(at, part);
                    at += part.ty.width() as u32;
                }
            }
            ExprKind::Choose(parts) => {
                self.branch(
                    &parts[0],
                    |compiler| compiler.put(to, &parts[1]),
                    |compiler| compiler.put(to, &parts[2]),
                );
            }
            ExprKind::Shader(call, arguments) => {
                let from = self.fresh(arguments.iter().map(|argument| argument.ty.width()).sum());
                let mut next = from;
                for argument in arguments {
                    let value = self.value(argument);
                    self.copy(next, value, argument.ty.width());
                    next += argument.ty.width() as Register;
                }
                let callee = self.shaders.len() as u32;
                self.shaders.push(call.clone());
                self.emit(Instruction::Shader { callee, to, from });
            }
            ExprKind::Call(function, arguments) => {
                // All the arguments come first: one of them may call the same function.
                let values: Vec<Register> = arguments
                    .iter()
                    .map(|argument| self.value(argument))
                    .collect();
                let callee = self.function(function);
                for ((parameter, value), argument) in
                    callee.parameters.iter().zip(values).zip(arguments)
                {
                    self.copy(*parameter, value, argument.ty.width());
                }
                self.emit(Instruction::Call(callee.entry));
                self.copy(to, callee.result, expr.ty.width());
            }
            ExprKind::Load(column, row) => {
                let row = self.value(row);
                self.emit(Instruction::Load {
                    to,
                    column: *column,
                    row,
                    count: expr.ty.width() as u32,
                });
            }
            ExprKind::Extent(collection) => {
                _ = self.emit(Instruction::Extent {
                    to,
                    collection: *collection,
                })
            }
            ExprKind::Rows(collection) => {
                let size = self.fresh(3);
                self.emit(Instruction::Extent {
                    to: size,
                    collection: *collection,
                });
                self.emit(Instruction::Whole {
                    kind: Scalar::Integer,
                    op: Op::Multiply,
                    to,
                    a: size,
                    b: size + 1,
                    site: 0,
                });
                self.emit(Instruction::Whole {
                    kind: Scalar::Integer,
                    op: Op::Multiply,
                    to,
                    a: to,
                    b: size + 2,
                    site: 0,
                });
            }
            ExprKind::Apply(op, operands) => self.apply(to, *op, operands, expr),
            ExprKind::Near(_) | ExprKind::Reduce(_) | ExprKind::Derivative(_) => {
                unreachable!("the IR has been lowered")
            }
            _ => self.put(to, expr),
        }
    }

    fn function(&mut self, function: &Arc<Function>) -> Compiled {
        if let Some(compiled) = self.functions.get(&function.fingerprint) {
            return compiled.clone();
        }
        let parameters: Vec<Register> = function
            .parameters
            .iter()
            .map(|known| self.fresh(known.ty.width()))
            .collect();
        let result = self.fresh(function.result.width());
        let (entry, ()) = self.entry(|compiler| {
            compiler.body.locals.extend(
                function
                    .parameters
                    .iter()
                    .map(|known| known.id)
                    .zip(parameters.clone()),
            );
            compiler.body.result = result;
            compiler.statements(&function.body);
        });
        let compiled = Compiled {
            entry: entry as u32,
            parameters,
            result,
        };
        self.functions
            .insert(function.fingerprint, compiled.clone());
        compiled
    }
}

fn allocate(registers: &mut Vec<f64>, width: usize) -> Register {
    registers.resize(registers.len() + width, 0.0);
    (registers.len() - width) as Register
}

fn jump_target(instruction: &mut Instruction) -> Option<&mut u32> {
    match instruction {
        Instruction::Jump(to)
        | Instruction::JumpUnless { to, .. }
        | Instruction::JumpUnlessLess { to, .. }
        | Instruction::Repeat { to, .. } => Some(to),
        _ => None,
    }
}
