//! Tests of the engine through its public API, on projects that are generated in memory.

mod grammar;
mod hard_input;
mod properties;

use std::path::Path;
use std::sync::Arc;

use twintest_engine::source::Memory;
use twintest_engine::{Analysis, Analyzer, Options};

/// Each test file gets an import of the runner's API.
fn analyze(files: &[(&str, &str)]) -> Analysis {
    let root = std::path::absolute(Path::new("/project")).unwrap();
    let head = "import { beforeEach, describe, expect, test, vi } from 'vitest'\n";
    let files = files.iter().map(|(name, text)| {
        let head = if name.contains(".test.") { head } else { "" };
        (root.join(name), format!("{head}{text}"))
    });
    let mut source: Memory = files.collect();
    source.insert(root.join("package.json"), "{}");
    let options =
        Options { paths: vec![root.clone()], base: root, threads: Some(1), ..Options::default() };
    Analyzer::new(Arc::new(source), options).unwrap().run(&|| {})
}
