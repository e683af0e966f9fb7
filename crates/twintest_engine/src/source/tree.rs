//! A source whose folder listings are remembered, so that asking whether a file exists is free.
//!
//! The walk fills it, and resolving reads it. It lives for one run and never sees a change.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::path::{is_inside, is_separator, join};
use super::{Entry, EntryKind, MAX_LINKS, Source};
use crate::key::Key;
use crate::memo::Memo;

pub(crate) struct Tree {
    source: Arc<dyn Source>,
    listings: Memo<OsString, Arc<Listing>>,
    /// The highest folder whose configs and ignore files count: the repository's, if there is one.
    top: PathBuf,
    /// Keys hold paths relative to this, so that they are the same in every checkout.
    anchor: PathBuf,
}

#[derive(Default)]
pub(crate) struct Listing {
    /// Sorted by name.
    pub entries: Vec<Entry>,
    pub error: Option<io::Error>,
    /// The folder's path without links, once that has been asked for.
    real: OnceLock<Option<PathBuf>>,
}

impl Listing {
    pub(crate) fn kind(&self, name: impl AsRef<OsStr>) -> Option<EntryKind> {
        let found = self.entries.binary_search_by(|entry| (*entry.name).cmp(name.as_ref()));
        found.ok().map(|at| self.entries[at].kind)
    }
}

impl Tree {
    /// The tree around `paths`.
    pub(crate) fn new(source: Arc<dyn Source>, paths: &[PathBuf]) -> Tree {
        let (top, anchor) = Default::default();
        let mut tree = Tree { source, listings: Memo::default(), top, anchor };
        let first = paths.first().map_or(Path::new("/"), PathBuf::as_path);
        let shared = first.ancestors().filter(|up| paths.iter().all(|path| path.starts_with(up)));
        let (mut package, mut fallback) = (None, None);
        for folder in shared {
            let listing = tree.list(folder);
            tree.top = folder.to_owned();
            if listing.error.is_none() {
                fallback.get_or_insert(folder);
            }
            if listing.kind("package.json").is_some() {
                package = Some(folder);
            }
            if listing.kind(".git").is_some() {
                fallback = Some(folder);
                break;
            }
        }
        tree.anchor = package.or(fallback).unwrap_or(first).to_owned();
        tree
    }

    pub(crate) fn source(&self) -> &Arc<dyn Source> {
        &self.source
    }

    pub(crate) fn anchor(&self) -> &Path {
        &self.anchor
    }

    /// `folder` and the folders above it, up to the top of the repository.
    pub(crate) fn ancestors<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        let is_top = |folder: &Path| folder.as_os_str() == self.top.as_os_str();
        std::iter::successors(Some(folder), move |up| up.parent().filter(|_| !is_top(up)))
    }

    pub(crate) fn list(&self, folder: &Path) -> Arc<Listing> {
        self.listings.get(folder.as_os_str(), || {
            Arc::new(match self.source.list(folder) {
                Ok(mut entries) => {
                    entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
                    Listing { entries, ..Listing::default() }
                }
                Err(error) => Listing { error: Some(error), ..Listing::default() },
            })
        })
    }

    /// What `path` is, once links are followed.
    pub(crate) fn kind(&self, path: &Path) -> Option<EntryKind> {
        match self.entry(path)? {
            EntryKind::Link => self.entry(&self.follow(path, 0)?),
            kind => Some(kind),
        }
    }

    pub(crate) fn is_file(&self, path: &Path) -> bool {
        self.kind(path) == Some(EntryKind::File)
    }

    pub(crate) fn is_folder(&self, path: &Path) -> bool {
        self.kind(path) == Some(EntryKind::Folder)
    }

    /// `path` without links, or `None` if they form a loop. Links above the project are kept, so
    /// that paths stay as the user wrote them.
    pub(crate) fn real(&self, path: &Path) -> Option<PathBuf> {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Some(path.to_owned());
        };
        let siblings = self.list(folder);
        if siblings.kind(name) == Some(EntryKind::Link) || !self.is_inside(folder) {
            return self.real_within(path, 0);
        }
        // Each step waits only for a folder further up, so this cannot deadlock.
        Some(siblings.real.get_or_init(|| self.real(folder)).as_ref()?.join(name))
    }

    /// The identity of a file or folder.
    pub(crate) fn key(&self, path: &Path) -> Key {
        self.names(path).map(Key::of).collect()
    }

    pub(crate) fn is_installed(&self, path: &Path) -> bool {
        self.names(path).any(|name| name == b"node_modules")
    }

    /// The names in `path` after the anchor. Bytes are much quicker to split than a `Path`.
    fn names<'a>(&self, path: &'a Path) -> impl Iterator<Item = &'a [u8]> {
        let skipped = if self.is_inside(path) { self.anchor.as_os_str().len() } else { 0 };
        let names = path.as_os_str().as_encoded_bytes()[skipped..].split(is_separator);
        names.filter(|name| !name.is_empty())
    }

    fn is_inside(&self, path: &Path) -> bool {
        is_inside(path, &self.anchor)
    }

    /// What `path` itself is.
    pub(crate) fn entry(&self, path: &Path) -> Option<EntryKind> {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
            return Some(EntryKind::Folder);
        };
        let siblings = self.list(parent);
        if siblings.error.is_none() {
            return siblings.kind(name);
        }
        // A folder can be open while the one around it is closed.
        let may_be_open = self.anchor.starts_with(path) || self.top.starts_with(path);
        (may_be_open && self.list(path).error.is_none()).then_some(EntryKind::Folder)
    }

    fn real_within(&self, path: &Path, links: u32) -> Option<PathBuf> {
        let below_anchor = |up: &&Path| {
            up.as_os_str().len() > self.anchor.as_os_str().len() || !self.anchor.starts_with(up)
        };
        let mut inner = path.ancestors().take_while(below_anchor);
        let Some(link) = inner.find(|up| self.entry(up) == Some(EntryKind::Link)) else {
            return Some(path.to_owned());
        };
        Some(join(&self.follow(link, links)?, path.strip_prefix(link).ok()?))
    }

    fn follow(&self, link: &Path, links: u32) -> Option<PathBuf> {
        if links == MAX_LINKS {
            return None;
        }
        let folder = self.real_within(link.parent()?, links + 1)?;
        self.real_within(&join(&folder, self.source.read_link(link).ok()?), links + 1)
    }
}
