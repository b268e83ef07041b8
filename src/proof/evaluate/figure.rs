//! A `plot` statement's values as a figure.

use super::array::Shape;
use super::format::quantity;
use super::{Abort, Evaluation, Outcome};
use crate::diagnostic::Span;
use crate::ir::{MarkKind, Plot, PlotMark};
use crate::plot::{Axis, Figure, Mark};

/// A mark over more cases than this is drawn for evenly spaced ones.
const MOST_LINES: usize = 256;
const LABEL_DIGITS: usize = 4;

impl Evaluation<'_> {
    pub(super) fn figure(&self, plot: &Plot, span: Span) -> Outcome<Figure> {
        let [x, y] = [0, 1].map(|axis| Axis {
            label: plot.labels[axis].clone(),
            unit: plot.marks[0].operands[axis].ty.unit().text(),
            log: plot.log[axis],
        });
        let mut marks = Vec::new();
        for mark in &plot.marks {
            marks.extend(self.marks(mark, span)?);
        }
        Ok(Figure {
            marks,
            x,
            y,
            equal: plot.equal,
            caption: plot.caption.clone(),
        }
        .thinned())
    }

    fn marks(&self, mark: &PlotMark, span: Span) -> Outcome<Vec<Mark>> {
        let values = mark
            .operands
            .iter()
            .chain(&mark.case_label)
            .map(|value| self.sound(value))
            .collect::<Outcome<Vec<_>>>()?;
        let shape = Shape::of(values.iter().map(|value| &**value), span)?;
        let scales: Vec<f64> = mark
            .operands
            .iter()
            .map(|operand| operand.ty.unit().scale())
            .collect();
        let shown =
            |operand: usize, step, case| values[operand].at(step, case)[0] / scales[operand];
        let point = |(step, case)| [0, 1].map(|operand| shown(operand, step, case));
        let drawn = |label, points| {
            if mark.kind == MarkKind::Line {
                Mark::Line { label, points }
            } else {
                Mark::Points { label, points }
            }
        };
        let label = |case| {
            mark.case_label
                .as_ref()
                .map_or(mark.label.clone(), |label| {
                    quantity(values[2].at(0, case), &label.ty, LABEL_DIGITS)
                })
        };
        let varies_by_label = mark.case_label.is_some() && values[2].shape.cases.is_some();
        Ok(match (mark.kind, shape.steps, shape.cases) {
            (MarkKind::Heatmap, ..) => {
                let cells = shape
                    .elements()
                    .map(|(step, case)| [0, 1, 2].map(|operand| shown(operand, step, case)))
                    .collect();
                vec![Mark::Heatmap {
                    unit: mark.operands[2].ty.unit().text(),
                    cells,
                }]
            }
            (kind, Some(steps), Some(cases)) if kind == MarkKind::Line || varies_by_label => {
                let line = |case| {
                    drawn(
                        label(case),
                        (0..steps).map(|step| point((step, case))).collect(),
                    )
                };
                (0..cases)
                    .step_by(cases.div_ceil(MOST_LINES))
                    .map(line)
                    .collect()
            }
            // Cases that share a label, as the rows of a grid do, make one mark.
            (_, None, Some(cases)) if varies_by_label => {
                let mut groups: Vec<(usize, Vec<[f64; 2]>)> = Vec::new();
                for case in 0..cases {
                    match groups
                        .iter()
                        .position(|(first, _)| values[2].at(0, *first) == values[2].at(0, case))
                    {
                        Some(group) => groups[group].1.push(point((0, case))),
                        None if groups.len() < MOST_LINES => {
                            groups.push((case, vec![point((0, case))]))
                        }
                        None => {
                            return Err(Abort::mistake(
                                span,
                                format!("a mark takes at most {MOST_LINES} labels"),
                            ));
                        }
                    }
                }
                groups
                    .into_iter()
                    .map(|(first, points)| drawn(label(first), points))
                    .collect()
            }
            _ => vec![drawn(label(0), shape.elements().map(point).collect())],
        })
    }
}
