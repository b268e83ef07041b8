//! Reductions over cases and steps.

use super::array::{Array, Shape};
use super::origin::{self, Witnesses};
use super::{Abort, Evaluation, Outcome, series};
use crate::diagnostic::{Diagnostic, Span};
use crate::interpret::whole;
use crate::ir::{Axes, Expr, Op, Reduction, Source};
use crate::plan::Scalar;
use crate::simd::vectorised;

/// How many numbers are searched for an extreme in one vectorised loop.
const STRETCH: usize = 1024;
const ABREAST: usize = 16;

/// What to reduce, and how.
#[derive(Clone, Copy)]
pub struct Reduced<'a> {
    pub reduction: Reduction,
    pub value: &'a Expr,
    pub filter: Option<&'a Expr>,
    pub over: Axes,
    pub span: Span,
}

/// A reduction that has taken in some elements. One element of it that cannot be computed is poisoned.
pub struct Totals {
    reduction: Reduction,
    kind: Scalar,
    span: Span,
    result: Array,
    counts: Vec<u64>,
    is_spoilt: Vec<bool>,
    witnesses: Witnesses,
}

impl<'a> Reduced<'a> {
    /// Of a reduction, or of the key of `at(x, max = key)`.
    pub fn of(source: &'a Source, span: Span) -> Option<Self> {
        let (reduction, value, filter, over) = match source {
            Source::Reduce {
                reduction,
                value,
                filter,
                over,
            } => (reduction, value, filter.as_ref(), over),
            Source::Extreme {
                reduction,
                key,
                over,
                ..
            } => (reduction, key, None, over),
            _ => return None,
        };
        Some(Self {
            reduction: *reduction,
            value,
            filter,
            over: *over,
            span,
        })
    }
}

impl Evaluation<'_> {
    pub(super) fn reduce(&mut self, source: &Source, span: Span) -> Outcome<Array> {
        let reduced = Reduced::of(source, span).expect("the source is a reduction");
        let totals = match self.streamed_totals(reduced) {
            Some(totals) => totals,
            None => self.totals(reduced)?,
        };
        match source {
            Source::Extreme { value, .. } => self.at_witness(value, reduced, &totals),
            _ => Ok(totals.finish()),
        }
    }

    pub(super) fn totals(&self, reduced: Reduced) -> Outcome<Totals> {
        let filter = reduced.filter.map(|filter| self.map(filter)).transpose()?;
        let filter = filter.as_deref();
        let value = self.map(reduced.value)?;
        let whole = Shape::of([&*value].into_iter().chain(filter), reduced.span)?;
        let mut totals = Totals::new(reduced, whole, value.width);
        let is_plain = |array: &Array| array.poison.is_none() && array.data.len() == whole.len();
        let is_one_run =
            totals.counts.len() == 1 && is_plain(&value) && filter.is_none_or(is_plain);
        if !(is_one_run && totals.take_run(&value.data, filter.map(|filter| &filter.data[..]))) {
            totals.take_elements(&value, filter);
        }
        totals.trace(&value);
        Ok(totals)
    }

    /// The value at the element that decides the `totals` of a key.
    fn at_witness(&mut self, value: &Expr, key: Reduced, totals: &Totals) -> Outcome<Array> {
        let (step, case) = totals.witness()?;
        if self.streamed_cases([value]).is_some() {
            return self.streamed_case(value, case);
        }
        let whole = self.map(value)?;
        if self.streamed_cases([key.value]).is_none() {
            whole.shape.meet(totals.witnesses.whole, key.span)?;
        }
        Ok(match key.over {
            Axes::CASES => series::slice(&whole, Axes::CASES, case),
            Axes::STEPS => series::slice(&whole, Axes::STEPS, step),
            _ => series::slice(&series::slice(&whole, Axes::CASES, case), Axes::STEPS, step),
        })
    }
}

impl Totals {
    fn new(reduced: Reduced, whole: Shape, width: usize) -> Self {
        let shape = whole.without(reduced.over);
        let width = match reduced.reduction {
            Reduction::Count => 1,
            _ => width,
        };
        Self {
            reduction: reduced.reduction,
            kind: reduced.value.ty.scalar(),
            span: reduced.span,
            result: Array::new(shape, width, vec![0.0; shape.len() * width]),
            counts: vec![0; shape.len()],
            is_spoilt: vec![false; shape.len()],
            witnesses: Witnesses {
                whole,
                over: reduced.over,
                elements: vec![(0, 0); shape.len()],
            },
        }
    }

    fn picks(&self) -> bool {
        matches!(self.reduction, Reduction::Min | Reduction::Max)
    }

    /// The quick way, for sound numbers that all go into one total. It takes nothing if it finds one out of order.
    fn take_run(&mut self, numbers: &[f64], filter: Option<&[f64]>) -> bool {
        let found = match (self.reduction, filter) {
            (Reduction::Max, None) => extreme(numbers, 1.0),
            (Reduction::Min, None) => extreme(numbers, -1.0),
            _ if self.picks() && !numbers.iter().all(|number| number.is_finite()) => None,
            _ => return self.take_in_order(numbers, filter),
        };
        let Some(position) = found else { return false };
        self.result.data[0] = numbers[position];
        self.counts[0] = numbers.len() as u64;
        self.witnesses.elements[0] = self.witnesses.whole.element(position);
        true
    }

    fn take_in_order(&mut self, numbers: &[f64], filter: Option<&[f64]>) -> bool {
        let is_kept =
            |(position, _): &(usize, &f64)| filter.is_none_or(|kept| kept[*position] != 0.0);
        let mut kept = numbers.iter().enumerate().filter(is_kept);
        if self.reduction == Reduction::Count {
            self.counts[0] = kept.count() as u64;
            self.result.data[0] = self.counts[0] as f64;
        } else if let Some((mut witness, &(mut total))) = kept.next() {
            let mut count = 1;
            for (position, number) in kept {
                let before = total;
                total = combined(self.reduction, self.kind, before, *number);
                witness = if total == before { witness } else { position };
                count += 1;
            }
            self.counts[0] = count;
            self.result.data[0] = total;
            self.witnesses.elements[0] = self.witnesses.whole.element(witness);
        }
        true
    }

    fn take_elements(&mut self, value: &Array, filter: Option<&Array>) {
        for (step, case) in self.witnesses.whole.elements() {
            let position = self.result.shape.position(step, case);
            if self.is_spoilt[position] {
                continue;
            }
            match self.taken(value, filter, step, case) {
                Ok(Some(element)) => {
                    if self.add(position, element, 1) {
                        self.witnesses.elements[position] = (step, case);
                    }
                }
                Ok(None) => {}
                Err(abort) => {
                    self.is_spoilt[position] = true;
                    self.result.spoil(position, || abort);
                }
            }
        }
    }

    /// `None` for an element that the filter leaves out.
    fn taken<'v>(
        &self,
        value: &'v Array,
        filter: Option<&Array>,
        step: usize,
        case: usize,
    ) -> Outcome<Option<&'v [f64]>> {
        if let Some(filter) = filter
            && filter.require(step, case)?[0] == 0.0
        {
            return Ok(None);
        }
        let element = value.require(step, case)?;
        if self.picks() && !element.iter().all(|number| number.is_finite()) {
            let message = "a NaN or an infinity entered this, where it could pass for an answer";
            let place = self.witnesses.whole.describe(step, case);
            let error =
                Diagnostic::error(self.span, message).hint(format!("the first is at {place}"));
            return Err(Abort::Failed(error));
        }
        Ok(Some(element))
    }

    /// Adds what `count` elements come to, and says whether that now decides the total.
    fn add(&mut self, position: usize, numbers: &[f64], count: u64) -> bool {
        let is_first = self.counts[position] == 0;
        self.counts[position] += count;
        let width = self.result.width;
        let totals = &mut self.result.data[position * width..][..width];
        let before = totals[0];
        for (total, &number) in totals.iter_mut().zip(numbers) {
            *total = match self.reduction {
                Reduction::Count => self.counts[position] as f64,
                _ if is_first => number,
                _ => combined(self.reduction, self.kind, *total, number),
            };
        }
        is_first || totals[0] != before
    }

    /// Keeps the inputs of the elements that decide it.
    fn trace(&mut self, value: &Array) {
        let has_witnesses = self.result.width == 1 && !self.counts.contains(&0);
        let reaches = |total: f64| self.result.data.contains(&total);
        let name = match self.reduction {
            Reduction::Min => Some("min"),
            Reduction::Max => Some("max"),
            Reduction::All if reaches(0.0) => Some("all"),
            Reduction::Any if reaches(1.0) => Some("any"),
            _ => None,
        };
        self.result.origins = match name.filter(|_| has_witnesses) {
            Some(name) => self.witnesses.origins(name, value),
            None => value.origins.clone(),
        };
    }

    /// Lets go of the values that it came from, which are one stretch of a stream.
    pub fn detached(mut self) -> Self {
        self.result.origins = origin::single_values(&self.result.origins);
        self
    }

    /// Takes in the total of the cases that follow its own. Each has one element.
    pub fn absorb(&mut self, later: Self) {
        if self.is_spoilt[0] {
            return;
        }
        if later.is_spoilt[0] {
            *self = later;
        } else if later.counts[0] > 0 && self.add(0, &later.result.data, later.counts[0]) {
            self.witnesses = later.witnesses;
            self.result.origins = later.result.origins;
        }
    }

    /// The step and the case of the first element that decides a total of one element.
    pub fn witness(&self) -> Outcome<(usize, usize)> {
        self.result.require_sound()?;
        let (step, case) = self.witnesses.elements[0];
        Ok((step, self.witnesses.whole.first_case + case))
    }

    pub fn finish(mut self) -> Array {
        let width = self.result.width;
        for (position, &count) in self.counts.iter().enumerate() {
            if self.is_spoilt[position] {
                continue;
            }
            if count == 0 && !matches!(self.reduction, Reduction::Count | Reduction::Any) {
                let message = "this reduction is over no elements: its `where` left none";
                self.result
                    .spoil(position, || Abort::failed(self.span, message));
            } else if self.reduction == Reduction::Mean {
                for total in &mut self.result.data[position * width..][..width] {
                    *total /= count as f64;
                }
            }
        }
        self.result
    }
}

/// The first position at which `sign` times the number is greatest, unless one is not finite.
pub fn extreme(numbers: &[f64], sign: f64) -> Option<usize> {
    let mut best = f64::NEG_INFINITY;
    let mut best_start = 0;
    for (stretch, start) in numbers.chunks(STRETCH).zip((0..).step_by(STRETCH)) {
        let greatest = greatest(stretch, sign)?;
        if greatest > best {
            best = greatest;
            best_start = start;
        }
    }
    let mut stretch = numbers[best_start..].iter();
    Some(best_start + stretch.position(|number| sign * number == best)?)
}

/// Of `sign` times each number. `None` if one is not finite.
pub fn greatest(numbers: &[f64], sign: f64) -> Option<f64> {
    let (whole, rest) = numbers.as_chunks::<ABREAST>();
    let (greatest, is_finite) = vectorised(
        #[inline(always)]
        || {
            let mut best = [f64::NEG_INFINITY; ABREAST];
            // Zero times anything that is not finite is a NaN, whose bits stay.
            let mut zeros = [0u64; ABREAST];
            for chunk in whole {
                for lane in 0..ABREAST {
                    let signed = sign * chunk[lane];
                    best[lane] = if best[lane] > signed {
                        best[lane]
                    } else {
                        signed
                    };
                    zeros[lane] |= (0.0 * signed).to_bits();
                }
            }
            let greatest = best
                .into_iter()
                .fold(f64::NEG_INFINITY, |a, b| if a > b { a } else { b });
            (
                greatest,
                f64::from_bits(zeros.into_iter().fold(0, |a, b| a | b)) == 0.0,
            )
        },
    );
    let is_finite = is_finite && rest.iter().all(|number| number.is_finite());
    is_finite.then(|| {
        rest.iter()
            .fold(greatest, |best, number| best.max(sign * number))
    })
}

fn combined(reduction: Reduction, kind: Scalar, total: f64, number: f64) -> f64 {
    match (reduction, kind) {
        (Reduction::Count, _) => unreachable!("a count takes no numbers"),
        (Reduction::Sum, Scalar::Unsigned) => whole::exactly(Op::ExactAdd, total, number),
        (Reduction::Sum, Scalar::Integer) => f64::from((total as i32).wrapping_add(number as i32)),
        (Reduction::Sum | Reduction::Mean, _) => total + number,
        (Reduction::Min | Reduction::All, _) => total.min(number),
        (Reduction::Max | Reduction::Any, _) => total.max(number),
    }
}
