//! Types as runs of scalars.

use naga::{ArraySize, Expression, Handle, Scalar, Type, TypeInner};

use super::{Compiled, Compiler, Unsupported};
use crate::emulate::operation::{Precision, Sign};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Float(Precision),
    Integer(Sign),
    Bool,
}

impl Kind {
    pub fn of(scalar: Scalar) -> Compiled<Self> {
        match scalar {
            Scalar::F16 => Ok(Self::Float(Precision::Half)),
            Scalar::F32 => Ok(Self::Float(Precision::Single)),
            Scalar::I32 => Ok(Self::Integer(Sign::Signed)),
            Scalar::U32 => Ok(Self::Integer(Sign::Unsigned)),
            Scalar::BOOL => Ok(Self::Bool),
            _ => Err(Unsupported("64-bit numbers or 16-bit integers")),
        }
    }
}

/// The elements of a vector, a matrix or an array.
pub struct Elements {
    pub stride: u32,
    /// `None` if the buffer's size sets it.
    pub length: Option<u32>,
}

impl<'m> Compiler<'m> {
    pub(super) fn ty(&self, expression: Handle<Expression>) -> &'m TypeInner {
        let resolution = match self.scope.function {
            Some(function) => &function[expression].ty,
            None => &self.source.info[expression],
        };
        resolution.inner_with(&self.source.module.types)
    }

    /// The kind of an expression's scalars.
    pub(super) fn kind(&self, expression: Handle<Expression>) -> Compiled<Kind> {
        Kind::of(
            self.ty(expression)
                .scalar()
                .expect("a validated operand is made of scalars"),
        )
    }

    /// What a pointer points to. Any other type is itself.
    pub(super) fn pointee(&self, ty: &TypeInner) -> TypeInner {
        match ty.pointer_base_type() {
            Some(base) => base.inner_with(&self.source.module.types).clone(),
            None => ty.clone(),
        }
    }

    pub(super) fn width(&self, ty: Handle<Type>) -> Compiled<u32> {
        self.width_of(&self.source.module.types[ty].inner)
    }

    pub(super) fn width_of(&self, ty: &TypeInner) -> Compiled<u32> {
        match *ty {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => Kind::of(scalar).map(|_| 1),
            TypeInner::Struct { ref members, .. } => {
                members.iter().map(|member| self.width(member.ty)).sum()
            }
            _ => {
                let Elements { stride, length } = self.elements(ty)?;
                Ok(length.map_or(0, |length| stride * length))
            }
        }
    }

    pub(super) fn elements(&self, ty: &TypeInner) -> Compiled<Elements> {
        let (stride, length) = match *ty {
            TypeInner::Vector { size, scalar } => (Kind::of(scalar).map(|_| 1)?, Some(size.into())),
            TypeInner::Matrix {
                columns,
                rows,
                scalar,
            } => (Kind::of(scalar).map(|_| rows.into())?, Some(columns.into())),
            TypeInner::Array {
                base,
                size: ArraySize::Constant(length),
                ..
            } => (self.width(base)?, Some(length.get())),
            TypeInner::Array {
                base,
                size: ArraySize::Dynamic,
                ..
            } => (self.width(base)?, None),
            TypeInner::Array { .. } => return Err(Unsupported("overrides")),
            TypeInner::BindingArray { .. } => return Err(Unsupported("binding arrays")),
            TypeInner::CooperativeMatrix { .. } => return Err(Unsupported("cooperative matrices")),
            _ => return Err(Unsupported("ray queries")),
        };
        Ok(Elements { stride, length })
    }

    /// Where a member or an element starts, and its width.
    pub(super) fn part(&self, ty: &TypeInner, index: u32) -> Compiled<(u32, u32)> {
        if let TypeInner::Struct { members, .. } = ty {
            let before = members[..index as usize]
                .iter()
                .map(|member| self.width(member.ty));
            return Ok((
                before.sum::<Compiled<u32>>()?,
                self.width(members[index as usize].ty)?,
            ));
        }
        let stride = self.elements(ty)?.stride;
        Ok((index * stride, stride))
    }
}
