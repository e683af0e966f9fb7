//! JSON in and out: errors that point into a file, and output that is safe to show.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::problem::{Problem, suggest};
use crate::text::{LOG_COMMAND, is_unsafe};

/// Parses JSON that may have comments and trailing commas. `cure` is the help of last resort.
pub(crate) fn parse<T: DeserializeOwned>(
    file: &Path,
    text: &str,
    cure: &str,
) -> Result<T, Problem> {
    // Comments are blanked in place, so offsets hold. The parser meets whatever cannot be stripped.
    let mut plain = text.to_owned();
    let _ = json_strip_comments::strip(&mut plain);
    serde_json::from_str(&plain).map_err(|error| {
        let lines_before = plain.split_inclusive('\n').take(error.line().saturating_sub(1));
        let line_start: usize = lines_before.map(str::len).sum();
        let end = plain.floor_char_boundary(line_start + error.column());
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        let problem = misspelling(message).unwrap_or_else(|| Problem::new(message, cure));
        problem.at(file, text, last_token(&plain[..end]))
    })
}

/// Words a wrong name as serde does, so that `parse` offers the nearest valid one.
pub(crate) fn unknown_name(kind: &str, name: &str, valid: &[&str]) -> String {
    format!("unknown {kind} `{name}`, expected one of `{}`", valid.join("`, `"))
}

fn misspelling(message: &str) -> Option<Problem> {
    let (kind, rest) = message.strip_prefix("unknown ")?.split_once(" `")?;
    let (name, valid) = rest.rsplit_once("`, expected ")?;
    let valid: Vec<&str> = valid.split('`').skip(1).step_by(2).collect();
    let kind = match kind {
        "field" => "key",
        "variant" => "value",
        other => other,
    };
    Some(Problem::new(format!("there is no {kind} named `{name}`"), suggest(name, &valid)))
}

/// The string, or else the character, at which the parser stopped.
fn last_token(read: &str) -> Range<usize> {
    let read = read.trim_end();
    let last_line = read.rfind('\n').map_or(0, |at| at + 1);
    let string = read[last_line..].strip_suffix('"').and_then(|open| open.rfind('"'));
    string.map_or(read.len().saturating_sub(1), |start| last_line + start)..read.len()
}

/// Writes `value` on one line.
pub(crate) fn write_line(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    write_escaped(out, &serde_json::to_string(value)?)
}

/// Writes `value` with one field on each line.
pub(crate) fn write_pretty(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    write_escaped(out, &serde_json::to_string_pretty(value)?)
}

/// serde escapes only what JSON demands. This also spells out the characters that fool a reader.
fn write_escaped(out: &mut dyn Write, json: &str) -> io::Result<()> {
    if json.contains(LOG_COMMAND) {
        return write_escaped(out, &json.replace(LOG_COMMAND, r"##\u005b"));
    }
    let mut written = 0;
    if !json.is_ascii() || json.contains('\u{7f}') {
        for (at, character) in json.char_indices().filter(|&(_, c)| c != '\n' && is_unsafe(c)) {
            write!(out, "{}\\u{:04x}", &json[written..at], u32::from(character))?;
            written = at + character.len_utf8();
        }
    }
    writeln!(out, "{}", &json[written..])
}
