//! Shortens a failing input to the fewest digits that still fail.

use super::space::{Kind, Point, Space};
use super::{Searcher, Trial};
use crate::proof::evaluate::Outcome;

/// Enough for any binary32.
const MOST_DIGITS: usize = 9;
const MOST_ROUNDS: usize = 48;

impl Searcher<'_, '_> {
    pub(super) fn shrunk(&mut self, mut failing: Trial) -> Outcome<Trial> {
        for _ in 0..MOST_ROUNDS {
            let shorter = shorter_than(&self.slice.space, &failing.point);
            match self
                .judge(shorter)?
                .into_iter()
                .flatten()
                .find(|trial| trial.fails)
            {
                Some(shorter) => failing = shorter,
                None => break,
            }
        }
        Ok(failing)
    }
}

/// The shortest decimal that names the same binary32.
pub fn decimal(value: f64) -> f64 {
    let text = format!("{:e}", value as f32);
    text.parse().expect("a float reads back")
}

/// Zero has none.
fn digits(value: f64) -> usize {
    let text = format!("{:e}", value as f32);
    let mantissa = text.bytes().take_while(|byte| *byte != b'e');
    mantissa.filter(u8::is_ascii_digit).count() - usize::from(value == 0.0)
}

/// The numbers of so many digits on either side of the value, the nearer first.
fn rounded(value: f64, digits: usize) -> [f64; 2] {
    if digits == 0 || value == 0.0 {
        return [0.0; 2];
    }
    let to_digits = |value: f64| -> f64 {
        let text = format!("{value:.*e}", digits - 1);
        text.parse().expect("a float reads back")
    };
    let near = to_digits(value);
    let last_place = 10f64.powi(value.abs().log10().floor() as i32 + 1 - digits as i32);
    [near, to_digits(near + last_place.copysign(value - near))]
}

/// Points near this one that have fewer digits, the shortest first.
fn shorter_than(space: &Space, point: &Point) -> Vec<Point> {
    let ranges = (0..point.len()).filter(|at| space.coordinates[*at].kind != Kind::Choice);
    let ranges: Vec<usize> = ranges.collect();
    // Each by itself; those of one size together, which keeps them equal or opposite; and all at once.
    let mut groups: Vec<Vec<usize>> = vec![ranges.clone()];
    for &one in &ranges {
        let alike = ranges
            .iter()
            .filter(|other| point[**other].abs() == point[one].abs());
        groups.extend([vec![one], alike.copied().collect()]);
    }
    groups.sort();
    groups.dedup();

    let length = |point: &Point| -> usize { ranges.iter().map(|at| digits(point[*at])).sum() };
    let own_length = length(point);
    let mut shorter = Vec::new();
    for group in &groups {
        let longest = group.iter().map(|at| digits(point[*at])).max();
        for (count, side) in
            (0..longest.unwrap_or(0).min(MOST_DIGITS)).flat_map(|count| [(count, 0), (count, 1)])
        {
            let mut candidate = point.clone();
            for &at in group {
                let value = space.coordinates[at].nearest(rounded(point[at], count)[side]);
                space.set(&mut candidate, at, value);
            }
            shorter.push((length(&candidate), candidate));
        }
    }
    shorter.retain(|(length, _)| *length < own_length);
    shorter.sort_by_key(|(length, _)| *length);
    shorter.into_iter().map(|(_, point)| point).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_are_those_of_the_binary32() {
        let counts = [0.0, 1.0, 0.1f32.into(), -1250.0, 0.04045f32.into()].map(digits);
        assert_eq!(counts, [0, 1, 1, 3, 4]);
        assert_eq!(rounded(1.7099, 2), [1.7, 1.8]);
        assert_eq!(rounded(-0.0389, 1), [-0.04, -0.03]);
    }
}
