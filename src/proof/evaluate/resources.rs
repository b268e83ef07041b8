//! A proof's values into a shader's buffers and textures, and back.

use std::sync::Arc;

use naga::{ArraySize, Handle, Module, Scalar, TypeInner};
use wgpu::TextureViewDimension;

use super::array::{Array, Shape};
use super::portable::is_box;
use super::{Abort, Evaluation, Outcome};
use crate::diagnostic::Span;
use crate::ir::{Contents, Expr, Field, Filling, PassBinding, Reading};
use crate::resource::{self, CHANNELS, Form, Format, Resource, Texture};
use crate::shader::{Bound, Linked};

/// A binding whose values are known, and whose memory is still to be asked for.
pub struct Measured {
    pub bound: Bound,
    /// For each field of a buffer, or for a texture's texels. Zeros have none.
    pub values: Vec<Option<Arc<Array>>>,
}

/// The type of an array's elements, and its length if the type gives one.
fn elements(module: &Module, ty: Handle<naga::Type>) -> (Handle<naga::Type>, Option<usize>) {
    match module.types[ty].inner {
        TypeInner::Array {
            base,
            size: ArraySize::Constant(length),
            ..
        } => (base, Some(length.get() as usize)),
        TypeInner::Array { base, .. } => (base, None),
        _ => unreachable!("only an array takes elements"),
    }
}

/// A value as it enters a shader.
pub fn entering(number: f64, scalar: Scalar) -> f64 {
    match scalar {
        Scalar::F32 if is_box(number) => number,
        Scalar::F32 => (number as f32).into(),
        Scalar::F16 => half::f16::from_f32(number as f32).into(),
        _ => number,
    }
}

impl Evaluation<'_> {
    pub(super) fn positive(&self, count: &Expr, what: &str) -> Outcome<u32> {
        match self.number(count)? {
            number if number >= 1.0 => Ok(number as u32),
            number => Err(Abort::mistake(
                count.span,
                format!("{what} must be at least 1, but this is {number}"),
            )),
        }
    }

    /// Its value, and how many elements it gives if it says.
    fn filling(&self, filling: &Filling) -> Outcome<(Option<Arc<Array>>, Option<usize>)> {
        Ok(match filling {
            Filling::Zeros(length) => (
                None,
                Some(self.positive(length, "a buffer's length")? as usize),
            ),
            Filling::Whole(value) | Filling::Elements(value) => {
                let value = self.sound(value)?;
                let cases = value.shape.cases;
                (Some(value), cases)
            }
        })
    }

    pub(super) fn measure(&self, linked: &Linked, binding: &PassBinding) -> Outcome<Measured> {
        let mut values = Vec::new();
        let form = match &binding.contents {
            Contents::Sampler(sampler) => Form::Sampler(*sampler),
            Contents::Buffer(fields) => {
                let (whole, _) = binding.target.declared(linked);
                let mut length = 0;
                for field in fields {
                    let (value, count) = self.filling(&field.filling)?;
                    values.push(value);
                    length = length.max(runtime_length(&linked.module, whole, field, count)?);
                }
                Form::Buffer(length)
            }
            Contents::Texture {
                view,
                format,
                size,
                texels,
            } => {
                let texture = self.texture(*view, *format, size)?;
                if let Some(texels) = texels {
                    let (value, count) = self.filling(texels)?;
                    values.push(value);
                    require_texels(texture, count, texels.expression().span)?;
                }
                Form::Texture(texture)
            }
        };
        let bound = Bound {
            name: binding.name.clone(),
            target: binding.target,
            form,
        };
        Ok(Measured { bound, values })
    }

    fn texture(
        &self,
        view: TextureViewDimension,
        format: Format,
        given: &[Expr; 3],
    ) -> Outcome<Texture> {
        let side = |axis: usize| self.positive(&given[axis], "a texture's size");
        let size @ [width, height, depth] = [side(0)?, side(1)?, side(2)?];
        let (axis, problem) = match view {
            TextureViewDimension::D1 if height != 1 => {
                (1, "a texture of one dimension has a height of 1")
            }
            TextureViewDimension::Cube | TextureViewDimension::CubeArray if width != height => {
                (1, "a cube's faces are square")
            }
            TextureViewDimension::Cube if depth != 6 => (2, "a cube has 6 faces"),
            TextureViewDimension::CubeArray if depth % 6 != 0 => {
                (2, "an array of cubes has 6 layers for each")
            }
            _ => return Ok(Texture { view, size, format }),
        };
        Err(Abort::mistake(
            given[axis].span,
            format!("{problem}, but this is {}", size[axis]),
        ))
    }
}

/// How many elements the field gives to a runtime-sized array, or zero if it is none.
fn runtime_length(
    module: &Module,
    whole: Handle<naga::Type>,
    field: &Field,
    count: Option<usize>,
) -> Outcome<usize> {
    if matches!(field.filling, Filling::Whole(_)) {
        return Ok(0);
    }
    let (_, ty) = resource::field(module, whole, &field.path);
    match (elements(module, ty).1, count) {
        (None, count) => Ok(count.unwrap_or(1)),
        (Some(length), Some(count)) if length != count => {
            let message = format!(
                "`{}` has {length} elements, but this gives {count}",
                field.name
            );
            Err(Abort::mistake(field.filling.expression().span, message))
        }
        _ => Ok(0),
    }
}

fn require_texels(texture: Texture, count: Option<usize>, span: Span) -> Outcome<()> {
    match count {
        Some(count) if count != texture.texels() => Err(Abort::mistake(
            span,
            format!(
                "the texture has {} texels, but this gives {count}",
                texture.texels()
            ),
        )),
        _ => Ok(()),
    }
}

impl Measured {
    /// How many numbers it will hold.
    pub fn scalars(&self, linked: &Linked) -> usize {
        let (ty, _) = self.bound.target.declared(linked);
        match self.bound.form {
            Form::Buffer(length) => {
                resource::width(&linked.module, ty)
                    + length * resource::element_width(&linked.module, ty)
            }
            Form::Texture(texture) => texture.texels().saturating_mul(CHANNELS),
            Form::Sampler(_) => 0,
        }
    }

    pub fn fill(&self, linked: &Linked, contents: &Contents) -> Resource<f64> {
        let mut scalars = vec![0.0; self.scalars(linked)];
        match (self.bound.form, contents) {
            (Form::Sampler(sampler), _) => Resource::Sampler(sampler),
            (Form::Texture(texture), _) => {
                fill_texels(
                    texture.format,
                    self.values.iter().flatten().next().map(|texels| &**texels),
                    &mut scalars,
                );
                Resource::Texture(texture, scalars)
            }
            (Form::Buffer(_), Contents::Buffer(fields)) => {
                let (whole, _) = self.bound.target.declared(linked);
                for (field, value) in fields.iter().zip(&self.values) {
                    let has_cases = !matches!(field.filling, Filling::Whole(_));
                    let part =
                        Part::of(&linked.module, whole, &field.path, has_cases, scalars.len());
                    part.fill(value.as_deref(), &mut scalars);
                }
                Resource::Buffer(scalars)
            }
            (Form::Buffer(_), _) => unreachable!("a buffer is measured from a buffer"),
        }
    }
}

fn fill_texels(format: Format, given: Option<&Array>, texels: &mut [f64]) {
    for (index, texel) in texels.chunks_exact_mut(CHANNELS).enumerate() {
        if let Some(given) = given {
            texel[CHANNELS - 1] = 1.0;
            texel[..given.width].copy_from_slice(given.at(0, index));
        }
        if format.is_depth() && !is_box(texel[0]) {
            texel[0] = texel[0].clamp(0.0, 1.0);
        }
        for (component, number) in texel.iter_mut().enumerate() {
            if !is_box(*number) || component >= format.channels.len() {
                *number = format.stored(component, *number);
            }
        }
    }
}

/// Where a field's value, or each of its elements, lies among a buffer's scalars.
struct Part {
    scalars: std::ops::Range<usize>,
    /// See [`resource::row_order`].
    order: Vec<(usize, Scalar)>,
}

impl Part {
    fn of(
        module: &Module,
        whole: Handle<naga::Type>,
        path: &[u32],
        has_cases: bool,
        buffer_length: usize,
    ) -> Self {
        let (start, ty) = resource::field(module, whole, path);
        let (element, count) = if has_cases {
            elements(module, ty)
        } else {
            (ty, Some(1))
        };
        let width = resource::width(module, element);
        let end = count.map_or(buffer_length, |count| start + count * width);
        Self {
            scalars: start..end,
            order: resource::row_order(module, element),
        }
    }

    fn fill(&self, value: Option<&Array>, buffer: &mut [f64]) {
        let room = &mut buffer[self.scalars.clone()];
        let Some(value) = value else {
            return room.fill(0.0);
        };
        for (case, element) in room.chunks_exact_mut(self.order.len()).enumerate() {
            for (number, (index, scalar)) in value.at(0, case).iter().zip(&self.order) {
                element[*index] = entering(*number, *scalar);
            }
        }
    }
}

pub fn read(linked: &Linked, bound: &Bound, reading: &Reading, resource: &Resource<f64>) -> Array {
    let scalars = resource.scalars();
    let (width, data) = match resource {
        Resource::Texture(..) => (CHANNELS, scalars.to_vec()),
        _ => {
            let (whole, _) = bound.target.declared(linked);
            let part = Part::of(
                &linked.module,
                whole,
                &reading.path,
                reading.has_cases,
                scalars.len(),
            );
            let mut data = Vec::with_capacity(part.scalars.len());
            for element in scalars[part.scalars].chunks_exact(part.order.len()) {
                data.extend(part.order.iter().map(|(index, _)| element[*index]));
            }
            (part.order.len(), data)
        }
    };
    let cases = reading.has_cases.then_some(data.len() / width);
    Array::new(
        Shape {
            cases,
            ..Shape::SINGLE
        },
        width,
        data,
    )
}
