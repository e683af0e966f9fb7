//! What each runner's API means, as data. Nothing else spells out a runner's names.

pub(crate) mod doubles;
pub(crate) mod title;
mod vitest;

use crate::options::RunnerKind;
use crate::summary::HookKind;

pub(crate) struct Runner {
    /// The specifiers that its API is imported from.
    pub(crate) modules: &'static [&'static str],
    /// Its exports, which are also its globals.
    pub(crate) exports: &'static [(&'static str, Api)],
    /// The properties of its test and suite functions.
    pub(crate) links: &'static [(&'static str, Link)],
    /// A suite's callback runs once the code around it has finished.
    pub(crate) defers_suites: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Api {
    Test(Marks),
    Suite(Marks),
    Hook(HookKind),
    Benchmark,
    /// Registers a callback that runs when the running test ends.
    Cleanup,
    /// Something that tests use, such as `expect`, under the name that all runners' are known by.
    Library(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Link {
    Mark(Marks),
    /// Takes a condition, and skips when it is this.
    SkipWhen(bool),
    Table(Rows),
    /// Makes a test function with more fixtures.
    Extend,
    /// Redefines fixtures for the current suite.
    Override,
    Api(Api),
}

/// How a table hands a row to its callback.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rows {
    /// As arguments if every row is an array, and with no test context.
    Spread,
    /// As one argument, before the test context.
    Whole,
}

bitflags::bitflags! {
    /// The flags of a test or suite, whether chained or given as options.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Marks: u8 {
        /// Also a todo.
        const SKIP = 1;
        const ONLY = 1 << 1;
        const FAILS = 1 << 2;
        const CONCURRENT = 1 << 3;
        const SEQUENTIAL = 1 << 4;
        const SHUFFLE = 1 << 5;
    }
}

impl Runner {
    pub(crate) fn of(_kind: RunnerKind) -> &'static Runner {
        &vitest::VITEST
    }

    pub(crate) fn export(&self, name: &str) -> Option<Api> {
        self.exports.iter().find(|(known, _)| *known == name).map(|&(_, api)| api)
    }

    pub(crate) fn link(&self, name: &str) -> Option<Link> {
        self.links.iter().find(|(known, _)| *known == name).map(|&(_, link)| link)
    }
}

/// Whether a function of this name declares a test or suite in some runner.
pub(crate) fn declares(name: &str) -> bool {
    matches!(name, "test" | "it" | "describe" | "suite")
}

/// Whether a function or object of this name asserts on values.
pub(crate) fn asserts(name: &str) -> bool {
    matches!(name, "expect" | "assert" | "should")
}

/// Whether a function of this name asserts on types.
pub(crate) fn asserts_types(name: &str) -> bool {
    matches!(name, "expectTypeOf" | "assertType")
}

/// Whether a matcher looks only at which object it is given, and so cannot show a name.
pub(crate) fn matches_identity(matcher: &str) -> bool {
    matches!(matcher, "toBe" | "toBeDefined" | "toBeTruthy" | "toBeFalsy")
}

/// Whether a matcher keeps its expected value under the test's title.
pub(crate) fn stores_snapshot(matcher: &str) -> bool {
    matches!(
        matcher,
        "toMatchSnapshot"
            | "toThrowErrorMatchingSnapshot"
            | "matchSnapshot"
            | "toMatchScreenshot"
            | "toMatchImageSnapshot"
    )
}

/// Whether a method takes a path that is relative to the file it is called in.
pub(crate) fn takes_file_path(method: &str) -> bool {
    method == "toMatchFileSnapshot"
}

/// Whether a property of a runner's state holds the path of the test file.
pub(crate) fn is_file_path(property: &str) -> bool {
    matches!(property, "filepath" | "testPath")
}
