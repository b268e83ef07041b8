//! Reductions, picks, and the functions that work along one axis.

use std::sync::Arc;

use super::array::{Array, Shape};
use super::{Abort, Outcome};
use crate::diagnostic::{Diagnostic, Span};
use crate::interpret::whole;
use crate::ir::{Axes, Op, Reduction, Series};
use crate::plan::Scalar;

pub fn reduce(
    reduction: Reduction,
    value: &Array,
    kind: Scalar,
    filter: Option<&Array>,
    over: Axes,
    span: Span,
) -> Outcome<Array> {
    let whole = Shape::of([value].into_iter().chain(filter), span)?;
    let shape = whole.without(over);
    let width = if reduction == Reduction::Count {
        1
    } else {
        value.width
    };
    let mut result = Array::new(shape, width, vec![0.0; shape.len() * width]);
    let mut counts = vec![0u32; shape.len()];
    for (step, case) in whole.elements() {
        if filter
            .map(|filter| filter.require(step, case))
            .transpose()?
            .is_some_and(|kept| kept[0] == 0.0)
        {
            continue;
        }
        let element = value.require(step, case)?;
        let position = shape.position(step, case);
        if matches!(reduction, Reduction::Min | Reduction::Max)
            && !element.iter().all(|number| number.is_finite())
        {
            let error = Diagnostic::error(
                span,
                "a NaN or an infinity entered this, where it could pass for an answer",
            );
            return Err(Abort::Failed(
                error.hint(format!("the first is at {}", whole.describe(step, case))),
            ));
        }
        counts[position] += 1;
        for (total, &number) in result.data[position * width..]
            .iter_mut()
            .zip(&element[..width])
        {
            *total = match reduction {
                Reduction::Count => *total + 1.0,
                _ if counts[position] == 1 => number,
                Reduction::Sum if kind == Scalar::Unsigned => {
                    whole::exactly(Op::ExactAdd, *total, number)
                }
                Reduction::Sum if kind == Scalar::Integer => {
                    f64::from((*total as i32).wrapping_add(number as i32))
                }
                Reduction::Sum | Reduction::Mean => *total + number,
                Reduction::Min | Reduction::All => total.min(number),
                Reduction::Max | Reduction::Any => total.max(number),
            };
        }
    }
    if counts.contains(&0) && !matches!(reduction, Reduction::Count | Reduction::Any) {
        return Err(Abort::failed(
            span,
            "this reduction is over no elements: its `where` left none",
        ));
    }
    if reduction == Reduction::Mean {
        result
            .data
            .iter_mut()
            .enumerate()
            .for_each(|(at, total)| *total /= f64::from(counts[at / width]));
    }
    result.origins.clone_from(&value.origins);
    Ok(result)
}

/// The elements at one position of an axis.
fn slice(value: &Array, axis: Axes, position: usize) -> Array {
    let shape = value.shape.without(axis);
    let element = |(step, case)| {
        if axis.steps {
            value.at(position, case)
        } else {
            value.at(step, position)
        }
    };
    let mut slice = Array::new(
        shape,
        value.width,
        shape.elements().flat_map(element).copied().collect(),
    );
    slice.inherit([value]);
    slice
}

fn length(shape: Shape, axis: Axes) -> usize {
    if axis.steps { shape.steps } else { shape.cases }.unwrap_or(1)
}

pub fn pick(value: &Array, axis: Axes, number: f64, span: Span) -> Outcome<Array> {
    let last = length(value.shape, axis) - 1;
    let every = if axis.steps { value.shape.every } else { 1 };
    if number >= 0.0 && (number as usize).is_multiple_of(every) && number as usize / every <= last {
        return Ok(slice(value, axis, number as usize / every));
    }
    Err(Abort::mistake(
        span,
        match axis {
            Axes::STEPS => {
                format!(
                    "step {number} was not recorded: the run has 0 to {} in steps of {every}",
                    last * every
                )
            }
            _ => format!("there is no case {number}: they run from 0 to {last}"),
        },
    ))
}

pub fn along(function: Series, operands: &[Arc<Array>], axis: Axes, span: Span) -> Outcome<Array> {
    let whole = Shape::of(operands.iter().map(|operand| &**operand), span)?;
    let y = &*operands[0];
    let x = &*operands[operands.len() - 1];
    let count = length(whole, axis);
    match function {
        Series::First => return Ok(slice(y, axis, 0)),
        Series::Last => return Ok(slice(y, axis, count - 1)),
        Series::Previous => {
            let stride = y.width
                * if axis.steps {
                    whole.cases.unwrap_or(1)
                } else {
                    1
                };
            let mut shifted = Array::new(
                whole,
                y.width,
                [&y.data[..stride], &y.data[..y.data.len() - stride]].concat(),
            );
            shifted.inherit([y]);
            return Ok(shifted);
        }
        _ => operands
            .iter()
            .try_for_each(|operand| operand.require_sound())?,
    }
    let mut result = Array::with_room(whole.without(axis), y.width, span)?;
    result.inherit([y, x]);
    for (_, case) in result.shape.elements() {
        for component in 0..y.width {
            let point = |at: usize| {
                let (step, case) = if axis.steps { (at, case) } else { (0, at) };
                (x.at(step, case)[0], y.at(step, case)[component])
            };
            let points: Vec<(f64, f64)> = (0..count).map(point).collect();
            result.data.push(match function {
                Series::Slope => slope(&points),
                Series::Order => slope(
                    &points
                        .iter()
                        .map(|(h, error)| (h.ln(), error.ln()))
                        .collect::<Vec<_>>(),
                ),
                Series::Integral => points
                    .windows(2)
                    .map(|pair| (pair[1].0 - pair[0].0) * (pair[0].1 + pair[1].1) / 2.0)
                    .sum(),
                _ => period(&points).map_err(|problem| {
                    let place = result.shape.cases.map(|_| format!("at case {case}"));
                    Abort::Failed(
                        Diagnostic::error(span, format!("there is no period: {problem}"))
                            .maybe_hint(place),
                    )
                })?,
            });
        }
    }
    Ok(result)
}

/// By least squares.
fn slope(points: &[(f64, f64)]) -> f64 {
    let count = points.len() as f64;
    let (mean_x, mean_y) = points
        .iter()
        .fold((0.0, 0.0), |(a, b), (x, y)| (a + x / count, b + y / count));
    let moment = |term: &dyn Fn(f64, f64) -> f64| {
        points
            .iter()
            .map(|(x, y)| term(x - mean_x, y - mean_y))
            .sum::<f64>()
    };
    moment(&|x, y| x * y) / moment(&|x, _| x * x)
}

fn period(points: &[(f64, f64)]) -> Result<f64, &'static str> {
    if !points.iter().all(|(t, y)| t.is_finite() && y.is_finite()) {
        return Err("the series holds a NaN or an infinity");
    }
    let downward = points
        .windows(2)
        .filter(|pair| pair[0].1 > 0.0 && pair[1].1 <= 0.0);
    let times: Vec<f64> = downward
        .map(|pair| pair[0].0 + (pair[1].0 - pair[0].0) * pair[0].1 / (pair[0].1 - pair[1].1))
        .collect();
    match times[..] {
        [first, .., last] => Ok((last - first) / (times.len() - 1) as f64),
        _ => Err("the series crosses zero downwards fewer than two times"),
    }
}
