//! Times the preview: from saving one law until its new page is served.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::{Cost, PAGE, Project, compare, peak_memory};

const SAVES: usize = 9;
const EDITED: usize = 7;
/// Only a bound on a hang.
const PATIENCE: Duration = Duration::from_secs(600);

struct Server {
    child: Child,
    address: String,
}

impl Server {
    fn start(project: &Project) -> Self {
        let mut child = Command::new(env!("CARGO_BIN_EXE_docsite"))
            .args(["serve", "--port", "0"])
            .current_dir(project.0.path())
            .env("MESA_SHADER_CACHE_DISABLE", "true")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut greeting = String::new();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        stdout.read_line(&mut greeting).unwrap();
        let address = greeting.split('/').nth(2).unwrap().to_owned();
        Self { child, address }
    }

    fn request(&self, path: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let request =
            format!("GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    fn edited_page(&self) -> String {
        let mut page = String::new();
        let mut response = self.request(&format!("/shelf0/rod{EDITED}/"));
        response.read_to_string(&mut page).unwrap();
        page
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The median of several saves. As a browser does, it asks for the page whenever the server tells of a finished build.
fn saving(laws: usize) -> Cost {
    let project = Project::of_laws(laws, PAGE, &[]);
    let server = Server::start(&project);
    server.edited_page();
    let news = BufReader::new(server.request("/.docsite/events")).lines();
    let mut builds = news.filter(|line| line.as_ref().unwrap().contains("\"building\":false"));
    let save = |number: usize| {
        std::thread::sleep(Duration::from_millis(300));
        let stretch = 1.25 + number as f64 / 1024.0;
        let began = Instant::now();
        project.write_law(EDITED, stretch, PAGE, &[]);
        let mut pages = builds.by_ref().map(|_| server.edited_page());
        let page = pages.find(|page| page.contains(&format!("{stretch:?}")));
        let seconds = began.elapsed().as_secs_f64();
        assert!(
            !page.unwrap().contains("docsite-errors"),
            "the build failed"
        );
        seconds
    };
    let mut times: Vec<f64> = (1..=SAVES).map(save).collect();
    times.sort_by(f64::total_cmp);
    Cost {
        seconds: times[SAVES / 2],
        mebibytes: peak_memory(server.child.id()).unwrap_or(0.0),
    }
}

pub fn run() {
    compare(
        "a save under `serve`, among 1,000 laws against 20",
        saving(1000),
        saving(20),
    );
}
