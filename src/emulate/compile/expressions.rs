//! Expressions: constants, parts of values, loads, operators and conversions.

use naga::{
    BinaryOperator, Expression, Handle, Literal, RelationalFunction, TypeInner, UnaryOperator,
};

use super::types::{Elements, Kind};
use super::{Compiled, Compiler, Place, Scalars, Scope, Unsupported, Value};
use crate::emulate::operation::{Comparison, FloatOp, IntegerOp, Op, Precision, Sign};
use crate::emulate::program::{Access, Instruction, Pointer, Region, Register};

type Operand = Handle<Expression>;

impl Compiler<'_> {
    /// One that has not been emitted is a constant, a variable or an argument.
    pub(super) fn value(&mut self, expression: Operand) -> Compiled<Value> {
        if let Some(value) = self.scope.values.get(&expression) {
            return Ok(value.clone());
        }
        self.lower(expression)
    }

    pub(super) fn scalars(&mut self, expression: Operand) -> Compiled<Scalars> {
        match self.value(expression)? {
            Value::Scalars(scalars) => Ok(scalars),
            Value::Pointer(_) => unreachable!("a validated operand is no pointer"),
        }
    }

    pub(super) fn scalar(&mut self, expression: Operand) -> Compiled<Register> {
        Ok(self.scalars(expression)?[0])
    }

    pub(super) fn place(&mut self, expression: Operand) -> Compiled<Place> {
        match self.value(expression)? {
            Value::Pointer(place) => Ok(place),
            Value::Scalars(_) => unreachable!("a validated pointer is no value"),
        }
    }

    pub(super) fn evaluate(&mut self, expression: Operand) -> Compiled<()> {
        self.at(self.scope.expressions.get_span(expression));
        let value = self.lower(expression)?;
        self.scope.values.insert(expression, value);
        Ok(())
    }

    fn of_module(&mut self, expression: Operand) -> Compiled<Value> {
        let module = Scope::new(&self.source.module.global_expressions, None);
        let outer = std::mem::replace(&mut self.scope, module);
        let value = self.value(expression);
        self.scope = outer;
        value
    }

    fn lower(&mut self, expression: Operand) -> Compiled<Value> {
        let module = self.source.module;
        let expressions = self.scope.expressions;
        Ok(Value::Scalars(match expressions[expression] {
            Expression::Literal(literal) => vec![self.constant(number(literal)?)],
            Expression::Constant(constant) => {
                return self.of_module(module.constants[constant].init);
            }
            Expression::ZeroValue(ty) => {
                let zeros = self.fresh(self.width(ty)?)?;
                zeros
                    .iter()
                    .for_each(|zero| self.is_constant[zero.index()] = true);
                zeros
            }
            Expression::Compose { ref components, .. } => {
                let parts = components.iter().map(|part| self.scalars(*part));
                parts.collect::<Compiled<Vec<_>>>()?.concat()
            }
            Expression::Access { base, index } => {
                let index = self.scalar(index)?;
                return self.indexed(base, index);
            }
            Expression::AccessIndex { base, index } => return self.part_of(base, index),
            Expression::Splat { size, value } => self.scalars(value)?.repeat(size as usize),
            Expression::Swizzle {
                size,
                vector,
                pattern,
            } => {
                let vector = self.scalars(vector)?;
                pattern[..size as usize]
                    .iter()
                    .map(|component| vector[*component as usize])
                    .collect()
            }
            Expression::FunctionArgument(index) => {
                return Ok(self.scope.arguments[index as usize].clone());
            }
            Expression::GlobalVariable(variable) => {
                let own = self.privates.get(&variable).copied().map(Place::own);
                return Ok(Value::Pointer(
                    own.unwrap_or(Place::shared(Region::new(variable.index()))),
                ));
            }
            Expression::LocalVariable(local) => {
                return Ok(Value::Pointer(Place::own(self.scope.locals[local.index()])));
            }
            Expression::Load { pointer } => self.load_through(pointer)?,
            Expression::ArrayLength(array) => {
                let stride = self.elements(&self.pointee(self.ty(array)))?.stride;
                let array = self.place(array).map(|place| self.held(place))?;
                let to = self.register();
                self.emit(Instruction::ArrayLength { to, array, stride });
                vec![to]
            }
            Expression::ImageSample { .. }
            | Expression::ImageLoad { .. }
            | Expression::ImageQuery { .. } => self.read_image(expression)?,
            Expression::Unary { op, expr } => self.unary(op, expr)?,
            Expression::Binary { op, left, right } => self.binary(op, left, right)?,
            Expression::Select {
                condition,
                accept,
                reject,
            } => {
                let operands = [
                    self.scalars(condition)?,
                    self.scalars(accept)?,
                    self.scalars(reject)?,
                ];
                self.each(
                    operands.each_ref().map(Vec::as_slice),
                    |compiler, [condition, accept, reject]| {
                        compiler.select(condition, accept, reject)
                    },
                )
            }
            Expression::Relational { fun, argument } => self.relational(fun, argument)?,
            Expression::Math {
                fun,
                arg,
                arg1,
                arg2,
                arg3,
            } => {
                let given: Vec<Operand> = [Some(arg), arg1, arg2, arg3]
                    .into_iter()
                    .flatten()
                    .collect();
                self.math(fun, &given)?
            }
            Expression::As { expr, target } => self.converted(expr, Kind::of(target)?)?,
            Expression::Bitcast { expr, .. } => self.bitcast(expr, self.kind(expression)?)?,
            Expression::Override(_) => return Err(Unsupported("overrides")),
            Expression::Derivative { .. } => return Err(Unsupported("derivatives")),
            Expression::CooperativeLoad { .. } | Expression::CooperativeMultiplyAdd { .. } => {
                return Err(Unsupported("cooperative matrices"));
            }
            _ => return Err(Unsupported("ray queries")),
        }))
    }

    fn part_of(&mut self, base: Operand, index: u32) -> Compiled<Value> {
        let whole = self.pointee(self.ty(base));
        if matches!(
            whole,
            TypeInner::Array {
                size: naga::ArraySize::Dynamic,
                ..
            }
        ) {
            let index = self.constant(index.into());
            return self.indexed(base, index);
        }
        let (start, width) = self.part(&whole, index)?;
        Ok(match self.value(base)? {
            Value::Scalars(scalars) => {
                Value::Scalars(scalars[start as usize..][..width as usize].to_vec())
            }
            Value::Pointer(place) => Value::Pointer(self.offset(place, start)),
        })
    }

    pub(super) fn offset(&mut self, place: Place, by: u32) -> Place {
        match place {
            Place::Fixed(pointer) => Place::Fixed(Pointer {
                offset: pointer.offset + by,
                ..pointer
            }),
            Place::Held(_) if by == 0 => place,
            Place::Held(from) => {
                let to = self.pointer_register();
                self.emit(Instruction::Offset { to, from, by });
                Place::Held(to)
            }
        }
    }

    fn indexed(&mut self, base: Operand, index: Register) -> Compiled<Value> {
        let Elements { stride, length } = self.elements(&self.pointee(self.ty(base)))?;
        let whole = self.value(base)?;
        let start = match &whole {
            Value::Scalars(scalars) => Place::own(self.together(scalars)?),
            Value::Pointer(place) => *place,
        };
        let from = self.held(start);
        let to = self.pointer_register();
        let site = self.site();
        self.emit(Instruction::Index {
            to,
            from,
            index,
            stride,
            length,
            site,
        });
        Ok(match whole {
            Value::Scalars(_) => {
                Value::Scalars(self.load(Place::Held(to), stride, Access::Read)?)
            }
            Value::Pointer(_) => Value::Pointer(Place::Held(to)),
        })
    }

    pub(super) fn load_through(&mut self, pointer: Operand) -> Compiled<Scalars> {
        let pointee = self.pointee(self.ty(pointer));
        let access = if matches!(pointee, TypeInner::Atomic(_)) {
            Access::AtomicRead
        } else {
            Access::Read
        };
        let place = self.place(pointer)?;
        self.load(place, self.width_of(&pointee)?, access)
    }

    pub(super) fn load(&mut self, place: Place, count: u32, access: Access) -> Compiled<Scalars> {
        let loaded = self.fresh(count)?;
        let instruction = match place {
            Place::Fixed(Pointer {
                region: None,
                offset,
                ..
            }) => match count {
                1 => Instruction::Move {
                    to: loaded[0],
                    from: Register::from_raw(offset),
                },
                _ => Instruction::Copy {
                    to: loaded[0],
                    from: Register::from_raw(offset),
                    count,
                },
            },
            _ => Instruction::Load(self.transfer(place, loaded[0], count, access)),
        };
        self.emit(instruction);
        Ok(loaded)
    }

    fn unary(&mut self, op: UnaryOperator, operand: Operand) -> Compiled<Scalars> {
        let scalars = self.scalars(operand)?;
        let (op, first) = match (op, self.kind(operand)?) {
            (_, Kind::Float(precision)) => {
                return Ok(self.zip(Op::Float(FloatOp::Negate, precision), &scalars, &scalars));
            }
            (_, Kind::Bool) => (Op::Integer(IntegerOp::Subtract, Sign::Unsigned), 1.0),
            (UnaryOperator::Negate, Kind::Integer(sign)) => {
                (Op::Integer(IntegerOp::Subtract, sign), 0.0)
            }
            (_, Kind::Integer(sign)) => (Op::Integer(IntegerOp::Subtract, sign), sign.wrap(-1)),
        };
        let first = self.constant(first);
        Ok(self.zip(op, &[first], &scalars))
    }

    fn binary(&mut self, op: BinaryOperator, left: Operand, right: Operand) -> Compiled<Scalars> {
        use BinaryOperator::*;
        let a = self.scalars(left)?;
        let b = self.scalars(right)?;
        let kind = self.kind(left)?;
        if let (Multiply, Kind::Float(precision)) = (op, kind)
            && let Some(product) =
                self.product(precision, (self.ty(left), &a), (self.ty(right), &b))
        {
            return Ok(product);
        }
        let sign = if kind == Kind::Integer(Sign::Signed) {
            Sign::Signed
        } else {
            Sign::Unsigned
        };
        let arithmetic = |float, integer| match kind {
            Kind::Float(precision) => Op::Float(float, precision),
            _ => Op::Integer(integer, sign),
        };
        let (a, b) = if matches!(op, Greater | GreaterEqual) {
            (b, a)
        } else {
            (a, b)
        };
        let op = match op {
            Add => arithmetic(FloatOp::Add, IntegerOp::Add),
            Subtract => arithmetic(FloatOp::Subtract, IntegerOp::Subtract),
            Multiply => arithmetic(FloatOp::Multiply, IntegerOp::Multiply),
            Divide => arithmetic(FloatOp::Divide, IntegerOp::Divide),
            Modulo => arithmetic(FloatOp::Remainder, IntegerOp::Remainder),
            Equal => Op::Compare(Comparison::Equal),
            NotEqual => Op::Compare(Comparison::NotEqual),
            Less | Greater => Op::Compare(Comparison::Less),
            LessEqual | GreaterEqual => Op::Compare(Comparison::LessOrEqual),
            And | LogicalAnd => Op::Integer(IntegerOp::And, sign),
            InclusiveOr | LogicalOr => Op::Integer(IntegerOp::Or, sign),
            ExclusiveOr => Op::Integer(IntegerOp::Xor, sign),
            ShiftLeft => Op::Integer(IntegerOp::ShiftLeft, sign),
            ShiftRight => Op::Integer(IntegerOp::ShiftRight, sign),
        };
        Ok(self.zip(op, &a, &b))
    }

    fn relational(&mut self, function: RelationalFunction, argument: Operand) -> Compiled<Scalars> {
        let scalars = self.scalars(argument)?;
        let join = match function {
            RelationalFunction::All => IntegerOp::And,
            RelationalFunction::Any => IntegerOp::Or,
            RelationalFunction::IsNan => return Ok(self.zip(Op::IsNan, &scalars, &scalars)),
            RelationalFunction::IsInf => return Ok(self.zip(Op::IsInfinite, &scalars, &scalars)),
        };
        Ok(vec![scalars[1..].iter().fold(scalars[0], |all, next| {
            self.unsigned(join, all, *next)
        })])
    }

    fn converted(&mut self, operand: Operand, to: Kind) -> Compiled<Scalars> {
        let scalars = self.scalars(operand)?;
        let op = match (self.kind(operand)?, to) {
            (from, _) if from == to || from == Kind::Bool => return Ok(scalars),
            (_, Kind::Bool) => {
                let zero = self.constant(0.0);
                return Ok(self.zip(Op::Compare(Comparison::NotEqual), &scalars, &[zero]));
            }
            (_, Kind::Float(precision)) => Op::Float(FloatOp::Convert, precision),
            (Kind::Float(precision), Kind::Integer(sign)) => Op::Truncate(precision, sign),
            (_, Kind::Integer(sign)) => Op::Integer(IntegerOp::Reinterpret, sign),
        };
        Ok(self.zip(op, &scalars, &scalars))
    }

    /// By way of unsigned words.
    fn bitcast(&mut self, operand: Operand, to: Kind) -> Compiled<Scalars> {
        let scalars = self.scalars(operand)?;
        let words = match self.kind(operand)? {
            from if from == to => return Ok(scalars),
            Kind::Float(precision) => {
                let bits = self.zip(Op::ToBits(precision), &scalars, &scalars);
                match precision {
                    Precision::Half => bits.chunks(2).map(|pair| self.packed(pair)).collect(),
                    Precision::Single => bits,
                }
            }
            _ => scalars,
        };
        let (op, parts) = match to {
            Kind::Float(Precision::Half) => {
                let halves = words
                    .iter()
                    .flat_map(|word| self.unpacked(*word, 2, Sign::Unsigned));
                (Op::FromBits(Precision::Half), halves.collect())
            }
            Kind::Float(precision) => (Op::FromBits(precision), words),
            Kind::Integer(sign) => (Op::Integer(IntegerOp::Reinterpret, sign), words),
            Kind::Bool => unreachable!("a `bool` has no bits"),
        };
        Ok(self.zip(op, &parts, &parts))
    }
}

fn number(literal: Literal) -> Compiled<f64> {
    Ok(match literal {
        Literal::F32(number) => number.into(),
        Literal::F16(number) => number.into(),
        Literal::U32(number) => number.into(),
        Literal::I32(number) => number.into(),
        Literal::Bool(truth) => truth.into(),
        _ => return Err(Unsupported("64-bit numbers or 16-bit integers")),
    })
}
