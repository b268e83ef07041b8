//! A shader's functions, structs and constants, as Trait and proofs see them.

mod arguments;
mod bindings;
mod call;
mod dispatch;
mod fit;
mod names;
mod types;

use std::sync::Arc;

pub use bindings::texel_scalar;
pub use names::{Found, ShaderNames};
pub use types::trait_type;

use super::{Checked, Checker};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Expr, Type};
use crate::shader::{Declaration, Kind, Linked, Root, value};
use crate::syntax::ast::Argument;

impl Checker<'_> {
    fn try_link(&self, declaration: &Declaration) -> Result<Arc<Linked>, Diagnostic> {
        let link = self.shader_names().shaders.link(declaration, &self.defines);
        self.consulted.borrow_mut().extend(link.consulted);
        link.linked
    }

    /// A law of the project reports its own mistakes, so the same report from here counts once.
    fn broken_shader<T>(
        &mut self,
        error: Diagnostic,
        item: &Declaration,
        used: Span,
    ) -> Checked<T> {
        if self.shader_names().is_mounted(item.name_span.file) {
            return self.fail(error.related(used, format!("this needs `{}`", item.name)));
        }
        self.frame.known.broken = true;
        self.diagnostics.push(error);
        Err(super::Reported)
    }

    fn link(&mut self, declaration: &Declaration, used: Span) -> Checked<Arc<Linked>> {
        let linked = self.try_link(declaration);
        linked.or_else(|error| self.broken_shader(error, declaration, used))
    }

    /// Leaves out each argument that names a variable or an override which is declared, and which the code does not reach.
    fn without_unreached<'e>(
        &mut self,
        linked: &Linked,
        found: &Found,
        mut arguments: Vec<&'e Argument>,
    ) -> Vec<&'e Argument> {
        let shaders = &self.shader_names().shaders;
        let files = shaders.link(found.first(), &self.defines).consulted;
        let defines = self.defines.clone();
        let is_declared = |name: &str| {
            let is_it = |item: &Declaration| {
                matches!(item.kind, Kind::Variable | Kind::Override) && *item.name == *name
            };
            files
                .iter()
                .any(|file| shaders.declarations(*file, &defines).iter().any(is_it))
        };
        arguments.retain(|argument| {
            let is_unreached =
                arguments::unknown_variable(linked, argument).is_some_and(is_declared);
            if is_unreached {
                // Its own mistakes are still reported.
                self.frame.known.broken |= self.expr(&argument.value).is_err();
            }
            !is_unreached
        });
        arguments
    }

    /// Calls a function, or builds a struct.
    pub(super) fn call_found(
        &mut self,
        found: &Found,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Expr> {
        if found.first().kind == Kind::Function {
            return self.call_shader(found, arguments, span);
        }
        let ty = self.shader_type(found, span)?;
        self.shader_struct_value(&ty, arguments)
    }

    /// The type of a struct, or of a constant.
    pub(super) fn shader_type(&mut self, found: &Found, span: Span) -> Checked<Type> {
        let name = &found.first().name;
        let linked = self.link(found.first(), span)?;
        let (Root::Type(ty) | Root::Constant(ty, _)) = linked.root else {
            return self.error(span, format!("`{name}` is a function, not a struct"));
        };
        match value::refusal(&linked.module, ty) {
            Some(refusal) => self.error(span, format!("`{name}` {refusal}")),
            None => Ok(trait_type(&linked, ty)),
        }
    }

    pub(super) fn shader_constant(&mut self, found: &Found, span: Span) -> Checked<Expr> {
        let ty = self.shader_type(found, span)?;
        let linked = self.link(found.first(), span)?;
        match linked.constant() {
            Some(numbers) => Ok(Expr::constant(ty, numbers, span)),
            None => {
                let name = &found.first().name;
                self.error(span, format!("`{name}` has no value until a shader runs"))
            }
        }
    }
}
