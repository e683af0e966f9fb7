//! The report for people: the findings that matter most with their code, then a short summary.
//!
//! Every line starts with our own words, so nobody's title or path can pose as a line of ours.

mod snippet;
mod summary;

use std::collections::BTreeMap;

use twintest_engine::rules::Verdict;
use twintest_engine::{Finding, Location, Subject};

use super::{Report, Reported};
use crate::paths;
use crate::style::{self, BOLD, DIM, paint};
use crate::text::{counted, visible};

/// A report with at most this many findings shows them all.
const SHORT_REPORT: usize = 20;
/// A longer one shows this many with their code, and then this many in a line each.
const WITH_CODE: usize = 8;
const IN_A_LINE: usize = 20;
/// How many places a finding's one line names.
const PLACES: usize = 4;

pub(super) fn render(report: &Report) -> String {
    let unknown = report.findings.iter().filter(|reported| !reported.baselined);
    let (minor, major): (Vec<&Reported>, Vec<&Reported>) =
        unknown.partition(|reported| reported.finding.minor);
    let is_short = minor.len() + major.len() <= SHORT_REPORT;

    let (quoted, rest) =
        split(&major, if is_short { SHORT_REPORT } else { report.list_limit(WITH_CODE) });
    let (listed, unlisted) = split(rest, IN_A_LINE);
    let minor_listed = if is_short { &minor[..] } else { &[] };

    let mut quoter = snippet::Quoter::new(report);
    let mut paragraphs: Vec<_> = quoted.iter().map(|reported| quoter.render(reported)).collect();
    let lines =
        listed.iter().chain(minor_listed).map(|reported| one_line(report, reported.finding));
    paragraphs.push(lines.chain(tally(unlisted)).collect::<Vec<_>>().join("\n"));
    paragraphs.push(summary::unread_files(report).join("\n"));
    // Only named files can be without tests, and a commit hook should not remark on those.
    if report.coverage.tests > 0 {
        paragraphs.push(summary::lines(report, minor.len() - minor_listed.len()).join("\n"));
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.iter_mut().for_each(|paragraph| paragraph.push('\n'));
    paragraphs.join("\n")
}

fn split<T>(list: &[T], at_most: usize) -> (&[T], &[T]) {
    list.split_at(at_most.min(list.len()))
}

/// Where to look for a participant. When the finding is about one case of a table, that is its row.
fn spot<'a>(report: &Report<'a>, finding: &'a Finding, index: usize) -> &'a Location {
    let participant = &finding.participants[index];
    let row = match (participant.subject, finding.rule.verdict()) {
        (Subject::Test(test), Verdict::Redundant | Verdict::NameCollision) => {
            report.analysis.files[participant.file].tests[test as usize].row.as_deref()
        }
        _ => None,
    };
    row.and_then(|row| row.location.as_ref()).unwrap_or(&participant.location)
}

fn one_line(report: &Report, finding: &Finding) -> String {
    let (style, level) = match finding.minor {
        true => (DIM, "minor"),
        false => (style::of(finding.severity), finding.severity.name()),
    };
    let mut locations: Vec<_> =
        (0..finding.participants.len()).map(|index| spot(report, finding, index)).collect();
    locations.dedup();
    let first = locations[0];
    let (named, more) = split(&locations[1..], PLACES - 1);
    let mut places = paths::place(first);
    for location in named {
        places += &match location.path == first.path {
            true => format!(", line {}", location.start.line),
            false => format!(", {}", paths::place(location)),
        };
    }
    if !more.is_empty() {
        places += ", …";
    }
    let heading = paint(style, format_args!("{level}[{}]", finding.rule.id()));
    format!("{heading} {places}: {}", visible(&finding.message))
}

fn tally(unlisted: &[&Reported]) -> Option<String> {
    let mut by_rule = BTreeMap::new();
    for reported in unlisted {
        *by_rule.entry(reported.finding.rule).or_insert(0) += 1;
    }
    let counts: Vec<_> =
        by_rule.iter().map(|(rule, count)| format!("{count} {}", rule.id())).collect();
    let more = paint(BOLD, format_args!("… and {}", counted(unlisted.len(), "more finding")));
    (!unlisted.is_empty()).then(|| format!("{more}: {}. `--all` shows them.", counts.join(", ")))
}
