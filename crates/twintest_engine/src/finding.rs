//! The one type that every report is made from.

use std::path::Path;
use std::sync::Arc;

use crate::location::{Location, Span};
use crate::rule::{Rule, Severity};

/// A whole group of tests, suites, rows or hooks that one rule reports.
#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    /// May quote titles, so it is untrusted text.
    pub message: String,
    /// What to do about it.
    pub action: String,
    pub minor: bool,
    /// At least two. The first is the original.
    pub participants: Vec<Participant>,
    /// The table that a parameterization candidate would become.
    pub table: Option<TablePreview>,
    /// Set by `fix::plan`.
    pub fix: Option<Fix>,
}

#[derive(Clone, Debug)]
pub struct Participant {
    /// The index of the registering file in `Analysis::files`.
    pub file: usize,
    pub subject: Subject,
    pub location: Location,
    /// The full title. A hook has its suite's title and then its kind.
    pub title: String,
    /// Skipped or todo.
    pub inert: bool,
}

/// An index into one of the lists of a `FileSummary`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Test(u32),
    Suite(u32),
    Hook(u32),
}

/// A table for neighbouring tests, which need not be all of a finding's participants.
#[derive(Clone, Debug)]
pub struct TablePreview {
    /// The index of the participant that the first row stands for. The others follow it.
    pub first: usize,
    pub columns: Vec<String>,
    /// The source text of each cell.
    pub rows: Vec<Vec<String>>,
    pub lines_saved: u32,
}

#[derive(Clone, Debug)]
pub struct Fix {
    pub applicability: Applicability,
    /// What it does, as the title of a quick fix.
    pub description: String,
    /// Sorted, and free of overlap.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Applicability {
    Safe,
    Unsafe,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub location: Location,
    pub replacement: String,
}

impl Edit {
    pub fn path(&self) -> &Arc<Path> {
        &self.location.path
    }
}

/// An edit to a file that is known from elsewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Splice {
    pub(crate) span: Span,
    pub(crate) text: String,
}

impl Splice {
    pub(crate) fn new(span: Span, text: impl Into<String>) -> Splice {
        Splice { span, text: text.into() }
    }
}

/// A table that is ready to be written.
#[derive(Clone, Debug)]
pub(crate) struct Rewrite {
    pub(crate) applicability: Applicability,
    pub(crate) edit: Edit,
    /// Edits after which the old tests have the keys that the rows must have.
    pub(crate) equivalent: Vec<Splice>,
    /// A regex in a row is an object, whose key is not that of the literal written in place.
    pub(crate) keeps_keys: bool,
}

impl Rewrite {
    pub(crate) fn heap_size(&self) -> usize {
        let texts: usize = self.equivalent.iter().map(|splice| splice.text.capacity()).sum();
        self.edit.replacement.capacity() + self.equivalent.capacity() * size_of::<Splice>() + texts
    }
}
