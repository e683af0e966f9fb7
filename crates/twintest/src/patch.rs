//! Fixes as a patch for `git apply`.

use std::fmt::Write as _;
use std::path::Path;

use similar::TextDiff;
use twintest_engine::fix::FixedFile;

use crate::paths;
use crate::text::is_unsafe;

/// git refuses a path that climbs, so with any file outside the working directory, paths start
/// from the `repository`.
pub(crate) fn render(files: &[FixedFile], repository: &Path) -> String {
    // git does not patch through a link.
    let target = |file: &FixedFile| {
        dunce::canonicalize(&file.path).unwrap_or_else(|_| file.path.to_path_buf())
    };
    let here = paths::working_directory();
    let base =
        if files.iter().all(|file| target(file).starts_with(here)) { here } else { repository };
    files.iter().map(|file| diff(file, &paths::relative(&target(file), base))).collect()
}

fn diff(file: &FixedFile, path: &str) -> String {
    // Only `\n` ends a line for git. `similar` would also split at a lone `\r`.
    let [before, after] =
        [&file.before, &file.after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let diff = TextDiff::configure().newline_terminated(true).diff_slices(&before, &after);
    let [old, new] = ["a", "b"].map(|side| header_name(&format!("{side}/{path}")));
    diff.unified_diff().header(&old, &new).to_string()
}

/// A name as git writes it in a patch: quoted as in C if it must be, and closed by a tab if it
/// holds a space.
fn header_name(name: &str) -> String {
    let is_special = |character| is_unsafe(character) || matches!(character, '"' | '\\');
    if !name.contains(is_special) {
        return format!("{name}{}", if name.contains(' ') { "\t" } else { "" });
    }
    let mut quoted = String::new();
    for byte in name.bytes() {
        if byte.is_ascii() && !is_special(byte.into()) {
            quoted.push(byte.into());
        } else {
            write!(quoted, "\\{byte:03o}").expect("a string can grow");
        }
    }
    format!("\"{quoted}\"")
}
