//! What the fuzz targets share: a project in memory, analyzed through the engine's public API.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use twintest_engine::rules::{Rule, Severity};
use twintest_engine::source::Memory;
use twintest_engine::{Analysis, Analyzer, Exclusion, Options, Reason};

const ROOT: &str = "/project";

/// Analyzes the files with every rule on, and panics if the engine failed on any of them.
pub fn analyze<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> (Analyzer, Analysis) {
    static FIRST: OnceLock<Analyzer> = OnceLock::new();
    let first = FIRST.get_or_init(|| Analyzer::new(project([]), options()).unwrap());
    let analyzer = first.with_source(project(files)).unwrap();
    let analysis = analyzer.run(&|| {});
    assert_eq!(
        count(&analysis, Reason::InternalError),
        0,
        "{:#?}",
        exclusions(&analysis).collect::<Vec<_>>()
    );
    (analyzer, analysis)
}

/// The files of a `.case`: each starts at a `-- PATH --` line. What comes first is a test file.
pub fn case_files(case: &str) -> Vec<(&str, &str)> {
    let mut parts = case.split("\n-- ");
    let first = parts.next().filter(|text| !text.starts_with('#'));
    let named = parts.filter_map(|part| part.split_once(" --\n"));
    let is_plain = |path: &str| path.split('/').all(|name| !matches!(name, "" | "." | ".."));
    let files = first.map(|text| ("first.test.ts", text)).into_iter().chain(named);
    files.filter(|(path, _)| is_plain(path)).collect()
}

/// How many files, configs and tests were left out for `reason`.
pub fn count(analysis: &Analysis, reason: Reason) -> usize {
    exclusions(analysis).filter(|why| why.reason == reason).count()
}

fn exclusions(analysis: &Analysis) -> impl Iterator<Item = &Exclusion> {
    let files = analysis.files.iter().filter_map(|file| file.exclusion.as_ref());
    let tests = analysis.files.iter().flat_map(|file| &file.tests);
    let notices = analysis.notices.iter().map(|notice| &notice.exclusion);
    files.chain(tests.filter_map(|test| test.exclusion.as_deref())).chain(notices)
}

fn project<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Arc<Memory> {
    let files = [("package.json", r#"{ "type": "module" }"#)].into_iter().chain(files);
    Arc::new(files.map(|(path, text)| (Path::new(ROOT).join(path), text)).collect())
}

fn options() -> Options {
    let mut options = Options {
        paths: vec![ROOT.into()],
        base: ROOT.into(),
        globals: true,
        all: true,
        behavior_keys: true,
        threads: Some(1),
        ..Options::default()
    };
    for rule in Rule::ALL {
        options.levels.set(rule, Some(Severity::Error));
    }
    options
}
