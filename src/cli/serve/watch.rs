//! Waits for a source to change.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use notify::{
    Config, Event, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher,
};

use crate::project::{CONFIG_FILE, is_skipped};

/// An editor's save, or a checkout, is several events. They are over after this long without one.
const QUIET: Duration = Duration::from_millis(50);
const LONGEST_DELAY: Duration = Duration::from_secs(1);
const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// The queue that every watch sends its events to.
pub struct Changes {
    sender: Sender<notify::Result<Event>>,
    events: Receiver<notify::Result<Event>>,
}

/// The sources of one build. Each build watches afresh, because folders come, go and are renamed in the configuration.
pub struct Watch {
    root: PathBuf,
    sources: Vec<PathBuf>,
    native: Option<RecommendedWatcher>,
    /// For what the system will not watch, as when its limit on watches is reached.
    polled: Option<PollWatcher>,
    sender: Sender<notify::Result<Event>>,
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
        let (sender, native) = (
            self.sender.clone(),
            RecommendedWatcher::new(self.sender.clone(), config()).ok(),
        );
        let mut watch = Watch {
            root: root.to_owned(),
            sources: Vec::new(),
            native,
            polled: None,
            sender,
        };
        watch.add(&[root.join(CONFIG_FILE)]);
        watch
    }

    /// Returns once a source has changed and the changes have settled.
    pub fn wait(&self, watch: &Watch) {
        self.events
            .iter()
            .flatten()
            .find(|event| watch.concerns(event));
        let began = Instant::now();
        while began.elapsed() < LONGEST_DELAY && self.events.recv_timeout(QUIET).is_ok() {}
    }
}

impl Watch {
    /// Watches these files and folders, which need not exist.
    pub fn add(&mut self, paths: &[PathBuf]) {
        for path in paths {
            if !path.starts_with(&self.root)
                || self.sources.iter().any(|source| path.starts_with(source))
            {
                continue;
            }
            // Only the folder above sees a thing made, or replaced as editors do it.
            let depth = path.components().count() - self.root.components().count();
            for parent in path.ancestors().skip(1).take(depth) {
                if !self.sources.iter().any(|source| source.starts_with(parent)) {
                    self.observe(parent, RecursiveMode::NonRecursive);
                }
            }
            self.observe(path, RecursiveMode::Recursive);
            self.sources.push(path.clone());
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
            .or_else(|| PollWatcher::new(self.sender.clone(), config()).ok());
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
                .any(|path| self.sources.iter().any(|source| touches(path, source)))
    }
}
