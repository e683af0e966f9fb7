//! What setting or deleting a property writes and resets.

use oxc_syntax::operator::AssignmentOperator;
use rustc_hash::FxHashSet;

use super::ledger::{Ledger, Phase, Root, Write, WriteKind};
use super::place::{ANY, Place, key_of, places};
use crate::eval::{Heap, Op, Value};
use crate::key::Key;
use crate::syntax::{Kind, Node};

#[derive(Clone, Copy)]
pub(super) struct Store<'t> {
    pub(super) key: Value<'t>,
    /// `None` for `delete`.
    pub(super) value: Option<Value<'t>>,
    pub(super) at: Node<'t>,
    pub(super) is_certain: bool,
    /// It leaves the same state each time that it runs.
    pub(super) repeats: bool,
}

impl<'t> Ledger<'t> {
    pub(super) fn on_store(&mut self, heap: &Heap<'t>, mut place: Place, store: Store<'t>) {
        let Store { key, value, at, is_certain, repeats } = store;
        let is_document = heap.global_name(place.object.into()) == Some("document");
        let is_assigned = at.kind() == Kind::Assign(AssignmentOperator::Assign);
        let empties = match key.as_str().filter(|_| is_assigned) {
            Some("length") => value == Some(Value::Number(0.0)),
            Some("innerHTML" | "textContent" | "innerText") => {
                is_document && !place.path.contains(&ANY)
            }
            _ => false,
        };
        match key
            .as_str()
            .filter(|_| heap.is_global_object(place.object.into()) && place.path.is_empty())
            .and_then(|it| heap.global(it))
        {
            Some(global) => place.object = global,
            None if empties => {}
            None => place.path.push(key_of(key)),
        }
        // What was found in the document is taken to be in the part that is emptied.
        let is_replaced = |it: &Write<'t>| {
            let is_attribute =
                || it.path.get(place.path.len()).is_some_and(|&key| is_attribute(key));
            it.is_under(&place.path) && !(empties && is_document && is_attribute())
                || empties && is_document && it.path.first().is_none_or(|&it| it == ANY)
        };
        if value.is_some_and(|it| self.holds_context(heap, it)) && heap[place.object].is_external()
        {
            self.run.verdict.reads_title.get_or_insert(at);
        }
        if let Some(value) = value.filter(|_| is_certain) {
            self.note_new_mock(heap, place.clone(), value);
        }
        if is_certain {
            self.reset(Root::Object(place.object), is_replaced);
        }
        if !heap[place.object].is_external() {
            return self.write_place(heap, &place, WriteKind::Certain, at, repeats);
        }
        let is_on_object =
            |it: &Write<'t>| it.object == Some(place.object) && it.kind == WriteKind::Certain;
        let is_original = value.is_some_and(|it| places(heap, it, at).contains(&place));
        // Putting an object back where it still is undoes nothing that was written inside it.
        if is_original
            && !self.ambient().any(|it| is_on_object(it) && place.path.starts_with(&it.path))
        {
            return;
        }
        let keeps_contents =
            !is_original && value.is_some_and(|it| self.is_stale(heap, it, &place, at));
        let is_same = |it: &Write<'t>| {
            is_on_object(it) && (is_replaced(it) && !keeps_contents || it.path == place.path)
        };
        let first_write = self.own_ambient_write(is_same);
        let puts_back = first_write.is_some_and(|first| {
            (is_certain || has_both_sides(at))
                && value.is_none_or(|value| is_saved(heap, value, &place, first))
        });
        if self.run.phase == Phase::After && !empties || self.run.phase == Phase::Body && puts_back
        {
            let is_literal = value.is_some_and(|it| it.is_primitive() && it != Value::Undefined);
            // With nothing to put back it sets a value, which the first test did not see.
            if !self.undo(Some(at), is_same) && is_literal && is_assigned {
                self.write_place(heap, &place, WriteKind::Certain, at, true);
            }
            return;
        }
        let builds_on_old = !is_assigned && matches!(at.kind(), Kind::Assign(_) | Kind::Update(_));
        if is_certain && !builds_on_old {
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

    /// Whether a hook sets `place` up with a value that may hold what earlier tests wrote there.
    fn is_stale(&self, heap: &Heap<'t>, value: Value<'t>, place: &Place, at: Node<'t>) -> bool {
        let copies_place = |&gap: &Value<'t>| match heap.term(gap) {
            Some((Op::Spread, &[source @ Value::Object(read)])) => {
                self.owns(heap, read) && places(heap, source, at).contains(place)
            }
            _ => false,
        };
        self.run.phase == Phase::Before
            && value
                .object()
                .is_some_and(|id| !self.owns(heap, id) || heap[id].history.iter().any(copies_place))
    }

    /// A write through an unknown key may be to anything that the object holds.
    pub(super) fn write_place(
        &mut self,
        heap: &Heap<'t>,
        place: &Place,
        kind: WriteKind,
        at: Node<'t>,
        repeats: bool,
    ) {
        let way = &place.path[..place.path.len().saturating_sub(usize::from(at.kind().is_write()))];
        if way.contains(&ANY) && heap[place.object].is_data() {
            let mut seen = FxHashSet::default();
            for id in self.reach(heap, place.object, at, |id| seen.insert(id)).into_iter().skip(1) {
                if heap[id].is_data() && !self.owns(heap, id) {
                    self.write(Root::Object(id), kind, (None, &[ANY]), at, repeats);
                }
            }
        }
        if !self.owns(heap, place.object) {
            self.write(Root::Object(place.object), kind, (None, &place.path), at, repeats);
        }
    }
}

/// Emptying an element leaves these as they are.
fn is_attribute(key: Key) -> bool {
    ["classList", "className", "dataset", "style"].map(Key::of).contains(&key)
}

/// Whether `store` is one side of `if (saved === undefined) delete x; else x = saved`.
fn has_both_sides(store: Node<'_>) -> bool {
    let branch = store.ancestors().take(3).find(|it| it.kind() == Kind::If);
    branch.is_some_and(|it| {
        it.children().skip(1).all(|side| side.descendants().any(|it| it.kind().is_write()))
    })
}

/// Whether `value` was made from what `place` held before `first_write`.
fn is_saved<'t>(heap: &Heap<'t>, value: Value<'t>, place: &Place, first_write: Node<'t>) -> bool {
    heap.made_from(value).any(|id| {
        let read = heap[id].origin;
        let is_earlier = !std::ptr::eq(read.tree, first_write.tree)
            || read.id() < first_write.id()
            || read.owner().0 != first_write.owner().0;
        is_earlier && places(heap, id.into(), read).iter().any(|it| it == place)
    })
}
