//! Places in source text.
//!
//! Offsets count bytes of the text that `Source::text` returns. Lines and columns start at 1,
//! and columns count UTF-16 units.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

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

/// Columns are counted through at most this many bytes, so that one huge line is not quadratic.
const STRIDE: usize = 1024;

/// Turns offsets into lines and columns.
#[derive(Debug)]
pub struct LineIndex {
    starts: Vec<u32>,
    /// The UTF-16 units before each multiple of `STRIDE`. Only a long line needs them.
    milestones: OnceLock<Vec<usize>>,
}

impl LineIndex {
    pub fn new(text: &str) -> LineIndex {
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        let starts = std::iter::once(0).chain(breaks).collect();
        LineIndex { starts, milestones: OnceLock::new() }
    }

    pub fn line(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32
    }

    /// The offset at which `line` starts, if the text has that many lines.
    pub fn line_start(&self, line: u32) -> Option<u32> {
        self.starts.get(line.checked_sub(1)? as usize).copied()
    }

    pub fn position(&self, text: &str, offset: u32) -> Position {
        let line = self.line(offset);
        let (start, end) = (self.starts[line as usize - 1] as usize, offset as usize);
        let text = text.as_bytes();
        let units = if end - start <= STRIDE {
            utf16_len(&text[start..end])
        } else {
            self.units_before(text, end) - self.units_before(text, start)
        };
        Position { line, column: units as u32 + 1 }
    }

    fn units_before(&self, text: &[u8], offset: usize) -> usize {
        let milestones = self.milestones.get_or_init(|| {
            let totals = text.chunks(STRIDE).scan(0, |total, chunk| {
                *total += utf16_len(chunk);
                Some(*total)
            });
            std::iter::once(0).chain(totals).collect()
        });
        milestones[offset / STRIDE] + utf16_len(&text[offset - offset % STRIDE..offset])
    }

    pub fn locate(&self, path: &Arc<Path>, text: &str, span: Span) -> Location {
        let (start, end) = (self.position(text, span.start), self.position(text, span.end));
        Location { path: Arc::clone(path), span, start, end }
    }
}

/// A character counts at its first byte, so the bytes may be cut anywhere.
fn utf16_len(utf8: &[u8]) -> usize {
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
