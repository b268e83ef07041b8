//! What surrounds a proof: its tie to the law, the cache, shards, time-outs, mutants, WGSL laws and exports.

use serde_json::Value;

use crate::common::{Run, Scratch};
use crate::language::on_swiftshader;

const DRAG: &str = "namespace air;
float<N> drag(float<kg/m> coefficient, float<m/s> speed)
{
  return -coefficient * helpers.square(speed);
}
";
const HELPERS: &str = "namespace helpers;\nauto square(auto x) { return x * x; }\nfloat spare(float x) { return x; }\n";
const PAGE: &str = "# Drag

## Curve: the square law

```proof
let force = drag(2 kg/m, [1 m/s, 3 m/s]);
print(force);
expect force == [-2 N, -18 N];
```

## Invariant: it opposes

```proof
expect drag(2 kg/m, uniform(1 m/s, 2 m/s, 10)) < 0;
```

## Limit: at rest

```proof
expect drag(1 kg/m, 0) == 0;
```
";

fn drag() -> Scratch {
    let other = "## Limit: apart\n\n```proof\nexpect helpers.spare(1) == 1;\n```\n";
    Scratch::new(&[
        ("laws/drag.trait", DRAG),
        ("laws/drag.md", PAGE),
        ("laws/_helpers.trait", HELPERS),
        ("laws/other.md", other),
    ])
}

fn json(project: &Scratch, more: &[&str]) -> Run {
    project.run(&[&["check", "--format", "json"], more].concat())
}

fn each(run: &Run, key: &str) -> Vec<Value> {
    run.json()["proofs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|proof| proof[key].clone())
        .collect()
}

#[test]
fn the_cache_follows_exactly_what_a_proof_reaches() {
    let project = drag();
    let cached = |more: &[&str]| each(&json(&project, more), "cached");
    assert_eq!(cached(&[]), [false; 4]);
    project.edit(
        "laws/drag.md",
        "# Drag\n",
        "# Drag\n\nNew prose moves every line.\n",
    );
    project.edit(
        "laws/drag.trait",
        "namespace air;",
        "// A comment.\nnamespace air;",
    );
    let run = json(&project, &[]);
    assert_eq!(each(&run, "cached"), [true; 4]);
    assert_eq!(each(&run, "expectations")[0][0]["line"], 10);
    project.edit(
        "laws/_helpers.trait",
        "{ return x; }",
        "{ return 2 * x - 1; }",
    );
    assert_eq!(cached(&[]), [true, true, true, false]);
    project.edit("laws/_helpers.trait", "x * x", "2 * x * x");
    let run = json(&project, &[]).exits(1);
    assert_eq!(each(&run, "cached"), [false, false, false, true]);
    assert_eq!(run.printed("force"), [-4.0, -36.0]);
    assert_eq!(each(&json(&project, &[]).exits(1), "status")[0], "failed");
    assert_eq!(cached(&["--seed", "1"]), [false; 4]);
    assert_eq!(cached(&["--adapter", "interpreter"]), [false; 4]);
    assert_eq!(cached(&["--no-cache"]), [false; 4]);
}

#[test]
fn a_page_that_is_not_checked_again_misses_no_change_elsewhere() {
    let page = "## Limit: all\n```proof\nlet r = run(clock, steps = 1).state.n;\n\
        print(v = vector(a.f(1), shade.g(1), last(r), last(run(shown, steps = 1).state.n)));\nexpect a.f(1) > 0;\n```";
    let live = "```program\nnamespace shown;\nstruct { float n; } state;\nvoid main() { state.n = 5; }\n```";
    let project = Scratch::new(&[
        (
            "laws/a.trait",
            "namespace a; float f(float x) { return abs(x) * b.twice(1) * b.box().side; }",
        ),
        ("laws/a.md", page),
        ("laws/a.live.md", live),
        (
            "laws/_b.trait",
            "namespace b; float twice(float x) { return two * x; }",
        ),
        ("laws/_constant.trait", "namespace b; const float two = 2;"),
        (
            "laws/_struct.trait",
            "namespace b; struct box { float side = 1; };",
        ),
        ("laws/_main.trait", "namespace clock; void main() { }"),
        (
            "laws/_state.trait",
            "namespace clock; struct { float n = 4; } state;",
        ),
        (
            "laws/_later.trait",
            "namespace a; float unused(float x) { return 10 * x; }",
        ),
        (
            "laws/shade/_g.wgsl",
            "fn g(x: f32) -> f32 { return 3.0 * x; }",
        ),
    ]);
    assert_eq!(
        json(&project, &[]).exits(0).printed("v"),
        [2.0, 3.0, 4.0, 5.0]
    );
    // The page's outline, and the shader's definitions.
    assert_eq!(project.files(".docsite/pages").len(), 2);
    for (file, old, new, expected) in [
        ("laws/_constant.trait", "= 2", "= 6", [6.0, 3.0, 4.0, 5.0]),
        ("laws/_struct.trait", "= 1", "= 2", [12.0, 3.0, 4.0, 5.0]),
        ("laws/shade/_g.wgsl", "3.0", "7.0", [12.0, 7.0, 4.0, 5.0]),
        ("laws/_state.trait", "= 4", "= 8", [12.0, 7.0, 8.0, 5.0]),
        ("laws/a.live.md", "= 5", "= 9", [12.0, 7.0, 8.0, 9.0]),
        // A file that was never consulted comes to hide a built-in function.
        ("laws/_later.trait", "unused", "abs", [120.0, 7.0, 8.0, 9.0]),
        ("laws/_later.trait", "abs", "unused", [12.0, 7.0, 8.0, 9.0]),
    ] {
        project.edit(file, old, new);
        assert_eq!(
            json(&project, &[]).exits(0).printed("v"),
            expected,
            "{file}"
        );
    }
    project.remove(".docsite/proofs");
    assert_eq!(
        json(&project, &[]).exits(0).printed("v"),
        [12.0, 7.0, 8.0, 9.0]
    );
    project.remove("laws/_state.trait");
    json(&project, &[]).exits(2);
}

#[test]
fn a_cached_result_under_another_name_is_not_believed() {
    let project = drag();
    json(&project, &[]).exits(0);
    let entries = project.files(".docsite/proofs");
    let first = entries.values().next().unwrap();
    entries
        .keys()
        .for_each(|name| project.write(&format!(".docsite/proofs/{name}"), first));
    let run = json(&project, &[]).exits(0);
    assert_eq!(
        each(&run, "cached")
            .iter()
            .filter(|cached| **cached == true)
            .count(),
        1
    );
    assert_eq!(run.printed("force"), [-2.0, -18.0]);
}

#[test]
fn shards_are_even_and_their_caches_add_up() {
    let (whole, mut titles) = (drag(), Vec::new());
    for (shard, count) in [("1/3", 2), ("2/3", 1), ("3/3", 1)] {
        let part = drag();
        let own = each(&json(&part, &["--shard", shard]).exits(0), "title");
        assert_eq!(own.len(), count);
        titles.extend(own);
        part.files(".docsite")
            .into_iter()
            .for_each(|(name, bytes)| whole.write(&format!(".docsite/{name}"), bytes));
    }
    let run = whole.run(&["build", "--format", "json"]).exits(0);
    assert_eq!(
        (each(&run, "title"), each(&run, "cached")),
        (titles, vec![true.into(); 4])
    );
    assert!(each(&json(&whole, &["--shard", "9/9"]).exits(0), "title").is_empty());
}

#[test]
fn a_proof_on_a_laws_page_must_test_the_law() {
    for claim in [
        "1 N == 1 N within abs(drag(1 kg/m, 1 m/s))",
        "[1, 2] > 0 where drag(1 kg/m, [1 m/s, 2 m/s]) < 0",
        "reference(drag(1 kg/m, 0)) == 0",
        "helpers.spare(0) == 0",
    ] {
        let project = drag();
        project.edit("laws/drag.md", "drag(1 kg/m, 0) == 0", claim);
        assert_eq!(
            json(&project, &[]).exits(2).error_places(),
            ["laws/drag.md:17"],
            "{claim}"
        );
    }
}

#[test]
fn required_kinds_are_errors_and_an_unproved_law_a_warning() {
    let project = drag();
    project.write(
        "laws/bare.trait",
        "namespace air;\nfloat bare(float x) { return x; }",
    );
    project
        .run(&["check"])
        .exits(0)
        .says("this law is unproved");
    project.write("docsite.json", r#"{"require": ["curve", "limit"]}"#);
    project
        .run(&["check"])
        .exits(2)
        .says("no curve or limit proof");
    project.run(&["check", "drag"]).exits(0);
    project
        .run(&["check", "darg"])
        .exits(2)
        .says("did you mean `drag`?");
}

#[test]
fn with_no_driver_only_build_falls_back() {
    let environment = [
        ("VK_ICD_FILENAMES", "none"),
        ("VK_DRIVER_FILES", "none"),
        ("WGPU_BACKEND", "vulkan"),
        ("DOCSITE_ADAPTER", "auto"),
    ];
    let project = drag();
    project
        .run_with(&["check"], &environment)
        .exits(3)
        .says("mesa-vulkan-drivers");
    project
        .run_with(&["build"], &environment)
        .exits(0)
        .says("mesa-vulkan-drivers");
    assert!(project.read("site/drag/index.html").contains("interpreter"));
    project
        .run(&["check", "--adapter", "no such card"])
        .exits(3)
        .says("this machine has");

    project.write(
        "laws/shade.wgsl",
        "fn half(x: f32) -> f32 { return x / 2.0; }",
    );
    project.write(
        "laws/shade.md",
        "## Limit: one\n```proof\nexpect [for (x in [2]) half(x)] == 1;\n```",
    );
    project.write("docsite.json", r#"{ "skip_wgsl_without_gpu": true }"#);
    project
        .run_with(&["build"], &environment)
        .exits(0)
        .says("5 proofs passed");
    project.run_with(&["check"], &environment).exits(3);
    project.run(&["build"]).exits(0).says("5 proofs passed");
}

fn program(code: &str, claim: &str) -> Scratch {
    let page = format!(
        "## Limit: it\n\n```program\nnamespace made;\n{code}\n```\n\n```proof\n{claim}\n```\n"
    );
    Scratch::new(&[("laws/page.md", &page)])
}

#[test]
fn a_proof_that_runs_past_its_time_fails_and_is_not_cached() {
    let code = "struct { float x = 0.3; } s;\nvoid main() { s.x = fract(43.7 * sin(s.x)); }";
    let project = program(
        code,
        "expect last(run(made, steps = 2000000000, every = 2000000000).s.x) < 2;",
    );
    for adapter in ["gpu", "interpreter"] {
        project
            .run(&["check", "--timeout", "1", "--adapter", adapter])
            .exits(1)
            .says("time limit");
    }
    assert!(!project.exists(".docsite/proofs"));
}

#[test]
fn a_fault_names_its_line_and_its_step_in_every_form() {
    let code = "struct cell { integer n; };
lattice<cell, 1> cells(spacing = 1 m, boundary = wall);
integer beside(lattice<integer, 1> n) { return n[1]; }
void main() { cells.n = BEFORE + 1 + div(0, 70 - cells.n); }";
    for (before, size) in [
        ("cells.n", 5),
        ("beside(cells.n)", 5),
        ("beside(cells.n)", 500),
    ] {
        let claim = format!(
            "expect last(run(made, steps = 99, every = 99, cells.size = {size}).cells.n) == 99;"
        );
        let project = program(&code.replace("BEFORE", before), &claim);
        for adapter in ["gpu", "interpreter"] {
            project
                .run(&["check", "--adapter", adapter])
                .exits(1)
                .says("laws/page.md:8:")
                .says("divided by zero")
                .says("in step 71");
        }
    }
}

#[test]
fn a_loop_that_the_adapter_ends_early_gives_no_result() {
    let code = "integer odd(integer n) { var all = 0; for (i in 0..n) { if (i % 2 == 0) { continue; } all += 1; } return all; }";
    let run = program(code, "expect made.odd(300000) == 150000;").run(&["check"]);
    assert!(
        run.status == 0 || (run.status == 3 && run.output().contains("ended a loop")),
        "{}",
        run.output()
    );
}

#[test]
fn a_state_larger_than_one_binding_is_whole() {
    let code =
        "struct item { vector<integer, 8> a; integer b; };\nlattice<item, 1> items(spacing = 1 m, boundary = wall);
struct { integer wrong = 1; } s;
void main() { items.b = index(items); s.wrong = count(items.b) where items.b != index(items); }";
    program(
        code,
        "expect last(run(made, steps = 1, items.size = 4000000).s.wrong) == 0;",
    )
    .run(&["check"])
    .exits(0);
}

#[test]
fn an_array_may_be_longer_than_a_constructor_of_wgsl() {
    let listed: Vec<String> = (0..2100).map(|number| format!("{number}")).collect();
    let (listed, rest) = (listed.join(", "), listed[1..].join(", "));
    let law = format!(
        "namespace a;\ninteger f(integer i) {{ return array({listed})[i] + array(i, {rest})[2099 - i]; }}"
    );
    let page = "## Limit: ends\n```proof\nexpect f([0, 2099]) == [2099, 4198];\n```";
    on_swiftshader(
        &Scratch::new(&[("laws/a.trait", &law), ("laws/a.md", page)]),
        &["check"],
    )
    .exits(0);
}

#[test]
fn weak_proofs_let_mutants_through_and_strong_ones_do_not() {
    let project = drag();
    let report = json(&project, &["--mutate", "drag"]).exits(0).json();
    assert_eq!(report["mutation"]["tried"], 2, "{report}");
    project.edit("laws/drag.md", "force == [-2 N, -18 N]", "force < 0");
    let report = json(&project, &["--mutate", "drag"]).exits(1).json();
    let survivors = report["mutants"].as_array().unwrap();
    assert_eq!(survivors.len(), 1);
    assert_eq!(survivors[0]["line"], 4);
    assert_eq!(
        survivors[0]["to"],
        "1.1 * -coefficient * helpers.square(speed)"
    );
    project.edit("laws/drag.trait", "(speed);", "(speed); // equivalent:");
    json(&project, &["--mutate", "drag"]).exits(1);
    project.edit(
        "laws/drag.trait",
        "equivalent:",
        "equivalent: only the sign matters",
    );
    json(&project, &["--mutate", "drag"]).exits(0);
}

#[test]
fn a_wgsl_law_is_called_as_it_stands() {
    let law = "struct Ray { start: vec3f, hits: u32, lit: bool }
@group(0) @binding(0) var<uniform> tint: f32;
fn moved(m: mat3x2f, ray: Ray) -> Ray { return Ray(vec3f(m * ray.start, 0.0), ray.hits + 1u, !ray.lit); }
fn ray(x: f32) -> Ray { return Ray(vec3f(x, 10.0, 100.0), 2u, false); }
fn tinted(x: f32) -> f32 { return x * tint; }
";
    let page = "## Limit: rows are rows\n\n```proof
let found = moved(matrix(vector(1, 2, 3), vector(4, 5, 6)), ray([1, 2]));
expect found.start.xy == [vector(321, 654), vector(322, 658)];
expect found.hits == 3 && found.lit;\n```\n";
    let project = Scratch::new(&[("laws/light/rays.wgsl", law), ("laws/light/rays.md", page)]);
    project.run(&["check"]).exits(0);
    project.run(&["check", "--adapter", "interpreter"]).exits(0);
    project.edit("laws/light/rays.md", "ray([1, 2])", "ray(tinted(1))");
    project
        .run(&["check"])
        .exits(2)
        .says("reaches `tint: f32`, which this call does not give");
    project.edit(
        "laws/light/rays.wgsl",
        "return x * tint;",
        "return vec2f(x);",
    );
    assert_eq!(
        json(&project, &[]).exits(2).error_places(),
        ["laws/light/rays.wgsl:5"]
    );
}

#[test]
fn exported_laws_hold_again_as_a_wgsl_law() {
    let law = "namespace spin;
template<unit U> vector<float<U>, 2> turned(vector<float<U>, 2> v, float angle) { return rotation(angle) * v; }
matrix<float, 2, 2> rotation(float angle) { return matrix(vector(cos(angle), -sin(angle)), vector(sin(angle), cos(angle))); }
float total(table<float> values) { return sum(values); }
";
    let page = |claims: &str| format!("## Limit: a sixth of a turn\n\n```proof\n{claims}\n```\n");
    let claims =
        "expect turned(vector(2 m, 0), 60 deg) == vector(1 m, sqrt(3) * 1 m) within 8 roundings;
        expect turned(vector(2 s, 0), 0).x == 2 s;";
    let project = Scratch::new(&[("laws/spin.trait", law), ("laws/spin.md", &page(claims))]);
    let module = project.run(&["export"]).exits(0).stdout;
    assert!(
        module.contains("fn spin_turned(v: vec2f, angle: f32) -> vec2f")
            && module.contains("fn spin_total("),
        "{module}"
    );
    assert_eq!(
        module.matches("fn spin_turned").count(),
        1,
        "instances that differ only in units are one function"
    );
    let claims =
        "expect spin_turned(vector(2, 0), 60 deg) == vector(1, sqrt(3)) within 8 roundings;
        expect spin_rotation(90 deg) == matrix(vector(0, -1), vector(1, 0)) within 8 roundings;";
    Scratch::new(&[
        ("laws/engine.wgsl", &module),
        ("laws/engine.md", &page(claims)),
    ])
    .run(&["check"])
    .exits(0);
}
