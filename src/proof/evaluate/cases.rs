//! The ways to make cases: lists, generators, grids and sweeps.

use std::f64::consts::TAU;
use std::sync::Arc;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::array::{Array, Shape};
use super::{Abort, Evaluation, Outcome, origin};
use crate::diagnostic::Span;
use crate::interpret::round_to_binary32;
use crate::ir::{Expr, Generator, Sweep, extent_of};

fn with_cases(count: f64, span: Span) -> Outcome<Shape> {
    if count < 1.0 {
        return Err(Abort::mistake(
            span,
            format!("there must be at least one case, but this asks for {count}"),
        ));
    }
    let [cases, ..] = extent_of(&[count]).map_err(|message| Abort::mistake(span, message))?;
    Ok(Shape {
        cases: Some(cases),
        ..Shape::SINGLE
    })
}

/// The value at a share of the way from one end of a generator's range to the other.
pub fn between(generator: Generator, [a, b]: [f64; 2], share: f64) -> f64 {
    match generator {
        Generator::Linspace => a * (1.0 - share) + b * share,
        Generator::Logspace => a.signum() * a.abs().powf(1.0 - share) * b.abs().powf(share),
        Generator::Uniform => a + (b - a) * share,
        Generator::Normal => unreachable!("a normal distribution has no ends"),
    }
}

/// One case from each value.
pub fn stacked(items: &[Arc<Array>], span: Span) -> Outcome<Array> {
    let shape = Shape {
        cases: Some(items.len()),
        ..Shape::of(items.iter().map(|item| &**item), span)?
    };
    let mut stacked = Array::with_room(shape, items[0].width, span)?;
    stacked.poison = items.iter().find_map(|item| item.poison.clone());
    shape
        .elements()
        .for_each(|(step, case)| stacked.data.extend(items[case].at(step, 0)));
    Ok(stacked)
}

pub fn grid(lists: &[Arc<Array>], span: Span) -> Outcome<Array> {
    let shape = with_cases(
        lists.iter().map(|list| list.shape.len() as f64).product(),
        span,
    )?;
    let mut grid = Array::with_room(shape, lists.iter().map(|list| list.width).sum(), span)?;
    lists.iter().try_for_each(|list| list.require_sound())?;
    for mut case in 0..shape.len() {
        for list in lists {
            grid.data.extend(list.at(0, case % list.shape.len()));
            case /= list.shape.len();
        }
    }
    Ok(grid)
}

impl<'a> Evaluation<'a> {
    pub(super) fn generate(
        &mut self,
        generator: Generator,
        [first, second, count]: &[Expr; 3],
        stream: u64,
        span: Span,
    ) -> Outcome<Array> {
        let shape = with_cases(self.number(count)?, count.span)?;
        let first = self.sound(first)?;
        let second = self.sound(second)?;
        let width = first.width.max(second.width);
        let bounds: Vec<(f64, f64)> = (0..width)
            .map(|at| (first.data[at % first.width], second.data[at % second.width]))
            .collect();
        let problem = bounds.iter().find_map(|(a, b)| match generator {
            _ if !(a.is_finite() && b.is_finite()) => Some("a generator's arguments must be finite"),
            Generator::Logspace if a.signum() != b.signum() || *a == 0.0 || *b == 0.0 => {
                Some("`logspace` takes its ends as values, not exponents, so they must have one sign and not be zero")
            }
            Generator::Uniform if a > b => Some("`uniform` takes the low bound first"),
            Generator::Normal if *b < 0.0 => Some("a deviation cannot be negative"),
            _ => None,
        });
        if let Some(problem) = problem {
            return Err(Abort::mistake(span, problem));
        }
        let mut random = ChaCha8Rng::seed_from_u64(self.setting.seed);
        if matches!(generator, Generator::Uniform | Generator::Normal) {
            let repeats = self.draws.entry(stream).or_default();
            random.set_stream(stream | *repeats << 32);
            *repeats += 1;
        }
        let mut draw = || (random.next_u64() >> 11) as f64 / (1u64 << 53) as f64;
        let mut cases = Array::with_room(shape, width, span)?;
        let last = (shape.len() - 1).max(1) as f64;
        for share in (0..shape.len()).map(|case| case as f64 / last) {
            cases.data.extend(bounds.iter().map(|&(a, b)| {
                round_to_binary32(match generator {
                    Generator::Linspace | Generator::Logspace => between(generator, [a, b], share),
                    Generator::Uniform => between(generator, [a, b], draw()),
                    // Box and Muller's transform.
                    Generator::Normal => {
                        a + b * (-2.0 * (1.0 - draw()).ln()).sqrt() * (TAU * draw()).cos()
                    }
                })
            }));
        }
        Ok(cases)
    }

    pub(super) fn sweep(&mut self, sweep: &'a Sweep) -> Outcome<()> {
        let list = self.sound(&sweep.list)?;
        self.evidence.weigh_case(sweep.item, &sweep.list);
        let mut results = Vec::new();
        for case in 0..list.shape.len() {
            self.watch_clock(sweep.span)?;
            self.slots.insert(
                sweep.item,
                Arc::new(Array::new(
                    Shape::SINGLE,
                    list.width,
                    list.at(0, case).to_vec(),
                )),
            );
            let own_reads = self.evidence.reads.take();
            self.instructions(&sweep.body)?;
            self.evidence.reads.replace(own_reads);
            let result = self.map(&sweep.value)?;
            Array::with_room(
                Shape {
                    cases: list.shape.cases,
                    ..result.shape
                },
                result.width,
                sweep.span,
            )?;
            results.push(Arc::new(Array {
                origins: origin::single_values(&result.origins),
                ..Arc::unwrap_or_clone(result)
            }));
        }
        let mut stacked = stacked(&results, sweep.span)?;
        let arguments = vec![(sweep.name.clone(), sweep.list.ty.clone(), list)];
        stacked.origins.push(Arc::new(super::array::Origin {
            name: "the sweep".into(),
            arguments,
        }));
        stacked.origins.extend(origin::stacked(&results));
        self.slots.insert(sweep.result, Arc::new(stacked));
        Ok(())
    }
}
