//! The dialect of Markdown that pages are written in.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

/// Each event with its place in the file.
pub type Events<'a> = Vec<(Event<'a>, Range<usize>)>;

const DIALECT: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM)
    .union(Options::ENABLE_MATH);

/// Every reader of a page uses these events, so that all agree on where its cells stand.
pub fn events(text: &str) -> Events<'_> {
    let events: Events = parser(text).into_offset_iter().collect();
    let formulas = cut_formulas(text, &events);
    if formulas.is_empty() {
        return events;
    }
    // Filled with letters, a formula holds nothing that Markdown would take for a block, and nothing moves.
    let mut masked = text.to_owned();
    formulas
        .iter()
        .for_each(|inside| masked.replace_range(inside.clone(), &"x".repeat(inside.len())));
    let unmask = |(event, range): (Event, Range<usize>)| match event {
        Event::DisplayMath(_)
            if formulas
                .binary_search_by_key(&(range.start + 2), |inside| inside.start)
                .is_ok() =>
        {
            (
                Event::DisplayMath(text[range.start + 2..range.end - 2].into()),
                range,
            )
        }
        event => (event.into_static(), range),
    };
    parser(&masked).into_offset_iter().map(unmask).collect()
}

/// The insides of the `$$` blocks that were cut in two by a line such as `+ b` or `=`, which also starts a list or
/// underlines a heading.
fn cut_formulas(text: &str, events: &Events) -> Vec<Range<usize>> {
    let mut formulas: Vec<Range<usize>> = Vec::new();
    let mut in_code = false;
    for (event, Range { start, .. }) in events {
        in_code = matches!(event, Event::Start(Tag::CodeBlock(_)))
            || (in_code && matches!(event, Event::Text(_)));
        let Some(rest) = text[*start..]
            .strip_prefix("$$")
            .filter(|_| matches!(event, Event::Text(_)) && !in_code)
        else {
            continue;
        };
        let starts_line = text[..*start]
            .trim_end_matches([' ', '\t'])
            .chars()
            .next_back()
            .is_none_or(|end| end == '\n');
        let is_past_last = formulas.last().is_none_or(|last| last.end < *start);
        let ends_block =
            |line: &str| line.is_empty() || line.starts_with("```") || line.starts_with("~~~");
        if starts_line
            && is_past_last
            && let Some((inside, _)) = rest.split_once("$$")
            && let Some((middle, _)) = inside.rsplit_once('\n')
            && !middle.split('\n').skip(1).map(str::trim).any(ends_block)
        {
            formulas.push(start + 2..start + 2 + inside.len());
        }
    }
    formulas
}

pub fn parser(text: &str) -> Parser<'_> {
    let mut options = DIALECT;
    options.set(
        Options::ENABLE_YAML_STYLE_METADATA_BLOCKS,
        text.starts_with("---"),
    );
    Parser::new_ext(text, options)
}

/// Respells the `---` rules that follow front matter as `***`, which means the same and moves nothing.
///
/// pulldown-cmark takes front matter anywhere in a file, so two rules would hide the proofs between them.
pub(super) fn protect_rules(text: &mut String) {
    if !text.starts_with("---") {
        return;
    }
    let body = match parser(text).into_offset_iter().next() {
        Some((Event::Start(Tag::MetadataBlock(_)), range)) => range.end,
        _ => 0,
    };
    let rules: Vec<_> = Parser::new_ext(&text[body..], DIALECT)
        .into_offset_iter()
        .filter(|(event, _)| *event == Event::Rule)
        .map(|(_, range)| body + range.start..body + range.end)
        .collect();
    for rule in rules {
        let stars = text[rule.clone()].replace('-', "*");
        text.replace_range(rule, &stars);
    }
}
