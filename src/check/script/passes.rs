//! A shader with its bindings becomes an instruction, and what it gives becomes new inputs.

use std::sync::Arc;

use naga::{ArraySize, Handle, ImageClass, TypeInner};

use super::resources::bundle;
use super::{Root, SlotInfo};
use crate::check::shaders::{texel_scalar, trait_type};
use crate::check::{Checked, Checker};
use crate::diagnostic::Span;
use crate::ir::{
    Axes, Executor, Expr, ExprKind, Facts, Instruction, Pass, PassBinding, PassExtent, Reading,
    Slot, Type,
};
use crate::resource::CHANNELS;
use crate::shader::{Code, Linked, value};

/// A pass that is being given its outputs.
struct Outputs<'l> {
    linked: &'l Linked,
    from_law: bool,
    readings: Vec<Reading>,
    span: Span,
}

impl Checker<'_> {
    /// Gives a call's `result` or, if there is none, a struct of the bindings that can be written.
    pub(in crate::check) fn bind_pass(
        &mut self,
        name: String,
        code: Code,
        mut extent: PassExtent,
        bindings: Vec<PassBinding>,
        result: Option<Type>,
        span: Span,
    ) -> Checked<Expr> {
        let mut axes = Axes::NONE;
        if let PassExtent::Elements { arguments, guard } = &mut extent {
            axes = self
                .info(&arguments.iter().map(|(_, value)| value).collect::<Vec<_>>())
                .axes;
            *guard = self.guard_over(axes).filter(|_| result.is_some());
        }
        let first = self.script.slots.next_idx();
        let facts = Facts {
            functions: code.linked().functions.iter().copied().collect(),
            calls_shader: true,
            ..Facts::default()
        };
        let executor = self.executor();
        let mut pass = Pass {
            name: name.into(),
            code,
            facts,
            executor,
            extent,
            bindings,
            readings: Vec::new(),
            slots: first..first,
            span,
        };
        let reaches_law = self.script.law.is_some_and(|law| pass.facts.reaches(law));
        let given = pass.expressions();
        let from_law = executor == Executor::Adapter && (reaches_law || self.info(&given).from_law);
        let value = match result {
            Some(ty) => Expr::new(
                ExprKind::Input(self.new_slot(SlotInfo { axes, from_law })),
                ty,
                span,
            ),
            None => {
                let mut outputs = Outputs {
                    linked: pass.code.linked(),
                    from_law,
                    readings: Vec::new(),
                    span,
                };
                let fields = self.written(&pass.bindings, &mut outputs)?;
                pass.readings = outputs.readings;
                bundle(format!("dispatch({})", pass.name).into(), fields, span)
            }
        };
        pass.slots.end = self.script.slots.next_idx();
        if executor == Executor::Adapter && (reaches_law || self.script.law.is_none()) {
            let slots = (first.index()..pass.slots.end.index()).map(Slot::new);
            self.script
                .roots
                .extend(slots.map(|slot| (slot, Root::CALL)));
        }
        self.script
            .instructions
            .push(Instruction::Pass(Box::new(pass)));
        Ok(value)
    }

    fn written(
        &mut self,
        bindings: &[PassBinding],
        outputs: &mut Outputs,
    ) -> Checked<Vec<(Arc<str>, Expr)>> {
        let linked = outputs.linked;
        let mut fields: Vec<(Arc<str>, Expr)> = Vec::new();
        for (index, binding) in bindings.iter().enumerate() {
            if binding.target.is_writable(linked)
                && fields.iter().all(|(name, _)| *name != binding.name)
            {
                let (ty, _) = binding.target.declared(linked);
                fields.push((
                    binding.name.clone(),
                    self.read_back(index, &[], ty, outputs)?,
                ));
            }
        }
        Ok(fields)
    }

    /// A binding's own array is cases, as is a member's that is too long to be one value.
    fn read_back(
        &mut self,
        binding: usize,
        path: &[u32],
        ty: Handle<naga::Type>,
        outputs: &mut Outputs,
    ) -> Checked<Expr> {
        let linked = outputs.linked;
        let is_value = value::refusal(&linked.module, ty).is_none();
        let (element, axes) = match linked.module.types[ty].inner {
            TypeInner::Image {
                class: class @ ImageClass::Storage { .. },
                ..
            } => (Type::vector(texel_scalar(class), CHANNELS), Axes::CASES),
            TypeInner::Array { base, size, .. }
                if path.is_empty() || !is_value || size == ArraySize::Dynamic =>
            {
                if let Some(refusal) = value::refusal(&linked.module, base) {
                    return self.error(
                        outputs.span,
                        format!("an element of a buffer that this writes {refusal}"),
                    );
                }
                (trait_type(linked, base), Axes::CASES)
            }
            TypeInner::Struct { ref members, .. } if !is_value => {
                let fields = self.each(members.iter().zip(0..), |checker, (member, index)| {
                    let name = member.name.as_deref().expect("a member has a name");
                    Ok((
                        name.into(),
                        checker.read_back(
                            binding,
                            &[path, &[index]].concat(),
                            member.ty,
                            outputs,
                        )?,
                    ))
                })?;
                let name = linked.struct_name(ty).unwrap_or("buffer");
                return Ok(bundle(name.into(), fields, outputs.span));
            }
            _ => (trait_type(linked, ty), Axes::NONE),
        };
        outputs.readings.push(Reading {
            binding,
            path: path.to_vec(),
            has_cases: axes.cases,
        });
        let slot = self.new_slot(SlotInfo {
            axes,
            from_law: outputs.from_law,
        });
        Ok(Expr::new(ExprKind::Input(slot), element, outputs.span))
    }
}
