//! Finds the addresses and ids in raw HTML, and leaves all else as it is.

use std::ops::Range;

use crate::html::Text;

/// The elements that may mark up a heading.
const FORMATTING: &str = "a abbr b br cite code del dfn em i img ins kbd mark q rp rt ruby s samp small span strong sub sup u var wbr";
/// The elements that authors put around whole sections.
const CONTAINERS: [&str; 7] = [
    "aside",
    "blockquote",
    "center",
    "details",
    "div",
    "section",
    "table",
];
/// The elements whose content is not markup.
const VERBATIM: [&str; 3] = ["script", "style", "textarea"];

/// Whether a tag is a comment, or opens or closes an element that formats text.
pub fn is_formatting(tag: &str) -> bool {
    let name = tag_name(tag.trim_start_matches(['<', '/']));
    is_comment(tag)
        || FORMATTING
            .split(' ')
            .any(|known| known.eq_ignore_ascii_case(name))
}

/// How many more containers it opens than it closes.
pub fn opened(html: &str) -> isize {
    let change = |tag: &str| {
        let name = tag_name(tag.trim_start_matches('/'));
        match CONTAINERS
            .iter()
            .any(|container| container.eq_ignore_ascii_case(name))
        {
            true if tag.starts_with('/') => -1,
            true => 1,
            false => 0,
        }
    };
    if is_comment(html) {
        0
    } else {
        html.split('<').skip(1).map(change).sum()
    }
}

pub fn is_comment(html: &str) -> bool {
    html.trim()
        .strip_prefix("<!--")
        .and_then(|rest| rest.split_once("-->"))
        .is_some_and(|(_, after)| after.is_empty())
}

/// What a fragment can lead to.
pub fn ids(html: &str) -> impl Iterator<Item = &str> {
    let is_id =
        |found: &Attribute| found.name == "id" || (found.name == "name" && found.element == "a");
    attributes(html)
        .into_iter()
        .filter(is_id)
        .map(|found| &html[found.value])
}

/// Text with the commonest character references resolved.
pub fn unescape(text: &str) -> String {
    if !text.contains('&') {
        return text.to_owned();
    }
    let references = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&nbsp;", " "),
        ("&amp;", "&"),
    ];
    references
        .iter()
        .fold(text.to_owned(), |text, (reference, sign)| {
            text.replace(reference, sign)
        })
}

pub fn rewrite_addresses(html: &str, mut rewrite: impl FnMut(&str) -> String) -> String {
    let (mut rewritten, mut copied) = (String::new(), 0);
    for Attribute {
        element,
        name,
        value,
    } in attributes(html)
    {
        let written = unescape(html[value.clone()].trim());
        let new = match name.as_str() {
            "href" | "src" | "poster" => rewrite(&written),
            "data" if element == "object" => rewrite(&written),
            "srcset" if !written.contains("data:") => {
                let candidate = |candidate: &str| {
                    let (address, size) =
                        candidate.split_at(candidate.find(' ').unwrap_or(candidate.len()));
                    rewrite(address) + size
                };
                written
                    .split(',')
                    .map(str::trim)
                    .map(candidate)
                    .collect::<Vec<_>>()
                    .join(", ")
            }
            _ => continue,
        };
        if new != written {
            rewritten += &html[copied..value.start];
            rewritten += &Text(&new).to_string();
            copied = value.end;
        }
    }
    rewritten + &html[copied..]
}

/// An attribute that has a value. Both names are in lower case.
struct Attribute {
    element: String,
    name: String,
    value: Range<usize>,
}

fn tag_name(tag: &str) -> &str {
    &tag[..tag
        .find(|letter: char| letter.is_ascii_whitespace() || "/>".contains(letter))
        .unwrap_or(tag.len())]
}

fn attributes(html: &str) -> Vec<Attribute> {
    let lower = html.to_ascii_lowercase();
    let until = |from: usize, stop: &dyn Fn(char) -> bool| {
        lower[from..].find(stop).map_or(lower.len(), |at| from + at)
    };
    let past = |from: usize, end: &str| {
        lower[from..]
            .find(end)
            .map_or(lower.len(), |at| from + at + end.len())
    };
    let skip_space = |from: usize| until(from, &|letter| !letter.is_ascii_whitespace());

    let (mut found, mut at) = (Vec::new(), past(0, "<"));
    while at < lower.len() {
        if lower[at..].starts_with("!--") {
            at = past(at, "-->");
        } else if lower[at..].starts_with(|letter: char| letter.is_ascii_alphabetic()) {
            let element = tag_name(&lower[at..]);
            at += element.len();
            loop {
                let start = until(at, &|letter| !letter.is_ascii_whitespace() && letter != '/');
                let end = until(start, &|letter| {
                    letter.is_ascii_whitespace() || "=>/".contains(letter)
                });
                at = skip_space(end);
                if !lower[at..].starts_with('=') {
                    if start == end {
                        break;
                    }
                    continue;
                }
                at = skip_space(at + 1);
                let quote = lower[at..]
                    .chars()
                    .next()
                    .filter(|letter| "\"'".contains(*letter));
                let value = match quote {
                    Some(quote) => at + 1..until(at + 1, &|letter| letter == quote),
                    None => at..until(at, &|letter| letter.is_ascii_whitespace() || letter == '>'),
                };
                at = (value.end + usize::from(quote.is_some())).min(lower.len());
                found.push(Attribute {
                    element: element.to_owned(),
                    name: lower[start..end].to_owned(),
                    value,
                });
            }
            if VERBATIM.contains(&element) {
                at = past(at, &format!("</{element}"));
            }
        }
        at = past(at, "<");
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_addresses_change() {
        let html = "<IMG alt='src=\"no\"' hidden SRC = a.png\n srcset=\"b.png 2x,c.png\"/><!-- <a href=no> -->\
                    <script src='d.js'>'<a href=no>'</script> 1 < 2 href=no <a name=here href=\"e?x&amp;y\"><b id='";
        let wanted = "<IMG alt='src=\"no\"' hidden SRC = /a.png\n srcset=\"/b.png 2x, /c.png\"/><!-- <a href=no> -->\
                    <script src='/d.js'>'<a href=no>'</script> 1 < 2 href=no <a name=here href=\"/e?x&amp;y\"><b id='";
        assert_eq!(
            rewrite_addresses(html, |address| format!("/{address}")),
            wanted
        );
        assert_eq!(ids(html).collect::<Vec<_>>(), ["here", ""]);
    }
}
