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
                && !in_comment(text, found.start())
                && !opens_parameters(&text[found.end() - 1..]);
        } else {
            glance.reexports = true;
        }
    }
    glance
}

/// Product code may define a method such as `describe(text) {` or `test(value: string)`.
fn opens_parameters(text: &str) -> bool {
    let Some(list) = text.strip_prefix('(') else { return false };
    let after_name = list.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
    [":", "?:", ") {"].iter().any(|end| after_name.starts_with(end))
}

/// Prose is full of "it(", so a line that opens as a comment does not count.
fn in_comment(text: &str, offset: usize) -> bool {
    let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    text[start..].trim_start().starts_with(['*', '/'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_method_that_is_named_like_the_runners_is_no_use_of_it() {
        for text in ["{ describe(text) {} }", "{ test(value: string): boolean }", "{ after() {} }"]
        {
            assert!(!glance(text).uses_runner, "{text}");
        }
        for text in ["describe(name, () => {})", "beforeEach(reset)", "it(a ? b : c, run)"] {
            assert!(glance(text).uses_runner, "{text}");
        }
    }
}
