//! The built-ins that tables, titles and configs are made with.
//!
//! Each answers `None` when its operands do not settle its result, and the call then stays a term.

mod array;
mod exotic;
mod json;
mod keyed;
pub(super) mod number;
mod regex;
mod string;

use oxc_ecmascript::ToInt32;

use super::value::{Op, Shape, Value, Values};
use super::{Call, EffectKind, Evaluator, Heap, Host, fuel};

/// Whether a global belongs to the language, or keeps as little state as if it did.
pub(crate) fn is_builtin(name: &str) -> bool {
    name.ends_with("Array")
        || name.ends_with("Error")
        || matches!(
            name,
            "AbortController"
                | "ArrayBuffer"
                | "BigInt"
                | "Boolean"
                | "Buffer"
                | "DataView"
                | "Date"
                | "Intl"
                | "JSON"
                | "Map"
                | "Math"
                | "Number"
                | "Object"
                | "Promise"
                | "Proxy"
                | "Reflect"
                | "RegExp"
                | "Set"
                | "String"
                | "Symbol"
                | "TextDecoder"
                | "TextEncoder"
                | "URL"
                | "URLSearchParams"
                | "WeakMap"
                | "WeakRef"
                | "WeakSet"
                | "console"
                | "decodeURI"
                | "decodeURIComponent"
                | "encodeURI"
                | "encodeURIComponent"
                | "isFinite"
                | "isNaN"
                | "parseFloat"
                | "parseInt"
                | "structuredClone"
        )
}

/// Whether a method of this name is known to change its receiver.
pub(crate) fn is_mutator(name: &str) -> bool {
    matches!(
        name,
        "push"
            | "pop"
            | "shift"
            | "unshift"
            | "splice"
            | "sort"
            | "reverse"
            | "fill"
            | "copyWithin"
            | "add"
            | "set"
            | "delete"
            | "clear"
    )
}

/// Whether a method of this name calls its callback with each element of its receiver.
pub(super) fn iterates(name: &str) -> bool {
    matches!(
        name,
        "forEach"
            | "map"
            | "flatMap"
            | "filter"
            | "find"
            | "findLast"
            | "findIndex"
            | "some"
            | "every"
            | "reduce"
    )
}

pub(crate) fn makes_iterator(name: &str) -> bool {
    matches!(name, "keys" | "values" | "entries" | "matchAll")
}

impl<'t> Heap<'t> {
    /// Whether `callee` is a function of the language, worked out or not.
    pub(crate) fn is_builtin_callee(&self, callee: Value<'t>) -> bool {
        let is_collection = |it| {
            matches!(
                self.shape(it),
                None | Some(Shape::Array(_) | Shape::Set(_) | Shape::Map(_) | Shape::Regex(_))
            )
        };
        self.method(callee).is_some_and(|(receiver, _)| is_collection(receiver))
            || self.global_name(self.access_root(callee)).is_some_and(is_builtin)
    }
}

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    pub(super) fn call_builtin(&mut self, call: &Call<'t>) -> Option<Value<'t>> {
        let is_gap = |&it: &Value<'t>| matches!(self.heap.term(it), Some((Op::Spread, _)));
        let exact = !self.mode.survey && !call.arguments.iter().any(is_gap);
        if let Some(name) = self.heap.global_name(call.callee) {
            if let ("require", Some(env)) = (name, call.env) {
                return Some(self.require(call.argument(0), call.at, env));
            }
            return self.call_global(name, call).filter(|_| exact);
        }
        if let Some((Op::Call, [bind, this, bound @ ..])) = self.heap.term(call.callee)
            && let Some((callee, "bind")) = self.heap.method(*bind)
            && (!self.heap.is_symbolic(callee)
                || self.heap.method(callee).is_some_and(|(_, name)| is_mutator(name)))
        {
            let arguments = bound.iter().chain(&call.arguments).copied().collect();
            return Some(self.call(&Call { callee, this: *this, arguments, ..call.clone() }));
        }
        let (receiver, name) = self.heap.method(call.callee)?;
        if let ("call" | "apply", Some((_, method))) = (name, self.heap.method(receiver))
            && is_mutator(method)
        {
            let borrowed = self.member(call.argument(0), method, call.at);
            return self.call_function_method(borrowed, name, call);
        }
        if let Some(global) = self.heap.global_name(receiver) {
            return self
                .call_on_first_argument(global, name, call)
                .or_else(|| exact.then(|| self.call_static(global, name, call))?);
        }
        // A loop needs its elements, so it opens what it loops over.
        let is_loop = iterates(name) && !call.argument(0).is_primitive();
        let receiver = match is_loop {
            true => self.force_loop(receiver, self.heap.function(call.argument(0))),
            false => self.known(receiver),
        };
        match (receiver, self.heap.shape(receiver)) {
            (_, Some(Shape::Closure { .. } | Shape::Native { .. })) => {
                self.call_function_method(receiver, name, call)
            }
            _ if !exact => {
                let elements = self.listed_objects(receiver).filter(|_| name == "forEach")?;
                self.transform(name, receiver, elements, call.argument(0), call)
            }
            (Value::String(text), _) => self.call_string_method(text, name, call),
            (Value::Object(_), Some(&Shape::Regex(regex))) if name == "test" => {
                self.test_regex(regex, call.argument(0))
            }
            (_, Some(Shape::Set(_) | Shape::Map(_))) => {
                self.call_keyed_method(receiver, name, call)
            }
            (_, Some(Shape::Array(_) | Shape::Term { op: Op::Choice, .. })) => {
                self.call_array_method(receiver, name, call)
            }
            _ if name == "toString" && call.arguments.is_empty() && !receiver.is_nullish() => {
                self.text_or_symbol(receiver)
            }
            (Value::Number(number), _) => {
                let argument = self.known(call.argument(0)).to_number()?;
                Some(self.string(&number::format(number, name, argument)?))
            }
            _ => None,
        }
    }

    fn call_function_method(
        &mut self,
        callee: Value<'t>,
        name: &str,
        call: &Call<'t>,
    ) -> Option<Value<'t>> {
        let arguments: Values<'t> = match name {
            "call" => call.arguments.iter().skip(1).copied().collect(),
            "apply" if call.argument(1).is_nullish() => Values::new(),
            "apply" => match self.certain_elements(call.argument(1)) {
                Some(elements) => elements.into(),
                None => [self.term(Op::Spread, [call.argument(1)], call.at)].into_iter().collect(),
            },
            "bind" => {
                return Some(self.term(
                    Op::Call,
                    [call.callee].into_iter().chain(call.arguments.iter().copied()),
                    call.at,
                ));
            }
            _ => return None,
        };
        Some(self.call(&Call { callee, this: call.argument(0), arguments, ..call.clone() }))
    }

    fn call_global(&mut self, name: &str, call: &Call<'t>) -> Option<Value<'t>> {
        if self.mode.survey || !is_builtin(name) {
            return None;
        }
        let first = self.known(call.argument(0));
        match (name, call.is_new, call.arguments.len()) {
            ("Set" | "Map", true, _) => self.new_keyed(name == "Map", first, call.at),
            ("Array", _, 1) => {
                let length = self.length_argument(first)?;
                let hole = self.code(call.at, call.env?);
                Some(self.array(vec![hole; length], call.at))
            }
            ("Array", ..) => Some(self.array(call.arguments.to_vec(), call.at)),
            ("String", false, 1) => self.text_or_symbol(first),
            ("Number", false, 1) => first.to_number().map(Value::Number),
            ("Boolean", false, _) => self.to_bool(first).map(Value::Bool),
            ("BigInt", false, 1) => match first {
                Value::Number(it) if number::is_safe_integer(it) => {
                    self.stringify(first).map(Value::BigInt)
                }
                _ => None,
            },
            ("parseInt", false, _) => {
                let radix = self.known(call.argument(1)).to_number()?.to_int_32();
                number::parse_int(self.short_text(first)?, radix).map(Value::Number)
            }
            ("parseFloat", false, _) => {
                Some(Value::Number(number::parse_float(self.short_text(first)?)))
            }
            ("encodeURIComponent", false, _) => {
                let text = self.short_text(first)?;
                Some(self.string(&string::encode_uri_component(text)))
            }
            _ => None,
        }
    }

    /// `String(value)`, paid for by its length.
    fn short_text(&mut self, value: Value<'t>) -> Option<&'t str> {
        self.stringify(value)
            .filter(|it| it.len() <= fuel::MAX_LENGTH && self.fuel.spend(it.len() / 16))
    }

    fn numbers(&mut self, call: &Call<'t>) -> Option<Vec<f64>> {
        call.arguments.iter().map(|&it| self.known(it).to_number()).collect()
    }

    fn length_argument(&mut self, length: Value<'t>) -> Option<usize> {
        let Value::Number(length) = self.known(length) else { return None };
        let is_valid = length.fract() == 0.0 && (0.0..=fuel::MAX_LENGTH as f64).contains(&length);
        (is_valid && self.fuel.spend(length as usize / 16)).then_some(length as usize)
    }

    /// The functions that change their first argument, and return it.
    fn call_on_first_argument(
        &mut self,
        global: &str,
        name: &str,
        call: &Call<'t>,
    ) -> Option<Value<'t>> {
        let (target, at, since) = (call.argument(0), call.at, self.effects.len());
        match (global, name) {
            ("Object", "freeze" | "seal" | "preventExtensions")
                if !self.heap.is_symbolic(target) =>
            {
                self.log(EffectKind::Store { object: target, key: target, value: None, since }, at);
                self.heap[target.object()?].lock = match name {
                    "freeze" => 3,
                    "seal" => 2,
                    _ => 1,
                };
            }
            ("Object", "assign") => {
                for &source in call.arguments.iter().skip(1) {
                    let source = self.try_force(source);
                    let entries = self.entries(source, at).map(|it| {
                        it.into_iter().map(|(key, value)| (Value::String(key), value)).collect()
                    });
                    for (key, value) in entries
                        .unwrap_or_else(|| vec![(self.term(Op::Spread, [source], at), source)])
                    {
                        self.store(target, key, Some(value), since, at);
                    }
                }
            }
            ("Reflect", "set") => {
                self.store(target, call.argument(1), Some(call.argument(2)), since, at)
            }
            ("Reflect", "deleteProperty") => self.store(target, call.argument(1), None, since, at),
            ("Object" | "Reflect", "defineProperty" | "defineProperties" | "setPrototypeOf") => {
                let definition = self.term(
                    Op::Call,
                    [call.callee].into_iter().chain(call.arguments.iter().skip(1).copied()),
                    at,
                );
                let key = if name == "defineProperty" { call.argument(1) } else { definition };
                self.store(target, key, Some(definition), since, at);
            }
            _ => return None,
        }
        Some(if global == "Reflect" { Value::Bool(true) } else { target })
    }

    fn call_static(&mut self, global: &str, name: &str, call: &Call<'t>) -> Option<Value<'t>> {
        let (first, at) = (call.argument(0), call.at);
        match (global, name) {
            ("Object", "keys" | "values" | "entries") => {
                let entries = self.entries(first, at).filter(|_| !first.is_nullish())?;
                let elements = entries.into_iter().map(|(key, value)| match name {
                    "keys" => Value::String(key),
                    "values" => value,
                    _ => self.array(vec![Value::String(key), value], at),
                });
                let elements = elements.collect();
                Some(self.array(elements, at))
            }
            ("Object", "fromEntries") => {
                let pairs = self.pairs(first, at)?;
                let entries =
                    pairs.into_iter().map(|(key, value)| Some((self.property_name(key)?, value)));
                let entries: Option<Vec<_>> = entries.collect();
                Some(self.record(entries?, at))
            }
            ("Object", "freeze") => Some(self.known(first)).filter(|&it| it != first),
            ("Object", "hasOwn") => {
                let (object, key) = (self.known(first), self.property_name(call.argument(1))?);
                Some(Value::Bool(self.heap.record(object)?.properties.contains_key(key)))
            }
            // A receiver matters only to a getter, which the host's values do not have.
            ("Reflect", "get")
                if call.arguments.len() == 2 || self.heap.native(first).is_some() =>
            {
                Some(self.get(first, call.argument(1), at))
            }
            ("Reflect", "apply") => {
                let arguments = call.arguments.get(1..)?.into();
                self.call_function_method(first, name, &Call { arguments, ..call.clone() })
            }
            ("Array", "isArray") => {
                let value = self.known(first);
                (!self.heap.is_symbolic(value))
                    .then(|| Value::Bool(matches!(self.heap.shape(value), Some(Shape::Array(_)))))
            }
            ("Array", "of") => Some(self.array(call.arguments.to_vec(), at)),
            ("Array", "from") => self.array_from(call),
            ("Promise", "resolve") => Some(self.term(Op::Promise, [first], at)),
            ("JSON", "stringify") if call.arguments.len() == 1 => {
                let json = self.plain_data(first, fuel::MAX_LENGTH / 10).to_json()?;
                Some(json.map_or(Value::Undefined, |json| self.string(&json)))
            }
            ("JSON", "parse") if call.arguments.len() == 1 => {
                let text = self.known(first).as_str()?;
                self.parse_json(text, at)
            }
            ("Math", _) => number::math(name, &self.numbers(call)?).map(Value::Number),
            ("Number", "parseInt" | "parseFloat") => self.call_global(name, call),
            ("Number", _) => {
                let value = Some(self.known(first)).filter(|&it| !self.heap.is_symbolic(it))?;
                number::classify(name, value).map(Value::Bool)
            }
            ("String", _) => self.call_string_function(name, call),
            _ => None,
        }
    }
}

/// The index that `at(argument)` reads in a sequence. The outer `None` is for not knowing.
fn index_at(argument: Value<'_>, length: usize) -> Option<Option<usize>> {
    let index = argument.to_number()?.trunc() as i64;
    let index = if index < 0 { index + length as i64 } else { index };
    Some(usize::try_from(index).ok().filter(|&index| index < length))
}

/// The index that a relative position such as `-1` stands for in a sequence.
fn position(argument: Value<'_>, length: usize, default: usize) -> Option<usize> {
    if argument == Value::Undefined {
        return Some(default);
    }
    let index = argument.to_number()?.trunc();
    Some((if index < 0.0 { index + length as f64 } else { index }).clamp(0.0, length as f64)
        as usize)
}
