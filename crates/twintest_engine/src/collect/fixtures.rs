//! The fixtures of `test.extend`, and which of them run for a test.

use super::{Collection, Collector};
use crate::eval::{Call, Heap, Value};
use crate::syntax::{Kind, Node};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Fixture<'t> {
    /// Empty for definitions that cannot be read.
    pub(crate) name: &'t str,
    pub(crate) value: Value<'t>,
    pub(crate) options: Value<'t>,
    /// Its function returns the value, where others pass it to `use`.
    pub(crate) returns: bool,
    /// One value serves all the tests of a file.
    pub(crate) is_shared: bool,
    pub(crate) at: Node<'t>,
    is_automatic: bool,
}

/// Reads `extend({ name: value })` or `extend(name, options?, value)`.
pub(super) fn define<'t>(ev: &mut Collection<'t>, call: &Call<'t>) -> Vec<Fixture<'t>> {
    let first = ev.force(call.argument(0));
    if let Value::String(name) = first {
        let (options, value) = match call.arguments[1..] {
            [options, value] => (options, value),
            _ => (Value::Undefined, call.argument(1)),
        };
        return vec![fixture(ev, name, value, options, true, call.at)];
    }
    let Some(entries) = ev.entries(first, call.at) else {
        return vec![unreadable(ev, first, call.at)];
    };
    let define = |(name, value)| {
        let is_options = |it| {
            ev.heap.record(it).is_some_and(|it| {
                ["auto", "scope", "injected", "option"]
                    .iter()
                    .any(|key| it.properties.contains_key(key))
            })
        };
        let (value, options) = match ev.heap.array(value) {
            Some(&[value, options]) if is_options(options) => (value, options),
            _ => (value, Value::Undefined),
        };
        fixture(ev, name, value, options, false, call.at)
    };
    entries.into_iter().map(define).collect()
}

/// Stands for all the fixtures in `value`.
pub(super) fn unreadable<'t>(
    ev: &mut Collection<'t>,
    value: Value<'t>,
    at: Node<'t>,
) -> Fixture<'t> {
    Fixture { is_automatic: true, ..fixture(ev, "", value, Value::Undefined, false, at) }
}

fn fixture<'t>(
    ev: &mut Collection<'t>,
    name: &'t str,
    value: Value<'t>,
    options: Value<'t>,
    returns: bool,
    at: Node<'t>,
) -> Fixture<'t> {
    let [auto, scope] = ["auto", "scope"]
        .map(|key| if options.is_nullish() { options } else { ev.member(options, key, at) });

    let is_shared = !matches!(scope, Value::Undefined | Value::String("test"));
    // An imported function has dependencies that only its text shows.
    let value = ev.force(value);
    let own = ev.host.runner.own_fixtures;
    // A plain value may be an option that one of the runner's own fixtures reads.
    let is_automatic = ev.truth(auto) != Some(false)
        || own.contains(&name)
        || !own.is_empty() && ev.heap.function(value).is_none();
    let at = ev.heap.function(value).unwrap_or(at);
    Fixture { name, value, options, returns, is_shared, at, is_automatic }
}

/// The fixtures that run for the test at `index`, each after those that it depends on.
pub(crate) fn fixtures_of<'t>(
    collector: &Collector<'t>,
    heap: &Heap<'t>,
    index: usize,
) -> Vec<Fixture<'t>> {
    let test = &collector.tests[index];
    let has_own = !collector.runner.own_fixtures.is_empty();
    if test.fixtures.is_empty() && !has_own {
        return Vec::new();
    }
    let overrides =
        collector.lineage(test.entry.parent).into_iter().flat_map(|suite| &suite.overrides);
    let reaches =
        |earlier_tests: usize| has_own || collector.project.major >= 4 || earlier_tests <= index;
    let overrides =
        overrides.filter(|(_, earlier_tests)| reaches(*earlier_tests)).map(|(fixture, _)| fixture);
    let mut needs = Needs {
        heap,
        defined: test.fixtures.iter().chain(overrides).copied().map(Some).collect(),
        running: Vec::new(),
    };
    needs.run(|fixture| fixture.is_automatic);
    for hook in collector.hooks_of(test.entry.parent) {
        needs.ask(
            hook.callback,
            usize::from(matches!(hook.kind, crate::summary::HookKind::AroundEach)),
        );
    }
    match &test.entry.row {
        Some(row) if !row.takes_context => {}
        row => needs.ask(test.entry.callback, usize::from(row.is_some())),
    }
    needs.running
}

struct Needs<'h, 't> {
    heap: &'h Heap<'t>,
    /// `None` once it runs.
    defined: Vec<Option<Fixture<'t>>>,
    running: Vec<Fixture<'t>>,
}

impl<'t> Needs<'_, 't> {
    /// Runs the fixtures that `callback` names in its parameter at `position`.
    fn ask(&mut self, callback: Value<'t>, position: usize) {
        let Some(function) = self.heap.function(callback) else {
            return self.run(|_| self.heap.is_symbolic(callback));
        };
        let Some(pattern) = function.parts::<2>()[1].children().nth(position) else { return };
        let names = || pattern.children().map(|entry| entry.key_name());
        let is_plain = pattern.kind() == Kind::ObjectPattern && names().all(|name| name.is_some());
        self.run(|fixture| !is_plain || names().any(|name| name == Some(fixture.name)));
    }

    /// A redefinition may build on what it replaces, so every definition of a name runs.
    fn run(&mut self, is_wanted: impl Fn(&Fixture<'t>) -> bool) {
        for index in 0..self.defined.len() {
            if let Some(fixture) = self.defined[index].take_if(|it| is_wanted(it)) {
                self.ask(fixture.value, 0);
                self.running.push(fixture);
            }
        }
    }
}
