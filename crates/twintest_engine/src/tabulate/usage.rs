//! Questions about the code around a value.

use crate::runner;
use crate::syntax::{Kind, Node};

/// The largest expression that a value is only a part of: `{ a: [value] }`, or the value itself.
pub(super) fn carrier(value: Node<'_>) -> Node<'_> {
    let mut node = value;
    loop {
        let parent = node.parent();
        let carries = match parent.kind() {
            Kind::Array | Kind::Object | Kind::Spread | Kind::Await | Kind::Logical(_) => true,
            Kind::Property(_) | Kind::Conditional => parent.first() != node,
            _ => false,
        };
        if !carries {
            return node;
        }
        node = parent;
    }
}

/// Whether this is a call of `expect` or `assert`, or of one of their matchers.
pub(super) fn is_assertion(call: Node) -> bool {
    // They may come from the test context: `({ expect })`, `t.assert.equal()`.
    let inner = |node: &Node<'_>| node.kind().is_access() || node.kind() == Kind::Call;
    let mut chain = std::iter::successors(Some(call), |node| inner(node).then(|| node.first()));
    call.kind() == Kind::Call && chain.any(|link| last_name(link).is_some_and(runner::asserts))
}

/// The name of a variable, or of the property that is read.
pub(super) fn last_name(node: Node<'_>) -> Option<&str> {
    match node.kind() {
        Kind::Global => Some(node.text()),
        _ => node.accessed_name().or_else(|| Some(node.symbol()?.name())),
    }
}
