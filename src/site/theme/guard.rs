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
    /// For the page that this thread renders: the steps taken, and where the stack stood at its start.
    static SPENT: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

pub fn register(tera: &mut Tera) {
    tera.register_function(
        "docsite_step",
        |arguments: Kwargs, _: &State<'_>| -> TeraResult<bool> {
            let (steps, start) = SPENT.get();
            let size = arguments
                .get::<Value>("value")?
                .map_or(0, |value| size(&value));
            // Handling a large value is work too.
            let steps = steps + 1 + (size >> 12);
            SPENT.set((steps, start));
            let passed = [
                (size > MOST_BYTES, TOO_LARGE),
                (steps > MOST_STEPS, TOO_LONG),
                (start.abs_diff(stack_position()) > MOST_STACK, TOO_DEEP),
            ];
            passed
                .iter()
                .find(|(passed, _)| *passed)
                .map_or(Ok(false), |(_, limit)| Err(tera::Error::message(limit)))
        },
    );
}

fn size(value: &Value) -> usize {
    value
        .as_str()
        .map_or_else(|| value.len().unwrap_or(0) * size_of::<Value>(), str::len)
}

pub fn render(tera: &Tera, template: &str, context: &Context) -> TeraResult<Vec<u8>> {
    SPENT.set((0, stack_position()));
    let mut page = Bounded(Vec::with_capacity(32 << 10));
    tera.render_to(template, context, &mut page)?;
    page.0.shrink_to_fit();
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

/// A template with the calls put in. They add no lines and no output.
pub struct Guarded<'a> {
    pub source: &'a str,
    pub text: String,
    /// For each call: its range in `text`, and where its tag starts in `source`.
    calls: Vec<(std::ops::Range<usize>, usize)>,
}

impl<'a> Guarded<'a> {
    pub fn new(source: &'a str) -> Self {
        let mut guarded = Self {
            source,
            text: String::new(),
            calls: Vec::new(),
        };
        let (mut at, mut raw) = (0, false);
        // Only blocks run in a template that extends another, and tera refuses an `if` outside them.
        let (mut extends, mut depth) = (false, 0);
        while let Some(tag) = next_tag(source, at, raw) {
            guarded.text += &source[at..tag.start];
            let written = &source[tag.clone()];
            let inside = written
                .strip_prefix("{%")
                .unwrap_or_default()
                .trim_start_matches(['-', ' ', '\t', '\n']);
            let mut words = inside
                .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                .filter(|word| !word.is_empty());
            let keyword = words
                .next()
                .filter(|&keyword| !raw || keyword == "endraw")
                .unwrap_or_default();
            match keyword {
                "raw" | "endraw" => raw = keyword == "raw",
                "extends" => extends = true,
                "block" | "component" => depth += 1,
                "endblock" | "endcomponent" => depth -= 1,
                _ => {}
            }
            // A call takes over the tag's trimming of the white space on its side.
            let [before, after] = [written.starts_with("{%-"), written.ends_with("-%}")]
                .map(|trims| if trims { "-" } else { "" });
            let runs = !extends || depth > 0;
            if runs && keyword == "include" {
                guarded.call(before, "", "", tag.start);
            }
            guarded.text += written;
            match (keyword, words.next()) {
                ("for" | "block" | "component", _) if runs => {
                    guarded.call("", "", after, tag.start)
                }
                ("set" | "set_global", Some(name)) if runs && inside.contains('=') => {
                    guarded.call(
                        "",
                        &format!("value={name} | default(value=0)"),
                        after,
                        tag.start,
                    );
                }
                _ => {}
            }
            at = tag.end;
        }
        guarded.text += &source[at..];
        guarded
    }

    fn call(&mut self, before: &str, arguments: &str, after: &str, tag: usize) {
        let start = self.text.len();
        self.text += &format!("{{%{before} if docsite_step({arguments}) %}}{{% endif {after}%}}");
        self.calls.push((start..self.text.len(), tag));
    }

    /// The byte of `source` that a line (from 1) and column (from 0) of `text` stand for.
    pub fn offset_in_source(&self, line: usize, column: usize) -> usize {
        let start: usize = self
            .text
            .split_inclusive('\n')
            .take(line.saturating_sub(1))
            .map(str::len)
            .sum();
        let offset = start
            + self.text[start..]
                .chars()
                .take(column)
                .map(char::len_utf8)
                .sum::<usize>();
        match self.calls.iter().find(|(call, _)| call.contains(&offset)) {
            Some((_, tag)) => *tag,
            None => {
                offset
                    - self
                        .calls
                        .iter()
                        .filter(|(call, _)| call.end <= offset)
                        .map(|(call, _)| call.len())
                        .sum::<usize>()
            }
        }
    }
}

/// The next statement, expression or comment. In `raw` text, quotes and other delimiters mean nothing.
fn next_tag(source: &str, from: usize, raw: bool) -> Option<std::ops::Range<usize>> {
    let bytes = source.as_bytes();
    let opens =
        |pair: &[u8]| pair[0] == b'{' && (pair[1] == b'%' || (!raw && b"{#".contains(&pair[1])));
    let start = from + bytes[from..].windows(2).position(opens)?;
    let closing = [
        if bytes[start + 1] == b'{' {
            b'}'
        } else {
            bytes[start + 1]
        },
        b'}',
    ];
    let (mut at, mut quote) = (start + 2, None);
    while quote.is_some() || !bytes.get(at..)?.starts_with(&closing) {
        match (*bytes.get(at)?, quote) {
            (b'\\', Some(_)) => at += 1,
            (byte, Some(open)) if byte == open => quote = None,
            (byte @ (b'"' | b'\'' | b'`'), None) if !raw && closing[0] != b'#' => {
                quote = Some(byte)
            }
            _ => {}
        }
        at += 1;
    }
    Some(start..at + 2)
}
