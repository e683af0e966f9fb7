//! `node:test`.

use super::{Api, BASE, Given, Link, Marks, Runner, SUITE, TEST, doubles};
use crate::summary::HookKind;

const TODO: Marks = Marks::SKIP.union(Marks::TODO);

pub(super) const NODE: Runner = Runner {
    modules: &["node:test"],
    exports: &[
        ("default", TEST),
        ("test", TEST),
        ("it", TEST),
        ("describe", SUITE),
        ("suite", SUITE),
        ("skip", Api::Test(Marks::SKIP)),
        ("todo", Api::Test(TODO)),
        ("only", Api::Test(Marks::ONLY)),
        ("before", Api::Hook(HookKind::BeforeAll)),
        ("beforeEach", Api::Hook(HookKind::BeforeEach)),
        ("afterEach", Api::Hook(HookKind::AfterEach)),
        ("after", Api::Hook(HookKind::AfterAll)),
        ("mock", Api::Library(doubles::TRACKER)),
    ],
    links: &[
        ("skip", Link::Mark(Marks::SKIP)),
        ("todo", Link::Mark(TODO)),
        ("only", Link::Mark(Marks::ONLY)),
        ("expectFailure", Link::Mark(Marks::FAILS)),
        ("concurrency", Link::Mark(Marks::CONCURRENT)),
    ],
    test_has_exports: true,
    has_globals: false,
    given: &[Given::Context, Given::Done],
    context: &[
        ("assert", Api::Library("assert")),
        ("after", Api::Cleanup),
        ("plan", Api::Library("t.plan")),
        ("mock", Api::Scratch),
    ],
    subtests: &[
        ("test", TEST),
        ("beforeEach", Api::Hook(HookKind::BeforeEach)),
        ("afterEach", Api::Hook(HookKind::AfterEach)),
    ],
    title_properties: &["name", "fullName"],
    titles_are_optional: true,
    runs_skipped_suites: false,
    starts_while_collecting: true,
    ..BASE
};
