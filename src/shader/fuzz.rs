//! What the fuzzer and the tests share: any texts at all, linked as far as they go.

use std::sync::Arc;

use super::{Call, Define, Defines, File, Role, Shaders};
use crate::diagnostic::{Diagnostic, Sources};

/// Each file's first folder is its mount.
pub fn mounted(files: &[(&str, &str)]) -> (Shaders, Sources) {
    let mut sources = Sources::default();
    let file = |(path, text): &(&str, &str)| {
        let id = sources.add(*path, *text);
        let is_module = [".wgsl", ".wesl", ".glsl"]
            .iter()
            .any(|ending| path.ends_with(ending));
        File {
            id,
            path: (*path).into(),
            source: sources.shared(id),
            mount: path.split_once('/').map(|(mount, _)| mount.into()),
            role: if is_module {
                Role::Module
            } else {
                Role::Hidden
            },
        }
    };
    (Shaders::new(files.iter().map(file).collect()), sources)
}

/// `text` holds up to three modules, `m/a`, `m/b` and `m/c`, between lines of `---`. Panics at whatever must never happen.
pub fn exercise(text: &str, ending: &str) {
    let paths = ["a", "b", "c"].map(|stem| format!("m/{stem}.{ending}"));
    let files: Vec<(&str, &str)> = paths
        .iter()
        .map(String::as_str)
        .zip(text.split("\n---\n"))
        .collect();
    let (shaders, sources) = mounted(&files);
    let defines = [("ON", Define::Flag(true)), ("COUNT", Define::Integer(3))];
    let defines: Defines = defines
        .into_iter()
        .map(|(name, value)| (name.into(), value))
        .collect();
    let assert_placed = |error: &Diagnostic| {
        let own = error.span.expect("an error has a place");
        for span in error.related.iter().map(|(span, _)| *span).chain([own]) {
            let place = sources.get(span.file).text.get(span.range());
            assert!(place.is_some(), "{span:?} is no place in the text");
        }
    };
    for file in shaders.files() {
        let outline = shaders.outline(file.id, &defines);
        outline.problems.iter().for_each(assert_placed);
        for item in outline.items {
            shaders.written(&item.declaration, &defines);
            let linked = shaders.link(&item.declaration, &defines).linked;
            if let Err(error) = &linked {
                assert_placed(error);
            }
            if let Some(Ok(_)) = item.call {
                let linked = linked.expect("what is listed as callable links");
                if let Ok(specialised) = linked.with_overrides(&[]) {
                    _ = Call::new(Arc::new(specialised), Vec::new());
                }
            }
        }
    }
}
