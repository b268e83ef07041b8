//! Keeps two builds from writing one folder at once. The system frees the lock of a build that is killed.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

/// Used where a folder itself cannot be locked: on Windows, and on some network file systems.
const LOCK_FILE: &str = ".docsite-lock";

/// The lock lasts until the file is dropped. `None` if the file system has no locks.
pub fn acquire(folder: &Path, waiting: &dyn Fn()) -> io::Result<Option<File>> {
    let lock = |file: File| match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            waiting();
            file.lock().map(|()| file)
        }
        Err(TryLockError::Error(cause)) => Err(cause),
    };
    let lock_file = || {
        File::options()
            .create(true)
            .write(true)
            .truncate(false)
            .open(folder.join(LOCK_FILE))
    };
    match File::open(folder)
        .and_then(lock)
        .or_else(|_| lock_file().and_then(lock))
    {
        Err(cause) if cause.kind() == io::ErrorKind::Unsupported => Ok(None),
        locked => locked.map(Some),
    }
}
