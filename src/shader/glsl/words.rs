//! Names that naga takes for something else: `main`, and the qualifiers that earlier versions of GLSL did not have.

use naga::{Module, TypeInner};

use crate::shader::call::change_types;
use crate::shader::text::token::Token;

const PREFIX: &str = "docsite_own_";
const LATER_QUALIFIERS: &[&str] = &[
    "sample", "centroid", "buffer", "shared", "smooth", "flat", "restrict",
];

/// A qualifier is followed by another word, and a name never is.
pub fn disguised(tokens: &[Token]) -> Vec<Token> {
    let disguise = |(at, token): (usize, &Token)| {
        let is_name = !tokens.get(at + 1).is_some_and(Token::is_word);
        match token.is("main") || (is_name && token.is_any(LATER_QUALIFIERS)) {
            true => token.renamed(format!("{PREFIX}{}", token.text)),
            false => token.clone(),
        }
    };
    tokens.iter().enumerate().map(disguise).collect()
}

pub fn undisguised(text: &str) -> String {
    text.replace(PREFIX, "")
}

/// Gives parameters and fields their names back.
pub fn restore_names(module: &mut Module) {
    let restore = |name: &mut Option<String>| *name = name.as_deref().map(undisguised);
    for (_, function) in module.functions.iter_mut() {
        function
            .arguments
            .iter_mut()
            .for_each(|argument| restore(&mut argument.name));
    }
    change_types(module, |_, ty| {
        if let TypeInner::Struct { members, .. } = &mut ty.inner {
            members
                .iter_mut()
                .for_each(|member| restore(&mut member.name));
        }
    });
}
