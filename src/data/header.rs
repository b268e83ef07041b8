//! A column's name and unit, from `length [cm]`, `Length (cm)` or `length / cm`.

use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::Diagnostic;
use crate::syntax;
use crate::units::{self, Dimension, Size, Unit};

/// A mistake has no place yet.
type ReadUnit = Result<(Unit, Size), Diagnostic>;

pub struct Heading {
    pub name: String,
    pub unit: ReadUnit,
}

pub fn read(written: &str) -> Heading {
    let written = written.trim();
    let (words, unit) = bracketed(written)
        .or_else(|| divided(written))
        .unwrap_or_else(|| (written.to_owned(), unit("")));
    let lower: String = words.to_lowercase().nfc().collect();
    let is_other = |sign: char| sign == '_' || !unicode_ident::is_xid_continue(sign);
    let name = lower
        .split(is_other)
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_");
    // A field's name cannot start with a digit.
    let name = if name.starts_with(char::is_numeric) {
        format!("_{name}")
    } else {
        name
    };
    Heading { name, unit }
}

/// The last pair of square brackets, or else of round ones, holds the unit.
fn bracketed(written: &str) -> Option<(String, ReadUnit)> {
    let (open, close) = if written.contains(']') {
        ('[', ']')
    } else {
        ('(', ')')
    };
    let end = written.rfind(close)?;
    let mut depth = 0;
    let opens = |&(_, sign): &(usize, char)| {
        depth += i32::from(sign == close) - i32::from(sign == open);
        depth == 0
    };
    let (start, _) = written[..=end].char_indices().rev().find(opens)?;
    let before = &written[..start];
    // In `c / J/(kg*K)` they are only part of it.
    if open == '('
        && divided(written).is_some_and(|(name, unit)| unit.is_ok() && name.len() < start)
    {
        return None;
    }
    let unit = unit(&written[start + 1..end]);
    // `f(x)` is a name.
    let is_function = unit.is_err() && open == '(' && start == 1 && end == 3;
    (!is_function).then(|| (format!("{before} {}", &written[end + 1..]), unit))
}

fn divided(written: &str) -> Option<(String, ReadUnit)> {
    let (name, rest) = written.split_once('/')?;
    let unit = unit(rest);
    let is_spaced = name.ends_with(' ') && rest.starts_with(' ');
    // `dx/dt` is a name, and in `speed m/s` the unit has begun before the stroke.
    let last_word = name.rsplit([' ', '_']).next()?;
    let is_inside_unit = name.chars().count() > 1 && units::lookup(last_word).is_some();
    (is_spaced || (unit.is_ok() && !is_inside_unit)).then(|| (name.to_owned(), unit))
}

pub fn is_unit(written: &str) -> bool {
    let inside = written.trim().trim_matches(['[', ']']);
    unit(inside).is_ok()
}

fn unit(written: &str) -> ReadUnit {
    let written = written.trim();
    match written {
        "" | "-" | "–" | "1" | "#" => return Ok((Unit::default(), Size::ONE)),
        "%" => {
            return Ok((
                Unit::spelled(Dimension::default(), "%", Size::PERCENT),
                Size::PERCENT,
            ));
        }
        _ => {}
    }
    let unreadable = |hint: Option<String>| {
        let hint = match written {
            _ if written.contains(char::REPLACEMENT_CHARACTER) => {
                Some("save the file as UTF-8".into())
            }
            _ if written.contains("°C") || written.contains("°F") => units::advice("degC"),
            _ => hint,
        };
        Diagnostic::error(
            None,
            format!("`{written}` is not a unit that docsite knows"),
        )
        .maybe_hint(hint)
    };
    let parsed = syntax::parse_unit(&as_trait(written)).ok_or_else(|| unreadable(None))?;
    let mut dimension = Dimension::default();
    let mut size = Size::ONE;
    for (name, power) in &parsed.factors {
        let (factor, factor_size) =
            units::lookup(&name.text).ok_or_else(|| unreadable(units::advice(&name.text)))?;
        dimension = dimension
            .times(factor, *power)
            .ok_or_else(|| unreadable(None))?;
        size = size.times(factor_size, *power);
    }
    size.of(1.0)
        .is_normal()
        .then(|| (Unit::spelled(dimension, &parsed.text, size), size))
        .ok_or_else(|| unreadable(None))
}

/// Respells `m s-2`, `m·s⁻²` and `m/s2` with Trait's `*` and `^`.
fn as_trait(written: &str) -> String {
    let mut spelled = String::new();
    let mut is_after_space = false;
    // The compatibility form lowers raised digits.
    for sign in written.replace('°', "deg").replace("**", "^").nfkc() {
        let ends_factor = spelled.ends_with(|last: char| last.is_alphanumeric() || last == ')');
        let ends_name = spelled.ends_with(|last: char| last.is_alphabetic() || last == ')');
        let sign = match sign {
            '·' | '⋅' | '×' | '.' => '*',
            '−' => '-',
            other => other,
        };
        if is_after_space && ends_factor && (sign.is_alphanumeric() || sign == '(') {
            spelled.push('*');
        } else if ends_name && (sign.is_ascii_digit() || sign == '-') {
            spelled.push('^');
        }
        is_after_space = sign.is_whitespace();
        spelled.extend((!is_after_space).then_some(sign));
    }
    spelled
}
