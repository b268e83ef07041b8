//! Measured data, statistics and the marks that show them.

use crate::common::{Run, Scratch};

fn proof(code: &str) -> String {
    format!("## Curve: measured\n\n```proof\n{code}\n```\n")
}

fn check(code: &str) -> Run {
    Scratch::new(&[("laws/a.md", &proof(code))]).interpret(&["check", "--format", "json"])
}

#[test]
fn the_examples_of_the_manual_build() {
    let manual = [
        include_str!("../../docs/references.md"),
        include_str!("../../docs/data.md"),
        include_str!("../../docs/plots.md"),
    ];
    let project = Scratch::of_examples(&manual);
    project.interpret(&["build"]).exits(0).never_says("warning");
    assert!(
        project
            .read("site/steps/index.html")
            .contains("Verlet, 1967")
    );
    assert!(
        project
            .read("site/lab/swings/index.html")
            .contains("href=\"../../lab/swings.csv\"")
    );
    assert_eq!(
        project
            .read("site/gallery/index.html")
            .matches("<figure")
            .count(),
        4
    );
}

#[test]
fn a_proof_is_cached_with_the_columns_that_it_reads() {
    let page =
        proof("let data = csv(\"../d.csv\");\nprint(total = sum(data.x));\nexpect data.x < 5 m;");
    let project = Scratch::new(&[
        ("laws/lab/a.md", &page),
        ("laws/d.csv", "x [m],y\n1,1\n2,2\n"),
    ]);
    let run = |status| {
        project
            .interpret(&["check", "--format", "json"])
            .exits(status)
    };
    assert_eq!(run(0).printed("total"), [3.0]);
    project.edit("laws/d.csv", "2,2", "2,n/a");
    assert_eq!(run(0).json()["proofs"][0]["cached"], true);
    project.edit("laws/d.csv", "2,n/a", "7,2");
    assert_eq!(run(1).printed("total"), [8.0]);
    project.edit("laws/d.csv", "[m]", "[cm]");
    run(0);
    project.edit("laws/d.csv", "7,2", ",2");
    run(1);
    project.edit("laws/d.csv", ",2", "x,2");
    assert_eq!(run(2).error_places(), ["laws/d.csv:3"]);
    project.remove("laws/d.csv");
    assert_eq!(run(2).error_places(), ["laws/lab/a.md:4"]);
}

#[test]
fn only_the_column_that_is_read_is_blamed() {
    let page = proof("let data = csv(\"d.csv\");\nprint(data);\nexpect data.mass > 0;");
    let project = Scratch::new(&[
        ("laws/a.md", &page),
        ("laws/d.csv", "name,mass\na,1\nb,?\n"),
    ]);
    assert_eq!(
        project
            .interpret(&["check", "--format", "json"])
            .exits(2)
            .error_places(),
        ["laws/d.csv:3"]
    );
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let project = Scratch::new(&[(
        "laws/a.md",
        &proof("let x = csv(\"d.txt\").x;\nprint(x);\nexpect x > 0;"),
    )]);
    let utf16 = "\u{feff}x\tnote\r\n1,5\té\r\n"
        .encode_utf16()
        .flat_map(u16::to_be_bytes)
        .collect();
    for bytes in [
        b"\xef\xbb\xbfx\r1.5\r".to_vec(),
        b"x;H\xf6he\n1,5;\xe9\n".to_vec(),
        utf16,
    ] {
        project.write("laws/d.txt", bytes);
        assert_eq!(
            project
                .interpret(&["check", "--format", "json"])
                .exits(0)
                .printed("x"),
            [1.5]
        );
    }
}

#[test]
fn a_file_outside_the_laws_or_past_the_limit_is_refused() {
    let project = Scratch::new(&[
        ("laws/a.md", &proof("expect csv(\"../d.csv\").x > 0;")),
        ("d.csv", "x\n1\n"),
    ]);
    project
        .interpret(&["check"])
        .exits(2)
        .says("leads out of `laws`");
    project.edit("laws/a.md", "../", "");
    std::fs::File::create(project.path("laws/d.csv"))
        .unwrap()
        .set_len((256 << 20) + 1)
        .unwrap();
    project
        .interpret(&["check"])
        .exits(2)
        .says("limit of 256 MiB");
}

#[test]
fn statistics_give_their_textbook_values() {
    let program = "```program\nnamespace p;\nstruct row { float x; float v; };\nlattice<row, 1> rows(spacing = 1 m, boundary = wall);\n\
                   void main() { rows.x += rows.v; }\n```\n";
    let code = "let x = [1.0, 3.0, 5.0, 100.0];
        expect (deviation(x + 1e9) where x < 9) == 2 && quantile(x, 0.5) == 4 && quantile(x, 1) == 100;
        expect cumulative(x) == [1, 4, 9, 109];
        expect interpolate([2 s, 100 s, 1 s], x * 1 s, vector(x, -x)).y == [-2, -100, -1];
        expect interpolate(x, [0, 10], [0, 20]) == 2 * x where x < 10;
        expect interpolate(linspace(0, 0.1, 3), [0, 0.1], [0, 1]) == [0, 0.5, 1] within 1e-6;
        let path = run(p, steps = 2, rows.v = [1.0, 2.0]);
        expect (deviation(path.rows.x) over steps) == [1, 2];
        expect last(cumulative(path.rows.x)) == [3, 6];
        expect interpolate(0.5, path.step, path.rows.x) == [0.5, 1];";
    Scratch::new(&[("laws/a.md", &(program.to_owned() + &proof(code)))])
        .interpret(&["check"])
        .exits(0);
}

#[test]
fn statistics_let_nothing_pass_by_accident() {
    for (claim, cause) in [
        (
            "quantile([1.0, 2.0, 3.0] / [1.0, 1.0, 0.0], 0) < 9",
            "a NaN or an infinity",
        ),
        ("deviation([1.0]) < 9", "one element"),
        ("(quantile([1.0], 0.5) where [false]) < 9", "no elements"),
        ("interpolate(1, [0, 2, 2], [0, 0, 0]) < 9", "must ascend"),
        (
            "interpolate([1, 3], [0, 2], [0, 0]) < 9",
            "outside the table",
        ),
        (
            "max(interpolate([1, -1], [0, 2], [0, 0])) < 9",
            "outside the table",
        ),
    ] {
        check(&format!("expect {claim};")).exits(1).says(cause);
    }
    check("expect quantile([1.0], 50) < 9;")
        .exits(2)
        .says("between 0 and 1");
}

#[test]
fn marks_check_their_units_and_shapes() {
    for (marks, cause) in [
        ("points(x, x, error = 1 s)", "along y"),
        ("band(x, x, 1 s)", "along y"),
        ("histogram(x), line(x, x)", "along y"),
        ("histogram(x, bins = 0)", "from 1 to 1000 bins"),
        ("arrows(x, x, x)", "vector of two"),
        ("image(x, x, vector(x, x, x))", "plain numbers"),
        ("band(x, x)", "has no `high`"),
    ] {
        check(&format!(
            "let x = [1 m, 2 m];\nexpect x > 0;\nplot({marks});"
        ))
        .exits(2)
        .says(cause);
    }
}

#[test]
fn pages_typeset_units_and_the_report_keeps_their_spelling() {
    let page = proof(
        "let a = [1 um/s2, 3 um/s2];\nexpect a > 0;\nprint(g0);\nplot(line(a, a), x = \"a\");",
    ) + "\nIt is `{proof} g0`.";
    let project = Scratch::new(&[("laws/a.md", &page)]);
    let report = project
        .interpret(&["build", "--format", "json"])
        .exits(0)
        .json();
    assert_eq!(report["proofs"][0]["prints"][0]["unit"], "m/s2");
    let html = project.read("site/a/index.html");
    assert!(
        ["g0 (m/s²)", "a (µm/s²)", " m/s²</span>"]
            .iter()
            .all(|part| html.contains(part)),
        "{html}"
    );
}
