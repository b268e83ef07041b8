//! `deviation`, `quantile`, `cumulative` and `interpolate`.

use super::array::{Array, Shape};
use super::format::{EXACT_DIGITS, quantity};
use super::{Abort, Evaluation, Outcome};
use crate::diagnostic::{Diagnostic, Span};
use crate::interpret::{POISON, round_to_binary32};
use crate::ir::{Axes, Expr, Summary};

impl Evaluation<'_> {
    pub(super) fn summarise(
        &self,
        summary: &Summary,
        value: &Expr,
        filter: Option<&Expr>,
        over: Axes,
        span: Span,
    ) -> Outcome<Array> {
        let share = match summary {
            Summary::Deviation => None,
            Summary::Quantile(share) => Some(self.share(share)?),
        };
        let value = self.map(value)?;
        let filter = filter.map(|filter| self.map(filter)).transpose()?;
        let whole = Shape::of([&*value].into_iter().chain(filter.as_deref()), span)?;
        let mut result = Array::with_room(whole.without(over), value.width, span)?;
        result.origins.clone_from(&value.origins);

        let mut samples = vec![Vec::new(); result.shape.len() * value.width];
        for (step, case) in whole.elements() {
            if filter
                .as_ref()
                .map(|filter| filter.require(step, case))
                .transpose()?
                .is_some_and(|kept| kept[0] == 0.0)
            {
                continue;
            }
            let element = value.require(step, case)?;
            // Sorting would put it at one end, where most quantiles would never see it.
            if share.is_some() && !element.iter().all(|number| number.is_finite()) {
                let error = Diagnostic::error(
                    span,
                    "a NaN or an infinity entered this, where it could pass for an answer",
                );
                return Err(Abort::Failed(
                    error.hint(format!("the first is at {}", whole.describe(step, case))),
                ));
            }
            let components = &mut samples[result.shape.position(step, case) * value.width..];
            components
                .iter_mut()
                .zip(element)
                .for_each(|(sample, number)| sample.push(*number));
        }
        for mut sample in samples {
            result.data.push(match (share, sample.len()) {
                (_, 0) => {
                    return Err(Abort::failed(
                        span,
                        "this reduction is over no elements: its `where` left none",
                    ));
                }
                (None, 1) => {
                    return Err(Abort::failed(
                        span,
                        "one element has no sample standard deviation",
                    ));
                }
                (None, _) => deviation(&sample),
                (Some(share), _) => quantile(&mut sample, share),
            });
        }
        Ok(result)
    }

    fn share(&self, share: &Expr) -> Outcome<f64> {
        let number = self.number(share)?;
        if !(0.0..=1.0).contains(&number) {
            return Err(Abort::mistake(
                share.span,
                format!("`p` lies between 0 and 1, but this is {number}"),
            ));
        }
        Ok(number)
    }

    pub(super) fn cumulative(&self, value: &Expr, along: Axes) -> Outcome<Array> {
        let mut sums = Array::clone(&*self.sound(value)?);
        let stride = sums.width
            * if along.steps {
                sums.shape.cases.unwrap_or(1)
            } else {
                1
            };
        for index in stride..sums.data.len() {
            sums.data[index] += sums.data[index - stride];
        }
        Ok(sums)
    }

    /// An `x` outside the table is poisoned, so it fails the proof unless a `where` or a condition leaves it out.
    pub(super) fn interpolate(
        &self,
        [x, xs, ys]: &[Expr; 3],
        along: Axes,
        span: Span,
    ) -> Outcome<Array> {
        let places = self.map(x)?;
        let knots = self.sound(xs)?;
        let heights = self.sound(ys)?;
        let table = Shape::of([&*knots, &*heights], span)?;
        let count = if along.steps {
            table.steps
        } else {
            table.cases
        }
        .expect("the checker found the axis");
        // Along steps, each case may have a table of its own.
        let entry = |index: usize, case: usize| {
            if along.steps {
                (index, case)
            } else {
                (0, index)
            }
        };
        let column = |case: usize| -> Vec<f64> {
            (0..count)
                .map(|index| entry(index, case))
                .map(|(step, case)| knots.at(step, case)[0])
                .collect()
        };
        let columns: Vec<Vec<f64>> = (0..knots.shape.without(along).len()).map(column).collect();
        columns
            .iter()
            .try_for_each(|column| require_ascending(column, xs))?;

        let mut result = Array::with_room(
            places.shape.meet(table.without(along), span)?,
            heights.width,
            span,
        )?;
        result.inherit([&*places, &*knots, &*heights]);
        for (step, case) in result.shape.elements() {
            let column = &columns[case.min(columns.len() - 1)];
            let place = places.at(step, case)[0];
            let Some((below, share)) = locate(column, place) else {
                result
                    .data
                    .extend(std::iter::repeat_n(POISON, result.width));
                result
                    .poison
                    .get_or_insert_with(|| outside(place, column, x));
                continue;
            };
            let height = |index: usize| {
                let (step, case) = entry(index, case);
                heights.at(step, case)
            };
            let above = if share == 0.0 { below } else { below + 1 };
            result.data.extend(
                height(below)
                    .iter()
                    .zip(height(above))
                    .map(|(from, to)| from + (to - from) * share),
            );
        }
        Ok(result)
    }
}

/// In two passes, which lose nothing to a large mean.
fn deviation(sample: &[f64]) -> f64 {
    let count = sample.len() as f64;
    let offsets = || sample.iter().map(|number| number - sample[0]);
    let mean = offsets().sum::<f64>() / count;
    (offsets().map(|offset| (offset - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt()
}

fn quantile(sample: &mut [f64], share: f64) -> f64 {
    let position = share * (sample.len() - 1) as f64;
    let (_, below, larger) = sample.select_nth_unstable_by(position as usize, f64::total_cmp);
    let above = larger.iter().copied().reduce(f64::min).unwrap_or(*below);
    *below + (above - *below) * position.fract()
}

fn require_ascending(column: &[f64], xs: &Expr) -> Outcome<()> {
    let shown = |index: usize| quantity(&column[index..], &xs.ty, EXACT_DIGITS);
    if let Some(index) = column.iter().position(|knot| !knot.is_finite()) {
        return Err(Abort::failed(
            xs.span,
            format!(
                "`xs` must be finite, but its value {index} is {}",
                shown(index)
            ),
        ));
    }
    match column
        .array_windows()
        .position(|[before, after]| before >= after)
    {
        Some(index) => Err(Abort::failed(
            xs.span,
            format!(
                "`xs` must ascend, but {} follows {}",
                shown(index + 1),
                shown(index)
            ),
        )),
        None => Ok(()),
    }
}

/// The last knot at or below `place`, and how far `place` is towards the next.
fn locate(column: &[f64], place: f64) -> Option<(usize, f64)> {
    let last = column.len() - 1;
    if !(column[0]..column[last]).contains(&place) {
        // A generator rounds its cases, so `linspace` between the table's own ends may pass them by that much.
        let is_end =
            |end: &usize| place == column[*end] || place == round_to_binary32(column[*end]);
        return [0, last].into_iter().find(is_end).map(|end| (end, 0.0));
    }
    let below = column.partition_point(|knot| *knot <= place) - 1;
    Some((
        below,
        (place - column[below]) / (column[below + 1] - column[below]),
    ))
}

fn outside(place: f64, column: &[f64], x: &Expr) -> Abort {
    let [place, first, last] = [place, column[0], column[column.len() - 1]]
        .map(|number| quantity(&[number], &x.ty, EXACT_DIGITS));
    Abort::failed(
        x.span,
        format!("{place} is outside the table, which runs from {first} to {last}"),
    )
}
