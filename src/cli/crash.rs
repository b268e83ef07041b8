//! A plain end when a GPU driver crashes the process, as lavapipe does when it cannot allocate.

use std::ffi::c_int;

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

use super::report::Exit;

const MESSAGE: &str =
    "error: docsite crashed, most likely inside the GPU driver, which may have run out of memory
  = if it also crashes with `--adapter interpreter`, the bug is docsite's: please report it
";

/// Any lock may be held and the heap may be broken, so this only calls `write` and `_exit`.
extern "C" fn end(_signal: c_int) {
    let _ = nix::unistd::write(std::io::stderr(), MESSAGE.as_bytes());
    super::finish(Exit::Machine)
}

#[allow(unsafe_code)]
pub fn end_plainly() {
    // On the spare stack, in case the thread's own has overflowed.
    let action = SigAction::new(
        SigHandler::Handler(end),
        SaFlags::SA_ONSTACK,
        SigSet::empty(),
    );
    for signal in [
        Signal::SIGSEGV,
        Signal::SIGBUS,
        Signal::SIGILL,
        Signal::SIGFPE,
        Signal::SIGABRT,
    ] {
        // SAFETY: the handler is async-signal-safe, and the one that it replaces is never looked at.
        let _ = unsafe { sigaction(signal, &action) };
    }
}
