//! Finds a file's separator, and its header among the titles and notes above it.

use std::cmp::Reverse;

use super::number::{self, Cell};
use super::{File, header};
use crate::diagnostic::{Diagnostic, Span};

/// The start of a file that is looked at.
const SAMPLE_ROWS: usize = 400;
const SAMPLE_BYTES: usize = 1 << 20;
/// What people and programs write for no value. It is an error in a column that is read, but it is no column's name.
const MISSING: [&str; 12] = [
    "n/a", "na", "#n/a", "nan", "null", "none", "inf", "-inf", "-", "--", "–", "?",
];

pub struct Layout {
    pub separator: u8,
    pub headings: Vec<String>,
    pub header_start: usize,
    pub body_start: usize,
}

struct Row {
    cells: Vec<String>,
    is_number: Vec<bool>,
    start: usize,
    end: usize,
}

impl Layout {
    /// Of the separators that part both the header and the rows, the right one leaves most digits in numbers.
    pub fn of(file: File<'_>) -> Result<Self, Diagnostic> {
        let reading = |separator: u8| {
            let rows = sample(file, separator);
            let index = find_header(&rows)?;
            let (header, body) = rows[index..].split_first()?;
            let is_parted = header.cells.len() > 1 && body.iter().any(|row| row.cells.len() > 1);
            let digits: usize = body.iter().map(Row::digits).sum();
            let layout = Self {
                separator,
                headings: header.cells.clone(),
                header_start: header.start,
                body_start: header.end,
            };
            // With one column, a comma in a number may be either thing, and reading it as a separator says so.
            let rank = if is_parted {
                (true, digits)
            } else {
                (false, usize::from(separator == b','))
            };
            Some((rank, layout))
        };
        let best = b",;\t"
            .iter()
            .copied()
            .filter_map(reading)
            .max_by_key(|(rank, _)| *rank);
        best.map(|(_, layout)| layout).ok_or_else(|| {
            Diagnostic::error(
                Span::new(file.id, 0..0),
                "this file has no header with rows of numbers under it",
            )
            .hint("a line of names comes first, and commas, semicolons or tabs part the cells")
        })
    }
}

fn sample(file: File<'_>, separator: u8) -> Vec<Row> {
    let mut reader = file.reader(0..file.text.floor_char_boundary(SAMPLE_BYTES), separator);
    let mut record = csv::StringRecord::new();
    let mut rows = Vec::new();
    let mut start = 0;
    while rows.len() < SAMPLE_ROWS
        && reader
            .read_record(&mut record)
            .expect("the reader takes any text")
    {
        let end = reader.position().byte() as usize;
        if record.iter().any(|cell| !cell.trim().is_empty()) {
            let is_number = record
                .iter()
                .map(|cell| matches!(number::read(cell.as_bytes()), Cell::Number(_)))
                .collect();
            rows.push(Row {
                cells: record.iter().map(|cell| cell.trim().to_owned()).collect(),
                is_number,
                start,
                end,
            });
        }
        start = end;
    }
    rows
}

/// The header is the row that names most columns of numbers. Among equals it is one with a unit, and then one with
/// numbers right under it. Last it is the earliest, so that a repeated header is an error and never drops rows.
fn find_header(rows: &[Row]) -> Option<usize> {
    let width = rows.iter().map(|row| row.cells.len()).max()?;
    // Notes above the header may hold numbers too, but the last rows are data.
    let last_number = |column: usize| rows.iter().rposition(|row| row.has_number(column));
    let last_numbers: Vec<Option<usize>> = (0..width).map(last_number).collect();
    let named = |index: usize| {
        let has_numbers_under =
            |column: &usize| last_numbers[*column].is_some_and(|last| last > index);
        (0..rows[index].cells.len())
            .filter(has_numbers_under)
            .filter(|&column| rows[index].has_name(column))
            .count()
    };
    let counts: Vec<usize> = (0..rows.len()).map(named).collect();
    let most = *counts.iter().max()?;
    if most == 0 {
        // With no number at all, what is wrong is best said of the cells under the first row.
        let is_all_text = last_numbers.iter().all(Option::is_none);
        return (is_all_text && rows.len() > 1).then_some(0);
    }
    let is_row_of_units = |index: usize| {
        index > 0
            && counts[index - 1] == most
            && most > 1
            && rows[index].cells.iter().all(|cell| header::is_unit(cell))
    };
    let rank = |&index: &usize| {
        let has_unit = rows[index].cells.iter().any(|cell| {
            header::read(cell)
                .unit
                .is_ok_and(|(unit, _)| !unit.text().is_empty())
        });
        let numbers_under = rows[index + 1]
            .is_number
            .iter()
            .filter(|is_number| **is_number)
            .count();
        (has_unit, numbers_under, Reverse(index))
    };
    let best = (0..rows.len())
        .filter(|&index| counts[index] == most && !is_row_of_units(index))
        .max_by_key(rank)?;
    let names = |row: &Row| {
        row.cells
            .iter()
            .map(|cell| header::read(cell).name)
            .collect::<Vec<_>>()
    };
    let best_names = names(&rows[best]);
    (0..=best)
        .find(|&index| {
            counts[index] == most
                && !rows[index].cells[0].starts_with('#')
                && names(&rows[index]) == best_names
        })
        .or(Some(best))
}

impl Row {
    fn has_number(&self, column: usize) -> bool {
        self.is_number.get(column) == Some(&true)
    }

    fn has_name(&self, column: usize) -> bool {
        let cell = &self.cells[column];
        !self.is_number[column]
            && cell.contains(char::is_alphabetic)
            && !MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell))
    }

    /// In the cells that are numbers.
    fn digits(&self) -> usize {
        let numbers = self
            .cells
            .iter()
            .zip(&self.is_number)
            .filter(|(_, is_number)| **is_number);
        numbers
            .map(|(cell, _)| cell.bytes().filter(u8::is_ascii_digit).count())
            .sum()
    }
}
