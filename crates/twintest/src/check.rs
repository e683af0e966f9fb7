//! `twintest check`: analyze, gate, report.

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use twintest_engine::Analyzer;
use twintest_engine::source::Disk;

use crate::args::CheckArgs;
use crate::coverage::Coverage;
use crate::gate::Gate;
use crate::report::{Report, Reported};
use crate::settings::Settings;

pub(crate) fn run(args: CheckArgs) -> Result<ExitCode> {
    let started = Instant::now();
    let settings = &Settings::new(args)?;
    let analysis = &Analyzer::new(Arc::new(Disk), settings.options.clone())?.run(&|| {});
    let coverage = Coverage::new(analysis);
    if coverage.tests == 0 && settings.options.paths.iter().any(|path| path.is_dir()) {
        anyhow::bail!("no tests found; looked for {:?}", analysis.patterns);
    }
    let findings: Vec<_> =
        analysis.findings.iter().map(|finding| Reported { finding, baselined: false }).collect();
    let report = Report {
        settings,
        analysis,
        source: &Disk,
        gate: Gate::new(settings.limits, &analysis.files, &findings),
        findings,
        withheld_unchanged: 0,
        stale_entries: 0,
        coverage,
        elapsed: (!settings.reports.no_metrics).then(|| started.elapsed()),
    };
    report.publish()?;
    Ok(if report.gate.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
