//! The methods of strings, and the functions that make them.

use oxc_ecmascript::ToUint32;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::position;
use crate::eval::value::Value;
use crate::eval::{Call, Evaluator, Host, fuel};

pub(super) fn is_space(char: char) -> bool {
    oxc_syntax::identifier::is_white_space(char)
        || oxc_syntax::line_terminator::is_line_terminator(char)
}

pub(super) fn encode_uri_component(text: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'_')
        .remove(b'.')
        .remove(b'!')
        .remove(b'~')
        .remove(b'*')
        .remove(b'\'')
        .remove(b'(')
        .remove(b')');
    utf8_percent_encode(text, ESCAPED).to_string()
}

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    pub(super) fn call_string_method(
        &mut self,
        text: &'t str,
        name: &str,
        call: &Call<'t>,
    ) -> Option<Value<'t>> {
        let [first, second] = [0, 1].map(|index| self.known(call.argument(index)));
        self.fuel.afford(text.len() / 16)?;
        let made = match (name, call.arguments.len()) {
            ("toString" | "valueOf", _) => text.to_owned(),
            ("toUpperCase", _) => text.to_uppercase(),
            ("toLowerCase", _) => text.to_lowercase(),
            ("trim", _) => text.trim_matches(is_space).to_owned(),
            ("trimStart", _) => text.trim_start_matches(is_space).to_owned(),
            ("trimEnd", _) => text.trim_end_matches(is_space).to_owned(),
            ("includes", 1) => return Some(Value::Bool(text.contains(first.as_str()?))),
            ("startsWith", 1) => return Some(Value::Bool(text.starts_with(first.as_str()?))),
            ("endsWith", 1) => return Some(Value::Bool(text.ends_with(first.as_str()?))),
            ("indexOf" | "lastIndexOf", 1) => {
                let part = first.as_str()?;
                let at = if name == "indexOf" { text.find(part) } else { text.rfind(part) };
                let index = at.map(|at| text[..at].encode_utf16().count());
                return Some(index.map_or(Value::Number(-1.0), Value::from));
            }
            ("charCodeAt" | "codePointAt", _) => {
                let index = first.to_number().filter(|it| *it >= 0.0 || it.is_nan())?;
                let mut units = text.encode_utf16().skip(index as usize).peekable();
                let unit = u32::from(*units.peek()?);
                let point = char::decode_utf16(units).next()?.map_or(unit, u32::from);
                return Some(Value::Number(if name == "charCodeAt" { unit } else { point }.into()));
            }
            ("localeCompare", 1) => return collate(text, first.as_str()?).map(Value::Number),
            ("concat", _) => {
                let parts = [Value::String(text)].into_iter().chain(call.arguments.iter().copied());
                return Some(self.concat(parts.collect(), call.at)).filter(|it| it.is_primitive());
            }
            ("at", 1) => {
                let units: Vec<u16> = text.encode_utf16().collect();
                let index = super::index_at(first, units.len())??;
                String::from_utf16(&units[index..=index]).ok()?
            }
            ("split", 1) => {
                let parts = self.split(text, first)?.into_iter().map(Value::String).collect();
                return Some(self.array(parts, call.at));
            }
            ("repeat", 1) => {
                let count = self
                    .length_argument(first)
                    .filter(|count| count * text.len() <= fuel::MAX_LENGTH)?;
                text.repeat(count)
            }
            ("padStart" | "padEnd", _) => {
                let missing =
                    self.length_argument(first)?.saturating_sub(text.encode_utf16().count());
                let filler = if second == Value::Undefined {
                    " "
                } else {
                    second.as_str().filter(|it| it.is_ascii())?
                };
                let padding: String = filler.chars().cycle().take(missing).collect();
                if name == "padStart" { padding + text } else { format!("{text}{padding}") }
            }
            ("slice" | "substring" | "charAt", _) => {
                let units: Vec<u16> = text.encode_utf16().collect();
                let is_negative = |it: Value| it.to_number().is_some_and(|it| it < 0.0);
                let start = position(first, units.len(), 0)?;
                let end = if name == "charAt" {
                    units.len().min(start + 1)
                } else {
                    position(second, units.len(), units.len())?
                };
                if name != "slice" && (is_negative(first) || is_negative(second) || end < start) {
                    return None;
                }
                String::from_utf16(&units[start..end.max(start)]).ok()?
            }
            ("replace" | "replaceAll", 2) => self.replace(text, name == "replaceAll", call)?,
            _ => return None,
        };
        (made.len() <= fuel::MAX_LENGTH && self.fuel.spend(made.len() / 16))
            .then(|| self.string(&made))
    }

    /// `String.raw`, `String.fromCharCode` and `String.fromCodePoint`.
    pub(super) fn call_string_function(
        &mut self,
        name: &str,
        call: &Call<'t>,
    ) -> Option<Value<'t>> {
        if name == "raw" {
            let raw = *self.heap.settled(call.argument(0))?.properties.get("raw")?;
            let texts = self.certain_elements(raw).filter(|it| it.len() == call.arguments.len())?;
            let parts = call.arguments.iter().zip(texts).flat_map(|(&cell, text)| [cell, text]);
            return Some(self.concat(parts.skip(1).collect(), call.at))
                .filter(|it| it.is_primitive());
        }
        let codes = self.numbers(call)?.into_iter();
        let text = match name {
            "fromCharCode" => {
                String::from_utf16(&codes.map(|it| it.to_uint_32() as u16).collect::<Vec<_>>())
                    .ok()?
            }
            "fromCodePoint" => {
                let point = |code: f64| {
                    char::from_u32(code as u32).filter(|&it| f64::from(u32::from(it)) == code)
                };
                codes.map(point).collect::<Option<_>>()?
            }
            _ => return None,
        };
        Some(self.string(&text))
    }
}

/// `a.localeCompare(b)`, where a letter or digit of ASCII settles it, as it does in English.
fn collate(a: &str, b: &str) -> Option<f64> {
    let differs = |(a, b): &(u8, u8)| !a.eq_ignore_ascii_case(b);
    let order = match a.bytes().zip(b.bytes()).find(differs) {
        _ if a == b => std::cmp::Ordering::Equal,
        _ if !a.bytes().chain(b.bytes()).all(|it| matches!(it, b' '..=b'~')) => return None,
        Some((a, b)) if a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric() => {
            a.to_ascii_lowercase().cmp(&b.to_ascii_lowercase())
        }
        None if a.len() != b.len() => a.len().cmp(&b.len()),
        _ => return None,
    };
    Some((order as i8).into())
}
