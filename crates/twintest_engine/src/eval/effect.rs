//! The log of what evaluation has done that matters beyond its values.

use super::{Evaluator, Guard, Heap, Host, Object, Op, Shape, SlotId, Value};
use crate::key::Key;
use crate::syntax::Node;

#[derive(Clone, Copy)]
pub(crate) struct Effect<'t> {
    pub(crate) kind: EffectKind<'t>,
    pub(crate) guard: Guard,
    pub(crate) at: Node<'t>,
}

#[derive(Clone, Copy)]
pub(crate) enum EffectKind<'t> {
    /// A variable, a global or a symbolic property was read. Logged only when observing.
    Read { slot: Option<SlotId>, value: Value<'t> },
    /// The effects from index `since` on went into `value`.
    Assign { slot: SlotId, value: Value<'t>, since: usize },
    /// `value` is `None` for `delete`.
    Store { object: Value<'t>, key: Value<'t>, value: Option<Value<'t>>, since: usize },
    /// A call or `new` that was not followed, as its term.
    Call { term: Value<'t>, discarded: bool },
    /// A budget ran out, so anything may have been done. The value is an `Unknown`.
    GaveUp(Value<'t>),
}

impl<'t> Effect<'t> {
    /// Whether it is done for the sake of what it does to an import or a global.
    pub(crate) fn is_far_reaching(&self, heap: &Heap<'t>) -> bool {
        let target = match self.kind {
            EffectKind::Call { term, discarded: true } | EffectKind::Store { object: term, .. } => {
                term
            }
            EffectKind::Assign { slot, .. } => return heap[heap[slot].frame].foreign,
            EffectKind::GaveUp(_) => return true,
            EffectKind::Call { .. } | EffectKind::Read { .. } => return false,
        };
        let mut root = heap.access_root(target);
        while let Some((Op::Call | Op::Await, &[inner, ..])) = heap.term(root)
            && heap.get(root).is_some_and(|it| self.at.contains(it.origin))
        {
            root = heap.access_root(inner);
        }
        heap.get(root).is_some_and(Object::is_external)
    }
}

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    /// Runs `run` and leaves its effects out of the log.
    pub(crate) fn quietly<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let logged = self.effects.len();
        let result = run(self);
        self.effects.truncate(logged);
        result
    }

    pub(crate) fn log(&mut self, kind: EffectKind<'t>, at: Node<'t>) {
        self.effects.push(Effect { kind, guard: self.guard, at });
    }

    #[inline]
    pub(super) fn observe(&mut self, slot: Option<SlotId>, value: Value<'t>, at: Node<'t>) {
        if self.mode.observe {
            self.log(EffectKind::Read { slot, value }, at);
        }
    }

    /// The module or global that `value` is a part of.
    fn outside_root(&self, value: Value<'t>) -> Option<Key> {
        match self.heap.shape(self.heap.access_root(value))? {
            Shape::Import { target, .. } => Some(target.key),
            Shape::Global(name) => Some(Key::of(name)),
            _ => None,
        }
    }

    pub(super) fn note_outside_write(&mut self, target: Value<'t>) {
        if let Some(root) = self
            .outside_root(target)
            .filter(|_| !self.mode.survey && !self.mode.foreign && !self.mode.eager)
        {
            *self.outside_writes.entry(root).or_default() += 1;
        }
    }

    /// Sets `term` apart from one that read `source`, or some variables, before they changed.
    pub(super) fn date(&mut self, term: Value<'t>, source: Value<'t>, assignments: u32) {
        let root = self.outside_root(source).filter(|_| !self.outside_writes.is_empty());
        let writes = root.and_then(|it| self.outside_writes.get(&it)).copied().unwrap_or(0);
        if let Some(Shape::Term { moment, .. }) = term.object().map(|id| &mut self.heap[id].shape) {
            *moment = writes.wrapping_add(assignments);
        }
    }
}
