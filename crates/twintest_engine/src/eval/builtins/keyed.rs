//! `Set` and `Map`.

use crate::eval::value::{Op, Shape, Value};
use crate::eval::{Call, Evaluator, Host};
use crate::syntax::Node;

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    pub(super) fn new_keyed(
        &mut self,
        is_map: bool,
        source: Value<'t>,
        at: Node<'t>,
    ) -> Option<Value<'t>> {
        let source = self.known(source);
        let entries: Vec<Vec<_>> = match source {
            Value::Undefined | Value::Null => Vec::new(),
            _ if self.heap.is_symbolic(source) => return None,
            _ if is_map => {
                self.pairs(source, at)?.into_iter().map(|(key, value)| vec![key, value]).collect()
            }
            _ => self.elements(source, at)?.into_iter().map(|key| vec![key]).collect(),
        };
        let mut contents = Vec::new();
        for entry in entries {
            let found = self.find_key(&contents, entry.len(), entry[0])?;
            insert(&mut contents, found, &entry);
        }
        Some(
            self.allocate(if is_map { Shape::Map(contents) } else { Shape::Set(contents) }, at)
                .into(),
        )
    }

    pub(super) fn pairs(
        &mut self,
        source: Value<'t>,
        at: Node<'t>,
    ) -> Option<Vec<(Value<'t>, Value<'t>)>> {
        let source = self.known(source);
        let entries = self.heap.settled(source).is_some().then(|| self.elements(source, at))??;
        let pair =
            |entry| self.certain_elements(entry).and_then(|it| Some((*it.first()?, *it.get(1)?)));
        entries.into_iter().map(pair).collect()
    }

    /// The index in `contents` of the entry with this key. The outer `None` is for not knowing.
    fn find_key(
        &mut self,
        contents: &[Value<'t>],
        width: usize,
        key: Value<'t>,
    ) -> Option<Option<usize>> {
        let key = self.known(key);
        if key.is_nan() || matches!(self.heap.term(key), Some((Op::Maybe, _))) {
            return None;
        }
        self.search(contents, |ev, other, index| {
            let other = ev.known(other);
            if index % width == 0 { ev.strictly_equal(other, key) } else { Some(false) }
        })
    }

    pub(super) fn call_keyed_method(
        &mut self,
        receiver: Value<'t>,
        name: &str,
        call: &Call<'t>,
    ) -> Option<Value<'t>> {
        let shape = &self.heap.settled(receiver)?.shape;
        self.fuel.afford(shape.contents().len() / 16)?;
        let (width, mut contents) =
            (if matches!(shape, Shape::Map(_)) { 2 } else { 1 }, shape.contents().to_vec());
        let entries = || contents.chunks(width).map(|entry| (entry[0], entry[width - 1]));
        let listed = match name {
            "keys" => entries().map(|(key, _)| key).collect(),
            "values" => entries().map(|(_, value)| value).collect(),
            "entries" => {
                entries().map(|(key, value)| self.array(vec![key, value], call.at)).collect()
            }
            "forEach" => {
                for (key, value) in entries() {
                    self.call(&Call::implicit(
                        call.argument(0),
                        [value, key, receiver].into(),
                        call.at,
                    ));
                }
                return Some(Value::Undefined);
            }
            _ => {
                let found = self.find_key(&contents, width, call.argument(0))?;
                let result = match (name, width) {
                    ("has", _) => return Some(Value::Bool(found.is_some())),
                    ("get", 2) => {
                        return Some(found.map_or(Value::Undefined, |index| contents[index + 1]));
                    }
                    ("add", 1) | ("set", 2) => {
                        insert(
                            &mut contents,
                            found,
                            &[call.argument(0), call.argument(1)][..width],
                        );
                        receiver
                    }
                    ("delete", _) => Value::Bool(
                        found.map(|index| contents.drain(index..index + width)).is_some(),
                    ),
                    _ => return None,
                };
                self.is_certain(receiver).then_some(())?;
                *self.contents_mut(receiver, call)? = contents;
                return Some(result);
            }
        };
        Some(self.array_or_iterator(listed, name, call))
    }
}

fn insert<'t>(contents: &mut Vec<Value<'t>>, found: Option<usize>, entry: &[Value<'t>]) {
    match found {
        Some(index) => contents[index..index + entry.len()].copy_from_slice(entry),
        None => contents.extend(entry),
    }
}
