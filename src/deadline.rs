//! When long work must stop: once its time is up, or once nobody wants its result.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// A process has one build at a time, so one flag serves all of its work.
static ABANDONED: AtomicBool = AtomicBool::new(false);

/// A time-out too long for the clock is as good as none.
const LONGEST: Duration = Duration::from_secs(1 << 30);

#[derive(Clone, Copy, Debug)]
pub struct Deadline(Instant);

impl Deadline {
    pub fn after(time: Duration) -> Self {
        Self(Instant::now() + time.min(LONGEST))
    }

    pub fn has_passed(self) -> bool {
        is_abandoned() || Instant::now() > self.0
    }

    /// By the clock alone, for a wait that cannot be interrupted.
    pub fn remaining(self) -> Duration {
        self.0.saturating_duration_since(Instant::now())
    }
}

/// Makes every deadline pass, until [`resume`]. What it stops ends as a time-out does, and is never cached.
pub fn abandon() {
    ABANDONED.store(true, Ordering::SeqCst);
}

pub fn resume() {
    ABANDONED.store(false, Ordering::SeqCst);
}

pub fn is_abandoned() -> bool {
    ABANDONED.load(Ordering::SeqCst)
}

pub fn sleep_until(time: Option<Instant>) {
    if let Some(time) = time {
        std::thread::sleep(time.saturating_duration_since(Instant::now()));
    }
}
