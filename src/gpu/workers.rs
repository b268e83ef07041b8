//! Keeps lavapipe's compute threads off each other's processors.
//!
//! They are all woken by one thread for each dispatch. If the dispatch is short, Linux leaves them queued on one
//! processor while another idles, and a step takes half as long again.

use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
use nix::unistd::Pid;

/// The driver does not name its compute threads, so they keep the name of the thread that starts them.
const STARTER: &str = "docsite-compute";
/// It starts one thread of this name, which draws, for each that computes.
const RASTERISER: &str = "llvmpipe-";

/// Makes a driver's first device, and shares the processors out among the compute threads that this starts.
pub fn spread<T: Send>(make_device: impl FnOnce() -> T + Send) -> Option<T> {
    let start = || {
        let earlier = threads();
        let device = make_device();
        let mut started = threads();
        started.retain(|thread| !earlier.iter().any(|known| known.id == thread.id));
        share_out(&started);
        device
    };
    std::thread::scope(|scope| {
        let starter = std::thread::Builder::new().name(STARTER.into());
        starter.spawn_scoped(scope, start).ok()?.join().ok()
    })
}

struct Thread {
    id: Pid,
    name: String,
}

/// This process's threads, oldest first.
fn threads() -> Vec<Thread> {
    let describe = |entry: std::fs::DirEntry| {
        Some(Thread {
            id: Pid::from_raw(entry.file_name().to_str()?.parse().ok()?),
            name: std::fs::read_to_string(entry.path().join("comm")).ok()?,
        })
    };
    let entries = std::fs::read_dir("/proc/self/task").into_iter().flatten();
    entries.flatten().filter_map(describe).collect()
}

fn share_out(started: &[Thread]) {
    let Ok(allowed) = sched_getaffinity(Pid::from_raw(0)) else {
        return;
    };
    let processors: Vec<usize> = (0..CpuSet::count())
        .filter(|processor| allowed.is_set(*processor) == Ok(true))
        .collect();
    // The rasterisers are started first, then the compute threads, and then others that keep the starter's name.
    let is_rasteriser = |thread: &&Thread| thread.name.starts_with(RASTERISER);
    let count = started.iter().filter(is_rasteriser).count();
    let workers = started
        .iter()
        .filter(|thread| thread.name.trim_end() == STARTER);
    for (worker, own) in workers.zip(shares(&processors, count)) {
        let mut set = CpuSet::new();
        own.into_iter().for_each(|processor| _ = set.set(processor));
        // If the system refuses, the work is only slower.
        _ = sched_setaffinity(worker.id, &set);
    }
}

/// Deals the processors to the workers. With more workers than processors, each has one, and they share evenly.
fn shares(processors: &[usize], workers: usize) -> Vec<Vec<usize>> {
    let hands = workers.min(processors.len()).max(1);
    let hand = |worker: usize| processors.iter().skip(worker % hands).step_by(hands);
    (0..workers)
        .map(|worker| hand(worker).copied().collect())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::shares;

    #[test]
    fn every_processor_is_dealt_and_none_twice_unless_there_are_too_few() {
        assert_eq!(shares(&[0, 1, 4, 5, 6], 2), [vec![0, 4, 6], vec![1, 5]]);
        assert_eq!(shares(&[2, 3], 3), [[2], [3], [2]]);
        assert_eq!(shares(&[2, 3], 1), [[2, 3]]);
    }
}
