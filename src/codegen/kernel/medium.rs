//! What holds a kernel's state, and how one word of it is read and written.

use super::{Form, Procedure, Tuning};
use crate::ir::Access;
use crate::plan::{PAGE_WORDS, Role, TEXTURE_WIDTH};

/// For a smaller state, the time goes on dispatching.
const FEWEST_WORDS_IN_A_TEXTURE: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    Buffer,
    /// This many buffers, for a state that is larger than one binding may be.
    Pages(usize),
    Texture,
    /// A buffer whose rows are moved [four words at a time](super::quads), and never a word alone.
    Quads,
}

pub fn page_name(page: usize) -> String {
    match page {
        0 => "state".into(),
        _ => format!("trait_page{page}"),
    }
}

impl Medium {
    pub(super) fn choose(tuning: Tuning, step: &Procedure, words: usize) -> Self {
        let reads_across_rows =
            || step.form == Form::Phased && !Access::of(step.steps).facts.loads.is_empty();
        match words.div_ceil(PAGE_WORDS) {
            1 if tuning.has_slow_buffers
                && words >= FEWEST_WORDS_IN_A_TEXTURE
                && reads_across_rows() =>
            {
                Self::Texture
            }
            1 => Self::Buffer,
            pages => Self::Pages(pages),
        }
    }

    pub fn roles(self) -> Vec<Role> {
        match self {
            Self::Buffer | Self::Quads => vec![Role::State],
            Self::Pages(pages) => vec![Role::State; pages],
            Self::Texture => vec![Role::Texture],
        }
    }

    pub fn read(self, at: &str) -> String {
        match self {
            Self::Buffer => format!("state[{at}]"),
            Self::Quads => unreachable!("quads are read whole"),
            Self::Pages(_) | Self::Texture => format!("trait_read({at})"),
        }
    }

    pub fn write(self, at: &str, word: &str) -> String {
        match self {
            Self::Buffer => format!("state[{at}] = {word};"),
            Self::Quads => unreachable!("quads are written whole"),
            Self::Pages(_) | Self::Texture => format!("trait_write({at}, {word});"),
        }
    }

    /// The functions that those call.
    pub fn accessors(self) -> String {
        let [read, write] = match self {
            Self::Buffer | Self::Quads => return String::new(),
            Self::Pages(pages) => [
                by_page(pages, |word| format!("return {word};")),
                by_page(pages, |word| format!("{word} = word;")),
            ],
            Self::Texture => {
                let texel = format!(
                    "vec2u(at & {}u, at >> {}u)",
                    TEXTURE_WIDTH - 1,
                    TEXTURE_WIDTH.ilog2()
                );
                [
                    format!("  return textureLoad(state, {texel}).x;\n"),
                    format!("  textureStore(state, {texel}, vec4u(word));\n"),
                ]
            }
        };
        format!(
            "fn trait_read(at: u32) -> u32 {{\n{read}}}\nfn trait_write(at: u32, word: u32) {{\n{write}}}\n"
        )
    }
}

fn by_page(pages: usize, access: impl Fn(String) -> String) -> String {
    let mut text = format!("  switch at / {PAGE_WORDS}u {{\n");
    for page in 1..pages {
        let word = format!("{}[at % {PAGE_WORDS}u]", page_name(page));
        text += &format!("    case {page}u {{ {} }}\n", access(word));
    }
    text + &format!("    default {{ {} }}\n  }}\n", access("state[at]".into()))
}
