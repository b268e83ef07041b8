//! A proof's own arithmetic, reductions and claims, on ranges.

use std::sync::Arc;

use super::boxes::{Boxes, is_box};
use crate::diagnostic::Span;
use crate::emulate::{FloatOp, Range};
use crate::interpret::{Budget, Evaluator, Mode};
use crate::ir::{
    Axes, Call, Executor, Expr, Instruction, Reduction, Relation, Series, Source, Type,
};
use crate::proof::evaluate::array::{Array, Shape};
use crate::proof::evaluate::judging::Sides;
use crate::proof::evaluate::{Abort, Evaluation, Outcome};

fn add(a: Range, b: Range) -> Range {
    Range::of(FloatOp::Add, a, b)
}

fn subtract(a: Range, b: Range) -> Range {
    Range::of(FloatOp::Subtract, a, b)
}

fn multiply(a: Range, b: Range) -> Range {
    Range::of(FloatOp::Multiply, a, b)
}

fn divide(a: Range, b: Range) -> Range {
    Range::of(FloatOp::Divide, a, b)
}

impl<'a> Evaluation<'a> {
    /// `Some` if ranges are being followed, and one of these values reads a range.
    fn boxes_in<'e>(&self, values: impl IntoIterator<Item = &'e Expr>) -> Option<&'a Boxes> {
        let boxes = self.emulated?.boxes()?;
        let mut slots = values.into_iter().flat_map(Expr::inputs);
        slots
            .any(|slot| self.slots[&slot].data.iter().any(|number| is_box(*number)))
            .then_some(boxes)
    }

    /// `None` if the expression reads no range.
    pub(in crate::proof::evaluate) fn map_ranges(
        &self,
        expr: &Expr,
    ) -> Option<Outcome<Arc<Array>>> {
        let boxes = self.boxes_in([expr])?;
        let map = || {
            let evaluator =
                Evaluator::new(expr, Mode::Strict, Budget::Until(self.setting.deadline));
            let inputs: Vec<&Array> = evaluator.inputs().map(|slot| &*self.slots[&slot]).collect();
            let shape = Shape::of(inputs.iter().copied(), expr.span)?;
            let mut result = Array::with_room(shape, expr.ty.width(), expr.span)?;
            for (step, case) in shape.elements() {
                let given = inputs.iter().map(|input| {
                    input
                        .at(step, case)
                        .iter()
                        .map(|number| boxes.open(*number))
                });
                let ranges = evaluator
                    .evaluate_ranges(given)
                    .unwrap_or_else(|| vec![Range::ANYTHING; result.width]);
                result
                    .data
                    .extend(ranges.into_iter().map(|range| boxes.close(range)));
            }
            self.watch_clock(expr.span).map(|()| Arc::new(result))
        };
        Some(map())
    }

    /// `None` if the source reads no range, or only moves its values about.
    pub(in crate::proof::evaluate) fn source_of_ranges(
        &mut self,
        instruction: &Instruction,
    ) -> Option<Outcome<Arc<Array>>> {
        let &Instruction::Bind(_, ref source, span) = instruction else {
            return None;
        };
        let boxes = self.boxes_in(instruction.expressions())?;
        let computed = match source {
            Source::Map(_) | Source::List(_) | Source::Grid(_) | Source::Pick { .. } => {
                return None;
            }
            Source::Series {
                function: Series::First | Series::Last | Series::Previous,
                ..
            } => return None,
            Source::Call(call) => return Some(self.call_on_ranges(call, span)),
            Source::Reduce {
                reduction,
                value,
                filter,
                over,
            } => self.reduce_ranges(boxes, *reduction, value, filter.as_ref(), *over),
            Source::Series {
                function: function @ (Series::Slope | Series::Order | Series::Integral),
                operands,
                along,
            } => self.series_of_ranges(boxes, *function, operands, *along, span),
            _ => Err(self.cannot_follow(span)),
        };
        Some(computed.map(Arc::new))
    }

    fn cannot_follow(&self, span: Span) -> Abort {
        let emulated = self.emulated.expect("ranges are being followed");
        self.setting
            .stopped(emulated.give_up(super::Doubt::Unfollowed), span)
    }

    fn call_on_ranges(&mut self, call: &Call, span: Span) -> Outcome<Arc<Array>> {
        let has_tables = call.arguments.iter().any(|(.., table)| table.is_some());
        match call.executor {
            // A condition that may hold must have its call.
            Executor::Adapter if self.boxes_in(&call.guard).is_some() => self
                .call(
                    &Call {
                        guard: None,
                        ..call.clone()
                    },
                    span,
                )
                .map(Arc::new),
            Executor::Adapter => self.call(call, span).map(Arc::new),
            Executor::Host if !has_tables => {
                let arguments = call.arguments.iter().map(|(_, value, _)| value.clone());
                self.map(&Expr::call(
                    call.function.clone(),
                    arguments.collect(),
                    span,
                ))
            }
            _ => Err(self.cannot_follow(span)),
        }
    }

    /// On the host, fails if a run or a pass would take a range that it cannot follow, or a sweep would start a stream.
    pub(in crate::proof::evaluate) fn require_followed(
        &self,
        instruction: &Instruction,
    ) -> Outcome<()> {
        let Some(emulated) = self.emulated else {
            return Ok(());
        };
        let (unfollowed, span) = match instruction {
            Instruction::Bind(_, Source::Every { domain, ends }, span)
                if self.sequence(*domain, ends, *span)?.cases > super::MOST_CASES =>
            {
                return Err(self
                    .setting
                    .stopped(emulated.give_up(super::Doubt::TooManyCases), *span));
            }
            Instruction::Run(run) if run.executor != Executor::Adapter => {
                (instruction.expressions(), run.span)
            }
            Instruction::Pass(pass) if pass.executor != Executor::Adapter => {
                (instruction.expressions(), pass.span)
            }
            Instruction::Run(run) => {
                let sizes = run.sizes.iter().map(|(_, size)| size);
                (sizes.chain([&run.steps, &run.every]).collect(), run.span)
            }
            Instruction::Pass(pass) => (pass.extent.controls(), pass.span),
            _ => return Ok(()),
        };
        self.boxes_in(unfollowed)
            .map_or(Ok(()), |_| Err(self.cannot_follow(span)))
    }

    fn reduce_ranges(
        &self,
        boxes: &Boxes,
        reduction: Reduction,
        value: &Expr,
        filter: Option<&Expr>,
        over: Axes,
    ) -> Outcome<Array> {
        let values = self.map(value)?;
        let filter = filter.map(|filter| self.map(filter)).transpose()?;
        let whole = Shape::of([&*values].into_iter().chain(filter.as_deref()), value.span)?;
        let shape = whole.without(over);
        let width = if reduction == Reduction::Count {
            1
        } else {
            values.width
        };
        let mut totals = vec![Total::default(); shape.len() * width];
        for (step, case) in whole.elements() {
            let kept = filter
                .as_ref()
                .map_or(Range::ONE, |filter| boxes.open(filter.at(step, case)[0]));
            let totals = &mut totals[shape.position(step, case) * width..][..width];
            for (total, number) in totals
                .iter_mut()
                .zip(values.at(step, case))
                .filter(|_| kept != Range::ZERO)
            {
                total.take(boxes.open(*number), kept);
            }
        }
        let wraps = |range: &Range| {
            matches!(value.ty.element(), Type::Integer) && range.abs().high > i32::MAX.into()
        };
        let results = totals
            .iter()
            .map(|total| total.result(reduction).filter(|range| !wraps(range)));
        let data = results.map(|range| boxes.close(range.unwrap_or(Range::ANYTHING)));
        Ok(Array::new(shape, width, data.collect()))
    }

    fn series_of_ranges(
        &self,
        boxes: &Boxes,
        function: Series,
        operands: &[Expr],
        along: Axes,
        span: Span,
    ) -> Outcome<Array> {
        let y = self.map(&operands[0])?;
        let x = self.map(&operands[1])?;
        let whole = Shape::of([&*y, &*x], span)?;
        let count = if along.steps {
            whole.steps
        } else {
            whole.cases
        };
        let mut result = Array::with_room(whole.without(along), y.width, span)?;
        for (_, case) in result.shape.elements() {
            for component in 0..y.width {
                let point = |position: usize| {
                    let (step, case) = if along.steps {
                        (position, case)
                    } else {
                        (0, position)
                    };
                    let point = [x.at(step, case)[0], y.at(step, case)[component]]
                        .map(|number| boxes.open(number));
                    if function == Series::Order {
                        point.map(|range| Range::of(FloatOp::Log, range, range))
                    } else {
                        point
                    }
                };
                let points: Vec<[Range; 2]> = (0..count.unwrap_or(1)).map(point).collect();
                result
                    .data
                    .push(boxes.close(if function == Series::Integral {
                        integral(&points)
                    } else {
                        slope(&points)
                    }));
            }
        }
        Ok(result)
    }
}

/// What is known of a reduction whose `where` may or may not keep an element.
#[derive(Clone, Copy, Default)]
struct Total {
    sum: Option<Range>,
    count: Option<Range>,
    /// Of every element that may be kept.
    hull: Option<Range>,
    /// Of those that are surely kept: the least of their highs, and the greatest of their lows.
    sure: Option<[f64; 2]>,
}

impl Total {
    fn take(&mut self, value: Range, kept: Range) {
        self.sum = Some(add(self.sum.unwrap_or(Range::ZERO), multiply(value, kept)));
        self.count = Some(add(self.count.unwrap_or(Range::ZERO), kept));
        self.hull = Some(self.hull.map_or(value, |hull| hull.hull(value)));
        if kept == Range::ONE {
            let [least, greatest] = self.sure.unwrap_or([value.high, value.low]);
            self.sure = Some([least.min(value.high), greatest.max(value.low)]);
        }
    }

    /// `None` if there may be no element, or no result.
    fn result(&self, reduction: Reduction) -> Option<Range> {
        let count = self.count.unwrap_or(Range::ZERO);
        let hull = self.hull.unwrap_or(Range::ZERO);
        let range = match reduction {
            _ if !count.is_bounded() => return None,
            Reduction::Count => count,
            _ if !hull.is_bounded() => return None,
            Reduction::Any if self.sure.is_none() => hull.hull(Range::ZERO),
            Reduction::Sum => self.sure.and(self.sum)?,
            Reduction::Mean => divide(self.sum?, count),
            Reduction::Min | Reduction::All => Range::between(hull.low, self.sure?[0]),
            Reduction::Max | Reduction::Any => Range::between(self.sure?[1], hull.high),
        };
        Some(range)
    }
}

fn total(terms: impl Iterator<Item = Range>) -> Range {
    terms.fold(Range::ZERO, add)
}

fn integral(points: &[[Range; 2]]) -> Range {
    let area = |pair: &[[Range; 2]]| {
        multiply(
            subtract(pair[1][0], pair[0][0]),
            add(pair[0][1], pair[1][1]),
        )
    };
    divide(total(points.windows(2).map(area)), Range::point(2.0))
}

/// Each y enters once, which keeps the range tight. The proof's own sum is grouped otherwise, so its rounding is added.
fn slope(points: &[[Range; 2]]) -> Range {
    let count = Range::point(points.len() as f64);
    let mean = divide(total(points.iter().map(|[x, _]| *x)), count);
    let terms = || points.iter().map(|[x, y]| multiply(subtract(*x, mean), *y));
    let rounding = 4.0 * f64::EPSILON * count.high * total(terms().map(Range::abs)).high;
    let spread = points
        .iter()
        .map(|[x, _]| subtract(*x, mean).abs())
        .map(|offset| multiply(offset, offset));
    divide(total(terms()).widened(rounding), total(spread))
}

/// The range of a number's size, or of a vector's length.
fn size(components: impl Iterator<Item = Range>) -> Range {
    let sizes = components.map(Range::abs);
    sizes
        .reduce(|a, b| a.corners(b, f64::hypot))
        .unwrap_or(Range::ZERO)
}

/// Whether the claim holds for every choice of numbers from the ranges.
pub fn always_holds(sides: &Sides, boxes: &Boxes) -> bool {
    let mut has_element = false;
    for (step, case) in sides.shape.elements() {
        let ranges = |array: &Arc<Array>| -> Vec<Range> {
            array
                .at(step, case)
                .iter()
                .map(|number| boxes.open(*number))
                .collect()
        };
        let kept = sides
            .filter
            .as_ref()
            .map_or(Range::ONE, |filter| ranges(filter)[0]);
        if kept == Range::ZERO {
            continue;
        }
        has_element |= kept == Range::ONE;
        let has_range = sides
            .parts()
            .any(|array| array.at(step, case).iter().any(|number| is_box(*number)));
        if !has_range
            && sides
                .element(step, case)
                .is_some_and(|element| element.holds)
        {
            continue;
        }
        let scale = sides
            .scale
            .as_ref()
            .map_or(Range::ONE, |scale| size(ranges(scale).into_iter()));
        let allowed = sides.tolerance.as_ref().map_or(Range::ZERO, |tolerance| {
            multiply(ranges(tolerance)[0], scale)
        });
        let differences = ranges(&sides.left)
            .into_iter()
            .zip(ranges(&sides.right))
            .map(|(a, b)| subtract(a, b));
        let mut differences = differences.peekable();
        let first = differences.peek().copied().unwrap_or(Range::ZERO);
        let holds = match sides.claim.relation {
            Relation::Less => first.is_less(allowed),
            Relation::LessOrEqual => first.is_less_or_equal(allowed),
            Relation::Greater => subtract(Range::ZERO, first).is_less(allowed),
            Relation::GreaterOrEqual => subtract(Range::ZERO, first).is_less_or_equal(allowed),
            Relation::NotEqual => Range::ZERO.is_less(size(differences)),
            Relation::Equal | Relation::Holds => size(differences).is_less_or_equal(allowed),
        };
        if holds != Range::ONE || !kept.is_bounded() {
            return false;
        }
    }
    has_element
}
