//! How a grid cuts space into cells.
//!
//! Cells are a little wider than the reach, and four times finer along x. A search works out which cells it needs from
//! its own reach, with room for rounding, so their size decides only how fast it is.

use crate::ir::lower::Procedure;
use crate::ir::rows::current_row;
use crate::ir::{
    Code, CollectionId, ColumnId, Expr, ExprKind, Locals, Op, Reduce, Reduction, Type, compound,
};

/// How many cells along x make one along the other axes.
const FINER_ALONG_X: f64 = 4.0;
/// A cell is this much wider than the reach, so that a search rarely needs a fourth.
const MARGIN: f64 = 1.0 + 1.0 / 256.0;
/// A cell's size is kept between this and its inverse, so that no scale overflows.
const SMALLEST_SIZE: f64 = 1e-30;
/// This many cells from the origin, a cell is eight floats wide. Those beyond stay so, and never run out.
const EVEN_CELLS: f64 = (1 << 20) as f64;
/// More than an axis has, so an open axis is treated as a ring that never closes.
const OPEN: i32 = 1 << 28;
/// In a box, a place that lies more than this many reaches out is too coarsely rounded to be given a cell.
const FARTHEST_IN_REACHES: f64 = (1 << 17) as f64;
/// A side of more cells than this has no place near its ends, so it may be left open.
const LONGEST_RING: f64 = 3.0 * FARTHEST_IN_REACHES;
/// What working out a cell may lose, as a share of the coordinates: on an open axis, and where they are wrapped too.
const ROUNDING: f64 = 1.0 / (1 << 22) as f64;
const ROUNDING_IN_A_BOX: f64 = 4.0 * ROUNDING;

/// A sketch gives each coordinate in this many bits, which repeat about every four cells.
pub const SKETCH_BITS: i32 = 9;
const SKETCH_PERIOD: f64 = 4.0;
const QUANTA: f64 = (1 << SKETCH_BITS) as f64;

/// Cells this far apart on an axis other than x have the same mark, so a search spans no more.
pub const MARKS: i32 = 4;

/// Where the sizes of a grid's cells are kept: in the one row of a collection, which any function can load.
#[derive(Clone)]
pub struct Layout {
    column: ColumnId,
    ty: Type,
    dimensions: usize,
    /// How many buckets a line of cells along x is folded onto. It is a power of two.
    line: usize,
}

/// A layout that has been loaded.
pub struct Cells {
    pub per_size: Expr,
    pub axes: Vec<Axis>,
    /// In a box, a place with a coordinate beyond this has no cell.
    pub limit: Option<Expr>,
}

pub struct Axis {
    per_cell: Expr,
    pub count: Expr,
    pub per_quantum: Expr,
    /// Added to a cell's number, to keep the place where it wraps away from the origin.
    shift: Expr,
    /// In a box, its side and the largest coordinate that has a cell.
    boxed: Option<[Expr; 2]>,
}

impl Layout {
    /// `places` is a column of `collection`.
    pub fn store(
        procedure: &mut Procedure,
        (collection, places): (CollectionId, ColumnId),
        reach: &Expr,
        sides: Option<&Expr>,
        line: usize,
    ) -> Self {
        let place = procedure.program.columns[places].ty.clone();
        let single = procedure.collection("layout", 1);
        let mut locals = Locals::default();
        let reach = reach.renumbered(&mut locals);
        let sides = sides.map(|sides| sides.renumbered(&mut locals));
        let size = |locals: &mut Locals| {
            // A reach that is no positive number finds nothing, and any size serves.
            let positive = locals.sharing([reach.clone()], |[reach]| {
                reach.above(0.0).choose(reach, 1.0.into())
            });
            compound::clamp(
                positive * MARGIN,
                SMALLEST_SIZE.into(),
                (1.0 / SMALLEST_SIZE).into(),
            )
        };
        let layout = match sides {
            None => Expr::float(1.0) / size(&mut locals),
            Some(sides) => {
                let scales = Expr::tuple(vec![size(&mut locals), sides.abs()]);
                let scales = procedure.store("scales", scales, None);
                let farthest = farthest(
                    collection,
                    Expr::load(places, place.clone(), current_row(collection)),
                    &scales,
                );
                in_box(&scales, procedure.store("farthest", farthest, None), line)
            }
        };
        Self {
            ty: layout.ty.clone(),
            column: procedure.stored("layout", layout, single),
            dimensions: place.parts(),
            line,
        }
    }

    pub fn load(&self, code: &mut Code) -> Cells {
        let stored = code.bind("layout", Expr::load(self.column, self.ty.clone(), 0.into()));
        let part = |index| stored.clone().part(index);
        let line = self.line as i32;
        if self.ty.is_scalar() {
            let axis = |axis| Axis {
                per_cell: &stored * fineness(axis),
                count: OPEN.into(),
                per_quantum: &stored * (QUANTA / SKETCH_PERIOD),
                shift: (OPEN / 2 + line / 2).into(),
                boxed: None,
            };
            return Cells {
                axes: (0..self.dimensions).map(axis).collect(),
                per_size: stored,
                limit: None,
            };
        }
        let axis = |axis| {
            let [per_cell, count, per_quantum, side] =
                [0, 1, 2, 3].map(|field| part(3).part(axis).part(field));
            let shift = (&count >> 1) + count.above(line).choose((line / 2).into(), 0.into());
            Axis {
                per_cell,
                count,
                per_quantum,
                shift,
                boxed: Some([side, part(2)]),
            }
        };
        Cells {
            per_size: part(0),
            limit: Some(part(1)),
            axes: (0..self.dimensions).map(axis).collect(),
        }
    }
}

fn fineness(axis: usize) -> f64 {
    if axis == 0 { FINER_ALONG_X } else { 1.0 }
}

pub fn largest_coordinate(place: &Expr) -> Expr {
    let sizes = (0..place.ty.parts()).map(|axis| place.clone().part(axis).abs());
    sizes
        .reduce(|largest, size| largest.max(size))
        .expect("a place has coordinates")
}

/// `scales` holds the cells' least size and the box's sides.
fn limit(scales: &Expr) -> Expr {
    (scales.clone().part(0) * FARTHEST_IN_REACHES)
        .max(largest_coordinate(&scales.clone().part(1)) * 2.0)
}

/// The largest coordinate of the places that have a cell.
fn farthest(collection: CollectionId, mut place: Expr, scales: &Expr) -> Expr {
    let row = Locals::default().named("row".into(), Type::Integer);
    if let ExprKind::Load(_, own) = &mut place.kind {
        **own = row.read();
    }
    let value = largest_coordinate(&place);
    let filter = Some(place.finiteness().and(value.below(limit(scales))));
    let ty = value.ty.clone();
    let reduce = Reduce {
        reduction: Reduction::Max,
        collection,
        row,
        value,
        filter,
    };
    Expr::new(ExprKind::Reduce(Box::new(reduce)), ty, scales.span)
}

/// The layout of a box: the inverse of the cells' size, the limit, the farthest coordinate, and each axis.
fn in_box(scales: &Expr, farthest: Expr, line: usize) -> Expr {
    let mut locals = Locals::default();
    let mut code = Code::new(&mut locals);
    let size = code.bind(
        "size",
        scales.clone().part(0).max(&farthest / FARTHEST_IN_REACHES),
    );
    let sides = scales.clone().part(1);
    let axis = |axis| {
        let side = sides.clone().part(axis);
        let is_ring = side
            .clone()
            .finiteness()
            .and(side.above(0.0))
            .and((&side / &size).below(LONGEST_RING));
        let is_ring = code.bind("is_ring", is_ring);
        let length = code.bind(
            "length",
            is_ring
                .clone()
                .choose(side.max(SMALLEST_SIZE), size.clone()),
        );
        let most = code.bind("most", (&length / &size * fineness(axis)).floored().max(1));
        // Marks and buckets must repeat with the ring.
        let multiple = if axis == 0 { line as i32 } else { MARKS };
        let count = code.bind(
            "count",
            most.below(multiple).choose(most.clone(), &most & -multiple),
        );
        let periods = (&length / &size / SKETCH_PERIOD).unary(Op::Round).max(1.0);
        let open = [
            Expr::float(fineness(axis)) / &size,
            OPEN.into(),
            Expr::float(QUANTA / SKETCH_PERIOD) / &size,
        ];
        let ring = [
            count.clone().into_floats() / &length,
            count,
            periods * QUANTA / &length,
        ];
        let either = ring
            .into_iter()
            .zip(open)
            .map(|(ring, open)| is_ring.clone().choose(ring, open));
        let side = side.clone().finiteness().choose(side, 0.0.into());
        Expr::tuple(either.chain([side]).collect())
    };
    let axes = Expr::tuple((0..sides.ty.parts()).map(axis).collect());
    code.giving(Expr::tuple(vec![
        Expr::float(1.0) / &size,
        limit(scales),
        farthest,
        axes,
    ]))
}

impl Axis {
    /// The coordinate's image that is nearest the origin.
    pub fn image(&self, code: &mut Code, coordinate: Expr) -> Expr {
        match &self.boxed {
            Some([side, _]) => {
                let image = compound::nearest(code.locals, coordinate, side.clone());
                code.bind("image", image)
            }
            None => coordinate,
        }
    }

    /// How far rounding can move a place that is near this coordinate.
    pub fn slack(&self, coordinate: &Expr, reach: &Expr) -> Expr {
        let magnitude = coordinate.abs() * ROUNDING + reach * (16.0 * ROUNDING);
        match &self.boxed {
            Some([side, farthest]) => {
                let wrapping = coordinate.abs() * ROUNDING_IN_A_BOX + farthest * ROUNDING_IN_A_BOX;
                magnitude + side.above(0.0).choose(wrapping, 0.0.into())
            }
            None => magnitude,
        }
    }

    /// The cell's number before it is wrapped. It never falls as the coordinate rises.
    pub fn cell(&self, code: &mut Code, image: Expr) -> Expr {
        let cells = code.bind("cells", image * &self.per_cell);
        let even = code.bind("even", cells.floored());
        let bits =
            Expr::apply(Op::Bits, vec![cells.abs()], Type::Unsigned).reinterpreted(Type::Integer);
        let floats_beyond = bits - (EVEN_CELLS as f32).to_bits().cast_signed();
        let far = code.bind("far", (floats_beyond >> 3) + EVEN_CELLS as i32);
        let far = cells.below(0.0).choose(far.clone().unary(Op::Negate), far);
        code.bind(
            "cell",
            cells.abs().below(EVEN_CELLS).choose(even, far) + &self.shift,
        )
    }

    /// From 0 up to the number of cells.
    pub fn wrapped(&self, code: &mut Code, cell: Expr) -> Expr {
        let cell = code.bind("cell", cell);
        if self.boxed.is_none() {
            return cell;
        }
        let lowered = cell
            .below(&self.count)
            .choose(cell.clone(), &cell - &self.count);
        let raised = cell.below(0).choose(&cell + &self.count, lowered);
        code.bind("wrapped", raised.max(0).min(&self.count - 1))
    }

    /// The coordinate in the quanta of a sketch, of which only the low bits count.
    pub fn quanta(&self, image: &Expr) -> Expr {
        let most = f64::from(1 << 30);
        compound::clamp(image * &self.per_quantum, (-most).into(), most.into()).floored()
    }
}
