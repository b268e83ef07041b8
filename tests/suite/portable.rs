//! `--portable`. Each `expect` here ends in a comment that gives its verdict and, for a failure, what must be shown.

use crate::common::Scratch;
use crate::shaders::{manual_as_project, proof};

/// Checks the project, and each verdict against the comment on its line of `page`.
fn assert_verdicts(project: &Scratch, page: &str) {
    let text = project.read(page);
    let report = project
        .interpret(&["check", "--portable", "--format", "json"])
        .json();
    assert_eq!(report["diagnostics"], serde_json::json!([]));
    let mut judged = 0;
    for proof in report["proofs"].as_array().unwrap() {
        for expectation in proof["expectations"].as_array().unwrap() {
            let line = text
                .lines()
                .nth(expectation["line"].as_u64().unwrap() as usize - 1)
                .unwrap();
            let comment = line.split_once("// ").expect(line).1;
            assert!(
                comment.starts_with(expectation["portable"].as_str().unwrap()),
                "{line}\n{expectation}\n{:#}",
                proof["failures"]
            );
            judged += 1;
            let Some((_, shown)) = comment.split_once(" at ") else {
                continue;
            };
            let mut failures = proof["failures"].as_array().unwrap().iter();
            let failure = failures
                .find(|failure| failure["line"] == expectation["line"])
                .expect(line);
            let related = failure["related"].as_array().unwrap().iter();
            let mut lines: Vec<String> = related.map(|place| place["line"].to_string()).collect();
            lines.sort();
            assert_eq!(lines.join(" and "), shown, "{line}\n{failure:#}");
        }
    }
    assert_eq!(judged, text.matches("expect ").count());
}

fn project(law: (&str, &str), proofs: &[&str]) -> Scratch {
    let page: String = proofs.iter().map(|code| proof(code)).collect();
    Scratch::new(&[law, ("laws/law.md", &page)])
}

#[test]
fn the_example_of_the_manual_has_its_verdicts() {
    assert_verdicts(
        &manual_as_project(include_str!("../../docs/portable.md")),
        "laws/examples.md",
    );
}

#[test]
fn errors_of_single_operations() {
    let wgsl = "fn blend(a: f32, b: f32, t: f32) -> f32 { return a + (b - a) * t; }
fn third(x: f32) -> f32 { let shifted = x + 0.0;
  return shifted / 3.0; }
fn opposed(a: f32, b: f32) -> f32 { return sin(a)
  - sin(b); }
fn tiny(x: f32) -> f32 { return x * 0.25 * 4.0; }
fn side(x: f32) -> f32 { if x / 3.0 < 1.0 { return -1.0; } return 1.0; }
fn kink(x: f32) -> f32 { if x / 3.0 < 1.0 { return x; } return 3.0; }
fn turned(times: i32) -> vec2f { var p = vec2f(1.0, 0.0);
  for (var i = 0; i < times; i++) { p = vec2f(0.6 * p.x - 0.8 * p.y, 0.8 * p.x + 0.6 * p.y); } return p; }";
    let proofs = [
        "let t = uniform(0, 1, 200);
         expect blend(1.0, 2.5, t) == 1 + 1.5 * t within 4 roundings; // holds
         expect blend([1.0, 3.0], 5.0, 0.25) == [2.0, 3.5]; // holds
         expect max(blend(1.0, 2.0, t)) <= 2; // holds
         expect slope(blend(1.0, 2.5, t), t) == 1.5 within 0.01%; // holds
         expect (count(t) where blend(0.0, 1.0, t) > 2) == 0; // holds
         expect [for (n in [1.0, 2.0]) mean(blend(n, n + 1, t)) - n] == mean(t) within 1e-5; // holds
         expect quantile(blend(1.0, 2.0, t), 0.5) < 2; // unknown",
        "let x = uniform(1, 2, 50);
         expect third(x) == x / 3 within 4 roundings; // holds
         expect third(x) == x / 3 within 1 roundings; // fails at 3
         expect third(third(x)) == reference(third(third(x))) within 8 roundings; // holds
         expect third(3.0) >= 1 ? third(6.0) > 1 : third(9.0) > 2; // holds
         expect third(3.0) >= 1 ? true : third(9.0) > 4; // fails at 3",
        "expect opposed(1.0, 0.5) == sin(1) - sin(0.5) within 0.0009; // fails
         expect opposed(1.0, 0.5) == sin(1) - sin(0.5) within 0.001; // holds",
        "expect tiny(2.0 ^ -126) == 2.0 ^ -126; // fails at 6
         expect tiny(2.0 ^ -124) == 2.0 ^ -124; // holds",
        "expect side([2.0, 4.0]) == [-1, 1]; // holds
         expect side(3.0) == 1; // fails at 7
         expect kink(3.0) == 3; // holds",
        "expect length(turned(2)) == 1 within 0.1%; // holds
         expect length(turned(400)) == 1 within 0.1%; // unknown",
    ];
    assert_verdicts(&project(("laws/law.wgsl", wgsl), &proofs), "laws/law.md");
}

#[test]
fn undefined_results_fail_only_where_they_reach() {
    let wgsl = "fn root(x: f32) -> f32 { return max(sqrt(x), 0.0); }
fn guarded(x: f32) -> f32 { return select(0.0, sqrt(x), x >= 0.0); }
fn facing(v: vec2f) -> f32 { return f32(normalize(v).x > 2.0); }
fn edge(a: f32, x: f32) -> f32 { return smoothstep(a, 1.0, x); }
fn big(x: f32) -> f32 { return min(x * x, 1.0); }
fn stop(i: i32) -> f32 { var stops = array(1.0, 2.0, 2.0); return stops[i]; }
fn unused(x: f32) -> vec2f { return vec2f(log(x), x); }
fn rest(x: f32) -> f32 { let one = x / x;
  return sqrt(1.0 - one); }";
    let proofs = [
        "let x = [-1.0, 0.0, 4.0];
         expect root(x) <= 2.1; // fails at 1
         expect root(x) <= 2.1 where x >= 0; // holds
         expect guarded(x) <= 2.1; // holds
         expect unused(x).y == x; // holds",
        "expect facing(vector(0, 0)) == 0; // fails at 3",
        "expect edge(1.0, 2.0) == 1; // fails at 4
         expect edge(0.0, 2.0) == 1; // holds",
        "expect big(1e30) == 1; // fails at 5",
        "expect stop(3) == 2; // fails at 6
         expect stop(2) == 2; // holds",
        "expect rest(3.0) < 0.01; // fails at 9",
    ];
    assert_verdicts(&project(("laws/law.wgsl", wgsl), &proofs), "laws/law.md");
}

#[test]
fn races_orders_and_edges_in_a_dispatch() {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@group(0) @binding(1) var<storage, read_write> used: atomic<u32>;
@group(0) @binding(2) var picture: texture_2d<f32>; override WAITS = 1; var<workgroup> tile: array<u32, 4>;
@compute @workgroup_size(4) fn back(@builtin(local_invocation_index) lane: u32) {
  tile[lane] = data[lane];
  if WAITS == 1 { workgroupBarrier(); } else if WAITS == 2 { storageBarrier(); }
  data[lane] = tile[max(lane, 1u) - 1u]; }
@compute @workgroup_size(1) fn ahead(@builtin(global_invocation_id) id: vec3u) { let next = data[id.x + 1u];
  data[id.x] = next; }
@compute @workgroup_size(4) fn append(@builtin(local_invocation_index) lane: u32) { data[atomicAdd(&used, 1u)] = lane; }
@compute @workgroup_size(4) fn add(@builtin(local_invocation_index) lane: u32) { atomicAdd(&used, lane); }
@compute @workgroup_size(4) fn fill(@builtin(local_invocation_index) lane: u32) { data[lane] = 7u; }
fn texel(x: i32) -> f32 { return textureLoad(picture, vec2i(x, 0), 0).r; }";
    let proofs = [
        "expect dispatch(back, workgroups = 1, data = [1, 2, 3, 4]).data == [1, 1, 2, 3]; // holds
         expect dispatch(back, workgroups = 1, data = [1, 2, 3, 4], WAITS = 0).data == [1, 1, 2, 3]; // fails at 5 and 7
         expect dispatch(back, workgroups = 1, data = [1, 2, 3, 4], WAITS = 2).data == [1, 1, 2, 3]; // fails at 5 and 7",
        "expect dispatch(ahead, workgroups = 2, data = [1, 2, 3]).data == [2, 3, 3]; // fails at 8 and 9
         expect dispatch(ahead, workgroups = 1, data = [1, 2, 3], steps = 2).data == [2, 2, 3]; // holds",
        "let after = dispatch(append, workgroups = 1, data = buffer(4), used = 0);
         expect after.data == [0, 1, 2, 3]; // fails
         expect sum(after.data) == 6; // unknown
         expect dispatch(add, workgroups = 3, used = 0).used == 18; // holds",
        "expect first(dispatch(fill, workgroups = 1, data = buffer(3)).data) == 7; // fails at 12",
        "expect texel([0, 1], picture = texture(2, 1, [0.5, 0.0])) == [0.5, 0]; // holds
         expect texel(2, picture = texture(2, 1, [0.5, 0.0])) == 0; // fails at 13",
    ];
    assert_verdicts(&project(("laws/law.wgsl", wgsl), &proofs), "laws/law.md");
}

#[test]
fn trait_is_judged_as_it_is_emitted() {
    let law = "namespace demo;
float wave(float x) { return sin(3 * x + 0.1); }
float cell(float x) { let scaled = 1 * x;
  return floor(scaled / (x - x + 3)); }
float<m> reach(vector<float<m>, 2> v) { return max(length(0.1 * v), 0 m); }
float pick(float x) { return array(1.0, 2.0, 3.0)[integer(x / (x - x + 3)) - 1]; }
float shaded(float x) { return shade.square(x); }
float decayed(float x) { return x * 0.999; }";
    let proofs = [
        "let x = uniform(-10, 10, 100);
         expect wave(x) == sin(3 * x + 0.1) within 2e-5; // holds
         expect wave(x) == sin(3 * x + 0.1) within 2.5e-6; // fails at 2
         expect reach(vector(x, 1) * 1 m) == 0.1 m * length(vector(x, 1)) within 16 roundings; // holds",
        "expect cell(10.0) == 3; // holds
         expect cell(9.0) == 3; // fails at 4",
        "expect pick(4.0) == 1; // holds
         expect pick(3.0) == 1; // fails",
        "expect shaded(2.0) == 4 within 0.01%; // holds
         expect shaded(-2.0) >= 0; // fails at 2",
        "let path = run(fading, steps = 1000, every = 100);
         expect path.state.x == rounded(0.999) ^ path.step within 0.1%; // holds
         expect path.state.x == rounded(0.999) ^ path.step within 0.001%; // fails at 8",
    ];
    let project = project(("laws/law.trait", law), &proofs);
    let program = "```program\nnamespace fading;\nstruct { float x = 1; } state;\nvoid main() { state.x = demo.decayed(state.x); }\n```\n\n";
    project.write(
        "laws/law.md",
        program.to_owned() + &project.read("laws/law.md"),
    );
    project.write(
        "laws/shade/square.wgsl",
        "fn square(x: f32) -> f32 {\n  return max(pow(x, 2.0), 0.0);\n}",
    );
    project.write(
        "docsite.json",
        r#"{ "shaders": { "shade": "laws/shade" } }"#,
    );
    assert_verdicts(&project, "laws/law.md");
}

#[test]
fn many_cases_are_sampled_and_never_hold() {
    let wgsl = "fn twice(x: f32) -> f32 { return 2.0 * x; }\nfn cell(x: f32) -> f32 { return floor(x / 3.0); }";
    let proofs = [
        "let x = linspace(1, 2, 70000);\nexpect twice(x) == 2 * x; // unknown\nexpect max(twice(x)) == 4; // unknown",
        "let k = 1.0 * [1..70001];\nexpect cell(3 * k) == k; // fails at 2",
    ];
    let project = project(("laws/law.wgsl", wgsl), &proofs);
    assert_verdicts(&project, "laws/law.md");
    project
        .interpret(&["check", "--portable", "--format", "json"])
        .says("of its 70000 cases were tried");
}

#[test]
fn the_configuration_turns_it_on_and_a_page_shows_each_verdict() {
    let law = ("laws/law.wgsl", "fn wave(x: f32) -> f32 { return sin(x); }");
    let project = project(
        law,
        &["expect wave(1.0) == sin(1) within 0.001;\nexpect wave(4.0) == sin(4) within 0.01;"],
    );
    let verdicts = |arguments: &[&str]| {
        let report = project.run(arguments).exits(0).json();
        let proof = &report["proofs"][0];
        serde_json::json!([
            proof["cached"],
            proof["expectations"][0]["portable"],
            proof["expectations"][1]["portable"]
        ])
    };
    assert_eq!(
        verdicts(&["check", "--format", "json"]),
        serde_json::json!([false, null, null])
    );
    project.write("docsite.json", r#"{ "portable": true }"#);
    assert_eq!(
        verdicts(&["check", "--format", "json"]),
        serde_json::json!([false, "holds", "unknown"])
    );
    assert_eq!(
        verdicts(&["build", "--format", "json"]),
        serde_json::json!([true, "holds", "unknown"])
    );
    let page = project.read("site/law/index.html");
    assert!(
        page.contains("It holds on every GPU that WGSL allows")
            && page.contains("no promised accuracy")
    );
    project.edit("laws/law.md", "0.001", "0.0003");
    project
        .run(&["check"])
        .exits(1)
        .says("laws/law.wgsl:1:")
        .says("wave had x = 1")
        .says("0 shown to hold, 1 to fail, and 1 unknown");
}
