//! naga's IR to instructions on scalars.

mod call;
mod expressions;
mod functions;
mod geometry;
mod images;
mod math;
mod packing;
mod statements;
mod types;

use std::collections::HashMap;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    AddressSpace, Arena, Binding, BuiltIn, Expression, Handle, Module, StorageAccess, TypeInner,
};

use super::operation::{Blend, FloatOp, IntegerOp, Op, Precision, Sign};
use super::program::{
    Instruction, Label, Pointer, PointerRegister, Program, Region, Register, Site, SiteId, Space,
};
use crate::diagnostic::Span;
use crate::shader::{Call, Linked};
pub use call::compile_call;
use functions::Instance;

/// An invocation's variables and intermediate values, in scalars.
const MOST_REGISTERS: usize = 1 << 22;

/// What the host cannot run, as the end of "the interpreter does not have …".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unsupported(pub &'static str);

type Compiled<T> = Result<T, Unsupported>;

/// A validated module with no override.
#[derive(Clone, Copy)]
pub struct Source<'m> {
    pub module: &'m Module,
    pub info: &'m ModuleInfo,
    pub author: &'m dyn Author,
}

impl<'m> Source<'m> {
    pub fn of(linked: &'m Linked) -> Self {
        Self {
            module: &linked.module,
            info: &linked.info,
            author: linked,
        }
    }
}

/// Knows where a module came from.
pub trait Author {
    /// Where the user wrote something.
    fn place(&self, span: naga::Span) -> Option<Span>;

    fn role(&self, _function: &str) -> Role<'_> {
        Role::Written
    }
}

impl Author for Linked {
    fn place(&self, span: naga::Span) -> Option<Span> {
        Linked::place(self, span)
    }
}

/// What a function of a module is.
#[derive(Clone, Copy)]
pub enum Role<'a> {
    Written,
    /// No user wrote it, so what happens in it is reported at its call.
    Helper,
    /// Likewise, and it is one of Trait's elementary functions.
    Elementary(FloatOp),
    /// It is empty, and stands for this call.
    Shader(&'a Call),
}

/// A value's scalars, which need not lie together. Taking values apart and putting them together then costs nothing.
type Scalars = Vec<Register>;

#[derive(Clone, Debug)]
enum Value {
    Scalars(Scalars),
    Pointer(Place),
}

#[derive(Clone, Copy, Debug)]
enum Place {
    /// Known before the code runs.
    Fixed(Pointer),
    Held(PointerRegister),
}

impl Place {
    fn own(first: Register) -> Self {
        Self::Fixed(Pointer {
            offset: first.raw(),
            ..Pointer::default()
        })
    }

    fn shared(region: Region) -> Self {
        Self::Fixed(Pointer {
            region: Some(region),
            ..Pointer::default()
        })
    }
}

/// The function that is being compiled, or the module's own expressions.
struct Scope<'m> {
    expressions: &'m Arena<Expression>,
    function: Option<&'m FunctionInfo>,
    values: HashMap<Handle<Expression>, Value>,
    arguments: Vec<Value>,
    locals: Vec<Register>,
    result: Scalars,
    /// The jumps out of each loop and `switch` around, innermost last.
    exits: Vec<statements::Exits>,
    /// The call that stands for every place in this function, which no one wrote.
    caller: Option<Site>,
}

impl<'m> Scope<'m> {
    fn new(expressions: &'m Arena<Expression>, function: Option<&'m FunctionInfo>) -> Self {
        Self {
            expressions,
            function,
            values: HashMap::new(),
            arguments: Vec::new(),
            locals: Vec::new(),
            result: Vec::new(),
            exits: Vec::new(),
            caller: None,
        }
    }
}

struct Compiler<'m> {
    source: Source<'m>,
    program: Program,
    scope: Scope<'m>,
    /// The site of the next operation.
    site: Site,
    constants: HashMap<u64, Register>,
    /// Whether each register keeps its first value.
    is_constant: Vec<bool>,
    /// The variables that each invocation has its own of.
    privates: HashMap<Handle<naga::GlobalVariable>, Register>,
    instances: HashMap<(Handle<naga::Function>, Option<Site>), Instance>,
}

/// Compiles a compute entry point, for [`super::Machine::dispatch`].
pub fn compile_entry_point(source: Source, index: usize) -> Compiled<Program> {
    let entry = &source.module.entry_points[index];
    let info = source.info.get_entry_point(index);
    let mut compiler = Compiler::new(source, info)?;
    compiler.program.start = Some(compiler.here());
    compiler.initialise_privates(info)?;
    let instance = compiler.instance(&entry.function, info, None)?;
    for (argument, value) in entry.function.arguments.iter().zip(&instance.arguments) {
        if let Value::Scalars(scalars) = value {
            compiler.built_ins(argument.ty, argument.binding.as_ref(), scalars)?;
        }
    }
    compiler.program.workgroup_size = entry.workgroup_size;
    compiler.emit(Instruction::Jump(instance.start));
    Ok(compiler.program)
}

impl<'m> Compiler<'m> {
    fn new(source: Source<'m>, root: &FunctionInfo) -> Compiled<Self> {
        let mut compiler = Self {
            source,
            program: Program::default(),
            scope: Scope::new(&source.module.global_expressions, None),
            site: Site {
                span: None,
                step: 0,
                is_inner: false,
            },
            constants: HashMap::new(),
            is_constant: Vec::new(),
            privates: HashMap::new(),
            instances: HashMap::new(),
        };
        for (handle, variable) in source.module.global_variables.iter() {
            let is_stored_to = |access: StorageAccess| {
                access.intersects(StorageAccess::STORE | StorageAccess::ATOMIC)
            };
            let space = match (variable.space, &source.module.types[variable.ty].inner) {
                _ if root[handle].is_empty() => Space::Constant,
                (AddressSpace::WorkGroup, _) => Space::Workgroup(compiler.width(variable.ty)?),
                (AddressSpace::Storage { access }, _) if is_stored_to(access) => Space::Storage,
                (
                    _,
                    TypeInner::Image {
                        class: naga::ImageClass::Storage { .. },
                        ..
                    },
                ) => Space::StorageTexture,
                (_, TypeInner::BindingArray { .. }) => return Err(Unsupported("binding arrays")),
                _ => Space::Constant,
            };
            compiler.program.regions.push(space);
        }
        compiler.program.globals = compiler.program.regions.len();
        Ok(compiler)
    }

    fn make_private(&mut self, variable: Handle<naga::GlobalVariable>) -> Compiled<()> {
        let width = self.width(self.source.module.global_variables[variable].ty)?;
        let first = self.allocate(width)?;
        self.privates.insert(variable, first);
        Ok(())
    }

    /// Makes the private variables, and gives those that the root reaches their first values.
    fn initialise_privates(&mut self, root: &FunctionInfo) -> Compiled<()> {
        for (handle, variable) in self.source.module.global_variables.iter() {
            if variable.space != AddressSpace::Private {
                continue;
            }
            self.make_private(handle)?;
            if !root[handle].is_empty() {
                self.initialise(self.privates[&handle], variable.ty, variable.init)?;
            }
        }
        Ok(())
    }

    fn initialise(
        &mut self,
        to: Register,
        ty: Handle<naga::Type>,
        value: Option<Handle<Expression>>,
    ) -> Compiled<()> {
        match value {
            Some(value) => {
                let scalars = self.scalars(value)?;
                self.copy(to, &scalars);
            }
            None => {
                _ = self.emit(Instruction::Clear {
                    to,
                    count: self.width(ty)?,
                })
            }
        }
        Ok(())
    }

    fn built_ins(
        &mut self,
        ty: Handle<naga::Type>,
        binding: Option<&Binding>,
        scalars: &[Register],
    ) -> Compiled<()> {
        use BuiltIn::*;
        match (binding, &self.source.module.types[ty].inner) {
            (
                Some(&Binding::BuiltIn(
                    built_in @ (GlobalInvocationId | LocalInvocationId | LocalInvocationIndex
                    | WorkGroupId | WorkGroupSize | NumWorkGroups),
                )),
                _,
            ) => self.program.built_ins.push((built_in, scalars[0])),
            (None, TypeInner::Struct { members, .. }) => {
                let mut rest = scalars;
                for member in members {
                    self.built_ins(member.ty, member.binding.as_ref(), rest)?;
                    rest = &rest[self.width(member.ty)? as usize..];
                }
            }
            _ => return Err(Unsupported("subgroups")),
        }
        Ok(())
    }

    fn here(&self) -> Label {
        self.program.code.next_idx()
    }

    fn emit(&mut self, instruction: Instruction) -> Label {
        self.program.code.push(instruction)
    }

    /// Points a jump at the next instruction.
    fn land(&mut self, jump: Label) {
        let here = self.here();
        match &mut self.program.code[jump] {
            Instruction::Jump(to) | Instruction::JumpUnless { to, .. } => *to = here,
            _ => unreachable!("only a jump lands"),
        }
    }

    /// Makes what follows part of the expression or statement at this span.
    fn at(&mut self, span: naga::Span) {
        let span = self.source.author.place(span);
        self.site = match self.scope.caller {
            // The steps go on counting, since they all share the call's span.
            Some(_) => self.site,
            None => Site {
                span,
                step: 0,
                is_inner: false,
            },
        };
    }

    fn site(&mut self) -> SiteId {
        let site = self.program.sites.push(self.site);
        self.site.step += 1;
        site
    }

    fn register(&mut self) -> Register {
        self.is_constant.push(false);
        self.program.registers.push(0.0)
    }

    fn allocate(&mut self, count: u32) -> Compiled<Register> {
        let first = self.program.registers.next_idx();
        let end = first.index() + count as usize;
        if end > MOST_REGISTERS {
            return Err(Unsupported(
                "room for more than 2^22 numbers in one invocation",
            ));
        }
        self.program.registers.resize(end, 0.0);
        self.is_constant.resize(end, false);
        Ok(first)
    }

    fn fresh(&mut self, count: u32) -> Compiled<Scalars> {
        let first = self.allocate(count)?;
        Ok((0..count as usize).map(|index| first + index).collect())
    }

    fn constant(&mut self, number: f64) -> Register {
        *self.constants.entry(number.to_bits()).or_insert_with(|| {
            self.is_constant.push(true);
            self.program.registers.push(number)
        })
    }

    fn copy(&mut self, mut to: Register, scalars: &[Register]) {
        for run in scalars.chunk_by(|a, b| *a + 1 == *b) {
            self.emit(match *run {
                [from] => Instruction::Move { to, from },
                _ => Instruction::Copy {
                    to,
                    from: run[0],
                    count: run.len() as u32,
                },
            });
            to += run.len();
        }
    }

    /// The first of a run of registers that holds these scalars.
    fn together(&mut self, scalars: &[Register]) -> Compiled<Register> {
        if scalars.windows(2).all(|pair| pair[0] + 1 == pair[1]) {
            return Ok(scalars[0]);
        }
        let first = self.allocate(scalars.len() as u32)?;
        if scalars
            .iter()
            .all(|scalar| self.is_constant[scalar.index()])
        {
            for (index, scalar) in scalars.iter().enumerate() {
                self.program.registers[first + index] = self.program.registers[*scalar];
            }
        } else {
            self.copy(first, scalars);
        }
        Ok(first)
    }

    fn held(&mut self, place: Place) -> PointerRegister {
        match place {
            Place::Fixed(pointer) => self.program.pointers.push(pointer),
            Place::Held(register) => register,
        }
    }

    fn pointer_register(&mut self) -> PointerRegister {
        self.program.pointers.push(Pointer::default())
    }

    fn apply(&mut self, op: Op, a: Register, b: Register) -> Register {
        let op = match op {
            Op::Float(FloatOp::Multiply, precision) if a == b => {
                Op::Float(FloatOp::Square, precision)
            }
            _ => op,
        };
        let to = self.register();
        let site = self.site();
        self.emit(Instruction::Apply { op, to, a, b, site });
        to
    }

    fn float(&mut self, op: FloatOp, precision: Precision, a: Register, b: Register) -> Register {
        self.apply(Op::Float(op, precision), a, b)
    }

    fn unsigned(&mut self, op: IntegerOp, a: Register, b: Register) -> Register {
        self.apply(Op::Integer(op, Sign::Unsigned), a, b)
    }

    fn blend(&mut self, blend: Blend, precision: Precision, given: &[Register]) -> Register {
        let to = self.register();
        let site = self.site();
        let operands = std::array::from_fn(|index| given[index % given.len()]);
        self.emit(Instruction::Blend {
            blend,
            precision,
            to,
            operands,
            site,
        });
        to
    }

    fn select(&mut self, condition: Register, accept: Register, reject: Register) -> Register {
        let to = self.register();
        self.emit(Instruction::Select {
            to,
            condition,
            accept,
            reject,
        });
        to
    }

    /// Works component by component, and repeats a scalar to fit a vector.
    fn each<const N: usize>(
        &mut self,
        operands: [&[Register]; N],
        mut work: impl FnMut(&mut Self, [Register; N]) -> Register,
    ) -> Scalars {
        let length = operands
            .iter()
            .map(|operand| operand.len())
            .fold(1, usize::max);
        let component = |index: usize| operands.map(|operand| operand[index % operand.len()]);
        (0..length)
            .map(|index| work(self, component(index)))
            .collect()
    }

    fn zip(&mut self, op: Op, a: &[Register], b: &[Register]) -> Scalars {
        self.each([a, b], |compiler, [a, b]| compiler.apply(op, a, b))
    }
}
