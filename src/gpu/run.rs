//! Takes a plan through all its steps.

use std::time::Instant;

use super::Failure;
use super::device::Device;
use super::pace::Pace;
use super::session::{Readings, Session, Submission};
use crate::deadline::Deadline;
use crate::plan::{Plan, Routine, status};

/// The size of the record buffer, unless one frame is larger.
const RECORD_WORDS: usize = 1 << 22;

pub enum Received<'a> {
    /// Frames that the plan recorded, end to end.
    Frames(&'a [u32]),
    /// The whole state: after `start`, and after each `every` steps if the plan records nothing itself.
    State(&'a [u32]),
}

pub struct Work<'a> {
    pub plan: &'a Plan,
    /// The start of the state. The rest is zeros.
    pub initial: &'a [u32],
    pub steps: usize,
    pub every: usize,
    pub receive: Option<&'a mut dyn FnMut(Received)>,
    /// Such as a batch of a sweep. Together they are long work, however brief each is.
    pub is_one_of_many: bool,
    pub deadline: Deadline,
}

/// Gives the state at the end.
pub fn run(device: &mut Device, work: Work) -> Result<Vec<u32>, Failure> {
    let frames = (work.steps / work.every).max(1);
    let room = (RECORD_WORDS / work.plan.frame_words.max(1)).clamp(1, frames);
    let features = device.device.features();
    let session = Session::new(device, work.plan, work.initial, room, work.deadline);
    if let Err(Failure::Machine(_)) = session {
        super::launch::require_for_text(&work.plan.wgsl, features)?;
    }
    let session = session?;
    let mut run = Run {
        session,
        room,
        state: Vec::new(),
        done: 0,
        pace: Pace::of(&work.plan.step),
        work,
    };
    run.start()?;
    while run.done < run.work.steps {
        run.advance()?;
    }
    run.show()?;
    Ok(run.state)
}

struct Run<'s, 'w> {
    session: Session<'s>,
    work: Work<'w>,
    /// How many frames the record buffer holds.
    room: usize,
    /// As it was when it was last read back. The submission that ends a run always reads it.
    state: Vec<u32>,
    done: usize,
    pace: Pace,
}

/// One step that records nothing.
const SINGLE: Submission = Submission {
    steps: 1,
    every: 2,
    since: 0,
    backs_up: false,
    reads_state: true,
};

impl Run<'_, '_> {
    fn start(&mut self) -> Result<(), Failure> {
        let plan = self.work.plan;
        let mut has_started = plan.start.dispatches.is_empty();
        if has_started {
            self.state = self.work.initial.to_vec();
        }
        // A `for` of unknown length may span submissions.
        while !has_started {
            let readings = self.submit(&plan.start, SINGLE)?;
            has_started = finished_steps(plan, &plan.start, &readings, 0)? == 1;
        }
        self.hand_over_state();
        Ok(())
    }

    /// Makes one submission of steps. If the adapter cuts a loop in it, it is undone, and later ones are shorter.
    fn advance(&mut self) -> Result<(), Failure> {
        let Work {
            plan, steps, every, ..
        } = self.work;
        let since = self.done % every;
        let stops_to_record = self.work.receive.is_some() && plan.frame_words == 0;
        let until_full = match plan.frame_words {
            0 if stops_to_record => every - since,
            0 => usize::MAX,
            _ => self.room * every - since,
        };
        let asked = self.pace.steps().min(steps - self.done).min(until_full);
        let submission = Submission {
            steps: asked,
            every,
            since,
            backs_up: asked > 1 && !plan.step.repeats,
            reads_state: self.done + asked == steps || (stops_to_record && asked == until_full),
        };

        let began = Instant::now();
        let readings = self.submit(&plan.step, submission)?;
        if submission.backs_up && readings.status[status::LAYOUT.cut] != 0 {
            self.pace.note_cut(asked);
            return self.session.restore();
        }
        let taken = finished_steps(plan, &plan.step, &readings, self.done + 1)?;
        self.pace.note_time(asked, began.elapsed());
        self.done += taken;

        let frames = &readings.frames[..(since + taken) / every * plan.frame_words];
        if let Some(receive) = self.work.receive.as_mut().filter(|_| !frames.is_empty()) {
            receive(Received::Frames(frames));
        }
        if submission.reads_state && taken == asked && stops_to_record {
            self.hand_over_state();
        }
        Ok(())
    }

    fn show(&mut self) -> Result<(), Failure> {
        let plan = self.work.plan;
        if !plan.show.dispatches.is_empty() {
            let readings = self.submit(&plan.show, SINGLE)?;
            require_sound(plan, &readings, self.done)?;
        }
        Ok(())
    }

    fn submit(&mut self, routine: &Routine, submission: Submission) -> Result<Readings, Failure> {
        if self.work.deadline.has_passed() {
            return Err(Failure::Timeout);
        }
        self.session.submit(routine, submission, &mut self.state)
    }

    fn hand_over_state(&mut self) {
        if let Some(receive) = &mut self.work.receive {
            receive(Received::State(&self.state));
        }
    }
}

/// How many steps the submission finished, or why its results are worthless. Its first step is number `first`.
fn finished_steps(
    plan: &Plan,
    routine: &Routine,
    readings: &Readings,
    first: usize,
) -> Result<usize, Failure> {
    require_sound(plan, readings, first)?;
    match readings.status[status::LAYOUT.steps] {
        0 if !routine.repeats => Err(Failure::Machine(
            "the adapter dropped a dispatch without running it".into(),
        )),
        steps => Ok(steps as usize),
    }
}

fn require_sound(plan: &Plan, readings: &Readings, first: usize) -> Result<(), Failure> {
    // After a cut, a fault may be only its consequence.
    if readings.status[status::LAYOUT.cut] != 0 {
        return Err(Failure::Cut);
    }
    match status::first_fault(&readings.status, &plan.sites, first) {
        Some(fault) => Err(Failure::Fault(fault)),
        None => Ok(()),
    }
}
