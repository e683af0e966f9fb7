//! Tells from a file's text, without parsing it, whether it is worth opening.

use aho_corasick::{AhoCorasick, MatchKind};

use super::{Kind, Node, Tree};

const EXPORTS: [&str; 2] = ["export *", "export {"];

#[derive(Clone, Copy, Default)]
pub(crate) struct Glance {
    pub(super) names_runner: bool,
    /// It uses something that is named like a part of a runner's API.
    pub(super) calls_api: bool,
    pub(crate) reexports: bool,
}

/// The words that show a runner at work.
pub(crate) struct Vocabulary {
    /// How many pieces of text show it wherever they stand.
    signs: usize,
    /// The functions and objects, each with the properties that count. With none, any does.
    names: Vec<(&'static str, Vec<&'static str>)>,
    /// The signs, then each of `names` before `(` and before `.`, then `EXPORTS`.
    search: AhoCorasick,
}

impl Vocabulary {
    pub(crate) fn new(
        signs: Vec<String>,
        names: Vec<(&'static str, Vec<&'static str>)>,
    ) -> Vocabulary {
        let uses = names.iter().flat_map(|(name, _)| [format!("{name}("), format!("{name}.")]);
        let count = signs.len();
        let words = signs.into_iter().chain(uses).chain(EXPORTS.map(String::from));
        let search = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(words);
        Vocabulary { signs: count, names, search: search.expect("the words are few and short") }
    }

    pub(super) fn glance(&self, text: &str) -> Glance {
        let mut glance = Glance::default();
        for found in self.search.find_iter(text) {
            let before = text[..found.start()].bytes().next_back();
            let Some(index) = found.pattern().as_usize().checked_sub(self.signs) else {
                glance.names_runner = true;
                continue;
            };
            let Some((_, properties)) = self.names.get(index / 2) else {
                glance.reexports = true;
                continue;
            };
            let rest = &text[found.end() - 1..];
            let is_use = || match rest.strip_prefix('.') {
                Some(name) => {
                    properties.is_empty() || properties.iter().any(|it| name.starts_with(it))
                }
                None => !opens_parameters(rest),
            };
            glance.calls_api |= before.is_none_or(|it| b" \t\n({;,>".contains(&it))
                && is_use()
                && !in_comment(text, found.start());
        }
        glance
    }

    /// Whether one of the names may be the runner's, and is not a function of the file's own.
    pub(super) fn may_borrow_api(&self, tree: &Tree) -> bool {
        let is_api = |name: &str| self.names.iter().any(|(known, _)| *known == name);
        let is_borrowed = |name: Node| match name.symbol() {
            Some(symbol) => is_api(symbol.name()) && symbol.callable().is_none(),
            None => name.kind() == Kind::Global && is_api(name.text()),
        };
        let uses =
            tree.root().descendants().filter(|it| matches!(it.kind(), Kind::Call | Kind::Member));
        uses.map(Node::first).any(is_borrowed)
    }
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

    fn glance(text: &str) -> Glance {
        let names = ["describe", "test", "it", "after", "beforeEach"].map(|it| (it, vec!["only"]));
        Vocabulary::new(Vec::new(), names.into()).glance(text)
    }

    #[test]
    fn only_some_properties_count() {
        assert!(glance("it.only(title, run)").calls_api);
        assert!(!glance("rows.map((it) => it.name)").calls_api);
    }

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
