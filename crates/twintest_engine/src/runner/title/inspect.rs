//! Values as Vitest shows them: through loupe up to version 4, and through pretty-format from 5.
//!
//! Widths count UTF-16 units, and a width of zero cuts nothing.

use std::sync::Arc;

use oxc_syntax::number::ToJsString;

use super::{is_negative_zero, string};
use crate::eval::{Data, Exotic};

fn length(text: &str) -> isize {
    text.encode_utf16().count() as isize
}

/// The longest start of `text` that has at most `units` and splits no character.
fn start(text: &str, mut units: isize) -> &str {
    let overflows = |char: char| {
        units -= char.len_utf16() as isize;
        units < 0
    };
    &text[..text.find(overflows).unwrap_or(text.len())]
}

pub(super) fn cut(text: &str, width: isize) -> String {
    if length(text) <= width.max(1) {
        text.to_owned()
    } else {
        format!("{}…", start(text, width - 1))
    }
}

fn is_plain_key(key: &str, also: &[u8]) -> bool {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || also.contains(&byte);
    key.bytes().next().is_some_and(|first| !first.is_ascii_digit()) && key.bytes().all(is_word)
}

pub(super) fn loupe(value: &Data, width: usize) -> Option<String> {
    let room = if width == 0 { isize::MAX / 2 } else { width.min(1 << 30) as isize };
    within(value, room)
}

/// Like `loupe`, but what fills the width is only outlined.
pub(super) fn loupe_or_outline(value: &Data, width: usize) -> Option<String> {
    let text = loupe(value, width)?;
    Some(match value {
        _ if width == 0 || (length(&text) as usize) < width => text,
        Data::Function { name, .. } => format!("[Function: {name}]"),
        Data::Array(items) => format!("[ Array({}) ]", items.len()),
        Data::Object(entries) | Data::Exotic(Exotic::Instance { entries, .. }) => {
            let keys: Vec<&str> = entries.iter().take(2).map(|(key, _)| &**key).collect();
            let more = if entries.len() > 2 { ", ..." } else { "" };
            format!("{{ Object ({}{more}) }}", keys.join(", "))
        }
        _ => text,
    })
}

fn within(value: &Data, room: isize) -> Option<String> {
    Some(match value {
        Data::Number(number) if *number == 0.0 => {
            (if is_negative_zero(*number) { "-0" } else { "+0" }).to_owned()
        }
        Data::Number(number) if number.is_finite() => cut(&string(value)?, room),
        Data::BigInt(digits) => match cut(digits, room - 1) {
            nothing if nothing == "…" => nothing,
            digits => digits + "n",
        },
        Data::String(text) => format!("'{}'", cut(&escape(text), room - 2)),
        Data::Regex(literal) => {
            let (source, _) = literal[1..].rsplit_once('/')?;
            // Loupe takes the flags from after the second slash, even one inside the pattern.
            let flags = literal.split('/').nth(2)?;
            format!("/{}/{flags}", cut(source, room - 2 - length(flags)))
        }
        Data::Function { name, .. } if name.is_empty() => "[Function]".to_owned(),
        Data::Function { name, .. } => format!("[Function {}]", cut(name, room - 11)),
        Data::Array(items) if items.is_empty() => "[]".to_owned(),
        Data::Array(items) => {
            format!("[ {} ]", list(items, room - 4, |item, room| within(item, *room))?)
        }
        Data::Object(entries) => object_within(entries, room)?,
        Data::Exotic(exotic) => exotic_within(exotic, room)?,
        _ => string(value)?,
    })
}

fn object_within(entries: &[(Arc<str>, Data)], room: isize) -> Option<String> {
    let entry = |(key, value): &(Arc<str>, Data), room: &mut isize| {
        let key = quote_key(key);
        *room -= 2 + length(&key);
        Some(format!("{key}: {}", within(value, *room)?))
    };
    Some(enclose(['{', '}'], &list(entries, room - 4, entry)?))
}

fn exotic_within(value: &Exotic, room: isize) -> Option<String> {
    Some(match value {
        Exotic::Symbol(text) => text.to_string(),
        Exotic::Error { name, message } if message.is_empty() => name.to_string(),
        Exotic::Error { name, message } => format!("{name}: {}", cut(message, room - length(name))),
        Exotic::Date(text) => {
            let (day, time) = text.split_once('T')?;
            format!("{day}T{}", cut(time, room - length(day) - 1))
        }
        Exotic::Instance { class, entries } => {
            format!("{class}{}", object_within(entries, room - length(class))?)
        }
        Exotic::Set(items) => {
            let items = list(items, room - 7, |item, room| within(item, *room))?;
            format!("Set{}", enclose(['{', '}'], &items))
        }
        Exotic::Map(pairs) => {
            let pair = |[key, value]: &[Data; 2], room: &mut isize| {
                let key = within(key, *room - 4)?;
                *room -= 4 + length(&key);
                Some(format!("{key} => {}", within(value, *room)?))
            };
            format!("Map{}", enclose(['{', '}'], &list(pairs, room - 7, pair)?))
        }
        Exotic::TypedArray { name, items } => {
            format!("{name}{}", enclose(['[', ']'], &numbers(items, room - length(name) - 4)?))
        }
    })
}

/// The elements of a typed array. Loupe counts those left out from an element, not its index.
fn numbers(items: &[Data], mut room: isize) -> Option<String> {
    let (mut text, total) = (String::new(), items.len() as f64);
    for (at, item) in items.iter().enumerate() {
        let Data::Number(number) = *item else { return None };
        let piece = cut(&string(item)?, room) + if at + 1 == items.len() { "" } else { ", " };
        room -= length(&piece);
        if room <= 3 && number != total {
            return Some(format!("{text}…({})", (total - number + 1.0).to_js_string()));
        }
        text += &piece;
    }
    Some(text)
}

fn enclose([open, close]: [char; 2], items: &str) -> String {
    if items.is_empty() { format!("{open}{close}") } else { format!("{open} {items} {close}") }
}

/// As many items as fit, and then a count of the others.
fn list<T>(
    items: &[T],
    room: isize,
    show: impl Fn(&T, &mut isize) -> Option<String>,
) -> Option<String> {
    let (mut text, mut used) = (String::new(), 0);
    let mut upcoming = None;
    for (at, item) in items.iter().enumerate() {
        let left = items.len() - at;
        // What the key of this item takes from the room is also missing for the next.
        let mut free = room - used - if left == 1 { 0 } else { 2 };
        let mut piece = |item, is_last| {
            let shown = show(item, &mut free)?;
            Some(if is_last { shown } else { shown + ", " })
        };
        let current = upcoming.take().or_else(|| piece(item, left == 1))?;
        let rest = format!("…({left})");
        let with_current = used + length(&current);
        let is_tight = with_current + length(&rest) > room;
        if left > 2 && is_tight || left == 1 && with_current > room && used + length(&rest) <= room
        {
            return Some(text + &rest);
        }
        if let Some(next) = items.get(at + 1) {
            let next = upcoming.insert(piece(next, left == 2)?);
            let with_next = with_current + length(next);
            if left == 2 && is_tight && with_next > room {
                return Some(text + &rest);
            }
            if left > 2 && with_next >= room {
                return Some(format!("{text}{current}…({})", left - 1));
            }
        }
        text += &current;
        used = with_current;
    }
    Some(text)
}

fn quote_key(key: &str) -> String {
    if is_plain_key(key, b"_") {
        return key.to_owned();
    }
    let json = serde_json::Value::from(key).to_string();
    format!("'{}'", json[1..json.len() - 1].replace('\'', "\\'").replace("\\\"", "\""))
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for char in text.chars() {
        match char {
            '\u{8}' => escaped += "\\b",
            '\u{c}' => escaped += "\\f",
            '\t' | '\n' | '\r' | '\'' => escaped.extend(char.escape_default()),
            '\0'..='\u{1f}'
            | '\u{7f}'..='\u{9f}'
            | '\u{ad}'
            | '\u{600}'..='\u{604}'
            | '\u{70f}'
            | '\u{17b4}'..='\u{17b5}'
            | '\u{200c}'..='\u{200f}'
            | '\u{2028}'..='\u{202f}'
            | '\u{2060}'..='\u{206f}'
            | '\u{feff}'
            | '\u{fff0}'..='\u{ffff}' => escaped += &format!("\\u{:04x}", u32::from(char)),
            _ => escaped.push(char),
        }
    }
    escaped
}

pub(super) fn pretty(value: &Data, width: usize) -> Option<String> {
    let width = width.min(1 << 30) as isize;
    // Levels are given up by halves until the text fits.
    let limit = if width == 0 { 10_000 } else { width };
    let mut text = String::new();
    for depth in [10, 5, 2, 1] {
        text = print(value, depth, usize::MAX)?;
        if length(&text) < limit {
            break;
        }
    }
    match value {
        _ if width == 0 || length(&text) <= width => Some(text),
        Data::String(whole) => Some(format!("'{}…'", start(whole, width - 2))),
        Data::Exotic(Exotic::TypedArray { .. }) => print(value, 0, 0),
        Data::Array(_)
        | Data::Object(_)
        | Data::Exotic(Exotic::Instance { .. } | Exotic::Set(_) | Exotic::Map(_)) => {
            let fits = |count| print(value, 1, count).is_some_and(|text| length(&text) <= width);
            let (mut low, mut high) = (0, width as usize);
            while high - low > 1 {
                let middle = (low + high) / 2;
                *(if fits(middle) { &mut low } else { &mut high }) = middle;
            }
            print(value, 1, low)
        }
        _ => Some(text),
    }
}

/// At most `depth` levels, and `count` items of each.
fn print(value: &Data, depth: u32, count: usize) -> Option<String> {
    let inner = |item: &Data| print(item, depth - 1, count);
    let entry = |(key, value): &(Arc<str>, Data)| {
        let quote = if is_plain_key(key, b"_") && &**key != "__proto__" { "" } else { "'" };
        Some(format!("{quote}{key}{quote}: {}", inner(value).filter(|_| &**key != "toJSON")?))
    };
    let pair = |[key, value]: &[Data; 2]| Some(format!("{} => {}", inner(key)?, inner(value)?));
    let collection = |name: &str, brackets, items: &dyn Fn() -> Option<String>| {
        Some(match name {
            _ if depth == 0 => format!("[{name}]"),
            "Array" | "Object" => enclose(brackets, &items()?),
            _ => format!("{name} {}", enclose(brackets, &items()?)),
        })
    };
    let (square, curly) = (['[', ']'], ['{', '}']);
    Some(match value {
        Data::Number(number) if is_negative_zero(*number) => "-0".to_owned(),
        Data::BigInt(digits) => format!("{digits}n"),
        Data::String(text) => format!("'{text}'"),
        Data::Function { name, .. } if name.is_empty() => "[Function anonymous]".to_owned(),
        Data::Function { name, .. } => format!("[Function {name}]"),
        Data::Array(items) => collection("Array", square, &|| first(items, count, inner))?,
        Data::Object(entries) => collection("Object", curly, &|| first(entries, count, entry))?,
        Data::Exotic(exotic) => match exotic {
            Exotic::Symbol(text) | Exotic::Date(text) => text.to_string(),
            Exotic::Error { .. } => format!("[{}]", string(value)?),
            Exotic::TypedArray { name, items } => {
                collection(name, square, &|| first(items, count, inner))?
            }
            Exotic::Set(items) => collection("Set", curly, &|| first(items, count, inner))?,
            Exotic::Map(pairs) => collection("Map", curly, &|| first(pairs, count, pair))?,
            Exotic::Instance { class, entries } => {
                collection(class, curly, &|| first(entries, count, entry))?
            }
        },
        _ => string(value)?,
    })
}

/// The first `count` items, and then the number of the others.
fn first<T>(items: &[T], count: usize, show: impl Fn(&T) -> Option<String>) -> Option<String> {
    let mut shown = items.iter().take(count).map(show).collect::<Option<Vec<_>>>()?;
    shown.extend((items.len() > count).then(|| format!("…({})", items.len() - count)));
    Some(shown.join(", "))
}
