//! The variables and functions that a GLSL module is given.

use super::LINEAR_SAMPLER;

/// Writes the definitions of a name.
type Supplier = fn(&str) -> String;

/// What a module is given if it uses the name and does not define it.
pub const SUPPLIED: &[(&str, Supplier)] = &[
    (LINEAR_SAMPLER, |name| format!("uniform sampler {name};")),
    ("gl_FragCoord", |name| format!("in vec4 {name};")),
    ("gl_PointCoord", |name| format!("in vec2 {name};")),
    ("gl_FrontFacing", |name| format!("in bool {name};")),
    ("gl_VertexID", |name| format!("in int {name};")),
    ("gl_VertexIndex", |name| format!("in int {name};")),
    ("gl_InstanceID", |name| format!("in int {name};")),
    ("gl_InstanceIndex", |name| format!("in int {name};")),
    ("gl_GlobalInvocationID", |name| format!("in uvec3 {name};")),
    ("gl_LocalInvocationID", |name| format!("in uvec3 {name};")),
    ("gl_LocalInvocationIndex", |name| format!("in uint {name};")),
    ("gl_WorkGroupID", |name| format!("in uvec3 {name};")),
    ("gl_NumWorkGroups", |name| format!("in uvec3 {name};")),
    ("gl_WorkGroupSize", |name| format!("in uvec3 {name};")),
    ("gl_PrimitiveID", |name| format!("in int {name};")),
    ("gl_SampleID", |name| format!("in int {name};")),
    ("gl_BaseVertex", |name| format!("in int {name};")),
    ("gl_BaseInstance", |name| format!("in int {name};")),
    ("gl_DrawID", |name| format!("in int {name};")),
    ("gl_PointSize", |name| format!("out float {name};")),
    ("gl_FragDepth", |name| format!("out float {name};")),
    ("gl_FragColor", |name| format!("out vec4 {name};")),
    ("gl_Position", |name| format!("out vec4 {name};")),
    // naga, or WGSL, has none of these.
    ("isnan", |name| bit_test(name, ">", "greaterThan")),
    ("isinf", |name| bit_test(name, "==", "equal")),
    ("outerProduct", outer_products),
    ("matrixCompMult", component_products),
    ("modf", whole_and_fraction),
];

/// Compares a float's bits, without its sign, with those of infinity.
fn bit_test(name: &str, operator: &str, function: &str) -> String {
    let bits = "(floatBitsToUint(x) & 0x7fffffffu)";
    let mut text = format!("bool {name}(float x) {{ return {bits} {operator} 0x7f800000u; }}");
    for n in 2..=4 {
        let test =
            format!("{function}(floatBitsToUint(x) & uvec{n}(0x7fffffffu), uvec{n}(0x7f800000u))");
        text += &format!("bvec{n} {name}(vec{n} x) {{ return {test}; }}");
    }
    text
}

/// A function for each type of matrix, from its parameters and from each column of its result.
fn of_matrices(name: &str, parameters: fn(u8, u8) -> String, column: fn(u8) -> String) -> String {
    let sizes = (2..=4).flat_map(|rows| (2..=4).map(move |columns| (rows, columns)));
    let overload = |(rows, columns)| {
        let ty = format!("mat{columns}x{rows}");
        let parameters = parameters(rows, columns);
        let columns: Vec<String> = (0..columns).map(column).collect();
        format!(
            "{ty} {name}({parameters}) {{ return {ty}({}); }}",
            columns.join(", ")
        )
    };
    sizes.map(overload).collect()
}

fn outer_products(name: &str) -> String {
    let parameters = |rows, columns| format!("vec{rows} c, vec{columns} r");
    of_matrices(name, parameters, |at| format!("c * r[{at}]"))
}

fn component_products(name: &str) -> String {
    let parameters = |rows, columns| format!("mat{columns}x{rows} a, mat{columns}x{rows} b");
    of_matrices(name, parameters, |at| format!("a[{at}] * b[{at}]"))
}

fn whole_and_fraction(name: &str) -> String {
    let overload =
        |ty| format!("{ty} {name}({ty} x, out {ty} i) {{ i = trunc(x); return x - i; }}");
    ["float", "vec2", "vec3", "vec4"].map(overload).concat()
}
