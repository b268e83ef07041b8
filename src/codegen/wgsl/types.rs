//! How Trait's types are held in WGSL.
//!
//! Vectors and matrices of 2 to 4 are WGSL's own, a matrix by columns. Any other vector is an array, and any other
//! matrix an array of its rows.

use super::names::identifier;
use super::{Code, Writer};
use crate::ir::Type;
use crate::plan::Scalar;

/// WGSL promises no more elements in an array's constructor.
const LONGEST_CONSTRUCTOR: usize = 2047;

#[derive(Clone)]
pub struct Record {
    name: String,
    fields: Vec<String>,
}

/// Whether WGSL's operators and functions take it as it is.
pub fn is_native(ty: &Type) -> bool {
    ty.is_scalar() || matches!(ty, Type::Vector(_, 2..=4) | Type::Matrix(_, 2..=4, 2..=4))
}

pub fn is_native_matrix(ty: &Type) -> bool {
    matches!(ty, Type::Matrix(..)) && is_native(ty)
}

pub fn literal(number: f64, scalar: Scalar) -> String {
    match scalar {
        // The shortest digits of the largest float are more than it, which Chromium refuses.
        Scalar::Float if (number as f32).abs() == f32::MAX => {
            format!("{:e}", 3.402_823_4e38_f64.copysign(number))
        }
        Scalar::Float => format!("{:?}", number as f32),
        Scalar::Unsigned => format!("{}u", number as u32),
        Scalar::Integer => (number as i32).to_string(),
        Scalar::Bool => (number != 0.0).to_string(),
    }
}

impl Writer {
    pub fn ty(&mut self, ty: &Type) -> String {
        match ty {
            Type::Bool => "bool".into(),
            Type::Integer => "i32".into(),
            Type::Unsigned => "u32".into(),
            Type::Float(_) => "f32".into(),
            Type::Vector(_, length) if is_native(ty) => {
                let suffix = match ty.element() {
                    Type::Integer => 'i',
                    Type::Unsigned => 'u',
                    _ => 'f',
                };
                format!("vec{length}{suffix}")
            }
            Type::Matrix(_, rows, columns) if is_native(ty) => format!("mat{columns}x{rows}f"),
            Type::Record(_) => self.record(ty).name,
            _ => format!("array<{}, {}>", self.ty(&ty.part(0)), ty.parts()),
        }
    }

    fn record(&mut self, ty: &Type) -> Record {
        let Type::Record(record) = ty else {
            unreachable!("`{ty}` is not a struct")
        };
        let types: Vec<String> = record
            .fields
            .iter()
            .map(|field| self.ty(&field.ty))
            .collect();
        let key = format!(
            "{}({})",
            record.name.as_deref().unwrap_or(""),
            types.join(",")
        );
        if let Some(known) = self.records.get(&key) {
            return known.clone();
        }
        let mut fields: Vec<String> = Vec::new();
        for (index, field) in record.fields.iter().enumerate() {
            let mut name = identifier(&field.name);
            while fields.contains(&name) {
                name = format!("{name}{index}");
            }
            fields.push(name);
        }
        let name = self.names.global(record.name.as_deref().unwrap_or("Tuple"));
        let members: String = fields
            .iter()
            .zip(types)
            .map(|(field, ty)| format!("  {field}: {ty},\n"))
            .collect();
        self.item(&format!("struct {name} {{\n{members}}}"));
        self.records
            .entry(key)
            .or_insert(Record { name, fields })
            .clone()
    }

    /// A part of anything but one of WGSL's own matrices, whose rows are not places.
    pub fn part(&mut self, whole: &str, ty: &Type, index: usize) -> String {
        match ty {
            Type::Record(_) => format!("{whole}.{}", self.record(ty).fields[index]),
            Type::Vector(..) if is_native(ty) => format!("{whole}.{}", &"xyzw"[index..=index]),
            _ => format!("{whole}[{index}]"),
        }
    }

    /// Each scalar of a variable, in Trait's order.
    pub fn scalars(&mut self, whole: &str, ty: &Type) -> Vec<String> {
        match ty {
            _ if ty.is_scalar() => vec![whole.to_owned()],
            Type::Matrix(_, rows, columns) if is_native(ty) => (0..rows * columns)
                .map(|at| format!("{whole}[{}][{}]", at % columns, at / columns))
                .collect(),
            _ => {
                let mut scalars = Vec::new();
                for index in 0..ty.parts() {
                    let part = self.part(whole, ty, index);
                    scalars.extend(self.scalars(&part, &ty.part(index)));
                }
                scalars
            }
        }
    }

    /// The reverse of [`Self::scalars`].
    pub fn assembled(&mut self, ty: &Type, scalars: &[String]) -> String {
        let parts: Vec<String> = match ty {
            _ if ty.is_scalar() => return scalars[0].clone(),
            Type::Matrix(_, rows, columns) if is_native(ty) => (0..rows * columns)
                .map(|at| scalars[at % rows * columns + at / rows].clone())
                .collect(),
            _ => (0..ty.parts())
                .map(|index| self.assembled(&ty.part(index), &scalars[ty.offset(index)..]))
                .collect(),
        };
        self.constructed(ty, parts.into_iter().map(Code::whole).collect())
            .text
    }

    /// The value of these parts.
    pub(super) fn constructed(&mut self, ty: &Type, parts: Vec<Code>) -> Code {
        let spelled = self.ty(ty);
        if parts.len() <= LONGEST_CONSTRUCTOR {
            return Code::call(&spelled, &parts.iter().collect::<Vec<_>>());
        }
        let name = self.local_name("filled");
        self.line(format!("var {name}: {spelled};"));
        for (index, part) in parts.iter().enumerate() {
            let place = self.part(&name, ty, index);
            self.line(format!("{place} = {};", part.text));
        }
        Code::name(name)
    }
}
