//! Makes scratch projects and runs the binary in them.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A law and its page, whose two proofs hold. The page's expectations stand on lines 10 and 16.
pub const WEIGHT: [(&str, &str); 2] = [
    (
        "laws/weight.trait",
        "namespace demo;\n\nfloat<N> weight(float<kg> mass)\n{\n  return mass * g0;\n}\n",
    ),
    (
        "laws/weight.md",
        "# Weight\n\nWhat a mass weighs.\n\n## Curve: it grows with mass\n\n```proof\n\
         let force = weight([1 kg, 2 kg]);\nprint(force);\nexpect force == [9.80665 N, 19.6133 N] within 0.1%;\n```\n\n\
         ## Limit: nothing weighs nothing\n\n```proof\nexpect weight(0 kg) == 0 N;\n```\n",
    ),
];

/// A project in a temporary folder, which is removed when this is dropped. Its parent folder is scratch too.
pub struct Scratch {
    pub root: PathBuf,
    _parent: TempDir,
}

impl Scratch {
    /// A project of these files, by path and text. `docsite.json` is `{}` unless it is among them.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self::empty();
        project.write("docsite.json", "{}");
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    /// A folder with nothing in it.
    pub fn empty() -> Self {
        let parent = TempDir::new().unwrap();
        let root = parent.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        Self {
            root,
            _parent: parent,
        }
    }

    /// A project of the fences that `<!-- file: PATH -->` marks in pages of the manual.
    pub fn of_examples(manual: &[&str]) -> Self {
        let project = Self::new(&[]);
        for example in manual
            .iter()
            .flat_map(|page| page.split("<!-- file: ").skip(1))
        {
            let (path, block) = example.split_once(" -->\n").unwrap();
            let (opening, rest) = block.split_once('\n').unwrap();
            let fence = opening.trim_end_matches(char::is_alphabetic);
            project.write(path, rest.split_once(&format!("\n{fence}\n")).unwrap().0);
        }
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub fn exists(&self, path: &str) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path))
            .unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
    }

    /// Replaces a text that stands in the file exactly once.
    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert_eq!(
            text.matches(old).count(),
            1,
            "`{old}` must stand once in {path}"
        );
        self.write(path, text.replace(old, new));
    }

    /// Makes a symbolic link at `path`.
    #[cfg(unix)]
    pub fn link(&self, path: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
    }

    /// Removes a file, or a folder with all that it holds.
    pub fn remove(&self, path: &str) {
        let path = self.path(path);
        if path.is_dir() {
            fs::remove_dir_all(path)
        } else {
            fs::remove_file(path)
        }
        .unwrap();
    }

    /// The bytes of every file under a folder, by its path from there.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let folder = self.path(folder);
        let name = |path: &Path| {
            path.strip_prefix(&folder)
                .unwrap()
                .to_string_lossy()
                .replace('\\', "/")
        };
        let entries = walkdir::WalkDir::new(&folder)
            .into_iter()
            .map(Result::unwrap);
        let files = entries.filter(|entry| entry.file_type().is_file());
        files
            .map(|entry| (name(entry.path()), fs::read(entry.path()).unwrap()))
            .collect()
    }

    /// The binary, ready to run in the project. It uses a GPU unless `DOCSITE_ADAPTER` is set.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_docsite"));
        let adapter = std::env::var("DOCSITE_ADAPTER").unwrap_or_else(|_| "gpu".into());
        command
            .args(arguments)
            .current_dir(&self.root)
            .env("DOCSITE_ADAPTER", adapter)
            .env_remove("CLICOLOR_FORCE");
        command
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Run {
        self.run_with(arguments, &[])
    }

    /// Runs the binary with the interpreter, for a test that has nothing to do with the GPU.
    #[track_caller]
    pub fn interpret(&self, arguments: &[&str]) -> Run {
        self.run_with(arguments, &[("DOCSITE_ADAPTER", "interpreter")])
    }

    /// Runs the binary with these further environment variables.
    #[track_caller]
    pub fn run_with(&self, arguments: &[&str], environment: &[(&str, &str)]) -> Run {
        Run::from(
            self.command(arguments)
                .envs(environment.iter().copied())
                .output()
                .unwrap(),
        )
    }
}

/// What a run of the binary gave. Its assertions can be chained.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    #[track_caller]
    fn from(output: Output) -> Self {
        let (stdout, stderr) = (
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        );
        assert!(
            output.status.code().is_some() && !stderr.contains("panicked"),
            "crashed:\n{stdout}\n{stderr}"
        );
        Self {
            status: output.status.code().unwrap_or_default(),
            stdout,
            stderr,
        }
    }
}

impl Run {
    /// Standard output, then standard error.
    pub fn output(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "wrong exit status:\n{}", self.output());
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.output().contains(text),
            "`{text}` is not in:\n{}",
            self.output()
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(
            !self.output().contains(text),
            "`{text}` is in:\n{}",
            self.output()
        );
        self
    }

    /// The report of a run with `--format json`.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error} in:\n{}", self.output()))
    }

    /// The places of the JSON report's errors, as `path:line`.
    #[track_caller]
    pub fn error_places(&self) -> Vec<String> {
        let report = self.json();
        let errors = report["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|found| found["severity"] == "error");
        errors
            .map(|error| {
                format!(
                    "{}:{}",
                    error["file"].as_str().unwrap_or_default(),
                    error["line"]
                )
            })
            .collect()
    }

    /// The values of the JSON report's first print of this name. One that is not finite is NaN.
    #[track_caller]
    pub fn printed(&self, name: &str) -> Vec<f64> {
        let report = self.json();
        let mut prints = report["proofs"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|proof| proof["prints"].as_array().unwrap());
        let print = prints
            .find(|print| print["name"] == name)
            .unwrap_or_else(|| panic!("no `{name}` in {report}"));
        print["values"]
            .as_array()
            .unwrap()
            .iter()
            .map(|value| value.as_f64().unwrap_or(f64::NAN))
            .collect()
    }
}
