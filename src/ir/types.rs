//! Types, which are also layouts: a value is its scalars end to end, a matrix by rows.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::plan::Scalar;
use crate::units::{Dimension, Unit};

/// There is no `==`, because the spelling of a unit must not count: use [`Type::agrees`].
#[derive(Clone, Debug, Hash)]
pub enum Type {
    Bool,
    Integer,
    /// In a proof's own statements its arithmetic is exact, so there it may be negative or past 32 bits.
    Unsigned,
    Float(Unit),
    Vector(Arc<Type>, usize),
    /// Its element, rows and columns.
    Matrix(Arc<Type>, usize, usize),
    Array(Arc<Type>, usize),
    Record(Arc<Record>),
}

/// A struct or a tuple.
#[derive(Debug, Hash)]
pub struct Record {
    /// With its namespace. A tuple has none.
    pub name: Option<Arc<str>>,
    pub fields: Vec<RecordField>,
    /// The value of `T()`.
    pub default: Numbers,
}

#[derive(Clone, Debug, Hash)]
pub struct RecordField {
    pub name: Arc<str>,
    pub ty: Type,
    pub host: bool,
}

/// A value's scalars. An integer is held exactly, and a `bool` as 0 or 1.
#[derive(Clone, Debug)]
pub struct Numbers(pub Arc<[f64]>);

impl Hash for Numbers {
    fn hash<H: Hasher>(&self, state: &mut H) {
        bytemuck::cast_slice::<f64, u64>(&self.0).hash(state);
    }
}

impl Type {
    pub fn plain() -> Self {
        Self::Float(Unit::default())
    }

    pub fn float(dimension: Dimension) -> Self {
        Self::Float(dimension.into())
    }

    pub fn vector(element: Type, length: usize) -> Self {
        Self::Vector(Arc::new(element), length)
    }

    pub fn tuple(parts: impl IntoIterator<Item = Type>) -> Self {
        let field = |(index, ty)| RecordField {
            name: format!("item{index}").into(),
            ty,
            host: false,
        };
        let fields: Vec<RecordField> = parts.into_iter().enumerate().map(field).collect();
        let default = Numbers(fields.iter().flat_map(|field| field.ty.default()).collect());
        Self::Record(Arc::new(Record {
            name: None,
            fields,
            default,
        }))
    }

    /// How many scalars a value holds.
    pub fn width(&self) -> usize {
        match self {
            Self::Bool | Self::Integer | Self::Unsigned | Self::Float(_) => 1,
            Self::Vector(_, length) => *length,
            Self::Matrix(_, rows, columns) => rows * columns,
            Self::Array(element, length) => element.width() * length,
            Self::Record(record) => record.default.0.len(),
        }
    }

    /// How many components, rows, elements or fields it has. A scalar has none.
    pub fn parts(&self) -> usize {
        match self {
            Self::Bool | Self::Integer | Self::Unsigned | Self::Float(_) => 0,
            Self::Vector(_, length) | Self::Matrix(_, length, _) | Self::Array(_, length) => {
                *length
            }
            Self::Record(record) => record.fields.len(),
        }
    }

    pub fn part(&self, index: usize) -> Type {
        match self {
            Self::Vector(element, _) | Self::Array(element, _) => (**element).clone(),
            Self::Matrix(element, _, columns) => Self::Vector(element.clone(), *columns),
            Self::Record(record) => record.fields[index].ty.clone(),
            scalar => scalar.clone(),
        }
    }

    /// How many scalars stand before a part.
    pub fn offset(&self, index: usize) -> usize {
        match self {
            Self::Record(record) => record.fields[..index]
                .iter()
                .map(|field| field.ty.width())
                .sum(),
            _ => index * self.part(0).width(),
        }
    }

    /// The scalar of a vector or matrix. Any other type is its own element.
    pub fn element(&self) -> &Type {
        match self {
            Self::Vector(element, _) | Self::Matrix(element, ..) => element,
            other => other,
        }
    }

    pub fn with_element(&self, element: Type) -> Type {
        match self {
            Self::Vector(_, length) => Self::vector(element, *length),
            Self::Matrix(_, rows, columns) => Self::Matrix(Arc::new(element), *rows, *columns),
            _ => element,
        }
    }

    pub fn is_scalar(&self) -> bool {
        self.parts() == 0
    }

    /// Whether it is a whole number of either kind, or a vector of them.
    pub fn is_integral(&self) -> bool {
        matches!(self.element(), Self::Integer | Self::Unsigned)
    }

    pub fn is_unsigned(&self) -> bool {
        matches!(self.element(), Self::Unsigned)
    }

    /// Whether it is a number, a vector or a matrix.
    pub fn is_numeric(&self) -> bool {
        self.is_integral() || matches!(self.element(), Self::Float(_))
    }

    /// The unit of a number, vector or matrix, or of an array of them. Anything else is plain.
    pub fn unit(&self) -> Unit {
        match self.element() {
            Self::Float(unit) => unit.clone(),
            Self::Array(element, _) => element.unit(),
            _ => Unit::default(),
        }
    }

    pub fn dimension(&self) -> Dimension {
        self.unit().dimension
    }

    pub fn holds_floats(&self) -> bool {
        match self.element() {
            Self::Array(element, _) => element.holds_floats(),
            Self::Record(record) => record.fields.iter().any(|field| field.ty.holds_floats()),
            element => matches!(element, Self::Float(_)),
        }
    }

    pub fn holds_unsigned(&self) -> bool {
        match self.element() {
            Self::Array(element, _) => element.holds_unsigned(),
            Self::Record(record) => record.fields.iter().any(|field| field.ty.holds_unsigned()),
            element => element.is_unsigned(),
        }
    }

    /// The kind of each scalar, in order.
    pub fn scalars(&self) -> Vec<Scalar> {
        match self {
            Self::Bool => vec![Scalar::Bool],
            Self::Integer => vec![Scalar::Integer],
            Self::Unsigned => vec![Scalar::Unsigned],
            Self::Float(_) => vec![Scalar::Float],
            Self::Record(record) => record
                .fields
                .iter()
                .flat_map(|field| field.ty.scalars())
                .collect(),
            _ => self.part(0).scalars().repeat(self.parts()),
        }
    }

    /// The kind of its first scalar, which is that of all in a number, a vector or a matrix.
    pub fn scalar(&self) -> Scalar {
        match self {
            Self::Bool | Self::Integer | Self::Unsigned | Self::Float(_) => self.scalars()[0],
            _ => self.part(0).scalar(),
        }
    }

    /// Zero, with the defaults of structs applied.
    pub fn default(&self) -> Vec<f64> {
        match self {
            Self::Array(element, length) => element.default().repeat(*length),
            Self::Record(record) => record.default.0.to_vec(),
            _ => vec![0.0; self.width()],
        }
    }

    /// Whether they are one type, however their units are spelled.
    pub fn agrees(&self, other: &Type) -> bool {
        match (self, other) {
            (Self::Bool, Self::Bool)
            | (Self::Integer, Self::Integer)
            | (Self::Unsigned, Self::Unsigned) => true,
            (Self::Float(a), Self::Float(b)) => a.dimension == b.dimension,
            (Self::Array(a, m), Self::Array(b, n)) => m == n && a.agrees(b),
            (Self::Record(a), Self::Record(b)) => {
                a.name == b.name
                    && a.fields.len() == b.fields.len()
                    && a.fields
                        .iter()
                        .zip(&b.fields)
                        .all(|(a, b)| a.ty.agrees(&b.ty))
            }
            (Self::Vector(a, _) | Self::Matrix(a, ..), _) => {
                self.same_shape(other) && a.agrees(other.element())
            }
            _ => false,
        }
    }

    /// Whether both are numbers, or vectors or matrices of one size.
    pub fn same_shape(&self, other: &Type) -> bool {
        match (self, other) {
            _ if self.is_scalar() && other.is_scalar() => self.is_numeric() && other.is_numeric(),
            (Self::Vector(_, m), Self::Vector(_, n)) => m == n,
            (Self::Matrix(_, r, c), Self::Matrix(_, s, d)) => (r, c) == (s, d),
            _ => false,
        }
    }
}

/// As Trait spells it.
impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Integer => f.write_str("integer"),
            Self::Unsigned => f.write_str("unsigned"),
            Self::Float(unit) => match unit.text() {
                text if text.is_empty() => f.write_str("float"),
                text => write!(f, "float<{text}>"),
            },
            Self::Vector(element, length) => write!(f, "vector<{element}, {length}>"),
            Self::Matrix(element, rows, columns) => {
                write!(f, "matrix<{element}, {rows}, {columns}>")
            }
            Self::Array(element, length) => write!(f, "array<{element}, {length}>"),
            Self::Record(record) => match &record.name {
                Some(name) => f.write_str(name),
                None => {
                    let parts: Vec<String> = record
                        .fields
                        .iter()
                        .map(|field| field.ty.to_string())
                        .collect();
                    write!(f, "({})", parts.join(", "))
                }
            },
        }
    }
}
