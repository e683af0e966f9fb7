//! The pipeline, from paths to findings.

use std::io;
use std::path::Path;
use std::sync::Arc;

use oxc_allocator::Allocator;
use rayon::ThreadPool;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::imports::Imports;
use crate::file::File;
use crate::finding::Finding;
use crate::key::Key;
use crate::options::Options;
use crate::panics::contain;
use crate::project::{self, Discovery, TestFile};
use crate::reason::Reason;
use crate::rules::{self, Findings};
use crate::runner::VOCABULARY;
use crate::source::Source;
use crate::summarize::Setting;
use crate::summary::{Exclusion, FileSummary, Notice, Test};
use crate::syntax::{Modules, workers};
use crate::tabulate;

/// The result of one run.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    /// Sorted by path.
    pub files: Vec<FileSummary>,
    /// Files that were not analyzed, and configs that were not read in full. Sorted by path.
    pub notices: Vec<Notice>,
    /// Ranked: what matters most comes first.
    pub findings: Vec<Finding>,
    /// How many participants disable comments took out of findings.
    pub suppressed: usize,
    /// The globs that test files were looked for with.
    pub patterns: Vec<String>,
}

impl Analysis {
    /// The summaries of one file, after the index of the first.
    pub(crate) fn summaries_of(&self, path: &Path) -> (usize, &[FileSummary]) {
        let first = self.files.partition_point(|file| *file.path < *path);
        let count = self.files[first..].iter().take_while(|file| *file.path == *path).count();
        (first, &self.files[first..first + count])
    }
}

/// The projects at some paths, ready to be analyzed.
pub struct Analyzer {
    options: Options,
    pub(crate) modules: Modules,
    pub(crate) discovery: Arc<Discovery>,
    pool: Arc<ThreadPool>,
}

impl Analyzer {
    /// Finds the projects and their test files.
    pub fn new(source: Arc<dyn Source>, options: Options) -> io::Result<Analyzer> {
        let pool = workers(options.threads).map_err(io::Error::other)?;
        Analyzer::on(Arc::new(pool), source, options)
    }

    /// The same analysis of other files, on the same workers.
    pub fn with_source(&self, source: Arc<dyn Source>) -> io::Result<Analyzer> {
        Analyzer::on(Arc::clone(&self.pool), source, self.options.clone())
    }

    fn on(
        pool: Arc<ThreadPool>,
        source: Arc<dyn Source>,
        options: Options,
    ) -> io::Result<Analyzer> {
        let modules = Modules::new(source, &VOCABULARY);
        let discovery = pool.install(|| project::discover(&modules, &options))?;
        Ok(Analyzer { options, modules, discovery: Arc::new(discovery), pool })
    }

    /// The analysis of `source`, in which only the `edited` files differ from those of `before`.
    /// `first` is the analyzer that last read every file, and so knows what each imports.
    pub(crate) fn rerun(
        first: &Analyzer,
        before: &Analysis,
        source: Arc<dyn Source>,
        edited: &FxHashSet<&Path>,
    ) -> io::Result<(Analyzer, Analysis)> {
        if !edited.iter().all(|path| first.is_standalone(path)) {
            let analyzer = first.with_source(source)?;
            let analysis = analyzer.run(&|| {});
            return Ok((analyzer, analysis));
        }
        let analyzer = Analyzer {
            options: first.options.clone(),
            modules: Modules::new(source, &VOCABULARY),
            discovery: Arc::clone(&first.discovery),
            pool: Arc::clone(&first.pool),
        };
        let summarize = |file: &TestFile| {
            let old = before.summaries_of(&file.path).1;
            // Which tests are checked depends on the other files.
            let has_checks = old.iter().flat_map(|it| &it.tests).any(|test| test.is_checked);
            if has_checks || old.is_empty() || edited.contains(&*file.path) {
                analyzer.summarize(file)
            } else {
                old.to_vec()
            }
        };
        let analysis = analyzer.run_with(summarize);
        Ok((analyzer, analysis))
    }

    /// Whether `path` is a test file that nothing has imported, so that an edit changes only itself.
    pub(crate) fn is_standalone(&self, path: &Path) -> bool {
        self.test_file(path).is_some() && !self.modules.has_opened(path)
    }

    pub fn source(&self) -> &Arc<dyn Source> {
        &self.modules.source
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Sorted by path.
    pub fn test_files(&self) -> impl ExactSizeIterator<Item = &Arc<Path>> {
        self.discovery.files.iter().map(|file| &file.path)
    }

    /// Analyzes every test file. `on_file_done` is called from the workers, once for each.
    pub fn run(&self, on_file_done: &(dyn Fn() + Sync)) -> Analysis {
        self.run_with(|file| {
            let summaries = self.summarize(file);
            on_file_done();
            summaries
        })
    }

    fn run_with(&self, summarize: impl Fn(&TestFile) -> Vec<FileSummary> + Sync) -> Analysis {
        let files = self.discovery.files.par_iter().with_max_len(1);
        self.install(|| self.conclude(files.flat_map_iter(&summarize).collect()))
    }

    /// Compares summaries, which are sorted by path. Call it on the workers.
    pub(crate) fn conclude(&self, mut files: Vec<FileSummary>) -> Analysis {
        self.verify_across_files(&mut files);
        let Findings { findings, suppressed } = rules::check(&files, &self.options);
        let Discovery { notices, patterns, .. } = &*self.discovery;
        Analysis {
            files,
            notices: notices.clone(),
            findings,
            suppressed,
            patterns: patterns.clone(),
        }
    }

    /// Runs `work` on the workers, whose stacks are large enough to parse on.
    pub(crate) fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    pub(crate) fn test_file(&self, path: &Path) -> Option<&TestFile> {
        Some(&self.discovery.files[self.index_of(path)?])
    }

    pub(crate) fn index_of(&self, path: &Path) -> Option<usize> {
        self.discovery.files.binary_search_by(|file| (*file.path).cmp(path)).ok()
    }

    /// As the first project that runs the test file sees them.
    pub(crate) fn imports(&self, path: &Path) -> Option<Imports<'_>> {
        Some(Imports { project: self.test_file(path)?.projects.first()?, modules: &self.modules })
    }

    /// Reads a test file anew, and calls `look` on it as each of its projects runs it.
    pub(crate) fn open<T>(
        &self,
        file: &TestFile,
        mut look: impl for<'t> FnMut(File<'t>, Setting<'t>) -> T,
    ) -> Result<Vec<T>, Exclusion> {
        let analyze = || {
            let tree = self.modules.read(&file.path)?;
            let settings = file.projects_for(&tree, &self.modules).into_iter().map(|project| {
                Setting { options: &self.options, modules: &self.modules, file, project }
            });
            Ok(settings
                .map(|setting| look(File::new(&tree, setting, &Allocator::new()), setting))
                .collect())
        };
        contain(analyze)?
    }

    /// The summaries of one file, before the checks across files.
    pub(crate) fn summarize(&self, file: &TestFile) -> Vec<FileSummary> {
        let summarize = |mut file: File<'_>, setting: Setting<'_>| {
            file.verify(|_| false);
            file.summary.tables = tabulate::draft_all(&file, setting);
            file.summary
        };
        self.open(file, summarize)
            .unwrap_or_else(|why| vec![FileSummary::new(Arc::clone(&file.path), Some(why))])
    }

    /// Analyzes again the files with a test whose keys collide only with those of other files.
    /// `files` is sorted by path, and has all the summaries of each file in it.
    pub(crate) fn verify_across_files(&self, files: &mut [FileSummary]) {
        let mut homes = FxHashMap::<Key, &Path>::default();
        homes.reserve(files.iter().map(|file| file.tests.len()).sum());
        let mut shared = FxHashSet::default();
        for file in &*files {
            for keys in file.tests.iter().filter_map(Test::keys_before_checks) {
                if !std::ptr::eq(*homes.entry(keys).or_insert(&file.path), &*file.path) {
                    shared.insert(keys);
                }
            }
        }
        let is_shared =
            |test: &Test| test.keys_before_checks().is_some_and(|keys| shared.contains(&keys));
        let groups = files.chunk_by_mut(|a, b| a.path == b.path);
        let groups: Vec<_> = groups
            .filter(|group| {
                group.iter().flat_map(|file| &file.tests).any(|it| !it.is_checked && is_shared(it))
            })
            .collect();
        groups.into_par_iter().with_max_len(1).for_each(|summaries| {
            let verify = |mut file: File<'_>, _: Setting<'_>| {
                let collides: Vec<_> = file.summary.tests.iter().map(is_shared).collect();
                file.verify(|index| collides[index]);
                file.summary
            };
            let verified = self.test_file(&summaries[0].path).map(|file| self.open(file, verify));
            for (index, summary) in summaries.iter_mut().enumerate() {
                match &verified {
                    Some(Ok(again))
                        if again.get(index).is_some_and(|it| it.has_same_tests(summary)) =>
                    {
                        summary.tests.clone_from(&again[index].tests);
                    }
                    // It has changed or failed since, so nothing is known about it.
                    Some(Err(why)) => {
                        *summary = FileSummary::new(Arc::clone(&summary.path), Some(why.clone()))
                    }
                    _ => {
                        let why =
                            Exclusion::new(Reason::UnreadableFile, "it changed during the run");
                        *summary = FileSummary::new(Arc::clone(&summary.path), Some(why));
                    }
                }
            }
        });
    }
}
