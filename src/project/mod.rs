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
mod laws_folder;
mod load;
pub mod markdown;
mod measurements;
mod model;
mod mounts;
mod pairing;
pub mod paths;
mod shader_settings;
mod walk;

pub use config::FILE_NAME as CONFIG_FILE;
pub use front_matter::FrontMatter;
pub use load::{Loaded, configure, find_root, load};
pub use model::*;
pub use mounts::mount_folders;
pub use pairing::{Name, Role};
pub use shader_settings::{Exclusions, Mount, fault_of_mount_name};
pub use walk::is_skipped;

/// The cache's folder, in the project's root.
pub const CACHE_FOLDER: &str = ".docsite";
