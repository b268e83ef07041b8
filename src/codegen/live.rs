//! Everything that a live page's script needs, from the checked program and the build's run of it.

use base64::Engine;

use super::kernel::{Compiled, Request};
use super::layout::{Arrangement, to_word};
use crate::ir::{ColumnId, LiveField, LiveProgram, Recording, Type};
use crate::plan::{Check, Field, Fill, Live, Recorded, Scalar, Widget};

const DEFAULT_RATE: f64 = 60.0;

impl LiveProgram {
    fn whole(&self, column: ColumnId) -> LiveField {
        LiveField {
            column,
            offset: 0,
            ty: self.program.columns[column].ty.clone(),
            sampled: false,
        }
    }

    /// The columns that are recorded after every step.
    pub fn sampled(&self) -> Vec<ColumnId> {
        let fields = self
            .widgets
            .iter()
            .flat_map(|widget| widget.fields.values());
        let columns: std::collections::BTreeSet<ColumnId> = fields
            .filter(|field| field.sampled)
            .map(|field| field.column)
            .collect();
        columns.into_iter().collect()
    }
}

/// `run` has the last frames of the sampled columns, and has kept every column that is not scratch, in order. The
/// caller fills in what the cell's fence sets, and the faults' places.
pub fn live(
    live: &LiveProgram,
    request: &Request,
    compiled: Compiled,
    run: &Recording,
    steps: usize,
) -> Live {
    let Compiled { plan, layout } = compiled;
    let Request {
        program, extents, ..
    } = *request;
    let mut fields: Vec<LiveField> = Vec::new();
    let mut add = |field: LiveField| {
        let same = |known: &LiveField| {
            crate::fingerprint::Fingerprint::of(known)
                == crate::fingerprint::Fingerprint::of(&field)
        };
        fields.iter().position(same).unwrap_or_else(|| {
            fields.push(field);
            fields.len() - 1
        })
    };
    let step = add(live.whole(live.step));
    let dt = live.dt.map(|dt| add(live.whole(dt)));
    let checks = live
        .checks
        .iter()
        .map(|check| Check {
            name: check.name.to_string(),
            failed_at: add(live.whole(check.failed_at)),
        })
        .collect();
    let widgets = live.widgets.iter().map(|widget| Widget {
        kind: widget.kind,
        text: widget.text.clone(),
        fields: widget
            .fields
            .iter()
            .map(|(name, field)| (name.clone(), add(field.clone())))
            .collect(),
        steps: widget.steps,
        size: widget
            .lattice
            .map(|lattice| [extents.0[lattice][0], extents.0[lattice][1]]),
    });
    let widgets: Vec<Widget> = widgets.collect();
    let last_values = |field: &LiveField| {
        let earlier = program.columns[..field.column].iter();
        let column = &run.kept[earlier.filter(|column| !column.scratch).count()];
        let rows = column.chunks(program.columns[field.column].ty.width());
        encoded(
            rows.flat_map(|row| &row[field.offset..][..field.ty.width()])
                .map(|value| to_word(*value, scalar_of(&field.ty))),
        )
    };
    let frames = live.sampled().first().map_or(0, |first| {
        run.recorded[0].len() / program.columns[*first].ty.width()
    });
    let frame = |step: usize| {
        live.sampled()
            .into_iter()
            .zip(&run.recorded)
            .flat_map(move |(column, values)| {
                let scalars = program.columns[column].ty.scalars();
                values[step * scalars.len()..]
                    .iter()
                    .zip(scalars)
                    .map(|(value, scalar)| to_word(*value, scalar))
            })
    };
    let recorded = Recorded {
        steps: steps as u32,
        fields: fields.iter().map(last_values).collect(),
        frames: encoded((0..frames).flat_map(frame)),
    };
    let initial = fills(
        &layout.state,
        &layout.pack(program, &program.initial_state(extents)),
    );
    let fields = fields.iter().map(|field| {
        let region = layout
            .state
            .column(field.column)
            .expect("what a page shows is stored");
        let unit = field.ty.unit();
        Field {
            at: region.at + field.offset,
            stride: region.stride,
            rows: region.rows,
            width: field.ty.width(),
            scalar: scalar_of(&field.ty),
            unit: unit.typeset(),
            scale: unit.scale(),
            frame_at: layout
                .frame
                .offset(field.column)
                .filter(|_| field.sampled)
                .map(|at| at + field.offset),
        }
    });
    Live {
        plan,
        initial,
        rate: DEFAULT_RATE,
        dt,
        restart: 0,
        fields: fields.collect(),
        step,
        checks,
        widgets,
        faults: Vec::new(),
        recorded,
    }
}

fn scalar_of(ty: &Type) -> Scalar {
    ty.scalars()[0]
}

fn encoded(words: impl Iterator<Item = u32>) -> String {
    base64::engine::general_purpose::STANDARD
        .encode(words.flat_map(u32::to_le_bytes).collect::<Vec<u8>>())
}

/// Runs of equal rows, leaving out those that are all zero.
fn fills(state: &Arrangement, words: &[u32]) -> Vec<Fill> {
    let mut fills: Vec<Fill> = Vec::new();
    for region in state.regions() {
        for at in (0..region.rows).map(|row| region.at + row * region.stride) {
            let row = &words[at..][..region.stride];
            match fills.last_mut() {
                Some(last) if last.words == row && last.at + last.repeat * row.len() == at => {
                    last.repeat += 1
                }
                _ if row.iter().all(|word| *word == 0) => {}
                _ => fills.push(Fill {
                    at,
                    words: row.to_vec(),
                    repeat: 1,
                }),
            }
        }
    }
    fills
}
