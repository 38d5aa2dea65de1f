//! A position in a list of tokens.

use std::ops::Range;

/// Never moves past the last token, which must stand for the end of the source.
pub(crate) struct Cursor<T> {
    /// Each token, with the bytes that it came from.
    tokens: Vec<(T, Range<usize>)>,
    at: usize,
}

impl<T: Clone> Cursor<T> {
    pub fn new(tokens: Vec<(T, Range<usize>)>) -> Self {
        Self { tokens, at: 0 }
    }

    pub fn peek(&self) -> &T {
        &self.tokens[self.at].0
    }

    /// The token after the next, with its bytes.
    pub fn peek_second(&self) -> Option<&(T, Range<usize>)> {
        self.tokens.get(self.at + 1)
    }

    /// The next token's bytes.
    pub fn span(&self) -> Range<usize> {
        self.tokens[self.at].1.clone()
    }

    /// The bytes from `start` to the end of the last token that was read.
    pub fn span_from(&self, start: usize) -> Range<usize> {
        start..self.tokens[self.at - 1].1.end
    }

    pub fn next(&mut self) -> T {
        let token = self.peek().clone();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        token
    }
}
