//! Sends a proof's calls and runs to the adapter, or to the interpreter in binary64.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::array::{Array, MOST_NUMBERS, Origin, Shape};
use super::{Abort, Evaluation, Outcome};
use crate::diagnostic::{Diagnostic, Span};
use crate::interpret::{self, Mode, POISON, is_poison};
use crate::ir::{
    self, Axes, ByColumn, Call, ColumnId, Executor, Expr, Extents, Job, Program, Recording, Run,
    Stop, extent_of, lower,
};
use crate::plan::Spoilt;
use crate::proof::Listing;
use crate::proof::engine::Shader;

/// A call's cases go to the adapter about this many words at a time.
const BATCH_WORDS: usize = 1 << 21;

/// Fails, before any memory is asked for, if the state or its recording is past a limit.
pub fn require_room(
    program: &Program,
    extents: &Extents,
    recorded: &[ColumnId],
    frames: usize,
    span: Span,
) -> Outcome<()> {
    let words = |column: &ir::Column| column.ty.width() * extents.rows(column.collection);
    // What is read across rows has a place too: the compiler's sorts and grids are such.
    let procedures = [&program.start, &program.main, &program.show];
    let loaded: Vec<ColumnId> = procedures
        .into_iter()
        .flat_map(|steps| ir::Access::of(steps).facts.loads)
        .collect();
    let stored = program
        .columns
        .iter_enumerated()
        .filter(|(id, column)| !column.scratch || loaded.contains(id));
    let state = stored.map(|(_, column)| words(column)).sum();
    crate::codegen::require_room(state).map_err(|message| Abort::mistake(span, message))?;
    let numbers = recorded
        .iter()
        .map(|column| words(&program.columns[*column]))
        .sum::<usize>()
        .max(1) as f64
        * frames as f64;
    if numbers > MOST_NUMBERS as f64 {
        let error = Diagnostic::error(
            span,
            format!(
                "this run records {:.1} GiB, and the limit is 1 GiB",
                numbers / MOST_NUMBERS as f64
            ),
        );
        return Err(Abort::Mistake(
            error.hint("record fewer steps with `every`, or read fewer fields"),
        ));
    }
    Ok(())
}

fn starting_state(
    run: &Run,
    program: &Program,
    extents: &Extents,
    settings: &[Arc<Array>],
) -> ByColumn<Vec<f64>> {
    let mut state = program.initial_state(extents);
    for ((id, _), value) in run.settings.iter().zip(settings) {
        let rows = extents.rows(program.columns[*id].collection);
        state[*id] = value.data.repeat(rows / value.shape.len());
    }
    state
}

impl Evaluation<'_> {
    fn execute(
        &mut self,
        mut job: Job,
        executor: Executor,

        name: &str,
        program: Option<&str>,
    ) -> Result<Recording, Stop> {
        match executor {
            Executor::Host => interpret::run(job, Mode::Strict),
            Executor::Reference => {
                interpret::round_state(job.program, &mut job.state);
                interpret::run(job, Mode::Binary64)
            }
            Executor::Adapter if let Some(emulated) = self.emulated => emulated.run(&job),
            Executor::Adapter => {
                let (recording, wgsl) = self.setting.engine.run(job, Shader::Tuned)?;
                self.list(Listing {
                    name: name.into(),
                    program: program.map(String::from),
                    wgsl,
                });
                Ok(recording)
            }
        }
    }

    pub(super) fn call(&mut self, call: &Call, span: Span) -> Outcome<Array> {
        let values = self.maps(call.arguments.iter().map(|(_, value, _)| value))?;
        let guard = call
            .guard
            .as_ref()
            .map(|guard| self.map(guard))
            .transpose()?;
        let mut shape = Shape::SINGLE;
        let mut tables = BTreeMap::new();
        let mut item_width = call.result.width();
        for ((.., table), value) in call.arguments.iter().zip(&values) {
            shape = shape.meet(
                if table.is_some() {
                    value.shape.without(Axes::CASES)
                } else {
                    value.shape
                },
                span,
            )?;
            match table {
                Some(table) => _ = tables.insert(*table, value),
                None => item_width += value.width,
            }
        }
        shape.meet(guard.as_ref().map_or(shape, |guard| guard.shape), span)?;
        tables
            .values()
            .try_for_each(|table| table.require_sound())?;
        let rows = |table| Shape {
            cases: Some(tables[table].shape.cases.unwrap_or(1)),
            ..Shape::SINGLE
        };
        for (first, second) in &call.function.facts.paired {
            rows(first).meet(rows(second), span)?;
        }
        let origin = Arc::new(Origin::of_call(call, &values));
        let mut result = Array::with_room(shape, call.result.width(), span)?;
        result.data.resize(shape.len() * result.width, 0.0);
        result
            .origins
            .extend((call.executor == Executor::Adapter).then(|| origin.clone()));
        result.inherit(origin.arguments.iter().map(|(.., array)| &**array));
        // A table that changes from step to step is a different table at each.
        let by_step = tables.values().any(|table| table.shape.steps.is_some());
        let mut batch: Vec<(usize, usize)> = Vec::new();
        for (step, case) in shape.elements() {
            if guard
                .as_ref()
                .is_some_and(|guard| guard.at(step, case)[0] != 1.0)
            {
                continue;
            }
            if result.poison.is_some()
                && origin
                    .arguments
                    .iter()
                    .any(|(.., array)| is_poison(array.at(step, case)[0]))
            {
                result.data[shape.position(step, case) * result.width..][..result.width]
                    .fill(POISON);
                continue;
            }
            if batch.len() * item_width >= BATCH_WORDS
                || (by_step && batch.last().is_some_and(|(last, _)| *last != step))
            {
                self.call_batch(
                    call,
                    &values,
                    &std::mem::take(&mut batch),
                    &origin,
                    &mut result,
                    span,
                )?;
            }
            batch.push((step, case));
        }
        if !batch.is_empty() {
            self.call_batch(call, &values, &batch, &origin, &mut result, span)?;
        }
        Ok(result)
    }

    fn call_batch(
        &mut self,
        call: &Call,
        values: &[Arc<Array>],
        batch: &[(usize, usize)],
        origin: &Origin,
        result: &mut Array,
        span: Span,
    ) -> Outcome<()> {
        let mut sizes =
            BTreeMap::from([(call.program.collections.last_idx(), [batch.len(), 1, 1])]);
        let mut state = ByColumn::new();
        for ((.., table), value) in call.arguments.iter().zip(values) {
            let rows = value.shape.cases.unwrap_or(1);
            sizes.extend(table.map(|table| (table, [rows, 1, 1])));
            state.push(match table {
                Some(_) => (0..rows)
                    .flat_map(|case| value.at(batch[0].0, case))
                    .copied()
                    .collect(),
                None => batch
                    .iter()
                    .flat_map(|(step, case)| value.at(*step, *case))
                    .copied()
                    .collect(),
            });
        }
        state.push(vec![0.0; batch.len() * result.width]);
        let kept = vec![state.last_idx()];
        let program = &lower::program(&call.program, &call.program.extents(&sizes));
        let extents = program.sized();
        let added = &program.columns[state.next_idx()..];
        state.extend(
            added
                .iter()
                .map(|column| column.initial(extents.rows(column.collection))),
        );
        let deadline = self.setting.deadline;
        let job = Job {
            program,
            extents,
            state,
            steps: None,
            every: 1,
            recorded: Vec::new(),
            kept,
            deadline,
        };

        let recording = self
            .execute(job, call.executor, &call.function.name, Some(&call.listing))
            .map_err(|stop| {
                let element = if let Stop::Fault(fault) = stop {
                    batch.get(fault.row).copied()
                } else {
                    None
                };
                match (self.setting.stopped(stop, span), element) {
                    (Abort::Failed(mut error), Some((step, case))) => {
                        error.hints.extend(
                            Some(result.shape.describe(step, case))
                                .filter(|place| !place.is_empty())
                                .map(|place| format!("at {place}")),
                        );
                        Abort::Failed(error.maybe_hint(origin.describe(result.shape, step, case)))
                    }
                    (other, _) => other,
                }
            })?;
        for ((step, case), element) in batch.iter().zip(recording.kept[0].chunks(result.width)) {
            let at = result.shape.position(*step, *case) * result.width;
            result.data[at..]
                .iter_mut()
                .zip(element)
                .for_each(|(number, computed)| *number = *computed);
        }
        Ok(())
    }

    pub(super) fn run(&mut self, run: &Run) -> Outcome<()> {
        let steps = self.number(&run.steps)?;
        let every = self.number(&run.every)?;
        if steps < 0.0 {
            return Err(Abort::mistake(
                run.steps.span,
                format!("`steps` cannot be negative, but this is {steps}"),
            ));
        }
        if every < 1.0 || steps % every != 0.0 {
            return Err(Abort::mistake(
                run.every.span,
                format!("`every` must divide `steps`, but {every} does not divide {steps}"),
            ));
        }
        let steps = steps as usize;
        let every = every as usize;
        let settings: Vec<Arc<Array>> = run
            .settings
            .iter()
            .map(|(_, value)| self.sound(value))
            .collect::<Outcome<_>>()?;
        let program = &lower::program(&run.program, &self.extents(run, &settings)?);
        let extents = program.sized();
        let recorded: Vec<ColumnId> = run
            .program
            .columns
            .indices()
            .filter(|column| self.read.contains(&run.slot_of(*column)))
            .collect();
        require_room(program, &extents, &recorded, steps / every + 1, run.span)?;
        let state = starting_state(run, program, &extents, &settings);
        self.place_rows(run, &extents, &state)?;
        let named = |((id, _), value): (&(ColumnId, Expr), &Arc<Array>)| {
            let column = &program.columns[*id];
            (
                format!("{}.{}", column.owner, column.name),
                column.ty.clone(),
                value.clone(),
            )
        };
        let arguments = run.settings.iter().zip(&settings).map(named).collect();
        let deadline = self.setting.deadline;
        let job = Job {
            program,
            extents: extents.clone(),
            state,
            steps: Some(steps),
            every,
            recorded: recorded.clone(),
            kept: Vec::new(),
            deadline,
        };
        let recording = self
            .execute(job, run.executor, &program.name, None)
            .map_err(|stop| self.setting.stopped_run(stop, run.span))?;
        let is_finite = recording
            .recorded
            .iter()
            .flatten()
            .all(|number| number.is_finite());
        if !is_finite && !self.setting.only_judges {
            self.blow_ups.extend(self.blow_up(run, &settings, steps));
        }
        let origin = Arc::new(Origin {
            name: format!("run({})", program.name),
            arguments,
        });
        let over_steps = Shape {
            steps: Some(steps / every + 1),
            every,
            ..Shape::SINGLE
        };
        for (id, data) in recorded.into_iter().zip(recording.recorded) {
            let column = &program.columns[id];
            let mut array = Array::new(
                Shape {
                    cases: column.collection.map(|id| extents.rows(Some(id))),
                    ..over_steps
                },
                column.ty.width(),
                data,
            );
            array
                .origins
                .extend((run.executor == Executor::Adapter).then(|| origin.clone()));
            self.slots.insert(run.slot_of(id), Arc::new(array));
        }
        if self.read.contains(&run.first_slot) {
            self.slots.insert(
                run.first_slot,
                Arc::new(Array::new(
                    over_steps,
                    1,
                    (0..=steps).step_by(every).map(|step| step as f64).collect(),
                )),
            );
        }
        Ok(())
    }

    /// Runs the program again with a watch on its state, to say where it first went wrong.
    fn blow_up(&self, run: &Run, settings: &[Arc<Array>], steps: usize) -> Option<String> {
        let mut watched = (*run.program).clone();
        watched.watch(Spoilt::NanOrInfinity);
        let program = &lower::program(&watched, &self.extents(run, settings).ok()?);
        let extents = program.sized();
        let job = Job {
            program,
            state: starting_state(run, program, &extents, settings),
            extents,
            steps: Some(steps),
            every: steps.max(1),
            recorded: Vec::new(),
            kept: Vec::new(),
            deadline: self.setting.deadline,
        };
        let stop = match run.executor {
            Executor::Adapter => self.setting.engine.run(job, Shader::Tuned).err(),
            _ => interpret::run(job, Mode::Binary64).err(),
        };
        let Some(Stop::Fault(fault)) = stop else {
            return None;
        };
        Some(format!(
            "run({}) blew up: {}",
            program.name,
            program.describe_spoilt(&fault)?
        ))
    }

    /// Each collection's size: the declared one, the one that the run sets, or that of the cases that it is given.
    fn extents(&self, run: &Run, settings: &[Arc<Array>]) -> Outcome<Extents> {
        let program = &run.program;
        let mut sizes = BTreeMap::new();
        for (collection, size) in &run.sizes {
            sizes.insert(
                *collection,
                extent_of(&self.sound(size)?.data)
                    .map_err(|message| Abort::mistake(size.span, message))?,
            );
        }
        let with_cases = || {
            let given = run.settings.iter().zip(settings);
            given.filter_map(|((column, value), array)| {
                Some((
                    program.columns[*column].collection?,
                    array.shape.cases?,
                    value.span,
                ))
            })
        };
        for (collection, cases, _) in with_cases() {
            if !matches!(
                program.collections[collection].shape,
                ir::Shape::Lattice {
                    dimensions: 2..,
                    ..
                }
            ) {
                sizes.entry(collection).or_insert([cases, 1, 1]);
            }
        }
        let extents = program.extents(&sizes);
        match with_cases().find(|(collection, cases, _)| extents.rows(Some(*collection)) != *cases)
        {
            Some((collection, cases, span)) => {
                let name = &program.collections[collection].name;
                let rows = extents.rows(Some(collection));
                Err(Abort::mistake(
                    span,
                    format!("this has {cases} cases, but `{name}` has {rows} rows"),
                ))
            }
            None => Ok(extents),
        }
    }
}
