//! Mocha, with its `bdd` and `tdd` interfaces.

use super::{Api, BASE, Given, Link, Marks, Runner, SUITE, TEST};
use crate::summary::HookKind;

pub(super) const MOCHA: Runner = Runner {
    modules: &["mocha"],
    exports: &[
        ("it", TEST),
        ("specify", TEST),
        ("test", TEST),
        ("describe", SUITE),
        ("context", SUITE),
        ("suite", SUITE),
        ("xit", Api::Test(Marks::SKIP)),
        ("xspecify", Api::Test(Marks::SKIP)),
        ("xdescribe", Api::Suite(Marks::SKIP)),
        ("xcontext", Api::Suite(Marks::SKIP)),
        ("before", Api::Hook(HookKind::BeforeAll)),
        ("suiteSetup", Api::Hook(HookKind::BeforeAll)),
        ("beforeEach", Api::Hook(HookKind::BeforeEach)),
        ("setup", Api::Hook(HookKind::BeforeEach)),
        ("afterEach", Api::Hook(HookKind::AfterEach)),
        ("teardown", Api::Hook(HookKind::AfterEach)),
        ("after", Api::Hook(HookKind::AfterAll)),
        ("suiteTeardown", Api::Hook(HookKind::AfterAll)),
    ],
    links: &[("skip", Link::Mark(Marks::SKIP)), ("only", Link::Mark(Marks::ONLY))],
    setters: &["timeout", "retries", "slow"],
    given: &[Given::Done],
    context: &[
        ("timeout", Api::Library("this.timeout")),
        ("retries", Api::Library("this.retries")),
        ("slow", Api::Library("this.slow")),
        ("skip", Api::Library("this.skip")),
    ],
    title_properties: &["test", "currentTest", "runnable", "_runnable"],
    context_is_this: true,
    shares_process: true,
    ..BASE
};
