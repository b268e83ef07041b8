//! Statements.

use super::expressions::whole_of;
use super::types::is_native_matrix;
use super::{Code, Writer};
use crate::ir::{Expr, ExprKind, Facts, Node, Stmt, Type, Variable, diverges};

/// A longer `else if` chain is written flat, because WGSL promises only 127 nested braces.
const LONGEST_NESTED_CHAIN: usize = 3;

#[derive(Clone, Copy)]
pub enum Arm<'a> {
    Statements(&'a [Stmt]),
    /// Assigns the value to the named variable.
    Value(&'a str, &'a Expr),
}

impl Writer {
    pub(super) fn declare(&mut self, variable: &Variable) -> String {
        let name = self.local_name(&variable.name);
        self.body.locals.insert(variable.id, name.clone());
        name
    }

    pub fn statements(&mut self, statements: &[Stmt]) {
        statements
            .iter()
            .for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Let(variable, value) | Stmt::Var(variable, value) => {
                let keyword = if matches!(statement, Stmt::Let(..)) {
                    "let"
                } else {
                    "var"
                };
                let value = self.expr(value);
                let name = self.declare(variable);
                self.line(format!("{keyword} {name} = {};", value.text));
            }
            Stmt::Assign(
                Expr {
                    kind: ExprKind::Load(column, row),
                    ..
                },
                value,
            ) => {
                let value = self.operand(value);
                let row = self.operand(row);
                let store = Code::call(&self.tables.storers[column], &[&row, &value]);
                self.line(format!("{};", store.text));
            }
            Stmt::Assign(place, value) => {
                let value = self.expr(value);
                self.assignment(place, value);
            }
            Stmt::If(condition, then, otherwise) => {
                let mut arms = vec![(condition, Arm::Statements(then))];
                let mut last = otherwise;
                while let [Stmt::If(condition, then, otherwise)] = &last[..] {
                    arms.push((condition, Arm::Statements(then)));
                    last = otherwise;
                }
                self.chain(&arms, Arm::Statements(last));
            }
            Stmt::For(counter, bounds, body) => self.repetition(counter, bounds, body),
            Stmt::Break => self.line("break;"),
            Stmt::Continue => self.line("continue;"),
            Stmt::Return(value) => {
                let value = self.expr(value);
                self.line(format!("return {};", value.text));
            }
        }
    }

    fn assignment(&mut self, place: &Expr, value: Code) {
        match whole_of(place) {
            Some(whole) if self.is_behind_selects(place) => {
                let old = self.expr(whole).text;
                let copy = self.local_name("copy");
                self.line(format!("var {copy} = {old};"));
                self.assign_part(&copy, &whole.ty, place, value);
                self.assignment(whole, Code::name(copy));
            }
            Some(whole) if is_native_matrix(&whole.ty) => {
                let matrix = self.expr(whole).text;
                self.assign_part(&matrix, &whole.ty, place, value);
            }
            _ => {
                let place = self.expr(place);
                self.line(format!("{} = {};", place.text, value.text));
            }
        }
    }

    /// Assigns that part of the variable `whole` which `place` picks.
    fn assign_part(&mut self, whole: &str, ty: &Type, place: &Expr, value: Code) {
        let position = self.position(place);
        if is_native_matrix(ty) {
            // WGSL holds a matrix by columns, so a row is assigned entry by entry, from a copy.
            let row = self.named(Code::whole(value.text)).text;
            let column_type = Type::vector(Type::plain(), ty.parts());
            for column in 0..place.ty.parts() {
                let [stored, entry] = [whole, &row].map(|of| format!("{of}[{column}]"));
                match place.kind {
                    ExprKind::Part(..) => self.line(format!("{stored}[{position}] = {entry};")),
                    _ => self.assign_component(&stored, &column_type, &position, &entry),
                }
            }
        } else if let ExprKind::Part(_, index) = place.kind {
            let part = self.part(whole, ty, index);
            self.line(format!("{part} = {};", value.text));
        } else {
            self.assign_element(whole, ty, &position, &value.text);
        }
    }

    fn arm(&mut self, arm: Arm) {
        match arm {
            Arm::Statements(statements) => self.statements(statements),
            Arm::Value(name, value) => {
                let value = self.expr(value);
                self.line(format!("{name} = {};", value.text));
            }
        }
    }

    /// Runs the first arm whose condition holds, evaluating no condition after it.
    pub(super) fn chain(&mut self, arms: &[(&Expr, Arm)], last: Arm) {
        if arms.len() > LONGEST_NESTED_CHAIN {
            return self.flat_chain(arms, last);
        }
        let Some(((condition, then), rest)) = arms.split_first() else {
            return self.arm(last);
        };
        let condition = self.expr(condition).text;
        self.branch(
            &condition,
            |writer| writer.arm(*then),
            |writer| writer.chain(rest, last),
        );
    }

    pub fn branch(
        &mut self,
        condition: &str,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        self.block(format!("if ({condition})"), then);
        let (otherwise, ()) = self.indented(otherwise);
        if !otherwise.is_empty() {
            self.body.text.pop();
            self.body.text.push_str(&format!(" else {{\n{otherwise}"));
            self.line("}");
        }
    }

    fn flat_chain(&mut self, arms: &[(&Expr, Arm)], last: Arm) {
        let taken = self.local_name("taken");
        self.line(format!("var {taken} = false;"));
        for (condition, arm) in arms {
            self.block(format!("if (!{taken})"), |writer| {
                let condition = writer.expr(condition).text;
                writer.line(format!("{taken} = {condition};"));
                writer.block(format!("if ({taken})"), |writer| writer.arm(*arm));
            });
        }
        // If every arm leaves, the last must stand bare, or WGSL would see a path that does not return.
        if arms
            .iter()
            .all(|(_, arm)| matches!(arm, Arm::Statements(statements) if diverges(statements)))
        {
            self.block("", |writer| writer.arm(last));
        } else {
            self.block(format!("if (!{taken})"), |writer| writer.arm(last));
        }
    }

    fn repetition(&mut self, counter: &Variable, [from, to]: &[Expr; 2], body: &[Stmt]) {
        let from = self.expr(from).text;
        let end = self.expr(to);
        // The bound is read once, even if it is a variable that the body assigns.
        let end = if to.as_constant().is_some() {
            end
        } else {
            self.named(Code::whole(end.text))
        }
        .text;
        let name = self.declare(counter);
        let mut facts = Facts::default();
        let mut continues = false;
        for statement in body.iter().filter(|_| self.unrolling > 1) {
            statement.walk(&mut |node| {
                facts.note(node);
                continues |= matches!(node, Node::Stmt(Stmt::Continue));
            });
        }
        let is_short = to.as_number().is_some_and(|end| end.abs() <= 64.0);
        let turns = if facts.loops || continues || is_short || diverges(body) {
            1
        } else {
            self.unrolling
        };
        self.block(
            format!("for (var {name} = {from}; {name} < {end}; {name}++)"),
            |writer| {
                writer.statements(body);
                for _ in 1..turns {
                    writer.line(format!("{name}++;"));
                    writer.line(format!("if ({name} >= {end}) {{ break; }}"));
                    writer.statements(body);
                }
            },
        );
    }
}
