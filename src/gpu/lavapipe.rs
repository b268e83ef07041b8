//! Lavapipe twice in one process: without its optimiser for brief work, and with it for the rest.
//!
//! The optimiser is two fifths of the time that a shader takes to compile, and makes it run two or three times as
//! fast. Most proofs run for far less time than they compile. But the driver reads its one switch from the environment
//! when it is loaded, so long work goes to a second copy of its library, loaded when such work first comes.

use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

const SWITCH: &str = "GALLIVM_PERF";
/// Where the Vulkan loader finds drivers. The second name is the older.
const DRIVER_LISTS: [&str; 2] = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"];
const LIBRARY: &str = "libvulkan_lvp.so";

/// The loader's list of drivers to leave out, and those of Mesa that reach their hardware only through `/dev/dri`.
const LEFT_OUT: &str = "VK_LOADER_DRIVERS_DISABLE";
const DRM_DRIVERS: &str = "intel_*,radeon_*,nouveau_*,asahi_*";

static SKIPS_OPTIMISER: AtomicBool = AtomicBool::new(false);

/// Finds the adapters with the optimiser off, unless the user has set the switch.
/// It must be called once, before anything else loads a driver.
pub fn without_optimiser<T>(find: impl FnOnce() -> T) -> T {
    if !cfg!(all(target_os = "linux", target_env = "gnu")) || std::env::var_os(SWITCH).is_some() {
        return find();
    }
    // Loading them to find nothing is a fourteenth of a short build.
    if std::env::var_os(LEFT_OUT).is_none() && !Path::new("/dev/dri").exists() {
        set_variable(LEFT_OUT, DRM_DRIVERS);
    }
    set_variable(SWITCH, "nopt");
    let found = find();
    set_variable(SWITCH, "");
    // They are added now, while no driver has work, so that later they need only be overwritten.
    DRIVER_LISTS.iter().for_each(|name| set_variable(name, ""));
    SKIPS_OPTIMISER.store(true, Ordering::SeqCst);
    found
}

pub fn skips_optimiser() -> bool {
    SKIPS_OPTIMISER.load(Ordering::SeqCst)
}

/// Finds the adapters of a second copy of the driver, which has its optimiser.
pub fn with_optimiser<T>(find: impl FnOnce() -> T) -> io::Result<T> {
    let mappings = std::fs::read_to_string("/proc/self/maps")?;
    let loaded = mappings
        .lines()
        .filter(|line| line.ends_with(LIBRARY))
        .find_map(|line| line.get(line.find('/')?..))
        .ok_or(io::ErrorKind::NotFound)?;
    // The system loads one file only once, under whatever name.
    let mut folder = tempfile::Builder::new();
    // Nobody else may swap what is about to be loaded.
    #[cfg(unix)]
    folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = folder.tempdir()?;
    let copy = folder.path().join(LIBRARY);
    std::fs::copy(loaded, &copy)?;
    let manifest = folder.path().join("driver.json");
    let description = serde_json::json!({
        "file_format_version": "1.0.0",
        "ICD": { "library_path": copy.to_string_lossy(), "api_version": "1.1.0" },
    });
    std::fs::write(&manifest, description.to_string())?;
    DRIVER_LISTS
        .iter()
        .for_each(|name| set_variable(name, &manifest));
    Ok(find())
}

#[allow(unsafe_code)]
fn set_variable(name: &str, value: impl AsRef<OsStr>) {
    // SAFETY: Rust's own readers of the environment take a lock, so only a driver could be reading it. No driver has
    // work while a variable is added, and glibc overwrites one by a single store, and never frees the old text.
    unsafe { std::env::set_var(name, value) };
}
