//! Groups a procedure's steps into phases: runs of work over one collection that no row's order can affect.

use std::collections::BTreeSet;

use crate::ir::{Access, CollectionId, ColumnId, Program, Step, each_leaf};

/// Work for the rows of one collection, or for the singletons. Whatever reads across rows reads an earlier phase's work.
#[derive(Default)]
pub struct Phase<'p> {
    pub collection: Option<CollectionId>,
    pub steps: Vec<&'p Step>,
    /// Columns to record after the steps.
    pub recorded: Vec<ColumnId>,
    pub access: Access,
}

#[expect(clippy::large_enum_variant, reason = "nearly every node is a phase")]
pub enum Node<'p> {
    Phase(Phase<'p>),
    If(ColumnId, Vec<Node<'p>>, Vec<Node<'p>>),
    For {
        counter: ColumnId,
        end: ColumnId,
        turns: Option<usize>,
        body: Vec<Node<'p>>,
    },
}

impl Phase<'_> {
    pub fn needed(&self) -> BTreeSet<ColumnId> {
        let unwritten = self
            .recorded
            .iter()
            .filter(|column| !self.access.writes.contains(column));
        self.access
            .needed()
            .into_iter()
            .chain(unwritten.copied())
            .collect()
    }

    pub fn named(&self) -> BTreeSet<ColumnId> {
        self.access
            .named
            .iter()
            .chain(&self.recorded)
            .copied()
            .collect()
    }

    /// Whether later work would race with this phase if it joined it.
    fn races_with(&self, later: &Access) -> bool {
        let crosses = |a: &Access, b: &Access| {
            !a.changes().is_disjoint(&b.facts.loads) || !a.stores.is_disjoint(&b.named)
        };
        self.collection.is_some() && (crosses(&self.access, later) || crosses(later, &self.access))
    }

    /// Whether later work must stay after this phase.
    fn precedes(&self, later: &Access) -> bool {
        let affects = |a: &Access, b: &Access| {
            let changes = a.changes();
            !changes.is_disjoint(&b.named) || !changes.is_disjoint(&b.facts.loads)
        };
        affects(&self.access, later) || affects(later, &self.access)
    }
}

/// Whether each row can take all its steps alone, working out the singletons for itself.
pub fn rows_are_independent(steps: &[Step]) -> bool {
    let access = Access::of(steps);
    let mut reduces = false;
    each_leaf(steps, &mut |step, collection| {
        reduces |= collection.is_none()
            && !Access::of(std::slice::from_ref(step))
                .facts
                .loads
                .is_empty();
    });
    !reduces && access.changes().is_disjoint(&access.facts.loads)
}

/// With `keeps_loops_short`, each turn of a `for` is dispatched, and no two steps that loop share a phase.
pub fn schedule<'p>(steps: &'p [Step], keeps_loops_short: bool) -> Vec<Node<'p>> {
    let mut nodes = Vec::new();
    for step in steps {
        let access = Access::of(std::slice::from_ref(step));
        let mut collections = BTreeSet::new();
        each_leaf(std::slice::from_ref(step), &mut |_, collection| {
            _ = collections.insert(collection)
        });
        let collection = collections.pop_first().flatten();
        let is_one_phase = collections.is_empty()
            && (collection.is_none() || access.changes().is_disjoint(&access.facts.loads))
            && !(keeps_loops_short && access.facts.loops);
        match step {
            Step::If(condition, then, otherwise) if !is_one_phase => {
                nodes.push(Node::If(
                    *condition,
                    schedule(then, keeps_loops_short),
                    schedule(otherwise, keeps_loops_short),
                ));
            }
            Step::For {
                counter,
                end,
                turns,
                body,
            } if !is_one_phase => {
                nodes.push(Node::For {
                    counter: *counter,
                    end: *end,
                    turns: *turns,
                    body: schedule(body, keeps_loops_short),
                });
            }
            _ => {
                if keeps_loops_short && access.facts.loops {
                    nodes.push(Node::Phase(Phase {
                        collection,
                        steps: vec![step],
                        access,
                        ..Phase::default()
                    }));
                    continue;
                }
                let phase = earliest_phase(&mut nodes, collection, &access);
                phase.steps.push(step);
                phase.access.add(step);
            }
        }
    }
    nodes
}

/// Adds the recording of these columns after the last work on each.
pub fn add_recording(nodes: &mut Vec<Node>, program: &Program, recorded: &[ColumnId]) {
    let collections: BTreeSet<_> = recorded
        .iter()
        .map(|column| program.columns[*column].collection)
        .collect();
    for collection in collections {
        let mut access = Access::default();
        access.named.extend(
            recorded
                .iter()
                .filter(|column| program.columns[**column].collection == collection),
        );
        earliest_phase(nodes, collection, &access)
            .recorded
            .extend(access.named.iter());
    }
}

/// The first phase that the work may join, or a new one. Each phase is a pipeline to compile, so fewer are better.
fn earliest_phase<'n, 'p>(
    nodes: &'n mut Vec<Node<'p>>,
    collection: Option<CollectionId>,
    work: &Access,
) -> &'n mut Phase<'p> {
    let mut found = None;
    for (index, node) in nodes.iter().enumerate().rev() {
        let Node::Phase(phase) = node else { break };
        if phase.collection == collection && !phase.races_with(work) {
            found = Some(index);
        }
        if phase.precedes(work) {
            break;
        }
    }
    let index = found.unwrap_or_else(|| {
        nodes.push(Node::Phase(Phase {
            collection,
            ..Phase::default()
        }));
        nodes.len() - 1
    });
    match &mut nodes[index] {
        Node::Phase(phase) => phase,
        _ => unreachable!("only the index of a phase is kept"),
    }
}

/// The columns whose values pass from one phase to another.
pub fn carried(nodes: &[Node], columns: &mut BTreeSet<ColumnId>) {
    for node in nodes {
        match node {
            Node::Phase(phase) => columns.extend(phase.needed()),
            Node::If(condition, then, otherwise) => {
                columns.insert(*condition);
                [then, otherwise]
                    .into_iter()
                    .for_each(|nodes| carried(nodes, columns));
            }
            Node::For {
                counter, end, body, ..
            } => {
                columns.extend([counter, end]);
                carried(body, columns);
            }
        }
    }
}
