//! Regular expressions that select files by their paths.

use regex_lite::Regex;

/// A config may have dozens, and each is tried on every file. Few paths hold the text that one
/// opens with, which is far quicker to look for.
#[derive(Clone)]
pub(super) struct PathPattern {
    opening: String,
    regex: Regex,
}

impl PathPattern {
    pub(super) fn new(source: &str) -> Result<PathPattern, regex_lite::Error> {
        Ok(PathPattern { opening: opening(source), regex: Regex::new(source)? })
    }

    pub(super) fn matches(&self, path: &str) -> bool {
        path.contains(&self.opening) && self.regex.is_match(path)
    }
}

/// The text that each match of `source` starts with.
fn opening(source: &str) -> String {
    let mut text = String::new();
    let mut chars = source.trim_start_matches('^').chars().take_while(|_| !source.contains('|'));
    loop {
        match chars.next() {
            Some('\\') => match chars.next() {
                Some(char @ ('.' | '/' | '-')) => text.push(char),
                _ => return text,
            },
            Some('*' | '?' | '{') => {
                text.pop();
                return text;
            }
            Some(char) if !".+([^$".contains(char) => text.push(char),
            _ => return text,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_opening_is_only_what_every_match_has() {
        let openings = [
            (r"^/e2e/.*/a", "/e2e/"),
            (r"\.snap$", ".snap"),
            (r"/tests?/", "/test"),
            (r"ab{0,2}", "a"),
            (r"a\d", "a"),
            (r"a|b", ""),
            (r"(?i)a", ""),
        ];
        for (source, expected) in openings {
            assert_eq!(opening(source), expected, "{source}");
        }
    }
}
