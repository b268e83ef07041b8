//! What raw HTML holds: its addresses, its ids, its text and the sections that it wraps.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use lol_html::html_content::{Element, TextType};
use lol_html::{HtmlRewriter, Settings, doc_text, element, end_tag};

use crate::html::Text;

/// The elements that may mark up a heading.
const FORMATTING: &str = "a abbr b br cite code del dfn em i img ins kbd mark q rp rt ruby s samp small span strong sub sup u var wbr";
/// The elements that authors put around whole sections.
const CONTAINERS: &str = "aside, blockquote, center, details, div, section, table";

/// Whether a tag is a comment, or opens or closes an element that formats text.
pub fn is_formatting(tag: &str) -> bool {
    let name = tag
        .trim_start_matches(['<', '/'])
        .split([' ', '\t', '\n', '/', '>'])
        .next();
    let is_named = |known: &str| name.is_some_and(|name| name.eq_ignore_ascii_case(known));
    is_comment(tag) || FORMATTING.split(' ').any(is_named)
}

/// Where each container stands, in the order of their starts. One that is never closed runs to the end.
pub fn containers(html: &str) -> Vec<Range<usize>> {
    let found: Rc<RefCell<Vec<Range<usize>>>> = Rc::default();
    each_element(html, CONTAINERS, |element| {
        let index = found.borrow().len();
        found
            .borrow_mut()
            .push(element.source_location().bytes().start..html.len());
        let found = Rc::clone(&found);
        // Only an element that closes itself, as one can in SVG, takes no handler.
        let _ = element.on_end_tag(end_tag!(move |tag| {
            found.borrow_mut()[index].end = tag.source_location().bytes().end;
            Ok(())
        }));
    });
    found.take()
}

pub fn is_comment(html: &str) -> bool {
    html.trim()
        .strip_prefix("<!--")
        .and_then(|rest| rest.split_once("-->"))
        .is_some_and(|(_, after)| after.is_empty())
}

/// What a fragment can lead to.
pub fn ids(html: &str) -> Vec<String> {
    let mut ids = Vec::new();
    each_element(html, "[id], a[name]", |element| {
        ids.extend(element.get_attribute("id"));
        ids.extend(
            element
                .get_attribute("name")
                .filter(|_| element.tag_name() == "a"),
        );
    });
    ids
}

/// What a reader sees of it.
pub fn text(html: &str) -> String {
    let mut text = String::new();
    let collect = doc_text!(|chunk| {
        if chunk.text_type() == TextType::Data {
            text.push_str(chunk.as_str());
        }
        Ok(())
    });
    scan(
        html,
        Settings::new().append_document_content_handler(collect),
    );
    unescape(&text)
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

/// All but the addresses stays as it is, byte for byte.
pub fn rewrite_addresses(html: &str, mut rewrite: impl FnMut(&str) -> String) -> String {
    let mut rewritten = String::new();
    let mut copied = 0;
    each_element(html, "*", |element| {
        for attribute in element.attributes() {
            let Some(place) = attribute.value_source_location().map(|place| place.bytes()) else {
                continue;
            };
            let written = unescape(attribute.value().trim());
            let new = match attribute.name().as_str() {
                "href" | "src" | "poster" => rewrite(&written),
                "data" if element.tag_name() == "object" => rewrite(&written),
                "srcset" if !written.contains("data:") => {
                    rewrite_source_set(&written, &mut rewrite)
                }
                _ => continue,
            };
            if new != written {
                rewritten += &html[copied..place.start];
                rewritten += &Text(&new).to_string();
                copied = place.end;
            }
        }
    });
    rewritten + &html[copied..]
}

fn rewrite_source_set(set: &str, mut rewrite: impl FnMut(&str) -> String) -> String {
    let candidate = |candidate: &str| {
        let (address, size) = candidate.split_at(candidate.find(' ').unwrap_or(candidate.len()));
        rewrite(address) + size
    };
    let candidates: Vec<String> = set.split(',').map(str::trim).map(candidate).collect();
    candidates.join(", ")
}

fn each_element(html: &str, selector: &str, mut visit: impl FnMut(&mut Element<'_, '_>)) {
    // Most headings hold no tag, and a scanner takes a while to set up.
    if !html.contains('<') {
        return;
    }
    let handler = element!(selector, |element| {
        visit(element);
        Ok(())
    });
    scan(
        html,
        Settings::new().append_element_content_handler(handler),
    );
}

fn scan(html: &str, settings: Settings<'_, '_>) {
    let mut scanner = HtmlRewriter::new(settings.with_strict(false), |_: &[u8]| {});
    let scanned = scanner.write(html.as_bytes()).and_then(|()| scanner.end());
    scanned.expect("a scan that is not strict and has no limit on memory takes any text");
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
        assert_eq!(ids(html), ["here"]);
    }

    #[test]
    fn comments_scripts_and_attributes_hold_no_text_and_open_no_container() {
        let html =
            "<!-- <div> --><div title='</div>'>a &amp; <script>b('</div>')</script>c</div><aside>";
        assert_eq!(text(html), "a & c");
        assert_eq!(containers(html), [14..77, 77..html.len()]);
    }
}
