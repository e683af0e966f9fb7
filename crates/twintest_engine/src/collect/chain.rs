//! The runner's functions as values: `test`, and each link of `test.concurrent.each(table)`.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use super::host::{Native, as_native, native};
use super::table::Table;
use super::{Collection, Fixture, Hook, SuiteId, fixtures, handle, register};
use crate::eval::{Call, EffectKind, Op, Value};
use crate::key::Key;
use crate::runner::{Api, Link, Marks};
use crate::summary::HookKind;

/// Each `extend` copies the list, and ordering it is quadratic.
const MAX_FIXTURES: usize = 500;

#[derive(Clone)]
pub(super) struct Chain<'t> {
    pub(super) api: Api,
    pub(super) marks: Marks,
    /// Each with the value at which it makes the test skip.
    pub(super) conditions: Vec<(Value<'t>, bool)>,
    pub(super) fixtures: Rc<[Fixture<'t>]>,
    pub(super) table: Option<Table<'t>>,
    /// The suite that it registers in, whichever is being collected.
    pub(super) suite: Option<SuiteId>,
    /// The link that is waiting for its arguments.
    pending: Option<Link>,
}

impl<'t> Chain<'t> {
    pub(super) fn new(api: Api) -> Chain<'t> {
        let (api, marks) = match api {
            Api::Test(marks) => (Api::Test(Marks::empty()), marks),
            Api::Suite(marks) => (Api::Suite(Marks::empty()), marks),
            api => (api, Marks::empty()),
        };
        Chain {
            api,
            marks,
            conditions: Vec::new(),
            fixtures: Rc::default(),
            table: None,
            suite: None,
            pending: None,
        }
    }

    /// Enough to tell chains apart as values. All else about one reaches the keys of the tests
    /// that it registers.
    pub(super) fn key(&self) -> Key {
        Key(FxBuildHasher.hash_one((self.api, self.marks, self.pending)))
    }

    pub(super) fn linked(self, link: Link) -> Option<Chain<'t>> {
        self.pending.is_none().then(|| match link {
            Link::Mark(marks) => Chain { marks: self.marks | marks, ..self },

            link => Chain { pending: Some(link), ..self },
        })
    }

    fn extend(&mut self, added: impl IntoIterator<Item = Fixture<'t>>) {
        if !self.has_too_many_fixtures() {
            self.fixtures = self.fixtures.iter().copied().chain(added).collect();
        }
    }

    pub(super) fn has_too_many_fixtures(&self) -> bool {
        self.fixtures.len() > MAX_FIXTURES
    }

    /// Whether the two differ in nothing but whether they run.
    fn is_like(&self, other: &Chain<'t>) -> bool {
        let outcome =
            |chain: &Chain| (chain.api, chain.marks & Marks::FAILS, chain.pending, chain.suite);
        outcome(self) == outcome(other)
            && self.fixtures == other.fixtures
            && self.conditions == other.conditions
            && self.table.is_none()
            && other.table.is_none()
    }
}

/// The chain that `value` is. `condition ? test : test.skip` is one, like `test.runIf(condition)`.
pub(super) fn of<'t>(ev: &mut Collection<'t>, value: Value<'t>) -> Option<Chain<'t>> {
    match as_native(ev, value) {
        Some(Native::Chain(chain)) => return Some(chain.clone()),
        Some(Native::Module) => return ev.host.runner.export("default").map(Chain::new),
        Some(Native::Context(_)) | None => {}
    }
    let (Op::Choice, &[condition, then, otherwise]) = ev.heap.term(value)? else { return None };
    let [then, otherwise] = [then, otherwise].map(|side| ev.step(|ev| of(ev, side)));
    let (then, otherwise) = (then?, otherwise?);
    let skips = [&then, &otherwise].map(|side| side.marks.contains(Marks::SKIP));
    match skips {
        [true, false] | [false, true] => {
            let is_pair = then.api == otherwise.api && then.pending == otherwise.pending;
            let mut running = if skips[0] { otherwise } else { then };
            running.conditions.push((condition, skips[0]));
            is_pair.then_some(running)
        }
        _ => {
            then.is_like(&otherwise).then(|| Chain { marks: then.marks | otherwise.marks, ..then })
        }
    }
}

pub(super) fn call<'t>(
    ev: &mut Collection<'t>,
    mut chain: Chain<'t>,
    call: &Call<'t>,
) -> Value<'t> {
    match chain.pending.take() {
        Some(Link::SkipWhen(skips)) => {
            let condition = call.argument(0);
            if ev.truth(condition) == Some(skips) {
                chain.marks |= Marks::SKIP;
            }
            // What a condition comes to here does not say what it is about.
            let written =
                call.env.zip(call.at.arguments().next().filter(|_| condition.is_primitive()));
            chain
                .conditions
                .push((written.map_or(condition, |(env, node)| ev.code(node, env)), skips));
        }
        Some(Link::Table(rows)) => chain.table = Some(Table::new(ev, rows, call)),
        Some(Link::Extend) => {
            chain.extend(fixtures::define(ev, call));
        }
        Some(Link::Override) => {
            let (overrides, earlier_tests) = (fixtures::define(ev, call), ev.host.tests.len());
            let suite = &mut ev.host.suites[ev.host.current];
            suite.overrides.extend(overrides.into_iter().map(|it| (it, earlier_tests)));
        }
        Some(Link::Configure(name)) => {
            let setting = ev.plain_global(name, call.at);
            configure(ev, setting, call);
            return Value::Undefined;
        }
        None if chain.api == Api::Merge => {
            chain = Chain::new(Api::Test(Marks::empty()));
            for &test in &call.arguments {
                let forced = ev.force(test);
                let added = match of(ev, forced) {
                    Some(other) => other.fixtures.to_vec(),
                    None => vec![fixtures::unreadable(ev, test, call.at)],
                };
                chain.extend(added);
            }
        }
        Some(Link::Mark(_) | Link::Api(_)) | None => return declare(ev, &chain, call),
    }
    native(ev, Native::Chain(chain), call.at)
}

/// Makes a call part of the set-up of the current suite.
fn configure<'t>(ev: &mut Collection<'t>, setting: Value<'t>, call: &Call<'t>) {
    if ev.mode.observe {
        return;
    }
    let operands = std::iter::once(setting).chain(call.arguments.iter().copied());
    let term = ev.term(Op::Tuple, operands, call.at);
    ev.log(EffectKind::Call { term, discarded: false }, call.at);
    if ev.heap.global_name(setting) == Some("configure") {
        let options = ev.force(call.argument(0));
        let mode = ev.member(options, "mode", call.at);
        if mode == Value::String("serial") || !mode.is_primitive() {
            ev.host.suites[ev.host.current].entry.settings.marks |= Marks::SERIAL;
        }
    }
}

/// Whether a call is `test.skip()` or `test.skip(condition, reason)`.
fn marks_suite<'t>(ev: &Collection<'t>, chain: &Chain<'t>, call: &Call<'t>) -> bool {
    let has_body = call.arguments.len() > 1
        && (ev.is_text(call.argument(0))
            || call.arguments[1..].iter().any(|&it| ev.heap.function(it).is_some()));
    ev.host.runner.marks_are_statements && !chain.marks.is_empty() && !has_body
}

fn declare<'t>(ev: &mut Collection<'t>, chain: &Chain<'t>, call: &Call<'t>) -> Value<'t> {
    match chain.api {
        Api::Context => return ev.host.context,
        Api::Cleanup => ev.host.cleanups.push(call.argument(0)),
        // A running test cannot register anything.
        _ if ev.mode.observe => {}
        Api::Test(_) if marks_suite(ev, chain, call) => {
            configure(ev, Value::Number(chain.marks.bits().into()), call);
        }
        Api::Hook(kind) => {
            let has_title =
                ev.is_text(call.argument(0)) || ev.heap.function(call.argument(1)).is_some();
            let [callback, timeout] = [0, 1].map(|at| call.argument(at + usize::from(has_title)));
            let hook = Hook {
                kind,
                suite: ev.host.current,
                call: call.at,
                callback,
                timeout,
                guard: ev.guard,
            };
            // `aroundAll` wraps its suite's `beforeAll`, wherever the two are written.
            let hooks = &mut ev.host.suites[ev.host.current].hooks;
            let wrapped = (hook.kind == HookKind::AroundAll)
                .then(|| hooks.iter().position(|it| it.kind == HookKind::BeforeAll));
            hooks.insert(wrapped.flatten().unwrap_or(hooks.len()), hook);
        }
        _ => {
            let parent = chain.suite.unwrap_or(ev.host.current);
            register::register(ev, chain, call);
            if let Some(&child) = ev.host.suites[parent].children.last()
                && !ev.host.runner.setters.is_empty()
                && !call.is_discarded
            {
                return handle::new(ev, child, call.at);
            }
        }
    }
    Value::Undefined
}
