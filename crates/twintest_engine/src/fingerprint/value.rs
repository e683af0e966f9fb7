//! Writes bindings and values as tokens.
//!
//! A declared binding is its declaration, and then whatever collection has made of its value.
//! A parameter or a loop variable is only its value.

use super::Fingerprints;
use super::graph::{Subject, Vertex};
use super::names::global_key;
use super::walk::Walk;
use super::writer::{Digest, Seen, Tag, Writer, key_of};
use crate::eval::{Env, Heap, ObjectId, Op, Origin, Shape, SlotId, Value};
use crate::key::Key;
use crate::syntax::{Flags, Kind, Node, PropertyKind, SymbolFlags};

/// Each name of a pattern is known by the whole of it. Past this many nodes, by its place.
const MAX_PATTERN: usize = 2_000;

impl<'t> Fingerprints<'_, 't> {
    pub(super) fn value_digest(&mut self, value: Value<'t>) -> Digest {
        let mut writer = Writer::default();
        match self.heap.get(value) {
            Some(object) => self.write_value(&mut writer, value, false, object.origin),
            None => (writer.shape, writer.literals) = primitive(value),
        }
        self.finish(&writer)
    }

    /// Writes a use of an outer binding.
    pub(super) fn write_slot(
        &mut self,
        out: &mut Writer<'t>,
        id: SlotId,
        typed: bool,
        at: Node<'t>,
    ) {
        let slot = &self.heap[id];
        if self.is_imported_module(slot.frame) {
            out.facts.seen |= Seen::WRITE;
            return out.tagged(
                Tag::Import,
                self.path_key(slot.symbol.binding()).then(slot.symbol.name()),
                at,
            );
        }
        // A parameter that keeps what it was given stands for that, unless it is the first name
        // of an object.
        let received = slot.value.filter(|_| {
            matches!(slot.origin, Origin::Received) && !slot.symbol.is(SymbolFlags::REASSIGNED)
        });
        match received.filter(|&value: &Value<'t>| {
            self.heap.get(value).is_none_or(|object| object.binding != Some(id))
        }) {
            Some(value) => self.write_value(out, value, typed, at),
            None => out.edge(Vertex { subject: Subject::Slot(id), typed }, at),
        }
    }

    /// The top-level bindings of an imported module are known by name, like its exports.
    pub(super) fn is_imported_module(&self, frame: Env) -> bool {
        self.heap[frame].foreign && self.heap[frame].parent.is_none()
    }

    pub(super) fn write_vertex(&mut self, out: &mut Writer<'t>, vertex: Vertex) {
        match vertex.subject {
            Subject::Slot(slot) => self.write_binding(out, slot, vertex.typed),
            Subject::Object(object) => self.write_object(out, object, vertex.typed),
        }
    }

    fn write_binding(&mut self, out: &mut Writer<'t>, id: SlotId, typed: bool) {
        let slot = &self.heap[id];
        let (symbol, binding) = (slot.symbol, slot.symbol.binding());
        if let Origin::Declared(env) = slot.origin {
            // A type that has no value is all types, and so is each further declaration of one.
            let declarations = symbol.mentions().filter(|it| it.kind() == Kind::Binding);
            for binding in
                declarations.take(if symbol.is(SymbolFlags::REDECLARED) { usize::MAX } else { 1 })
            {
                let declaration = binding.declaration();
                let is_declarator = declaration.kind() == Kind::Declarator;
                if is_declarator && declaration.first().descendants().len() > MAX_PATTERN {
                    out.facts.seen |= Seen::WRITE;
                    let place = self.path_key(binding).then(u64::from(binding.id().0));
                    out.tagged(Tag::Unique, place, binding);
                    continue;
                }
                if is_declarator {
                    out.token(key_of(declaration.parent().kind()), declaration.parent());
                }
                let mut walk = Walk::new(self, out, declaration, env, typed);
                walk.node(declaration);
                walk.local(symbol, binding);
            }
            let is_as_declared =
                |value| symbol.initializer().is_some_and(|it| self.is_as_written(value, it));
            if slot.assignments == 0 && slot.value.is_none_or(is_as_declared) {
                return;
            }
            (out.is_detail, out.is_aside) = (true, slot.assignments == 0);
        } else if let Some(call) = slot.value.and_then(|value| bare_call(self.heap, value)) {
            out.tagged(Tag::Unique, self.path_key(binding).then(u64::from(call.0)), binding);
        }
        match slot.value.unwrap_or_default() {
            Value::Object(object) if self.heap[object].binding == Some(id) => {
                self.write_object(out, object, typed)
            }
            value => self.write_value(out, value, typed, binding),
        }
    }

    /// Whether `node` says all that there is to say about the value that it made.
    fn is_as_written(&self, value: Value<'t>, node: Node<'t>) -> bool {
        let Some(object) = self.heap.get(value) else { return node.kind().is_literal() };
        object.origin == node
            && (node.is_callable() || node.is_literal_data())
            && self.is_unchanged(value)
    }

    fn is_unchanged(&self, value: Value<'t>) -> bool {
        value.object().is_none_or(|id| {
            let object = &self.heap[id];
            let mut inner = self.heap.held_by(id).filter(|_| !object.origin.is_callable());
            object.changes == 0 && object.lock == 0 && inner.all(|it| self.is_unchanged(it.into()))
        })
    }

    pub(super) fn write_value(
        &mut self,
        out: &mut Writer<'t>,
        value: Value<'t>,
        typed: bool,
        at: Node<'t>,
    ) {
        let Value::Object(id) = value else {
            let (shape, literal) = primitive(value);
            return out.literal(shape, literal, at);
        };
        let object = &self.heap[id];
        match (&object.shape, object.binding) {
            (Shape::Import { target, name, .. }, _) => {
                out.token(Tag::Import.key().then(target.key).then(*name), at)
            }
            (Shape::Global(name), _) => {
                out.token(global_key(name), at);
                if matches!(*name, "import.meta" | "__dirname" | "__filename") {
                    out.tagged(Tag::Location, self.path_key(object.origin), at);
                }
            }
            (_, Some(slot)) => self.write_slot(out, slot, typed, at),
            (_, None) => out.edge(Vertex { subject: Subject::Object(id), typed }, at),
        }
        // A function that is passed around takes its name along.
        if matches!(object.shape, Shape::Closure { .. } | Shape::Class { .. })
            && object
                .binding
                .is_some_and(|slot| matches!(self.heap[slot].origin, Origin::Declared(_)))
        {
            out.tagged(Tag::Name, object.origin.callable_name(), at);
        }
    }

    fn write_object(&mut self, out: &mut Writer<'t>, id: ObjectId, typed: bool) {
        let object = &self.heap[id];
        let at = object.origin;
        out.tagged(
            Tag::Value,
            key_of((std::mem::discriminant(&object.shape), object.is_iterator, object.lock)),
            at,
        );
        // Two imported functions that are written alike are two subjects, and so are two objects
        // that other code can tell apart.
        if object.foreign && !object.shape.is_symbolic() {
            out.tagged(Tag::Location, self.path_key(at).then(u64::from(at.id().0)), at);
        } else if object.is_aliased && object.is_data() {
            let declarator =
                at.ancestors().find(|it| it.kind() == Kind::Declarator).unwrap_or(at.tree.root());
            out.tagged(Tag::Unique, u64::from(at.id().0 - declarator.id().0), at);
        }
        match &object.shape {
            Shape::Record { class } => self.write_value(out, (*class).into(), typed, at),
            Shape::Regex(text) => out.literal(key_of(Kind::Regex), Key::of(text), at),
            Shape::Closure { env, .. } | Shape::Class { env, .. } | Shape::Code { env } => {
                if at.is_callable() {
                    let is_method = at.parent().kind() == Kind::Property(PropertyKind::Method);
                    out.tagged(
                        Tag::Name,
                        Key::of(at.callable_name()).then(u64::from(is_method)),
                        at,
                    );
                }
                Walk::new(self, out, at, *env, typed).node(at);
            }
            Shape::Native { key, .. } => out.token(*key, at),
            Shape::Term { op, version, moment, .. } => {
                out.token(key_of(op).then(u64::from(*version) << 32 | u64::from(*moment)), at);
                // Generic arguments are no part of a value, but they are of a test.
                let generics =
                    at.children_with_trivia().filter(|it| it.kind() == Kind::TypeArguments);
                generics.for_each(|it| out.tagged(Tag::Name, it.source(), it));
            }
            Shape::Unknown(_) => out.tagged(
                Tag::Unique,
                self.path_key(self.heap.entry_point.unwrap_or(at)).then(u64::from(id.0)),
                at,
            ),
            Shape::Accessor(_)
            | Shape::Array(_)
            | Shape::Set(_)
            | Shape::Map(_)
            | Shape::Import { .. }
            | Shape::Global(_) => {}
        }
        object.shape.contents().iter().for_each(|&part| self.write_value(out, part, typed, at));
        out.end(at);
        for (name, &value) in object.properties.iter() {
            out.tagged(Tag::Name, *name, at);
            self.write_value(out, value, typed, at);
        }
        out.end(at);
        let outer = (
            std::mem::replace(&mut out.is_detail, true),
            std::mem::replace(&mut out.is_aside, true),
        );
        object.history.iter().for_each(|&change| self.write_value(out, change, typed, at));
        (out.is_detail, out.is_aside) = outer;
    }
}

/// The shape and the value that a literal of this primitive has.
fn primitive(value: Value<'_>) -> (Key, Key) {
    let (kind, literal) = match value {
        Value::Undefined | Value::Object(_) => (Kind::Undefined, Key(0)),
        Value::Null => (Kind::Null, Key(0)),
        Value::Bool(value) => (Kind::Boolean, Key(value.into())),
        Value::Number(number) => {
            (Kind::Number, Key(if number.is_nan() { f64::NAN } else { number }.to_bits()))
        }
        Value::BigInt(digits) => (Kind::BigInt, Key::of(digits)),
        Value::String(text) => (Kind::String, Key::of(text)),
    };
    (key_of((kind, Flags::empty())), literal)
}

/// The call without arguments that a row or argument is or holds, if no declaration names it.
/// Each `nextId()` or `Math.random()` gives a value of its own.
pub(super) fn bare_call<'t>(heap: &Heap<'t>, row: Value<'t>) -> Option<ObjectId> {
    let is_unnamed = |id: ObjectId| {
        heap[id].binding.is_none_or(|slot| matches!(heap[slot].origin, Origin::Received))
    };
    heap.made_from(row)
        .find(|&id| matches!(heap.term(id.into()), Some((Op::Call, [_]))) && is_unnamed(id))
}
