//! Reads the elements of a shader's tables by `select`. Lavapipe takes ten seconds to compile one run-time index into
//! an array of 256 numbers, and a fifth of a second for the selects.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;
use std::ops::{Range, RangeInclusive};

use super::text::token::{Token, TokenKind, after_group, is_at, lex, spelled};
use super::value::WIDEST_VALUE;
use super::{Call, Language};
use crate::diagnostic::FileId;

/// Shorter arrays compile quickly as they are.
const LENGTHS: RangeInclusive<usize> = 16..=WIDEST_VALUE;

/// An array of scalars or vectors.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Table {
    element: String,
    length: usize,
}

/// A call's declarations, in which no two variables have one name, since naga wrote them.
pub fn without_indexing(call: &Call) -> String {
    let wgsl = &call.declarations;
    let tokens = lex(wgsl, FileId::default(), Language::Wgsl);
    let variables = variables(&tokens);
    let mut pickers: BTreeMap<Table, String> = BTreeMap::new();
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    for start in 1..tokens.len() {
        let (table, open) = match table_type(&tokens, start) {
            Some((table, after)) if is_at(&tokens, after, "(") => {
                (table, after_group(&tokens, after))
            }
            _ => match variables.get(&*tokens[start].text) {
                Some(table) if !tokens[start - 1].is(".") => (table.clone(), start + 1),
                _ => continue,
            },
        };
        if !is_run_time_index(&tokens, open) {
            continue;
        }
        let name = format!(
            "trait_pick{}_{:010x}",
            pickers.len(),
            call.fingerprint.0 >> 88
        );
        let picker = pickers.entry(table).or_insert(name);
        let before = tokens[start].span.start as usize;
        edits.push((before..before, format!("{picker}(")));
        edits.push((tokens[open].span.range(), ", u32(".into()));
        edits.push((
            tokens[after_group(&tokens, open) - 1].span.range(),
            "))".into(),
        ));
    }
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let mut text = String::new();
    let mut copied = 0;
    for (range, replacement) in edits {
        text.extend([&wgsl[copied..range.start], &replacement]);
        copied = range.end;
    }
    text.push_str(&wgsl[copied..]);
    for (table, name) in pickers {
        write_picker(&mut text, &name, &table);
    }
    text
}

fn is_run_time_index(tokens: &[Token], open: usize) -> bool {
    let is_literal = || tokens[open + 1].kind == TokenKind::Number && is_at(tokens, open + 2, "]");
    is_at(tokens, open, "[") && !is_literal()
}

/// The type `array<T, N>` that starts at this token, and the index after it.
fn table_type(tokens: &[Token], start: usize) -> Option<(Table, usize)> {
    if !is_at(tokens, start, "array") {
        return None;
    }
    let element = tokens.get(start + 2)?;
    let length_of_element = match element.is_any(&["vec2", "vec3", "vec4"]) {
        true => 4,
        false => element.is_any(&["f32", "i32", "u32"]).then_some(1)?,
    };
    let comma = start + 2 + length_of_element;
    let table = Table {
        element: spelled(tokens.get(start + 2..comma)?),
        length: tokens.get(comma + 1)?.text.parse().ok()?,
    };
    LENGTHS
        .contains(&table.length)
        .then_some((table, comma + 3))
}

/// Each table that has a name, and that is neither written nor pointed into at a run-time index.
fn variables(tokens: &[Token]) -> HashMap<&str, Table> {
    let mut tables = HashMap::new();
    let mut kept_as_they_are = HashSet::new();
    let mut is_in_struct = false;
    for at in 1..tokens.len() {
        let name = &*tokens[at].text;
        let before = &tokens[at - 1];
        is_in_struct = before.is("struct") || (is_in_struct && !before.is("}"));
        let is_declared =
            is_at(tokens, at + 1, ":") || (before.is("let") && is_at(tokens, at + 1, "="));
        if is_declared && !is_in_struct {
            let table = table_type(tokens, at + 2);
            let whole = table.filter(|&(_, after)| {
                !is_at(tokens, after, "(") || is_at(tokens, after_group(tokens, after), ";")
            });
            tables.extend(whole.map(|(table, _)| (name, table)));
        } else if before.is_any(&[";", "{", "}", "&"]) && is_run_time_index(tokens, at + 1) {
            kept_as_they_are.insert(name);
        }
    }
    tables.retain(|name, _| !kept_as_they_are.contains(name));
    tables
}

/// An index past the end gives the last element, as naga's own bounds check does.
fn write_picker(text: &mut String, name: &str, Table { element, length }: &Table) {
    let last = length - 1;
    _ = write!(
        text,
        "\n\nfn {name}(table: array<{element}, {length}>, index: u32) -> {element} {{\n    var found = table[{last}];\n"
    );
    for at in 0..last {
        _ = writeln!(
            text,
            "    found = select(found, table[{at}], index == {at}u);"
        );
    }
    text.push_str("    return found;\n}");
}
