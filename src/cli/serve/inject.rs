//! What the server adds to each page: the script that reloads it, and the errors of the latest build.

use super::state::Shown;

/// No file of a site has a name that starts with a dot, so these addresses are free.
pub const SCRIPT_PATH: &str = ".docsite/reload.js";
pub const EVENTS_PATH: &str = ".docsite/events";
pub const SCRIPT: &str = include_str!("reload.js");

/// Stands in for a page when no build has given any.
pub const BLANK_PAGE: &str = "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\"><title>docsite</title><body></body></html>";

pub fn into_page(page: &[u8], shown: &Shown) -> Vec<u8> {
    let version = &shown.version;
    let mut added =
        format!("<script defer src=\"/{SCRIPT_PATH}\" data-version=\"{version}\"></script>");
    if !shown.problems.is_empty() {
        let problems = shown
            .problems
            .trim_end()
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;");
        added += &include_str!("overlay.html").replace("@PROBLEMS@", &problems);
    }
    let end_tag = b"</body>";
    let end = page
        .windows(end_tag.len())
        .rposition(|tag| tag.eq_ignore_ascii_case(end_tag))
        .unwrap_or(page.len());
    [&page[..end], added.as_bytes(), &page[end..]].concat()
}
