use super::*;
use crate::shader::{Class, Passing};

#[test]
fn macros_expand_as_in_c() {
    let library = one(
        "m/a.glsl",
        "const int SELF = 1; const int ab = 5;\n#define SELF (SELF + 1)\n#define TWICE(x) ((x) + \\\n (x))\n\
         #define APPLY(f, x) f(x)\n#define LATE TWICE\n#define JOIN(x, y) x ## y\n#define NONE() 7\n\
         #if defined(TWICE) && __VERSION__ / 100 == 4 && (1 || 1 / 0)\n#define ON 1\n#endif\n#undef NONE\n\
         const int NONE = 8;\n\
         const int ALL[7] = int[7](SELF, TWICE(TWICE(3)), APPLY(TWICE, SELF), LATE(5), JOIN(a, b), ON, NONE);",
    );
    assert_eq!(
        library.constant("ALL"),
        [2.0, 12.0, 4.0, 10.0, 5.0, 1.0, 8.0]
    );
}

#[test]
fn a_float_define_stays_a_float() {
    let library = one("m/a.glsl", "const float HALF = ONE / 2;").with("ONE", Define::Float(1.0));
    assert_eq!(library.constant("HALF"), [0.5]);
}

#[test]
fn a_call_reaches_only_the_overload_that_it_takes() {
    let library = Library::of(&[
        (
            "m/a.glsl",
            "#include \"m/b.glsl\"\nfloat f(float u_time) { return g(u_time); }",
        ),
        (
            "m/b.glsl",
            "uniform float u_time;\nfloat g(float x) { return x; }\nvec2 g(vec2 x) { return x * u_time; }\n\
             vec3 g(vec3 x) { return broken; }",
        ),
    ]);
    assert_eq!(library.reached("f"), ["m/a.glsl:2:7", "m/b.glsl:2:7"]);
    assert!(library.link("f").unwrap().globals.is_empty());
}

#[test]
fn a_broken_overload_is_not_replaced_by_another() {
    let library = one(
        "m/a.glsl",
        "float g(float x) { return x; }\nfloat g(int x) { return broken; }\nfloat f() { return g(1); }",
    );
    assert_eq!(
        library.error("f"),
        "m/a.glsl:2:25: nothing declares `broken` above this line"
    );
}

#[test]
fn a_prototype_lets_a_function_come_later() {
    let library = one(
        "m/a.glsl",
        "float late(in float);\nfloat early() { return late(1.0); }\nfloat helper() { return 2.0; }\n\
         float late(float x) { return x * helper(); }",
    );
    assert_eq!(library.callable(), ["early", "helper", "late"]);
}

#[test]
fn parameters_and_inputs_are_told_apart() {
    let library = one(
        "m/a.glsl",
        "precision highp float;\nuniform Block { float a, b; };\nlayout(std140) uniform Lens { vec2 c; } lens;\n\
         varying mediump vec2 uv;\nfloat seed = 2.0;\nuniform sampler2D picture;\n\
         void f(const in float x, out float y, inout float z) {\n\
           y = b + lens.c.x + uv.x + seed + gl_FragCoord.x + texture2D(picture, uv).r;\n}",
    );
    let linked = library.link("f").unwrap();
    let passing: Vec<Passing> = linked
        .parameters
        .iter()
        .map(|known| known.passing)
        .collect();
    assert_eq!(passing, [Passing::Value, Passing::Out, Passing::InOut]);
    let of_class = |class| -> Vec<&str> {
        let globals = linked.globals.iter().filter(|known| known.class == class);
        globals.map(|known| &*known.name).collect()
    };
    assert_eq!(
        of_class(Class::Uniform),
        ["gl_FragCoord", "b", "lens", "uv"]
    );
    assert_eq!(of_class(Class::Private), ["seed"]);
    assert_eq!(of_class(Class::Handle), ["picture"]);
}

#[test]
fn a_call_reads_what_a_global_s_initialiser_reads() {
    let library = one(
        "m/a.glsl",
        "uniform float t;\nfloat twice = 2.0 * t;\nfloat f() { gl_PointSize = 1.0; return twice; }",
    );
    let linked = library.link("f").unwrap();
    let names: Vec<&str> = linked.globals.iter().map(|known| &*known.name).collect();
    assert_eq!(names, ["gl_PointSize", "t"]);
}

#[test]
fn a_file_inside_a_function_counts_each_time() {
    let library = Library::of(&[
        (
            "m/a.glsl",
            "const int ALL[2] = {\n#include \"one.inc\"\n,\n#include \"one.inc\"\n};",
        ),
        ("m/one.inc", "1"),
    ]);
    assert_eq!(library.constant("ALL"), [1.0, 1.0]);
}

#[test]
fn an_index_that_would_be_evaluated_twice_is_refused() {
    let library = one(
        "m/a.glsl",
        "int f(vec2 a[2]) { int i = 0; a[i++].x += 1.0; return i; }",
    );
    assert!(
        library
            .error("f")
            .starts_with("m/a.glsl:1:33: naga would evaluate")
    );
}
