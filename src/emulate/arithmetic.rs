//! What the machine needs of a kind of number, and the two plain kinds.

use std::ops::RangeInclusive;

use super::operation::{Blend, FloatOp, IntegerOp, Op, Precision, Sign};
use super::program::SiteId;
use crate::plan::Scalar;
use crate::resource::Encoding;

/// Holds one scalar of any type.
pub trait Cell: Copy {
    /// Whether it stands for many numbers, so that a condition may go both ways.
    const IS_SET: bool;

    fn of(number: f64) -> Self;

    /// One of the numbers that it stands for.
    fn sample(self) -> f64;

    /// The integers, or truth values, that it may be.
    fn integers(self) -> RangeInclusive<i64>;

    /// What may be either of them.
    fn or(self, other: Self) -> Self;

    /// The result of an operation on bits, which is the same in any arithmetic.
    fn recast(self, op: Op) -> Self;

    /// As a kernel's state holds it.
    fn to_word(self, kind: Scalar) -> Self {
        self.recast(match kind {
            Scalar::Float => Op::ToBits(Precision::Single),
            _ => Op::Integer(IntegerOp::Reinterpret, Sign::Unsigned),
        })
    }

    fn of_word(self, kind: Scalar) -> Self {
        self.recast(match kind {
            Scalar::Float => Op::FromBits(Precision::Single),
            Scalar::Unsigned => Op::Integer(IntegerOp::Reinterpret, Sign::Unsigned),
            Scalar::Integer | Scalar::Bool => Op::Integer(IntegerOp::Reinterpret, Sign::Signed),
        })
    }

    /// `None` if it may be more than one word.
    fn exact_word(self) -> Option<u32> {
        let (low, high) = self.integers().into_inner();
        (low == high).then_some(low as u32)
    }
}

impl Cell for f64 {
    const IS_SET: bool = false;

    #[inline]
    fn of(number: f64) -> Self {
        number
    }

    #[inline]
    fn sample(self) -> f64 {
        self
    }

    #[inline]
    fn integers(self) -> RangeInclusive<i64> {
        self as i64..=self as i64
    }

    fn or(self, _: Self) -> Self {
        self
    }

    fn recast(self, op: Op) -> Self {
        op.exact(self, self)
    }
}

/// Something whose outcome WGSL leaves open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// An operand is outside the operation's domain.
    Domain,
    DivisionByZero,
    Overflow,
    Index,
    Texel,
    /// Another invocation touches the same place at this site, and nothing orders the two.
    Race(SiteId),
}

pub trait Arithmetic {
    type Cell: Cell;

    fn apply(&mut self, op: Op, a: Self::Cell, b: Self::Cell, site: SiteId) -> Self::Cell;

    fn blend(
        &mut self,
        blend: Blend,
        precision: Precision,
        operands: [Self::Cell; 4],
        site: SiteId,
    ) -> Self::Cell;

    /// Reviews what one of Trait's elementary functions gave.
    fn elementary(
        &mut self,
        _: FloatOp,
        _operands: [Self::Cell; 2],
        result: Self::Cell,
        _: SiteId,
    ) -> Self::Cell {
        result
    }

    /// Hears of a fault in memory. It may give what is then read there, or left there.
    fn fault(&mut self, _: Fault, _: SiteId) -> Option<Self::Cell> {
        None
    }
}

/// Each result is the nearest float to the exact one.
pub struct Binary32;

impl Arithmetic for Binary32 {
    type Cell = f64;

    #[inline]
    fn apply(&mut self, op: Op, a: f64, b: f64, _: SiteId) -> f64 {
        match op {
            Op::Float(op, precision) => precision.nearest(op.exact(a, b)),
            _ => op.exact(a, b),
        }
    }

    #[inline]
    fn blend(&mut self, blend: Blend, precision: Precision, operands: [f64; 4], _: SiteId) -> f64 {
        blend.by_steps(operands, |op, a, b| precision.nearest(op.exact(a, b)))
    }
}

/// Floats are rounded only where their bits are read, or a texel's format has fewer digits than they do.
pub struct Binary64;

impl Arithmetic for Binary64 {
    type Cell = f64;

    #[inline]
    fn apply(&mut self, op: Op, a: f64, b: f64, _: SiteId) -> f64 {
        match op {
            Op::Encode(Encoding::Float) => a,
            Op::Float(FloatOp::Quantize, precision) => precision.nearest(a),
            _ => op.exact(a, b),
        }
    }

    #[inline]
    fn blend(&mut self, blend: Blend, _: Precision, operands: [f64; 4], _: SiteId) -> f64 {
        blend.by_steps(operands, FloatOp::exact)
    }
}
