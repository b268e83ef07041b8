//! Stops a template that expands without end.
//!
//! tera refuses the plain cycles, but sets no limit on loops, on values that double, or on recursion through a block.
//! So a call is put at each such tag of the project's templates, and it fails once a page has taken too much.

use std::cell::Cell;
use std::io::{self, Write};

use tera::{Context, Kwargs, State, Tera, TeraResult, Value};

const MOST_STEPS: usize = 1_000_000;
const MOST_BYTES: usize = 64 << 20;
/// Half of what a thread has by default.
const MOST_STACK: usize = 1 << 20;

const TOO_LONG: &str = "it expands without end, past the limit of a million steps for a page";
pub const TOO_LARGE: &str = "it expands without end, past the limit of 64 MiB for a page";
const TOO_DEEP: &str = "it expands without end, past the limit on nested templates";

thread_local! {
    /// Both are of the page that this thread renders.
    static STEPS: Cell<usize> = const { Cell::new(0) };
    static STACK_START: Cell<usize> = const { Cell::new(0) };
}

fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

pub fn register(tera: &mut Tera) {
    tera.register_function("docsite_step", step);
}

/// Always false, so that an `if` can call it and write nothing. `value` is one that was just set.
fn step(arguments: Kwargs, _: &State<'_>) -> TeraResult<bool> {
    let size = arguments
        .get::<Value>("value")?
        .map_or(0, |value| size(&value));
    // Handling a large value is work too.
    STEPS.set(STEPS.get() + 1 + (size >> 12));
    let limit = if size > MOST_BYTES {
        TOO_LARGE
    } else if STEPS.get() > MOST_STEPS {
        TOO_LONG
    } else if STACK_START.get().abs_diff(stack_position()) > MOST_STACK {
        TOO_DEEP
    } else {
        return Ok(false);
    };
    Err(tera::Error::message(limit))
}

fn size(value: &Value) -> usize {
    value
        .as_str()
        .map_or_else(|| value.len().unwrap_or(0) * size_of::<Value>(), str::len)
}

pub fn render(tera: &Tera, template: &str, context: &Context) -> TeraResult<Vec<u8>> {
    STEPS.set(0);
    STACK_START.set(stack_position());
    let mut page = Bounded(Vec::with_capacity(32 << 10));
    tera.render_to(template, context, &mut page)?;
    Ok(page.0)
}

struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MOST_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
