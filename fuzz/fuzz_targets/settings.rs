//! Any bytes as `.twintest.json` and as a baseline. An error is rendered as the user would see it.

#![no_main]
// The executable is no library, so its readers are included by path, and only in part used.
#![allow(dead_code)]

#[path = "../../crates/twintest/src/baseline/file.rs"]
mod baseline_file;
#[path = "../../crates/twintest/src/config.rs"]
mod config;
#[path = "../../crates/twintest/src/json.rs"]
mod json;
#[path = "../../crates/twintest/src/output.rs"]
mod output;
#[path = "../../crates/twintest/src/paths.rs"]
mod paths;
#[path = "../../crates/twintest/src/problem.rs"]
mod problem;
#[path = "../../crates/twintest/src/text.rs"]
mod text;

use std::collections::BTreeMap;

use twintest_engine::source::Disk;

/// The two types that the baseline's reader fills. Their own module needs the whole executable.
#[derive(Default, PartialEq)]
struct Baseline {
    counts: BTreeMap<Entry, usize>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    path: String,
    rule: String,
    title: String,
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&file, bytes).unwrap();
    match config::Config::read(&Disk, &file) {
        Ok(config) => drop(config.options(Vec::new())),
        Err(error) => problem::print(&error),
    }
    match Baseline::read(&file, false) {
        Ok(baseline) => {
            baseline.write(&file).unwrap();
            assert!(Baseline::read(&file, false).unwrap() == baseline);
        }
        Err(error) => problem::print(&error),
    }
});
