//! Arithmetic as one adapter might do it: each operation gives a chosen one of the results that WGSL allows.

use index_vec::IndexVec;

use super::allowance::{Allowance, Side};
use super::arithmetic::{Arithmetic, Fault};
use super::operation::{Blend, FloatOp, Op, Precision};
use super::program::{Program, Site, SiteId};
use super::range::Range;

/// Which of its allowed results an operation gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lean {
    #[default]
    Nearest,
    Down,
    Up,
    /// The nearest, with subnormal operands and results taken for zero.
    Flushed,
}

/// What the operation at one site does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Choice {
    pub lean: Lean,
    /// What it gives where WGSL leaves its result open.
    pub stand_in: Option<f64>,
}

/// What an undefined result is, if nothing else is chosen. It causes no further fault.
const HARMLESS: f64 = 1.0;

pub struct Chosen {
    choices: IndexVec<SiteId, Choice>,
    /// Sites inside Trait's elementary functions, which deal with infinities themselves.
    is_inner: IndexVec<SiteId, bool>,
    /// Whether the site has had more than one allowed result.
    pub is_inexact: IndexVec<SiteId, bool>,
    /// The first fault at each site that has had one, in the order in which they came.
    pub faults: Vec<(SiteId, Fault)>,
}

impl Chosen {
    pub fn new(program: &Program, choose: impl Fn(&Site) -> Choice) -> Self {
        Self {
            choices: program.sites.iter().map(choose).collect(),
            is_inner: program.sites.iter().map(|site| site.is_inner).collect(),
            is_inexact: program.sites.iter().map(|_| false).collect(),
            faults: Vec::new(),
        }
    }

    fn undefined(&mut self, fault: Fault, site: SiteId) -> f64 {
        self.fault(fault, site).unwrap_or(HARMLESS)
    }

    #[inline]
    fn float(&mut self, op: FloatOp, precision: Precision, a: f64, b: f64, site: SiteId) -> f64 {
        let lean = self.choices[site].lean;
        let flush = |number: f64| {
            let is_lost = lean == Lean::Flushed && number.abs() < precision.least_normal();
            if is_lost { 0.0 } else { number }
        };
        let (a, b) = (flush(a), flush(b));
        let exact = op.exact(a, b);
        let nearest = flush(precision.nearest(exact));
        let has_no_angle = op == FloatOp::Atan2 && a == 0.0 && b == 0.0;
        if !nearest.is_finite() || has_no_angle {
            let is_new = a.is_finite() && b.is_finite() && !self.is_inner[site];
            return if is_new {
                self.undefined(cause(op, exact, b), site)
            } else {
                nearest
            };
        }
        // Once a site is known to be inexact, the nearest result needs no range.
        if matches!(lean, Lean::Nearest | Lean::Flushed) && self.is_inexact[site] {
            return nearest;
        }
        let allowance = Allowance {
            precision,
            side: Side::Inner,
        };
        let allowed = allowance.of(op, Range::point(a), Range::point(b));
        let is_subnormal = |number: f64| number != 0.0 && number.abs() < precision.least_normal();
        self.is_inexact[site] |= (allowed.is_bounded() && !allowed.is_point())
            || [a, b, exact].into_iter().any(is_subnormal);
        match lean {
            Lean::Down if allowed.is_bounded() => allowed.low,
            Lean::Up if allowed.is_bounded() => allowed.high,
            _ => nearest,
        }
    }
}

/// Why finite operands gave a result that is not finite.
fn cause(op: FloatOp, exact: f64, b: f64) -> Fault {
    match op {
        FloatOp::Divide | FloatOp::Remainder if b == 0.0 => Fault::DivisionByZero,
        FloatOp::Exp | FloatOp::Exp2 | FloatOp::Sinh | FloatOp::Cosh => Fault::Overflow,
        FloatOp::Pow if exact.is_infinite() => Fault::Overflow,
        FloatOp::Atan2 => Fault::Domain,
        _ if exact.is_finite() => Fault::Overflow,
        _ => Fault::Domain,
    }
}

impl Arithmetic for Chosen {
    type Cell = f64;

    #[inline]
    fn apply(&mut self, op: Op, a: f64, b: f64, site: SiteId) -> f64 {
        match op {
            Op::Float(op, precision) => self.float(op, precision, a, b, site),
            _ => op.exact(a, b),
        }
    }

    fn blend(
        &mut self,
        blend: Blend,
        precision: Precision,
        operands: [f64; 4],
        site: SiteId,
    ) -> f64 {
        let [x, low, high, _] = operands;
        if blend == Blend::Clamp && low > high {
            // The median of the three is allowed too.
            self.is_inexact[site] = true;
            if self.choices[site].lean == Lean::Up {
                return x.clamp(high, low);
            }
        }
        blend.by_steps(operands, |op, a, b| self.float(op, precision, a, b, site))
    }

    fn elementary(&mut self, op: FloatOp, [a, b]: [f64; 2], result: f64, site: SiteId) -> f64 {
        if result.is_finite() || !(a.is_finite() && b.is_finite()) {
            return result;
        }
        self.undefined(cause(op, op.exact(a, b), b), site)
    }

    fn fault(&mut self, fault: Fault, site: SiteId) -> Option<f64> {
        if !self.faults.iter().any(|(known, _)| *known == site) {
            self.faults.push((site, fault));
        }
        self.choices[site].stand_in
    }
}
