//! Answers requests. An address is only ever looked up among the site's files, never on the disk.

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use tiny_http::{Method, Request, Server};
use unicode_normalization::UnicodeNormalization;

use super::inject;
use super::state::{Shown, State};
use crate::site::Body;

/// How often a silent stream of events is written to, which is how a closed tab is noticed.
const HEARTBEAT: Duration = Duration::from_secs(15);

pub fn start(listener: TcpListener, state: Arc<State>) -> io::Result<()> {
    let server = Server::from_listener(listener, None).map_err(io::Error::other)?;
    let accept = move || {
        for request in server.incoming_requests() {
            let state = Arc::clone(&state);
            // A browser that has gone away is no one's concern.
            let _ = thread::Builder::new().spawn(move || answer(request, &state));
        }
    };
    thread::Builder::new().spawn(accept).map(drop)
}

fn answer(request: Request, state: &State) -> io::Result<()> {
    let host = request
        .headers()
        .iter()
        .find(|header| header.field.equiv("Host"));
    let ours = host.is_some_and(|host| is_loopback_name(host.value.as_str()));
    let (method, address) = (request.method().clone(), request.url().to_owned());
    let mut reply = Reply {
        out: request.into_writer(),
        head_only: method == Method::Head,
    };
    if !ours {
        // Otherwise a web page could read the site by pointing a name of its own at this machine.
        return reply.text(
            "403 Forbidden",
            "",
            "docsite serves only localhost and 127.0.0.1\n",
        );
    }
    if !matches!(method, Method::Get | Method::Head) {
        return reply.text("405 Method Not Allowed", "Allow: GET, HEAD\r\n", "");
    }
    let (encoded, query) = address.split_at(address.find('?').unwrap_or(address.len()));
    let decoded: String = percent_encoding::percent_decode_str(encoded)
        .decode_utf8_lossy()
        .nfc()
        .collect();
    match decoded.strip_prefix('/').unwrap_or(&decoded) {
        inject::EVENTS_PATH => reply.events(state),
        inject::SCRIPT_PATH => {
            reply.bytes("200 OK", "", inject::SCRIPT_PATH, inject::SCRIPT.as_bytes())
        }
        path => {
            let shown = std::iter::repeat_with(|| state.after("", HEARTBEAT))
                .flatten()
                .next()
                .unwrap_or_default();
            let index = if path.is_empty() || path.ends_with('/') {
                "index.html"
            } else {
                ""
            };
            if shown.files.contains_key(&format!("{path}/index.html")) {
                return reply.text("302 Found", &format!("Location: {encoded}/{query}\r\n"), "");
            }
            reply.file(&shown, &format!("{path}{index}"))
        }
    }
}

/// Any port will do, since a tunnel or a container may forward another to ours.
fn is_loopback_name(host: &str) -> bool {
    let name = host
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(host, |(name, _)| name);
    ["localhost", "127.0.0.1", "[::1]"]
        .iter()
        .any(|ours| name.eq_ignore_ascii_case(ours))
}

/// Opens a file that the site copies, unless it has been replaced by a link since the build looked at it.
fn open_copied(path: &Path) -> Option<(File, u64)> {
    let found = path.metadata().ok().filter(|found| found.is_file())?;
    (path.canonicalize().ok()? == path).then(|| Some((File::open(path).ok()?, found.len())))?
}

/// Responses are written here, not by tiny_http, so that they can close their connection: it gives each one a thread,
/// and after a burst of new connections some wait for another to close.
struct Reply {
    out: Box<dyn Write + Send>,
    head_only: bool,
}

impl Reply {
    fn head(&mut self, status: &str, headers: &str) -> io::Result<()> {
        write!(
            self.out,
            "HTTP/1.1 {status}\r\n{headers}Cache-Control: no-store\r\nConnection: close\r\n\r\n"
        )
    }

    /// `name` gives the content's type.
    fn send(
        &mut self,
        status: &str,
        headers: &str,
        name: &str,
        length: u64,
        body: impl Read,
    ) -> io::Result<()> {
        let kind = mime_guess::from_path(name).first_or_octet_stream();
        let charset = if kind.type_() == mime_guess::mime::TEXT {
            "; charset=utf-8"
        } else {
            ""
        };
        self.head(
            status,
            &format!("{headers}Content-Type: {kind}{charset}\r\nContent-Length: {length}\r\n"),
        )?;
        if !self.head_only {
            io::copy(&mut body.take(length), &mut self.out)?;
        }
        self.out.flush()
    }

    fn bytes(&mut self, status: &str, headers: &str, name: &str, body: &[u8]) -> io::Result<()> {
        self.send(status, headers, name, body.len() as u64, body)
    }

    fn text(&mut self, status: &str, headers: &str, text: &str) -> io::Result<()> {
        self.bytes(status, headers, "message.txt", text.as_bytes())
    }

    fn page(&mut self, status: &str, page: &[u8], shown: &Shown) -> io::Result<()> {
        self.bytes(status, "", "page.html", &inject::into_page(page, shown))
    }

    fn file(&mut self, shown: &Shown, name: &str) -> io::Result<()> {
        match shown.files.get(name) {
            Some(Body::Bytes(page)) if name.ends_with(".html") => self.page("200 OK", page, shown),
            Some(Body::Bytes(bytes)) => self.bytes("200 OK", "", name, bytes),
            Some(Body::File(path)) if let Some((file, length)) = open_copied(path) => {
                self.send("200 OK", "", name, length, file)
            }
            _ if shown.files.is_empty() => {
                self.page("200 OK", inject::BLANK_PAGE.as_bytes(), shown)
            }
            _ => match shown.files.get("404.html") {
                Some(Body::Bytes(page)) => self.page("404 Not Found", page, shown),
                _ => self.page("404 Not Found", inject::BLANK_PAGE.as_bytes(), shown),
            },
        }
    }

    /// Sends the version that is shown, and then each new one, until the browser leaves.
    fn events(&mut self, state: &State) -> io::Result<()> {
        self.head("200 OK", "Content-Type: text/event-stream\r\n")?;
        let mut known = String::new();
        while self.out.flush().is_ok() && !self.head_only {
            match state.after(&known, HEARTBEAT) {
                Some(shown) => {
                    known.clone_from(&shown.version);
                    write!(self.out, "retry: 500\ndata: {known}\n\n")?;
                }
                None => self.out.write_all(b":\n\n")?,
            }
        }
        Ok(())
    }
}
