//! Notices that a source has changed, which ends the build under way and starts the next.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use notify::{
    Config, Event, EventHandler, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode,
    Watcher,
};

use crate::cli::pipeline::Watched;
use crate::deadline;
use crate::project::{CONFIG_FILE, Name, is_skipped};

/// An editor's save, or a checkout, is several events. They are over after this long without one.
const QUIET: Duration = Duration::from_millis(50);
/// Most saves are over after this long, so the sources are read and checked in the rest of the wait.
const PAUSE: Duration = Duration::from_millis(5);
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
    mounts: Arc<Mutex<Vec<PathBuf>>>,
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
            mounts: Arc::default(),
            changed: self.sender.clone(),
        };
        let mut watch = Watch {
            root: root.to_owned(),
            native: RecommendedWatcher::new(sources.clone(), config()).ok(),
            polled: None,
            sources,
        };
        watch.add_sources(&[root.join(CONFIG_FILE)]);
        watch
    }

    /// Returns once a source has changed and the changes have settled.
    pub fn wait_until_settled(&self) {
        self.wait(QUIET);
    }

    /// Returns once a source has changed and the changes have paused. Gives the time at which they will have settled.
    pub fn wait_for_a_pause(&self) -> Instant {
        self.wait(PAUSE);
        Instant::now() + (QUIET - PAUSE)
    }

    fn wait(&self, quiet: Duration) {
        self.events.recv().expect("this holds a sender too");
        let began = Instant::now();
        while began.elapsed() < LONGEST_DELAY && self.events.recv_timeout(quiet).is_ok() {}
        deadline::resume();
    }
}

impl Watch {
    /// Watches these files and folders, which need not exist.
    pub fn add(&mut self, watched: Watched) {
        match watched {
            Watched::Sources(paths) => self.add_sources(paths),
            Watched::Mounts(folders) => self.add_mounts(folders),
        }
    }

    fn add_mounts(&mut self, folders: &[PathBuf]) {
        lock(&self.sources.mounts).extend_from_slice(folders);
        let sources = lock(&self.sources.paths).clone();
        for folder in folders {
            // A folder that is watched whole must not be watched again by itself.
            let is_watched = |above: &&Path| {
                sources
                    .iter()
                    .chain(folders)
                    .any(|whole| above.starts_with(whole))
            };
            let above = folder.ancestors().skip(1).find(|above| above.is_dir());
            if let Some(above) = above.filter(|above| !is_watched(above)) {
                self.observe(above, RecursiveMode::NonRecursive);
            }
            self.observe(folder, RecursiveMode::Recursive);
        }
    }

    fn add_sources(&mut self, paths: &[PathBuf]) {
        for path in paths {
            if lock(&self.sources.mounts)
                .iter()
                .any(|mount| path.starts_with(mount))
            {
                lock(&self.sources.paths).push(path.clone());
                continue;
            }
            let earlier = lock(&self.sources.paths).clone();
            if !path.starts_with(&self.root)
                || earlier.iter().any(|source| path.starts_with(source))
            {
                continue;
            }
            lock(&self.sources.paths).push(path.clone());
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

fn lock(paths: &Mutex<Vec<PathBuf>>) -> MutexGuard<'_, Vec<PathBuf>> {
    paths.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sources {
    fn concerns(&self, event: &Event) -> bool {
        event.need_rescan() || event.paths.iter().any(|path| self.include(path))
    }

    fn include(&self, path: &Path) -> bool {
        let touches = |source: &PathBuf| {
            let inside = path.strip_prefix(source);
            source.starts_with(path) || inside.is_ok_and(|inside| !inside.iter().any(is_skipped))
        };
        // An engine's other files, which its compiler may be writing all the time, are no change.
        let may_hold_shaders = |mount: &&PathBuf| {
            let is_shader = Name::of_shader(&path.to_string_lossy()).is_some();
            is_shader || path.extension().is_none() || path.is_dir() || mount.starts_with(path)
        };
        lock(&self.paths).iter().any(touches)
            || lock(&self.mounts)
                .iter()
                .filter(may_hold_shaders)
                .any(touches)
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
