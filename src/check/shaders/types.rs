//! The Trait type of a shader's value.

use std::sync::Arc;

use naga::{ArraySize, Handle, ScalarKind, TypeInner};

use crate::ir::{Numbers, Record, RecordField, Type};
use crate::shader::Linked;

/// `ty` is one to which [`crate::shader::value::width`] gives a width. Its floats have no unit.
pub fn trait_type(linked: &Linked, ty: Handle<naga::Type>) -> Type {
    let scalar = |scalar: naga::Scalar| match scalar.kind {
        ScalarKind::Bool => Type::Bool,
        ScalarKind::Sint | ScalarKind::AbstractInt => Type::Integer,
        ScalarKind::Uint => Type::Unsigned,
        ScalarKind::Float | ScalarKind::AbstractFloat => Type::plain(),
    };
    match linked.module.types[ty].inner {
        TypeInner::Scalar(own) | TypeInner::Atomic(own) => scalar(own),
        TypeInner::Vector { size, scalar: own } => match scalar(own) {
            Type::Bool => Type::Array(Arc::new(Type::Bool), size as usize),
            element => Type::vector(element, size as usize),
        },
        TypeInner::Matrix { columns, rows, .. } => {
            Type::Matrix(Arc::new(Type::plain()), rows as usize, columns as usize)
        }
        TypeInner::Array {
            base,
            size: ArraySize::Constant(length),
            ..
        } => Type::Array(Arc::new(trait_type(linked, base)), length.get() as usize),
        TypeInner::Struct { ref members, .. } => {
            let field = |member: &naga::StructMember| RecordField {
                name: member.name.as_deref().expect("a member has a name").into(),
                ty: trait_type(linked, member.ty),
                host: false,
            };
            let fields: Vec<RecordField> = members.iter().map(field).collect();
            let zeros = fields.iter().flat_map(|field| field.ty.default());
            Type::Record(Arc::new(Record {
                name: linked.struct_name(ty).map(Arc::from),
                default: Numbers(zeros.collect()),
                fields,
            }))
        }
        ref other => unreachable!("no proof holds a value of {other:?}"),
    }
}
