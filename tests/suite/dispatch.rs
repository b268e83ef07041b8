//! Compute shaders and their bindings. `tests/passes` is a project whose proofs state the values that they must give.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::common::Scratch;
use crate::language::{check, on_swiftshader};
use crate::shaders::{manual_as_project, proof};

#[test]
fn the_passes_on_the_default_adapter() {
    check("tests/passes", "gpu");
}

#[test]
fn the_passes_on_swiftshader() {
    check("tests/passes", "swiftshader");
}

#[test]
fn the_passes_on_the_interpreter() {
    check("tests/passes", "interpreter");
}

#[test]
fn the_dialects_on_the_interpreter() {
    check("tests/shaders", "interpreter");
}

#[test]
fn the_librarys_shaders_on_the_interpreter() {
    let root = env!("CARGO_MANIFEST_DIR");
    let arguments = [
        "check",
        "--no-cache",
        "--root",
        root,
        "colour",
        "image",
        "parallel",
        "shading",
    ];
    Scratch::empty()
        .interpret(&arguments)
        .exits(0)
        .says("prefix_sum.md");
}

#[test]
fn the_examples_of_the_manual_hold() {
    let project = manual_as_project(include_str!("../../docs/dispatch.md"));
    project
        .run(&["check", "--deny-warnings"])
        .exits(0)
        .says("3 proofs passed");
}

/// Writes structs of random members, and names each scalar in them both as WGSL and as a proof does.
struct Structs {
    random: TestRng,
    declarations: String,
    count: usize,
}

/// A scalar's kind, and the way to it in WGSL and in a proof.
type Leaf = (&'static str, String, String);

impl Structs {
    fn below(&mut self, limit: u32) -> usize {
        (self.random.next_u32() % limit) as usize
    }

    fn any(&mut self, depth: u32) -> (String, Vec<Leaf>) {
        let kind = ["f32", "i32", "u32"][self.below(3)];
        let length = 2 + self.below(3);
        match self.below(if depth == 0 { 4 } else { 6 }) {
            0 => (kind.into(), vec![(kind, String::new(), String::new())]),
            1 | 2 => {
                let component = |at| (kind, format!("[{at}]"), format!("[{at}]"));
                (
                    format!("vec{length}<{kind}>"),
                    (0..length).map(component).collect(),
                )
            }
            3 => {
                let rows = 2 + self.below(3);
                let entry = |at| {
                    (
                        "f32",
                        format!("[{}][{}]", at / rows, at % rows),
                        format!("[{}][{}]", at % rows, at / rows),
                    )
                };
                (
                    format!("mat{length}x{rows}f"),
                    (0..length * rows).map(entry).collect(),
                )
            }
            4 => {
                let (element, leaves) = self.any(depth - 1);
                (
                    format!("array<{element}, 2>"),
                    (0..2)
                        .flat_map(|at| under(&format!("[{at}]"), &leaves))
                        .collect(),
                )
            }
            _ => self.structure(depth - 1),
        }
    }

    fn structure(&mut self, depth: u32) -> (String, Vec<Leaf>) {
        let mut members = String::new();
        let mut leaves = Vec::new();
        for index in 0..1 + self.below(4) {
            let (ty, own) = self.any(depth);
            let attribute = match self.below(6) {
                0 => "@align(32) ",
                1 if own.len() == 1 => "@size(44) ",
                _ => "",
            };
            members += &format!("{attribute}m{index}: {ty}, ");
            leaves.extend(under(&format!(".m{index}"), &own));
        }
        self.count += 1;
        self.declarations += &format!("struct S{} {{ {members}}}\n", self.count);
        (format!("S{}", self.count), leaves)
    }
}

fn under(step: &str, leaves: &[Leaf]) -> Vec<Leaf> {
    leaves
        .iter()
        .map(|(kind, wgsl, own)| (*kind, format!("{step}{wgsl}"), format!("{step}{own}")))
        .collect()
}

/// One pass fills the structs field by field from a flat buffer, and another copies them back, so a scalar that docsite
/// reads or writes at the wrong offset shows.
#[test]
fn random_structs_are_laid_out_as_the_shader_has_them() {
    let project = Scratch::new(&[]);
    for seed in 0..12 {
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let mut structs = Structs {
            random,
            declarations: String::new(),
            count: 0,
        };
        let (name, leaves) = structs.structure(2);
        let width = leaves.len();
        let [mut fills, mut copies, mut claims] = [const { String::new() }; 3];
        for (index, (kind, wgsl, own)) in leaves.iter().enumerate() {
            fills += &format!("  items[id.x]{wgsl} = {kind}(flat[id.x * {width}u + {index}u]);\n");
            copies += &format!("  flat[id.x * {width}u + {index}u] = f32(items[id.x]{wgsl});\n");
            claims += &format!(
                "expect filled.items{own} == [1, 2, 3] * {width} - {};\n",
                width - index - 1
            );
        }
        let entry = "@compute @workgroup_size(3) fn";
        let wgsl = format!(
            "{}@group(0) @binding(0) var<storage, read_write> flat: array<f32>;
             @group(0) @binding(1) var<storage, read_write> items: array<{name}>;
             {entry} fill(@builtin(local_invocation_id) id: vec3u) {{\n{fills}}}
             {entry} copy(@builtin(local_invocation_id) id: vec3u) {{\n{copies}}}",
            structs.declarations
        );
        let code = format!(
            "let numbers = round(linspace(1, 3 * {width}, 3 * {width}));
             let filled = dispatch(fill, workgroups = 1, flat = numbers, items = buffer(3));
             {claims}expect dispatch(copy, workgroups = 1, items = filled.items, flat = buffer(3 * {width})).flat == numbers;"
        );
        project.write(&format!("laws/seed{seed}/layout.wgsl"), wgsl);
        project.write(&format!("laws/seed{seed}/layout.md"), proof(&code));
    }
    project.run(&["check"]).exits(0).says("12 proofs passed");
    on_swiftshader(&project, &["check"]).exits(0);
    project.interpret(&["check"]).exits(0);
}

const KIT: &str = "struct Tail { size: u32, rest: array<f32> }
override LANES = 1u;
override ROOM = 4u;
@group(0) @binding(0) var<storage, read> weights: array<f32>;
@group(0) @binding(1) var<storage, read_write> results: array<f32>;
@group(0) @binding(2) var<storage, read_write> four: array<u32, 4>;
@group(0) @binding(3) var<storage, read> tail: Tail;
@group(0) @binding(4) var picture: texture_2d<f32>;
@group(0) @binding(5) var canvas: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(6) var sky: texture_cube<f32>;
@group(0) @binding(7) var taps: sampler;
var<workgroup> tile: array<f32, ROOM>;
fn weight(i: u32) -> f32 { return weights[i]; }
fn last_of() -> f32 { return tail.rest[tail.size]; }
fn look(to: vec3f) -> vec4f { return textureSampleLevel(sky, taps, to, 0.0); }
@compute @workgroup_size(LANES) fn copy() { tile[0] = weight(0u); results[0] = tile[0]; }
@compute @workgroup_size(1) fn count() { four[0] += 1u; }
@compute @workgroup_size(1) fn paint() { textureStore(canvas, vec2i(), textureLoad(picture, vec2i(), 0)); }
";

#[test]
fn a_mistake_in_a_dispatch_is_an_error_that_says_what_is_needed() {
    let copy = |rest: &str| {
        format!("dispatch(copy, workgroups = 1, weights = [1.0], results = buffer(1), {rest})")
    };
    let paint = |rest: &str| format!("dispatch(paint, workgroups = 1, {rest})");
    let cases = [
        ("dispatch(copy, workgroups = 1)".into(), "`weights: array<f32>` and `results: array<f32>`, which this call does not give"),
        (copy("wieghts = [1.0]"), "did you mean `weights`?"),
        (copy("tile = 0"), "takes nothing named `tile`"),
        (copy("steps = 0"), "`steps` must be at least 1"),
        (copy("steps = [1, 2]"), "`steps` cannot vary over cases"),
        (copy("swap = (weights, four)"), "reaches no binding named `four`"),
        (copy("LANES = [1, 2]"), "`LANES` is an override, so it takes one constant"),
        (copy("LANES = 5000"), "this needs 5000 invocations along x in a workgroup, and the adapter's limit is"),
        (copy("ROOM = 1000000"), "this needs 4000000 bytes of workgroup memory"),
        ("dispatch(copy, workgroups = 70000, weights = [1.0], results = buffer(1))".into(), "limit is 65535"),
        ("dispatch(copy, workgroups = 0, weights = [1.0], results = buffer(1))".into(), "at least 1 workgroup"),
        ("dispatch(copy, workgroups = 3 / 2, weights = [1.0], results = buffer(1))".into(), "`workgroups` is an integer"),
        ("dispatch(copy, weights = [1.0], results = buffer(1))".into(), "does not say how many workgroups"),
        ("dispatch(copy, workgroups = 1, weights = [1 m], results = buffer(1))".into(), "each element of `weights`"),
        ("dispatch(copy, workgroups = 1, weights = sampler(), results = buffer(1))".into(), "cannot take a `sampler(…)`"),
        ("dispatch(copy, workgroups = 1, weights = [1.0], results = buffer(4000000000))".into(), "this needs 16000000000 bytes for `results`"),
        ("dispatch(copy, workgroups = 1, weights = [1.0], results = buffer(2), swap = (weights, results))".into(), "`results` is a `array<f32>` of 2 elements"),
        ("dispatch(count, workgroups = 1, four = [1, 2, 3])".into(), "`four` has 4 elements, but this gives 3"),
        ("dispatch(weight, workgroups = 1)".into(), "is no compute entry point"),
        ("copy()".into(), "run it with `dispatch(copy, workgroups = 1, …)`"),
        ("last_of(tail.size = 1)".into(), "add `tail.rest = …`"),
        (paint("picture = texture(2, 2, [1.0, 2.0]), canvas = texture(2, 2)"), "the texture has 4 texels, but this gives 2"),
        (paint("picture = [1.0], canvas = texture(2, 2)"), "`picture` is a `texture_2d<f32>`"),
        (paint("picture = texture(100000, 100000), canvas = texture(2, 2)"), "this needs 100000 texels along x for `picture`"),
        (paint("picture = texture(2, 2, format = \"rgba8uint\"), canvas = texture(2, 2)"), "its format cannot be \"rgba8uint\""),
        (paint("picture = texture(2, 2, format = \"rgba8unrom\"), canvas = texture(2, 2)"), "did you mean `rgba8unorm`?"),
        (paint("picture = texture(2, 2), canvas = texture(2, 2), swap = (picture, canvas)"), "of one shape and format"),
        ("look(0, sky = texture(2, 2, 6), taps = sampler())".into(), "needs a depth or a number of layers"),
        ("look(0, sky = texture(2, 2, 5, 0.0), taps = sampler())".into(), "a cube has 6 faces, but this is 5"),
        ("look(0, sky = texture(2, 2, 6, 0.0), taps = sampler(compare = \"less\"))".into(), "takes no `compare`"),
    ];
    let project = Scratch::new(&[
        ("laws/kit.wgsl", KIT),
        (
            "laws/kit.md",
            &proof("expect weight(0, weights = [2.0]) == 2;"),
        ),
    ]);
    for (index, (code, _)) in cases.iter().enumerate() {
        let code = ["copy", "paint", "weight", "last_of", "look"].iter().fold(
            code.clone(),
            |code, name| {
                let code = code.replace(
                    &format!("dispatch({name},"),
                    &format!("dispatch(kit.{name},"),
                );
                if code.starts_with(name) {
                    format!("kit.{code}")
                } else {
                    code
                }
            },
        );
        let code = code.replace("dispatch(count", "dispatch(kit.count");
        project.write(
            &format!("laws/case{index}.md"),
            proof(&format!("let after = {code};\nexpect 1 == 1;")),
        );
    }
    let report = project.run(&["check", "--format", "json"]).exits(2).json();
    for (index, (code, message)) in cases.iter().enumerate() {
        let mut diagnostics = report["diagnostics"].as_array().unwrap().iter();
        let found = diagnostics
            .find(|found| found["file"] == format!("laws/case{index}.md"))
            .expect(code);
        let text = format!("{} {}", found["message"].as_str().unwrap(), found["hints"]);
        assert!(
            text.contains(message) && found["line"] == 4,
            "{code}: {found}"
        );
    }
}

const SPIN: &str = "@group(0) @binding(0) var<storage, read_write> state: array<u32>;
@compute @workgroup_size(1) fn spin() {
  for (var turn = 0u; turn != state[0]; turn += state[1]) {
    state[2] = state[2] * 69069u + 1u;
    state[3] += 1u;
    if state[3] == 4000000000u { return; }
  }
}";

#[test]
fn a_loop_that_is_cut_short_or_never_ends_is_no_result() {
    let spun = |turns: u32, stride: u32| {
        proof(&format!(
            "expect last(dispatch(spin, workgroups = 1, state = [{turns}, {stride}, 0, 0]).state) >= 0;"
        ))
    };
    let project = Scratch::new(&[
        ("laws/spin.wgsl", SPIN),
        ("laws/spin.md", &(spun(200_000, 1) + &spun(50, 1))),
    ]);
    project
        .run_with(&["check"], &[("DOCSITE_ADAPTER", "llvmpipe")])
        .exits(3)
        .says("ended a loop")
        .says("1 proof passed");
    on_swiftshader(&project, &["check"]).exits(0);
    project.write("laws/spin.md", spun(1, 2));
    project
        .interpret(&["check", "--timeout", "1"])
        .exits(1)
        .says("ran past its time limit");
    on_swiftshader(&project, &["check", "--timeout", "1"])
        .exits(1)
        .says("ran past its time limit");
}

#[test]
fn a_missing_feature_stops_only_the_proofs_that_reach_it() {
    let halves = "enable f16;\n@group(0) @binding(0) var<storage, read_write> halves: array<f16>;\n\
        @compute @workgroup_size(1) fn count() { halves[0] += f16(arrayLength(&halves)); }\nfn two() -> f32 { return 2.0; }";
    let page = proof(
        "expect dispatch(laws.count, workgroups = 1, halves = [0.1, 1.0, 2.0]).halves == [3.099609375, 1, 2];",
    ) + &proof("expect two() == 2;");
    let project = Scratch::new(&[
        ("laws/laws/halves.wgsl", halves),
        ("laws/laws/halves.md", &page),
    ]);
    project.interpret(&["check"]).exits(0);
    on_swiftshader(&project, &["check"])
        .exits(3)
        .says("the feature `shader-f16`")
        .says("1 proof passed");

    project.write(
        "laws/laws/halves.wgsl",
        halves.replace("f16(arrayLength(&halves))", "f16(subgroupAdd(3u))"),
    );
    project
        .interpret(&["check"])
        .exits(3)
        .says("the interpreter does not have subgroups")
        .says("1 proof passed");
}

#[test]
fn each_listed_example_runs_and_an_entry_point_is_cached_and_mutated() {
    let project = Scratch::new(&[
        ("docsite.json", r#"{ "shaders": { "fx": "engine" } }"#),
        ("engine/kit.wgsl", KIT),
    ]);
    let listed = project
        .run(&["functions", "--format", "json"])
        .exits(0)
        .json();
    let examples = listed["functions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|function| function["example"].as_str().unwrap());
    let page: String = examples
        .map(|example| proof(&format!("let r = {example};\nprint(r);\nexpect 1 == 1;")))
        .collect();
    project.write("laws/examples.md", page);
    project.run(&["check"]).exits(0).says("6 proofs passed");

    let counted = |claim: &str| {
        proof(&format!(
            "expect first(dispatch(fx.kit.count, workgroups = 1, four = 20).four) {claim};"
        ))
    };
    project.write("laws/examples.md", counted("> 0"));
    project
        .run(&["check", "--mutate"])
        .exits(1)
        .says("kit.wgsl:17:49: a mutant survived");
    project.write("laws/examples.md", counted("== 21"));
    project.run(&["check", "--mutate"]).exits(0);
    assert_eq!(
        project.run(&["check", "--format", "json"]).json()["proofs"][0]["cached"],
        true
    );
    project.edit("engine/kit.wgsl", "four[0] += 1u", "four[0] += 2u");
    project.run(&["check"]).exits(1);
}
