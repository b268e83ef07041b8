//! Expressions. One that WGSL cannot say in a line is worked out in statements before it.

use super::Writer;
use super::statements::Arm;
use super::types::{is_native, is_native_matrix, literal};
use crate::ir::{Expr, ExprKind, Facts, Op, Type};

/// A longer operand gets a `let` of its own, which keeps lines readable and nesting within every compiler's limit.
const LONGEST_OPERAND: usize = 100;
/// Both arms of a choice are evaluated, with no branch, if together they have no more operations than this.
const CHEAP_ARMS: u64 = 48;

/// How tightly a piece of code holds together, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    /// Comparisons and logic, which WGSL does not let one mix without parentheses.
    Loose,
    Sum,
    Product,
    Unary,
    Call,
    /// A variable, a literal, or a part of a variable: it can be repeated at no cost.
    Name,
}

#[derive(Clone)]
pub struct Code {
    pub text: String,
    pub binding: Binding,
}

impl Code {
    pub fn name(text: impl Into<String>) -> Self {
        let text = text.into();
        Self {
            binding: if text.starts_with('-') {
                Binding::Unary
            } else {
                Binding::Name
            },
            text,
        }
    }

    pub fn whole(text: String) -> Self {
        Self {
            text,
            binding: Binding::Call,
        }
    }

    pub fn call(function: &str, arguments: &[&Code]) -> Self {
        // WGSL would read `f(a < b, c > d)` as a template.
        let needs = |argument: &Code| {
            if argument.text.contains(" <") {
                Binding::Sum
            } else {
                Binding::Loose
            }
        };
        let arguments: Vec<String> = arguments
            .iter()
            .map(|argument| argument.at_least(needs(argument)))
            .collect();
        Self::whole(format!("{function}({})", arguments.join(", ")))
    }

    /// In parentheses, unless it binds at least this tightly.
    pub fn at_least(&self, binding: Binding) -> String {
        if self.binding >= binding {
            self.text.clone()
        } else {
            format!("({})", self.text)
        }
    }

    pub fn infix(&self, symbol: &str, right: &Code) -> Self {
        let (binding, left_needs, right_needs) = match symbol {
            "+" | "-" => (Binding::Sum, Binding::Sum, Binding::Product),
            "*" | "/" | "%" => (Binding::Product, Binding::Product, Binding::Unary),
            "&" | "|" | "^" => (Binding::Loose, Binding::Unary, Binding::Unary),
            _ => (Binding::Loose, Binding::Sum, Binding::Sum),
        };
        Self {
            text: format!(
                "{} {symbol} {}",
                self.at_least(left_needs),
                right.at_least(right_needs)
            ),
            binding,
        }
    }

    pub fn prefix(&self, symbol: &str) -> Self {
        Self {
            text: format!("{symbol}{}", self.at_least(Binding::Call)),
            binding: Binding::Unary,
        }
    }
}

/// The whole that an expression picks a part of.
pub fn whole_of(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Part(whole, _) | ExprKind::Index(whole, _) => Some(whole),
        _ => None,
    }
}

impl Writer {
    pub fn named(&mut self, code: Code) -> Code {
        if code.binding == Binding::Name {
            return code;
        }
        let name = self.local_name("");
        self.line(format!("let {name} = {};", code.text));
        Code::name(name)
    }

    pub fn shortened(&mut self, code: Code) -> Code {
        if code.text.len() > LONGEST_OPERAND {
            self.named(code)
        } else {
            code
        }
    }

    pub fn operand(&mut self, expr: &Expr) -> Code {
        let code = self.expr(expr);
        self.shortened(code)
    }

    /// Each scalar of the value, as code that can be repeated.
    pub fn spread(&mut self, expr: &Expr) -> Vec<Code> {
        if let Some(numbers) = expr.as_constant() {
            return numbers
                .iter()
                .zip(expr.ty.scalars())
                .map(|(number, kind)| Code::name(literal(*number, kind)))
                .collect();
        }
        let whole = self.expr(expr);
        let whole = self.named(whole);
        self.scalars(&whole.text, &expr.ty)
            .into_iter()
            .map(Code::name)
            .collect()
    }

    pub fn gathered(&mut self, ty: &Type, mut scalars: Vec<Code>) -> Code {
        if ty.is_scalar() {
            return scalars.remove(0);
        }
        Code::whole(
            self.assembled(
                ty,
                &scalars
                    .into_iter()
                    .map(|scalar| scalar.text)
                    .collect::<Vec<_>>(),
            ),
        )
    }

    pub fn expr(&mut self, expr: &Expr) -> Code {
        match &expr.kind {
            ExprKind::Constant(numbers)
                if !expr.ty.is_scalar() && numbers.0.iter().all(|number| *number == 0.0) =>
            {
                Code::call(&self.ty(&expr.ty), &[])
            }
            ExprKind::Constant(_) => {
                let scalars = self.spread(expr);
                self.gathered(&expr.ty, scalars)
            }
            ExprKind::Local(id) => Code::name(self.body.locals[id].clone()),
            ExprKind::State(column) => Code::name(self.state(*column)),
            ExprKind::Row(_) => Code::name("trait_row"),
            ExprKind::Input(_)
            | ExprKind::Near(_)
            | ExprKind::Reduce(_)
            | ExprKind::Derivative(_) => {
                unreachable!("a kernel is lowered, and reads no value of a proof")
            }
            ExprKind::Rows(collection) => Code::name(self.tables.sizes[collection][0].clone()),
            ExprKind::Extent(collection) => Code::name(self.tables.sizes[collection][1].clone()),
            ExprKind::Load(column, row) => {
                let row = self.operand(row);
                Code::call(&self.tables.loaders[column], &[&row])
            }
            ExprKind::Compose(parts) => self.composed(&expr.ty, parts),
            ExprKind::Part(whole, _) | ExprKind::Index(whole, _) => self.picked(expr, whole),
            ExprKind::Apply(op, operands) => {
                self.traced(expr.span, |writer| writer.applied(*op, operands, expr))
            }
            ExprKind::Choose(parts) => self.chosen(expr, parts),
            ExprKind::Shader(call, arguments) => self.shader_call(call, arguments, &expr.ty),
            ExprKind::Call(function, arguments) => {
                let name = self.function(function);
                let arguments: Vec<Code> = arguments
                    .iter()
                    .map(|argument| self.operand(argument))
                    .collect();
                let arguments = self.packed_arguments(function, arguments);
                Code::call(&name, &arguments.iter().collect::<Vec<_>>())
            }
            ExprKind::Block(statements, value) => {
                self.statements(statements);
                self.expr(value)
            }
        }
    }

    fn composed(&mut self, ty: &Type, parts: &[Expr]) -> Code {
        let fits_whole =
            |part: &Expr| part.ty.is_scalar() || (is_native(ty) && is_native(&part.ty));
        let is_spliced = matches!(ty, Type::Vector(..)) && !parts.iter().all(fits_whole);
        if !is_spliced && !is_native_matrix(ty) {
            let parts = parts.iter().map(|part| self.operand(part)).collect();
            return self.constructed(ty, parts);
        }
        let mut scalars = Vec::new();
        for part in parts {
            match &part.kind {
                ExprKind::Compose(inner) if inner.iter().all(|scalar| scalar.ty.is_scalar()) => {
                    inner
                        .iter()
                        .for_each(|scalar| scalars.push(self.operand(scalar)));
                }
                _ if part.ty.is_scalar() => scalars.push(self.operand(part)),
                _ => scalars.extend(self.spread(part)),
            }
        }
        self.gathered(ty, scalars)
    }

    /// Which part a `Part` or an `Index` picks.
    pub fn position(&mut self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Index(_, index) => {
                let index = self.expr(index);
                self.named(index).text
            }
            ExprKind::Part(_, index) => index.to_string(),
            _ => unreachable!("only a part has a position"),
        }
    }

    fn picked(&mut self, expr: &Expr, whole: &Expr) -> Code {
        if is_native_matrix(&whole.ty) {
            let matrix = self.expr(whole);
            let row = self.position(expr);
            let matrix = self.named(matrix).text;
            let entries = (0..expr.ty.parts())
                .map(|column| Code::name(format!("{matrix}[{column}][{row}]")))
                .collect();
            return self.gathered(&expr.ty, entries);
        }
        let matrix = whole_of(whole).filter(|matrix| is_native_matrix(&matrix.ty));
        let mut base = self.operand(matrix.unwrap_or(whole));
        if matches!(expr.kind, ExprKind::Index(..)) || matrix.is_some() {
            base = self.named(base);
        }
        let inner = base.at_least(Binding::Call);
        let text = match (&expr.kind, matrix) {
            (_, Some(_)) => format!("{inner}[{}][{}]", self.position(expr), self.position(whole)),
            (ExprKind::Part(_, index), None) => self.part(&inner, &whole.ty, *index),
            _ => {
                let index = self.position(expr);
                return self.element(&inner, &whole.ty, &index);
            }
        };
        Code {
            text,
            binding: base.binding.max(Binding::Call),
        }
    }

    fn chosen(&mut self, expr: &Expr, [condition, then, otherwise]: &[Expr; 3]) -> Code {
        let mut arms = Facts::of(then);
        arms.absorb(&Facts::of(otherwise));
        if !arms.can_fault
            && !arms.loops
            && arms.size <= CHEAP_ARMS
            && is_native(&expr.ty)
            && !is_native_matrix(&expr.ty)
        {
            let is_bool = matches!(expr.ty, Type::Bool);
            let condition = self.operand(condition);
            return match (then.as_number(), otherwise.as_number()) {
                (_, Some(0.0)) if is_bool => condition.infix("&&", &self.operand(then)),
                (Some(1.0), _) if is_bool => condition.infix("||", &self.operand(otherwise)),
                _ => Code::call(
                    "select",
                    &[&self.operand(otherwise), &self.operand(then), &condition],
                ),
            };
        }
        let name = self.local_name("chosen");
        let ty = self.ty(&expr.ty);
        self.line(format!("var {name}: {ty};"));
        let mut arms = vec![(condition, Arm::Value(&name, then))];
        let mut last = otherwise;
        while let ExprKind::Choose(next) = &last.kind {
            arms.push((&next[0], Arm::Value(&name, &next[1])));
            last = &next[2];
        }
        self.chain(&arms, Arm::Value(&name, last));
        Code::name(name)
    }

    /// `a != b`, if this is the negation of a comparison of two scalars. Floats keep `!(a == b)`, since through naga
    /// their `!=` is false for a NaN.
    pub fn inequality(&mut self, negated: &Expr) -> Option<Code> {
        let ExprKind::Apply(Op::Equal, sides) = &negated.kind else {
            return None;
        };
        let is_plain = sides[0].ty.is_scalar() && !sides[0].ty.holds_floats();
        is_plain.then(|| {
            self.operand(&sides[0])
                .infix("!=", &self.operand(&sides[1]))
        })
    }
}
