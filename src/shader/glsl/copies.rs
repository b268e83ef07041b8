//! GLSL copies an `inout` argument in and out, where naga passes a pointer to the variable itself.
//!
//! That differs if the callee reaches the variable another way, and WGSL has no pointer to a vector's component.

use naga::{
    Arena, Block, Expression, Function, Handle, LocalVariable, Module, Range, Span, Statement,
    Type, TypeInner,
};

/// For each function, what each of its parameters points to.
type Pointees = Vec<Vec<Option<Handle<Type>>>>;

pub fn copy_arguments(module: &mut Module) {
    let pointee = |argument: &naga::FunctionArgument| match module.types[argument.ty].inner {
        TypeInner::Pointer { base, .. } => Some(base),
        _ => None,
    };
    let of_function =
        |(_, function): (_, &Function)| function.arguments.iter().map(pointee).collect();
    let pointees: Pointees = module.functions.iter().map(of_function).collect();
    for (_, function) in module.functions.iter_mut() {
        let mut copier = Copier {
            pointees: &pointees,
            locals: &mut function.local_variables,
            expressions: &mut function.expressions,
        };
        copier.block(&mut function.body);
    }
}

struct Copier<'f> {
    pointees: &'f Pointees,
    locals: &'f mut Arena<LocalVariable>,
    expressions: &'f mut Arena<Expression>,
}

impl Copier<'_> {
    fn block(&mut self, block: &mut Block) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            let mut copies = Vec::new();
            match &mut statement {
                Statement::Block(inner) => self.block(inner),
                Statement::If { accept, reject, .. } => {
                    self.block(accept);
                    self.block(reject);
                }
                Statement::Switch { cases, .. } => {
                    cases.iter_mut().for_each(|case| self.block(&mut case.body));
                }
                Statement::Loop {
                    body, continuing, ..
                } => {
                    self.block(body);
                    self.block(continuing);
                }
                Statement::Call {
                    function,
                    arguments,
                    ..
                } => {
                    for (argument, pointee) in
                        arguments.iter_mut().zip(&self.pointees[function.index()])
                    {
                        if let Some(ty) = *pointee {
                            let copy = self.local(ty, span);
                            self.copy(*argument, copy, block, span);
                            copies.push((copy, std::mem::replace(argument, copy)));
                        }
                    }
                }
                _ => {}
            }
            block.push(statement, span);
            for (copy, original) in copies {
                self.copy(copy, original, block, span);
            }
        }
    }

    fn local(&mut self, ty: Handle<Type>, span: Span) -> Handle<Expression> {
        let variable = LocalVariable {
            name: Some("copy".into()),
            ty,
            init: None,
        };
        let variable = self.locals.append(variable, span);
        self.expressions
            .append(Expression::LocalVariable(variable), span)
    }

    fn copy(
        &mut self,
        from: Handle<Expression>,
        to: Handle<Expression>,
        block: &mut Block,
        span: Span,
    ) {
        let value = self
            .expressions
            .append(Expression::Load { pointer: from }, span);
        block.push(Statement::Emit(Range::new_from_bounds(value, value)), span);
        block.push(Statement::Store { pointer: to, value }, span);
    }
}
