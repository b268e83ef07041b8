//! A `plot` statement's values as a figure.

use std::sync::Arc;

use super::array::{Array, Shape};
use super::format::typeset_quantity;
use super::{Abort, Evaluation, Outcome};
use crate::diagnostic::Span;
use crate::ir::{MarkKind, Plot, PlotMark};
use crate::plot::{Axis, Field, Figure, Mark, Snapshot};

/// A mark over more cases than this is drawn for evenly spaced ones.
const MOST_LINES: usize = 256;
const MOST_FRAMES: usize = 24;
const LABEL_DIGITS: usize = 4;

/// A step and a case.
type Element = (usize, usize);

/// A mark's operands, evaluated.
struct Values<'a> {
    mark: &'a PlotMark,
    operands: Vec<Arc<Array>>,
    /// Each operand is shown divided by this.
    scales: Vec<f64>,
    case_label: Option<Arc<Array>>,
    shape: Shape,
}

impl Evaluation<'_> {
    pub(super) fn figure(&mut self, plot: &Plot, span: Span) -> Outcome<Figure> {
        let [x, y] = [0, 1].map(|axis| Axis {
            label: plot.labels[axis].clone(),
            unit: plot.units[axis].typeset(),
            log: plot.log[axis],
        });
        let mut figure = Figure {
            marks: Vec::new(),
            x,
            y,
            equal: plot.equal,
            caption: plot.caption.clone(),
            id: plot.id.clone(),
        };
        for mark in &plot.marks {
            let values = match self.streamed_sample(mark) {
                Some(cases) => {
                    self.gathered(&mark.expressions(), &cases, |part| part.values(mark, span))?
                }
                None => self.values(mark, span)?,
            };
            values.add_to(&mut figure, plot, span)?;
        }
        Ok(figure.thinned())
    }

    fn values<'a>(&self, mark: &'a PlotMark, span: Span) -> Outcome<Values<'a>> {
        let operands: Vec<Arc<Array>> = mark
            .operands
            .iter()
            .map(|operand| self.sound(operand))
            .collect::<Outcome<_>>()?;
        let case_label = mark
            .case_label
            .as_ref()
            .map(|label| self.sound(label))
            .transpose()?;
        let shape = Shape::of(
            operands.iter().chain(&case_label).map(|array| &**array),
            span,
        )?;
        let scales = mark
            .operands
            .iter()
            .map(|operand| operand.ty.unit().scale())
            .collect();
        Ok(Values {
            mark,
            operands,
            scales,
            case_label,
            shape,
        })
    }
}

impl Values<'_> {
    fn component(&self, operand: usize, (step, case): Element, component: usize) -> f64 {
        self.operands[operand].at(step, case)[component] / self.scales[operand]
    }

    /// The first `N` operands.
    fn shown<const N: usize>(&self, element: Element) -> [f64; N] {
        std::array::from_fn(|operand| self.component(operand, element, 0))
    }

    fn add_to(&self, figure: &mut Figure, plot: &Plot, span: Span) -> Outcome<()> {
        let unit = || self.mark.operands[2].ty.unit().typeset();
        match self.mark.kind {
            MarkKind::Heatmap => figure.marks.push(Mark::Heatmap {
                unit: unit(),
                field: self.field(),
            }),
            MarkKind::Image => figure.marks.push(Mark::Image {
                field: self.field(),
            }),
            MarkKind::Line => self.add_series(figure, span, |label, elements| Mark::Line {
                label,
                points: elements.map(|at| self.shown(at)).collect(),
            })?,
            MarkKind::Band => self.add_series(figure, span, |label, elements| Mark::Band {
                label,
                ranges: elements.map(|at| self.shown(at)).collect(),
            })?,
            MarkKind::Points => {
                self.add_series(figure, span, |label, elements| self.points(label, elements))?
            }
            MarkKind::Histogram => {
                let axis = figure.x.clone();
                self.add_series(figure, span, |label, elements| {
                    self.histogram(label, elements, &axis, plot)
                })?
            }
            MarkKind::Arrows => {
                // At places that stand still, the arrows of every step would lie over one another.
                let only_step = self
                    .shape
                    .steps
                    .filter(|_| self.stands_still())
                    .map(|steps| steps - 1);
                if let Some(step) = only_step {
                    figure.note(&format!(
                        "The arrows are those of step {}.",
                        self.shape.step_number(step)
                    ));
                }
                self.add_series(figure, span, |label, elements| {
                    let elements =
                        elements.filter(|(step, _)| only_step.is_none_or(|only| only == *step));
                    let arrow = |at| {
                        [
                            self.shown(at),
                            [0, 1].map(|component| self.component(2, at, component)),
                        ]
                    };
                    Mark::Arrows {
                        label,
                        unit: unit(),
                        arrows: elements.map(arrow).collect(),
                    }
                })?
            }
        }
        Ok(())
    }

    fn points(&self, label: String, elements: &mut dyn Iterator<Item = Element>) -> Mark {
        let mut points = Vec::new();
        let mut bars = Vec::new();
        for element in elements {
            points.push(self.shown(element));
            if self.operands.len() > 2 {
                let [x, y, error] = self.shown(element);
                bars.push([x, y - error.abs(), y + error.abs()]);
            }
        }
        Mark::Points {
            label,
            points,
            bars,
        }
    }

    fn histogram(
        &self,
        label: String,
        elements: &mut dyn Iterator<Item = Element>,
        axis: &Axis,
        plot: &Plot,
    ) -> Mark {
        let samples: Vec<f64> = elements.map(|at| self.component(0, at, 0)).collect();
        // The two axes may be spelled apart, as `cm` and `1/m` are.
        let area = plot.units[0].scale() * plot.units[1].scale();
        Mark::histogram(
            label,
            &samples,
            self.operands[1].data[0] as usize,
            axis,
            1.0 / area,
        )
    }

    /// Parts the elements into series, and adds the mark that `draw` makes of each.
    fn add_series(
        &self,
        figure: &mut Figure,
        span: Span,
        draw: impl Fn(String, &mut dyn Iterator<Item = Element>) -> Mark,
    ) -> Outcome<()> {
        let labels = self
            .case_label
            .as_ref()
            .filter(|labels| labels.shape.cases.is_some());
        let is_joined = matches!(self.mark.kind, MarkKind::Line | MarkKind::Band);
        match (self.shape.steps, self.shape.cases, labels) {
            (Some(steps), Some(cases), _) if is_joined || labels.is_some() => {
                for case in (0..cases).step_by(cases.div_ceil(MOST_LINES)) {
                    figure.marks.push(draw(
                        self.label(case),
                        &mut (0..steps).map(|step| (step, case)),
                    ));
                }
            }
            (None, _, Some(labels)) => {
                for cases in by_label(labels, span)? {
                    figure.marks.push(draw(
                        self.label(cases[0]),
                        &mut cases.iter().map(|&case| (0, case)),
                    ));
                }
            }
            _ => figure
                .marks
                .push(draw(self.label(0), &mut self.shape.elements())),
        }
        Ok(())
    }

    fn label(&self, case: usize) -> String {
        match self.case_label.as_ref().zip(self.mark.case_label.as_ref()) {
            Some((labels, label)) => typeset_quantity(labels.at(0, case), &label.ty, LABEL_DIGITS),
            None => self.mark.label.clone(),
        }
    }

    /// Whether each case has one place at every step. A run records even those fields that never change.
    fn stands_still(&self) -> bool {
        let is_still = |places: &Arc<Array>| {
            places.shape.elements().all(|(step, case)| {
                places.at(step, case)[0].to_bits() == places.at(0, case)[0].to_bits()
            })
        };
        self.operands[..2].iter().all(is_still)
    }

    /// A colour of three components is opaque.
    fn field<const N: usize>(&self) -> Field<N> {
        let width = self.operands[2].width;
        let value = |at: Element| {
            (0..N).map(move |component| {
                if component < width {
                    self.component(2, at, component)
                } else {
                    1.0
                }
            })
        };
        let Some(steps) = self.shape.steps.filter(|_| self.stands_still()) else {
            let snapshot = Snapshot {
                step: 0,
                numbers: self.shape.elements().flat_map(value).collect(),
            };
            return Field {
                places: self.shape.elements().map(|at| self.shown(at)).collect(),
                snapshots: vec![snapshot],
            };
        };
        let cases = 0..self.shape.cases.unwrap_or(1);
        let frames = steps.min(MOST_FRAMES);
        let snapshot = |frame: usize| {
            let step = frame * (steps - 1) / (frames - 1).max(1);
            Snapshot {
                step: self.shape.step_number(step) as u64,
                numbers: cases.clone().flat_map(|case| value((step, case))).collect(),
            }
        };
        Field {
            places: cases.clone().map(|case| self.shown((0, case))).collect(),
            snapshots: (0..frames).map(snapshot).collect(),
        }
    }
}

/// Cases that share a label, as the rows of a grid do, make one series.
fn by_label(labels: &Array, span: Span) -> Outcome<Vec<Vec<usize>>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for case in 0..labels.shape.len() {
        match groups
            .iter()
            .position(|group| labels.at(0, group[0]) == labels.at(0, case))
        {
            Some(group) => groups[group].push(case),
            None if groups.len() < MOST_LINES => groups.push(vec![case]),
            None => {
                return Err(Abort::mistake(
                    span,
                    format!("a mark takes at most {MOST_LINES} labels"),
                ));
            }
        }
    }
    Ok(groups)
}
