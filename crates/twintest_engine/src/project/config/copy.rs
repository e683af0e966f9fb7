//! Copies a config out of the evaluator, and back in.
//!
//! Unlike a table, a config is still of use when it has gaps: an object or a list keeps what is
//! known of it, and an unknown entry marks the rest.

use super::host::{ConfigEvaluator, Native, unwrap, wrap};
use super::{UNKNOWN_REST, get, merge};
use crate::eval::{Call, Data, Op, Shape, Value};
use crate::reason::Reason;
use crate::syntax::Node;

/// Past these, a config is unknown. They also end a cycle.
const MAX_VALUES: usize = 50_000;
const MAX_DEPTH: usize = 24;

/// A config or a list of them, each of which may be a function or a promise.
pub(super) fn config<'t>(ev: &mut ConfigEvaluator<'t>, value: Value<'t>, at: Node<'t>) -> Data {
    Copier { ev, at, left: MAX_VALUES }.copy(value, Place::Config, MAX_DEPTH)
}

pub(super) fn value<'t>(ev: &mut ConfigEvaluator<'t>, data: Data, at: Node<'t>) -> Value<'t> {
    match data {
        Data::Undefined => Value::Undefined,
        Data::Null => Value::Null,
        Data::Bool(flag) => Value::Bool(flag),
        Data::Number(number) => Value::Number(number),
        Data::String(text) => ev.string(&text),
        Data::Array(items) => {
            let items = items.into_iter().map(|item| value(ev, item, at)).collect();
            ev.array(items, at)
        }
        Data::Object(entries) => {
            let entry = |(key, data): (std::sync::Arc<str>, Data)| {
                Some((ev.string(&key).as_str()?, value(ev, data, at)))
            };
            let entries: Vec<_> = entries.into_iter().filter_map(entry).collect();
            ev.record(entries, at)
        }
        Data::Unknown => ev.unknown(Reason::UnreadableConfig, at),
        other => wrap(ev, Native::Opaque(other), at),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Config,
    Setting,
    /// Opening the source of a plugin would cost much and tell nothing.
    Plugin,
}

struct Copier<'a, 't> {
    ev: &'a mut ConfigEvaluator<'t>,
    at: Node<'t>,
    left: usize,
}

impl<'t> Copier<'_, 't> {
    fn copy(&mut self, value: Value<'t>, place: Place, depth: usize) -> Data {
        let (Some(left), Some(depth)) = (self.left.checked_sub(1), depth.checked_sub(1)) else {
            return Data::Unknown;
        };
        self.left = left;
        let value = if place == Place::Plugin { value } else { self.ev.force(value) };
        let Some(object) = self.ev.heap.get(value) else { return self.ev.data(value, 1) };
        let (has_gaps, contents) = (!object.history.is_empty(), object.shape.contents().to_vec());
        match (&object.shape, &contents[..]) {
            (Shape::Array(_), _) => {
                let mut items: Vec<_> =
                    contents.iter().map(|&item| self.copy(item, place, depth)).collect();
                items.extend(has_gaps.then_some(Data::Unknown));
                Data::Array(items)
            }
            (Shape::Record { class: None }, _) => {
                let properties = object.properties.to_vec().into_iter();
                let entry = |(key, value): (&str, _)| {
                    (key.into(), self.copy(value, place.inside(key), depth))
                };
                let mut entries: Vec<_> = properties.map(entry).collect();
                entries.extend(has_gaps.then(|| (UNKNOWN_REST.into(), Data::Unknown)));
                Data::Object(entries)
            }
            (Shape::Term { op: Op::Promise, .. }, &[inner]) => self.copy(inner, place, depth),
            // What a later, unknown spread may overwrite. The gap itself is marked on the object.
            (Shape::Term { op: Op::Choice, .. }, &[gap, same, written])
                if gap == same && matches!(self.ev.heap.term(gap), Some((Op::Spread, _))) =>
            {
                self.copy(written, place, depth)
            }
            (Shape::Closure { .. }, _) if place == Place::Config => match self.call(value) {
                Some(result) => self.copy(result, place, depth),
                None => Data::Unknown,
            },
            // A framework's wrapper adds to the config that it is given.
            (Shape::Term { op: Op::Call, .. }, &[_, given, ..]) if place == Place::Config => {
                match self.copy(given, place, depth) {
                    given if is_config(&given) => merge(Data::Unknown, given),
                    _ => Data::Unknown,
                }
            }
            (Shape::Regex(literal), _) => Data::Regex((*literal).into()),
            _ => match unwrap(self.ev, value) {
                Some(Native::Opaque(data)) => data,
                _ => Data::Unknown,
            },
        }
    }

    /// Calls a config function as Vitest does.
    fn call(&mut self, function: Value<'t>) -> Option<Value<'t>> {
        let environment = [
            ("command", Value::String("serve")),
            ("mode", Value::String("test")),
            ("isPreview", Value::Bool(false)),
            ("isSsrBuild", Value::Bool(false)),
        ];
        let environment = self.ev.record(environment, self.at);
        let call = Call::implicit(function, [environment].into_iter().collect(), self.at);
        self.ev.metered(self.at, |ev| ev.call(&call))
    }
}

fn is_config(data: &Data) -> bool {
    let telltales =
        ["testEnvironment", "testMatch", "testDir", "setupFilesAfterEnv", "moduleNameMapper"];
    matches!(get(data, "test"), Data::Object(_))
        || matches!(data, Data::Object(_))
            && telltales.iter().any(|it| *get(data, it) != Data::Undefined)
}

impl Place {
    fn inside(self, key: &str) -> Place {
        match (self, key) {
            (Place::Plugin, _) | (_, "plugins") => Place::Plugin,
            (_, "projects" | "workspace") => Place::Config,
            _ => Place::Setting,
        }
    }
}
