//! Estimates of how much work a step is.

use crate::ir::{Access, CollectionId, Extents, Program, Shape, Step, each_leaf};

/// What a loop of unknown length is taken to have, by a fair guess and by a cautious one.
const USUAL_TURNS: f64 = 16.0;
const MANY_TURNS: f64 = 1024.0;

/// About how many operations the steps take.
pub fn usual(steps: &[Step], program: &Program, extents: &Extents) -> f64 {
    let mut cost = 1.0;
    each_leaf(steps, &mut |step, collection| {
        let facts = Access::of(std::slice::from_ref(step)).facts;
        let turns = if facts.loops && facts.loads.is_empty() {
            USUAL_TURNS
        } else {
            1.0
        };
        cost += rows_read(step, collection, program, extents) as f64 * facts.size as f64 * turns;
    });
    cost
}

/// A count of operations that the steps seldom exceed.
pub fn cautious(steps: &[Step], program: &Program, extents: &Extents) -> f64 {
    let of = |steps: &[Step]| cautious(steps, program, extents);
    let of_one = |step: &Step| match step {
        Step::Rows(collection, _) => {
            let facts = Access::of(std::slice::from_ref(step)).facts;
            let turns = if facts.loops { MANY_TURNS } else { 1.0 };
            rows_read(step, *collection, program, extents) as f64 * facts.size as f64 * turns
        }
        Step::If(_, then, otherwise) => of(then) + of(otherwise),
        Step::For {
            turns: Some(turns),
            body,
            ..
        } => (*turns).max(1) as f64 * of(body),
        Step::For { turns: None, .. } => f64::INFINITY,
        Step::Snapshot(..) | Step::Scatter(_) => unreachable!("the program has been lowered"),
    };
    1.0 + steps.iter().map(of_one).sum::<f64>()
}

/// How many rows a step of this work reads: each row of the collection, times each row that it scans.
fn rows_read(
    step: &Step,
    collection: Option<CollectionId>,
    program: &Program,
    extents: &Extents,
) -> usize {
    let facts = Access::of(std::slice::from_ref(step)).facts;
    let scanned = facts
        .loads
        .iter()
        .filter(|_| facts.loops)
        .map(|column| extents.rows(program.columns[*column].collection));
    let is_stretches =
        collection.is_some_and(|id| matches!(program.collections[id].shape, Shape::Stretches(_)));
    scanned.max().unwrap_or(1).saturating_mul(if is_stretches {
        1
    } else {
        extents.rows(collection)
    })
}

/// The most rows that any one statement reads.
pub fn visits(steps: &[Step], program: &Program, extents: &Extents) -> usize {
    let mut most = 0;
    each_leaf(steps, &mut |step, collection| {
        // A row's own work is worth more than a glance at another row.
        most = most
            .max(rows_read(step, collection, program, extents))
            .max(4 * extents.rows(collection));
    });
    most
}
