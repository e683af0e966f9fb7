//! What changes how a runner treats a test without being written as one of its options. Each
//! becomes an option, so that it reaches `modifierKey` and can be explained.

use super::{Collection, Entry, Hook, Settings, Suite, SuiteId};
use crate::eval::{Guarded, Value};
use crate::reason::Reason;
use crate::runner::Marks;
use crate::summary::Title;
use crate::syntax::Kind;

pub(super) fn on_registering<'t>(
    ev: &mut Collection<'t>,
    settings: &mut Settings<'t>,
    title: &Title,
    parent: SuiteId,
) {
    let runner = ev.host.runner;
    if runner.concurrency_changes_hooks && settings.marks.contains(Marks::CONCURRENT) {
        settings.set_option("concurrent", Value::Bool(true));
    }
    if runner.starts_while_collecting && parent == 0 {
        let awaits = ev.awaits - *ev.host.first_awaits.get_or_insert(ev.awaits);
        if awaits > 0 {
            settings.set_option("place among the file's awaits", Value::Number(awaits.into()));
        }
    }
    if runner.starts_while_collecting
        && let Some((callback, ..)) =
            ev.heap.guards(ev.guard).find(|it| matches!(it.1, Guarded::Repeated(_)))
    {
        settings.set_option("callback that registers it", Value::Number(callback.0.into()));
    }
    if ev.host.configurations > 0 {
        settings.set_option(
            "place among the config changes",
            Value::Number(ev.host.configurations.into()),
        );
    }
    if runner.titles_hold_tags {
        let tags = title.text.split_whitespace().filter(|word| word.starts_with('@'));
        for tag in tags.filter_map(|tag| ev.string(tag).as_str()) {
            settings.set_option(tag, Value::Bool(true));
        }
    }
}

pub(super) fn after_collecting(ev: &mut Collection<'_>) {
    if ev.host.suites.iter().any(is_serial) {
        serial_places(ev);
    }
    if ev.host.runner.context_is_this {
        hook_nesting(ev);
    }
}

fn is_serial(suite: &Suite) -> bool {
    suite.entry.settings.marks.contains(Marks::SERIAL)
}

/// In a serial suite a test is a step, and the same step twice is two steps.
fn serial_places(ev: &mut Collection<'_>) {
    for index in 0..ev.host.tests.len() {
        let Entry { parent, call, .. } = ev.host.tests[index].entry;
        if ev.host.enclosing(parent).any(is_serial) {
            let place = ev.unknown(Reason::UnreadableCallback, call);
            ev.host.tests[index].entry.settings.set_option("place in a serial suite", place);
        }
    }
}

/// What a hook puts on `this` hides what the hooks of outer suites do, whenever they run.
fn hook_nesting<'t>(ev: &mut Collection<'t>) {
    let uses_this = |hook: &Hook<'t>| {
        let function = ev.heap.function(hook.callback);
        function.is_none_or(|it| it.descendants().any(|node| node.kind() == Kind::This))
    };
    // Parents come before their children.
    let mut nestings: Vec<Value> = Vec::new();
    for suite in &ev.host.suites {
        let outer = suite.entry.parent.and_then(|parent| nestings[parent].as_str());
        let kinds = suite.hooks.iter().filter(|it| uses_this(it)).map(|it| it.kind.name());
        let kinds: String = kinds.collect();
        nestings.push(match outer {
            None if kinds.is_empty() => Value::Undefined,
            _ => ev.string(&format!("{}/{kinds}", outer.unwrap_or_default())),
        });
    }
    for Entry { settings, parent, .. } in ev.host.tests.iter_mut().map(|it| &mut it.entry) {
        settings.set_option("nesting of hooks that use this", nestings[parent.unwrap_or_default()]);
    }
}
