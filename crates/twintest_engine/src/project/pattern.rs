//! Regular expressions that select files by their paths.

use memchr::memmem::Finder;
use regex_lite::Regex;

use crate::js_regex;

/// A config may have dozens, and each is tried on every file. Few paths hold all the plain text
/// of one, which is far quicker to look for.
#[derive(Clone)]
pub(super) struct PathPattern {
    words: Vec<Finder<'static>>,
    regex: Regex,
}

impl PathPattern {
    pub(super) fn new(source: &str) -> Option<PathPattern> {
        let words = words(source).iter().map(|word| Finder::new(word).into_owned()).collect();
        Some(PathPattern { words, regex: js_regex::compile(source, "")? })
    }

    pub(super) fn matches(&self, path: &str) -> bool {
        self.words.iter().all(|word| word.find(path.as_bytes()).is_some())
            && self.regex.is_match(path)
    }
}

/// Text that each match of `source` holds. It reads no further than the first group or class.
fn words(source: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), String::new());
    let mut chars = if source.contains('|') { "" } else { source }.chars().peekable();
    while let Some(char) = chars.next() {
        if matches!(char, '*' | '?' | '{') {
            word.pop();
        }
        match char {
            '\\' if matches!(chars.peek(), Some('.' | '/' | '-')) => word.extend(chars.next()),
            '\\' | '(' | '[' | '{' => break,
            '.' | '*' | '?' | '+' | '^' | '$' => words.push(std::mem::take(&mut word)),
            _ => word.push(char),
        }
    }
    words.into_iter().chain([word]).filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_are_only_what_every_match_has() {
        let patterns: [(&str, &[&str]); 7] = [
            (r"^/e2e/.*/a", &["/e2e/", "/a"]),
            (r"\.snap$", &[".snap"]),
            (r"/tests?/", &["/test", "/"]),
            (r"ab{0,2}", &["a"]),
            (r"a\db", &["a"]),
            (r"a|b", &[]),
            (r"(?i)a", &[]),
        ];
        for (source, expected) in patterns {
            assert_eq!(words(source), expected, "{source}");
        }
    }
}
