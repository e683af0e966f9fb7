//! The titles that a runner gives to the rows of a table.

mod inspect;
mod jest;

use oxc_ecmascript::StringToNumber;
use oxc_syntax::identifier::is_identifier_part;
use oxc_syntax::number::ToJsString;

use crate::eval::{Data, Exotic, parse_float, parse_int};

/// How a project's runner formats titles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Style {
    dialect: Dialect,
    /// The width that values are cut to, in UTF-16 units. Zero cuts nothing.
    width: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dialect {
    Vitest3,
    Vitest4,
    Vitest5,
    Jest,
    Bun,
}

impl Style {
    pub(crate) const JEST: Style = Style { dialect: Dialect::Jest, width: 0 };
    pub(crate) const BUN: Style = Style { dialect: Dialect::Bun, width: 0 };

    /// Whether a row that is an array is one cell when the callback gets it as one argument.
    pub(crate) fn follows_arguments(self) -> bool {
        self.dialect == Dialect::Jest
    }

    pub(crate) fn vitest(major: u32, width: Option<usize>) -> Style {
        let dialect = match major {
            ..=3 => Dialect::Vitest3,
            4 => Dialect::Vitest4,
            5.. => Dialect::Vitest5,
        };
        Style { dialect, width: width.unwrap_or(40) }
    }
}

/// The title of the row at `index`. `None` if it would show what only a run can tell: an unknown
/// value, or the source of a function.
pub(crate) fn format(style: Style, template: &str, row: &Data, index: usize) -> Option<String> {
    if !template.contains(['%', '$']) {
        return Some(template.to_owned());
    }
    let cells = match row {
        Data::Array(cells) => &cells[..],
        _ => std::slice::from_ref(row),
    };
    let title = Title { style, cells, is_unknown: *row == Data::Unknown };
    let signed = || title.with_signs(numbered(template, index));
    match style.dialect {
        Dialect::Vitest3 => title.with_attributes(&title.printf(&signed())?),
        Dialect::Vitest4 | Dialect::Vitest5 => title.piecewise(&signed()),
        Dialect::Jest | Dialect::Bun => title.jest(template, row, index),
    }
}

/// Fills in `%#` and `%$`.
fn numbered(template: &str, index: usize) -> String {
    let fill =
        |part: &str| part.replace("%#", &index.to_string()).replace("%$", &(index + 1).to_string());
    template.split("%%").map(fill).collect::<Vec<_>>().join("%%")
}

fn next_placeholder(text: &str) -> Option<(&str, u8, &str)> {
    split_at_placeholder(text, b"sdjifoOc%")
}

/// The text before the first placeholder, its letter, and the text after it.
fn split_at_placeholder<'a>(text: &'a str, letters: &[u8]) -> Option<(&'a str, u8, &'a str)> {
    let is_placeholder = |pair: &[u8]| pair[0] == b'%' && letters.contains(&pair[1]);
    let at = text.as_bytes().windows(2).position(is_placeholder)?;
    Some((&text[..at], text.as_bytes()[at + 1], &text[at + 2..]))
}

struct Title<'a> {
    style: Style,
    cells: &'a [Data],
    /// The row may be an array, so not even the number of cells is known.
    is_unknown: bool,
}

impl Title<'_> {
    /// Gives the nth `%f` a minus sign when the nth cell is `-0`.
    fn with_signs(&self, mut template: String) -> String {
        let places: Vec<usize> = template.match_indices("%f").map(|(at, _)| at).collect();
        for (&at, cell) in places.iter().zip(self.cells).rev() {
            if matches!(cell, Data::Number(number) if is_negative_zero(*number)) {
                template.insert(at, '-');
            }
        }
        template
    }

    /// Vitest 3 formats the whole template at once, with one cell for each percent sign.
    fn printf(&self, template: &str) -> Option<String> {
        let mut cells = self.cells.iter().take(template.matches('%').count());
        let (mut title, mut rest) = (String::new(), template);
        while let Some((before, letter, after)) = next_placeholder(rest) {
            title += before;
            match if letter == b'%' { None } else { cells.next() } {
                Some(cell) => title += &self.placeholder(letter, cell)?,
                None if letter == b'%' => title.push('%'),
                None => title.extend(['%', char::from(letter)]),
            }
            rest = after;
        }
        title += rest;
        for spare in cells {
            title += &self.spare(spare)?;
        }
        Some(title)
    }

    /// Later versions format each placeholder alone, so even `%%` is handed a cell.
    fn piecewise(&self, template: &str) -> Option<String> {
        let mut cells = self.cells.iter();
        let (mut title, mut rest) = (String::new(), template);
        while let Some((before, letter, after)) = next_placeholder(rest) {
            title += &self.with_attributes(before)?;
            let beyond = if self.is_unknown { &Data::Unknown } else { &Data::Undefined };
            title += &self.placeholder(letter, cells.next().unwrap_or(beyond))?;
            rest = after;
        }
        Some(title + &self.with_attributes(rest)?)
    }

    fn placeholder(&self, letter: u8, cell: &Data) -> Option<String> {
        Some(match (letter, cell) {
            (b'%', _) => format!("%{}", self.spare(cell)?),
            (b'c', _) => String::new(),
            (b's' | b'd' | b'i', Data::BigInt(digits)) => format!("{digits}n"),
            (b's', Data::Number(number)) if is_negative_zero(*number) => "-0".to_owned(),
            (b's', _) if has_default_text(cell) => self.inspect(cell)?,
            (b'o' | b'O', _) => self.inspect(cell)?,
            (b's', _) => string(cell)?,
            (b'j', _) => cell.to_json()?.unwrap_or_else(|| "undefined".to_owned()),
            (_, Data::Function { .. }) => "NaN".to_owned(),
            (b'd', Data::Null | Data::Bool(false)) => "0".to_owned(),
            (b'd', Data::Bool(true)) => "1".to_owned(),
            (b'd', _) => string(cell)?.as_str().trim().string_to_number().to_js_string(),
            (b'i', _) => parse_int(&string(cell)?, 0)?.to_js_string(),
            _ => parse_float(&string(cell)?).to_js_string(),
        })
    }

    /// A cell that no placeholder took.
    fn spare(&self, cell: &Data) -> Option<String> {
        let is_object =
            matches!(cell, Data::Array(_) | Data::Object(_) | Data::Regex(_) | Data::Exotic(_));
        Some(format!(" {}", if is_object { self.inspect(cell)? } else { string(cell)? }))
    }

    fn inspect(&self, value: &Data) -> Option<String> {
        match self.style.dialect {
            Dialect::Vitest5 => inspect::pretty(value, self.style.width),
            _ => inspect::loupe(value, 0),
        }
    }

    /// Fills in `$name.path` and `$0`.
    fn with_attributes(&self, text: &str) -> Option<String> {
        let is_path = |char: char| {
            char.is_ascii_alphanumeric()
                || matches!(char, '_' | '$' | '.')
                || self.style.dialect == Dialect::Vitest5 && is_identifier_part(char)
        };
        let (mut filled, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            let (path, after) =
                after.split_at(after.find(|char| !is_path(char)).unwrap_or(after.len()));
            filled += before;
            match self.attribute(path) {
                Some(value) => filled += &self.display(&value)?,
                None => filled.extend(["$", path]),
            }
            rest = after;
        }
        Some(filled + rest)
    }

    /// `None` if the path is left as it is written.
    fn attribute(&self, path: &str) -> Option<Data> {
        let is_index = path.bytes().all(|byte| byte.is_ascii_digit());
        let cell = || index(path).and_then(|at| self.cells.get(at)).cloned();
        match self.cells.first() {
            _ if path.is_empty() => None,
            Some(first @ (Data::Object(_) | Data::Regex(_) | Data::Exotic(_) | Data::Unknown))
                if !matches!(first, Data::Exotic(Exotic::Symbol(_))) =>
            {
                let found =
                    path.split('.').try_fold(first.clone(), |value, name| property(&value, name));
                Some(found.or_else(cell).unwrap_or(Data::Undefined))
            }
            _ => is_index.then(|| cell().unwrap_or(Data::Undefined)),
        }
    }

    fn display(&self, value: &Data) -> Option<String> {
        let width = self.style.width;
        match (self.style.dialect, value) {
            (Dialect::Vitest5, Data::String(text)) if width == 0 => Some(text.to_string()),
            (Dialect::Vitest5, Data::String(text)) => Some(inspect::cut(text, width as isize)),
            (Dialect::Vitest5, _) => inspect::pretty(value, width),
            _ => inspect::loupe_or_outline(value, width),
        }
    }
}

fn is_negative_zero(number: f64) -> bool {
    number == 0.0 && number.is_sign_negative()
}

fn index(name: &str) -> Option<usize> {
    name.parse().ok().filter(|at: &usize| at.to_string() == name)
}

/// `value[name]`, unless that is undefined.
fn property(value: &Data, name: &str) -> Option<Data> {
    let found = match (value, name) {
        (Data::Object(entries), _) => entries.iter().find(|(key, _)| &**key == name)?.1.clone(),
        (Data::Array(items), "length") => Data::Number(items.len() as f64),
        (Data::Array(items), _) => items.get(index(name)?)?.clone(),
        (Data::String(text), "length") => Data::Number(text.encode_utf16().count() as f64),
        (Data::String(text), _) => {
            Data::String(String::from_utf16_lossy(&[text.encode_utf16().nth(index(name)?)?]).into())
        }
        (Data::Function { name, .. }, "name") => Data::String(name.clone()),
        (_, "") => return None,
        (Data::Exotic(exotic), _) => exotic_property(exotic, name).unwrap_or(Data::Unknown),
        (Data::Function { .. } | Data::Regex(_) | Data::Unknown, _) => Data::Unknown,
        _ => return None,
    };
    Some(found).filter(|found| *found != Data::Undefined)
}

fn exotic_property(value: &Exotic, key: &str) -> Option<Data> {
    Some(match (value, key) {
        (Exotic::Instance { entries, .. }, _)
            if let Some((_, own)) = entries.iter().find(|it| &*it.0 == key) =>
        {
            own.clone()
        }
        (Exotic::Error { name: text, .. }, "name")
        | (Exotic::Error { message: text, .. }, "message") => Data::String(text.clone()),
        (Exotic::TypedArray { items, .. }, "length") | (Exotic::Set(items), "size") => {
            Data::Number(items.len() as f64)
        }
        (Exotic::Map(pairs), "size") => Data::Number(pairs.len() as f64),
        // A digit that is no property names a cell.
        (Exotic::TypedArray { items, .. }, _) => {
            items.get(index(key)?).cloned().unwrap_or(Data::Undefined)
        }
        _ => index(key).map(|_| Data::Undefined)?,
    })
}

/// Whether it is an object whose `toString` is the one that all objects have.
fn has_default_text(value: &Data) -> bool {
    match value {
        Data::Object(entries) | Data::Exotic(Exotic::Instance { entries, .. }) => {
            entries.iter().all(|(key, _)| &**key != "toString")
        }
        _ => matches!(value, Data::Exotic(Exotic::Set(_) | Exotic::Map(_))),
    }
}

/// `String(value)`.
fn string(value: &Data) -> Option<String> {
    Some(match value {
        Data::Undefined => "undefined".to_owned(),
        Data::Null => "null".to_owned(),
        Data::Bool(flag) => flag.to_string(),
        Data::Number(number) => number.to_js_string(),
        Data::BigInt(text)
        | Data::String(text)
        | Data::Regex(text)
        | Data::Exotic(Exotic::Symbol(text)) => text.to_string(),
        Data::Exotic(Exotic::Error { name, message }) if message.is_empty() => name.to_string(),
        Data::Exotic(Exotic::Error { name, message }) => format!("{name}: {message}"),
        Data::Exotic(Exotic::Set(_)) => "[object Set]".to_owned(),
        Data::Exotic(Exotic::Map(_)) => "[object Map]".to_owned(),
        Data::Array(items) | Data::Exotic(Exotic::TypedArray { items, .. }) => {
            let part = |item: &Data| match item {
                Data::Undefined | Data::Null => Some(String::new()),
                _ => string(item),
            };
            items.iter().map(part).collect::<Option<Vec<_>>>()?.join(",")
        }
        _ if has_default_text(value) => "[object Object]".to_owned(),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// A cell that is `"?"` is unknown.
    fn data(json: &Value) -> Data {
        match json {
            Value::String(text) if text == "?" => Data::Unknown,
            Value::Array(items) => Data::Array(items.iter().map(data).collect()),
            _ => Data::from_json(json),
        }
    }

    /// The title in Vitest 3, 4 and 5.
    fn titles(template: &str, row: Value) -> [String; 3] {
        let title = |major| format(Style::vitest(major, None), template, &data(&row), 0);
        [3, 4, 5].map(|major| title(major).unwrap_or_else(|| "unknown".to_owned()))
    }

    #[test]
    fn placeholders_take_cells_in_order() {
        let row = json!([[1, 2], "7px", "1.5e", {"a": [null]}, {"b-c": "x"}]);
        let expected = r#"0 1 1,2 7 1.5 {"a":[null]} { 'b-c': 'x' } %p"#;
        assert_eq!(titles("%# %$ %s %i %f %j %o %p", row), [expected; 3]);
    }

    #[test]
    fn versions_differ() {
        assert_eq!(titles("$a $b", json!({"a": "tea", "b": 0})), ["'tea' +0", "'tea' +0", "tea 0"]);
        assert_eq!(titles("%s%%", json!([5])), ["5%", "5% undefined", "5% undefined"]);
        assert_eq!(titles("%s %s", json!(["$0"])), ["'$0' %s", "$0 undefined", "$0 undefined"]);
    }

    #[test]
    fn long_values_are_cut() {
        let nested = json!([{"b": [], "a": {"longer_key_name": "x".repeat(9), "name": 1}}]);
        assert_eq!(titles("$0", nested)[1], "{ b: [], a: { …(2) } }");
        let [old, _, new] = titles("$a", json!({"a": (0..20).collect::<Vec<_>>()}));
        assert_eq!([&*old, &*new], ["[ Array(20) ]", "[ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, …(10) ]"]);
        let [old, _, new] = titles("$a", json!({"a": "x".repeat(50)}));
        assert_eq!([old, new], [format!("'{}…'", "x".repeat(37)), format!("{}…", "x".repeat(39))]);
    }

    #[test]
    fn only_an_unknown_that_is_shown_hides_the_title() {
        assert_eq!(titles("%s", json!(["a", "?"])), ["a"; 3]);
        assert_eq!(titles("%s %s", json!(["a", "?"])), ["unknown"; 3]);
        assert_eq!(titles("$a", json!("?")), ["unknown"; 3]);
    }
}
