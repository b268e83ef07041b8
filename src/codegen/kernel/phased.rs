//! The form that dispatches each phase.
//!
//! The host never learns which way an `if` or a `for` goes. The procedure is cut into straight blocks, the state's first
//! word names the block that is due, and the host dispatches them all in order: a phase whose block is not due does
//! nothing. A loop that needs more turns than were dispatched goes on in the next round.

use std::collections::BTreeSet;

use super::memory::Buffer;
use super::{Ending, Kernel, Procedure, WORKGROUP_SIZE, dispatch};
use crate::codegen::schedule::{Node, Phase};
use crate::ir::ColumnId;
use crate::plan::Dispatch;

/// How many turns of a loop are dispatched in a round, if its length is not known.
const GUESSED_TURNS: usize = 8;
const LONGEST_ROUND: usize = 1024;

#[derive(Clone, Copy, Default)]
enum Exit {
    Goto(usize),
    Branch {
        condition: ColumnId,
        then: usize,
        otherwise: usize,
    },
    Loop {
        counter: ColumnId,
        end: ColumnId,
        advances: bool,
        body: usize,
        after: usize,
    },
    #[default]
    EndOfStep,
}

#[derive(Default)]
struct Block<'p> {
    phases: Vec<Phase<'p>>,
    exit: Exit,
}

/// Adds the nodes to the last block and to new ones, and gives the order in which to dispatch those new blocks.
fn cut<'p>(nodes: Vec<Node<'p>>, blocks: &mut Vec<Block<'p>>) -> Vec<usize> {
    let mut order = Vec::new();
    let branch = |nodes, blocks: &mut Vec<Block<'p>>| {
        blocks.push(Block::default());
        let mut order = vec![blocks.len() - 1];
        order.extend(cut(nodes, blocks));
        (order, blocks.len() - 1)
    };
    for node in nodes {
        let current = blocks.len() - 1;
        match node {
            Node::Phase(phase) => {
                blocks[current].phases.push(phase);
                continue;
            }
            Node::If(condition, then, otherwise) => {
                let then = branch(then, blocks);
                let otherwise = (!otherwise.is_empty()).then(|| branch(otherwise, blocks));
                blocks[current].exit = Exit::Branch {
                    condition,
                    then: then.0[0],
                    otherwise: otherwise.as_ref().map_or(blocks.len(), |(own, _)| own[0]),
                };
                for (own, last) in [then].into_iter().chain(otherwise) {
                    blocks[last].exit = Exit::Goto(blocks.len());
                    order.extend(own);
                }
            }
            Node::For {
                counter,
                end,
                turns,
                body,
            } => {
                let (own, last) = branch(body, blocks);
                let body = own[0];
                let after = blocks.len();
                blocks[current].exit = Exit::Loop {
                    counter,
                    end,
                    advances: false,
                    body,
                    after,
                };
                blocks[last].exit = Exit::Loop {
                    counter,
                    end,
                    advances: true,
                    body,
                    after,
                };
                order.extend(
                    own.repeat(
                        turns
                            .unwrap_or(GUESSED_TURNS)
                            .min(LONGEST_ROUND / own.len())
                            .max(1),
                    ),
                );
            }
        }
        order.push(blocks.len());
        blocks.push(Block::default());
    }
    order
}

impl Kernel<'_> {
    pub(super) fn phased(&mut self, procedure: Procedure) -> Vec<Dispatch> {
        let mut blocks = vec![Block::default()];
        let order = cut(procedure.nodes, &mut blocks);
        let is_straight = blocks.len() == 1;
        let mut dispatches = Vec::new();
        for (number, mut block) in blocks.into_iter().enumerate() {
            // Only a single invocation can safely say what comes next.
            if procedure.counts
                && block
                    .phases
                    .last()
                    .is_none_or(|last| last.collection.is_some())
            {
                block.phases.push(Phase::default());
            }
            let own = block.phases.iter().enumerate().map(|(index, phase)| {
                let name = self
                    .writer
                    .global_name(&format!("{}_{number}_{index}", procedure.entry.name()));
                let exit =
                    (procedure.counts && index + 1 == block.phases.len()).then_some(block.exit);
                self.phase(&name, phase, (!is_straight).then_some(number), exit);
                dispatch(&name, self.extents.rows(phase.collection))
            });
            dispatches.push(own.collect::<Vec<_>>());
        }
        [0].into_iter()
            .chain(order)
            .flat_map(|block| dispatches[block].clone())
            .collect()
    }

    fn phase(&mut self, name: &str, phase: &Phase, block: Option<usize>, exit: Option<Exit>) {
        let decides: BTreeSet<ColumnId> = match exit {
            Some(Exit::Branch { condition, .. }) => [condition].into(),
            Some(Exit::Loop { counter, end, .. }) => [counter, end].into(),
            _ => BTreeSet::new(),
        };
        let can_fault = phase.access.facts.can_fault;
        let records = !phase.recorded.is_empty();
        let workgroup_size = if phase.collection.is_some() {
            WORKGROUP_SIZE
        } else {
            1
        };
        self.entry(name, workgroup_size, |kernel| {
            // Before any lane has returned, lavapipe reads a word that all lanes share only once.
            if records || can_fault || block.is_some() {
                kernel.writer.line("let trait_step = status.steps;");
            }
            if block.is_some() {
                kernel
                    .writer
                    .line(format!("let trait_due = {};", kernel.medium.read("0")));
            }
            kernel.declare(kernel.among(phase.named().union(&decides), None));
            kernel.fetch(
                &kernel.among(phase.needed().union(&decides), None),
                Buffer::State,
            );

            let past_end = phase
                .collection
                .map(|collection| format!("trait_row >= {}", kernel.rows(collection)));
            let not_due =
                block.map(|block| format!("trait_due != {block}u || trait_step >= control.steps"));
            for condition in past_end.into_iter().chain(not_due) {
                kernel
                    .writer
                    .line(format!("if ({condition}) {{ return; }}"));
            }
            if let Some(order) = kernel.tour_for(phase) {
                let row_at = &kernel.writer.tables.loaders[&order];
                kernel
                    .writer
                    .line(format!("trait_row = {row_at}(trait_row);"));
            }
            if records {
                kernel
                    .writer
                    .line("let trait_since = control.since + trait_step;");
                kernel
                    .writer
                    .line("let trait_records = (trait_since + 1u) % control.every == 0u;");
                kernel
                    .writer
                    .line("let trait_frame = trait_since / control.every * control.frame_words;");
            }
            if phase.collection.is_some() {
                kernel.row_work(phase);
            } else {
                kernel.work(phase);
                kernel.store(&kernel.among(&phase.access.writes, None), Buffer::State);
            }
            exit.into_iter().for_each(|exit| kernel.exit(exit));
            Ending {
                step: "trait_step".into(),
                loops: phase.access.facts.loops || kernel.transfers_loop(),
                can_fault,
            }
        });
    }

    /// The column that lists the phase's rows in their best order, if it searches a grid of them.
    fn tour_for(&self, phase: &Phase) -> Option<ColumnId> {
        let mut tours = phase
            .access
            .facts
            .loads
            .iter()
            .filter_map(|column| self.program.tours.get(column));
        tours
            .find(|tour| Some(tour.collection) == phase.collection)
            .map(|tour| tour.order)
    }

    fn exit(&mut self, exit: Exit) {
        let next = match exit {
            Exit::Goto(block) => format!("{block}u"),
            Exit::Branch {
                condition,
                then,
                otherwise,
            } => {
                format!(
                    "select({otherwise}u, {then}u, {})",
                    self.writer.state(condition)
                )
            }
            Exit::Loop {
                counter,
                end,
                advances,
                body,
                after,
            } => {
                if advances {
                    self.writer
                        .line(format!("{}++;", self.writer.state(counter)));
                    self.store(&[counter], Buffer::State);
                }
                format!(
                    "select({after}u, {body}u, {} < {})",
                    self.writer.state(counter),
                    self.writer.state(end)
                )
            }
            Exit::EndOfStep => {
                self.writer.line("status.steps++;");
                "0u".into()
            }
        };
        self.writer.line(self.medium.write("0", &next));
    }
}
