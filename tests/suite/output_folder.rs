//! What a build may and may not do to the output folder.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::common::{Run, Scratch, WEIGHT};

const MANIFEST: &str = "site/.docsite-manifest.json";

fn built() -> Scratch {
    let project = Scratch::new(&[
        ("laws/notes/one.md", "# One"),
        ("laws/notes/data.txt", "old"),
    ]);
    build(&project).exits(0);
    project
}

#[track_caller]
fn build(project: &Scratch) -> Run {
    project.interpret(&["build", "--no-cache"])
}

fn start_build(project: &Scratch) -> Child {
    let mut command = project.command(&["build", "--adapter", "interpreter"]);
    command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

#[track_caller]
fn assert_refused(project: &Scratch, reason: &str) {
    let before = project.files("..");
    build(project).exits(2).says(reason);
    assert!(before == project.files(".."), "something was touched");
}

#[test]
fn a_folder_that_overlaps_the_sources_is_refused() {
    let project = Scratch::new(&[("src/laws/index.md", "")]);
    let outputs = [
        (".", "holds the project"),
        ("..", "holds the project"),
        ("src", "contains the laws"),
        ("absent/../src/laws", "is the laws"),
        ("src/laws/out", "lies inside the laws"),
        ("templates/out", "lies inside the templates"),
        (".docsite", "is the cache"),
        ("docsite.json/out", "cannot be made"),
    ];
    for (output, reason) in outputs {
        project.write(
            "docsite.json",
            json!({ "laws": "src/laws", "output": output }).to_string(),
        );
        assert_refused(&project, reason);
    }
    project.write(
        "docsite.json",
        r#"{ "laws": "src/laws", "output": "../public/laws" }"#,
    );
    build(&project).exits(0);
    assert!(project.exists("../public/laws/index.html"));
}

#[test]
fn a_folder_of_other_work_is_refused_before_anything_is_proved() {
    let project = Scratch::new(&WEIGHT);
    project.write("site/.git/HEAD", "main");
    project.write("site/old/essay.txt", "mine");
    assert_refused(&project, "such as `site/old/essay.txt`");
    build(&project).never_says("passed");
    project.interpret(&["check"]).exits(0);
    project.remove("site/old/essay.txt");
    build(&project).exits(0);
    assert_eq!(project.read("site/.git/HEAD"), "main");
}

#[test]
fn the_manifest_lists_the_site_and_only_those_files_are_pruned() {
    let project = built();
    let listed: Vec<_> = project
        .files("site")
        .into_keys()
        .filter(|path| !MANIFEST.ends_with(path))
        .collect();
    let manifest: Value = serde_json::from_str(&project.read(MANIFEST)).unwrap();
    assert_eq!(manifest, json!({ "format": 1, "files": listed }));

    project.write("site/notes/mine.txt", "mine");
    project.remove("laws/notes");
    build(&project).exits(0).says("removed");
    assert_eq!(
        project.files("site/notes").into_keys().collect::<Vec<_>>(),
        ["mine.txt"]
    );
    assert!(!project.exists("site/notes/one") && !project.read(MANIFEST).contains("notes"));
}

#[test]
fn a_foreign_file_in_the_way_is_an_error_unless_it_is_the_same() {
    let project = built();
    project.write("laws/CNAME", "ours.example");
    project.write("site/CNAME", "mine.example");
    assert_refused(&project, "`site/CNAME` stands where the site must go");
    project.write("site/CNAME", "ours.example");
    project.write("laws/two.md", "# Two");
    project.write("site/two", "a file where a folder must be");
    assert_refused(&project, "`site/two` stands");
    project.remove("site/two");
    project.write(
        "site/two/index.html/mine.txt",
        "a folder where a file must be",
    );
    assert_refused(&project, "`site/two/index.html` stands");
    project.remove("site/two/index.html/mine.txt");
    build(&project).exits(0);
}

#[test]
fn a_file_and_a_folder_can_take_each_others_place() {
    let project = built();
    let as_folder = project.files("site");
    project.remove("laws/notes");
    project.write("laws/notes", "now a file");
    build(&project).exits(0);
    assert_eq!(project.read("site/notes"), "now a file");

    project.write("laws/notes.md", "# Both at once");
    assert_refused(&project, "notes");
    project.remove("laws/notes.md");

    project.remove("laws/notes");
    project.write("laws/notes/one.md", "# One");
    project.write("laws/notes/data.txt", "old");
    build(&project).exits(0);
    assert!(as_folder == project.files("site"));
}

#[test]
fn only_what_differs_is_written() {
    let project = built();
    let stamp = || {
        fs::metadata(project.path("site/notes/one/index.html"))
            .unwrap()
            .modified()
            .unwrap()
    };
    let before = stamp();
    build(&project).exits(0).says("`site` is up to date");
    project.write("site/notes/data.txt", "odd");
    project.remove("site/index.html");
    build(&project).exits(0).says("2 files written");
    assert_eq!(
        (project.read("site/notes/data.txt").as_str(), stamp()),
        ("old", before)
    );
}

#[test]
fn a_manifest_that_cannot_be_trusted_deletes_nothing() {
    let project = built();
    project.write("site/.git/HEAD", "main");
    for path in [
        "../laws/notes/one.md",
        project.path("docsite.json").to_str().unwrap(),
        ".git/HEAD",
        "a//b",
    ] {
        project.write(
            MANIFEST,
            json!({ "format": 1, "files": [path] }).to_string(),
        );
        assert_refused(&project, "which docsite never writes");
    }
    project.write(MANIFEST, r#"{ "format": 2 }"#);
    assert_refused(&project, "format 2");
    project.write(MANIFEST, r#"{ "format": 1, "fi"#);
    assert_refused(&project, "is damaged");
}

#[test]
fn a_failed_proof_leaves_the_site_unless_told_to_keep_going() {
    let project = Scratch::new(&WEIGHT);
    build(&project).exits(0);
    let good = project.files("site");
    project.edit("laws/weight.md", "== 0 N", "== 77 N");
    build(&project).exits(1);
    assert!(good == project.files("site"));
    project.interpret(&["build", "--keep-going"]).exits(1);
    assert!(project.read("site/weight/index.html").contains("77"));

    // The built-in theme stands in for one that cannot render, so no page is pruned.
    let failing = project.files("site");
    project.write("templates/base.html", "{% if %}");
    project
        .interpret(&["build", "--keep-going"])
        .exits(2)
        .says("templates/base.html");
    assert!(failing.keys().eq(project.files("site").keys()));
    assert!(
        project
            .read("site/index.html")
            .contains("templates/base.html:1")
    );
}

#[test]
fn builds_that_are_killed_or_race_are_mended_by_the_next() {
    let project = built();
    for number in 0..40 {
        project.write(&format!("laws/bulk/{number}.bin"), vec![number; 200_000]);
    }
    for moment in ["site/.docsite-staging", "site/bulk", "site/bulk/20.bin"] {
        let mut child = start_build(&project);
        while child.try_wait().unwrap().is_none() && !project.exists(moment) {}
        child.kill().unwrap();
        child.wait().unwrap();
        let copied = project
            .files("site")
            .into_iter()
            .filter(|(path, _)| path.starts_with("bulk/"));
        assert!(
            copied.into_iter().all(|(_, bytes)| bytes.len() == 200_000),
            "a file was truncated"
        );

        // What the killed build did write must be known as docsite's, or it could not be pruned.
        fs::rename(project.path("laws/bulk"), project.path("aside")).unwrap();
        build(&project).exits(0);
        assert!(project.files("site") == built().files("site") && !project.exists("site/bulk"));
        fs::rename(project.path("aside"), project.path("laws/bulk")).unwrap();
    }

    build(&project).exits(0);
    let alone = project.files("site");
    project.remove("site");
    for mut child in [(); 3].map(|()| start_build(&project)) {
        assert!(child.wait().unwrap().success());
    }
    assert!(alone == project.files("site"));
}

#[cfg(unix)]
#[test]
fn nothing_is_written_or_deleted_through_a_link() {
    let project = built();
    fs::rename(project.path("site/notes"), project.path("moved")).unwrap();
    project.link("site/notes", "../moved");
    let moved = project.files("moved");
    assert_refused(&project, "`site/notes` stands");

    project.remove("laws/notes");
    project.remove("site/index.html");
    project.link("site/index.html", "../moved/data.txt");
    project.link("site/.docsite-staging", "../moved");
    build(&project).exits(0);
    assert!(moved == project.files("moved") && !project.path("site/index.html").is_symlink());

    project.link("alias", "laws");
    project.write("docsite.json", r#"{ "output": "alias/out" }"#);
    assert_refused(&project, "lies inside the laws");
}

#[cfg(unix)]
#[test]
fn running_out_of_room_leaves_the_last_good_site() {
    let project = built();
    let good = project.files("site");
    project.write("laws/notes/one.md", "# Changed");
    project.write("laws/large.bin", vec![1; 4 << 20]);
    // A limit on the size of files fails a write just as a full disk does.
    let script = "trap '' XFSZ; ulimit -f 2000; exec \"$0\" build --adapter interpreter";
    let mut limited = Command::new("sh");
    limited
        .args(["-c", script, env!("CARGO_BIN_EXE_docsite")])
        .current_dir(&project.root);
    Run::from(limited.output().unwrap())
        .exits(3)
        .says("cannot write `site/large.bin`");
    assert!(good == project.files("site") && !project.exists("site/.docsite-staging"));
}

/// Starts a build that stops at the locked output folder. Gives the rest of its standard error too.
#[cfg(unix)]
fn waiting_build(project: &Scratch) -> (Child, impl Iterator<Item = String>) {
    let mut child = start_build(project);
    let mut said = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(said.any(|line| line.contains("waiting for another build")));
    (child, said)
}

/// Sends a signal, and gives the exit status.
#[cfg(unix)]
fn end_by(signal: &str, child: &mut Child) -> Option<i32> {
    let script = format!("kill -{signal} {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &script])
            .status()
            .unwrap()
            .success()
    );
    child.wait().unwrap().code()
}

#[cfg(unix)]
#[test]
fn a_driver_that_crashes_is_a_plain_fault_and_leaves_the_site() {
    let project = built();
    let old = project.files("site");
    project.write("laws/notes/one.md", "# Changed");
    let lock = fs::File::open(project.path("site")).unwrap();
    lock.lock().unwrap();
    for signal in ["SEGV", "BUS", "ILL", "FPE", "ABRT"] {
        let (mut child, mut said) = waiting_build(&project);
        assert_eq!(end_by(signal, &mut child), Some(3), "{signal}");
        assert!(
            said.any(|line| line.contains("inside the GPU driver")),
            "{signal}"
        );
    }
    assert!(old == project.files("site"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_a_build_with_one_whole_site() {
    let interrupt = |child: &mut Child| end_by("INT", child);
    let project = built();
    let old = project.files("site");
    project.write("laws/notes/one.md", "# Changed");
    project.write("laws/large.bin", vec![1; 60 << 20]);

    let lock = fs::File::open(project.path("site")).unwrap();
    lock.lock().unwrap();
    let (mut child, _said) = waiting_build(&project);
    assert_eq!(interrupt(&mut child), Some(130));
    assert!(old == project.files("site"));

    let mut child = start_build(&project);
    lock.unlock().unwrap();
    while !project.exists("site/.docsite-staging") && !project.exists("site/large.bin") {}
    interrupt(&mut child);
    let left = project.files("site");
    build(&project).exits(0);
    assert!(left == old || left == project.files("site"));
}
