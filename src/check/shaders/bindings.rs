//! Fits arguments to a shader's buffers, textures and samplers.

use naga::{ArraySize, Handle, ImageClass, ImageDimension, ScalarKind, TypeInner};
use wgpu::{AddressMode, FilterMode, TextureViewDimension};

use super::arguments::{Destination, Receiver, same_variable};
use super::fit::is_zero;
use super::trait_type;
use crate::check::coerce::Operand;
use crate::check::script::{Described, DescribedTexture};
use crate::check::{Checked, Checker};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Axes, Contents, Expr, Field, Filling, PassBinding, Type};
use crate::resource::{CHANNELS, Format, Sampler, runtime_array};
use crate::shader::{Class, GlobalHandle, Linked, Target, value};

/// The type of a texel's components.
pub fn texel_scalar(class: ImageClass) -> Type {
    let kind = match class {
        ImageClass::Sampled { kind, .. } => kind,
        ImageClass::Storage { format, .. } => naga::Scalar::from(format).kind,
        ImageClass::Depth { .. } | ImageClass::External => ScalarKind::Float,
    };
    match kind {
        ScalarKind::Sint => Type::Integer,
        ScalarKind::Uint => Type::Unsigned,
        _ => Type::plain(),
    }
}

/// Whether this is how a resource of that type is written.
pub fn describes(value: &Expr, wanted: &TypeInner) -> bool {
    match (Described::of(value), wanted) {
        (Some(Described::Texture(texture)), &TypeInner::Image { dim, arrayed, .. }) => {
            texture.depth.is_some() == has_depth(view(dim, arrayed))
        }
        (Some(Described::Sampler(_)), TypeInner::Sampler { .. }) => true,
        (_, wanted) => matches!(wanted, TypeInner::Pointer { .. }),
    }
}

fn view(dimension: ImageDimension, is_arrayed: bool) -> TextureViewDimension {
    match (dimension, is_arrayed) {
        (ImageDimension::D1, _) => TextureViewDimension::D1,
        (ImageDimension::D2, false) => TextureViewDimension::D2,
        (ImageDimension::D2, true) => TextureViewDimension::D2Array,
        (ImageDimension::D3, _) => TextureViewDimension::D3,
        (ImageDimension::Cube, false) => TextureViewDimension::Cube,
        (ImageDimension::Cube, true) => TextureViewDimension::CubeArray,
    }
}

fn has_depth(view: TextureViewDimension) -> bool {
    !matches!(view, TextureViewDimension::D1 | TextureViewDimension::D2)
}

impl Checker<'_> {
    /// `given` is in the order of its receivers. `specialised` is `linked` with its overrides set.
    pub(super) fn bindings(
        &mut self,
        [linked, specialised]: [&Linked; 2],
        given: &[Destination],
        operands: &[Operand],
    ) -> Checked<Vec<PassBinding>> {
        let mut bindings = self.each(
            given.chunk_by(|a, b| a.receiver == b.receiver),
            |checker, parts| {
                let (name, target, ty) = match parts[0].receiver {
                    Receiver::Parameter(index) => {
                        let target = Target::Parameter(index);
                        (
                            linked.parameters[index].name.clone(),
                            target,
                            target.declared(linked).0,
                        )
                    }
                    Receiver::Global(index) => {
                        let global = &linked.globals[index];
                        let variable =
                            same_variable(global, specialised).expect("a binding is a variable");
                        (global.name.clone(), Target::Variable(variable), global.ty)
                    }
                };
                let contents = checker.contents(linked, ty, parts, operands)?;
                Ok(PassBinding {
                    name,
                    target,
                    contents,
                })
            },
        )?;
        for global in &specialised.globals {
            if let (Class::LinearSampler, GlobalHandle::Variable(variable)) =
                (global.class, global.handle)
            {
                let sampler = Sampler {
                    filter: FilterMode::Linear,
                    address: AddressMode::ClampToEdge,
                    compare: None,
                };
                bindings.push(PassBinding {
                    name: global.name.clone(),
                    target: Target::Variable(variable),
                    contents: Contents::Sampler(sampler),
                });
            }
        }
        Ok(bindings)
    }

    fn contents(
        &mut self,
        linked: &Linked,
        ty: Handle<naga::Type>,
        parts: &[Destination],
        operands: &[Operand],
    ) -> Checked<Contents> {
        let first = &operands[parts[0].argument].value;
        let name = &parts[0].name;
        let spelled = linked.spelled(ty);
        let mismatch = |form: &str| {
            let error = Diagnostic::error(
                first.span,
                format!("`{name}` is a `{spelled}`, but this is `{}`", first.ty),
            );
            error.hint(format!("give it `{form}`"))
        };
        match (&linked.module.types[ty].inner, Described::of(first)) {
            (
                &TypeInner::Image {
                    dim,
                    arrayed,
                    class,
                },
                Some(Described::Texture(texture)),
            ) => {
                let what = format!("`{name}` is a `{spelled}`");
                self.texture_contents(*texture, view(dim, arrayed), class, &what, first.span)
            }
            (TypeInner::Image { .. }, _) => self.fail(mismatch("texture(width, height, texels)")),
            (&TypeInner::Sampler { comparison }, Some(Described::Sampler(sampler))) => {
                match (comparison, sampler.compare) {
                    (true, None) => self.error(
                        first.span,
                        format!(
                            "`{name}` is a `{spelled}`, so it needs a `compare`, such as \"less\""
                        ),
                    ),
                    (false, Some(_)) => self.error(
                        first.span,
                        format!("`{name}` is no `sampler_comparison`, so it takes no `compare`"),
                    ),
                    _ => Ok(Contents::Sampler(sampler)),
                }
            }
            (TypeInner::Sampler { .. }, _) => self.fail(mismatch("sampler()")),
            _ => self.buffer_contents(linked, ty, parts, operands),
        }
    }

    fn buffer_contents(
        &mut self,
        linked: &Linked,
        ty: Handle<naga::Type>,
        parts: &[Destination],
        operands: &[Operand],
    ) -> Checked<Contents> {
        let fields = self.each(parts, |checker, part| {
            let part_ty = if part.path.is_empty() { ty } else { part.ty };
            checker.field_of_buffer(linked, part, part_ty, operands[part.argument].clone())
        })?;
        let fields: Vec<Field> = fields.into_iter().flatten().collect();
        match runtime_array(&linked.module, ty) {
            Some((path, array)) if fields.iter().all(|field| field.path != path) => {
                let whole = parts[0]
                    .name
                    .rsplitn(parts[0].path.len() + 1, '.')
                    .last()
                    .unwrap_or(&parts[0].name);
                let message = format!("`{whole}` ends in `{array}`, which needs a length");
                let error = Diagnostic::error(operands[parts[0].argument].value.span, message);
                self.fail(error.hint(format!(
                    "add `{whole}.{array} = …`, with cases or `buffer(n)`"
                )))
            }
            _ => Ok(Contents::Buffer(fields)),
        }
    }

    /// `None` if it leaves zeros.
    fn field_of_buffer(
        &mut self,
        linked: &Linked,
        part: &Destination,
        ty: Handle<naga::Type>,
        operand: Operand,
    ) -> Checked<Option<Field>> {
        let module = &linked.module;
        let span = operand.value.span;
        let what = format!("`{}`, a `{}`,", part.name, linked.spelled(ty));
        let runtime = runtime_array(module, ty);
        let mut path = part.path.clone();
        let filling = match (Described::of(&operand.value), &module.types[ty].inner) {
            (Some(Described::Buffer(length)), inner)
                if runtime.is_some() || matches!(inner, TypeInner::Array { .. }) =>
            {
                path.extend(runtime.into_iter().flat_map(|(rest, _)| rest));
                Filling::Zeros(length)
            }
            (Some(_), _) => {
                return self.error(span, format!("{what} cannot take a `{}`", operand.ty()));
            }
            (None, inner)
                if is_zero(&operand)
                    && !matches!(
                        inner,
                        TypeInner::Array {
                            size: ArraySize::Dynamic,
                            ..
                        }
                    ) =>
            {
                return Ok(None);
            }
            (None, &TypeInner::Array { base, .. })
                if !self.is_whole_array(linked, ty, &operand) =>
            {
                let element =
                    self.value_for(linked, base, operand, &format!("each element of {what}"))?;
                self.require_axes(&element, Axes::CASES, &what)?;
                Filling::Elements(element)
            }
            (None, _) => {
                let value = self.value_for(linked, ty, operand, &what)?;
                self.require_axes(&value, Axes::NONE, &what)?;
                Filling::Whole(value)
            }
        };
        Ok(Some(Field {
            name: part.name.clone(),
            path,
            filling,
        }))
    }

    fn is_whole_array(
        &mut self,
        linked: &Linked,
        ty: Handle<naga::Type>,
        operand: &Operand,
    ) -> bool {
        matches!(operand.ty(), Type::Array(..))
            && value::refusal(&linked.module, ty).is_none()
            && self.distance(operand, &trait_type(linked, ty)).is_some()
    }

    fn value_for(
        &mut self,
        linked: &Linked,
        ty: Handle<naga::Type>,
        operand: Operand,
        what: &str,
    ) -> Checked<Expr> {
        let span = operand.value.span;
        if let Some(refusal) = value::refusal(&linked.module, ty) {
            let error = Diagnostic::error(span, format!("{what} {refusal}"));
            return self
                .fail(error.hint(
                    "give its fields one by one, or zeros: `0`, or `buffer(n)` for an array",
                ));
        }
        let value = self.fit_to_shader(operand, &trait_type(linked, ty), what)?;
        Ok(self.wrapped(value).at(span))
    }

    /// `what` says what the binding is.
    fn texture_contents(
        &mut self,
        texture: DescribedTexture,
        view: TextureViewDimension,
        class: ImageClass,
        what: &str,
        span: Span,
    ) -> Checked<Contents> {
        let DescribedTexture {
            width,
            height,
            depth,
            texels,
            format,
        } = texture;
        if depth.is_some() != has_depth(view) {
            let (problem, form) = match depth {
                Some(_) => ("has no depth", "texture(width, height, texels)"),
                None => (
                    "needs a depth or a number of layers",
                    "texture(width, height, depth, texels)",
                ),
            };
            let error = Diagnostic::error(span, format!("{what}, so it {problem}"));
            return self.fail(error.hint(format!(
                "write `{form}`, with `buffer(n)` for n texels of zeros"
            )));
        }
        let usual = usual_format(class);
        let format = format.unwrap_or(usual);
        let is_declared = matches!(class, ImageClass::Storage { .. });
        if format.kind() != usual.kind()
            || format.is_depth() != usual.is_depth()
            || (is_declared && format != usual)
        {
            return self.error(
                span,
                format!("{what}, so its format cannot be \"{}\"", format.name),
            );
        }
        let texels = texels
            .map(|texels| self.texels(texels, class))
            .transpose()?;
        let size = [
            width,
            height,
            depth.unwrap_or_else(|| Expr::integer(1).at(span)),
        ];
        Ok(Contents::Texture {
            view,
            format,
            size,
            texels,
        })
    }

    fn texels(&mut self, texels: Expr, class: ImageClass) -> Checked<Filling> {
        if let Some(Described::Buffer(length)) = Described::of(&texels) {
            return Ok(Filling::Zeros(length));
        }
        let wanted = match texels.ty {
            Type::Vector(_, length) if !class.is_depth() => {
                Type::vector(texel_scalar(class), length.min(CHANNELS))
            }
            _ => texel_scalar(class),
        };
        self.require_axes(&texels, Axes::CASES, "a texture's texels")?;
        let span = texels.span;
        let texels = self.fit_to_shader(texels.into(), &wanted, "a texel of this texture")?;
        Ok(Filling::Elements(self.wrapped(texels).at(span)))
    }
}

fn usual_format(class: ImageClass) -> Format {
    let format = match class {
        ImageClass::Storage { format, .. } => Format::of_storage(format),
        ImageClass::Depth { .. } => Format::named("depth32float"),
        ImageClass::Sampled {
            kind: ScalarKind::Sint,
            ..
        } => Format::named("rgba32sint"),
        ImageClass::Sampled {
            kind: ScalarKind::Uint,
            ..
        } => Format::named("rgba32uint"),
        _ => Format::named("rgba32float"),
    };
    format.expect("a texture of any other format is an obstacle")
}
