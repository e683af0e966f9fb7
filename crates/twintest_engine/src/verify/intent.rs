//! What the way a call is written says about why it is made.

use crate::eval::Shape;
use crate::runner;
use crate::syntax::{Kind, Node};

/// Whether a call is made for its effect: discarded, or all that a callback does.
pub(super) fn is_statement(call: Node<'_>) -> bool {
    call.is_discarded() || call.is_only_result()
}

/// Whether a call is made to see if it throws.
pub(super) fn is_watched(call: Node<'_>) -> bool {
    let catches = |it: Node<'_>| {
        it.kind() == Kind::Try
            && it.first().contains(call)
            && it.first().children().count() == 1
            && it.parts::<2>()[1].descendants().any(is_written_as_assertion)
    };
    call.ancestors().any(|it| is_written_as_assertion(it) || catches(it))
}

pub(super) fn waits(call: Node<'_>) -> bool {
    matches!(call.chain_root().external_name(), Some("sleep" | "delay" | "wait" | "setTimeout"))
}

/// Whether a discarded call is known not to change what its chain starts from.
pub(super) fn leaves_receiver(method: &str, call: Node<'_>) -> bool {
    let links = || {
        std::iter::successors(Some(call), |it| {
            it.children().next().filter(|_| it.kind() == Kind::Call || it.kind().is_access())
        })
    };
    match method {
        "forEach" | "map" => true,
        // These wait for an earlier link, which is the one that may write.
        "then" | "catch" | "finally" | "expect" | "end"
            if links().skip(1).any(|it| it.kind() == Kind::Call) =>
        {
            links().any(|it| it.method_name() == Some("get"))
        }
        _ => matches!(method, "then" | "catch" | "finally"),
    }
}

/// Whether an expression is a link of a chain whose result is discarded, and that asserts nothing.
pub(super) fn is_in_statement(link: Node<'_>) -> bool {
    let chain =
        || std::iter::successors(Some(link), |it| it.as_object().or_else(|| it.as_callee()));
    chain().last().is_some_and(Node::is_discarded)
        && !chain().any(|it| it.accessed_name().is_some_and(runner::asserts))
        && !link.ancestors().any(is_written_as_assertion)
}

/// Whether a call on a package is made for its result, though nothing is seen to use that:
/// `() => HttpResponse.json(data)`, or `await screen.findByText('ok')`.
pub(super) fn only_asks(shape: &Shape<'_>, method: &str, call: Node<'_>) -> bool {
    let is_query =
        ["find", "get", "query"].iter().any(|it| method.starts_with(it)) && method.contains("By");
    let is_made =
        matches!(shape, Shape::Import { name, .. } if name.starts_with(char::is_uppercase));
    matches!(shape, Shape::Import { target, .. } if target.file.is_none())
        && (is_query || is_made && call.is_returned())
}

pub(super) fn is_written_as_assertion(node: Node<'_>) -> bool {
    node.kind() == Kind::Call && node.chain_root().external_name().is_some_and(runner::asserts)
}
