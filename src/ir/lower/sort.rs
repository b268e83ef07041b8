//! Sorts a collection's rows by a whole number, in time proportional to the rows and the keys.
//!
//! It is a stable radix sort of one digit or two. The rows are cut into about √n chunks. One invocation takes each chunk
//! in order, with tallies of its own, so there is no atomic and no barrier, every loop is about √n long however the keys
//! fall, and the order never depends on timing.

use super::Procedure;
use crate::ir::rows::current_row;
use crate::ir::{Code, CollectionId, ColumnId, Expr, Type};

/// One digit serves if that takes no more tallies than this, or than there are rows.
const FEW_TALLIES: usize = 1 << 15;

/// Rows in slots, by rising key and then by rising number.
#[derive(Clone)]
pub struct Sorted {
    /// The row in each slot.
    pub order: ColumnId,
    starts: ColumnId,
    /// The row of `starts` that stands for the key 0.
    origin: usize,
}

impl Sorted {
    pub fn row_in(&self, slot: impl Into<Expr>) -> Expr {
        integer_in(self.order, slot)
    }

    /// The first slot that holds this key or a greater one. The key may be one past the last.
    pub fn start_of(&self, key: impl Into<Expr>) -> Expr {
        match self.origin {
            0 => integer_in(self.starts, key),
            origin => integer_in(self.starts, key.into() + Expr::integer(origin)),
        }
    }
}

pub fn integer_in(column: ColumnId, row: impl Into<Expr>) -> Expr {
    Expr::load(column, Type::Integer, row.into())
}

/// Adds the steps that sort by `keys`, a column of integers from 0 up to `key_count`.
pub fn sort(procedure: &mut Procedure, keys: ColumnId, key_count: usize) -> Sorted {
    let rows = procedure.rows(procedure.program.columns[keys].collection);
    let chunk_count = rows.isqrt().div_ceil(2);
    let has_one_digit = chunk_count * key_count <= rows.max(FEW_TALLIES);
    let radix = if has_one_digit {
        key_count + 1
    } else {
        (key_count.isqrt() + 1).next_power_of_two()
    };
    let sorter = Sorter::new(procedure, rows, chunk_count, radix);
    let slots = procedure.collection("slots", rows);
    let order = procedure.column("order", Type::Integer, slots);
    if !has_one_digit {
        return sorter.by_two_digits(procedure, keys, key_count, order);
    }
    // Each digit's last tally is left at its end, which is the start of the next.
    sorter.pass(procedure, keys, &|key| key + 1, &|code, from, to, _| {
        code.assign(&integer_in(order, to), from.clone())
    });
    Sorted {
        order,
        starts: sorter.tallies,
        origin: sorter.last_chunk,
    }
}

struct Sorter {
    rows: usize,
    chunk_length: usize,
    radix: usize,
    chunks: CollectionId,
    digits: CollectionId,
    /// For each chunk and digit: how many rows have it, and later the next slot for one.
    tallies: ColumnId,
    /// Where the last chunk's tallies start.
    last_chunk: usize,
    totals: ColumnId,
}

/// Moves a row, given where it stands, where it goes, and its key.
type Mover<'a> = dyn Fn(&mut Code, &Expr, &Expr, &Expr) + 'a;

impl Sorter {
    fn new(procedure: &mut Procedure, rows: usize, chunk_count: usize, radix: usize) -> Self {
        let digits = procedure.collection("digits", radix);
        let tallies = procedure.collection("tallies", chunk_count * radix);
        Self {
            rows,
            chunk_length: rows.div_ceil(chunk_count),
            radix,
            chunks: procedure.collection("chunks", chunk_count),
            digits,
            tallies: procedure.column("tally", Type::Integer, tallies),
            last_chunk: (chunk_count - 1) * radix,
            totals: procedure.column("total", Type::Integer, digits),
        }
    }

    fn by_two_digits(
        &self,
        procedure: &mut Procedure,
        keys: ColumnId,
        key_count: usize,
        order: ColumnId,
    ) -> Sorted {
        // Apart from the order, which is read far more often, so that more of that stays in a cache.
        let sorted = procedure.collection("sorted", self.rows);
        let halfway = procedure.collection("halfway", self.rows);
        let [halfway_keys, halfway_rows] =
            ["key", "row"].map(|name| procedure.column(name, Type::Integer, halfway));
        let sorted_keys = procedure.column("sorted_key", Type::Integer, sorted);

        let low_digit = |key: &Expr| key & Expr::integer(self.radix - 1);
        self.pass(procedure, keys, &low_digit, &|code, from, to, key| {
            code.assign(&integer_in(halfway_keys, to), key.clone());
            code.assign(&integer_in(halfway_rows, to), from.clone());
        });
        self.pass(
            procedure,
            halfway_keys,
            &|key| self.high_digit(key),
            &|code, from, to, key| {
                code.assign(&integer_in(sorted_keys, to), key.clone());
                code.assign(&integer_in(order, to), integer_in(halfway_rows, from));
            },
        );

        let buckets = procedure.collection("buckets", key_count + 1);
        let starts = procedure.computed("start", buckets, |code| {
            self.bisect(code, sorted_keys, &current_row(buckets))
        });
        Sorted {
            order,
            starts,
            origin: 0,
        }
    }

    fn high_digit(&self, key: &Expr) -> Expr {
        key >> Expr::integer(self.radix.ilog2() as usize)
    }

    /// The first slot whose key is not below `key`, which lies among those of its high digit.
    fn bisect(&self, code: &mut Code, sorted_keys: ColumnId, key: &Expr) -> Expr {
        let digit = code.bind("digit", self.high_digit(key));
        let high = code.var(
            "high",
            integer_in(self.tallies, &digit + Expr::integer(self.last_chunk)),
        );
        let low = code.var("low", &high - integer_in(self.totals, digit));
        let halvings = high
            .above(&low)
            .choose(Expr::integer(self.rows.ilog2() as usize + 1), 0.into());
        code.repeat("halving", [0.into(), halvings], |code, _| {
            let middle = code.bind("middle", (&low + &high) >> 1);
            let is_before = code.bind("is_before", integer_in(sorted_keys, &middle).below(key));
            code.assign(&low, is_before.clone().choose(&middle + 1, low.clone()));
            code.assign(&high, is_before.choose(high.clone(), middle));
            code.break_if(low.at_least(&high));
        });
        low
    }

    /// Counts each digit in each chunk, adds the counts up, and moves each row to its slot.
    fn pass(
        &self,
        procedure: &mut Procedure,
        keys: ColumnId,
        digit: &dyn Fn(&Expr) -> Expr,
        mover: &Mover,
    ) {
        let chunk = current_row(self.chunks);
        let all_digits = || [0.into(), Expr::integer(self.radix)];
        let own_rows = || {
            let first = &chunk * Expr::integer(self.chunk_length);
            [
                first.clone(),
                (first + Expr::integer(self.chunk_length)).min(Expr::integer(self.rows)),
            ]
        };

        procedure.step(self.chunks, |code| {
            code.repeat("digit", all_digits(), |code, digit| {
                code.assign(&self.tally(&chunk, &digit), 0.into())
            });
            code.repeat("row", own_rows(), |code, row| {
                let digit = code.bind("digit", digit(&integer_in(keys, row)));
                code.assign(&self.tally(&chunk, &digit), self.tally(&chunk, &digit) + 1);
            });
        });

        let total = procedure.program.state(self.totals);
        let chunk_count = Expr::integer(procedure.rows(Some(self.chunks)));
        procedure.step(self.digits, |code| {
            code.assign(&total, 0.into());
            code.repeat("chunk", [0.into(), chunk_count], |code, chunk| {
                let tally = self.tally(&chunk, &current_row(self.digits));
                let count = code.bind("count", tally.clone());
                code.assign(&tally, total.clone());
                code.assign(&total, &total + count);
            });
        });

        procedure.step(self.chunks, |code| {
            let earlier = code.var("earlier", 0.into());
            code.repeat("digit", all_digits(), |code, digit| {
                code.assign(
                    &self.tally(&chunk, &digit),
                    self.tally(&chunk, &digit) + &earlier,
                );
                code.assign(&earlier, &earlier + integer_in(self.totals, digit));
            });
            code.repeat("row", own_rows(), |code, row| {
                let key = code.bind("key", integer_in(keys, &row));
                let tally = self.tally(&chunk, &digit(&key));
                let slot = code.bind("slot", tally.clone());
                code.assign(&tally, &slot + 1);
                mover(code, &row, &slot, &key);
            });
        });
    }

    fn tally(&self, chunk: &Expr, digit: &Expr) -> Expr {
        integer_in(self.tallies, chunk * Expr::integer(self.radix) + digit)
    }
}
