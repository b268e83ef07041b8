//! The rules of TeX's spacing that a browser's dictionary of operators does not have.

use super::tree::{APPLY, Element, Kind};

pub const RELATION: &str = "0.2778em";
/// In em.
const THIN: f64 = 0.1667;
const CLOSING: &str = ")]}⟩⌋⌉|‖!′";

#[derive(Clone, Copy, PartialEq)]
enum Size {
    Full,
    Script,
}

pub fn apply(math: &mut Element) {
    space(math, Size::Full);
}

pub fn remove(operator: &mut Element) {
    operator.set("lspace", "0");
    operator.set("rspace", "0");
}

fn space(element: &mut Element, size: Size) {
    let size = if element.get("scriptlevel").is_some_and(|level| level != "0") {
        Size::Script
    } else {
        size
    };
    if element.is_row() {
        space_row(&mut element.children);
    }
    let is_spaced = element.kind == Kind::Mo
        && element.get("stretchy").is_none()
        && element.get("lspace").is_none()
        && element.text != APPLY;
    match size {
        Size::Script if is_spaced => remove(element),
        Size::Full if is_spaced && element.text == ":" => {
            element.set("lspace", RELATION);
            element.set("rspace", RELATION);
        }
        _ => {}
    }
    let is_scripted = element.is_scripted();
    for (index, child) in element.children.iter_mut().enumerate() {
        space(
            child,
            if is_scripted && index > 0 {
                Size::Script
            } else {
                size
            },
        );
    }
}

fn space_row(row: &mut Vec<Element>) {
    for mut item in std::mem::take(row) {
        let Some(before) = row.last_mut() else {
            row.push(item);
            continue;
        };
        if before.kind == Kind::Mo
            && item.kind == Kind::Mo
            && before.text == ":"
            && item.text == "="
        {
            before.text.push('=');
            continue;
        }
        let is_sign = item.kind == Kind::Mo && "+−±∓".contains(&item.text);
        if is_sign && (!ends_operand(before) || before.is_function()) {
            item.set("form", "prefix");
        }
        if (before.is_function() && starts_operand(&item))
            || (item.is_function() && ends_operand(before))
        {
            row.push(Element::space(THIN));
        }
        row.push(item);
    }
}

fn ends_operand(item: &Element) -> bool {
    match item.base() {
        operator if operator.kind == Kind::Mo => CLOSING.contains(&operator.text),
        other => other.kind != Kind::Mspace && other.text != "/",
    }
}

/// A bracket of the usual size is set close to a function's name, and another operator brings its own space.
fn starts_operand(item: &Element) -> bool {
    match item.base() {
        operator if operator.kind == Kind::Mo => operator.get("form").is_some(),
        other => other.kind != Kind::Mspace,
    }
}
