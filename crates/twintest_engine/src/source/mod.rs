//! The one way in which the engine reads files: from disk, a git revision, an editor or memory.

mod disk;
mod memory;
mod path;
mod tree;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

pub use disk::Disk;
pub use memory::{Memory, Overlay};
pub(crate) use path::{folder_bytes, folder_of, is_inside, join, lossy};
pub(crate) use tree::{Listing, Tree};

/// As many links as Linux follows in one path.
pub const MAX_LINKS: u32 = 40;

/// A tree of files. All paths are absolute.
pub trait Source: Send + Sync {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The entries of a folder, in any order. Links are not followed.
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>>;

    fn read_link(&self, path: &Path) -> io::Result<PathBuf>;

    /// The file as Node decodes it: UTF-8 with stray bytes replaced, and no byte order mark.
    fn text(&self, path: &Path) -> io::Result<String> {
        let mut text = String::from_utf8(self.read(path)?)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Ok(text)
    }
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: OsString,
    pub kind: EntryKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
    Link,
}
