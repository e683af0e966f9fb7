//! What each effect of a hook or test reads, writes or resets.

use rustc_hash::FxHashSet;

use super::Alone;
use super::ledger::{Ledger, Phase, Root, Write, WriteKind};
use super::place::{ANY, Place, key_of, places};
use crate::collect::doubles_action;
use crate::eval::{
    Effect, EffectKind, Heap, ObjectId, Op, Shape, SlotId, Value, is_builtin, is_mutator,
};
use crate::key::Key;
use crate::runner::{self, doubles};
use crate::syntax::{Kind, Node, SymbolFlags};

/// How the names of methods that reset their receiver begin.
const RESETS: [&str; 11] = [
    "reset", "clear", "restore", "init", "set", "remove", "delete", "truncate", "destroy",
    "dispose", "close",
];

impl<'t> Ledger<'t> {
    /// A body reads the ambient state when it first runs other code, or else by its end.
    pub(super) fn apply_body(
        &mut self,
        heap: &Heap<'t>,
        effects: &[Effect<'t>],
        background: &[Effect<'t>],
    ) {
        let first_call =
            effects.iter().position(|it| runs_other_code(heap, it)).unwrap_or(effects.len());
        self.run.phase = Phase::Body;
        (0..first_call).for_each(|index| self.effect(heap, effects, index));
        self.read(Root::Ambient, |_| true);
        self.run.verdict.writes.extend(&self.lasting);
        self.run.is_background = true;
        self.apply(heap, background, Phase::Body);
        self.run.is_background = false;
        (first_call..effects.len()).for_each(|index| self.effect(heap, effects, index));
        self.end_body();
    }

    pub(super) fn apply(&mut self, heap: &Heap<'t>, effects: &[Effect<'t>], phase: Phase) {
        self.run.phase = phase;
        (0..effects.len()).for_each(|index| self.effect(heap, effects, index));
    }

    fn effect(&mut self, heap: &Heap<'t>, effects: &[Effect<'t>], index: usize) {
        let Effect { kind, guard, at } = effects[index];
        let is_certain = guard.is_none();
        // A value that depends on no variable that changes is the same each time.
        let is_fresh = |since: usize| {
            effects.get(since..index).is_some_and(|sources| {
                sources.iter().all(|it| match it.kind {
                    EffectKind::Read { slot: Some(slot), value } => {
                        !heap[slot].symbol.is(SymbolFlags::REASSIGNED)
                            && heap.get(value).is_none_or(|it| it.changes == 0)
                    }
                    EffectKind::Read { .. } => it.at != at,
                    _ => true,
                })
            })
        };
        match kind {
            EffectKind::Read { slot, value } => self.on_read(heap, slot, value, at),
            EffectKind::Assign { slot, since, .. } if !self.owns_slot(heap, slot) => {
                if is_certain {
                    self.reset(Root::Slot(slot), |_| true);
                }
                let repeats = is_certain && self.run.phase == Phase::After && is_fresh(since);
                self.write(Root::Slot(slot), WriteKind::Certain, (None, &[]), at, repeats);
            }
            EffectKind::Assign { .. } => {}
            EffectKind::Store { object, key, value, since } => {
                let store = Store { key, value, at, is_certain, is_fresh: is_fresh(since) };
                let places = places(heap, object, at);
                let is_certain = is_certain && places.len() == 1;
                places
                    .into_iter()
                    .for_each(|place| self.on_store(heap, place, Store { is_certain, ..store }));
            }
            EffectKind::Call { term, discarded } => {
                if let Some((op @ (Op::Call | Op::New), &[callee, ref arguments @ ..])) =
                    heap.term(term)
                {
                    self.on_call(
                        heap,
                        &Invocation {
                            term,
                            callee,
                            arguments,
                            is_discarded: discarded && op == Op::Call,
                            is_certain,
                            at,
                        },
                    );
                }
            }
            EffectKind::GaveUp(_) if self.run.phase == Phase::Collection => {}
            EffectKind::GaveUp(_) => _ = self.gave_up.get_or_insert(at),
        }
    }

    fn on_read(&mut self, heap: &Heap<'t>, slot: Option<SlotId>, value: Value<'t>, at: Node<'t>) {
        if let Some(slot) = slot {
            self.read(Root::Slot(slot), |_| true);
        } else if let Some((object, name)) = heap.method(value).filter(|_| at.kind() != Kind::This)
        {
            if runner::is_file_path(name)
                || matches!(name, "file" | "filePath")
                    && heap.access_root(object) == self.run.context
            {
                self.mark_file(at);
            } else if object == self.run.context && !self.run.is_test() {
                // A hook that runs once is given its suite, which no other suite is like.
                let id = self.new_id();
                self.run.verdict.writes.push((id, at));
            } else if object == self.run.context && self.runner.title_properties.contains(&name) {
                self.run.verdict.reads_title.get_or_insert(at);
            } else if doubles::reads_calls(name)
                && at
                    .as_object()
                    .and_then(Node::accessed_name)
                    .and_then(doubles::mock_action)
                    .is_none()
            {
                let is_assertion = runner::asserts(library_of(heap, object));
                match subject_of(heap, value).filter(|_| is_assertion) {
                    // `on_call` sees to a matcher that is called.
                    Some(_) if at.as_callee().is_some() => {}
                    subject => self.read_calls(heap, subject.unwrap_or(object), at),
                }
            }
            return;
        }
        let outermost = std::iter::successors(Some(at), |it| it.as_object()).last().unwrap_or(at);
        let call = outermost.as_callee().filter(|it| it.kind() == Kind::Call);
        let statement =
            std::iter::successors(call, |it| it.as_object().or_else(|| it.as_callee())).last();
        match (call, outermost.accessed_name()) {
            _ if outermost.as_target().is_some() && outermost != at => {}
            // `on_call` reads the module, once it knows whether the call resets it.
            (Some(_), _)
                if outermost == at && matches!(heap.shape(value), Some(Shape::Import { .. })) => {}
            (Some(_), Some(name))
                if self.is_reset(name) && statement == call && call.is_some_and(is_statement) => {}
            (Some(_), Some(name)) if doubles::mock_action(name).is_some() => {}
            _ => self.read_value(heap, value, !statement.is_some_and(Node::is_discarded), at),
        }
    }

    /// Reads a value and all that it holds. As a mere receiver it misses presumed writes.
    fn read_value(&mut self, heap: &Heap<'t>, value: Value<'t>, in_full: bool, at: Node<'t>) {
        let Value::Object(object) = value else { return };
        for id in self.newly_reached(heap, object, in_full, at) {
            self.read(Root::Object(id), |write| in_full || write.kind != WriteKind::Presumed);
            match &heap[id].shape {
                Shape::Import { target, .. } if in_full => {
                    self.read(Root::Module(target.key), |_| true)
                }
                Shape::Global(_) if in_full && self.run.phase == Phase::Body => {
                    self.read(Root::Ambient, |it| {
                        it.object == Some(id) && it.kind == WriteKind::Certain
                    });
                }
                _ if heap[id].is_iterator && !self.owns(heap, id) => {
                    self.write(Root::Object(id), WriteKind::Certain, (None, &[]), at, false)
                }
                _ => {}
            }
            self.calls.note_use(id);
        }
    }

    /// Whether a call of this method, with its result discarded, resets its receiver.
    fn is_reset(&self, method: &str) -> bool {
        let in_hook = self.run.is_test() && self.run.phase != Phase::Body;
        method == "clear"
            || in_hook && !is_mutator(method) && RESETS.iter().any(|it| method.starts_with(it))
    }

    fn on_store(&mut self, heap: &Heap<'t>, mut place: Place, store: Store<'t>) {
        let Store { key, value, at, is_certain, is_fresh } = store;
        let empties = match key.as_str() {
            Some("length") => value == Some(Value::Number(0.0)),
            Some("innerHTML" | "textContent" | "innerText") => {
                heap.global_name(place.object.into()) == Some("document")
            }
            _ => false,
        };
        if !empties {
            place.path.push(key_of(key));
        }
        let is_ambient =
            matches!(heap[place.object].shape, Shape::Import { .. } | Shape::Global(_))
                || heap[place.object].foreign;
        let is_replaced = |it: &Write<'t>| it.is_under(&place.path) || empties && is_ambient;
        if is_certain {
            self.reset(Root::Object(place.object), is_replaced);
        }
        if !is_ambient {
            let repeats = is_certain && is_fresh && self.run.phase == Phase::After;
            return self.write_place(heap, &place, WriteKind::Certain, at, repeats);
        }
        let is_same = |it: &Write<'t>| {
            it.object == Some(place.object)
                && it.kind == WriteKind::Certain
                && (is_replaced(it) || it.path == place.path)
        };
        let is_saved = |value| {
            heap.get(value).is_some_and(|it| !at.contains(it.origin))
                && heap.held_anywhere(value, place.object)
        };
        let puts_back = self.has_own_write(is_same) && value.is_none_or(is_saved);
        if self.run.phase == Phase::After && !empties || puts_back && self.run.phase == Phase::Body
        {
            self.undo(Some(at), is_same);
            return;
        }
        if is_certain {
            self.reset(Root::Ambient, is_same);
        }
        if self.run.phase != Phase::After {
            self.write(
                Root::Ambient,
                WriteKind::Certain,
                (Some(place.object), &place.path),
                at,
                false,
            );
        }
    }

    /// A write through an unknown key may be to anything that the object holds.
    fn write_place(
        &mut self,
        heap: &Heap<'t>,
        place: &Place,
        kind: WriteKind,
        at: Node<'t>,
        repeats: bool,
    ) {
        let mut seen = FxHashSet::default();
        let inner =
            &place.path[..place.path.len().saturating_sub(usize::from(at.kind().is_write()))];
        let objects = if inner.contains(&ANY) && heap[place.object].is_data() {
            self.reach(heap, place.object, at, |id| seen.insert(id))
        } else {
            vec![place.object]
        };
        for id in objects.into_iter().filter(|&id| id == place.object || heap[id].is_data()) {
            if !self.owns(heap, id) {
                self.write(
                    Root::Object(id),
                    kind,
                    (None, if id == place.object { &place.path } else { &[ANY] }),
                    at,
                    repeats,
                );
            }
        }
    }

    fn on_call(&mut self, heap: &Heap<'t>, call: &Invocation<'_, 't>) {
        let &Invocation { callee, arguments, at, .. } = call;
        if let Some(action) = doubles_action(heap, callee) {
            return self.on_double(heap, action, call);
        }
        self.note_activity();
        let root = heap.chain_root(callee);
        let name = library_of(heap, root);
        let method = heap.method(callee);
        let owner = |receiver| heap.method(receiver).map_or(name, |(_, owner)| owner);
        if method
            .is_some_and(|(receiver, matcher)| runner::stores_snapshot(owner(receiver), matcher))
        {
            self.set_apart(Alone::Snapshot, at);
        }
        let passes_context = |&it: &Value<'t>| {
            it.object()
                .zip(self.run.context.object())
                .is_some_and(|(value, context)| value >= context && heap.held_anywhere(it, context))
        };
        if method.is_some_and(|(_, it)| it == "getState") && runner::asserts(name)
            || arguments.iter().any(passes_context)
        {
            self.run.verdict.reads_title.get_or_insert(at);
        }
        if runner::asserts(name)
            || runner::asserts_types(name)
            || at.chain_root().external_name().is_some_and(runner::asserts)
        {
            if let Some(subject) = method
                .filter(|(_, it)| doubles::reads_calls(it))
                .and_then(|_| subject_of(heap, callee))
            {
                self.read_calls(heap, subject, at);
            }
            return;
        }
        let is_language = is_builtin(name) && heap.global_name(root).is_some()
            || matches!(name, doubles::LIBRARY | doubles::TRACKER);
        match (method, heap.shape(callee)) {
            (Some((receiver, method)), _) if !is_language => {
                self.on_method(heap, receiver, method, call)
            }
            (_, Some(Shape::Import { target, name, .. })) => {
                self.on_imported_call(target.key, Key::of(name), call)
            }
            _ => {}
        }
        if call.is_discarded && !is_language && !heap.is_builtin_callee(callee) {
            for id in arguments.iter().filter_map(|it| it.object()).filter(|&id| heap[id].is_data())
            {
                self.write_place(
                    heap,
                    &Place { object: id, path: [].into_iter().collect() },
                    WriteKind::Presumed,
                    at,
                    false,
                );
            }
        }
    }

    fn on_method(
        &mut self,
        heap: &Heap<'t>,
        receiver: Value<'t>,
        method: &str,
        call: &Invocation<'_, 't>,
    ) {
        let moves_regex = |id: ObjectId| match heap[id].shape {
            Shape::Regex(text) => {
                text.rsplit('/').next().is_some_and(|flags| flags.contains(['g', 'y']))
            }
            _ => heap.term(id.into()).is_some_and(|(op, operands)| {
                op == Op::New
                    && heap.global_name(operands[0]) == Some("RegExp")
                    && operands.len() > 2
            }),
        };
        let places = places(heap, receiver, call.at);
        let resets =
            self.is_reset(method) && is_statement(call.at) && call.is_certain && places.len() == 1;
        for place in places
            .into_iter()
            .filter(|it| !heap.global_name(it.object.into()).is_some_and(is_builtin))
        {
            let mutates = is_mutator(method)
                || method == "next"
                || matches!(method, "test" | "exec") && moves_regex(place.object);
            if resets {
                self.reset(Root::Object(place.object), |it| {
                    it.is_under(&place.path) || method != "clear"
                });
                if let Shape::Import { target, .. } = &heap[place.object].shape {
                    self.reset(Root::Module(target.key), |_| true);
                }
            }
            if resets
                && (method != "clear"
                    || heap[place.object].shape.is_symbolic() && !heap[place.object].is_data())
            {
                continue;
            }
            if mutates {
                self.write_place(
                    heap,
                    &place,
                    WriteKind::Certain,
                    call.at,
                    resets && self.run.phase == Phase::After,
                );
            } else if call.is_discarded
                && !heap.is_builtin_callee(call.callee)
                && !(is_promise_method(method) && place.path.is_empty())
            {
                self.write_place(heap, &place, WriteKind::Presumed, call.at, false);
            }
        }
    }

    /// `setLocale('de')` is taken to change its module.
    fn on_imported_call(&mut self, module: Key, function: Key, call: &Invocation<'_, 't>) {
        let root = Root::Module(module);
        let is_hook_statement =
            self.run.is_test() && self.run.phase != Phase::Body && is_statement(call.at);
        self.reset(root, |it| is_hook_statement || it.path[..] == [function]);
        self.read(root, |_| true);
        let is_checked = call.at.ancestors().any(|it| {
            it.kind() == Kind::Call && it.chain_root().external_name().is_some_and(runner::asserts)
        });
        let takes_literals =
            !call.arguments.is_empty() && call.arguments.iter().all(|it| it.is_primitive());
        if call.is_discarded && takes_literals && !is_checked {
            self.write(
                root,
                WriteKind::Presumed,
                (None, &[function]),
                call.at,
                self.run.phase == Phase::After,
            );
        }
    }
}

#[derive(Clone, Copy)]
struct Store<'t> {
    key: Value<'t>,
    value: Option<Value<'t>>,
    at: Node<'t>,
    is_certain: bool,
    is_fresh: bool,
}

pub(super) struct Invocation<'a, 't> {
    pub(super) term: Value<'t>,
    pub(super) callee: Value<'t>,
    pub(super) arguments: &'a [Value<'t>],
    pub(super) is_discarded: bool,
    pub(super) is_certain: bool,
    pub(super) at: Node<'t>,
}

/// Whether a call is made for its effect: discarded, or all that a callback does.
fn is_statement(call: Node<'_>) -> bool {
    call.is_discarded() || call.is_only_result()
}

fn is_promise_method(name: &str) -> bool {
    matches!(name, "then" | "catch" | "finally" | "forEach")
}

/// The global or the module that a chain of accesses and calls starts from.
fn library_of<'t>(heap: &Heap<'t>, value: Value<'t>) -> &'t str {
    match heap.shape(heap.chain_root(value)) {
        Some(Shape::Global(name)) => name,
        Some(Shape::Import { specifier, .. }) => {
            specifier.trim_start_matches("node:").trim_end_matches("/strict")
        }
        _ => "",
    }
}

/// The `x` of `expect(x).not.matcher`.
fn subject_of<'t>(heap: &Heap<'t>, matcher: Value<'t>) -> Option<Value<'t>> {
    heap.term(heap.access_root(matcher))?.1.get(1).copied()
}

/// Whether an effect runs code that the ambient state could change the course of.
fn runs_other_code<'t>(heap: &Heap<'t>, effect: &Effect<'t>) -> bool {
    let EffectKind::Call { term, .. } = effect.kind else { return false };
    let Some((_, [callee, arguments @ ..])) = heap.term(term) else { return false };
    doubles_action(heap, *callee).is_none()
        && (arguments.is_empty() || !heap.is_builtin_callee(*callee))
}
