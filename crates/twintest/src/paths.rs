//! Between the absolute paths of the engine and the relative ones that people read.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::LazyLock;

use twintest_engine::Location;

use crate::text::visible;

static WORKING_DIRECTORY: LazyLock<PathBuf> =
    LazyLock::new(|| dunce::canonicalize(".").unwrap_or_default());

pub(crate) fn working_directory() -> &'static Path {
    &WORKING_DIRECTORY
}

/// The deepest folder that holds all of `paths`, which are absolute.
pub(crate) fn common_folder(paths: &[PathBuf]) -> &Path {
    let mut around_first = paths.iter().take(1).flat_map(|first| first.ancestors());
    around_first
        .find(|folder| paths.iter().all(|path| path.starts_with(folder)) && folder.is_dir())
        .unwrap_or(working_directory())
}

/// The top of the git work tree around `folder`, or else of its outermost package.
pub(crate) fn repository_root(folder: &Path) -> &Path {
    let holding = |name| folder.ancestors().filter(move |above| above.join(name).exists());
    holding(".git").next().or_else(|| holding("package.json").last()).unwrap_or(folder)
}

/// `path` as seen from `base`, with `/` on every platform.
pub(crate) fn relative(path: &Path, base: &Path) -> String {
    let relative = pathdiff::diff_paths(path, base).unwrap_or_else(|| path.to_owned());
    match relative.to_string_lossy().replace(MAIN_SEPARATOR, "/") {
        same if same.is_empty() => ".".to_owned(),
        relative => relative,
    }
}

/// `path` as the terminal shows it.
pub(crate) fn shown(path: &Path) -> String {
    visible(&relative(path, working_directory())).into_owned()
}

/// `path:line:column`, which terminals and editors open on a click.
pub(crate) fn place(location: &Location) -> String {
    format!("{}:{}:{}", shown(&location.path), location.start.line, location.start.column)
}
