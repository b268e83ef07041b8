//! Expressions and statements.

use std::sync::Arc;

use super::{CollectionId, ColumnId, Function, LocalId, Numbers, Slot, Type};
use crate::diagnostic::Span;
use crate::plan::{FaultKind, Spoilt};

#[derive(Clone, Debug, Hash)]
pub struct Variable {
    pub id: LocalId,
    /// Empty for one that the compiler made.
    pub name: Arc<str>,
    pub ty: Type,
}

#[derive(Clone, Debug, Hash)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug, Hash)]
pub enum ExprKind {
    Constant(Numbers),
    Local(LocalId),
    /// The arguments' scalars, end to end: a vector, matrix, array, struct or tuple.
    Compose(Vec<Expr>),
    /// A component, row, element or field.
    Part(Box<Expr>, usize),
    /// A part chosen at run time. The index is already known to be in range: see [`Op::Bound`].
    Index(Box<Expr>, Box<Expr>),
    Apply(Op, Vec<Expr>),
    /// Evaluates only the arm that the condition picks.
    Choose(Box<[Expr; 3]>),
    Call(Arc<Function>, Vec<Expr>),
    /// A shader's function. It is all that its own [`Function`] returns, and its arguments are that one's parameters.
    Shader(Arc<crate::shader::Call>, Vec<Expr>),
    /// Statements that touch only their own variables, and then a value.
    Block(Vec<Stmt>, Box<Expr>),

    /// In a procedure, a singleton's field or a column's value in the row being worked on.
    State(ColumnId),
    /// The number of the row being worked on.
    Row(CollectionId),
    /// A column's value in any row, as it was when the statement began.
    Load(ColumnId, Box<Expr>),
    /// How many rows a collection has.
    Rows(CollectionId),
    /// A lattice's size along x, y and z.
    Extent(CollectionId),

    /// In a proof, the element of a value that is being worked on.
    Input(Slot),
    /// Lowered to a comparison, and in a loop over its places to a search of a grid too.
    Near(Box<Near>),
    /// Lowered to a loop.
    Reduce(Box<Reduce>),
    /// Lowered to calls of a function that carries changes along with values.
    Derivative(Box<Derivative>),
}

/// One value from all the rows of a collection.
#[derive(Clone, Debug, Hash)]
pub struct Reduce {
    pub reduction: Reduction,
    pub collection: CollectionId,
    /// Holds each row's number in `value` and `filter`.
    pub row: Variable,
    pub value: Expr,
    /// `value` is evaluated only for the rows where this holds.
    pub filter: Option<Expr>,
}

/// Whether `place` is less than `reach` from `here`.
#[derive(Clone, Debug, Hash)]
pub struct Near {
    pub place: Expr,
    pub here: Expr,
    pub reach: Expr,
    /// Of a periodic box, in which the nearest image counts.
    pub sides: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    Sum,
    Mean,
    Min,
    Max,
    Count,
    All,
    Any,
}

/// The slope, gradient or Jacobian of a function at some arguments.
#[derive(Clone, Debug, Hash)]
pub struct Derivative {
    pub function: Arc<Function>,
    /// The position of the parameter that varies.
    pub parameter: usize,
    pub arguments: Vec<Expr>,
}

impl Derivative {
    /// Up to this many columns of a Jacobian are written out. More go in a loop, which keeps the shader small.
    const WRITTEN_OUT: usize = 3;

    /// How many numbers vary.
    pub fn inputs(&self) -> usize {
        self.arguments[self.parameter].ty.width()
    }

    pub fn loops(&self) -> bool {
        self.inputs() > Self::WRITTEN_OUT
    }
}

/// Up to `Scale`, each works component by component, and repeats a scalar operand to fit the others.
/// Whether it works on integers or floats follows from its first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Negate,
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Rounded down. Of whole numbers it faults on zero, as does `Remainder`.
    Quotient,
    Remainder,
    Abs,
    Sign,
    Min,
    Max,
    Floor,
    Ceil,
    Round,
    Sqrt,
    /// The first operand times the root of the second. Its slope is zero where both are.
    TimesRoot,
    Cbrt,
    Pow,
    Exp,
    Log,
    Log2,
    Log10,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    ToFloat,
    /// Truncates a float to the result's kind of whole number, as far as that reaches. It faults on a NaN.
    ToInteger,
    /// The low 32 bits of a whole number, as the result's kind. In a proof it also takes structs and arrays.
    Reinterpret,
    Bits,
    FromBits,
    BitAnd,
    BitOr,
    BitXor,
    Complement,
    /// The count is taken modulo 32.
    ShiftLeft,
    ShiftRight,
    CountBits,
    /// This and the next three stand only in a proof's own statements, where an `unsigned` is exact.
    Widen,
    ExactAdd,
    ExactSubtract,
    ExactMultiply,
    /// The same float, across which a shader compiler may not regroup arithmetic.
    Hold,
    /// To the nearest binary32.
    Rounded,
    /// A slope times a change, but zero where the change is zero, even if the slope is infinite.
    Scale,

    Not,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// Of two whole values of any type.
    Equal,
    /// As `Equal`, but an `unsigned` need agree only in its low 32 bits. It stands only in a proof's own statements.
    Congruent,
    /// Of a whole value of any type.
    IsFinite,
    /// Faults if a float of its operand, which is this field of the state, is spoilt.
    Watch {
        spoilt: Spoilt,
        field: u32,
    },
    Random,
    /// An index and a length give the index, or a fault if it is out of range.
    Bound,
    /// Gives its condition, and faults if that is false.
    Require(FaultKind),

    /// This and `Normalize` neither overflow nor underflow on the way.
    Length,
    Normalize,
    Dot,
    Cross,
    /// Of two matrices, or of a matrix and a vector on either side.
    Product,
    Transpose,
}

#[derive(Clone, Debug, Hash)]
pub enum Stmt {
    Let(Variable, Expr),
    Var(Variable, Expr),
    Assign(Place, Expr),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    /// From the first bound up to the second, each read once.
    For(Variable, Box<[Expr; 2]>, Vec<Stmt>),
    Break,
    Continue,
    Return(Expr),
}

/// Whether control never reaches the end of these statements.
pub fn diverges(statements: &[Stmt]) -> bool {
    match statements.last() {
        Some(Stmt::Return(_) | Stmt::Break | Stmt::Continue) => true,
        Some(Stmt::If(_, then, otherwise)) => diverges(then) && diverges(otherwise),
        _ => false,
    }
}

/// What an assignment changes: a `Local` or a `State`, under any number of `Part`s and `Index`es, or a whole `Load`.
pub type Place = Expr;

impl Expr {
    /// The variable or state that a place is part of.
    pub fn root(&self) -> &Expr {
        match &self.kind {
            ExprKind::Part(whole, _) | ExprKind::Index(whole, _) => whole.root(),
            _ => self,
        }
    }

    pub fn root_mut(&mut self) -> &mut Expr {
        if !matches!(self.kind, ExprKind::Part(..) | ExprKind::Index(..)) {
            return self;
        }
        let (ExprKind::Part(whole, _) | ExprKind::Index(whole, _)) = &mut self.kind else {
            unreachable!("it is a part")
        };
        whole.root_mut()
    }

    pub fn as_constant(&self) -> Option<&[f64]> {
        if let ExprKind::Constant(numbers) = &self.kind {
            Some(&numbers.0)
        } else {
            None
        }
    }

    /// The scalars of what is known to be a constant.
    pub fn numbers(&self) -> &[f64] {
        self.as_constant()
            .expect("this was evaluated to a constant")
    }

    pub fn as_number(&self) -> Option<f64> {
        self.as_constant()
            .filter(|_| self.ty.is_scalar())
            .map(|numbers| numbers[0])
    }

    /// Whether using it twice costs no more than using it once.
    pub fn is_atom(&self) -> bool {
        match &self.kind {
            ExprKind::Part(whole, _) => whole.is_atom(),
            kind => matches!(
                kind,
                ExprKind::Constant(_)
                    | ExprKind::Local(_)
                    | ExprKind::State(_)
                    | ExprKind::Row(_)
                    | ExprKind::Rows(_)
                    | ExprKind::Extent(_)
                    | ExprKind::Input(_)
            ),
        }
    }
}
