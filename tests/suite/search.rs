//! `--search`: what it finds, what it leaves alone, and how it tells of an input.

use serde_json::{Value, json};

use crate::common::{Run, Scratch};

const LAW: &str = "namespace demo;
float gap(float x) { return x < 0.3712 ? 1 : x > 0.3712 ? 1 : 0; }
float residual(float x) { return x * x * x - 7; }
float<1/m> closeness(vector<float<m>, 3> a, vector<float<m>, 3> b) { return 1 / length(a + b); }
float slope(float a, float b) { return (a * a - b * b) / (a - b); }
float bump(float x) { return x * (1 - x); }
float picked(float x) { let values = array(1.0, 2.0); return values[integer(2 * x)]; }
";

fn project(cell: &str) -> Scratch {
    let page = format!("## Curve: the worst\n\n```proof\n{cell}\n```\n");
    Scratch::new(&[("laws/demo.trait", LAW), ("laws/demo.md", &page)])
}

/// The cell passes on its own cases.
fn search(cell: &str) -> Run {
    let project = project(cell);
    project.interpret(&["check"]).exits(0);
    project.interpret(&["check", "--search", "--format", "json"])
}

fn searches(run: &Run) -> Vec<Value> {
    let report = run.json();
    let expectations = report["proofs"][0]["expectations"].as_array().unwrap();
    expectations
        .iter()
        .map(|found| found["search"].clone())
        .collect()
}

fn input(search: &Value, name: &str) -> f64 {
    search["inputs"][name][0].as_f64().unwrap()
}

#[test]
fn it_finds_constants_equal_and_opposite_arguments_roots_and_faults() {
    let cell = "let x = uniform(0, 1, 50); expect gap(x) == 1;";
    search(cell).exits(1).says("let x = 0.3712;");

    let cell =
        "let a = uniform(2.1, 2.9, 50); let b = uniform(2.6, 3.7, 50); expect slope(a, b) > 4;";
    let found = &searches(&search(cell).exits(1))[0];
    assert_eq!(input(found, "a"), input(found, "b"));

    let cell = "let a = uniform(vector(3 m, 5 m, -7 m), vector(3.9 m, 5.9 m, -6.1 m), 50);
        let b = uniform(vector(-3.5 m, -5.5 m, 6.5 m), vector(-2.2 m, -4.2 m, 7.7 m), 50);
        expect closeness(a, b) > 0;";
    search(cell)
        .exits(1)
        .says("let a = vector(3.0 m, 5.0 m, -7.0 m);");

    let cell = "let x = uniform(0, 100, 50); expect residual(x) == x ^ 3 - 7 within 1%;";
    let found = &searches(&search(cell).exits(1))[0];
    assert!((input(found, "x") - 7f64.cbrt()).abs() < 1e-4, "{found}");

    let cell = "let x = uniform(0, 1, 50); expect picked(x) > 0;";
    search(cell)
        .exits(1)
        .says("let x = 1.0;")
        .says("out of range");
}

#[test]
fn the_lines_that_it_gives_fail_when_they_are_pasted() {
    for claim in ["residual(x) == x ^ 3 - 7 within 1%", "gap(x) == 1"] {
        let run = search(&format!("let x = uniform(0, 100, 50); expect {claim};")).exits(1);
        let line = &run.json()["proofs"][0]["failures"][0]["hints"][0];
        let pasted = project(&format!("{} expect {claim};", line.as_str().unwrap()));
        pasted
            .interpret(&["check"])
            .exits(1)
            .says("this expectation fails");
    }
}

#[test]
fn it_finds_the_top_of_a_hill_and_names_it_as_the_proof_does() {
    let cell = "let x = 0.1 * linspace(1, 7, 2);
        expect bump(x) == 0 within 0.5;
        let (u, v) = grid(linspace(0, 0.3, 2), [1.0, 2.0]);
        expect v * bump(u) <= 0 within 1;
        expect bump(uniform(0.75, 1, 3)) < 1;";
    let found = searches(&search(cell).exits(0));
    assert!((found[0]["used"].as_f64().unwrap() - 0.5).abs() < 1e-6);
    assert!((input(&found[0], "x") - 0.5).abs() < 1e-3);
    assert_eq!(
        found[1]["inputs"],
        json!({ "u": [f64::from(0.3f32)], "v": [2.0] })
    );
    assert_eq!(found[2]["inputs"], json!({ "uniform(0.75, 1, 3)": [0.75] }));
}

#[test]
fn it_keeps_to_what_a_claim_says() {
    let cell = "let x = uniform(0, 1, 50);
        expect picked(x) > 0 where x < 1;
        let up = linspace(0, 1, 5); let down = linspace(2, 1, 5);
        expect slope(up + 3, down) == 5 within 0.001%;
        expect bump(x) * x == x * x * (1 - x) within 4 roundings;
        expect bump(x) == 0 within 1.1 * max(bump(x));
        expect bump(x) <= max(bump(x));
        expect mean(bump(x)) < 0.2;
        expect bump(up) == [0, 0.1875, 0.25, 0.1875, 0];
        expect up - previous(up) <= 0.25 + bump(0);";
    let run = search(cell)
        .exits(0)
        .says("4 expectations searched, 4 cannot be");
    let was_searched: Vec<bool> = searches(&run).iter().map(Value::is_object).collect();
    assert_eq!(
        was_searched,
        [true, true, true, true, false, false, false, false]
    );
}

#[test]
fn the_configuration_turns_it_on_for_the_pages_and_it_repeats() {
    let project = project("let x = uniform(0, 0.25, 50); expect bump(x) == 0 within 0.375;");
    project.run(&["build"]).exits(0);
    assert!(
        !project
            .read("site/demo/index.html")
            .contains("searched inputs")
    );
    project.write("docsite.json", r#"{ "search": true }"#);
    project.run(&["build"]).exits(0).never_says("cached");
    let page = project.read("site/demo/index.html");
    assert!(page.contains("searched inputs is <code>x = 0.25</code>, which uses 50% of tolerance"));
    project.run(&["build"]).exits(0).says("1 cached");
    project
        .run(&["build", "--no-cache"])
        .exits(0)
        .says("is up to date");
}
