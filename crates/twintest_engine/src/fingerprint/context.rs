//! What surrounds a test: the parts of `contextKey` and `modifierKey`.

use super::walk::Walk;
use super::writer::{Digest, Writer};
use super::{Body, BodyPrint, Fingerprints};
use crate::collect::{self, Collector, Fixture, Hook, doubles_action, mock_behind};
use crate::eval::{Effect, EffectKind, Guard, Guarded, Heap, Op, Shape, Value};
use crate::key::Key;
use crate::runner::Marks;
use crate::runner::doubles::Action;
use crate::summary::HookKind;
use crate::syntax::Node;

/// One thing that surrounds a test.
#[derive(Clone)]
pub(crate) struct Part<'t> {
    pub(crate) kind: PartKind,
    pub(crate) key: Key,
    pub(crate) at: Option<Node<'t>>,
    /// What it is, where it has no code to show.
    pub(crate) label: &'t str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    Config,
    Environment,
    Import,
    Mock,
    SetUp,
    Fixture,
    Hook(HookKind),
    /// `fails`, `timeout`, `retry` and the like.
    Option,
    Condition,
}

/// The parts so far. Order counts among those of one kind, and nesting does not.
#[derive(Clone, Default)]
pub(crate) struct Surroundings {
    by_kind: [Key; 14],
    /// Gathers the hazards of the hooks and fixtures.
    pub(crate) code: Digest,
}

impl Surroundings {
    pub(crate) fn add(&mut self, part: &Part<'_>) {
        let index = match part.kind {
            // Those that run once do so suite by suite, whatever their kind.
            PartKind::Hook(HookKind::AroundAll) => HookKind::BeforeAll as usize,
            PartKind::Hook(kind) => kind as usize,
            PartKind::Config => 6,
            PartKind::Environment => 7,
            PartKind::Import => 8,
            PartKind::Mock => 9,
            PartKind::SetUp => 10,
            PartKind::Fixture => 11,
            PartKind::Option => 12,
            PartKind::Condition => 13,
        };
        self.by_kind[index] = self.by_kind[index].then(part.key);
    }

    pub(crate) fn key(&self) -> Key {
        self.by_kind.into_iter().collect()
    }
}

impl<'t> Part<'t> {
    fn at(kind: PartKind, key: Key, at: Node<'t>) -> Part<'t> {
        Part { kind, key, at: Some(at), label: "" }
    }

    pub(crate) fn labelled(kind: PartKind, key: Key, label: &'t str) -> Part<'t> {
        Part { kind, key, at: None, label }
    }
}

impl<'t> Fingerprints<'_, 't> {
    /// What holds for every test of the file, besides its config.
    pub(crate) fn file_parts(&mut self, collector: &Collector<'t>) -> Vec<Part<'t>> {
        let header = &collector.header;
        let comments = header
            .environment
            .iter()
            .map(|&it| Part::labelled(PartKind::Environment, Key::of(it), it));
        let imports =
            header.imports.iter().map(|(target, at)| Part::at(PartKind::Import, target.key, *at));
        let mut parts: Vec<_> = comments.chain(imports).collect();
        parts.extend(
            header.unique_set_up.map(|at| Part::at(PartKind::SetUp, collector.file_key(), at)),
        );
        for (&(module, call), env) in header.mocks.iter().zip(collector.env.iter().cycle()) {
            let mut writer = Writer::default();
            let mut walk = Walk::new(self, &mut writer, call, *env, false);
            call.arguments().skip(1).for_each(|it| walk.node(it));
            let key = module
                .then(call.method_name().unwrap_or_default())
                .then(self.finish(&writer).alpha);
            // With no factory, the project's own `__mocks__` may stand in for a package.
            let (tree, folder) = (self.resolver.tree(), || self.resolver.root().join("__mocks__"));
            let has_stand_in = call.arguments().count() == 1 && tree.is_folder(&folder());
            let key = if has_stand_in { key.then(tree.key(&folder())) } else { key };
            parts.push(Part::at(PartKind::Mock, key, call));
        }
        parts
    }

    /// A call that was not followed, or a write to an import or a global.
    pub(crate) fn set_up_part(&mut self, effect: &Effect<'t>) -> Option<Part<'t>> {
        let heap = self.heap;
        let key = match effect.kind {
            // A mock of the file's own keeps this in its history.
            EffectKind::Call { term, .. } if programs_own_mock(heap, term) => return None,
            EffectKind::Call { term, .. } | EffectKind::GaveUp(term) => self.value(term),
            EffectKind::Store { object, key, value, .. } if is_external(heap, object) => {
                [object, key].into_iter().chain(value).map(|it| self.value(it)).collect()
            }
            EffectKind::Assign { slot, value, .. } if heap[heap[slot].frame].foreign => {
                let variable = heap[slot].symbol;
                self.path_key(variable.binding()).then(variable.name()).then(self.value(value))
            }
            _ => return None,
        };
        Some(Part::at(PartKind::SetUp, key.then(self.value(effect.guard.into())), effect.at))
    }

    /// The hook as a part, its body, and the key of its timeout and conditions.
    pub(crate) fn hook_part(&mut self, hook: &Hook<'t>) -> (Part<'t>, BodyPrint<'t>, Key) {
        let print = self.body(Body::of_hook(self.heap, hook.callback));
        let modifiers = self.value(hook.timeout).then(self.value(hook.guard.into()));
        (
            Part::at(
                PartKind::Hook(hook.kind),
                print.digest.alpha.then(modifiers).then(hook.kind as u64),
                hook.call,
            ),
            print,
            modifiers,
        )
    }

    pub(crate) fn fixture_part(&mut self, fixture: &Fixture<'t>) -> (Part<'t>, Digest) {
        let digest = match self.heap.function(fixture.value) {
            Some(_) => self.body(Body::of_hook(self.heap, fixture.value)).digest,
            None => self.value_digest(fixture.value),
        };
        let key = Key::of(fixture.name)
            .then(digest.alpha)
            .then(self.value(fixture.options))
            .then(u64::from(fixture.returns));
        (Part { label: fixture.name, ..Part::at(PartKind::Fixture, key, fixture.at) }, digest)
    }

    /// What changes the outcome of a test, besides its row.
    pub(crate) fn modifier_parts(&mut self, entry: &collect::Entry<'t>) -> Vec<Part<'t>> {
        let (heap, settings) = (self.heap, &entry.settings);
        let fails = settings.marks.contains(Marks::FAILS).then_some(("fails", Value::Bool(true)));
        let options = fails.iter().chain(&settings.options);
        let mut parts: Vec<_> = options
            .map(|&(name, value)| {
                Part::labelled(PartKind::Option, Key::of(name).then(self.value(value)), name)
            })
            .collect();
        for &(mut condition, mut skips) in &settings.conditions {
            while let Some((Op::Unary(oxc_syntax::operator::UnaryOperator::LogicalNot), &[inner])) =
                heap.term(condition)
            {
                (condition, skips) = (inner, !skips);
            }
            let at = heap.get(condition).map_or(entry.call, |it| it.origin);
            parts.push(Part::at(
                PartKind::Condition,
                self.value(condition).then(u64::from(skips)),
                at,
            ));
        }
        if let Some(guard) = entry.guard {
            parts.push(Part::at(PartKind::Condition, self.value(guard.into()), heap[guard].origin));
        }
        parts
    }
}

/// The unknown conditions that hold under `guard`, each with its side.
pub(crate) fn guard_sides<'t>(prints: &mut Fingerprints<'_, 't>, guard: Guard) -> Vec<(Key, bool)> {
    let mut sides = Vec::new();
    for (guard, kind, condition) in prints.heap.guards(guard) {
        if let Guarded::Branch(side) = kind {
            // The code after an early `return` is guarded by the guard that it was under.
            sides.extend([(prints.value(condition), side), (prints.value(guard.into()), true)]);
        }
    }
    sides
}

/// Whether code in other files can reach a value.
fn is_external<'t>(heap: &Heap<'t>, value: Value<'t>) -> bool {
    heap.get(heap.access_root(value)).is_some_and(|root| {
        root.foreign
            || root.shape.is_symbolic() && !matches!(root.shape, Shape::Term { op: Op::New, .. })
    })
}

fn programs_own_mock<'t>(heap: &Heap<'t>, call: Value<'t>) -> bool {
    let mock = mock_behind(heap, call);
    mock != call
        && matches!(heap.term(mock), Some((Op::Call, &[callee, ..])) if doubles_action(heap, callee) == Some(Action::Make))
        && heap.get(mock).is_some_and(|it| !it.foreign)
}
