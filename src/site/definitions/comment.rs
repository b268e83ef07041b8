//! A definition's comment as HTML. It was often written with no thought of Markdown, by someone else, so nothing in it
//! is trusted and nothing in it is an error.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html::push_html};

const DIALECT: Options = Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH);

/// `resolve` gives the site's address for a link that stays inside it, unless the link is broken.
pub fn html(comment: &str, resolve: impl Fn(&str) -> Option<String>) -> String {
    if comment.is_empty() {
        return String::new();
    }
    // For each link or picture that is open, whether it was kept.
    let mut open_links = Vec::new();
    let tamed = |(event, place): (_, std::ops::Range<usize>)| {
        Some(match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::Start(Tag::HtmlBlock | Tag::Heading { .. }) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock | TagEnd::Heading(_)) => Event::End(TagEnd::Paragraph),
            // A picture becomes a link, so that a comment makes no reader's browser fetch anything.
            Event::Start(
                Tag::Link {
                    link_type,
                    dest_url,
                    title,
                    id,
                }
                | Tag::Image {
                    link_type,
                    dest_url,
                    title,
                    id,
                },
            ) => {
                let address = address(&dest_url, &resolve);
                open_links.push(address.is_some());
                Event::Start(Tag::Link {
                    link_type,
                    dest_url: address?.into(),
                    title,
                    id,
                })
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                open_links.pop()?.then_some(Event::End(TagEnd::Link))?
            }
            Event::SoftBreak if starts_with_label(&comment[place.end..]) => Event::HardBreak,
            other => other,
        })
    };
    let events = Parser::new_ext(comment, DIALECT).into_offset_iter();
    let mut html = String::new();
    push_html(&mut html, events.filter_map(tamed));
    html
}

fn address(written: &str, resolve: impl Fn(&str) -> Option<String>) -> Option<String> {
    if written.starts_with("https://") || written.starts_with("http://") {
        return Some(written.to_owned());
    }
    // Any other scheme could run a script.
    let is_inside = !written.contains(':') && !written.starts_with("//") && !written.is_empty();
    is_inside.then(|| resolve(written))?
}

/// Whether a line starts with `name:` or `@name`, as the lines of a list of parameters do.
fn starts_with_label(rest: &str) -> bool {
    let line = rest.trim_start_matches([' ', '\t']);
    let after = line.trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
    let is_label =
        after.len() < line.len() && (after.starts_with(": ") || after.starts_with(":\n"));
    is_label || line.starts_with('@')
}

#[cfg(test)]
mod tests {
    fn html(comment: &str) -> String {
        let resolve = |written: &str| (written == "fog.wgsl").then(|| "../fog/".to_owned());
        super::html(comment, resolve).trim_end().to_owned()
    }

    #[test]
    fn markdown_is_kept_and_all_else_is_text() {
        for (comment, wanted) in [
            ("**a** `b`", "<p><strong>a</strong> <code>b</code></p>"),
            ("a <float> b", "<p>a &lt;float&gt; b</p>"),
            (
                "<script>x</script>",
                "<p>&lt;script&gt;x&lt;/script&gt;</p>",
            ),
            ("# Title", "<p>Title</p>"),
            ("[a](fog.wgsl)", "<p><a href=\"../fog/\">a</a></p>"),
            ("[a](gone.md) [b](javascript:x)", "<p>a b</p>"),
            ("[a](//host/x) <javascript:x>", "<p>a javascript:x</p>"),
            (
                "![a](https://example.org/a.png)",
                "<p><a href=\"https://example.org/a.png\">a</a></p>",
            ),
            ("one\ntwo\nuse: f(x)", "<p>one\ntwo<br />\nuse: f(x)</p>"),
        ] {
            assert_eq!(html(comment), wanted);
        }
    }
}
