//! `twintest check`: analyze, fix, gate, report.
//!
//! Settings, paths and the baseline are checked before any file is written.

use std::mem::ManuallyDrop;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, bail};
use twintest_engine::rules::Verdict;
use twintest_engine::source::Disk;
use twintest_engine::{Analysis, Analyzer, Finding};

use crate::args::{CheckArgs, Incomplete};
use crate::baseline::{Baseline, Comparison};
use crate::coverage::Coverage;
use crate::gate::{Gate, Reported};
use crate::git::{Changes, Repository, Revision};
use crate::problem::Problem;
use crate::report::Report;
use crate::settings::{BaselineSource, Settings};
use crate::{fix, output, paths, progress};

/// How many files an error names.
const EXAMPLES: usize = 5;

pub(crate) fn run(args: CheckArgs) -> Result<ExitCode> {
    let started = Instant::now();
    let settings = &Settings::new(args)?;
    let changes = match &settings.changed_since {
        Some(revision) => Some(Repository::open(&settings.repository)?.changes_since(revision)?),
        None => None,
    };

    // The process ends soon, and freeing these piece by piece would only delay that.
    let analyzer =
        &mut *ManuallyDrop::new(Analyzer::new(Arc::new(Disk), settings.options.clone())?);
    let analysis = &mut *ManuallyDrop::new(progress::run(analyzer, started));
    require_tests(settings, analysis)?;
    let mut baseline = load_baseline(settings, analysis)?;

    let mut fixes = None;
    if settings.fix.fix || settings.fix.diff {
        // What a baseline has accepted stays, unless the baseline is about to be rewritten.
        let accepted = baseline.as_ref().filter(|_| !settings.updates_baseline());
        let wanted = |analysis: &Analysis, finding: &Finding| {
            judge(finding, analysis, accepted, changes.as_ref()).is_some_and(|it| it.is_new())
        };
        fixes = Some(fix::run(settings.fix, analyzer, analysis, &wanted)?);
        baseline = baseline.map(|baseline| baseline.against(analysis));
    }
    if settings.reports_fixes() {
        twintest_engine::fix::plan(analyzer, analysis);
    }

    let mut stale_entries = 0;
    if let Some(BaselineSource::File { path, update }) = &settings.baseline
        && let Some(baseline) = &mut baseline
    {
        if *update {
            baseline.update().write(path)?;
        }
        stale_entries = baseline.stale_entries();
    }

    let judge = |finding| judge(finding, analysis, baseline.as_ref(), changes.as_ref());
    let findings: Vec<_> = analysis.findings.iter().filter_map(judge).collect();
    let report = Report {
        settings,
        analysis,
        source: &Disk,
        gate: Gate::new(settings.limits, &analysis.files, &findings),
        withheld_unchanged: analysis.findings.len() - findings.len(),
        findings,
        stale_entries,
        coverage: Coverage::new(analysis),
        fixes,
        elapsed: (!settings.reports.no_metrics).then(|| started.elapsed()),
    };
    match &report.fixes {
        Some(fixes) if settings.fix.diff => fixes.print_patch(&settings.repository)?,
        // The files are fixed by now, which a report that fails must not hide.
        Some(fixes) => {
            report.publish().inspect_err(|_| output::to_stderr(&fixes.summary().join("\n")))?
        }
        None => report.publish()?,
    }
    if let Some(kind) = settings.fail_on_incomplete {
        require_complete(kind, &report.coverage)?;
    }
    Ok(if report.gate.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn load_baseline<'a>(
    settings: &'a Settings,
    analysis: &Analysis,
) -> Result<Option<Comparison<'a>>> {
    let recorded = match &settings.baseline {
        None => return Ok(None),
        Some(BaselineSource::File { path, update }) => Baseline::read(path, *update)?,
        Some(BaselineSource::Revision(revision)) => {
            let repository = Repository::open(&settings.repository)?;
            let revision = Revision::open(&repository, &repository.commit(revision)?)?;
            Baseline::at(revision, settings, analysis)?
        }
    };
    Ok(Some(Comparison::new(recorded, settings, analysis)))
}

/// How a finding is reported. `None` when it touches no changed file.
fn judge<'a>(
    finding: &'a Finding,
    analysis: &Analysis,
    baseline: Option<&Comparison>,
    changes: Option<&Changes>,
) -> Option<Reported<'a>> {
    let covered = baseline.map(|baseline| baseline.covered(analysis, finding));
    let is_new = |index: usize| covered.as_ref().is_none_or(|covered| !covered[index]);
    let is_changed = |&index: &usize| {
        let participant = &finding.participants[index];
        let paths = [&participant.location.path, &analysis.files[participant.file].path];
        changes.is_none_or(|changes| paths.into_iter().any(|path| changes.contains(path)))
    };
    // Point at what the author just added, and at a copy rather than at the original.
    let count = finding.participants.len();
    let first = usize::from(finding.rule.verdict() != Verdict::Consolidatable);
    let candidates = (first..count).chain(0..first).filter(is_changed);
    let focus = candidates.min_by_key(|&index| !is_new(index))?;
    Some(Reported { finding, baselined: !(0..count).any(is_new), focus })
}

/// Named files may hold no tests, because hooks pass on whatever was committed.
fn require_tests(settings: &Settings, analysis: &Analysis) -> Result<()> {
    let folders = || settings.options.paths.iter().filter(|path| path.is_dir());
    if analysis.files.iter().any(|file| !file.tests.is_empty()) || folders().next().is_none() {
        return Ok(());
    }
    let folders: Vec<_> = folders().map(|folder| paths::shown(folder)).collect();
    let coverage = Coverage::new(analysis);
    let help = match coverage.causes.first() {
        Some(cause) => cause.reason.help(),
        None => "name the folder that holds the tests, or set `include` in `.twintest.json`",
    };
    let patterns = analysis.patterns.join("`, `");
    let problem = Problem::new(format!("no tests found in `{}`", folders.join("`, `")), help)
        .notes([format!("looked for `{patterns}` in files that git does not ignore")])
        .notes(coverage.excluded.iter().take(EXAMPLES).map(|file| file.case().to_string()));
    bail!(problem)
}

fn require_complete(kind: Incomplete, coverage: &Coverage) -> Result<()> {
    let causes = || coverage.causes.iter().filter(|cause| kind.covers(cause.reason.gap()));
    let Some(main) = causes().next() else { return Ok(()) };
    let problem = Problem::new(
        "the analysis is incomplete, and `--fail-on-incomplete` is set",
        main.reason.help(),
    );
    bail!(problem.notes(causes().map(|cause| format!("{}, as in {}", cause.size(), cause.first()))))
}
