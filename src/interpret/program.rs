//! Runs a whole program, a statement at a time.

use super::Mode;
use super::compile::{Compiler, ROW, Register};
use super::machine::{Budget, Machine, Memory};
use super::scalar::round_to_binary32;
use crate::deadline::Deadline;
use crate::ir::{Access, ByColumn, ColumnId, Extents, Job, Program, Recording, Step, Stop};
use crate::plan::{Fault, Scalar};

/// A column, the registers that hold its row, and their number.
type Transfer = (ColumnId, Register, usize);

enum Compiled {
    Rows {
        rows: usize,
        entry: usize,
        fetched: Vec<Transfer>,
        stored: Vec<Transfer>,
    },
    If(ColumnId, Vec<Compiled>, Vec<Compiled>),
    For {
        counter: ColumnId,
        end: ColumnId,
        body: Vec<Compiled>,
    },
}

/// Rounds every float to binary32, as it would be on entering a GPU.
pub fn round_state(program: &Program, state: &mut ByColumn<Vec<f64>>) {
    for (values, column) in state.iter_mut().zip(&program.columns) {
        let floats = values
            .iter_mut()
            .zip(column.ty.scalars().into_iter().cycle());
        floats
            .filter(|(_, kind)| *kind == Scalar::Float)
            .for_each(|(x, _)| *x = round_to_binary32(*x));
    }
}

pub fn run(job: Job, mode: Mode) -> Result<Recording, Stop> {
    let Job {
        program,
        extents,
        mut state,
        steps,
        every,
        recorded,
        kept,
        deadline,
    } = job;
    if mode == Mode::Binary32 {
        round_state(program, &mut state);
    }
    let mut compiler = Compiler::new(mode);
    let [start, main, show] = [&program.start, &program.main, &program.show]
        .map(|steps| compile(steps, program, &extents, &mut compiler));
    let mut runner = Runner {
        machine: compiler.finish(Budget::Until(deadline)),
        state,
        extents,
        deadline,
    };
    let mut frames = vec![Vec::new(); recorded.len()];
    let last = steps.unwrap_or(1);
    for step in 0..=last {
        runner.steps(if step == 0 { &start } else { &main }, step)?;
        if step % every == 0 {
            frames
                .iter_mut()
                .zip(&recorded)
                .for_each(|(frames, column)| frames.extend(&runner.state[*column]));
        }
        runner.watch_clock(step)?;
    }
    runner.steps(&show, last)?;
    Ok(Recording {
        recorded: frames,
        kept: kept
            .iter()
            .map(|column| runner.state[*column].clone())
            .collect(),
    })
}

fn compile(
    steps: &[Step],
    program: &Program,
    extents: &Extents,
    compiler: &mut Compiler,
) -> Vec<Compiled> {
    let mut one = |step: &Step| match step {
        Step::Rows(collection, statements) => {
            let access = Access::of(std::slice::from_ref(step));
            let (entry, ()) = compiler.entry(|compiler| compiler.statements(statements));
            let mut transfer = |column: &ColumnId| {
                let ty = &program.columns[*column].ty;
                (*column, compiler.state(*column, ty), ty.width())
            };
            let fetched = access.needed().iter().map(&mut transfer).collect();
            let stored = access.writes.iter().map(transfer).collect();
            Compiled::Rows {
                rows: extents.rows(*collection),
                entry,
                fetched,
                stored,
            }
        }
        Step::Snapshot(..) | Step::Scatter(_) => unreachable!("the program has been lowered"),
        Step::If(condition, then, otherwise) => {
            let [then, otherwise] =
                [then, otherwise].map(|steps| compile(steps, program, extents, compiler));
            Compiled::If(*condition, then, otherwise)
        }
        Step::For {
            counter, end, body, ..
        } => Compiled::For {
            counter: *counter,
            end: *end,
            body: compile(body, program, extents, compiler),
        },
    };
    steps.iter().map(&mut one).collect()
}

struct Runner {
    machine: Machine,
    state: ByColumn<Vec<f64>>,
    extents: Extents,
    deadline: Deadline,
}

impl Runner {
    /// The machine watches the clock too, but a loop with nothing in it never enters the machine.
    fn watch_clock(&self, turn: usize) -> Result<(), Stop> {
        if turn % 4096 == 4095 && self.deadline.has_passed() {
            Err(Stop::Timeout)
        } else {
            Ok(())
        }
    }

    fn steps(&mut self, steps: &[Compiled], number: usize) -> Result<(), Stop> {
        for step in steps {
            match step {
                Compiled::Rows {
                    rows,
                    entry,
                    fetched,
                    stored,
                } => {
                    for row in 0..*rows {
                        self.row(row, *entry, fetched, stored)
                            .map_err(|stop| match stop {
                                Stop::Fault(fault) => Stop::Fault(Fault {
                                    step: number,
                                    row,
                                    ..fault
                                }),
                                other => other,
                            })?;
                    }
                }
                Compiled::If(condition, then, otherwise) => {
                    self.steps(
                        if self.state[*condition][0] != 0.0 {
                            then
                        } else {
                            otherwise
                        },
                        number,
                    )?;
                }
                Compiled::For { counter, end, body } => {
                    while self.state[*counter][0] < self.state[*end][0] {
                        self.steps(body, number)?;
                        self.state[*counter][0] += 1.0;
                        self.watch_clock(self.state[*counter][0].abs() as usize)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn row(
        &mut self,
        row: usize,
        entry: usize,
        fetched: &[Transfer],
        stored: &[Transfer],
    ) -> Result<(), Stop> {
        self.machine.registers[ROW as usize] = row as f64;
        for &(column, register, width) in fetched {
            // A singleton's field has one row, which serves for all.
            let values = &self.state[column];
            self.machine.write(
                register,
                if values.len() == width {
                    values
                } else {
                    &values[row * width..][..width]
                },
            );
        }
        self.machine.run(
            entry,
            &mut Memory {
                columns: &mut self.state,
                extents: &self.extents.0,
            },
        )?;
        for &(column, register, width) in stored {
            let row = self.state[column][row * width..][..width].iter_mut();
            row.zip(&self.machine.registers[register as usize..])
                .for_each(|(stored, value)| *stored = *value);
        }
        Ok(())
    }
}
