//! Ids for headings, in GitHub's style.

use std::collections::{BTreeSet, HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The ids of one page.
pub struct Ids<'a> {
    theme: &'a HashSet<String>,
    taken: BTreeSet<String>,
    /// The last number that each repeated id was given.
    repeats: HashMap<String, usize>,
}

impl<'a> Ids<'a> {
    pub fn new(theme: &'a HashSet<String>) -> Self {
        Self {
            theme,
            taken: BTreeSet::new(),
            repeats: HashMap::new(),
        }
    }

    pub fn take(&mut self, id: &str) {
        self.taken.insert(id.to_owned());
    }

    pub fn for_heading(&mut self, words: &str) -> String {
        let kept = |letter: &char| {
            letter.is_alphanumeric() || is_combining_mark(*letter) || " -_".contains(*letter)
        };
        let mut base = words
            .trim()
            .to_lowercase()
            .nfc()
            .filter(kept)
            .collect::<String>()
            .replace(' ', "-");
        if base.is_empty() {
            base.push_str("section");
        }
        let mut id = base.clone();
        while self.theme.contains(&id) || self.taken.contains(&id) {
            let number = self.repeats.entry(base.clone()).or_default();
            *number += 1;
            id = format!("{base}-{number}");
        }
        self.take(&id);
        id
    }

    pub fn into_all(self) -> BTreeSet<String> {
        self.taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_distinct_keep_other_scripts_and_avoid_the_theme() {
        let theme = HashSet::from(["menu".to_owned()]);
        let mut ids = Ids::new(&theme);
        let headings = [
            "Curve: x_0 & Δt!",
            "Use 1",
            "Use",
            "Use",
            "Menu",
            "???",
            "?",
            "振り子",
            "गति नियम",
            "E\u{301}lan",
        ];
        let wanted = [
            "curve-x_0--δt",
            "use-1",
            "use",
            "use-2",
            "menu-1",
            "section",
            "section-1",
            "振り子",
            "गति-नियम",
            "élan",
        ];
        assert_eq!(headings.map(|words| ids.for_heading(words)), wanted);
    }
}
