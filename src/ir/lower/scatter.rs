//! A scatter to a sort of its rows by the row that each names, and a fold of each run of them.

use super::Procedure;
use super::fold::{Fold, Folded};
use super::reuse::Reuse;
use super::sort::{Sorted, integer_in, sort};
use crate::ir::rows::current_row;
use crate::ir::{
    Code, CollectionId, ColumnId, Expr, ExprKind, Facts, Locals, Op, Reduction, Scatter, Step, Stmt,
};

/// Up to this many pairs of a source and a target, looking at them all is quicker than compiling a sort.
const MOST_PAIRS_UNSORTED: usize = 2048;
/// A run of more than 2^this slots is folded a tile of that many at a time, and then by its tiles.
const TILE_BITS: i32 = 10;
const TILE: i32 = 1 << TILE_BITS;
/// With no more rows than this, no run is long enough to need that.
const MOST_ROWS_UNTILED: usize = 8192;

/// Which row each source names.
#[derive(Clone)]
pub struct Naming {
    /// One past the last target, for a row that names none.
    keys: ColumnId,
    sorted: Option<Sorted>,
}

pub fn into_folds(procedure: &mut Procedure, reuse: &mut Reuse<Naming>, step: Step) {
    let Step::Scatter(scatter) = step else {
        return procedure.steps.push(step);
    };
    let source = scatter.source;
    let target = procedure.program.columns[scatter.result]
        .collection
        .expect("a scatter fills a column");
    let [sources, targets] = [source, target].map(|collection| procedure.rows(Some(collection)));

    let values = vec![key(&scatter, targets), Expr::integer(targets)];
    let naming = reuse.shared(procedure, source, values, |procedure, mut values| {
        let keys = procedure.stored("named", values.swap_remove(0), source);
        let is_large = sources * targets > MOST_PAIRS_UNSORTED;
        Naming {
            keys,
            sorted: is_large.then(|| sort(procedure, keys, targets + 1)),
        }
    });
    require_in_range(procedure, &scatter);

    let terms = Terms::of(procedure, &scatter);
    let tiles = naming
        .sorted
        .as_ref()
        .filter(|_| sources > MOST_ROWS_UNTILED && scatter.reduction != Reduction::Count);
    let tiles = tiles.map(|sorted| terms.fold_tiles(procedure, naming.keys, sorted, targets));
    let result = procedure.program.state(scatter.result);
    procedure.step(target, |code| {
        let own = current_row(target);
        let folded = match &naming.sorted {
            Some(sorted) => terms.fold_run(code, sorted, tiles, &own),
            None => terms.fold_all(code, naming.keys, sources, &own),
        };
        code.assign(&result, folded.result(scatter.reduction));
    });
}

/// The row that is named, or `nowhere`. An index out of range is no fault here, so that a sort can be made ahead.
fn key(scatter: &Scatter, nowhere: usize) -> Expr {
    let nowhere = Expr::integer(nowhere);
    let named = match &scatter.row.kind {
        ExprKind::Apply(Op::Bound, operands) => {
            let mut locals = Locals::default();
            let index = operands[0].renumbered(&mut locals);
            locals.sharing([index], |[index]| {
                index.below(0).choose(nowhere.clone(), index.min(&nowhere))
            })
        }
        _ => scatter.row.clone(),
    };
    scatter.where_kept(named, nowhere)
}

fn require_in_range(procedure: &mut Procedure, scatter: &Scatter) {
    if Facts::of(&scatter.row).can_fault {
        let mut locals = Locals::default();
        let row = scatter
            .where_kept(scatter.row.clone(), 0.into())
            .renumbered(&mut locals);
        let check = Stmt::Let(locals.named("in_range".into(), row.ty.clone()), row);
        procedure
            .steps
            .push(Step::Snapshot(Some(scatter.source), vec![check]));
    }
}

/// What is reduced.
struct Terms {
    reduction: Reduction,
    /// A column of the sources, unless the rows are only counted.
    column: Option<ColumnId>,
    zero: Expr,
    source: CollectionId,
}

impl Terms {
    fn of(procedure: &mut Procedure, scatter: &Scatter) -> Self {
        let Scatter {
            reduction, source, ..
        } = *scatter;
        let zero = Expr::zero(&scatter.value.ty);
        let column = (reduction != Reduction::Count).then(|| {
            let value = match scatter.value.is_atom() {
                true => scatter.value.clone(),
                false => scatter.where_kept(scatter.value.clone(), zero.clone()),
            };
            procedure.in_column("term", value, source)
        });
        Self {
            reduction,
            column,
            zero,
            source,
        }
    }

    fn begin(&self, code: &mut Code) -> Fold {
        Fold::declare(code, self.reduction, &self.zero.ty)
    }

    fn of_row(&self, row: Expr) -> Expr {
        self.column.map_or(self.zero.clone(), |column| {
            Expr::load(column, self.zero.ty.clone(), row)
        })
    }

    fn fold_all(&self, code: &mut Code, keys: ColumnId, sources: usize, target: &Expr) -> Folded {
        let fold = self.begin(code);
        code.repeat("row", [0.into(), Expr::integer(sources)], |code, row| {
            code.when(integer_in(keys, &row).equals(target), |code| {
                fold.add(code, self.of_row(row))
            });
        });
        fold.folded()
    }

    fn add_slots(&self, code: &mut Code, fold: &Fold, sorted: &Sorted, slots: [Expr; 2]) {
        code.repeat("slot", slots, |code, slot| {
            fold.add(code, self.of_row(sorted.row_in(slot)))
        });
    }

    fn fold_run(
        &self,
        code: &mut Code,
        sorted: &Sorted,
        tiles: Option<ColumnId>,
        target: &Expr,
    ) -> Folded {
        let [start, end] = run_of(code, sorted, target);
        let count = &end - &start;
        if self.reduction == Reduction::Count {
            return Folded {
                total: self.zero.clone(),
                count,
            };
        }
        let fold = self.begin(code);
        let Some(tiles) = tiles else {
            self.add_slots(code, &fold, sorted, [start, end]);
            return fold.folded();
        };
        let is_long = code.bind("is_long", count.above(TILE));
        self.add_slots(
            code,
            &fold,
            sorted,
            [
                start.clone(),
                is_long.clone().choose(start.clone(), end.clone()),
            ],
        );
        let [first, last] = [start, end].map(|slot| (slot + (TILE - 1)) >> TILE_BITS);
        code.repeat(
            "tile",
            [first, is_long.choose(last, 0.into())],
            |code, tile| fold.add(code, Expr::load(tiles, self.zero.ty.clone(), tile)),
        );
        Folded {
            count,
            ..fold.folded()
        }
    }

    /// Each tile folds its part of the run that holds its first slot, if that run is long. The first tile to start in a
    /// run takes the slots before it too.
    fn fold_tiles(
        &self,
        procedure: &mut Procedure,
        keys: ColumnId,
        sorted: &Sorted,
        targets: usize,
    ) -> ColumnId {
        let count = procedure.rows(Some(self.source)).div_ceil(TILE as usize);
        let tiles = procedure.collection("tiles", count);
        procedure.computed("partial", tiles, |code| {
            let first = code.bind("first", current_row(tiles) << TILE_BITS);
            let key = code.bind("key", integer_in(keys, sorted.row_in(&first)));
            let [start, end] = run_of(code, sorted, &key);
            let is_wanted = (&end - &start)
                .above(TILE)
                .and(key.below(Expr::integer(targets)));
            let from = (&first - &start).below(TILE).choose(start, first.clone());
            let to = is_wanted.choose(end.min(first + TILE), 0.into());
            let fold = self.begin(code);
            self.add_slots(code, &fold, sorted, [from, to]);
            fold.folded().total
        })
    }
}

/// The slots of the rows that have this key.
fn run_of(code: &mut Code, sorted: &Sorted, key: &Expr) -> [Expr; 2] {
    [
        code.bind("start", sorted.start_of(key)),
        code.bind("end", sorted.start_of(key + 1)),
    ]
}
