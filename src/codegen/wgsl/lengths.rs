//! `length` and `normalize`, whose squares must neither overflow nor underflow.
//!
//! The vector is first multiplied by a power of two that brings its largest component within 2^16 of 1. That is exact,
//! so in the ordinary range the result has the bits of the plain formula.

use super::types::is_native;
use super::{Code, Writer};
use crate::ir::{Expr, Op, Type};

impl Writer {
    pub(super) fn length(&mut self, op: Op, vector: &Expr) -> Code {
        let ty = &vector.ty;
        let kind = if op == Op::Length {
            "length"
        } else {
            "normalize"
        };
        let function = self.helper(format!("trait_{kind}{}", ty.parts()), |writer| {
            let components = writer.scalars("trait_whole", ty);
            let binades = components
                .iter()
                .map(|component| format!("trait_binade({component})"));
            let largest = binades.reduce(|all, next| format!("max({all}, {next})"));
            writer.line(format!(
                "let trait_largest = {};",
                largest.expect("a vector has a component")
            ));
            let scaled = writer.each_component("trait_whole", ty, "* trait_scaling(trait_largest)");
            writer.line(format!("let trait_scaled = {scaled};"));
            let squares = if is_native(ty) {
                "dot(trait_scaled, trait_scaled)".to_owned()
            } else {
                let scalars = writer.scalars("trait_scaled", ty);
                scalars
                    .iter()
                    .map(|x| format!("{x} * {x}"))
                    .collect::<Vec<_>>()
                    .join(" + ")
            };
            writer.line(format!("let trait_root = sqrt({squares});"));
            let spelled = writer.ty(ty);
            let (result, value) = match op {
                Op::Length => ("f32", "trait_root * trait_unscaling(trait_largest)".into()),
                _ => (
                    &*spelled,
                    writer.each_component("trait_scaled", ty, "/ trait_root"),
                ),
            };
            writer.line(format!("return {value};"));
            format!("(trait_whole: {spelled}) -> {result}")
        });
        Code::call(&function, &[&self.operand(vector)])
    }

    fn each_component(&mut self, vector: &str, ty: &Type, operation: &str) -> String {
        if is_native(ty) {
            return format!("{vector} {operation}");
        }
        let components = self.scalars(vector, ty).into_iter();
        let results: Vec<String> = components
            .map(|component| format!("{component} {operation}"))
            .collect();
        self.assembled(ty, &results)
    }
}
