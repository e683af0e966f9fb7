//! Files held in memory, alone or on top of another source.

use std::collections::BTreeMap;
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Entry, EntryKind, Source};

/// Files by absolute path. A folder exists if it holds a file.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Memory {
    pub fn insert(&mut self, path: impl Into<PathBuf>, content: impl Into<Vec<u8>>) {
        self.files.insert(path.into(), content.into());
    }
}

impl<P: Into<PathBuf>, C: Into<Vec<u8>>> FromIterator<(P, C)> for Memory {
    fn from_iter<I: IntoIterator<Item = (P, C)>>(files: I) -> Memory {
        let files = files.into_iter().map(|(path, content)| (path.into(), content.into()));
        Memory { files: files.collect() }
    }
}

impl Source for Memory {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.files.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        // Paths sort by component, so all that is inside a folder comes right after it.
        let after = self.files.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        let mut entries: Vec<Entry> = Vec::new();
        for inside in after.map_while(|(path, _)| path.strip_prefix(folder).ok()) {
            let mut names = inside.iter();
            let Some(name) = names.next() else { continue };
            if entries.last().is_none_or(|last| last.name != name) {
                let kind = if names.next().is_some() { EntryKind::Folder } else { EntryKind::File };
                entries.push(Entry { name: name.to_owned(), kind });
            }
        }
        if entries.is_empty() { Err(io::ErrorKind::NotFound.into()) } else { Ok(entries) }
    }

    fn read_link(&self, _path: &Path) -> io::Result<PathBuf> {
        Err(io::ErrorKind::InvalidInput.into())
    }
}

/// Some files' texts in place of what another source holds: editor buffers, or fixed files.
#[derive(Clone)]
pub struct Overlay {
    below: Arc<dyn Source>,
    above: Memory,
}

impl Overlay {
    /// A file need not exist in `below`.
    pub fn new<P: Into<PathBuf>, C: Into<Vec<u8>>>(
        below: Arc<dyn Source>,
        files: impl IntoIterator<Item = (P, C)>,
    ) -> Overlay {
        Overlay { below, above: files.into_iter().collect() }
    }
}

impl Source for Overlay {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.above.read(path).or_else(|_| self.below.read(path))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let below = self.below.list(folder);
        let Ok(mut added) = self.above.list(folder) else { return below };
        let mut entries = below.unwrap_or_default();
        added.retain(|new| entries.iter().all(|old| old.name != new.name));
        entries.append(&mut added);
        Ok(entries)
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        self.below.read_link(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(source: &dyn Source, folder: &str) -> Vec<(String, EntryKind)> {
        let entries = source.list(Path::new(folder)).unwrap().into_iter();
        entries.map(|entry| (entry.name.into_string().unwrap(), entry.kind)).collect()
    }

    #[test]
    fn a_folder_lists_each_child_once() {
        let memory = Memory::from_iter(["/a/b/c", "/a/b/d", "/a/b.ts", "/ab"].map(|p| (p, "")));
        let expected = [("b".into(), EntryKind::Folder), ("b.ts".into(), EntryKind::File)];
        assert_eq!(names(&memory, "/a"), expected);
        assert!(memory.list(Path::new("/ab")).is_err());
    }

    #[test]
    fn an_overlay_replaces_and_adds_files() {
        let below = Arc::new(Memory::from_iter([("/a", "old"), ("/b", "kept")]));
        let overlay = Overlay::new(below, [("/a", "new"), ("/c", "added")]);
        let texts = ["/a", "/b", "/c"].map(|path| overlay.text(Path::new(path)).unwrap());
        assert_eq!(texts, ["new", "kept", "added"]);
        assert_eq!(names(&overlay, "/").len(), 3);
    }
}
