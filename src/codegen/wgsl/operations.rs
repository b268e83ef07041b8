//! Operations: WGSL's own where the types allow, and otherwise scalar by scalar.

use super::types::{is_native, is_native_matrix};
use super::{Code, Writer};
use crate::ir::{Expr, Op, Type, can_fault};
use crate::plan::{FaultKind, Site};

/// A matrix product with more multiplications than this is a loop, as drivers take seconds over the written-out form.
const LARGEST_WRITTEN_OUT: usize = 512;

enum Form {
    Infix(&'static str),
    Prefix(&'static str),
    /// WGSL's own, which takes vectors too.
    Builtin(&'static str),
    /// One of the library's, which takes scalars.
    Library(&'static str),
}

fn form(op: Op) -> Form {
    use Form::*;
    match op {
        Op::Add => Infix("+"),
        Op::Subtract => Infix("-"),
        Op::Multiply | Op::Product => Infix("*"),
        Op::Divide => Infix("/"),
        Op::Less => Infix("<"),
        Op::LessOrEqual => Infix("<="),
        Op::Greater => Infix(">"),
        Op::GreaterOrEqual => Infix(">="),
        Op::Equal => Infix("=="),
        Op::Negate => Prefix("-"),
        Op::Not => Prefix("!"),
        Op::Rounded => Prefix(""),
        Op::Abs => Builtin("abs"),
        Op::Sign => Builtin("sign"),
        Op::Min => Builtin("min"),
        Op::Max => Builtin("max"),
        Op::Floor => Builtin("floor"),
        Op::Ceil => Builtin("ceil"),
        Op::Round => Builtin("round"),
        Op::Sqrt => Builtin("sqrt"),
        Op::Dot => Builtin("dot"),
        Op::Cross => Builtin("cross"),
        Op::Transpose => Builtin("transpose"),
        Op::ToFloat => Library("f32"),
        Op::ToInteger => Library("trait_integer"),
        Op::Quotient => Library("trait_quotient"),
        Op::Remainder => Library("trait_remainder"),
        Op::Cbrt => Library("trait_cbrt"),
        Op::Pow => Library("trait_pow"),
        Op::Exp => Library("trait_exp"),
        Op::Log => Library("trait_log"),
        Op::Log2 => Library("trait_log2"),
        Op::Log10 => Library("trait_log10"),
        Op::Sin => Library("trait_sin"),
        Op::Cos => Library("trait_cos"),
        Op::Tan => Library("trait_tan"),
        Op::Asin => Library("trait_asin"),
        Op::Acos => Library("trait_acos"),
        Op::Atan => Library("trait_atan"),
        Op::Atan2 => Library("trait_atan2"),
        Op::Sinh => Library("trait_sinh"),
        Op::Cosh => Library("trait_cosh"),
        Op::Tanh => Library("trait_tanh"),
        Op::Scale => Library("trait_scale"),
        Op::Random => Library("trait_random"),
        Op::Bound => Library("trait_bound"),
    }
}

fn written(op: Op, operands: &[Code]) -> Code {
    match form(op) {
        Form::Infix(symbol) => operands[0].infix(symbol, &operands[1]),
        Form::Prefix(symbol) => operands[0].prefix(symbol),
        Form::Builtin(name) | Form::Library(name) => {
            Code::call(name, &operands.iter().collect::<Vec<_>>())
        }
    }
}

/// Whether WGSL does the operation on these operands whole.
fn is_direct(op: Op, operands: &[Expr]) -> bool {
    let types = || operands.iter().map(|operand| &operand.ty);
    match form(op) {
        _ if types().all(Type::is_scalar) => true,
        _ if !types().all(is_native) => false,
        Form::Library(_) => false,
        _ if matches!(op, Op::Product | Op::Transpose | Op::Add | Op::Subtract) => {
            types().all(|ty| !ty.is_scalar()) || !types().any(is_native_matrix)
        }
        _ if op == Op::Multiply => types().filter(|ty| is_native_matrix(ty)).count() < 2,
        _ if types().any(is_native_matrix) || op == Op::Equal => false,
        Form::Builtin(_) => {
            types().all(|ty| !ty.is_scalar()) && (op != Op::Cross || operands[0].ty.width() == 3)
        }
        _ => true,
    }
}

impl Writer {
    pub(super) fn applied(&mut self, op: Op, operands: &[Expr], expr: &Expr) -> Code {
        if op == Op::Not
            && let Some(inequality) = self.inequality(&operands[0])
        {
            return inequality;
        }
        let site = can_fault(op, operands).then(|| {
            self.sites.push(Site {
                span: expr.span,
                kind: if op == Op::Bound {
                    FaultKind::Index
                } else {
                    FaultKind::Division
                },
            });
            Code::name(format!("{}u", self.sites.len()))
        });
        let checked = |mut operands: Vec<Code>| {
            match (&site, op) {
                (Some(site), Op::Bound) => operands.push(site.clone()),
                (Some(site), _) => operands[1] = Code::call("trait_divisor", &[&operands[1], site]),
                (None, _) => {}
            }
            written(op, &operands)
        };
        if is_direct(op, operands) {
            return checked(
                operands
                    .iter()
                    .map(|operand| self.operand(operand))
                    .collect(),
            );
        }
        let first = &operands[0].ty;
        let last = &operands[operands.len() - 1].ty;
        if op == Op::Product && expr.ty.width() * last.parts() > LARGEST_WRITTEN_OUT {
            return self.product_by_rows(operands, &expr.ty);
        }
        let spread: Vec<Vec<Code>> = operands
            .iter()
            .map(|operand| self.spread(operand))
            .collect();
        let a = &spread[0];
        let b = &spread[spread.len() - 1];
        let places = 0..expr.ty.width();
        let scalars = match op {
            Op::Dot => vec![self.joined("+", a.iter().zip(b).map(|(a, b)| a.infix("*", b)))],
            Op::Equal => vec![self.joined("&&", a.iter().zip(b).map(|(a, b)| a.infix("==", b)))],
            Op::Cross => vec![a[0].infix("*", &b[1]).infix("-", &a[1].infix("*", &b[0]))],
            Op::Transpose => places
                .map(|at| a[at % first.parts() * expr.ty.parts() + at / first.parts()].clone())
                .collect(),
            Op::Product => {
                // A vector is a row on the left and a column on the right.
                let inner = last.parts();
                let across = last.part(0).width();
                let term = |at: usize, k: usize| {
                    a[at / across * inner + k].infix("*", &b[k * across + at % across])
                };
                places
                    .map(|at| self.joined("+", (0..inner).map(|k| term(at, k))))
                    .collect()
            }
            _ => places
                .map(|at| {
                    checked(
                        spread
                            .iter()
                            .map(|own| own[at % own.len()].clone())
                            .collect(),
                    )
                })
                .collect(),
        };
        self.gathered(&expr.ty, scalars)
    }

    fn joined(&mut self, symbol: &str, terms: impl Iterator<Item = Code>) -> Code {
        terms
            .reduce(|all, term| self.shortened(all).infix(symbol, &term))
            .expect("a value has at least one scalar")
    }

    fn product_by_rows(&mut self, operands: &[Expr], ty: &Type) -> Code {
        let left = self.expr(&operands[0]);
        let left = self.named(left).text;
        let right = self.spread(&operands[1]);
        let product = self.local_name("product");
        let row = self.local_name("row");
        let spelled = self.ty(ty);
        self.line(format!("var {product}: {spelled};"));
        self.block(
            format!("for (var {row} = 0; {row} < {}; {row}++)", ty.parts()),
            |writer| {
                let own = writer.element(&left, &operands[0].ty, &row);
                let own = writer.named(Code::whole(own.text));
                let own = writer.scalars(&own.text, &operands[0].ty.part(0));
                let across = ty.part(0).width();
                let term = |k: usize, column: usize| {
                    Code::name(own[k].clone()).infix("*", &right[k * across + column])
                };
                let entries = (0..across)
                    .map(|column| writer.joined("+", (0..own.len()).map(|k| term(k, column))))
                    .collect();
                let entries = writer.gathered(&ty.part(0), entries);
                writer.assign_element(&product, ty, &row, &entries.text);
            },
        );
        Code::name(product)
    }
}
