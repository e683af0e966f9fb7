//! Keeps the committed files that are made from the code in step with it.

use std::path::Path;
use std::{env, fs};

/// `file` is relative to the root of the repository.
pub(crate) fn assert_current(file: &str, expected: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(file);
    if env::var_os("TWINTEST_REGENERATE").is_some() {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, expected).unwrap();
    }
    let committed = fs::read_to_string(path).unwrap_or_default();
    assert!(
        committed.lines().eq(expected.lines()),
        "{file} is stale: run `TWINTEST_REGENERATE=1 cargo test --bin twintest is_current`"
    );
}
