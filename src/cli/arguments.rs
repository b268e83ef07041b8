//! The commands and their flags. The doc comments here are the text of `--help`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::diagnostic::Severity;
use crate::{project, proof};

const EXIT_STATUSES: &str = "\
Exit status:
  0  everything holds
  1  a proof or a live check failed, or a mutant survived
  2  an error in the sources, the configuration or the call
  3  a fault of the machine: no such adapter, a lost device, a full disk";

/// Proves GPU kernels, then publishes them as a static site
#[derive(Debug, Parser)]
#[command(name = "docsite", version, after_help = EXIT_STATUSES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Common {
    /// The project's folder [default: the nearest one upwards with a docsite.json]
    #[arg(long, global = true, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// What runs the kernels: auto, gpu, interpreter, or part of an adapter's name [default: auto]
    #[arg(long, global = true, env = "DOCSITE_ADAPTER", value_name = "NAME")]
    pub adapter: Option<String>,
    /// Neither read nor write the cache
    #[arg(long, global = true)]
    pub no_cache: bool,
    /// Look inside each claim's ranges for the input that comes nearest to failing
    #[arg(long, global = true)]
    pub search: bool,
    /// Judge each claim under the errors that WGSL allows any GPU
    #[arg(long, global = true)]
    pub portable: bool,
    /// The seed of the random cases
    #[arg(long, global = true, default_value_t = 0, value_name = "N")]
    pub seed: u64,
    /// The time that each proof may take before it fails
    #[arg(long, global = true, default_value = "120", value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Duration,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Prove everything, then write the site
    Build {
        /// Write the site even if proofs fail, with the failures shown
        #[arg(long)]
        keep_going: bool,
        /// Take every warning for an error
        #[arg(long)]
        deny_warnings: bool,
        /// The form of the report
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Prove and check links, and write no site
    Check {
        /// Only the pages whose paths hold one of these
        #[arg(value_name = "FILTER")]
        filters: Vec<String>,
        /// Only the I-th of N even shares of the proofs, counting from 1
        #[arg(long, value_name = "I/N", value_parser = shard)]
        shard: Option<(usize, usize)>,
        /// Test the proofs: list the changes to a law that they let through
        #[arg(long)]
        mutate: bool,
        /// Take every warning for an error
        #[arg(long)]
        deny_warnings: bool,
        /// The form of the report
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Serve the site on this machine, and rebuild it as files change
    Serve {
        /// The port; 0 takes any free one [default: 3000, or any if that is taken]
        #[arg(long)]
        port: Option<u16>,
    },
    /// Start a project, with a first law and a workflow that publishes it
    Init {
        /// Where to put it [default: the current folder]
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
        /// Mount a folder of shaders, in place of the first law; this may be repeated
        #[arg(long, value_name = "NAME=FOLDER", value_parser = mount)]
        shaders: Vec<(String, PathBuf)>,
    },
    /// Add a law with its three proofs, or a page for a module that has none
    New {
        /// Its path under the laws folder, such as force/drag; end it in .wgsl for a WGSL law
        path: String,
    },
    /// List each function with the proofs that reach it, and run nothing
    Functions {
        /// Only the laws whose paths hold one of these
        #[arg(value_name = "FILTER")]
        filters: Vec<String>,
        /// The form of the list
        #[arg(long, default_value = "human", value_parser = list_format())]
        format: Format,
    },
    /// Print the laws as one WGSL module
    Export {
        /// Only the laws whose paths hold one of these
        #[arg(value_name = "FILTER")]
        filters: Vec<String>,
    },
    /// List what can run proofs, best first
    Adapters,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
    Junit,
    Github,
}

impl Common {
    pub fn proof_options(&self) -> proof::Options {
        proof::Options {
            seed: self.seed,
            timeout: self.timeout,
            use_cache: !self.no_cache,
            filters: Vec::new(),
            shard: None,
            mutate: false,
            not_before: None,
            search: self.search,
            portable: self.portable,
        }
    }
}

impl Command {
    /// What a warning counts as.
    pub fn warnings(&self) -> Severity {
        match self {
            Self::Build {
                deny_warnings: true,
                ..
            }
            | Self::Check {
                deny_warnings: true,
                ..
            } => Severity::Error,
            _ => Severity::Warning,
        }
    }

    pub fn format(&self) -> Format {
        match self {
            Self::Build { format, .. }
            | Self::Check { format, .. }
            | Self::Functions { format, .. } => *format,
            _ => Format::Human,
        }
    }
}

impl Format {
    /// The format that a call asks for, read without the rest of the call, which may be wrong.
    pub fn asked_for(call: impl Iterator<Item = OsString>) -> Self {
        let words: Vec<String> = call
            .map(|word| word.to_string_lossy().into_owned())
            .collect();
        let mut words = words.iter().flat_map(|word| word.splitn(2, '='));
        let value = words
            .find(|word| *word == "--format")
            .and_then(|_| words.next());
        value
            .and_then(|value| Self::from_str(value, false).ok())
            .unwrap_or_default()
    }
}

fn seconds(text: &str) -> Result<Duration, String> {
    // Long enough to mean "never", and short enough to add to a clock.
    const THIRTY_YEARS: f64 = 1e9;
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds > 0.0);
    let seconds = seconds.ok_or("it must be a positive number of seconds")?;
    Ok(Duration::from_secs_f64(seconds.min(THIRTY_YEARS)))
}

fn list_format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(["human", "json"]).try_map(|name| Format::from_str(&name, false))
}

fn mount(text: &str) -> Result<(String, PathBuf), String> {
    let parts = text
        .split_once('=')
        .filter(|(_, folder)| !folder.is_empty());
    let (name, folder) = parts.ok_or("it must be NAME=FOLDER, such as engine=src/shaders")?;
    match project::fault_of_mount_name(name) {
        Some(fault) => Err(fault.into()),
        None => Ok((name.to_owned(), folder.into())),
    }
}

fn shard(text: &str) -> Result<(usize, usize), String> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    let valid = numbers.filter(|(index, count)| (1..=*count).contains(index));
    valid.ok_or_else(|| "it must be I/N with I from 1 to N, such as 2/4".into())
}
