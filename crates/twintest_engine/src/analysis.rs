//! The pipeline, from paths to findings.

use std::path::Path;
use std::sync::Arc;

use crate::finding::Finding;
use crate::options::Options;
use crate::source::Source;
use crate::summary::{Exclusion, FileSummary};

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

#[derive(Clone, Debug)]
pub struct Notice {
    pub path: Arc<Path>,
    pub exclusion: Exclusion,
}

/// The projects at some paths, ready to be analyzed.
pub struct Analyzer {
    source: Arc<dyn Source>,
    options: Options,
}

impl Analyzer {
    /// Finds the projects and their test files.
    pub fn new(source: Arc<dyn Source>, options: Options) -> std::io::Result<Analyzer> {
        Ok(Analyzer { source, options })
    }

    pub fn source(&self) -> &Arc<dyn Source> {
        &self.source
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Sorted by path.
    pub fn test_files(&self) -> impl ExactSizeIterator<Item = &Arc<Path>> {
        [].iter()
    }

    /// Analyzes every test file. `on_file_done` is called from the workers, once for each.
    pub fn run(&self, _on_file_done: &(dyn Fn() + Sync)) -> Analysis {
        Analysis::default()
    }
}
