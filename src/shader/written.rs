//! The tokens of a module's functions as the user wrote them, for making small changes to its text.

use std::collections::HashSet;

use super::text::preprocess::without_directives;
use super::text::token::Token;
use super::{Declaration, Defines, Kind, Shaders};

impl Shaders {
    /// A function's body or a constant's value, without directives and without the lines that the defines leave out.
    pub fn written(&self, item: &Declaration, defines: &Defines) -> Vec<Token> {
        let file = self.catalogue.file(item.name_span.file);
        let text = &file.source.text;
        let line_of = |token: &Token| text[..token.span.start as usize].rfind('\n');
        let unit = self.unit(file.id, defines);
        let linked = unit.definitions[item.position].tokens.iter();
        let linked = linked.filter(|token| token.span.file == file.id);
        let lines: HashSet<Option<usize>> = linked.map(line_of).collect();
        let tokens = self.catalogue.tokens(file.id, unit.language);
        let opening = if item.kind == Kind::Function {
            "{"
        } else {
            "="
        };
        without_directives(&tokens, unit.language)
            .skip_while(|token| token.span.start < item.name_span.start)
            .take_while(|token| token.span.end <= item.span.end)
            .filter(|token| lines.contains(&line_of(token)))
            .skip_while(|token| !token.is(opening))
            .cloned()
            .collect()
    }
}
