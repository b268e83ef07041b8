//! Laws as one module of plain functions, for an engine to include.

use std::sync::Arc;

use super::wgsl::{Tables, Writer};
use crate::ir::{Expr, ExprKind, Function, Node, lower};

const HEAD: &str = "// Written by `docsite export`. Every value is in coherent SI units.\n\n";
const TABLE_CAPACITY: usize = 256;

pub fn export(functions: &[Arc<Function>]) -> String {
    let mut writer = Writer::default();
    for function in &lower::functions(functions) {
        writer.tables = Tables::default();
        declare_tables(&mut writer, function, &function.name);
        writer.function(function);
    }
    writer.finish(HEAD)
}

/// WGSL has no table parameter, so each becomes an accessor that an engine can point at its own buffer.
fn declare_tables(writer: &mut Writer, function: &Function, owner: &str) {
    let mut visit = |node: Node| match node {
        Node::Expr(Expr {
            kind: ExprKind::Call(callee, _),
            ..
        }) => declare_tables(writer, callee, owner),
        Node::Expr(Expr {
            kind: ExprKind::Load(column, _),
            ty,
            ..
        }) if !writer.tables.loaders.contains_key(column) => {
            let stem = format!("{owner}_argument{}", column.index() + 1);
            let rows = writer.global_name(&stem);
            let name = writer.global_name(&format!("{stem}_at"));
            let ty = writer.ty(ty);
            writer.item(&format!(
                "// The rows of a table or lattice that `{owner}` takes. Fill them, or read your own buffer here.\n\
                 var<private> {rows}: array<{ty}, {TABLE_CAPACITY}>;\nfn {name}(row: i32) -> {ty} {{ return {rows}[row]; }}"
            ));
            writer.tables.loaders.insert(*column, name);
        }
        Node::Expr(Expr {
            kind: ExprKind::Rows(id) | ExprKind::Extent(id),
            ..
        }) if !writer.tables.sizes.contains_key(id) => {
            let size = writer.global_name(&format!("{owner}_size{}", id.index() + 1));
            writer.item(&format!("// How many rows it has: along x for a table, and along each axis for a lattice.\nvar<private> {size} = vec3i(1, 1, 1);"));
            writer
                .tables
                .sizes
                .insert(*id, [format!("({size}.x * {size}.y * {size}.z)"), size]);
        }
        _ => {}
    };
    function
        .body
        .iter()
        .for_each(|statement| statement.walk(&mut visit));
}
