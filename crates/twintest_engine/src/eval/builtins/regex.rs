//! Searching text, with the regular expressions that JavaScript and Rust agree on.

use std::ops::Range;

use regex_lite::Regex;

use super::string::is_space;
use crate::eval::value::{Shape, Value};
use crate::eval::{Call, Evaluator, Host, fuel};

struct Match<'t> {
    range: Range<usize>,
    /// The whole match, then each group. `None` if JavaScript's groups may be others.
    groups: Option<Vec<Value<'t>>>,
}
use crate::js_regex;

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    pub(super) fn split(&mut self, text: &'t str, separator: Value<'t>) -> Option<Vec<&'t str>> {
        match (separator, self.heap.shape(separator)) {
            (Value::String(""), _) => {
                is_basic(text).then(|| text.split_inclusive(|_| true).collect())
            }
            (Value::String(separator), _) => Some(text.split(separator).collect()),
            (_, Some(&Shape::Regex(literal))) => {
                let regex = self.regex(literal, text)?;
                (regex.captures_len() == 1
                    && !regex.is_match("")
                    && regex.find_iter(text).all(|it| !it.is_empty()))
                .then(|| regex.split(text).collect())
            }
            _ => None,
        }
    }

    /// `text.replace(..)`, or `text.replaceAll(..)`.
    pub(super) fn replace(&mut self, text: &'t str, all: bool, call: &Call<'t>) -> Option<String> {
        let [pattern, replacement] = [0, 1].map(|index| self.known(call.argument(index)));
        (replacement.as_str().is_some() || self.heap.function(replacement).is_some())
            .then_some(())?;
        let (mut replaced, mut end, mut offset) = (String::new(), 0, 0);
        for Match { range, groups } in self.matches(text, pattern, all)? {
            let before = &text[end..range.start];
            offset += before.encode_utf16().count();
            replaced += before;
            match replacement {
                Value::String(plain) if !plain.contains('$') => replaced += plain,
                Value::String(template) => expand(template, &groups?, &mut replaced)?,
                callback => {
                    let arguments = groups?.into_iter().chain([offset.into(), Value::String(text)]);
                    let result = self.call(&Call::implicit(callback, arguments.collect(), call.at));
                    replaced += self.stringify(result)?;
                }
            }
            (replaced.len() <= fuel::MAX_LENGTH && self.fuel.spend(1)).then_some(())?;
            end = range.end;
            offset += text[range].encode_utf16().count();
        }
        Some(replaced + &text[end..])
    }

    /// The matches that a replacement applies to, unless one of them is empty.
    fn matches(&mut self, text: &'t str, pattern: Value<'t>, all: bool) -> Option<Vec<Match<'t>>> {
        let limit = |all| if all { usize::MAX } else { 1 };
        let matches: Vec<_> = match (pattern, self.heap.shape(pattern)) {
            (Value::String(part), _) => text
                .match_indices(part)
                .take(limit(all))
                .map(|(at, _)| Match { range: at..at + part.len(), groups: Some(vec![pattern]) })
                .collect(),
            (_, Some(&Shape::Regex(literal))) => {
                // JavaScript forgets a group at each repetition, and passes named ones on.
                let differ = [")*", ")+", "){", "(?<"].iter().any(|it| literal.contains(it));
                let found = self.regex(literal, text)?.captures_iter(text);
                let found = found.take(limit(flags(literal).contains('g'))).map(|captures| {
                    let groups = captures.iter().map(|group| match group {
                        // JavaScript skips an optional group that would match nothing.
                        Some(it) if it.is_empty() && literal.contains(")?") => None,
                        Some(it) => Some(Value::String(it.as_str())),
                        None => Some(Value::Undefined),
                    });
                    let groups = groups.collect::<Option<Vec<_>>>();
                    let groups = groups.filter(|it| it.len() == 1 || !differ);
                    Some(Match { range: captures.get(0)?.range(), groups })
                });
                found.collect::<Option<_>>()?
            }
            _ => return None,
        };
        matches.iter().all(|it| !it.range.is_empty()).then_some(matches)
    }

    pub(super) fn test_regex(&mut self, literal: &'t str, subject: Value<'t>) -> Option<Value<'t>> {
        let subject = self.known(subject).as_str()?;
        let keeps_state = flags(literal).contains('g');
        (!keeps_state)
            .then(|| self.regex(literal, subject))?
            .map(|regex| Value::Bool(regex.is_match(subject)))
    }

    /// The regular expression, if it matches `subject` as JavaScript's would.
    fn regex(&mut self, literal: &'t str, subject: &str) -> Option<&Regex> {
        self.fuel.afford(subject.len() * literal.len() / 16)?;
        let sees_lines = literal.contains('.') || flags(literal).contains('m');
        let is_alike = |char: char| match char {
            '\r' => !sees_lines,
            _ => char.is_ascii() || !is_space(char) && !flags(literal).contains('i'),
        };
        if !is_basic(subject) || !is_basic(literal) || !subject.chars().all(is_alike) {
            return None;
        }
        self.regexes.entry(literal).or_insert_with(|| js_regex::literal(literal)).as_ref()
    }
}

/// Whether each character is one UTF-16 unit.
fn is_basic(text: &str) -> bool {
    text.chars().all(|char| char.len_utf16() == 1)
}

fn flags(literal: &str) -> &str {
    literal.rsplit_once('/').map_or("", |(_, flags)| flags)
}

/// Appends a replacement with `$&`, `$1` to `$9` and `$$` filled in.
fn expand(mut template: &str, groups: &[Value<'_>], to: &mut String) -> Option<()> {
    while let Some((before, after)) = template.split_once('$') {
        let group = |index: u8| Some(groups.get(usize::from(index))?.as_str().unwrap_or_default());
        let (filled, length) = match after.as_bytes() {
            [b'$', ..] => ("$", 1),
            [b'&', ..] => (group(0)?, 1),
            [digit @ b'1'..=b'9', ..] if groups.len() <= 10 => (group(digit - b'0')?, 1),
            [b'0'..=b'9' | b'`' | b'\'' | b'<', ..] => return None,
            _ => ("$", 0),
        };
        to.extend([before, filled]);
        (to.len() <= fuel::MAX_LENGTH).then_some(())?;
        template = &after[length..];
    }
    to.push_str(template);
    Some(())
}
