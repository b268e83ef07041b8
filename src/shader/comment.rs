//! The comment above a definition.

/// The comment that ends on the line before `offset`, past any directives and conditions, without its markers.
pub fn above(text: &str, offset: usize) -> String {
    let (before, line) = text[..offset]
        .rsplit_once('\n')
        .unwrap_or(("", &text[..offset]));
    if line.contains([';', '}']) {
        return String::new();
    }
    let is_preamble = |line: &&str| {
        let starts = ["#if", "#define ", "#el", "@if", "@el"];
        starts.iter().any(|start| line.starts_with(start)) && !line.ends_with([';', '}'])
    };
    let lines = before.rsplit('\n');
    let mut lines = lines
        .skip_while(|line| is_preamble(&line.trim()))
        .peekable();
    let mut comment: Vec<&str> = Vec::new();
    if lines
        .peek()
        .is_some_and(|last| last.trim_end().ends_with("*/"))
    {
        for line in lines {
            match line.split_once("/*") {
                Some((code, _)) if !code.trim().is_empty() => return String::new(),
                Some((_, first)) => comment.push(first.trim_start_matches(['*', '!'])),
                None => {
                    comment.push(line);
                    continue;
                }
            }
            break;
        }
        comment[0] = comment[0]
            .trim_end()
            .trim_end_matches('/')
            .trim_end_matches('*');
        remove_stars(&mut comment);
    } else {
        let marked = lines.map_while(|line| line.trim_start().strip_prefix("//"));
        comment.extend(marked.map(|line| line.trim_start_matches(['/', '!'])));
    }
    comment.reverse();
    unindented(&comment)
}

/// Takes away the column of stars that many block comments have. The lines run upwards.
fn remove_stars(lines: &mut [&str]) {
    let Some((_, inner)) = lines.split_last_mut() else {
        return;
    };
    let is_starred = |line: &&str| line.trim().is_empty() || line.trim_start().starts_with('*');
    if inner.iter().all(is_starred) {
        for line in inner {
            *line = line.trim_start().strip_prefix('*').unwrap_or("");
        }
    }
}

fn unindented(lines: &[&str]) -> String {
    let indent = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let written = lines.iter().filter(|line| !line.trim().is_empty());
    let shared = written.map(indent).min().unwrap_or(0);
    let lines = lines
        .iter()
        .map(|line| line.get(shared..).unwrap_or("").trim_end());
    lines
        .collect::<Vec<_>>()
        .join("\n")
        .trim_matches('\n')
        .into()
}
