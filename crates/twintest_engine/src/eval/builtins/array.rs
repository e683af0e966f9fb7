//! The methods of arrays.

use std::cmp::Ordering;

use super::position;
use crate::eval::value::{Op, Shape, Value};
use crate::eval::{Call, EffectKind, Evaluator, Host, fuel};

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    pub(super) fn call_array_method(
        &mut self,
        array: Value<'t>,
        name: &str,
        call: &Call<'t>,
    ) -> Option<Value<'t>> {
        match name {
            "forEach" | "map" | "flatMap" | "filter" => {
                let elements = self.elements(array, call.at)?;
                self.transform(name, array, elements, call.argument(0), call)
            }
            "concat" => {
                let mut elements = self.elements(array, call.at)?;
                for &argument in &call.arguments {
                    self.flatten_into(&mut elements, argument, call)?;
                }
                (elements.len() <= fuel::MAX_LENGTH).then(|| self.array(elements, call.at))
            }
            "push" => self.push(array, call),
            _ if super::is_mutator(name) => self.mutate_array(array, name, call),
            _ => {
                let elements = self.certain_elements(array)?;
                self.read_array(array, elements, name, call)
            }
        }
    }

    fn call_back(
        &mut self,
        callback: Value<'t>,
        arguments: &[Value<'t>],
        call: &Call<'t>,
    ) -> Value<'t> {
        let is_discarded = self.heap.method(call.callee).is_some_and(|(_, name)| name == "forEach");
        self.call(&Call { is_discarded, ..Call::implicit(callback, arguments.into(), call.at) })
    }

    /// The methods that keep going past a conditional element.
    pub(super) fn transform(
        &mut self,
        name: &str,
        array: Value<'t>,
        elements: Vec<Value<'t>>,
        callback: Value<'t>,
        call: &Call<'t>,
    ) -> Option<Value<'t>> {
        let (mut results, guard, at) = (Vec::new(), self.guard, call.at);
        let mut shifted = None;
        for (index, element) in elements.into_iter().enumerate() {
            let index = shifted
                .map_or(index.into(), |cause| self.term(Op::Tuple, [cause, index.into()], at));
            if matches!(self.heap.term(element), Some((Op::Maybe, _))) {
                shifted = Some(element);
            }
            self.with_element(element, at, &mut |ev, element| {
                let result = ev.call_back(callback, &[element, index, array], call);
                let mut added = Vec::new();
                match name {
                    "forEach" => {}
                    "map" => added.push(result),
                    "flatMap" => {
                        if ev.flatten_into(&mut added, result, call).is_none() {
                            added.push(ev.term(Op::Spread, [result], at));
                        }
                    }
                    _ => match ev.truth(result) {
                        Some(keeps) => added.extend(keeps.then_some(element)),
                        None => added.push(ev.maybe(result, element, at)),
                    },
                }
                let condition = ev.guard.filter(|_| ev.guard != guard);
                results.extend(
                    added
                        .into_iter()
                        .map(|it| condition.map_or(it, |guard| ev.maybe(guard.into(), it, at))),
                );
            });
        }
        Some(if name == "forEach" { Value::Undefined } else { self.list(results, at) })
    }

    /// Appends the elements of an array, or any other value itself.
    fn flatten_into(
        &mut self,
        elements: &mut Vec<Value<'t>>,
        value: Value<'t>,
        call: &Call<'t>,
    ) -> Option<()> {
        let forced = self.try_force(value);
        match self.heap.shape(forced) {
            Some(Shape::Array(_)) => elements.extend(self.elements(forced, call.at)?),
            Some(&Shape::Term { op: Op::Choice, operands, .. }) => {
                let is_array = |&it: &Value<'t>| self.heap.array(it).is_some();
                operands[1..].iter().all(is_array).then_some(())?;
                elements.extend(self.elements(forced, call.at)?);
            }
            Some(shape) if shape.is_symbolic() => return None,
            _ => elements.push(value),
        }
        Some(())
    }

    fn read_array(
        &mut self,
        array: Value<'t>,
        mut elements: Vec<Value<'t>>,
        name: &str,
        call: &Call<'t>,
    ) -> Option<Value<'t>> {
        let (first, length) = (self.known(call.argument(0)), elements.len());
        let result = match name {
            "join" => {
                let separator =
                    if first == Value::Undefined { "," } else { self.stringify(first)? };
                return self.join(array, separator).map(Value::String);
            }
            "toString" => return self.stringify(array).map(Value::String),
            "at" => {
                return Some(
                    super::index_at(first, length)?.map_or(Value::Undefined, |at| elements[at]),
                );
            }
            "includes" | "indexOf" if call.arguments.len() == 1 && !first.is_nan() => {
                let found = self.search(&elements, |ev, element, _| {
                    let element = ev.known(element);
                    ev.strictly_equal(element, first)
                })?;
                return Some(if name == "includes" {
                    Value::Bool(found.is_some())
                } else {
                    index_or_missing(found)
                });
            }
            "find" | "findIndex" | "some" | "every" => {
                let found = self.search(&elements, |ev, element, index| {
                    let result = ev.call_back(first, &[element, index.into(), array], call);
                    Some(ev.truth(result)? != (name == "every"))
                })?;
                return Some(match name {
                    "find" => found.map_or(Value::Undefined, |index| elements[index]),
                    "findIndex" => index_or_missing(found),
                    _ => Value::Bool(found.is_some() == (name == "some")),
                });
            }
            "reduce" => {
                let mut rest = elements.into_iter().enumerate();
                let initial = call.arguments.get(1).copied().or_else(|| Some(rest.next()?.1))?;
                return Some(rest.fold(initial, |sum, (index, it)| {
                    self.call_back(first, &[sum, it, index.into(), array], call)
                }));
            }
            "slice" => {
                let (start, end) = (
                    position(first, length, 0)?,
                    position(self.known(call.argument(1)), length, length)?,
                );
                elements[start..end.max(start)].to_vec()
            }
            "flat" => {
                let depth = if first == Value::Undefined { 1.0 } else { first.to_number()? };
                for _ in 0..depth as usize {
                    let nested = std::mem::take(&mut elements);
                    nested.iter().try_for_each(|&it| self.flatten_into(&mut elements, it, call))?;
                    self.fuel.afford(1 + elements.len() / 4)?;
                    if elements.iter().all(|&it| self.heap.is_array(it) == Some(false)) {
                        break;
                    }
                }
                elements
            }
            "toSorted" => self.sorted(elements, first, call)?,
            "toReversed" => {
                elements.reverse();
                elements
            }
            "keys" => (0..length).map(Value::from).collect(),
            "values" => elements,
            "entries" => elements
                .into_iter()
                .enumerate()
                .map(|(index, it)| self.array(vec![index.into(), it], call.at))
                .collect(),
            _ => return None,
        };
        Some(self.array_or_iterator(result, name, call))
    }

    /// An iterator is modeled as the array of all that it gives.
    pub(super) fn array_or_iterator(
        &mut self,
        elements: Vec<Value<'t>>,
        method: &str,
        call: &Call<'t>,
    ) -> Value<'t> {
        let array = self.array(elements, call.at);
        if let Value::Object(id) = array {
            self.heap[id].is_iterator = super::makes_iterator(method);
        }
        array
    }

    /// The index of the first element that `matches`. The outer `None` is for not knowing.
    pub(super) fn search(
        &mut self,
        elements: &[Value<'t>],
        mut matches: impl FnMut(&mut Self, Value<'t>, usize) -> Option<bool>,
    ) -> Option<Option<usize>> {
        self.fuel.afford(elements.len() / 4)?;
        for (index, &element) in elements.iter().enumerate() {
            if matches(self, element, index)? {
                return Some(Some(index));
            }
        }
        Some(None)
    }

    fn sorted(
        &mut self,
        elements: Vec<Value<'t>>,
        compare: Value<'t>,
        call: &Call<'t>,
    ) -> Option<Vec<Value<'t>>> {
        // By insertion, because `sort_by` may panic on a comparison that is not a total order.
        let mut sorted: Vec<Value<'t>> = Vec::new();
        for element in elements {
            let mut is_known =
                element != Value::Undefined && self.fuel.spend(sorted.len() / 64 + 1);
            let index = sorted.partition_point(|&earlier| {
                let order = self.order(earlier, element, compare, call);
                is_known &= order.is_some();
                order != Some(Ordering::Greater)
            });
            is_known.then(|| sorted.insert(index, element))?;
        }
        Some(sorted)
    }

    fn order(
        &mut self,
        a: Value<'t>,
        b: Value<'t>,
        compare: Value<'t>,
        call: &Call<'t>,
    ) -> Option<Ordering> {
        if compare == Value::Undefined {
            return Some(self.stringify(a)?.encode_utf16().cmp(self.stringify(b)?.encode_utf16()));
        }
        let result = self.call_back(compare, &[a, b], call);
        self.try_force(result).to_number()?.partial_cmp(&0.0)
    }

    /// Under an unknown branch, what is pushed is an element that the array may have.
    fn push(&mut self, array: Value<'t>, call: &Call<'t>) -> Option<Value<'t>> {
        let id = array.object().filter(|_| self.heap.array(array).is_some())?;
        let condition = self.guard.filter(|_| self.guard > self.heap[id].guard);
        for &element in &call.arguments {
            let element =
                condition.map_or(element, |guard| self.maybe(guard.into(), element, call.at));
            self.contents_mut(array, call)?.push(element);
        }
        Some(self.member(array, "length", call.at))
    }

    fn mutate_array(&mut self, array: Value<'t>, name: &str, call: &Call<'t>) -> Option<Value<'t>> {
        let mut elements = self.certain_elements(array).filter(|_| self.is_certain(array))?;
        let (first, length) = (call.argument(0), elements.len());
        let result = match name {
            "pop" => elements.pop().unwrap_or_default(),
            "shift" => elements.drain(..length.min(1)).next().unwrap_or_default(),
            "unshift" => {
                elements.splice(..0, call.arguments.iter().copied());
                elements.len().into()
            }
            "reverse" => {
                elements.reverse();
                array
            }
            "fill" if call.arguments.len() == 1 => {
                elements.fill(first);
                array
            }
            "sort" => {
                elements = self.sorted(elements, first, call)?;
                array
            }
            "splice" => {
                let start = position(first, length, 0)?;
                let count = call
                    .arguments
                    .get(1)
                    .map_or(Some(length), |it| Some(it.to_number()? as usize))?;
                let added = call.arguments.iter().skip(2).copied();
                let removed = elements
                    .splice(start..length.min(start.saturating_add(count)), added)
                    .collect();
                self.array(removed, call.at)
            }
            _ => return None,
        };
        *self.contents_mut(array, call)? = elements;
        Some(result)
    }

    /// Whether a change made now is made whenever the object exists.
    pub(super) fn is_certain(&self, object: Value<'t>) -> bool {
        self.heap.get(object).is_some_and(|it| self.guard <= it.guard)
    }

    /// The contents of a collection that `call` is about to change.
    pub(super) fn contents_mut(
        &mut self,
        collection: Value<'t>,
        call: &Call<'t>,
    ) -> Option<&mut Vec<Value<'t>>> {
        let id = collection.object()?;
        if self.heap[id].foreign && !self.mode.foreign {
            let term = self.term(
                Op::Call,
                [call.callee].into_iter().chain(call.arguments.iter().copied()),
                call.at,
            );
            self.log(EffectKind::Call { term, discarded: true }, call.at);
        }
        self.heap[id].changes += 1;
        match &mut self.heap[id].shape {
            Shape::Array(contents) | Shape::Set(contents) | Shape::Map(contents) => Some(contents),
            _ => None,
        }
    }

    pub(super) fn array_from(&mut self, call: &Call<'t>) -> Option<Value<'t>> {
        let source = self.try_force(call.argument(0));
        let elements = match self.heap.record(source) {
            Some(record) if record.properties.len() == 1 => {
                let length = *record.properties.get("length")?;
                vec![Value::Undefined; self.length_argument(length)?]
            }
            _ => self.elements(source, call.at)?,
        };
        match call.arguments.get(1) {
            Some(&callback) => self.transform("map", Value::Undefined, elements, callback, call),
            None => Some(self.array(elements, call.at)),
        }
    }
}

fn index_or_missing<'t>(index: Option<usize>) -> Value<'t> {
    index.map_or(Value::Number(-1.0), Value::from)
}
