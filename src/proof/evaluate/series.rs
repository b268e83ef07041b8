//! Picks, and the functions that work along one axis.

use std::sync::Arc;

use super::array::{Array, Shape};
use super::{Abort, Outcome};
use crate::diagnostic::{Diagnostic, Span};
use crate::interpret::POISON;
use crate::ir::{Axes, Series};

/// The elements at one position of an axis.
pub fn slice(value: &Array, axis: Axes, position: usize) -> Array {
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

/// The case that a number names.
pub fn case_among(cases: usize, number: f64, span: Span) -> Outcome<usize> {
    if (0.0..cases as f64).contains(&number) {
        return Ok(number as usize);
    }
    let message = format!(
        "there is no case {number}: they run from 0 to {}",
        cases - 1
    );
    Err(Abort::mistake(span, message))
}

pub fn pick(value: &Array, axis: Axes, number: f64, span: Span) -> Outcome<Array> {
    if let Some(other) = value.shape.other_every.filter(|_| axis.steps) {
        let every = value.shape.every;
        let message = format!(
            "this joins runs recorded every {every} and every {other} steps, so it has no one step {number}"
        );
        let hint = "such runs meet by position: pick the step from each before you join them";
        return Err(Abort::Mistake(Diagnostic::error(span, message).hint(hint)));
    }
    let count = length(value.shape, axis);
    if axis.cases {
        return Ok(slice(value, axis, case_among(count, number, span)?));
    }
    let every = value.shape.every;
    if number >= 0.0 && (number as usize).is_multiple_of(every) && number as usize / every < count {
        return Ok(slice(value, axis, number as usize / every));
    }
    let last = (count - 1) * every;
    let message =
        format!("step {number} was not recorded: the run has 0 to {last} in steps of {every}");
    Err(Abort::mistake(span, message))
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
    result.poison = None;
    for (_, case) in result.shape.elements() {
        for component in 0..y.width {
            let point = |at: usize| {
                let (step, case) = if axis.steps { (at, case) } else { (0, at) };
                (x.at(step, case)[0], y.at(step, case)[component])
            };
            let points: Vec<(f64, f64)> = (0..count).map(point).collect();
            let found = match function {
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
                _ => period(&points).unwrap_or_else(|problem| {
                    let place = result.shape.cases.map(|_| format!("at case {case}"));
                    let error = Diagnostic::error(span, format!("there is no period: {problem}"));
                    result
                        .poison
                        .get_or_insert(Abort::Failed(error.maybe_hint(place)));
                    POISON
                }),
            };
            result.data.push(found);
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
