//! Places in source text.
//!
//! Offsets count bytes of the text that `Source::text` returns. Lines and columns start at 1,
//! and columns count UTF-16 units.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: u32, end: u32) -> Span {
        Span { start, end }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// Absolute.
    pub path: Arc<Path>,
    pub span: Span,
    pub start: Position,
    pub end: Position,
}

/// A position is counted through at most this many bytes, so that one huge line is not quadratic.
const STRIDE: usize = 512;

/// Turns offsets into lines and columns. Counting the breaks of a block is several times quicker
/// than listing them, and few offsets are ever asked about.
#[derive(Debug)]
pub struct LineIndex {
    /// The position at each multiple of `STRIDE`.
    milestones: Vec<Position>,
}

impl LineIndex {
    pub fn new(text: &str) -> LineIndex {
        let later = text.as_bytes().chunks(STRIDE).scan(Position::FIRST, |position, block| {
            *position = position.after(block);
            Some(*position)
        });
        LineIndex { milestones: std::iter::once(Position::FIRST).chain(later).collect() }
    }

    pub fn position(&self, text: &str, offset: u32) -> Position {
        let (block, end) = (offset as usize / STRIDE, offset as usize);
        self.milestones[block].after(&text.as_bytes()[block * STRIDE..end])
    }

    pub fn locate(&self, path: &Arc<Path>, text: &str, span: Span) -> Location {
        let (start, end) = (self.position(text, span.start), self.position(text, span.end));
        Location { path: Arc::clone(path), span, start, end }
    }
}

impl Position {
    const FIRST: Position = Position { line: 1, column: 1 };

    fn after(self, utf8: &[u8]) -> Position {
        match memchr::memrchr(b'\n', utf8) {
            None => Position { column: self.column + utf16_len(utf8), ..self },
            Some(last) => Position {
                line: self.line + memchr::memchr_iter(b'\n', utf8).count() as u32,
                column: 1 + utf16_len(&utf8[last + 1..]),
            },
        }
    }
}

/// A character counts at its first byte, so the bytes may be cut anywhere.
fn utf16_len(utf8: &[u8]) -> u32 {
    if utf8.is_ascii() {
        return utf8.len() as u32;
    }
    let units = |byte: &u8| match byte {
        0x80..0xc0 => 0,
        0xf0.. => 2,
        _ => 1,
    };
    utf8.iter().map(units).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_units_on_short_and_long_lines() {
        let line = "aé€😀".repeat(STRIDE / 3);
        let text = format!("é\n{line}");
        let index = LineIndex::new(&text);
        let mut column = 1;
        for (at, character) in line.char_indices() {
            assert_eq!(index.position(&text, 3 + at as u32), Position { line: 2, column });
            column += character.len_utf16() as u32;
        }
    }
}
