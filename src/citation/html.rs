//! Writes hayagriva's output as HTML. Its own writer does not escape text.

use hayagriva::citationberg::{FontStyle, FontVariant, FontWeight, VerticalAlign};
use hayagriva::{BibliographyItem, Elem, ElemChild, ElemChildren, ElemMeta, Formatted};

use serde::Serialize;

use super::{Citation, Item, locator};
use crate::formula::{self, Formula, Mode};
use crate::html::{Text, push_text, put};

/// Something that stands in a line of prose.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Inline {
    pub html: String,
    /// As plain text.
    pub words: String,
}

impl Inline {
    pub fn push(&mut self, other: &Self) {
        self.html += &other.html;
        self.words += &other.words;
    }

    pub fn push_text(&mut self, text: &str) {
        push_text(&mut self.html, text);
        self.words += text;
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Links {
    ToWorks,
    /// In a style that has no list of works.
    None,
    ToAddresses,
}

struct Writer<'a> {
    written: Inline,
    items: &'a [Item],
    links: Links,
}

pub fn citation(citation: &Citation, rendered: &ElemChildren, links: Links) -> Inline {
    let mut writer = Writer {
        written: Inline::default(),
        items: &citation.items,
        links,
    };
    writer.children(rendered);
    writer.written
}

pub fn work(work: &BibliographyItem) -> String {
    let mut writer = Writer {
        written: Inline::default(),
        items: &[],
        links: Links::ToAddresses,
    };
    if let Some(number) = &work.first_field {
        writer.child(number);
        writer.written.push_text(" ");
    }
    writer.children(&work.content);
    // A date with no month leaves its comma behind in APA.
    let html = writer.written.html.replace(",)", ")");
    format!("<li id=\"ref:{}\">{html}</li>", Text(&work.key))
}

impl Writer<'_> {
    fn children(&mut self, children: &ElemChildren) {
        children.0.iter().for_each(|child| self.child(child));
    }

    fn child(&mut self, child: &ElemChild) {
        match child {
            ElemChild::Text(text) => self.text(text),
            ElemChild::Elem(Elem {
                meta: Some(ElemMeta::Entry(index)),
                children,
                ..
            }) if let Some(item) = self.items.get(*index) => {
                self.item(item, children);
            }
            ElemChild::Elem(element) => {
                if element.display.is_some() && !self.written.words.is_empty() {
                    self.written.push_text(" ");
                }
                self.children(&element.children);
            }
            ElemChild::Markup(latex) => self.formula(latex),
            ElemChild::Link { text, url } => {
                let is_web = url.starts_with("https://") || url.starts_with("http://");
                if is_web && self.links == Links::ToAddresses {
                    put!(self.written.html, "<a href=\"{}\">", Text(url));
                    self.text(text);
                    self.written.html += "</a>";
                } else {
                    self.text(text);
                }
            }
            ElemChild::Transparent { .. } => {}
        }
    }

    fn item(&mut self, item: &Item, rendered: &ElemChildren) {
        if !item.prefix.is_empty() {
            self.written.push_text(&format!("{} ", item.prefix));
        }
        let mut rendered = rendered.clone();
        if item.hides_author {
            drop_names(&mut rendered);
        }
        if self.links == Links::ToWorks {
            put!(
                self.written.html,
                "<a href=\"#ref:{}\" role=\"doc-biblioref\">",
                Text(&item.key)
            );
            self.children(&rendered);
            self.written.html += "</a>";
        } else {
            self.children(&rendered);
        }
        self.written.push_text(locator::split(&item.suffix).1);
    }

    fn text(&mut self, Formatted { text, formatting }: &Formatted) {
        let wrappers = [
            (formatting.font_style == FontStyle::Italic, "<i>", "</i>"),
            (formatting.font_weight == FontWeight::Bold, "<b>", "</b>"),
            (
                formatting.font_variant == FontVariant::SmallCaps,
                "<span class=\"small-caps\">",
                "</span>",
            ),
            (
                formatting.vertical_align == VerticalAlign::Sup,
                "<sup>",
                "</sup>",
            ),
            (
                formatting.vertical_align == VerticalAlign::Sub,
                "<sub>",
                "</sub>",
            ),
        ];
        let used = wrappers.iter().filter(|(is_used, ..)| *is_used);
        self.written
            .html
            .extend(used.clone().map(|(_, open, _)| *open));
        self.written.push_text(text);
        self.written
            .html
            .extend(used.rev().map(|(.., close)| *close));
    }

    /// A title's `$…$`, which is left as text if it is no formula: two prices, say.
    fn formula(&mut self, latex: &str) {
        match formula::typeset(
            &[Formula {
                latex,
                mode: Mode::Inline,
                label: None,
            }],
            &[],
        )
        .pop()
        {
            Some(Ok(typeset)) => {
                self.written.html += &typeset.html;
                self.written.words += &typeset.words;
            }
            _ => self.written.push_text(&format!("${latex}$")),
        }
    }
}

/// Takes out the authors and the comma after them, and says whether it found any.
fn drop_names(rendered: &mut ElemChildren) -> bool {
    for index in 0..rendered.0.len() {
        let ElemChild::Elem(element) = &mut rendered.0[index] else {
            continue;
        };
        if !matches!(element.meta, Some(ElemMeta::Names(_))) {
            if !drop_names(&mut element.children) {
                continue;
            }
            if !element.children.0.is_empty() {
                return true;
            }
        }
        rendered.0.remove(index);
        if let Some(ElemChild::Text(after)) = rendered.0.get_mut(index) {
            after.text = after.text.trim_start_matches([',', ' ']).to_owned();
        }
        return true;
    }
    false
}
