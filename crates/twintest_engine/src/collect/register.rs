//! Registers tests and suites, and runs the callbacks of suites.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::chain::Chain;
use super::host::{Native, native};
use super::{
    Child, Collection, Collector, Entry, Row, Settings, Suite, SuiteId, Test, handle, implied,
};
use crate::eval::{Call, Data, EffectKind, Guarded, Op, Shape, Value, Values};
use crate::reason::Reason;
use crate::runner::{self, Api, Given, Link, Marks, title};
use crate::summary::Title;
use crate::syntax::{Kind, Node};

/// What one registration costs besides its callback, its full title and ordering its fixtures.
const WORK_PER_ENTRY: usize = 100;
/// The most values of a row that a title can show.
const TITLE_VALUES: usize = 2_000;

impl<'t> Suite<'t> {
    pub(super) fn new(entry: Entry<'t>) -> Suite<'t> {
        Suite {
            entry,
            is_test: false,
            children: Vec::new(),
            hooks: Vec::new(),
            effects: Vec::new(),
            overrides: Vec::new(),
        }
    }
}

pub(super) fn register<'t>(ev: &mut Collection<'t>, chain: &Chain<'t>, call: &Call<'t>) {
    let entry = entry(ev, chain, call);
    let Some(table) = chain.table else {
        add(ev, chain, entry);
        return;
    };
    let Some(rows) = table.read(ev) else {
        let forced = ev.force(table.value);
        let reason = if let Some(&Shape::Unknown(reason)) = ev.heap.shape(forced) {
            reason
        } else {
            Reason::UnreadableTable
        };
        return ev.guarded(Guarded::Repeated(reason), table.value, table.at, |ev| {
            let value = ev.term(Op::Element, [table.value], table.at);
            let arguments = Values::from_iter([ev.term(Op::Spread, [value], table.at)]);
            let row = Row {
                table: 0,
                source: table.value,
                index: 0,
                value,
                written: None,
                arguments,
                takes_context: false,
                is_guess: true,
            };
            let title = Title { known: false, ..entry.title.clone() };
            add(ev, chain, Entry { title, guard: ev.guard, row: Some(Box::new(row)), ..entry });
        });
    };
    for (element, row) in rows {
        let title = row_title(ev, &entry.title, &row);
        let entry = Entry { title, row: Some(Box::new(row)), ..entry.clone() };
        if !ev.with_element(element, table.at, &mut |ev, _| {
            add(ev, chain, Entry { guard: ev.guard, ..entry.clone() })
        }) {
            break;
        }
    }
}

fn entry<'t>(ev: &mut Collection<'t>, chain: &Chain<'t>, call: &Call<'t>) -> Entry<'t> {
    let parent = chain.suite.unwrap_or(ev.host.current);
    let first = call.argument(0);
    let is_untitled = ev.host.runner.titles_are_optional
        && (ev.heap.record(first).is_some()
            || ev.heap.function(first).is_some() && call.arguments.len() == 1);
    let (callback, options) = callback_and_options(
        ev,
        &call.arguments[call.arguments.len().min(usize::from(!is_untitled))..],
    );
    let mut title = title_of(ev, if is_untitled { callback } else { first }, call);
    title.known &= !is_untitled;
    let mut settings = ev.host.suites[parent].entry.settings.clone();
    settings.mark(chain.marks);
    settings.conditions.extend(&chain.conditions);
    for options in options {
        settings.read_options(ev, options, call.at);
    }
    implied::on_registering(ev, &mut settings, &title, parent);
    let function = ev.heap.function(callback);
    let wrapper =
        ev.call_sites(ev.host.call_depth).find(|&site| forwards_callback(ev, site, function));
    Entry {
        title,
        call: call.at,
        wrapper,
        parent: Some(parent),
        callback,
        settings,
        guard: ev.guard,
        row: None,
    }
}

/// Takes apart `(callback, timeout)` and `(options, callback)`.
fn callback_and_options<'t>(
    ev: &mut Collection<'t>,
    arguments: &[Value<'t>],
) -> (Value<'t>, Values<'t>) {
    let mut rest: Values = arguments.into();
    let is_unknown = |ev: &mut Collection<'t>, value| {
        let value = if rest.len() > 1 { ev.force(value) } else { value };
        ev.heap.is_symbolic(value) || ev.heap.function(value).is_some()
    };
    let known = rest.iter().position(|&it| ev.heap.function(it).is_some());
    let callback = known.or_else(|| rest.iter().position(|&it| is_unknown(ev, it)));
    (callback.map_or(Value::Undefined, |index| rest.remove(index)), rest)
}

/// Whether the call at `site` was given `callback`, or has a function written in it that it has
/// not called and so may have passed on.
fn forwards_callback<'t>(ev: &Collection<'t>, site: Node<'t>, callback: Option<Node<'t>>) -> bool {
    let is_forwarded = |argument: Node<'t>| match argument.symbol() {
        Some(name) => callback.is_some() && name.callable() == callback,
        None => argument.kind() == Kind::Function && !ev.is_running(argument),
    };
    site.kind() == Kind::Call && site.arguments().any(is_forwarded)
}

/// A helper that registers several tests does not stand for any one of them.
pub(super) fn drop_shared_wrappers(collector: &mut Collector<'_>) {
    let Collector { tests, suites, .. } = collector;
    let mut entries: Vec<_> = tests
        .iter_mut()
        .map(|it| &mut it.entry)
        .chain(suites.iter_mut().map(|it| &mut it.entry))
        .collect();
    entries.retain(|entry| entry.wrapper.is_some());
    let mut only_call = FxHashMap::default();
    for entry in &entries {
        let call = only_call.entry(entry.wrapper).or_insert(Some(entry.call));
        *call = call.filter(|&call| call == entry.call);
    }
    for entry in entries {
        entry.wrapper = entry.wrapper.filter(|_| only_call[&entry.wrapper].is_some());
    }
}

impl<'t> Settings<'t> {
    fn mark(&mut self, marks: Marks) {
        if marks.contains(Marks::SEQUENTIAL) {
            self.marks -= Marks::CONCURRENT;
        }
        self.marks |= marks - Marks::SEQUENTIAL;
    }

    pub(super) fn set_option(&mut self, name: &'t str, value: Value<'t>) {
        match self.options.binary_search_by_key(&name, |&(name, _)| name) {
            _ if value == Value::Undefined => {}
            Ok(index) => self.options[index].1 = value,
            Err(index) => self.options.insert(index, (name, value)),
        }
    }

    fn read_options(&mut self, ev: &mut Collection<'t>, options: Value<'t>, at: Node<'t>) {
        if options.is_nullish() {
            return;
        }
        let forced = ev.force(options);
        let Some(entries) = forced.object().and_then(|_| ev.entries(forced, at)) else {
            return self.set_option("timeout", forced);
        };
        for (name, value) in entries {
            let Some(Link::Mark(mark)) = ev.host.runner.link(name) else {
                self.set_option(name, value);
                continue;
            };
            match ev.truth(value) {
                Some(true) => self.mark(mark),
                Some(false) if mark.contains(Marks::SKIP) => {}
                Some(false) => self.marks -= mark,
                None if mark.contains(Marks::SKIP) => self.conditions.push((value, true)),
                None if mark == Marks::FAILS => self.set_option(name, value),
                None => self.marks |= mark & Marks::CONCURRENT,
            }
        }
    }
}

fn title_of<'t>(ev: &mut Collection<'t>, given: Value<'t>, call: &Call<'t>) -> Title {
    let value = ev.try_force(given);
    let text = match ev
        .heap
        .get(value)
        .map(|it| it.origin)
        .filter(|it| it.is_callable() && !ev.heap.is_symbolic(value))
    {
        Some(callable) => Some(
            Some(callable.callable_name()).filter(|it| !it.is_empty()).unwrap_or("<anonymous>"),
        ),
        None => ev.stringify(value),
    };
    let written = || {
        let origin =
            ev.heap.get(given).map(|it| it.origin).filter(|it| it.kind() == Kind::Template);
        let argument = origin.or_else(|| call.at.arguments().next().filter(|_| call.env.is_some()));
        argument.map_or("<unknown>", |it| it.source().trim_matches(['`', '\'', '"']))
    };
    Title { known: text.is_some(), text: text.unwrap_or_else(written).into() }
}

fn row_title<'t>(ev: &mut Collection<'t>, template: &Title, row: &Row<'t>) -> Title {
    let (style, index) = (ev.host.project.title_style, row.index as usize);
    let is_one_cell = style.follows_arguments() && row.arguments[..] == [row.value];
    let format = |data: Data| {
        let data = match data {
            Data::Array(_) if is_one_cell => Data::Array(vec![data]),
            Data::Undefined | Data::Null if row.takes_context => Data::Array(Vec::new()),
            _ => data,
        };
        title::format(style, &template.text, &data, index)
    };
    if !template.known || !template.text.contains(['%', '$']) {
        return template.clone();
    }
    // Imports are opened only for a title that shows them.
    let text = format(ev.data_at_hand(row.value, TITLE_VALUES))
        .or_else(|| format(ev.data(row.value, TITLE_VALUES)));
    Title {
        known: text.is_some(),
        text: text.map_or_else(|| template.text.clone(), String::into_boxed_str),
    }
}

/// Adds a test or suite to its parent. False once the file's budget has run out.
fn add<'t>(ev: &mut Collection<'t>, chain: &Chain<'t>, mut entry: Entry<'t>) -> bool {
    let function = ev.heap.function(entry.callback);
    let titles = ev.host.enclosing(entry.parent).map(|suite| &suite.entry.title);
    let work = WORK_PER_ENTRY
        + function.map_or(0, |it| it.descendants().len())
        + titles.chain([&entry.title]).map(|title| title.text.len()).sum::<usize>() / 4
        + chain.fixtures.len().pow(2) / 16;
    let Some(work_left) = ev.host.work_left.checked_sub(work) else {
        // One test stands for all the rest.
        if std::mem::take(&mut ev.host.work_left) > 0 {
            let gap = Some((Reason::EvaluationLimit, entry.call));
            add_test(&mut ev.host, Test { entry, fixtures: Rc::default(), cells: None, gap });
        }
        return false;
    };
    ev.host.work_left = work_left.max(1);
    if let Api::Suite(_) = chain.api {
        let (id, parent) = (ev.host.suites.len(), entry.parent.unwrap_or_default());
        ev.host.suites[parent].children.push(Child::Suite(id));
        ev.host.suites.push(Suite::new(entry));
        if !ev.host.runner.defers_suites {
            run_suite(ev, id, None);
        }
        return true;
    }
    let repeats = ev.heap.guards(entry.guard).filter_map(|(guard, kind, _)| match kind {
        // Each call of the callback registers the same tests, and they run.
        Guarded::Repeated(Reason::UnknownWrapper) if ev.host.runner.starts_while_collecting => None,
        Guarded::Repeated(reason) => Some((reason, ev.heap[guard].origin)),
        _ => None,
    });
    let repeated = repeats.min_by_key(|&(reason, _)| reason != Reason::EvaluationLimit);
    entry.title.known &= repeated.is_none();
    let gap = match ev.heap.shape(entry.callback) {
        _ if chain.api == Api::Benchmark => Some((Reason::Benchmark, entry.call)),
        _ if chain.has_too_many_fixtures() => Some((Reason::EvaluationLimit, entry.call)),
        Some(&Shape::Unknown(reason)) => Some((reason, entry.call)),
        _ => repeated,
    };
    add_test(&mut ev.host, Test { entry, fixtures: Rc::clone(&chain.fixtures), cells: None, gap });
    true
}

/// Gives the parameters of each test the cells of its row, as they are once collection is over.
pub(super) fn bind_cells(ev: &mut Collection<'_>) {
    for index in 0..ev.host.tests.len() {
        let entry = &ev.host.tests[index].entry;
        let (Some(row), Some(function)) = (&entry.row, ev.heap.function(entry.callback)) else {
            continue;
        };
        let takes_done = ev.host.runner.given.contains(&Given::Done) && !row.is_guess;
        let count = if row.takes_context || takes_done { row.arguments.len() } else { usize::MAX };
        let call = Call::implicit(entry.callback, row.arguments.clone(), entry.call);
        let failures = ev.failed_patterns;
        let frame = ev.metered(function, |ev| ev.quietly(|ev| ev.bind_parameters(&call, count)));
        let frame = frame.flatten().filter(|_| ev.failed_patterns == failures);
        ev.host.tests[index].cells = frame.map(|frame| (frame, count));
    }
}

/// One test that is left out, in place of any number that could not be read.
fn add_stand_in<'t>(host: &mut Collector<'t>, entry: Entry<'t>, reason: Reason, at: Node<'t>) {
    add_test(host, Test { entry, fixtures: Rc::default(), cells: None, gap: Some((reason, at)) });
}

fn add_test<'t>(collector: &mut Collector<'t>, test: Test<'t>) {
    collector.suites[test.entry.parent.unwrap_or_default()]
        .children
        .push(Child::Test(collector.tests.len()));
    collector.tests.push(test);
}

/// Runs the callback of a suite, with the runner's own argument unless `context` is given.
pub(super) fn run_suite<'t>(ev: &mut Collection<'t>, id: SuiteId, context: Option<Value<'t>>) {
    let Entry { callback, call: at, guard, ref row, ref settings, .. } = ev.host.suites[id].entry;
    let runner = ev.host.runner;
    if !runner.runs_skipped_suites && settings.marks & (Marks::SKIP | Marks::TODO) == Marks::SKIP {
        return;
    }
    let mut this = Value::Undefined;
    let arguments = match row {
        Some(row) => row.arguments.clone(),
        None if context.is_some() => context.into_iter().collect(),
        None if !runner.gives_suites_test => {
            this = handle::new(ev, Child::Suite(id), at);
            Values::from_iter([this])
        }
        None => {
            let mut test = Chain::new(Api::Test(Marks::empty()));
            test.suite = Some(id);
            Values::from_iter([native(ev, Native::Chain(test), at)])
        }
    };
    let outer = (ev.host.current, ev.host.call_depth, ev.guard, ev.mode);
    (ev.host.current, ev.host.call_depth, ev.guard) = (id, ev.call_depth(), guard);
    ev.mode.survey = ev.heap.guards(guard).any(|(_, kind, _)| matches!(kind, Guarded::Repeated(_)));
    let logged = ev.effects.len();
    let call = Call { this, ..Call::implicit(ev.force(callback), arguments, at) };
    let ran = ev.metered(at, |ev| ev.invoke(&call, true)).flatten().is_some();
    if !ran && callback != Value::Undefined {
        let entry = Entry {
            parent: Some(id),
            title: Title { text: "<unknown>".into(), known: false },
            row: None,
            ..ev.host.suites[id].entry.clone()
        };
        add_stand_in(&mut ev.host, entry, Reason::UnreadableCallback, at);
    }
    ev.host.suites[id].effects.extend(ev.effects.drain(logged..));
    (ev.host.current, ev.host.call_depth, ev.guard, ev.mode) = outer;
}

/// Runs the callbacks that were deferred until that of `suite` had finished, depth first.
pub(super) fn finish_suite(ev: &mut Collection<'_>, suite: SuiteId) {
    let mut pending = vec![(suite, 0)];
    while let Some((suite, index)) = pending.pop() {
        let Some(&child) = ev.host.suites[suite].children.get(index) else {
            count_unknown_wrappers(ev, suite);
            continue;
        };
        pending.push((suite, index + 1));
        if let Child::Suite(child) = child {
            if pending.len() > MAX_SUITE_DEPTH {
                ev.host.work_left = ev.host.work_left.min(1);
            }
            if ev.host.runner.defers_suites {
                run_suite(ev, child, None);
            }
            pending.push((child, 0));
        }
    }
}

/// Later passes recurse over suites.
const MAX_SUITE_DEPTH: usize = 500;

/// A call that was not followed probably declares a test if it was given a title and a callback
/// that asserts.
fn count_unknown_wrappers(ev: &mut Collection<'_>, suite: SuiteId) {
    for index in 0..ev.host.suites[suite].effects.len() {
        let effect = ev.host.suites[suite].effects[index];
        let EffectKind::Call { term, discarded: true } = effect.kind else { continue };
        let Some((Op::Call, &[callee, title, .., callback])) = ev.heap.term(term) else { continue };
        let is_external = matches!(
            ev.heap.shape(ev.heap.chain_root(callee)),
            Some(Shape::Import { .. } | Shape::Global(_))
        );
        let names = |function: Node, is_wanted: fn(&str) -> bool| {
            function.descendants().filter_map(Node::external_name).any(is_wanted)
        };
        let is_test =
            |function| names(function, runner::asserts) && !names(function, runner::declares);
        if is_external && ev.is_text(title) && ev.heap.function(callback).is_some_and(is_test) {
            let call = Call::implicit(callee, Values::from_iter([title, callback]), effect.at);
            let mut chain = Chain::new(Api::Test(Marks::empty()));
            chain.suite = Some(suite);
            let mut entry = entry(ev, &chain, &call);
            entry.title.known = false;
            add_stand_in(&mut ev.host, entry, Reason::UnknownWrapper, effect.at);
        }
    }
}
