//! The editor's open buffers, and the translation between its places and the engine's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lsp_types::{Diagnostic, Range, Url};
use twintest_engine::{Location, Position};

/// By the path that the engine knows each by.
pub(super) type Documents = BTreeMap<PathBuf, Document>;

pub(super) struct Document {
    /// As the editor spells it, which may be through a link.
    pub uri: Url,
    pub version: i32,
    pub text: String,
    /// The project that it belongs to.
    pub root: PathBuf,
    /// What the editor has for this version.
    pub published: Option<Vec<Diagnostic>>,
}

/// A buffer's text, such that the engine counts its lines and columns as the protocol does.
pub(super) fn normalize(mut text: String) -> String {
    // To the protocol and to JavaScript, a carriage return alone also ends a line.
    if text.contains('\r') {
        let lines: Vec<_> = text.split("\r\n").map(|line| line.replace('\r', "\n")).collect();
        text = lines.join("\r\n");
    }
    text
}

/// A file's path with the links among its folders resolved. The file need not be saved yet.
pub(super) fn path_of(uri: &Url) -> Option<PathBuf> {
    let path = uri.to_file_path().ok().filter(|_| uri.scheme() == "file")?;
    path.ancestors().skip(1).find_map(|folder| {
        Some(dunce::canonicalize(folder).ok()?.join(path.strip_prefix(folder).ok()?))
    })
}

pub(super) fn uri_of(documents: &Documents, path: &Path) -> Option<Url> {
    documents.get(path).map(|open| open.uri.clone()).or_else(|| Url::from_file_path(path).ok())
}

/// Both sides count columns in UTF-16 units, but the protocol starts at 0.
pub(super) fn range_of(location: &Location) -> Range {
    let position = |Position { line, column }| lsp_types::Position::new(line - 1, column - 1);
    Range::new(position(location.start), position(location.end))
}
