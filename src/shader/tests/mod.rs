//! Each rule of the dialects, from strings. `tests/shaders/` proves the values that calls give.

mod glsl;
mod hostile;
mod outline;
mod wgsl;

use std::sync::Arc;

use super::fuzz::mounted;
use super::{Define, Defines, Item, Linked, Outline, Shaders};
use crate::diagnostic::Sources;

/// Some files, of which the first is the one that is asked about.
struct Library {
    shaders: Shaders,
    sources: Sources,
    defines: Defines,
}

impl Library {
    fn of(files: &[(&str, &str)]) -> Self {
        let (shaders, sources) = mounted(files);
        Self {
            shaders,
            sources,
            defines: Defines::default(),
        }
    }

    fn with(mut self, name: &str, value: Define) -> Self {
        self.defines = self
            .defines
            .with(&[(name.into(), value)].into_iter().collect());
        self
    }

    fn outline(&self) -> Outline {
        self.shaders
            .outline(self.shaders.files()[0].id, &self.defines)
    }

    fn item(&self, name: &str) -> Item {
        let mut items = self.outline().items.into_iter();
        items
            .find(|item| &*item.declaration.name == name)
            .expect(name)
    }

    /// The error is `path:line:column: message`.
    fn link(&self, name: &str) -> Result<Arc<Linked>, String> {
        let link = self
            .shaders
            .link(&self.item(name).declaration, &self.defines);
        link.linked.map_err(|error| {
            format!(
                "{}: {}",
                self.sources.locate(error.span.unwrap()),
                error.message
            )
        })
    }

    fn error(&self, name: &str) -> String {
        self.link(name).expect_err(name)
    }

    fn constant(&self, name: &str) -> Vec<f64> {
        self.link(name).unwrap().constant().unwrap()
    }

    fn callable(&self) -> Vec<String> {
        let items = self.outline().items.into_iter();
        let callable = items.filter(|item| matches!(item.call, Some(Ok(_))));
        callable
            .map(|item| item.declaration.name.to_string())
            .collect()
    }

    /// Where each function that it reaches is named.
    fn reached(&self, name: &str) -> Vec<String> {
        let functions = &self.link(name).unwrap().functions;
        let mut places: Vec<String> = functions
            .iter()
            .map(|span| self.sources.locate(*span).to_string())
            .collect();
        places.sort();
        places
    }
}

fn one(path: &str, text: &str) -> Library {
    Library::of(&[(path, text)])
}
