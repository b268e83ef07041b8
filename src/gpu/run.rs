//! Takes a plan through all its steps, in submissions that are short enough for any driver.

use std::time::{Duration, Instant};

use super::Failure;
use super::device::Device;
use super::session::{Readings, Session, Submission};
use crate::plan::{Plan, Routine, status};

/// Lavapipe ends an invocation's loops after 65,535 iterations in all.
const MOST_LOOPED_STEPS: usize = 60_000;
const MOST_DISPATCHES: usize = 2048;
/// What a software adapter does in about a tenth of a second.
const FIRST_SUBMISSION_COST: f64 = 1e9;
/// Well under the two seconds after which Windows resets a GPU.
const SHORT_SUBMISSION: Duration = Duration::from_millis(100);
const RECORD_WORDS: usize = 1 << 22;

/// Is given frames as they are recorded, or with `true` the whole state: after `start`, and after each `every` steps if
/// the plan records nothing itself.
pub type Receiver<'a> = &'a mut dyn FnMut(&[u32], bool);

pub struct Work<'a> {
    pub plan: &'a Plan,
    pub initial: &'a [u32],
    pub steps: usize,
    pub every: usize,
    pub receive: Option<Receiver<'a>>,
    pub deadline: Instant,
}

/// Gives the state at the end.
pub fn run(device: &mut Device, mut work: Work) -> Result<Vec<u32>, Failure> {
    let Work {
        plan,
        initial,
        steps,
        every,
        deadline,
        ..
    } = work;
    let room = (RECORD_WORDS / plan.frame_words.max(1)).clamp(1, (steps / every).max(1));
    let mut session = Session::new(device, plan, initial, room, deadline)?;
    let mut state = if plan.start.dispatches.is_empty() {
        initial.to_vec()
    } else {
        once(&mut session, plan, &plan.start, 0, deadline)?
    };
    work.receive
        .iter_mut()
        .for_each(|receive| receive(&state, true));
    let stops_to_record = work.receive.is_some() && plan.frame_words == 0;
    let mut longest = if plan.step.repeats {
        (MOST_DISPATCHES / plan.step.dispatches.len()).max(1)
    } else {
        MOST_LOOPED_STEPS
    };
    let mut batch = ((FIRST_SUBMISSION_COST / plan.step.cost) as usize).max(1);
    let mut done = 0;
    while done < steps {
        let (since, began) = (done % every, Instant::now());
        if began > deadline {
            return Err(Failure::Timeout);
        }
        let until_full = if stops_to_record {
            every - since
        } else if plan.frame_words > 0 {
            room * every - since
        } else {
            usize::MAX
        };
        let asked = batch.min(longest).min(steps - done).min(until_full);
        let reads_state = done + asked == steps || (stops_to_record && asked == until_full);
        let backs_up = asked > 1 && !plan.step.repeats;
        let readings = session.submit(
            &plan.step,
            Submission {
                steps: asked,
                every,
                since,
                backs_up,
                reads_state,
            },
        )?;
        if backs_up && readings.status[status::CUT] != 0 {
            session.restore()?;
            longest = (asked / 3).max(1);
            continue;
        }
        let taken = verdict(plan, &plan.step, &readings, done + 1)?;
        let frames = &readings.frames[..(since + taken) / every * plan.frame_words];
        work.receive
            .iter_mut()
            .filter(|_| !frames.is_empty())
            .for_each(|receive| receive(frames, false));
        if reads_state && taken == asked {
            state = readings.state;
            work.receive
                .iter_mut()
                .filter(|_| stops_to_record)
                .for_each(|receive| receive(&state, true));
        }
        // The first submission's time is mostly the driver compiling, and says little.
        let speed = SHORT_SUBMISSION.as_secs_f64() / began.elapsed().as_secs_f64().max(1e-6);
        batch = ((asked as f64 * speed.clamp(if done == 0 { 0.5 } else { 0.1 }, 8.0)) as usize)
            .max(if asked < batch { batch / 2 } else { 1 });
        done += taken;
    }
    if !plan.show.dispatches.is_empty() {
        state = once(&mut session, plan, &plan.show, steps, deadline)?;
    }
    Ok(state)
}

/// Runs `start` or `show`, and gives the state after it.
fn once(
    session: &mut Session,
    plan: &Plan,
    routine: &Routine,
    step: usize,
    deadline: Instant,
) -> Result<Vec<u32>, Failure> {
    let counts_steps = std::ptr::eq(routine, &plan.start);
    while Instant::now() <= deadline {
        let mut readings = session.submit(
            routine,
            Submission {
                steps: 1,
                every: 2,
                since: 0,
                backs_up: false,
                reads_state: true,
            },
        )?;
        readings.status[status::STEPS] |= u32::from(!counts_steps);
        if verdict(plan, routine, &readings, step)? == 1 {
            return Ok(readings.state);
        }
    }
    Err(Failure::Timeout)
}

/// How many steps the submission finished, or why its results are worthless. Its first step is number `first`.
fn verdict(
    plan: &Plan,
    routine: &Routine,
    readings: &Readings,
    first: usize,
) -> Result<usize, Failure> {
    let words = &readings.status;
    // After a cut, a fault may be only its consequence.
    if words[status::CUT] != 0 {
        return Err(Failure::Cut);
    }
    let faults = words[status::SITES..]
        .chunks_exact(2)
        .zip(&plan.sites)
        .filter(|(pair, _)| pair[0] != 0);
    if let Some((pair, site)) = faults.min_by_key(|(pair, _)| !pair[0]) {
        return Err(Failure::Fault {
            site: *site,
            step: first + !pair[0] as usize,
            row: !pair[1] as usize,
        });
    }
    if words[status::STEPS] == 0 && !routine.repeats {
        return Err(Failure::Machine(
            "the adapter dropped a dispatch without running it".into(),
        ));
    }
    Ok(words[status::STEPS] as usize)
}
