//! The imported modules of a run, each read and lowered once.

use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock, RwLock};

use rustc_hash::FxHashMap;

use super::glance::{Glance, Vocabulary};
use super::parse::parse;
use super::tree::Tree;
use crate::reason::Reason;
use crate::source::Source;
use crate::summary::Exclusion;

/// No lock is held while a module is evaluated, so import cycles cannot deadlock.
pub(crate) struct Modules {
    pub(crate) source: Arc<dyn Source>,
    /// Made when it is first needed.
    vocabulary: &'static LazyLock<Vocabulary>,
    indices: RwLock<FxHashMap<OsString, usize>>,
    /// Only ever appended to, so that trees can be lent out while others are added.
    modules: boxcar::Vec<Module>,
}

#[derive(Default)]
struct Module {
    tree: OnceLock<Result<Tree, Exclusion>>,
    glance: OnceLock<Glance>,
    uses_runner: OnceLock<bool>,
}

impl Modules {
    pub(crate) fn new(
        source: Arc<dyn Source>,
        vocabulary: &'static LazyLock<Vocabulary>,
    ) -> Modules {
        Modules { source, vocabulary, indices: RwLock::default(), modules: boxcar::Vec::new() }
    }

    /// Reads and lowers a file without keeping it.
    pub(crate) fn read(&self, path: &Arc<Path>) -> Result<Tree, Exclusion> {
        let text = self
            .source
            .text(path)
            .map_err(|error| Exclusion::new(Reason::UnreadableFile, error.to_string()))?;
        parse(Arc::clone(path), text)
    }

    pub(crate) fn get(&self, path: &Arc<Path>) -> Result<&Tree, &Exclusion> {
        self.module(path).tree.get_or_init(|| self.read(path)).as_ref()
    }

    /// Whether a module names a test runner, or calls one of a runner's functions.
    pub(crate) fn uses_runner(&self, path: &Arc<Path>) -> bool {
        *self.module(path).uses_runner.get_or_init(|| {
            let Glance { names_runner, calls_api, .. } = self.glance(path);
            names_runner
                || calls_api
                    && self.get(path).ok().is_none_or(|it| self.vocabulary.may_borrow_api(it))
        })
    }

    pub(crate) fn glance(&self, path: &Arc<Path>) -> Glance {
        *self.module(path).glance.get_or_init(|| {
            self.source
                .text(path)
                .map_or_else(|_| Glance::default(), |text| self.vocabulary.glance(&text))
        })
    }

    pub(crate) fn has_opened(&self, path: &Path) -> bool {
        self.indices.read().expect("no holder panics").contains_key(path.as_os_str())
    }

    fn module(&self, path: &Arc<Path>) -> &Module {
        let known = self.indices.read().expect("no holder panics").get(path.as_os_str()).copied();
        let index = known.unwrap_or_else(|| {
            let mut indices = self.indices.write().expect("no holder panics");
            *indices
                .entry(path.as_os_str().to_owned())
                .or_insert_with(|| self.modules.push(Module::default()))
        });
        &self.modules[index]
    }
}
