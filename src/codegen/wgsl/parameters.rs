//! A function's parameters. WGSL promises only 255, so more are packed into structs.

use super::{Code, Writer};
use crate::ir::{Function, Type, Variable};

const MOST_PARAMETERS: usize = 255;

fn pack_type(parameters: &[Variable]) -> Type {
    Type::tuple(parameters.iter().map(|parameter| parameter.ty.clone()))
}

impl Writer {
    /// Declares them, and gives them as a signature lists them.
    pub(super) fn parameters(&mut self, parameters: &[Variable]) -> String {
        let mut declared = Vec::new();
        if parameters.len() <= MOST_PARAMETERS {
            for parameter in parameters {
                declared.push(format!(
                    "{}: {}",
                    self.declare(parameter),
                    self.ty(&parameter.ty)
                ));
            }
            return declared.join(", ");
        }
        for pack in parameters.chunks(MOST_PARAMETERS) {
            let name = self.local_name("packed");
            let ty = pack_type(pack);
            for (index, parameter) in pack.iter().enumerate() {
                let field = self.part(&name, &ty, index);
                self.body.locals.insert(parameter.id, field);
            }
            declared.push(format!("{name}: {}", self.ty(&ty)));
        }
        declared.join(", ")
    }

    pub(super) fn packed_arguments(
        &mut self,
        function: &Function,
        arguments: Vec<Code>,
    ) -> Vec<Code> {
        if arguments.len() <= MOST_PARAMETERS {
            return arguments;
        }
        let packs = function
            .parameters
            .chunks(MOST_PARAMETERS)
            .zip(arguments.chunks(MOST_PARAMETERS));
        packs
            .map(|(pack, values)| self.constructed(&pack_type(pack), values.to_vec()))
            .collect()
    }
}
