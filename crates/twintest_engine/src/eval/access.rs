//! Reads and writes properties, and lists what an object holds.

use super::value::{Guarded, ObjectId, Op, Shape, Value, Values};
use super::{EffectKind, Evaluator, Host};
use crate::syntax::Node;

/// Whether every plain object has this property.
pub(super) fn is_inherited(name: &str) -> bool {
    matches!(
        name,
        "constructor"
            | "hasOwnProperty"
            | "isPrototypeOf"
            | "propertyIsEnumerable"
            | "toLocaleString"
            | "toString"
            | "valueOf"
            | "__proto__"
    )
}

fn array_index(name: &str) -> Option<usize> {
    let is_canonical = name == "0" || name.starts_with(|first| matches!(first, '1'..='9'));
    name.parse::<u32>().ok().filter(|_| is_canonical).map(|index| index as usize)
}

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    pub(super) fn property_name(&mut self, key: Value<'t>) -> Option<&'t str> {
        let key = self.try_force(key);
        if key.is_primitive() { self.stringify(key) } else { None }
    }

    pub(crate) fn member(&mut self, object: Value<'t>, name: &'t str, at: Node<'t>) -> Value<'t> {
        self.get(object, Value::String(name), at)
    }

    pub(super) fn get(&mut self, object: Value<'t>, key: Value<'t>, at: Node<'t>) -> Value<'t> {
        let known_key = self.known(key);
        let Some(name) = known_key.is_primitive().then(|| self.stringify(known_key)).flatten()
        else {
            return self.term(Op::Index, [object, key], at);
        };
        if let Some(value) = self.known_member(object, name, at) {
            return match self.heap.shape(value) {
                Some(&Shape::Accessor([get, _])) => {
                    self.invoke_method(get, object, Values::new(), at)
                }
                _ => value,
            };
        }
        if self.mode.observe && self.heap.is_global_object(object) {
            let global = self.global(name, at);
            self.observe(None, global, at);
            return global;
        }
        let member = self.term(Op::Member(name), [object], at);
        if !self.outside_writes.is_empty() && at.as_object().is_none() && at.as_callee().is_none() {
            self.date(member, object, 0);
        }
        self.observe(None, member, at);
        member
    }

    fn known_member(&mut self, value: Value<'t>, name: &'t str, at: Node<'t>) -> Option<Value<'t>> {
        let id = match value {
            Value::Object(id) => id,
            Value::String(text) if !self.fuel.spend(text.len() / 256) => return None,
            Value::String(text) if name == "length" => {
                return Some(text.encode_utf16().count().into());
            }
            Value::String(text) if text.is_ascii() => {
                let index = array_index(name)?;
                return Some(text.get(index..=index).map_or(Value::Undefined, Value::String));
            }
            _ => return None,
        };
        let object = &self.heap[id];
        // Gaps that an object was made with do not touch the properties that it lists.
        let trusted = self.mode.survey || object.history.is_empty() || object.changes == 0;
        if let Some(&own) = object.properties.get(name).filter(|_| trusted) {
            return Some(own);
        }
        let settled = object.history.is_empty();
        match object.shape {
            Shape::Record { class: Some(class) } if trusted => self.inherited(class, name, settled),
            Shape::Record { class: None } if settled && !self.mode.survey => {
                (!is_inherited(name)).then_some(Value::Undefined)
            }
            Shape::Class { parent, .. }
                if name != "name" && self.heap.settled(parent).is_some() =>
            {
                self.known_member(parent, name, at)
            }
            Shape::Closure { .. } | Shape::Class { .. } if name == "name" && settled => {
                Some(Value::String(object.origin.callable_name()))
            }
            Shape::Array(_) | Shape::Set(_) | Shape::Map(_) => self.collection_member(id, name),
            Shape::Regex(text) => {
                let (source, flags) = text[1..].rsplit_once('/')?;
                [("source", source), ("flags", flags)]
                    .iter()
                    .find(|it| it.0 == name)
                    .map(|it| Value::String(it.1))
            }
            Shape::Import { name: "*", specifier, .. } => {
                let importer = object.origin;
                Some(self.import(specifier, name, importer))
            }
            Shape::Term { op: Op::Choice, operands, .. } => {
                let [condition, then, otherwise] = operands[..] else { return None };
                let [then, otherwise] =
                    [then, otherwise].map(|it| self.step(|ev| ev.member(it, name, at)));
                Some(self.choice(condition, then, otherwise, at))
            }
            Shape::Global("globalThis") if super::is_builtin(name) => {
                Some(self.plain_global(name, at))
            }
            Shape::Global(global) if name == "name" && super::is_builtin(global) => {
                Some(Value::String(global))
            }
            Shape::Global(global @ ("Number" | "Math")) => {
                super::builtins::number::constant(global, name).map(Value::Number)
            }
            Shape::Term { op: Op::Call | Op::New, .. } => {
                self.exotic_member(value, name).or_else(|| H::member(self, value, name, at))
            }
            _ => H::member(self, value, name, at),
        }
    }

    fn collection_member(&mut self, id: ObjectId, name: &str) -> Option<Value<'t>> {
        let index = array_index(name);
        if index.is_none() && !matches!(name, "length" | "size") {
            return None;
        }
        let object = &self.heap[id];
        let contents = object.shape.contents();
        // A conditional element moves those after it.
        let is_maybe = |&it: &Value<'t>| matches!(self.heap.term(it), Some((Op::Maybe, _)));
        if !object.history.is_empty() || self.has_maybes && contents.iter().any(is_maybe) {
            return None;
        }
        match (&object.shape, name) {
            (Shape::Array(_), "length") | (Shape::Set(_), "size") => Some(contents.len().into()),
            (Shape::Map(_), "size") => Some((contents.len() / 2).into()),
            (Shape::Array(_), _) => Some(contents.get(index?).copied().unwrap_or_default()),
            _ => None,
        }
    }

    /// Sets a property, or deletes it when `value` is `None`.
    pub(crate) fn store(
        &mut self,
        object: Value<'t>,
        key: Value<'t>,
        value: Option<Value<'t>>,
        since: usize,
        at: Node<'t>,
    ) {
        if let Some((Op::Choice, &[condition, then, otherwise])) = self.heap.term(object) {
            for (side, object) in [(true, then), (false, otherwise)] {
                self.guarded(Guarded::Branch(side), condition, at, |ev| {
                    ev.step(|ev| ev.store(object, key, value, since, at));
                });
            }
            return;
        }
        let Value::Object(id) = object else { return };
        let name = self.property_name(key);
        if let Some(name) = name.filter(|_| self.heap.is_global_object(object)) {
            self.plain_global(name, at);
        }
        self.note_outside_write(object);
        self.log(EffectKind::Store { object, key, value, since }, at);
        if name.is_none_or(|name| !self.apply_store(id, name, value, at)) {
            let change = self.term(Op::Store, [object, key].into_iter().chain(value), at);
            self.record_change(object, change, at);
        }
    }

    /// Whether the result is known.
    fn apply_store(
        &mut self,
        id: ObjectId,
        name: &'t str,
        value: Option<Value<'t>>,
        at: Node<'t>,
    ) -> bool {
        let old = match self.heap[id].shape {
            Shape::Record { .. } | Shape::Class { .. } => self.known_member(id.into(), name, at),
            _ => self.heap[id].properties.get(name).copied(),
        };
        if let Some(&Shape::Accessor([_, set])) = old.and_then(|old| self.heap.shape(old)) {
            self.invoke_method(set, id.into(), value.into_iter().collect(), at);
            return true;
        }
        let (born, certain) = (self.heap[id].guard, self.guard <= self.heap[id].guard);
        let is_new = !self.heap[id].properties.contains_key(name);
        match (&mut self.heap[id].shape, value) {
            (Shape::Array(elements), Some(value)) if certain && !self.mode.survey => {
                match (array_index(name), value) {
                    (Some(index), _) if index < elements.len() => elements[index] = value,
                    (Some(index), _) if index == elements.len() => elements.push(value),
                    (None, Value::Number(0.0)) if name == "length" => elements.clear(),
                    _ => return false,
                }
            }
            (Shape::Array(_) | Shape::Import { .. } | Shape::Global(_), _) => return false,
            (Shape::Term { .. }, _) if !self.mode.observe => return false,
            // Whether the object has the key at all would be in doubt.
            _ if !certain && (is_new || value.is_none()) && !self.mode.observe => return false,
            (_, Some(value)) => {
                let value = self.overwrite(born, old.unwrap_or_default(), value, at);
                self.heap[id].properties.insert(name, value);
            }
            (_, None) if certain => _ = self.heap[id].properties.shift_remove(name),
            (_, None) => {}
        }
        self.heap[id].changes += 1;
        true
    }

    /// Notes on the object at the root of `target` that `change` was done to it.
    pub(crate) fn record_change(&mut self, target: Value<'t>, change: Value<'t>, at: Node<'t>) {
        let Value::Object(root) = self.heap.access_root(target) else { return };
        if let Some((Op::Choice, &[_, then, otherwise])) = self.heap.term(root.into()) {
            return [then, otherwise]
                .into_iter()
                .for_each(|it| self.step(|ev| ev.record_change(it, change, at)));
        }
        // An observer learns of changes from the log, and needs only what the object came to hold.
        let holds_nothing = || {
            self.heap
                .shape(change)
                .is_some_and(|it| it.contents().iter().skip(1).all(|it| it.is_primitive()))
        };
        if matches!(self.heap[root].shape, Shape::Global(_)) || self.mode.observe && holds_nothing()
        {
            return;
        }
        let change = match self.guard {
            Some(guard) => self.term(Op::Tuple, [change, guard.into()], at),
            None => change,
        };
        self.heap[root].history.push(change);
        self.heap[root].changes += 1;
    }

    /// What iterating over `value` gives. An element may be an `Op::Maybe`.
    pub(crate) fn elements(&mut self, value: Value<'t>, at: Node<'t>) -> Option<Vec<Value<'t>>> {
        let value = self.try_force(value);
        if let Some((Op::Choice, &[condition, then, otherwise])) = self.heap.term(value) {
            let mut elements = Vec::new();
            let negated =
                self.unary(oxc_syntax::operator::UnaryOperator::LogicalNot, condition, at);
            for (condition, side) in [(condition, then), (negated, otherwise)] {
                for element in self.step(|ev| ev.elements(side, at))? {
                    elements.push(self.maybe(condition, element, at));
                }
            }
            return Some(elements);
        }
        let settled = self.heap.settled(value);
        let length = settled.map(|it| it.shape.contents().len()).or(value.as_str().map(str::len));
        self.fuel.afford(length? / 4)?;
        Some(match (value, settled.map(|it| &it.shape)) {
            (Value::String(text), _) => text.split_inclusive(|_| true).map(Value::String).collect(),
            (_, Some(Shape::Array(elements) | Shape::Set(elements))) => elements.clone(),
            (_, Some(Shape::Map(pairs))) => {
                pairs.clone().chunks(2).map(|pair| self.array(pair.to_vec(), at)).collect()
            }
            _ => return None,
        })
    }

    /// The few results of calls in a list that nothing has changed, such as mocks that a hook clears in turn.
    /// An observer may go through these one by one.
    pub(super) fn listed_objects(&self, list: Value<'t>) -> Option<Vec<Value<'t>>> {
        const MOST: usize = 32;
        let heap = &self.heap;
        let is_values = |callee| {
            heap.method(callee).is_some_and(|(it, name)| {
                (heap.global_name(it), name) == (Some("Object"), "values")
            })
        };
        let (holder, values) = match heap.term(list) {
            Some((Op::Call, &[callee, record])) if is_values(callee) => {
                let record = heap.record(record).filter(|it| it.size() <= MOST)?;
                (record, record.properties.values().copied().collect())
            }
            _ => (heap.get(list)?, heap.array(list).filter(|it| it.len() <= MOST)?.to_vec()),
        };
        let is_plain = |&it: &Value<'t>| matches!(heap.term(it), Some((Op::Call, _)));
        (self.mode.observe
            && holder.changes == 0
            && !values.is_empty()
            && values.iter().all(is_plain))
        .then_some(values)
    }

    /// The elements of an array that has all of them for certain.
    pub(crate) fn certain_elements(&mut self, array: Value<'t>) -> Option<Vec<Value<'t>>> {
        let array = self.known(array);
        let elements = self.heap.array(array)?;
        self.fuel.afford(elements.len() / 4)?;
        let is_certain = |&it: &Value<'t>| !matches!(self.heap.term(it), Some((Op::Maybe, _)));
        elements.iter().all(is_certain).then(|| elements.to_vec())
    }

    pub(super) fn maybe(
        &mut self,
        condition: Value<'t>,
        element: Value<'t>,
        at: Node<'t>,
    ) -> Value<'t> {
        self.has_maybes = true;
        self.term(Op::Maybe, [condition, element], at)
    }

    /// Runs `run` on one of `elements`, under its condition if it has one.
    pub(crate) fn with_element<T>(
        &mut self,
        element: Value<'t>,
        at: Node<'t>,
        run: &mut dyn FnMut(&mut Self, Value<'t>) -> T,
    ) -> T {
        match self.heap.term(element) {
            Some((Op::Maybe, &[condition, element])) => {
                self.guarded(Guarded::Branch(true), condition, at, |ev| {
                    ev.with_element(element, at, run)
                })
            }
            _ => run(self, element),
        }
    }

    /// The enumerable properties in JavaScript's order, which has integer keys first.
    pub(crate) fn entries(
        &mut self,
        value: Value<'t>,
        at: Node<'t>,
    ) -> Option<Vec<(&'t str, Value<'t>)>> {
        let value = self.known(value);
        self.fuel.afford(self.heap.settled(value).map_or(0, |it| it.size()))?;
        let mut names: Vec<&'t str> = match (value, self.heap.settled(value)) {
            (Value::String(_), _) => return None,
            (Value::Object(_), object) => match (&object?.shape, &object?.properties) {
                (Shape::Array(elements), _) => {
                    let indices = 0..elements.len();
                    self.certain_elements(value)?;
                    indices.filter_map(|index| self.stringify(index.into())).collect()
                }
                (Shape::Native { .. }, _) => return None,
                (_, properties) => properties
                    .keys()
                    .copied()
                    .filter(|it| {
                        !it.starts_with('#')
                            || !matches!(
                                self.heap.shape(value),
                                Some(Shape::Record { class: Some(_) })
                            )
                    })
                    .collect(),
            },
            _ => Vec::new(),
        };
        names.sort_by_key(|name| array_index(name).unwrap_or(usize::MAX));
        Some(names.into_iter().map(|name| (name, self.member(value, name, at))).collect())
    }
}
