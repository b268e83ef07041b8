//! `docsite init` and `docsite new`.

use crate::common::{Scratch, WEIGHT};

#[test]
fn a_new_project_builds_and_its_proofs_kill_every_mutant() {
    let project = Scratch::empty();
    project
        .run(&["init"])
        .exits(0)
        .says("created .github/workflows/docsite.yml");
    project.run(&["new", "shading/ease.wgsl"]).exits(0);
    let run = project
        .run(&["build"])
        .exits(0)
        .says("6 proofs passed")
        .never_says("warning");
    assert!(
        project.exists("site/motion/thrown_ball/index.html"),
        "{}",
        run.output()
    );
    let report = project
        .interpret(&["check", "motion", "--mutate", "--format", "json"])
        .exits(0)
        .json();
    assert!(
        report["mutation"]["tried"].as_u64().unwrap() >= 5,
        "{report}"
    );
}

#[test]
fn init_overwrites_nothing() {
    let project = Scratch::empty();
    project.write("my \"optics\"/.gitignore", "mine");
    project.write("my \"optics\"/laws/lens.md", "# Lens");
    project
        .run(&["init", "my \"optics\""])
        .exits(0)
        .says("kept your .gitignore");
    let made = project.files("my \"optics\"");
    let names: Vec<_> = made.keys().collect();
    assert_eq!(
        names,
        [
            ".github/workflows/docsite.yml",
            ".gitignore",
            "docsite.json",
            "laws/lens.md"
        ]
    );
    assert_eq!(made[".gitignore"], b"mine");
    assert_eq!(
        serde_json::from_slice::<serde_json::Value>(&made["docsite.json"]).unwrap()["title"],
        "My \"optics\""
    );

    project
        .run(&["init", "my \"optics\""])
        .exits(2)
        .says("is a project already");
    assert!(made == project.files("my \"optics\""));
}

#[test]
fn any_file_name_gives_a_law_that_holds() {
    let project = Scratch::new(&WEIGHT);
    let paths = [
        "laws/air/drag.trait",
        "air/lift-off",
        "air/lift_off",
        "air-/lift_off",
        "3 body/2nd law",
        "for/let",
        "line",
        "uniform",
        "time",
        "pi",
        "m",
        "g0",
        "demo",
        "speed/x",
        "thé/θ",
        "[*]",
        "sub/weight",
        "Limit: none",
        "version.2",
    ];
    for path in paths {
        project.run(&["new", path]).exits(0);
    }
    let run = project.interpret(&["build"]).exits(0).never_says("warning");
    run.says(&format!("{} proofs passed", 2 + 3 * paths.len()));
    assert!(
        project
            .read("laws/air/drag.trait")
            .contains("namespace air;")
    );
    assert!(
        project.read("laws/time.trait").contains("namespace demo;"),
        "a law joins its neighbours' namespace"
    );

    for path in ["w/loop.wgsl", "w/clamp.wgsl", "w/f32.wgsl", "w/t.wgsl"] {
        project.run(&["new", path]).exits(0);
    }
    project
        .run(&["check", "laws/w/"])
        .exits(0)
        .says("12 proofs passed");
}

#[test]
fn new_refuses_a_place_that_is_taken_or_gets_no_page() {
    let project = Scratch::new(&[
        WEIGHT[0],
        WEIGHT[1],
        ("laws/guide/index.md", ""),
        ("laws/caf\u{e9}.md", ""),
    ]);
    let before = project.files("..");
    let outside = project.path("../outside");
    let paths = [
        "weight",
        "weight.wgsl",
        "guide",
        "cafe\u{301}",
        "../up",
        outside.to_str().unwrap(),
        "",
        "a/",
        "_a",
        ".a",
        "a/index",
        "a.live",
    ];
    for path in paths {
        project
            .run(&["new", path])
            .exits(2)
            .says("cannot make a law");
    }
    assert!(before == project.files(".."));
}
