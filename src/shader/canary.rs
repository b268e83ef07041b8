//! Some drivers end every loop once an invocation has used up a budget of iterations, and say nothing. A last loop of two
//! turns shows whether that has happened. It is added to naga's IR, because WGSL written from that loses explicit layouts.

use naga::{
    AddressSpace, BinaryOperator, Block, Expression, Function, GlobalVariable, Handle, Literal,
    LocalVariable, Module, Range, Scalar, Span, Statement, StorageAccess, Type, TypeInner,
};

const NOWHERE: Span = Span::UNDEFINED;

/// Makes the module's entry point do its work and then this:
///
/// ```wgsl
/// var turns = 0u;
/// loop { turns = 2u * turns + 1u; continuing { break if turns > two; } }
/// if (turns != 3u) { cut = 1u; }
/// ```
///
/// Gives the variables `two` and `cut`, which have no binding yet.
pub fn add(module: &mut Module) -> [Handle<GlobalVariable>; 2] {
    let ty = module.types.insert(
        Type {
            name: None,
            inner: TypeInner::Scalar(Scalar::U32),
        },
        NOWHERE,
    );
    let writable = AddressSpace::Storage {
        access: StorageAccess::LOAD | StorageAccess::STORE,
    };
    let variables = [AddressSpace::Uniform, writable].map(|space| {
        let variable = GlobalVariable {
            name: None,
            space,
            binding: None,
            ty,
            init: None,
            memory_decorations: naga::MemoryDecorations::empty(),
        };
        module.global_variables.append(variable, NOWHERE)
    });
    let mut entry = calling_entry_point(module);
    let turns = entry.local_variables.append(
        LocalVariable {
            name: None,
            ty,
            init: None,
        },
        NOWHERE,
    );
    let mut given = |expression| entry.expressions.append(expression, NOWHERE);
    let [two, cut] = variables.map(|variable| given(Expression::GlobalVariable(variable)));
    let [one, three] = [1, 3].map(|number| given(Expression::Literal(Literal::U32(number))));
    let turns = given(Expression::LocalVariable(turns));
    let mut emit = |block: &mut Block, expression| {
        let handle = entry.expressions.append(expression, NOWHERE);
        block.push(
            Statement::Emit(Range::new_from_bounds(handle, handle)),
            NOWHERE,
        );
        handle
    };
    let binary = |op, left, right| Expression::Binary { op, left, right };

    let limit = emit(&mut entry.body, Expression::Load { pointer: two });
    let mut body = Block::new();
    let before = emit(&mut body, Expression::Load { pointer: turns });
    let doubled = emit(&mut body, binary(BinaryOperator::Add, before, before));
    let after = emit(&mut body, binary(BinaryOperator::Add, doubled, one));
    body.push(
        Statement::Store {
            pointer: turns,
            value: after,
        },
        NOWHERE,
    );
    let mut continuing = Block::new();
    let is_done = emit(
        &mut continuing,
        binary(BinaryOperator::Greater, after, limit),
    );
    entry.body.push(
        Statement::Loop {
            body,
            continuing,
            break_if: Some(is_done),
        },
        NOWHERE,
    );

    let reached = emit(&mut entry.body, Expression::Load { pointer: turns });
    let condition = emit(
        &mut entry.body,
        binary(BinaryOperator::NotEqual, reached, three),
    );
    let accept = Block::from_vec(vec![Statement::Store {
        pointer: cut,
        value: one,
    }]);
    entry.body.push(
        Statement::If {
            condition,
            accept,
            reject: Block::new(),
        },
        NOWHERE,
    );
    entry.body.push(Statement::Return { value: None }, NOWHERE);
    module.entry_points[0].function = entry;
    variables
}

/// Makes a plain function of the entry point, which may return early, and gives the start of one that calls it.
fn calling_entry_point(module: &mut Module) -> Function {
    let mut work = std::mem::take(&mut module.entry_points[0].function);
    let mut entry = Function {
        arguments: work.arguments.clone(),
        diagnostic_filter_leaf: work.diagnostic_filter_leaf,
        ..Function::default()
    };
    work.arguments
        .iter_mut()
        .for_each(|argument| argument.binding = None);
    let argument = |index| {
        entry
            .expressions
            .append(Expression::FunctionArgument(index), NOWHERE)
    };
    let arguments = (0..work.arguments.len() as u32).map(argument).collect();
    let function = module.functions.append(work, NOWHERE);
    entry.body.push(
        Statement::Call {
            function,
            arguments,
            result: None,
        },
        NOWHERE,
    );
    entry
}
