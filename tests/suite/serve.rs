//! `docsite serve`, over plain HTTP. What a browser makes of it is tested in `tests/browser`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::common::{Scratch, WEIGHT};
use crate::rebuilds::{Editor, copy_of};

/// Only a bound on a hang.
const PATIENCE: Duration = Duration::from_secs(60);

struct Server {
    child: Child,
    address: String,
}

impl Server {
    fn start(project: &Scratch) -> Self {
        let mut command = project.command(&["serve", "--port", "0", "--adapter", "interpreter"]);
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        // The pipe is then closed, which the server must survive as well.
        let line = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        let address = line.split('/').nth(2).unwrap().to_owned();
        assert!(address.starts_with("127.0.0.1:"), "{line}");
        Self { child, address }
    }

    fn request(&self, method: &str, path: &str, host: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        write!(
            stream,
            "{method} {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n"
        )
        .unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    fn get(&self, path: &str) -> String {
        self.request("GET", path, &self.address)
    }

    /// The page, once it holds `text` and shows errors or not.
    #[track_caller]
    fn await_page(&self, path: &str, text: &str, errors: bool) -> String {
        let started = Instant::now();
        loop {
            let page = self.get(path);
            if page.contains(text) && page.contains("docsite-errors") == errors {
                return page;
            }
            assert!(started.elapsed() < PATIENCE, "`{text}` never came:\n{page}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn only_the_site_is_served_and_only_to_this_machine() {
    let project = Scratch::new(&[
        ("laws/caf\u{e9} 1.md", "# Coffee"),
        ("laws/data.txt", "numbers"),
        ("private.txt", "private"),
    ]);
    let server = Server::start(&project);
    assert!(server.get("/caf%C3%A9%201/?q").contains("Coffee"));
    assert!(
        server
            .get("/caf%C3%A9%201?q")
            .contains("location: /caf%C3%A9%201/?q\r\n")
    );
    assert!(server.get("/data.txt").ends_with("\r\n\r\nnumbers"));
    assert!(
        server
            .request("HEAD", "/data.txt", "LOCALHOST")
            .ends_with("\r\n\r\n")
    );

    let absolute = format!("/{}", project.path("private.txt").display());
    for path in [
        "/../private.txt",
        "/%2e%2e/private.txt",
        "/docsite.json",
        "/laws/data.txt",
        "/%ff%00",
        &absolute,
    ] {
        assert!(server.get(path).starts_with("HTTP/1.1 404"), "{path}");
    }
    for host in [
        "other.invalid",
        "localhost.other.invalid:80",
        "127.0.0.1.other.invalid",
        "",
    ] {
        assert!(
            server
                .request("GET", "/data.txt", host)
                .starts_with("HTTP/1.1 403"),
            "{host}"
        );
    }
    assert!(
        server
            .request("PUT", "/data.txt", "localhost")
            .starts_with("HTTP/1.1 405")
    );
    assert!(!project.exists("site"));

    let port = server.address.rsplit(':').next().unwrap();
    project
        .interpret(&["serve", "--port", port])
        .exits(3)
        .says("cannot listen on port");
}

#[test]
fn errors_are_shown_over_the_last_good_build_whatever_the_edit() {
    let project = Scratch::new(&WEIGHT);
    let server = Server::start(&project);
    let mended = |text| drop(server.await_page("/weight/", text, false));
    let broken = |error| {
        assert!(
            server
                .await_page("/weight/", error, true)
                .contains("What a body weighs")
        )
    };
    mended("What a mass weighs");
    project.edit("laws/weight.md", "a mass", "a body");
    mended("What a body weighs");

    project.edit("laws/weight.md", "== 0 N", "< 0 N");
    broken("expect weight(0 kg) &lt; 0 N;");
    project.write("docsite.json", "{ nonsense");
    broken("not valid JSON");
    project.remove("docsite.json");
    broken("there is no docsite.json");
    project.remove("laws");
    project.write("docsite.json", r#"{ "laws": "deep/er" }"#);
    broken("no `deep/er` folder");
    project.write("deep/er/weight.md", "# Moved");
    mended("Moved");
    project.write("deep/er/new/page.md", "# Fresh");
    server.await_page("/new/page/", "Fresh", false);
}

#[test]
fn a_project_that_starts_broken_shows_its_errors() {
    let project = Scratch::new(&[("docsite.json", "{,}"), ("laws/index.md", "# Home")]);
    let server = Server::start(&project);
    server.await_page("/", "docsite.json:1:2", true);
    project.write("docsite.json", "{}");
    server.await_page("/", "Home", false);
}

#[cfg(unix)]
#[test]
fn a_file_behind_a_link_is_watched_too() {
    let project = Scratch::new(&[("README.md", "# Before"), ("laws/index.md", "")]);
    project.link("laws/about.md", "../README.md");
    let server = Server::start(&project);
    server.await_page("/about/", "Before", false);
    project.write("README.md", "# After");
    server.await_page("/about/", "After", false);
}

#[test]
fn a_mounted_folder_and_what_it_includes_are_watched() {
    let project = Scratch::new(&[
        ("docsite.json", r#"{ "shaders": { "fx": "../engine" } }"#),
        (
            "../engine/a.wgsl",
            "#include \"gain.inc\"\nfn first() -> f32 { return GAIN; }",
        ),
        ("../engine/gain.inc", "const GAIN = 2.0;"),
    ]);
    let server = Server::start(&project);
    server.await_page("/fx/a/", "fn.first", false);
    project.write("../engine/gain.inc", "const OTHER = 2.0;");
    server.await_page("/fx/a/", "Not all of this module compiles", false);
    project.write("../engine/new/b.glsl", "float second() { return 1.0; }");
    server.await_page("/fx/new/b/", "fn.second", false);

    let [here, away] = ["../engine", "../away"].map(|folder| project.path(folder));
    std::fs::rename(&here, &away).unwrap();
    server.await_page("/fx/a/", "there is no folder", true);
    std::fs::rename(&away, &here).unwrap();
    server.await_page("/fx/a/", "fn.first", false);
}

#[test]
fn after_any_changes_the_pages_are_those_of_a_build_from_nothing() {
    let (mut editor, project) = Editor::start(2);
    let server = Server::start(&project);
    for _ in 0..20 {
        editor.edit(&project);
        let clean = copy_of(&project);
        let status = clean.interpret(&["build", "--keep-going"]).status;
        let mut pages = clean.files("site");
        // An error leaves the last whole site standing.
        pages.retain(|path, _| path.ends_with("index.html") && status < 2);
        for (path, bytes) in pages {
            let html = String::from_utf8(bytes).unwrap();
            let (before_additions, _) = html.rsplit_once("</body>").unwrap();
            server.await_page(&format!("/{path}"), before_additions, status != 0);
        }
        if status != 0 {
            editor.undo(&project);
        }
    }
}
