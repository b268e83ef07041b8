//! Calls of a shader's functions.

use std::sync::Arc;

use super::{Code, Writer};
use crate::ir::{Expr, Type};
use crate::shader::{Call, without_indexing};

impl Writer {
    pub(super) fn shader_call(
        &mut self,
        call: &Arc<Call>,
        arguments: &[Expr],
        result: &Type,
    ) -> Code {
        let mut inputs = Vec::new();
        for argument in arguments {
            let whole = self.expr(argument).text;
            inputs.extend(self.scalars(&whole, &argument.ty));
        }
        if let Some(code) = self.traced_shader_call(call, &inputs, result) {
            return code;
        }
        if self.shaders.insert(call.fingerprint) {
            self.enables.extend(call.enables.iter().cloned());
            match self.avoids_indexing {
                true => self.item(&without_indexing(call)),
                false => self.item(&call.declarations),
            }
        }
        let invocation = call.invocation(&inputs);
        for statement in &invocation.statements {
            self.line(statement);
        }
        Code::whole(self.assembled(result, &invocation.outputs))
    }
}
