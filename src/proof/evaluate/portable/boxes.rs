//! Ranges among a proof's numbers. An array holds a range as a signalling NaN that carries its index, so lists, grids,
//! picks and sweeps move ranges as they move numbers. Arithmetic that knows nothing of ranges turns one into an ordinary
//! NaN, which stands for anything.

use super::Guarded;
use crate::emulate::Range;

const TAG: u64 = 0x7ff4 << 48;
const INDEX: u64 = (1 << 48) - 1;

pub fn is_box(number: f64) -> bool {
    number.to_bits() & !INDEX == TAG
}

#[derive(Default)]
pub struct Boxes(Guarded<Vec<Range>>);

impl Boxes {
    pub fn close(&self, range: Range) -> f64 {
        if range.is_point() {
            return range.low;
        }
        let mut ranges = self.0.lock();
        ranges.push(range);
        f64::from_bits(TAG | (ranges.len() as u64 - 1))
    }

    pub fn open(&self, number: f64) -> Range {
        if is_box(number) {
            self.0.lock()[(number.to_bits() & INDEX) as usize]
        } else {
            Range::point(number)
        }
    }
}
