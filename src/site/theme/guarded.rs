//! Puts the guard's calls into a template.
//!
//! tera keeps its lexer and its syntax tree to itself, so the tags are found here. This need not be exact about a
//! template that is wrong, which tera will refuse.

use std::ops::Range;

/// A template with the calls put in. They add no lines and no output.
pub struct Guarded<'a> {
    pub source: &'a str,
    pub text: String,
    calls: Vec<Call>,
}

struct Call {
    in_text: Range<usize>,
    /// Where the tag that it guards starts in the source.
    tag: usize,
}

impl<'a> Guarded<'a> {
    pub fn new(source: &'a str) -> Self {
        let mut guarded = Self {
            source,
            text: String::new(),
            calls: Vec::new(),
        };
        let mut context = Context::default();
        let mut copied = 0;
        while let Some(tag) = context.next_tag(source, copied) {
            guarded.text += &source[copied..tag.start];
            context.enter(&tag);
            if context.runs() {
                guarded.push_with_calls(&tag);
            } else {
                guarded.text += tag.written;
            }
            copied = tag.start + tag.written.len();
        }
        guarded.text += &source[copied..];
        guarded
    }

    fn push_with_calls(&mut self, tag: &Tag<'_>) {
        // A call takes over the tag's trimming of the white space on its side.
        let before = if tag.written.starts_with("{%-") {
            "-"
        } else {
            ""
        };
        let after = if tag.written.ends_with("-%}") {
            "-"
        } else {
            ""
        };
        if tag.word(0) == Some("include") {
            self.push_call(tag, before, "", "");
        }
        self.text += tag.written;
        match (tag.word(0), tag.word(1)) {
            (Some("for" | "block" | "component"), _) => self.push_call(tag, "", "", after),
            (Some("set" | "set_global"), Some(name)) if tag.written.contains('=') => {
                self.push_call(tag, "", &format!("value={name} | default(value=0)"), after);
            }
            _ => {}
        }
    }

    fn push_call(&mut self, tag: &Tag<'_>, before: &str, arguments: &str, after: &str) {
        let start = self.text.len();
        self.text += &format!("{{%{before} if docsite_step({arguments}) %}}{{% endif {after}%}}");
        self.calls.push(Call {
            in_text: start..self.text.len(),
            tag: tag.start,
        });
    }

    /// The byte of `source` that a line (from 1) and column (from 0) of `text` stand for.
    pub fn offset_in_source(&self, line: usize, column: usize) -> usize {
        let lines_before = self.text.split_inclusive('\n').take(line.saturating_sub(1));
        let line_start: usize = lines_before.map(str::len).sum();
        let letters_before = self.text[line_start..].chars().take(column);
        let offset = line_start + letters_before.map(char::len_utf8).sum::<usize>();
        if let Some(call) = self
            .calls
            .iter()
            .find(|call| call.in_text.contains(&offset))
        {
            return call.tag;
        }
        let calls_before = self.calls.iter().filter(|call| call.in_text.end <= offset);
        offset - calls_before.map(|call| call.in_text.len()).sum::<usize>()
    }
}

/// A statement, an expression or a comment.
struct Tag<'a> {
    start: usize,
    written: &'a str,
}

impl<'a> Tag<'a> {
    /// Of a statement.
    fn word(&self, index: usize) -> Option<&'a str> {
        let inside = self.written.strip_prefix("{%")?;
        let words = inside.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        words.filter(|word| !word.is_empty()).nth(index)
    }
}

/// What the tags so far say of the place after them.
#[derive(Default)]
struct Context {
    is_raw: bool,
    extends: bool,
    blocks: isize,
}

impl Context {
    fn enter(&mut self, tag: &Tag<'_>) {
        match tag.word(0) {
            Some("endraw") => self.is_raw = false,
            _ if self.is_raw => {}
            Some("raw") => self.is_raw = true,
            Some("extends") => self.extends = true,
            Some("block" | "component") => self.blocks += 1,
            Some("endblock" | "endcomponent") => self.blocks -= 1,
            _ => {}
        }
    }

    /// Only blocks run in a template that extends another, and tera refuses an `if` outside them.
    fn runs(&self) -> bool {
        !self.is_raw && (!self.extends || self.blocks > 0)
    }

    /// In `raw` text, quotes and the delimiters of expressions and comments mean nothing.
    fn next_tag<'a>(&self, source: &'a str, from: usize) -> Option<Tag<'a>> {
        let bytes = source.as_bytes();
        let opens =
            |pair: &[u8]| pair == b"{%" || (!self.is_raw && (pair == b"{{" || pair == b"{#"));
        let start = from + bytes[from..].windows(2).position(opens)?;
        let closing = match bytes[start + 1] {
            b'{' => b"}}",
            b'%' => b"%}",
            _ => b"#}",
        };
        let has_strings = !self.is_raw && closing != b"#}";
        let mut at = start + 2;
        let mut quote = None;
        while quote.is_some() || !bytes.get(at..)?.starts_with(closing) {
            match (*bytes.get(at)?, quote) {
                (b'\\', Some(_)) => at += 1,
                (byte, Some(open)) if byte == open => quote = None,
                (byte @ (b'"' | b'\'' | b'`'), None) if has_strings => quote = Some(byte),
                _ => {}
            }
            at += 1;
        }
        Some(Tag {
            start,
            written: &source[start..at + 2],
        })
    }
}
