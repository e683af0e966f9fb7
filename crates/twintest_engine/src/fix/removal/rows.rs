//! Finds where the rows of a table are written.

use super::cuts::is_exported;
use crate::edit::text::call_of;
use crate::location::Span;
use crate::syntax::{Kind, Node};

pub(super) struct WrittenRow<'t> {
    pub(super) span: Span,
    pub(super) nodes: Vec<Node<'t>>,
}

/// The rows of a statement's table, as far as they are listed and belong to it alone.
pub(super) fn written(statement: Node<'_>) -> Vec<WrittenRow<'_>> {
    let table = call_of(statement).first();
    match table.kind() {
        Kind::Call => table.arguments().next().and_then(own_array).map(listed).unwrap_or_default(),
        Kind::Tagged => in_template(table.parts::<2>()[1]),
        _ => Vec::new(),
    }
}

/// Whether the titles of a statement's table show the number of their row.
pub(super) fn are_numbered(statement: Node) -> bool {
    let title = call_of(statement).arguments().next().map_or("", Node::source);
    ["%#", "%$", "$#"].iter().any(|number| title.contains(number))
}

fn own_array(table: Node<'_>) -> Option<Node<'_>> {
    let array = match table.symbol() {
        Some(name) if name.references().nth(1).is_some() || is_exported(name) => return None,
        Some(name) => name.initializer()?,
        None => table,
    };
    (array.kind() == Kind::Array).then_some(array)
}

fn listed(array: Node<'_>) -> Vec<WrittenRow<'_>> {
    let mut rows: Vec<WrittenRow> = Vec::new();
    for node in array.children_with_trivia() {
        match (node.kind(), rows.last_mut()) {
            (Kind::Spread | Kind::Empty, _) => break,
            (Kind::Type, Some(row)) => {
                row.span.end = row.span.end.max(node.span().end);
                row.nodes.push(node);
            }
            (kind, _) if kind.is_trivia() => {}
            _ => rows.push(WrittenRow { span: node.span(), nodes: vec![node] }),
        }
    }
    rows
}

/// A row reaches from the text before its first cell to the text after its last.
fn in_template(template: Node<'_>) -> Vec<WrittenRow<'_>> {
    let width = 2 * template.first().text().split('|').count();
    let parts: Vec<Node> = template.children().collect();
    let rows = parts.windows(width + 1).step_by(width).map(|nodes| WrittenRow {
        span: Span::new(nodes[0].span().end, nodes[width].span().start),
        nodes: nodes.to_vec(),
    });
    rows.collect()
}
