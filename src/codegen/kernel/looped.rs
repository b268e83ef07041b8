//! The two forms that loop over the steps inside one dispatch.

use std::collections::BTreeSet;

use super::memory::Buffer;
use super::{Ending, Kernel, Procedure, WORKGROUP_SIZE, dispatch};
use crate::codegen::schedule::{Node, Phase};
use crate::ir::{Access, CollectionId, ColumnId, each_leaf};
use crate::plan::Dispatch;

/// A short step spends most of its time waiting for its own last result, and other rows can fill those gaps: three
/// abreast take little more than half the time on lavapipe. It pays only where rows are plenty.
const ROWS_ABREAST: usize = 3;
const FEWEST_ROWS_ABREAST: usize = 16_384;
const LONGEST_STEP_ABREAST: u64 = 400;
/// A loop's turn costs a software adapter as much as a very short step, so a turn takes several of those.
const STEPS_IN_A_TURN: usize = 4;
const LONGEST_STEP_REPEATED: u64 = 100;

/// The variable that holds each column, for each of the rows that an invocation takes.
type Lanes = Vec<Vec<(ColumnId, String)>>;

impl Kernel<'_> {
    /// Each invocation takes a row of each collection through all the steps, and keeps its own copy of the singletons.
    pub(super) fn independent(&mut self, procedure: &Procedure) -> Dispatch {
        let access = Access::of(procedure.steps);
        let recorded = procedure.recorded;
        let named: BTreeSet<ColumnId> = access.named.iter().chain(recorded).copied().collect();
        let needed: BTreeSet<ColumnId> = access.needed().iter().chain(recorded).copied().collect();
        let mut collections: BTreeSet<CollectionId> = named
            .iter()
            .filter_map(|column| self.program.columns[*column].collection)
            .collect();
        each_leaf(procedure.steps, &mut |_, collection| {
            collections.extend(collection)
        });
        let rows = collections
            .iter()
            .map(|collection| self.extents.rows(Some(*collection)))
            .max()
            .unwrap_or(1);
        // A lane past the last row steps on zeros, which is harmless only if it can neither fault nor loop.
        let is_short = !access.facts.can_fault
            && !access.facts.loops
            && access.facts.size <= LONGEST_STEP_ABREAST;
        let abreast = if procedure.repeats && is_short && rows >= FEWEST_ROWS_ABREAST {
            ROWS_ABREAST
        } else {
            1
        };
        let own_row = |kernel: &Self, collection: CollectionId| {
            format!("trait_row < {}", kernel.rows(collection))
        };
        let may_step = |kernel: &Self, collection: CollectionId| {
            (collections.len() > 1).then(|| own_row(kernel, collection))
        };
        let may_reach = |kernel: &Self, collection: CollectionId| {
            (collections.len() > 1 || abreast > 1).then(|| own_row(kernel, collection))
        };
        // The first row's copy of the singletons is the one that is kept.
        let each_part = |kernel: &mut Self, columns: &BTreeSet<ColumnId>, buffer: Buffer| {
            for collection in collections.iter().copied().map(Some).chain([None]) {
                let own = kernel.among(columns, collection);
                let condition = collection.map_or(Some("trait_row == 0".into()), |collection| {
                    may_reach(kernel, collection)
                });
                kernel.when(condition.filter(|_| !own.is_empty()), |kernel| {
                    kernel.store(&own, buffer)
                });
            }
        };
        self.entry(procedure.entry.name(), WORKGROUP_SIZE, |kernel| {
            if abreast > 1 {
                kernel.writer.line(format!("trait_row *= {abreast};"));
                kernel.writer.line("let trait_first_row = trait_row;");
            }
            let lanes = kernel.lanes(&named, abreast);
            // Another invocation may already have stored the singletons' new values. Before any lane returns, one read
            // serves them all.
            kernel.each_lane(&lanes, |kernel| {
                kernel.fetch(&kernel.among(&needed, None), Buffer::Before)
            });
            let in_any: Vec<String> = collections
                .iter()
                .map(|collection| own_row(kernel, *collection))
                .collect();
            let in_any = if in_any.is_empty() {
                "trait_row == 0".into()
            } else {
                in_any.join(" || ")
            };
            kernel
                .writer
                .line(format!("if (!({in_any})) {{ return; }}"));
            kernel.each_lane(&lanes, |kernel| {
                for &collection in &collections {
                    kernel.when(may_reach(kernel, collection), |kernel| {
                        kernel.fetch(&kernel.among(&needed, Some(collection)), Buffer::State)
                    });
                }
            });
            let is_repeated =
                abreast > 1 && recorded.is_empty() && access.facts.size <= LONGEST_STEP_REPEATED;
            let ending = kernel.stepping(procedure, &access, is_repeated, |kernel| {
                kernel.each_lane(&lanes, |kernel| kernel.steps(procedure.steps, &may_step));
                if !recorded.is_empty() {
                    let recorded = recorded.iter().copied().collect();
                    kernel.block("if (trait_records)", |kernel| {
                        kernel.each_lane(&lanes, |kernel| {
                            each_part(kernel, &recorded, Buffer::Record)
                        })
                    });
                }
            });
            kernel.each_lane(&lanes, |kernel| {
                each_part(kernel, &access.writes, Buffer::State)
            });
            kernel.mark_done(procedure, "if (trait_row == 0) ");
            ending
        });
        dispatch(procedure.entry.name(), rows.div_ceil(abreast))
    }

    fn lanes(&mut self, columns: &BTreeSet<ColumnId>, count: usize) -> Lanes {
        let lane = |_| {
            self.declare(columns.iter().copied());
            columns
                .iter()
                .map(|column| (*column, self.writer.state(*column)))
                .collect()
        };
        (0..count).map(lane).collect()
    }

    /// Writes `fill` for each lane's row and variables. The first comes last, so that its row stays the current one.
    fn each_lane(&mut self, lanes: &Lanes, fill: impl Fn(&mut Self)) {
        for (offset, lane) in lanes.iter().enumerate().rev() {
            if lanes.len() > 1 {
                self.writer
                    .line(format!("trait_row = trait_first_row + {offset};"));
            }
            lane.iter()
                .for_each(|(column, variable)| self.writer.hold_state(*column, variable.clone()));
            fill(self);
        }
    }

    /// One invocation does everything, looping over the rows of each phase.
    pub(super) fn serial(&mut self, procedure: &Procedure) -> Dispatch {
        let access = Access::of(procedure.steps);
        self.entry(procedure.entry.name(), 1, |kernel| {
            let named: BTreeSet<ColumnId> = access
                .named
                .iter()
                .chain(procedure.recorded)
                .copied()
                .collect();
            let needed: BTreeSet<ColumnId> = access
                .needed()
                .iter()
                .chain(procedure.recorded)
                .copied()
                .collect();
            kernel.declare(kernel.among(&named, None));
            kernel.fetch(&kernel.among(&needed, None), Buffer::State);
            let ending = kernel.stepping(procedure, &access, false, |kernel| {
                kernel.nodes(&procedure.nodes)
            });
            let kept = access
                .writes
                .iter()
                .filter(|column| !kernel.program.columns[**column].scratch);
            kernel.store(&kernel.among(kept, None), Buffer::State);
            kernel.mark_done(procedure, "");
            Ending {
                loops: true,
                ..ending
            }
        });
        dispatch(procedure.entry.name(), 1)
    }

    fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Phase(phase) => match phase.collection {
                    Some(collection) => {
                        let rows = self.rows(collection);
                        self.block(
                            &format!("for (trait_row = 0; trait_row < {rows}; trait_row++)"),
                            |kernel| kernel.row_work(phase),
                        );
                    }
                    None => self.work(phase),
                },
                Node::If(condition, then, otherwise) => {
                    self.branch(
                        *condition,
                        |kernel| kernel.nodes(then),
                        |kernel| kernel.nodes(otherwise),
                    );
                }
                Node::For {
                    counter, end, body, ..
                } => self.repeat(*counter, *end, |kernel| kernel.nodes(body)),
            }
        }
    }

    /// Fetches one row, works on it and stores it. The singletons are already in their variables.
    pub(super) fn row_work(&mut self, phase: &Phase) {
        self.declare(self.among(&phase.named(), phase.collection));
        self.fetch(
            &self.among(&phase.needed(), phase.collection),
            Buffer::State,
        );
        self.work(phase);
        self.store(
            &self.among(&phase.access.writes, phase.collection),
            Buffer::State,
        );
    }

    pub(super) fn work(&mut self, phase: &Phase) {
        // A loop that lies whole inside a phase counts on the singleton's variable, which each row must find afresh.
        let counters: Vec<ColumnId> = self
            .among(&phase.access.writes, None)
            .into_iter()
            .filter(|_| phase.collection.is_some())
            .collect();
        let saved: Vec<(String, String)> = counters
            .iter()
            .map(|counter| (self.writer.state(*counter), self.writer.local_name("first")))
            .collect();
        saved
            .iter()
            .for_each(|(counter, first)| self.writer.line(format!("let {first} = {counter};")));
        self.steps(phase.steps.iter().copied(), &|_, _| None);
        saved
            .iter()
            .for_each(|(counter, first)| self.writer.line(format!("{counter} = {first};")));
        if !phase.recorded.is_empty() {
            self.block("if (trait_records)", |kernel| {
                kernel.store(&phase.recorded, Buffer::Record)
            });
        }
    }

    /// Writes one step in a loop over the steps, or by itself if there is only ever one. A step that
    /// `is_repeated` within a turn must neither fault nor record.
    fn stepping(
        &mut self,
        procedure: &Procedure,
        access: &Access,
        is_repeated: bool,
        step: impl Fn(&mut Self),
    ) -> Ending {
        let can_fault = access.facts.can_fault;
        let records = !procedure.recorded.is_empty();
        if !procedure.repeats {
            step(self);
            return Ending {
                step: "0u".into(),
                loops: access.facts.loops || self.transfers_loop(),
                can_fault,
            };
        }
        if records {
            self.writer.line("var trait_since = control.since;");
            self.writer.line("var trait_frame = 0u;");
        }
        self.writer.line("let trait_steps = control.steps;");
        self.writer.line("var trait_step = 0u;");
        if is_repeated {
            let head = format!(
                "for (; trait_step + {STEPS_IN_A_TURN}u <= trait_steps; trait_step += {STEPS_IN_A_TURN}u)"
            );
            self.block(&head, |kernel| {
                (0..STEPS_IN_A_TURN).for_each(|_| step(kernel))
            });
        }
        self.block("for (; trait_step < trait_steps; trait_step++)", |kernel| {
            if records {
                kernel
                    .writer
                    .line("let trait_records = trait_since + 1u == control.every;");
            }
            step(kernel);
            if records {
                kernel
                    .writer
                    .line("trait_since = select(trait_since + 1u, 0u, trait_records);");
                kernel
                    .writer
                    .line("trait_frame += select(0u, control.frame_words, trait_records);");
            }
            if can_fault {
                kernel.writer.line("if (trait_fault.x != 0u) { break; }");
            }
        });
        Ending {
            step: "trait_step".into(),
            loops: true,
            can_fault,
        }
    }

    fn mark_done(&mut self, procedure: &Procedure, condition: &str) {
        if procedure.counts {
            let steps = if procedure.repeats {
                "trait_step"
            } else {
                "1u"
            };
            self.writer
                .line(format!("{condition}{{ status.steps = {steps}; }}"));
        }
    }
}
