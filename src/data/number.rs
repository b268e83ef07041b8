//! A cell's number, and what its marks say of how the file writes numbers.

/// A point or a comma inside a number.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Point,
    Comma,
}

pub enum Cell {
    Empty,
    /// Any comma is taken for a decimal mark.
    Number(f64),
    Text,
}

pub fn read(cell: &[u8]) -> Cell {
    match exact(cell) {
        Some(number) => Cell::Number(number),
        None => tidied(cell),
    }
}

/// Up to 15 digits and a power of ten are both exact in binary64, so their quotient is correctly rounded. That covers
/// most measurements, and is quicker than the general parser.
fn exact(cell: &[u8]) -> Option<f64> {
    const POWERS: [f64; 16] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
    ];
    let (sign, digits) = cell
        .strip_prefix(b"-")
        .map_or((1.0, cell), |digits| (-1.0, digits));
    if digits.len() > 15 || !digits.first()?.is_ascii_digit() {
        return None;
    }
    let mut whole = 0i64;
    let mut decimals = None;
    for (index, &byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => whole = whole * 10 + i64::from(byte - b'0'),
            b'.' | b',' if decimals.is_none() => decimals = Some(digits.len() - 1 - index),
            _ => return None,
        }
    }
    Some(sign * whole as f64 / POWERS[decimals.unwrap_or(0)])
}

fn tidied(cell: &[u8]) -> Cell {
    let Ok(text) = str::from_utf8(cell).map(str::trim) else {
        return Cell::Text;
    };
    if text.is_empty() {
        return Cell::Empty;
    }
    let parsed = text
        .parse::<f64>()
        .or_else(|_| text.replace(',', ".").replace('−', "-").parse());
    parsed
        .ok()
        .filter(|number| number.is_finite())
        .map_or(Cell::Text, Cell::Number)
}

/// The mark in a number's cell.
pub fn mark(cell: &[u8]) -> Option<Mark> {
    cell.iter().find_map(|byte| match byte {
        b'.' => Some(Mark::Point),
        b',' => Some(Mark::Comma),
        _ => None,
    })
}

/// Whether its mark could as well part thousands, as in `12,500`.
pub fn may_be_grouped(cell: &[u8]) -> bool {
    let digits = cell.trim_ascii();
    let digits = digits.strip_prefix(b"-").unwrap_or(digits);
    match digits.split_last_chunk::<4>() {
        Some((before @ [b'1'..=b'9', ..], [b'.' | b',', after @ ..])) => {
            before.len() <= 3 && before.iter().chain(after).all(u8::is_ascii_digit)
        }
        _ => false,
    }
}
