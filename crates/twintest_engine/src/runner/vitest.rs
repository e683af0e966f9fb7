//! Vitest 3, 4 and 5.

use super::{Api, Link, Marks, Rows, Runner};
use crate::summary::HookKind;

const TEST: Api = Api::Test(Marks::empty());
const SUITE: Api = Api::Suite(Marks::empty());

pub(super) const VITEST: Runner = Runner {
    modules: &["vitest", "vite-plus/test"],
    exports: &[
        ("test", TEST),
        ("it", TEST),
        ("describe", SUITE),
        ("suite", SUITE),
        ("bench", Api::Benchmark),
        ("aroundAll", Api::Hook(HookKind::AroundAll)),
        ("beforeAll", Api::Hook(HookKind::BeforeAll)),
        ("aroundEach", Api::Hook(HookKind::AroundEach)),
        ("beforeEach", Api::Hook(HookKind::BeforeEach)),
        ("afterEach", Api::Hook(HookKind::AfterEach)),
        ("afterAll", Api::Hook(HookKind::AfterAll)),
        ("onTestFinished", Api::Cleanup),
        ("onTestFailed", Api::Library("onTestFailed")),
        ("vi", Api::Library("vi")),
        ("vitest", Api::Library("vi")),
        ("expect", Api::Library("expect")),
        ("assert", Api::Library("assert")),
        ("chai", Api::Library("chai")),
        ("expectTypeOf", Api::Library("expectTypeOf")),
        ("assertType", Api::Library("assertType")),
    ],
    links: &[
        ("skip", Link::Mark(Marks::SKIP)),
        ("todo", Link::Mark(Marks::SKIP)),
        ("only", Link::Mark(Marks::ONLY)),
        ("fails", Link::Mark(Marks::FAILS)),
        ("concurrent", Link::Mark(Marks::CONCURRENT)),
        ("sequential", Link::Mark(Marks::SEQUENTIAL)),
        ("shuffle", Link::Mark(Marks::SHUFFLE)),
        ("skipIf", Link::SkipWhen(true)),
        ("runIf", Link::SkipWhen(false)),
        ("each", Link::Table(Rows::Spread)),
        ("for", Link::Table(Rows::Whole)),
        ("extend", Link::Extend),
        ("override", Link::Override),
        ("scoped", Link::Override),
        ("describe", Link::Api(SUITE)),
        ("suite", Link::Api(SUITE)),
        ("aroundAll", Link::Api(Api::Hook(HookKind::AroundAll))),
        ("beforeAll", Link::Api(Api::Hook(HookKind::BeforeAll))),
        ("aroundEach", Link::Api(Api::Hook(HookKind::AroundEach))),
        ("beforeEach", Link::Api(Api::Hook(HookKind::BeforeEach))),
        ("afterEach", Link::Api(Api::Hook(HookKind::AfterEach))),
        ("afterAll", Link::Api(Api::Hook(HookKind::AfterAll))),
    ],
    defers_suites: true,
};
