//! Proofs over every input, held whole and streamed.

use serde_json::Value;

use crate::common::{Run, Scratch};

const LAW: &str = "namespace demo;
float gain(float x) { return 2 * x; }
float spiked(float x, float at) { return x == at ? 100 : x; }
unsigned mixed(unsigned n) { return n * 2654435761u; }
integer share(integer n) { return div(100, n - 16777000); }
float total(table<float> all) { return sum(all); }
";

/// Every float of two octaves, which is one case too many to hold.
const STREAM: &str = "let x = every_float(1, 4);";

fn check(cell: &str, flags: &[&str]) -> Run {
    let page = format!("## Curve: all of it\n\n```proof\n{cell}\n```\n");
    let project = Scratch::new(&[("laws/demo.trait", LAW), ("laws/demo.md", &page)]);
    project.run(&[&["check", "--format", "json"], flags].concat())
}

fn counts(run: &Run) -> Vec<[u64; 2]> {
    let count = |found: &Value| ["checked", "failed"].map(|key| found[key].as_u64().unwrap());
    let report = run.json();
    let expectations = report["proofs"][0]["expectations"].as_array().unwrap();
    expectations.iter().map(count).collect()
}

#[test]
fn a_stream_gives_what_closed_forms_do() {
    let cell = format!(
        "{STREAM} let y = gain(x);
        print(cases = count(x), low = (count(x) where x < 2), middle = (mean(y) where x < 2));
        print(peak = at(x, max = -abs(y - 6)), ends = vector(first(y), last(y)), ninth = at(x, case = 8));
        print(spread = max(y - min(y)), every = all(y > x), sides = sum(x < 2 ? -1 : 3));
        expect y == 2 * x;
        expect y >= 4 within 1% where x >= 2;"
    );
    let run = check(&cell, &[]).exits(0);
    let octave = 2f64.powi(23);
    assert_eq!(counts(&run), [[(1 << 24) + 1, 0], [(1 << 23) + 1, 0]]);
    for (name, wanted) in [
        ("cases", vec![2.0 * octave + 1.0]),
        ("low", vec![octave]),
        ("middle", vec![3.0 - 1.0 / octave]),
        ("peak", vec![3.0]),
        ("ends", vec![2.0, 8.0]),
        ("ninth", vec![1.0 + 8.0 / octave]),
        ("spread", vec![6.0]),
        ("every", vec![1.0]),
        ("sides", vec![2.0 * octave + 3.0]),
    ] {
        assert_eq!(run.printed(name), wanted, "{name}");
    }
}

#[test]
fn one_wrong_case_among_millions_is_found_named_and_drawn() {
    // The last case has a batch to itself, and the other call takes its argument from the host.
    let cell = format!(
        "{STREAM}
        expect spiked(x, 4) == x;
        expect spiked(-x, -2.5) == -x;
        expect max(spiked(x, 3)) < 5;"
    );
    let run = check(&cell, &[]).exits(1);
    assert_eq!(
        counts(&run),
        [[(1 << 24) + 1, 1], [(1 << 24) + 1, 1], [1, 1]]
    );
    let run = run.says("it is case 16777216").says("it is case 10485760");
    run.says("spiked had x = 3, at = 3").says("case = 12582912");

    let page = format!("```proof\n{STREAM} plot(line(x, demo.spiked(x, 2.7182817), \"y\"));\n```");
    let project = Scratch::new(&[("laws/_demo.trait", LAW), ("laws/plot.md", &page)]);
    project.run(&["build"]).exits(0);
    let html = project.read("site/plot/index.html");
    assert!(html.contains(">100</text>") && html.len() < 100_000);
}

#[test]
fn a_stream_may_cross_zero_and_the_top_of_the_whole_numbers() {
    let cell = "let x = every_float(-(2 ^ -125), 2 ^ -125);
        let n = [4278190079..2 ^ 32];
        print(top = last(n), zeros = (count(x) where gain(x) == 0));
        expect gain(x) == 2 * x;
        expect mixed(n) == unsigned(n * 2654435761u);";
    let run = check(cell, &[]).exits(0);
    assert_eq!(counts(&run), [[(1 << 24) + 3, 0], [(1 << 24) + 1, 0]]);
    assert_eq!(
        [run.printed("top"), run.printed("zeros")],
        [[4_294_967_295.0], [1.0]]
    );
}

#[test]
fn nothing_goes_wrong_unseen_in_a_stream() {
    let fails = |cell: &str, reason: &str| _ = check(cell, &[]).exits(1).says(reason);
    let range = "let n = [0..16777217];";
    fails(
        &format!("{range} let unread = share(n); expect gain(1) == 2;"),
        "at case 16777000",
    );
    fails(
        &format!("{STREAM} expect max(gain(x) / (x - 3)) > 0;"),
        "the first is at case 12582912",
    );
    fails(
        &format!("{STREAM} expect gain(x) > 0 where x > 5;"),
        "over no elements",
    );
    fails(
        &format!("{STREAM} expect (x > 5 ? gain(x) : 1) == 1;"),
        "the law never ran",
    );
    let endless = "expect mixed([0..2 ^ 32]) >= 0;";
    check(endless, &["--timeout", "0.5"])
        .exits(1)
        .says("time limit");
}

#[test]
fn what_needs_a_stream_whole_is_an_error_at_its_line() {
    for (statement, reason) in [
        ("print(x);", "too many to print"),
        ("print(max(x - previous(x)));", "never held together"),
        ("print(total(x));", "can be no table"),
        ("print(max([for (one in x) one]));", "never held together"),
        ("print(max(x + [1, 2]));", "meets one with 2"),
        (
            "print(max(x + every_float(1, 8)));",
            "meets one with 25165825",
        ),
        ("print(max([-1..4000000000]));", "from 0 up to 2^32"),
        ("print(max([0..2.5]));", "must be a whole number"),
    ] {
        let run = check(&format!("{STREAM}\n{statement}\nexpect gain(1) == 2;"), &[]);
        assert_eq!(run.exits(2).says(reason).error_places(), ["laws/demo.md:5"]);
    }
}

#[test]
fn each_case_of_a_sweep_streams_afresh() {
    let cell = format!(
        "{STREAM} expect [for (k in [2.0, 3.0]) max(gain(x) * k) + min(x - k)] == [15, 22];"
    );
    check(&cell, &[]).exits(0);
}
