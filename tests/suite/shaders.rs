//! Calls of shaders. `tests/shaders` is a project whose proofs state the values that they must give.

use crate::common::Scratch;
use crate::language::{check, on_swiftshader};

#[test]
fn the_dialects_on_the_default_adapter() {
    check("tests/shaders", "gpu");
}

#[test]
fn the_dialects_on_swiftshader() {
    check("tests/shaders", "swiftshader");
}

const MOUNT: (&str, &str) = ("docsite.json", r#"{ "shaders": { "fx": "engine" } }"#);

pub fn proof(code: &str) -> String {
    format!("## Limit: it\n\n```proof\n{code}\n```\n\n")
}

/// The manual's shaders are files of the mount `fx`, each named in its first line.
pub fn manual_as_project(manual: &str) -> Scratch {
    let project = Scratch::new(&[MOUNT]);
    let mut page = String::new();
    for fence in manual.split("\n```").skip(1).step_by(2) {
        match fence.split_once('\n').unwrap() {
            ("proof", code) => page += &proof(code),
            ("trait", code) => project.write("laws/_example.trait", code),
            (_, code) => {
                let path = code.lines().next().unwrap().strip_prefix("// fx/").unwrap();
                project.write(&format!("engine/{path}"), code);
            }
        }
    }
    project.write("laws/examples.md", &page);
    project
}

#[test]
fn the_examples_of_the_manual_hold() {
    let report = manual_as_project(include_str!("../../docs/shaders.md"))
        .run(&["check", "--format", "json", "--deny-warnings"])
        .exits(0)
        .json();
    assert!(report["proofs"].as_array().unwrap().len() > 2);
}

#[test]
fn a_call_that_cannot_be_made_says_why() {
    let wgsl = "struct Band { low: f32, high: f32 }\noverride STEP: f32;\n\
        @group(0) @binding(0) var<uniform> band: Band;\nfn width(b: Band) -> f32 { return b.high - b.low; }\n\
        fn own() -> f32 { return width(band); }\nfn stepped(x: f32) -> f32 { return x * STEP; }\n\
        fn edge(x: f32) -> f32 { return fwidth(x); }\nfn same() -> f32 { return 1.0; }\n\
        #ifdef NEVER\nfn hidden() -> f32 { return 1.0; }\n#endif";
    let glsl = "float f(float x) { return x; }\nfloat f(vec2 x) { return x.y; }\nfloat same() { return 2.0; }\n\
        void g(float x, out float y) { y = x; }";
    let cases = [
        (
            "fx.own()",
            "`own` reaches `band: Band`, which this call does not give",
        ),
        ("fx.own(band.lwo = 1.0)", "`band` has no field `lwo`"),
        ("fx.own(band = 0, band = 0)", "`band` is given twice"),
        ("fx.width(bend = 0)", "`width` takes nothing named `bend`"),
        (
            "fx.width(span(1.0, 2.0))",
            "this struct has `start` and `stop`, but the shader's `Band` has",
        ),
        ("fx.width(b.low = 1 m)", "must be a plain number"),
        ("fx.stepped(1.0)", "`stepped` reaches `STEP: f32`"),
        (
            "fx.stepped(1.0, STEP = [1, 2])",
            "`STEP` is an override, so it takes one constant",
        ),
        ("fx.edge(1.0)", "it needs a derivative"),
        (
            "fx.same()",
            "their full names are `fx.a.same` and `fx.b.same`",
        ),
        ("fx.a.hidden()", "does not define it under these `defines`"),
        ("fx.f(true)", "no overload takes `(bool)`"),
        ("fx.g(1.0, 2.0)", "an `out` parameter takes no argument"),
        (
            "derivative(wrap.f(1.0), x)",
            "calls a shader, of which there is no derivative",
        ),
    ];
    let claim = |(call, _): &(&str, &str)| {
        proof(&format!(
            "struct span {{ float start; float stop; }};\nexpect {call} > 0;"
        ))
    };
    let page: String = cases.iter().map(claim).collect();
    let project = Scratch::new(&[
        MOUNT,
        ("engine/a.wgsl", wgsl),
        ("engine/b.glsl", glsl),
        (
            "laws/_wrap.trait",
            "namespace wrap; float f(float x) { return fx.b.f(x); }",
        ),
        ("laws/calls.md", &page),
    ]);
    let run = project.run(&["check"]).exits(2);
    cases
        .iter()
        .fold(run, |run, (_, message)| run.says(message));
}

#[test]
fn a_loop_that_the_driver_cuts_is_never_a_result() {
    let law = "fn counted(n: u32) -> u32 { var x = 1u; for (var i = 0u; i < n; i++) { x = x * 3u + 1u; } return x; }";
    let expected = (0..200_000).fold(1_u32, |x, _| x.wrapping_mul(3).wrapping_add(1));
    let page = proof(&format!("expect counted(200000) == {expected};"));
    let project = Scratch::new(&[("laws/a.wgsl", law), ("laws/a.md", &page)]);
    let run = project.run(&["check"]);
    assert!([0, 3].contains(&run.status), "{}", run.output());
}

#[test]
fn mutants_stand_in_the_user_s_text_of_every_module_that_is_reached() {
    let page = proof("expect fx.fog.amount(4.0, vec = vector(1, 3)) > 0;");
    let project = Scratch::new(&[
        MOUNT,
        (
            "engine/_ramp.glsl",
            "#define HALF(x) ((x) / 2.0)\nfloat ramp(float x) { return HALF(x) + 7.0; }",
        ),
        (
            "engine/fog.glsl",
            "#include \"_ramp.glsl\"\nfloat amount(float depth, vec2 vec) {\n#ifdef NEVER\n  depth *= 5.0;\n#endif\n\
             \x20 return 0.75 * ramp(depth) * vec.y;\n}\nfloat unreached(float x) { return 3.0 * x; }",
        ),
        ("laws/fx/fog.md", &page),
    ]);
    let report = project
        .run(&["check", "--mutate", "--format", "json"])
        .exits(1)
        .json();
    let mut numbers: Vec<String> = Vec::new();
    for mutant in report["mutants"].as_array().unwrap() {
        if mutant["from"].as_str().unwrap().parse::<f64>().is_ok() {
            numbers.push(format!(
                "{} {}:{}",
                mutant["file"], mutant["line"], mutant["column"]
            ));
        }
    }
    numbers.sort();
    assert_eq!(
        numbers,
        [r#""laws/fx/_ramp.glsl" 2:40"#, r#""laws/fx/fog.glsl" 6:10"#]
    );
    project.edit("laws/fx/fog.md", "> 0", "== 20.25");
    project.run(&["check", "--mutate"]).exits(0);
}

#[test]
fn a_broken_overload_stops_only_the_calls_that_may_mean_it() {
    let glsl = "float f(float x) { return x; }\nfloat f(vec2 x) { return lost; }\n\
        float g(float x) { return x; }\nfloat g(int x) { return lost; }";
    let page = proof("expect fx.f(1) + fx.g(1.0) == 2;");
    let project = Scratch::new(&[MOUNT, ("engine/a.glsl", glsl), ("laws/calls.md", &page)]);
    project.run(&["check"]).exits(0);
    project.edit("laws/calls.md", "g(1.0)", "g(1)");
    project
        .run(&["check"])
        .exits(2)
        .says("nothing declares `lost`");
}

#[test]
fn a_shader_that_doubles_its_calls_is_refused_before_a_driver_sees_it() {
    let step = |n| {
        format!(
            "fn g{n}(x: f32) -> f32 {{ return g{0}(g{0}(x)); }}\n",
            n - 1
        )
    };
    let steps: String = (1..=40).map(step).collect();
    let law = format!("fn g0(x: f32) -> f32 {{ return x * x; }}\n{steps}");
    let project = Scratch::new(&[
        ("laws/a.wgsl", &law),
        ("laws/a.md", &proof("expect g40(1.0) == 1;")),
    ]);
    project
        .run(&["check"])
        .exits(2)
        .says("operations, which is the limit");
}

#[test]
fn a_live_page_calls_a_shader_and_half_floats_stop_only_their_own_proof() {
    let law = "enable f16;\nfn quarter(x: f16) -> f16 { return x / 4.0h; }\nfn twice(x: f32) -> f32 { return 2.0 * x; }";
    let live = "```program steps=3\nnamespace grow;\nstruct { float x = 1; } s;\nstruct { bool small = true; } checks;\n\
        output table<lusine.widget> panels = { lusine.value { { panel = \"p\", label = \"x\", quantity = s.x } } };\n\
        void main() { s.x = fx.twice(s.x); checks.small = s.x < 9; }\n```";
    let page = proof("expect fx.quarter(2049.0) == 512;") + &proof("expect fx.twice(1.0) == 2;");
    let project = Scratch::new(&[
        MOUNT,
        ("engine/a.wgsl", law),
        ("laws/a.md", &page),
        ("laws/b.live.md", live),
    ]);
    project.run(&["check"]).exits(0).says("3 proofs passed");
    on_swiftshader(&project, &["check"])
        .exits(3)
        .says("shader-f16")
        .says("2 proofs passed");
    project.edit("engine/a.wgsl", "2.0 * x", "3.0 * x");
    project.run(&["check", "b.live"]).exits(1);
}
