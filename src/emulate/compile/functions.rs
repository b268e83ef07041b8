//! Functions, and calls of them.

use naga::valid::FunctionInfo;
use naga::{Expression, Function, Handle, TypeInner};

use super::{Compiled, Compiler, Place, Role, Scalars, Scope, Value};
use crate::emulate::program::{Instruction, Label, Site};

/// A function's code, and the registers through which it is called.
#[derive(Clone)]
pub struct Instance {
    pub start: Label,
    pub arguments: Vec<Value>,
    pub result: Scalars,
}

impl<'m> Compiler<'m> {
    /// Compiles a function where it stands, with a jump around it. With a `caller`, every operation in the function is reported at that call.
    pub(super) fn instance(
        &mut self,
        function: &'m Function,
        info: &'m FunctionInfo,
        caller: Option<Site>,
    ) -> Compiled<Instance> {
        let mut scope = Scope::new(&function.expressions, Some(info));
        scope.caller = caller;
        for argument in &function.arguments {
            scope
                .arguments
                .push(match self.source.module.types[argument.ty].inner {
                    TypeInner::Pointer { .. }
                    | TypeInner::ValuePointer { .. }
                    | TypeInner::Image { .. }
                    | TypeInner::Sampler { .. } => {
                        Value::Pointer(Place::Held(self.pointer_register()))
                    }
                    _ => Value::Scalars(self.fresh(self.width(argument.ty)?)?),
                });
        }
        if let Some(result) = &function.result {
            scope.result = self.fresh(self.width(result.ty)?)?;
        }
        let past = self.emit(Instruction::Jump(self.here()));
        let instance = Instance {
            start: self.here(),
            arguments: scope.arguments.clone(),
            result: scope.result.clone(),
        };
        let outer = std::mem::replace(&mut self.scope, scope);
        for (_, local) in function.local_variables.iter() {
            let first = self.allocate(self.width(local.ty)?)?;
            self.scope.locals.push(first);
            self.initialise(first, local.ty, local.init)?;
        }
        self.block(&function.body)?;
        self.emit(Instruction::Return);
        self.land(past);
        self.scope = outer;
        Ok(instance)
    }

    pub(super) fn call(
        &mut self,
        handle: Handle<Function>,
        arguments: &[Handle<Expression>],
        result: Option<Handle<Expression>>,
    ) -> Compiled<()> {
        let values = arguments.iter().map(|argument| self.value(*argument));
        let values = values.collect::<Compiled<Vec<Value>>>()?;
        let name = self.source.module.functions[handle].name.as_deref();
        let scalars = || -> Scalars {
            let each = values.iter().filter_map(|value| {
                if let Value::Scalars(scalars) = value {
                    Some(scalars)
                } else {
                    None
                }
            });
            each.flatten().copied().collect()
        };
        let site = self.site;
        let returned = match name.map_or(Role::Written, |name| self.source.author.role(name)) {
            Role::Shader(call) => self.embedded(call, &scalars())?,
            Role::Written => self.call_from(None, handle, &values)?,
            Role::Elementary(op) if !site.is_inner => {
                self.site.is_inner = true;
                let returned = self.call_from(Some(self.site), handle, &values)?;
                self.site = site;
                let operands = scalars();
                let operands = [operands[0], operands[operands.len() - 1]];
                let site = self.site();
                self.emit(Instruction::Elementary {
                    op,
                    result: returned[0],
                    operands,
                    site,
                });
                returned
            }
            // Where there is no place to report, one copy serves every call.
            Role::Helper if site.span.is_none() && !site.is_inner => {
                self.call_from(None, handle, &values)?
            }
            Role::Helper | Role::Elementary(_) => self.call_from(Some(site), handle, &values)?,
        };
        self.scope
            .values
            .extend(result.map(|result| (result, Value::Scalars(returned))));
        Ok(())
    }

    fn call_from(
        &mut self,
        caller: Option<Site>,
        handle: Handle<Function>,
        arguments: &[Value],
    ) -> Compiled<Scalars> {
        let instance = match self.instances.get(&(handle, caller)) {
            Some(instance) => instance.clone(),
            None => self.instance(
                &self.source.module.functions[handle],
                &self.source.info[handle],
                caller,
            )?,
        };
        self.instances.insert((handle, caller), instance.clone());
        self.invoke(&instance, arguments)
    }

    /// Gives a copy of the result, which a later call leaves alone.
    pub(super) fn invoke(&mut self, instance: &Instance, arguments: &[Value]) -> Compiled<Scalars> {
        for (parameter, argument) in instance.arguments.iter().zip(arguments) {
            match (parameter, argument) {
                (Value::Scalars(to), Value::Scalars(from)) => self.copy(to[0], from),
                (&Value::Pointer(Place::Held(to)), &Value::Pointer(from)) => {
                    let from = self.held(from);
                    self.emit(Instruction::Offset { to, from, by: 0 });
                }
                _ => unreachable!("a validated call fits its function"),
            }
        }
        self.emit(Instruction::Call(instance.start));
        let returned = self.fresh(instance.result.len() as u32)?;
        if let Some(first) = returned.first() {
            self.copy(*first, &instance.result);
        }
        Ok(returned)
    }
}
