//! Titles, paths and code are somebody's text. This keeps them text wherever they are shown.

use std::borrow::Cow;
use std::ops::Range;

/// CI runners take this for the start of a command wherever it stands in a line of their log.
pub(crate) const LOG_COMMAND: &str = "##[";

/// Whether a character can move the cursor, start a line or reorder what is around it.
pub(crate) fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        )
}

/// `text` on one line, with control and bidirectional characters written as escapes.
pub(crate) fn visible(text: &str) -> Cow<'_, str> {
    escape(text, is_unsafe)
}

/// As `visible`, but code keeps its tabs and its lines, which end in `\n` alone.
pub(crate) fn visible_code(code: &str) -> String {
    let code = code.replace("\r\n", "\n");
    escape(&code, |character| is_unsafe(character) && !matches!(character, '\n' | '\t')).into()
}

fn escape(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if needs_escape(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// The first `limit` characters of `text`, if it has more.
pub(crate) fn cut(text: &str, limit: usize) -> Option<&str> {
    text.char_indices().nth(limit).map(|(end, _)| &text[..end])
}

/// `text` in at most `limit` characters, with `…` in place of what does not fit.
pub(crate) fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    match cut(text, limit).and_then(|kept| cut(kept, limit - 1)) {
        Some(kept) => format!("{kept}…").into(),
        None => text.into(),
    }
}

/// A number with its noun, as in "1 test" and "1,024 tests".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count as u64), if count == 1 { "" } else { "s" })
}

/// The first lines of a span with the rest of those lines, safe to print and of bounded size.
#[derive(Debug)]
pub(crate) struct Excerpt {
    pub text: String,
    /// The part of the span that is on the first line of `text`.
    pub span: Range<usize>,
}

impl Excerpt {
    /// In characters. Minified code can have megabytes on a line.
    pub(crate) const WIDTH: usize = 160;

    pub(crate) fn new(text: &str, span: Range<usize>, max_lines: usize) -> Excerpt {
        let (start, end) =
            (text.floor_char_boundary(span.start), text.ceil_char_boundary(span.end));
        let near = text.floor_char_boundary(start.saturating_sub(Excerpt::WIDTH));
        let before = match text[near..start].rsplit_once('\n') {
            Some((_, before)) => before,
            None if near == 0 => &text[..start],
            None => "…",
        };
        let far = text.ceil_char_boundary(end + Excerpt::WIDTH);
        let after = text[end..far].lines().next().unwrap_or_default();
        let mut lines = text[start..end + after.len()].lines();

        let show = |line| visible_code(&shorten(line, Excerpt::WIDTH));
        let first = lines.next().unwrap_or_default();
        let (before, head) = (visible_code(before), show(first));
        let marked = show(&first[..first.len().min(end - start)]).len();
        let span = before.len()..before.len() + head.floor_char_boundary(marked);
        let mut text = before + &head;
        for line in lines.by_ref().take(max_lines - 1) {
            text = text + "\n" + &show(line);
        }
        if max_lines > 1 && lines.next().is_some() {
            text += " …";
        }
        Excerpt { text, span }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_and_bidirectional_characters_become_escapes() {
        assert_eq!(visible("a\n\u{1b}[2J\u{202e}é\u{9b}"), r"a\n\u{1b}[2J\u{202e}é\u{9b}");
        assert_eq!(visible_code("a\r\n\tb\rc"), "a\n\tb\\rc");
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(shorten("ééé", 3), "ééé");
        assert_eq!(shorten("éééé", 3), "éé…");
    }

    #[test]
    fn an_excerpt_keeps_its_span_on_the_same_text() {
        let excerpt = Excerpt::new("one\r\n\u{7}two three\r\nfour", 6..9, 2);
        assert_eq!(excerpt.text, r"\u{7}two three");
        assert_eq!(&excerpt.text[excerpt.span], "two");
    }
}
