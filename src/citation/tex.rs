//! The TeX that the BibTeX parser leaves in an entry's text.

use biblatex::{Chunk, Entry};

/// Their text is kept. The style chooses the fonts.
const WRAPPERS: &str = "emph textit textbf textsc textrm textsf texttt textsl textup textsuperscript textsubscript mbox url \
                        enquote mkbibemph mkbibquote it em bf sc rm sl tt relax";
const VERBATIM_FIELDS: [&str; 4] = ["url", "doi", "eprint", "file"];

pub fn finish(entry: &mut Entry) {
    let fields = entry
        .fields
        .iter_mut()
        .filter(|(name, _)| !VERBATIM_FIELDS.contains(&name.as_str()));
    for chunk in fields.flat_map(|(_, chunks)| chunks) {
        if let Chunk::Normal(text) | Chunk::Verbatim(text) = &mut chunk.v {
            *text = without_commands(text).replace("``", "“").replace("''", "”");
        }
    }
}

fn without_commands(text: &str) -> String {
    let mut plain = String::new();
    let mut open = 0;
    let mut rest = text;
    while let Some(sign) = rest.chars().next() {
        rest = &rest[sign.len_utf8()..];
        match sign {
            '\\' => {
                let (name, after) =
                    rest.split_at(rest.bytes().take_while(u8::is_ascii_alphabetic).count());
                if WRAPPERS.split(' ').any(|wrapper| wrapper == name) {
                    open += usize::from(after.starts_with('{'));
                    rest = after.strip_prefix(['{', ' ']).unwrap_or(after);
                } else if !name.ends_with("TeX") {
                    plain.push(sign);
                }
            }
            '}' if open > 0 => open -= 1,
            _ => plain.push(sign),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_font_command_leaves_its_text() {
        let text = r"On \emph{E. \textbf{coli}} in \LaTeX , \it vivo {a}";
        assert_eq!(
            super::without_commands(text),
            "On E. coli in LaTeX , vivo {a}"
        );
    }
}
