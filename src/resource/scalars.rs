//! A shader's value as a run of scalars, with no padding.

use naga::{ArraySize, Handle, Module, Scalar, Type, TypeInner};

/// How many scalars a type has, without those of a runtime-sized array.
pub fn width(module: &Module, ty: Handle<Type>) -> usize {
    match module.types[ty].inner {
        TypeInner::Scalar(_) | TypeInner::Atomic(_) => 1,
        TypeInner::Vector { size, .. } => size as usize,
        TypeInner::Matrix { columns, rows, .. } => columns as usize * rows as usize,
        TypeInner::Array {
            base,
            size: ArraySize::Constant(length),
            ..
        } => width(module, base) * length.get() as usize,
        TypeInner::Struct { ref members, .. } => {
            members.iter().map(|member| width(module, member.ty)).sum()
        }
        _ => 0,
    }
}

/// Follows a path of members' indices. Gives how many scalars come before that field, and its type.
pub fn field(module: &Module, whole: Handle<Type>, path: &[u32]) -> (usize, Handle<Type>) {
    path.iter().fold((0, whole), |(start, ty), &index| {
        let TypeInner::Struct { members, .. } = &module.types[ty].inner else {
            unreachable!("a field's path leads through structs");
        };
        let before = members[..index as usize]
            .iter()
            .map(|member| width(module, member.ty));
        (start + before.sum::<usize>(), members[index as usize].ty)
    })
}

/// A proof holds a matrix by rows, and a shader by columns. For each scalar in a proof's order: its index in a
/// shader's, and its type.
pub fn row_order(module: &Module, ty: Handle<Type>) -> Vec<(usize, Scalar)> {
    let mut order = Vec::new();
    add_in_row_order(module, ty, &mut order);
    order
}

fn add_in_row_order(module: &Module, ty: Handle<Type>, order: &mut Vec<(usize, Scalar)>) {
    let start = order.len();
    match module.types[ty].inner {
        TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => order.push((start, scalar)),
        TypeInner::Vector { size, scalar } => {
            order.extend((0..size as usize).map(|index| (start + index, scalar)))
        }
        TypeInner::Matrix {
            columns,
            rows,
            scalar,
        } => {
            for row in 0..rows as usize {
                order.extend(
                    (0..columns as usize)
                        .map(|column| (start + column * rows as usize + row, scalar)),
                );
            }
        }
        TypeInner::Array {
            base,
            size: ArraySize::Constant(length),
            ..
        } => {
            (0..length.get()).for_each(|_| add_in_row_order(module, base, order));
        }
        TypeInner::Struct { ref members, .. } => members
            .iter()
            .for_each(|member| add_in_row_order(module, member.ty, order)),
        _ => {}
    }
}

/// The path to the runtime-sized array that a type is or ends in, and that member's name.
pub fn runtime_array(module: &Module, ty: Handle<Type>) -> Option<(Vec<u32>, &str)> {
    match &module.types[ty].inner {
        TypeInner::Array {
            size: ArraySize::Dynamic,
            ..
        } => Some((Vec::new(), "")),
        TypeInner::Struct { members, .. } => {
            let last = members.last()?;
            runtime_array(module, last.ty)?;
            Some((vec![members.len() as u32 - 1], last.name.as_deref()?))
        }
        _ => None,
    }
}

/// How many scalars each element of that array has, or zero if there is none.
pub fn element_width(module: &Module, ty: Handle<Type>) -> usize {
    let array = runtime_array(module, ty).map(|(path, _)| field(module, ty, &path).1);
    match array.map(|array| &module.types[array].inner) {
        Some(TypeInner::Array { base, .. }) => width(module, *base),
        _ => 0,
    }
}
