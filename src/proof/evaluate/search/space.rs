//! The inputs that a search may try: a coordinate for each component of each generator.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::interpret::round_to_binary32;
use crate::ir::{Generator, Slot};
use crate::proof::evaluate::array::{Array, Shape};
use crate::proof::evaluate::cases::between;

/// In a range that holds zero, nothing but zero is tried below this share of its larger end. Far below it every
/// product underflows, and every relative tolerance would fail.
const SMALLEST_SHARE: f64 = 1.0 / (1 << 24) as f64;

/// A binary32 number for each coordinate.
pub type Point = Vec<f64>;

#[derive(Clone, Default)]
pub struct Space {
    pub coordinates: Vec<Coordinate>,
    pub parts: Vec<Part>,
}

#[derive(Clone)]
pub struct Coordinate {
    /// As they are written: a `linspace` may run downwards.
    ends: [f64; 2],
    pub low: f64,
    pub high: f64,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Free,
    /// All the coordinates of one path stand at the same share of their ranges.
    OnPath {
        generator: Generator,
        path: usize,
    },
    /// The number of one of its part's own cases.
    Choice,
}

/// A generator, or one axis of a grid.
#[derive(Clone)]
pub struct Part {
    slot: Slot,
    pub coordinates: Range<usize>,
    /// The proof's own cases, and how many cases of the claim each lasts for.
    own: Arc<Array>,
    stride: usize,
}

impl Coordinate {
    fn new(ends: [f64; 2], kind: Kind) -> Self {
        let [from, to] = ends.map(round_to_binary32);
        Self {
            ends,
            low: from.min(to),
            high: from.max(to),
            kind,
        }
    }

    pub fn holds(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    fn generator(&self) -> Generator {
        match self.kind {
            Kind::OnPath { generator, .. } => generator,
            Kind::Free | Kind::Choice => Generator::Uniform,
        }
    }

    /// How far along its range a value lies, from 0 to 1.
    pub fn share_of(&self, value: f64) -> f64 {
        let [from, to] = self.ends;
        let share = match self.generator() {
            _ if value == round_to_binary32(from) => 0.0,
            _ if value == round_to_binary32(to) => 1.0,
            Generator::Logspace => (value / from).ln() / (to / from).ln(),
            _ => (value - from) / (to - from),
        };
        share.clamp(0.0, 1.0)
    }

    pub fn at_share(&self, share: f64) -> f64 {
        between(self.generator(), self.ends, share.clamp(0.0, 1.0))
    }

    /// The nearest value that it may have.
    pub fn nearest(&self, value: f64) -> f64 {
        let value = match self.kind {
            Kind::Choice => value.round(),
            _ => round_to_binary32(value),
        };
        let is_subnormal = value.abs() < f64::from(f32::MIN_POSITIVE);
        if is_subnormal { 0.0 } else { value }.clamp(self.low, self.high)
    }

    /// The same, but zero for a value that is too small to try.
    pub fn nearest_to_try(&self, value: f64) -> f64 {
        let smallest = SMALLEST_SHARE * self.high.max(-self.low);
        let is_too_small = self.holds(0.0) && value.abs() < smallest;
        self.nearest(if is_too_small { 0.0 } else { value })
    }

    pub fn path(&self) -> Option<usize> {
        match self.kind {
            Kind::OnPath { path, .. } => Some(path),
            Kind::Free | Kind::Choice => None,
        }
    }
}

impl Space {
    /// `stride` is `Some` for an axis of a grid, which is a path of its own.
    pub fn add_ranges(
        &mut self,
        slot: Slot,
        generator: Generator,
        bounds: &[[f64; 2]],
        own: Arc<Array>,
        stride: Option<usize>,
    ) {
        let kind = match generator {
            Generator::Linspace | Generator::Logspace => Kind::OnPath {
                generator,
                path: stride.map_or(0, |_| 1 + self.parts.len()),
            },
            _ => Kind::Free,
        };
        let coordinates = bounds.iter().map(|ends| Coordinate::new(*ends, kind));
        self.add(slot, coordinates.collect(), own, stride.unwrap_or(1));
    }

    /// Cases that have no range to move in, but go with any others.
    pub fn add_choice(&mut self, slot: Slot, own: Arc<Array>, stride: usize) {
        let last = (own.shape.len() - 1) as f64;
        self.add(
            slot,
            vec![Coordinate::new([0.0, last], Kind::Choice)],
            own,
            stride,
        );
    }

    fn add(&mut self, slot: Slot, coordinates: Vec<Coordinate>, own: Arc<Array>, stride: usize) {
        let start = self.coordinates.len();
        self.coordinates.extend(coordinates);
        self.parts.push(Part {
            slot,
            coordinates: start..self.coordinates.len(),
            own,
            stride,
        });
    }

    pub fn has_a_range(&self) -> bool {
        self.coordinates
            .iter()
            .any(|coordinate| coordinate.kind != Kind::Choice)
    }

    pub fn slots(&self) -> Vec<Slot> {
        let mut slots: Vec<Slot> = self.parts.iter().map(|part| part.slot).collect();
        slots.dedup();
        slots
    }

    /// How many cases the proof itself has.
    pub fn own_cases(&self) -> usize {
        let cases = self
            .parts
            .iter()
            .map(|part| part.stride * part.own.shape.len());
        cases.max().expect("a space has a part")
    }

    pub fn point_of_case(&self, case: usize) -> Point {
        let mut point = Vec::with_capacity(self.coordinates.len());
        for part in &self.parts {
            let own = case / part.stride % part.own.shape.len();
            match self.coordinates[part.coordinates.start].kind {
                Kind::Choice => point.push(own as f64),
                _ => point.extend(part.own.at(0, own)),
            }
        }
        point
    }

    /// Gives a coordinate a value that it may have, and moves the others of its path along.
    pub fn set(&self, point: &mut Point, coordinate: usize, value: f64) {
        let own = &self.coordinates[coordinate];
        if own.path().is_some() && own.low < own.high {
            let share = own.share_of(value);
            for (other, number) in self.coordinates.iter().zip(point.iter_mut()) {
                if other.path() == own.path() {
                    *number = other.nearest(other.at_share(share));
                }
            }
        }
        point[coordinate] = value;
    }

    /// Each generator's or grid's value, with a case for each point.
    pub fn cases(&self, points: &[&Point]) -> BTreeMap<Slot, Array> {
        let shape = Shape::of_cases(0..points.len());
        let value = |parts: &[Part]| {
            let mut numbers = Vec::new();
            for point in points {
                for part in parts {
                    numbers.extend(match self.coordinates[part.coordinates.start].kind {
                        Kind::Choice => part.own.at(0, point[part.coordinates.start] as usize),
                        _ => &point[part.coordinates.clone()],
                    });
                }
            }
            (
                parts[0].slot,
                Array::new(shape, numbers.len() / points.len(), numbers),
            )
        };
        self.parts
            .chunk_by(|a, b| a.slot == b.slot)
            .map(value)
            .collect()
    }
}
