//! Folders of shaders that are read where they lie: what is read, how it is named, and the pages that it gets.

use serde_json::Value;

use crate::common::Scratch;

const MOUNT: &str = r#"{ "shaders": { "fx": "../engine" } }"#;
const MATHS: &str = "#define_import_path fx::maths

/// A range of brightness.
struct Band { start: f32, width: f32 }

/// Keeps **highlights** <b>whole</b>. See [the paper](gone.md) and [`turn`](#fn.turn).
fn soften(x: f32, knee: f32) -> f32 { return x / (x + knee); }
fn turn(index: f32) -> f32 { return index * 2.4; }
";
const BLOOM: &str = "#import fx::maths::soften
fn bright(x: f32) -> f32 { return x * soften(x, 1.0); }
fn slope(x: f32) -> f32 { return dpdx(x); }
";

fn proof(claim: &str) -> String {
    format!("## Limit: it holds\n\n```proof\nexpect {claim};\n```\n")
}

fn engine() -> Scratch {
    Scratch::new(&[
        ("docsite.json", MOUNT),
        ("../engine/maths.wgsl", MATHS),
        ("../engine/post/bloom.wgsl", BLOOM),
        ("laws/fx/post/bloom.md", &proof("bright(1.0) == 0.5")),
    ])
}

fn functions(project: &Scratch) -> Vec<Value> {
    let report = project.run(&["functions", "--format", "json"]).json();
    report["functions"].as_array().unwrap().clone()
}

fn names(project: &Scratch) -> Vec<String> {
    let name = |function: Value| function["name"].as_str().unwrap().to_owned();
    functions(project).into_iter().map(name).collect()
}

fn site_holds(project: &Scratch, text: &str) -> bool {
    let mut files = project.files("site").into_values();
    files.any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
}

#[test]
fn a_mount_gives_only_its_shaders_and_is_left_as_it_was() {
    let project = engine();
    project.write("../engine/notes.md", "quince");
    project.write("../engine/.draft.wgsl", "// quince");
    project.edit("docsite.json", "} }", r#"}, "require": ["limit"] }"#);
    let before = project.files("../engine");
    project.run(&["build"]).exits(0).never_says("warning");
    assert_eq!(project.files("../engine"), before);
    assert!(!site_holds(&project, "quince"));

    project.write("laws/fx/maths.md", "# Maths");
    project.run(&["check"]).exits(2).says("no limit proof");
    project.edit("docsite.json", "../engine", "../moved");
    let missing = project.run(&["check"]).exits(2);
    missing.says("there is no folder `../moved`");
}

#[test]
fn the_reference_links_calls_and_proofs_and_keeps_a_comment_as_text() {
    let project = engine();
    project.write("laws/notes.md", "[See](fx/maths.wgsl#fn.soften)");
    project.run(&["build"]).exits(0);
    let maths = project.read("site/fx/maths/index.html");
    for wanted in [
        r#"id="struct.Band""#,
        "<strong>highlights</strong> &lt;b&gt;whole&lt;/b&gt;. See the paper and",
        r##"<a href="#fn.turn"><code>turn</code></a>"##,
        "fx/post/bloom/#fn.bright",
        "fx/post/bloom/#limit-it-holds",
        "No proof reaches it.",
    ] {
        let html = maths.replace("&#x2F;", "/");
        assert!(html.contains(wanted), "`{wanted}` is not in:\n{maths}");
    }
    let bloom = project.read("site/fx/post/bloom/index.html");
    assert!(bloom.contains("fx/maths/#fn.soften") && bloom.contains("No call can be made"));
    let count = |page| project.read(page).contains("2 of 4</strong> functions");
    assert!(count("site/index.html") && count("site/fx/index.html"));

    project.write("laws/notes.md", "[See](fx/maths.wgsl#fn.harden)");
    project.run(&["check"]).exits(2).says("broken link");
}

#[test]
fn a_shared_function_is_shown_on_the_pages_that_use_it() {
    let shared = "namespace shared;
float inner(float x) { return 123 * x; }
// Doubles what is inside.
float outer(float x) { return 2 * inner(x); }
float unused(float x) { return 456 * x; }";
    let project = Scratch::new(&[
        ("laws/_shared.trait", shared),
        (
            "laws/gain.trait",
            "namespace a; float gain(float x) { return shared.outer(x); }",
        ),
        ("laws/gain.md", &proof("gain(1) == 246")),
        ("laws/plain.md", &proof("shared.inner(1) == 123")),
    ]);
    project.interpret(&["build"]).exits(0);
    let gain = project.read("site/gain/index.html");
    assert!(gain.contains(r##"<a href="#fn.shared.outer">shared.outer</a>"##));
    assert!(gain.contains("Doubles what is inside.") && gain.contains(r#"id="fn.shared.inner""#));
    let plain = project.read("site/plain/index.html");
    assert!(plain.contains(r#"id="fn.shared.inner""#) && !plain.contains("fn.shared.outer"));
    assert!(!site_holds(&project, "shared.unused"));
    assert!(
        project
            .read("site/index.html")
            .contains("3 of 4</strong> functions")
    );
}

#[test]
fn no_example_is_given_for_any_function_that_reaches_an_error() {
    let law = "namespace kit;
float wrong(float x) { return x + 1 m; }
float first(float x) { return wrong(x); }
float second(float x) { return first(x); }
float unknown(gadget x) { return 1; }
float third(float x) { return unknown(x); }
float right(float x) { return x; }";
    let listed = functions(&Scratch::new(&[("laws/kit.trait", law)]));
    let callable = listed.iter().map(|function| function["callable"] == true);
    assert!(
        callable.eq([false, false, false, false, false, true]),
        "{listed:?}"
    );
}

#[test]
fn the_example_of_each_trait_function_runs_and_is_then_counted() {
    let law = "namespace kit;
struct body { float<kg> mass; };
float<m> path(vector<float<m/s>, 3> v, float<1/s> rate, bool far, integer n) { return length(v) / rate; }
template <unit U, integer N> float<U*s> total(vector<float<U>, N> v, float<s> t) { return length(v) * t; }
float<kg> heavy(body one, table<float<kg>> others) { return one.mass + sum(others); }
auto corner(matrix<float, 2, 3> m, array<float, 2> a, auto x) { return m[0, 0] + a[1] + x; }
float twice(function f, float x) { return f(f(x)); }";
    let project = Scratch::new(&[("laws/kit.trait", law)]);
    let listed = functions(&project);
    let (last, callable) = listed.split_last().unwrap();
    assert_eq!(
        last["reason"],
        "only a proof can choose what to pass for `f`"
    );
    assert!(
        callable.iter().all(|function| function["callable"] == true),
        "{callable:?}"
    );

    project
        .run(&["new", "kit"])
        .exits(0)
        .says("created laws/kit.md");
    project
        .interpret(&["check"])
        .exits(0)
        .says("4 proofs passed");
    let counts: Vec<Value> = functions(&project)
        .iter()
        .map(|row| row["proofs"].clone())
        .collect();
    assert_eq!(counts, [1, 1, 1, 1, 0]);
}

#[test]
fn new_writes_a_page_that_passes_and_nothing_into_the_mount() {
    let project = engine();
    let state = "struct Hit { depth: f32, near: bool }
fn draw(seed: ptr<function, u32>) -> Hit { *seed += 1u; return Hit(1.0, true); }
fn odd(n: i32) -> bool { return n % 2 == 1; }
fn edge(x: f32) -> f32 { return fwidth(x); }";
    project.write("../engine/state.wgsl", state);
    let before = project.files("../engine");
    project.run(&["new", "../engine/state.wgsl"]).exits(0);
    assert!(project.read("laws/fx/state.md").contains("- `edge`: "));
    project
        .run(&["check", "state"])
        .exits(0)
        .says("2 proofs passed")
        .never_says("warning");
    project
        .run(&["new", "fx/state"])
        .exits(2)
        .says("is there already");
    project
        .run(&["new", "fx/stat.wgsl"])
        .exits(2)
        .says("did you mean `fx/state.wgsl`?");
    assert_eq!(project.files("../engine"), before);
}

#[test]
fn init_names_a_folder_from_the_project() {
    let folder = Scratch::empty();
    folder.write("src/shaders/a.glsl", "float one() { return 1.0; }");
    let init = |mount| folder.run(&["init", "docs/site", "--shaders", mount]);
    init("fx=src/gone").exits(2).says("there is no folder");
    init("a/b=src/shaders").exits(2).says("one folder");
    assert!(!folder.exists("docs"));
    init("fx=src/shaders").exits(0);
    assert!(
        folder
            .read("docs/site/docsite.json")
            .contains(r#""fx": "../../src/shaders""#)
    );
    folder
        .run(&["functions", "--root", "docs/site"])
        .exits(0)
        .says("fx.a.one()");
}

#[test]
fn people_get_the_real_path_and_programs_the_mounted_one() {
    let project = engine();
    project.edit("../engine/maths.wgsl", "index * 2.4", "index * missing");
    project
        .run(&["check"])
        .exits(0)
        .says("../engine/maths.wgsl:8:");
    let report = project.run(&["build", "--format", "json"]).exits(0).json();
    assert_eq!(report["diagnostics"][0]["file"], "laws/fx/maths.wgsl");
    assert!(
        project
            .read("site/fx/maths/index.html")
            .contains("Not all of this module compiles")
    );

    let repository = project.root.parent().unwrap().to_str().unwrap();
    let github = project.run_with(
        &["check", "--format", "github"],
        &[("GITHUB_WORKSPACE", repository)],
    );
    github.says("::warning file=engine/maths.wgsl,line=8,");
}

#[test]
fn modules_with_one_url_give_one_error_whose_advice_mends_it() {
    let project = Scratch::new(&[("docsite.json", MOUNT)]);
    for stem in ["a", "b", "c", "deep/d", "deep/e"] {
        project.write(
            &format!("../engine/{stem}.wgsl"),
            "fn f() -> f32 { return 1.0; }",
        );
        project.write(
            &format!("../engine/{stem}.glsl"),
            "float f() { return 2.0; }",
        );
    }
    project.write("../engine/deep.glsl", "float g() { return 3.0; }");
    let advice = r#""exclude": ["fx/**/*.glsl"]"#;
    let run = project.run(&["check"]).exits(2).says("5 mounted modules");
    run.says(advice).says("failed: 1 error");
    project.edit(
        "docsite.json",
        "} }",
        r#"}, "exclude": ["fx/**/*.glsl", "!deep.glsl"] }"#,
    );
    project.run(&["build"]).exits(0);
    assert_eq!(names(&project).len(), 6);
    let folder = project.read("site/fx/deep/index.html");
    assert!(folder.contains(r#"id="fn.g""#) && folder.contains("fx/deep/d/"));
}

#[test]
fn the_reference_follows_the_defines_and_what_a_module_includes() {
    let module = "#include \"gain.inc\"\n#ifdef LOUD\nfn loud() -> f32 { return GAIN; }\n#endif\n";
    let project = Scratch::new(&[
        ("docsite.json", MOUNT),
        ("../engine/a.wgsl", module),
        ("../engine/gain.inc", "const GAIN = 2.0;"),
    ]);
    assert!(names(&project).is_empty());
    project.edit("docsite.json", "} }", r#"}, "defines": { "LOUD": true } }"#);
    assert_eq!(functions(&project)[0]["callable"], true);
    project.write("../engine/gain.inc", "const OTHER = 2.0;");
    assert_eq!(functions(&project)[0]["callable"], false);

    project.write("laws/a.md", "---\ndefines: [LOUD]\n---\n");
    let run = project.run(&["check", "--format", "json"]).exits(2);
    assert_eq!(run.error_places(), ["laws/a.md:2"]);
}

#[test]
#[cfg(unix)]
fn no_include_or_link_leads_out_of_the_mounts() {
    let project = Scratch::new(&[
        ("docsite.json", MOUNT),
        ("../engine-private/base.wgsl", "const private_value = 1.0;"),
        ("../engine/.hidden.inc", "const private_value = 1.0;"),
    ]);
    project.link("../engine/vendor", "../engine-private");
    project.link("../engine/base.wgsl", "../engine-private/base.wgsl");
    let outside = project.path("../engine-private/base.wgsl");
    let paths = [
        "../engine-private/base.wgsl",
        "vendor/base.wgsl",
        "base.wgsl",
        ".hidden.inc",
    ];
    for path in paths.into_iter().chain(outside.to_str()) {
        let module = format!("#include \"{path}\"\nfn f() -> f32 {{ return private_value; }}");
        project.write("../engine/user.wgsl", module);
        let listed = functions(&project);
        assert!(
            listed.len() == 1 && listed[0]["callable"] == false,
            "{path}"
        );
    }
    project
        .run(&["check"])
        .exits(0)
        .says("leads out of the mounted folders");
}

#[test]
#[cfg(unix)]
fn a_mount_may_be_a_link_or_hold_the_project() {
    let project = Scratch::new(&[
        ("docsite.json", r#"{ "shaders": { "fx": "laws/fx" } }"#),
        ("../engine/a.wgsl", "fn f() -> f32 { return 1.0; }"),
        ("laws/own.wgsl", "fn g() -> f32 { return 1.0; }"),
    ]);
    project.link("laws/fx", "../../engine");
    project.run(&["check"]).exits(0).never_says("symbolic");
    assert_eq!(names(&project), ["fx.a.f", "own.g"]);
    project.run(&["new", "fx/a"]).exits(2);

    project.remove("laws/fx");
    project.write("docsite.json", r#"{ "shaders": { "all": ".." } }"#);
    project.write("laws/copied.glsl", "float h() { return 1.0; }");
    project.run(&["build"]).exits(0);
    assert_eq!(names(&project), ["all.engine.a.f", "own.g"]);

    project.write(
        "docsite.json",
        MOUNT.replace("} }", r#"}, "output": "../engine/site" }"#),
    );
    project
        .run(&["build"])
        .exits(2)
        .says("overlaps the mounted folder");
}

#[test]
fn a_page_beside_a_shader_that_is_not_mounted_gets_the_line_to_add() {
    let project = Scratch::new(&[
        (
            "laws/toy/ripple.glsl",
            "float ripple(float x) { return x; }",
        ),
        ("laws/toy/ripple.md", "# Ripple"),
    ]);
    let line = r#""shaders": {"toy":"laws/toy"}"#;
    project.run(&["build"]).exits(0).says(line);
    assert!(project.exists("site/toy/ripple.glsl"));
    project.write("docsite.json", format!("{{ {line} }}"));
    assert_eq!(names(&project), ["toy.ripple.ripple"]);
}
