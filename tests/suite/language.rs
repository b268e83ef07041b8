//! `tests/language` is a project whose proofs state what the language must compute. It and the library itself are
//! checked on two drivers that share no compiler, and on the interpreter.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::common::{Run, Scratch};

/// The Vulkan driver that comes with Chromium.
fn swiftshader() -> PathBuf {
    let browser = std::env::var_os("CHROMIUM")
        .and_then(|path| Some(Path::new(&path).canonicalize().ok()?.parent()?.to_owned()));
    let known = [
        "/usr/lib/chromium",
        "/usr/lib64/chromium-browser",
        "/opt/google/chrome",
        "/snap/chromium/current/usr/lib/chromium-browser",
    ];
    let folders = browser.into_iter().chain(known.map(PathBuf::from));
    let mut manifests = folders.map(|folder| folder.join("vk_swiftshader_icd.json"));
    manifests
        .find(|manifest| manifest.exists())
        .expect("Chromium's SwiftShader was not found: set CHROMIUM to the browser's binary")
}

pub fn on_swiftshader(project: &Scratch, arguments: &[&str]) -> Run {
    let manifest = swiftshader().to_string_lossy().into_owned();
    let environment = [
        ("VK_ICD_FILENAMES", &*manifest),
        ("VK_DRIVER_FILES", &*manifest),
        ("DOCSITE_ADAPTER", "swiftshader"),
    ];
    project.run_with(arguments, &environment)
}

/// Checks a project of this repository on the adapter, and gives its proofs.
pub fn check(folder: &str, adapter: &str) -> Vec<Value> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let arguments = [
        "check",
        "--no-cache",
        "--format",
        "json",
        "--root",
        root.to_str().unwrap(),
    ];
    let run = match adapter {
        "swiftshader" => on_swiftshader(&Scratch::empty(), &arguments),
        _ => Scratch::empty().run_with(&arguments, &[("DOCSITE_ADAPTER", adapter)]),
    };
    let report = run.json();
    let proofs = report["proofs"].as_array().unwrap().clone();
    let failures: Vec<&Value> = proofs
        .iter()
        .flat_map(|proof| proof["failures"].as_array().unwrap())
        .collect();
    assert!(
        run.status == 0 && proofs.len() > 10,
        "{:#}\n{failures:#?}",
        report["diagnostics"]
    );
    assert_eq!(report["diagnostics"], Value::Array(Vec::new()));
    proofs
}

#[test]
fn the_language_on_the_default_adapter() {
    check("tests/language", "gpu");
}

#[test]
fn the_language_on_swiftshader() {
    check("tests/language", "swiftshader");
}

#[test]
fn the_language_on_the_interpreter() {
    check("tests/language", "interpreter");
}

/// A tolerance that is nearly used up here may fail on a reader's GPU.
fn assert_room(proofs: &[Value]) {
    for proof in proofs {
        for expectation in proof["expectations"].as_array().unwrap() {
            let used = expectation["used"].as_f64().unwrap_or(0.0);
            assert!(
                used <= 0.6,
                "{}:{} uses {used} of its tolerance",
                proof["page"],
                expectation["line"]
            );
        }
    }
}

#[test]
fn the_library_holds_with_room_on_the_default_adapter() {
    assert_room(&check(".", "gpu"));
}

#[test]
fn the_library_holds_with_room_on_swiftshader() {
    assert_room(&check(".", "swiftshader"));
}

/// The manual's `trait` fences are files, its `program` fences cells, and each `proof` fence a proof.
#[test]
fn the_examples_of_the_manual_hold() {
    for name in ["inputs.md", "language.md", "particles.md", "proofs.md"] {
        let manual = std::fs::read_to_string(
            Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("docs")
                .join(name),
        )
        .unwrap();
        let project = Scratch::new(&[]);
        let (mut page, mut proofs) = (String::new(), 0);
        for (number, fence) in manual.split("\n```").skip(1).step_by(2).enumerate() {
            match fence.split_once('\n').unwrap() {
                ("trait", code) => project.write(&format!("laws/_example{number}.trait"), code),
                ("program", code) => page += &format!("```program\n{code}\n```\n\n"),
                ("proof", code) => {
                    page += &format!("## Limit: example {number}\n\n```proof\n{code}\n```\n\n");
                    proofs += 1;
                }
                (language, _) => {
                    assert!(
                        ["text", "wgsl", "diff"].contains(&language),
                        "{name} has a `{language}` fence"
                    )
                }
            }
        }
        project.write("laws/examples.md", page);
        let report = project.run(&["check", "--format", "json"]).exits(0).json();
        assert!(
            proofs > 2 && report["proofs"].as_array().unwrap().len() == proofs,
            "{name}"
        );
    }
}
