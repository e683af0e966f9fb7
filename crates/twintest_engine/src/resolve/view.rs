//! The file system as `oxc_resolver` sees it.
//!
//! Each `node_modules` holds exactly the project's own packages that an install would link there.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{FileMetadata, FileSystem, ResolveError};

use super::Packages;
use crate::source::{EntryKind, Memory, Tree, join, lossy};

pub(super) struct View(Arc<Packages>);

/// Where a path of the view is in the tree.
pub(super) fn locate(packages: &Packages, path: &Path) -> Option<PathBuf> {
    let may_be_installed = lossy(path).contains("node_modules");
    let above = path.ancestors().take_while(|_| may_be_installed);
    let Some(modules) = above.filter(|up| up.ends_with("node_modules")).last() else {
        return Some(path.to_owned());
    };
    let folder = modules.parent()?;
    let mut inside = path.strip_prefix(modules).ok()?.iter();
    let name = match inside.next().map(|name| name.to_string_lossy()) {
        Some(scope) if scope.starts_with('@') => {
            inside.next().map(|name| format!("{scope}/{}", name.to_string_lossy()))
        }
        name => name.map(String::from),
    };
    match name {
        Some(name) => Some(join(&packages.linked(folder, &name)?.folder, inside.as_path())),
        // `node_modules` itself, or a scope: any folder will do.
        None => Some(folder.to_owned()),
    }
}

impl View {
    pub(super) fn of(packages: &Arc<Packages>) -> View {
        View(Arc::clone(packages))
    }

    fn locate(&self, path: &Path) -> io::Result<PathBuf> {
        locate(&self.0, path).ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

impl FileSystem for View {
    fn new() -> View {
        View(Arc::new(Packages::new(Tree::new(Arc::new(Memory::default()), &[]))))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        self.0.tree().source().text(&self.locate(path)?)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let kind = self.0.tree().kind(&self.locate(path)?).ok_or(io::ErrorKind::NotFound)?;
        Ok(FileMetadata::new(kind == EntryKind::File, kind == EntryKind::Folder, false))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let above: Vec<_> = path.iter().rev().take(3).map(|name| name.as_encoded_bytes()).collect();
        match above[..] {
            [[b'@', ..], ..] => self.metadata(path),
            [_, b"node_modules", ..] | [_, [b'@', ..], b"node_modules"] => {
                self.locate(path).map(|_| FileMetadata::new(false, false, true))
            }
            _ => self.metadata(path),
        }
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        Ok(self.locate(path)?)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.locate(path)
    }
}
