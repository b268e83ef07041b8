//! Progress on standard error: a bar on a terminal, plain lines elsewhere.

use std::io::IsTerminal;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::terminal;
use crate::deadline;
use crate::proof::{self, ProofResult, Status};

/// Between two lines about a long sweep, where there is no terminal.
const SWEEP_INTERVAL: Duration = Duration::from_secs(2);

pub struct Progress {
    /// Hidden where there is no terminal, but it still counts.
    bar: ProgressBar,
    on_terminal: bool,
    last_sweep_line: Mutex<Instant>,
}

impl Progress {
    pub fn new() -> Self {
        let dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        let bar = ProgressBar::hidden();
        if let Ok(style) =
            ProgressStyle::with_template("{prefix} [{bar:24}] {pos}/{len} {elapsed} {wide_msg}")
        {
            bar.set_style(style.progress_chars("=> "));
        }
        Self {
            bar,
            last_sweep_line: Mutex::new(Instant::now()),
            on_terminal: std::io::stderr().is_terminal() && !dumb,
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

impl proof::Progress for Progress {
    fn begin(&self, stage: &str, total: usize) {
        self.bar.set_prefix(stage.to_owned());
        self.bar.set_length(total as u64);
        self.bar.reset();
        if self.on_terminal {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.bar.enable_steady_tick(Duration::from_millis(250));
        }
    }

    fn sweep(&self, page: &str, done: usize, cases: usize) {
        let share = done as f64 / cases as f64;
        let message = format!(
            "{}  {:.0}% of {cases} cases",
            terminal::one_line(page),
            (100.0 * share).floor()
        );
        if self.on_terminal {
            return self.bar.set_message(message);
        }
        let mut last_line = self
            .last_sweep_line
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if last_line.elapsed() >= SWEEP_INTERVAL {
            *last_line = Instant::now();
            terminal::note(&format!("sweeping  {message}"));
        }
    }

    fn advance(&self, page: &str, result: Option<&ProofResult>) {
        self.bar.inc(1);
        // A proof that was cut short for a newer save has not failed.
        if deadline::is_abandoned() {
            return;
        }
        if result.is_some_and(|result| result.cached && result.status == Status::Passed) {
            return;
        }
        let page = terminal::one_line(page);
        if self.on_terminal {
            return self.bar.set_message(page);
        }
        let done = self.bar.position();
        let total = self.bar.length().expect("a stage begins with its total");
        match result {
            Some(result) => {
                let verdict = match result.status {
                    Status::Passed => "passed",
                    Status::Failed => "FAILED",
                    Status::Error => return,
                };
                let kind = result.kind.name();
                let title = terminal::one_line(&result.title);
                terminal::note(&format!("{verdict}  {page}  {kind}: {title}"));
            }
            // Mutants are many, so a line marks each tenth of them.
            None if done.is_multiple_of(total.div_ceil(10).max(1)) => {
                terminal::note(&format!("{} {done}/{total}", self.bar.prefix()));
            }
            None => {}
        }
    }
}
