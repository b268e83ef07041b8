//! Each test writes a wrong law, or a claim that checks nothing, and tries to get it through.

use crate::common::{Run, Scratch};

const LAW: &str = "namespace demo;\nconst float gain = 3;\nfloat twice(float x) { return gain * x; }\nunsigned same(unsigned u) { return u; }\n";
const COUNTER: &str = "namespace counter;\nstruct { float x = 1; float clock; float idle = 5; } s;\nvoid main() { s.x = demo.twice(s.x); s.clock += 1; }";
const CHECK: [&str; 3] = ["check", "--format", "json"];

fn page(program: &str, proof: &str) -> String {
    let program = if program.is_empty() {
        String::new()
    } else {
        format!("```program\n{program}\n```\n\n")
    };
    format!("## Curve: claim\n\n{program}```proof\n{proof}\n```\n")
}

fn project(program: &str, proof: &str) -> Scratch {
    Scratch::new(&[
        ("laws/twice.trait", LAW),
        ("laws/twice.md", &page(program, proof)),
    ])
}

fn prove(program: &str, proof: &str) -> Run {
    project(program, proof).interpret(&CHECK)
}

#[track_caller]
fn assert_silent(run: Run) {
    assert_eq!(run.exits(0).json()["diagnostics"], serde_json::json!([]));
}

fn live(state: &str, main: &str) -> Scratch {
    let page = format!(
        "# Live\n\n```program steps=50\nnamespace made;\nstruct {{ integer n; }} clock;\n{state}\nvoid main() {{ clock.n += 1; {main} }}\n```\n"
    );
    Scratch::new(&[("laws/made.live.md", &page)])
}

#[test]
fn a_second_definition_is_an_error_once_a_proof_reaches_its_name_by_any_way() {
    let function = "namespace demo;\nfloat twice(float x) { return 2 * x; }\nfloat through(float x) { return twice(x); }";
    let constant = "namespace demo;\nconst float gain = 2;\nconst float derived = 2 * gain;";
    for (program, claim) in [
        (function, "expect twice(1) == 2;"),
        (function, "expect through(1) == 2;"),
        (function, "expect derivative(twice(1.0), x) == 2;"),
        (constant, "expect same(1) * gain == 2;"),
        (constant, "expect same(1) * derived == 4;"),
        (constant, "expect twice(1) > 0;"),
    ] {
        prove(program, claim)
            .exits(2)
            .says("which is defined twice");
    }
    prove(function, "expect same(1) == 1;")
        .exits(0)
        .says("is defined twice, so no proof can use it");
}

#[test]
fn live_pages_of_one_namespace_do_not_merge() {
    let project = project("", "expect last(run(counter, steps = 1).s.x) == 3;");
    for name in ["twice", "twice_more"] {
        project.write(
            &format!("laws/{name}.live.md"),
            format!("# Live\n\n```program steps=1\n{COUNTER}\n```\n"),
        );
    }
    project
        .interpret(&CHECK)
        .exits(2)
        .says("`counter.main`, which is defined twice");
}

#[test]
fn a_hidden_built_in_or_law_gets_a_warning_and_builtin_names_the_real_one() {
    let project = project("", "expect twice(pi) == sqrt(81);");
    project.write("laws/_own.trait", "namespace demo;\nconst float pi = 3;\nfloat sqrt(float x) { return 9; }\nfloat max(float x) { return 0; }");
    project
        .interpret(&CHECK)
        .exits(0)
        .says("`pi` is not the built-in")
        .says("`sqrt` is not the built-in");
    project.write(
        "laws/twice.md",
        page(
            "",
            "expect builtin.max(twice([builtin.pi, 0])) over cases == builtin.sqrt(81);",
        ),
    );
    project.interpret(&CHECK).exits(1).never_says("warning");

    let hiding = "float twice(float x) { return 2 * x; }\nexpect twice(same(1)) == 2;";
    prove("", hiding)
        .exits(0)
        .says("hides the law's own `twice`");
}

#[test]
fn a_proof_in_which_the_law_never_ran_fails() {
    for claim in [
        "expect (false ? twice(1) : 0) == 0;",
        "let x = [1.0, 2.0];\nexpect x > 0 || twice(x) == 2 * x;",
        "expect [for (x in [1.0, 2.0]) x > 5 ? twice(x) : 0] == 0;",
        "expect run(counter, steps = 0).s.x == 1;",
    ] {
        prove(COUNTER, claim).exits(1).says("the law never ran");
    }
    assert_silent(prove(
        "",
        "expect [for (x in [9.0, 2.0]) x > 5 ? twice(x) : 0] >= 0;",
    ));
    let starts = format!("{COUNTER}\nvoid start() {{ s.x = demo.twice(2); }}");
    assert_silent(prove(&starts, "expect run(counter, steps = 0).s.x == 6;"));
}

#[test]
fn a_claim_that_reads_nothing_of_the_law_gets_a_warning() {
    for claim in [
        "expect last(run(counter, steps = 3).step) == 3;",
        "expect run(counter, steps = 3).s.idle == 5;",
        "expect last(run(counter, steps = 3).s.clock) == 3;",
        "let y = twice(1);\nexpect [1, 2] > 0 || y == 2;",
        "expect count(twice([1.0, 2.0])) == 2;",
        "let x = linspace(0, 1, 1);\nexpect integral(twice(x), x) == 0;",
    ] {
        prove(COUNTER, claim)
            .exits(0)
            .says("no claim of this proof reads anything");
    }
    assert_silent(prove(
        COUNTER,
        "expect last(run(counter, steps = 2).s.x) == 9;",
    ));
    assert_silent(prove(
        "",
        "let y = twice([1.0, 2.0]);\nexpect (count(y) where y > 4) == 1;",
    ));
}

#[test]
fn a_value_compared_with_itself_gets_a_warning() {
    for claim in [
        "expect twice(1) == (twice( 1 ));",
        "let y = twice(1);\nlet z = y;\nexpect y <= z;",
        "expect all(twice([1.0, 2.0]) == twice([1.0, 2.0]));",
        "expect abs(twice(1) - twice(1)) < 0.001;",
        "let y = twice(1);\nexpect y / y == 1;",
    ] {
        prove("", claim)
            .exits(0)
            .says("are the same, so it checks nothing");
    }
}

#[test]
fn an_equality_that_holds_only_modulo_2_to_the_32_passes_with_a_warning_that_stays_when_cached() {
    for claim in [
        "expect same(-5) == -5;",
        "expect all(same([-5, 7]) == [-5, 7]);",
        "expect same(4000000001) * 4000000001 == 1393971201;",
    ] {
        let project = project("", claim);
        for _ in 0..2 {
            project
                .interpret(&CHECK)
                .exits(0)
                .says("holds only modulo 2^32");
        }
    }
    prove("", "expect same(-5) < 0;").exits(1);
    prove("", "expect same(4000000001) * 4000000001 < 1;")
        .exits(1)
        .says("past 2^53");
}

#[test]
fn only_the_side_that_is_taken_can_fail_a_proof() {
    let faulty = "namespace faulty;\nstruct { float x; integer i = 7; } s;\nfloat pick(integer i) { return vector(1, 2)[i]; }\nvoid main() { s.x = pick(s.i); }";
    for side in [
        "(mean(y) where y > 99)",
        "max(sqrt(-y))",
        "period(y, y)",
        "at(y, case = 50)",
        "last(run(faulty, steps = 1).s.x)",
        "sum([for (x in y) faulty.pick(9)])",
    ] {
        let claim = |condition: &str| {
            format!("let y = twice([1.0, 2.0]);\nexpect ({condition} ? {side} : 0.0) < 9;")
        };
        assert_silent(prove(faulty, &claim("any(y > 99)")));
        assert_ne!(prove(faulty, &claim("any(y > 0)")).status, 0, "{side}");
    }
}

#[test]
fn a_failure_names_the_element_that_broke_it() {
    prove("", "expect all(twice([1.0, 7.25, 2.0]) < 9);")
        .exits(1)
        .says("case = 1")
        .says("x = 7.25");
    prove("", "expect min(twice([1.0, -7.25, 2.0])) > 0;")
        .exits(1)
        .says("x = -7.25");
    let sweep =
        "expect [for (a in [1.0, 20.5]) max([for (b in [0.5, 7.125, 1.0]) twice(a + b)])] < 50;";
    prove("", sweep).exits(1).says("a = 20.5").says("b = 7.125");
    // 3^81 is the first power past the largest binary32.
    let blow_up = "expect last(run(counter, steps = 100, every = 50).s.x) > 0;";
    project(COUNTER, blow_up)
        .run(&CHECK)
        .exits(1)
        .says("`s.x` holds a NaN or an infinity after step 81");
}

#[test]
fn a_fault_gives_the_index_and_the_length_of_its_own_row_and_step() {
    // Later steps fault in earlier rows and with other indexes.
    let program = "namespace late;\nstruct row { float x; integer n; };\ntable<row> rows(capacity = 70000);\n\
        void main() { rows.n += 1; rows.x = demo.twice(array(1, 2, 3)[index(rows) > 69990 - 1000 * rows.n && rows.n > 2 ? index(rows) + rows.n : 0]); }";
    let project = project(
        program,
        "expect last(run(late, steps = 9, every = 9).rows.x) > 0;",
    );
    project
        .interpret(&CHECK)
        .exits(1)
        .says("it is 66994, and the length is 3")
        .says("in step 3, at row 66991");
    // Past row 65,535 a GPU names any row of the first step.
    let report = project
        .run(&CHECK)
        .exits(1)
        .says("in step 3, at row")
        .json();
    let failure = &report["proofs"][0]["failures"][0];
    let row: usize = failure["hints"][0]
        .as_str()
        .unwrap()
        .rsplit(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    assert!(
        failure["message"]
            .as_str()
            .unwrap()
            .contains(&format!("it is {}, and the length is 3", row + 3))
    );
}

#[test]
fn a_step_cannot_be_picked_where_two_spacings_have_met() {
    let runs = "let gap = run(counter, steps = 4, every = 2).s.x - run(counter, steps = 6, every = 3).s.x;";
    assert_silent(prove(
        COUNTER,
        &format!("{runs}\nexpect last(gap) == 81 - 729;"),
    ));
    prove(COUNTER, &format!("{runs}\nexpect at(gap, step = 2) < 0;"))
        .exits(2)
        .says("every 2 and every 3");
}

#[test]
fn a_live_page_fails_at_its_first_nan_whatever_its_checks_say() {
    let state = "struct row { float root; };\ntable<row> rows(capacity = 4);\nstruct { bool small = true; } checks;";
    let project = live(
        state,
        "rows.root = sqrt(20.5 - clock.n - index(rows)); checks.small = !any(rows.root > 9);",
    );
    for run in [project.run(&CHECK), project.interpret(&CHECK)] {
        run.exits(1)
            .says("`rows.root` holds a NaN after step 18, in row 3");
    }
}

#[test]
fn every_bool_under_checks_is_a_check_and_nothing_else_passes_for_one() {
    let nested = "struct ends { bool low; array<bool, 2> high; };\nstruct { ends both; } checks;";
    let project = live(
        nested,
        "checks.both = ends(true, array(true, clock.n != 7));",
    );
    project
        .interpret(&CHECK)
        .exits(1)
        .says("`both.high[1]` is false after step 7");
    for (state, main, warning) in [
        ("", "", "has no check"),
        (
            "struct { bool sure; } checks;",
            "checks.sure = true;",
            "only ever set to `true`",
        ),
        (
            "struct { bool low; } checks;",
            "checks.low = clock.n < 0; checks.low = clock.n < 99;",
            "is assigned again",
        ),
        (
            "struct { bool low; } checks;",
            "for (i in 0..3) { checks.low = i > 1; }",
            "is assigned again",
        ),
        (
            "struct { bool idle = true; } checks;",
            "",
            "is never assigned",
        ),
        (
            "struct { float worst; } checks;",
            "checks.worst = 1;",
            "holds no `bool`",
        ),
        (
            "struct row { bool holds; };\ntable<row> checks(capacity = 2);",
            "checks.holds = false;",
            "has rows",
        ),
    ] {
        live(state, main).interpret(&CHECK).exits(0).says(warning);
    }
    live("", "").interpret(&CHECK).never_says("checks hold");
    let gathered =
        "checks.low = true; for (i in 0..3) { checks.low = checks.low && i < clock.n + 3; }";
    assert_silent(live("struct { bool low; } checks;", gathered).interpret(&CHECK));
}

#[test]
fn a_live_page_publishes_the_shader_that_ran() {
    // Lavapipe cuts this loop short unless each turn is dispatched, or its turns are unrolled.
    let state = "struct { integer total; } sums;\nstruct { bool right; } checks;\n\
        integer counted(integer n) { var total = 0; for (i in 0..n) { total += i % 2; } return total; }";
    let project = live(
        state,
        "sums.total = counted(100000 + 2 * clock.n); checks.right = sums.total == 50000 + clock.n;",
    );
    project.write("templates/live.html", "{{ live_json | safe }}");
    let is_lavapipe = project
        .run(&["build"])
        .exits(0)
        .output()
        .contains("llvmpipe");
    let is_unrolled = project
        .read("site/made/live/index.html")
        .matches("break;")
        .count()
        > 16;
    assert_eq!(is_unrolled, is_lavapipe);
}

#[test]
fn a_live_page_with_large_variables_gets_a_warning() {
    let state = "struct { bool low; } checks;\nfloat f(integer i) { array<float, 3000> a; a[2] = i; return a[2]; }";
    live(state, "checks.low = f(clock.n) < 99;")
        .interpret(&CHECK)
        .exits(0)
        .says("may refuse more than 8192");
}

#[test]
fn a_filtered_check_shows_the_error_of_a_live_page_that_it_needs() {
    let project = project("", "expect last(run(counter, steps = 1).s.x) == 3;");
    project.write(
        "laws/twice.live.md",
        format!(
            "# Live\n\n```program\n{}\n```\n",
            COUNTER.replace("+= 1", "+=")
        ),
    );
    project
        .interpret(&["check", "twice.md"])
        .exits(2)
        .says("laws/twice.live.md:6");
}

#[test]
fn the_time_limit_covers_constants() {
    let slow = "float spin(float x) { var y = x; for (i in 0..9000000) { y = cos(y); } return y; }";
    let constants: String = (0..500)
        .map(|n| format!("const float c{n} = spin({n});\n"))
        .collect();
    // The reference compiles a call of this, which must be bounded too.
    let total = Vec::from_iter((0..500).map(|n| format!("c{n}"))).join(" + ");
    let project = Scratch::new(&[(
        "laws/slow.trait",
        &format!("namespace slow;\n{slow}\n{constants}\nfloat total() {{ return {total}; }}"),
    )]);
    project
        .interpret(&["check", "--timeout", "0.05"])
        .exits(2)
        .says("time limit");
}
