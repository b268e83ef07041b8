//! Chooses the adapter, and runs jobs on it.

use std::sync::{Arc, OnceLock};

use crate::codegen::{self, Compiled, Effort, Request, Tuning};
use crate::deadline::Deadline;
use crate::diagnostic::Diagnostic;
use crate::emulate::{self, Binary32};
use crate::gpu::{self, Failure, Gpu, INSTALL_ADVICE, Received, Work};
use crate::interpret::{self, Mode};
use crate::ir::{ColumnId, Job, Lowered, Recording, Stop};
use crate::plan::{AdapterInfo, AdapterKind, Plan};
use crate::resource::Resource;
use crate::shader::Launch;

/// A larger frame is read from the state rather than recorded.
const LARGEST_FRAME: usize = 1 << 22;

/// The adapter that runs kernels. It is not looked for until it is asked for, nor started until a kernel needs it.
pub struct Engine {
    choice: String,
    may_interpret: bool,
    /// `None` inside is the interpreter.
    chosen: OnceLock<Result<Option<&'static Gpu>, Diagnostic>>,
}

/// Where a job's shader comes from.
#[derive(Clone, Copy)]
pub(super) enum Shader {
    /// The job's program, in the form that suits the adapter.
    Tuned,
    /// The job's program, in the form that a live page gives to every browser.
    Published,
}

fn interpreter() -> AdapterInfo {
    AdapterInfo {
        name: "interpreter".into(),
        backend: "none".into(),
        kind: AdapterKind::Interpreter,
        driver: String::new(),
    }
}

impl Engine {
    /// `choice` is `auto`, `gpu`, `interpreter` or part of an adapter's name.
    /// With `may_interpret`, `auto` falls back to the interpreter, and warns, where there is no GPU.
    pub fn new(choice: &str, may_interpret: bool) -> Self {
        Self {
            choice: choice.to_lowercase(),
            may_interpret,
            chosen: OnceLock::new(),
        }
    }

    /// Everything that can run proofs, best first; the interpreter is last.
    pub fn adapters() -> Vec<AdapterInfo> {
        gpu::list()
            .iter()
            .map(|gpu| gpu.info.clone())
            .chain([interpreter()])
            .collect()
    }

    fn chosen(&self) -> Result<Option<&'static Gpu>, Diagnostic> {
        let choose = || match self.choice.as_str() {
            "interpreter" => Ok(None),
            "auto" if self.may_interpret => Ok(gpu::list().first()),
            "auto" | "gpu" => gpu::list().first().map(Some).ok_or_else(|| {
                let error = Diagnostic::error(None, "there is no GPU adapter to run the proofs on")
                    .hint(INSTALL_ADVICE);
                error.hint("or pass `--adapter interpreter` to prove them without one")
            }),
            part => gpu::list()
                .iter()
                .find(|gpu| gpu.info.name.to_lowercase().contains(part))
                .map(Some)
                .ok_or_else(|| {
                    let names: Vec<String> = Self::adapters()
                        .into_iter()
                        .map(|adapter| adapter.name)
                        .collect();
                    let error =
                        Diagnostic::error(None, format!("no adapter's name contains `{part}`"));
                    error
                        .suggest(part, ["auto", "gpu", "interpreter"])
                        .hint(format!("this machine has: {}", names.join("; ")))
                }),
        };
        self.chosen.get_or_init(choose).clone()
    }

    pub(super) fn adapter(&self) -> Result<AdapterInfo, Diagnostic> {
        Ok(self
            .chosen()?
            .map_or_else(interpreter, |gpu| gpu.info.clone()))
    }

    fn has_fallen_back(&self) -> bool {
        self.choice == "auto" && matches!(self.chosen(), Ok(None))
    }

    pub(super) fn fallback_warning(&self) -> Option<Diagnostic> {
        let message = "there is no GPU adapter, so the proofs ran on the built-in interpreter";
        self.has_fallen_back()
            .then(|| Diagnostic::warning(None, message).hint(INSTALL_ADVICE))
    }

    fn gpu(&self) -> Result<Option<&'static Gpu>, Stop> {
        self.chosen().map_err(|error| Stop::Machine(error.message))
    }

    /// Fails if the launch is past the adapter's limits.
    pub(super) fn admit(&self, launch: &Launch) -> Result<(), Stop> {
        match self.gpu()? {
            Some(gpu) => gpu::require_within(launch, &gpu.limits()).map_err(Stop::TooLarge),
            None => Self::admit_on_host(launch),
        }
    }

    pub(super) fn admit_on_host(launch: &Launch) -> Result<(), Stop> {
        gpu::require_within(launch, &gpu::interpreter_limits()).map_err(Stop::TooLarge)
    }

    pub(super) fn launch(
        &self,
        launch: &Launch,
        resources: &mut [Resource<f64>],
    ) -> Result<(), Stop> {
        let Some(gpu) = self.gpu()? else {
            return Ok(emulate::launch(launch, resources, Binary32)?);
        };
        gpu.launch(launch, resources)
            .map_err(|failure| match failure {
                Failure::Cut => Stop::Cut,
                Failure::Fault(fault) => Stop::Fault(fault),
                Failure::Timeout => Stop::Timeout,
                Failure::Machine(message) => Stop::Machine(message),
            })
    }

    /// A program that takes one step, for [`Self::run_once`]. `None` if there is no GPU, or the program is too large.
    pub(super) fn compile_once(&self, program: &Lowered) -> Option<Compiled> {
        let request = Request {
            program,
            extents: &program.sized(),
            recorded: &[],
            repeats: false,
            effort: Effort::Usual,
            tuning: tuning_for(self.gpu().ok()??),
        };
        codegen::compile(&request).ok()
    }

    /// The state's words at the end, if all goes well. At the start they are `initial`, and zeros after that.
    pub(super) fn run_once(
        &self,
        plan: &Plan,
        initial: &[u32],
        deadline: Deadline,
    ) -> Option<Vec<u32>> {
        let work = Work {
            plan,
            initial,
            steps: 1,
            every: 1,
            receive: None,
            is_one_of_many: true,
            deadline,
        };
        self.gpu().ok()??.run(work).ok()
    }

    /// Gives the shader too.
    pub(super) fn run(&self, job: Job, shader: Shader) -> Result<(Recording, Arc<str>), Stop> {
        let gpu = self.gpu()?;
        let tuning = match (shader, gpu) {
            (Shader::Tuned, Some(gpu)) => tuning_for(gpu),
            _ => Tuning::default(),
        };
        let size = |column: &ColumnId| {
            job.program.columns[*column].ty.width()
                * job.extents.rows(job.program.columns[*column].collection)
        };
        // With only a few frames, reading the state at each is as quick, and the kernel's loop stays bare.
        let is_worth_recording = job.steps.unwrap_or(1) / job.every > 2
            && job.recorded.iter().map(size).sum::<usize>() <= LARGEST_FRAME;
        let records_on_device = is_worth_recording || matches!(shader, Shader::Published);
        let recorded = if records_on_device {
            &job.recorded[..]
        } else {
            &[]
        };
        let compile = |effort| {
            codegen::compile(&Request {
                program: job.program,
                extents: &job.extents,
                recorded,
                repeats: job.steps.is_some(),
                effort,
                tuning,
            })
        };
        let Some(gpu) = gpu else {
            let wgsl = compile(Effort::Usual).map_err(Stop::TooLarge)?.plan.wgsl;
            return Ok((interpret::run(job, Mode::Binary32)?, wgsl));
        };
        let mut tried: Option<Arc<str>> = None;
        for effort in Effort::ALL {
            let compiled = compile(effort).map_err(Stop::TooLarge)?;
            if tried
                .replace(compiled.plan.wgsl.clone())
                .is_some_and(|last| last == compiled.plan.wgsl)
            {
                continue;
            }
            return match on_gpu(gpu, &job, &compiled) {
                Ok(recording) => Ok((recording, compiled.plan.wgsl)),
                Err(Failure::Cut) => continue,
                Err(Failure::Fault(fault)) => Err(Stop::Fault(fault)),
                Err(Failure::Timeout) => Err(Stop::Timeout),
                Err(Failure::Machine(message)) => Err(Stop::Machine(match codegen::validate_with(
                    &compiled.plan.wgsl,
                    naga::valid::Capabilities::all(),
                ) {
                    Err(invalid) => {
                        format!(
                            "docsite wrote invalid WGSL, which is its own fault; please report it\n{invalid}"
                        )
                    }
                    _ => message,
                })),
            };
        }
        Err(Stop::Cut)
    }
}

fn tuning_for(gpu: &Gpu) -> Tuning {
    Tuning {
        avoids_indexing: gpu.is_lavapipe(),
        has_slow_buffers: gpu.has_slow_buffers(),
    }
}

fn on_gpu(
    gpu: &Gpu,
    job: &Job,
    Compiled { plan, layout }: &Compiled,
) -> Result<Recording, Failure> {
    let mut recorded = vec![Vec::new(); job.recorded.len()];
    let mut receive = |received: Received| {
        let (arrangement, words) = match received {
            Received::State(words) => (&layout.state, words),
            Received::Frames(words) => (&layout.frame, words),
        };
        job.recorded
            .iter()
            .zip(&mut recorded)
            .for_each(|(column, values)| arrangement.read(job.program, *column, words, values));
    };
    let state = gpu.run(Work {
        plan,
        initial: &layout.pack(job.program, &job.state),
        steps: job.steps.unwrap_or(1),
        every: job.every,
        receive: (!job.recorded.is_empty()).then_some(&mut receive),
        is_one_of_many: false,
        deadline: job.deadline,
    })?;
    let mut kept = vec![Vec::new(); job.kept.len()];
    job.kept
        .iter()
        .zip(&mut kept)
        .for_each(|(column, values)| layout.state.read(job.program, *column, &state, values));
    Ok(Recording { recorded, kept })
}
