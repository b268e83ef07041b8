//! The command line: its commands, their reports, and the server.

mod arguments;
#[cfg(unix)]
mod crash;
mod functions;
mod last_build;
mod memory;
mod pipeline;
mod progress;
mod report;
mod scaffold;
mod serve;
mod terminal;

use arguments::{Arguments, Command, Common, Format};
use clap::{CommandFactory, Parser};
use pipeline::{Goal, Pipeline};
use report::{Exit, Report};

use crate::diagnostic::Diagnostic;
use crate::{gpu, output, proof, workspace};

/// Runs the command that the process was called with, and ends the process with its status.
///
/// It must be called before the process has any other thread.
pub fn run() -> ! {
    hush_display_probe();
    #[cfg(unix)]
    crash::end_plainly();
    let arguments = Arguments::try_parse().unwrap_or_else(|error| finish(reject_call(&error)));
    // Without a handler, Ctrl-C still ends the process, as a kill would.
    let _ = ctrlc::set_handler(|| {
        output::stop_writing();
        terminal::note("\ninterrupted");
        finish(Exit::Interrupted)
    });
    let format = arguments.command.format();
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(proof::STACK_BYTES)
        .build_global();
    let thread = std::thread::Builder::new().stack_size(proof::STACK_BYTES);
    let started = pool
        .map_err(std::io::Error::other)
        .and_then(|()| thread.spawn(|| finish(execute(arguments))));
    let fault = match started.map(|thread| thread.join()) {
        Err(cause) => Diagnostic::error(None, format!("cannot start a thread: {cause}")),
        Ok(_) => report::internal_fault(),
    };
    finish(Report::of_fault(fault).deliver(format))
}

fn execute(Arguments { command, common }: Arguments) -> Exit {
    let mut options = common.proof_options();
    let format = command.format();
    let warnings = command.warnings();
    let goal = match command {
        Command::Build { keep_going, .. } => Goal::Write { keep_going },
        Command::Check {
            filters,
            shard,
            mutate,
            ..
        } => {
            options = proof::Options {
                filters,
                shard,
                mutate,
                ..options
            };
            Goal::Check
        }
        Command::Serve { port } => return serve::serve(&common, port),
        Command::Init { folder, shaders } => {
            return scaffold::init(folder.or(common.root).as_deref(), &shaders);
        }
        Command::Functions { filters, format } => {
            return functions::list(&common, &filters, format);
        }
        Command::New { path } => return scaffold::new(&common, &path),
        Command::Export { filters } => return export(&common, &filters),
        Command::Adapters => return adapters(),
        Command::Completions { shell } => return completions(shell),
    };
    let mut pipeline = Pipeline::new(&common, options, warnings);
    let report = pipeline.run(goal, &mut |_| {});
    // Freeing a large project, or closing the device, would only delay the exit.
    finish(report.deliver(format))
}

fn export(common: &Common, filters: &[String]) -> Exit {
    let (mut report, usable) = pipeline::open(common).load(&mut |_| {});
    let mut module = None;
    if usable {
        let diagnostics;
        (module, diagnostics) = workspace::export(&report.project, filters);
        report.add(diagnostics);
    }
    match (report.complain(), module) {
        (Exit::Success, Some(module)) => terminal::print(|out| out.write_all(module.as_bytes())),
        (exit, _) => exit.max(Exit::Mistake),
    }
}

fn adapters() -> Exit {
    let adapters = proof::Engine::adapters();
    let printed = terminal::print(|out| {
        adapters.iter().try_for_each(|adapter| {
            let kind = format!("{:?}", adapter.kind).to_lowercase();
            let driver = if adapter.driver.is_empty() {
                String::new()
            } else {
                format!("  [{}]", adapter.driver)
            };
            writeln!(
                out,
                "{kind:<12} {:<7} {}{driver}",
                adapter.backend, adapter.name
            )
        })
    });
    if adapters.len() == 1 {
        terminal::note(&format!("there is no GPU adapter: {}", gpu::INSTALL_ADVICE));
    }
    printed
}

fn completions(shell: clap_complete::Shell) -> Exit {
    // clap_complete panics if it cannot write, so it is given memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "docsite", &mut script);
    terminal::print(|out| out.write_all(&script))
}

/// Shows the help, the version, or what is wrong with the call. A tool that asked for a report still gets one.
fn reject_call(error: &clap::Error) -> Exit {
    if !error.use_stderr() {
        return terminal::print_styled(&error.render().ansi().to_string());
    }
    let _ = error.print();
    match Format::asked_for(std::env::args_os()) {
        Format::Human => Exit::Mistake,
        format => {
            let text = error.render().to_string();
            let message = text
                .split("\n\n")
                .next()
                .unwrap_or_default()
                .trim_start_matches("error: ");
            Report::of_mistake(Diagnostic::error(None, message))
                .print(format)
                .max(Exit::Mistake)
        }
    }
}

/// Mesa's device-select layer asks the display which GPU comes first, and with no desktop session prints errors that
/// look like ours. It has nothing to choose there unless one of its own variables is set, so it is turned off.
#[allow(unsafe_code)]
fn hush_display_probe() {
    let uses = ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"];
    if cfg!(target_os = "linux") && uses.iter().all(|name| std::env::var_os(name).is_none()) {
        // SAFETY: no other thread exists yet, so none is reading the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

/// Ends the process at once. Everything that was printed has been flushed.
///
/// Another thread may still be inside a GPU driver, loading it or waiting on a proof that timed out. The C library's
/// `exit` would destroy the driver's globals under that thread, so where `_exit` exists it is used instead.
#[allow(unsafe_code)]
fn finish(exit: Exit) -> ! {
    #[cfg(unix)]
    {
        // SAFETY: this is `_exit`'s signature in POSIX, and it has no preconditions.
        unsafe extern "C" {
            safe fn _exit(status: std::ffi::c_int) -> !;
        }
        _exit(exit as i32)
    }
    #[cfg(not(unix))]
    std::process::exit(exit as i32)
}
