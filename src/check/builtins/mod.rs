//! The one table of built-in functions.

mod bits;
mod component_wise;
mod components;
mod geometric;
mod spatial;
mod square;

use super::coerce::Operand;
use super::frame::Context;
use super::{Checked, Checker, counted};
use crate::diagnostic::Span;
use crate::ir::{Expr, Generator, MarkKind, Op, Reduction, Series, Type};
use crate::syntax::ast::Argument;
use bits::OnBits;
use component_wise::ComponentWise;
use components::OverComponents;
use geometric::Geometric;
use square::OfSquare;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    ComponentWise(ComponentWise),
    Geometric(Geometric),
    OnBits(OnBits),
    OverComponents(OverComponents),
    OfSquare(OfSquare),
    Near,
    Nearest,
    Sample,
    Reduction(Reduction),
    AboutRows(AboutRows),
    Derivative,
    /// Only a proof's own statements have these.
    Form(Form),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AboutRows {
    Index,
    Size,
    Position,
    Spacing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Generate(Generator),
    EveryFloat,
    Grid,
    Run,
    Dispatch,
    Buffer,
    Texture,
    Sampler,
    Reference,
    Rounded,
    At,
    Series(Series),
    Print,
    Plot,
    Mark(MarkKind),
    Csv,
    Statistic(Statistic),
    Cumulative,
    Interpolate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statistic {
    Deviation,
    Quantile,
}

type Row = (&'static str, Builtin);

const fn each(name: &'static str, function: ComponentWise) -> Row {
    (name, Builtin::ComponentWise(function))
}

const fn plain(name: &'static str, op: Op) -> Row {
    each(name, ComponentWise::Plain(op))
}

const fn geometric(name: &'static str, function: Geometric) -> Row {
    (name, Builtin::Geometric(function))
}

const fn form(name: &'static str, form: Form) -> Row {
    (name, Builtin::Form(form))
}

/// The names of format 1. In a proof, they win over a function of the page's `program` cells. No name may be added.
const ORIGINAL: &[Row] = &[
    plain("floor", Op::Floor),
    plain("ceil", Op::Ceil),
    plain("round", Op::Round),
    plain("exp", Op::Exp),
    plain("log", Op::Log),
    plain("log2", Op::Log2),
    plain("log10", Op::Log10),
    plain("sin", Op::Sin),
    plain("cos", Op::Cos),
    plain("tan", Op::Tan),
    plain("asin", Op::Asin),
    plain("acos", Op::Acos),
    plain("atan", Op::Atan),
    plain("sinh", Op::Sinh),
    plain("cosh", Op::Cosh),
    plain("tanh", Op::Tanh),
    each("abs", ComponentWise::Abs),
    each("sign", ComponentWise::Sign),
    each("min", ComponentWise::Min),
    each("max", ComponentWise::Max),
    each("clamp", ComponentWise::Clamp),
    each("fract", ComponentWise::Fract),
    each("mod", ComponentWise::Mod),
    each("div", ComponentWise::Div),
    each("mix", ComponentWise::Mix),
    each("smoothstep", ComponentWise::Smoothstep),
    each("sqrt", ComponentWise::Sqrt),
    each("cbrt", ComponentWise::Cbrt),
    each("pow", ComponentWise::Pow),
    each("atan2", ComponentWise::Atan2),
    each("random", ComponentWise::Random),
    geometric("dot", Geometric::Dot),
    geometric("cross", Geometric::Cross),
    geometric("length", Geometric::Length),
    geometric("distance", Geometric::Distance),
    geometric("normalize", Geometric::Normalize),
    geometric("transpose", Geometric::Transpose),
    geometric("outer", Geometric::Outer),
    geometric("diagonal", Geometric::Diagonal),
    ("sum", Builtin::Reduction(Reduction::Sum)),
    ("mean", Builtin::Reduction(Reduction::Mean)),
    ("count", Builtin::Reduction(Reduction::Count)),
    ("all", Builtin::Reduction(Reduction::All)),
    ("any", Builtin::Reduction(Reduction::Any)),
    ("index", Builtin::AboutRows(AboutRows::Index)),
    ("size", Builtin::AboutRows(AboutRows::Size)),
    ("position", Builtin::AboutRows(AboutRows::Position)),
    ("spacing", Builtin::AboutRows(AboutRows::Spacing)),
    ("derivative", Builtin::Derivative),
    form("linspace", Form::Generate(Generator::Linspace)),
    form("logspace", Form::Generate(Generator::Logspace)),
    form("uniform", Form::Generate(Generator::Uniform)),
    form("normal", Form::Generate(Generator::Normal)),
    form("grid", Form::Grid),
    form("run", Form::Run),
    form("reference", Form::Reference),
    form("rounded", Form::Rounded),
    form("at", Form::At),
    form("first", Form::Series(Series::First)),
    form("last", Form::Series(Series::Last)),
    form("previous", Form::Series(Series::Previous)),
    form("slope", Form::Series(Series::Slope)),
    form("order", Form::Series(Series::Order)),
    form("integral", Form::Series(Series::Integral)),
    form("period", Form::Series(Series::Period)),
    form("print", Form::Print),
    form("plot", Form::Plot),
    form("line", Form::Mark(MarkKind::Line)),
    form("points", Form::Mark(MarkKind::Points)),
    form("heatmap", Form::Mark(MarkKind::Heatmap)),
];

/// Every name since. Each yields to any name of the user's, so that no page changes its meaning.
const ADDED: &[Row] = &[
    form("every_float", Form::EveryFloat),
    form("csv", Form::Csv),
    form("deviation", Form::Statistic(Statistic::Deviation)),
    form("quantile", Form::Statistic(Statistic::Quantile)),
    form("cumulative", Form::Cumulative),
    form("interpolate", Form::Interpolate),
    form("band", Form::Mark(MarkKind::Band)),
    form("histogram", Form::Mark(MarkKind::Histogram)),
    form("arrows", Form::Mark(MarkKind::Arrows)),
    form("image", Form::Mark(MarkKind::Image)),
    form("dispatch", Form::Dispatch),
    form("buffer", Form::Buffer),
    form("texture", Form::Texture),
    form("sampler", Form::Sampler),
    ("unsigned", Builtin::OnBits(OnBits::Unsigned)),
    ("xor", Builtin::OnBits(OnBits::Xor)),
    ("count_bits", Builtin::OnBits(OnBits::CountBits)),
    ("bits", Builtin::OnBits(OnBits::Bits)),
    ("from_bits", Builtin::OnBits(OnBits::FromBits)),
    ("is_finite", Builtin::OnBits(OnBits::IsFinite)),
    ("solve", Builtin::OfSquare(OfSquare::Solve)),
    ("inverse", Builtin::OfSquare(OfSquare::Inverse)),
    ("determinant", Builtin::OfSquare(OfSquare::Determinant)),
    ("trace", Builtin::OfSquare(OfSquare::Trace)),
    ("near", Builtin::Near),
    ("nearest", Builtin::Nearest),
    ("sample", Builtin::Sample),
    ("any_of", Builtin::OverComponents(OverComponents::AnyOf)),
    ("all_of", Builtin::OverComponents(OverComponents::AllOf)),
    ("least", Builtin::OverComponents(OverComponents::Least)),
    (
        "greatest",
        Builtin::OverComponents(OverComponents::Greatest),
    ),
];

impl Builtin {
    pub fn named(name: &str) -> Option<Self> {
        Self::all()
            .find(|(known, _)| *known == name)
            .map(|(_, builtin)| builtin)
    }

    pub fn all<'n>() -> impl Iterator<Item = (&'n str, Self)> {
        ORIGINAL.iter().chain(ADDED).copied()
    }

    pub fn is_original(name: &str) -> bool {
        ORIGINAL.iter().any(|(known, _)| *known == name)
    }

    pub fn works_in(self, context: Context) -> bool {
        context == Context::Proof || !matches!(self, Self::Form(_))
    }

    /// Whether it takes values and gives a value, as a declared function does.
    pub fn is_function(self) -> bool {
        matches!(
            self,
            Self::ComponentWise(_)
                | Self::Geometric(_)
                | Self::OfSquare(_)
                | Self::Nearest
                | Self::OnBits(_)
                | Self::OverComponents(_)
        )
    }

    /// `min` and `max` are reductions only with one argument.
    pub fn as_reduction(self, arguments: &[Argument]) -> Option<Reduction> {
        match (self, arguments) {
            (Self::Reduction(reduction), _) => Some(reduction),
            (Self::ComponentWise(ComponentWise::Min), [_]) => Some(Reduction::Min),
            (Self::ComponentWise(ComponentWise::Max), [_]) => Some(Reduction::Max),
            _ => None,
        }
    }
}

pub fn is_function(name: &str) -> bool {
    Builtin::named(name).is_some_and(Builtin::is_function)
}

fn plain_like(ty: &Type) -> Type {
    ty.with_element(Type::plain())
}

/// The operands of a function whose number of arguments has been checked.
pub(super) fn exactly<T, const N: usize>(operands: Vec<T>) -> [T; N] {
    let Ok(operands) = operands.try_into() else {
        unreachable!("the arguments were counted");
    };
    operands
}

impl Checker<'_> {
    pub(super) fn builtin(
        &mut self,
        name: &str,
        builtin: Builtin,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Expr> {
        if let Some(reduction) = builtin.as_reduction(arguments) {
            return self.reduction(name, reduction, arguments, None, span);
        }
        match builtin {
            Builtin::ComponentWise(function) => self.applied(
                name,
                function.arity(),
                arguments,
                span,
                |checker, operands| checker.component_wise(name, function, operands, span),
            ),
            Builtin::Geometric(function) => self.applied(
                name,
                function.arity(),
                arguments,
                span,
                |checker, operands| checker.geometric(name, function, operands, span),
            ),
            Builtin::OnBits(function) => self.applied(
                name,
                function.arity(),
                arguments,
                span,
                |checker, operands| checker.on_bits(name, function, operands, span),
            ),
            Builtin::OverComponents(function) => {
                self.applied(name, 1, arguments, span, |checker, operands| {
                    checker.over_components(name, function, operands)
                })
            }
            Builtin::OfSquare(function) => self.applied(
                name,
                function.arity(),
                arguments,
                span,
                |checker, operands| checker.of_square(name, function, operands, span),
            ),
            Builtin::Nearest => self.applied(name, 2, arguments, span, Self::nearest),
            Builtin::Near => self.near(arguments, span),
            Builtin::Sample => self.sample(arguments, span),
            Builtin::Reduction(_) => unreachable!("a reduction was taken above"),
            Builtin::AboutRows(question) => self.about_rows(name, question, arguments, span),
            Builtin::Derivative => self.derivative(arguments, span),
            Builtin::Form(form) => self.form(name, form, arguments, span),
        }
    }

    /// Counts the arguments, has `apply` check them, and folds the result if they are constant.
    fn applied<'e>(
        &mut self,
        name: &str,
        arity: usize,
        arguments: &'e [Argument],
        span: Span,
        apply: impl FnOnce(&mut Self, Vec<Operand<'e>>) -> Checked<Expr>,
    ) -> Checked<Expr> {
        let operands = self.positional(&format!("`{name}`"), arguments)?;
        if operands.len() != arity {
            let takes = counted(arity, "argument");
            return self.error(
                span,
                format!("`{name}` takes {takes}, but this gives {}", operands.len()),
            );
        }
        let is_constant = operands
            .iter()
            .all(|operand| operand.value.as_constant().is_some());
        let result = apply(self, operands)?;
        Ok(self.folded(is_constant, result.at(span)))
    }

    fn require_numbers_or_vectors(&mut self, name: &str, operands: &[Operand]) -> Checked<()> {
        for operand in operands {
            self.require_numeric(&operand.value, &format!("`{name}`"))?;
            if matches!(operand.ty(), Type::Matrix(..)) {
                return self.error(
                    operand.value.span,
                    format!("`{name}` does not take a matrix"),
                );
            }
        }
        Ok(())
    }
}
