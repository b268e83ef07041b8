//! Numbers and values as people read them.

use crate::ir::Type;
use crate::units::Unit;

/// Enough to read a result.
pub const SHOWN_DIGITS: usize = 5;
/// Enough to tell any two binary32 numbers apart.
pub const EXACT_DIGITS: usize = 9;
const MOST_PARTS: usize = 16;

/// To so many significant digits, without trailing zeros.
pub fn number(value: f64, digits: usize) -> String {
    if value == 0.0 || !value.is_finite() {
        return (value + 0.0).to_string();
    }
    let scientific = format!("{value:.*e}", digits - 1);
    let rounded: f64 = scientific.parse().unwrap_or(value);
    // Plain digits would fill a shortened whole number with zeros that are not its own.
    let is_padded = rounded.abs() >= 10f64.powi(digits as i32) && rounded != value.round();
    if (1e-4..1e7).contains(&rounded.abs()) && !is_padded {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// How a unit is written: as Trait spells it in reports, and typeset in pages.
type Spelling = fn(&Unit) -> String;

/// Without the unit, in which it is shown nonetheless. A struct's fields have theirs, as they differ.
pub fn typeset_bare(numbers: &[f64], ty: &Type, digits: usize) -> String {
    bare(numbers, ty, digits, Unit::typeset)
}

fn bare(numbers: &[f64], ty: &Type, digits: usize, spelling: Spelling) -> String {
    let part = |index: usize| (&numbers[ty.offset(index)..], ty.part(index));
    let mut parts: Vec<String> = match ty {
        Type::Bool => return (numbers[0] != 0.0).to_string(),
        Type::Unsigned if numbers[0].is_nan() => return "past 2^53".into(),
        Type::Integer | Type::Unsigned => return (numbers[0] as i64).to_string(),
        Type::Float(unit) => return number(numbers[0] / unit.scale(), digits),
        Type::Record(record) => {
            let field = |index: usize| match (
                spelled(part(index).0, &part(index).1, digits, spelling),
                &record.name,
            ) {
                (value, Some(_)) => format!("{} = {value}", record.fields[index].name),
                (value, None) => value,
            };
            (0..ty.parts().min(MOST_PARTS)).map(field).collect()
        }
        _ => (0..ty.parts().min(MOST_PARTS))
            .map(|index| bare(part(index).0, &part(index).1, digits, spelling))
            .collect(),
    };
    parts.extend((ty.parts() > MOST_PARTS).then(|| "…".into()));
    format!("({})", parts.join(", "))
}

pub fn with_unit(text: String, unit: &str) -> String {
    if unit.is_empty() {
        text
    } else {
        format!("{text} {unit}")
    }
}

fn spelled(numbers: &[f64], ty: &Type, digits: usize, spelling: Spelling) -> String {
    with_unit(bare(numbers, ty, digits, spelling), &spelling(&ty.unit()))
}

pub fn quantity(numbers: &[f64], ty: &Type, digits: usize) -> String {
    spelled(numbers, ty, digits, Unit::text)
}

pub fn typeset_quantity(numbers: &[f64], ty: &Type, digits: usize) -> String {
    spelled(numbers, ty, digits, Unit::typeset)
}

#[cfg(test)]
mod tests {
    use super::number;

    #[test]
    fn numbers_keep_their_significant_digits() {
        let shown = [
            2.843_61,
            371.0,
            0.000_012_345_67,
            123_456_789.0,
            -0.0,
            0.999_999_9,
        ]
        .map(|value| number(value, 5));
        let shortened = [1_234_567.0, 1_234_600.0, 99_999.7].map(|value| number(value, 5));
        assert_eq!(shortened, ["1.2346e6", "1234600", "100000"]);
        assert_eq!(shown, ["2.8436", "371", "1.2346e-5", "1.2346e8", "0", "1"]);
    }
}
