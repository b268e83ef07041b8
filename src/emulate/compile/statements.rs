//! Statements: control flow, stores and atomics.

use naga::{
    AtomicFunction, Barrier, Block, Expression, Handle, Statement, SwitchCase, SwitchValue,
    TypeInner,
};

use super::types::Kind;
use super::{Compiled, Compiler, Place, Unsupported, Value};
use crate::emulate::operation::{Comparison, FloatOp, IntegerOp, Op};
use crate::emulate::program::{Access, Instruction, Label, Register, Transfer, Update};

/// The jumps that leave a loop or a `switch`, to be pointed at their targets once those are known.
pub struct Exits {
    breaks: Vec<Label>,
    /// `None` for a `switch`.
    continues: Option<Vec<Label>>,
}

impl Compiler<'_> {
    pub(super) fn block(&mut self, block: &Block) -> Compiled<()> {
        block.span_iter().try_for_each(|(statement, span)| {
            self.at(*span);
            self.statement(statement)
        })
    }

    fn jump(&mut self) -> Label {
        self.emit(Instruction::Jump(self.here()))
    }

    fn jump_unless(&mut self, condition: Register) -> Label {
        self.emit(Instruction::JumpUnless {
            condition,
            to: self.here(),
        })
    }

    fn statement(&mut self, statement: &Statement) -> Compiled<()> {
        match *statement {
            Statement::Emit(ref range) => range
                .clone()
                .try_for_each(|expression| self.evaluate(expression).map(drop))?,
            Statement::Block(ref block) => self.block(block)?,
            Statement::If {
                condition,
                ref accept,
                ref reject,
            } => self.branch(condition, accept, reject)?,
            Statement::Switch {
                selector,
                ref cases,
            } => self.switch(selector, cases)?,
            Statement::Loop {
                ref body,
                ref continuing,
                break_if,
            } => self.repeat(body, continuing, break_if)?,
            Statement::Break => {
                let jump = self.jump();
                self.scope
                    .exits
                    .last_mut()
                    .expect("a validated `break` leaves something")
                    .breaks
                    .push(jump);
            }
            Statement::Continue => {
                let jump = self.jump();
                let mut loops = self
                    .scope
                    .exits
                    .iter_mut()
                    .filter_map(|exits| exits.continues.as_mut());
                loops
                    .next_back()
                    .expect("a validated `continue` is in a loop")
                    .push(jump);
            }
            Statement::Return { value } => {
                if let Some(value) = value {
                    let scalars = self.scalars(value)?;
                    self.copy(self.scope.result[0], &scalars);
                }
                self.emit(Instruction::Return);
            }
            Statement::ControlBarrier(barrier) => _ = self.emit(Instruction::Barrier(barrier)),
            // Invocations take turns here, so every write is seen at once.
            Statement::MemoryBarrier(_) | Statement::DebugPrintf { .. } => {}
            Statement::Store { pointer, value } => {
                let place = self.place(pointer)?;
                let scalars = self.scalars(value)?;
                let is_atomic = matches!(self.pointee(self.ty(pointer)), TypeInner::Atomic(_));
                self.store(
                    place,
                    &scalars,
                    if is_atomic {
                        Access::AtomicWrite
                    } else {
                        Access::Write
                    },
                )?;
            }
            Statement::Atomic {
                pointer,
                fun,
                value,
                result,
            } => {
                let place = self.place(pointer)?;
                self.atomic(place, fun, value, result)?;
            }
            Statement::ImageStore {
                image,
                coordinate,
                array_index,
                value,
            } => {
                self.store_texel(image, coordinate, array_index, value)?;
            }
            Statement::ImageAtomic {
                image,
                coordinate,
                array_index,
                fun,
                value,
            } => {
                let place = self.texel(image, coordinate, array_index, None)?;
                self.atomic(place, fun, value, None)?;
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                self.emit(Instruction::Barrier(Barrier::WORK_GROUP));
                let loaded = self.load_through(pointer)?;
                self.scope.values.insert(result, Value::Scalars(loaded));
                self.emit(Instruction::Barrier(Barrier::WORK_GROUP));
            }
            Statement::Call {
                function,
                ref arguments,
                result,
            } => self.call(function, arguments, result)?,
            Statement::Kill => return Err(Unsupported("`discard`")),
            Statement::RayQuery { .. }
            | Statement::RayPipelineFunction(_)
            | Statement::HitObject { .. } => {
                return Err(Unsupported("ray queries"));
            }
            Statement::SubgroupBallot { .. }
            | Statement::SubgroupGather { .. }
            | Statement::SubgroupCollectiveOperation { .. }
            | Statement::SubgroupBallotFindBit { .. } => return Err(Unsupported("subgroups")),
            Statement::CooperativeStore { .. } => return Err(Unsupported("cooperative matrices")),
        }
        Ok(())
    }

    fn branch(
        &mut self,
        condition: Handle<Expression>,
        accept: &Block,
        reject: &Block,
    ) -> Compiled<()> {
        let condition = self.scalar(condition)?;
        let to_reject = self.jump_unless(condition);
        self.block(accept)?;
        if reject.is_empty() {
            self.land(to_reject);
            return Ok(());
        }
        let to_end = self.jump();
        self.land(to_reject);
        self.block(reject)?;
        self.land(to_end);
        Ok(())
    }

    fn switch(&mut self, selector: Handle<Expression>, cases: &[SwitchCase]) -> Compiled<()> {
        let selector = self.scalar(selector)?;
        let mut test = |number: f64| {
            let number = self.constant(number);
            let differs = self.apply(Op::Compare(Comparison::NotEqual), selector, number);
            self.jump_unless(differs)
        };
        let entries: Vec<Option<Label>> = cases
            .iter()
            .map(|case| match case.value {
                SwitchValue::I32(number) => Some(test(number.into())),
                SwitchValue::U32(number) => Some(test(number.into())),
                SwitchValue::Default => None,
            })
            .collect();
        let to_default = self.jump();
        self.scope.exits.push(Exits {
            breaks: Vec::new(),
            continues: None,
        });
        for (case, entry) in cases.iter().zip(entries) {
            self.land(entry.unwrap_or(to_default));
            self.block(&case.body)?;
            if !case.fall_through {
                self.statement(&Statement::Break)?;
            }
        }
        self.land_breaks();
        Ok(())
    }

    fn repeat(
        &mut self,
        body: &Block,
        continuing: &Block,
        break_if: Option<Handle<Expression>>,
    ) -> Compiled<()> {
        let start = self.here();
        self.scope.exits.push(Exits {
            breaks: Vec::new(),
            continues: Some(Vec::new()),
        });
        self.block(body)?;
        let continues = self
            .scope
            .exits
            .last_mut()
            .and_then(|exits| exits.continues.take());
        continues
            .into_iter()
            .flatten()
            .for_each(|jump| self.land(jump));
        self.block(continuing)?;
        if let Some(condition) = break_if {
            let condition = self.scalar(condition)?;
            let goes_on = self.jump_unless(condition);
            self.statement(&Statement::Break)?;
            self.land(goes_on);
        }
        self.emit(Instruction::Repeat(start));
        self.land_breaks();
        Ok(())
    }

    fn land_breaks(&mut self) {
        let exits = self
            .scope
            .exits
            .pop()
            .expect("a loop or a `switch` is open");
        exits.breaks.into_iter().for_each(|jump| self.land(jump));
    }

    pub(super) fn transfer(
        &mut self,
        place: Place,
        registers: Register,
        count: u32,
        access: Access,
    ) -> Transfer {
        Transfer {
            registers,
            count,
            pointer: self.held(place),
            access,
            site: self.site(),
        }
    }

    pub(super) fn store(
        &mut self,
        place: Place,
        scalars: &[Register],
        access: Access,
    ) -> Compiled<()> {
        match place {
            Place::Fixed(pointer) if pointer.region.is_none() => {
                self.copy(Register::from_raw(pointer.offset), scalars)
            }
            _ => {
                let first = self.together(scalars)?;
                let transfer = self.transfer(place, first, scalars.len() as u32, access);
                self.emit(Instruction::Store(transfer));
            }
        }
        Ok(())
    }

    fn atomic(
        &mut self,
        place: Place,
        function: AtomicFunction,
        value: Handle<Expression>,
        result: Option<Handle<Expression>>,
    ) -> Compiled<()> {
        let operand = self.scalar(value)?;
        let kind = self.kind(value)?;
        let apply = |integer, float| match kind {
            Kind::Integer(sign) => Update::Apply(Op::Integer(integer, sign)),
            Kind::Float(precision) => Update::Apply(Op::Float(float, precision)),
            Kind::Bool => unreachable!("no atomic holds a `bool`"),
        };
        let update = match function {
            AtomicFunction::Add => apply(IntegerOp::Add, FloatOp::Add),
            AtomicFunction::Subtract => apply(IntegerOp::Subtract, FloatOp::Subtract),
            AtomicFunction::Min => apply(IntegerOp::Min, FloatOp::Min),
            AtomicFunction::Max => apply(IntegerOp::Max, FloatOp::Max),
            AtomicFunction::And => apply(IntegerOp::And, FloatOp::Unpromised),
            AtomicFunction::InclusiveOr => apply(IntegerOp::Or, FloatOp::Unpromised),
            AtomicFunction::ExclusiveOr => apply(IntegerOp::Xor, FloatOp::Unpromised),
            AtomicFunction::Exchange { compare: None } => Update::Exchange,
            AtomicFunction::Exchange {
                compare: Some(expected),
            } => Update::ExchangeIf(self.scalar(expected)?),
        };
        let is_used = result
            .zip(self.scope.function)
            .is_some_and(|(result, info)| info[result].ref_count > 0);
        let access = match update {
            Update::Apply(Op::Integer(IntegerOp::Subtract, sign)) if !is_used => {
                Access::Accumulate(Op::Integer(IntegerOp::Add, sign))
            }
            Update::Apply(op @ Op::Integer(..)) if !is_used => Access::Accumulate(op),
            _ => Access::AtomicWrite,
        };
        let old = self.register();
        let transfer = self.transfer(place, old, 1, access);
        self.emit(Instruction::Atomic {
            update,
            operand,
            transfer,
        });
        let mut given = vec![old];
        if let Update::ExchangeIf(expected) = update {
            given.push(self.apply(Op::Compare(Comparison::Equal), old, expected));
        }
        self.scope
            .values
            .extend(result.map(|result| (result, Value::Scalars(given))));
        Ok(())
    }
}
