//! Where a value comes from, kept to show the inputs of an element that fails.

use std::sync::Arc;

use super::array::{Array, Shape};
use super::format::{EXACT_DIGITS, quantity};
use crate::ir::{self, Axes, Call, Type};

/// A call, a run, a sweep or a reduction.
#[derive(Debug)]
pub struct Origin {
    pub name: String,
    pub arguments: Vec<(String, Type, Arc<Array>)>,
}

/// Whether each element of `whole` has one element of `own`.
fn fits(own: Shape, whole: Shape) -> bool {
    let fits = |own: Option<usize>, whole: Option<usize>| own.is_none() || own == whole;
    fits(own.cases, whole.cases) && fits(own.steps, whole.steps)
}

impl Origin {
    /// `values` are those of all its arguments. Its tables are left out.
    pub fn of_call(call: &Call, values: &[Arc<Array>]) -> Self {
        let arguments = call.arguments.iter().zip(values);
        let arguments = arguments.filter(|((.., table), _)| table.is_none());
        Self {
            name: ir::short_name(&call.function.name).into(),
            arguments: arguments
                .map(|((name, value, _), array)| {
                    (name.to_string(), value.ty.clone(), array.clone())
                })
                .collect(),
        }
    }

    /// The call with its arguments at one element of `shape`, leaving out those that have since been reduced over.
    pub fn describe(&self, shape: Shape, step: usize, case: usize) -> Option<String> {
        let known = self
            .arguments
            .iter()
            .filter(|(.., array)| fits(array.shape, shape));
        let known: Vec<String> = known
            .map(|(name, ty, array)| {
                format!(
                    "{name} = {}",
                    quantity(array.at(step, case), ty, EXACT_DIGITS)
                )
            })
            .collect();
        (!known.is_empty()).then(|| format!("{} had {}", self.name, known.join(", ")))
    }

    /// The same call, with each argument that `fits` the shape replaced by what `change` makes of it.
    fn changed(&self, shape: Shape, change: impl Fn(&Arc<Array>) -> Arc<Array>) -> Arc<Self> {
        let kept = self
            .arguments
            .iter()
            .filter(|(.., array)| fits(array.shape, shape));
        let arguments = kept.map(|(name, ty, array)| (name.clone(), ty.clone(), change(array)));
        Arc::new(Self {
            name: self.name.clone(),
            arguments: arguments.collect(),
        })
    }
}

/// For each element of a reduction's result, the step and case of the one element that decides it.
pub struct Witnesses {
    /// Of what was reduced.
    pub whole: Shape,
    pub over: Axes,
    pub elements: Vec<(usize, usize)>,
}

impl Witnesses {
    /// The origins of the result: where its deciding elements lie, and the origins of `reduced` there.
    pub fn origins(&self, name: &str, reduced: &Array) -> Vec<Arc<Origin>> {
        let shape = self.whole.without(self.over);
        let numbers = |number: &dyn Fn((usize, usize)) -> usize| {
            let numbers = self.elements.iter().map(|element| number(*element) as f64);
            Arc::new(Array::new(shape, 1, numbers.collect()))
        };
        let mut place = Vec::new();
        if self.over.cases && self.whole.cases.is_some() {
            place.push((
                "case".into(),
                Type::Integer,
                numbers(&|(_, case)| self.whole.first_case + case),
            ));
        }
        if self.over.steps && self.whole.steps.is_some() {
            let step = numbers(&|(position, _)| self.whole.step_number(position));
            place.push((self.whole.step_noun().into(), Type::Integer, step));
        }
        let place = Origin {
            name: format!("the element that decides `{name}`"),
            arguments: place,
        };
        let gathered = |array: &Arc<Array>| {
            let data = self
                .elements
                .iter()
                .flat_map(|(step, case)| array.at(*step, *case));
            Arc::new(Array::new(shape, array.width, data.copied().collect()))
        };
        let inner = reduced
            .origins
            .iter()
            .map(|origin| origin.changed(self.whole, gathered));
        std::iter::once(Arc::new(place)).chain(inner).collect()
    }
}

/// The origins of one case of a sweep, cut down to their single values, which are small enough to keep for every case.
pub fn single_values(origins: &[Arc<Origin>]) -> Vec<Arc<Origin>> {
    let bare =
        |array: &Arc<Array>| Arc::new(Array::new(Shape::SINGLE, array.width, array.data.clone()));
    origins
        .iter()
        .map(|origin| origin.changed(Shape::SINGLE, bare))
        .collect()
}

/// Joins the [`single_values`] of each case of a sweep into origins over cases, where every case has the same ones.
pub fn stacked(cases: &[Arc<Array>]) -> Vec<Arc<Origin>> {
    let shape = Shape {
        cases: Some(cases.len()),
        ..Shape::SINGLE
    };
    let stack_origin = |(position, first): (usize, &Arc<Origin>)| {
        let stack_argument = |(index, (name, ty, _)): (usize, &(String, Type, Arc<Array>))| {
            let mut data = Vec::new();
            for case in cases {
                let origin = case
                    .origins
                    .get(position)
                    .filter(|origin| origin.name == first.name)?;
                let is_same = |(own, _, array): &&(String, Type, Arc<Array>)| {
                    own == name && array.width == ty.width()
                };
                data.extend(&origin.arguments.get(index).filter(is_same)?.2.data);
            }
            Some((
                name.clone(),
                ty.clone(),
                Arc::new(Array::new(shape, ty.width(), data)),
            ))
        };
        let arguments = first
            .arguments
            .iter()
            .enumerate()
            .filter_map(stack_argument);
        Arc::new(Origin {
            name: first.name.clone(),
            arguments: arguments.collect(),
        })
    };
    cases[0]
        .origins
        .iter()
        .enumerate()
        .map(stack_origin)
        .collect()
}
