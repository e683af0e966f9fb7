//! The methods of strings, and the regular expressions that JavaScript and Rust agree on.

use regex_lite::{Regex, RegexBuilder};

use super::position;
use crate::eval::value::{Shape, Value};
use crate::eval::{Call, Evaluator, Host, fuel};

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    pub(super) fn call_string_method(
        &mut self,
        text: &'t str,
        name: &str,
        call: &Call<'t>,
    ) -> Option<Value<'t>> {
        let [first, second] = [0, 1].map(|index| self.known(call.argument(index)));
        self.fuel.afford(text.len() / 16)?;
        let is_space = |it: char| {
            oxc_syntax::identifier::is_white_space(it)
                || oxc_syntax::line_terminator::is_line_terminator(it)
        };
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
            ("indexOf", 1) => {
                let index = text.find(first.as_str()?).map(|at| text[..at].encode_utf16().count());
                return Some(index.map_or(Value::Number(-1.0), Value::from));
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
            ("replace" | "replaceAll", 2) => {
                self.replace(text, first, second.as_str()?, name == "replaceAll")?
            }
            _ => return None,
        };
        (made.len() <= fuel::MAX_LENGTH && self.fuel.spend(made.len() / 16))
            .then(|| self.string(&made))
    }

    fn split(&mut self, text: &'t str, separator: Value<'t>) -> Option<Vec<&'t str>> {
        match (separator, self.heap.shape(separator)) {
            (Value::String(""), _) => {
                text.is_ascii().then(|| text.split_inclusive(|_| true).collect())
            }
            (Value::String(separator), _) => Some(text.split(separator).collect()),
            (_, Some(&Shape::Regex(literal))) => {
                let regex = self.regex(literal, text)?;
                (regex.captures_len() == 1 && regex.find_iter(text).all(|it| !it.is_empty()))
                    .then(|| regex.split(text).collect())
            }
            _ => None,
        }
    }

    fn replace(
        &mut self,
        text: &'t str,
        pattern: Value<'t>,
        replacement: &str,
        all: bool,
    ) -> Option<String> {
        if replacement.contains('$') || text.len() * replacement.len() > fuel::MAX_LENGTH * 100 {
            return None;
        }
        match (pattern, self.heap.shape(pattern)) {
            (Value::String(pattern), _) if !pattern.is_empty() => {
                Some(text.replacen(pattern, replacement, if all { usize::MAX } else { 1 }))
            }
            (_, Some(&Shape::Regex(literal))) => {
                let limit = usize::from(!literal.rsplit('/').next()?.contains('g'));
                let regex = self
                    .regex(literal, text)
                    .filter(|it| it.find_iter(text).all(|it| !it.is_empty()))?;
                Some(regex.replacen(text, limit, replacement).into_owned())
            }
            _ => None,
        }
    }

    pub(super) fn test_regex(&mut self, literal: &'t str, subject: Value<'t>) -> Option<Value<'t>> {
        let subject = self.known(subject).as_str()?;
        let keeps_state = literal.rsplit('/').next()?.contains('g');
        (!keeps_state)
            .then(|| self.regex(literal, subject))?
            .map(|regex| Value::Bool(regex.is_match(subject)))
    }

    /// The regular expression, if it matches `subject` as JavaScript's would.
    fn regex(&mut self, literal: &'t str, subject: &str) -> Option<&Regex> {
        if !subject.is_ascii()
            || subject.contains('\r')
            || !self.fuel.spend(subject.len() * literal.len() / 16)
        {
            return None;
        }
        self.regexes.entry(literal).or_insert_with(|| compile(literal)).as_ref()
    }
}

fn compile(literal: &str) -> Option<Regex> {
    let (source, flags) = literal[1..].rsplit_once('/')?;
    // Rust gives these another meaning. What it does not support fails to compile.
    let differs = [
        "[]", "[^]", "[[", "&&", "--", "~~", r"\<", r"\>", r"\A", r"\z", r"\a", r"\u", r"\x{",
        r"\b{",
    ];
    if flags.contains(['y', 'v']) || differs.iter().any(|it| source.contains(it)) {
        return None;
    }
    RegexBuilder::new(source)
        .case_insensitive(flags.contains('i'))
        .multi_line(flags.contains('m'))
        .dot_matches_new_line(flags.contains('s'))
        .build()
        .ok()
}
