//! Ties a generated kernel to the Trait that it came from, for running it on the host.
//!
//! In a traced kernel each operation is a statement between two comments, the first of which holds its span. Each call
//! of a shader is a call of an empty function that stands for it.

use std::ops::Range;
use std::sync::Arc;

use super::{Code, Writer};
use crate::diagnostic::{FileId, Span};
use crate::emulate::{Author, FloatOp, Role};
use crate::ir::Type;
use crate::shader::{Call, value};

const OPENING: &str = "//< ";
const CLOSING: &str = "//>";
const SHADER: &str = "trait_shader_";

#[rustfmt::skip]
const ELEMENTARY: &[(&str, FloatOp)] = {
    use FloatOp::*;
    &[
        ("sin", Sin), ("cos", Cos), ("tan", Tan), ("asin", Asin), ("acos", Acos), ("atan", Atan), ("atan2", Atan2),
        ("sinh", Sinh), ("cosh", Cosh), ("tanh", Tanh), ("exp", Exp), ("log", Log), ("log2", Log2), ("log10", Log10),
        ("pow", Pow), ("cbrt", Cbrt),
    ]
};

#[derive(Default)]
pub struct Trace {
    /// Stretches of the kernel's text, in order, each with the innermost operation that it belongs to.
    stretches: Vec<(Range<usize>, Span)>,
    shaders: Vec<Arc<Call>>,
}

impl Trace {
    /// Reads the comments of the finished kernel.
    pub fn locate(&mut self, wgsl: &str) {
        let mut open: Vec<Span> = Vec::new();
        let mut start = 0;
        for line in wgsl.split_inclusive('\n') {
            if let Some(numbers) = line.trim().strip_prefix(OPENING) {
                let numbers: Vec<u32> = numbers.split(' ').flat_map(str::parse).collect();
                open.push(Span {
                    file: FileId(numbers[0]),
                    start: numbers[1],
                    end: numbers[2],
                });
            } else if line.trim() == CLOSING {
                open.pop();
            } else {
                self.stretches
                    .extend(open.last().map(|span| (start..start + line.len(), *span)));
            }
            start += line.len();
        }
    }
}

impl Author for Trace {
    fn place(&self, span: naga::Span) -> Option<Span> {
        let start = span.to_range()?.start;
        let after = self
            .stretches
            .partition_point(|(stretch, _)| stretch.end <= start);
        self.stretches
            .get(after)
            .filter(|(stretch, _)| stretch.contains(&start))
            .map(|(_, span)| *span)
    }

    fn role(&self, function: &str) -> Role<'_> {
        if let Some(index) = function
            .strip_prefix(SHADER)
            .and_then(|index| index.parse::<usize>().ok())
        {
            return Role::Shader(&self.shaders[index]);
        }
        let Some(name) = function.strip_prefix("trait_") else {
            return Role::Written;
        };
        let elementary = ELEMENTARY.iter().find(|(known, _)| *known == name);
        elementary.map_or(Role::Helper, |(_, op)| Role::Elementary(*op))
    }
}

impl Writer {
    /// Has `write` give one operation. What the compiler adds has no span, and is part of the operation around it.
    pub(super) fn traced(&mut self, span: Span, write: impl FnOnce(&mut Self) -> Code) -> Code {
        if self.trace.is_none() || span.end == 0 {
            return write(self);
        }
        self.line(format!(
            "{OPENING}{} {} {}",
            span.file.0, span.start, span.end
        ));
        let code = write(self);
        let code = self.named(code);
        self.line(CLOSING);
        code
    }

    /// `None` if the kernel is not traced.
    pub(super) fn traced_shader_call(
        &mut self,
        call: &Arc<Call>,
        inputs: &[String],
        result: &Type,
    ) -> Option<Code> {
        let shaders = &mut self.trace.as_mut()?.shaders;
        let name = format!("{SHADER}{}", shaders.len());
        shaders.push(call.clone());
        let declared = |scalars: Vec<naga::Scalar>| {
            let held = |scalar| {
                if scalar == naga::Scalar::F16 {
                    naga::Scalar::F32
                } else {
                    scalar
                }
            };
            let each = scalars
                .into_iter()
                .enumerate()
                .map(|(index, scalar)| format!("s{index}: {}", value::scalar_name(held(scalar))));
            each.collect::<Vec<_>>().join(", ")
        };
        self.item(&format!(
            "struct {name}_gives {{ {} }}\nfn {name}({}) -> {name}_gives {{ return {name}_gives(); }}",
            declared(call.outputs()),
            declared(call.inputs())
        ));
        let given = self
            .named(Code::whole(format!("{name}({})", inputs.join(", "))))
            .text;
        let outputs: Vec<String> = (0..result.width())
            .map(|index| format!("{given}.s{index}"))
            .collect();
        Some(Code::whole(self.assembled(result, &outputs)))
    }
}
