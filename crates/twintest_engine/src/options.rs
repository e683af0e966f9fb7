//! The settled options of one run.

use std::path::PathBuf;

use crate::rule::Levels;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The directories and files to analyze. Absolute, and free of `.` and `..`.
    pub paths: Vec<PathBuf>,
    /// The folder that `include`, `exclude` and `alias` are relative to.
    pub base: PathBuf,
    /// Globs of the test files, in place of what the runner's configs say.
    pub include: Option<Vec<String>>,
    pub exclude: Vec<String>,
    /// The runner of files whose imports and configs name none.
    pub runner: Option<RunnerKind>,
    /// Treat unbound `test`, `describe` and hooks as the runner's, whatever its config says.
    pub globals: bool,
    /// Import prefixes and the paths they stand for.
    pub alias: Vec<(String, String)>,
    pub levels: Levels,
    /// No finding is minor.
    pub all: bool,
    /// Work out `behavior`, which only diagnostics print.
    pub behavior_keys: bool,
    /// Defaults to the number of cores.
    pub threads: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RunnerKind {
    Vitest,
    Jest,
    Node,
    Bun,
    Mocha,
    Playwright,
}
