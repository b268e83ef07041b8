//! Writes random shaders.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

pub const ARGUMENTS: usize = 4;
/// How many floats one function gives.
pub const RESULTS: usize = 16;
/// How many words one program gives.
pub const WORDS: usize = 8;

/// In each form, `F` stands for a float, `V` for a vector of three, `U` for a `u32` and `I` for an `i32`.
#[rustfmt::skip]
const FLOATS: &[&str] = &[
    "(F + F)", "(F - F)", "(F * F)", "(F / F)", "(F % F)", "(-F)", "abs(F)", "min(F, F)", "max(F, F)", "floor(F)", "ceil(F)",
    "round(F)", "trunc(F)", "fract(F)", "sign(F)", "sqrt(abs(F))", "inverseSqrt(abs(F))", "exp(F)", "exp2(F)", "log(abs(F))",
    "log2(abs(F))", "pow(abs(F), F)", "sin(F)", "cos(F)", "tan(F)", "asin(0.3 * F)", "acos(0.3 * F)", "atan(F)", "atan2(F, F)",
    "sinh(F)", "cosh(F)", "tanh(F)", "asinh(F)", "acosh(1.1 + abs(F))", "atanh(0.3 * F)", "fma(F, F, F)", "mix(F, F, F)",
    "clamp(F, -1.0, 1.5)", "saturate(F)", "step(F, F)", "smoothstep(-2.0, 2.5, F)", "radians(F)", "degrees(F)",
    "select(F, F, F < F)", "f32(i32(F))", "ldexp(F, 3)", "frexp(F).fract", "modf(F).fract", "dot(V, V)", "length(V)",
    "distance(V, V)", "V.y", "dot(vec4f(V, F), vec4f(F, V))", "unpack4x8unorm(bitcast<u32>(a)).y", "unpack2x16snorm(bitcast<u32>(b)).y",
];
#[rustfmt::skip]
const VECTORS: &[&str] = &[
    "vec3f(F, F, F)", "cross(V, V)", "normalize(V)", "reflect(V, V)", "refract(V, V, 0.7)", "faceForward(V, V, V)", "(V * F)",
    "V.zxy", "(mat3x3f(V, V, V) * V)", "(V * transpose(mat3x3f(V, V, V)))", "((mat2x3f(V, V) * mat3x2f(F, a, b, c, d, F)) * V)",
];
#[rustfmt::skip]
const UNSIGNED: &[&str] = &[
    "(U + U)", "(U - U)", "(U * U)", "(U / U)", "(U % U)", "(U & U)", "(U | U)", "(U ^ U)", "(~U)", "(U << (U & 31u))",
    "(U >> (U & 31u))", "min(U, U)", "max(U, U)", "clamp(U, 5u, 3000000000u)", "countOneBits(U)", "countLeadingZeros(U)",
    "countTrailingZeros(U)", "firstLeadingBit(U)", "firstTrailingBit(U)", "reverseBits(U)", "extractBits(U, U & 31u, U & 31u)",
    "insertBits(U, U, U & 31u, U & 31u)", "select(U, U, U < U)", "u32(I)", "u32((I <= I) || (U == U))", "v[U % 8u]", "bump(&v, U)",
    "dot(vec2u(U, U), vec2u(U))", "dot4U8Packed(U, U)", "pack4xU8Clamp(vec4u(U) >> vec4u(0u, 20u, 23u, 26u))", "unpack4xU8(U).z",
    "pack4xI8(vec4i(I, 1, I, -2))", "pack4xI8Clamp(vec4i(I) >> vec4u(0u, 20u, 23u, 26u))", "u32(f32(U >> 8u))",
];
#[rustfmt::skip]
const SIGNED: &[&str] = &[
    "i32(U)", "(I + I)", "(I * I)", "(I / I)", "(I % I)", "(-I)", "abs(I)", "sign(I)", "min(I, I)", "(I >> (U & 31u))", "firstLeadingBit(I)",
    "extractBits(I, U & 31u, U & 31u)", "dot4I8Packed(U, U)", "unpack4xI8(U).y", "frexp(f32((U >> 8u) + 1u)).exp",
];
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "v[U % 8u] += U;", "v[U % 8u] ^= U;", "v[U % 8u] ^= U;", "if (U & 4u) == 0u { S } else { S }",
    "for (var i = 0u; i < U % 5u + 1u && i < 4u; i++) { if (v[i] & 3u) == 1u { continue; } S if (U & 7u) == 2u { break; } }",
    "switch U % 4u { case 0u, 3u: { S } case 1u: { if (U & 1u) == 0u { break; } S } default: { S } }",
    "{ var n = 0; loop { S continuing { n++; break if n > 1; } } }",
    "{ var pair = Pair(U, vec2u(U)); let old = pair; pair.both[U & 1u] = U; v[1] += old.both.y - pair.both.y + pair.one; }",
];

pub struct Writer(ChaCha8Rng);

impl Writer {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    fn pick<'t>(&mut self, forms: &[&'t str]) -> &'t str {
        forms[self.0.next_u32() as usize % forms.len()]
    }

    /// A capital is a hole only if it stands alone.
    fn filled(&mut self, forms: &[&str], depth: u32) -> String {
        let form: Vec<char> = self.pick(forms).chars().collect();
        let is_in_word = |index: Option<usize>| {
            index
                .and_then(|index| form.get(index))
                .is_some_and(|near| near.is_alphanumeric())
        };
        let mut text = String::new();
        for (index, &letter) in form.iter().enumerate() {
            let below = depth.saturating_sub(1);
            text += &match (letter, below) {
                _ if is_in_word(index.checked_sub(1)) || is_in_word(Some(index + 1)) => {
                    letter.into()
                }
                ('F', 0) => self.pick(&["a", "b", "c", "d"]).into(),
                ('V', 0) => self
                    .pick(&["vec3f(a, b, c)", "vec3f(d, a, b)", "vec3f(c, 0.5, d)"])
                    .into(),
                ('U', 0) => self.pick(&["a", "b", "c", "d", "v[2]"]).into(),
                ('I', 0) => self.pick(&["i32(a)", "i32(b)", "i32(c)"]).into(),
                ('S', 0) => self.filled(&STATEMENTS[..2], 3),
                ('F', _) => self.filled(FLOATS, below),
                ('V', _) => self.filled(VECTORS, below),
                ('U', _) => self.filled(UNSIGNED, below),
                ('I', _) => self.filled(SIGNED, below),
                ('S', _) => self.filled(STATEMENTS, below),
                _ => letter.into(),
            };
        }
        text
    }

    pub fn float(&mut self, depth: u32) -> String {
        let depth = 1 + self.0.next_u32() % depth;
        self.filled(FLOATS, depth)
    }

    pub fn program_on_words(&mut self) -> String {
        let statements: Vec<String> = (0..5).map(|_| self.filled(STATEMENTS, 3)).collect();
        format!(
            "struct Pair {{ one: u32, both: vec2u }}
fn bump(all: ptr<function, array<u32, {WORDS}>>, by: u32) -> u32 {{ (*all)[7] += by; return (*all)[7]; }}
fn root(a: u32, b: u32, c: u32, d: u32) -> array<u32, {WORDS}> {{
  var v = array(a, b, c, d, 1u, 2u, 3u, 4u);
  {}
  return v;
}}",
            statements.join("\n  ")
        )
    }

    pub fn word(&mut self) -> f64 {
        let any = self.0.next_u32();
        [any, any, any >> 24, 0, u32::MAX, 1 << 31][self.0.next_u32() as usize % 6].into()
    }

    /// Between -3 and 3.
    pub fn number(&mut self) -> f64 {
        (6.0 * (self.0.next_u32() as f32 / u32::MAX as f32) - 3.0).into()
    }

    /// A launch's items, with random arguments.
    pub fn items(
        &mut self,
        cases: usize,
        results: usize,
        argument: fn(&mut Self) -> f64,
    ) -> Vec<f64> {
        let width = 1 + ARGUMENTS + results;
        let is_argument = |index: usize| (1..=ARGUMENTS).contains(&(index % width));
        (0..cases * width)
            .map(|index| {
                if is_argument(index) {
                    argument(self)
                } else {
                    0.0
                }
            })
            .collect()
    }
}

pub fn function_of_floats(expressions: &[String]) -> String {
    format!(
        "fn root(a: f32, b: f32, c: f32, d: f32) -> array<f32, {RESULTS}> {{\n  return array({});\n}}",
        expressions.join(",\n    ")
    )
}
