//! The WGSL that docsite publishes must suit more compilers than the one that ran the proofs.

use std::path::Path;
use std::process::Command;

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Expression, Module, Statement, TypeInner};

use crate::common::Scratch;

/// Makes a live page of each program, and passes its shader through naga's back ends and through Chromium.
pub fn assert_every_target_takes(programs: impl Iterator<Item = String>) {
    let project = Scratch::new(&[("templates/live.html", "{{ live_json | safe }}")]);
    let mut names = Vec::new();
    for (number, program) in programs.enumerate() {
        let page = format!("# Made\n\n```program steps=1\nnamespace made;\n{program}\n```\n");
        project.write(&format!("laws/made{number}.live.md"), page);
        names.push(format!("made{number}"));
    }
    project.interpret(&["build"]).exits(0);
    assert!(!names.is_empty());
    for name in &names {
        let live: serde_json::Value =
            serde_json::from_str(&project.read(&format!("site/{name}/live/index.html"))).unwrap();
        let wgsl = live["plan"]["wgsl"].as_str().unwrap();
        translate(wgsl);
        project.write(&format!("shaders/{name}.wgsl"), wgsl);
    }
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/browser/compile.mjs");
    let chromium = Command::new("node")
        .arg(script)
        .arg(project.path("shaders"))
        .output()
        .expect("this test needs Node.js");
    assert!(
        chromium.status.success(),
        "{}",
        String::from_utf8_lossy(&chromium.stderr)
    );
}

fn translate(wgsl: &str) {
    let module = naga::front::wgsl::parse_str(wgsl).unwrap();
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
        .validate(&module)
        .unwrap();
    spv::write_vec(&module, &info, &Default::default(), None).unwrap();
    let metal = msl::Options {
        lang_version: (2, 1),
        ..Default::default()
    };
    let (_, translated) = msl::write_string(&module, &info, &metal, &Default::default()).unwrap();
    assert!(
        translated.entry_point_names.iter().all(Result::is_ok),
        "{wgsl}"
    );
    let mut text = String::new();
    let reflection = hlsl::Writer::new(&mut text, &Default::default(), &Default::default())
        .write(&module, &info, None)
        .unwrap();
    assert!(
        reflection.entry_point_names.iter().all(Result::is_ok),
        "{wgsl}"
    );

    let functions = module
        .functions
        .iter()
        .map(|(handle, function)| (function, &info[handle]));
    let entries = module
        .entry_points
        .iter()
        .enumerate()
        .map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    for (function, types) in functions.chain(entries) {
        assert!(
            !stores_to_indexed_component(&module, function, types, &function.body),
            "{wgsl}"
        );
    }
}

/// Direct3D's older compiler refuses a store to a vector's or a matrix's component at a run-time index.
fn stores_to_indexed_component(
    module: &Module,
    function: &naga::Function,
    types: &naga::valid::FunctionInfo,
    block: &naga::Block,
) -> bool {
    let is_refused = |block| stores_to_indexed_component(module, function, types, block);
    let has_components =
        |base: naga::Handle<Expression>| match types[base].ty.inner_with(&module.types) {
            TypeInner::Pointer { base, .. } => matches!(
                module.types[*base].inner,
                TypeInner::Vector { .. } | TypeInner::Matrix { .. }
            ),
            other => matches!(other, TypeInner::ValuePointer { .. }),
        };
    block.iter().any(|statement| match statement {
        Statement::Block(inner) => is_refused(inner),
        Statement::If { accept, reject, .. } => is_refused(accept) || is_refused(reject),
        Statement::Loop { body, continuing, .. } => is_refused(body) || is_refused(continuing),
        Statement::Store { pointer, .. } => {
            let whole = |place: &naga::Handle<Expression>| match function.expressions[*place] {
                Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => Some(base),
                _ => None,
            };
            let mut places = std::iter::successors(Some(*pointer), whole);
            places.any(|place| matches!(function.expressions[place], Expression::Access { base, .. } if has_components(base)))
        }
        _ => false,
    })
}

#[test]
fn what_only_naga_would_take_is_never_written() {
    let list = |spell: fn(usize) -> String| (0..300).map(spell).collect::<Vec<_>>().join(", ");
    let many = format!(
        "float f({}) {{ return x0 + x299; }}\nfloat g(float x) {{ return f({}); }}",
        list(|n| format!("float x{n}")),
        list(|_| "x".into())
    );
    let functions = [
        many.as_str(),
        "float g(float x) { return min(x, (2 - 2 ^ -23) * 2 ^ 127); }",
        "float g(float vec3f) { let mat2x2f = vector(vec3f, 1, 2); return diagonal(mat2x2f.xy)[1, 1]; }",
        "float g(float x) { var a = diagonal(vector(x, 2, 3)); var v = a[0]; let i = integer(x); a[i, i] = 1; a[i] = v; v[i] = 2; a[1, i] = v.x; return a[0, 0]; }",
        "float g(float x) { let u = unsigned(x); return float(~u & 3 | xor(u, 5) << 40 + u % 3 >> div(u, 2)) + (x > 9 ? smoothstep(1.0, 1.0, 2.0) : 0.0); }",
        "float root(float x) { return sqrt(x) * pow(0.0, x); }\nfloat g(float x) { return x > 9 ? derivative(root(x), x) : from_bits(bits(x)) % 2; }",
    ];
    let program = |function: &str| {
        format!("struct {{ float x = 1; }} s;\n{function}\nvoid main() {{ s.x = g(s.x); }}")
    };
    assert_every_target_takes(functions.into_iter().map(program));
}
