//! Collects the tests that a running test starts through its context.
//!
//! The parent stays a test, with its subtests as part of its code. Its callback also runs as that
//! of a suite beside it, which holds the subtests. They meet whatever state the parent has reached,
//! so each is compared only with those that follow it with no other statement in between.

use rustc_hash::FxHashMap;

use super::host::{Native, native};
use super::{Child, Collection, Entry, Suite, SuiteId, Test, register};
use crate::eval::{Guarded, Value};
use crate::reason::Reason;
use crate::runner::Marks;
use crate::syntax::{Kind, Node};

const MAX_DEPTH: usize = 16;

pub(super) fn collect(ev: &mut Collection<'_>) {
    let mut suites = FxHashMap::<usize, SuiteId>::default();
    let mut level = 0..ev.host.tests.len();
    for _ in 0..MAX_DEPTH {
        for index in level.clone() {
            if has_subtests(ev, &ev.host.tests[index]) {
                suites.insert(index, run(ev, ev.host.tests[index].entry.clone()));
            }
        }
        level = level.end..ev.host.tests.len();
    }
    // Subtests end before their parent does.
    let with_suite = |child: &Child| match child {
        Child::Test(test) => [suites.get(test).map(|&it| Child::Suite(it)), Some(*child)],
        Child::Suite(_) => [None, Some(*child)],
    };
    for suite in ev.host.suites.iter_mut().filter(|_| !suites.is_empty()) {
        suite.children = suite.children.iter().flat_map(with_suite).flatten().collect();
    }
}

fn has_subtests<'t>(ev: &Collection<'t>, test: &Test<'t>) -> bool {
    let marks = test.entry.settings.marks;
    let context = ev
        .heap
        .function(test.entry.callback)
        .and_then(|function| function.parts::<2>()[1].children().next()?.symbol());
    let starts_test =
        |mention: Node| mention.as_object().and_then(Node::accessed_name) == Some("test");
    marks & (Marks::SKIP | Marks::TODO) != Marks::SKIP
        && test.gap.is_none()
        && context.is_some_and(|context| context.references().any(starts_test))
}

fn run<'t>(ev: &mut Collection<'t>, mut entry: Entry<'t>) -> SuiteId {
    let (id, at) = (ev.host.suites.len(), entry.call);
    // Under a guard, what the parent assigns leaves the file's own values in place.
    let running = ev.unknown(Reason::UnreadableCallback, at);
    let outer = std::mem::replace(&mut ev.guard, entry.guard);
    entry.guard = ev.new_guard(Guarded::Wrapped, running, at);
    ev.guard = outer;
    ev.host.suites.push(Suite { is_test: true, ..Suite::new(entry) });
    let context = native(ev, Native::Context(id), at);
    register::run_suite(ev, id, Some(context));
    // They are the parent's doings, and count where it runs as a test.
    ev.host.suites[id].effects.clear();
    number_runs(ev, id);
    id
}

fn number_runs(ev: &mut Collection<'_>, id: SuiteId) {
    let Suite { children, hooks, .. } = &ev.host.suites[id];
    let (mut run, mut previous) = (0.0, None);
    for &child in children {
        let Child::Test(test) = child else { continue };
        let entry = &mut ev.host.tests[test].entry;
        let call = entry.call;
        // A hook covers only the subtests after it.
        let has_hooks = hooks
            .iter()
            .all(|it| std::ptr::eq(it.call.tree, call.tree) && it.call.id() < call.id());
        if !(has_hooks && previous.is_some_and(|previous| follows(previous, call))) {
            run += 1.0;
        }
        entry.settings.set_option("place in its parent", Value::Number(run));
        previous = Some(call);
    }
}

/// Whether the parent does nothing between the start of one subtest and the end of the next.
fn follows<'t>(first: Node<'t>, second: Node<'t>) -> bool {
    let is_awaited = |call: Node| call.parent().kind() == Kind::Await;
    let statement = |call: Node<'t>| {
        let outer = if is_awaited(call) { call.parent() } else { call }.parent();
        (outer.kind() == Kind::Statement).then_some(outer)
    };
    let (Some(one), Some(other)) = (statement(first), statement(second)) else { return false };
    let block = one.parent();
    let is_subtest = |it: Node| {
        it.kind() == Kind::Statement
            && it.first().kind() == Kind::Call
            && it.first().first().source() == first.first().source()
    };
    let ends_parent = || {
        block.parent().kind() == Kind::Function
            && block.children().filter(|it| it.id() >= one.id()).all(is_subtest)
    };
    other.parent() == block
        && block.kind() == Kind::Block
        && one.id().0 + one.descendants().len() as u32 == other.id().0
        && (is_awaited(first) && is_awaited(second) || ends_parent())
}
