//! A project's own templates.

use crate::common::Scratch;

const PAGE: (&str, &str) = ("laws/guide.md", "# Guide\n\n## Menu\n");

#[test]
fn templates_and_assets_are_replaced_file_by_file() {
    let head = "{% for n in [1, 2] -%}\n  <meta name=\"n{{ n }}\">{% endfor %}{% raw %}{% for \"{% endraw %}{# {% for #}";
    let project = Scratch::new(&[
        PAGE,
        ("templates/parts/head.html", head),
        (
            "templates/parts/bar.html",
            "<nav id=\"menu\">{{ site.title }}</nav>",
        ),
        ("templates/assets/site.css", "ours"),
        ("templates/robots.txt", "all"),
    ]);
    project.run(&["build"]).exits(0);
    let page = project.read("site/guide/index.html");
    assert!(
        page.contains("<meta name=\"n1\"><meta name=\"n2\">{% for \"</head>"),
        "{page}"
    );
    assert!(
        page.contains("<h2 id=\"menu-1\">"),
        "a heading leaves the theme its ids"
    );
    assert_eq!(
        (
            project.read("site/assets/site.css"),
            project.read("site/robots.txt")
        ),
        ("ours".into(), "all".into())
    );
    assert!(project.exists("site/assets/prose.css"));
}

#[test]
fn a_mistake_is_reported_at_its_place() {
    for (template, place) in [
        ("\n{% if %}", "2:7"),
        ("\n\n{% for n in [1] %}{{ page.titel }}{% endfor %}", "3:27"),
        ("\n{% set a = \"é\" %}{{ 1 | nonesuch }}", "2:25"),
        ("{% include \"gone.html\" %}", "1:12"),
        ("{% extends \"gone.html\" %}", "1:12"),
    ] {
        let project = Scratch::new(&[PAGE, ("templates/page.html", template)]);
        project
            .run(&["build"])
            .exits(2)
            .says(&format!("templates/page.html:{place}"));
    }
}

#[test]
fn a_template_that_expands_without_end_is_refused() {
    let forever = "{% set all = range(end=100000) %}{% for a in all %}{% for b in all %}BODY{% endfor %}{% endfor %}";
    for template in [
        "{% include \"parts/bar.html\" %}",
        "{% extends \"parts/bar.html\" %}",
        &forever.replace("BODY", ""),
        &forever.replace("BODY", &"words ".repeat(1000)),
        "{% set_global s = \"ab\" %}{% for n in range(end=99) %}{% set_global s = s ~ s %}{% endfor %}",
        "{% component c(n) %}{% if n < 15 %}{% for i in range(end=9) %}{{ <c n={n + 1} /> }}{% endfor %}{% endif %}\
         {% endcomponent %}{{ <c n={0} /> }}",
    ] {
        let project = Scratch::new(&[PAGE, ("templates/parts/bar.html", template)]);
        project
            .run(&["build"])
            .exits(2)
            .says("templates/parts/bar.html:1:")
            .says("without end");
    }
}

#[test]
fn a_site_written_in_spite_of_a_broken_template_is_whole() {
    let project = Scratch::new(&[PAGE, ("templates/page.html", "{{ nonesuch }}")]);
    project.run(&["build", "--keep-going"]).exits(2);
    assert!(
        project
            .read("site/guide/index.html")
            .contains("<h2 id=\"menu\">")
    );
}

const MANUAL: [&str; 2] = [
    include_str!("../../docs/templates.md"),
    include_str!("../../docs/pages.md"),
];

#[test]
fn the_examples_in_the_manual_build() {
    let project = Scratch::of_examples(&MANUAL);
    project.run(&["build"]).exits(0);
    let home = project.read("site/index.html");
    assert!(
        home.contains("./assets/ours.css")
            && home.contains("Read on: <a href=\"./guide/\">A guide to drag</a>")
    );
    assert_eq!(
        project
            .read("site/guide/index.html")
            .matches("<math")
            .count(),
        3
    );
}

#[test]
fn every_variable_in_the_manual_exists() {
    let project = Scratch::new(&[
        ("laws/rest.trait", "namespace a;"),
        (
            "laws/rest.live.md",
            "```program\nnamespace b;\nstruct { integer n; } s;\nvoid main() { s.n = s.n + 1; }\n```\n",
        ),
    ]);
    let sections = [
        ("Every page", "home", ""),
        ("The catalogue", "home", ""),
        ("A law's page", "law", "rest/"),
        ("A live page", "live", "rest/live/"),
    ];
    for (heading, template, folder) in sections {
        let section = MANUAL[0]
            .split("\n### ")
            .find(|section| section.starts_with(heading))
            .unwrap();
        let cells = section
            .lines()
            .filter_map(|row| row.strip_prefix("| `")?.split("` |").next());
        let names: Vec<&str> = cells.flat_map(|cell| cell.split("`, `")).collect();
        let uses: String = names
            .iter()
            .map(|name| format!("{{{{ {name} is defined }}}} "))
            .collect();
        project.write(&format!("templates/{template}.html"), uses);
        project.run(&["build"]).exits(0);
        assert_eq!(
            project.read(&format!("site/{folder}index.html")),
            "true ".repeat(names.len()),
            "{names:?}"
        );
        assert!(names.len() >= 2);
    }
}
