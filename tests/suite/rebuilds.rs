//! A build that keeps what earlier ones made gives the site and the report of a build from nothing.

use std::collections::BTreeMap;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::Value;

use crate::common::{Scratch, WEIGHT};

/// A file, with `#0` and `#1` for two parts that can each be one of several texts. It may also be missing.
struct Source {
    path: &'static str,
    text: &'static str,
    parts: [&'static [&'static str]; 2],
}

/// Each part but the comments shows on some other page than its own.
const SOURCES: [Source; 13] = [
    Source {
        path: "docsite.json",
        text: r##"{ "title": "#0", "shaders": { "fx": "engine" }#1 }"##,
        parts: [
            &["Laws", "Rules"],
            &[
                "",
                r#", "bibliography": "works.bib""#,
                r#", "base_url": "https://a.invalid/""#,
                r#", "repository": "https://a.invalid/b/c""#,
                r#", "macros": { "\\k": "q" }"#,
            ],
        ],
    },
    Source {
        path: "works.bib",
        text: "@book{hooke, title = {#0}, author = {Hooke, Robert}, year = {#1}}",
        parts: [&["Of Spring", "De Potentia Restitutiva"], &["1678", "1679"]],
    },
    Source {
        path: "laws/_gain.trait",
        text: "namespace help;\n// #0\nfloat gain(float x) { return #1 * x; }\n",
        parts: [&["Doubles.", "Scales."], &["2.0", "(1.0 + 1.0)", "2.01"]],
    },
    Source {
        path: "laws/force/spring.trait",
        text: "// #0\n// Source: @hooke\nnamespace demo;\nfloat spring(float x) { return -help.gain(x)#1; }\n",
        parts: [
            &["Pulls back.", "Restores."],
            &["", " * 1.0", " * 1.001", " * 3.0"],
        ],
    },
    Source {
        path: "laws/force/spring.md",
        text: "# #0\n\n$$F = -k x$$ {#eq-spring}\n\n## Curve: #1\n\n```proof\nlet x = uniform(1, 2, 4);\nprint(spring(x));\n\
               expect spring(x) == -2 * x within 1%;\nplot(points(x, spring(x)));\n```\n",
        parts: [
            &["Spring", "Coil", "Coil\n\n$$a$$ {#eq-first}"],
            &["it is linear", "a line"],
        ],
    },
    Source {
        path: "laws/force/pair.trait",
        text: "namespace demo;\nfloat pair(float x) { return #0; }#1\n",
        parts: [
            &[
                "2 * spring(x)",
                "-4.0 * x",
                "2 * spring(x)",
                "2 * sprung(x)",
            ],
            &["", "\nfloat spare(float x) { return x; }"],
        ],
    },
    Source {
        path: "laws/force/pair.md",
        text: "---\norder: #0\n---\nAs @eq-spring says. {proof}`pair(1)`\n\n## Limit: measured\n\n\
               ```proof\nlet data = csv(\"pull.csv\");\nexpect pair(data.x) == data.f within #1%;\n```\n",
        parts: [&["1", "first", "-1"], &["1", "2"]],
    },
    Source {
        path: "laws/force/pull.csv",
        text: "x,f\n1,#0\n#1",
        parts: [&["-4", "-4.01"], &["", "2,-8\n"]],
    },
    Source {
        path: "laws/about.md",
        text: "# #0\n\nSee [the pair](force/pair.md#1), ![a dot](dot.svg) and @hooke.\n",
        parts: [&["About", "Why"], &["", "#limit-measured", "#fn.pair"]],
    },
    Source {
        path: "laws/dot.svg",
        text: "<svg width='#0' height='#1'/>",
        parts: [&["1", "2"], &["1", "10"]],
    },
    Source {
        path: "engine/fog.wgsl",
        text: "/// #0\nfn fog(x: f32) -> f32 { return #1; }\n",
        parts: [
            &["Thick.", "See [why](../about.md)."],
            &["x", "x * 2.0", "y"],
        ],
    },
    Source {
        path: "templates/parts/head.html",
        text: "<meta name=\"#0\" content=\"{{ #1 }}\">",
        parts: [&["a", "b"], &["page.url", "navigation.entries | length"]],
    },
    Source {
        path: "templates/assets/icon.svg",
        text: "<svg id='#0#1'/>",
        parts: [&["a", "b"], &["", "c"]],
    },
];

/// Those of [`SOURCES`] without which the build can still pass.
const OPTIONAL: [&str; 3] = [
    "engine/fog.wgsl",
    "templates/parts/head.html",
    "templates/assets/icon.svg",
];

/// Makes seeded changes to a project, one at a time.
pub struct Editor {
    random: ChaCha8Rng,
    chosen: [[usize; 2]; SOURCES.len()],
    /// The last change, which is undone if the build fails by it.
    last: Option<(usize, [usize; 2])>,
}

impl Editor {
    pub fn start(seed: u64) -> (Self, Scratch) {
        let editor = Self {
            random: ChaCha8Rng::seed_from_u64(seed),
            chosen: Default::default(),
            last: None,
        };
        let project = Scratch::new(&[("engine/.keep", "")]);
        (0..SOURCES.len()).for_each(|source| editor.save(&project, source));
        (editor, project)
    }

    fn below(&mut self, count: usize) -> usize {
        self.random.next_u32() as usize % count
    }

    /// The file keeps its date, so that nothing but its content tells of the change.
    fn save(&self, project: &Scratch, source: usize) {
        let Source { path, text, parts } = SOURCES[source];
        let [first, second] = self.chosen[source];
        let text = text
            .replace("#0", parts[0][first])
            .replace("#1", parts[1][second]);
        write_in_secret(project, path, text.as_bytes());
    }

    /// Gives the path of the source that it changed.
    pub fn edit(&mut self, project: &Scratch) -> &'static str {
        let source = self.below(SOURCES.len());
        let Source { path, parts, .. } = SOURCES[source];
        self.last = Some((source, self.chosen[source]));
        if OPTIONAL.contains(&path) && project.exists(path) && self.below(3) == 0 {
            project.remove(path);
            return path;
        }
        let part = self.below(2);
        let count = parts[part].len();
        self.chosen[source][part] = (self.chosen[source][part] + 1 + self.below(count - 1)) % count;
        self.save(project, source);
        path
    }

    pub fn undo(&mut self, project: &Scratch) {
        if let Some((source, chosen)) = self.last.take() {
            self.chosen[source] = chosen;
            self.save(project, source);
        }
    }

    fn spoil_output(&mut self, project: &Scratch) -> String {
        let mut files = Vec::from_iter(project.files("site"));
        files.retain(|(path, _)| !path.starts_with('.'));
        let (path, mut bytes) = files.swap_remove(self.below(files.len()));
        let path = format!("site/{path}");
        if self.below(2) == 0 {
            project.remove(&path);
        } else {
            let byte = self.below(bytes.len());
            bytes[byte] ^= 1;
            write_in_secret(project, &path, &bytes);
        }
        path
    }
}

fn write_in_secret(project: &Scratch, path: &str, bytes: &[u8]) {
    project.write(path, bytes);
    let file = std::fs::File::options()
        .write(true)
        .open(project.path(path));
    file.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
}

/// The same sources, in a folder with no cache and no site.
pub fn copy_of(project: &Scratch) -> Scratch {
    let copy = Scratch::empty();
    for (path, bytes) in project.files("") {
        if !path.starts_with("site/") && !path.starts_with(".docsite/") {
            copy.write(&path, bytes);
        }
    }
    copy
}

/// The status, the report but for what was cached, and the site.
fn build(project: &Scratch, flags: &[&str]) -> (i32, Value, BTreeMap<String, Vec<u8>>) {
    let run = project.interpret(&[&["build", "--keep-going", "--format", "json"], flags].concat());
    let mut report = run.json();
    for proof in report["proofs"].as_array_mut().unwrap() {
        proof["cached"].take();
    }
    (run.status, report, project.files("site"))
}

#[test]
fn after_any_changes_a_build_is_as_one_from_nothing() {
    let (mut editor, project) = Editor::start(1);
    let mut flags: &[&str] = &[];
    let mut statuses = [0; 3];
    let mut history = Vec::new();
    build(&project, flags);
    for _ in 0..100 {
        history.push(match editor.below(10) {
            0 => "nothing".into(),
            1 => editor.spoil_output(&project),
            2 => {
                flags = [&[][..], &[], &["--seed", "1"], &["--deny-warnings"]][editor.below(4)];
                format!("{flags:?}")
            }
            _ => editor.edit(&project).into(),
        });
        let (status, report, site) = build(&project, flags);
        let (wanted_status, wanted_report, wanted_site) = build(&copy_of(&project), flags);
        assert_eq!(
            (status, report),
            (wanted_status, wanted_report),
            "after {history:?}"
        );
        assert!(site.keys().eq(wanted_site.keys()), "after {history:?}");
        for (path, bytes) in site {
            assert!(
                bytes == wanted_site[&path],
                "{path} is stale after {history:?}"
            );
        }
        statuses[status as usize] += 1;
        if status != 0 {
            editor.undo(&project);
            flags = &[];
        }
    }
    assert!(statuses[0] > 50 && !statuses.contains(&0), "{statuses:?}");
}

#[test]
fn a_repeated_build_tells_all_that_the_first_did() {
    let project = Scratch::new(&WEIGHT);
    project.write(
        "laws/idle.trait",
        "namespace demo; float idle(float x) { return x; }",
    );
    project.interpret(&["build"]).exits(0);
    // Only the record of the whole build is left to say that a proof is cached.
    project.remove(".docsite/proofs");
    let again = project.interpret(&["build"]).exits(0);
    again
        .says("this law is unproved")
        .says("2 proofs passed, 2 cached")
        .says("`site` is up to date");
    let as_json = project.interpret(&["build", "--format", "json"]).exits(0);
    assert_eq!(as_json.printed("force").len(), 2);
    project.interpret(&["build", "--deny-warnings"]).exits(2);
    project
        .interpret(&["build", "--no-cache"])
        .exits(0)
        .never_says("cached");
}

#[cfg(target_os = "linux")]
#[test]
fn another_adapter_proves_and_renders_again() {
    let project = Scratch::new(&WEIGHT);
    let auto = ("DOCSITE_ADAPTER", "auto");
    let no_gpu = [
        auto,
        ("VK_ICD_FILENAMES", "none"),
        ("VK_DRIVER_FILES", "none"),
    ];
    for (environment, is_interpreted) in [(&no_gpu[..], true), (&[auto], false), (&no_gpu, true)] {
        project.run_with(&["build"], environment).exits(0);
        let page = project.read("site/weight/index.html");
        assert_eq!(page.contains("Not run on a GPU"), is_interpreted);
    }
}

#[test]
fn the_file_beside_a_long_law_follows_what_its_page_leaves_out() {
    let comments = "// A long table.\n".repeat(5000);
    let law = format!("namespace demo;\n{comments}float one() {{ return 1; }}\n");
    let project = Scratch::new(&[("laws/long.trait", &law)]);
    build(&project, &[]);
    project.write("laws/long.trait", law + "\n");
    let (_, _, site) = build(&project, &[]);
    assert!(site.keys().any(|path| path.ends_with(".trait.txt")));
    assert!(site == build(&copy_of(&project), &[]).2);
}
