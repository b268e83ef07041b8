//! What to say of a unit that Trait does not know. A hint never names another quantity's unit, so nothing is guessed
//! from a spelling that is merely near.

use super::lookup;
use super::table::{PREFIXES, UNITS};

pub const NO_OFFSET_UNITS: &str =
    "there are no offset units: write temperatures in `K`, where 0 °C is `273.15 K`";

/// What people write for a unit, in lower case, with the spelling that works.
#[rustfmt::skip]
const SPELLINGS: &[(&str, &str)] = &[
    ("metre", "m"), ("meter", "m"), ("second", "s"), ("sec", "s"), ("minute", "min"), ("min", "min"), ("hour", "h"),
    ("hr", "h"), ("gram", "g"), ("newton", "N"), ("joule", "J"), ("watt", "W"), ("kelvin", "K"), ("degk", "K"),
    ("litre", "L"), ("liter", "L"), ("l", "L"), ("ml", "mL"), ("cc", "cm3"), ("degree", "deg"), ("deg", "deg"),
    ("radian", "rad"), ("rad", "rad"), ("hertz", "Hz"), ("hz", "Hz"), ("khz", "kHz"), ("ghz", "GHz"), ("pascal", "Pa"),
    ("kpa", "kPa"), ("volt", "V"), ("amp", "A"), ("ampere", "A"), ("ohm", "ohm"), ("mole", "mol"), ("tesla", "T"),
    ("coulomb", "C"), ("farad", "F"), ("kph", "km/h"), ("kmh", "km/h"), ("kmph", "km/h"), ("mps", "m/s"),
    ("rpm", "rpm"), ("kg", "kg"), ("km", "km"), ("kj", "kJ"), ("kw", "kW"), ("kwh", "kW*h"), ("ev", "eV"),
    ("msec", "ms"), ("usec", "us"), ("micron", "um"), ("tonne", "Mg"), ("fps", "Hz"),
];

const PREFIX_WORDS: &[(&str, &str)] = &[
    ("giga", "G"),
    ("mega", "M"),
    ("kilo", "k"),
    ("centi", "c"),
    ("milli", "m"),
    ("micro", "u"),
    ("nano", "n"),
];

/// Units outside SI, with their defined values.
#[rustfmt::skip]
const FOREIGN: &[(&str, &str)] = &[
    ("inch", "25.4 mm"), ("inche", "25.4 mm"), ("ft", "0.3048 m"), ("foot", "0.3048 m"), ("feet", "0.3048 m"),
    ("yd", "0.9144 m"), ("mi", "1609.344 m"), ("mile", "1609.344 m"), ("mph", "0.44704 m/s"), ("knot", "1.852 km/h"),
    ("lb", "0.45359237 kg"), ("atm", "101325 Pa"), ("cal", "4.184 J"), ("kcal", "4184 J"), ("day", "24 h"),
    ("rev", "360 deg"), ("turn", "360 deg"),
];

/// For a name that [`lookup`] does not know.
pub fn advice(name: &str) -> Option<String> {
    let word = name.to_lowercase();
    if matches!(&*word, "degc" | "degf" | "celsius" | "fahrenheit") {
        return Some(NO_OFFSET_UNITS.into());
    }
    if let Some(value) = find(FOREIGN, &word) {
        return Some(format!("one `{name}` is `{value}`"));
    }
    if let Some(spelling) = find(SPELLINGS, &word)
        .map(String::from)
        .or_else(|| with_prefix_word(&word))
    {
        return Some(format!("did you mean `{spelling}`?"));
    }
    let is_prefix = |text: &str| PREFIXES.iter().any(|(prefix, _)| *prefix == text);
    let mut unprefixed = UNITS
        .iter()
        .filter(|unit| !unit.takes_prefixes && unit.name.len() > 1);
    if let Some(unit) = unprefixed.find(|unit| name.strip_suffix(unit.name).is_some_and(is_prefix))
    {
        return Some(format!("`{}` takes no prefix", unit.name));
    }
    product(name).map(|(first, second)| format!("for a product of units, write `{first}*{second}`"))
}

fn find(table: &[(&str, &'static str)], word: &str) -> Option<&'static str> {
    let exactly = |word: &str| table.iter().find(|(known, _)| *known == word);
    // `Ls` is not the plural of `l`.
    let singular = word.strip_suffix('s').filter(|singular| singular.len() > 1);
    exactly(word)
        .or_else(|| exactly(singular?))
        .map(|(_, spelling)| *spelling)
}

fn with_prefix_word(word: &str) -> Option<String> {
    let spelled = |(prefix, symbol): &(&str, &str)| {
        Some(format!(
            "{symbol}{}",
            find(SPELLINGS, word.strip_prefix(prefix)?)?
        ))
    };
    PREFIX_WORDS
        .iter()
        .find_map(spelled)
        .filter(|spelling| lookup(spelling).is_some())
}

/// Two units run together, as in `Nm` and `mAh`.
fn product(name: &str) -> Option<(&str, &str)> {
    let mut splits = name.char_indices().rev().map(|(at, _)| name.split_at(at));
    splits.find(|(first, second)| lookup(first).is_some() && matches!(*second, "h" | "m" | "s"))
}

#[cfg(test)]
mod tests {
    use super::advice;

    #[test]
    fn a_hint_gives_the_same_quantity_or_nothing() {
        for (written, works) in [
            ("kph", "`km/h`"),
            ("kWh", "`kW*h`"),
            ("Nm", "`N*m`"),
            ("mAh", "`mA*h`"),
            ("secs", "`s`"),
            ("kilometres", "`km`"),
            ("mph", "`0.44704 m/s`"),
            ("degC", "`K`"),
            ("RPM", "`rpm`"),
        ] {
            assert!(
                advice(written).is_some_and(|hint| hint.contains(works)),
                "{written}"
            );
        }
        for unknown in ["psi", "kt", "Pq", "au", "hp"] {
            assert_eq!(advice(unknown), None, "{unknown}");
        }
    }
}
