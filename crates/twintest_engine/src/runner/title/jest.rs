//! Titles as Jest and Bun format them.

use oxc_syntax::number::ToJsString;

use super::{Dialect, Title, is_negative_zero, property, string};
use crate::eval::Data;

impl Title<'_> {
    pub(super) fn jest(&self, template: &str, row: &Data, index: usize) -> Option<String> {
        let parts: Vec<&str> = template.split("%%").collect();
        let is_printf = parts.iter().any(|part| next_placeholder(part).is_some());
        // Jest fills in either placeholders or names, and Bun both.
        let has_names = !is_printf || self.style.dialect == Dialect::Bun;
        let text = |text: &str| match row {
            Data::Unknown | Data::Exotic(_) if has_names && text.contains('$') => None,
            Data::Object(entries) if has_names => self.with_names(text, entries, index),
            _ => Some(text.to_owned()),
        };
        let (mut cells, mut filled) = (self.cells.iter(), Vec::new());
        for mut rest in parts {
            let mut title = String::new();
            while let Some((before, letter, after)) = next_placeholder(rest) {
                title += &text(before)?;
                title += &match letter {
                    b'#' => index.to_string(),
                    b'$' => (index + 1).to_string(),
                    _ => match cells.next() {
                        Some(cell) => self.cell(letter, cell)?,
                        None => format!("%{}", char::from(letter)),
                    },
                };
                rest = after;
            }
            filled.push(title + &text(rest)?);
        }
        Some(filled.join("%"))
    }

    fn cell(&self, letter: u8, cell: &Data) -> Option<String> {
        let is_bun = self.style.dialect == Dialect::Bun;
        match (letter, cell) {
            (_, Data::Exotic(_)) => None,
            (b'p', _) => self.pretty(cell, 1),
            (b's' | b'o' | b'O', Data::Array(_) | Data::Object(_)) | (b'o' | b'O', _) if is_bun => {
                self.pretty(cell, 1)
            }
            // Node's `inspect` lays these out by rules of its own.
            (b's' | b'o' | b'O', Data::Array(_) | Data::Object(_) | Data::Function { .. }) => None,
            (b'o' | b'O', Data::String(text)) => is_plain(text).then(|| format!("'{text}'")),
            (b'o' | b'O', _) => self.pretty(cell, 0),
            (b'd', Data::Number(number)) if is_negative_zero(*number) => Some("-0".to_owned()),
            _ => self.placeholder(letter, cell),
        }
    }

    /// Fills in `$name.path` and `$#`.
    fn with_names(
        &self,
        text: &str,
        entries: &[(std::sync::Arc<str>, Data)],
        index: usize,
    ) -> Option<String> {
        let is_path = |char: char| char.is_alphanumeric() || matches!(char, '_' | '.');
        let (mut filled, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            filled += before;
            if let Some(after) = after.strip_prefix('#') {
                filled += &index.to_string();
                rest = after;
                continue;
            }
            let mut path = &after[..after.find(|char| !is_path(char)).unwrap_or(after.len())];
            if self.style.dialect == Dialect::Bun {
                path = path.trim_end_matches('.');
            }
            let mut names = path.split('.');
            let first = names.next().unwrap_or_default();
            match entries.iter().find(|(key, _)| &**key == first) {
                Some((_, value)) => {
                    let mut names = names.filter(|name| !name.is_empty());
                    filled +=
                        &match names.try_fold(value.clone(), |it, name| property(&it, name))? {
                            value @ (Data::String(_) | Data::Number(_)) => string(&value)?,
                            value => self.pretty(&value, 1)?,
                        };
                }
                // Jest takes a longer word that begins with a name for a path that leads nowhere.
                None if entries.iter().any(|(key, _)| first.starts_with(&**key)) => return None,
                None => filled.extend(["$", path]),
            }
            rest = &after[path.len()..];
        }
        Some(filled + rest)
    }

    /// A value on one line, with `depth` levels of arrays and objects spelled out.
    fn pretty(&self, value: &Data, depth: usize) -> Option<String> {
        let is_bun = self.style.dialect == Dialect::Bun;
        let list = |open, items: Option<Vec<String>>, close| {
            let items = items?.join(", ");
            let space = if is_bun && !items.is_empty() { " " } else { "" };
            Some([open, space, &items, space, close].concat())
        };
        match value {
            Data::String(text) => is_plain(text).then(|| format!("\"{text}\"")),
            Data::Number(number) if is_negative_zero(*number) => Some("-0".to_owned()),
            Data::Number(number) => Some(number.to_js_string()),
            Data::BigInt(digits) => Some(format!("{digits}n")),
            Data::Array(_) if depth == 0 => (!is_bun).then(|| "[Array]".to_owned()),
            Data::Object(_) if depth == 0 => (!is_bun).then(|| "[Object]".to_owned()),
            Data::Array(items) => {
                list("[", items.iter().map(|it| self.pretty(it, depth - 1)).collect(), "]")
            }
            Data::Object(entries) => {
                let mut entries: Vec<_> = entries.iter().collect();
                if !is_bun {
                    entries.sort_by_key(|(key, _)| key);
                }
                let entry = |(key, value): &(std::sync::Arc<str>, Data)| {
                    let is_bare = is_bun && oxc_syntax::identifier::is_identifier_name(key);
                    let quote = if is_bare { "" } else { "\"" };
                    Some(format!("{quote}{key}{quote}: {}", self.pretty(value, depth - 1)?))
                };
                list("{", entries.into_iter().map(entry).collect(), "}")
            }
            Data::Regex(_) | Data::Function { .. } | Data::Exotic(_) | Data::Unknown => None,
            Data::Undefined | Data::Null | Data::Bool(_) => string(value),
        }
    }
}

/// Whether quoting `text` escapes nothing.
fn is_plain(text: &str) -> bool {
    !text.contains(|char: char| char.is_control() || matches!(char, '"' | '\'' | '\\'))
}

fn next_placeholder(text: &str) -> Option<(&str, u8, &str)> {
    super::split_at_placeholder(text, b"sdjifoOp#$")
}
