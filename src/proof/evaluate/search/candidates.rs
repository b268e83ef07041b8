//! Makes up inputs: those at which code tends to break, and steps away from one that is bad already.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::space::{Coordinate, Kind, Point, Space};

/// Apart from the streams of a proof's own generators.
const STREAM: u64 = u64::MAX;
/// With more coordinates than this, the corners are left to chance.
const MOST_FOR_ALL_CORNERS: usize = 8;

pub struct Candidates<'s> {
    space: &'s Space,
    notable: Vec<Notable>,
    random: ChaCha8Rng,
}

/// The values of one coordinate that are worth trying for their own sake.
struct Notable {
    /// Its ends, and 0, 1 and -1.
    plain: Vec<f64>,
    /// Those, the code's constants, powers of two, and the floats next to all of them.
    all: Vec<f64>,
}

impl Notable {
    fn of(coordinate: &Coordinate, constants: &[f64]) -> Self {
        let inside = |value: &f64| coordinate.holds(*value);
        let plain = [coordinate.low, coordinate.high, 0.0, 1.0, -1.0];
        let plain: Vec<f64> = plain.into_iter().filter(inside).collect();
        if coordinate.kind == Kind::Choice {
            let all = plain.clone();
            return Self { plain, all };
        }
        let signed = |value: f64| [value, -value];
        let powers = (-126..=127)
            .map(|exponent| 2f64.powi(exponent))
            .flat_map(signed);
        let powers = powers.filter(|power| coordinate.nearest_to_try(*power) == *power);
        let constants = constants.iter().copied().flat_map(signed);
        let with_neighbours = |value: f64| {
            let float = value as f32;
            [float, float.next_down(), float.next_up()].map(f64::from)
        };
        let mut all: Vec<f64> = Vec::new();
        for value in plain
            .iter()
            .copied()
            .chain(constants)
            .chain(powers)
            .flat_map(with_neighbours)
        {
            if coordinate.nearest(value) == value && !all.contains(&value) {
                all.push(value);
            }
        }
        Self { plain, all }
    }
}

impl<'s> Candidates<'s> {
    pub fn new(space: &'s Space, constants: &[f64], seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(STREAM);
        let notable = |coordinate| Notable::of(coordinate, constants);
        Self {
            space,
            notable: space.coordinates.iter().map(notable).collect(),
            random,
        }
    }

    /// From 0 up to 1.
    pub fn share(&mut self) -> f64 {
        (self.random.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.share() * count as f64) as usize
    }

    /// Adds points until there are `count`: the proof's own, the corners, each notable value by itself, and mixtures.
    pub fn explore(&mut self, points: &mut Vec<Point>, count: usize) {
        let own = self.space.own_cases();
        let own = (0..own).step_by(own.div_ceil(count / 4));
        points.extend(own.map(|case| self.space.point_of_case(case)));
        points.extend(self.corners());

        let most_notable = self.notable.iter().map(|notable| notable.all.len()).max();
        for rank in 0..most_notable.unwrap_or(0) {
            for coordinate in 0..self.notable.len() {
                if let Some(&value) = self.notable[coordinate].all.get(rank)
                    && points.len() < count * 3 / 4
                {
                    let mut point = self.anywhere();
                    self.space.set(&mut point, coordinate, value);
                    points.push(point);
                }
            }
        }
        while points.len() < count {
            points.push(self.mixture());
        }
    }

    fn corners(&self) -> Vec<Point> {
        let coordinates = &self.space.coordinates;
        let corner = |ends: usize| {
            let mut point = self.space.point_of_case(0);
            for (index, coordinate) in coordinates.iter().enumerate() {
                let is_high = ends >> (index % MOST_FOR_ALL_CORNERS) & 1 == 1;
                let end = if is_high {
                    coordinate.high
                } else {
                    coordinate.low
                };
                self.space.set(&mut point, index, end);
            }
            point
        };
        (0..1 << coordinates.len().min(MOST_FOR_ALL_CORNERS))
            .map(corner)
            .collect()
    }

    fn anywhere(&mut self) -> Point {
        let mut point = self.space.point_of_case(0);
        for coordinate in 0..point.len() {
            self.redraw(&mut point, coordinate);
        }
        point
    }

    fn redraw(&mut self, point: &mut Point, coordinate: usize) {
        let own = &self.space.coordinates[coordinate];
        let value = own.nearest_to_try(own.at_share(self.share()));
        self.space.set(point, coordinate, value);
    }

    /// Some coordinates notable, and perhaps two things equal or opposite.
    fn mixture(&mut self) -> Point {
        let mut point = self.anywhere();
        let chance = self.share();
        let is_plain = self.share() < 0.5;
        for coordinate in 0..point.len() {
            if self.share() < chance {
                let notable = &self.notable[coordinate];
                let count = if is_plain {
                    notable.plain.len()
                } else {
                    notable.all.len()
                };
                let rank = self.below(count);
                let notable = &self.notable[coordinate];
                let value = if is_plain {
                    notable.plain[rank]
                } else {
                    notable.all[rank]
                };
                self.space.set(&mut point, coordinate, value);
            }
        }
        while point.len() > 1 && self.share() < 0.4 {
            self.relate(&mut point);
        }
        point
    }

    /// Makes two components, or two whole arguments, equal or opposite.
    fn relate(&mut self, point: &mut Point) {
        let sign = if self.share() < 0.6 { 1.0 } else { -1.0 };
        let parts = &self.space.parts;
        let [one, other] = [(); 2].map(|()| parts[self.below(parts.len())].coordinates.clone());
        if one != other && one.len() == other.len() {
            one.zip(other)
                .for_each(|(one, other)| self.equate(point, [one, other], sign));
        } else {
            let pair = [(); 2].map(|()| self.below(point.len()));
            self.equate(point, pair, sign);
        }
    }

    fn equate(&mut self, point: &mut Point, [from, to]: [usize; 2], sign: f64) {
        let [source, target] = [from, to].map(|index| &self.space.coordinates[index]);
        // Where the target's range lies, as the source sees it.
        let [one_end, other_end] = [target.low, target.high].map(|end| sign * end);
        let low = source.low.max(one_end.min(other_end));
        let high = source.high.min(one_end.max(other_end));
        if low > high || [source.kind, target.kind].contains(&Kind::Choice) {
            return;
        }
        if !(low..=high).contains(&point[from]) {
            let value = source.nearest_to_try(low + (high - low) * self.share());
            self.space.set(point, from, value);
        }
        let value = target.nearest(sign * point[from]);
        self.space.set(point, to, value);
    }

    /// A point near `from`, about `2^-octaves` of the ranges away.
    pub fn step(&mut self, from: &Point, octaves: f64) -> Point {
        let mut point = from.clone();
        let first = self.below(point.len());
        let chance = [0.0, 0.5, 1.0][self.below(3)];
        // A ridge often runs along a diagonal, where two arguments are nearly equal.
        let common = (self.share() < 0.25).then(|| 2.0 * self.share() - 1.0);
        let is_relative = self.share() < 0.25;
        for (index, coordinate) in self.space.coordinates.iter().enumerate() {
            if index != first && self.share() >= chance {
                continue;
            }
            let length = common.unwrap_or_else(|| 2.0 * self.share() - 1.0) * (-octaves).exp2();
            let before = point[index];
            let moved = match is_relative && before != 0.0 {
                true => before * (1.0 + length),
                false => coordinate.at_share(coordinate.share_of(before) + length),
            };
            self.space
                .set(&mut point, index, coordinate.nearest_to_try(moved));
        }
        point
    }

    /// The point with one coordinate anywhere, or at a notable value.
    pub fn jump(&mut self, from: &Point) -> Point {
        let mut point = from.clone();
        let coordinate = self.below(point.len());
        if self.share() < 0.5 {
            self.redraw(&mut point, coordinate);
        } else {
            let rank = self.below(self.notable[coordinate].all.len());
            self.space
                .set(&mut point, coordinate, self.notable[coordinate].all[rank]);
        }
        point
    }
}
