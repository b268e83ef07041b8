//! Standard output and standard error, neither of which may be assumed to work.
//!
//! Styled text holds ANSI colours, which are dropped where there is no terminal or `NO_COLOR` is set.

use std::io::{self, BufWriter, Write};

use clap::builder::styling::{AnsiColor, Style};

use super::report::Exit;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// Writes to standard output, byte for byte. Output that is lost is a fault of the machine.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Exit {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    settle(write(&mut out).and_then(|()| out.flush()))
}

pub fn print_styled(text: &str) -> Exit {
    let mut out = anstream::stdout().lock();
    settle(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
}

fn settle(written: io::Result<()>) -> Exit {
    let Err(cause) = written else {
        return Exit::Success;
    };
    note(&format!(
        "{BAD}error{BAD:#}: cannot write to standard output: {cause}"
    ));
    Exit::Machine
}

/// Writes a styled line to standard error. If that fails there is nowhere left to say so.
pub fn note(text: &str) {
    let _ = anstream::stderr()
        .lock()
        .write_all(format!("{text}\n").as_bytes());
}

/// An author's text with nothing in it that moves the cursor or starts a line.
pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
