//! Units as readers expect to see them.

use super::table::PREFIXES;

/// Digits and a minus sign, raised.
pub fn superscript(number: &str) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let raise = |sign: char| match sign.to_digit(10) {
        Some(digit) => RAISED[digit as usize],
        None if sign == '/' => 'ᐟ',
        None => '⁻',
    };
    number.chars().map(raise).collect()
}

/// A unit as Trait spells it, such as `kg*um/s2`, in print: `kg·µm/s²`.
pub fn typeset(spelling: &str) -> String {
    let mut typeset = String::new();
    let mut rest = spelling;
    while let Some(first) = rest.chars().next() {
        let run = |text: &str, belongs: fn(char) -> bool| {
            text.find(|sign| !belongs(sign)).unwrap_or(text.len())
        };
        let length = if first.is_alphabetic() {
            let letters = run(rest, char::is_alphabetic);
            let digits = run(&rest[letters..], |sign| sign.is_ascii_digit());
            typeset += &symbol(&rest[..letters]);
            typeset += &superscript(&rest[letters..letters + digits]);
            letters + digits
        } else if let Some((power, _)) = rest
            .strip_prefix("^(")
            .and_then(|power| power.split_once(')'))
        {
            typeset += &superscript(power);
            "^()".len() + power.len()
        } else if first == '^' {
            let length = 1 + run(&rest[1..], |sign| sign.is_ascii_digit() || sign == '-');
            typeset += &superscript(&rest[1..length]);
            length
        } else {
            typeset.push(if first == '*' { '·' } else { first });
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    typeset
}

fn symbol(name: &str) -> String {
    let is_prefix =
        |text: &str| text.is_empty() || PREFIXES.iter().any(|(prefix, _)| *prefix == text);
    let name = match name.strip_suffix("ohm") {
        Some(prefix) if is_prefix(prefix) => format!("{prefix}Ω"),
        _ => name.to_owned(),
    };
    match name.strip_prefix('u') {
        Some(unit) if super::lookup(unit).is_some() => format!("µ{unit}"),
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::typeset;

    #[test]
    fn powers_are_raised_and_stand_ins_become_their_signs() {
        let written = [
            "m/s2",
            "kg*m/(s3*K)",
            "1/s",
            "s^-1",
            "m^(1/2)",
            "(m/s)^2",
            "um",
            "kohm",
            "uohm*m",
            "deg",
            "",
        ];
        let wanted = [
            "m/s²",
            "kg·m/(s³·K)",
            "1/s",
            "s⁻¹",
            "m¹ᐟ²",
            "(m/s)²",
            "µm",
            "kΩ",
            "µΩ·m",
            "deg",
            "",
        ];
        assert_eq!(written.map(typeset), wanted);
    }
}
