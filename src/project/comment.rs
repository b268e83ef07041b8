//! A law's opening comment.

pub struct Opening {
    pub summary: String,
    pub source: Option<String>,
    pub comment: String,
}

impl Opening {
    pub fn of_law(text: &str) -> Self {
        let (summary, source) = describe(text);
        Self {
            summary,
            source,
            comment: String::new(),
        }
    }

    /// A module's comment may follow its imports, and may be a list of labels, of which `description:` sums it up.
    pub fn of_module(text: &str) -> Self {
        let is_preamble = |line: &&str| {
            line.starts_with('#') || line.starts_with("import ") || line.trim().is_empty()
        };
        let preamble = text.split_inclusive('\n').take_while(is_preamble);
        let text = &text[preamble.map(str::len).sum()..];
        let (summary, source) = describe(text);
        let lines = opening_lines(text);
        let prose = lines.iter().map(|line| line.trim());
        let prose: Vec<&str> = prose
            .take_while(|line| !line.starts_with("Source:"))
            .collect();
        Self {
            summary: description(&prose).unwrap_or(summary),
            source,
            comment: prose.join("\n").trim().to_owned(),
        }
    }
}

/// What follows `description:`, up to the next label.
fn description(lines: &[&str]) -> Option<String> {
    const LABEL: &str = "description:";
    let is_label = |line: &str| {
        line.split(' ')
            .next()
            .is_some_and(|word| word.ends_with(':'))
    };
    let start = lines.iter().position(|line| line.starts_with(LABEL))?;
    let first = lines[start][LABEL.len()..].trim_start_matches([' ', '|', '>']);
    let rest = lines[start + 1..].iter().take_while(|line| !is_label(line));
    let words = [&first]
        .into_iter()
        .chain(rest)
        .flat_map(|line| line.split_whitespace());
    Some(words.collect::<Vec<_>>().join(" "))
}

/// The summary and the source that a law's opening comment gives.
fn describe(law: &str) -> (String, Option<String>) {
    let mut summary = Vec::new();
    let mut source = Vec::new();
    let mut in_source = false;
    for line in opening_lines(law) {
        let words = line.trim();
        if let Some(cited) = words.strip_prefix("Source:") {
            source.push(cited.trim());
            in_source = true;
            continue;
        }
        // A long citation goes on to the next line if it has not ended, or if that line is indented under it.
        let unfinished = source.last().is_some_and(|last| !last.ends_with('.'));
        in_source &= !words.is_empty() && (unfinished || line.starts_with("  "));
        if in_source {
            source.push(words)
        } else {
            summary.push(words)
        }
    }
    let joined = |lines: Vec<&str>| {
        lines
            .into_iter()
            .filter(|line| !line.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    };
    (
        joined(summary),
        Some(joined(source)).filter(|source| !source.is_empty()),
    )
}

/// The lines of the first comment, without their marks.
fn opening_lines(law: &str) -> Vec<&str> {
    let law = law.trim_start();
    if let Some(rest) = law.strip_prefix("/*") {
        let comment = rest.split_once("*/").map_or("", |(comment, _)| comment);
        return comment
            .lines()
            .map(|line| line.trim_start().trim_start_matches('*'))
            .collect();
    }
    let lines = law
        .lines()
        .map_while(|line| line.trim_start().strip_prefix("//"));
    lines
        .map(|line| line.trim_start_matches(['/', '!']))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::{Opening, describe};

    #[test]
    fn a_module_is_described_past_its_imports() {
        let labelled =
            "#include \"a.glsl\"\n\n/*\nby: me\ndescription: |\n  Soft\n  noise\nuse: f(x)\n*/";
        let opening = Opening::of_module(labelled);
        assert_eq!(opening.summary, "Soft noise");
        assert!(opening.comment.starts_with("by: me\n") && opening.comment.ends_with("f(x)"));
        let plain = Opening::of_module("import a::b;\n// Soft noise.\n// Source: a book.");
        assert_eq!([plain.summary, plain.comment], ["Soft noise."; 2]);
    }

    #[test]
    fn summary_and_source_are_told_apart() {
        let cases = [
            (
                "// Drag on\n// a sphere.\n// Source: Stokes.\nnamespace a;\n// Later.",
                Some("Stokes."),
            ),
            (
                "\n/* Drag on\n * a sphere.\n * Source: Stokes.\n */",
                Some("Stokes."),
            ),
            ("// Source: Stokes.\n// Drag on a sphere.", Some("Stokes.")),
            (
                "// Drag on a sphere.\n// Source: Stokes,\n// page 3.",
                Some("Stokes, page 3."),
            ),
            ("/// Drag on a sphere.\n\n// Source: another comment.", None),
        ];
        for (law, source) in cases {
            assert_eq!(
                describe(law),
                ("Drag on a sphere.".to_owned(), source.map(str::to_owned)),
                "{law}"
            );
        }
        assert_eq!(
            describe("namespace a; // Not an opening."),
            (String::new(), None)
        );
    }
}
