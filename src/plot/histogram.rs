//! Counts samples into bins.

use super::Mark;
use super::figure::Axis;
use super::scale::{Scale, spaced, unspaced};

impl Mark {
    /// The density of those `samples` that the axis can show, in `count` bins that are equally wide on it. The bins' areas
    /// add up to `area`, which is 1 if the unit of y is the reciprocal of that of x.
    pub fn histogram(label: String, samples: &[f64], count: usize, axis: &Axis, area: f64) -> Self {
        let shown = || {
            samples
                .iter()
                .filter_map(|&sample| spaced(sample, axis.log))
        };
        let mut range = Scale::empty(axis.log);
        shown().for_each(|sample| range.include(sample));
        if range.low > range.high {
            return Self::Histogram {
                label,
                bins: Vec::new(),
            };
        }
        let range = range.opened();
        let mut counts = vec![0u64; count];
        for sample in shown() {
            // The last bin holds its right edge too.
            counts[((range.share(sample) * count as f64) as usize).min(count - 1)] += 1;
        }
        let total = counts.iter().sum::<u64>() as f64;
        let edge = |index: usize| {
            unspaced(
                range.low + range.span() * index as f64 / count as f64,
                axis.log,
            )
        };
        let bin = |(index, &inside): (usize, &u64)| {
            let [left, right] = [index, index + 1].map(edge);
            [left, right, area * inside as f64 / total / (right - left)]
        };
        Self::Histogram {
            label,
            bins: counts.iter().enumerate().map(bin).collect(),
        }
    }
}
