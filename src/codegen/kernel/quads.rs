//! Moves a row four words at a time. Lavapipe compiles each access of a buffer to a loop over its lanes, so a short
//! kernel's time to compile goes mostly on how many accesses it has.

use std::collections::BTreeMap;

use super::memory::{Buffer, WIDEST_WRITTEN_OUT, from_bits, to_bits};
use super::{Form, Kernel, Procedure, Request};
use crate::ir::{Access, ColumnId};

pub const QUAD_WORDS: usize = 4;
const COMPONENTS: [char; QUAD_WORDS] = ['x', 'y', 'z', 'w'];
/// With more rows, padding would cost more than it saves.
const MOST_PADDED_ROWS: usize = 4096;

/// Whether each invocation reaches only its own row, by offsets that are known, and the driver gains by it.
pub(super) fn suit(request: &Request, procedures: &[Procedure]) -> bool {
    let keeps_to_its_row = |procedure: &Procedure| {
        let access = Access::of(procedure.steps);
        procedure.form == Form::Independent
            && access.facts.loads.is_empty()
            && access.stores.is_empty()
    };
    let Request {
        program, extents, ..
    } = request;
    let is_cheap_to_pad = |collection| {
        let columns = program
            .columns
            .iter()
            .filter(|column| column.collection == Some(collection) && !column.scratch);
        let words: usize = columns.map(|column| column.ty.width()).sum();
        words.is_multiple_of(QUAD_WORDS) || extents.rows(Some(collection)) <= MOST_PADDED_ROWS
    };
    request.tuning.has_slow_buffers
        && procedures.iter().all(keeps_to_its_row)
        && program
            .columns
            .iter()
            .all(|column| column.ty.width() <= WIDEST_WRITTEN_OUT)
        && program.collections.indices().all(is_cheap_to_pad)
}

impl Kernel<'_> {
    /// `columns` are all of one collection, each with its place in the row.
    pub(super) fn fetch_quads(&mut self, columns: &[(ColumnId, usize)]) {
        let Some(first) = self.first_quad(columns) else {
            return;
        };
        let mut fetched = BTreeMap::new();
        for &(column, offset) in columns {
            let ty = &self.program.columns[column].ty;
            let mut scalars = Vec::new();
            for (scalar, word) in ty.scalars().into_iter().zip(offset..) {
                let quad = fetched.entry(word / QUAD_WORDS).or_insert_with(|| {
                    let name = self.writer.local_name("quad");
                    self.writer.line(format!(
                        "let {name} = state[{first} + {}u];",
                        word / QUAD_WORDS
                    ));
                    name
                });
                scalars.push(from_bits(
                    format!("{quad}.{}", COMPONENTS[word % QUAD_WORDS]),
                    scalar,
                ));
            }
            let value = self.writer.assembled(ty, &scalars);
            let variable = self.writer.state(column);
            self.writer.line(format!("{variable} = {value};"));
        }
    }

    pub(super) fn store_quads(&mut self, columns: &[(ColumnId, usize)]) {
        let Some(first) = self.first_quad(columns) else {
            return;
        };
        let mut quads: BTreeMap<usize, [Option<String>; QUAD_WORDS]> = BTreeMap::new();
        for &(column, offset) in columns {
            let ty = &self.program.columns[column].ty;
            let values = self.writer.scalars(&self.writer.state(column), ty);
            for ((value, scalar), word) in values.iter().zip(ty.scalars()).zip(offset..) {
                quads.entry(word / QUAD_WORDS).or_default()[word % QUAD_WORDS] =
                    Some(to_bits(value, scalar));
            }
        }
        let collection = self.program.columns[columns[0].0].collection;
        let used = self.layout.state.region(collection).used;
        for (number, words) in quads {
            let quad = format!("state[{first} + {number}u]");
            let mut words_in_use = words.iter().take(used - number * QUAD_WORDS);
            if words_in_use.all(Option::is_some) {
                let padded = words.map(|word| word.unwrap_or_else(|| "0u".into()));
                self.writer
                    .line(format!("{quad} = vec4u({});", padded.join(", ")));
                continue;
            }
            for (word, component) in words.iter().zip(COMPONENTS) {
                if let Some(word) = word {
                    self.writer.line(format!("{quad}.{component} = {word};"));
                }
            }
        }
    }

    /// The number of the row's first quad, if there is anything to move.
    fn first_quad(&mut self, columns: &[(ColumnId, usize)]) -> Option<String> {
        let collection = self.program.columns[columns.first()?.0].collection;
        Some(
            match &*self.row_address(collection, Buffer::State, "trait_row") {
                "" => "0u".into(),
                word => format!("{word} / {QUAD_WORDS}u"),
            },
        )
    }
}
