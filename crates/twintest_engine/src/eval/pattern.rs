//! Takes values apart by patterns.

use oxc_syntax::operator::BinaryOperator;

use super::value::{Op, Value};
use super::{Env, Evaluator, Host, Origin};
use crate::syntax::{Kind, Node};

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    /// Declares the names in `pattern` with this origin, or assigns to them when there is none.
    pub(super) fn bind(
        &mut self,
        pattern: Node<'t>,
        value: Value<'t>,
        env: Env,
        origin: Option<Origin>,
    ) {
        let takes_apart = matches!(pattern.kind(), Kind::ObjectPattern | Kind::ArrayPattern);
        self.failed_patterns += u32::from(takes_apart && value.is_nullish());
        match pattern.kind() {
            Kind::Empty => {}
            Kind::Binding => {
                if let Some(slot) =
                    pattern.symbol().and_then(|symbol| self.heap.lookup(symbol, env))
                {
                    match self.heap[slot].value {
                        // A `var` whose declaration runs again.
                        Some(_) => self.assign_variable(slot, value, self.effects.len(), pattern),
                        None => self.initialize(slot, value, origin.unwrap_or(Origin::Received)),
                    }
                }
            }
            Kind::Default => {
                let [pattern, default] = pattern.parts();
                let is_missing =
                    self.binary(BinaryOperator::StrictEquality, value, Value::Undefined, default);
                let value = match is_missing {
                    Value::Bool(true) => self.eval(default, env),
                    Value::Bool(false) => value,
                    // Asking an import whether it is defined would open it for little.
                    _ => {
                        let default = self.eval(default, env);
                        self.choice(is_missing, default, value, pattern)
                    }
                };
                self.bind(pattern, value, env, origin);
            }
            Kind::ParameterProperty => self.bind(pattern.first(), value, env, origin),
            Kind::ObjectPattern => self.bind_properties(pattern, value, env, origin),
            Kind::ArrayPattern => {
                let elements = self.certain_elements(value).or_else(|| {
                    let elements =
                        self.heap.settled(value).is_some().then(|| self.elements(value, pattern));
                    elements.flatten().filter(|_| self.heap.array(value).is_none())
                });
                match elements {
                    Some(elements) => self.bind_list(pattern.children(), &elements, env, origin),
                    None => self.bind_unknown_list(pattern.children(), value, env, origin),
                }
            }
            _ => {
                let place = self.place(pattern, env);
                self.write_place(place, value, 0, env, pattern);
            }
        }
    }

    fn bind_properties(
        &mut self,
        pattern: Node<'t>,
        value: Value<'t>,
        env: Env,
        origin: Option<Origin>,
    ) {
        let mut taken = Vec::new();
        for entry in pattern.children() {
            if entry.kind() != Kind::Rest {
                let [key, target] = entry.parts();
                let key = self.eval(key, env);
                taken.push(key);
                let property = self.get(value, key, entry);
                self.bind(target, property, env, origin);
                continue;
            }
            let rest = self.without(value, &taken, entry);
            self.bind(entry.first(), rest, env, origin);
        }
    }

    /// A copy of `object` that lacks these keys.
    pub(super) fn without(
        &mut self,
        object: Value<'t>,
        keys: &[Value<'t>],
        at: Node<'t>,
    ) -> Value<'t> {
        let names: Option<Vec<_>> = keys.iter().map(|&key| self.property_name(key)).collect();
        match names.zip(self.entries(object, at)) {
            Some((names, entries)) => {
                self.record(entries.into_iter().filter(|(name, _)| !names.contains(name)), at)
            }
            None => self.term(Op::Without, std::iter::once(object).chain(keys.iter().copied()), at),
        }
    }

    /// Binds parameters or the elements of an array pattern.
    pub(super) fn bind_list(
        &mut self,
        patterns: impl Iterator<Item = Node<'t>>,
        values: &[Value<'t>],
        env: Env,
        origin: Option<Origin>,
    ) {
        let is_gap =
            |&it: &Value<'t>| matches!(self.heap.term(it), Some((Op::Spread | Op::Maybe, _)));
        let certain = values.iter().position(is_gap).unwrap_or(usize::MAX);
        let mut patterns = patterns.enumerate().peekable();
        while let Some((index, pattern)) = patterns.next_if(|(index, _)| *index < certain) {
            if pattern.kind() == Kind::Rest {
                let rest = self.list(values.get(index..).unwrap_or_default().to_vec(), pattern);
                self.bind(pattern.first(), rest, env, origin);
            } else {
                self.bind(pattern, values.get(index).copied().unwrap_or_default(), env, origin);
            }
        }
        if let Some(&(_, next)) = patterns.peek() {
            let rest = self.list(values[certain..].to_vec(), next);
            self.bind_unknown_list(patterns.map(|(_, pattern)| pattern), rest, env, origin);
        }
    }

    fn bind_unknown_list(
        &mut self,
        patterns: impl Iterator<Item = Node<'t>>,
        list: Value<'t>,
        env: Env,
        origin: Option<Origin>,
    ) {
        for (index, pattern) in patterns.enumerate() {
            let (pattern, value) = match pattern.kind() {
                Kind::Rest if index == 0 => (pattern.first(), list),
                Kind::Rest => {
                    (pattern.first(), self.term(Op::Spread, [list, index.into()], pattern))
                }
                _ => (pattern, self.get(list, index.into(), pattern)),
            };
            self.bind(pattern, value, env, origin);
        }
    }
}
