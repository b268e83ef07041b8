//! Where each column lies in the state and in a recorded frame, and how numbers become words.

use std::collections::BTreeSet;

use crate::ir::{CollectionId, ColumnId, Extents, Program};
use crate::plan::Scalar;

/// The state's first word says which block of a procedure is to run next.
const RESERVED_WORDS: usize = 1;

/// Rows of equal length, end to end.
#[derive(Clone, Copy, Debug, Default)]
pub struct Region {
    pub at: usize,
    pub stride: usize,
    pub rows: usize,
}

/// The singletons' fields, and then each collection row by row.
#[derive(Clone, Debug)]
pub struct Arrangement {
    /// The singletons' region, and then one for each collection.
    regions: Vec<Region>,
    /// For each column that is here, its region and its place in a row.
    places: Vec<Option<(usize, usize)>>,
    pub words: usize,
}

impl Arrangement {
    fn new(
        program: &Program,
        extents: &Extents,
        reserved: usize,
        holds: impl Fn(ColumnId) -> bool,
    ) -> Self {
        let mut regions = vec![Region::default(); program.collections.len() + 1];
        regions[0].stride = reserved;
        let place = |(id, column): (ColumnId, &crate::ir::Column)| {
            let region = column.collection.map_or(0, |collection| collection + 1);
            let offset = holds(id).then_some(regions[region].stride)?;
            regions[region].stride += column.ty.width();
            Some((region, offset))
        };
        let places = program.columns.iter().enumerate().map(place).collect();
        let mut words = 0;
        for (index, region) in regions.iter_mut().enumerate() {
            (region.at, region.rows) = (words, extents.rows(index.checked_sub(1)));
            words += region.stride * region.rows;
        }
        Self {
            regions,
            places,
            words,
        }
    }

    pub fn region(&self, collection: Option<CollectionId>) -> Region {
        self.regions[collection.map_or(0, |collection| collection + 1)]
    }

    /// Its place in a row, if it is here.
    pub fn offset(&self, column: ColumnId) -> Option<usize> {
        self.places[column].map(|(_, offset)| offset)
    }

    /// Where its first row starts, and how its rows follow.
    pub fn column(&self, column: ColumnId) -> Option<Region> {
        self.places[column].map(|(region, offset)| Region {
            at: self.regions[region].at + offset,
            ..self.regions[region]
        })
    }

    /// Adds a column's values, row by row, to `values`.
    pub fn read(&self, program: &Program, column: ColumnId, words: &[u32], values: &mut Vec<f64>) {
        let (Some(region), scalars) = (self.column(column), program.columns[column].ty.scalars())
        else {
            return;
        };
        for whole in words.chunks_exact(self.words) {
            for row in 0..region.rows {
                let row = &whole[region.at + row * region.stride..];
                values.extend(
                    scalars
                        .iter()
                        .zip(row)
                        .map(|(scalar, word)| from_word(*word, *scalar)),
                );
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub state: Arrangement,
    pub frame: Arrangement,
}

impl Layout {
    /// A scratch column has a place only if it is `carried` from one phase to another.
    pub(super) fn new(
        program: &Program,
        extents: &Extents,
        carried: &BTreeSet<ColumnId>,
        recorded: &[ColumnId],
    ) -> Self {
        let is_stored =
            |column: ColumnId| !program.columns[column].scratch || carried.contains(&column);
        Self {
            state: Arrangement::new(program, extents, RESERVED_WORDS, is_stored),
            frame: Arrangement::new(program, extents, 0, |column| recorded.contains(&column)),
        }
    }

    /// The state buffer's contents, from each column's values.
    pub fn pack(&self, program: &Program, columns: &[Vec<f64>]) -> Vec<u32> {
        let mut words = vec![0; self.state.words];
        for (column, values) in columns.iter().enumerate() {
            let (Some(region), scalars) = (
                self.state.column(column),
                program.columns[column].ty.scalars(),
            ) else {
                continue;
            };
            for (row, values) in words[region.at..]
                .chunks_mut(region.stride)
                .zip(values.chunks_exact(scalars.len()))
            {
                row.iter_mut()
                    .zip(values)
                    .zip(&scalars)
                    .for_each(|((word, value), scalar)| *word = to_word(*value, *scalar));
            }
        }
        words
    }

    /// The control buffer, as the `Control` struct of a kernel declares it.
    pub(super) fn control(&self, extents: &Extents) -> Vec<u32> {
        let mut words = vec![1, 1, 0, 2, 0, self.frame.words, 0, 0];
        for (collection, [x, y, z]) in extents.0.iter().copied().enumerate() {
            let (state, frame) = (
                self.state.region(Some(collection)),
                self.frame.region(Some(collection)),
            );
            words.extend([state.at, frame.at, state.rows, 0, x, y, z, 0]);
        }
        words.into_iter().map(|word| word as u32).collect()
    }
}

pub fn to_word(value: f64, scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Float => (value as f32).to_bits(),
        Scalar::Integer | Scalar::Bool => (value as i32).cast_unsigned(),
    }
}

fn from_word(word: u32, scalar: Scalar) -> f64 {
    match scalar {
        Scalar::Float => f64::from(f32::from_bits(word)),
        Scalar::Integer | Scalar::Bool => f64::from(word.cast_signed()),
    }
}
