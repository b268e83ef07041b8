//! How near a claim's elements are to failing, and how they differ between two adapters.

use crate::ir::Relation;
use crate::proof::evaluate::array::Array;
use crate::proof::evaluate::judging::Sides;

/// A step and a case.
pub type Position = (usize, usize);

impl Sides<'_> {
    /// It grows as an element comes nearer to failing, and beyond.
    pub(super) fn strain(&self, (step, case): Position) -> f64 {
        let Some(element) = self.element(step, case) else {
            return f64::NEG_INFINITY;
        };
        match element.allowed {
            _ if !element.is_finite => f64::INFINITY,
            _ if self.claim.relation == Relation::NotEqual => -element.distance,
            Some(allowed) if allowed > 0.0 => element.distance / allowed - 1.0,
            _ => element.distance,
        }
    }

    pub(super) fn most_strained(&self) -> (Position, f64) {
        let strains = self
            .shape
            .elements()
            .map(|position| (position, self.strain(position)));
        strains
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .expect("a value has an element")
    }

    /// Each component of the left side, less that of the right.
    pub(super) fn difference(&self, (step, case): Position) -> impl Iterator<Item = f64> {
        let pairs = self
            .left
            .at(step, case)
            .iter()
            .zip(self.right.at(step, case));
        pairs.map(|(left, right)| left - right)
    }

    /// The first element that either of them checks, and for which they have other values.
    pub(super) fn first_change(&self, other: &Self) -> Option<Position> {
        if self.shape != other.shape {
            return Some((0, 0));
        }
        self.shape.elements().find(|&(step, case)| {
            let pairs = self.parts().zip(other.parts());
            let mut numbers =
                pairs.flat_map(|(a, b)| a.at(step, case).iter().zip(b.at(step, case)));
            numbers.any(|(a, b)| a != b && !(a.is_nan() && b.is_nan()))
                && [self, other]
                    .iter()
                    .any(|sides| sides.element(step, case).is_some())
        })
    }

    /// Where an element lies, and the arguments that the laws had there.
    pub(super) fn describe(&self, (step, case): Position) -> Vec<String> {
        let mut all = Array::new(self.shape, 0, Vec::new());
        all.inherit(self.parts());
        let place =
            (self.shape.len() > 1).then(|| format!("it is {}", self.shape.describe(step, case)));
        let inputs = all
            .origins
            .iter()
            .filter_map(|origin| origin.describe(self.shape, step, case));
        let mut lines: Vec<String> = place.into_iter().chain(inputs).collect();
        lines.dedup();
        lines
    }
}
