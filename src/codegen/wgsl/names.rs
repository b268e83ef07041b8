//! Identifiers that keep the author's names wherever WGSL allows them.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use naga::keywords::wgsl::{BUILTIN_IDENTIFIERS, RESERVED};

/// What a kernel's own frame declares, and the words that other WGSL compilers reserve.
const KERNEL: &[&str] = &[
    "control", "status", "record", "before", "state", "start", "advance", "show", "id", "main",
];

static TAKEN: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    RESERVED
        .iter()
        .chain(BUILTIN_IDENTIFIERS)
        .chain(KERNEL)
        .copied()
        .collect()
});

/// The names of one function, each with the last number that was tried after it.
pub type Scope = HashMap<String, usize>;

#[derive(Default)]
pub struct Names {
    globals: HashSet<String>,
    /// A later global must not take one of these, or the local would hide it.
    ever_local: HashSet<String>,
    scope: Scope,
}

impl Names {
    pub fn enter(&mut self) -> Scope {
        std::mem::take(&mut self.scope)
    }

    pub fn leave(&mut self, outer: Scope) {
        self.scope = outer;
    }

    pub fn global(&mut self, wanted: &str) -> String {
        let stem = identifier(wanted);
        let is_free =
            |name: &String| !self.globals.contains(name) && !self.ever_local.contains(name);
        let name = (1..)
            .map(|number| numbered(&stem, number))
            .find(is_free)
            .unwrap_or(stem);
        self.globals.insert(name.clone());
        name
    }

    pub fn local(&mut self, wanted: &str) -> String {
        let stem = identifier(if wanted.is_empty() { "t" } else { wanted });
        let mut number = self.scope.get(&stem).copied().unwrap_or_default();
        let name = loop {
            number += 1;
            let name = numbered(&stem, number);
            if !self.globals.contains(&name) && !self.scope.contains_key(&name) {
                break name;
            }
        };
        self.scope.insert(name.clone(), 1);
        self.scope.insert(stem, number);
        self.ever_local.insert(name.clone());
        name
    }
}

fn numbered(stem: &str, number: usize) -> String {
    if number == 1 {
        stem.to_owned()
    } else {
        format!("{}_{number}", stem.trim_end_matches('_'))
    }
}

pub fn identifier(wanted: &str) -> String {
    // Compilers follow different versions of Unicode, so only long-established scripts are kept.
    let is_safe = |c: char| {
        c.is_ascii_alphanumeric()
            || (c.is_alphabetic() && matches!(c, 'À'..='ɏ' | 'Α'..='ω' | 'А'..='я' | '一'..='龥'))
    };
    let name: String = wanted
        .chars()
        .map(|c| if is_safe(c) { c } else { '_' })
        .collect();
    let name = name.trim_start_matches('_');
    if name.is_empty()
        || name.starts_with(|c: char| c.is_ascii_digit())
        || name.to_ascii_lowercase().starts_with("trait")
    {
        format!("own_{name}")
    } else if TAKEN.contains(name) || is_type_alias(name) {
        format!("{name}_")
    } else {
        name.to_owned()
    }
}

/// Such as `vec3f` and `mat2x2h`.
fn is_type_alias(name: &str) -> bool {
    let stem = name.strip_suffix(['f', 'h', 'i', 'u']);
    stem.is_some_and(|stem| {
        (stem.starts_with("vec") || stem.starts_with("mat")) && TAKEN.contains(stem)
    })
}
