//! LaTeX to MathML.

use std::convert::Infallible;
use std::error::Error;
use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};
use pulldown_latex::config::DisplayMode;
use pulldown_latex::event::{Content, Dimension, DimensionUnit, Event as Latex};
use pulldown_latex::{Parser, ParserError, RenderConfig, Storage};

use super::Events;
use super::mathml::{BOX_MARK, Element};
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::html::Text;

/// The parser takes time in the square of a formula's depth.
const LONGEST: usize = 16 << 10;
/// An inline formula of more signs may be wider than a phone, and is given room to scroll.
const LONG_INLINE: usize = 20;

/// Whether the dollar signs at the ends of `range` belong to prices (`$20-$30`, `5$/kg or 6$/kg`) or to a shell's
/// variables (`$HOME/$USER`).
pub fn is_prose(text: &str, range: Range<usize>) -> bool {
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let between = text[range].trim_matches('$');
    let is_digit = |letter: char| letter.is_ascii_digit();
    // A command or a script shows that LaTeX was meant, as in `$\pm$3` and `10$^3$`.
    let is_latex = between.starts_with(['\\', '^', '_']);
    !is_latex
        && (after.starts_with(is_digit)
            || (before.ends_with(is_digit) && between.ends_with(is_digit))
            || (between.ends_with(['/', ':']) && after.starts_with(char::is_alphabetic)))
}

/// Replaces each formula by its MathML, or by its source if it has a mistake.
pub fn typeset(file: FileId, events: &mut Events<'_>) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    // A picture's description is plain text.
    let mut pictures = 0;
    for (event, range) in events {
        let (latex, mode) = match &*event {
            Event::InlineMath(latex) if pictures == 0 => (latex, DisplayMode::Inline),
            Event::DisplayMath(latex) if pictures == 0 => (latex, DisplayMode::Block),
            other => {
                pictures += i32::from(matches!(other, Event::Start(Tag::Image { .. })));
                pictures -= i32::from(matches!(other, Event::End(TagEnd::Image)));
                continue;
            }
        };
        let html = match mathml(latex, mode) {
            Ok(math) => to_html(math, mode),
            Err(cause) => {
                let error = Diagnostic::error(
                    Span::new(file, range.clone()),
                    format!("cannot typeset this formula: {cause}"),
                );
                errors
                    .push(error.hint("if this is not a formula, write each dollar sign as `\\$`"));
                format!("<code class=\"error\">{}</code>", Text(latex))
            }
        };
        *event = Event::InlineHtml(html.into());
    }
    errors
}

fn to_html(mut math: Element, mode: DisplayMode) -> String {
    if mode == DisplayMode::Block {
        math.part_at_wide_spaces();
    }
    let (open, close) = match mode {
        DisplayMode::Block => ("<span class=\"formula\" tabindex=\"0\">", "</span>"),
        DisplayMode::Inline if math.width() > LONG_INLINE => {
            ("<span class=\"long-formula\">", "</span>")
        }
        DisplayMode::Inline => ("", ""),
    };
    let mut html = open.to_owned();
    math.write(&mut html);
    html + close
}

/// A formula on one line of plain text, for titles and summaries.
pub fn words(latex: &str) -> String {
    mathml(latex, DisplayMode::Inline).map_or_else(|_| latex.to_owned(), |math| math.words())
}

/// The same for a formula that is already typeset. `None` for other HTML.
pub fn typeset_words(html: &str) -> Option<String> {
    html.contains("<math display=")
        .then(|| Element::parse(html))
        .flatten()
        .map(|math| math.words())
}

fn mathml(latex: &str, display_mode: DisplayMode) -> Result<Element, String> {
    if latex.len() > LONGEST {
        return Err(format!(
            "it is longer than the limit of {} KiB",
            LONGEST >> 10
        ));
    }
    // The converter panics on some malformed formulas.
    let converted = std::panic::catch_unwind(|| convert(latex, display_mode));
    let math = converted.unwrap_or_else(|_| Err("it is malformed".into()))?;
    Element::parse(&math).ok_or_else(|| "it is nested too deeply".into())
}

/// The converter's own message does not say which command it does not know.
fn explain(error: &ParserError, latex: &str) -> String {
    let is_unknown = |error: &ParserError| error.to_string().contains("unknown primitive");
    let commands = latex.match_indices('\\').map(|(at, _)| {
        let letters = latex[at + 1..]
            .bytes()
            .take_while(u8::is_ascii_alphabetic)
            .count();
        &latex[at..=at + letters]
    });
    let is_supplied = |command: &&str| latex.contains(&format!(r"\def{command}"));
    let fails_alone = |command: &&str| {
        Parser::new(command, &Storage::new())
            .any(|event| event.is_err_and(|error| is_unknown(&error)))
    };
    match commands
        .filter(|_| is_unknown(error))
        .rfind(|command| fails_alone(command) && !is_supplied(command))
    {
        Some(command) => format!("`{command}` is not a known command"),
        None => error
            .source()
            .map_or_else(|| error.to_string(), ToString::to_string),
    }
}

/// Defines those common commands that the converter lacks and the formula uses.
fn with_missing_commands(latex: &str) -> String {
    let missing = [
        (r"\bm", r"#1{\boldsymbol{#1}}".to_owned()),
        (r"\boxed", format!(r"#1{{{{\text{{{BOX_MARK}}}{{#1}}}}}}")),
        (r"\label", "#1{}".to_owned()),
        (r"\nonumber", "{}".to_owned()),
        (r"\notag", "{}".to_owned()),
        (r"\tag", r"#1{\qquad(\text#1)}".to_owned()),
    ];
    let used = missing.iter().filter(|(name, _)| latex.contains(name));
    let definitions: String = used
        .map(|(name, meaning)| format!(r"\def{name}{meaning}"))
        .collect();
    definitions + &latex.replace(r"\operatorname*", r"\operatorname")
}

fn convert(latex: &str, display_mode: DisplayMode) -> Result<String, String> {
    let latex = &with_missing_commands(latex);
    let storage = Storage::new();
    let events: Vec<Latex<'_>> = Parser::new(latex, &storage)
        .collect::<Result<_, _>>()
        .map_err(|error| explain(&error, latex))?;
    let mended = |event| match event {
        // The converter would escape its own spelling of `~` and `\ `.
        Latex::Content(Content::Text("&nbsp;")) => Latex::Space {
            width: Some(Dimension::new(0.33, DimensionUnit::Em)),
            height: None,
            depth: None,
        },
        Latex::Content(Content::Function(name)) if name.contains(['<', '>', '&']) => {
            Latex::Content(Content::Text(name))
        }
        other => other,
    };
    let mut math = String::new();
    let config = RenderConfig {
        display_mode,
        ..RenderConfig::default()
    };
    let events = events.into_iter().map(mended).map(Ok::<_, Infallible>);
    pulldown_latex::push_mathml(&mut math, events, config).map_err(|error| error.to_string())?;
    Ok(math)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inline(latex: &str) -> String {
        let html = to_html(
            mathml(latex, DisplayMode::Inline).unwrap(),
            DisplayMode::Inline,
        );
        html.replace("<math display=\"inline\">", "")
            .replace("</math>", "")
    }

    #[test]
    fn signs_and_names_do_not_become_markup() {
        let math = inline(r"a < b \& \operatorname{<i>}");
        assert!(
            math.contains(">&lt;</mo>") && math.contains(">&amp;</m") && math.contains("&lt;i&gt;"),
            "{math}"
        );
    }

    #[test]
    fn scripts_and_accents_have_the_shape_that_browsers_need() {
        assert!(inline(r"k \sin^2 x").contains("</mspace><msup><mi>sin</mi><mn>2</mn></msup>"));
        assert_eq!(
            inline(r"\dot{q}"),
            r#"<mover accent="true"><mi>q</mi><mo stretchy="false">˙</mo></mover>"#
        );
    }

    #[test]
    fn commands_that_the_converter_lacks_are_supplied() {
        assert_eq!(
            inline(r"\boxed{x}\label{a}\nonumber"),
            r#"<mrow class="boxed"><mi>x</mi></mrow>"#
        );
        assert_eq!(
            words(r"\bm{v} \bmod 2 \tag{1a}"),
            words(r"\boldsymbol{v} \bmod 2") + "(1a)"
        );
    }

    #[test]
    fn a_hard_space_is_a_space() {
        assert_eq!(
            inline(r"a\ b~c"),
            inline(r"a\hspace{0.33em}b\hspace{0.33em}c")
        );
    }

    #[test]
    fn a_formula_reads_on_one_line() {
        let typeset = to_html(
            mathml(r"\frac{1}{2} = h^2", DisplayMode::Block).unwrap(),
            DisplayMode::Block,
        );
        assert_eq!(typeset_words(&typeset).unwrap(), "1/2=h^2");
        assert_eq!(
            words(r"T < 2\pi\sqrt{\frac{L}{g}} + x^{n-1}"),
            "T<2π√(L/g)+x^(n−1)"
        );
    }

    #[test]
    fn a_formula_without_bounds_is_an_error() {
        let deep = format!("{}x{}", "{".repeat(5000), "}".repeat(5000));
        for latex in [&deep, &"x".repeat(20_000), r"\def\a{\a\a}\a", r"\frac{a%"] {
            assert!(mathml(latex, DisplayMode::Block).is_err());
        }
    }
}
