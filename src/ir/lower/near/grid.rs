//! A grid: places sorted by their cells, which are hashed into a table as large as the rows.
//!
//! A line of cells along x lies in consecutive buckets, from one that its other coordinates are hashed to. Lines may
//! overlap in the table. Each place has a sketch of one word, with its line's mark and its coordinates roughly, by which
//! a search passes over most places that are not near, and over all those of its other lines.

use super::cells::{Cells, Layout, MARKS, SKETCH_BITS, largest_coordinate};
use crate::ir::lower::Procedure;
use crate::ir::lower::sort::{Sorted, integer_in, sort};
use crate::ir::rows::current_row;
use crate::ir::{Code, CollectionId, ColumnId, Expr, Type};

const FEWEST_BUCKETS: usize = 256;
/// The fractions of the golden ratio's inverse and of the plastic number's first two, in 32 bits. Their multiples
/// spread most evenly over one coordinate and over two.
const SPREADERS: [&[u32]; 2] = [&[0x9e37_79b9], &[0xc13f_a9a9, 0x91e1_0da5]];
/// A sketch holds its coordinates from the top down, and its line's mark in these bits.
pub const MARK_BITS: i32 = MARKS * MARKS - 1;
/// A search reads this many sketches at a time, so the last is repeated to let it.
pub const SKETCHES_AT_ONCE: i32 = 4;

#[derive(Clone)]
pub struct Grid {
    pub layout: Layout,
    pub table: Table,
    pub sorted: Sorted,
    /// These two are by slot.
    pub sketches: ColumnId,
    pub places: ColumnId,
}

#[derive(Clone, Copy)]
pub struct Table {
    /// A line starts at one of this many buckets, which is a power of two.
    starts: usize,
}

impl Table {
    /// How many buckets a line is folded onto.
    pub fn line(self) -> usize {
        self.starts / 4
    }

    /// The bucket of the places that every search must look at.
    pub fn everywhere(self) -> Expr {
        Expr::integer(self.starts + self.line())
    }

    /// The last bucket, of the places that are not finite.
    pub fn nowhere(self) -> Expr {
        Expr::integer(self.buckets() - 1)
    }

    fn buckets(self) -> usize {
        self.starts + self.line() + 2
    }

    /// The first bucket of the line with these cells along y, or y and z.
    pub fn start_of(self, across: &[Expr]) -> Expr {
        let terms = across
            .iter()
            .zip(SPREADERS[across.len() - 1])
            .map(|(cell, factor)| cell * factor.cast_signed());
        let hash = terms
            .reduce(|sum, term| sum + term)
            .expect("a place has a y");
        (hash >> (32 - self.starts.ilog2() as i32)) & Expr::integer(self.starts - 1)
    }

    /// How far into its line a cell along x lies.
    pub fn along(self, cell: &Expr) -> Expr {
        cell & Expr::integer(self.line() - 1)
    }
}

/// It differs among the lines of one search.
pub fn mark_of(across: &[Expr]) -> Expr {
    let marks = across.iter().map(|cell| cell & (MARKS - 1));
    marks
        .reduce(|marks, mark| marks * MARKS + mark)
        .expect("a place has a y")
}

impl Grid {
    /// `values` are the places, the reach and, for a box, its sides.
    pub fn build(procedure: &mut Procedure, collection: CollectionId, values: Vec<Expr>) -> Self {
        let rows = procedure.rows(Some(collection));
        let table = Table {
            starts: (rows + rows / 2).next_power_of_two().max(FEWEST_BUCKETS),
        };
        let places = procedure.in_column("place", values[0].clone(), collection);
        let layout = Layout::store(
            procedure,
            (collection, places),
            &values[1],
            values.get(2),
            table.line(),
        );

        let place = procedure.program.state(places);
        let [keys, sketches] =
            ["bucket", "sketch"].map(|name| procedure.column(name, Type::Integer, collection));
        let [key, sketch] = [keys, sketches].map(|column| procedure.program.state(column));
        procedure.step(collection, |code| {
            let cells = layout.load(code);
            code.assign(&key, table.nowhere());
            code.assign(&sketch, 0.into());
            code.when(place.clone().finiteness(), |code| {
                let [own_key, own_sketch] = locate(code, &cells, table, &place);
                code.assign(&key, own_key);
                code.assign(&sketch, own_sketch);
            });
        });
        let sorted = sort(procedure, keys, table.buckets());

        let slots = procedure.collection("cells", rows + SKETCHES_AT_ONCE as usize - 1);
        let row = sorted.row_in(current_row(slots).min(Expr::integer(rows - 1)));
        let sketches = procedure.stored("sketch", integer_in(sketches, &row), slots);
        let places = procedure.stored("place", Expr::load(places, place.ty, row), slots);
        Self {
            layout,
            table,
            sorted,
            sketches,
            places,
        }
    }
}

/// The bucket and the sketch. They must agree, so they are worked out together.
fn locate(code: &mut Code, cells: &Cells, table: Table, place: &Expr) -> [Expr; 2] {
    let mut numbers = Vec::new();
    let mut sketch = Vec::new();
    for (index, axis) in cells.axes.iter().enumerate() {
        let image = axis.image(code, place.clone().part(index));
        sketch.push(
            (axis.quanta(&image) & ((1 << SKETCH_BITS) - 1))
                << (32 - (index as i32 + 1) * SKETCH_BITS),
        );
        let cell = axis.cell(code, image);
        numbers.push(axis.wrapped(code, cell));
    }
    let sketch = sketch
        .into_iter()
        .fold(mark_of(&numbers[1..]), |word, part| word | part);
    let bucket = table.start_of(&numbers[1..]) + table.along(&numbers[0]);
    match &cells.limit {
        Some(limit) => [
            largest_coordinate(place)
                .below(limit)
                .choose(bucket, table.everywhere()),
            sketch,
        ],
        None => [bucket, sketch],
    }
}
