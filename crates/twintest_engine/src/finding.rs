//! The one type that every report is made from.

use std::path::Path;
use std::sync::Arc;

use crate::location::Location;
use crate::rules::{Rule, Severity};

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
