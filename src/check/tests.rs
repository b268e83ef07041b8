use super::testing::{compile, function};
use crate::diagnostic::Severity;
use crate::ir::{ExprKind, Stmt};

const PARAMETERS: &str = "float x, float<m> d, float<s> t, integer i, unsigned u, bool b, vector<float<m>, 3> v, \
    matrix<float<kg>, 2, 3> a, table<float<m>> rows, float<rpm> spin, float<Hz> pitch";

fn returning(expression: &str) -> String {
    format!("auto f({PARAMETERS}) {{ return {expression}; }}")
}

#[test]
fn each_expression_has_its_type() {
    for (expression, ty) in [
        ("d / t", "float<m/s>"),
        ("sqrt(d * d)", "float<m>"),
        ("d ^ (3 / 2)", "float<m^(3/2)>"),
        ("i / i", "float"),
        ("div(i, 2)", "integer"),
        ("div(d, d)", "float"),
        ("d % d", "float<m>"),
        ("i + x", "float"),
        ("max(d, 0)", "float<m>"),
        ("b ? 0 : v", "vector<float<m>, 3>"),
        ("a * v", "vector<float<kg*m>, 2>"),
        ("transpose(a)", "matrix<float<kg>, 3, 2>"),
        ("outer(v, v.xy)", "matrix<float<m2>, 3, 2>"),
        ("cross(v.xy, v.xy)", "float<m2>"),
        ("normalize(v)", "vector<float, 3>"),
        ("(i, array(d, 0))", "(integer, array<float<m>, 2>)"),
        ("sum(rows * rows)", "float<m2>"),
        ("count(rows) where rows > d", "integer"),
        ("u + i", "unsigned"),
        ("u * x", "float"),
        ("i << u", "integer"),
        ("vector(u, 1) & 0xff", "vector<unsigned, 2>"),
        ("0x7fffffff", "integer"),
        ("0x80000000", "unsigned"),
        ("-2147483648", "integer"),
        ("bits(x)", "unsigned"),
        ("count_bits(u)", "integer"),
        ("is_finite(a)", "bool"),
        ("builtin.cbrt(builtin.pi)", "float"),
        ("spin / (2 * pi) + pitch", "float<1/s>"),
    ] {
        assert_eq!(
            function(&returning(expression)).result.to_string(),
            ty,
            "{expression}"
        );
    }
}

#[test]
fn each_mistake_gives_one_error() {
    for (expression, words) in [
        ("d + t", "the two sides of `+` differ"),
        ("v + d", "the two sides of `+` differ"),
        ("sin(d)", "must be a plain number"),
        ("d ^ x", "constant rational power"),
        ("v * a", "cannot multiply"),
        ("v[3]", "out of range"),
        ("v.w", "past the end"),
        ("v < v", "compares numbers"),
        ("i ? 1 : 2", "a condition must be"),
        ("rows", "one for each row"),
        ("sum(d)", "this is one value"),
        ("count(rows > d)", "would mislead"),
        ("clamp(x, 0)", "takes 3 arguments"),
        ("linspace(0, 1, 9)", "no function or struct"),
        ("lenght(v)", "no function or struct"),
        ("f(x, d, t, i, u, b, v, a, rows, spin, pitch)", "recursion"),
        ("x >> 1", "takes whole numbers"),
        ("b & b", "takes whole numbers"),
        ("bits(d)", "must be a plain number"),
        ("4294967296", "does not fit in 32 bits"),
        ("-4000000000", "does not fit in 32 bits"),
        ("1e-40", "binary32 cannot hold"),
        ("x * atan(1 / 0.0)", "binary32 cannot hold"),
    ] {
        let diagnostics = compile(&returning(expression)).diagnostics;
        let messages: Vec<&str> = diagnostics.iter().map(|found| &*found.message).collect();
        assert!(
            matches!(messages[..], [only] if only.contains(words)),
            "{expression}: {messages:?}"
        );
    }
}

#[test]
fn a_constant_that_meets_a_nan_or_an_infinity_is_an_error() {
    let helper = "float guarded(float x) { let root = sqrt(x); return x < 0 ? 0.0 : root; }";
    for value in [
        "max(sqrt(-1.0), 1)",
        "1 / (1 / 0.0)",
        "exp(-1 / 0.0)",
        "guarded(-1.0)",
        "log(0.0) < 1 ? 1.0 : 2.0",
    ] {
        let diagnostics = compile(&format!("{helper} const float c = {value};")).diagnostics;
        assert!(
            diagnostics
                .iter()
                .any(|found| found.message.contains("NaN")),
            "{value}"
        );
    }
    function(&format!(
        "{helper} const float c = guarded(4.0) + (false ? 1 / 0.0 : 1.0);"
    ));
}

#[test]
fn turns_that_meet_cycles_get_a_warning() {
    for expression in [
        "spin + pitch",
        "spin > 2 * pitch",
        "spin in kHz",
        "3 deg/s - pitch",
    ] {
        let diagnostics = compile(&returning(expression)).diagnostics;
        let is_named = |found: &crate::diagnostic::Diagnostic| {
            found.severity == Severity::Warning && found.message.contains("2π")
        };
        assert!(
            matches!(&diagnostics[..], [only] if is_named(only)),
            "{expression}"
        );
    }
}

#[test]
fn constants_are_folded_in_binary64() {
    for (expression, value) in [
        ("(1 + 1e-12 - 1) * 1e12 > 0.99", 1.0),
        ("integer(10 ^ 9)", 1e9),
        ("-1 % 8", 7.0),
        ("-7.5 % 2", 0.5),
        ("1 << 33", 2.0),
        ("-8 >> 1", -4.0),
        ("0u - 1", 4_294_967_295.0),
        ("6 & 3 | 8", 10.0),
        ("bits(1.0)", 1_065_353_216.0),
    ] {
        let function = function(&format!("auto f() {{ return {expression}; }}"));
        assert!(
            matches!(&function.body[..], [Stmt::Return(found)] if found.as_number() == Some(value)),
            "{expression}"
        );
    }
}

#[test]
fn a_users_name_wins_over_every_built_in() {
    for (name, _) in super::builtins::Builtin::all() {
        let source = format!(
            "bool {name}(float<m> x) {{ return x > 0; }} auto f() {{ return {name}(1 m); }}"
        );
        assert_eq!(function(&source).result.to_string(), "bool", "{name}");
    }
}

#[test]
fn reductions_and_derivatives_stay_nodes() {
    let returned = |source: &str| match &function(source).body[..] {
        [Stmt::Return(value)] => value.kind.clone(),
        other => panic!("{other:?}"),
    };
    assert!(matches!(
        returned(&returning("max(rows) where rows < d")),
        ExprKind::Reduce(_)
    ));
    let ExprKind::Call(slope, _) = returned(
        "float g(float x) { return x * x; } float f(float x) { return derivative(g(x), x); }",
    ) else {
        panic!("a derivative is a function's")
    };
    assert!(
        matches!(&slope.body[..], [Stmt::Return(value)] if matches!(value.kind, ExprKind::Derivative(_)))
    );
}
