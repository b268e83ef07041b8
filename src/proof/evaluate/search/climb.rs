//! Climbs from the worst inputs so far. Several climbers start far apart, since the highest start may be on a low hill,
//! and the lower half of them drops out every few rounds.

use super::Trial;
use super::candidates::Candidates;
use super::space::{Point, Space};

const CLIMBERS: usize = 32;
const ROUNDS_BETWEEN_CUTS: usize = 3;
/// Two climbers start at least this share of some range apart.
const APART: f64 = 1.0 / 64.0;
/// A step is from all of a range down to a float's last bit.
const MOST_OCTAVES: f64 = 26.0;

pub struct Climb {
    /// The worst first.
    climbers: Vec<Climber>,
    /// For each point of the last proposal, its climber and the size of its step.
    steps: Vec<(usize, f64)>,
}

struct Climber {
    at: Trial,
    /// The size of its last step up, near which the next is likely.
    octaves: f64,
}

impl Climb {
    pub fn new(space: &Space, mut explored: Vec<Trial>) -> Self {
        explored.sort_by(worst_first);
        let are_apart = |a: &Point, b: &Point| {
            let mut coordinates = space.coordinates.iter().zip(a.iter().zip(b));
            coordinates
                .any(|(range, (a, b))| (range.share_of(*a) - range.share_of(*b)).abs() > APART)
        };
        let mut climbers: Vec<Climber> = Vec::new();
        for trial in explored {
            if climbers.len() == CLIMBERS {
                break;
            }
            if climbers
                .iter()
                .all(|other| are_apart(&other.at.point, &trial.point))
            {
                climbers.push(Climber {
                    at: trial,
                    octaves: 6.0,
                });
            }
        }
        Self {
            climbers,
            steps: Vec::new(),
        }
    }

    pub fn worst(&self) -> Option<&Trial> {
        self.climbers.first().map(|climber| &climber.at)
    }

    pub fn propose(&mut self, candidates: &mut Candidates, count: usize) -> Vec<Point> {
        self.steps.clear();
        let mut points = Vec::with_capacity(count);
        for (index, climber) in self.climbers.iter().enumerate().cycle().take(count) {
            let octaves = match candidates.share() < 0.6 {
                true => (climber.octaves - 2.0 + 7.0 * candidates.share()).clamp(0.0, MOST_OCTAVES),
                false => MOST_OCTAVES * candidates.share(),
            };
            points.push(match candidates.share() < 0.1 {
                true => candidates.jump(&climber.at.point),
                false => candidates.step(&climber.at.point, octaves),
            });
            self.steps.push((index, octaves));
        }
        points
    }

    /// Takes in what came of the last proposal.
    pub fn advance(&mut self, trials: Vec<Option<Trial>>, round: usize) {
        for (trial, &(index, octaves)) in trials.into_iter().zip(&self.steps) {
            if let Some(at) = trial.filter(|trial| trial.is_worse_than(&self.climbers[index].at)) {
                self.climbers[index] = Climber { at, octaves };
            }
        }
        self.climbers.sort_by(|a, b| worst_first(&a.at, &b.at));
        if (round + 1).is_multiple_of(ROUNDS_BETWEEN_CUTS) {
            self.climbers.truncate(self.climbers.len().div_ceil(2));
        }
    }
}

fn worst_first(a: &Trial, b: &Trial) -> std::cmp::Ordering {
    b.fails
        .cmp(&a.fails)
        .then(b.nearness.total_cmp(&a.nearness))
}
