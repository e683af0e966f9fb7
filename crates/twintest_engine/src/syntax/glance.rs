//! Tells from a file's text, without parsing it, whether it is worth opening.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

#[derive(Clone, Copy, Default)]
pub(crate) struct Glance {
    /// It names a test runner, or calls one of a runner's functions.
    pub(crate) uses_runner: bool,
    pub(crate) reexports: bool,
}

const RUNNERS: &[&str] =
    &["vitest", "@jest/globals", "node:test", "bun:test", "@playwright/test", "playwright/test"];
const CALLS: &[&str] = &[
    "describe(",
    "describe.",
    "it(",
    "it.each",
    "test(",
    "test.each",
    "test.extend",
    "beforeEach(",
    "afterEach(",
    "beforeAll(",
    "afterAll(",
    "before(",
    "after(",
    "expect(",
    "expect.",
    "vi.",
    "jest.",
];
const EXPORTS: &[&str] = &["export *", "export {"];

pub(super) fn glance(text: &str) -> Glance {
    static WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostFirst);
        builder.build([RUNNERS, CALLS, EXPORTS].concat()).expect("the words are few and short")
    });
    let mut glance = Glance::default();
    for found in WORDS.find_iter(text) {
        let (before, index) =
            (text[..found.start()].bytes().next_back(), found.pattern().as_usize());
        if index < RUNNERS.len() {
            glance.uses_runner |= matches!(before, Some(b'\'' | b'"'));
        } else if index < RUNNERS.len() + CALLS.len() {
            glance.uses_runner |= before.is_none_or(|it| b" \t\n({;,>".contains(&it))
                && !in_comment(text, found.start());
        } else {
            glance.reexports = true;
        }
    }
    glance
}

/// Prose is full of "it(", so a line that opens as a comment does not count.
fn in_comment(text: &str, offset: usize) -> bool {
    let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    text[start..].trim_start().starts_with(['*', '/'])
}
