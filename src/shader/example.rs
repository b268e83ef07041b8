//! Writes a call of a function from which a proof can start.

use std::collections::HashSet;

use naga::{ArraySize, Handle, ImageClass, ImageDimension, ScalarKind, Type, TypeInner};
use serde::{Deserialize, Serialize};

use super::reflect::{Passing, Reflection};
use super::{Stage, value};
use crate::resource::{CHANNELS, runtime_array};

/// They lie within most functions' domains. Their number has no factor in common with a vector's length, so no two
/// points or directions of one call coincide.
const FLOATS: [&str; 11] = [
    "0.5", "0.25", "0.75", "0.6", "0.8", "0.3", "0.7", "0.4", "0.2", "0.9", "0.35",
];
/// A buffer has as many elements as a texture has texels, so that what a call writes prints as one table.
const ELEMENTS: usize = 16;
/// A larger array is left at zero.
const WIDEST_WRITTEN: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Example {
    pub arguments: String,
    stage: Option<Stage>,
}

impl Example {
    /// `name` is the function's, short or full.
    pub fn call(&self, name: &str) -> String {
        match self.stage {
            Some(Stage::Compute) => format!("dispatch({name}, {})", self.arguments),
            _ => format!("{name}({})", self.arguments),
        }
    }

    pub(super) fn of(reflection: &Reflection) -> Self {
        let mut writer = Writer {
            reflection,
            fields_read: fields_read(reflection),
            floats: 0,
        };
        let mut parameters = reflection.parameters();
        parameters.retain(|parameter| parameter.passing != Passing::Out);
        let stage = reflection.stage();
        let mut arguments = Vec::new();
        let mut taken: Vec<&str> = parameters.iter().map(|known| &*known.name).collect();
        if stage == Some(Stage::Compute) {
            arguments.push("workgroups = 1".into());
            taken = vec!["workgroups", "steps", "swap"];
        }
        let mut is_named = false;
        for parameter in parameters.iter().filter(|_| stage != Some(Stage::Compute)) {
            is_named |= !writer.can_spell(parameter.ty);
            match is_named {
                true => arguments.extend(writer.named(&parameter.name, parameter.ty)),
                false => arguments.push(writer.value(parameter.ty)),
            }
        }
        let mut seen = HashSet::new();
        for global in reflection.globals() {
            if global.is_required(reflection.module) && seen.insert(global.name.clone()) {
                let is_taken = taken.contains(&&*global.name);
                let prefix = if is_taken { "bindings." } else { "" };
                arguments.extend(writer.named(&format!("{prefix}{}", global.name), global.ty));
            }
        }
        Self {
            arguments: arguments.join(", "),
            stage,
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
            TypeInner::Image { .. } | TypeInner::Sampler { .. } => true,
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
        let ty = match *self.inner(ty) {
            TypeInner::Pointer { base, .. } => base,
            _ => ty,
        };
        self.fields(name, ty, &mut arguments);
        if let Some((path, array)) = runtime_array(self.reflection.module, ty) {
            let dot = if path.is_empty() { "" } else { "." };
            arguments.push(format!("{name}{dot}{array} = buffer({ELEMENTS})"));
        }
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

    fn texture(
        &mut self,
        dimension: ImageDimension,
        is_arrayed: bool,
        class: ImageClass,
    ) -> String {
        let size = match (dimension, is_arrayed) {
            (ImageDimension::D1, _) => "16, 1",
            (ImageDimension::D2, false) => "4, 4",
            (ImageDimension::D2, true) | (ImageDimension::D3, _) => "2, 2, 4",
            (ImageDimension::Cube, _) => "2, 2, 6",
        };
        let kind = match class {
            ImageClass::Sampled { kind, .. } => kind,
            ImageClass::Storage { format, .. } => naga::Scalar::from(format).kind,
            ImageClass::Depth { .. } | ImageClass::External => {
                return format!("texture({size}, 0.5)");
            }
        };
        let texel: Vec<String> = (0..CHANNELS).map(|_| self.scalar(kind)).collect();
        format!("texture({size}, vector({}))", texel.join(", "))
    }

    fn value(&mut self, ty: Handle<Type>) -> String {
        let (name, parts): (&str, Vec<String>) = match *self.inner(ty) {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => {
                return self.scalar(scalar.kind);
            }
            TypeInner::Image {
                dim,
                arrayed,
                class,
            } => return self.texture(dim, arrayed, class),
            TypeInner::Sampler { comparison: false } => return "sampler()".into(),
            TypeInner::Sampler { comparison: true } => {
                return r#"sampler(compare = "greater-equal")"#.into();
            }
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
