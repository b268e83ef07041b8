//! The syntax tree: what was written, with its places.

use std::sync::Arc;

use crate::diagnostic::Span;
use crate::units::Exponent;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Arc<str>,
    pub span: Span,
}

/// Names joined by dots. It is never empty.
#[derive(Clone, Debug)]
pub struct Path {
    pub names: Vec<Name>,
    pub span: Span,
}

impl Path {
    pub fn text(&self) -> String {
        join(&self.names)
    }

    /// The name, if there is only one.
    pub fn single(&self) -> Option<&Name> {
        if let [name] = self.names.as_slice() {
            Some(name)
        } else {
            None
        }
    }
}

pub fn join(names: &[Name]) -> String {
    names
        .iter()
        .map(|name| &*name.text)
        .collect::<Vec<_>>()
        .join(".")
}

/// A file or a `program` cell.
#[derive(Debug, Default)]
pub struct Module {
    pub namespace: Option<Path>,
    pub items: Vec<Arc<Item>>,
    /// A declaration could not be read, so a name that is not found may have been in it.
    pub incomplete: bool,
}

#[derive(Debug)]
pub struct Item {
    pub name: Name,
    pub kind: ItemKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ItemKind {
    Function(Function),
    Constant { ty: Type, value: Expr },
    Struct(Vec<Field>),
    State(State),
    Widgets(Vec<Expr>),
    Version(Vec<Argument>),
}

#[derive(Debug)]
pub struct Function {
    pub template: Vec<(TemplateKind, Name)>,
    /// `None` for a procedure.
    pub result: Option<Type>,
    pub parameters: Vec<Parameter>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemplateKind {
    Unit,
    Integer,
}

#[derive(Debug)]
pub struct Parameter {
    /// A procedure may assign it.
    pub is_var: bool,
    pub ty: Type,
    pub name: Name,
}

#[derive(Debug)]
pub struct Field {
    pub host: bool,
    pub ty: Type,
    pub name: Name,
    pub default: Option<Expr>,
}

#[derive(Debug)]
pub struct State {
    pub host: bool,
    pub shape: StateShape,
}

#[derive(Debug)]
pub enum StateShape {
    Singleton(Vec<Field>),
    /// `ty` is a table or a lattice.
    Collection {
        ty: Type,
        options: Vec<Argument>,
        rows: Vec<Row>,
    },
}

#[derive(Debug)]
pub struct Row {
    pub fields: Vec<Argument>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum TypeKind {
    Bool,
    Integer,
    Float(Option<Unit>),
    Vector(Box<Type>, Box<Expr>),
    Matrix(Box<Type>, Box<Expr>, Box<Expr>),
    Array(Box<Type>, Box<Expr>),
    Tuple(Vec<Type>),
    Named(Path),
    Table(Box<Type>),
    Lattice(Box<Type>, Box<Expr>),
    Auto,
    Function,
}

/// A product of named units, each to a power.
#[derive(Debug)]
pub struct Unit {
    pub factors: Vec<(Name, Exponent)>,
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StmtKind {
    /// `let`, `var`, or a type in place of `var`.
    Declare {
        mutable: bool,
        ty: Option<Type>,
        pattern: Pattern,
        value: Option<Expr>,
    },
    Assign {
        target: Expr,
        operator: Option<Operator>,
        value: Expr,
    },
    If {
        arms: Vec<(Expr, Vec<Stmt>)>,
        otherwise: Vec<Stmt>,
    },
    For {
        name: Name,
        from: Expr,
        to: Expr,
        body: Vec<Stmt>,
    },
    /// Over the rows for which a column holds, as in `for (j in near(…))`.
    ForEach {
        name: Name,
        condition: Expr,
        body: Vec<Stmt>,
    },
    Block(Vec<Stmt>),
    Break,
    Continue,
    Return(Option<Expr>),
    Call(Expr),
    Expect(Box<Expect>),
    /// A function, constant or struct in a proof cell.
    Item(Arc<Item>),
    /// A statement that could not be read, and was reported.
    Broken,
}

#[derive(Debug)]
pub enum Pattern {
    Name(Name),
    Tuple(Vec<Name>),
}

impl Pattern {
    pub fn names(&self) -> &[Name] {
        match self {
            Self::Name(name) => std::slice::from_ref(name),
            Self::Tuple(names) => names,
        }
    }
}

#[derive(Debug)]
pub struct Expect {
    pub claim: Expr,
    pub tolerance: Option<Tolerance>,
    pub filter: Option<Expr>,
}

#[derive(Debug)]
pub struct Tolerance {
    pub amount: Expr,
    /// What one of `amount` is as a share of the scale. `None` if the tolerance is absolute.
    pub share: Option<f64>,
    pub scale: Option<Expr>,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Bool(bool),
    /// A whole number with no suffix, which is `unsigned` only if it is too large for an `integer`.
    Integer(f64),
    Unsigned(f64),
    Float(f64, Option<Unit>),
    Text(String),
    /// A value, its fields, or a name in a namespace: only the checker can tell.
    Path(Path),
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Vec<Expr>),
    /// A call, or a struct built in either of its two ways.
    Call(Path, Vec<Argument>),
    /// `float(i)`, `vector<float, 3>(…)` and the like.
    Construct(Type, Vec<Argument>),
    /// `vector(…)`, `matrix(…)` or `array(…)`, whose type follows from the arguments.
    Gather(Aggregate, Vec<Argument>),
    Tuple(Vec<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Complement(Box<Expr>),
    Binary {
        operator: Operator,
        at: Span,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    ShownIn(Box<Expr>, Unit),
    Over(Box<Expr>, Name),
    /// A reduction, and the row that each of its terms goes to.
    By(Box<Expr>, Box<Expr>),
    Where(Box<Expr>, Box<Expr>),
    List(Vec<Expr>),
    /// `[a..b]`.
    Range(Box<[Expr; 2]>),
    Sweep {
        pattern: Pattern,
        list: Box<Expr>,
        body: Box<Expr>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    Vector,
    Matrix,
    Array,
}

impl Aggregate {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Vector => "vector",
            Self::Matrix => "matrix",
            Self::Array => "array",
        }
    }
}

impl Expr {
    /// The name, if the expression is nothing else.
    pub fn as_name(&self) -> Option<&Name> {
        if let ExprKind::Path(path) = &self.kind {
            path.single()
        } else {
            None
        }
    }
}

#[derive(Debug)]
pub struct Argument {
    pub name: Option<Path>,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
    BitAnd,
    BitOr,
    ShiftLeft,
    ShiftRight,
}

impl Operator {
    /// Each operator's symbol and how tightly it binds.
    pub const TABLE: [(Self, &'static str, u8); 18] = [
        (Self::Or, "||", 1),
        (Self::And, "&&", 2),
        (Self::Less, "<", Self::COMPARISON),
        (Self::LessOrEqual, "<=", Self::COMPARISON),
        (Self::Greater, ">", Self::COMPARISON),
        (Self::GreaterOrEqual, ">=", Self::COMPARISON),
        (Self::Equal, "==", Self::COMPARISON),
        (Self::NotEqual, "!=", Self::COMPARISON),
        (Self::BitOr, "|", 4),
        (Self::BitAnd, "&", 5),
        (Self::ShiftLeft, "<<", 6),
        (Self::ShiftRight, ">>", 6),
        (Self::Add, "+", Self::SUM),
        (Self::Subtract, "-", Self::SUM),
        (Self::Multiply, "*", 8),
        (Self::Divide, "/", 8),
        (Self::Remainder, "%", 8),
        (Self::Power, "^", 9),
    ];
    pub const COMPARISON: u8 = 3;
    pub const SUM: u8 = 7;

    pub fn symbol(self) -> &'static str {
        let row = Self::TABLE.iter().find(|row| row.0 == self);
        row.expect("every operator is in the table").1
    }

    pub fn is_comparison(self) -> bool {
        Self::TABLE
            .iter()
            .any(|row| row.0 == self && row.2 == Self::COMPARISON)
    }
}
