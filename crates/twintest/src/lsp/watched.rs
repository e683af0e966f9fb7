//! The disk under the editor's buffers, with a record of all that the engine saw of it.
//!
//! Not every editor reports changes on disk, so the server looks for itself. The record holds
//! exactly the configs, helpers and folders that the findings rest on.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use twintest_engine::Key;
use twintest_engine::source::{Disk, Entry, EntryKind, Overlay, Source};

use super::documents::Documents;

/// The endings of the files whose coming and going can change a finding.
const RELEVANT: [&str; 7] = ["js", "jsx", "ts", "tsx", "json", "yaml", "ignore"];

pub(super) struct Watched {
    root: PathBuf,
    files: Mutex<Arc<Overlay>>,
    seen: Mutex<HashMap<PathBuf, Seen>>,
}

#[derive(Clone, Copy)]
struct Seen {
    is_folder: bool,
    stamp: Stamp,
    content: Option<Key>,
}

/// Cheap to get, and as long as it stays the same, so does the content on disk.
type Stamp = Option<(SystemTime, u64)>;

impl Watched {
    pub(super) fn new(root: &Path, documents: &Documents) -> Watched {
        Watched { root: root.to_owned(), files: overlay(documents).into(), seen: Mutex::default() }
    }

    /// Takes in the buffers, and returns what now differs from what the engine saw.
    pub(super) fn edit(&self, documents: &Documents, edited: &Path) -> Vec<PathBuf> {
        *lock(&self.files) = overlay(documents);
        // A buffer that was never saved also adds to its folders.
        let depth = 1 + edited.ancestors().take_while(|path| !path.exists()).count();
        self.differing(edited.ancestors().take(depth).map(Path::to_owned).collect())
    }

    /// What has changed on disk since the engine saw it.
    pub(super) fn poll(&self) -> Vec<PathBuf> {
        let touched = (lock(&self.seen).iter())
            .filter(|(path, seen)| stamp(path) != seen.stamp)
            .map(|(path, _)| path.clone())
            .collect();
        self.differing(touched)
    }

    fn differing(&self, mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
        paths.retain(|path| {
            let Some(before) = lock(&self.seen).remove(path) else { return false };
            // Looking again renews the record.
            let _ = if before.is_folder { self.list(path).err() } else { self.read(path).err() };
            lock(&self.seen)[path].content != before.content
        });
        paths
    }

    /// Only the first look is recorded, so that a change between two looks is still found.
    fn record(&self, path: &Path, seen: Seen) {
        lock(&self.seen).entry(path.to_owned()).or_insert(seen);
    }

    fn files(&self) -> Arc<Overlay> {
        Arc::clone(&lock(&self.files))
    }

    /// Passes over swap files, logs, and the folders beside the project.
    fn listing_key(&self, folder: &Path, entries: &[Entry]) -> Key {
        let inside = folder.starts_with(&self.root);
        let matters = |entry: &&Entry| {
            let name = entry.name.as_encoded_bytes();
            (inside && entry.kind != EntryKind::File)
                || RELEVANT.iter().any(|ending| name.ends_with(ending.as_bytes()))
        };
        let names = entries.iter().filter(matters).map(|it| Key::of(it.name.as_encoded_bytes()));
        Key(names.fold(0, |set, name| set ^ name.0))
    }
}

impl Source for Watched {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let stamp = stamp(path);
        let bytes = self.files().read(path);
        let content = bytes.as_ref().ok().map(Key::of);
        self.record(path, Seen { is_folder: false, stamp, content });
        bytes
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let stamp = stamp(folder);
        let entries = self.files().list(folder);
        let content = entries.as_ref().ok().map(|entries| self.listing_key(folder, entries));
        self.record(folder, Seen { is_folder: true, stamp, content });
        entries
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        Disk.read_link(path)
    }
}

fn overlay(documents: &Documents) -> Arc<Overlay> {
    // Reading drops one byte order mark. One in the buffer counts as a column, so it must stay.
    let buffers = documents.iter().map(|(path, open)| match open.text.starts_with('\u{feff}') {
        true => (path, format!("\u{feff}{}", open.text)),
        false => (path, open.text.clone()),
    });
    Arc::new(Overlay::new(Arc::new(Disk), buffers))
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
