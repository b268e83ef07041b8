//! Reads and writes an array at a run-time index with a `select` for each element, and no index at all.
//!
//! Lavapipe turns such an index into a tree of branches, and takes minutes to compile three nested loops over a
//! 16 × 16 matrix where this form takes a second. Other drivers index well, and would only be slowed.
//!
//! Direct3D's older compiler refuses a store to a vector's or a matrix's component at a run-time index, so those
//! are always selects.

use super::expressions::whole_of;
use super::types::is_native;
use super::{Code, Writer};
use crate::fingerprint::Fingerprint;
use crate::ir::{Expr, ExprKind, Type};

/// An array of no more numbers compiles quickly as it is, and reads better so.
const WIDEST_INDEXED: usize = 8;

impl Writer {
    pub(super) fn selects_in(&self, array: &Type) -> bool {
        self.avoids_indexing && !is_native(array) && array.width() > WIDEST_INDEXED
    }

    /// Whether a place lies in an element that is picked by selects, and so cannot be assigned where it stands.
    pub(super) fn is_behind_selects(&self, place: &Expr) -> bool {
        whole_of(place).is_some_and(|whole| {
            let selects = self.selects_in(&whole.ty) || is_native(&whole.ty);
            (selects && matches!(place.kind, ExprKind::Index(..))) || self.is_behind_selects(whole)
        })
    }

    /// The element of `array` at `index`, which is a name.
    pub fn element(&mut self, array: &str, ty: &Type, index: &str) -> Code {
        if !self.selects_in(ty) {
            return Code::name(format!("{array}[{index}]"));
        }
        let function = self.array_function("element", ty, |writer, _| {
            writer.line("var trait_picked = trait_whole[0];");
            for at in 1..ty.parts() {
                let chosen = writer.either(
                    &ty.part(0),
                    "trait_picked",
                    &format!("trait_whole[{at}]"),
                    at,
                );
                writer.line(format!("trait_picked = {chosen};"));
            }
            writer.line("return trait_picked;");
            format!(") -> {}", writer.ty(&ty.part(0)))
        });
        Code::whole(format!("{function}({array}, {index})"))
    }

    /// Assigns `value` to the element at `index` of the variable `array`.
    pub fn assign_element(&mut self, array: &str, ty: &Type, index: &str, value: &str) {
        if is_native(ty) {
            return self.assign_component(array, ty, index, value);
        }
        if !self.selects_in(ty) {
            return self.line(format!("{array}[{index}] = {value};"));
        }
        let function = self.array_function("replaced", ty, |writer, spelled| {
            writer.line("var trait_changed = trait_whole;");
            for at in 0..ty.parts() {
                let chosen = writer.either(
                    &ty.part(0),
                    &format!("trait_whole[{at}]"),
                    "trait_value",
                    at,
                );
                writer.line(format!("trait_changed[{at}] = {chosen};"));
            }
            writer.line("return trait_changed;");
            format!(", trait_value: {}) -> {spelled}", writer.ty(&ty.part(0)))
        });
        self.line(format!("{array} = {function}({array}, {index}, {value});"));
    }

    /// Assigns `value` to the component at `index` of one of WGSL's own vectors.
    pub(super) fn assign_component(&mut self, vector: &str, ty: &Type, index: &str, value: &str) {
        let length = ty.parts();
        let lanes = ["0", "1", "2", "3"][..length].join(", ");
        let is_chosen = format!("vec{length}i({lanes}) == vec{length}i({index})");
        let spelled = self.ty(ty);
        self.line(format!(
            "{vector} = select({vector}, {spelled}({value}), {is_chosen});"
        ));
    }

    /// `chosen` if `index` is `at`, and otherwise `usual`.
    fn either(&mut self, ty: &Type, usual: &str, chosen: &str, at: usize) -> String {
        let pairs = self
            .scalars(usual, ty)
            .into_iter()
            .zip(self.scalars(chosen, ty));
        let scalars: Vec<String> = pairs
            .map(|(usual, chosen)| format!("select({usual}, {chosen}, trait_index == {at})"))
            .collect();
        self.assembled(ty, &scalars)
    }

    /// Names a function of `whole` and `index`, and writes it the first time. `body` gives the rest of its signature.
    fn array_function(
        &mut self,
        kind: &str,
        ty: &Type,
        body: impl FnOnce(&mut Self, &str) -> String,
    ) -> String {
        let spelled = self.ty(ty);
        let words = spelled
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty());
        let stem = words.collect::<Vec<_>>().join("_");
        // Two types may differ only in their punctuation.
        let name = format!(
            "trait_{kind}_{stem}_{:04x}",
            Fingerprint::of(&spelled).0 as u16
        );
        self.helper(name, |writer| {
            format!(
                "(trait_whole: {spelled}, trait_index: i32{}",
                body(writer, &spelled)
            )
        })
    }
}
