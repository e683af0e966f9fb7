//! An analysis that is kept, so that an edit to a test file costs little more than that file.
//!
//! Invariant: what `around` finds in a file is what a whole run would find in it.

use std::io;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::analysis::{Analysis, Analyzer};
use crate::key::Key;
use crate::location::Location;
use crate::options::Options;
use crate::source::Source;
use crate::summary::FileSummary;

pub struct Session {
    analyzer: Analyzer,
    /// One for each of the analyzer's test files.
    files: Vec<File>,
}

struct File {
    /// As they are before the checks across files, whose outcome other files can change.
    summaries: Vec<FileSummary>,
    /// Files that share no link have no bearing on each other's findings.
    links: Vec<Key>,
}

impl Session {
    pub fn new(source: Arc<dyn Source>, options: Options) -> io::Result<Session> {
        let analyzer = Analyzer::new(source, options)?;
        let files = analyzer.install(|| {
            let files = analyzer.discovery.files.par_iter().with_max_len(1);
            files.map(|file| File::new(analyzer.summarize(file))).collect()
        });
        Ok(Session { analyzer, files })
    }

    pub fn analyzer(&self) -> &Analyzer {
        &self.analyzer
    }

    /// Whether `path` is a test file that nothing imports. Any other change needs a new session.
    pub fn can_update(&self, path: &Path) -> bool {
        self.analyzer.is_standalone(path)
    }

    /// Reads a test file again.
    pub fn update(&mut self, path: &Path) {
        if let Some(index) = self.analyzer.index_of(path) {
            let file = &self.analyzer.discovery.files[index];
            self.files[index] = File::new(self.analyzer.install(|| self.analyzer.summarize(file)));
        }
    }

    /// Analyzes the files that register code written in `path`, and all that are linked to them.
    pub fn around(&self, path: &Path) -> Analysis {
        let mut chosen = Vec::from_iter(self.analyzer.index_of(path));
        if self.analyzer.modules.has_opened(path) {
            chosen.extend(self.indices(|file| file.locations().any(|at| *at.path == *path)));
        }
        let mut links = FxHashSet::<Key>::default();
        loop {
            let known = links.len();
            links.extend(chosen.iter().flat_map(|&index| &self.files[index].links));
            if links.len() == known {
                break;
            }
            chosen = self.indices(|file| file.links.iter().any(|link| links.contains(link)));
        }
        let summaries = chosen.iter().flat_map(|&index| &self.files[index].summaries);
        self.analyzer.install(|| self.analyzer.conclude(summaries.cloned().collect()))
    }

    fn indices(&self, wanted: impl Fn(&File) -> bool) -> Vec<usize> {
        (0..self.files.len()).filter(|&index| wanted(&self.files[index])).collect()
    }
}

impl File {
    fn new(summaries: Vec<FileSummary>) -> File {
        let mut links = Vec::new();
        for FileSummary { path, tests, hooks, .. } in &summaries {
            links.push(Key::of(path.as_os_str().as_encoded_bytes()));
            for test in tests {
                // Code in a helper is redundant only if it is so for every file that calls it.
                links.push(test.declaration);
                links.extend(test.keys_before_checks());
            }
            let removable = hooks.iter().filter(|hook| hook.idempotent).map(|hook| &hook.location);
            links.extend(removable.map(|at| Key::of(at.path.as_os_str().as_encoded_bytes())));
        }
        File { summaries, links }
    }

    fn locations(&self) -> impl Iterator<Item = &Location> {
        self.summaries.iter().flat_map(|FileSummary { tests, suites, hooks, .. }| {
            let tests = tests.iter().map(|test| (&test.location, &test.row));
            let suites = suites.iter().map(|suite| (&suite.location, &suite.row));
            (tests.chain(suites))
                .flat_map(|(call, row)| {
                    [Some(call), row.as_ref().and_then(|it| it.location.as_ref())]
                })
                .flatten()
                .chain(hooks.iter().map(|hook| &hook.location))
        })
    }
}
