//! Works out fixes and the text that they lead to. Nothing here writes a file.

use std::path::Path;
use std::sync::Arc;

use crate::analysis::{Analysis, Analyzer};
use crate::finding::{Applicability, Finding};
use crate::location::Location;
use crate::rules::Rule;

/// What `apply` did, and what it left.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// Sorted by path.
    pub files: Vec<FixedFile>,
    /// How many findings were fixed.
    pub fixed: usize,
    /// How many findings are left that an unsafe fix would fix.
    pub needs_unsafe: usize,
    /// The findings that are left although their rule has a fix.
    pub refused: Vec<Refused>,
    /// The analysis of the fixed files. `None` when nothing changed.
    pub analysis: Option<Analysis>,
}

/// The whole content of a file, with its byte order mark if it has one.
#[derive(Clone, Debug)]
pub struct FixedFile {
    pub path: Arc<Path>,
    /// What was read. A file that no longer holds this must not be written.
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug)]
pub struct Refused {
    pub rule: Rule,
    pub location: Location,
    /// A clause that can follow "because".
    pub why: &'static str,
}

/// Sets `Finding::fix` for each finding that is not minor and has one.
pub fn plan(_analyzer: &Analyzer, _analysis: &mut Analysis) {}

/// Fixes the `wanted` findings that are not minor, with fixes up to `limit`, until none is left.
///
/// `wanted` is also asked about the findings of the partly fixed files, whose lines have moved.
pub fn apply(
    _analyzer: &Analyzer,
    _analysis: &Analysis,
    _limit: Applicability,
    _wanted: &dyn Fn(&Analysis, &Finding) -> bool,
) -> std::io::Result<Outcome> {
    Ok(Outcome::default())
}
