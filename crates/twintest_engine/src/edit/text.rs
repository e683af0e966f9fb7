//! Changes to a file's text, and the questions about layout that they ask.

use crate::finding::Splice;
use crate::location::Span;
use crate::syntax::{Kind, Node, Tree};

/// The part of `text` at `within`, with the splices made. `None` if they overlap or do not fit.
pub(crate) fn spliced(text: &str, within: Span, mut splices: Vec<Splice>) -> Option<String> {
    splices.sort_by_key(|splice| splice.span);
    let (mut result, mut copied) = (String::new(), within.start);
    for splice in splices {
        result.push_str(text.get(Span::new(copied, splice.span.start).range())?);
        result.push_str(&splice.text);
        copied = splice.span.end;
    }
    result.push_str(text.get(Span::new(copied, within.end).range())?);
    Some(result)
}

/// The statements of a file that are one call, which is how tests, suites and hooks are written.
pub(crate) struct CallStatements<'t>(Vec<Node<'t>>);

impl<'t> CallStatements<'t> {
    pub(crate) fn new(tree: &'t Tree) -> CallStatements<'t> {
        let statements = tree.root().descendants().filter(|node| node.kind() == Kind::Statement);
        CallStatements(statements.filter(|node| call_of(*node).kind() == Kind::Call).collect())
    }

    /// The statement whose call is at `span`, if it stands in a list of statements.
    pub(crate) fn find(&self, span: Span) -> Option<Node<'t>> {
        let index =
            self.0.binary_search_by_key(&span.start, |it| call_of(*it).span().start).ok()?;
        let statement = self.0[index];
        let is_listed = matches!(statement.parent().kind(), Kind::Program | Kind::Block);
        (is_listed && call_of(statement).span() == span).then_some(statement)
    }
}

/// The expression of a statement, inside any `await`.
pub(crate) fn call_of(statement: Node<'_>) -> Node<'_> {
    let expression = statement.first();
    if expression.kind() == Kind::Await { expression.first() } else { expression }
}

/// The span of a statement, without a semicolon that opens the next line to guard it.
pub(crate) fn extent(statement: Node) -> Span {
    let Span { start, end } = statement.span();
    let code = statement.source().strip_suffix(';').map(|code| code.trim_end_matches([' ', '\t']));
    if !code.is_some_and(|code| code.ends_with('\n')) {
        return Span::new(start, end);
    }
    let mut end = end - 1;
    let mut comments = comments_in(statement.tree, statement.span()).iter().rev();
    loop {
        end = statement.tree.text[..end as usize].trim_end().len() as u32;
        match comments.next().filter(|comment| comment.end >= end) {
            Some(comment) => end = comment.start,
            None => return Span::new(start, end),
        }
    }
}

pub(crate) fn comments_in(tree: &Tree, span: Span) -> &[Span] {
    let first = tree.comments.partition_point(|comment| comment.start < span.start);
    let rest = &tree.comments[first..];
    &rest[..rest.partition_point(|comment| comment.end <= span.end)]
}

/// The start of the comments that stand on lines of their own right above `offset`.
pub(crate) fn with_comments_above(tree: &Tree, mut offset: u32) -> u32 {
    for comment in comments_in(tree, Span::new(0, offset)).iter().rev() {
        let gap = &tree.text[Span::new(comment.end, offset).range()];
        let is_attached = gap.chars().all(char::is_whitespace) && line_breaks(gap) <= 1;
        if !is_attached || indentation(&tree.text, comment.start).is_none() {
            break;
        }
        offset = comment.start;
    }
    offset
}

/// The end of the comment that finishes the line of `offset`, if nothing else is left on it.
pub(crate) fn with_comment_beside(tree: &Tree, offset: u32) -> u32 {
    let rest = tree.text[offset as usize..].trim_start_matches([' ', '\t', ',']);
    let next = (tree.text.len() - rest.len()) as u32;
    let comment = tree.comments.binary_search_by_key(&next, |comment| comment.start);
    let end = comment.map(|index| tree.comments[index].end);
    end.ok().filter(|&end| next_line(&tree.text, end).is_some()).unwrap_or(offset)
}

/// The spaces before `offset`, if nothing else is before it on its line.
pub(crate) fn indentation(text: &str, offset: u32) -> Option<&str> {
    let before = &text[..offset as usize];
    let code = before.trim_end_matches([' ', '\t']);
    (code.is_empty() || code.ends_with('\n')).then(|| &before[code.len()..])
}

/// The start of the next line, if nothing is left on the line of `offset`.
pub(crate) fn next_line(text: &str, offset: u32) -> Option<u32> {
    let rest = text[offset as usize..].trim_start_matches([' ', '\t', '\r']);
    let rest = if rest.is_empty() { rest } else { rest.strip_prefix('\n')? };
    Some((text.len() - rest.len()) as u32)
}

/// `span` and its line break, if it has its lines to itself.
pub(crate) fn whole_lines(text: &str, span: Span) -> Option<Span> {
    let start = span.start - indentation(text, span.start)?.len() as u32;
    Some(Span::new(start, next_line(text, span.end)?))
}

/// What to delete so that `span` is gone and leaves no hole: its lines and one of the blank lines
/// around them, or else the spaces after it.
pub(crate) fn clean_cut(text: &str, span: Span) -> Span {
    let Some(lines) = whole_lines(text, span) else {
        let (before, after) = (&text[..span.start as usize], &text[span.end as usize..]);
        return if next_line(text, span.end).is_some() {
            Span::new(before.trim_end_matches([' ', '\t']).len() as u32, span.end)
        } else {
            Span::new(span.start, (text.len() - after.trim_start_matches([' ', '\t']).len()) as u32)
        };
    };
    let (before, after) = (&text[..lines.start as usize], &text[lines.end as usize..]);
    let blank_above = before.strip_suffix('\n').and_then(|above| {
        let above = above.trim_end_matches('\r');
        Some((above.len() - indentation(above, above.len() as u32)?.len()) as u32)
    });
    let blank_below = next_line(text, lines.end).filter(|_| !after.is_empty());
    let is_first = before.trim_end().chars().next_back().is_none_or(|it| "{[".contains(it));
    let is_last = after.trim_start().chars().next().is_none_or(|it| "}]".contains(it));
    match (blank_above, blank_below) {
        (Some(start), below) if is_last || below.is_some() => Span::new(start, lines.end),
        (None, Some(end)) if is_first => Span::new(lines.start, end),
        _ => lines,
    }
}

/// The spans in order, with those joined that overlap or have no code between them.
pub(crate) fn merged(text: &str, mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_unstable();
    spans.dedup_by(|next, last| {
        let gap = text.get(last.end as usize..next.start as usize).unwrap_or_default();
        let joins = gap.chars().all(|it| it.is_whitespace() || it == ',');
        if joins {
            last.end = last.end.max(next.end);
        }
        joins
    });
    spans
}

pub(crate) fn line_breaks(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Cuts `X` out of the text.
    fn cut(text: &str) -> String {
        let at = text.find('X').unwrap() as u32;
        let splice = Splice::new(clean_cut(text, Span::new(at, at + 1)), "");
        spliced(text, Span::new(0, text.len() as u32), vec![splice]).unwrap()
    }

    #[test]
    fn a_cut_leaves_the_spacing_of_its_neighbours() {
        assert_eq!(cut("a\n\n  X\n\nb\n"), "a\n\nb\n");
        assert_eq!(cut("a\n\nX\nb\n"), "a\n\nb\n");
        assert_eq!(cut("{\n  X\n\n  a\n}"), "{\n  a\n}");
        assert_eq!(cut("{\r\n  a\r\n\r\n  X\r\n}"), "{\r\n  a\r\n}");
        assert_eq!(cut("a\n\nX"), "a\n");
        assert_eq!(cut("a; X b"), "a; b");
        assert_eq!(cut("a; X\nb"), "a;\nb");
    }

    #[test]
    fn splices_that_overlap_are_not_made() {
        let splices = vec![Splice::new(Span::new(0, 2), ""), Splice::new(Span::new(1, 3), "")];
        assert_eq!(spliced("abc", Span::new(0, 3), splices), None);
    }
}
