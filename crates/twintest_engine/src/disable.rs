//! Reads the comments that take code out of findings.
//!
//! ```js
//! // twintest-disable-next-line [RULE,...] [reason]
//! // twintest-disable-file [RULE,...] [reason]
//! ```

use crate::location::{LineIndex, Span};
use crate::rule::{Rule, RuleSet};

/// What a comment opens with to take the next line out of findings.
pub const DISABLE_NEXT_LINE: &str = "twintest-disable-next-line";
const DISABLE_FILE: &str = "twintest-disable-file";

const MAX_TYPOS: usize = 2;

/// The rules that the comments of one file turn off.
#[derive(Debug, Default)]
pub(crate) struct Disables {
    file: RuleSet,
    /// Sorted by line.
    lines: Vec<(u32, RuleSet)>,
}

impl Disables {
    /// `comments` are in source order and include their delimiters.
    pub(crate) fn new(text: &str, comments: &[Span], lines: &LineIndex) -> Disables {
        let mut disables = Disables::default();
        for comment in comments {
            let content = text[comment.range()].trim_start_matches(is_decoration);
            if !content.starts_with("twintest-") {
                continue;
            }
            let directive = content.trim_end_matches(is_decoration);
            match directive.split_once(char::is_whitespace).unwrap_or((directive, "")) {
                (DISABLE_FILE, rest) => disables.file = disables.file | named_rules(rest),
                (DISABLE_NEXT_LINE, rest) => {
                    disables
                        .lines
                        .push((lines.position(text, comment.end).line + 1, named_rules(rest)));
                }
                _ => {}
            }
        }
        disables
    }

    /// The rules that are off for what starts on `line`.
    pub(crate) fn at(&self, line: u32) -> RuleSet {
        let first = self.lines.partition_point(|&(other, _)| other < line);
        let own = self.lines[first..].iter().take_while(|&&(other, _)| other == line);
        own.fold(self.file, |all, &(_, rules)| all | rules)
    }
}

fn is_decoration(character: char) -> bool {
    matches!(character, '/' | '*') || character.is_whitespace()
}

/// The rules that `text` opens with, or all of them when it opens with a reason. A misspelt rule
/// is no reason, and turns nothing off.
fn named_rules(text: &str) -> RuleSet {
    let is_like_rule = |word: &&str| {
        Rule::ALL.iter().any(|rule| strsim::damerau_levenshtein(word, rule.id()) <= MAX_TYPOS)
    };
    let words = text.split(|it: char| !(it.is_alphanumeric() || it == '-'));
    let mut names = words.filter(|word| !word.is_empty()).take_while(is_like_rule).peekable();
    if names.peek().is_none() { RuleSet::ALL } else { names.filter_map(Rule::from_id).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rules that are off on `line` of a file that opens with `comment`.
    fn off(comment: &str, line: u32) -> Vec<Rule> {
        let text = format!("{comment}\r\none()\r\ntwo()\r\n");
        let comments = [Span::new(0, comment.len() as u32)];
        let set = Disables::new(&text, &comments, &LineIndex::new(&text)).at(line);
        Rule::ALL.into_iter().filter(|&rule| set.contains(rule)).collect()
    }

    #[test]
    fn a_directive_covers_the_line_after_the_comment() {
        assert_eq!(off("// twintest-disable-next-line", 2), Rule::ALL);
        assert_eq!(off("// twintest-disable-next-line", 3), []);
        assert_eq!(off("/**\n * twintest-disable-next-line\n */", 4), Rule::ALL);
        assert_eq!(off("/*twintest-disable-file*/", 3), Rule::ALL);
    }

    #[test]
    fn rules_come_before_the_reason() {
        let two = "// twintest-disable-next-line duplicate-test, redundant-hook: see subsumed-test";
        assert_eq!(off(two, 2), [Rule::DuplicateTest, Rule::RedundantHook]);
        assert_eq!(
            off("// twintest-disable-file duplicate-test-name", 3),
            [Rule::DuplicateTestName]
        );
        assert_eq!(off("// twintest-disable-next-line not a duplicate-test", 2), Rule::ALL);
    }

    #[test]
    fn a_misspelt_rule_turns_nothing_off() {
        assert_eq!(off("// twintest-disable-next-line duplicate-tests", 2), []);
        assert_eq!(off("// twintest-disable-next-line copy-pasted on purpose", 2), Rule::ALL);
    }

    #[test]
    fn a_mention_is_no_directive() {
        assert_eq!(off("// write twintest-disable-file to silence it", 2), []);
        assert_eq!(off("// twintest-disable-files", 2), []);
    }
}
