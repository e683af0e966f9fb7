//! The costly checks, for tests whose keys collide: do they read their titles, and does shared
//! state change between them?
//!
//! The evaluator surveys the file's hooks and tests in the order they would run, and a ledger
//! keeps the writes that nothing has reset. A test's *signature* is the set of such writes that
//! it reads and that its own hooks did not make. Twins have equal signatures.
//!
//! We assume that imported code keeps no state between tests, and changes no argument or
//! receiver, except as the tests show.

mod calls;
mod doubles;
mod effects;
mod intent;
mod ledger;
mod mocks;
mod place;
mod set_up;
mod stores;

use rustc_hash::FxHashSet;

use crate::collect::{Child, Collection, Entry, Fixture, SuiteId, api_value, fixtures_of};
use crate::eval::{Call, Effect, EffectKind, Guarded, ObjectId, Op, Shape, Value, Values};
use crate::key::Key;
use crate::runner::{Api, Given, Marks};
use crate::summary::HookKind;
use crate::syntax::Node;
use ledger::{Ledger, Owner, Phase, Root};
use set_up::Teardown;

/// What a survey costs besides the size of its code.
const VISITS_PER_SURVEY: usize = 20;

/// What sets a test apart from others with the same keys.
#[derive(Clone, Default)]
pub(crate) struct Verdict<'t> {
    /// The writes that it reads, each with an identity that no other write has.
    pub(crate) writes: Vec<(Key, Node<'t>)>,
    /// Where it reads its own title.
    pub(crate) reads_title: Option<Node<'t>>,
    /// Why it can have no twin at all.
    pub(crate) alone: Option<(Alone, Node<'t>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alone {
    Snapshot,
    /// It overlaps tests that write what it reads.
    Concurrent,
    /// The survey ran out of budget.
    Limit,
}

/// What a test is to the checks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Candidate,
    /// It matters for what it leaves behind.
    Writer,
    /// Neither it nor its hooks write anything, so it need not be surveyed.
    Bystander,
}

/// The verdict on each candidate. Tests are known by their index in the collector.
///
/// This changes the collection's heap, so all keys must be made first.
pub(crate) fn verify<'t>(ev: &mut Collection<'t>, roles: &[Role]) -> Vec<(usize, Verdict<'t>)> {
    let at = ev.host.tree.root();
    ev.begin_observing();
    let mut run = Run {
        ledger: Ledger::new(&ev.host, ev.modules),
        this: Value::Undefined,
        receivers: vec![Value::Undefined; ev.host.suites.len()],
        ev,
        roles,
        candidates: (0..roles.len()).filter(|&index| roles[index] == Role::Candidate).collect(),
        verdicts: Vec::new(),
        shared_fixtures: Vec::new(),
        background: Vec::new(),
        overlapping: Vec::new(),
    };
    run.this =
        if run.ev.host.runner.context_is_this { run.new_context(at) } else { run.scratch(at) };
    run.receivers[0] = run.this;
    run.collection();
    run.suite(0);
    for (index, read) in std::mem::take(&mut run.overlapping) {
        let verdict = &mut run.verdicts[index].1;
        let overlap = run.ledger.overlap(&read).map(|at| (Alone::Concurrent, at));
        verdict.alone =
            verdict.alone.or(overlap).or(run.ledger.gave_up.map(|at| (Alone::Limit, at)));
    }
    if let Some(at) = run.ledger.left_for_other_files(&run.ev.heap) {
        let file = (run.ev.host.file_key(), at);
        run.verdicts.iter_mut().for_each(|(_, verdict)| verdict.writes.push(file));
    }
    run.verdicts
}

struct Run<'r, 't> {
    ev: &'r mut Collection<'t>,
    ledger: Ledger<'t>,
    roles: &'r [Role],
    candidates: Vec<usize>,
    verdicts: Vec<(usize, Verdict<'t>)>,
    /// What `this` is in the callback that runs next, and in those of each suite.
    this: Value<'t>,
    receivers: Vec<Value<'t>>,
    shared_fixtures: Vec<(Fixture<'t>, Value<'t>)>,
    /// What the functions that imported code was given may do whenever a test runs.
    background: Vec<Vec<Effect<'t>>>,
    /// The concurrent candidates, by index into `verdicts`, each with what it reads.
    overlapping: Vec<(usize, FxHashSet<Root>)>,
}

impl<'t> Run<'_, 't> {
    /// What collection left behind is the same for all tests of the file.
    fn collection(&mut self) {
        for suite in 0..self.ev.host.suites.len() {
            let effects = self.ev.host.suites[suite].effects.clone();
            self.ledger.apply(&self.ev.heap, &effects, Phase::Collection);
            self.note_handed_out(&effects);
        }
        let header = &self.ev.host.header;
        let mocks = header.inherited_mocks.iter().chain(header.mocks.iter().map(|(_, call)| call));
        let factories: Vec<_> = mocks.filter_map(|call| call.arguments().nth(1)).collect();
        for factory in factories {
            let env = self.ev.load(factory.tree);
            let callback = self.ev.eval(factory, env);
            let (module, effects) = self.survey(callback, Values::new(), factory);
            self.ledger.apply(&self.ev.heap, &effects, Phase::Collection);
            self.add_background(Values::from_iter([module]), factory);
        }
    }

    /// Imported code may call, during any test, the functions that set-up has given it.
    fn note_handed_out(&mut self, effects: &[Effect<'t>]) {
        for effect in effects {
            let heap = &self.ev.heap;
            let given = match effect.kind {
                EffectKind::Call { term, .. } => {
                    heap.term(term).and_then(|(_, it)| it.get(1..)).unwrap_or_default().into()
                }
                EffectKind::Store { value, .. } => value.into_iter().collect(),
                _ => Values::new(),
            };
            if given.iter().any(|it| !it.is_primitive()) && effect.is_far_reaching(heap) {
                self.add_background(given, effect.at);
            }
        }
    }

    fn add_background(&mut self, given: Values<'t>, at: Node<'t>) {
        let imported_code = self.ev.term(Op::Tuple, [], at);
        let mut effects = self.survey(imported_code, given.clone(), at).1;
        // What it does to its own variables and to packages concerns no test.
        let heap = &self.ev.heap;
        let is_older = |value: Value<'t>| {
            value.object().is_some_and(|id| {
                let is_kept = Some(id) < imported_code.object() && heap[id].is_data();
                is_kept || value != imported_code && !at.contains(heap[id].origin)
            })
        };
        effects.retain(|effect| {
            effect.guard.is_some()
                && match effect.kind {
                    EffectKind::Call { term, .. } => {
                        heap.term(term).is_some_and(|(_, it)| is_older(heap.chain_root(it[0])))
                    }
                    _ => true,
                }
        });
        // It may also read the data that it was given, which matters once a test writes to that.
        let is_named_data = |id: ObjectId| {
            heap[id].is_data() && (heap[id].binding.is_some() || !at.contains(heap[id].origin))
        };
        let data = given.iter().flat_map(|&it| heap.made_from(it)).filter(|&id| is_named_data(id));
        effects.extend(data.map(|id| Effect {
            kind: EffectKind::Read { slot: None, value: id.into() },
            guard: None,
            at,
        }));
        self.background.extend((!effects.is_empty()).then_some(effects));
    }

    /// Calls `callback`, and returns its result and all that it may do.
    fn survey(
        &mut self,
        callback: Value<'t>,
        arguments: Values<'t>,
        at: Node<'t>,
    ) -> (Value<'t>, Vec<Effect<'t>>) {
        let call =
            Call { this: self.this, is_discarded: true, ..Call::implicit(callback, arguments, at) };
        self.ev.effects.clear();
        self.ev.forget_searches();
        let code = self.ev.heap.function(callback).unwrap_or(at);
        self.ledger.spend(VISITS_PER_SURVEY + code.descendants().len(), at);
        let result = self.ev.metered(code, |ev| {
            let result = if callback.is_primitive() { Value::Undefined } else { ev.call(&call) };
            ev.await_value(result, at)
        });
        if result.is_none() {
            self.ev.log(EffectKind::GaveUp(Value::Undefined), at);
        }
        (result.unwrap_or_default(), std::mem::take(&mut self.ev.effects))
    }

    fn suite(&mut self, id: SuiteId) {
        let at = self.ev.host.suites[id].entry.call;
        let hooks = self.ev.host.suites[id].hooks.clone();
        let has_own_this = self.ev.host.runner.context_is_this;
        let context = if has_own_this { self.receivers[0] } else { self.scratch(at) };
        if let Some(parent) = self.ev.host.suites[id].entry.parent {
            let outer = self.receivers[parent];
            self.receivers[id] = outer;
            if has_own_this {
                self.receivers[id] = self.ev.term(Op::Tuple, [outer], at);
                self.ev.host.prototypes.extend(self.receivers[id].object().zip(Some(outer)));
            }
        }
        self.ledger.begin(Owner::Suite(id), &self.ev.heap, false);
        self.ledger.run.context = context;
        let guard = self.ev.host.suites[id].entry.guard;
        let fixtures = self.scratch(at);
        let given = self.given(context, fixtures, at);
        let teardown =
            self.set_up(&hooks, [HookKind::AroundAll, HookKind::BeforeAll], &given, guard);
        let mut index = 0;
        // Tests after the last candidate can matter only by overlapping it, or to other files.
        while let Some(&child) = self.ev.host.suites[id].children.get(index).filter(|_| {
            self.verdicts.len() < self.candidates.len()
                || !self.overlapping.is_empty()
                || self.ledger.runner.shares_process
        }) {
            match child {
                Child::Suite(suite) => self.suite(suite),
                Child::Test(test)
                    if self.roles[test] == Role::Bystander && self.background.is_empty() =>
                {
                    self.ledger.pass_by()
                }
                Child::Test(test) => self.test(test),
            }
            index += 1;
        }
        self.ledger.resume(&self.ev.heap);
        self.tear_down(&hooks, HookKind::AfterAll, teardown, &given, guard);
        self.ledger.end();
    }

    fn test(&mut self, index: usize) {
        if let Some(at) = self.ledger.gave_up {
            let verdict = Verdict { alone: Some((Alone::Limit, at)), ..Verdict::default() };
            self.verdicts
                .extend((self.roles[index] == Role::Candidate).then_some((index, verdict)));
            return;
        }
        let host = &self.ev.host;
        let entry = host.tests[index].entry.clone();
        let hooks: Vec<_> = host.hooks_of(entry.parent).copied().collect();
        let fixtures = fixtures_of(host, &self.ev.heap, index);
        let is_concurrent = entry.settings.marks.intersects(Marks::CONCURRENT | Marks::SHUFFLE);
        let runner = host.runner;
        let context =
            if runner.context_is_this { self.receivers[0] } else { self.new_context(entry.call) };
        let has_own_holder = runner.given.contains(&Given::Fixtures);
        let holder = if has_own_holder { self.scratch(entry.call) } else { context };
        self.ev.host.context = context;
        let shared: Vec<_> = fixtures.iter().filter(|it| it.is_shared).collect();
        for fixture in shared {
            self.shared_fixture(fixture, holder);
        }

        self.ledger.begin(Owner::Test(index), &self.ev.heap, is_concurrent);
        self.ledger.run.context = context;
        for &(name, _) in runner.context.iter().filter(|(_, api)| *api == Api::Scratch) {
            let own = self.scratch(entry.call);
            self.ev.define_property(context, name, own);
        }
        let given = self.given(context, holder, entry.call);
        self.ledger.auto_reset(self.ev.host.project.auto_resets, entry.call);
        self.ledger.run.may_skip = self.may_skip(index);
        self.ev.mode.thorough = self.roles[index] == Role::Candidate;
        let mut teardown = Vec::new();
        for fixture in fixtures.iter().filter(|it| !it.is_shared) {
            let value = self.fixture(fixture, holder, &mut teardown);
            self.ev.define_property(holder, fixture.name, value);
        }
        teardown.extend(self.set_up(
            &hooks,
            [HookKind::AroundEach, HookKind::BeforeEach],
            &given,
            entry.guard,
        ));

        let mut arguments =
            entry.row.as_ref().map_or_else(Values::new, |row| row.arguments.clone());
        if entry.row.as_ref().is_none_or(|row| row.takes_context || runner.given == [Given::Done])
            && self.is_followed(entry.callback)
        {
            arguments.extend(given.iter().copied());
        }
        self.this = self.receivers[entry.parent.unwrap_or_default()];
        // Rows that are equal may still be changed apart by the hooks that they share.
        self.ledger.run.counts_own = true;
        let rows = entry
            .row
            .iter()
            .map(|row| row.value)
            .filter(|&it| self.ev.heap.get(it).is_some_and(|it| it.changes > 0));
        rows.for_each(|row| self.ledger.read_value(&self.ev.heap, row, true, entry.call));
        self.ledger.run.counts_own = false;
        if entry.settings.marks.contains(Marks::FAILS) && self.roles[index] != Role::Candidate {
            // It is expected to stop somewhere.
            self.ev.guard = self.ev.new_guard(Guarded::Wrapped, entry.callback, entry.call);
        }
        let (_, effects) = self.survey(entry.callback, arguments, entry.call);
        self.ev.guard = None;
        if self.roles[index] == Role::Candidate {
            self.note_own_row(&entry, &effects);
        }
        self.ledger.apply_body(&self.ev.heap, &effects, &self.background);
        let cleanups = std::mem::take(&mut self.ev.host.cleanups);
        teardown.splice(..0, cleanups.into_iter().map(|it| Teardown::Callback(it, entry.call)));
        self.tear_down(&hooks, HookKind::AfterEach, teardown, &given, entry.guard);

        self.ledger.end_test();
        let (verdict, read) = self.ledger.end();
        if self.roles[index] == Role::Candidate {
            self.overlapping.extend(is_concurrent.then_some((self.verdicts.len(), read)));
            self.verdicts.push((index, verdict));
        }
    }

    /// A test that names the table can tell its own row from an equal one.
    fn note_own_row(&mut self, entry: &Entry<'t>, effects: &[Effect<'t>]) {
        let suites = self.ev.host.enclosing(entry.parent).map(|suite| &suite.entry);
        let rows = suites.chain([entry]).filter_map(|it| it.row.as_ref());
        let tables: Vec<_> =
            rows.filter(|it| !it.value.is_primitive()).map(|it| it.source).collect();
        let names_table = |effect: &&Effect<'t>| {
            matches!(effect.kind, EffectKind::Read { slot: Some(_), value }
                if tables.contains(&value))
        };
        if let Some(read) = effects.iter().find(names_table) {
            let id = self.ledger.new_id();
            self.ledger.run.verdict.writes.push((id, read.at));
        }
    }

    /// Whether a test may be skipped when some candidate is not.
    fn may_skip(&self, index: usize) -> bool {
        let own = &self.ev.host.tests[index].entry;
        let is_off = |entry: &Entry<'t>| {
            entry.settings.marks.contains(Marks::SKIP) || entry.callback.is_primitive()
        };
        let is_conditional = own.guard.is_some() || !own.settings.conditions.is_empty();
        let differs = |&candidate: &usize| {
            let other = &self.ev.host.tests[candidate].entry;
            is_off(own) && !is_off(other)
                || own.guard > other.guard
                || !other.settings.conditions.starts_with(&own.settings.conditions)
        };
        (is_off(own) || is_conditional) && self.candidates.iter().any(differs)
    }

    /// Whether we can see what a callback does with its arguments. A package's is taken to ignore them.
    fn is_followed(&self, callback: Value<'t>) -> bool {
        match self.ev.heap.shape(self.ev.heap.access_root(callback)) {
            Some(Shape::Import { target, .. }) => target.file.is_some(),
            shape => matches!(shape, Some(Shape::Closure { .. })),
        }
    }

    /// An object of the runner's that nothing is known about.
    fn scratch(&mut self, at: Node<'t>) -> Value<'t> {
        self.ev.term(Op::Tuple, [], at)
    }

    fn new_context(&mut self, at: Node<'t>) -> Value<'t> {
        let context = self.scratch(at);
        for &(name, api) in self.ev.host.runner.context {
            let value = api_value(self.ev, api, at);
            self.ev.define_property(context, name, value);
        }
        context
    }

    /// What the runner calls a test or hook with.
    fn given(&mut self, context: Value<'t>, fixtures: Value<'t>, at: Node<'t>) -> Values<'t> {
        let all = self.ev.host.runner.given;
        let value = |given: &Given| match given {
            Given::Context => context,
            Given::Fixtures => fixtures,
            Given::Done => self.ev.term(Op::Tuple, [], at),
        };
        all.iter().map(value).collect()
    }
}
