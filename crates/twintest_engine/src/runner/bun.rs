//! `bun:test`.

use super::{Api, BASE, Given, Link, Marks, Rows, Runner, SUITE, TEST, doubles};
use crate::summary::HookKind;

pub(super) const BUN: Runner = Runner {
    // It answers for the other two itself.
    modules: &["bun:test", "@jest/globals", "vitest"],
    exports: &[
        ("test", TEST),
        ("it", TEST),
        ("describe", SUITE),
        ("xtest", Api::Test(Marks::SKIP)),
        ("xit", Api::Test(Marks::SKIP)),
        ("xdescribe", Api::Suite(Marks::SKIP)),
        ("aroundAll", Api::Hook(HookKind::AroundAll)),
        ("beforeAll", Api::Hook(HookKind::BeforeAll)),
        ("aroundEach", Api::Hook(HookKind::AroundEach)),
        ("beforeEach", Api::Hook(HookKind::BeforeEach)),
        ("afterEach", Api::Hook(HookKind::AfterEach)),
        ("afterAll", Api::Hook(HookKind::AfterAll)),
        ("onTestFinished", Api::Cleanup),
        ("jest", Api::Library("vi")),
        ("vi", Api::Library("vi")),
        ("mock", Api::Library(doubles::TRACKER)),
        ("spyOn", Api::Double("spyOn")),
        ("setSystemTime", Api::Double("setSystemTime")),
        ("setDefaultTimeout", Api::Library("setDefaultTimeout")),
        ("expect", Api::Library("expect")),
        ("expectTypeOf", Api::Library("expectTypeOf")),
    ],
    links: &[
        ("skip", Link::Mark(Marks::SKIP)),
        ("todo", Link::Mark(Marks::SKIP)),
        ("only", Link::Mark(Marks::ONLY)),
        ("failing", Link::Mark(Marks::FAILS)),
        ("fails", Link::Mark(Marks::FAILS)),
        ("concurrent", Link::Mark(Marks::CONCURRENT)),
        ("serial", Link::Mark(Marks::SEQUENTIAL)),
        ("if", Link::SkipWhen(false)),
        ("runIf", Link::SkipWhen(false)),
        ("skipIf", Link::SkipWhen(true)),
        ("todoIf", Link::SkipWhen(true)),
        ("each", Link::Table(Rows::Spread)),
        ("for", Link::Table(Rows::Whole)),
    ],
    given: &[Given::Done],
    defers_suites: true,
    spreads_mixed_rows: true,
    shares_process: true,
    ..BASE
};
