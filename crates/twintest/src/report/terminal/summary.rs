//! The last lines of the terminal report: what was compared, what was found, and the gate.

use indicatif::HumanCount;
use twintest_engine::Gap;
use twintest_engine::rules::{Severity, Verdict};

use super::split;
use crate::coverage::{Cause, Coverage};
use crate::fix::Fixes;
use crate::paths;
use crate::report::{Report, Reported};
use crate::settings::BaselineSource;
use crate::style::{DIM, ERROR, GOOD, WARNING, paint};
use crate::text::{counted, visible};

const UNREAD_FILES: usize = 10;
const CAUSES: usize = 2;

/// A warning for each file or config that could not be read.
pub(super) fn unread_files(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for cause in report.coverage.causes.iter().filter(|cause| is_warned_of(cause)) {
        let heading = paint(WARNING, format_args!("warning[{}]", cause.reason.code()));
        let (named, more) = split(&cause.files, report.list_limit(UNREAD_FILES));
        lines.extend(named.iter().map(|case| format!("{heading} {case}")));
        if !more.is_empty() {
            lines.push(format!("{heading} and {}", counted(more.len(), "more file")));
        }
        lines.push(format!("  = help: {}", cause.reason.help()));
    }
    lines
}

fn is_warned_of(cause: &Cause) -> bool {
    cause.reason.gap() != Gap::Expected && !cause.files.is_empty()
}

pub(super) fn lines(report: &Report, minor_hidden: usize) -> Vec<String> {
    let mut lines = vec![compared(&report.coverage)];
    lines.extend(left_out(report));
    lines.extend(report.fixes.iter().flat_map(Fixes::summary));
    lines.push(found(report));
    lines.extend(not_shown(report, minor_hidden));
    let may_have_fix = |it: &Reported| {
        it.is_new()
            && (it.finding.rule.verdict() == Verdict::Redundant || it.finding.table.is_some())
    };
    if report.fixes.is_none() && report.findings.iter().any(may_have_fix) {
        lines.push(
            "  `--diff` previews fixes and `--fix` applies them; add `--unsafe-fixes` for all."
                .to_owned(),
        );
    }
    lines.extend(baseline(report));
    let files = report.settings.reports.reporters.iter().filter_map(|&it| report.file(it));
    lines.extend(files.map(|file| format!("Wrote {}", paths::shown(&file))));
    lines.extend(
        report.elapsed.map(|time| paint(DIM, format_args!("Took {} ms.", time.as_millis()))),
    );
    let verdict = if report.gate.passed() { paint(GOOD, "Passed") } else { paint(ERROR, "Failed") };
    lines.push(format!("{verdict}: {}.", report.gate.reason()));
    lines
}

fn compared(&Coverage { tests, unresolved, files, .. }: &Coverage) -> String {
    let (all, files) = (counted(tests, "test"), counted(files, "file"));
    if unresolved == 0 {
        return format!("Compared {all} in {files}.");
    }
    let compared = tests - unresolved;
    // Rounded down, so that a gap never shows as 100%.
    let percent = (1000 * compared / tests) as f64 / 10.0;
    format!("Compared {} of {all} ({percent}%) in {files}.", HumanCount(compared as u64))
}

fn left_out(report: &Report) -> Vec<String> {
    let causes = report.coverage.causes.iter();
    let causes: Vec<_> = causes.filter(|it| !it.tests.is_empty() || !is_warned_of(it)).collect();
    // A last reason takes no more room than the line that would count it.
    let room = if causes.len() == CAUSES + 1 { CAUSES + 1 } else { report.list_limit(CAUSES) };
    let (main, others) = split(&causes, room);
    let mut lines = Vec::new();
    for cause in main {
        let (size, why) = (cause.size(), cause.reason.why());
        if report.settings.options.all {
            lines.push(format!("  Left out {size} because {why}; {}.", cause.reason.help()));
            let mut places: Vec<_> =
                cause.tests.iter().chain(&cause.files).map(|it| it.place()).collect();
            places.dedup();
            lines.extend(places.iter().map(|place| format!("    at {place}")));
        } else {
            lines.push(format!("  Left out {size} because {why}, as at {}", cause.first().place()));
        }
    }
    if !others.is_empty() {
        let (count, reasons) = (others.iter().map(|it| it.count()).sum::<usize>(), others.len());
        let reasons = counted(reasons, "other reason");
        lines.push(format!("  Left out {count} more for {reasons}; `--all` lists everything."));
    }
    lines
}

fn found(report: &Report) -> String {
    let count = |severity| {
        let new = report.findings.iter().filter(|it| it.is_new());
        new.filter(|it| it.finding.severity == severity).count()
    };
    let minor = report.findings.iter().filter(|it| it.finding.minor).count();
    let counts = [
        (count(Severity::Error), "error"),
        (count(Severity::Warning), "warning"),
        (minor, "minor finding"),
    ];
    let new = if report.settings.baseline.is_some() { "new " } else { "" };
    let counts = counts.into_iter().filter(|&(count, _)| count > 0);
    match &counts.map(|(count, noun)| counted(count, noun)).collect::<Vec<_>>()[..] {
        [] => format!("Found no {new}duplicates."),
        [only] => format!("Found {only}."),
        [others @ .., last] => format!("Found {} and {last}.", others.join(", ")),
    }
}

fn not_shown(report: &Report, minor: usize) -> Option<String> {
    let baselined = report.findings.iter().filter(|it: &&Reported| it.baselined).count();
    let counts = [
        (minor, "minor (see `--all`)"),
        (baselined, "in the baseline"),
        (report.withheld_unchanged, "in unchanged files"),
        (report.analysis.suppressed, "suppressed by comments"),
    ];
    let counts = counts.into_iter().filter(|&(count, _)| count > 0);
    let counts: Vec<_> =
        counts.map(|(count, why)| format!("{} {why}", HumanCount(count as u64))).collect();
    (!counts.is_empty()).then(|| format!("  Not shown: {}.", counts.join(", ")))
}

fn baseline(report: &Report) -> Option<String> {
    match (report.settings.baseline.as_ref()?, report.stale_entries) {
        (BaselineSource::File { path, update: true }, _) => {
            Some(format!("Wrote the baseline {}", paths::shown(path)))
        }
        (BaselineSource::Revision(revision), _) => {
            Some(format!("  The baseline is the revision {}.", visible(revision)))
        }
        (_, 0) => None,
        (_, 1) => {
            Some("  The baseline has 1 stale entry; `--update-baseline` drops it.".to_owned())
        }
        (_, stale) => Some(format!(
            "  The baseline has {stale} stale entries; `--update-baseline` drops them."
        )),
    }
}
