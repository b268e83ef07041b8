use super::*;

const ON: Define = Define::Flag(true);

#[test]
fn oil_imports_go_by_declared_path_and_keep_modules_apart() {
    let library = Library::of(&[
        (
            "m/main.wgsl",
            "#import far::away::{A, B as C,\n inner::D}\n#import far::away as short;\n#import \"lib/q.wgsl\"::Q\n\
             #import far::away::inner E\nconst B = 100;\n\
             const ALL = array(A, B, C, D, short::A, far::away::inner::D, Q, E);",
        ),
        (
            "n/x.wgsl",
            "#define_import_path far::away\nconst A = 1; const B = A + 1;",
        ),
        (
            "n/y.wgsl",
            "#define_import_path far::away::inner\nconst A = 3; const D = A; const E = 5;",
        ),
        ("m/lib/q.wgsl", "const Q = 4;"),
    ]);
    assert_eq!(
        library.constant("ALL"),
        [1.0, 100.0, 2.0, 3.0, 1.0, 3.0, 4.0, 5.0]
    );
}

#[test]
fn one_module_never_sees_a_name_of_another_that_it_did_not_import() {
    let library = Library::of(&[
        (
            "m/a.wesl",
            "import super::b::used;\nfn f() -> f32 { return used() + hidden(); }\n\
             fn g() -> f32 { return used() + saturate(2.0); }",
        ),
        (
            "m/b.wesl",
            "fn used() -> f32 { return hidden() + saturate(); }\nfn hidden() -> f32 { return 1.0; }\n\
             fn saturate() -> f32 { return 7.0; }",
        ),
    ]);
    assert_eq!(
        library.error("f"),
        "m/a.wesl:2:33: no definition in scope for identifier: `hidden`"
    );
    assert_eq!(library.callable(), ["g"]);
}

#[test]
fn a_local_hides_a_global_only_within_its_scope() {
    let library = one(
        "m/a.wgsl",
        "@group(0) @binding(0) var<uniform> x: f32;\nconst K = 1;\n\
         fn parameter(x: f32) -> f32 { return x; }\n\
         fn looped() -> f32 { var s = 0.0; for (var x = 0.0; x < 2.0; x += 1.0) { s += x; } return s; }\n\
         fn after() -> f32 { for (var x = 0.0; x < 2.0; x += 1.0) {} return x; }\n\
         fn own_value() -> f32 { let x = x; return x; }\n\
         fn switched(i: i32) -> f32 { switch i { case 0, K: { return x; } default: { return 0.0; } } }",
    );
    let reads = |name| library.link(name).unwrap().globals.len();
    assert_eq!(
        ["parameter", "looped", "after", "own_value", "switched"].map(reads),
        [0, 0, 1, 1, 1]
    );
}

#[test]
fn directives_choose_and_fill_in_text() {
    let text = "#ifdef A\nconst K = 1;\n#else ifdef B\nconst K = 2;\n#else if N >= 3 && !defined(A)\n\
                const K = #{N}u + u32(#N);\n#else\n#ifdef 0\nnonsense\n#endif\nconst K = 4;\n#endif";
    let value = |name, value| one("m/a.wgsl", text).with(name, value).constant("K")[0];
    assert_eq!(value("A", ON), 1.0);
    assert_eq!(value("B", Define::Integer(0)), 2.0);
    assert_eq!(value("N", Define::Integer(3)), 6.0);
    assert_eq!(value("A", Define::Flag(false)), 4.0);
}

#[test]
fn a_module_s_define_holds_for_its_imports() {
    let library = Library::of(&[
        ("m/a.wgsl", "#define FAST\n#import b::K\nconst OWN = K;"),
        (
            "m/b.wgsl",
            "#define_import_path b\n#ifdef FAST\nconst K = 1;\n#else\nconst K = 2;\n#endif",
        ),
    ]);
    assert_eq!(library.constant("OWN"), [1.0]);
}

#[test]
fn wesl_conditions_stand_on_anything() {
    let text = "@if(A) const K = 1; @elif(B || C) const K = 2; @else const K = constants::N;\n\
                struct S { @if(A) a: array<f32, 2>, @else @location(0) b: f32, c: f32 }\n\
                @if(!A) { const IN_BLOCK = 7; }\n\
                fn f(@if(A) x: array<f32, 2>, y: f32) -> f32 {\n\
                  @if(A) if y > 0.0 { return 1.0; } else { return nothing; }\n\
                  @if(!A) { let z = y; } @else { let z = nothing; }\n\
                  @if(!A) { let own = 1.0; } @if(!A) { let own = 2.0; }\n\
                  return z + S(1.0, 2.0).b;\n\
                }";
    let library = one("m/a.wesl", text).with("N", Define::Integer(9));
    assert_eq!(library.constant("K"), [9.0]);
    assert_eq!(library.constant("IN_BLOCK"), [7.0]);
    assert_eq!(library.link("f").unwrap().parameters.len(), 1);
    assert_eq!(
        one("m/a.wesl", text)
            .with("C", Define::Integer(0))
            .constant("K"),
        [2.0]
    );
    assert_eq!(
        one("m/a.wesl", text)
            .with("A", ON)
            .with("B", ON)
            .constant("K"),
        [1.0]
    );
}

#[test]
fn only_oil_forbids_a_cycle() {
    let cycle = |a, b| Library::of(&[("m/a.wgsl", a), ("m/b.wgsl", b)]);
    let wesl = cycle(
        "import package::b::B; const A = 1; const SUM = B;",
        "import m::a::A; const B = A + 1;",
    );
    assert_eq!(wesl.constant("SUM"), [2.0]);
    let oil = cycle(
        "#define_import_path a\n#import b::B\nconst A = 1; const SUM = B;",
        "#define_import_path b\n#import a::A\nconst B = A + 1;",
    );
    assert!(oil.error("SUM").contains("this import makes a cycle"));
    assert_eq!(oil.constant("A"), [1.0]);
}

#[test]
fn what_is_missing_stops_only_what_uses_it() {
    let library = one(
        "m/a.wgsl",
        "#include \"../../gone.wgsl\"\n#import no::such::thing\n\
         fn fine() -> f32 { return 1.0; }\nfn included() -> f32 { return gone(); }\n\
         fn imported() -> f32 { return thing(); }\nfn defined() -> f32 { return #{SIZE}; }\n\
         fn unclosed() -> f32 { if true { return 1.0;\n@must_use fn last() -> f32 { return 2.0; }",
    );
    assert_eq!(library.callable(), ["fine", "last"]);
    assert_eq!(
        library.error("included"),
        "m/a.wgsl:1:1: there is no shader `../../gone.wgsl`"
    );
    assert_eq!(
        library.error("imported"),
        "m/a.wgsl:2:9: there is no module `no::such`"
    );
    assert_eq!(
        library.error("defined"),
        "m/a.wgsl:6:30: `SIZE` is not among the `defines`"
    );
    assert!(library.error("unclosed").starts_with("m/a.wgsl:7:"));
}

#[test]
fn an_included_struct_is_one_type_in_every_module() {
    let library = Library::of(&[
        (
            "m/a.wgsl",
            "#include \"s.inc\"\nimport super::b::make;\nfn f() -> S { return make(); }",
        ),
        (
            "m/b.wgsl",
            "#include \"s.inc\"\n#include \"./s.inc\"\nfn make() -> S { return S(1.0); }",
        ),
        ("m/s.inc", "struct S { x: f32 }"),
    ]);
    assert_eq!(library.callable(), ["f"]);
}

#[test]
fn the_fingerprint_covers_what_is_reached_and_nothing_else() {
    let key = |a: &str, b: &str| {
        let library = Library::of(&[("m/a.wesl", a), ("m/b.wesl", b)]);
        library.link("f").unwrap().fingerprint
    };
    let a = "fn f() -> f32 { return super::b::K; }";
    let original = key(a, "const K = 1.0;");
    assert_eq!(
        original,
        key(
            &format!("// Why.\nfn g() {{}}\n{a}"),
            "fn h() {}\nconst   K = 1.0;"
        )
    );
    assert_ne!(original, key(a, "const K = 1.5;"));
}

#[test]
fn overrides_become_constants() {
    let library = one(
        "m/a.wgsl",
        "@id(3) override A = 1.5; override B: f32 = 2.0 * A; override N: u32;\n\
         fn f() -> f32 { return B * f32(N); }",
    );
    let linked = library.link("f").unwrap();
    assert!(linked.with_overrides(&[]).is_err());
    let module = linked
        .with_overrides(&[("A", 4.0), ("N", 1.0)])
        .unwrap()
        .module;
    let (_, b) = module
        .constants
        .iter()
        .find(|(_, known)| known.name.as_deref() == Some("B"))
        .unwrap();
    assert_eq!(
        crate::shader::value::constant(&module, b.init),
        Some(vec![8.0])
    );
}

#[test]
fn a_constant_matrix_is_given_by_rows() {
    let library = one("m/a.wgsl", "const M = mat3x2f(1, 2, 3, 4, 5, 6);");
    assert_eq!(library.constant("M"), [1.0, 3.0, 5.0, 2.0, 4.0, 6.0]);
}

#[test]
fn plain_wgsl_keeps_its_meaning() {
    let library = one(
        "m/a.wgsl",
        "const read = 2; /* a /* nested */ comment */ // to here\u{2028}const MOST = max(1, read);\n\
         const MASK = 0xffffffff; const TIGHT:vec2<f32>=vec2(1.,.5e+1)- -0x1p-1;",
    );
    assert_eq!(library.constant("MOST"), [2.0]);
    assert_eq!(library.constant("MASK"), [4294967295.0]);
    assert_eq!(library.constant("TIGHT"), [1.5, 5.5]);
}

#[test]
fn a_call_spells_the_largest_float_so_that_browsers_take_it() {
    let library = one(
        "m/a.wgsl",
        "fn f(x: f32) -> f32 { return min(x, 3.4028234e38); }",
    );
    let call = crate::shader::Call::new(library.link("f").unwrap(), Vec::new()).unwrap();
    assert!(call.declarations.contains("min(x, 0x1.fffffep127f)"));
}
