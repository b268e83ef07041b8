//! Reads a project: its configuration, its files, and its pages split into prose and cells.

mod cells;
mod comment;
mod config;
pub mod data;
mod decode;
mod fence;
pub mod formulas;
mod front_matter;
mod json;
mod load;
pub mod markdown;
mod model;
mod pairing;
pub mod paths;
mod walk;

pub use config::FILE_NAME as CONFIG_FILE;
pub use front_matter::FrontMatter;
pub use load::{Loaded, configure, find_root, load};
pub use model::*;
pub use pairing::{Name, Role};
pub use walk::is_skipped;

/// The cache's folder, in the project's root.
pub const CACHE_FOLDER: &str = ".docsite";
