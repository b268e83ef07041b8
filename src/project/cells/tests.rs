use proptest::prelude::*;

use super::*;

fn page(text: &str) -> Split {
    split(text, FileId(0), Role::Prose)
}

fn live(text: &str) -> Split {
    split(text, FileId(0), Role::Live)
}

fn messages(found: &Split) -> Vec<&str> {
    found
        .diagnostics
        .iter()
        .map(|diagnostic| diagnostic.message.as_str())
        .collect()
}

#[test]
fn a_proof_runs_to_the_next_heading_of_its_level_or_above() {
    let cell = "```proof\nx\n```\n";
    let headings = [
        "# Top",
        "## curve: a",
        "### Notes",
        "#### LIMIT : *b* `c`",
        "### More",
        "## End",
        "Invariant:\n===",
    ];
    let found = page(
        &headings
            .map(|heading| format!("{heading}\n{cell}"))
            .concat(),
    );
    let proofs: Vec<_> = found
        .proofs
        .iter()
        .map(|proof| (proof.kind, proof.title.as_str()))
        .collect();
    assert_eq!(
        proofs,
        [
            (ProofKind::Curve, "a"),
            (ProofKind::Limit, "b c"),
            (ProofKind::Invariant, "")
        ]
    );
    let holders: Vec<_> = found.cells.iter().map(|cell| cell.proof).collect();
    assert_eq!(
        holders,
        [None, Some(0), Some(0), Some(1), Some(0), None, Some(2)]
    );
}

#[test]
fn code_keeps_its_place_in_lists_and_quotes() {
    let cases = [
        ("~~~Program\na > b\n~~~", "a > b\n"),
        ("- item\n\n  ```proof\n  a\n\n  b\n  ```\n", "  a\n\n  b\n"),
        ("> ```proof\n> a\n>\n>  > b\n> ```\n", "  a\n \n   > b\n"),
        ("1. > ```proof\n   >\ta\n   > ```\n", "    \ta\n"),
        ("```proof\n```\n", ""),
        ("It is `{proof} a > b`.", " a > b"),
        ("> It is `` {Proof} a +\n> b ``.", " a +\n  b "),
        ("| x |\n|---|\n| `{proof} a \\|\\| b` |\n", " a  ||  b"),
    ];
    for (text, code) in cases {
        let found = page(text);
        assert_eq!((found.cells.len(), messages(&found)), (1, vec![]), "{text}");
        assert_eq!(found.cells[0].code, code, "{text}");
        let letters = |text: &str| {
            text.match_indices(['a', 'b'])
                .map(|(at, _)| at)
                .collect::<Vec<_>>()
        };
        assert_eq!(
            letters(&text[found.cells[0].span.range()]),
            letters(code),
            "{text}"
        );
    }
}

#[test]
fn what_only_shows_a_cell_is_not_one() {
    let shown = [
        "````md\n```proof\nx\n```\n````",
        "<!--\n```proof\nx\n```\n-->",
        "<!--\n\n## Limit: a\n\n```proof\nx\n```\n\n-->\n<!-- b -->",
        "<div>\n<!--\n```proof\nx\n```\n-->\n</div>",
        "<pre>\n```proof\nx\n```\n</pre>",
        "~~~md\n## Limit: a\n```proof\nexpect x;\n```\n~~~",
        "> ````\n> ```proof\n> ```\n> ````",
        "``` proof ``` marks a cell, whose first line is ```proof\n\n```text\nx\n```",
        "## Limit: a\n```text\nexpect x == 1;\n```\nWe\nexpect it to fall;\n\n<!--\nexpect x == 1;\n-->",
        "`{proof}`",
        "`` `{proof} x` ``",
    ];
    for text in shown {
        let found = page(text);
        assert!(
            found.cells.is_empty() && found.diagnostics.is_empty(),
            "{text}"
        );
    }
}

#[test]
fn a_cell_that_would_be_lost_is_an_error() {
    let cases = [
        ("```proof\nx\n", "this cell is never closed"),
        ("```proof", "this cell is never closed"),
        (
            "```proof\nx\n\n## Limit: next\n\n```proof\ny\n```\n",
            "this cell is never closed",
        ),
        ("> ```proof\n> x\n\n```\n", "this cell is never closed"),
    ];
    for (text, message) in cases {
        let found = page(text);
        assert_eq!(messages(&found), [message], "{text}");
        assert!(found.incomplete && found.cells.is_empty(), "{text}");
    }
}

/// `@` stands for the cell's fence, at whose line the error must be.
#[test]
fn a_cell_that_markdown_hides_is_an_error_at_its_line() {
    let unclosed = "a block that is never closed";
    let paragraph = "part of a paragraph";
    let cases = [
        ("<details>\n@\nx\n```\n</details>\n", "inside HTML"),
        ("<div><!-- a -->\n@\nx\n```\n", "inside HTML"),
        ("<pre>\n\n@\nx\n```\n", "inside HTML"),
        ("<script>\n\n@\nx\n```\n", "inside HTML"),
        ("<?\n\n@\nx\n```\n", "inside HTML"),
        ("<!-- a\n\n@\nx\n```\n", "a comment that is never closed"),
        (
            "<!-- a\n\n@\nx\n```\n\n<!-- b -->\n",
            "a comment that is never closed",
        ),
        ("```text\nx\n\n## Limit: next\n\n@\ny\n```\n", unclosed),
        ("````text\nx\n```\n\n@\ny\n```\n", unclosed),
        ("````text\nx\n\n@\ny\n```\n\n````text\nz\n````\n", unclosed),
        ("~~~\nx\n\n- @\n  y\n  ```\n", unclosed),
        ("---\ntitle: a\n\n@\nx\n```\n\n---\n", "front matter"),
        ("- a:\n      @\n      x\n      ```\n", paragraph),
        ("a:\n\t@\n\tx\n\t```\n", paragraph),
        ("> a\n>     @\n>     x\n>     ```\n", paragraph),
        ("a\n2. @\n   x\n", paragraph),
        ("\u{a0}@\nx\n", paragraph),
        ("\u{200b}@\nx\n", paragraph),
        ("It holds: @\nx\n```\n", paragraph),
        ("@ expect x; ```\n", paragraph),
        ("So @ expect x;``` holds.\n", paragraph),
        ("~~~\nx\n\n@\ny\n```\n\n~~~\nz\n~~~\n", unclosed),
    ];
    for (pattern, cause) in cases {
        let text = pattern.replace('@', "```proof");
        let found = page(&text);
        let [error] = &found.diagnostics[..] else {
            panic!("{text}: {:?}", messages(&found));
        };
        assert!(
            error.is_error() && error.message.contains(cause),
            "{text}: {}",
            error.message
        );
        assert_eq!(
            Some(error.span.unwrap().range().start),
            pattern.find('@'),
            "{text}"
        );
        assert!(found.incomplete && found.cells.is_empty(), "{text}");
    }
    for text in ["``proof\nx\n``", "'''proof\nx\n'''", "´´´program\nx\n´´´"] {
        assert!(
            messages(&page(text))[0].contains("three backticks"),
            "{text}"
        );
    }
}

#[test]
fn a_claim_in_no_cell_is_a_warning() {
    let places = [
        "@",
        "    @",
        "```\n@\n```",
        "```trait proof\n@\n```",
        "```curve\n@\n```",
        ":::{proof}\n@\n:::",
        "<div>\n@",
    ];
    for place in places {
        let text = place.replace('@', "expect x > 0; // so");
        let found = page(&format!("## Limit: a\n\n{text}\n"));
        assert_eq!(
            messages(&found),
            ["this `expect` is in no cell, so it never runs"],
            "{text}"
        );
        assert!(!found.diagnostics[0].is_error());
        assert!(page(&text).diagnostics.is_empty(), "{text}");
    }
}

#[test]
fn a_comment_that_an_arrow_closes_is_a_warning() {
    let found = page("<!-- a\n\n```proof\nx\n```\n\nSo a --> b.\n");
    assert!(
        messages(&found)[0].contains("closed only by chance") && !found.diagnostics[0].is_error()
    );
}

#[test]
fn a_cell_that_indentation_turns_into_a_listing_is_a_warning() {
    let found = page("## Limit: a\n\n    ```proof\n    x\n    ```\n");
    assert_eq!(messages(&found), ["this cell is indented too far to run"]);
    assert!(found.cells.is_empty() && !found.diagnostics[0].is_error());
    let later = page("    let a = 1;\n\n    ```proof\n    x\n    ```\n");
    assert_eq!(messages(&later), messages(&found));
}

#[test]
fn a_misspelt_fence_is_reported_and_taken_as_meant() {
    let found = page("```progam\nx\n```\n");
    assert_eq!(messages(&found), ["`progam` looks like a misspelt cell"]);
    assert_eq!(found.cells[0].kind, CellKind::Program);
}

#[test]
fn a_heading_is_doubted_only_over_a_proof_cell() {
    let doubted =
        |heading: &str, body: &str| page(&format!("## {heading}\n{body}")).diagnostics.len() == 1;
    for heading in [
        "Invarient: energy",
        "Limits: zero",
        "Curve - period",
        "Limit",
    ] {
        assert!(doubted(heading, "```proof\nx\n```"), "{heading}");
        assert!(!doubted(heading, "Only prose."), "{heading}");
    }
    assert!(!doubted("Limit cycles", "```proof\nx\n```"));
}

#[test]
fn a_proof_heading_that_markdown_does_not_read_is_a_warning() {
    for line in [
        "##Curve: a",
        "Prose.\n##\u{a0}Limit: a",
        "<details>\n## Limit: a\n",
        "Prose.\n    ## Limit: a",
        "####### Limit: a",
        "---\na: b\n## Limit: a\n---\n",
    ] {
        assert_eq!(
            messages(&page(line)),
            ["this is not a heading, so it does not start a proof"],
            "{line}"
        );
    }
    assert!(
        page("#1: the first\n\nSee *it* #limit: here")
            .diagnostics
            .is_empty()
    );
}

#[test]
fn a_live_page_has_one_program_with_options() {
    let found = live("## Limit: prose here\n```program steps=20 rate=0.5 restart=0\nx\n```\n");
    let LiveOptions {
        steps,
        rate,
        restart,
    } = found.cells[0].options;
    assert_eq!((steps, rate, restart), (Some(20), Some(0.5), Some(0)));
    assert!(found.proofs.is_empty() && found.diagnostics.is_empty());

    let program = "```program\nx\n```\n";
    assert_eq!(
        messages(&live("Prose.")),
        ["a live page needs one `program` cell"]
    );
    assert_eq!(
        messages(&live(&program.repeat(2))),
        ["a live page has only one `program` cell"]
    );
    assert_eq!(
        messages(&live(&format!("{program}`{{proof}} x`"))),
        ["a live page holds no proofs"]
    );
    for options in [
        "steps=0",
        "steps=1.5",
        "steps = 3",
        "rate=inf",
        "restart=-1",
        "stesp=3",
        "rate=1 rate=2",
    ] {
        assert_eq!(
            live(&format!("```program {options}\nx\n```\n"))
                .diagnostics
                .len(),
            1,
            "{options}"
        );
    }
    assert_eq!(
        messages(&page("```program rate=2\nx\n```")),
        ["this cell takes no options, but has `rate=2`"]
    );
}

#[test]
fn rules_after_front_matter_hide_nothing() {
    let mut text =
        "---\ntitle: T\n---\n\n---\n## Limit: a\n```proof\nx\n---\n```\n---\n".to_owned();
    markdown::protect_rules(&mut text);
    let found = page(&text);
    assert_eq!(
        (found.proofs.len(), found.cells[0].code.as_str()),
        (1, "x\n---\n")
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// With no comment and no other fence, nothing is a way to only show a cell.
    #[test]
    fn a_cell_runs_or_is_reported_whatever_stands_before_it(
        before in "(\n|\n|> |- |1\\. |\t|  |a|---|\\$\\$|<p>|<pre>|<!--|\\[a\\]: |\\[\\^a\\]: |\\||\"|`a){0,12}",
        indent in "(  |\t|> ){0,3}",
    ) {
        let mut text = format!("{before}\n{indent}```proof\n{indent}x\n{indent}```\n---\n");
        markdown::protect_rules(&mut text);
        let found = page(&text);
        prop_assert!(found.cells.len() == 1 || !found.diagnostics.is_empty(), "{}", text);
    }

    #[test]
    fn every_cell_is_the_text_at_its_span(
        mut text in "(```|~~~|proof|program|`|\\{proof\\} |\n|\n|> |- |\t|  |θ|---|## Limit:|<p>|\\[\\^a\\]: |\\|){0,40}",
        role in prop::sample::select(vec![Role::Prose, Role::Live]),
    ) {
        markdown::protect_rules(&mut text);
        for cell in split(&text, FileId(0), role).cells {
            prop_assert_eq!(text[cell.span.range()].replace('>', " "), cell.code.replace('>', " "));
            prop_assert!(cell.element.start <= cell.span.start && cell.span.end <= cell.element.end);
        }
    }
}
