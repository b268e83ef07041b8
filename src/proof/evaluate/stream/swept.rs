//! A call whose cases come straight from generators. Its kernel counts them out itself, so nothing is uploaded.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use crate::codegen::{Compiled, from_word, to_word};
use crate::diagnostic::Span;
use crate::ir::{
    Call, Collection, Column, ColumnId, Domain, Executor, Expr, ExprKind, Instruction, Op, Program,
    Shape as Rows, Source, Step, Stmt, Type, lower,
};

use crate::plan::Scalar;
use crate::proof::Listing;
use crate::proof::evaluate::array::{Array, Shape};
use crate::proof::evaluate::every::Sequence;
use crate::proof::evaluate::origin::Origin;
use crate::proof::evaluate::{Evaluation, Outcome, Setting};
use crate::simd::widened;

/// Starting an invocation costs a software adapter more than a short function does, so each takes several cases.
const MOST_CASES_IN_A_ROW: usize = 64;
/// In operations, and in words of results. A longer row would be slow to compile.
const LONGEST_ROW: usize = 1024;
const WIDEST_ROW: usize = 64;

pub struct SweptCall<'a> {
    call: &'a Call,
    program: Program,
    cases_in_a_row: usize,
    /// The singleton that holds the position of the batch's last case.
    last: ColumnId,
    arguments: Vec<Argument>,
    result: ColumnId,
    /// By the number of rows.
    compiled: Mutex<BTreeMap<usize, Arc<Compiled>>>,
}

/// What the kernel left of a batch of cases.
pub struct Batch {
    state: Vec<u32>,
    results_at: usize,
    first_case: usize,
}

enum Argument {
    /// With the singletons that hold its progression.
    Counted(Sequence, [ColumnId; 2]),
    Single(Arc<Array>, ColumnId),
}

impl<'a> SweptCall<'a> {
    /// `None` unless the instruction is such a call, and there is a GPU.
    pub fn new(evaluation: &Evaluation<'a>, instruction: &'a Instruction) -> Outcome<Option<Self>> {
        let Instruction::Bind(_, Source::Call(call), _) = instruction else {
            return Ok(None);
        };
        if call.executor != Executor::Adapter || call.guard.is_some() {
            return Ok(None);
        }
        let mut program = Program {
            name: "probe".into(),
            ..Program::default()
        };
        let mut singleton = |name: &str, ty: Type| program.add_column(Column::new(name, ty, None));
        let last = singleton("last_case", Type::Integer);
        let mut arguments = Vec::new();
        for (name, value, table) in &call.arguments {
            if let Some(sequence) = evaluation.sequence_of(value) {
                let columns = ["first", "step"]
                    .map(|part| singleton(&format!("{name}_{part}"), Type::Unsigned));
                arguments.push(Argument::Counted(sequence, columns));
                continue;
            }
            if table.is_some() || evaluation.streamed_cases([value]).is_some() {
                return Ok(None);
            }
            let single = evaluation.map(value)?;
            if single.poison.is_some() {
                return Ok(None);
            }
            arguments.push(Argument::Single(single, singleton(name, value.ty.clone())));
        }

        let mut swept = Self {
            call,
            program,
            cases_in_a_row: cases_in_a_row(call),
            last,
            arguments,
            result: last,
            compiled: Mutex::default(),
        };
        swept.add_rows();
        Ok(swept.compile(evaluation.setting, 1).map(|_| swept))
    }

    fn add_rows(&mut self) {
        let items = self.program.collections.push(Collection {
            name: "items".into(),
            shape: Rows::Table { capacity: None },
        });
        let row = Expr::new(ExprKind::Row(items), Type::Integer, Span::default());
        let first = row.with(Op::Multiply, Expr::integer(self.cases_in_a_row));
        let call = |offset| {
            // The last row repeats the last case, so that the law meets no input from beyond the generator.
            let position = first.clone().with(Op::Add, Expr::integer(offset));
            self.call_at(position.with(Op::Min, self.program.state(self.last)))
        };
        let ty = Type::Array(Arc::new(self.call.result.clone()), self.cases_in_a_row);
        let results = Expr::compose(ty.clone(), (0..self.cases_in_a_row).map(call).collect());
        self.result = self
            .program
            .add_column(Column::new("results", ty, Some(items)));
        let assignment = Stmt::Assign(self.program.state(self.result), results);
        self.program.main = vec![Step::Rows(Some(items), vec![assignment])];
    }

    fn call_at(&self, position: Expr) -> Expr {
        let position = position.reinterpreted(Type::Unsigned);
        let value = |(argument, (_, given, _)): (&Argument, &(_, Expr, _))| match argument {
            Argument::Single(_, column) => self.program.state(*column),
            Argument::Counted(sequence, columns) => {
                let [first, step] = columns.map(|column| self.program.state(column));
                let bits = first.with(Op::Add, position.clone().with(Op::Multiply, step));
                let op = match sequence.domain {
                    Domain::Floats => Op::FromBits,
                    Domain::Wholes => Op::Reinterpret,
                };
                Expr::apply(op, vec![bits], given.ty.clone())
            }
        };
        let arguments = self.arguments.iter().zip(&self.call.arguments).map(value);
        Expr::call(
            self.call.function.clone(),
            arguments.collect(),
            Span::default(),
        )
    }

    fn compile(&self, setting: &Setting, rows: usize) -> Option<Arc<Compiled>> {
        let mut known = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Entry::Vacant(free) = known.entry(rows) {
            let sizes = BTreeMap::from([(self.program.collections.last_idx(), [rows, 1, 1])]);
            let lowered = lower::program(&self.program, &self.program.extents(&sizes));
            free.insert(Arc::new(setting.engine.compile_once(&lowered)?));
        }
        Some(known[&rows].clone())
    }

    /// At any trouble it gives `None`, and an ordinary call of the same cases then says what is wrong, or works round it.
    pub fn run(&self, setting: &Setting, cases: &Range<usize>) -> Option<Batch> {
        let compiled = self.compile(setting, cases.len().div_ceil(self.cases_in_a_row))?;
        let state = &compiled.layout.state;
        let mut singletons = vec![0; state.region(None).stride];
        let mut set = |column: ColumnId, words: &[u32]| {
            let at = state.offset(column).expect("a singleton has a place");
            singletons[at..][..words.len()].copy_from_slice(words);
        };
        set(self.last, &[cases.len() as u32 - 1]);
        for argument in &self.arguments {
            match argument {
                Argument::Counted(sequence, [first, step]) => {
                    let progression = sequence.progression(cases)?;
                    set(*first, &[progression.first]);
                    set(*step, &[progression.step]);
                }
                Argument::Single(value, column) => {
                    let numbers = value
                        .data
                        .iter()
                        .zip(self.program.columns[*column].ty.scalars());
                    set(
                        *column,
                        &Vec::from_iter(numbers.map(|(number, kind)| to_word(*number, kind))),
                    );
                }
            }
        }
        let results = state.column(self.result).expect("the results have a place");
        let row_width = self.cases_in_a_row * self.call.result.width();
        let engine = &setting.engine;
        let mut state = engine.run_once(&compiled.plan, &singletons, setting.deadline)?;
        if results.stride != row_width {
            for row in 1..results.rows {
                let padded = results.at + row * results.stride;
                state.copy_within(padded..padded + row_width, results.at + row * row_width);
            }
        }
        Some(Batch {
            state,
            results_at: results.at,
            first_case: cases.start,
        })
    }

    /// Some `cases` of a batch, as a value.
    pub fn stretch(
        &self,
        worker: &Evaluation,
        batch: &Batch,
        cases: Range<usize>,
    ) -> Outcome<Array> {
        let kinds = self.call.result.scalars();
        let start = batch.results_at + (cases.start - batch.first_case) * kinds.len();
        let words = &batch.state[start..][..cases.len() * kinds.len()];
        let numbers = if kinds.iter().all(|kind| *kind == Scalar::Float) {
            widened(words.iter().copied())
        } else {
            let words = words.iter().zip(kinds.iter().cycle());
            words.map(|(word, kind)| from_word(*word, *kind)).collect()
        };
        let mut array = Array::new(Shape::of_cases(cases), kinds.len(), numbers);
        let values = worker.maps(self.call.arguments.iter().map(|(_, value, _)| value))?;
        array
            .origins
            .push(Arc::new(Origin::of_call(self.call, &values)));
        Ok(array)
    }

    pub fn listing(&self) -> Listing {
        let compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        let longest = compiled
            .values()
            .next_back()
            .expect("it was compiled when it was made");
        Listing {
            name: self.call.function.name.to_string(),
            program: None,
            wgsl: longest.plan.wgsl.clone(),
        }
    }
}

/// A function with a loop takes one, since a driver may limit the turns of a whole invocation.
fn cases_in_a_row(call: &Call) -> usize {
    let facts = &call.function.facts;
    let by_size = LONGEST_ROW / facts.size.max(1) as usize;
    let by_width = WIDEST_ROW / call.result.width();
    match facts.loops {
        true => 1,
        false => 1 << by_size.min(by_width).clamp(1, MOST_CASES_IN_A_ROW).ilog2(),
    }
}

impl Evaluation<'_> {
    /// The generator whose cases the value is, bit for bit.
    fn sequence_of(&self, value: &Expr) -> Option<Sequence> {
        match &value.kind {
            ExprKind::Input(slot) => self.streams.deferred.get(slot)?.sequence,
            ExprKind::Apply(Op::Reinterpret, operands) => self.sequence_of(&operands[0]),
            _ => None,
        }
    }
}
