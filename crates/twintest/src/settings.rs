//! Flags and the config file, settled into one value before any work starts.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use twintest_engine::Options;
use twintest_engine::source::Disk;

use crate::args::{CheckArgs, FixArgs, Incomplete, ProjectArgs, ReportArgs, Reporter};
use crate::config::Config;
use crate::gate::Limits;
use crate::paths;
use crate::problem::Problem;

#[derive(Debug)]
pub(crate) struct Settings {
    pub options: Options,
    /// What paths in `jsonl`, `json` and `html` are relative to.
    pub report_base: PathBuf,
    /// What paths in `sarif`, `github`, baselines and fingerprints are relative to.
    pub repository: PathBuf,
    /// Each reporter is listed once, and those that write files come first.
    pub reports: ReportArgs,
    pub baseline: Option<BaselineSource>,
    pub changed_since: Option<String>,
    pub limits: Limits,
    pub fail_on_incomplete: Option<Incomplete>,
    pub fix: FixArgs,
}

#[derive(Debug)]
pub(crate) enum BaselineSource {
    File { path: PathBuf, update: bool },
    Revision(String),
}

impl Settings {
    pub(crate) fn new(args: CheckArgs) -> Result<Settings> {
        let CheckArgs { paths, rules, all, threads, project, mut reports, gate, fix } = args;
        reports.reporters.sort();
        reports.reporters.dedup();
        reject_conflicts(&reports, fix)?;
        if reports.output.to_string_lossy().ends_with(std::path::is_separator) {
            reports.output.push("twintest");
        }

        let mut paths = paths.iter().map(|path| existing(path)).collect::<Result<Vec<_>>>()?;
        paths.sort();
        paths.dedup();
        let repository = paths::repository_root(paths::common_folder(&paths)).to_owned();
        let report_base = match &*paths {
            [only] if only.is_dir() => only.clone(),
            _ => paths::working_directory().to_owned(),
        };

        let (config, mut options) = configure(&project, paths)?;
        for (rule, level) in rules {
            options.levels.set(rule, level.severity());
        }
        options.all = all;
        options.behavior_keys = reports.emit_test_fingerprints;
        options.threads = threads.map(usize::from);

        let file = gate.baseline.map(|file| paths::working_directory().join(file));
        let baseline = match (gate.baseline_from_ref, file.or_else(|| config.baseline())) {
            (Some(revision), _) => Some(BaselineSource::Revision(revision)),
            (None, Some(path)) => Some(BaselineSource::File { path, update: gate.update_baseline }),
            (None, None) if gate.update_baseline => bail!(Problem::new(
                "`--update-baseline` has no file to write",
                "add `--baseline twintest-baseline.json`, or set `baseline` in `.twintest.json`",
            )),
            (None, None) => None,
        };
        let threshold = gate.threshold.or(config.threshold).unwrap_or_default().0;
        let limits =
            Limits { threshold, new_findings: gate.fail_on_new, has_baseline: baseline.is_some() };
        Ok(Settings {
            options,
            report_base,
            repository,
            reports,
            baseline,
            changed_since: gate.changed_since,
            limits,
            fail_on_incomplete: gate.fail_on_incomplete,
            fix,
        })
    }

    pub(crate) fn updates_baseline(&self) -> bool {
        matches!(self.baseline, Some(BaselineSource::File { update: true, .. }))
    }

    /// Whether a report says how each finding is fixed, which takes a second look at its files.
    pub(crate) fn reports_fixes(&self) -> bool {
        let has_edits = |reporter| !matches!(reporter, &Reporter::Terminal | &Reporter::Github);
        !self.fix.diff && (self.fix.unsafe_fixes || self.reports.reporters.iter().any(has_edits))
    }
}

/// The config that governs `paths`, and the options for analyzing them.
pub(crate) fn configure(args: &ProjectArgs, paths: Vec<PathBuf>) -> Result<(Config, Options)> {
    let config = match &args.config {
        Some(file) => Config::read(&Disk, &existing(file)?)?,
        None => Config::nearest(&Disk, paths::common_folder(&paths))?,
    };
    let mut options = config.options(paths);
    options.globals |= args.globals;
    Ok((config, options))
}

/// The absolute path of something that the user named. A linked file keeps its own name.
pub(crate) fn existing(path: &Path) -> Result<PathBuf> {
    let resolve = || -> io::Result<PathBuf> {
        let absolute = std::path::absolute(path)?;
        match (absolute.parent(), absolute.file_name()) {
            (Some(folder), Some(name)) if !absolute.metadata()?.is_dir() => {
                Ok(dunce::canonicalize(folder)?.join(name))
            }
            _ => dunce::canonicalize(absolute),
        }
    };
    resolve().map_err(|error| {
        let help = "check the path; `twintest --help` lists the commands";
        Problem::new(format!("cannot read `{}`: {error}", path.display()), help).into()
    })
}

fn reject_conflicts(reports: &ReportArgs, fix: FixArgs) -> Result<()> {
    let has = |reporter| reports.reporters.contains(&reporter);
    let (message, help) = if has(Reporter::Jsonl)
        && (has(Reporter::Terminal) || has(Reporter::Github))
    {
        (
            "`jsonl` cannot share stdout with another reporter",
            "use `json` to get the records in a file",
        )
    } else if reports.emit_test_fingerprints && !has(Reporter::Jsonl) {
        ("`--emit-test-fingerprints` needs the `jsonl` reporter", "add `--reporters jsonl`")
    } else if reports.debug_memory && !has(Reporter::Jsonl) {
        ("`--debug-memory` needs the `jsonl` reporter", "add `--reporters jsonl`")
    } else if fix.diff && reports.reporters != [Reporter::Terminal] {
        ("`--diff` prints a patch in place of any report", "drop `--reporters`, or drop `--diff`")
    } else {
        return Ok(());
    };
    bail!(Problem::new(message, help))
}
