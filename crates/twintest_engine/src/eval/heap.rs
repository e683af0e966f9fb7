//! Every object, variable and frame of one evaluation. Nothing is freed before the end.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use super::scope::{Frame, Slot};
use super::value::{Guard, Guarded, Object, ObjectId, Op, Shape, Value};
use crate::syntax::Node;

#[derive(Default)]
pub(crate) struct Heap<'t> {
    /// The program that the evaluation is about.
    pub(crate) entry_point: Option<Node<'t>>,
    pub(super) globals: FxHashMap<&'t str, ObjectId>,
    pub(super) objects: Vec<Object<'t>>,
    pub(super) slots: Vec<Slot<'t>>,
    pub(super) frames: Vec<Frame<'t>>,
}

impl<'t> Heap<'t> {
    /// The id that the next object will get.
    pub(crate) fn next_object(&self) -> ObjectId {
        ObjectId(self.objects.len() as u32)
    }

    pub(crate) fn get(&self, value: Value<'t>) -> Option<&Object<'t>> {
        Some(&self[value.object()?])
    }

    pub(crate) fn shape(&self, value: Value<'t>) -> Option<&Shape<'t>> {
        Some(&self.get(value)?.shape)
    }

    pub(crate) fn is_symbolic(&self, value: Value<'t>) -> bool {
        self.shape(value).is_some_and(Shape::is_symbolic)
    }

    /// The object, if nothing unknown has been done to it.
    pub(crate) fn settled(&self, value: Value<'t>) -> Option<&Object<'t>> {
        self.get(value).filter(|object| object.history.is_empty() && !object.shape.is_symbolic())
    }

    /// The object, if it is a plain one whose properties are all known.
    pub(crate) fn record(&self, value: Value<'t>) -> Option<&Object<'t>> {
        self.settled(value).filter(|object| matches!(object.shape, Shape::Record { class: None }))
    }

    /// The elements of an array that is known for certain.
    pub(crate) fn array(&self, value: Value<'t>) -> Option<&[Value<'t>]> {
        match &self.settled(value)?.shape {
            Shape::Array(elements) => Some(elements),
            _ => None,
        }
    }

    /// Whether it is an array, if that is known.
    pub(crate) fn is_array(&self, value: Value<'t>) -> Option<bool> {
        match self.shape(value) {
            Some(Shape::Term {
                op: Op::Concat | Op::Unary(_) | Op::Binary(_) | Op::Promise | Op::Tuple,
                ..
            }) => Some(false),
            Some(Shape::Term { op: Op::New, operands, .. }) => {
                (self.global_name(operands[0]) != Some("Array")).then_some(false)
            }
            Some(shape) if shape.is_symbolic() => None,
            shape => Some(matches!(shape, Some(Shape::Array(_)))),
        }
    }

    /// An element without the conditions under which its array has it.
    pub(crate) fn unconditional(&self, mut element: Value<'t>) -> Value<'t> {
        while let Some((Op::Maybe, &[_, inner])) = self.term(element) {
            element = inner;
        }
        element
    }

    /// The objects that one holds, or was made from. A condition is not held by what it chooses.
    pub(crate) fn held_by(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> {
        let object = &self[id];
        let conditions = match object.shape {
            Shape::Term { op: Op::Choice | Op::Maybe, .. } => 1,
            Shape::Term { op: Op::Guard(_), .. } => 2,
            _ => 0,
        };
        let values = object.shape.contents()[conditions..]
            .iter()
            .chain(object.properties.values())
            .chain(&object.history);
        values.filter_map(|value| value.object())
    }

    /// `value`, and the nearest few of the objects that it was made from.
    pub(crate) fn made_from(&self, value: Value<'t>) -> impl Iterator<Item = ObjectId> {
        const NEAREST: usize = 64;
        let mut pending: VecDeque<_> = value.object().into_iter().collect();
        let next = move || {
            pending.pop_front().inspect(|&id| pending.extend(self.held_by(id).take(NEAREST)))
        };
        std::iter::from_fn(next).take(NEAREST)
    }

    /// The function of a closure.
    pub(crate) fn function(&self, value: Value<'t>) -> Option<Node<'t>> {
        self.get(value).filter(|it| matches!(it.shape, Shape::Closure { .. })).map(|it| it.origin)
    }

    /// Whether `value` is an instance whose class declares this method.
    pub(crate) fn has_method(&self, value: Value<'t>, name: &str) -> bool {
        let Some(&Shape::Record { class: Some(class) }) = self.shape(value) else { return false };
        matches!(&self[class].shape, Shape::Class { methods, .. } if methods.contains_key(name))
    }

    pub(crate) fn term(&self, value: Value<'t>) -> Option<(Op<'t>, &[Value<'t>])> {
        match self.shape(value)? {
            Shape::Term { op, operands, .. } => Some((*op, operands)),
            _ => None,
        }
    }

    pub(crate) fn native(&self, value: Value<'t>) -> Option<u32> {
        if let Shape::Native { id, .. } = self.shape(value)? { Some(*id) } else { None }
    }

    pub(crate) fn global_name(&self, value: Value<'t>) -> Option<&'t str> {
        if let Shape::Global(name) = self.shape(value)? { Some(name) } else { None }
    }

    /// The global of this name, if any code has named it.
    pub(crate) fn global(&self, name: &str) -> Option<ObjectId> {
        self.globals.get(name).copied()
    }

    /// Whether the properties of `value` are the globals.
    pub(crate) fn is_global_object(&self, value: Value<'t>) -> bool {
        matches!(self.global_name(value), Some("globalThis" | "window" | "global" | "self"))
    }

    /// The receiver and the name in a callee of the form `receiver.name`.
    pub(crate) fn method(&self, callee: Value<'t>) -> Option<(Value<'t>, &'t str)> {
        match self.term(callee)? {
            (Op::Member(name), [receiver]) => Some((*receiver, name)),
            _ => None,
        }
    }

    /// What a chain of accesses starts from.
    pub(crate) fn access_root(&self, mut value: Value<'t>) -> Value<'t> {
        while let Some((Op::Member(_) | Op::Index | Op::Element, [object, ..])) = self.term(value) {
            value = *object;
        }
        value
    }

    /// What a chain of accesses and calls starts from. One that is built up by many statements is
    /// followed only so far, since it is asked about at each of them.
    pub(crate) fn chain_root(&self, mut value: Value<'t>) -> Value<'t> {
        const MAX_LINKS: usize = 200;
        for _ in 0..MAX_LINKS {
            value = self.access_root(value);
            let Some((Op::Call | Op::Await, [inner, ..])) = self.term(value) else { break };
            value = *inner;
        }
        value
    }

    /// The guards from `guard` outwards, each with its kind and what it depends on.
    pub(crate) fn guards(
        &self,
        guard: Guard,
    ) -> impl Iterator<Item = (ObjectId, Guarded, Value<'t>)> {
        let read = |guard: Guard| match self.term(guard?.into())? {
            (Op::Guard(kind), [outer, subject]) => Some((outer.object(), (guard?, kind, *subject))),
            _ => None,
        };
        std::iter::successors(read(guard), move |(outer, _)| read(*outer)).map(|(_, guard)| guard)
    }
}

impl<'t> Index<ObjectId> for Heap<'t> {
    type Output = Object<'t>;

    fn index(&self, id: ObjectId) -> &Object<'t> {
        &self.objects[id.0 as usize]
    }
}

impl<'t> IndexMut<ObjectId> for Heap<'t> {
    fn index_mut(&mut self, id: ObjectId) -> &mut Object<'t> {
        &mut self.objects[id.0 as usize]
    }
}
