//! Compiles a JavaScript regular expression, where Rust reads it alike.

use regex_lite::{Regex, RegexBuilder};

/// `literal` is written as `/^a/i`.
pub(crate) fn literal(literal: &str) -> Option<Regex> {
    let (source, flags) = literal.strip_prefix('/')?.rsplit_once('/')?;
    compile(source, flags)
}

/// What Rust does not support, such as looking around, fails to compile.
pub(crate) fn compile(source: &str, flags: &str) -> Option<Regex> {
    let has_any = |parts: &[&str]| parts.iter().any(|it| source.contains(it));
    let differs = flags.contains(['y', 'v'])
        || has_any(&[r"\<", r"\>", r"\A", r"\z", r"\a", r"\u", r"\x{", r"\b{"])
        || source.contains('[') && has_any(&["[]", "[^]", "[[", "&&", "--", "~~"]);
    let mut builder = RegexBuilder::new(source);
    builder
        .case_insensitive(flags.contains('i'))
        .multi_line(flags.contains('m'))
        .dot_matches_new_line(flags.contains('s'));
    (!differs).then(|| builder.build().ok())?
}
