//! A call of a shader's function, as a program that takes its arguments from one region and leaves its results in another.

use naga::{Handle, Type};

use super::{Compiled, Compiler, Place, Source, Value};
use crate::emulate::program::{Access, Instruction, Program, Region, Register, Space};
use crate::resource::row_order;
use crate::shader::{Call, Class, GlobalHandle, Passing, Root};

/// For [`crate::emulate::Machine::call`], which takes and gives the scalars that [`Call`] describes.
pub fn compile_call(call: &Call) -> Compiled<Program> {
    let linked = &*call.linked;
    let place = |span| linked.place(span);
    let source = Source::of(linked, &place);
    let (function, info) = match linked.root {
        Root::Function(handle) => (&linked.module.functions[handle], &linked.info[handle]),
        Root::EntryPoint(index) => (
            &linked.module.entry_points[index].function,
            linked.info.get_entry_point(index),
        ),
        _ => unreachable!("only a function is called"),
    };
    let mut compiler = Compiler::new(source, info)?;
    // A uniform may differ from case to case, so each invocation has its own.
    for global in &linked.globals {
        if let (Class::Uniform, GlobalHandle::Variable(handle)) = (global.class, global.handle) {
            compiler.make_private(handle)?;
        }
    }
    let instance = compiler.instance(function, info, None)?;
    compiler.begin(info)?;
    let regions = &mut compiler.program.regions;
    let resources: Vec<Region> = linked
        .parameters
        .iter()
        .map(|_| regions.push(Space::Storage))
        .collect();
    let mut inputs = Stream::new(regions.push(Space::Call(0)));
    let mut outputs = Stream::new(regions.push(Space::Call(0)));

    let mut arguments = Vec::new();
    let mut given = Vec::new();
    for (parameter, resource) in linked.parameters.iter().zip(resources) {
        let scalars = match parameter.passing {
            Passing::Resource => {
                arguments.push(Value::Pointer(Place::shared(resource)));
                continue;
            }
            Passing::Out => vec![compiler.constant(0.0); compiler.width(parameter.ty)? as usize],
            Passing::Value | Passing::InOut => inputs.read(&mut compiler, parameter.ty)?,
        };
        if parameter.passing == Passing::Value {
            arguments.push(Value::Scalars(scalars));
        } else {
            let pointee = compiler.fresh(scalars.len() as u32)?;
            compiler.copy(pointee[0], &scalars);
            arguments.push(Value::Pointer(Place::own(pointee[0])));
            given.push((parameter.ty, pointee));
        }
    }
    for setting in &call.settings {
        let whole = linked.module.global_variables[setting.variable].ty;
        let (start, _) = crate::resource::field(&linked.module, whole, &setting.path);
        let scalars = inputs.read(&mut compiler, setting.ty)?;
        compiler.copy(compiler.privates[&setting.variable] + start, &scalars);
    }
    let returned = compiler.invoke(&instance, &arguments)?;
    let result = function.result.as_ref().map(|result| (result.ty, returned));
    for (ty, scalars) in result.into_iter().chain(given) {
        outputs.write(&mut compiler, ty, &scalars)?;
    }
    compiler.emit(Instruction::Return);
    for stream in [inputs, outputs] {
        compiler.program.regions[stream.region] = Space::Call(stream.length);
    }
    Ok(compiler.program)
}

/// Values end to end in a region, with matrices by rows.
struct Stream {
    region: Region,
    length: u32,
}

impl Stream {
    fn new(region: Region) -> Self {
        Self { region, length: 0 }
    }

    fn next(&mut self, compiler: &mut Compiler, count: usize) -> Place {
        let place = compiler.offset(Place::shared(self.region), self.length);
        self.length += count as u32;
        place
    }

    fn read(&mut self, compiler: &mut Compiler, ty: Handle<Type>) -> Compiled<Vec<Register>> {
        let order = row_order(compiler.source.module, ty);
        let place = self.next(compiler, order.len());
        let by_rows = compiler.load(place, order.len() as u32, Access::Read)?;
        let mut scalars = by_rows.clone();
        for (register, (index, scalar)) in by_rows.into_iter().zip(order) {
            scalars[index] = compiler.narrowed(register, scalar);
        }
        Ok(scalars)
    }

    fn write(
        &mut self,
        compiler: &mut Compiler,
        ty: Handle<Type>,
        scalars: &[Register],
    ) -> Compiled<()> {
        let order = row_order(compiler.source.module, ty);
        let by_rows: Vec<Register> = order.iter().map(|(index, _)| scalars[*index]).collect();
        let place = self.next(compiler, order.len());
        compiler.store(place, &by_rows, Access::Write)
    }
}

impl Compiler<'_> {
    /// An argument arrives as a binary32, and is rounded again for an `f16`.
    fn narrowed(&mut self, register: Register, scalar: naga::Scalar) -> Register {
        if scalar == naga::Scalar::F16 {
            self.quantized(&[register])[0]
        } else {
            register
        }
    }
}
