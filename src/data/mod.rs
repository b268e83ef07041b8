//! Measured data: the text of a CSV file in, columns of numbers with units out.

mod body;
mod header;
mod layout;
mod number;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use self::layout::Layout;
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::units::Unit;

const MOST_COLUMNS: usize = 4096;

#[derive(Debug)]
pub struct Table {
    /// Each name once, in the file's order. A column with no name is not among them.
    pub columns: Vec<Column>,
    /// The line that was taken for the header.
    pub header: Span,
    /// Whether that holds bytes that are not UTF-8.
    pub is_garbled: bool,
}

#[derive(Debug)]
pub struct Column {
    pub name: String,
    /// A mistake counts only if the column is read.
    pub values: Result<Values, Diagnostic>,
}

#[derive(Clone, Debug)]
pub struct Values {
    pub unit: Unit,
    /// In coherent SI, with NaN for an empty cell.
    pub numbers: Arc<[f64]>,
}

/// The text of a file, and its name in reports.
#[derive(Clone, Copy)]
struct File<'a> {
    id: FileId,
    text: &'a str,
}

impl<'a> File<'a> {
    /// The first line of the record that the reader found at `start`, after any empty lines.
    fn line(self, start: usize) -> Span {
        let rest = self.text[start..].trim_start_matches(['\r', '\n']);
        let start = self.text.len() - rest.len();
        Span::new(
            self.id,
            start..start + rest.find(['\r', '\n']).unwrap_or(rest.len()),
        )
    }

    fn reader(self, part: Range<usize>, separator: u8) -> csv::Reader<&'a [u8]> {
        let mut builder = csv::ReaderBuilder::new();
        builder
            .has_headers(false)
            .flexible(true)
            .delimiter(separator);
        builder.from_reader(&self.text.as_bytes()[part])
    }
}

pub fn read(text: &str, id: FileId) -> Result<Table, Diagnostic> {
    let file = File { id, text };
    let layout = Layout::of(file)?;
    let place = file.line(layout.header_start);
    if layout.headings.len() > MOST_COLUMNS {
        return Err(Diagnostic::error(
            place,
            format!("this has more than {MOST_COLUMNS} columns, which is the limit"),
        ));
    }
    let mut columns: Vec<Column> = Vec::new();
    let mut index_of = HashMap::new();
    for (written, numbers) in layout.headings.iter().zip(body::read(file, &layout)?) {
        let heading = header::read(written);
        if heading.name.is_empty() {
            continue;
        }
        let index = *index_of
            .entry(heading.name.clone())
            .or_insert(columns.len());
        if let Some(earlier) = columns.get_mut(index) {
            let error = Diagnostic::error(
                place,
                format!("more than one column has the name `{}`", heading.name),
            );
            earlier.values = Err(
                error.hint("names are compared in lower case, without their units: rename one")
            );
            continue;
        }
        let unit = heading.unit.map_err(|mistake| Diagnostic {
            span: Some(place),
            ..mistake
        });
        let values = unit.and_then(|(unit, size)| {
            Ok(Values {
                unit,
                numbers: numbers?.in_size(size),
            })
        });
        columns.push(Column {
            name: heading.name,
            values,
        });
    }
    let is_garbled = text[place.range()].contains(char::REPLACEMENT_CHARACTER);
    Ok(Table {
        columns,
        header: place,
        is_garbled,
    })
}

/// Panics unless the columns are equally long, and each mistake has a place in the text.
#[cfg(any(test, fuzzing))]
pub fn exercise(text: &str) {
    let columns = read(text, FileId(0)).map(|table| {
        table
            .columns
            .into_iter()
            .map(|column| column.values)
            .collect()
    });
    let mut rows = None;
    for column in columns.unwrap_or_else(|mistake| vec![Err(mistake)]) {
        match column {
            Ok(values) => assert_eq!(
                *rows.get_or_insert(values.numbers.len()),
                values.numbers.len()
            ),
            Err(mistake) => assert!(
                mistake
                    .span
                    .and_then(|span| text.get(span.range()))
                    .is_some()
            ),
        }
    }
    assert_ne!(rows, Some(0));
}
