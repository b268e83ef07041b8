//! Formulas, references and citations, as they are written for GitHub, Quarto and Jupyter.

use crate::common::Scratch;

fn article(project: &Scratch, folder: &str) -> String {
    let html = project.read(&format!("site/{folder}/index.html"));
    let article = html.split_once("<article>").unwrap().1;
    article.split_once("</article>").unwrap().0.to_owned()
}

fn text(html: &str) -> String {
    let pieces = html
        .split('<')
        .map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
    pieces
        .collect::<String>()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// The text of each formula of a page that builds without a warning.
fn formulas(markdown: &str) -> Vec<String> {
    let project = Scratch::new(&[("laws/a.md", markdown)]);
    project.interpret(&["build"]).exits(0).never_says("warning");
    let html = article(&project, "a");
    let formulas = html
        .split("<math")
        .skip(1)
        .map(|rest| rest.split_once("</math>").unwrap().0);
    formulas.map(text).collect()
}

/// The severity and line of each diagnostic of `check`.
fn complaints(project: &Scratch) -> Vec<String> {
    let report = project.interpret(&["check", "--format", "json"]).json();
    let describe = |found: &serde_json::Value| {
        format!("{} {}", found["severity"].as_str().unwrap(), found["line"])
    };
    report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

#[track_caller]
fn assert_holds(html: &str, parts: &[&str]) {
    for part in parts {
        assert!(html.contains(part), "`{part}` is not in {html}");
    }
}

#[test]
fn every_spelling_of_a_formula_is_typeset() {
    let page = "$`a*b*c`$ and $ d^2 $.\n\n```math\ne\n```\n\nSo\n\\begin{align*}\nf \\\\\n\n- g\n\\end{align*}\n\n\
                > $$\n> h\n>\n> > i\n> $$\n\n- $$\n  j\n\n  =\n  ~~~k\n  $$\n\nThen $$\nl\n\n+ m\n$$";
    assert_eq!(
        formulas(page),
        ["a∗b∗c", "d2", "e", "f−g", "h&gt;i", "j= k", "l+m"]
    );
}

#[test]
fn a_formula_in_a_table_may_hold_bars_and_prices_stay_in_their_cells() {
    let page =
        "| $|a|$ | b |\n|---|---|\n| $c\\|d$ | $`e\\|f`$ $g|h \\| i$ |\n|$5|$6|\n|US$|CA$|\n";
    assert_eq!(formulas(page), ["∣a∣", "c∣d", "e∣f", "g∣h∣i"]);
}

#[test]
fn dollars_and_backslashes_of_prose_stay_prose() {
    let page = "$$ is the shell's own process, and $HOME\\bin or $PATH\\lib a path.\n\nIt costs 5 $ or 6 $, so rate it $$\n\n\
                `$$` and `\\(\\alpha\\)` are code, and \\(this\\) is an aside.\n";
    assert_eq!(formulas(page), [""; 0]);
}

#[test]
fn latex_that_is_not_typeset_is_reported_at_its_line() {
    let page = "$\\frac{a}{b$\n\n\\(\\alpha\\)\n\n\\[\n\\beta\n\\]\n\n<div>$\\gamma$</div>\n\n\\begin{align}\na\n\n$$\nb\n";
    let found = complaints(&Scratch::new(&[("laws/a.md", page)]));
    assert_eq!(
        found,
        [
            "error 1",
            "warning 3",
            "warning 5",
            "warning 9",
            "error 11",
            "error 14"
        ]
    );
}

#[test]
fn a_formula_that_markdown_has_cut_gets_a_warning() {
    assert_eq!(
        complaints(&Scratch::new(&[("laws/a.md", "So $a \\cdot b\n+ c$.")])),
        ["warning 1"]
    );
}

#[test]
fn a_title_in_front_matter_may_hold_formulas() {
    for body in ["Text.", "# The $\\alpha$ of $b$"] {
        let page = format!("---\ntitle: The $\\alpha$ of $b$\n---\n{body}");
        assert_eq!(formulas(&page), ["α", "b"]);
    }
    assert_eq!(
        complaints(&Scratch::new(&[(
            "laws/a.md",
            "---\ntitle: \"É $\\\\none$ é\"\n---\n"
        )])),
        ["error 2"]
    );
}

#[test]
fn no_formula_hides_a_proof() {
    for (open, close, fence) in [
        ("$$", "$$", "```"),
        ("$$", "$$", "~~~"),
        ("\\begin{align}", "\\end{align}", "```"),
    ] {
        let page = format!(
            "{open}\na\n\n## Limit: false\n\n{fence}proof\nexpect 1 == 2;\n{fence}\n\n{close}\n"
        );
        let run = Scratch::new(&[("laws/a.md", &page)])
            .interpret(&["check", "--format", "json"])
            .exits(2);
        assert_eq!(run.json()["proofs"][0]["status"], "failed");
    }
}

#[test]
fn cached_formulas_follow_the_projects_macros() {
    let project = Scratch::new(&[
        ("laws/a.md", "$\\twice{x}$"),
        ("docsite.json", r##"{ "macros": { "\\twice": "#1#1" } }"##),
    ]);
    project.run(&["build", "--no-cache"]).exits(0);
    assert!(!project.exists(".docsite"));
    project.run(&["build"]).exits(0);
    assert_eq!(project.files(".docsite/formulas").len(), 1);
    project.edit("docsite.json", "#1#1", "2#1");
    project.run(&["build"]).exits(0);
    assert!(text(&article(&project, "a")).ends_with("2x"));
    project.edit("docsite.json", "2#1", "\\frac12");
    project
        .run(&["build"])
        .exits(2)
        .says("each backslash twice");
}

#[test]
fn references_show_numbers_and_lead_across_pages() {
    let first = "# First\n\n@Eq-b, \\eqref{eq:a}, $\\ref{eq-b}$, [-@fig-plot], @fig-dot and @sec-far.\n\n\
                 $$ a \\label{eq:a} $$\n\n$$\nb\n$$ {#eq-b}\n\n![A *dot*](dot.svg){#fig-dot width=50%}\n\n\
                 ## Curve: {a, b} {#sec-own}\n\n```proof\nexpect 1 < 2;\nplot(points(1, 2), id = \"fig-plot\");\n```\n";
    let project = Scratch::new(&[
        ("laws/a.md", first),
        ("laws/b/c.md", "# Second\n\n## Far {#sec-far}\n\nSee @eq-b."),
        ("laws/dot.svg", "<svg/>"),
    ]);
    let report = project
        .interpret(&["build", "--format", "json"])
        .exits(0)
        .json();
    assert_eq!(report["proofs"][0]["title"], "{a, b}");
    let html = article(&project, "a");
    assert_holds(
        &text(&html),
        &[
            "Equation 2, (1), 2, 2, Figure 1 and Far in “Second”.",
            "a(1) b(2)",
            "Figure 1: A dot",
            "Figure 2",
        ],
    );
    assert_holds(
        &html,
        &[
            "id=\"eq-b\"",
            "id=\"fig-plot\"",
            "id=\"sec-own\"",
            "--width:50%",
            "href=\"../b/c/#sec-far\"",
        ],
    );
    assert_holds(
        &article(&project, "b/c"),
        &["<a href=\"../../a/#eq-b\">Equation\u{a0}2 in “First”</a>"],
    );
    assert_holds(
        &project.read("site/index.html"),
        &["See Equation\u{a0}2 in “First”."],
    );
}

#[test]
fn a_label_must_be_known_and_single() {
    let project = Scratch::new(&[("laws/a.md", "@eq-x")]);
    assert_eq!(complaints(&project), ["warning 1"]);
    project.write("laws/b.md", "$$ b $$ {#eq-y}");
    assert_eq!(complaints(&project), ["error 1"]);
    project.write("laws/b.md", "$$ b $$ {#eq-x}");
    assert_eq!(complaints(&project), [""; 0]);
    project.write("laws/c.md", "$$ c $$ {#eq-x}\n\n@eq-x\n\n## Again {#eq-x}");
    assert_eq!(complaints(&project), ["error 1", "error 5"]);
}

const WORKS: &str = r"@article{verlet, author = {Verlet, Loup}, title = {Computer ``Experiments''}, journal = {Physical Review}, year = 1967}
@book{odd, author = {<b>Bold</b>, A.}, title = {<script> and \emph{all} $\alpha$}, year = 2001, url = {javascript:a}}
@book{uncited, author = {Nobody}, title = {Uncited}, year = 2001}";

#[test]
fn citations_read_as_in_pandoc_and_their_text_stays_text() {
    let project = Scratch::new(&[
        ("docsite.json", r#"{ "bibliography": "refs.bib" }"#),
        ("refs.bib", WORKS),
        (
            "laws/a.trait",
            "// A law.\n// Source: after @verlet <i>.\nnamespace a;",
        ),
        (
            "laws/a.md",
            "[see @verlet,\np. 98 and on], [-@verlet], @verlet [ch. 2], [@odd], me@verlet, \\@verlet, @nobody.",
        ),
    ]);
    project.run(&["build"]).exits(0);
    let html = article(&project, "a");
    let wanted = "(see Verlet, 1967, p. 98 and on), (1967), Verlet (1967, Chapter 2), (&lt;b&gt;Bold&lt;/b&gt;, 2001), me@verlet, @verlet, @nobody.";
    assert_holds(
        &text(&html),
        &[
            wanted,
            "after Verlet (1967) &lt;i&gt;.",
            "Computer “Experiments”",
            "&lt;script&gt; and all α",
        ],
    );
    assert!(html.matches("<li id=\"ref:").count() == 2 && !html.contains("href=\"javascript"));

    project.edit("docsite.json", " }", r#", "citation_style": "ieee" }"#);
    project.run(&["build"]).exits(0);
    assert_holds(
        &text(&article(&project, "a")),
        &["after L. Verlet [1]", "[1] L. Verlet"],
    );

    project.edit("laws/a.trait", "@verlet", "[@verlett]");
    let run = project.run(&["check", "--format", "json"]).exits(2);
    assert_eq!(run.error_places(), ["laws/a.trait:2"]);
    project.edit("docsite.json", "ieee", "iee");
    project
        .run(&["check"])
        .exits(2)
        .says("did you mean `ieee`?");
    project.edit("refs.bib", "{odd,", "{verlet,");
    assert_eq!(
        project
            .run(&["check", "--format", "json"])
            .exits(2)
            .error_places(),
        ["refs.bib:2"]
    );
}

#[test]
fn order_places_pages_and_folders_alike() {
    let ordered = |order: &str| format!("---\norder: {order}\n---\n");
    let project = Scratch::new(&[
        ("laws/a.md", &ordered("last")),
        ("laws/b.md", &ordered("10")),
        ("laws/c/index.md", &ordered("2.5")),
        ("laws/c/inner.md", ""),
        ("laws/d.md", &ordered("-1")),
    ]);
    project
        .run(&["build"])
        .exits(0)
        .says("`order` is not a number");
    let home = project.read("site/index.html");
    for part in home.split("<main") {
        let places = ["d", "c", "c/inner", "b", "a"]
            .map(|page| part.find(&format!("\"./{page}/\"")).unwrap());
        assert!(places.is_sorted(), "{places:?}");
    }
}
