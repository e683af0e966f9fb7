//! Every object, variable and frame of one evaluation. Nothing is freed before the end.

use std::ops::{Index, IndexMut};

use super::scope::{Frame, Slot};
use super::value::{Guard, Guarded, Object, ObjectId, Op, Shape, Value};
use crate::syntax::Node;

#[derive(Default)]
pub(crate) struct Heap<'t> {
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

    /// The function of a closure.
    pub(crate) fn function(&self, value: Value<'t>) -> Option<Node<'t>> {
        self.get(value).filter(|it| matches!(it.shape, Shape::Closure { .. })).map(|it| it.origin)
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

    /// What a chain of accesses and calls starts from.
    pub(crate) fn chain_root(&self, mut value: Value<'t>) -> Value<'t> {
        loop {
            value = self.access_root(value);
            match self.term(value) {
                Some((Op::Call | Op::Await, [inner, ..])) => value = *inner,
                _ => return value,
            }
        }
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
