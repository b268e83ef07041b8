//! The colours of a heat map.

use super::marks::percent;
use super::scale::Scale;
use super::ticks::Ticks;
use crate::html::{Text, put};

/// An odd number, so that zero has the middle one.
const SHADES: usize = 65;
/// Values that pass zero by less than this share of the greatest do so by rounding.
const ROUNDING: f64 = 1e-5;

type Ramp = &'static [[u8; 3]];
/// Dark to light, so that it reads in grey and to the colour-blind.
const RISING: Ramp = &[
    [38, 24, 84],
    [52, 72, 140],
    [36, 126, 148],
    [52, 174, 128],
    [150, 212, 84],
    [250, 236, 112],
];
/// For values on both sides of zero, which is its pale middle.
const DIVERGING: Ramp = &[
    [28, 70, 148],
    [110, 162, 214],
    [244, 242, 236],
    [234, 144, 98],
    [160, 34, 40],
];

pub struct ColourScale {
    range: Scale,
    ramp: Ramp,
}

impl ColourScale {
    pub fn spanning(values: impl Iterator<Item = f64>) -> Self {
        let mut range = Scale::empty(false);
        values.for_each(|value| range.include(value));
        let reach = range.high.max(-range.low);
        if range.high.min(-range.low) > ROUNDING * reach {
            range.include(reach);
            range.include(-reach);
            return Self {
                range: range.opened(),
                ramp: DIVERGING,
            };
        }
        Self {
            range: range.opened(),
            ramp: RISING,
        }
    }

    /// Its index in the palette.
    pub fn shade(&self, value: f64) -> u8 {
        if value.is_nan() {
            0
        } else {
            1 + (self.range.share(value) * (SHADES - 1) as f64).round() as u8
        }
    }

    /// Red, green and blue for each shade. The first is for where there is no value.
    pub fn palette(&self) -> Vec<u8> {
        (0..=SHADES)
            .flat_map(|shade| self.blend(shade.saturating_sub(1)))
            .collect()
    }

    fn blend(&self, shade: usize) -> [u8; 3] {
        let along = (shade * (self.ramp.len() - 1)) as f64 / (SHADES - 1) as f64;
        let stop = (along as usize).min(self.ramp.len() - 2);
        let part = along - stop as f64;
        let [from, to] = [stop, stop + 1].map(|stop| self.ramp[stop].map(f64::from));
        [0, 1, 2].map(|channel| (from[channel] * (1.0 - part) + to[channel] * part).round() as u8)
    }

    pub fn write(&self, html: &mut String, unit: &str) {
        let ticks = Ticks::new(self.range, 6);
        html.push_str("<div class=\"colour-scale\"><div style=\"background:linear-gradient(90deg");
        for [red, green, blue] in self.ramp {
            put!(html, ",#{red:02x}{green:02x}{blue:02x}");
        }
        html.push_str(")\">");
        for tick in &ticks.marks {
            let left = percent(self.range.share(tick.value).clamp(0.0, 1.0));
            put!(html, "<span style=\"left:{left}%\">{}</span>", tick.label);
        }
        put!(html, "</div>{}</div>", Text(&ticks.title("", unit)));
    }
}
