//! The built-in scripts as they are published.

/// Drops the comments that start a line, and all indentation. Each line keeps its number, for the sake of stack traces.
///
/// It reads lines, not JavaScript, so it is only for our own scripts, in which no string depends on either.
pub fn without_comments(source: &str) -> String {
    let mut script = String::with_capacity(source.len());
    let mut in_comment = false;
    for line in source.lines().map(str::trim) {
        let mut code = line;
        if in_comment || line.starts_with("/*") {
            let after = line.split_once("*/").map(|(_, after)| after);
            in_comment = after.is_none();
            code = after.map_or("", str::trim_start);
        }
        if !code.starts_with("//") {
            script.push_str(code);
        }
        script.push('\n');
    }
    script
}

#[cfg(test)]
mod tests {
    #[test]
    fn comments_go_and_code_keeps_its_lines() {
        let source =
            "// A.\n/**\n * B.\n */\n  a(\"//\");\n  /** @type {C} */ (c).d = e\n    * f;\n";
        assert_eq!(
            super::without_comments(source),
            "\n\n\n\na(\"//\");\n(c).d = e\n* f;\n"
        );
    }
}
