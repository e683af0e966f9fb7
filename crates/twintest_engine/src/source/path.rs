//! Questions about paths that are already normal. `Path` takes them apart, which is slow.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

pub(super) fn is_separator(&byte: &u8) -> bool {
    std::path::is_separator(byte.into())
}

/// As `to_string_lossy`, which is several times slower on the names that are valid.
pub(crate) fn lossy(text: &(impl AsRef<OsStr> + ?Sized)) -> Cow<'_, str> {
    let text = text.as_ref();
    text.to_str().map_or_else(|| text.to_string_lossy(), Cow::Borrowed)
}

/// Joins two paths and works out `.` and `..` by their spelling, as Node does.
pub(crate) fn join(folder: &Path, path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    let mut joined = PathBuf::with_capacity(folder.as_os_str().len() + path.as_os_str().len() + 8);
    joined.push(folder);
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = joined.pop(),
            other => joined.push(other),
        }
    }
    joined
}

/// The folder that holds `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Tells that folder from all others, without the cost of taking a `Path` apart.
pub(crate) fn folder_bytes(path: &Path) -> &[u8] {
    let bytes = path.as_os_str().as_encoded_bytes();
    &bytes[..bytes.iter().rposition(is_separator).unwrap_or(0)]
}

/// `path.starts_with(folder)` for paths that are already normal, and many times quicker.
#[inline]
pub(crate) fn is_inside(path: &Path, folder: &Path) -> bool {
    let [path, folder] = [path, folder].map(|path| path.as_os_str().as_encoded_bytes());
    // Most paths fail the first test, which reads one byte.
    (path.get(folder.len()).is_none_or(is_separator) || folder.last().is_some_and(is_separator))
        && path.starts_with(folder)
}
