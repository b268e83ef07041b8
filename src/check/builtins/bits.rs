//! The built-in functions that look at how a number is held.

use super::{exactly, plain_like};
use crate::check::coerce::Operand;
use crate::check::{Checked, Checker};
use crate::diagnostic::Span;
use crate::ir::{Expr, Op, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnBits {
    Unsigned,
    Xor,
    CountBits,
    Bits,
    FromBits,
    IsFinite,
}

impl OnBits {
    pub fn arity(self) -> usize {
        if self == Self::Xor { 2 } else { 1 }
    }
}

impl Checker<'_> {
    pub(super) fn on_bits(
        &mut self,
        name: &str,
        function: OnBits,
        mut operands: Vec<Operand>,
        span: Span,
    ) -> Checked<Expr> {
        let user = format!("`{name}`");
        if function == OnBits::Xor {
            return self.bitwise(Op::BitXor, &user, exactly(operands), span);
        }
        if function != OnBits::IsFinite {
            self.require_numbers_or_vectors(name, &operands)?;
        }
        let operand = operands.remove(0);
        let floats = plain_like(operand.ty());
        Ok(match function {
            OnBits::Unsigned => self.whole_from(operand, &Type::Unsigned)?,
            OnBits::CountBits => {
                self.require_whole(&operand.value, &user)?;
                operand
                    .value
                    .reinterpreted(Type::Integer)
                    .unary(Op::CountBits)
            }
            OnBits::Bits => {
                let value = self.coerce(operand, &floats, &format!("what {user} takes"))?;
                value
                    .unary(Op::Bits)
                    .typed(floats.with_element(Type::Unsigned))
            }
            OnBits::FromBits => {
                self.require_whole(&operand.value, &user)?;
                operand.value.unary(Op::FromBits).typed(floats)
            }
            OnBits::IsFinite => operand.value.finiteness(),
            OnBits::Xor => unreachable!("it was taken above"),
        })
    }
}
