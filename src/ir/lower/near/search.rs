//! The loop over the places of a grid that may be near a point.
//!
//! It takes a run of slots for each line of cells within reach, in batches. The sketches of a batch are sifted into a
//! mask first, so that lanes which run together do the loop's real work side by side.

use super::cells::{Axis, Cells, MARKS, SKETCH_BITS};
use super::grid::{Grid, MARK_BITS, SKETCHES_AT_ONCE, mark_of};
use crate::ir::lower::sort::integer_in;
use crate::ir::{Code, Expr, Op, Stmt, Type, compound};

/// A mask is one word.
const BATCH_BITS: i32 = 5;
const BATCH: i32 = 1 << BATCH_BITS;
/// A search that spans more cells along x looks at all the places. The shortest line has more buckets.
const WIDEST_ALONG_X: i32 = 32;
/// It finds what any longer one does, and sums of it stay finite.
const LONGEST_REACH: f64 = 1e37;

/// How many quanta a gap between two sketches may be out by: one for the place's, and half for the point's.
const SKETCH_ERROR: f64 = 1.51;
const UNITS_IN_A_QUANTUM: i32 = 1 << (32 - SKETCH_BITS);

/// The cells that a search needs along one axis.
struct Window {
    first: Expr,
    count: Expr,
    /// The point lies in their upper half.
    is_high: Expr,
}

/// What a search knows before its loop.
struct Search<'g> {
    grid: &'g Grid,
    cells: Cells,
    windows: Vec<Window>,
    /// It spans too many cells, and takes all the places as one run.
    is_wide: Expr,
    /// The point's own coordinates, each in the top bits of a word as in a sketch.
    own: Vec<Expr>,
    /// In a box, one of such a word's units on each axis, in cells. Elsewhere the axes are alike.
    units: Option<Vec<Expr>>,
    /// The square of how far the sketch of a place that is near can be: in a box in cells, and elsewhere in units.
    radius_squared: Expr,
}

/// Some slots, and how to sift them.
struct Run {
    slots: [Expr; 2],
    /// A sketch's `mark_bits` must be `mark`.
    mark: Expr,
    mark_bits: Expr,
    radius_squared: Expr,
}

/// Writes `visit` for each slot whose place may be within `reach` of `here`. A `break` in it ends the search.
pub fn each_slot(
    code: &mut Code,
    grid: &Grid,
    here: &Expr,
    reach: &Expr,
    visit: impl FnOnce(&mut Code, &Expr),
) {
    code.when(here.clone().finiteness().and(reach.above(0.0)), |code| {
        let reach = code.bind("reach", reach.min(LONGEST_REACH));
        let search = Search::new(code, grid, here, &reach);
        let has_left = code.var("has_left", Expr::bool(false));
        search.each_run(code, |code, run| {
            let [start, end] = &run.slots;
            code.repeat(
                "batch",
                [0.into(), (end - start + (BATCH - 1)) >> BATCH_BITS],
                |code, batch| {
                    let first = code.bind("first", start + (batch << BATCH_BITS));
                    let mask = search.sift(code, run, &first);
                    each_bit(code, &mask, |code, bit| {
                        let slot = code.bind("slot", &first + bit);
                        let before = code.statements.len();
                        visit(code, &slot);
                        note_breaks(&mut code.statements[before..], &has_left);
                    });
                    code.break_if(has_left.clone());
                },
            );
            code.break_if(has_left.clone());
        });
    });
}

fn each_bit(code: &mut Code, mask: &Expr, visit: impl FnOnce(&mut Code, Expr)) {
    code.repeat(
        "taken",
        [0.into(), mask.clone().unary(Op::CountBits)],
        |code, _| {
            let lower = code.bind("lower", mask - 1);
            let bit = code.bind(
                "bit",
                (mask.clone().unary(Op::Complement) & &lower).unary(Op::CountBits),
            );
            code.assign(mask, mask & lower);
            visit(code, bit);
        },
    );
}

/// Has each `break` of this loop set `flag` first.
fn note_breaks(statements: &mut [Stmt], flag: &Expr) {
    for statement in statements {
        match statement {
            Stmt::If(_, then, otherwise) => [then, otherwise]
                .into_iter()
                .for_each(|arm| note_breaks(arm, flag)),
            Stmt::Break => {
                let leave = vec![Stmt::Assign(flag.clone(), Expr::bool(true)), Stmt::Break];
                *statement = Stmt::If(Expr::bool(true), leave, Vec::new());
            }
            _ => {}
        }
    }
}

impl Window {
    fn new(code: &mut Code, axis: &Axis, image: &Expr, radius: &Expr) -> Self {
        let low = axis.cell(code, image - radius);
        let high = axis.cell(code, image + radius);
        let half_out = axis.cell(code, image + radius * 0.5);
        let count = code.bind("count", (&high - &low + 1).min(&axis.count));
        Self {
            first: axis.wrapped(code, low),
            count,
            is_high: code.bind("is_high", half_out.equals(high)),
        }
    }

    /// Counted from the end that the point is nearer to, so that neighbouring lanes find about as much in each.
    fn cell(&self, code: &mut Code, axis: &Axis, turn: &Expr) -> Expr {
        let offset = self
            .is_high
            .clone()
            .choose(&self.count - 1 - turn, turn.clone());
        axis.wrapped(code, &self.first + offset)
    }
}

impl<'g> Search<'g> {
    fn new(code: &mut Code, grid: &'g Grid, here: &Expr, reach: &Expr) -> Self {
        let cells = grid.layout.load(code);
        let mut windows = Vec::new();
        let mut own = Vec::new();
        let mut units = Vec::new();
        let mut errors = Vec::new();
        let mut is_wide = Vec::new();
        for (index, axis) in cells.axes.iter().enumerate() {
            let coordinate = here.clone().part(index);
            let slack = code.bind("slack", axis.slack(&coordinate, reach));
            let radius = code.bind("radius", reach + &slack);
            let image = axis.image(code, coordinate);
            let window = Window::new(code, axis, &image, &radius);
            is_wide.push(
                window
                    .count
                    .above(if index == 0 { WIDEST_ALONG_X } else { MARKS }),
            );
            windows.push(window);

            let quantum = code.bind("quantum", &cells.per_size / &axis.per_quantum);
            own.push(code.bind(
                "own",
                axis.quanta(&image) * UNITS_IN_A_QUANTUM + UNITS_IN_A_QUANTUM / 2,
            ));
            units.push(code.bind("unit", &quantum / f64::from(UNITS_IN_A_QUANTUM)));
            errors.push(slack * &cells.per_size + quantum * SKETCH_ERROR);
        }
        let error = compound::length(Expr::compose(
            Type::vector(Type::plain(), errors.len()),
            errors,
        ));
        let radius = reach * &cells.per_size + error;
        let is_boxed = cells.limit.is_some();
        let radius = code.bind("radius", if is_boxed { radius } else { radius / &units[0] });
        let is_wide = is_wide
            .into_iter()
            .reduce(Expr::or)
            .expect("a place has coordinates");
        Self {
            grid,
            cells,
            windows,
            is_wide: code.bind("is_wide", is_wide),
            own,
            units: is_boxed.then_some(units),
            radius_squared: code.bind("radius_squared", &radius * &radius),
        }
    }

    fn each_run(&self, code: &mut Code, visit: impl FnOnce(&mut Code, &Run)) {
        let Grid { table, sorted, .. } = self.grid;
        // Where the cells along x wrap, each line is two runs.
        let ring = code.bind(
            "ring",
            self.cells.axes[0].count.min(Expr::integer(table.line())),
        );
        let from = code.bind("from", table.along(&self.windows[0].first));
        let to = code.bind("to", &from + &self.windows[0].count);
        let parts = code.bind("parts", to.above(&ring).choose(2.into(), 1.into()));

        let counts: Vec<Expr> = [&parts]
            .into_iter()
            .chain(self.windows[1..].iter().map(|window| &window.count))
            .cloned()
            .collect();
        let lines = counts
            .iter()
            .cloned()
            .reduce(|product, count| product * count)
            .expect("there are parts");
        let sifted = code.bind("sifted", self.is_wide.clone().choose(0.into(), lines));
        let has_strays = self.cells.limit.as_ref().map(|_| {
            sorted
                .start_of(table.nowhere())
                .above(sorted.start_of(table.everywhere()))
        });
        let has_rest = has_strays.into_iter().fold(self.is_wide.clone(), Expr::or);
        let runs = &sifted + has_rest.choose(1.into(), 0.into());

        let turns: Vec<Expr> = counts.iter().map(|_| code.var("turn", 0.into())).collect();
        code.repeat("run", [0.into(), runs], |code, run| {
            let across = (1..turns.len())
                .map(|axis| self.windows[axis].cell(code, &self.cells.axes[axis], &turns[axis]));
            let across: Vec<Expr> = across.collect();
            let line = code.bind("line", table.start_of(&across));
            let is_first_part = code.bind("is_first_part", turns[0].equals(0));
            let first = &line + is_first_part.clone().choose(from.clone(), 0.into());
            let last = &line + is_first_part.choose(to.min(&ring), &to - &ring);
            advance(code, &turns, &counts);

            let is_sifted = code.bind("is_sifted", run.below(&sifted));
            let rest = self.is_wide.clone().choose(0.into(), table.everywhere());
            let start = code.bind(
                "start",
                sorted.start_of(is_sifted.clone().choose(first, rest)),
            );
            let end = code.bind(
                "end",
                sorted.start_of(is_sifted.clone().choose(last, table.nowhere())),
            );
            let mark_bits = code.bind(
                "mark_bits",
                is_sifted.clone().choose(MARK_BITS.into(), 0.into()),
            );
            let radius_squared =
                is_sifted.choose(self.radius_squared.clone(), LONGEST_REACH.into());
            let run = Run {
                slots: [start, end],
                mark: code.bind("mark", mark_of(&across) & &mark_bits),
                mark_bits,
                radius_squared: code.bind("radius_squared", radius_squared),
            };
            visit(code, &run);
        });
    }

    /// A variable with a bit for each slot of the batch, from `first`, whose place may be near.
    fn sift(&self, code: &mut Code, run: &Run, first: &Expr) -> Expr {
        let mask = code.var("mask", 0.into());
        let count = code.bind("count", (&run.slots[1] - first).min(BATCH));
        let groups = (&count + (SKETCHES_AT_ONCE - 1)) >> SKETCHES_AT_ONCE.ilog2() as i32;
        code.repeat("group", [0.into(), groups], |code, group| {
            let lowest = code.bind("lowest", group * SKETCHES_AT_ONCE);
            let bits = (0..SKETCHES_AT_ONCE)
                .map(|bit| self.if_close(code, run, first + &lowest + bit, 1 << bit));
            let bits = bits
                .reduce(|bits, bit| bits | bit)
                .expect("a group has sketches");
            code.assign(&mask, &mask | (bits << lowest));
        });
        let past_the_end = Expr::from(-2) << (count - 1);
        code.assign(&mask, &mask & past_the_end.unary(Op::Complement));
        mask
    }

    /// `bit` if the slot's place may be near, and otherwise zero.
    fn if_close(&self, code: &mut Code, run: &Run, slot: Expr, bit: i32) -> Expr {
        let sketch = code.bind("sketch", integer_in(self.grid.sketches, slot));
        let squares = self.own.iter().enumerate().map(|(axis, own)| {
            // In the top bits, the difference wraps as the sketch does.
            let gap = ((&sketch << (axis as i32 * SKETCH_BITS)) - own).into_floats();
            let gap = code.bind(
                "gap",
                self.units.iter().fold(gap, |gap, units| gap * &units[axis]),
            );
            &gap * &gap
        });
        let distance_squared = squares
            .reduce(|sum, square| sum + square)
            .expect("a place has coordinates");
        let is_close = code.bind("is_close", distance_squared.below(&run.radius_squared));
        let in_line = (sketch & &run.mark_bits)
            .equals(&run.mark)
            .choose(bit.into(), 0.into());
        is_close.choose(in_line, 0.into())
    }
}

/// Counts on as an odometer does, the first wheel fastest.
fn advance(code: &mut Code, turns: &[Expr], counts: &[Expr]) {
    let mut carry = Expr::integer(1);
    for (turn, count) in turns.iter().zip(counts) {
        let next = code.bind("next", turn + carry);
        let is_round = code.bind("is_round", next.at_least(count));
        code.assign(turn, is_round.clone().choose(0.into(), next));
        carry = is_round.choose(1.into(), 0.into());
    }
}
