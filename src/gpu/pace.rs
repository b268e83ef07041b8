//! How many steps to put in a submission, so that it is short enough for any driver.

use std::time::Duration;

use crate::plan::Routine;

/// Lavapipe ends an invocation's loops after 65,535 iterations in all.
const MOST_LOOPED_STEPS: usize = 60_000;
const MOST_DISPATCHES: usize = 2048;
/// What a software adapter does in about a tenth of a second.
const FIRST_SUBMISSION_COST: f64 = 1e9;
/// Well under the two seconds after which Windows resets a GPU.
const SHORT_SUBMISSION: Duration = Duration::from_millis(100);
const FASTEST_GROWTH: f64 = 8.0;

pub struct Pace {
    /// What fits in the time, going by the submissions so far.
    timely: usize,
    /// What the driver takes, however long it lasts.
    most: usize,
    is_first: bool,
}

impl Pace {
    pub fn of(routine: &Routine) -> Self {
        let most = if routine.repeats {
            MOST_DISPATCHES / routine.dispatches.len()
        } else {
            MOST_LOOPED_STEPS
        };
        let timely = (FIRST_SUBMISSION_COST / routine.cost) as usize;
        Self {
            timely,
            most,
            is_first: true,
        }
    }

    /// For a user's own dispatch.
    pub fn of_unknown_cost() -> Self {
        Self {
            timely: 1,
            most: MOST_DISPATCHES,
            is_first: true,
        }
    }

    pub fn steps(&self) -> usize {
        self.timely.min(self.most).max(1)
    }

    /// The adapter cut a loop short in a submission of this many steps.
    pub fn note_cut(&mut self, steps: usize) {
        self.most = steps / 3;
    }

    pub fn note_time(&mut self, steps: usize, took: Duration) {
        // The first submission's time is mostly the driver compiling, and says little.
        let slowest_growth = if self.is_first { 0.5 } else { 0.1 };
        let growth = SHORT_SUBMISSION.as_secs_f64() / took.as_secs_f64().max(1e-6);
        let scaled = (steps as f64 * growth.clamp(slowest_growth, FASTEST_GROWTH)) as usize;
        // One that was short for another reason says little too.
        let least = if steps < self.timely {
            self.timely / 2
        } else {
            1
        };
        self.timely = scaled.max(least);
        self.is_first = false;
    }
}
