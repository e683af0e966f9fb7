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

/// Turns offsets into lines and columns.
#[derive(Debug)]
pub struct LineIndex {
    starts: Vec<u32>,
}

impl LineIndex {
    pub fn new(text: &str) -> LineIndex {
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        LineIndex { starts: std::iter::once(0).chain(breaks).collect() }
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
        let before = &text[self.starts[line as usize - 1] as usize..offset as usize];
        let units = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
        Position { line, column: units as u32 + 1 }
    }

    pub fn locate(&self, path: &Arc<Path>, text: &str, span: Span) -> Location {
        let (start, end) = (self.position(text, span.start), self.position(text, span.end));
        Location { path: Arc::clone(path), span, start, end }
    }
}
