//! The object that stands for a suite or a test: what registering returns, and `this` in a suite.

use super::{Child, Collection};
use crate::eval::{Call, Op, Value};
use crate::reason::Reason;
use crate::syntax::Node;

/// It holds a title and much else, so it is like no other value.
pub(super) fn new<'t>(ev: &mut Collection<'t>, child: Child, at: Node<'t>) -> Value<'t> {
    let handle = ev.unknown(Reason::UnreadableTable, at);
    ev.host.handles.extend(handle.object().map(|id| (id, child)));
    handle
}

/// Follows a call such as `this.timeout(500)`.
pub(super) fn call<'t>(ev: &mut Collection<'t>, call: &Call<'t>) -> Option<Value<'t>> {
    let (handle, name) = ev.heap.method(call.callee).filter(|_| !call.arguments.is_empty())?;
    if !ev.host.runner.setters.contains(&name) {
        return None;
    }
    let child = *ev.host.handles.get(&handle.object()?)?;
    let value = match ev.guard {
        Some(guard) => ev.term(Op::Tuple, [call.argument(0), guard.into()], call.at),
        None => call.argument(0),
    };
    let entry = match child {
        Child::Test(test) => &mut ev.host.tests[test].entry,
        Child::Suite(suite) => {
            // Whether it reaches the tests and hooks before it depends on the version.
            let setter = ev.plain_global(name, call.at);
            let term = ev.term(Op::Call, [setter, value], call.at);
            let kind = crate::eval::EffectKind::Call { term, discarded: false };
            let effect = crate::eval::Effect { kind, guard: ev.guard, at: call.at };
            ev.host.suites[suite].effects.push(effect);
            &mut ev.host.suites[suite].entry
        }
    };
    entry.settings.set_option(name, value);
    Some(handle)
}
