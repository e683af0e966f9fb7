//! A `Proxy` around one of the runner's functions, which is how a wrapper adds links to `test`.
//! Any other proxy stays a term.

use super::Collection;
use super::host::as_native;
use crate::eval::{Call, Op, Value};
use crate::syntax::Node;

pub(super) fn member<'t>(
    ev: &mut Collection<'t>,
    proxy: Value<'t>,
    name: &'t str,
    at: Node<'t>,
) -> Option<Value<'t>> {
    let [target, handler] = parts(ev, proxy)?;
    let Some(get) = trap(ev, handler, "get") else { return Some(ev.member(target, name, at)) };
    let arguments = [target, Value::String(name), proxy].into();
    Some(ev.call(&Call { this: handler, ..Call::implicit(get, arguments, at) }))
}

pub(super) fn call<'t>(ev: &mut Collection<'t>, call: &Call<'t>) -> Option<Value<'t>> {
    let [target, handler] = parts(ev, call.callee).filter(|_| !call.is_new)?;
    let Some(apply) = trap(ev, handler, "apply") else {
        return Some(ev.call(&Call { callee: target, ..call.clone() }));
    };
    let arguments = [target, call.this, ev.array(call.arguments.to_vec(), call.at)].into();
    Some(ev.call(&Call { callee: apply, this: handler, arguments, ..call.clone() }))
}

fn trap<'t>(ev: &Collection<'t>, handler: Value<'t>, name: &str) -> Option<Value<'t>> {
    ev.heap.record(handler)?.properties.get(name).copied()
}

/// Its target and its handler.
fn parts<'t>(ev: &Collection<'t>, proxy: Value<'t>) -> Option<[Value<'t>; 2]> {
    let (Op::New, &[class, target, handler]) = ev.heap.term(proxy)? else { return None };
    (ev.heap.global_name(class) == Some("Proxy")
        && as_native(ev, target).is_some()
        && ev.heap.record(handler).is_some())
    .then_some([target, handler])
}
