//! Goes through the effects of a hook or test in order, and settles what each one reads.

use super::calls::{Invocation, library_of, subject_of};
use super::intent::{is_in_statement, is_statement};
use super::ledger::{Ledger, Phase, Root, WriteKind};
use super::place::places;
use super::stores::Store;
use crate::collect::doubles_action;
use crate::eval::{Effect, EffectKind, Heap, Op, Shape, SlotId, Value};
use crate::key::Key;
use crate::runner;
use crate::runner::doubles::{self, Residue};
use crate::syntax::{Kind, Node, SymbolFlags};

impl<'t> Ledger<'t> {
    /// A body reads the ambient state when it first runs other code, or else by its end. That is
    /// also when the `background` may run.
    pub(super) fn apply_body(
        &mut self,
        heap: &Heap<'t>,
        effects: &[Effect<'t>],
        background: &[Vec<Effect<'t>>],
    ) {
        let first_call =
            effects.iter().position(|it| runs_other_code(heap, it)).unwrap_or(effects.len());
        if std::mem::take(&mut self.run.has_run_code) {
            // What hooks have built is taken not to depend on mocks that the body sets again.
            self.read(
                Root::Ambient,
                |it| !matches!(it.kind, WriteKind::Double(it) if Residue::MOCK.contains(it)),
            );
        }
        self.run.phase = Phase::Body;
        self.reset_modules_ahead(heap, effects);
        (0..first_call).for_each(|index| self.effect(heap, effects, index));
        self.read(Root::Ambient, |_| true);
        self.run.verdict.writes.extend(&self.lasting);
        self.run.is_background = true;
        background.iter().for_each(|effects| self.apply(heap, effects, Phase::Body));
        self.run.is_background = false;
        (first_call..effects.len()).for_each(|index| self.effect(heap, effects, index));
        self.end_body(heap);
    }

    pub(super) fn apply(&mut self, heap: &Heap<'t>, effects: &[Effect<'t>], phase: Phase) {
        self.run.phase = phase;
        self.run.has_run_code |=
            phase == Phase::Before && effects.iter().any(|it| runs_other_code(heap, it));
        (0..effects.len()).for_each(|index| self.effect(heap, effects, index));
    }

    fn effect(&mut self, heap: &Heap<'t>, effects: &[Effect<'t>], index: usize) {
        let Effect { kind, guard, at } = effects[index];
        let is_certain = guard.is_none();
        let repeats = |since: usize| {
            is_certain
                && self.run.phase == Phase::After
                && effects.get(since..index).is_some_and(|it| is_constant(heap, it, at))
        };
        match kind {
            EffectKind::Read { slot, value } => self.on_read(heap, slot, value, at),
            EffectKind::Assign { slot, since, .. } if !self.owns_slot(heap, slot) => {
                let repeats = repeats(since);
                if is_certain {
                    self.reset(Root::Slot(slot), |_| true);
                }
                self.write(Root::Slot(slot), WriteKind::Certain, (None, &[]), at, repeats);
            }
            EffectKind::Assign { .. } => {}
            EffectKind::Store { object, key, value, since } => {
                let places = places(heap, object, at);
                let is_certain = is_certain && places.len() == 1;
                let store =
                    Store { key, value, at, is_certain, repeats: is_certain && repeats(since) };
                places.into_iter().for_each(|place| self.on_store(heap, place, store));
            }
            EffectKind::Call { term, discarded } => {
                if let Some((op @ (Op::Call | Op::New), &[callee, ref arguments @ ..])) =
                    heap.term(term)
                {
                    let is_discarded = discarded && op == Op::Call;
                    self.on_call(
                        heap,
                        &Invocation { term, callee, arguments, is_discarded, is_certain, at },
                    );
                }
            }
            EffectKind::GaveUp(_) if self.run.phase == Phase::Collection => {}
            EffectKind::GaveUp(_) => _ = self.gave_up.get_or_insert(at),
        }
    }

    fn on_read(&mut self, heap: &Heap<'t>, slot: Option<SlotId>, value: Value<'t>, at: Node<'t>) {
        if self.run.is_background && only_records(at) {
            return;
        }
        match (slot, heap.method(value).filter(|_| at.kind() != Kind::This)) {
            (Some(slot), saved) => {
                self.read(Root::Slot(slot), |_| true);
                // `const { calls } = log.mock` is kept up to date.
                if let Some((record, _)) =
                    saved.filter(|it| heap.method(it.0).is_some_and(|it| it.1 == "mock"))
                {
                    self.read_calls(heap, record, at);
                }
            }
            (None, Some((object, name))) => {
                return self.on_property_read(heap, value, object, name, at);
            }
            (None, None) => {}
        }
        let outermost = at.outermost_access();
        let call = outermost.as_callee().filter(|it| it.kind() == Kind::Call);
        let statement =
            std::iter::successors(call, |it| it.as_object().or_else(|| it.as_callee())).last();
        let taker = Some(outermost.parent())
            .filter(|it| it.kind() == Kind::Call && it.arguments().next() == Some(outermost));
        let resets =
            |name| self.is_reset(name) && statement == call && call.is_some_and(is_statement);
        match (call.and(outermost.accessed_name()), taker.and_then(Node::method_name)) {
            _ if outermost.as_target().is_some() && outermost != at => {}
            (_, Some("assign" | "defineProperty")) if taker.is_some_and(is_statement) => {}
            // What `store.getState()` gave earlier does not change with the store.
            (_, Some(name))
                if self.is_reset(name)
                    && taker.is_some_and(is_statement)
                    && heap.is_symbolic(value) =>
            {
                value.object().into_iter().for_each(|it| self.read(Root::Object(it), |_| true));
            }
            (Some(name), _) if resets(name) || doubles::mock_action(name).is_some() => {}
            // A method of the file's own is followed, and reads what it needs through `this`.
            (Some(name), _) if outermost.first() == at && heap.has_method(value, name) => {
                value
                    .object()
                    .into_iter()
                    .for_each(|it| self.read(Root::Object(it), |it| it.is_under(&[Key::of(name)])));
            }
            // `on_call` reads the module, once it knows whether the call resets it.
            _ if call.is_some()
                && outermost == at
                && matches!(heap.shape(value), Some(Shape::Import { .. })) => {}
            (_, Some(name)) if doubles::library_action(name).is_some() => {
                self.read_value(heap, value, false, at)
            }
            _ => self.read_value(heap, value, !call.is_some_and(is_in_statement), at),
        }
    }

    /// `property` is `object.name`, of an object that is not known.
    fn on_property_read(
        &mut self,
        heap: &Heap<'t>,
        property: Value<'t>,
        object: Value<'t>,
        name: &str,
        at: Node<'t>,
    ) {
        let context = self.run.context;
        if runner::is_file_path(name)
            || matches!(name, "file" | "filePath") && heap.access_root(object) == context
        {
            self.mark_file(at);
        } else if object == context && !self.run.is_test() {
            // A hook that runs once is given its suite, which no other suite is like.
            let id = self.new_id();
            self.run.verdict.writes.push((id, at));
        } else if object == context && self.runner.title_properties.contains(&name)
            || name == "currentTestName"
        {
            self.run.verdict.reads_title.get_or_insert(at);
        } else if doubles::reads_calls(name)
            && at.as_object().and_then(Node::accessed_name).and_then(doubles::mock_action).is_none()
        {
            match subject_of(heap, property).filter(|_| runner::asserts(library_of(heap, object))) {
                // `on_call` sees to a matcher that is called.
                Some(_) if at.as_callee().is_some() => {}
                subject => self.read_calls(heap, subject.unwrap_or(object), at),
            }
        }
        // It may be read to be built on, before the test reads the ambient state as a whole.
        let is_target = at.parent().arguments().next() == Some(at)
            && matches!(at.parent().method_name(), Some("assign" | "defineProperty"));
        if at.as_object().is_none()
            && at.as_callee().is_none()
            && !is_target
            && self.ambient().next().is_some()
        {
            let is_copied =
                matches!(at.parent().kind(), Kind::Spread) && self.run.phase != Phase::Body;
            for place in places(heap, property, at).into_iter().filter(|_| !is_copied) {
                self.read(Root::Ambient, |it| {
                    it.kind == WriteKind::Certain
                        && it.object == Some(place.object)
                        && it.is_under(&place.path)
                });
            }
        }
    }

    /// Reads a value and all that it holds. As a mere receiver it misses presumed writes.
    pub(super) fn read_value(
        &mut self,
        heap: &Heap<'t>,
        value: Value<'t>,
        in_full: bool,
        at: Node<'t>,
    ) {
        let Value::Object(object) = value else { return };
        for id in self.newly_reached(heap, object, in_full, at) {
            self.read(Root::Object(id), |write| in_full || write.kind != WriteKind::Presumed);
            match &heap[id].shape {
                Shape::Import { target, .. } if in_full => {
                    self.read(Root::Module(target.key), |_| true)
                }
                _ if heap[id].is_iterator && !self.owns(heap, id) => {
                    self.write(Root::Object(id), WriteKind::Certain, (None, &[]), at, false);
                }
                _ => {}
            }
            self.calls.note_use(id);
        }
    }
}

/// Whether the value that `sources` went into is the same each time that `write` runs.
fn is_constant<'t>(heap: &Heap<'t>, sources: &[Effect<'t>], write: Node<'t>) -> bool {
    sources.iter().all(|source| match source.kind {
        EffectKind::Read { slot: Some(slot), value } => {
            !heap[slot].symbol.is(SymbolFlags::REASSIGNED)
                && heap.get(value).is_none_or(|it| it.changes == 0)
        }
        EffectKind::Read { slot: None, .. } => source.at != write,
        _ => true,
    })
}

/// Whether an effect runs code that the ambient state could change the course of.
fn runs_other_code<'t>(heap: &Heap<'t>, effect: &Effect<'t>) -> bool {
    let EffectKind::Call { term, .. } = effect.kind else { return false };
    let Some((_, &[callee, ref arguments @ ..])) = heap.term(term) else { return false };
    let asks_the_world = arguments.is_empty()
        && matches!(heap.global_name(heap.access_root(callee)), Some("Date" | "Math" | "Intl"));
    doubles_action(heap, callee).is_none() && (asks_the_world || !heap.is_builtin_callee(callee))
}

/// Whether a variable is named only to add to it, as in `count++;` or `calls.push(x)`.
fn only_records(name: Node<'_>) -> bool {
    let place = name.outermost_access();
    let adds = place.as_callee().is_some_and(Node::is_discarded)
        && matches!(place.accessed_name(), Some("push" | "add" | "set"));
    adds || name.kind().is_write() && name.is_discarded()
        || place.as_target().is_some_and(Node::is_discarded)
}
