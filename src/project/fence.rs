//! What the line that opens a fenced block says.

use super::{CellKind, LiveOptions};
use crate::diagnostic::{Diagnostic, Span};

/// The words of a fence's info string: the language, then any options.
pub fn words(info: &str) -> impl Iterator<Item = &str> {
    info.split_whitespace()
}

/// The kind of cell that a fence's language names.
pub fn kind(language: &str) -> Option<CellKind> {
    let kinds = [("proof", CellKind::Proof), ("program", CellKind::Program)];
    kinds
        .into_iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(language))
        .map(|(_, kind)| kind)
}

/// The backticks or tildes that start a line.
pub fn mark(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(['`', '~']).len()]
}

pub fn how_to_close(mark: &str) -> String {
    format!("end it with a line that holds only its fence, {mark}")
}

/// Whether a line has the look of a cell's opening fence.
pub fn opens_cell(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t', '>']);
    let (mark, info) = line.split_at(mark(line).len());
    mark.len() >= 3 && words(info).next().and_then(kind).is_some()
}

/// The cell that `language` looks like a slip for. The bounds leave out `proto`, `prolog`, `groff` and their like.
pub fn intended(language: &str) -> Option<&'static str> {
    let language = language.to_lowercase();
    // Other tools write `{proof}`, `.proof` and `proof,option`.
    let word = language
        .trim_start_matches(['{', '.'])
        .split(['}', ',', ':', '{'])
        .next()
        .unwrap_or_default();
    let letters = |word: &str| {
        let mut letters: Vec<char> = word.chars().collect();
        letters.sort_unstable();
        letters
    };
    let near = |name: &str, slips: usize| {
        word.len() < 16
            && (strsim::damerau_levenshtein(word, name) <= slips || letters(word) == letters(name))
    };
    [("proof", 1), ("program", 2)]
        .into_iter()
        .find(|(name, slips)| near(name, *slips))
        .map(|(name, _)| name)
}

/// Reads the options of a live page's program. `fence` is the whole opening line.
pub fn live_options(info: &str, fence: Span, errors: &mut Vec<Diagnostic>) -> LiveOptions {
    let mut options = LiveOptions::default();
    let settings = words(info)
        .skip(1)
        .flat_map(|word| word.split_terminator(','));
    for setting in settings {
        let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
        let count = value
            .parse::<i32>()
            .ok()
            .and_then(|count| u32::try_from(count).ok());
        let rate = value
            .parse::<f64>()
            .ok()
            .filter(|rate| rate.is_finite() && *rate > 0.0);
        let result = match name {
            "steps" => set(
                &mut options.steps,
                count.filter(|steps| *steps > 0),
                "a whole number from 1 to 2^31 - 1",
            ),
            "restart" => set(
                &mut options.restart,
                count,
                "a whole number from 0 (never) to 2^31 - 1",
            ),
            "rate" => set(
                &mut options.rate,
                rate,
                "a positive number of steps a second",
            ),
            _ => {
                let error = Diagnostic::error(fence, format!("unknown option `{setting}`"));
                let error = error.suggest(name, ["steps", "rate", "restart"]);
                errors.push(error.hint(
                    "a live program takes `steps=N`, `rate=N` and `restart=N`, with no spaces",
                ));
                break;
            }
        };
        if let Err(problem) = result {
            errors.push(Diagnostic::error(fence, format!("`{name}=` {problem}")));
            break;
        }
    }
    options
}

fn set<T>(option: &mut Option<T>, value: Option<T>, wanted: &str) -> Result<(), String> {
    let value = value.ok_or_else(|| format!("must be followed by {wanted}"))?;
    option
        .replace(value)
        .map_or(Ok(()), |_| Err("is set twice".into()))
}

#[cfg(test)]
mod tests {
    use super::intended;

    #[test]
    fn slips_are_told_from_other_languages() {
        for slip in [
            "proff",
            "PROF",
            "proofs",
            "porof",
            "prfoo",
            "{proof}",
            "proof,ignore",
        ] {
            assert_eq!(intended(slip), Some("proof"), "{slip}");
        }
        for slip in ["progam", "programme", "porgram", "{.program}"] {
            assert_eq!(intended(slip), Some("program"), "{slip}");
        }
        for real in [
            "prolog", "proto", "protobuf", "groff", "roff", "promql", "progress", "diagram",
            "pragma", "",
        ] {
            assert_eq!(intended(real), None, "{real}");
        }
    }
}
