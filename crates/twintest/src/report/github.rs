//! Annotations for GitHub Actions: one workflow command for each new finding.

use std::io::{self, Write};

use twintest_engine::Gap;

use super::{Report, Reported};
use crate::coverage;
use crate::text::{shorten, visible};

/// How many of the other participants a message lists.
const LISTED: usize = 10;
const TITLE_LIMIT: usize = 200;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for &Reported { finding, focus, .. } in report.findings.iter().filter(|it| it.is_new()) {
        let location = &finding.participants[focus].location;
        let (start, end) = (location.start, location.end);
        let mut properties = vec![
            ("file", report.repository_path(&location.path)),
            ("line", start.line.to_string()),
            ("endLine", end.line.to_string()),
        ];
        // GitHub takes columns only for an annotation on one line.
        if start.line == end.line {
            properties.push(("col", start.column.to_string()));
            properties.push(("endColumn", end.column.to_string()));
        }
        properties.push(("title", format!("twintest ({})", finding.rule.id())));

        let mut lines = vec![finding.message.clone()];
        let listed = report.list_limit(LISTED);
        lines.extend(finding.participants.iter().take(listed).map(|participant| {
            let (location, title) =
                (&participant.location, shorten(&participant.title, TITLE_LIMIT));
            format!("- {}:{} {title}", report.repository_path(&location.path), location.start.line)
        }));
        if let more @ 1.. = finding.participants.len().saturating_sub(listed) {
            lines.push(format!("- and {more} more"));
        }
        lines.push(format!("help: {}", finding.action));
        command(out, finding.severity.name(), &properties, &lines)?;
    }

    let gaps = report.coverage.causes.iter().filter(|cause| cause.reason.gap() != Gap::Expected);
    for case in gaps.flat_map(|cause| &cause.files) {
        let location = case.exclusion.location.as_ref();
        let path = report.repository_path(location.map_or(case.path, |it| &it.path));
        let line = location.map_or(1, |it| it.start.line).to_string();
        let title = format!("twintest ({})", case.exclusion.reason.code());
        let lines =
            [coverage::describe(case.exclusion), format!("help: {}", case.exclusion.reason.help())];
        command(out, "notice", &[("file", path), ("line", line), ("title", title)], &lines)?;
    }
    Ok(())
}

/// Writes `::name key=value,...::message`, with the escapes that the runner undoes.
fn command(
    out: &mut dyn Write,
    name: &str,
    properties: &[(&str, String)],
    lines: &[String],
) -> io::Result<()> {
    let data = |text: &String| visible(text).replace('%', "%25");
    let property = |(key, value): &(&str, String)| {
        format!("{key}={}", data(value).replace(':', "%3A").replace(',', "%2C"))
    };
    let properties: Vec<_> = properties.iter().map(property).collect();
    let lines: Vec<_> = lines.iter().map(data).collect();
    writeln!(out, "::{name} {}::{}", properties.join(","), lines.join("%0A"))
}
