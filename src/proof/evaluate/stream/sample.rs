//! Picks the few cases of a stream that a plot needs. No spike is lost, however narrow.

use std::collections::{BTreeMap, BTreeSet};

use crate::ir::PlotMark;
use crate::proof::evaluate::reduction::extreme;
use crate::proof::evaluate::{Evaluation, Outcome};

/// More than a plot has pixels across.
const BUCKETS: usize = 4096;

/// By bucket, and by what is sought there: the case that scores most, and its score.
pub struct Sample(BTreeMap<(usize, Sought), (f64, usize)>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sought {
    First,
    Last,
    /// Along an axis.
    Least(usize),
    Greatest(usize),
    NotFinite,
}

impl Evaluation<'_> {
    /// Of the stretch that this evaluation holds, of so many `cases` in all.
    pub(super) fn sample(&self, mark: &PlotMark, cases: usize) -> Outcome<Sample> {
        let length = cases.div_ceil(BUCKETS);
        let mut sample = Sample(BTreeMap::new());
        for (axis, value) in mark.expressions().into_iter().enumerate() {
            let values = self.sound(value)?;
            if values.shape.cases.is_none() || values.width > 1 {
                continue;
            }
            let mut first = values.shape.first_case;
            let mut rest = &values.data[..];
            while !rest.is_empty() {
                let numbers;
                (numbers, rest) = rest.split_at(rest.len().min(length - first % length));
                sample.take(first / length, axis, first, numbers);
                first += numbers.len();
            }
        }
        Ok(sample)
    }
}

impl Sample {
    fn take(&mut self, bucket: usize, axis: usize, first: usize, numbers: &[f64]) {
        let last = first + numbers.len() - 1;
        self.offer((bucket, Sought::First), 0.0, first);
        self.offer((bucket, Sought::Last), last as f64, last);
        for (sought, sign) in [(Sought::Least(axis), -1.0), (Sought::Greatest(axis), 1.0)] {
            let found = extreme(numbers, sign).or_else(|| {
                let bad = numbers.iter().position(|number| !number.is_finite())?;
                self.offer((bucket, Sought::NotFinite), 0.0, first + bad);
                let finite = (0..numbers.len()).filter(|at| numbers[*at].is_finite());
                finite.max_by(|a, b| (sign * numbers[*a]).total_cmp(&(sign * numbers[*b])))
            });
            if let Some(at) = found {
                self.offer((bucket, sought), sign * numbers[at], first + at);
            }
        }
    }

    fn offer(&mut self, place: (usize, Sought), score: f64, case: usize) {
        let best = self.0.entry(place).or_insert((score, case));
        if score > best.0 {
            *best = (score, case);
        }
    }

    pub fn absorb(&mut self, later: Self) {
        for (place, (score, case)) in later.0 {
            self.offer(place, score, case);
        }
    }

    /// In order.
    pub fn cases(self) -> Vec<usize> {
        let cases: BTreeSet<usize> = self.0.into_values().map(|(_, case)| case).collect();
        cases.into_iter().collect()
    }
}
