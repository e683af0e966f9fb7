//! Finds a place in the table for every comment of the tests that it replaces.

use crate::edit::text::{
    comments_in, extent, indentation, line_breaks, with_comment_beside, with_comments_above,
};
use crate::group::varies;
use crate::location::Span;
use crate::syntax::Node;

pub(super) struct Notes {
    /// All that the table replaces.
    pub(super) span: Span,
    /// For each row, the comments that go above it.
    pub(super) rows: Vec<Vec<Span>>,
    /// Those of them that are taken out of the first test's code.
    pub(super) lifted: Vec<Span>,
    /// A comment leaves the code that it speaks of, or that it instructs a tool about.
    pub(super) loses_meaning: bool,
}

/// `dropped` are the statements of the first test that the table does without.
pub(super) fn place(statements: &[Node], dropped: &[Span]) -> Notes {
    let tree = statements[0].tree;
    let text = |comment: &Span| &tree.text[comment.range()];
    let extents: Vec<Span> = statements.iter().map(|statement| extent(*statement)).collect();
    let (first, last) = (extents[0], extents[extents.len() - 1]);

    let mut rows = vec![Vec::new(); extents.len()];
    for (index, pair) in extents.windows(2).enumerate() {
        for comment in comments_in(tree, Span::new(pair[0].end, pair[1].start)) {
            let is_beside =
                line_breaks(&tree.text[Span::new(pair[0].end, comment.start).range()]) == 0;
            rows[if is_beside { index } else { index + 1 }].push(*comment);
        }
    }
    // When no other test has a comment, one above the first is a heading for them all.
    let mut span = Span::new(first.start, last.end);
    if rows.iter().any(|row| !row.is_empty()) && indentation(&tree.text, first.start).is_some() {
        span =
            Span::new(with_comments_above(tree, first.start), with_comment_beside(tree, last.end));
        rows[0].extend(comments_in(tree, Span::new(span.start, first.start)));
        rows[extents.len() - 1].extend(comments_in(tree, Span::new(last.end, span.end)));
    }
    let instructs = |comment: &Span| {
        ["-disable", "-ignore", "@ts-", " ignore "].iter().any(|it| text(comment).contains(it))
    };
    let above = comments_in(tree, Span::new(with_comments_above(tree, first.start), first.start));
    let mut loses_meaning = rows.iter().flatten().chain(above).any(instructs);

    let inner: Vec<&[Span]> = extents.iter().map(|extent| comments_in(tree, *extent)).collect();
    let is_dropped = |comment: &Span| dropped.iter().any(|statement| statement.contains(*comment));
    let mut lifted = Vec::new();
    if varies(&inner, |comments| comments.iter().map(text).collect::<Vec<_>>())
        || inner[0].iter().any(is_dropped)
    {
        let is_shared = |comment: &Span| {
            inner
                .iter()
                .all(|others| others.iter().any(|it| text(it) == text(comment) && !is_dropped(it)))
        };
        for (row, comments) in rows.iter_mut().zip(&inner) {
            row.extend(comments.iter().filter(|comment| !is_shared(comment)));
            row.sort_unstable();
        }
        lifted
            .extend(inner[0].iter().filter(|comment| !is_shared(comment) && !is_dropped(comment)));
        loses_meaning = true;
    }
    Notes { span, rows, lifted, loses_meaning }
}
