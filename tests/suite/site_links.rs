//! Links, anchors and URLs.

use crate::common::Scratch;

const PICTURE: &str = "<svg xmlns=\"http://www.w3.org/2000/svg\"/>";

#[test]
fn every_way_to_name_a_page_or_file_becomes_a_relative_address() {
    let links = [
        ("[x](../fluid/drag.md)", "../../fluid/drag/"),
        (
            "[x](../fluid/drag.md?plain#r%C3%A9sum%C3%A9)",
            "../../fluid/drag/?plain#r%C3%A9sum%C3%A9",
        ),
        ("[x](/fluid/lift.trait)", "../../fluid/lift/"),
        (
            "[x](/fluid/lift/index.html#docsite-kernel)",
            "../../fluid/lift/#docsite-kernel",
        ),
        ("[x](../fluid)", "../../fluid/"),
        ("[x](/demo)", "../../demo/"),
        ("[x](..)", "../../"),
        ("[x](#by-hand)", "#by-hand"),
        ("[x](<50% off%3F.md>)", "../../guide/50%25%20off%3F/"),
        ("![x](e\u{301}lan.svg)", "../../guide/%C3%A9lan.svg"),
        ("<img alt=x src='élan.svg'>", "../../guide/%C3%A9lan.svg"),
        (
            "<a href=\"../élan.svg\">from the page's own URL</a>",
            "../../guide/%C3%A9lan.svg",
        ),
        (
            "[x](https://example.org/a.md#b)",
            "https://example.org/a.md#b",
        ),
        ("<us@example.org>", "mailto:us@example.org"),
    ];
    let lines: String = links
        .iter()
        .map(|(written, _)| format!("- CASE {written}\n"))
        .collect();
    let project = Scratch::new(&[
        (
            "laws/guide/start.md",
            &format!("# Start\n\n<a name=\"by-hand\"></a>\n\n{lines}"),
        ),
        ("laws/guide/50% off?.md", "Cheap."),
        ("laws/guide/élan.svg", PICTURE),
        ("laws/demo/index.html", "Copied."),
        ("laws/fluid/drag.md", "## Résumé"),
        ("laws/fluid/lift.trait", "namespace fluid;"),
    ]);
    project.run(&["build"]).exits(0);
    let page = project.read("site/guide/start/index.html");
    let items: Vec<&str> = page
        .lines()
        .filter(|line| line.starts_with("<li>CASE"))
        .collect();
    assert_eq!(items.len(), links.len());
    for (item, (written, address)) in items.iter().zip(links) {
        assert!(
            item.split(['"', '\'']).any(|part| part == address),
            "{written} became {item}"
        );
    }
    assert_eq!(project.read("site/guide/élan.svg"), PICTURE);
}

#[test]
fn check_and_build_report_every_broken_link_and_formula_at_its_line() {
    let page = "# Start\n\n[a](drga.md)\n[b](drag.md#sumary)\n![c](drag.md)\n[d](../README.md)\n[e](_draft.md)\n\n\
                > <p>\n> <img\n>   src=\"gone.png\">\n\n$\\nonesuch$ and\n$$\\frac{1}$$\n\n`[f](code.md)` <!-- <a href=\"no\"> -->\n";
    let project = Scratch::new(&[
        ("laws/start.md", page),
        ("laws/drag.md", "## Summary"),
        ("laws/_draft.md", "Hidden."),
        ("README.md", "Outside."),
    ]);
    for command in ["check", "build"] {
        let run = project.run(&[command, "--format", "json"]).exits(2);
        assert_eq!(
            run.error_places(),
            [3, 4, 5, 6, 7, 11, 13, 14].map(|line| format!("laws/start.md:{line}"))
        );
    }
    project
        .run(&["check"])
        .says("did you mean `drag.md`?")
        .says("did you mean `#summary`?")
        .says("`\\nonesuch` is not a known command");
}

#[test]
fn two_sources_for_one_place_are_both_named() {
    let clashes = [
        ["laws/a.md", "laws/a/index.md"],
        ["laws/a.trait", "laws/a.wgsl"],
        ["laws/a.md", "laws/a/index.html"],
        ["laws/a.md", "laws/a"],
        ["laws/a.md", "laws/A/index.md"],
    ];
    for files in clashes {
        let project = Scratch::new(&files.map(|path| {
            (
                path,
                if path.ends_with(".trait") {
                    "namespace a;"
                } else {
                    ""
                },
            )
        }));
        project
            .run(&["check"])
            .exits(2)
            .says(&format!("`{}`", files[0]))
            .says(&format!("`{}`", files[1]));
    }
    let project = Scratch::new(&[("laws/assets/site.css", "")]);
    project
        .run(&["build"])
        .exits(2)
        .says("docsite's own `assets/site.css` and `laws/assets/site.css`");
}

#[test]
fn the_sitemap_encodes_the_base_url_once() {
    let config = r#"{ "base_url": "https://example.org/lois élastiques/a%20b/" }"#;
    let project = Scratch::new(&[("docsite.json", config), ("laws/index.md", "")]);
    project.run(&["build"]).exits(0);
    let place = "<loc>https://example.org/lois%20%C3%A9lastiques/a%20b/</loc>";
    assert!(project.read("site/sitemap.xml").contains(place));
}

#[test]
fn the_sitemap_and_the_404_page_use_the_base_url() {
    let project = Scratch::new(&[
        (
            "docsite.json",
            r#"{ "base_url": "https://example.org/r&d" }"#,
        ),
        ("laws/a b/c.md", ""),
    ]);
    project.run(&["build"]).exits(0);
    let sitemap = project.read("site/sitemap.xml");
    let places: Vec<&str> = sitemap
        .split("<loc>")
        .skip(1)
        .filter_map(|rest| rest.split('<').next())
        .collect();
    assert_eq!(
        places,
        ["", "a%20b/", "a%20b/c/"].map(|path| format!("https://example.org/r&amp;d/{path}"))
    );
    let lost = project.read("site/404.html");
    assert_eq!(
        (lost.matches("href=").count(), lost.matches("src=").count()),
        (1, 0)
    );
    assert!(lost.contains("href=\"https://example.org/r&amp;d/\""));
}
