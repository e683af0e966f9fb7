//! Works out fixes and the text that they lead to. Nothing here writes a file.
//!
//! `tabulate` drafts tables while a file is summarized, and `removal` takes copies out. `plan` offers
//! each finding's fix alone. `apply` combines them, and keeps only what `verify` confirms.

mod removal;
mod settle;
#[cfg(test)]
mod tests;
mod verify;

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use self::removal::{Removals, Scene};
pub use self::settle::{FixedFile, Outcome, Refused, apply};
use crate::analysis::{Analysis, Analyzer};
use crate::finding::{Applicability, Edit, Finding, Fix, Rewrite, Splice};
use crate::group::unique;
use crate::refusal::Refusal;
use crate::rules::{Rule, Verdict, parameterization_candidate};
use crate::summary::FileSummary;
use crate::syntax::{Tree, parse};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The index of a summary, and of a test in it.
type TestId = (usize, u32);

/// The changes to one file, and what they are meant to do to its tests.
#[derive(Default)]
struct Patch {
    splices: Vec<Splice>,
    /// Edits to the old text after which its tests have the keys that the new ones must have.
    equivalent: Vec<Splice>,
    gone: Vec<TestId>,
    /// Tests whose rows cannot have their `alpha`.
    rekeyed: Vec<TestId>,
    /// A hook or an import goes.
    changes_context: bool,
    /// A row goes from a table whose titles count their rows.
    changes_titles: bool,
}

/// Sets `Finding::fix` for each finding that is not minor and has one. Where only a part of a
/// finding can be fixed safely, its fix is that part.
pub fn plan(analyzer: &Analyzer, analysis: &mut Analysis) {
    let Analysis { files, findings, .. } = analysis;
    analyzer.install(|| {
        let trees = trees_with_copies(analyzer, files, findings.iter());
        let scene = Scene::new(analyzer, files, &trees);
        findings.par_iter_mut().filter(|finding| !finding.minor).for_each(|finding| {
            finding.fix =
                [Applicability::Safe, Applicability::Unsafe].into_iter().find_map(|limit| {
                    match finding.rule.verdict() {
                        Verdict::Redundant => removal_fix(&scene, finding, limit),
                        Verdict::Consolidatable => table_fix(files, finding, limit),
                        Verdict::NameCollision | Verdict::SimilarUncertain => None,
                    }
                });
        });
    });
}

fn removal_fix(scene: &Scene, finding: &Finding, limit: Applicability) -> Option<Fix> {
    let mut removals = Removals::new(scene);
    let removed = removals.remove_copies(finding, limit, &|_| true).ok()?.len();
    let edits: Vec<Edit> = (removals.into_patches())
        .flat_map(|(tree, patch)| {
            let edit = |splice: Splice| Edit {
                location: tree.locate(splice.span),
                replacement: splice.text,
            };
            patch.splices.into_iter().map(edit)
        })
        .collect();
    let what = match finding.rule {
        Rule::DuplicateSuite => "suite",
        Rule::DuplicateEachRow => "row",
        Rule::RedundantHook => "hook",
        _ => "test",
    };
    let description = match removed {
        0 => return None,
        1 => format!("Remove the repeated {what}"),
        _ => format!("Remove {removed} repeated {what}s"),
    };
    Some(Fix { applicability: limit, description, edits })
}

fn table_fix(files: &[FileSummary], finding: &Finding, limit: Applicability) -> Option<Fix> {
    let rewrites = rewrites(files, finding, limit).ok()?;
    let description = match rewrites.len() {
        0 => return None,
        1 => "Write the tests as a table".to_owned(),
        tables => format!("Write the tests as {tables} tables"),
    };
    let mut edits: Vec<Edit> = rewrites.into_iter().map(|rewrite| rewrite.edit.clone()).collect();
    edits.sort_by_key(|edit| edit.location.span);
    Some(Fix { applicability: limit, description, edits })
}

/// The tables of a finding that are within `limit`.
fn rewrites<'a>(
    files: &'a [FileSummary],
    finding: &Finding,
    limit: Applicability,
) -> Result<Vec<&'a Rewrite>, Refusal> {
    let tests: Vec<_> = finding.participants.iter().map(|test| test.subject).collect();
    let tables = parameterization_candidate::tables(&files[finding.participants[0].file], &tests);
    let drafts = || tables.iter().map(|(_, table)| table.rewrite.as_ref());
    if drafts().all(|draft| draft.is_err()) {
        return Err(drafts().find_map(Result::err).copied().unwrap_or(Refusal::NotNeighbours));
    }
    Ok(drafts().flatten().filter(|rewrite| rewrite.applicability <= limit).collect())
}

/// Parses again the files that register a participant in a finding about copies.
fn trees_with_copies<'a>(
    analyzer: &Analyzer,
    files: &[FileSummary],
    findings: impl Iterator<Item = &'a Finding>,
) -> Vec<(Arc<Path>, Result<Tree, Refusal>)> {
    let copies = findings.filter(|finding| finding.rule.verdict() == Verdict::Redundant);
    let paths = copies.flat_map(|finding| &finding.participants).map(|it| &files[it.file].path);
    let read = |path: &Arc<Path>| {
        let content = content(analyzer, path)?;
        let text = content.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&content);
        parse(Arc::clone(path), text.to_owned()).map_err(|_| Refusal::Unreadable)
    };
    unique(paths, |path| *path).into_par_iter().map(|path| (Arc::clone(path), read(path))).collect()
}

/// A file as it is stored. Writing back text with replaced bytes would damage it.
fn content(analyzer: &Analyzer, path: &Path) -> Result<String, Refusal> {
    let bytes = analyzer.source().read(path).map_err(|_| Refusal::Unreadable)?;
    String::from_utf8(bytes).map_err(|_| Refusal::NotUtf8)
}
