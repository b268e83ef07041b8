//! Notices that a source has changed, which ends the build under way and starts the next.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use notify::{
    Config, Event, EventHandler, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode,
    Watcher,
};

use crate::deadline;
use crate::project::{CONFIG_FILE, is_skipped};

/// An editor's save, or a checkout, is several events. They are over after this long without one.
const QUIET: Duration = Duration::from_millis(50);
const LONGEST_DELAY: Duration = Duration::from_secs(1);
const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// The queue that every watch tells of a change.
pub struct Changes {
    sender: Sender<()>,
    events: Receiver<()>,
}

/// The sources of one build. Each build watches afresh, because folders come, go and are renamed in the configuration.
pub struct Watch {
    root: PathBuf,
    sources: Sources,
    native: Option<RecommendedWatcher>,
    /// For what the system will not watch, as when its limit on watches is reached.
    polled: Option<PollWatcher>,
}

/// The watched files and folders, shared with the threads that events arrive on.
#[derive(Clone)]
struct Sources {
    paths: Arc<Mutex<Vec<PathBuf>>>,
    changed: Sender<()>,
}

fn config() -> Config {
    // Reading a file is no change. Where a link leads is watched in its own right, if the project follows it.
    let config = Config::default()
        .with_event_kinds(EventKindMask::CORE)
        .with_follow_symlinks(false);
    config.with_poll_interval(POLL_INTERVAL)
}

impl Changes {
    pub fn new() -> Self {
        let (sender, events) = mpsc::channel();
        Self { sender, events }
    }

    /// Begins by watching the configuration.
    pub fn watch(&self, root: &Path) -> Watch {
        let sources = Sources {
            paths: Arc::default(),
            changed: self.sender.clone(),
        };
        let mut watch = Watch {
            root: root.to_owned(),
            native: RecommendedWatcher::new(sources.clone(), config()).ok(),
            polled: None,
            sources,
        };
        watch.add(&[root.join(CONFIG_FILE)]);
        watch
    }

    /// Returns once a source has changed and the changes have settled.
    pub fn wait(&self) {
        self.events.recv().expect("this holds a sender too");
        let began = Instant::now();
        while began.elapsed() < LONGEST_DELAY && self.events.recv_timeout(QUIET).is_ok() {}
        deadline::resume();
    }
}

impl Watch {
    /// Watches these files and folders, which need not exist.
    pub fn add(&mut self, paths: &[PathBuf]) {
        for path in paths {
            let earlier = self.sources.paths().clone();
            if !path.starts_with(&self.root)
                || earlier.iter().any(|source| path.starts_with(source))
            {
                continue;
            }
            self.sources.paths().push(path.clone());
            // Only the folder above sees a thing made, or replaced as editors do it.
            let depth = path.components().count() - self.root.components().count();
            for parent in path.ancestors().skip(1).take(depth) {
                if !earlier.iter().any(|source| source.starts_with(parent)) {
                    self.observe(parent, RecursiveMode::NonRecursive);
                }
            }
            self.observe(path, RecursiveMode::Recursive);
        }
    }

    fn observe(&mut self, folder: &Path, mode: RecursiveMode) {
        if !folder.is_dir()
            || self
                .native
                .as_mut()
                .is_some_and(|watcher| watcher.watch(folder, mode).is_ok())
        {
            return;
        }
        self.polled = self
            .polled
            .take()
            .or_else(|| PollWatcher::new(self.sources.clone(), config()).ok());
        if self
            .polled
            .as_mut()
            .is_none_or(|watcher| watcher.watch(folder, mode).is_err())
        {
            crate::cli::terminal::note(&format!(
                "warning: cannot watch `{}` for changes",
                folder.display()
            ));
        }
    }
}

impl Sources {
    fn paths(&self) -> MutexGuard<'_, Vec<PathBuf>> {
        self.paths.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn concerns(&self, event: &Event) -> bool {
        let touches = |path: &PathBuf, source: &PathBuf| {
            source.starts_with(path)
                || path
                    .strip_prefix(source)
                    .is_ok_and(|inside| !inside.iter().any(is_skipped))
        };
        event.need_rescan()
            || event
                .paths
                .iter()
                .any(|path| self.paths().iter().any(|source| touches(path, source)))
    }
}

impl EventHandler for Sources {
    fn handle_event(&mut self, event: notify::Result<Event>) {
        if event.is_ok_and(|event| self.concerns(&event)) {
            // In this order, a build that is abandoned always has another to follow it.
            deadline::abandon();
            let _ = self.changed.send(());
        }
    }
}
