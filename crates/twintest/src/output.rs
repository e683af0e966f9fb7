//! The ways in which anything leaves the program: stdout, stderr, and a file replaced in one step.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};

use crate::text::LOG_COMMAND;

const BUFFER_SIZE: usize = 64 * 1024;

/// Writes bytes as they are. A reader that stops early, like `head`, is no error.
pub(crate) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    match buffered(io::stdout().lock(), write) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to stdout"),
    }
}

/// Prints styled text, without the styles when stdout is a pipe or `NO_COLOR` is set.
pub(crate) fn print_styled(text: &str) -> Result<()> {
    let mut adapted = anstream::AutoStream::new(Vec::new(), anstream::stdout().current_choice());
    adapted.write_all(for_logs(text).as_bytes())?;
    to_stdout(|out| out.write_all(&adapted.into_inner()))
}

/// Prints a line of styled text. With stderr gone there is nobody to tell of a failure.
pub(crate) fn to_stderr(text: &str) {
    let _ = writeln!(anstream::stderr(), "{}", for_logs(text));
}

fn for_logs(text: &str) -> String {
    text.replace(LOG_COMMAND, r"##\[")
}

/// Makes or replaces a file so that a reader sees all of the old text or all of the new.
///
/// The file keeps its mode, and a link keeps pointing at it.
pub(crate) fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let target = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let old = target.metadata().ok();
    // Renaming would get past what keeps a plain write from doing harm.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    let folder = target.parent().unwrap_or(&target);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new()
        .prefix(".twintest-")
        .make_in(folder, |draft| fs::File::create_new(draft))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    buffered(&mut draft, write)?;
    draft.persist(target)?;
    Ok(())
}

fn buffered(
    sink: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_SIZE, sink);
    write(&mut out)?;
    out.flush()
}
