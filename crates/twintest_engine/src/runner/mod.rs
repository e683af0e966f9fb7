//! What each runner's API means, as data. Nothing else spells out a runner's names.

mod bun;
pub(crate) mod doubles;
mod jest;
mod mocha;
mod node;
mod playwright;
pub(crate) mod title;
mod vitest;
mod vocabulary;

pub(crate) use vocabulary::VOCABULARY;

use crate::options::RunnerKind;
use crate::summary::HookKind;

pub(crate) const KINDS: [RunnerKind; 6] = [
    RunnerKind::Vitest,
    RunnerKind::Jest,
    RunnerKind::Node,
    RunnerKind::Bun,
    RunnerKind::Mocha,
    RunnerKind::Playwright,
];

const TEST: Api = Api::Test(Marks::empty());
const SUITE: Api = Api::Suite(Marks::empty());

pub(crate) struct Runner {
    /// The specifiers that its API is imported from.
    pub(crate) modules: &'static [&'static str],
    /// Its exports. A module with a `default` export can itself be called.
    pub(crate) exports: &'static [(&'static str, Api)],
    /// Its exports are globals too, unless a config says otherwise.
    pub(crate) has_globals: bool,
    /// Its exports are properties of its test function too.
    pub(crate) test_has_exports: bool,
    /// The properties of its test and suite functions.
    pub(crate) links: &'static [(&'static str, Link)],
    /// The methods of a registered test or suite that set the option of the same name.
    pub(crate) setters: &'static [&'static str],
    pub(crate) titles_are_optional: bool,
    /// A word of a title that starts with `@` decides which projects run the test.
    pub(crate) titles_hold_tags: bool,
    /// Called without a title, `test.skip` and its kin apply to the current suite.
    pub(crate) marks_are_statements: bool,
    /// A row that is an array is spread even if others are not.
    pub(crate) spreads_mixed_rows: bool,
    pub(crate) hoisting: Hoisting,

    /// A suite's callback runs once the code around it has finished.
    pub(crate) defers_suites: bool,
    pub(crate) runs_skipped_suites: bool,
    /// A suite's callback is given a test function that registers in that suite.
    pub(crate) gives_suites_test: bool,
    /// The tests that are registered run whenever the file awaits.
    pub(crate) starts_while_collecting: bool,
    /// Files run one after another in one process, with the same modules and globals.
    pub(crate) shares_process: bool,
    /// Nothing in a project's settings changes what a file registers or how it is read.
    pub(crate) projects_read_alike: bool,

    /// What tests and hooks are called with, after any row.
    pub(crate) given: &'static [Given],
    /// What the test context has.
    pub(crate) context: &'static [(&'static str, Api)],
    /// What the test context has for starting tests of its own.
    pub(crate) subtests: &'static [(&'static str, Api)],
    /// The properties of the test context that tell which test is running.
    pub(crate) title_properties: &'static [&'static str],
    /// The test context is `this`. Each suite has one, which inherits from that of its parent.
    pub(crate) context_is_this: bool,
    /// The fixtures that it defines itself, and that depend on each other unseen.
    pub(crate) own_fixtures: &'static [&'static str],
    /// A function that a hook returns is called afterwards.
    pub(crate) calls_hook_results: bool,
    /// A concurrent test may run without the hooks of its suites.
    pub(crate) concurrency_changes_hooks: bool,
}

/// What most runners do.
const BASE: Runner = Runner {
    modules: &[],
    exports: &[],
    has_globals: true,
    test_has_exports: false,
    links: &[],
    setters: &[],
    titles_are_optional: false,
    titles_hold_tags: false,
    marks_are_statements: false,
    spreads_mixed_rows: false,
    hoisting: Hoisting { objects: &[], from_anywhere: false },
    defers_suites: false,
    runs_skipped_suites: true,
    gives_suites_test: false,
    starts_while_collecting: false,
    shares_process: false,
    projects_read_alike: false,
    given: &[],
    context: &[],
    subtests: &[],
    title_properties: &[],
    context_is_this: false,
    own_fixtures: &[],
    calls_hook_results: false,
    concurrency_changes_hooks: false,
};

/// Which module mocks are moved above a file's imports.
pub(crate) struct Hoisting {
    /// How the receiver must be spelled.
    pub(crate) objects: &'static [&'static str],
    /// Also those in a function or a block, whether or not they are reached.
    pub(crate) from_anywhere: bool,
}

/// An argument of a test or hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Given {
    Context,
    /// The fixtures, where they are not part of the context.
    Fixtures,
    /// A function to call at the end.
    Done,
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
    /// A method of the library that makes test doubles.
    Double(&'static str),
    /// An object of the running test's, whose doings the runner undoes.
    Scratch,
    /// Returns the context of the running test.
    Context,
    /// Makes a test function with the fixtures of several.
    Merge,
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
    /// Sets something, under this name, for the current suite.
    Configure(&'static str),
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
        /// Skipped in that its outcome is ignored, but its callback runs.
        const TODO = 1 << 6;
        /// Each test builds on those before it.
        const SERIAL = 1 << 7;
    }
}

impl Runner {
    pub(crate) fn of(kind: RunnerKind) -> &'static Runner {
        match kind {
            RunnerKind::Vitest => &vitest::VITEST,
            RunnerKind::Jest => &jest::JEST,
            RunnerKind::Node => &node::NODE,
            RunnerKind::Bun => &bun::BUN,
            RunnerKind::Mocha => &mocha::MOCHA,
            RunnerKind::Playwright => &playwright::PLAYWRIGHT,
        }
    }

    /// The runner that a module belongs to.
    pub(crate) fn behind(specifier: &str) -> Option<RunnerKind> {
        KINDS.into_iter().find(|&kind| Runner::of(kind).modules.contains(&specifier))
    }

    pub(crate) fn export(&self, name: &str) -> Option<Api> {
        self.exports.iter().find(|(known, _)| *known == name).map(|&(_, api)| api)
    }

    pub(crate) fn link(&self, name: &str) -> Option<Link> {
        let link = self.links.iter().find(|(known, _)| *known == name).map(|&(_, link)| link);
        link.or_else(|| self.test_has_exports.then(|| self.export(name).map(Link::Api))?)
    }
}

/// Whether a function of this name declares a test or suite in some runner.
pub(crate) fn declares(name: &str) -> bool {
    matches!(name, "test" | "it" | "describe" | "suite")
}

/// Whether a function or object of this name asserts on values.
pub(crate) fn asserts(name: &str) -> bool {
    matches!(name, "expect" | "assert" | "should" | "chai")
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
pub(crate) fn stores_snapshot(library: &str, matcher: &str) -> bool {
    matches!(
        matcher,
        "toMatchSnapshot"
            | "toThrowErrorMatchingSnapshot"
            | "matchSnapshot"
            | "toMatchScreenshot"
            | "toMatchImageSnapshot"
            | "toHaveScreenshot"
            | "toMatchAriaSnapshot"
    ) || (library, matcher) == ("assert", "snapshot")
}

/// Whether a method takes a path that is relative to the file it is called in.
pub(crate) fn takes_file_path(method: &str) -> bool {
    method == "toMatchFileSnapshot"
}

/// Whether a property of a runner's state holds the path of the test file.
pub(crate) fn is_file_path(property: &str) -> bool {
    matches!(property, "filepath" | "testPath")
}

/// Whether a method of `expect` changes how later assertions behave.
pub(crate) fn changes_matchers(method: &str) -> bool {
    matches!(method, "extend" | "addEqualityTesters" | "addSnapshotSerializer")
}
