//! Reads the rows under the header.

use std::ops::Range;
use std::sync::Arc;

use csv::ByteRecord;
use rayon::prelude::*;

use super::layout::Layout;
use super::number::{self, Cell, Mark};
use super::{File, header};
use crate::diagnostic::Diagnostic;
use crate::units::Size;

const MOST_ROWS: usize = 1 << 24;
/// About how many bytes one thread reads at a time.
const PIECE_BYTES: usize = 1 << 20;
/// How much of a cell a message quotes, in characters.
const QUOTED: usize = 40;

/// A column's numbers, in the pieces in which they were read.
pub struct Numbers(Vec<Vec<f64>>);

impl Numbers {
    pub fn in_size(self, size: Size) -> Arc<[f64]> {
        let mut numbers: Arc<[f64]> =
            std::iter::repeat_n(0.0, self.0.iter().map(Vec::len).sum()).collect();
        let mut rest = Arc::get_mut(&mut numbers).expect("it was just made");
        let scale = size.scaler();
        for piece in self.0 {
            let filled = rest
                .split_off_mut(..piece.len())
                .expect("the pieces were counted");
            filled
                .iter_mut()
                .zip(piece)
                .for_each(|(slot, number)| *slot = scale(number));
        }
        numbers
    }
}

/// A cell, and the start of its record.
type Example = (String, usize);

fn example(cell: &[u8], start: usize) -> Example {
    (
        String::from_utf8_lossy(cell)
            .trim()
            .chars()
            .take(QUOTED)
            .collect(),
        start,
    )
}

/// What has been seen of a column. Of each kind of cell, the first is kept.
#[derive(Default)]
struct Seen {
    numbers: Vec<Vec<f64>>,
    text: Option<Example>,
    /// By [`Mark`].
    marked: [Option<Example>; 2],
    /// By [`Mark`]: whether some number has it where it cannot part thousands.
    is_decimal: [bool; 2],
    /// Whether it has a whole number in the hundreds, next to which `1,250` looks like one in the thousands.
    has_hundreds: bool,
}

/// Gives the numbers under each heading.
pub fn read(
    file: File<'_>,
    layout: &Layout,
) -> Result<Vec<Result<Numbers, Diagnostic>>, Diagnostic> {
    let pieces: Vec<_> = pieces(file, layout)
        .into_par_iter()
        .map(|piece| read_piece(file, layout, piece))
        .collect();
    let mut columns: Vec<Seen> = layout.headings.iter().map(|_| Seen::default()).collect();
    let mut rows = 0;
    for piece in pieces {
        let (count, seen) = piece?;
        rows += count;
        columns
            .iter_mut()
            .zip(seen)
            .for_each(|(column, later)| column.append(later));
    }
    if rows == 0 {
        return Err(Diagnostic::error(
            file.line(layout.header_start),
            "this header has no rows under it",
        ));
    }
    if rows > MOST_ROWS {
        return Err(Diagnostic::error(
            file.line(layout.header_start),
            "this table has more than 2^24 rows, which is the limit",
        ));
    }
    let is_decimal = [0, 1].map(|mark| {
        columns
            .iter()
            .any(|column| column.text.is_none() && column.is_decimal[mark])
    });
    let settle = |column: Seen| match column.mistake(file, layout.separator, is_decimal) {
        Some(mistake) => Err(mistake),
        None => Ok(Numbers(column.numbers)),
    };
    Ok(columns.into_iter().map(settle).collect())
}

/// With no quotes, every line's end is a record's end, so the body can be read in parallel.
fn pieces(file: File<'_>, layout: &Layout) -> Vec<Range<usize>> {
    let length = file.text.len();
    let step = if file.text[layout.body_start..].contains('"') {
        length
    } else {
        PIECE_BYTES
    };
    let mut pieces = Vec::new();
    let mut start = layout.body_start;
    while start < length {
        let middle = file.text.ceil_char_boundary(start + step);
        let end = file.text[middle..]
            .find('\n')
            .map_or(length, |offset| middle + offset);
        pieces.push(start..end);
        start = end;
    }
    pieces
}

/// Gives how many rows there are, too.
fn read_piece(
    file: File<'_>,
    layout: &Layout,
    piece: Range<usize>,
) -> Result<(usize, Vec<Seen>), Diagnostic> {
    let width = layout.headings.len();
    let has_quotes = file.text[piece.clone()].contains('"');
    let may_hold_commas = has_quotes || layout.separator != b',';
    let mut columns: Vec<(Seen, Vec<f64>)> = (0..width).map(|_| Default::default()).collect();
    let mut reader = file.reader(piece.clone(), layout.separator);
    let mut record = ByteRecord::new();
    let mut rows = 0;
    let mut end = piece.start;
    while rows <= MOST_ROWS
        && reader
            .read_byte_record(&mut record)
            .expect("the reader takes any text")
    {
        let start = std::mem::replace(&mut end, piece.start + reader.position().byte() as usize);
        let is_comment = record.len() == 1 && width > 1 && record[0].starts_with(b"#");
        if has_quotes {
            require_closed_quotes(file, &record, start..end)?;
        }
        if is_comment || record.as_slice().trim_ascii().is_empty() {
            continue;
        }
        if record.len() > width
            && record
                .iter()
                .skip(width)
                .any(|cell| !cell.trim_ascii().is_empty())
        {
            return Err(surplus(file, layout, &record, start));
        }
        rows += 1;
        for (index, (seen, numbers)) in columns
            .iter_mut()
            .enumerate()
            .filter(|(_, (seen, _))| seen.text.is_none())
        {
            // Some programs leave out the empty cells at a row's end.
            let cell = record.get(index).unwrap_or(b"");
            let number = seen.read(cell, start);
            if may_hold_commas && !number.is_nan() {
                seen.note_marks(cell, number, start);
            }
            numbers.push(number);
        }
    }
    Ok((
        rows,
        columns
            .into_iter()
            .map(|(seen, numbers)| Seen {
                numbers: vec![numbers],
                ..seen
            })
            .collect(),
    ))
}

/// A stray quote would take the rows after it into one cell, and nothing would show that they are gone.
fn require_closed_quotes(
    file: File<'_>,
    record: &ByteRecord,
    place: Range<usize>,
) -> Result<(), Diagnostic> {
    let is_open = |cell: &[u8]| {
        let quoted = || format!("\"{}\"", String::from_utf8_lossy(cell).replace('"', "\"\""));
        cell.contains(&b'\n') && !file.text[place.clone()].contains(&quoted())
    };
    if record.as_slice().contains(&b'\n') && record.iter().any(is_open) {
        let error = Diagnostic::error(
            file.line(place.start),
            "a quote on this row is never closed",
        );
        return Err(error.hint("inside a quoted cell, a quote is written twice"));
    }
    Ok(())
}

fn surplus(file: File<'_>, layout: &Layout, record: &ByteRecord, start: usize) -> Diagnostic {
    let message = format!(
        "this row has {} cells, but the header has {}",
        record.len(),
        layout.headings.len()
    );
    let error = Diagnostic::error(file.line(start), message)
        .related(file.line(layout.header_start), "the header");
    error.hint(match layout.separator {
        b',' => "a comma parts cells here, so it cannot be a decimal mark; text that holds one needs quotes",
        _ => "text that holds the separator needs quotes",
    })
}

impl Seen {
    fn read(&mut self, cell: &[u8], start: usize) -> f64 {
        match number::read(cell) {
            Cell::Number(number) => return number,
            Cell::Empty => {}
            Cell::Text => self.text = Some(example(cell, start)),
        }
        f64::NAN
    }

    fn note_marks(&mut self, cell: &[u8], number: f64, start: usize) {
        match number::mark(cell) {
            Some(mark) => {
                self.marked[mark as usize].get_or_insert_with(|| example(cell, start));
                self.is_decimal[mark as usize] =
                    self.is_decimal[mark as usize] || !number::may_be_grouped(cell);
            }
            None => self.has_hundreds |= (100.0..1000.0).contains(&number.abs()),
        }
    }

    fn append(&mut self, later: Self) {
        self.numbers.extend(later.numbers);
        self.text = self.text.take().or(later.text);
        for (mark, example) in later.marked.into_iter().enumerate() {
            self.marked[mark] = self.marked[mark].take().or(example);
            self.is_decimal[mark] |= later.is_decimal[mark];
        }
        self.has_hundreds |= later.has_hundreds;
    }

    /// `is_decimal` says which marks are sure to be decimal somewhere in the file.
    fn mistake(&self, file: File<'_>, separator: u8, is_decimal: [bool; 2]) -> Option<Diagnostic> {
        if let Some((cell, start)) = &self.text {
            let hint = match cell {
                _ if header::is_unit(cell) && cell.contains(char::is_alphabetic) => {
                    "a unit goes in the header, as in `length [cm]`"
                }
                _ if cell.starts_with(|sign: char| sign.is_ascii_digit()) => {
                    "write it with no unit and no marks between thousands"
                }
                _ => "where there is no value, leave the cell empty",
            };
            return Some(
                Diagnostic::error(file.line(*start), format!("`{cell}` is not a number"))
                    .hint(hint),
            );
        }
        let is_doubtful = |mark: Mark, other: Mark| {
            !self.is_decimal[mark as usize]
                && (is_decimal[other as usize] || (self.has_hundreds && !is_decimal[mark as usize]))
        };
        let ((cell, start), reason) = match &self.marked {
            [_, Some(comma)] if separator == b',' => (
                comma,
                "commas part the cells of this file, so it needs decimal points",
            ),
            _ if separator == b',' => return None,
            [Some(point), Some(comma)] => (
                std::cmp::max_by_key(point, comma, |example| example.1),
                "this column has both points and commas",
            ),
            [Some(point), None] if is_doubtful(Mark::Point, Mark::Comma) => {
                (point, "its point may be decimal, or part thousands")
            }
            [None, Some(comma)] if is_doubtful(Mark::Comma, Mark::Point) => {
                (comma, "its comma may be decimal, or part thousands")
            }
            _ => return None,
        };
        let error = Diagnostic::error(
            file.line(*start),
            format!("`{cell}` is ambiguous: {reason}"),
        );
        Some(error.hint("save the file with one decimal mark, and no marks between thousands"))
    }
}
