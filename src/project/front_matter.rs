//! A page's front matter: YAML, as people type it.

use std::ops::Range;

use saphyr::{LoadableYamlNode, MarkedYaml, Marker, Scalar, YamlData};

use serde::Serialize;

use super::data::{Data, Entry, Value};
use crate::diagnostic::{FileId, Span};

#[derive(Debug, Default, Serialize)]
pub struct FrontMatter {
    pub title: Option<String>,
    entries: Vec<Entry>,
}

impl FrontMatter {
    /// Reads `block`, the lines of the page's `text` that stand between the two rules.
    ///
    /// Where they are not YAML, as with `title: Drag: a guide`, each key is read by itself, and a value that is still not
    /// YAML is the text that was typed.
    pub(super) fn read(text: &str, block: Range<usize>, file: FileId) -> Self {
        let part = |range| Part::new(text, range, file);
        let keys: Vec<Part> = key_ranges(text, block.clone())
            .into_iter()
            .map(part)
            .collect();
        let alone = |key: &Part| {
            // The limit on what aliases expand to is for one document, so each key must not get its own.
            let has_alias = key.text.contains('&') && key.text.contains('*');
            let entries = if has_alias { None } else { key.entries() };
            entries.unwrap_or_else(|| Vec::from_iter(key.typed_entry()))
        };
        let entries = part(block)
            .entries()
            .unwrap_or_else(|| keys.iter().flat_map(alone).collect());
        let mut matter = Self {
            title: None,
            entries,
        };
        let typed = keys
            .iter()
            .filter_map(Part::typed_entry)
            .find(|entry| entry.key == "title");
        matter.title = typed.and_then(|typed| title(matter.get("title"), &typed.data, text));
        matter
    }

    pub fn get(&self, key: &str) -> Option<&Data> {
        let entry = self.entries.iter().find(|entry| entry.key == key)?;
        Some(&entry.data)
    }
}

/// A title is text, even where YAML would make a number, a list or a tag of it: `1.50`, `[Draft]`, `!Note`.
fn title(parsed: Option<&Data>, typed: &Data, text: &str) -> Option<String> {
    let is_styled = text[typed.span.range()].starts_with(['"', '\'', '|', '>']);
    let styled = parsed.filter(|_| is_styled).and_then(Data::as_text);
    Some(one_line(styled.or(typed.as_text())?)).filter(|title| !title.is_empty())
}

fn one_line(text: &str) -> String {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join(" ")
}

/// Each line that is not indented, with the lines that carry it on.
fn key_ranges(text: &str, block: Range<usize>) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let mut start = block.start;
    for line in text[block].split_inclusive('\n') {
        let end = start + line.len();
        match ranges.last_mut() {
            Some(last) if line.starts_with([' ', '\t', '\n', '#']) || line.starts_with("- ") => {
                last.end = end
            }
            _ => ranges.push(start..end),
        }
        start = end;
    }
    ranges
}

/// Whole lines of front matter.
struct Part<'a> {
    text: &'a str,
    /// Where `text` starts in the file.
    offset: usize,
    file: FileId,
}

impl<'a> Part<'a> {
    fn new(page: &'a str, range: Range<usize>, file: FileId) -> Self {
        Self {
            offset: range.start,
            text: &page[range],
            file,
        }
    }

    fn span(&self, range: Range<usize>) -> Span {
        Span::new(
            self.file,
            self.offset + range.start..self.offset + range.end,
        )
    }

    /// `None` unless it is a mapping in YAML.
    fn entries(&self) -> Option<Vec<Entry>> {
        let documents = MarkedYaml::load_from_str(self.text).ok()?;
        let offsets: Vec<usize> = self.text.char_indices().map(|(at, _)| at).collect();
        let offset = |marker: Marker| {
            offsets
                .get(marker.index())
                .copied()
                .unwrap_or(self.text.len())
        };
        let place = |node: &MarkedYaml| self.span(offset(node.span.start)..offset(node.span.end));
        match data(documents.first()?, &place).value {
            Value::Map(entries) => Some(entries),
            _ => None,
        }
    }

    /// What stands before the first colon, and as its value the rest, less its quotes or its comment.
    fn typed_entry(&self) -> Option<Entry> {
        let (key, rest) = self.text.split_once(':')?;
        let written = rest.trim();
        let start = self.text.len() - rest.trim_start().len();
        let line = format!(" {}", one_line(written));
        let value = match written.chars().next() {
            Some(quote @ ('"' | '\'')) => line.split(quote).nth(1)?,
            _ => line.split(" #").next()?,
        };
        Some(Entry {
            key: key.trim_end().trim_matches(['"', '\'']).to_owned(),
            key_span: self.span(0..key.len()),
            data: Data {
                value: Value::Text(value.trim().to_owned()),
                span: self.span(start..start + written.len()),
            },
        })
    }
}

fn data(node: &MarkedYaml, place: &dyn Fn(&MarkedYaml) -> Span) -> Data {
    let entry = |(key, value): (&MarkedYaml, &MarkedYaml)| {
        Some(Entry {
            key: key.data.as_str()?.to_owned(),
            key_span: place(key),
            data: data(value, place),
        })
    };
    let value = match &node.data {
        YamlData::Value(Scalar::Boolean(value)) => Value::Bool(*value),
        YamlData::Value(Scalar::Integer(value)) => Value::Integer(*value),
        YamlData::Value(Scalar::FloatingPoint(value)) => Value::Float(value.into_inner()),
        YamlData::Value(Scalar::String(text)) => Value::Text(text.to_string()),
        YamlData::Sequence(items) => {
            Value::List(items.iter().map(|item| data(item, place)).collect())
        }
        YamlData::Mapping(entries) => Value::Map(entries.iter().filter_map(entry).collect()),
        YamlData::Tagged(_, inner) => return data(inner, place),
        _ => Value::Null,
    };
    Data {
        value,
        span: place(node),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(yaml: &str) -> FrontMatter {
        FrontMatter::read(yaml, 0..yaml.len(), FileId(0))
    }

    #[test]
    fn a_title_is_text_in_every_style_and_in_none() {
        for (yaml, wanted) in [
            ("tags: [a]\ntitle: C# drag # not this\n", Some("C# drag")),
            (
                "title: \"Drag: \\\"wet\\\" #1\" # note",
                Some("Drag: \"wet\" #1"),
            ),
            ("title: 'Stokes'' law' # it's old", Some("Stokes' law")),
            (
                "title: >-\n  Drag on\n  a sphere\nauthor: no",
                Some("Drag on a sphere"),
            ),
            (
                "title: |\n  Drag on\n  a sphere\n",
                Some("Drag on a sphere"),
            ),
            ("title:\n  Drag on\n  a sphere\n", Some("Drag on a sphere")),
            ("title: Drag: a guide\n# a comment\n", Some("Drag: a guide")),
            ("title:Drag", Some("Drag")),
            ("title: \"C:\\dir\"", Some("C:\\dir")),
            ("title: 1.50", Some("1.50")),
            ("title: [Draft]", Some("[Draft]")),
            ("title: !Note well", Some("!Note well")),
            ("title: *Drag*", Some("*Drag*")),
            ("title: One\ntitle: Two", Some("One")),
            ("book:\n  title: Nested\nsubtitle: No", None),
            ("title: # none", None),
            ("title: \"\"", None),
        ] {
            assert_eq!(read(yaml).title.as_deref(), wanted, "{yaml}");
        }
    }

    #[test]
    fn keys_keep_their_types_and_places_beside_one_that_is_not_yaml() {
        for title in ["Traînée # à", "Traînée: un guide"] {
            let yaml = format!("title: {title}\norder: 2.5\ndefines:\n  SOFT: false\n  TAPS: 3\n");
            let matter = read(&yaml);
            let order = matter.get("order").unwrap();
            assert_eq!(order.as_number(), Some(2.5));
            assert_eq!(&yaml[order.span.range()], "2.5");
            let [soft, taps] = matter.get("defines").unwrap().as_map().unwrap() else {
                panic!("two defines");
            };
            assert_eq!(soft.data.as_bool(), Some(false));
            assert_eq!(&yaml[taps.key_span.range()], "TAPS");
            assert!(matches!(taps.data.value, Value::Integer(3)));
        }
    }
}
