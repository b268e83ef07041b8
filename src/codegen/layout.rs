//! Where each column lies in the state and in a recorded frame, and how numbers become words.

use std::collections::BTreeSet;

use crate::ir::{ByCollection, ByColumn, CollectionId, ColumnId, Extents, Program};
use crate::plan::{Scalar, control};

/// The state's first word says which block of a procedure is to run next.
const RESERVED_WORDS: usize = 1;

/// Rows of equal length, end to end.
#[derive(Clone, Copy, Debug, Default)]
pub struct Region {
    pub at: usize,
    pub stride: usize,
    /// How many words of a row are not padding.
    pub used: usize,
    pub rows: usize,
}

/// The singletons' fields, and then each collection row by row.
#[derive(Clone, Debug)]
pub struct Arrangement {
    singletons: Region,
    collections: ByCollection<Region>,
    /// For each column that is here, its collection and its place in a row.
    places: ByColumn<Option<(Option<CollectionId>, usize)>>,
    pub words: usize,
}

impl Arrangement {
    fn new(
        program: &Program,
        extents: &Extents,
        reserved: usize,
        alignment: usize,
        holds: impl Fn(ColumnId) -> bool,
    ) -> Self {
        let empty = |collection| Region {
            at: 0,
            stride: 0,
            used: 0,
            rows: extents.rows(collection),
        };
        let mut singletons = Region {
            used: reserved,
            ..empty(None)
        };
        let mut collections: ByCollection<Region> =
            program.collections.indices().map(Some).map(empty).collect();
        let mut places = ByColumn::new();
        for (id, column) in program.columns.iter_enumerated() {
            let region = match column.collection {
                Some(collection) => &mut collections[collection],
                None => &mut singletons,
            };
            places.push(holds(id).then_some((column.collection, region.used)));
            if holds(id) {
                region.used += column.ty.width();
            }
        }
        singletons.stride = singletons.used.next_multiple_of(alignment);
        let mut words = singletons.stride;
        for region in &mut collections {
            region.stride = region.used.next_multiple_of(alignment);
            region.at = words;
            words += region.stride * region.rows;
        }
        Self {
            singletons,
            collections,
            places,
            words,
        }
    }

    pub fn region(&self, collection: Option<CollectionId>) -> Region {
        collection.map_or(self.singletons, |collection| self.collections[collection])
    }

    /// All of them, in the order in which they lie.
    pub fn regions(&self) -> impl Iterator<Item = Region> {
        std::iter::once(self.singletons).chain(self.collections.iter().copied())
    }

    /// Its place in a row, if it is here.
    pub fn offset(&self, column: ColumnId) -> Option<usize> {
        self.places[column].map(|(_, offset)| offset)
    }

    /// Where its first row starts, and how its rows follow.
    pub fn column(&self, column: ColumnId) -> Option<Region> {
        let (collection, offset) = self.places[column]?;
        let region = self.region(collection);
        Some(Region {
            at: region.at + offset,
            ..region
        })
    }

    /// Adds a column's values, row by row, to `values`.
    pub fn read(&self, program: &Program, column: ColumnId, words: &[u32], values: &mut Vec<f64>) {
        let region = self
            .column(column)
            .expect("a column that is read back has a place");
        let scalars = program.columns[column].ty.scalars();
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
    /// A scratch column has a place only if it is `carried` from one phase to another. The state's rows are padded to a
    /// multiple of `alignment` words.
    pub(super) fn new(
        program: &Program,
        extents: &Extents,
        carried: &BTreeSet<ColumnId>,
        recorded: &[ColumnId],
        alignment: usize,
    ) -> Self {
        let is_stored =
            |column: ColumnId| !program.columns[column].scratch || carried.contains(&column);
        Self {
            state: Arrangement::new(program, extents, RESERVED_WORDS, alignment, is_stored),
            frame: Arrangement::new(program, extents, 0, 1, |column| recorded.contains(&column)),
        }
    }

    /// The state buffer's contents, from each column's values.
    pub fn pack(&self, program: &Program, columns: &ByColumn<Vec<f64>>) -> Vec<u32> {
        let mut words = vec![0; self.state.words];
        for (column, values) in columns.iter_enumerated() {
            let Some(region) = self.state.column(column) else {
                continue;
            };
            let scalars = program.columns[column].ty.scalars();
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

    pub(super) fn control(&self, extents: &Extents) -> Vec<u32> {
        let describe = |(id, size): (CollectionId, &[usize; 3])| control::Collection {
            at: self.state.region(Some(id)).at,
            frame_at: self.frame.region(Some(id)).at,
            size: *size,
        };
        control::words(self.frame.words, extents.0.iter_enumerated().map(describe))
    }
}

pub fn to_word(value: f64, scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Float => (value as f32).to_bits(),
        Scalar::Integer | Scalar::Bool => (value as i32).cast_unsigned(),
        Scalar::Unsigned => value as u32,
    }
}

#[inline]
pub fn from_word(word: u32, scalar: Scalar) -> f64 {
    match scalar {
        Scalar::Float => f64::from(f32::from_bits(word)),
        Scalar::Integer | Scalar::Bool => f64::from(word.cast_signed()),
        Scalar::Unsigned => f64::from(word),
    }
}
