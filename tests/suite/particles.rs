//! Gather, scatter, `near` and solvers as a user meets them. What they compute is stated in `tests/language`.

use crate::common::{Run, Scratch};

const PROGRAM: &str = "```program
namespace faults;
struct row { integer to; float w; vector<float<m>, 2> x; };
table<row> rows(capacity = 200);
lattice<row, 2> cells(spacing = 1 m, boundary = wall, size = vector(3, 3));
struct { integer step; } clock;
host struct { float zero; } settings;
void main()
{
  clock.step += 1;
  let is_odd = clock.step == 3 && index(rows) == 77;
  STATEMENT
}
```

## Limit: it runs

```proof
expect last(run(faults, steps = 5, every = 5 SETTING).clock.step) == 5;
```
";

fn check_on_both(statement: &str, setting: &str, judge: impl Fn(Run)) {
    let page = PROGRAM
        .replace("STATEMENT", statement)
        .replace("SETTING", setting);
    let project = Scratch::new(&[("laws/page.md", &page)]);
    judge(project.run(&["check"]));
    judge(project.interpret(&["check"]));
}

#[test]
fn a_fault_names_its_line_its_row_and_its_step() {
    for (statement, message) in [
        (
            "rows.w = rows[is_odd ? 200 : 0].w;",
            "it is 200, and the length is 200",
        ),
        (
            "rows.w = sum(rows.w) by rows[is_odd ? -1 : 0];",
            "it is -1, and the length is 200",
        ),
        (
            "rows.w = sample(cells.w, rows.x / (is_odd ? settings.zero : 1));",
            "a place that is not finite",
        ),
        (
            "rows.w = inverse(diagonal(vector(1.0, is_odd ? 0 : 1)))[0, 0];",
            "the matrix is singular",
        ),
    ] {
        check_on_both(statement, "", |run| {
            run.exits(1)
                .says(message)
                .says("laws/page.md:12:")
                .says("step 3")
                .says("row 77");
        });
    }
}

#[test]
fn an_index_that_never_changes_faults_in_the_step_that_uses_it() {
    let statement = "if (clock.step == 4) { rows.w = sum(rows.w) by rows[2 * index(rows)]; }";
    check_on_both(statement, "", |run| {
        run.exits(1).says("step 4").says("row 100");
    });
}

#[test]
fn a_spacing_must_be_a_positive_length() {
    for spacing in ["0 m", "-1 m", "1e-60 m"] {
        check_on_both("", &format!(", cells.spacing = {spacing}"), |run| {
            run.exits(2).says("a spacing is a positive length");
        });
    }
}

/// From the plan of a live page.
fn dispatches_of_a_step(body: &str) -> usize {
    let page = format!(
        "```program steps=1
namespace shared;
struct dot {{ vector<float<m>, 2> x; integer fixed; integer n; }};
table<dot> dots(capacity = 5000);
integer seen(vector<float<m>, 2> here, table<vector<float<m>, 2>> places, float<m> reach)
{{
  return count(places) where near(places, here, reach);
}}
void start() {{ dots.x = vector(index(dots), 0) * 1 m; }}
void main() {{ dots.x.y += 1 m; {body} }}
```"
    );
    let project = Scratch::new(&[("laws/page.live.md", &page)]);
    project.interpret(&["build"]).exits(0);
    let html = project.read("site/page/live/index.html");
    let json = &html[html.find("{\"plan\"").unwrap()..];
    let live: serde_json::Value = serde_json::Deserializer::from_str(json)
        .into_iter()
        .next()
        .unwrap()
        .unwrap();
    live["plan"]["step"]["dispatches"].as_array().unwrap().len()
}

#[test]
fn a_sort_is_made_again_only_if_what_it_sorts_has_changed() {
    let fixed = dispatches_of_a_step("let to = dots.fixed + 1; dots.n = count(to) by dots[to];");
    let changing = dispatches_of_a_step("dots.n = count(dots.n) by dots[dots.n % 7];");
    assert!(fixed <= 2 && changing > 6, "{fixed} and {changing}");

    let search = "dots.n += seen(dots.x, dots.x, 2 m);";
    let once = dispatches_of_a_step(search);
    assert_eq!(dispatches_of_a_step(&search.repeat(2)), once);
    assert!(dispatches_of_a_step(&format!("{search} dots.x *= 2; {search}")) > once + 6);
}

#[test]
fn a_law_of_procedures_alone_is_proved_and_mutated_but_not_exported() {
    let law = "namespace tally;
void add(var table<float> total, table<float> w, table<integer> to) { total += sum(w) by total[to]; }
";
    let page = "## Limit: it adds

```program
namespace adding;
struct row { float total = 1; float w; integer to; };
table<row> rows(capacity = 2) = { { w = 2, to = 1 }, { w = 4, to = 1 } };
void main() { tally.add(rows.total, rows.w, rows.to); }
```

```proof
expect last(run(adding, steps = 1).rows.total) == [1, 7];
```
";
    let project = Scratch::new(&[("laws/tally.trait", law), ("laws/tally.md", page)]);
    project
        .interpret(&["check", "--mutate"])
        .exits(0)
        .says("0 of 1 mutant");
    project
        .interpret(&["export"])
        .exits(0)
        .never_says("tally_add");
}

#[test]
fn a_heap_on_one_point_is_searched_past_the_drivers_limit_on_loops() {
    let page = "## Limit: none is dropped

```program
namespace heap;
struct grain { vector<float<m>, 2> x; integer seen; };
table<grain> grains(capacity = 70000);
table<grain> probes(capacity = 1);
integer seen(vector<float<m>, 2> here, table<vector<float<m>, 2>> places) { return count(places) where near(places, here, 1 m); }
void main() { probes.seen = seen(probes.x, grains.x); }
```

```proof
expect last(run(heap, steps = 1).probes.seen) == 70000;
```
";
    Scratch::new(&[("laws/heap.md", page)])
        .run(&["check"])
        .exits(0);
}
