//! How much of the suite was compared, and why the rest was not.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use twintest_engine::{Analysis, Exclusion, FileSummary, Gap, Reason};

use crate::paths;
use crate::text::{counted, shorten, visible};

#[derive(Debug, Default)]
pub(crate) struct Coverage<'a> {
    pub tests: usize,
    pub files: usize,
    /// Tests that were found but not compared.
    pub unresolved: usize,
    /// Analyzed files in which no test was compared.
    pub blind_files: usize,
    /// Files left out in whole or in part, sorted by path.
    pub excluded: Vec<ExcludedFile<'a>>,
    /// The most frequent first.
    pub causes: Vec<Cause<'a>>,
}

#[derive(Debug)]
pub(crate) struct ExcludedFile<'a> {
    pub path: &'a Path,
    /// The trouble with the whole file, or else the first case of its most frequent reason.
    pub exclusion: &'a Exclusion,
    pub tests_excluded: usize,
    pub tests_total: usize,
}

/// All that was left out for one reason.
#[derive(Debug)]
pub(crate) struct Cause<'a> {
    pub reason: Reason,
    pub tests: Vec<Case<'a>>,
    pub files: Vec<Case<'a>>,
}

/// One exclusion, with the file that suffers it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Case<'a> {
    pub path: &'a Path,
    pub exclusion: &'a Exclusion,
}

impl<'a> Coverage<'a> {
    pub(crate) fn new(analysis: &'a Analysis) -> Coverage<'a> {
        let mut coverage = Coverage::default();
        let mut causes = Causes::default();
        let mut excluded = BTreeMap::new();
        for notice in &analysis.notices {
            let (path, exclusion) = (&*notice.path, &notice.exclusion);
            causes.of(exclusion).files.push(Case { path, exclusion });
            let file = ExcludedFile { path, exclusion, tests_excluded: 0, tests_total: 0 };
            excluded.entry(path).or_insert(file);
        }
        // A file that several projects run has a summary for each.
        for runs in analysis.files.chunk_by(|a, b| a.path == b.path) {
            if let Some(file) = coverage.add_file(runs, &mut causes) {
                excluded.insert(file.path, file);
            }
        }
        coverage.excluded = excluded.into_values().collect();
        coverage.causes = causes.0.into_values().collect();
        coverage.causes.sort_by_key(|cause| Reverse(cause.count()));
        coverage
    }

    /// Whether something could not be read, or a budget was hit.
    pub(crate) fn incomplete(&self) -> bool {
        self.causes.iter().any(|cause| cause.reason.gap() != Gap::Expected)
    }

    fn add_file(
        &mut self,
        runs: &'a [FileSummary],
        causes: &mut Causes<'a>,
    ) -> Option<ExcludedFile<'a>> {
        let path = &*runs[0].path;
        let tests_total = runs.iter().map(|run| run.tests.len()).sum();
        let tests = runs.iter().flat_map(|run| &run.tests);
        let mut left_out: Vec<_> = tests.filter_map(|test| test.exclusion.as_deref()).collect();
        let whole = runs.iter().find_map(|run| run.exclusion.as_ref());

        self.files += 1;
        self.tests += tests_total;
        self.unresolved += left_out.len();
        self.blind_files += usize::from(left_out.len() == tests_total);
        for &exclusion in &left_out {
            causes.of(exclusion).tests.push(Case { path, exclusion });
        }
        if let Some(exclusion) = whole {
            causes.of(exclusion).files.push(Case { path, exclusion });
        }

        left_out.sort_by_key(|exclusion| exclusion.reason);
        let commonest =
            left_out.chunk_by(|a, b| a.reason == b.reason).max_by_key(|same| same.len());
        let exclusion = whole.or(commonest.map(|same| same[0]))?;
        Some(ExcludedFile { path, exclusion, tests_excluded: left_out.len(), tests_total })
    }
}

impl<'a> ExcludedFile<'a> {
    pub(crate) fn case(&self) -> Case<'a> {
        Case { path: self.path, exclusion: self.exclusion }
    }
}

impl Case<'_> {
    /// The construct that caused it, or else the file, as the terminal shows places.
    pub(crate) fn place(&self) -> String {
        self.exclusion.location.as_ref().map_or_else(|| paths::shown(self.path), paths::place)
    }
}

impl fmt::Display for Case<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place(), visible(&shorten(&describe(self.exclusion), 300)))
    }
}

impl<'a> Cause<'a> {
    pub(crate) fn first(&self) -> Case<'a> {
        *self.tests.iter().chain(&self.files).next().expect("a cause has a case")
    }

    /// As in "3 tests" or "3 tests and 1 file".
    pub(crate) fn size(&self) -> String {
        let parts = [(self.tests.len(), "test"), (self.files.len(), "file")].into_iter();
        let parts = parts.filter(|&(count, _)| count > 0).map(|(count, noun)| counted(count, noun));
        parts.collect::<Vec<_>>().join(" and ")
    }

    pub(crate) fn count(&self) -> usize {
        self.tests.len() + self.files.len()
    }
}

#[derive(Default)]
struct Causes<'a>(BTreeMap<Reason, Cause<'a>>);

impl<'a> Causes<'a> {
    fn of(&mut self, &Exclusion { reason, .. }: &Exclusion) -> &mut Cause<'a> {
        self.0.entry(reason).or_insert(Cause { reason, tests: Vec::new(), files: Vec::new() })
    }
}

/// The reason as a clause, and then whatever detail there is. Untrusted text.
pub(crate) fn describe(exclusion: &Exclusion) -> String {
    match &*exclusion.detail {
        "" => exclusion.reason.why().to_owned(),
        detail => format!("{}: {detail}", exclusion.reason.why()),
    }
}
