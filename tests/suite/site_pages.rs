//! What pages show, and how they lead to each other.

use crate::common::Scratch;

/// The text between the first `start` and the `end` after it.
#[track_caller]
fn between<'a>(html: &'a str, start: &str, end: &str) -> &'a str {
    let rest = html
        .split_once(start)
        .unwrap_or_else(|| panic!("`{start}` is not in {html}"))
        .1;
    rest.split_once(end)
        .unwrap_or_else(|| panic!("`{end}` is not in {rest}"))
        .0
}

#[track_caller]
fn assert_in_order(html: &str, parts: &[&str]) {
    let mut rest = between(html, "<main", "</main>");
    for part in parts {
        rest = rest
            .split_once(part)
            .unwrap_or_else(|| panic!("`{part}` is not in what is left: {rest}"))
            .1;
    }
}

#[test]
fn a_title_comes_from_front_matter_then_a_heading_then_the_name() {
    let project = Scratch::new(&[
        (
            "laws/a.md",
            "---\ntitle: Given\nother: secret\n---\n# Written\n",
        ),
        (
            "laws/b.md",
            "Before.\n\nA table<bob> of *H<sub>2</sub>O*\n===\n",
        ),
        ("laws/soft_body/c_d.md", "## Not a title\n"),
    ]);
    project.run(&["build"]).exits(0);
    for (page, title) in [
        ("a", "Given"),
        ("b", "A table&lt;bob&gt; of H2O"),
        ("soft_body/c_d", "c_d"),
        ("soft_body", "Soft body"),
    ] {
        assert_eq!(
            between(
                &project.read(&format!("site/{page}/index.html")),
                "<title>",
                " · Laws"
            ),
            title
        );
    }
    let given = project.read("site/a/index.html");
    assert!(given.contains("Written") && !given.contains("secret"));
    assert_eq!(project.read("site/b/index.html").matches("<h1").count(), 1);
}

#[test]
fn a_law_with_no_introduction_shows_its_summary_and_html_around_a_section_stays_whole() {
    let project = Scratch::new(&[
        (
            "laws/a.trait",
            "// Drag & lift.\n// Source: a <book>.\nnamespace a;",
        ),
        (
            "laws/a.md",
            "<!-- A licence. -->\n# Air\n\n<details>\n\n## Folded\n\n</details>\n",
        ),
    ]);
    project.run(&["build"]).exits(0);
    let parts = [
        "<p>Drag &amp; lift.</p>",
        "a &lt;book&gt;.",
        "unproved",
        "The kernel",
        "<details>",
        "Folded",
        "</details>",
    ];
    assert_in_order(&project.read("site/a/index.html"), &parts);
}

#[test]
fn prices_stay_prose_beside_formulas() {
    let page =
        "US$4 *or* US$5, $6-$7, 8$/kg or 9$/kg, $HOME/$USER and the $n$th, $\\pm$3 or 10$^3$.";
    let project = Scratch::new(&[("laws/a.md", page)]);
    project.run(&["build"]).exits(0);
    let html = project.read("site/a/index.html");
    assert_in_order(
        &html,
        &["US$4 <em>or</em> US$5, $6-$7, 8$/kg or 9$/kg, $HOME/$USER and the <math"],
    );
    assert_eq!(html.matches("<math").count(), 3);
}

#[test]
fn a_formula_is_whole_although_its_lines_look_like_lists_and_headings() {
    let lines = "a\n+ b\n=\nc\n- d\n> 0";
    let page = |formula: &str| {
        format!(
            "## Limit: one\n\n$$\n{formula}\n$$\n\n- In a list:\n  $$\n  {}\n  $$\n\n```proof\nexpect 1 == 1;\n```\n\n\
             $$ is a shell's own number.\n\n```sh\n$$\n+ b\n$$\n```\n",
            formula.replace('\n', "\n  ")
        )
    };
    let [cut, plain] = [lines, &lines.replace('\n', " ")].map(|formula| {
        let project = Scratch::new(&[("laws/a.md", &page(formula))]);
        project.interpret(&["build"]).exits(0);
        project.read("site/a/index.html")
    });
    assert_eq!(cut.matches("<math").count(), 2);
    assert_eq!(cut, plain);
}

#[test]
fn laws_link_to_those_they_use_and_to_their_live_pages_and_back() {
    let live = "Before.\n\n## After\n\n```program\nnamespace NAME;\nstruct { integer n; } s;\nstruct { bool sane = true; } checks;\n\
                output table<lusine.widget> panels = { lusine.value { { quantity = s.n, label = \"</script>\" } } };\n\
                void main() { s.n = s.n + 1; checks.sane = s.n > 0; }\n```\n";
    let project = Scratch::new(&[
        (
            "laws/half.trait",
            "namespace a;\nfloat half(float x) { return x / 2; }",
        ),
        (
            "laws/b/quarter.trait",
            "namespace b;\nfloat quarter(float x) { return a.half(a.half(x)); }",
        ),
        ("laws/half.live.md", &live.replace("NAME", "one")),
        ("laws/alone.live.md", &live.replace("NAME", "two")),
    ]);
    project.run(&["build"]).exits(0);
    let call = "<a href=\"../../half/#fn.half\">a.half</a>(";
    assert_in_order(
        &project.read("site/b/quarter/index.html"),
        &["Uses", "href=\"../../half/\"", "The kernel", call, call],
    );
    let law = project.read("site/half/index.html");
    assert_in_order(
        &law,
        &[
            "href=\"../half/live/\">half, live",
            "Used by",
            "href=\"../b/quarter/\"",
        ],
    );
    assert!(
        law.contains("href=\"../alone/live/\"")
            && !law.contains("assets/live/")
            && !project.exists("site/alone/index.html")
    );
    let parts = [
        "Before.",
        "its proofs: <a href=\"../../half/\"",
        "data-live",
        "\\u003c/script>",
        "After",
        "<code>sane</code>",
        "3,000 steps",
    ];
    assert_in_order(&project.read("site/half/live/index.html"), &parts);
}

#[test]
fn notes_alerts_and_tables_are_written() {
    let page = "Second[^b] first[^a] again[^B].\n\n[^a]: Of a.\n[^b]: Of b.\n\n> [!TIP]\n> Mind it.\n\n| x |\n|--:|\n| $1 |\n";
    let project = Scratch::new(&[("laws/a.md", page)]);
    project.run(&["build"]).exits(0);
    let parts = [
        "#note:1",
        "#note:2",
        "#note:1",
        "alert tip",
        "Mind it",
        "right\">$1<",
        "id=\"note:1\"",
        "Of b",
        "#use:1",
        "Of a",
    ];
    assert_in_order(&project.read("site/a/index.html"), &parts);
}

#[test]
fn pages_follow_each_other_by_folder_and_number() {
    let project =
        Scratch::new(&["laws/a/step10.md", "laws/a/Step9.md", "laws/z.md"].map(|path| (path, "")));
    project.run(&["build"]).exits(0);
    let mut visited = vec![String::new()];
    while let page = project.read(&format!("site/{}index.html", visited[visited.len() - 1]))
        && page.contains("rel=\"next\"")
    {
        visited.push(
            between(&page, "rel=\"next\" href=\"", "\"")
                .trim_start_matches(['.', '/'])
                .to_owned(),
        );
    }
    assert_eq!(visited, ["", "z/", "a/", "a/Step9/", "a/step10/"]);
}

#[test]
fn a_page_does_not_grow_with_the_library() {
    let [small, large] = [(15, 15), (30, 40)].map(|(folders, pages)| {
        let project = Scratch::new(&[]);
        for (folder, page) in
            (0..folders * pages).map(|page| (10 + page / pages, 10 + page % pages))
        {
            project.write(&format!("laws/f{folder}/p{page}.md"), "Words.");
        }
        project.run(&["build"]).exits(0);
        let cards = if folders * pages > 400 {
            folders
        } else {
            folders * pages
        };
        assert_eq!(
            project.read("site/index.html").matches("<h3>").count(),
            cards
        );
        project.read("site/f17/p17/index.html")
    });
    assert_eq!(small, large);
    assert!(small.contains("f17/p17/\" aria-current=\"page\""));
}

#[test]
fn the_home_page_of_a_large_library_has_a_card_for_each_folder_with_its_worst_verdict() {
    let home = |laws_in_each: usize| {
        let project = Scratch::new(&[]);
        for (folder, law) in ["one", "two"]
            .into_iter()
            .flat_map(|folder| (0..laws_in_each).map(move |law| (folder, law)))
        {
            let expected = if (folder, law) == ("two", 7) { 2 } else { 1 };
            project.write(
                &format!("laws/{folder}/f{law}.trait"),
                format!("namespace {folder}; float f{law}() {{ return 1; }}"),
            );
            project.write(
                &format!("laws/{folder}/f{law}.md"),
                format!("## Limit: a\n```proof\nexpect f{law}() == {expected};\n```"),
            );
        }
        project.interpret(&["build", "--keep-going"]).exits(1);
        assert!(project.read("site/two/index.html").contains("two/f49/"));
        project.read("site/index.html")
    };
    let (small, large) = (home(210), home(290));
    assert_in_order(
        &large,
        &["290 laws.", "badge passed", "290 laws.", "badge failed"],
    );
    assert!(large.contains("two/f7/#limit-a"));
    assert_eq!(small.len(), large.len());
}
