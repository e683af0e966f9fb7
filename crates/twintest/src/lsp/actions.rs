//! The quick fixes for the findings under the cursor.

use std::collections::HashMap;
use std::path::Path;

use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, Position, Range, TextEdit, Url, WorkspaceEdit,
};
use twintest_engine::rules::Rule;
use twintest_engine::{
    Applicability, DISABLE_NEXT_LINE, Finding, Fix, Participant, Session, Subject, fix,
};

use super::diagnostics;
use super::documents::{Document, Documents, range_of, uri_of};
use crate::text::visible;

/// Fixes are worked out only here, so that typing never pays for them.
pub(super) fn at(
    session: &Session,
    documents: &Documents,
    path: &Path,
    params: &CodeActionParams,
) -> Vec<CodeAction> {
    if params.context.only.as_ref().is_some_and(|only| !only.contains(&CodeActionKind::QUICKFIX)) {
        return Vec::new();
    }
    let mut analysis = session.around(path);
    analysis.findings.retain(|finding| selected(finding, path, params.range).is_some());
    fix::plan(session.analyzer(), &mut analysis);

    let mut actions = Vec::new();
    for finding in &analysis.findings {
        let Some(participant) = selected(finding, path, params.range) else { continue };
        let fix = finding.fix.as_ref().and_then(|fix| apply(fix, documents));
        let disable = disable(finding.rule, participant, &documents[path]);
        actions.extend(fix.into_iter().chain(disable).map(|action| CodeAction {
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![diagnostics::of(finding, participant, documents)]),
            ..action
        }));
    }
    actions
}

/// The first participant that shares a line with the selection.
fn selected<'a>(finding: &'a Finding, path: &Path, selection: Range) -> Option<&'a Participant> {
    diagnostics::marked(finding, path).find(|participant| {
        let range = range_of(&participant.location);
        range.start.line <= selection.end.line && selection.start.line <= range.end.line
    })
}

fn apply(fix: &Fix, documents: &Documents) -> Option<CodeAction> {
    let mut changes: HashMap<Url, Vec<TextEdit>> = HashMap::new();
    for edit in &fix.edits {
        let edits = changes.entry(uri_of(documents, edit.path())?).or_default();
        edits.push(TextEdit::new(range_of(&edit.location), edit.replacement.clone()));
    }
    let safe = fix.applicability == Applicability::Safe;
    Some(CodeAction {
        title: format!("{}{}", visible(&fix.description), if safe { "" } else { " (unsafe)" }),
        edit: Some(WorkspaceEdit::new(changes)),
        is_preferred: Some(safe),
        ..CodeAction::default()
    })
}

fn disable(rule: Rule, participant: &Participant, document: &Document) -> Option<CodeAction> {
    let edit = disable_comment(rule, &document.text, range_of(&participant.location).start.line)?;
    let noun = match (rule, participant.subject) {
        (Rule::DuplicateEachRow, _) => "row",
        (_, Subject::Test(_)) => "test",
        (_, Subject::Suite(_)) => "suite",
        (_, Subject::Hook(_)) => "hook",
    };
    Some(CodeAction {
        title: format!("Disable {} for this {noun}", rule.id()),
        edit: Some(WorkspaceEdit::new(HashMap::from([(document.uri.clone(), vec![edit])]))),
        ..CodeAction::default()
    })
}

fn disable_comment(rule: Rule, text: &str, line: u32) -> Option<TextEdit> {
    let text_of = |line: u32| text.lines().nth(line as usize);
    let insert = |at, text| Some(TextEdit::new(Range::new(at, at), text));

    // A second comment would come between the first and its line.
    if let Some(above) = line.checked_sub(1).and_then(text_of)
        && let Some((before, _)) = above.split_once(DISABLE_NEXT_LINE)
        && before.trim_end().ends_with(['/', '*'])
    {
        let column = before.encode_utf16().count() + DISABLE_NEXT_LINE.len();
        return insert(Position::new(line - 1, column as u32), format!(" {},", rule.id()));
    }

    let own = text_of(line)?;
    let (indent, code) = own.split_at(own.len() - own.trim_start().len());
    // In a template table, a comment would be part of the text.
    if code.starts_with("${") {
        return None;
    }
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    insert(
        Position::new(line, 0),
        format!("{indent}// {DISABLE_NEXT_LINE} {}{line_end}", rule.id()),
    )
}
