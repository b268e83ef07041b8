//! Functions, and calls of them.

use naga::valid::FunctionInfo;
use naga::{Expression, Function, Handle, TypeInner};

use super::{Compiled, Compiler, Place, Scalars, Scope, Value};
use crate::emulate::program::{Instruction, Label, Site};

/// A function's code, and the registers through which it is called.
#[derive(Clone)]
pub struct Instance {
    pub start: Label,
    pub arguments: Vec<Value>,
    pub result: Scalars,
}

impl<'m> Compiler<'m> {
    /// With a `caller`, every operation in the function is reported at that call.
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
        let function = &self.source.module.functions[handle];
        let elementary = function.name.as_deref().and_then(self.source.elementary);
        let elementary = elementary.filter(|_| !self.site.is_inner);
        let outer = self.site;
        // An elementary function is compiled for each call, so that its errors have that call's place.
        let caller = match elementary {
            Some(_) => Some(Site {
                is_inner: true,
                ..outer
            }),
            None => self.scope.caller,
        };
        let instance = match self.instances.get(&(handle, caller)) {
            Some(instance) => instance.clone(),
            None => {
                self.site.is_inner = caller.is_some();
                let past = self.emit(Instruction::Jump(self.here()));
                let instance = self.instance(function, &self.source.info[handle], caller)?;
                self.land(past);
                self.instances.insert((handle, caller), instance.clone());
                instance
            }
        };
        if !outer.is_inner {
            self.site = outer;
        }
        let returned = self.invoke(&instance, &values)?;
        if let Some(op) = elementary {
            let operands = [0, instance.arguments.len() - 1].map(|index| match &values[index] {
                Value::Scalars(scalars) => scalars[0],
                Value::Pointer(_) => unreachable!("an elementary function takes floats"),
            });
            let site = self.site();
            self.emit(Instruction::Elementary {
                op,
                result: returned[0],
                operands,
                site,
            });
        }
        self.scope
            .values
            .extend(result.map(|result| (result, Value::Scalars(returned))));
        Ok(())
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
