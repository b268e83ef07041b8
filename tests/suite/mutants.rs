//! Which proofs judge a mutant, and what counts as catching it.

use crate::common::Scratch;

const SHARED: &str = "namespace shared;

float bent(float x)
{
  if (x < 0) { return x; } // equivalent: the two sides meet at zero
  return 3 * x;
}
";

fn two_users() -> Scratch {
    let law = |name| format!("namespace demo;\nfloat {name}(float x) {{ return shared.bent(x); }}");
    let page = |claim| format!("## Curve: one side\n\n```proof\nexpect {claim};\n```\n");
    Scratch::new(&[
        ("laws/_shared.trait", SHARED),
        ("laws/loud.trait", &law("loud")),
        ("laws/loud.md", &page("loud([2.0, 5.0]) == [6.0, 15.0]")),
        ("laws/quiet.trait", &law("quiet")),
        ("laws/quiet.md", &page("quiet(-4.0) == -4.0")),
    ])
}

#[test]
fn a_file_with_no_page_is_judged_by_every_proof_that_reaches_it() {
    let project = two_users();
    let mutate = ["check", "--mutate", "_shared", "--format", "json"];
    // `3` is scaled, `*` is swapped, and the result is scaled.
    let report = project.interpret(&mutate).exits(0).json();
    assert_eq!(report["mutation"]["tried"], 3);

    project.edit(
        "laws/loud.md",
        "[2.0, 5.0]) == [6.0, 15.0]",
        "-2.0) == -2.0",
    );
    let report = project.interpret(&mutate).exits(1).json();
    let survivors = report["mutants"].as_array().unwrap();
    assert_eq!(survivors.len(), 3);
    assert!(survivors.iter().all(|mutant| mutant["line"] == 6));
}

#[test]
fn a_proof_that_fails_anyway_catches_nothing_even_if_a_filter_hides_it() {
    let project = two_users();
    project.edit("laws/loud.md", "15.0", "99.0");
    let mutate = ["check", "--mutate", "_shared", "--format", "json"];
    assert_eq!(project.interpret(&mutate).json()["mutation"]["tried"], 0);
}

#[test]
fn a_mutant_whose_loop_the_driver_cuts_is_not_caught() {
    let law = "namespace demo;
integer filled(integer n)
{
  var level = 0;
  for (i in 0..10000000) { // equivalent: only a bound
    if (i == n + 2) { break; }
    level = min(level + 1, 3); // equivalent: not under test
  }
  return level;
}";
    let page = "## Limit: full\n\n```proof\nexpect filled(1) == 3;\n```\n";
    let project = Scratch::new(&[("laws/fill.trait", law), ("laws/fill.md", page)]);
    let mutate = ["check", "--mutate", "--adapter", "llvmpipe"];
    let run = project.run(&mutate).says("with no verdict");
    run.says("the mutant that has `-` here has no verdict");
}
