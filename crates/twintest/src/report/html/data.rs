//! What the page shows. `page/data.d.ts` describes the same types to its script.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;
use twintest_engine::rules::Rule;
use twintest_engine::{self as engine, Applicability, Location};

use crate::coverage::{self, Case};
use crate::report::{Report, Reported};
use crate::text::{cut, shorten, visible, visible_code};

/// In characters. These keep the file linear in size, and the script's comparison quick.
const TEXT_LIMIT: usize = 2_000;
const CODE_LIMIT: usize = 12_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Page<'a> {
    project: String,
    version: &'static str,
    passed: bool,
    gate: String,
    tests: usize,
    files: usize,
    unresolved: usize,
    suppressed: usize,
    withheld: usize,
    stale: usize,
    rules: BTreeMap<&'static str, &'static str>,
    findings: Vec<Finding<'a>>,
    snippets: Vec<Snippet>,
    causes: Vec<Cause>,
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'static str,
    severity: &'static str,
    verdict: &'static str,
    minor: bool,
    baselined: bool,
    fingerprint: String,
    message: String,
    action: String,
    participants: Vec<Participant>,
    table: Option<Table<'a>>,
    fix: Option<Fix>,
}

#[derive(Serialize)]
struct Participant {
    title: String,
    inert: bool,
    /// An index into `Page::snippets`, since the rows of a table and the calls of a helper share one.
    snippet: usize,
    /// The registering file, if the code is in another.
    registrar: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Table<'a> {
    first: usize,
    columns: Vec<Cow<'a, str>>,
    rows: Vec<Vec<String>>,
    lines_saved: u32,
}

#[derive(Serialize)]
struct Fix {
    safe: bool,
    description: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Snippet {
    path: String,
    line: u32,
    end_line: u32,
    code: String,
    cut: bool,
}

#[derive(Serialize)]
struct Cause {
    code: &'static str,
    why: &'static str,
    help: &'static str,
    tests: usize,
    files: usize,
    places: Vec<Place>,
}

#[derive(Serialize)]
struct Place {
    path: String,
    /// The path and line of the construct at fault.
    at: Option<(String, u32)>,
    detail: String,
    /// Zero for trouble with the file as a whole.
    tests: usize,
}

impl<'a> Page<'a> {
    pub(super) fn new(report: &Report<'a>) -> Page<'a> {
        let participants = report.findings.iter().flat_map(|it| &it.finding.participants);
        let quoted = Vec::from_iter(BTreeSet::from_iter(participants.map(|it| &it.location)));
        let by_file = quoted.chunk_by(|a, b| a.path == b.path);
        let name = report.settings.report_base.file_name().unwrap_or_default();
        Page {
            project: text(&name.to_string_lossy()),
            version: env!("CARGO_PKG_VERSION"),
            passed: report.gate.passed(),
            gate: report.gate.reason(),
            tests: report.coverage.tests,
            files: report.coverage.files,
            unresolved: report.coverage.unresolved,
            suppressed: report.analysis.suppressed,
            withheld: report.withheld_unchanged,
            stale: report.stale_entries,
            rules: Rule::ALL.iter().map(|rule| (rule.id(), rule.summary())).collect(),
            findings: report.findings.iter().map(|&it| finding(report, it, &quoted)).collect(),
            snippets: by_file.flat_map(|locations| snippets(report, locations)).collect(),
            causes: report.coverage.causes.iter().map(|it| cause(report, it)).collect(),
        }
    }
}

fn finding<'a>(report: &Report, reported: Reported<'a>, quoted: &[&Location]) -> Finding<'a> {
    let Reported { finding, baselined, .. } = reported;
    let participant = |it: &engine::Participant| {
        let registrar = &report.analysis.files[it.file].path;
        Participant {
            title: text(&it.title),
            inert: it.inert,
            snippet: quoted.partition_point(|&other| *other < it.location),
            registrar: (*registrar != it.location.path).then(|| path(report, registrar)),
        }
    };
    Finding {
        rule: finding.rule.id(),
        severity: finding.severity.name(),
        verdict: finding.rule.verdict().name(),
        minor: finding.minor,
        baselined,
        fingerprint: report.fingerprint(finding).to_string(),
        message: text(&finding.message),
        action: text(&finding.action),
        participants: finding.participants.iter().map(participant).collect(),
        table: finding.table.as_ref().map(|table| Table {
            first: table.first,
            columns: table.columns.iter().map(|name| visible(name)).collect(),
            rows: table.rows.iter().map(|row| row.iter().map(|it| text(it)).collect()).collect(),
            lines_saved: table.lines_saved,
        }),
        fix: finding.fix.as_ref().map(|fix| Fix {
            safe: fix.applicability == Applicability::Safe,
            description: text(&fix.description),
        }),
    }
}

/// Quotes places in one file. If it can no longer be read, the page shows the places alone.
fn snippets(report: &Report, locations: &[&Location]) -> Vec<Snippet> {
    let path = path(report, &locations[0].path);
    let text = report.source.text(&locations[0].path).unwrap_or_default();
    let quote = |location: &&Location| {
        let (before, rest) =
            text.split_at_checked(location.span.start as usize).unwrap_or_default();
        let code = rest.get(..location.span.range().len()).unwrap_or_default();
        let indent = &before[before.trim_end_matches([' ', '\t']).len()..];
        let kept = cut(code, CODE_LIMIT);
        Snippet {
            path: path.clone(),
            line: location.start.line,
            end_line: location.end.line,
            code: visible_code(&kept.unwrap_or(code).replace(&format!("\n{indent}"), "\n")),
            cut: kept.is_some(),
        }
    };
    locations.iter().map(quote).collect()
}

fn cause(report: &Report, cause: &coverage::Cause) -> Cause {
    let mut counts = BTreeMap::new();
    for (cases, weight) in [(&cause.files, 0), (&cause.tests, 1)] {
        for &Case { path, exclusion } in cases {
            *counts.entry((path, &exclusion.location, &exclusion.detail)).or_default() += weight;
        }
    }
    let places = counts.into_iter().map(|((file, location, detail), tests)| Place {
        path: path(report, file),
        at: location.as_ref().map(|it| (path(report, &it.path), it.start.line)),
        detail: text(detail),
        tests,
    });
    Cause {
        code: cause.reason.code(),
        why: cause.reason.why(),
        help: cause.reason.help(),
        tests: cause.tests.len(),
        files: cause.files.len(),
        places: places.collect(),
    }
}

fn path(report: &Report, path: &Path) -> String {
    text(&report.path(path))
}

fn text(untrusted: &str) -> String {
    visible(&shorten(untrusted, TEXT_LIMIT)).into_owned()
}
