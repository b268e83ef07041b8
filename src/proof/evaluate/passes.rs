//! Runs a shader with its bindings: a `dispatch`, or a call that reaches a buffer or a texture.

use std::sync::Arc;

use super::array::{Array, MOST_NUMBERS, Origin, Shape};
use super::resources::{self, Measured};
use super::{Abort, Evaluation, Outcome};
use crate::diagnostic::{Diagnostic, Span};
use crate::emulate::{self, Binary64};
use crate::interpret::{POISON, is_poison};
use crate::ir::{Executor, Expr, Pass, PassExtent, short_name};
use crate::resource::{Form, Layout, Resource};
use crate::shader::{Bound, Code, Launch, Linked};

/// A call's cases are run about this many numbers at a time.
const BATCH_NUMBERS: usize = 1 << 21;

impl Evaluation<'_> {
    pub(super) fn pass(&mut self, pass: &Pass) -> Outcome<()> {
        let linked = pass.code.linked();
        let measured = pass
            .bindings
            .iter()
            .map(|binding| self.measure(linked, binding));
        let measured = measured.collect::<Outcome<Vec<Measured>>>()?;
        let bindings: Vec<Bound> = measured
            .iter()
            .map(|binding| binding.bound.clone())
            .collect();
        let launch = self.launch(pass, &bindings)?;
        self.require_room_for(pass, &launch, &measured)?;
        let filled = measured.iter().zip(&pass.bindings);
        let mut resources: Vec<Resource<f64>> = filled
            .map(|(measured, binding)| measured.fill(linked, &binding.contents))
            .collect();
        match (&pass.extent, &pass.code) {
            (PassExtent::Elements { arguments, guard }, Code::Call(call)) => {
                let mut calls =
                    self.calls(pass, arguments, guard.as_ref(), call.outputs().len())?;
                self.call_each(pass, &launch, &mut calls, &mut resources)?;
                if calls.result.width > 0 {
                    self.slots.insert(pass.slots.start, Arc::new(calls.result));
                }
            }
            _ => self.execute_launch(pass, &launch, &mut resources)?,
        }
        for (index, reading) in pass.readings.iter().enumerate() {
            let slot = pass.slots.start + index;
            if self.read.contains(&slot) {
                let value = resources::read(
                    linked,
                    &bindings[reading.binding],
                    reading,
                    &resources[reading.binding],
                );
                self.slots.insert(slot, Arc::new(value));
            }
        }
        Ok(())
    }

    fn launch<'p>(&self, pass: &'p Pass, bindings: &'p [Bound]) -> Outcome<Launch<'p>> {
        let mut launch = Launch {
            code: &pass.code,
            bindings,
            workgroups: [1; 3],
            steps: 1,
            swap: None,
            deadline: self.setting.deadline,
        };
        if let PassExtent::Dispatch {
            workgroups,
            steps,
            swap,
        } = &pass.extent
        {
            for (count, given) in launch
                .workgroups
                .iter_mut()
                .zip(&self.sound(workgroups)?.data)
            {
                if *given < 1.0 {
                    let message = format!(
                        "a dispatch has at least 1 workgroup along each axis, but this has {given}"
                    );
                    return Err(Abort::mistake(workgroups.span, message));
                }
                *count = *given as u32;
            }
            launch.steps = self.positive(steps, "`steps`")? as usize;
            launch.swap = swap.map(|(pair, _)| pair);
        }
        Ok(launch)
    }

    fn require_room_for(&self, pass: &Pass, launch: &Launch, measured: &[Measured]) -> Outcome<()> {
        let linked = pass.code.linked();
        let admitted = match pass.executor {
            Executor::Adapter => self.setting.engine.admit(launch),
            _ => crate::proof::Engine::admit_on_host(launch),
        };
        admitted.map_err(|stop| self.setting.stopped(stop, pass.span))?;
        if measured
            .iter()
            .map(|binding| binding.scalars(linked))
            .fold(0, usize::saturating_add)
            > MOST_NUMBERS
        {
            return Err(Abort::mistake(
                pass.span,
                "these bindings hold more than 2^28 numbers, which is the limit",
            ));
        }
        match pass.extent {
            PassExtent::Dispatch {
                swap: Some((pair, span)),
                ..
            } => require_alike(linked, pair.map(|index| &launch.bindings[index]), span),
            _ => Ok(()),
        }
    }

    fn execute_launch(
        &mut self,
        pass: &Pass,
        launch: &Launch,
        resources: &mut [Resource<f64>],
    ) -> Outcome<()> {
        let outcome = match pass.executor {
            Executor::Adapter if let Some(emulated) = self.emulated => {
                emulated.launch(launch, resources)
            }
            Executor::Adapter => self.setting.engine.launch(launch, resources),
            _ => emulate::launch(launch, resources, Binary64).map_err(Into::into),
        };
        outcome.map_err(|stop| self.setting.stopped(stop, pass.span))
    }

    fn calls(
        &self,
        pass: &Pass,
        arguments: &[(Arc<str>, Expr)],
        guard: Option<&Expr>,
        width: usize,
    ) -> Outcome<Calls> {
        let values = self.maps(arguments.iter().map(|(_, value)| value))?;
        let guard = guard.map(|guard| self.map(guard)).transpose()?;
        let shape = Shape::of(values.iter().chain(&guard).map(|value| &**value), pass.span)?;
        let mut result = Array::with_room(shape, width, pass.span)?;
        result.data.resize(shape.len() * width, 0.0);
        let named = arguments.iter().zip(&values);
        let origin = Origin {
            name: short_name(&pass.name).into(),
            arguments: named
                .map(|((name, value), array)| (name.to_string(), value.ty.clone(), array.clone()))
                .collect(),
        };
        result
            .origins
            .extend((pass.executor == Executor::Adapter).then(|| Arc::new(origin)));
        result.inherit(values.iter().map(|value| &**value));
        if width == 0 {
            values.iter().try_for_each(|value| value.require_sound())?;
        }
        let mut needed = Vec::new();
        for (step, case) in shape.elements() {
            if result.poison.is_some()
                && values
                    .iter()
                    .any(|value| is_poison(value.at(step, case)[0]))
            {
                result.data[shape.position(step, case) * width..][..width].fill(POISON);
            } else if guard
                .as_ref()
                .is_none_or(|guard| guard.at(step, case)[0] == 1.0)
            {
                needed.push((step, case));
            }
        }
        Ok(Calls {
            values,
            needed,
            result,
        })
    }

    fn call_each(
        &mut self,
        pass: &Pass,
        launch: &Launch,
        calls: &mut Calls,
        resources: &mut Vec<Resource<f64>>,
    ) -> Outcome<()> {
        let Calls {
            values,
            needed,
            result,
        } = calls;
        let takes = 1 + values.iter().map(|value| value.width).sum::<usize>();
        let width = takes + result.width;
        let is_written = |bound: &Bound| bound.target.is_written(pass.code.linked());
        // A function that gives a result finds the same contents in each case, whatever another case has written.
        let fresh =
            (result.width > 0 && launch.bindings.iter().any(is_written)).then(|| resources.clone());
        let batch_size = if fresh.is_some() {
            1
        } else {
            BATCH_NUMBERS.div_ceil(width)
        };
        for batch in needed.chunks(batch_size) {
            let mut items = Vec::with_capacity(batch.len() * width);
            for (step, case) in batch {
                items.push(0.0);
                items.extend(values.iter().flat_map(|value| value.at(*step, *case)));
                items.resize(items.len() + result.width, 0.0);
            }
            round_arguments(&pass.code, &mut items, width);
            if let Some(fresh) = &fresh {
                resources.clone_from(fresh);
            }
            resources.push(Resource::Buffer(items));
            self.execute_launch(pass, launch, resources)?;
            let items = resources.pop().expect("the items were put last");
            for ((step, case), item) in batch.iter().zip(items.scalars().chunks_exact(width)) {
                let at = result.shape.position(*step, *case) * result.width;
                result.data[at..][..result.width].copy_from_slice(&item[takes..]);
            }
        }
        Ok(())
    }
}

/// The elements for which a function is called.
struct Calls {
    values: Vec<Arc<Array>>,
    /// Each as its step and its case.
    needed: Vec<(usize, usize)>,
    result: Array,
}

fn round_arguments(code: &Code, items: &mut [f64], width: usize) {
    let Code::Call(call) = code else { return };
    let inputs = call.inputs();
    for item in items.chunks_exact_mut(width) {
        for (number, scalar) in item[1..].iter_mut().zip(&inputs) {
            *number = resources::entering(*number, *scalar);
        }
    }
}

fn require_alike(linked: &Linked, pair: [&Bound; 2], span: Span) -> Outcome<()> {
    let types = pair.map(|bound| bound.target.declared(linked).0);
    let are_alike = match pair.map(|bound| bound.form) {
        [Form::Buffer(a), Form::Buffer(b)] => {
            let [first, second] = types.map(|ty| Layout::of(&linked.module, ty));
            let is_same_type = a == b && first == second;
            is_same_type
                || (first.bytes(a) == second.bytes(b) && first.places(a).eq(second.places(b)))
        }
        [Form::Texture(a), Form::Texture(b)] => a == b,
        _ => false,
    };
    if are_alike {
        return Ok(());
    }
    let describe = |index: usize| {
        let Bound { name, form, .. } = pair[index];
        let spelled = linked.spelled(types[index]);
        match *form {
            Form::Buffer(length @ 1..) => format!("`{name}` is a `{spelled}` of {length} elements"),
            Form::Texture(texture) => {
                let [width, height, depth] = texture.size;
                format!(
                    "`{name}` is a `{spelled}` of {width} × {height} × {depth} texels in \"{}\"",
                    texture.format.name
                )
            }
            _ => format!("`{name}` is a `{spelled}`"),
        }
    };
    let error = Diagnostic::error(
        span,
        "only two buffers, or two textures, of one shape and format can be swapped",
    );
    Err(Abort::Mistake(error.hint(describe(0)).hint(describe(1))))
}
