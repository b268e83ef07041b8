//! A law's opening comment.

/// The summary and the source that a law's opening comment gives.
pub fn describe(law: &str) -> (String, Option<String>) {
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
    use super::describe;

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
