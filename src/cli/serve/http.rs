//! Answers requests. An address is only ever looked up among the site's files, never on the disk.

use std::convert::Infallible;
use std::fs::File;
use std::io::{self, Read};
use std::net::TcpListener;
use std::path::Path;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_LENGTH, CONTENT_TYPE, HOST, LOCATION};
use axum::http::{HeaderValue, StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Router, body};
use futures_util::stream;
use unicode_normalization::UnicodeNormalization;

use super::inject;
use super::state::{Shown, Viewer};
use crate::site::Body;

const CHUNK_BYTES: u64 = 256 << 10;

/// Serves on a thread of its own, for as long as the process lives.
pub fn start(listener: TcpListener, viewer: Viewer) -> io::Result<()> {
    let routes = Router::new()
        .route(inject::EVENTS_PATH, get(events))
        .route(
            inject::SCRIPT_PATH,
            get(async || typed(inject::SCRIPT_PATH, inject::SCRIPT)),
        )
        .fallback(get(site))
        .layer(middleware::from_fn(guard))
        .with_state(viewer);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    listener.set_nonblocking(true)?;
    let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
    let serve = move || runtime.block_on(async { axum::serve(listener, routes).await });
    std::thread::Builder::new().spawn(serve).map(drop)
}

/// Without the check of the host, a web page could read the site by pointing a name of its own at this machine.
async fn guard(request: Request, next: Next) -> Response {
    let host = request
        .headers()
        .get(HOST)
        .and_then(|host| host.to_str().ok());
    if !host.is_some_and(is_loopback_name) {
        let refusal = "docsite serves only localhost and 127.0.0.1\n";
        return (StatusCode::FORBIDDEN, refusal).into_response();
    }
    let mut response = next.run(request).await;
    response
        .headers_mut()
        .insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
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

/// Sends how the preview stands, and then each change, until the browser leaves.
async fn events(State(mut viewer): State<Viewer>) -> impl IntoResponse {
    viewer.mark_changed();
    let next = async |mut viewer: Viewer| {
        viewer.changed().await.ok()?;
        let news = viewer.borrow_and_update().news();
        let event = Event::default()
            .retry(Duration::from_millis(500))
            .data(news);
        Some((Ok::<_, Infallible>(event), viewer))
    };
    Sse::new(stream::unfold(viewer, next)).keep_alive(KeepAlive::new())
}

async fn site(State(mut viewer): State<Viewer>, address: Uri) -> Response {
    let first_built = viewer.wait_for(|preview| preview.shown.is_some()).await;
    let Some(shown) = first_built.ok().and_then(|preview| preview.shown.clone()) else {
        return StatusCode::SERVICE_UNAVAILABLE.into_response();
    };
    let decoded = percent_encoding::percent_decode_str(address.path()).decode_utf8_lossy();
    let mut name: String = decoded
        .strip_prefix('/')
        .unwrap_or(&decoded)
        .nfc()
        .collect();
    if shown.files.contains_key(&format!("{name}/index.html")) {
        let query = address
            .query()
            .map_or_else(String::new, |query| format!("?{query}"));
        let folder = format!("{}/{query}", address.path());
        return (StatusCode::FOUND, [(LOCATION, folder)]).into_response();
    }
    if name.is_empty() || name.ends_with('/') {
        name.push_str("index.html");
    }
    file(&shown, &name)
}

fn file(shown: &Shown, name: &str) -> Response {
    let page = |status: StatusCode, html: &[u8]| {
        (status, Html(inject::into_page(html, shown))).into_response()
    };
    match shown.files.get(name) {
        Some(Body::Bytes { bytes: html, .. }) if name.ends_with(".html") => {
            page(StatusCode::OK, html)
        }
        Some(Body::Bytes { bytes, .. }) => typed(name, bytes.to_vec()),
        Some(Body::File(path)) if let Some((file, length)) = open_copied(path) => (
            [(CONTENT_LENGTH, length)],
            typed(name, streamed(file.take(length))),
        )
            .into_response(),
        _ if shown.files.is_empty() => page(StatusCode::OK, inject::BLANK_PAGE),
        _ => match shown.files.get("404.html") {
            Some(Body::Bytes { bytes: html, .. }) => page(StatusCode::NOT_FOUND, html),
            _ => page(StatusCode::NOT_FOUND, inject::BLANK_PAGE),
        },
    }
}

/// `name` gives the content's type.
fn typed(name: &str, content: impl Into<body::Body>) -> Response {
    let kind = mime_guess::from_path(name).first_or_octet_stream();
    let is_text = kind.type_() == mime_guess::mime::TEXT;
    let charset = if is_text { "; charset=utf-8" } else { "" };
    ([(CONTENT_TYPE, format!("{kind}{charset}"))], content.into()).into_response()
}

/// Opens a file that the site copies, unless it has been replaced by a link since the build looked at it.
fn open_copied(path: &Path) -> Option<(File, u64)> {
    let found = path.metadata().ok().filter(|found| found.is_file())?;
    if path.canonicalize().ok()? != path {
        return None;
    }
    Some((File::open(path).ok()?, found.len()))
}

/// A copied file may be a video, too large to hold.
fn streamed(mut file: impl Read + Send + 'static) -> body::Body {
    let chunks = std::iter::from_fn(move || {
        let mut chunk = Vec::new();
        match file.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk) {
            Ok(0) => None,
            read => Some(read.map(|_| chunk)),
        }
    });
    body::Body::from_stream(stream::iter(chunks))
}
