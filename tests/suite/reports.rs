//! The four forms of report, and the exit statuses.

use serde_json::{Value, json};

use crate::common::{Scratch, WEIGHT};

fn failing() -> Scratch {
    let project = Scratch::new(&WEIGHT);
    project.edit("laws/weight.md", "== 0 N", "== 1 N");
    project
}

#[test]
fn json_gives_each_proof_with_its_expectations_and_prints() {
    let run = failing().interpret(&["check", "--format", "json"]).exits(1);
    let report = run.json();
    assert_eq!(
        (&report["format"], &report["adapter"]["kind"]),
        (&json!(1), &json!("interpreter"))
    );
    assert_eq!(
        (&report["diagnostics"], &report["mutants"]),
        (&json!([]), &json!([]))
    );

    let pick =
        |value: &Value, keys: &[&str]| Value::from_iter(keys.iter().map(|key| value[key].clone()));
    let [curve, limit] = report["proofs"].as_array().unwrap().as_slice() else {
        panic!("{report}")
    };
    let about = ["page", "line", "kind", "title", "status", "cached"];
    assert_eq!(
        pick(curve, &about),
        json!([
            "laws/weight.md",
            5,
            "curve",
            "it grows with mass",
            "passed",
            false
        ])
    );
    let counts = ["line", "status", "checked", "failed"];
    assert_eq!(
        pick(&curve["expectations"][0], &counts),
        json!([10, "passed", 2, 0])
    );
    assert_eq!(
        pick(&limit["expectations"][0], &counts),
        json!([16, "failed", 1, 1])
    );
    assert_eq!(
        pick(&limit["failures"][0], &["file", "line"]),
        json!(["laws/weight.md", 16])
    );
    assert_eq!(curve["prints"][0]["unit"], "N");
    assert_eq!(
        run.printed("force"),
        [9.80665_f32, 2.0 * 9.80665].map(f64::from)
    );
}

#[test]
fn json_has_null_for_a_number_that_is_not_finite() {
    let project = Scratch::new(&WEIGHT);
    project.edit(
        "laws/weight.md",
        "print(force);",
        "let over = 1 / [0.0, 4.0]; print(over);",
    );
    let report = project
        .interpret(&["check", "--format", "json"])
        .exits(0)
        .json();
    assert_eq!(
        report["proofs"][0]["prints"][0]["values"],
        json!([null, 0.25])
    );
}

#[test]
fn every_kind_of_failure_still_gives_a_report() {
    let project = Scratch::new(&WEIGHT);
    let calls: [(&[&str], i32); 5] = [
        (&["--shard", "0/2"], 2),
        (&["--no-such-flag"], 2),
        (&["--root", "absent"], 2),
        (&["no_such_page"], 2),
        (&["--adapter", "no such adapter"], 3),
    ];
    for (arguments, status) in calls {
        let report = |format| {
            project
                .interpret(&[&["check", format], arguments].concat())
                .exits(status)
        };
        let json = report("--format=json").json();
        let error = json["diagnostics"][0].as_object().unwrap();
        assert_eq!(
            [&error["file"], &error["line"], &error["column"]],
            [&Value::Null; 3],
            "{arguments:?}"
        );
        assert!(error["severity"] == "error" && json["proofs"].is_array());
        assert!(report("--format=junit").stdout.contains("<error "));
        assert!(
            report("--format=github")
                .stdout
                .starts_with("::error title=docsite::")
        );
    }
}

#[test]
fn the_gravest_status_wins() {
    let project = failing();
    project.interpret(&["check"]).exits(1);
    project.write("laws/guide.md", "[gone](gone.md)");
    project
        .interpret(&["check"])
        .exits(2)
        .says("laws/guide.md:1:")
        .says("laws/weight.md:16:");
    project
        .interpret(&["check", "--adapter", "no such adapter"])
        .exits(3)
        .says("laws/guide.md:1:");
}

#[test]
fn people_get_failures_on_standard_output_and_warnings_on_standard_error() {
    let project = failing();
    project.write(
        "laws/bare.trait",
        "namespace demo;\nfloat bare(float x) { return x; }\n",
    );
    let run = project.interpret(&["check"]).exits(1).never_says("\x1b");
    for shown in [
        "limit: nothing weighs nothing",
        "laws/weight.md:16:1",
        "expect weight(0 kg) == 1 N;",
    ] {
        assert!(run.stdout.contains(shown), "{}", run.stdout);
    }
    assert!(
        run.stdout
            .lines()
            .last()
            .unwrap()
            .starts_with("failed: 1 proof passed, 1 failed"),
        "{}",
        run.stdout
    );
    assert!(run.stderr.contains("laws/bare.trait") && !run.stdout.contains("laws/bare.trait"));
    assert!(
        run.stderr
            .contains("passed  laws/weight.md  curve: it grows with mass")
    );

    let check = ["check", "--adapter", "interpreter"];
    project
        .run_with(&check, &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "")])
        .says("\x1b[");
    project
        .run_with(&check, &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")])
        .never_says("\x1b");
}

#[test]
fn a_very_long_line_is_not_echoed() {
    let project = Scratch::new(&[(
        "laws/long.md",
        &format!("{} [gone](gone.md)", "word ".repeat(2000)),
    )]);
    assert!(
        project
            .interpret(&["check"])
            .exits(2)
            .says("laws/long.md:1:")
            .stdout
            .len()
            < 1000
    );
}

#[test]
fn junit_has_a_case_for_each_proof_and_keeps_text_as_text() {
    let project = failing();
    project.edit(
        "laws/weight.md",
        "nothing weighs nothing",
        "a < b & \"c\" \u{1}\u{ffff}",
    );
    let xml = project
        .interpret(&["check", "--format", "junit"])
        .exits(1)
        .stdout;
    assert_eq!(
        [
            xml.matches("<testcase ").count(),
            xml.matches("<failure ").count()
        ],
        [2, 1],
        "{xml}"
    );
    assert!(
        xml.contains(
            "name=\"limit: a &lt; b &amp; &quot;c&quot; \u{fffd}\" classname=\"laws/weight.md\""
        ),
        "{xml}"
    );
    assert!(xml.contains("laws/weight.md:16:1: "), "{xml}");
}

#[test]
fn junit_tells_two_proofs_of_one_title_apart() {
    let project = failing();
    project.edit(
        "laws/weight.md",
        "Curve: it grows with mass",
        "Limit: nothing weighs nothing",
    );
    project
        .interpret(&["check", "--format", "junit"])
        .says("name=\"limit: nothing weighs nothing\" ")
        .says("name=\"limit: nothing weighs nothing (2)\" ");
}

#[test]
fn a_denied_warning_is_an_error_that_keeps_the_last_good_site() {
    let project = Scratch::new(&WEIGHT);
    project.interpret(&["build", "--deny-warnings"]).exits(0);
    let good = project.files("site");
    // One is found as pages are read, the other as they are proved.
    let warned = [
        ("laws/note.md", "##Limit: no space"),
        (
            "laws/bare.trait",
            "namespace demo;\nfloat bare(float x) { return x; }\n",
        ),
    ];
    for (path, text) in warned {
        project.write(path, text);
        project.interpret(&["check"]).exits(0);
        for command in ["check", "build"] {
            let run = project.interpret(&[command, "--deny-warnings", "--format", "json"]);
            assert_eq!(run.exits(2).error_places(), [format!("{path}:1")]);
        }
        assert!(good == project.files("site"));
        project.remove(path);
    }
}

#[test]
fn github_annotations_are_escaped_and_start_at_the_repository() {
    let project = Scratch::new(&[
        WEIGHT[0],
        (
            "laws/a,5%.md",
            &failing()
                .read("laws/weight.md")
                .replace(" weight(", " demo.weight("),
        ),
    ]);
    let above = project.path("..");
    let environment = [
        ("DOCSITE_ADAPTER", "interpreter"),
        ("GITHUB_WORKSPACE", above.to_str().unwrap()),
    ];
    let run = project
        .run_with(&["check", "--format", "github"], &environment)
        .exits(1);
    let [warning, error] = run.stdout.lines().collect::<Vec<_>>()[..] else {
        panic!("{}", run.stdout)
    };
    assert!(
        warning.starts_with("::warning file=project/laws/weight.trait,"),
        "{warning}"
    );
    let place = "::error file=project/laws/a%2C5%25.md,line=16,col=1,title=limit%3A nothing weighs nothing::";
    assert!(error.starts_with(place), "{error}");
}

#[test]
fn a_surviving_mutant_is_in_every_form_of_report() {
    let project = Scratch::new(&WEIGHT);
    project.edit("laws/weight.md", "within 0.1%", "within 50%");
    let report = |format| {
        project
            .interpret(&["check", "--mutate", "--format", format])
            .exits(1)
    };
    let json = report("json").json();
    let mutant = &json["mutants"][0];
    assert_eq!(
        (&mutant["file"], &mutant["line"]),
        (&json!("laws/weight.trait"), &json!(5))
    );
    let (from, to) = (
        mutant["from"].as_str().unwrap(),
        mutant["to"].as_str().unwrap(),
    );
    assert!(WEIGHT[0].1.contains(from) && from != to);
    report("human").says(&format!(
        "laws/weight.trait:5:{}: a mutant survived: `{from}` -> `{to}`",
        mutant["column"]
    ));
    report("junit").says("<failure message=\"a mutant survived");
    report("github").says("::error file=laws/weight.trait,line=5,");
}
