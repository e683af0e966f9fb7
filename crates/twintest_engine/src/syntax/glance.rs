//! Tells from a file's text, without parsing it, whether it is worth opening.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::{Kind, Node, Tree};

#[derive(Clone, Copy, Default)]
pub(crate) struct Glance {
    pub(super) names_runner: bool,
    /// It calls something that is named like one of a runner's functions.
    pub(super) calls_api: bool,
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
            glance.names_runner |= matches!(before, Some(b'\'' | b'"'));
        } else if index < RUNNERS.len() + CALLS.len() {
            glance.calls_api |= before.is_none_or(|it| b" \t\n({;,>".contains(&it))
                && !in_comment(text, found.start())
                && !opens_parameters(&text[found.end() - 1..]);
        } else {
            glance.reexports = true;
        }
    }
    glance
}

/// Whether one of those names may be the runner's, and is not a function of the file's own.
pub(super) fn may_borrow_api(tree: &Tree) -> bool {
    let is_api = |name: &str| {
        CALLS
            .iter()
            .any(|call| call.strip_prefix(name).is_some_and(|it| it.starts_with(['(', '.'])))
    };
    let is_borrowed = |name: Node| match name.symbol() {
        Some(symbol) => is_api(symbol.name()) && symbol.callable().is_none(),
        None => name.kind() == Kind::Global && is_api(name.text()),
    };
    let uses =
        tree.root().descendants().filter(|it| matches!(it.kind(), Kind::Call | Kind::Member));
    uses.map(Node::first).any(is_borrowed)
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
            assert!(!glance(text).calls_api, "{text}");
        }
        for text in ["describe(name, () => {})", "beforeEach(reset)", "it(a ? b : c, run)"] {
            assert!(glance(text).calls_api, "{text}");
        }
    }
}
