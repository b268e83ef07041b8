//! Dimensions, the names of units, and how a unit is shown.

mod advice;
mod table;
mod typeset;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use num_traits::{CheckedAdd, CheckedMul, Signed, Zero};

pub use advice::{NO_OFFSET_UNITS, advice};
use table::{BASES, PREFIXES, UNITS};

pub use typeset::superscript;

pub type Exponent = num_rational::Ratio<i16>;

/// Keeps every exponent, and its negation, well inside `i16`.
pub const LARGEST_EXPONENT: i16 = 1000;

/// Powers of the seven base units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dimension([Exponent; 7]);

impl Hash for Dimension {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Ratios are kept in lowest terms, and their own hash is far slower.
        self.0
            .map(|exponent| [*exponent.numer(), *exponent.denom()])
            .as_flattened()
            .hash(state);
    }
}

impl Dimension {
    pub const LENGTH: Self = Self::whole([0, 1, 0, 0, 0, 0, 0]);
    pub const TIME: Self = Self::whole([0, 0, 1, 0, 0, 0, 0]);
    const RATE: Self = Self::whole([0, 0, -1, 0, 0, 0, 0]);
    pub const ACCELERATION: Self = Self::whole([0, 1, -2, 0, 0, 0, 0]);

    const fn whole(powers: [i16; 7]) -> Self {
        let mut exponents = [Exponent::new_raw(0, 1); 7];
        let mut base = 0;
        while base < 7 {
            exponents[base] = Exponent::new_raw(powers[base], 1);
            base += 1;
        }
        Self(exponents)
    }

    pub fn is_plain(&self) -> bool {
        self.0.iter().all(Zero::is_zero)
    }

    /// This dimension times `other` to a power. `None` if an exponent grows past all use.
    pub fn times(mut self, other: Self, power: Exponent) -> Option<Self> {
        for (own, theirs) in self
            .0
            .iter_mut()
            .zip(other.0)
            .filter(|(_, theirs)| !theirs.is_zero())
        {
            *own = own.checked_add(&theirs.checked_mul(&power)?)?;
            if own.numer().unsigned_abs().max(own.denom().unsigned_abs()) > LARGEST_EXPONENT as u16
            {
                return None;
            }
        }
        Some(self)
    }

    /// As Trait would read it back. A plain number is the empty text.
    pub fn in_base_units(&self) -> String {
        let factors = |above: bool| -> Vec<String> {
            let side = BASES
                .iter()
                .zip(self.0)
                .filter(|(_, power)| !power.is_zero() && power.is_positive() == above);
            side.map(
                |(base, power)| match (power.numer().abs(), *power.denom()) {
                    (1, 1) => base.to_string(),
                    (whole, 1) => format!("{base}{whole}"),
                    (numerator, denominator) => format!("{base}^({numerator}/{denominator})"),
                },
            )
            .collect()
        };
        let (above, below) = (factors(true).join("*"), factors(false));
        let top = if above.is_empty() { "1" } else { &above };
        match below.as_slice() {
            [] => above,
            [one] => format!("{top}/{one}"),
            several => format!("{top}/({})", several.join("*")),
        }
    }
}

/// By its own name if it has one.
impl std::fmt::Display for Dimension {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match UNITS
            .iter()
            .find(|unit| unit.preferred && Self::whole(unit.exponents) == *self)
        {
            Some(named) => f.write_str(named.name),
            None => f.write_str(&self.in_base_units()),
        }
    }
}

/// A size in coherent SI: a factor times a power of ten. Dividing by a power of ten, which is exact, rather than
/// multiplying by its inverse, which is not, makes `70 cm` the same number as `0.7 m`.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    factor: f64,
    decades: f64,
}

impl Size {
    pub const ONE: Self = Self {
        factor: 1.0,
        decades: 0.0,
    };

    pub const PERCENT: Self = Self {
        factor: 1.0,
        decades: -2.0,
    };

    pub fn times(self, other: Self, power: Exponent) -> Self {
        let power = f64::from(*power.numer()) / f64::from(*power.denom());
        Self {
            factor: self.factor * other.factor.powf(power),
            decades: self.decades + other.decades * power,
        }
    }

    pub fn of(self, number: f64) -> f64 {
        self.scaler()(number)
    }

    /// [`Self::of`], for many numbers.
    pub fn scaler(self) -> impl Fn(f64) -> f64 {
        let ten = 10f64.powf(self.decades.abs());
        move |number| {
            if self.decades < 0.0 {
                number * self.factor / ten
            } else {
                number * self.factor * ten
            }
        }
    }
}

/// A dimension and, if an author wrote it, its spelling. Only the dimension decides whether two units agree.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub dimension: Dimension,
    spelling: Option<Arc<(String, f64)>>,
    /// Of a rate, what its author counts in it.
    pub counts: Option<Counted>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counted {
    Radians,
    Cycles,
}

impl Counted {
    fn of(dimension: Dimension, text: &str) -> Option<Self> {
        if dimension != Dimension::RATE {
            None
        } else if text.contains("Hz") {
            Some(Self::Cycles)
        } else {
            let is_angular = ["rad", "deg", "rpm"]
                .iter()
                .any(|angle| text.contains(angle));
            is_angular.then_some(Self::Radians)
        }
    }
}

impl Hash for Unit {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (
            self.dimension,
            self.spelling.as_ref().map(|spelling| &spelling.0),
        )
            .hash(state);
    }
}

impl From<Dimension> for Unit {
    fn from(dimension: Dimension) -> Self {
        Self {
            dimension,
            spelling: None,
            counts: None,
        }
    }
}

impl Unit {
    pub fn spelled(dimension: Dimension, text: &str, size: Size) -> Self {
        Self {
            dimension,
            counts: Counted::of(dimension, text),
            spelling: (text != "1").then(|| Arc::new((text.to_owned(), size.of(1.0)))),
        }
    }

    /// How it is shown: empty for a plain number.
    pub fn text(&self) -> String {
        self.spelling
            .as_ref()
            .map_or_else(|| self.dimension.to_string(), |spelling| spelling.0.clone())
    }

    /// The same for a page's reader: `m/s²`.
    pub fn typeset(&self) -> String {
        typeset::typeset(&self.text())
    }

    /// One over it, spelled after it if it is one name.
    pub fn reciprocal(&self) -> Self {
        let dimension = Dimension(self.dimension.0.map(|power| -power));
        let name = self
            .spelling
            .as_deref()
            .filter(|(text, _)| !text.contains(['*', '/', '^']));
        Self {
            spelling: name.map(|(text, scale)| Arc::new((format!("1/{text}"), 1.0 / scale))),
            ..dimension.into()
        }
    }

    /// A value is shown divided by this.
    pub fn scale(&self) -> f64 {
        self.spelling.as_ref().map_or(1.0, |spelling| spelling.1)
    }

    /// The name of the coherent unit in which values are held.
    pub fn coherent_text(&self) -> String {
        if self.scale() == 1.0 {
            self.text()
        } else {
            self.dimension.to_string()
        }
    }

    /// For messages: the unit in backticks, or words if there is none.
    pub fn described(&self) -> String {
        match self.text() {
            text if text.is_empty() => "a plain number".into(),
            text => format!("`{text}`"),
        }
    }
}

/// Finds a unit's name, with or without a prefix. A whole name wins: `cd` is the candela and `min` the minute.
pub fn lookup(name: &str) -> Option<(Dimension, Size)> {
    let named = |name: &str| UNITS.iter().find(|unit| unit.name == name);
    let (unit, prefix) = named(name).map(|unit| (unit, 0)).or_else(|| {
        PREFIXES.iter().find_map(|&(prefix, decades)| {
            Some((
                named(name.strip_prefix(prefix)?).filter(|unit| unit.takes_prefixes)?,
                decades,
            ))
        })
    })?;
    Some((
        Dimension::whole(unit.exponents),
        Size {
            factor: unit.size.0,
            decades: f64::from(unit.size.1 + prefix),
        },
    ))
}

/// The fraction with a small denominator that `number` is, to within rounding.
pub fn as_exponent(number: f64) -> Option<Exponent> {
    (1..=100i16).find_map(|denominator| {
        let scaled = number * f64::from(denominator);
        let fits =
            (scaled - scaled.round()).abs() < 1e-12 && scaled.abs() <= f64::from(LARGEST_EXPONENT);
        fits.then(|| Exponent::new(scaled.round() as i16, denominator))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn size(name: &str) -> Option<f64> {
        lookup(name).map(|(_, size)| size.of(1.0))
    }

    #[test]
    fn a_whole_name_wins_over_a_prefix() {
        assert_eq!(
            [size("min"), size("Pa"), size("cd"), size("h")],
            [Some(60.0), Some(1.0), Some(1.0), Some(3600.0)]
        );
        assert_eq!(
            [size("kg"), size("dam"), size("mm"), size("kmin")],
            [Some(1.0), Some(10.0), Some(0.001), None]
        );
    }

    #[test]
    fn a_prefixed_literal_is_the_nearest_binary64() {
        assert_eq!(lookup("cm").map(|(_, size)| size.of(70.0)), Some(0.7));
    }

    #[test]
    fn dimensions_are_shown_as_trait_reads_them() {
        let shown = |powers| Dimension::whole(powers).to_string();
        assert_eq!(shown([1, 1, -2, 0, 0, 0, 0]), "N");
        assert_eq!(shown([0, 0, -1, 0, 0, 0, 0]), "1/s");
        assert_eq!(shown([1, 1, -3, 0, -1, 0, 0]), "kg*m/(s3*K)");
        let root = Dimension::default().times(Dimension::LENGTH, Exponent::new(1, 2));
        assert_eq!(
            root.map(|root| root.to_string()).as_deref(),
            Some("m^(1/2)")
        );
    }
}
