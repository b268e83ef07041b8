//! Operations: WGSL's own where the types allow, and otherwise scalar by scalar.

use super::spelling::Form;
use super::types::{is_native, is_native_matrix};
use super::{Code, Writer};
use crate::ir::{Expr, LocalId, Op, Stmt, Type, Variable, fault_of};
use crate::plan::{FaultKind, Scalar, Site, Spoilt};

/// A matrix product with more multiplications than this is a loop, as drivers take seconds over the written-out form.
const LARGEST_WRITTEN_OUT: usize = 512;

/// Whether WGSL does the operation on these operands whole.
fn is_direct(op: Op, form: Form, operands: &[Expr]) -> bool {
    let types = || operands.iter().map(|operand| &operand.ty);
    match form {
        _ if types().all(Type::is_scalar) => true,
        _ if !types().all(is_native) => false,
        Form::Library(_) => false,
        _ if matches!(op, Op::Product | Op::Transpose | Op::Add | Op::Subtract) => {
            types().all(|ty| !ty.is_scalar()) || !types().any(is_native_matrix)
        }
        _ if op == Op::Multiply => types().filter(|ty| is_native_matrix(ty)).count() < 2,
        _ if types().any(is_native_matrix) || op == Op::Equal => false,
        // WGSL repeats a scalar to fit a vector only in arithmetic.
        Form::Infix("&" | "|" | "^") => types().all(|ty| !ty.is_scalar()),
        Form::Builtin(_) => {
            types().all(|ty| !ty.is_scalar()) && (op != Op::Cross || operands[0].ty.width() == 3)
        }
        _ => true,
    }
}

impl Writer {
    pub(super) fn applied(&mut self, op: Op, operands: &[Expr], expr: &Expr) -> Code {
        match op {
            Op::Length | Op::Normalize => return self.length(op, &operands[0]),
            Op::IsFinite => return self.of_every_float("trait_is_finite", &operands[0]),
            Op::Watch { spoilt, field } => {
                return self.watched(
                    &operands[0],
                    spoilt,
                    Site {
                        span: expr.span,
                        kind: FaultKind::State { spoilt, field },
                    },
                );
            }
            Op::Not if let Some(inequality) = self.inequality(&operands[0]) => return inequality,
            _ => {}
        }
        // WGSL would evaluate an operation on literals as it compiles, and refuse one that overflows or is undefined.
        if operands
            .iter()
            .all(|operand| operand.as_constant().is_some())
        {
            let mut operands = operands.to_vec();
            operands[0] = self.at_run_time(&operands[0]);
            return self.applied(op, &operands, expr);
        }
        let kind = operands[0].ty.scalar();
        let form = Form::of(op, kind, expr.ty.scalar());
        let site = fault_of(op, operands).map(|kind| {
            self.sites.push(Site {
                span: expr.span,
                kind,
            });
            Code::name(format!("{}u", self.sites.len()))
        });
        let checked = |mut operands: Vec<Code>| {
            match (&site, op) {
                (Some(site), Op::Quotient | Op::Remainder) => {
                    let guard = if kind == Scalar::Unsigned {
                        "trait_divisor_unsigned"
                    } else {
                        "trait_divisor"
                    };
                    operands[1] = Code::call(guard, &[&operands[1], site]);
                }
                (Some(site), _) => operands.push(site.clone()),
                (None, _) => {}
            }
            form.written(&operands)
        };
        let is_scalar = operands.iter().all(|operand| operand.ty.is_scalar());
        if is_direct(op, form, operands) && (site.is_none() || is_scalar) {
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

    fn watched(&mut self, value: &Expr, spoilt: Spoilt, site: Site) -> Code {
        let test = match spoilt {
            Spoilt::Nan => "!trait_is_nan",
            Spoilt::NanOrInfinity => "trait_is_finite",
        };
        let is_sound = self.of_every_float(test, value);
        self.sites.push(site);
        self.line(format!(
            "trait_require({}, {}u);",
            is_sound.text,
            self.sites.len()
        ));
        Code::name("true")
    }

    fn of_every_float(&mut self, test: &str, value: &Expr) -> Code {
        let scalars = self.spread(value).into_iter().zip(value.ty.scalars());
        let floats = scalars.filter(|(_, kind)| *kind == Scalar::Float);
        let tests: Vec<Code> = floats
            .map(|(float, _)| Code::call(test, &[&float]))
            .collect();
        if tests.is_empty() {
            Code::name("true")
        } else {
            self.joined("&&", tests.into_iter())
        }
    }

    /// A variable that holds the constant.
    fn at_run_time(&mut self, constant: &Expr) -> Expr {
        let variable = Variable {
            id: LocalId::new(LocalId::MAX_INDEX),
            name: Default::default(),
            ty: constant.ty.clone(),
        };
        self.statements(&[Stmt::Var(variable.clone(), constant.clone())]);
        variable.read()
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
