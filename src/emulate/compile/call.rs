//! A call of a shader's function: a program of its own, or part of a kernel's.

use naga::valid::FunctionInfo;
use naga::{Function, Handle, Type};

use super::{Compiled, Compiler, Place, Scalars, Scope, Source, Value};
use crate::emulate::program::{Access, Instruction, Program, Region, Register, Space};
use crate::resource::{field, row_order};
use crate::shader::{Call, Class, GlobalHandle, Linked, Passing, Root};

fn root(linked: &Linked) -> (&Function, &FunctionInfo) {
    match linked.root {
        Root::Function(handle) => (&linked.module.functions[handle], &linked.info[handle]),
        Root::EntryPoint(index) => (
            &linked.module.entry_points[index].function,
            linked.info.get_entry_point(index),
        ),
        _ => unreachable!("only a function is called"),
    }
}

/// For [`crate::emulate::Machine::call`], which takes and gives the scalars that [`Call`] describes.
pub fn compile_call(call: &Call) -> Compiled<Program> {
    let linked = &*call.linked;
    let mut compiler = Compiler::new(Source::of(linked), root(linked).1)?;
    let regions = &mut compiler.program.regions;
    let resources: Vec<Region> = linked
        .parameters
        .iter()
        .map(|_| regions.push(Space::Storage))
        .collect();
    let widths = [call.inputs(), call.outputs()].map(|scalars| scalars.len() as u32);
    let [arguments, results] = widths.map(|width| Place::shared(regions.push(Space::Call(width))));
    compiler.program.start = Some(compiler.here());
    let inputs = if widths[0] > 0 {
        compiler.load(arguments, widths[0], Access::Read)?
    } else {
        Vec::new()
    };
    let outputs = compiler.called(call, &inputs, &resources)?;
    if !outputs.is_empty() {
        compiler.store(results, &outputs, Access::Write)?;
    }
    compiler.emit(Instruction::Return);
    Ok(compiler.program)
}

impl<'m> Compiler<'m> {
    /// Compiles a call that reaches no binding, from a module of its own, in the midst of this one's code.
    pub(super) fn embedded(&mut self, call: &'m Call, inputs: &[Register]) -> Compiled<Scalars> {
        let source = Source::of(&call.linked);
        let outer_source = std::mem::replace(&mut self.source, source);
        let outer_scope = std::mem::replace(
            &mut self.scope,
            Scope::new(&source.module.global_expressions, None),
        );
        let outer_privates = std::mem::take(&mut self.privates);
        let outer_instances = std::mem::take(&mut self.instances);
        let outputs = self.called(call, inputs, &[]);
        self.source = outer_source;
        self.scope = outer_scope;
        self.privates = outer_privates;
        self.instances = outer_instances;
        outputs
    }

    /// `resources` has a region for each parameter, if any takes one.
    fn called(
        &mut self,
        call: &'m Call,
        mut inputs: &[Register],
        resources: &[Region],
    ) -> Compiled<Scalars> {
        let linked = &*call.linked;
        let (function, info) = root(linked);
        // A uniform may differ from case to case, so each invocation has its own.
        for global in &linked.globals {
            if let (Class::Uniform, GlobalHandle::Variable(handle)) = (global.class, global.handle)
            {
                self.make_private(handle)?;
            }
        }
        self.initialise_privates(info)?;
        let instance = self.instance(function, info, None)?;
        let mut arguments = Vec::new();
        let mut passed_out = Vec::new();
        for (index, parameter) in linked.parameters.iter().enumerate() {
            let scalars = match parameter.passing {
                Passing::Resource => {
                    arguments.push(Value::Pointer(Place::shared(resources[index])));
                    continue;
                }
                Passing::Out => vec![self.constant(0.0); self.width(parameter.ty)? as usize],
                Passing::Value | Passing::InOut => self.taken(&mut inputs, parameter.ty),
            };
            if parameter.passing == Passing::Value {
                arguments.push(Value::Scalars(scalars));
            } else {
                let pointee = self.fresh(scalars.len() as u32)?;
                self.copy(pointee[0], &scalars);
                arguments.push(Value::Pointer(Place::own(pointee[0])));
                passed_out.push(pointee);
            }
        }
        for setting in &call.settings {
            let whole = linked.module.global_variables[setting.variable].ty;
            let (start, _) = field(&linked.module, whole, &setting.path);
            let scalars = self.taken(&mut inputs, setting.ty);
            self.copy(self.privates[&setting.variable] + start, &scalars);
        }
        let returned = self.invoke(&instance, &arguments)?;
        let given = function
            .result
            .as_ref()
            .map(|_| returned)
            .into_iter()
            .chain(passed_out);
        let by_rows = |(scalars, ty): (Scalars, Handle<Type>)| {
            row_order(&linked.module, ty)
                .into_iter()
                .map(move |(index, _)| scalars[index])
        };
        Ok(given.zip(linked.outputs()).flat_map(by_rows).collect())
    }

    /// Takes the next value from scalars in which a matrix lies by rows. One for an `f16` is rounded again.
    fn taken(&mut self, inputs: &mut &[Register], ty: Handle<Type>) -> Scalars {
        let order = row_order(self.source.module, ty);
        let (by_rows, rest) = inputs.split_at(order.len());
        *inputs = rest;
        let mut scalars = by_rows.to_vec();
        for (register, (index, scalar)) in by_rows.iter().zip(order) {
            scalars[index] = if scalar == naga::Scalar::F16 {
                self.quantized(&[*register])[0]
            } else {
                *register
            };
        }
        scalars
    }
}
