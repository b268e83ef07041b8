//! Seeded tests over generated programs. `DOCSITE_TEST_SEEDS=200` tries more of them.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::common::{Run, Scratch};
use crate::language::on_swiftshader;
use crate::targets::assert_every_target_takes;

/// Rules by name. In a rule's text, `#name#` stands for another rule. Each lists its leaves first, and says how many.
type Grammar = [(&'static str, usize, &'static [&'static str])];

/// Floats here hold small whole numbers, so every adapter must give the same bits whatever order it works in.
#[rustfmt::skip]
const EXACT: &Grammar = &[
    ("int", 4, &["i", "j", "3", "-2", "(#int# + #int#)", "(#int# * #int#)", "(#int# - #int#)", "div(#int#, 3)", "(#int# % 7)",
        "div(#int#, 1 + abs(#int# % 5))", "min(#int#, #int#)", "integer(#length# / 1 m)", "(#bool# ? #int# : #int#)",
        "clamp(#int#, -5, 9)", "array(#int#, 4, #int#)[#int# % 3]", "(#int# << #int#)",
        "(~#int# & #int# >> 3)", "integer(xor(unsigned(#int#) >> #int#, 0x9e3779b9) % 1000 | count_bits(#int#))"]),
    ("bool", 2, &["(i < j)", "(x > 0)", "(#int# <= #int#)", "(#length# != #length#)", "(#bool# && #bool#)", "(#bool# || #bool#)",
        "!#bool#", "(#vector# == #vector#)"]),
    ("length", 4, &["x", "v.y", "2 m", "w[4]", "(#length# + #length#)", "(#length# - #length#)", "(#int# % 5 * 1 m)",
        "abs(#length#)", "max(#length#, #length#)", "#vector#[#int# % 3]", "#long#[#int# % 5]", "#matrix#[#int# % 3, #int# % 3]",
        "clamp(dot(#vector#, #vector#) / 1 m, -20 m, 20 m)", "(#bool# ? #length# : 0)", "box(side = #length#).side",
        "boxes[#int# % 5].side", "wide[#int# % 5, #int# % 5]", "pair[#int# % 2][1, #int# % 3]"]),
    ("vector", 2, &["v", "w.zxy", "vector(#length#, 0, #length#)", "(#vector# - #vector#)", "#vector#.zzx", "min(#vector#, 3 m)",
        "(#bool# ? #vector# : -#vector#)", "clamp(cross(#vector#, #vector#) / 1 m, -9 m, 9 m)", "#matrix#[#int# % 3]",
        "(#matrix# * vector(1, 0, -1))", "(vector(0, 1, 1) * #matrix#)"]),
    ("long", 1, &["w", "vector(#vector#, #length#, 1 m)", "(#long# + #long#)", "(-#long#)", "max(#long#, #length#)",
        "wide[#int# % 5]"]),
    ("matrix", 1, &["a", "matrix(#vector#, #vector#, v)", "transpose(#matrix#)", "diagonal(#vector#)", "(#matrix# - #matrix#)",
        "outer(#vector#, vector(1, 0, -1))", "pair[#int# % 2]"]),
    ("statement", 13, &["i = #int#;", "j += #int#;", "x = #length#;", "v = #vector#;", "w[#int# % 5] = #length#;", "a[#int# % 3] = #vector#;",
        "(x, v.z) = (v.z, #length#);", "(v, w, a) = (#vector#, #long#, #matrix#);", "boxes[#int# % 5].side = #length#;",
        "wide[#int# % 5, #int# % 5] = #length#;", "wide[#int# % 5] = #long#;", "pair[#int# % 2][#int# % 3] = #vector#;",
        "pair[#int# % 2][#int# % 3, 2] = #length#;", "if (#bool#) { #statement# } else { #statement# }",
        "for (k in 0..j % 4) { #statement# if (#bool#) { continue; } j += k; if (#bool#) { break; } }"]),
];

/// Procedures over a ring, a table and singletons, in integers, which wrap alike everywhere.
#[rustfmt::skip]
const PROCEDURES: &Grammar = &[
    ("one", 4, &["s.a", "s.b", "2", "s.step", "(#one# + #one#)", "sum(#cell#)", "(max(#cell#) where #cell# % 3 == 0)", "min(#item#)",
        "(count(c.p) where #cell# > #one#)", "pick(#cell#, #one#)", "(#one# > 0 ? pick(#item#, #one#) : #one#)"]),
    ("cell", 4, &["c.p", "c.q", "c.r", "index(c)", "(#cell# + #cell#)", "(#cell# * 3 - #one#)", "near(#cell#)", "pick(#cell#, #cell#)",
        "below(#cell#, #item#)", "(#cell# % 2 == 0 ? #cell# : #one#)"]),
    ("item", 3, &["t.p", "t.q", "index(t)", "(#item# - #item#)", "(#item# + #one#)", "below(#item#, #cell#)", "pick(#item#, #item# + 1)"]),
    ("statement", 8, &["c.p = #cell#;", "c.q += #cell#;", "(c.r, c.p) = (#cell#, c.r);", "t.p = #item#;", "t.q -= #item#;", "s.a = #one#;",
        "s.b += #one#;", "{ let held = #cell#; c.q = c.p; c.r = held - near(held); }",
        "if (#one# % 2 == 0) { #statement# #statement# } else { #statement# }", "for (k in 0..#one# % 3) { #statement# s.a += k; }",
        "for (k in 0..2) { #statement# }"]),
];

/// Gather, scatter, `near` and early exits, in integers. Places are whole numbers of metres, so distances are exact.
#[rustfmt::skip]
const PARTICLES: &Grammar = &[
    ("one", 3, &["s.a", "s.step", "3", "sum(#knot#)", "k[#one# % size(k)].p", "(max(#thread#) where #thread# % 2 == 0)"]),
    ("knot", 3, &["k.p", "k.q", "index(k)", "(#knot# * 5 + #one#)", "k[#knot# % size(k)].q", "t[#knot# % size(t)].p",
        "sum(#thread#) by k[#thread# % size(k)]", "min(#thread#) by k[t.fixed]", "max(#knot#) by k[#one# % size(k)]",
        "(count(t.p) by k[t.p] where t.p >= 0 && t.p < size(k))", "(#one# % 2 == 0 ? sum(#thread#) by k[t.fixed] : #knot#)",
        "around(place(#knot#), place(k.p), #knot#, #one#)", "in_turn(place(k.q), place(#thread#), #thread#)"]),
    ("thread", 3, &["t.p", "t.fixed", "index(t)", "(#thread# * 3 - #thread#)", "k[t.fixed].p", "k[#thread# % size(k)].q",
        "sum(#knot#) by t[#knot# % size(t)]", "around(place(t.p), place(#knot#), k.q, 2)"]),
    ("statement", 7, &["k.p = #knot#;", "k.q += #knot#;", "t.p = #thread#;", "s.a = #one#;", "k[#one# % size(k)].q -= #one#;",
        "spread(k.q, #thread#, t.fixed, #one#);", "{ var own = #knot#; spread(own, t.p, #thread# % size(k), 1); k.p = own; }",
        "if (#one# % 2 == 0) { #statement# } else { #statement# }",
        "for (turn in 0..20) { if (turn == 1) { continue; } #statement# if (turn > #one# % 3) { break; } }"]),
];

/// Smooth everywhere, with slopes of modest size.
#[rustfmt::skip]
const SMOOTH: &Grammar = &[
    ("float", 4, &["p.x", "p.y", "p[3]", "0.75", "(#float# + #float#)", "(#float# * #float#)", "(#float# / (2 + cos(#float#)))",
        "sin(#float#)", "exp(tanh(#float#))", "log(2 + sin(#float#))", "sqrt(1 + #float# ^ 2)", "atan2(#float#, 2 + cos(#float#))",
        "asin(0.5 * sin(#float#))", "pow(2 + sin(#float#), cos(#float#))", "cbrt(2 + atan(#float#))", "dot(#vector#, #vector#)",
        "length(vector(#vector#, 1))", "#vector#.z", "iterated(#float#, #float#)", "mix(#float#, #float#, #float#)",
        "sinh(acos(0.5 * cos(#float#)))", "derivative(iterated(#float#, #float#), b)"]),
    ("vector", 1, &["p.wzy", "vector(#float#, 1, #float#)", "cross(#vector#, #vector#)", "(#vector# * #float#)", "sin(#vector#)",
        "(outer(#vector#, #vector#) * p.xyz)", "normalize(vector(#vector#.xy, 2))"]),
];

fn expand(grammar: &Grammar, rule: &str, depth: usize, random: &mut ChaCha8Rng) -> String {
    let (_, leaves, choices) = grammar.iter().find(|(name, ..)| *name == rule).unwrap();
    let choice =
        choices[random.next_u32() as usize % if depth == 0 { *leaves } else { choices.len() }];
    let pieces = choice
        .split('#')
        .enumerate()
        .map(|(position, piece)| match position % 2 {
            0 => piece.to_owned(),
            _ if rule == "statement" && piece != rule => expand(grammar, piece, 2, random),
            _ => expand(grammar, piece, depth.saturating_sub(1), random),
        });
    pieces.collect()
}

/// A project with one page for each seed.
fn project(seeds: u64, page: impl Fn(&mut ChaCha8Rng) -> (String, &'static str)) -> Scratch {
    let project = Scratch::new(&[]);
    for seed in 0..std::env::var("DOCSITE_TEST_SEEDS").map_or(seeds, |seeds| seeds.parse().unwrap())
    {
        let (program, proof) = page(&mut ChaCha8Rng::seed_from_u64(seed));
        let text = format!(
            "## Limit: it agrees\n\n```program\nnamespace made;\n{program}\n```\n\n```proof\n{proof}\n```\n"
        );
        project.write(&format!("laws/seed{seed}.md"), text);
    }
    project
}

/// The program of each page, with `rest` after it.
fn programs(project: &Scratch, rest: &'static str) -> impl Iterator<Item = String> {
    project.files("laws").into_values().map(move |page| {
        let page = String::from_utf8(page).unwrap();
        let (_, cell) = page.split_once("namespace made;").unwrap();
        format!("{}{rest}", cell.split_once("```").unwrap().0)
    })
}

/// Every other target must take its programs too. `main` makes a program of a page that has only functions.
fn assert_drivers_agree_with_the_interpreter(main: &'static str, project: &Scratch) {
    assert_every_target_takes(programs(project, main));
    let proofs = |run: Run| run.exits(0).json()["proofs"].as_array().unwrap().clone();
    let check = ["check", "--format", "json"];
    let interpreted = proofs(project.run_with(&check, &[("DOCSITE_ADAPTER", "interpreter")]));
    for driver in [
        proofs(project.run(&check)),
        proofs(on_swiftshader(project, &check)),
    ] {
        assert_eq!(driver.len(), interpreted.len());
        for (found, wanted) in driver.iter().zip(&interpreted) {
            let numbers = |proof: &serde_json::Value| -> Vec<Option<f64>> {
                let prints = proof["prints"].as_array().unwrap().iter();
                prints
                    .flat_map(|print| print["values"].as_array().unwrap())
                    .map(|value| value.as_f64())
                    .collect()
            };
            assert!(
                !numbers(wanted).is_empty() && numbers(found) == numbers(wanted),
                "{}",
                project.read(found["page"].as_str().unwrap())
            );
        }
    }
}

#[test]
fn functions_compute_the_same_on_every_adapter() {
    let main = "struct { integer i; } s; void main() { let result = f(s.i, 3); }";
    assert_drivers_agree_with_the_interpreter(
        main,
        &project(16, |random| {
            let bound =
                "x = clamp(x, -9 m, 9 m); v = clamp(v, -9 m, 9 m); w = clamp(w, -9 m, 9 m);";
            let body: Vec<String> = (0..8)
                .map(|_| format!("{} {bound}", expand(EXACT, "statement", 2, random)))
                .collect();
            let program = format!(
                "struct box {{ float<m> side; integer count = 2; }};
             auto f(integer first, integer second)
             {{
               var (i, j) = (first, second);
               var x = (i % 7 - 3) * 1 m;
               var v = vector(x, j % 5 * 1 m, -2 m);
               var w = vector(v, -v.yx);
               var a = matrix(v, v.zxy, w.wzy);
               var wide = outer(w, vector(1, 0, -1, 2, 0));
               var pair = array(a, transpose(a));
               array<box, 5> boxes;
               {}
               return (i, j, x, v, w, a, wide, pair, boxes);
             }}",
                body.join("\n")
            );
            (
                program,
                "let (i, j) = grid([-7, 0, 1, 12, 2147483647], [-3, 0, 2, 65537]);\nprint(made.f(i, j));\nexpect true;",
            )
        }),
    );
}

#[test]
fn procedures_compute_the_same_on_every_adapter_in_every_form() {
    assert_drivers_agree_with_the_interpreter(
        "",
        &project(6, |random| {
            let body: Vec<String> = (0..4)
                .map(|_| expand(PROCEDURES, "statement", 1, random))
                .collect();
            let program = format!(
            "struct row {{ integer p; integer q = 1; integer r; }};
             lattice<row, 1> c(spacing = 1 m, boundary = periodic);
             table<row> t(capacity = 3) = {{ {{ p = 5 }}, {{ q = -4 }} }};
             struct {{ integer a; integer b = 1; integer step; }} s;
             integer near(lattice<integer, 1> u) {{ return u[1] - 2 * u[-2]; }}
             integer pick(table<integer> rows, integer i) {{ return rows[i % size(rows)]; }}
             integer below(integer own, table<integer> rows) {{ let gap = own - rows; return sum(gap) where gap > 0; }}
             void main() {{ s.step += 1; c.p += index(c); {} }}",
            body.join("\n")
        );
            let proof = "let few = run(made, steps = 6, every = 2, c.size = 5);\nlet many = run(made, steps = 6, every = 2, c.size = 150);
            print(few.c, few.t, few.s, many.c, many.t, many.s);\nexpect true;";
            (program, proof)
        }),
    );
}

#[test]
fn particles_compute_the_same_on_every_adapter() {
    assert_drivers_agree_with_the_interpreter(
        "",
        &project(3, |random| {
            let body: Vec<String> = (0..2)
                .map(|_| expand(PARTICLES, "statement", 1, random))
                .collect();
            let program = format!(
            "struct row {{ integer p; integer q = 1; integer fixed; }};
table<row> k;
table<row> t;
struct {{ integer a; integer step; }} s;
vector<float<m>, 2> place(integer n) {{ return vector(n % 11 - 5, div(n, 11) % 7) * 1 m; }}
integer around(vector<float<m>, 2> here, table<vector<float<m>, 2>> places, table<integer> w, integer size)
{{
  return sum(w) where near(places, here, (size % 3 + 0.5) * 1 m, vector(8 m, 0 m));
}}
integer in_turn(vector<float<m>, 2> here, table<vector<float<m>, 2>> places, table<integer> w)
{{
  var total = 0;
  for (j in near(places, here, 1.5 m)) {{ total += j * w[j]; }}
  return total;
}}
void spread(var table<integer> into, table<integer> w, table<integer> to, integer times)
{{
  if (times % 4 == 0) {{ return; }}
  into += sum(w + into[to]) by into[to];
}}
void start() {{ t.fixed = 7 * index(t) % size(k); t.p = index(t); }}
void main() {{ s.step += 1; k.p += index(k);\n{} }}",
            body.join("\n")
        );
            let proof = "let few = run(made, steps = 3, k.size = 4, t.size = 6);
let many = run(made, steps = 3, k.size = 90, t.size = 200);
print(few.k, few.t, few.s, many.k, many.t, many.s);\nexpect true;";
            (program, proof)
        }),
    );
}

#[test]
fn derivatives_agree_with_finite_differences() {
    // The points and the step are exact in binary32, so the differences are taken wholly in binary64. Five points leave
    // an error of h^4, about 1e-12 of the fifth derivative.
    let proof = "let p = round(uniform(vector(-1, -1, -1, -1), vector(1, 1, 1, 1), 8) * 256) / 256;
        let d = sign(uniform(vector(-1, -1, -1, -1), vector(1, 1, 1, 1), 8));
        let h = d / 1024;
        let near = reference(made.f(p + h) - made.f(p - h));
        let far = reference(made.f(p + 2 * h) - made.f(p - 2 * h));
        let exact = reference(derivative(made.f(p), p));
        let scale = 1 + length(exact[0]) + length(exact[1]) + length(exact[2]);
        expect exact * d == (8 * near - far) * 1024 / 12 within 0.00001% of scale;
        expect derivative(made.f(p), p) == exact within 0.01% of scale;";
    let project = project(16, |random| {
        let program = format!(
            "float iterated(float a, float b) {{ var x = a; for (i in 0..3) {{ if (i != 1) {{ x = 0.5 * x + sin(b * x) / 4; }} }} return x; }}
             vector<float, 3> f(vector<float, 4> p) {{ return vector({}, {}.xy); }}",
            expand(SMOOTH, "float", 3, random),
            expand(SMOOTH, "vector", 2, random)
        );
        (program, proof)
    });
    project.run(&["check"]).exits(0);
    let main =
        "struct { vector<float, 4> p; } s; void main() { let slopes = derivative(f(s.p), p); }";
    assert_every_target_takes(programs(&project, main));
}
