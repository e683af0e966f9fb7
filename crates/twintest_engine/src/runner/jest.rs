//! Jest 27 to 30.

use super::{Api, BASE, Given, Hoisting, Link, Marks, Rows, Runner, SUITE, TEST};
use crate::summary::HookKind;

pub(super) const JEST: Runner = Runner {
    modules: &["@jest/globals"],
    exports: &[
        ("test", TEST),
        ("it", TEST),
        ("describe", SUITE),
        ("xtest", Api::Test(Marks::SKIP)),
        ("xit", Api::Test(Marks::SKIP)),
        ("fit", Api::Test(Marks::ONLY)),
        ("xdescribe", Api::Suite(Marks::SKIP)),
        ("fdescribe", Api::Suite(Marks::ONLY)),
        ("beforeAll", Api::Hook(HookKind::BeforeAll)),
        ("beforeEach", Api::Hook(HookKind::BeforeEach)),
        ("afterEach", Api::Hook(HookKind::AfterEach)),
        ("afterAll", Api::Hook(HookKind::AfterAll)),
        ("jest", Api::Library("vi")),
        ("expect", Api::Library("expect")),
    ],
    links: &[
        ("skip", Link::Mark(Marks::SKIP)),
        ("todo", Link::Mark(Marks::SKIP)),
        ("only", Link::Mark(Marks::ONLY)),
        ("failing", Link::Mark(Marks::FAILS)),
        ("concurrent", Link::Mark(Marks::CONCURRENT)),
        ("each", Link::Table(Rows::Spread)),
    ],
    given: &[Given::Done],
    hoisting: Hoisting { objects: &["jest"], from_anywhere: false },
    concurrency_changes_hooks: true,
    ..BASE
};
