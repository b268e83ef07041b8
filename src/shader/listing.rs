//! The linked text that naga reads, and the way back from it to the user's files.

use super::parts::{PartId, joined};
use super::text::token::Token;
use crate::diagnostic::Span;

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub text: String,
    /// Where each token starts in the text.
    starts: Vec<u32>,
    origins: Vec<(Span, PartId)>,
    /// Where the last token ends.
    end: usize,
}

impl Listing {
    pub fn add(&mut self, tokens: &[Token], part: PartId) {
        for token in tokens {
            self.starts.push(self.text.len() as u32);
            self.origins.push((token.span, part));
            self.text.push_str(&token.text);
            self.text.push(' ');
        }
        self.text.push('\n');
        self.end = self.text.len();
    }

    fn origin(&self, offset: usize) -> Option<(Span, PartId)> {
        let after = self
            .starts
            .partition_point(|&start| start as usize <= offset);
        (offset <= self.end).then_some(self.origins[..after].last().copied()?)
    }

    pub fn part(&self, span: naga::Span) -> Option<PartId> {
        Some(self.origin(span.to_range()?.start)?.1)
    }

    pub fn place(&self, span: naga::Span) -> Option<Span> {
        let range = span.to_range()?;
        let (first, part) = self.origin(range.start)?;
        Some(
            match self.origin(range.end.saturating_sub(1).max(range.start)) {
                Some((last, same)) if same == part => joined(first, last),
                _ => first,
            },
        )
    }
}
