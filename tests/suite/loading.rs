//! Reading a project's configuration and files.

use crate::common::{Scratch, WEIGHT};

const JSON: &[&str] = &["check", "--format", "json"];

#[test]
fn mistakes_in_the_configuration_have_a_place_and_a_remedy() {
    let cases = [
        (
            "{\n  \"titel\": \"Optics\"\n}",
            "2:3",
            "did you mean `title`?",
        ),
        ("{\"é\": 1, \"colour\": 2}", "1:10", "the keys are title"),
        ("{\n  \"title\": \"a\",\n}", "2:15", "remove this comma"),
        ("{\n  /* x */\n}", "2:3", "JSON has no comments"),
        ("{\n  “title”: 1\n}", "2:3", "plain double quotes"),
        ("{\"title\": \"a\",\n\"title\": \"b\"}", "2:1", "set twice"),
        ("{\"title\": 3}", "1:11", "`title` must be a string"),
        (
            "{\"require\": [\"limits\"]}",
            "1:14",
            "did you mean `limit`?",
        ),
        ("{\"require\": \"limit\"}", "1:13", "must be a list"),
        (
            "{\"base_url\": \"example.org\"}",
            "1:14",
            "must be a web address",
        ),
        ("{\"laws\": \"..\"}", "1:10", "inside the project"),
        ("{\"templates\": \"theme\"}", "1:15", "no `theme` folder"),
        ("{\"output\": \"\"}", "1:12", "must not be empty"),
        ("[]", "1:1", "must be a JSON object"),
        ("", "1:1", "`{}` is enough"),
    ];
    let project = Scratch::new(&[("laws/index.md", "")]);
    for (config, place, remedy) in cases {
        project.write("docsite.json", config);
        project
            .interpret(&["check"])
            .exits(2)
            .says(&format!("docsite.json:{place}"))
            .says(remedy);
    }
}

#[test]
fn the_project_is_found_upwards_or_by_root() {
    let project = Scratch::new(&[
        ("docsite.json", r#"{"laws": "./src/kernels/"}"#),
        ("src/kernels/a.md", "```prof\n```"),
    ]);
    let below = project
        .command(JSON)
        .current_dir(project.path("src/kernels"))
        .output()
        .unwrap();
    assert_eq!(
        crate::common::Run::from(below).error_places(),
        ["src/kernels/a.md:1"]
    );

    let elsewhere = Scratch::empty();
    elsewhere
        .interpret(&["check"])
        .exits(2)
        .says("there is no docsite.json")
        .says("docsite init");
    elsewhere
        .interpret(&["--root", project.root.to_str().unwrap(), "check"])
        .exits(2)
        .says("src/kernels/a.md:1:1");
    project
        .interpret(&["check", "--root", "src"])
        .exits(2)
        .says("there is no docsite.json");
    Scratch::new(&[])
        .interpret(&["build"])
        .exits(2)
        .says("no `laws` folder");
}

#[test]
fn files_as_editors_save_them_give_the_same_report_and_site() {
    let build = |save: fn(&str) -> Vec<u8>| {
        let project = Scratch::empty();
        for (path, text) in WEIGHT
            .into_iter()
            .chain([("docsite.json", "{\n\"title\": \"Poids é\"\n}\n")])
        {
            project.write(path, save(text));
        }
        (
            project
                .interpret(&["build", "--format", "json"])
                .exits(0)
                .stdout,
            project.files("site"),
        )
    };
    let clean = build(|text| text.into());
    assert!(clean.0.contains("\"line\":16"), "{}", clean.0);
    assert!(clean == build(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into()));
    assert!(
        clean
            == build(|text| format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect())
    );
}

#[test]
fn one_run_reports_every_unreadable_page_and_still_proves_the_rest() {
    let project = Scratch::new(&WEIGHT);
    project.write("laws/huge.md", "x".repeat((4 << 20) + 1));
    project.write("laws/latin.md", b"# Title\n\nd\xe9j\xe0 vu\n");
    project.write(
        "laws/open.md",
        "## Limit: a\n\n```proof\nexpect demo.weight(0 kg) == 0 N;\n",
    );
    project.write(
        "laws/slip.md",
        "## Limit: a\n\n```proff\nexpect demo.weight(0 kg) == 0 N;\n```\n",
    );
    let run = project
        .interpret(JSON)
        .exits(2)
        .says("4 MiB")
        .says("Latin-1");
    assert_eq!(
        run.error_places(),
        [
            "laws/huge.md:1",
            "laws/latin.md:3",
            "laws/open.md:3",
            "laws/slip.md:3"
        ]
    );
    assert_eq!(run.printed("force").len(), 2);
}

#[test]
fn a_lost_cell_or_law_gives_no_errors_that_follow_from_it() {
    let project = Scratch::new(&WEIGHT);
    project.write("docsite.json", r#"{"require": ["curve", "limit"]}"#);
    project.edit("laws/weight.md", "0.1%;\n```", "0.1%;");
    assert_eq!(
        project.interpret(JSON).exits(2).error_places(),
        ["laws/weight.md:7"]
    );

    let project = Scratch::new(&WEIGHT);
    project.write("laws/weight.trait", [0; 8]);
    assert_eq!(
        project.interpret(JSON).exits(2).error_places(),
        ["laws/weight.trait:1"]
    );
}

#[test]
fn names_decide_what_becomes_a_page() {
    let broken = "```proof\n";
    let project = Scratch::new(&[
        ("laws/pe\u{301}se.trait", WEIGHT[0].1),
        ("laws/p\u{e9}se.md", WEIGHT[1].1),
        (
            "laws/_shared.trait",
            "namespace shared;\nconst float two = 2;\n",
        ),
        ("laws/_draft.md", broken),
        ("laws/_parts/note.md", broken),
        ("laws/_parts/data.csv", "1,2"),
        ("laws/.hidden/note.md", broken),
        ("laws/guide/index.md", "# Guide"),
        ("laws/guide/index.md~", "backup"),
        ("laws/guide/More.MD", "# More"),
    ]);
    project
        .interpret(&["build"])
        .exits(0)
        .says("2 proofs passed");
    let site = project.files("site");
    let pages: Vec<_> = site
        .keys()
        .filter(|path| path.ends_with("index.html"))
        .collect();
    assert_eq!(
        pages,
        [
            "guide/More/index.html",
            "guide/index.html",
            "index.html",
            "p\u{e9}se/index.html"
        ]
    );
    assert_eq!(site["_parts/data.csv"], b"1,2");
    assert!(!site.contains_key("guide/index.md~"));
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_within_the_project() {
    let project = Scratch::new(&[
        ("laws/a/x.txt", ""),
        ("laws/b/y.txt", ""),
        ("notes/one.md", "# One"),
        (".env", "key"),
    ]);
    project.write("../project-next-door/private.txt", "private");
    let left_out = [
        (
            "laws/outside.txt",
            "../../project-next-door/private.txt",
            "leads out of the project",
        ),
        ("laws/secret.txt", "../.env", "leads to a hidden file"),
        ("laws/gone.png", "nowhere.png", "leads to nothing"),
        ("laws/self.png", "self.png", "leads round in a loop"),
        ("laws/a/up", "../..", "leads round in a loop"),
    ];
    for (link, target, reason) in left_out {
        project.link(link, target);
        project
            .interpret(&["build"])
            .exits(0)
            .says(&format!("{link}:1:1: this symbolic link {reason}"));
        assert!(!project.exists(&link.replace("laws", "site")));
        std::fs::remove_file(project.path(link)).unwrap();
    }

    project.link("laws/notes", "../notes");
    project.link("laws/a/to_b", "../b");
    project.link("laws/b/to_a", "../a");
    project
        .interpret(&["build"])
        .exits(0)
        .says("followed already");
    assert!(project.exists("site/notes/one/index.html"));

    // A page that is left out would take its proofs with it.
    project.link("laws/gone.md", "nowhere.md");
    assert_eq!(
        project.interpret(JSON).exits(2).error_places(),
        ["laws/gone.md:1"]
    );
}
