//! Each file of `tests/errors` marks its bad lines with `// error:`, `// warning:` or `// failure:` and some words of
//! the message. Exactly those must be reported, and a snapshot shows each whole report beside its source.

use std::path::Path;

use serde_json::Value;

use crate::common::Scratch;

fn reported(report: &Value) -> Vec<(u64, String, String)> {
    let list = |value: &Value| value.as_array().unwrap().clone();
    let entry = |found: &Value, kind: &str| {
        (
            found["line"].as_u64().unwrap(),
            kind.into(),
            found["message"].as_str().unwrap().into(),
        )
    };
    let diagnostics = list(&report["diagnostics"])
        .into_iter()
        .map(|found| entry(&found, found["severity"].as_str().unwrap()));
    let failures = list(&report["proofs"])
        .into_iter()
        .flat_map(|proof| list(&proof["failures"]));
    let mut all: Vec<_> = diagnostics
        .chain(failures.map(|found| entry(&found, "failure")))
        .collect();
    all.sort();
    all
}

fn check(name: &str, status: i32) {
    let source = std::fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/errors")
            .join(name),
    )
    .unwrap();
    // A hidden law needs no proofs.
    let path = if name.ends_with(".trait") {
        format!("laws/_{name}")
    } else {
        format!("laws/{name}")
    };
    let project = Scratch::new(&[(&path, &source)]);
    let found = reported(
        &project
            .run(&["check", "--adapter", "interpreter", "--format", "json"])
            .exits(status)
            .json(),
    );
    let marks = source.lines().zip(1..).filter_map(|(line, number)| {
        let (kind, words) = line.rsplit_once("// ")?.1.split_once(": ")?;
        Some((number, kind, words))
    });
    let marks: Vec<(u64, &str, &str)> = marks.collect();
    let places = found
        .iter()
        .map(|(line, kind, _)| (*line, kind.as_str()))
        .collect::<Vec<_>>();
    assert_eq!(
        places,
        marks
            .iter()
            .map(|(line, kind, _)| (*line, *kind))
            .collect::<Vec<_>>(),
        "{found:#?}"
    );
    for ((line, _, message), (.., words)) in found.iter().zip(&marks) {
        assert!(
            message.contains(words),
            "line {line} says `{message}`, not `{words}`"
        );
    }
    let report = project.run(&["check", "--adapter", "interpreter"]).stdout;
    // The last line is the summary, which holds a time.
    let report = report
        .trim_end()
        .rsplit_once('\n')
        .map_or("", |(diagnostics, _)| diagnostics);
    insta::with_settings!({ snapshot_path => "../errors", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, report);
    });
}

#[test]
fn syntax() {
    check("syntax.trait", 2);
}

#[test]
fn particles() {
    check("particles.md", 2);
}

#[test]
fn units() {
    check("units.trait", 2);
}

#[test]
fn names() {
    check("names.trait", 2);
}

#[test]
fn types() {
    check("types.trait", 2);
}

#[test]
fn programs() {
    check("programs.md", 2);
}

#[test]
fn widgets() {
    check("widgets.live.md", 2);
    check("idle_widgets.live.md", 0);
}

#[test]
fn proofs() {
    check("proofs.md", 2);
}

#[test]
fn mistakes_that_only_evaluation_finds() {
    check("evaluation.md", 2);
}

#[test]
fn failures() {
    check("failures.md", 1);
}

#[test]
fn each_limit_is_named() {
    let doubling = (1..40)
        .map(|n| {
            format!(
                "float f{n}(float x) {{ return f{0}(x) + f{0}(x + 1); }}",
                n - 1
            )
        })
        .collect::<String>();
    let calls = (1..40)
        .map(|n| format!("void p{n}() {{ p{0}(); p{0}(); }}", n - 1))
        .collect::<String>();
    for (source, limit) in [
        (format!("float f(float x) {{ return {}x{}; }}", "(".repeat(300), ")".repeat(300)), "256 deep"),
        (format!("float f(float x) {{ return {}x; }}", "-".repeat(100_000)), "256 deep"),
        (format!("float f(float x) {{ {}{} return x; }}", "if (x > 0) {".repeat(40), "}".repeat(40)), "32 deep"),
        (format!("float f(float x) {{ return x{}; }}", " + x".repeat(100_000)), "2048 operations"),
        (format!("float f0(float x) {{ return x; }} {doubling}"), "500000 operations"),
        (format!("struct {{ float x; }} s; void p0() {{ s.x += 1; }} {calls} void main() {{ p39(); }}"), "2000 calls"),
        ("float f(auto x) { return f(array(x)); } float g() { return f(1); }".into(), "expands without end"),
        ("float f() { array<array<float, 4000>, 4000> a; return 1; }".into(), "the limit is 4096"),
        (
            "float f() { var x = 0.0; for (i in 0..2000000000) { x += 1; } return x; } const float c = f();".into(),
            "turns",
        ),
    ] {
        Scratch::new(&[("laws/_law.trait", &format!("namespace demo;\n{source}"))])
            .run(&["check"])
            .exits(2)
            .says(limit);
    }
}

#[test]
fn a_chain_of_calls_past_the_limit_is_refused_in_either_order() {
    let link = |n: usize| format!("float f{n}(float x) {{ return f{}(x) + 1; }}\n", n + 1);
    let mut chain: Vec<String> = (0..3000).map(link).collect();
    chain.push("float f3000(float x) { return x; }\n".into());
    for _ in 0..2 {
        let law = format!("namespace chain;\n{}", chain.concat());
        Scratch::new(&[("laws/chain.trait", &law)])
            .run(&["check", "--adapter", "interpreter"])
            .exits(2)
            .says("nest more than 4096 deep");
        chain.reverse();
    }
}
