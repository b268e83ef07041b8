//! The marks along an axis, and what is written beside them.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::{RangedCoordf64, RangedCoordi32};

use super::scale::{Scale, unspaced};
use crate::units::superscript;

#[derive(Clone, Debug)]
pub struct Tick {
    pub value: f64,
    pub label: String,
}

#[derive(Debug, Default)]
pub struct Ticks {
    pub marks: Vec<Tick>,
    /// The labels count in this power of ten.
    power: i32,
    /// The labels count from this value, where they would otherwise differ only in a late digit.
    origin: Option<String>,
}

impl Ticks {
    pub fn new(scale: Scale, most: usize) -> Self {
        if scale.log && scale.span() > 0.9 {
            decades(scale, most)
        } else {
            evenly(scale, most)
        }
    }

    /// The length of the longest label, in characters.
    pub fn widest(&self) -> usize {
        self.marks
            .iter()
            .map(|tick| tick.label.chars().count())
            .max()
            .unwrap_or(0)
    }

    /// What the labels measure, such as `energy − 9.81 (10⁻⁶ J)`.
    pub fn title(&self, label: &str, unit: &str) -> String {
        let name = if label.is_empty() { "value" } else { label };
        let quantity = match self
            .origin
            .as_deref()
            .map(|origin| (origin, origin.strip_prefix('−')))
        {
            Some((_, Some(size))) => format!("{name} + {size}"),
            Some((origin, None)) => format!("{name} − {origin}"),
            None => label.to_owned(),
        };
        let unit = match (self.power, unit) {
            (0, _) => unit.to_owned(),
            (power, "") => format!("×{}", power_of_ten(power)),
            (power, _) => format!("{} {unit}", power_of_ten(power)),
        };
        match (quantity.is_empty(), unit.is_empty()) {
            (false, false) => format!("{quantity} ({unit})"),
            _ => quantity + &unit,
        }
    }
}

fn exponent(value: f64) -> i32 {
    (value.log10() + 1e-9).floor() as i32
}

fn evenly(scale: Scale, most: usize) -> Ticks {
    let (low, high) = (
        unspaced(scale.low, scale.log),
        unspaced(scale.high, scale.log),
    );
    if !(1e-300..f64::INFINITY).contains(&(high - low)) {
        return Ticks::default();
    }
    let unit = 10f64.powi(exponent(high - low));
    let origin = (low.abs() > (high - low) * 1e4).then(|| roundest(low, high));
    let from = origin.as_ref().map_or(0.0, |(value, _)| *value);

    // plotters is exact only for ranges of about one, so it is given the range in that unit, a little widened so that
    // rounding loses no tick at an end.
    let points = RangedCoordf64::from((low - from) / unit - 1e-6..(high - from) / unit + 1e-6)
        .key_points(most);
    let step = if let [first, second, ..] = points[..] {
        (second - first) * unit
    } else {
        unit
    };
    let size = exponent((low - from).abs().max((high - from).abs()));
    let power = if (-3..5).contains(&size) {
        0
    } else {
        size.div_euclid(3) * 3
    };
    let decimals = (power - exponent(step)).max(0) as usize;
    let mark = |point: &f64| Tick {
        value: from + point * unit,
        label: decimal(point * unit / 10f64.powi(power), decimals),
    };
    Ticks {
        marks: points.iter().map(mark).collect(),
        power,
        origin: origin.map(|(_, written)| written),
    }
}

/// The number with the fewest digits between `low` and `high`, and how it is written.
fn roundest(low: f64, high: f64) -> (f64, String) {
    let middle = low + (high - low) / 2.0;
    let value = (0..17)
        .filter_map(|digits| format!("{middle:.digits$e}").parse::<f64>().ok())
        .find(|value| (low..=high).contains(value))
        .unwrap_or(middle);
    (value, written(value))
}

/// The greatest of 1, 2 and 5 times a power of ten that is at most `size`, and how it is written.
pub fn round_below(size: f64) -> (f64, String) {
    let power = exponent(size);
    let mut candidates = [5, 2, 1]
        .into_iter()
        .filter_map(|digit| format!("{digit}e{power}").parse::<f64>().ok());
    let value = candidates
        .find(|round| *round <= size * (1.0 + 1e-6))
        .unwrap_or(size);
    (value, written(value))
}

fn written(value: f64) -> String {
    let written = match format!("{value:e}").split_once('e') {
        Some((digits, power)) if !(1e-4..1e7).contains(&value.abs()) => {
            format!("{digits}×10{}", superscript(power))
        }
        _ => value.to_string(),
    };
    written.replace('-', "−")
}

fn decades(scale: Scale, most: usize) -> Ticks {
    let factors: &[u8] = if scale.span() < most as f64 / 3.0 {
        &[1, 2, 5]
    } else {
        &[1]
    };
    let powers = match factors {
        [_] => RangedCoordi32::from(scale.low.ceil() as i32..scale.high.floor() as i32)
            .key_points(most),
        _ => (scale.low.floor() as i32..=scale.high.ceil() as i32).collect(),
    };
    let plain = scale.low > -4.0 && scale.high < 5.0;
    let mut marks = Vec::new();
    for power in powers {
        for &factor in factors {
            let share = scale.share(f64::from(power) + f64::from(factor).log10());
            let label = match factor {
                _ if plain => decimal(
                    f64::from(factor) * 10f64.powi(power),
                    (-power).max(0) as usize,
                ),
                1 => power_of_ten(power),
                _ => format!("{factor}×{}", power_of_ten(power)),
            };
            if (-1e-9..=1.0 + 1e-9).contains(&share) {
                marks.push(Tick {
                    value: f64::from(factor) * 10f64.powi(power),
                    label,
                });
            }
        }
    }
    Ticks {
        marks,
        ..Ticks::default()
    }
}

fn decimal(value: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", value.abs());
    match digits.bytes().any(|digit| digit > b'0') {
        false => "0".to_owned(),
        true if value < 0.0 => format!("−{digits}"),
        true => digits,
    }
}

fn power_of_ten(power: i32) -> String {
    format!("10{}", superscript(&power.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(log: bool, low: f64, high: f64) -> (String, String) {
        let ticks = Ticks::new(Scale { log, low, high }, 8);
        let labels: Vec<&str> = ticks.marks.iter().map(|tick| tick.label.as_str()).collect();
        (labels.join(" "), ticks.title("energy", "J"))
    }

    #[test]
    fn labels_are_round_and_have_the_digits_of_their_step() {
        assert_eq!(
            labels(false, -0.25, 0.65),
            ("−0.2 0 0.2 0.4 0.6".into(), "energy (J)".into())
        );
        assert_eq!(
            labels(false, 0.0, 3000.0).0,
            "0 500 1000 1500 2000 2500 3000"
        );
    }

    #[test]
    fn a_far_power_of_ten_moves_into_the_unit() {
        assert_eq!(
            labels(false, 0.0, 4.2e-19),
            ("0 100 200 300 400".into(), "energy (10⁻²¹ J)".into())
        );
        assert_eq!(labels(false, 1e9, 5e9).1, "energy (10⁹ J)");
    }

    #[test]
    fn a_narrow_range_far_from_zero_counts_from_a_round_value() {
        let (written, title) = labels(false, -9.81 - 2.2e-6, -9.81 + 2.2e-6);
        assert_eq!(
            (written.as_str(), title.as_str()),
            ("−2 −1 0 1 2", "energy + 9.81 (10⁻⁶ J)")
        );
    }

    #[test]
    fn log_axes_mark_decades() {
        assert_eq!(labels(true, -1.1, 1.1).0, "0.1 0.2 0.5 1 2 5 10");
        assert_eq!(
            labels(true, -12.5, -0.5).0,
            "10⁻¹² 10⁻¹⁰ 10⁻⁸ 10⁻⁶ 10⁻⁴ 10⁻²"
        );
        assert_eq!(labels(true, 2f64.log10(), 6f64.log10()).0, "2 3 4 5 6");
    }
}
