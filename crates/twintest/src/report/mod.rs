//! The outcome of a run, and the reporters that translate it. No reporter decides anything.

mod github;
mod html;
mod records;
mod sarif;
mod terminal;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use twintest_engine::source::Source;
use twintest_engine::{Analysis, Applicability, Finding, Fix, Key};

use crate::args::Reporter;
use crate::coverage::Coverage;
use crate::fix::Fixes;
use crate::gate::{Gate, Reported};
use crate::problem::Problem;
use crate::settings::Settings;
use crate::{baseline, output, paths};

pub(crate) struct Report<'a> {
    pub settings: &'a Settings,
    pub analysis: &'a Analysis,
    /// For reading again the files that a report quotes.
    pub source: &'a dyn Source,
    /// Ranked, and without those that `--changed-since` withholds.
    pub findings: Vec<Reported<'a>>,
    pub withheld_unchanged: usize,
    /// Baseline entries that no finding needs any more.
    pub stale_entries: usize,
    pub coverage: Coverage<'a>,
    pub gate: Gate,
    /// What `--fix` did. The findings are those that it left.
    pub fixes: Option<Fixes>,
    /// `None` under `--no-metrics`.
    pub elapsed: Option<Duration>,
}

impl Report<'_> {
    /// Makes every report that was asked for.
    pub(crate) fn publish(&self) -> Result<()> {
        for &reporter in &self.settings.reports.reporters {
            match reporter {
                Reporter::Json => self.to_file(reporter, records::write_json)?,
                Reporter::Jsonl => output::to_stdout(|out| records::write_jsonl(self, out))?,
                Reporter::Html => self.to_file(reporter, html::write)?,
                Reporter::Sarif => self.to_file(reporter, sarif::write)?,
                Reporter::Github => output::to_stdout(|out| github::write(self, out))?,
                Reporter::Terminal => output::print_styled(&terminal::render(self))?,
            }
        }
        Ok(())
    }

    /// `path` as `jsonl`, `json` and `html` give it.
    pub(crate) fn path(&self, path: &Path) -> String {
        paths::relative(path, &self.settings.report_base)
    }

    /// `path` as `sarif` and `github` give it.
    pub(crate) fn repository_path(&self, path: &Path) -> String {
        paths::relative(path, &self.settings.repository)
    }

    /// Names a finding in a way that survives moved lines, reformatting and another checkout.
    pub(crate) fn fingerprint(&self, finding: &Finding) -> Key {
        let mut participants: Vec<Key> = (finding.participants.iter())
            .map(|participant| {
                let path = self.repository_path(&self.analysis.files[participant.file].path);
                Key::of(path).then(Key::of(baseline::stable_title(&participant.title)))
            })
            .collect();
        participants.sort();
        participants.into_iter().fold(Key::of(finding.rule.id()), Key::then)
    }

    /// How long a list may be that is `usual` long without `--all`.
    fn list_limit(&self, usual: usize) -> usize {
        if self.settings.options.all { usize::MAX } else { usual }
    }

    /// Where `reporter` writes, if that is a file.
    fn file(&self, reporter: Reporter) -> Option<PathBuf> {
        let extension = match reporter {
            Reporter::Json => "json",
            Reporter::Html => "html",
            Reporter::Sarif => "sarif",
            Reporter::Github | Reporter::Jsonl | Reporter::Terminal => return None,
        };
        let mut file =
            paths::working_directory().join(&self.settings.reports.output).into_os_string();
        file.push(format!(".{extension}"));
        Some(file.into())
    }

    fn to_file(
        &self,
        reporter: Reporter,
        write: fn(&Report, &mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let file = self.file(reporter).expect("the reporter writes a file");
        output::replace_file(&file, |out| write(self, out)).map_err(|error| {
            let message = format!("cannot write the report `{}`: {error}", paths::shown(&file));
            Problem::new(message, "choose another place with `--output STEM`").into()
        })
    }
}

fn applicability(fix: &Fix) -> &'static str {
    match fix.applicability {
        Applicability::Safe => "safe",
        Applicability::Unsafe => "unsafe",
    }
}
