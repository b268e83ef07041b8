//! Where a value stands along an axis.

use super::Figure;

/// Anything larger counts as infinite, which leaves room to pad and subtract.
const LARGEST: f64 = 1e300;
/// The share of an axis that stays empty at each end.
const MARGIN: f64 = 0.04;

/// A value as its axis spaces it: itself, or its decimal logarithm. `None` if it cannot be drawn.
pub fn spaced(value: f64, log: bool) -> Option<f64> {
    let spaced = if log { logarithm(value) } else { value };
    (spaced.abs() <= LARGEST).then_some(spaced)
}

/// Inlined, it would be worked out on linear axes too, and take a tenth of the time of an unchanged build.
#[inline(never)]
#[cold]
fn logarithm(value: f64) -> f64 {
    value.log10()
}

/// The inverse of [`spaced`].
pub fn unspaced(spaced: f64, log: bool) -> f64 {
    if log { 10f64.powf(spaced) } else { spaced }
}

/// The range of an axis, in [`spaced`] values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub log: bool,
    pub low: f64,
    pub high: f64,
}

impl Scale {
    pub fn empty(log: bool) -> Self {
        Self {
            log,
            low: f64::INFINITY,
            high: f64::NEG_INFINITY,
        }
    }

    pub fn include(&mut self, spaced: f64) {
        self.low = self.low.min(spaced);
        self.high = self.high.max(spaced);
    }

    pub fn span(self) -> f64 {
        self.high - self.low
    }

    /// From 0 at the low end to 1 at the high end.
    pub fn share(self, spaced: f64) -> f64 {
        (spaced - self.low) / self.span()
    }

    /// The share of the axis that one unit takes at `value`.
    pub fn rate(self, value: f64) -> f64 {
        let slope = if self.log {
            std::f64::consts::LOG10_E / value
        } else {
            1.0
        };
        slope / self.span()
    }

    /// Whether binary64 can hardly tell its ends apart.
    fn is_point(self) -> bool {
        self.span() <= (self.size() * 1e-14).max(1e-290)
    }

    fn size(self) -> f64 {
        self.low
            .abs()
            .max(self.high.abs())
            .max(if self.log { 1.0 } else { 0.0 })
    }

    /// Gives a range that is one value some width.
    pub fn opened(self) -> Self {
        match self.size() {
            _ if !self.is_point() => self,
            _ if self.log => self.widened_to(2.0),
            size if size < 1e-280 => self.widened_to(2.0),
            size => self.widened_to(size / 2.0),
        }
    }

    fn widened_to(self, span: f64) -> Self {
        let extra = (span - self.span()).max(0.0) / 2.0;
        Self {
            low: self.low - extra,
            high: self.high + extra,
            ..self
        }
    }

    fn padded(self) -> Self {
        self.widened_to(self.span() * (1.0 + 2.0 * MARGIN))
    }
}

/// Both axes of a figure.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub x: Scale,
    pub y: Scale,
}

impl Frame {
    pub fn empty(figure: &Figure) -> Self {
        Self {
            x: Scale::empty(figure.x.log),
            y: Scale::empty(figure.y.log),
        }
    }

    /// The smallest frame around the figure's marks, but for its rasters.
    pub fn around(figure: &Figure) -> Self {
        let mut frame = Self::empty(figure);
        for mark in &figure.marks {
            mark.outline(|point| {
                if let Some(spaced) = frame.spaced(point) {
                    frame.include(spaced);
                }
            });
        }
        frame
    }

    pub fn is_empty(self) -> bool {
        self.x.low > self.x.high
    }

    pub fn include(&mut self, [x, y]: [f64; 2]) {
        self.x.include(x);
        self.y.include(y);
    }

    pub fn spaced(self, [x, y]: [f64; 2]) -> Option<[f64; 2]> {
        Some([spaced(x, self.x.log)?, spaced(y, self.y.log)?])
    }

    /// Where a point stands, from 0 to 1 along each axis.
    pub fn shares(self, point: [f64; 2]) -> Option<[f64; 2]> {
        let [x, y] = self.spaced(point)?;
        Some([self.x.share(x), self.y.share(y)])
    }

    pub fn opened(self) -> Self {
        Self {
            x: self.x.opened(),
            y: self.y.opened(),
        }
    }

    pub fn padded(self) -> Self {
        Self {
            x: self.x.padded(),
            y: self.y.padded(),
        }
    }

    /// Widens one axis until the frame is neither a strip nor a tower when both have the same scale.
    pub fn proportioned(self) -> Self {
        // An axis with a single value takes its width from the other.
        let frame = if self.x.is_point() && self.y.is_point() {
            self.opened()
        } else {
            self
        };
        let (width, height) = (frame.x.span(), frame.y.span());
        Self {
            x: frame.x.widened_to(height * 0.8),
            y: frame.y.widened_to(width / 2.5),
        }
        .opened()
    }
}
