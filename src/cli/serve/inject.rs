//! What the server adds to each page: the script that reloads it, and the errors of the latest build.

use super::state::{Age, Shown};
use crate::html::Text;

/// No file of a site has a name that starts with a dot, so these addresses are free.
pub const SCRIPT_PATH: &str = "/.docsite/reload.js";
pub const EVENTS_PATH: &str = "/.docsite/events";
pub const SCRIPT: &str = include_str!("reload.js");

/// Stands in for a page when no build has given any.
pub const BLANK_PAGE: &[u8] = b"<!doctype html><html lang=\"en\"><meta charset=\"utf-8\"><title>docsite</title><body></body></html>";

pub fn into_page(page: &[u8], shown: &Shown) -> Vec<u8> {
    let mut added = include_str!("signs.html").replace("@VERSION@", &shown.version);
    if !shown.problems.is_empty() {
        let (age, mark) = match shown.age {
            Age::Old => ("old", "This page is old: the build failed."),
            Age::Latest => ("latest", "The build failed."),
        };
        added += &include_str!("overlay.html")
            .replace("@AGE@", age)
            .replace("@MARK@", mark)
            .replace("@PROBLEMS@", &Text(shown.problems.trim_end()).to_string());
    }
    let end_tag = b"</body>";
    let end = page
        .windows(end_tag.len())
        .rposition(|tag| tag.eq_ignore_ascii_case(end_tag))
        .unwrap_or(page.len());
    [&page[..end], added.as_bytes(), &page[end..]].concat()
}
