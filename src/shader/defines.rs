//! The values that a project, or one of its pages, gives the preprocessor.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Define {
    /// `false` is not defined.
    Flag(bool),
    Integer(i64),
    Float(f64),
    Text(Arc<str>),
}

impl Define {
    /// As it stands in a shader, if it is defined.
    pub(super) fn spelling(&self) -> Option<String> {
        match self {
            Self::Flag(false) => None,
            Self::Flag(true) => Some("true".into()),
            Self::Integer(number) => Some(number.to_string()),
            Self::Float(number) => Some(format!("{number:?}")),
            Self::Text(text) => Some(text.to_string()),
        }
    }
}

impl Hash for Define {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        self.spelling().hash(state);
    }
}

/// Cloning is cheap.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize)]
pub struct Defines(Arc<BTreeMap<String, Define>>);

impl Defines {
    /// These, overridden by `nearer`.
    pub fn with(&self, nearer: &Defines) -> Defines {
        if nearer.is_empty() {
            return self.clone();
        }
        let both = self.0.iter().chain(nearer.0.iter());
        both.map(|(name, value)| (name.clone(), value.clone()))
            .collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn spelling(&self, name: &str) -> Option<String> {
        self.0.get(name)?.spelling()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&String, &Define)> {
        self.0.iter()
    }
}

impl FromIterator<(String, Define)> for Defines {
    fn from_iter<I: IntoIterator<Item = (String, Define)>>(entries: I) -> Self {
        Self(Arc::new(entries.into_iter().collect()))
    }
}
