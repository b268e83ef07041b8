use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::*;
use crate::shader::fuzz::exercise;

fn on_large_stack(work: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(crate::proof::STACK_BYTES);
    thread.spawn(work).unwrap().join().unwrap();
}

#[test]
fn a_macro_that_explodes_stops_at_its_use() {
    let doubling: String = (1..60)
        .map(|n| format!("#define M{n} M{0} + M{0}\n", n - 1))
        .collect();
    let text = format!(
        "#define M0 1.0\n{doubling}float huge() {{ return M59; }}\nfloat fine() {{ return M2; }}"
    );
    let library = one("m/a.glsl", &text);
    assert_eq!(
        library.error("huge"),
        "m/a.glsl:61:23: `M59` expands to more than 100000 tokens, which is the limit"
    );
    assert_eq!(library.callable(), ["fine"]);
}

#[test]
fn includes_that_explode_stop_at_a_limit() {
    let paths: Vec<String> = (0..50).map(|n| format!("m/{n}.glsl")).collect();
    let twice = |n: usize| {
        format!(
            "#include \"{0}.glsl\"\n#include \"{0}.glsl\"\n{1}",
            n + 1,
            "; ".repeat(500)
        )
    };
    let mut texts: Vec<String> = (0..50).map(twice).collect();
    texts[0] = format!("float f() {{\n{} return 1.0; }}", texts[0]);
    let files: Vec<(&str, &str)> = paths
        .iter()
        .zip(&texts)
        .map(|(path, text)| (&**path, &**text))
        .collect();
    assert!(
        Library::of(&files)
            .error("f")
            .ends_with("tokens here, which is the limit")
    );
}

#[test]
fn deep_code_stops_at_a_limit() {
    on_large_stack(|| {
        let nested = format!("{}x{}", "(".repeat(500), ")".repeat(500));
        let long = vec!["x"; 5000].join(" + ");
        for body in [nested, long] {
            let library = one(
                "m/a.glsl",
                &format!("float f(float x) {{ return {body}; }}"),
            );
            assert!(library.error("f").ends_with("which is the limit"));
        }
        let chain: String = (1..300)
            .map(|n| format!("const K{n} = K{} + 1;", n - 1))
            .collect();
        let library = one("m/a.wgsl", &format!("const K0 = 0; {chain}"));
        assert_eq!(library.constant("K200"), [200.0]);
        assert!(library.error("K299").ends_with("which is the limit"));
    });
}

const WGSL: &str = "#define_import_path a \n #import b :: { g , K as L } \n #include \"c.wgsl\" \n import super :: b :: S ; \n \
    enable f16 ; override O : f32 = 1.0 ; @group ( 0 ) @binding ( 0 ) var < uniform > u : S ; \n #if COUNT > 2 \n \
    /** é */ \n fn f ( x : f32 , @if ( ON ) p : ptr < function , f32 > ) -> f32 { @if ( ! ON ) { let y = 1.0 ; } @else { let y = #{COUNT} ; } \
    for ( var i = 0 ; i < 2 ; i ++ ) { * p += g ( x ) * L * O * u . v ; } return y + h ( ) ; } \n #else \n const Z = 1 ; \n #endif \
    \n---\n #define_import_path b \n const K = 2.0 ; struct S { v : f32 } // note \n fn g ( x : f32 ) -> f32 { return x ; } \
    \n---\n @fragment fn e ( @location ( 0 ) i : u32 ) -> @location ( 0 ) f32 { return h ( ) ; } fn h ( ) -> f32 { return 1.0 ; }";

const GLSL: &str = "#include \"b.glsl\" \n #define M( a , b ) ( a * b ) \n #define J( a ) a ## x \n uniform sampler2D t ; \
    uniform B { float u , v ; } ; layout ( std430 ) buffer C { float d [ ] ; } ; float p ( float ) ; \n #if defined ( ON ) \n \
    /* é */ \n float f ( const in vec2 ax , out float o ) { o = M ( u , J ( a ) . x ) ; return o > 0.0 && g ( o ) ? p ( o ) : K ; } \n #endif \n \
    float p ( float x ) { return x ; } vec4 s ( ) { return texture2D ( t , vec2 ( d [ 0 ] ) ) ; } \
    \n---\n const float K = 1.0 , L [ 1 ] = float [ 1 ] ( 2.0 ) ; struct S { float v ; } w ; bool g ( inout float x ) { return isnan ( x ++ ) ; }";

#[test]
fn no_damage_to_a_module_makes_the_linker_panic() {
    on_large_stack(|| {
        let mut random = ChaCha8Rng::seed_from_u64(13);
        let mut below = |end: usize| random.next_u32() as usize % end;
        for (seed, ending) in [(WGSL, "wgsl"), (GLSL, "glsl")] {
            let original: Vec<&str> = seed.split(' ').collect();
            for _ in 0..500 {
                let mut words = original.clone();
                for _ in 0..=below(4) {
                    let at = below(words.len());
                    match below(8) {
                        0 => words.truncate(at + 1),
                        1..=3 => words[at] = "",
                        4 | 5 => words[at] = original[below(original.len())],
                        _ => words.insert(at, original[below(original.len())]),
                    }
                }
                let text = words.join(" ");
                let outcome = std::panic::catch_unwind(|| exercise(&text, ending));
                assert!(outcome.is_ok(), "{text}");
            }
        }
    });
}
