//! Aliases, as Vite applies them.

use regex_lite::{Captures, Regex};

use crate::js_regex;

#[derive(Clone, Debug)]
pub(crate) struct Alias {
    find: Find,
    replacement: String,
}

#[derive(Clone, Debug)]
enum Find {
    /// The whole specifier, or a prefix that ends at a slash.
    Prefix(String),
    Pattern(Regex),
}

impl Alias {
    pub(crate) fn prefix(find: &str, replacement: &str) -> Alias {
        let trimmed = find.strip_suffix('/').zip(replacement.strip_suffix('/'));
        let (find, replacement) = trimmed.unwrap_or((find, replacement));
        Alias { find: Find::Prefix(find.to_owned()), replacement: replacement.to_owned() }
    }

    /// `literal` is written as `/^a/i`.
    pub(crate) fn pattern(literal: &str, replacement: &str) -> Option<Alias> {
        let find = Find::Pattern(js_regex::literal(literal)?);
        Some(Alias { find, replacement: replacement.to_owned() })
    }

    pub(super) fn apply(&self, specifier: &str) -> Option<String> {
        match &self.find {
            Find::Prefix(prefix) => {
                let rest = specifier.strip_prefix(prefix)?;
                (rest.is_empty() || rest.starts_with('/')).then(|| self.replacement.clone() + rest)
            }
            Find::Pattern(regex) => {
                let groups = regex.captures(specifier)?;
                let mut replaced = specifier.to_owned();
                replaced.replace_range(groups.get(0)?.range(), &self.fill(&groups));
                Some(replaced)
            }
        }
    }

    /// Puts the groups in place of `$1` and `$&`.
    fn fill(&self, groups: &Captures) -> String {
        let mut parts = self.replacement.split('$');
        let mut filled = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let number = match part.as_bytes().first() {
                Some(b'&') => Some(0),
                Some(digit @ b'1'..=b'9') => Some(usize::from(digit - b'0')),
                _ => None,
            };
            filled.extend(match number.filter(|&number| number < groups.len()) {
                Some(number) => [groups.get(number).map_or("", |group| group.as_str()), &part[1..]],
                None => ["$", part],
            });
        }
        filled
    }
}
