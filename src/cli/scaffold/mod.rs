//! `docsite init` and `docsite new`. Neither overwrites a file.

mod law;
mod module;
mod mounts;
mod names;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::arguments::Common;
use super::report::{Exit, Report};
use super::{pipeline, terminal};
use crate::diagnostic::Diagnostic;
use crate::project::{CONFIG_FILE, Language, Project, paths};

/// A path from the project's root, and its text.
type NewFile = (String, String);

const WORKFLOW: &str = ".github/workflows/docsite.yml";

/// `shaders` are the folders to mount, each with its name, as the call gave them.
pub fn init(folder: Option<&Path>, shaders: &[(String, PathBuf)]) -> Exit {
    let root = folder.unwrap_or(Path::new("."));
    let files = match first_files(root, shaders) {
        Ok(files) => files,
        Err(error) => return Report::of_mistake(error).complain(),
    };
    let (kept, files): (Vec<_>, Vec<_>) = files
        .into_iter()
        .partition(|(path, _)| root.join(path).symlink_metadata().is_ok());
    for (path, _) in kept {
        let advice = if path == ".gitignore" {
            "; add /site and /.docsite to it"
        } else {
            ""
        };
        terminal::note(&format!("kept your {path}{advice}"));
    }
    let change_folder = folder
        .map(|folder| format!("cd {}, then ", folder.display()))
        .unwrap_or_default();
    create(
        root,
        &files,
        &format!("{change_folder}`docsite serve` shows the site, and `docsite build` writes it"),
    )
}

fn first_files(root: &Path, shaders: &[(String, PathBuf)]) -> Result<Vec<NewFile>, Diagnostic> {
    let whole = paths::whole(root)?;
    let mounts = mounts::setting(&whole, shaders)?;
    if root.join(CONFIG_FILE).symlink_metadata().is_ok() {
        let error = Diagnostic::error(None, format!("`{}` is a project already", root.display()));
        return Err(error.hint(match mounts {
            Some(mounts) => format!("add this line to its {CONFIG_FILE}: \"shaders\": {mounts}"),
            None => "`docsite new PATH` adds a law to it".into(),
        }));
    }
    let file = |path: &str, text: &str| (path.to_owned(), text.to_owned());
    let mut files = vec![
        file(".gitignore", include_str!("files/gitignore")),
        file(WORKFLOW, include_str!("files/workflow.yml")),
    ];
    // A folder that has its own laws needs no example among them.
    if fs::read_dir(root.join("laws")).map_or(true, |mut entries| entries.next().is_none()) {
        files.push(file("laws/index.md", include_str!("files/index.md")));
        if mounts.is_none() {
            let route = ["motion", "thrown_ball"].map(str::to_owned);
            files.extend(law::files(
                &Project::default(),
                "laws",
                &route,
                Language::Trait,
            ));
        }
    }

    let name = whole.file_name().unwrap_or("laws".as_ref());
    let title = serde_json::json!(names::title(&name.to_string_lossy()));
    let config = match mounts {
        Some(mounts) => include_str!("files/shaders.json").replace("\"@SHADERS@\"", &mounts),
        None => include_str!("files/docsite.json").to_owned(),
    };
    // The configuration comes last, so that an `init` which failed half-way can be run again.
    files.push(file(
        CONFIG_FILE,
        &config.replacen("\"@TITLE@\"", &title.to_string(), 1),
    ));
    Ok(files)
}

pub fn new(common: &Common, path: &str) -> Exit {
    let opened = pipeline::open(common);
    let configured = opened.is_usable();
    // The project's other mistakes need not stop it from getting a law.
    let (report, _) = opened.load(&mut |_| {});
    if !configured {
        return report.complain();
    }
    match law::plan(&report.project, path) {
        Ok((files, next)) => create(&report.project.root, &files, next),
        Err(error) => Report::of_mistake(error).complain(),
    }
}

/// Makes all of the files, or none.
fn create(root: &Path, files: &[NewFile], next: &str) -> Exit {
    let mut made = Vec::new();
    for (name, text) in files {
        let path = root.join(name);
        let file = fs::create_dir_all(path.parent().unwrap_or(root))
            .and_then(|()| File::create_new(&path));
        let written = file
            .inspect(|_| made.push(path))
            .and_then(|mut file| file.write_all(text.as_bytes()));
        if let Err(cause) = written {
            made.iter().for_each(|path| drop(fs::remove_file(path)));
            let error = Diagnostic::error(None, format!("cannot create `{name}`: {cause}"));
            let report = match cause.kind() {
                io::ErrorKind::AlreadyExists
                | io::ErrorKind::NotADirectory
                | io::ErrorKind::InvalidFilename => Report::of_mistake(error),
                _ => Report::of_fault(error),
            };
            return report.complain();
        }
    }
    terminal::print(|out| {
        files
            .iter()
            .try_for_each(|(name, _)| writeln!(out, "created {name}"))?;
        writeln!(out, "Next: {next}.")
    })
}
