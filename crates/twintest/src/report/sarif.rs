//! SARIF 2.1.0, within the limits of GitHub code scanning.

use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use twintest_engine::rules::{Rule, Severity};
use twintest_engine::{Edit, Fix, Location, Participant};

use super::{Report, Reported};
use crate::coverage::{self, ExcludedFile};
use crate::text::{counted, shorten, visible};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// Code scanning keeps this many results of a run, and this many locations of a result.
const RESULT_LIMIT: usize = 5000;
const LOCATION_LIMIT: usize = 100;
/// How many related locations a message links to. Code scanning shows only those.
const LINK_LIMIT: usize = 10;
const TEXT_LIMIT: usize = 1000;
const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut findings: Vec<_> = report.findings.iter().filter(|it| !it.finding.minor).collect();
    findings.sort_by_key(|reported| reported.baselined);
    let results: Vec<_> = findings.iter().take(RESULT_LIMIT).map(|it| result(report, it)).collect();

    let excluded = report.coverage.excluded.iter().take(RESULT_LIMIT);
    let mut notifications: Vec<_> = excluded.map(|file| notification(report, file)).collect();
    if let dropped @ 1.. = findings.len() - results.len() {
        let text = format!("{} did not fit; the json report has all", counted(dropped, "finding"));
        notifications.push(json!({ "level": "warning", "message": { "text": text } }));
    }

    let mut run = json!({
        "tool": { "driver": {
            "name": "twintest",
            "version": env!("CARGO_PKG_VERSION"),
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "rules": Rule::ALL.map(descriptor),
        } },
        "columnKind": "utf16CodeUnits",
        "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notifications }],
        "properties": { "suppressionsApplied": report.analysis.suppressed },
    });
    // `json!` would copy them.
    run["results"] = results.into();
    let mut log = json!({ "$schema": SCHEMA, "version": "2.1.0" });
    log["runs"] = vec![run].into();
    crate::json::write_line(out, &log)
}

fn descriptor(rule: Rule) -> Value {
    let level = rule.default_severity();
    json!({
        "id": rule.id(),
        "shortDescription": { "text": rule.summary() },
        "fullDescription": { "text": rule.summary() },
        "help": { "text": rule.page(), "markdown": rule.page() },
        "defaultConfiguration": {
            "enabled": level.is_some(),
            "level": level.unwrap_or(Severity::Warning).name(),
        },
        "properties": { "tags": ["maintainability", "tests"] },
    })
}

fn result(report: &Report, &Reported { finding, baselined, focus }: &Reported) -> Value {
    let numbered = finding.participants.iter().enumerate();
    let others: Vec<_> = numbered.filter(|&(id, _)| id != focus).take(LOCATION_LIMIT - 1).collect();
    let link = |&(id, Participant { location, .. }): &(usize, &Participant)| {
        let path = report.repository_path(&location.path);
        format!("[{}:{}]({id})", plain(&path), location.start.line)
    };
    let links: Vec<_> = others.iter().take(LINK_LIMIT).map(link).collect();
    let (message, action) = (plain(&finding.message), plain(&finding.action));
    let related = |&(id, participant): &(usize, &Participant)| {
        let mut related = place(report, participant);
        related["id"] = id.into();
        related
    };
    let mut result = json!({
        "ruleId": finding.rule.id(),
        "ruleIndex": finding.rule as usize,
        "level": finding.severity.name(),
        "message": { "text": format!("{message}. See {}. To resolve it, {action}.", links.join(", ")) },
        "locations": [place(report, &finding.participants[focus])],
        "relatedLocations": others.iter().map(related).collect::<Value>(),
        "partialFingerprints": { "twintest/v1": report.fingerprint(finding).to_string() },
        "properties": { "verdict": finding.rule.verdict().name() },
    });
    if report.settings.baseline.is_some() {
        result["baselineState"] = if baselined { "unchanged" } else { "new" }.into();
    }
    if let Some(planned) = &finding.fix {
        result["fixes"] = vec![fix(report, planned)].into();
    }
    result
}

fn fix(report: &Report, fix: &Fix) -> Value {
    let replacement = |edit: &Edit| json!({ "deletedRegion": region(&edit.location), "insertedContent": { "text": edit.replacement } });
    let change = |edits: &[Edit]| {
        json!({
            "artifactLocation": artifact(report, edits[0].path()),
            "replacements": edits.iter().map(replacement).collect::<Value>(),
        })
    };
    json!({
        "description": { "text": plain(&fix.description) },
        "artifactChanges": fix.edits.chunk_by(|a, b| a.path() == b.path()).map(change).collect::<Value>(),
        "properties": { "applicability": super::applicability(fix) },
    })
}

fn notification(report: &Report, file: &ExcludedFile) -> Value {
    json!({
        "level": "note",
        "descriptor": { "id": file.exclusion.reason.code() },
        "message": { "text": plain(&coverage::describe(file.exclusion)) },
        "locations": [{ "physicalLocation": { "artifactLocation": artifact(report, file.path) } }],
    })
}

fn place(report: &Report, Participant { location, title, .. }: &Participant) -> Value {
    json!({
        "physicalLocation": {
            "artifactLocation": artifact(report, &location.path),
            "region": region(location),
        },
        "message": { "text": format!("\"{}\"", plain(title)) },
    })
}

fn artifact(report: &Report, path: &Path) -> Value {
    let uri = utf8_percent_encode(&report.repository_path(path), ESCAPED_IN_PATHS).to_string();
    json!({ "uri": uri, "uriBaseId": "%SRCROOT%" })
}

fn region(Location { start, end, .. }: &Location) -> Value {
    json!({
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    })
}

/// In a SARIF message, brackets make links and braces make placeholders.
fn plain(text: &str) -> String {
    let mut escaped = String::new();
    for character in visible(&shorten(text, TEXT_LIMIT)).chars() {
        match character {
            '\\' | '[' | ']' => escaped.push('\\'),
            '{' | '}' => escaped.push(character),
            _ => {}
        }
        escaped.push(character);
    }
    escaped
}
