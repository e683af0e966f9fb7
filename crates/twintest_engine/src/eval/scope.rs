//! Variables, and the frames that hold them.

use std::ops::{Index, IndexMut};

use super::heap::Heap;
use super::value::{Guard, ObjectId, Shape, Value, Values};
use super::{EffectKind, Evaluator, Host};
use crate::reason::Reason;
use crate::syntax::{Kind, Node, Symbol, SymbolFlags};

/// One activation of a scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Env(u32);

/// One variable of one frame. Later slots have larger ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SlotId(pub(crate) u32);

pub(crate) struct Frame<'t> {
    pub(crate) scope: Node<'t>,
    pub(crate) parent: Option<Env>,
    first_slot: u32,
    guard: Guard,
    /// Made while an imported module was loading.
    pub(crate) foreign: bool,
    /// Set where `this` is bound.
    pub(super) receiver: Option<Box<Receiver<'t>>>,
}

pub(crate) struct Receiver<'t> {
    pub(crate) this: Value<'t>,
    pub(crate) arguments: Values<'t>,
    pub(super) home: Option<ObjectId>,
}

pub(crate) struct Slot<'t> {
    pub(crate) symbol: Symbol<'t>,
    pub(crate) frame: Env,
    /// `None` until it is initialized or first read.
    pub(crate) value: Option<Value<'t>>,
    pub(crate) origin: Origin,
    pub(crate) assignments: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum Origin {
    /// Its declaration, run in this frame, says what it is.
    Declared(Env),
    /// A parameter or a loop variable: only its value says what it is.
    Received,
}

impl<'t> Heap<'t> {
    /// The id that the next slot will get.
    pub(crate) fn next_slot(&self) -> SlotId {
        SlotId(self.slots.len() as u32)
    }

    /// `env` and the frames around it.
    pub(crate) fn frames(&self, env: Env) -> impl Iterator<Item = Env> {
        std::iter::successors(Some(env), |&env| self[env].parent)
    }

    pub(crate) fn slots_of(&self, env: Env) -> impl Iterator<Item = SlotId> + use<> {
        let frame = &self[env];
        (frame.first_slot..frame.first_slot + frame.scope.scope_len()).map(SlotId)
    }

    pub(crate) fn lookup(&self, symbol: Symbol<'t>, env: Env) -> Option<SlotId> {
        let scope = symbol.scope();
        let frame = self.frames(env).find(|&env| self[env].scope == scope)?;
        Some(SlotId(self[frame].first_slot + symbol.index_in_scope()))
    }

    pub(crate) fn receiver(&self, env: Env) -> Option<&Receiver<'t>> {
        self.frames(env).find_map(|env| self[env].receiver.as_deref())
    }
}

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    pub(super) fn new_frame(&mut self, scope: Node<'t>, parent: Option<Env>) -> Env {
        let env = Env(self.heap.frames.len() as u32);
        let first_slot = self.heap.slots.len();
        self.heap.slots.extend(scope.scope_symbols().map(|symbol| Slot {
            symbol,
            frame: env,
            value: None,
            origin: Origin::Declared(env),
            assignments: 0,
        }));
        self.heap.slots[first_slot..].reverse();
        self.fuel.spend(scope.scope_len() as usize);
        self.heap.frames.push(Frame {
            scope,
            parent,
            first_slot: first_slot as u32,
            guard: self.guard,
            foreign: self.mode.foreign,
            receiver: None,
        });
        env
    }

    /// A frame for `scope`, unless it declares nothing.
    pub(super) fn enter(&mut self, scope: Node<'t>, env: Env) -> Env {
        if scope.scope_len() == 0 { env } else { self.new_frame(scope, Some(env)) }
    }

    pub(super) fn read_variable(&mut self, reference: Node<'t>, env: Env) -> Value<'t> {
        let Some(slot) = reference.symbol().and_then(|symbol| self.heap.lookup(symbol, env)) else {
            return self.unknown(Reason::UnreadableCallback, reference);
        };
        let value = self.slot_value(slot);
        self.assignments_seen = self.assignments_seen.wrapping_add(self.heap[slot].assignments);
        self.observe(Some(slot), value, reference);
        value
    }

    /// Hoisted declarations get their value when it is first asked for.
    pub(super) fn slot_value(&mut self, slot: SlotId) -> Value<'t> {
        let Slot { symbol, frame, value, .. } = self.heap[slot];
        if let Some(value) = value {
            return value;
        }
        let declaration = symbol.binding().parent();
        let value = match (declaration.kind(), symbol.import()) {
            (_, Some((specifier, name))) => self.import(specifier, name, declaration),
            (Kind::Function, _) => {
                let closure = self.allocate(Shape::Closure { env: frame, home: None }, declaration);
                self.heap[closure].foreign = self.heap[frame].foreign;
                self.heap[closure].guard = self.heap[frame].guard;
                closure.into()
            }
            (Kind::Type, _) if symbol.is(SymbolFlags::AMBIENT) => {
                self.global(symbol.name(), declaration)
            }
            _ => return Value::Undefined,
        };
        self.initialize(slot, value, Origin::Declared(frame));
        value
    }

    pub(super) fn initialize(&mut self, slot: SlotId, value: Value<'t>, origin: Origin) {
        let Slot { symbol, frame, .. } = self.heap[slot];
        let value = if self.guard > self.heap[frame].guard && self.is_var(symbol, origin, frame) {
            self.choice(self.guard.into(), value, Value::Undefined, symbol.binding())
        } else {
            value
        };
        (self.heap[slot].value, self.heap[slot].origin) = (Some(value), origin);
        if let Some(id) = value.object().filter(|_| !symbol.is(SymbolFlags::REASSIGNED)) {
            let object = &mut self.heap[id];
            if !matches!(object.shape, Shape::Import { .. } | Shape::Global(_)) {
                object.binding.get_or_insert(slot);
            }
        }
    }

    /// Only a `var` can be seen from where its declaration may not have run.
    fn is_var(&self, symbol: Symbol<'t>, origin: Origin, frame: Env) -> bool {
        let declaration = symbol.binding().declaration();
        matches!(origin, Origin::Declared(_))
            && declaration.parent().kind() == Kind::Declaration(crate::syntax::DeclarationKind::Var)
            && declaration.owner() == (self.heap[frame].scope, false)
    }

    /// `since` is the length that the effect log had before `value` was worked out.
    pub(super) fn assign_variable(
        &mut self,
        slot: SlotId,
        value: Value<'t>,
        since: usize,
        at: Node<'t>,
    ) {
        let old = self.slot_value(slot);
        let born = self.heap[self.heap[slot].frame].guard;
        self.heap[slot].value = Some(self.overwrite(born, old, value, at));
        self.heap[slot].assignments += 1;
        self.log(EffectKind::Assign { slot, value, since }, at);
    }
}

impl<'t> Index<SlotId> for Heap<'t> {
    type Output = Slot<'t>;

    fn index(&self, id: SlotId) -> &Slot<'t> {
        &self.slots[id.0 as usize]
    }
}

impl<'t> IndexMut<SlotId> for Heap<'t> {
    fn index_mut(&mut self, id: SlotId) -> &mut Slot<'t> {
        &mut self.slots[id.0 as usize]
    }
}

impl<'t> Index<Env> for Heap<'t> {
    type Output = Frame<'t>;

    fn index(&self, env: Env) -> &Frame<'t> {
        &self.frames[env.0 as usize]
    }
}

impl<'t> IndexMut<Env> for Heap<'t> {
    fn index_mut(&mut self, env: Env) -> &mut Frame<'t> {
        &mut self.frames[env.0 as usize]
    }
}
