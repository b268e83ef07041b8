//! Writes a call of a function from which a proof can start.

use std::collections::HashSet;

use naga::{ArraySize, Handle, ScalarKind, Type, TypeInner};
use serde::{Deserialize, Serialize};

use super::reflect::{Class, Passing, Reflection};
use super::value;

/// They lie within most functions' domains. Their number has no factor in common with a vector's length, so no two
/// points or directions of one call coincide.
const FLOATS: [&str; 11] = [
    "0.5", "0.25", "0.75", "0.6", "0.8", "0.3", "0.7", "0.4", "0.2", "0.9", "0.35",
];
/// A larger array is left at zero.
const WIDEST_WRITTEN: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Example {
    pub arguments: String,
}

impl Example {
    /// `name` is the function's, short or full.
    pub fn call(&self, name: &str) -> String {
        format!("{name}({})", self.arguments)
    }

    pub(super) fn of(reflection: &Reflection) -> Self {
        let mut writer = Writer {
            reflection,
            fields_read: fields_read(reflection),
            floats: 0,
        };
        let mut parameters = reflection.parameters();
        parameters.retain(|parameter| parameter.passing != Passing::Out);
        let mut arguments = Vec::new();
        let mut is_named = false;
        for parameter in &parameters {
            is_named |= !writer.can_spell(parameter.ty);
            match is_named {
                true => arguments.extend(writer.named(&parameter.name, parameter.ty)),
                false => arguments.push(writer.value(parameter.ty)),
            }
        }
        let mut seen = HashSet::new();
        for global in reflection.globals() {
            let is_value = matches!(global.class, Class::Uniform | Class::Override);
            if is_value && global.is_required(reflection.module) && seen.insert(global.name.clone())
            {
                let is_taken = parameters.iter().any(|known| known.name == global.name);
                let prefix = if is_taken { "bindings." } else { "" };
                arguments.extend(writer.named(&format!("{prefix}{}", global.name), global.ty));
            }
        }
        Self {
            arguments: arguments.join(", "),
        }
    }
}

/// Each word that follows a dot. Other fields are left at zero, which keeps the example short.
fn fields_read<'c>(reflection: &Reflection<'c>) -> HashSet<&'c str> {
    let parts = reflection
        .reached
        .iter()
        .map(|&id| &reflection.parts.all[id]);
    let pairs = parts.flat_map(|part| part.tokens.windows(2));
    let fields = pairs.filter(|pair| pair[0].is("."));
    fields.map(|pair| &*pair[1].text).collect()
}

struct Writer<'r, 'c> {
    reflection: &'r Reflection<'c>,
    fields_read: HashSet<&'c str>,
    floats: usize,
}

impl<'c> Writer<'_, 'c> {
    fn inner(&self, ty: Handle<Type>) -> &'c TypeInner {
        &self.reflection.module.types[ty].inner
    }

    /// Whether a value of this type is worth writing out, and has no struct of a module without names.
    fn can_spell(&self, ty: Handle<Type>) -> bool {
        let width = value::width(self.reflection.module, ty);
        match *self.inner(ty) {
            TypeInner::Array { base, .. } => {
                width.is_some_and(|width| width <= WIDEST_WRITTEN) && self.can_spell(base)
            }
            TypeInner::Struct { .. } => {
                let name = self.reflection.struct_name(ty);
                name.is_some_and(|name| name.is_visible)
            }
            _ => width.is_some(),
        }
    }

    fn members(&self, ty: Handle<Type>) -> Vec<(&'c str, Handle<Type>)> {
        let TypeInner::Struct { members, .. } = self.inner(ty) else {
            return Vec::new();
        };
        let named = members
            .iter()
            .filter_map(|member| Some((member.name.as_deref()?, member.ty)));
        named
            .filter(|(name, _)| self.fields_read.contains(name))
            .collect()
    }

    /// `name = value`, or `name.field = value` for each field that matters.
    fn named(&mut self, name: &str, ty: Handle<Type>) -> Vec<String> {
        let mut arguments = Vec::new();
        self.fields(name, ty, &mut arguments);
        if arguments.is_empty() {
            arguments.push(format!("{name} = 0"));
        }
        arguments
    }

    fn fields(&mut self, name: &str, ty: Handle<Type>, arguments: &mut Vec<String>) {
        if matches!(self.inner(ty), TypeInner::Struct { .. }) {
            for (field, ty) in self.members(ty) {
                if arguments.len() < WIDEST_WRITTEN {
                    self.fields(&format!("{name}.{field}"), ty, arguments);
                }
            }
        } else if self.can_spell(ty) {
            arguments.push(format!("{name} = {}", self.value(ty)));
        }
    }

    fn scalar(&mut self, kind: ScalarKind) -> String {
        match kind {
            ScalarKind::Bool => "true".into(),
            ScalarKind::Sint => "1".into(),
            ScalarKind::Uint => "1u".into(),
            _ => {
                self.floats += 1;
                FLOATS[(self.floats - 1) % FLOATS.len()].into()
            }
        }
    }

    fn value(&mut self, ty: Handle<Type>) -> String {
        let (name, parts): (&str, Vec<String>) = match *self.inner(ty) {
            TypeInner::Scalar(scalar) => return self.scalar(scalar.kind),
            TypeInner::Vector { size, scalar } => (
                if scalar.kind == ScalarKind::Bool {
                    "array"
                } else {
                    "vector"
                },
                (0..size as u8).map(|_| self.scalar(scalar.kind)).collect(),
            ),
            TypeInner::Matrix { columns, rows, .. } => {
                let unit_row = |row| {
                    let entries =
                        (0..columns as u8).map(|at| if at == row { "1.0" } else { "0.0" });
                    format!("vector({})", entries.collect::<Vec<_>>().join(", "))
                };
                ("matrix", (0..rows as u8).map(unit_row).collect())
            }
            TypeInner::Array {
                base,
                size: ArraySize::Constant(length),
                ..
            } => (
                "array",
                (0..length.get()).map(|_| self.value(base)).collect(),
            ),
            _ => {
                let mut members = self.members(ty);
                members.retain(|(_, ty)| self.can_spell(*ty));
                let fields = members.into_iter();
                let fields = fields.map(|(name, ty)| format!("{name} = {}", self.value(ty)));
                let fields = fields.collect();
                let name = self.reflection.struct_name(ty);
                (
                    &name.expect("only a named struct can be spelled").full,
                    fields,
                )
            }
        };
        format!("{name}({})", parts.join(", "))
    }
}
