//! Findings as diagnostics.

use std::collections::HashSet;
use std::path::Path;

use lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString};
use twintest_engine::rules::Severity;
use twintest_engine::{Finding, Participant};

use super::documents::{Documents, range_of, uri_of};
use crate::text::{shorten, visible};

/// Each participant links to the others, which without a limit would be quadratic.
const MAX_RELATED: usize = 20;
const TITLE_LIMIT: usize = 200;
/// In characters. It matters only in minified code.
const UNDERLINE_LIMIT: usize = 200;

pub(super) fn of_file(findings: &[Finding], documents: &Documents, path: &Path) -> Vec<Diagnostic> {
    let of_finding = |finding| marked(finding, path).map(move |it| of(finding, it, documents));
    findings.iter().flat_map(of_finding).collect()
}

/// The participants that get a diagnostic in a file. The first is one, since it may be the newest.
pub(super) fn marked<'a>(
    finding: &'a Finding,
    path: &Path,
) -> impl Iterator<Item = &'a Participant> {
    let mut spans = HashSet::new();
    (finding.participants.iter())
        .filter(move |it| !finding.minor && *it.location.path == *path)
        .filter(move |it| spans.insert(it.location.span))
}

/// Underlines only the first line, so that a long test stays readable.
pub(super) fn of(
    finding: &Finding,
    participant: &Participant,
    documents: &Documents,
) -> Diagnostic {
    let location = &participant.location;
    let code = documents.get(&*location.path).and_then(|open| open.text.get(location.span.range()));
    let first_line = code.and_then(|code| code.lines().next()).unwrap_or_default();
    let width: usize = first_line.chars().take(UNDERLINE_LIMIT).map(char::len_utf16).sum();
    let mut range = range_of(location);
    range.end = lsp_types::Position::new(range.start.line, range.start.character + width as u32);

    let others = finding.participants.iter().filter(|other| !std::ptr::eq(*other, participant));
    let related = others.take(MAX_RELATED).filter_map(|other| related(other, documents));
    Diagnostic {
        range,
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
        }),
        code: Some(NumberOrString::String(finding.rule.id().to_owned())),
        source: Some("twintest".to_owned()),
        message: format!("{}\nhelp: {}", visible(&finding.message), visible(&finding.action)),
        related_information: Some(related.collect()),
        ..Diagnostic::default()
    }
}

fn related(other: &Participant, documents: &Documents) -> Option<DiagnosticRelatedInformation> {
    let uri = uri_of(documents, &other.location.path)?;
    let skipped = if other.inert { " (skipped)" } else { "" };
    Some(DiagnosticRelatedInformation {
        location: lsp_types::Location::new(uri, range_of(&other.location)),
        message: format!("\"{}\"{skipped}", visible(&shorten(&other.title, TITLE_LIMIT))),
    })
}
