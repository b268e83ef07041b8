//! The units and prefixes that Trait knows.

use std::f64::consts::PI;

pub struct Named {
    pub name: &'static str,
    /// Its size in coherent SI, as a factor and a power of ten. The two are kept apart so that `kg` is exactly 1.
    pub size: (f64, i32),
    /// Powers of [`BASES`].
    pub exponents: [i16; 7],
    pub takes_prefixes: bool,
    /// Whether a computed value of this dimension is shown in it.
    pub preferred: bool,
}

pub const BASES: [&str; 7] = ["kg", "m", "s", "A", "K", "mol", "cd"];

const fn si(name: &'static str, exponents: [i16; 7]) -> Named {
    Named {
        name,
        size: (1.0, 0),
        exponents,
        takes_prefixes: true,
        preferred: false,
    }
}

const fn preferred(name: &'static str, exponents: [i16; 7]) -> Named {
    Named {
        preferred: true,
        ..si(name, exponents)
    }
}

const fn scaled(name: &'static str, size: (f64, i32), exponents: [i16; 7]) -> Named {
    Named {
        size,
        ..si(name, exponents)
    }
}

const fn unprefixed(name: &'static str, size: f64, exponents: [i16; 7]) -> Named {
    Named {
        size: (size, 0),
        takes_prefixes: false,
        ..si(name, exponents)
    }
}

pub const UNITS: &[Named] = &[
    scaled("g", (1.0, -3), [1, 0, 0, 0, 0, 0, 0]),
    si("m", [0, 1, 0, 0, 0, 0, 0]),
    si("s", [0, 0, 1, 0, 0, 0, 0]),
    si("A", [0, 0, 0, 1, 0, 0, 0]),
    si("K", [0, 0, 0, 0, 1, 0, 0]),
    si("mol", [0, 0, 0, 0, 0, 1, 0]),
    si("cd", [0, 0, 0, 0, 0, 0, 1]),
    si("rad", [0; 7]),
    si("sr", [0; 7]),
    si("Hz", [0, 0, -1, 0, 0, 0, 0]),
    preferred("N", [1, 1, -2, 0, 0, 0, 0]),
    preferred("Pa", [1, -1, -2, 0, 0, 0, 0]),
    preferred("J", [1, 2, -2, 0, 0, 0, 0]),
    preferred("W", [1, 2, -3, 0, 0, 0, 0]),
    preferred("C", [0, 0, 1, 1, 0, 0, 0]),
    preferred("V", [1, 2, -3, -1, 0, 0, 0]),
    preferred("F", [-1, -2, 4, 2, 0, 0, 0]),
    preferred("ohm", [1, 2, -3, -2, 0, 0, 0]),
    si("\u{3a9}", [1, 2, -3, -2, 0, 0, 0]),
    si("\u{2126}", [1, 2, -3, -2, 0, 0, 0]),
    preferred("S", [-1, -2, 3, 2, 0, 0, 0]),
    preferred("Wb", [1, 2, -2, -1, 0, 0, 0]),
    preferred("T", [1, 0, -2, -1, 0, 0, 0]),
    preferred("H", [1, 2, -2, -2, 0, 0, 0]),
    si("lm", [0, 0, 0, 0, 0, 0, 1]),
    si("lx", [0, -2, 0, 0, 0, 0, 1]),
    si("Bq", [0, 0, -1, 0, 0, 0, 0]),
    si("Gy", [0, 2, -2, 0, 0, 0, 0]),
    si("Sv", [0, 2, -2, 0, 0, 0, 0]),
    si("kat", [0, 0, -1, 0, 0, 1, 0]),
    scaled("L", (1.0, -3), [0, 3, 0, 0, 0, 0, 0]),
    scaled("bar", (1.0, 5), [1, -1, -2, 0, 0, 0, 0]),
    scaled("eV", (1.602_176_634, -19), [1, 2, -2, 0, 0, 0, 0]),
    unprefixed("min", 60.0, [0, 0, 1, 0, 0, 0, 0]),
    unprefixed("h", 3600.0, [0, 0, 1, 0, 0, 0, 0]),
    unprefixed("deg", PI / 180.0, [0; 7]),
    unprefixed("rpm", PI / 30.0, [0, 0, -1, 0, 0, 0, 0]),
];

/// Each prefix with its power of ten. Micro has the micro sign and the Greek letter, which look alike.
#[rustfmt::skip]
pub const PREFIXES: &[(&str, i32)] = &[
    ("Q", 30), ("R", 27), ("Y", 24), ("Z", 21), ("E", 18), ("P", 15), ("T", 12), ("G", 9), ("M", 6), ("k", 3),
    ("h", 2), ("da", 1), ("d", -1), ("c", -2), ("m", -3), ("u", -6), ("\u{b5}", -6), ("\u{3bc}", -6), ("n", -9),
    ("p", -12), ("f", -15), ("a", -18), ("z", -21), ("y", -24), ("r", -27), ("q", -30),
];
