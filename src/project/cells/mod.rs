//! Finds a page's proofs and cells.

mod hidden;

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Tag, TagEnd};

use super::{
    Cell, CellKind, FrontMatter, LiveOptions, ProofKind, ProofSection, Role, fence, markdown,
};
use crate::diagnostic::{Diagnostic, FileId, Span, nearest};

const QUOTE_MARK: &str = "{proof}";

#[derive(Debug, Default)]
pub struct Split {
    pub front_matter: FrontMatter,
    pub proofs: Vec<ProofSection>,
    pub cells: Vec<Cell>,
    pub diagnostics: Vec<Diagnostic>,
    /// A cell was left out, for a reason that is among the diagnostics.
    pub incomplete: bool,
}

pub fn split(text: &str, file: FileId, role: Role) -> Split {
    let live = role == Role::Live;
    let mut page = Splitter {
        text,
        file,
        live,
        ..Splitter::default()
    };
    let events = markdown::events(text);
    let hidden = hidden::find(text, file, &events, role);
    page.found.incomplete = hidden.cells.iter().any(Diagnostic::is_error);
    let mut events = events.into_iter();
    let mut heading: Option<String> = None;
    while let Some((event, range)) = events.next() {
        if let Some(words) = &mut heading {
            match &event {
                Event::Text(text) | Event::Code(text) | Event::InlineMath(text) => {
                    words.push_str(text)
                }
                Event::SoftBreak | Event::HardBreak => words.push(' '),
                _ => {}
            }
        }
        match event {
            Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
            Event::End(TagEnd::Heading(level)) => {
                let words = heading.take().expect("a heading ends after it starts");
                page.heading(level, &words, range);
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let pieces = events
                    .by_ref()
                    .take_while(|(event, _)| *event != Event::End(TagEnd::CodeBlock));
                page.fenced(
                    &info,
                    range,
                    &pieces.map(|(_, piece)| piece).collect::<Vec<_>>(),
                );
            }
            Event::Code(code) => page.inline(&code, range),
            Event::Start(Tag::MetadataBlock(_)) => {
                events.find(|(event, _)| matches!(event, Event::End(_)));
                page.front_matter(range);
            }
            Event::Start(Tag::BlockQuote(_)) => page.quote_depth += 1,
            Event::End(TagEnd::BlockQuote(_)) => page.quote_depth -= 1,
            _ => {}
        }
    }
    // A claim in a cell that was lost has been reported with it, and on a page with no proof none looks proved.
    if !page.found.proofs.is_empty() && !page.found.incomplete && hidden.cells.is_empty() {
        page.found.diagnostics.extend(hidden.claims);
    }
    page.found
        .diagnostics
        .extend(hidden.cells.into_iter().chain(hidden.headings));
    if live {
        page.keep_one_program();
    }
    page.found
}

/// The kind and the title of the proof that a heading of these words starts.
fn proof_heading(words: &str) -> Option<(ProofKind, &str)> {
    let (word, title) = words.split_once(':')?;
    Some((ProofKind::of_heading(word.trim())?, title.trim()))
}

#[derive(Default)]
struct Splitter<'a> {
    text: &'a str,
    file: FileId,
    live: bool,
    found: Split,
    /// The proofs that hold this place, outermost first.
    open_proofs: Vec<(HeadingLevel, usize)>,
    /// What to say of the last heading if a proof cell turns up under it.
    doubtful_heading: Option<Diagnostic>,
    quote_depth: usize,
}

impl Splitter<'_> {
    fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, range)
    }

    fn first_line(&self, range: &Range<usize>) -> Range<usize> {
        range.start..range.start + self.text[range.clone()].lines().next().map_or(0, str::len)
    }

    fn front_matter(&mut self, block: Range<usize>) {
        let start = self.first_line(&block).end + 1;
        let last_break = self.text[..block.end].trim_end().rfind('\n');
        let end = last_break.map_or(start, |at| at.max(start));
        self.found.front_matter = FrontMatter::read(self.text, start..end, self.file);
    }

    fn heading(&mut self, level: HeadingLevel, words: &str, range: Range<usize>) {
        self.open_proofs.retain(|(open, _)| *open < level);
        self.doubtful_heading = None;
        if self.live {
            return;
        }
        let heading = self.span(range.start..range.start + self.text[range].trim_end().len());
        if let Some((kind, title)) = proof_heading(words) {
            self.open_proofs.push((level, self.found.proofs.len()));
            self.found.proofs.push(ProofSection {
                kind,
                title: title.to_owned(),
                heading,
            });
            return;
        }
        // "Limit cycles" is prose; "Limt: …", "Limit - …" and a bare "Limit" were probably meant as proofs.
        let word = words
            .split([':', '-', '–', '—', '：'])
            .next()
            .unwrap_or_default()
            .trim();
        let meant = ProofKind::of_heading(word)
            .map(ProofKind::name)
            .or_else(|| nearest(word, ProofKind::HEADINGS.map(ProofKind::name)));
        self.doubtful_heading = meant.map(|name| {
            Diagnostic::warning(heading, "this heading does not start a proof").hint(format!(
                "to make it one, start it with `{}{}:`",
                name[..1].to_uppercase(),
                &name[1..]
            ))
        });
    }

    /// `pieces` are the runs of the block's text, between which stand the marks of the lists and quotes around it.
    fn fenced(&mut self, info: &str, element: Range<usize>, pieces: &[Range<usize>]) {
        let opening = self.first_line(&element);
        let fence_span = self.span(opening.clone());
        let mark = fence::mark(&self.text[opening.clone()]);
        let Some(kind) = self.cell_kind(info, fence_span) else {
            return;
        };
        let start = (opening.end + 1).min(element.end);
        let mut code = String::new();
        for piece in pieces.iter().filter(|piece| !piece.is_empty()) {
            let marks = self
                .text
                .get(start + code.len()..piece.start)
                .unwrap_or_default();
            code.push_str(&marks.replace('>', " "));
            code.push_str(&self.text[piece.clone()]);
        }
        let end = start + code.len();

        // Without its own closing fence, a cell runs on to the next block's, or to the end of what holds it.
        let closed = self
            .text
            .get(end..element.end)
            .is_some_and(|rest| rest.contains(mark));
        if !closed || code.lines().any(|line| line.trim_start().starts_with(mark)) {
            let error = Diagnostic::error(fence_span, "this cell is never closed");
            self.found
                .diagnostics
                .push(error.hint(fence::how_to_close(mark)));
            self.found.incomplete = true;
            return;
        }

        let mut options = LiveOptions::default();
        if self.live && kind == CellKind::Program {
            options = fence::live_options(info, fence_span, &mut self.found.diagnostics);
        } else if let Some(option) = fence::words(info).nth(1) {
            let error = Diagnostic::error(
                fence_span,
                format!("this cell takes no options, but has `{option}`"),
            );
            self.found
                .diagnostics
                .push(error.hint("only the `program` cell of a live page has options"));
        }
        if kind == CellKind::Proof {
            self.found.diagnostics.extend(self.doubtful_heading.take());
        }
        self.add(kind, element, start, code, options);
    }

    /// A misspelt cell is reported, then taken for what was meant, so that its absence causes no further errors.
    fn cell_kind(&mut self, info: &str, fence_span: Span) -> Option<CellKind> {
        let language = fence::words(info).next()?;
        fence::kind(language).or_else(|| {
            let meant = fence::intended(language)?;
            let error = Diagnostic::error(
                fence_span,
                format!("`{language}` looks like a misspelt cell"),
            );
            self.found
                .diagnostics
                .push(error.hint(format!("did you mean `{meant}`?")));
            fence::kind(meant)
        })
    }

    fn inline(&mut self, shown: &str, element: Range<usize>) {
        let marked = shown.trim_start().split_at_checked(QUOTE_MARK.len());
        if !marked.is_some_and(|(mark, rest)| {
            mark.eq_ignore_ascii_case(QUOTE_MARK) && !rest.trim().is_empty()
        }) {
            return;
        }
        let written = self.text[element.clone()].trim_end_matches('`');
        let Some(offset) = written.find('}').map(|brace| brace + 1) else {
            return;
        };
        let mut lines = written[offset..].split_inclusive('\n');
        let mut code = lines.next().unwrap_or_default().to_owned();
        for line in lines {
            let (marks, rest) =
                line.split_at(line.len() - line.trim_start_matches([' ', '\t', '>']).len());
            code.push_str(&marks.replacen('>', " ", self.quote_depth));
            code.push_str(rest);
        }
        // A table's cell can only hold `||` escaped.
        let code = code.replace(r"\|\|", " || ");
        let start = element.start + offset;
        self.add(
            CellKind::Quote,
            element,
            start,
            code,
            LiveOptions::default(),
        );
    }

    fn add(
        &mut self,
        kind: CellKind,
        element: Range<usize>,
        start: usize,
        code: String,
        options: LiveOptions,
    ) {
        let element = self.span(element);
        let span = self.span(start..start + code.len());
        let proof = self.open_proofs.last().map(|(_, proof)| *proof);
        self.found.cells.push(Cell {
            kind,
            element,
            span,
            code,
            proof,
            options,
        });
    }

    fn keep_one_program(&mut self) {
        let mut program: Option<Cell> = None;
        for cell in std::mem::take(&mut self.found.cells) {
            let place = self.span(self.first_line(&cell.element.range()));
            let error = match (cell.kind, &program) {
                (CellKind::Program, None) => {
                    program = Some(cell);
                    continue;
                }
                (CellKind::Program, Some(first)) => {
                    Diagnostic::error(place, "a live page has only one `program` cell").related(
                        self.span(self.first_line(&first.element.range())),
                        "this is the first",
                    )
                }
                _ => Diagnostic::error(place, "a live page holds no proofs")
                    .hint("move this to the law's page, whose proofs can `run` the live program"),
            };
            self.found.diagnostics.push(error);
        }
        if program.is_none() && !self.found.incomplete {
            self.found.diagnostics.push(Diagnostic::error(
                self.span(0..0),
                "a live page needs one `program` cell",
            ));
            self.found.incomplete = true;
        }
        self.found.cells.extend(program);
    }
}

#[cfg(test)]
mod tests;
