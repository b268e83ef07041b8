//! Names this build of docsite, so that it never trusts the cached proofs and pages of another.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

fn main() -> std::io::Result<()> {
    // Listing the templates also makes cargo embed them again when one is added or changed.
    for watched in ["src", "templates", "Cargo.toml"] {
        println!("cargo::rerun-if-changed={watched}");
    }
    let mut hasher = DefaultHasher::new();
    for path in ["src", "templates", "Cargo.toml", "Cargo.lock"]
        .map(Path::new)
        .into_iter()
        .filter(|path| path.exists())
    {
        hash_tree(path, &mut hasher)?;
    }
    std::env::var("TARGET").ok().hash(&mut hasher);
    println!("cargo::rustc-env=DOCSITE_BUILD={:016x}", hasher.finish());
    Ok(())
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> std::io::Result<()> {
    if path.is_file() {
        std::fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut children = std::fs::read_dir(path)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    children.sort();
    children
        .iter()
        .try_for_each(|child| hash_tree(child, hasher))
}
