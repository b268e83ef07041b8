//! Translates MathML 3 into MathML Core and CSS, which is all that browsers set.

use super::tree::{Element, Kind};
use super::{Mode, alphabets, spacing};

/// The operators whose limits a browser moves to their side in an inline formula.
const MOVABLE: &str = "∑∏∐⋀⋁⋂⋃⨀⨁⨂⨄⨆";

pub fn to_core(math: Element, mode: Mode) -> Element {
    let mut math = lower(math, mode);
    spacing::apply(&mut math);
    if mode == Mode::Display {
        math.set("display", "block");
        part_at_wide_spaces(&mut math);
    }
    math
}

fn lower(mut element: Element, mode: Mode) -> Element {
    if element.is_scripted() {
        prepare_base(&mut element.children[0], mode);
    }
    let children = std::mem::take(&mut element.children);
    element.children = children
        .into_iter()
        .map(|child| lower(child, mode))
        .collect();
    match element.kind {
        Kind::Mi | Kind::Mn | Kind::Mtext if !element.children.is_empty() => {
            element.kind = Kind::Mrow;
            element.take("mathvariant");
        }
        Kind::Mo if !element.children.is_empty() => element = compound_operator(element),
        Kind::Mi | Kind::Mn | Kind::Mtext => font(&mut element),
        Kind::Mo => {
            font(&mut element);
            delimiter(&mut element);
        }
        Kind::Mover | Kind::Munder => element = accent(element),
        // A browser raises a prime that the font has raised already.
        Kind::Msup if is_primes(&element.children[1]) => {
            element.kind = Kind::Mrow;
            element.children[1] = Element::token(Kind::Mo, element.children[1].words());
            spacing::remove(&mut element.children[1]);
        }
        Kind::Menclose => enclosure(&mut element),
        Kind::Mpadded => padding(&mut element),
        Kind::Mtd => hoist_style(&mut element),
        // A rule takes the colour of the text, which on a dark page is not black.
        Kind::Mspace if element.get("mathbackground") == Some("black") => {
            element.set("mathbackground", "currentColor")
        }
        _ => {}
    }
    if element.is_row() {
        join_upright_letters(&mut element);
        break_lines(&mut element, mode);
    }
    match &element.children[..] {
        // A row of one hides its child's slant from the scripts and accents on it.
        [_] if element.kind == Kind::Mrow && element.attributes.is_empty() => {
            element.children.remove(0)
        }
        _ => element,
    }
}

fn is_primes(script: &Element) -> bool {
    script.text == "′"
        || (script.kind == Kind::Mrow
            && !script.children.is_empty()
            && script.children.iter().all(is_primes))
}

fn prepare_base(base: &mut Element, mode: Mode) {
    match base.kind {
        // The base of `\overset` and of `\mathop` has no spacing but that of its content.
        Kind::Mo if !base.children.is_empty() => base.kind = Kind::Mrow,
        Kind::Mo if mode == Mode::Inline && MOVABLE.contains(&base.text) => {
            base.set("movablelimits", "false")
        }
        _ => {}
    }
}

/// `\mathrel` and its like, around more than a sign.
fn compound_operator(mut operator: Element) -> Element {
    if let [only] = &operator.children[..]
        && only.base().kind == Kind::Mo
        && only.base().get("lspace").is_none()
    {
        return operator.children.remove(0);
    }
    let [before, after] = ["lspace", "rspace"].map(|side| {
        let width = operator
            .take(side)
            .unwrap_or_else(|| spacing::RELATION.to_owned());
        Element::new(Kind::Mspace, Vec::new()).with("width", width)
    });
    Element::row(vec![before, Element::row(operator.children), after])
}

fn font(token: &mut Element) {
    let Some(variant) = token.take("mathvariant") else {
        return;
    };
    let styled: Option<String> = token
        .text
        .chars()
        .map(|sign| alphabets::styled(sign, &variant))
        .collect();
    let is_prose = token.kind == Kind::Mtext
        && !["script", "fraktur", "double-struck"].contains(&variant.as_str());
    match styled {
        Some(styled) if !is_prose => token.text = styled,
        _ => {
            // A browser slants a lone letter, and no other sign.
            if token.kind == Kind::Mi
                && token
                    .text
                    .chars()
                    .any(|sign| sign.is_alphabetic() || "∇∂".contains(sign))
                && variant != "italic"
            {
                token.set("mathvariant", "normal");
            }
            if variant != "normal" {
                token.set("class", format!("font-{variant}"));
            }
        }
    }
}

/// `\mathrm{kg}` is one word.
fn join_upright_letters(row: &mut Element) {
    let is_upright = |letter: &Element| {
        letter.kind == Kind::Mi
            && letter.text.bytes().all(|byte| byte.is_ascii_alphabetic())
            && letter.attributes.len() == 1
            && letter.get("mathvariant").is_some()
    };
    row.children.dedup_by(|letter, word| {
        let joins = is_upright(letter) && is_upright(word);
        if joins {
            word.text += &letter.text;
        }
        joins
    });
}

/// A browser stretches and spaces a sign by its own dictionary, in which TeX's bars are relations.
fn delimiter(operator: &mut Element) {
    operator.take("separator");
    let is_fence = operator.get("fence").is_some();
    if !is_fence && operator.get("stretchy") != Some("false") {
        return;
    }
    operator.text = operator.text.replace('∣', "|").replace('∥', "‖");
    if !"()[]{}⟨⟩".contains(&operator.text) && operator.get("lspace").is_none() {
        spacing::remove(operator);
    }
    if is_fence {
        operator.set("stretchy", "true");
        operator.set("symmetric", "true");
    }
}

fn accent(mut scripted: Element) -> Element {
    let is_accent = scripted
        .get("accent")
        .or(scripted.get("accentunder"))
        .is_some();
    let [base, mark] = &mut scripted.children[..] else {
        return scripted;
    };
    if !is_accent {
        return scripted;
    }
    // Few fonts can stretch a bar.
    if mark.text == "‾" {
        let class = if scripted.kind == Kind::Mover {
            "overline"
        } else {
            "underline"
        };
        return Element::row(vec![base.clone()]).with("class", class);
    }
    if mark.get("stretchy") == Some("true") {
        return scripted;
    }
    mark.set("stretchy", "false");
    let spacing_form = match mark.text.as_str() {
        "^" => "ˆ",
        "~" => "˜",
        "ˉ" => "¯",
        "ˊ" => "´",
        "ˋ" => "`",
        "\u{20d7}" => {
            mark.set("class", "small");
            "→"
        }
        _ => return scripted,
    };
    mark.text = spacing_form.to_owned();
    scripted
}

fn enclosure(element: &mut Element) {
    element.kind = Kind::Mrow;
    let notation = element.take("notation").unwrap_or_else(|| "box".to_owned());
    element.set("class", format!("enclose {notation}"));
}

/// MathML Core has neither relative lengths nor lengths in terms of the content.
fn padding(padded: &mut Element) {
    if let Some(share) = padded
        .get("lspace")
        .and_then(|offset| offset.strip_suffix("width"))
    {
        let class = if share == "-1" {
            "lap-left"
        } else {
            "lap-centre"
        };
        padded.children =
            vec![Element::row(std::mem::take(&mut padded.children)).with("class", class)];
        padded.take("lspace");
    } else if padded
        .get("width")
        .is_some_and(|width| width.starts_with('+'))
    {
        padded.kind = Kind::Mrow;
        padded
            .attributes
            .retain(|name, _| name == "style" || name == "mathbackground");
        padded.set(
            "class",
            if padded.get("mathbackground").is_some() {
                "tinted"
            } else {
                "padded"
            },
        );
    } else if padded
        .children
        .first()
        .is_some_and(|rule| rule.get("mathbackground").is_some() && rule.kind == Kind::Mspace)
    {
        padded.take("height");
    }
}

/// Every cell comes wrapped in its style, which is mostly what it would have anyway.
fn hoist_style(cell: &mut Element) {
    if let [style] = &mut cell.children[..]
        && style.kind == Kind::Mstyle
        && style.get("scriptlevel").is_some()
    {
        let is_default = |name: &str, value: &str| {
            matches!(
                (name, value),
                ("scriptlevel", "0") | ("displaystyle", "false")
            )
        };
        style
            .attributes
            .retain(|name, value| !is_default(name, value));
        cell.attributes.append(&mut style.attributes);
        cell.children = std::mem::take(&mut style.children);
    }
}

/// A `\\` outside any environment.
fn break_lines(row: &mut Element, mode: Mode) {
    let is_break = |child: &Element| child.get("linebreak").is_some();
    if !row.children.iter().any(is_break) {
        return;
    }
    let line = |line: &[Element]| {
        let cell = Element::new(Kind::Mtd, line.to_vec())
            .with("displaystyle", (mode == Mode::Display).to_string());
        Element::new(Kind::Mtr, vec![cell])
    };
    let lines = row
        .children
        .split(is_break)
        .filter(|line| !line.is_empty())
        .map(line)
        .collect();
    row.children = vec![Element::new(Kind::Mtable, lines).with("class", "lines")];
}

/// Groups the equations that stand side by side, so that a narrow page can put one under another.
fn part_at_wide_spaces(math: &mut Element) {
    let is_wide = |child: &Element| {
        child.kind == Kind::Mspace && matches!(child.get("width"), Some("1em" | "2em"))
    };
    if math.children.iter().any(is_wide) {
        let parts = math.children.split(is_wide).filter(|part| !part.is_empty());
        math.children = parts.map(|part| Element::row(part.to_vec())).collect();
        math.set("class", "parts");
    }
}
