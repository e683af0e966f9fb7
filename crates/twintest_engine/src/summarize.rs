//! Turns a collected file into its summary: the keys, titles and places of all that it registers.

use rustc_hash::FxHashMap;

use crate::collect::{
    self, Child, Collection, Collector, Entry, SuiteId, doubles_action, fixtures_of,
};
use crate::disable::Disables;
use crate::eval::{Effect, EffectKind, Heap};
use crate::fingerprint::{
    Body, BodyPrint, Fingerprints, Part, PartKind, Scene, Surroundings, guard_sides, is_idempotent,
};
use crate::key::Key;
use crate::location::{Location, Span};
use crate::options::Options;
use crate::project::{Project, TestFile};
use crate::reason::Reason;
use crate::rule::{Rule, RuleSet};
use crate::runner::Marks;
use crate::runner::doubles::{Action, Residue};
use crate::summary::{Exclusion, FileSummary, Hook, Row, Suite, Test};
use crate::syntax::{Modules, Node, Tree};

/// What a file is analyzed with.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'t> {
    pub(crate) options: &'t Options,
    pub(crate) modules: &'t Modules,
    pub(crate) file: &'t TestFile,
    pub(crate) project: &'t Project,
}

/// What each entry of a summary was made from, in the same order.
#[derive(Default)]
pub(crate) struct Origins<'t> {
    pub(crate) tests: Vec<TestOrigin<'t>>,
    /// Indices into `Collector::suites`.
    pub(crate) suites: Vec<SuiteId>,
    pub(crate) hooks: Vec<collect::Hook<'t>>,
    /// What suite callbacks do to imports and globals. It reaches the whole file, though it is
    /// in the context of those suites alone.
    pub(crate) nested_set_up: Vec<(Key, Node<'t>)>,
}

#[derive(Clone, Copy)]
pub(crate) struct TestOrigin<'t> {
    /// The index into `Collector::tests`.
    pub(crate) index: usize,
    pub(crate) body: Body<'t>,
    /// Whether it, its hooks or its fixtures may change shared state.
    pub(crate) may_write: bool,
    bag: u64,
}

pub(crate) fn summarize<'t>(
    collection: &Collection<'t>,
    prints: &mut Fingerprints<'_, 't>,
    setting: Setting<'t>,
) -> (FileSummary, Origins<'t>) {
    let collector = &collection.host;
    let mut surroundings = Surroundings::default();
    file_parts(collector, prints, setting).iter().for_each(|part| surroundings.add(part));
    let mut summarizer = Summarizer {
        collector,
        prints,
        setting,
        summary: FileSummary::new(setting.file.path.clone(), None),
        origins: Origins::default(),
        disables: Vec::new(),
        callbacks: None,
    };
    summarizer.summary.tests.reserve_exact(collector.tests.len());
    summarizer.summary.suites.reserve_exact(collector.suites.len() - 1);
    let disabled = summarizer.disabled(collector.tree.root(), 0);
    summarizer.suite(0, None, surroundings, disabled);
    summarizer.normal_forms();
    let Summarizer { mut summary, origins, .. } = summarizer;
    summary.hooks.shrink_to_fit();
    summary.hook_order = setting.project.hook_order;
    summary.exclusion = file_exclusion(collection);
    (summary, origins)
}

/// What surrounds every test of a file.
pub(crate) fn file_parts<'t>(
    collector: &Collector<'t>,
    prints: &mut Fingerprints<'_, 't>,
    setting: Setting<'t>,
) -> Vec<Part<'t>> {
    // A test that several projects run is no copy of one that only some of them do.
    let projects = setting.file.projects.iter().map(|project| project.key).collect::<Key>();
    let config = setting.project.key.then(projects).then(u64::from(setting.file.typecheck));
    let mut parts = prints.file_parts(collector);
    parts.push(Part::labelled(PartKind::Config, config, ""));
    parts
}

fn file_exclusion(collection: &Collection<'_>) -> Option<Exclusion> {
    let collector = &collection.host;
    let missing = collector
        .header
        .imports
        .iter()
        .filter(|(target, _)| target.missing)
        .map(|&(_, import)| import)
        .min_by_key(|it| it.id());
    let unresolved = missing.map(|import| Exclusion {
        detail: import.first().text().into(),
        ..Exclusion::at(Reason::UnresolvedImport, import.location())
    });
    let unreadable = collection
        .import_failures()
        .first()
        .map(|&failure| Exclusion { reason: Reason::UnresolvedImport, ..failure.clone() });
    let no_tests = collector.tests.is_empty().then(|| Exclusion::new(Reason::NoTests, ""));
    unreadable.or(unresolved).or(no_tests)
}

fn makes_spy<'t>(heap: &Heap<'t>, effect: &Effect<'t>) -> bool {
    let EffectKind::Call { term, .. } = effect.kind else { return false };
    let action = heap.term(term).and_then(|(_, operands)| doubles_action(heap, *operands.first()?));
    action == Some(Action::Set(Residue::SPY))
}

struct Summarizer<'s, 'h, 't> {
    collector: &'s Collector<'t>,
    prints: &'s mut Fingerprints<'h, 't>,
    setting: Setting<'t>,
    summary: FileSummary,
    origins: Origins<'t>,
    disables: Vec<(&'t Tree, Disables)>,
    /// See `Scene::callbacks`. Made when a test first has a hazard.
    callbacks: Option<FxHashMap<Node<'t>, bool>>,
}

impl<'t> Summarizer<'_, '_, 't> {
    /// Adds what is in suite `id`, which is at `index` in the summary.
    fn suite(
        &mut self,
        id: SuiteId,
        index: Option<u32>,
        mut surroundings: Surroundings,
        disabled: RuleSet,
    ) {
        let (suite, heap) = (&self.collector.suites[id], self.prints.heap);
        for effect in &suite.effects {
            let Some(part) = self.prints.set_up_part(effect) else { continue };
            surroundings.add(&part);
            if id != 0 && (effect.is_far_reaching(heap) || makes_spy(heap, effect)) {
                self.origins.nested_set_up.push((part.key, effect.at));
            }
        }
        for hook in &suite.hooks {
            let (part, print, modifiers) = self.prints.hook_part(hook);
            surroundings.add(&part);
            surroundings.code.inherit(&print.digest);
            let location = hook.call.location();
            let summary = Hook {
                kind: hook.kind,
                suite: index,
                keys: print.keys(),
                behavior: self.behavior(&print),
                modifiers,
                trivial: print.trivial,
                idempotent: print.body.code.is_some_and(|(function, _)| is_idempotent(function)),
                disabled: disabled | self.disabled(hook.call, location.start.line),
                location,
            };
            self.summary.hooks.push(summary);
            self.origins.hooks.push(*hook);
        }
        let context = surroundings.key();
        for &child in &suite.children {
            match child {
                Child::Test(test) => self.test(test, index, &surroundings, context, disabled),
                Child::Suite(child) => {
                    let entry = &self.collector.suites[child].entry;
                    let (location, row, disabled) = self.place(entry, disabled);
                    let (position, first_test) =
                        (self.summary.suites.len(), self.summary.tests.len() as u32);
                    self.origins.suites.push(child);
                    self.summary.suites.push(Suite {
                        title: entry.title.clone(),
                        location,
                        parent: index,
                        row,
                        declaration: entry.declaration(self.prints.heap),
                        is_test: self.collector.suites[child].is_test,
                        tests: first_test..first_test,
                        inert: entry.settings.marks.contains(Marks::SKIP),
                        disabled,
                    });
                    self.suite(child, Some(position as u32), surroundings.clone(), disabled);
                    self.summary.suites[position].tests.end = self.summary.tests.len() as u32;
                }
            }
        }
    }

    fn test(
        &mut self,
        index: usize,
        suite: Option<u32>,
        surroundings: &Surroundings,
        mut context: Key,
        disabled: RuleSet,
    ) {
        let (heap, test) = (self.prints.heap, &self.collector.tests[index]);
        let entry = &test.entry;
        let mut print = self.prints.body(Body::of_test(heap, test, self.setting.file.typecheck));
        print.digest.inherit(&surroundings.code);
        let fixtures = fixtures_of(self.collector, heap, index);
        if !fixtures.is_empty() {
            let mut surroundings = surroundings.clone();
            for fixture in &fixtures {
                let (part, digest) = self.prints.fixture_part(fixture);
                surroundings.add(&part);
                print.digest.inherit(&digest);
            }
            context = surroundings.key();
        }
        let gap = test.gap.or_else(|| {
            print.digest.has_suspects().then(|| self.hazard(entry, &fixtures, &print))?
        });
        let (location, row, disabled) = self.place(entry, disabled);
        let wants_steps = self.setting.options.levels.get(Rule::SubsumedTest).is_some();
        let mut summary = Test {
            title: entry.title.clone(),
            location,
            suite,
            row,
            declaration: entry.declaration(self.prints.heap),
            keys: print.keys(),
            context,
            is_checked: false,
            modifiers: self.prints.modifier_parts(entry).iter().map(|part| part.key).collect(),
            details: None,
            trivial: print.trivial,
            has_events: print.has_events,
            inert: entry.settings.marks.contains(Marks::SKIP) || entry.callback.is_primitive(),
            focused: entry.settings.marks.contains(Marks::ONLY),
            disabled,
            exclusion: gap.map(|(reason, at)| Box::new(Exclusion::at(reason, at.location()))),
        };
        summary.update(|details| {
            details.behavior = self.behavior(&print);
            details.conditions = guard_sides(self.prints, entry.guard);
            details.steps = if wants_steps { self.prints.steps(print.body) } else { Vec::new() };
        });
        self.summary.tests.push(summary);
        self.origins.tests.push(TestOrigin {
            index,
            body: print.body,
            may_write: print.digest.may_write(),
            bag: print.bag,
        });
    }

    fn behavior(&mut self, print: &BodyPrint<'t>) -> Key {
        if self.setting.options.behavior_keys {
            self.prints.behavior(print)
        } else {
            Key::default()
        }
    }

    /// Where a test or suite is, its row, and the rules that are off for it.
    fn place(
        &mut self,
        entry: &Entry<'t>,
        inherited: RuleSet,
    ) -> (Location, Option<Box<Row>>, RuleSet) {
        let location = entry.site().location();
        let mut disabled = inherited | self.disabled(entry.site(), location.start.line);
        let row = entry.row.as_ref().map(|row| {
            let location = row.written.map(|[first, last]| {
                let location = first.tree.locate(Span::new(first.span().start, last.span().end));
                disabled = disabled | self.disabled(first, location.start.line);
                location
            });
            Box::new(Row {
                table: row.table,
                index: row.index,
                content: self.prints.value(row.value),
                location,
            })
        });
        (location, row, disabled)
    }

    fn disabled(&mut self, node: Node<'t>, line: u32) -> RuleSet {
        let tree = node.tree;
        let known = self.disables.iter().position(|(it, _)| std::ptr::eq(*it, tree));
        let index = known.unwrap_or_else(|| {
            self.disables.push((tree, Disables::new(&tree.text, &tree.comments, tree.lines())));
            self.disables.len() - 1
        });
        self.disables[index].1.at(line)
    }

    fn hazard(
        &mut self,
        entry: &Entry<'t>,
        fixtures: &[collect::Fixture<'t>],
        print: &BodyPrint<'t>,
    ) -> Option<(Reason, Node<'t>)> {
        let (collector, heap) = (self.collector, self.prints.heap);
        let callbacks = self.callbacks.get_or_insert_with(|| {
            let entries = collector
                .tests
                .iter()
                .map(|it| &it.entry)
                .chain(collector.suites.iter().map(|it| &it.entry));
            let hooks = collector
                .suites
                .iter()
                .flat_map(|it| &it.hooks)
                .map(|it| (it.callback, it.kind.runs_for_each_test()));
            let entries =
                entries.flat_map(|entry| entry.functions(heap)).map(|function| (function, false));
            entries
                .chain(
                    hooks.filter_map(|(callback, per_test)| {
                        Some((heap.function(callback)?, per_test))
                    }),
                )
                .collect()
        });
        let suites = collector.lineage(entry.parent).into_iter().map(|suite| &suite.entry);
        let others = collector
            .hooks_of(entry.parent)
            .map(|it| it.callback)
            .chain(fixtures.iter().map(|it| it.value));
        let own = suites
            .chain([entry])
            .flat_map(|it| it.functions(heap))
            .chain(others.filter_map(|it| heap.function(it)));
        self.prints.hazard(&print.digest, &Scene { callbacks, own: own.collect() })
    }

    /// Rewriting is costly, so it is done only for bodies that are made of the same tokens.
    fn normal_forms(&mut self) {
        if self.setting.options.levels.get(Rule::NearDuplicateTest).is_none() {
            return;
        }
        let mut alphas = FxHashMap::<u64, Option<Key>>::default();
        for (test, origin) in self.summary.tests.iter().zip(&self.origins.tests) {
            let alpha = alphas.entry(origin.bag).or_insert(Some(test.keys.alpha));
            *alpha = alpha.filter(|&it| it == test.keys.alpha);
        }
        for (test, origin) in self.summary.tests.iter_mut().zip(&self.origins.tests) {
            if alphas[&origin.bag].is_none() {
                test.update(|details| details.normal = self.prints.normal_form(origin.body));
            }
        }
    }
}
