//! One folder that is analyzed as a whole, and kept up to date.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use twintest_engine::Session;

use super::documents::Documents;
use super::watched::Watched;
use crate::config::{self, Config};

pub(super) struct Project {
    source: Arc<Watched>,
    /// An error, such as a damaged config, stands until something changes.
    pub session: Result<Session>,
    /// What the session has yet to take in.
    changed: BTreeSet<PathBuf>,
}

/// What a file is compared within: the nearer of its config's folder and its workspace folder.
/// Without either that is its package, or else the file alone.
pub(super) fn root_of(file: &Path, workspace: &[PathBuf]) -> PathBuf {
    let folders = || file.ancestors().skip(1);
    let is_root = |folder: &&Path| {
        workspace.iter().any(|open| open == folder) || folder.join(config::FILE_NAME).exists()
    };
    let package = || folders().find(|folder| folder.join("package.json").exists());
    folders().find(is_root).or_else(package).unwrap_or(file).to_owned()
}

impl Project {
    pub(super) fn load(root: &Path, documents: &Documents) -> Project {
        let source = Arc::new(Watched::new(root, documents));
        let folder = if root.is_dir() { root } else { root.parent().unwrap_or(root) };
        let session = Config::nearest(&*source, folder).and_then(|config| {
            Ok(Session::new(source.clone(), config.options(vec![root.into()]))?)
        });
        Project { source, session, changed: BTreeSet::new() }
    }

    pub(super) fn note_edit(&mut self, documents: &Documents, path: &Path) {
        self.changed.extend(self.source.edit(documents, path));
    }

    /// Returns whether anything has changed.
    pub(super) fn check_disk(&mut self) -> bool {
        self.changed.extend(self.source.poll());
        !self.changed.is_empty()
    }

    /// Whether something has changed that any test may depend on.
    pub(super) fn is_outdated(&self) -> bool {
        let updatable = |path| self.session.as_ref().is_ok_and(|session| session.can_update(path));
        !self.changed.iter().map(PathBuf::as_path).all(updatable)
    }

    /// Takes in the changes of a project that is not outdated.
    pub(super) fn update(&mut self) {
        if let Ok(session) = &mut self.session {
            std::mem::take(&mut self.changed).iter().for_each(|path| session.update(path));
        }
    }
}
