//! `print` and quoted values.

use std::sync::Arc;

use super::array::{Array, Shape};
use super::format::{SHOWN_DIGITS, typeset_bare, with_unit};
use super::{Evaluation, Outcome};
use crate::ir::{Expr, Type};
use crate::proof::{Content, Printed, Table};

const MOST_ROWS: usize = 24;
const MOST_QUOTED: usize = 8;

type Column<'a> = (&'a str, &'a Type, Arc<Array>);

impl Evaluation<'_> {
    pub(super) fn print(&self, text: &[String], printed: &[(String, Expr)]) -> Outcome<Content> {
        let mut values = Vec::new();
        // Values of one shape share a table.
        let mut groups: Vec<(Shape, Vec<Column>)> = Vec::new();
        for (name, expr) in printed {
            let array = self.sound(expr)?;
            values.push(Printed {
                name: name.clone(),
                unit: expr.ty.unit().coherent_text(),
                values: array.data.clone(),
            });
            let shape = if array.shape.steps.is_some() {
                array.shape
            } else {
                Shape {
                    cases: array.shape.cases,
                    ..Shape::SINGLE
                }
            };
            match groups.iter_mut().find(|(known, _)| *known == shape) {
                Some((_, columns)) => columns.push((name, &expr.ty, array)),
                None => groups.push((shape, vec![(name, &expr.ty, array)])),
            }
        }
        Ok(Content::Print {
            text: text.to_vec(),
            values,
            tables: groups
                .iter()
                .map(|(shape, columns)| table(*shape, columns))
                .collect(),
        })
    }
}

fn table(shape: Shape, columns: &[Column]) -> Table {
    let heading = |(name, ty, _): &Column| match ty.unit().typeset() {
        unit if unit.is_empty() => name.to_string(),
        unit => format!("{name} ({unit})"),
    };
    let axes = [
        shape.steps.map(|_| shape.step_noun().to_owned()),
        shape.cases.map(|_| "case".to_owned()),
    ];
    let row = |(step, case): (usize, usize)| {
        let place = [
            shape.steps.map(|_| shape.step_number(step).to_string()),
            shape.cases.map(|_| case.to_string()),
        ];
        place
            .into_iter()
            .flatten()
            .chain(
                columns
                    .iter()
                    .map(|(_, ty, array)| typeset_bare(array.at(step, case), ty, SHOWN_DIGITS)),
            )
            .collect()
    };
    Table {
        headings: axes
            .into_iter()
            .flatten()
            .chain(columns.iter().map(heading))
            .collect(),
        rows: shape.elements().take(MOST_ROWS).map(row).collect(),
        omitted: shape.len().saturating_sub(MOST_ROWS) as u64,
    }
}

pub fn quoted(array: &Array, ty: &Type) -> String {
    let mut elements: Vec<String> = array
        .data
        .chunks(array.width)
        .take(MOST_QUOTED)
        .map(|element| typeset_bare(element, ty, SHOWN_DIGITS))
        .collect();
    elements.extend((array.shape.len() > MOST_QUOTED).then(|| "…".into()));
    with_unit(elements.join(", "), &ty.unit().typeset())
}
