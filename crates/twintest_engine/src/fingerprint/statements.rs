//! Recognizes shapes of code: stubs, assertions, writes, and what can safely be repeated.

use oxc_syntax::operator::{AssignmentOperator, UnaryOperator};

use super::reflection::matcher_of;
use crate::eval::{is_mutator, makes_iterator};
use crate::runner::doubles::{self, Action};
use crate::syntax::{DeclarationKind, Flags, Kind, Node, PropertyKind, Symbol};

pub(super) fn statements(function: Node<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    function.parts::<3>()[2].children()
}

/// The expression that a statement evaluates or returns, without any `await`.
fn expression(statement: Node<'_>) -> Option<Node<'_>> {
    let expression =
        matches!(statement.kind(), Kind::Statement | Kind::Return).then(|| statement.first())?;
    Some(if expression.kind() == Kind::Await { expression.first() } else { expression })
}

/// Whether a function is empty or a placeholder.
pub(super) fn is_trivial(function: Node<'_>) -> bool {
    let mut statements = function.parts::<3>()[2].children_with_trivia();
    match (statements.next(), statements.next()) {
        (None, _) => true,
        (Some(only), None) => expression(only).is_some_and(is_stub),
        _ => false,
    }
}

fn is_stub(node: Node<'_>) -> bool {
    let name = |node: Node<'_>| {
        node.external_name().or(node.symbol().map(|it| it.name())).map(str::to_owned)
    };
    let takes_true = |call: Node<'_>| {
        call.arguments().map(|it| it.kind() == Kind::Boolean && it.bits() == 1).eq([true])
    };
    match node.kind() {
        Kind::Empty | Kind::Null | Kind::Undefined => true,
        Kind::Unary(UnaryOperator::Void) => node.first().kind() == Kind::Number,
        Kind::Call if node.arguments().next().is_none() => match node.method_name() {
            Some(method) => {
                method == "resolve" && node.first().first().external_name() == Some("Promise")
            }
            None => {
                matches!(
                    name(node.first()).as_deref(),
                    Some("done" | "todo" | "pending" | "notImplemented")
                )
            }
        },
        Kind::Call if node.method_name() == Some("toBe") && takes_true(node) => {
            let subject = node.first().first();
            subject.kind() == Kind::Call
                && name(subject.first()).as_deref() == Some("expect")
                && takes_true(subject)
        }
        _ => false,
    }
}

pub(super) fn is_assertion(node: Node<'_>) -> bool {
    node.kind() == Kind::Call && matcher_of(node).is_some()
}

/// Whether a type is a statement such as `type _ = Expect<Equal<A, B>>`.
pub(super) fn is_type_assertion(node: Node<'_>) -> bool {
    let asserts = |name: &str| matches!(name, "Expect" | "Assert" | "AssertTrue" | "ExpectTrue");
    node.parent().kind() == Kind::Block
        && node.children().filter_map(Node::symbol).map(Symbol::name).any(asserts)
}

/// Whether generic arguments are all that a matcher is given, as in `expect(a).toHaveType<B>()`.
pub(super) fn is_expected_type(generics: Node<'_>) -> bool {
    let call = generics.parent();
    is_assertion(call) && call.arguments().next().is_none()
}

/// Whether this is `t.assert`, `value.should` or `request.expect`.
pub(super) fn is_asserting_member(node: Node<'_>) -> bool {
    node.kind() == Kind::Member && crate::runner::asserts(node.text())
}

/// Whether a statement is an assertion that calls nothing and changes nothing.
pub(super) fn is_passive_assertion(statement: Node<'_>) -> bool {
    let is_active = |it: Node<'_>| {
        let kind = it.kind();
        kind.is_invocation() && !is_assertion(it)
            || kind.is_write()
            || it.is_callable()
            || kind == Kind::Await
    };
    let throws = |call| matcher_of(call).is_some_and(|it| it.starts_with("toThrow"));
    statement.kind() == Kind::Statement
        && is_assertion(statement.first())
        && !throws(statement.first())
        && !statement.descendants().any(is_active)
}

/// Whether running a function twice in a row is the same as running it once.
pub(crate) fn is_idempotent(function: Node<'_>) -> bool {
    statements(function)
        .all(|statement| expression(statement).is_some_and(is_idempotent_expression))
}

fn is_idempotent_expression(node: Node<'_>) -> bool {
    let is_place = |node: Node<'_>| {
        let is_cast =
            |it: Node<'_>| it.method_name().and_then(doubles::library_action) == Some(Action::Cast);
        node.descendants()
            .all(|it| !it.kind().is_write() && (!it.kind().is_invocation() || is_cast(it)))
    };
    match (node.kind(), node.method_name()) {
        (Kind::Assign(AssignmentOperator::Assign), _) => {
            let [target, value] = node.parts();
            // A class of the file is looked at, since its constructor may count or register.
            let has_effect = |it: Node<'_>| {
                it.kind().is_invocation()
                    || it.kind().is_write() && it.first().access_root().kind() != Kind::This
            };
            let is_inert = |class: Node<'_>| {
                !class
                    .children()
                    .filter(|it| it.kind() != Kind::Property(PropertyKind::Method))
                    .flat_map(Node::descendants)
                    .any(has_effect)
            };
            let is_new_data = value.kind() == Kind::New
                && value.first().symbol().and_then(Symbol::callable).is_none_or(is_inert)
                && is_place(value.first())
                && value.arguments().all(Node::is_literal_data);
            is_place(target) && (value.is_literal_data() || is_new_data)
        }
        (Kind::Call, Some(method)) if node.arguments().next().is_none() => {
            let receiver = node.first().first();
            let is_library = receiver.external_name().is_some_and(doubles::is_library);
            let action = if is_library {
                doubles::library_action(method)
            } else {
                doubles::mock_action(method)
            };
            let clears = method == "clear"
                || is_library && matches!(method, "clearAllTimers" | "resetModules");
            is_place(receiver) && (clears || action.is_some_and(Action::undoes))
        }
        _ => false,
    }
}

/// Whether this is `const { a } = { a: x, b: 1 }`, in which `b` can make no difference.
pub(super) fn selects_from_literal(declarator: Node<'_>) -> bool {
    let [pattern, object] = declarator.parts();
    if (pattern.kind(), object.kind(), declarator.parent().kind())
        != (Kind::ObjectPattern, Kind::Object, Kind::Declaration(DeclarationKind::Const))
    {
        return false;
    }
    let plain_key = |entry: Node<'_>| {
        entry.kind() == Kind::Property(PropertyKind::Value)
            && entry.key_name().is_some_and(|it| it != "__proto__")
    };
    let count = |list: Node<'_>, entry: Node<'_>| {
        list.children().filter(|it| it.key_name() == entry.key_name()).count()
    };
    object.children().take(65).count() <= 64
        && object.children().all(|entry| plain_key(entry) && !entry.is(Flags::SHORTHAND))
        && pattern.children().all(|entry| {
            plain_key(entry)
                && entry.parts::<2>()[1].kind() == Kind::Binding
                && count(object, entry) == 1
        })
        && object.children().all(|entry| {
            count(object, entry) == 1 && (count(pattern, entry) > 0 || entry.is_literal_data())
        })
}

/// Whether a property of this name, when it is called, may change its receiver or the runner.
pub(super) fn may_change_state(name: &str) -> bool {
    is_mutator(name)
        || makes_iterator(name)
        || matches!(
            name,
            "next"
                | "iterator"
                | "asyncIterator"
                | "freeze"
                | "extend"
                | "test"
                | "exec"
                | "assign"
                | "defineProperty"
                | "defineProperties"
                | "deleteProperty"
                | "setPrototypeOf"
        )
        || doubles::library_action(name).or(doubles::mock_action(name)).is_some()
}

/// Whether a function hands on the result of a call, which its own caller may then discard.
pub(super) fn returns_a_call(function: Node<'_>) -> bool {
    function.descendants().any(|it| {
        it.kind() == Kind::Call && it.is_returned() && it.owner().0 == function && !is_assertion(it)
    })
}
