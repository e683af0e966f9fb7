//! Writes the fixes that the engine has worked out and verified, or prints them as a patch.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use twintest_engine::fix::{self, FixedFile, Refused};
use twintest_engine::source::{Disk, Source};
use twintest_engine::{Analysis, Analyzer, Applicability, Finding};

use crate::args::FixArgs;
use crate::text::{counted, visible, visible_code};
use crate::{output, patch, paths};

/// What `--fix` did, or what it would do under `--diff`.
#[derive(Debug)]
pub(crate) struct Fixes {
    pub fixed: usize,
    pub files: Vec<FixedFile>,
    pub needs_unsafe: usize,
    pub refused: Vec<Refused>,
    /// Files that have fixes but were left as they are.
    pub skipped: Vec<(Arc<Path>, io::Error)>,
    is_preview: bool,
}

/// Fixes the `wanted` findings, and brings `analyzer` and `analysis` up to date with the disk.
pub(crate) fn run(
    args: FixArgs,
    analyzer: &mut Analyzer,
    analysis: &mut Analysis,
    wanted: &dyn Fn(&Analysis, &Finding) -> bool,
) -> Result<Fixes> {
    let limit = if args.unsafe_fixes { Applicability::Unsafe } else { Applicability::Safe };
    let outcome = fix::apply(analyzer, analysis, limit, wanted)?;
    let mut fixes = Fixes {
        fixed: outcome.fixed,
        files: Vec::new(),
        needs_unsafe: outcome.needs_unsafe,
        refused: outcome.refused,
        skipped: Vec::new(),
        is_preview: args.diff,
    };
    for file in outcome.files {
        match check_unchanged(&file).and_then(|()| if args.diff { Ok(()) } else { write(&file) }) {
            Ok(()) => fixes.files.push(file),
            Err(error) => fixes.skipped.push((file.path, error)),
        }
    }
    if let Some(fixed) = outcome.analysis.filter(|_| !args.diff) {
        *analyzer = Analyzer::new(Arc::new(Disk), analyzer.options().clone())?;
        if fixes.skipped.is_empty() {
            *analysis = fixed;
        } else {
            *analysis = analyzer.run(&|| {});
            let unfixed = analysis.findings.len().saturating_sub(fixed.findings.len());
            fixes.fixed = fixes.fixed.saturating_sub(unfixed);
        }
    }
    Ok(fixes)
}

fn check_unchanged(file: &FixedFile) -> io::Result<()> {
    match String::from_utf8(Disk.read(&file.path)?) {
        Ok(text) if text == file.before => Ok(()),
        Ok(_) => Err(io::Error::other("it changed while twintest ran")),
        Err(_) => Err(io::Error::other("it is not valid UTF-8")),
    }
}

fn write(file: &FixedFile) -> io::Result<()> {
    output::replace_file(&file.path, |out| out.write_all(file.after.as_bytes()))
}

impl Fixes {
    /// The patch goes to stdout, ready for `git apply`, and the summary to stderr.
    pub(crate) fn print_patch(&self, repository: &Path) -> Result<()> {
        let mut patch = patch::render(&self.files, repository);
        if io::stdout().is_terminal() {
            patch = visible_code(&patch);
        }
        output::to_stdout(|out| out.write_all(patch.as_bytes()))?;
        output::to_stderr(&self.summary().join("\n"));
        Ok(())
    }

    pub(crate) fn summary(&self) -> Vec<String> {
        let verb = if self.is_preview { "Would fix" } else { "Fixed" };
        let (findings, files) = (counted(self.fixed, "finding"), counted(self.files.len(), "file"));
        let mut lines = vec![match (self.files.len(), self.lines_saved()) {
            (0, _) => format!("{verb} nothing."),
            (_, 0) => format!("{verb} {findings} in {files}."),
            (_, saved) => {
                format!("{verb} {findings} in {files}, saving {}.", counted(saved, "line"))
            }
        }];
        if self.needs_unsafe > 0 {
            let findings = counted(self.needs_unsafe, "more finding");
            lines.push(format!(
                "  `--unsafe-fixes` would fix {findings}; preview that with `--diff`."
            ));
        }
        for (why, refused) in self.refusals() {
            let (findings, place) = (counted(refused.len(), "finding"), &refused[0].location);
            lines.push(format!("  Left {findings} because {why}, as at {}", paths::place(place)));
        }
        for (path, error) in &self.skipped {
            lines.push(format!(
                "  Skipped {}: {}.",
                paths::shown(path),
                visible(&error.to_string())
            ));
        }
        lines
    }

    pub(crate) fn refusals(&self) -> BTreeMap<&'static str, Vec<&Refused>> {
        let mut by_cause: BTreeMap<_, Vec<_>> = BTreeMap::new();
        self.refused
            .iter()
            .for_each(|refused| by_cause.entry(refused.why).or_default().push(refused));
        by_cause
    }

    pub(crate) fn lines_saved(&self) -> usize {
        let before: usize = self.files.iter().map(|file| file.before.lines().count()).sum();
        before.saturating_sub(self.files.iter().map(|file| file.after.lines().count()).sum())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_since_it_was_read_is_not_written() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.test.ts");
        std::fs::write(&path, "saved by an editor").unwrap();
        let file = FixedFile { path: path.into(), before: "read".into(), after: "fixed".into() };
        assert_eq!(
            check_unchanged(&file).unwrap_err().to_string(),
            "it changed while twintest ran"
        );
    }
}
