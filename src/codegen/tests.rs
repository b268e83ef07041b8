//! `INSTA_UPDATE=always` rewrites the snapshots, so that a change to the generator shows as a diff.

use super::{Effort, Request, compile, export, validate};
use crate::check::testing;

use crate::plan::{Plan, Role};
use crate::syntax::words::is_reserved;

const SPRINGS: &str = "struct weight { float<m> x = 1 m; float<m/s> v; };
    host struct { float<s> dt = 1 ms; } settings;
    float<m> neighbours(lattice<float<m>, 1> u) { return u[-1] + u[1]; }";

fn plan(rows: usize, main: &str) -> Plan {
    let lattice =
        format!("lattice<weight, 1> weights(spacing = 1 m, boundary = wall, size = {rows});");
    let program = testing::lowered(&format!("{SPRINGS} {lattice} void main() {{ {main} }}"));
    let request = Request {
        program: &program,
        extents: &program.extents(&Default::default()),
        recorded: &[],
        repeats: true,
        effort: Effort::Usual,
        tuning: Default::default(),
    };
    let plan = compile(&request).unwrap().plan;
    assert_eq!(validate(&plan.wgsl), Ok(()));
    plan
}

fn exported(source: &str) -> String {
    let wgsl = export(&[testing::function(source)]);
    assert_eq!(validate(&wgsl), Ok(()), "{wgsl}");
    wgsl
}

const COUPLED: &str = "weights.x += (neighbours(weights.x) - 2 * weights.x) / 4;";

#[test]
fn independent_rows_loop_over_the_steps() {
    let plan = plan(
        100,
        "weights.v -= weights.x / 1 s2 * settings.dt; weights.x += weights.v * settings.dt;",
    );
    assert!(!plan.step.repeats);
    insta::assert_snapshot!(plan.wgsl);
}

#[test]
fn a_few_coupled_rows_run_in_one_invocation() {
    let plan = plan(8, COUPLED);
    assert_eq!(plan.step.dispatches[0].workgroups, [1, 1]);
    insta::assert_snapshot!(plan.wgsl);
}

#[test]
fn many_coupled_rows_are_dispatched_by_phase() {
    let plan = plan(1000, COUPLED);
    assert!(plan.step.repeats);
    insta::assert_snapshot!(plan.wgsl);
}

#[test]
fn a_derivative_and_a_reduction() {
    insta::assert_snapshot!(exported(
        "float<m2> spread(float<m> centre, table<float<m>> x) { return sum((x - centre) ^ 2); }
         float<m> pull(float<m> centre, table<float<m>> x) { return derivative(spread(centre, x), centre); }"
    ));
}

#[test]
fn a_plan_binds_only_what_it_uses() {
    let roles = |plan: Plan| {
        plan.bindings
            .iter()
            .map(|binding| binding.role)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        roles(plan(1000, COUPLED)),
        [Role::Control, Role::Status, Role::State]
    );
    assert!(roles(plan(100, "weights.x += weights.v * settings.dt;")).contains(&Role::Before));
}

#[test]
fn sizes_are_not_part_of_the_shader() {
    assert_eq!(plan(1000, COUPLED).wgsl, plan(5000, COUPLED).wgsl);
}

#[test]
fn no_name_of_the_users_clashes_with_a_word_of_wgsl() {
    let words = naga::keywords::wgsl::RESERVED
        .iter()
        .chain(naga::keywords::wgsl::BUILTIN_IDENTIFIERS);
    let others = [
        "vec3f",
        "vec2i",
        "vec4u",
        "mat2x2f",
        "trait_min",
        "control",
        "_",
        "__a",
        "t",
    ];
    let words: Vec<&str> = words
        .copied()
        .chain(others)
        .filter(|word| !is_reserved(word) && *word != "host")
        .collect();
    let list = |spell: &dyn Fn(&str) -> String, between: &str| {
        words
            .iter()
            .map(|word| spell(word))
            .collect::<Vec<_>>()
            .join(between)
    };
    // There are more of them than a WGSL function may have parameters.
    let wgsl = exported(&format!(
        "struct box {{ {fields} }};
         float g({parameters}) {{
           let a = matrix(vector(vec3f, 1), vector(2, vec2i)) * vector(1, 2);
           return builtin.min(box({given}).vec3f, builtin.length(vector(a, builtin.floor(vector(1, 2).x))));
         }}
         float f(float x) {{ return g({arguments}); }}",
        fields = list(&|word| format!("float {word};"), " "),
        parameters = list(&|word| format!("float {word}"), ", "),
        given = list(&|word| word.into(), ", "),
        arguments = list(&|_| "x".into(), ", "),
    ));
    let module = naga::front::wgsl::parse_str(&wgsl).unwrap();
    assert!(words.len() > 255);
    assert!(
        module
            .functions
            .iter()
            .all(|(_, function)| function.arguments.len() <= 255)
    );
}

#[test]
fn the_largest_float_is_not_written_as_more() {
    let wgsl = exported("float f(float x) { return x - (2 - 2 ^ -23) * 2 ^ 127; }");
    let literal = wgsl
        .split([' ', ';'])
        .find(|word| word.ends_with("e38"))
        .unwrap();
    assert!(literal.parse::<f64>().unwrap() <= f64::from(f32::MAX));
    assert_eq!(literal.parse::<f32>(), Ok(f32::MAX));
}
