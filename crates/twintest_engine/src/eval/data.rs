//! A value copied out of the evaluator, for code that formats or reads plain data.

use std::sync::Arc;

use oxc_syntax::number::ToJsString;

use super::{Evaluator, Host, Shape, Value};
use crate::syntax::Kind;

/// Deeper data is unknown, which also ends a cycle.
const MAX_DEPTH: usize = 32;
/// A long string counts as many values.
const BYTES_PER_VALUE: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Data {
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    /// Decimal digits, perhaps after a minus sign.
    BigInt(Arc<str>),
    String(Arc<str>),
    /// As `String(regex)` prints it: `/a+/g`.
    Regex(Arc<str>),
    Array(Vec<Data>),
    /// A plain object, with its keys in JavaScript's order.
    Object(Vec<(Arc<str>, Data)>),
    /// A function or a class. An anonymous one has an empty name.
    Function {
        name: Arc<str>,
        is_class: bool,
    },
    /// Known only at run time.
    Unknown,
}

impl Data {
    pub(crate) fn from_json(json: &serde_json::Value) -> Data {
        use serde_json::Value as Json;
        match json {
            Json::Null => Data::Null,
            Json::Bool(value) => Data::Bool(*value),
            Json::Number(number) => number.as_f64().map_or(Data::Unknown, Data::Number),
            Json::String(text) => Data::String(text.as_str().into()),
            Json::Array(items) => Data::Array(items.iter().map(Data::from_json).collect()),
            Json::Object(map) => Data::Object(
                map.iter().map(|(key, it)| (key.as_str().into(), Data::from_json(it))).collect(),
            ),
        }
    }

    /// `JSON.stringify(self)`, whose own result may be undefined.
    pub(crate) fn to_json(&self) -> Option<Option<String>> {
        let quote = |text: &str| serde_json::Value::from(text).to_string();
        Some(Some(match self {
            Data::Undefined | Data::Function { .. } => return Some(None),
            Data::Number(number) if number.is_finite() => number.to_js_string(),
            Data::Null | Data::Number(_) => "null".to_owned(),
            Data::Bool(value) => value.to_string(),
            Data::String(text) => quote(text),
            Data::Regex(_) => "{}".to_owned(),
            Data::Array(items) => {
                let items = items
                    .iter()
                    .map(|item| Some(item.to_json()?.unwrap_or_else(|| "null".to_owned())));
                format!("[{}]", items.collect::<Option<Vec<_>>>()?.join(","))
            }
            Data::Object(entries) if entries.iter().all(|(key, _)| &**key != "toJSON") => {
                let mut members = Vec::new();
                for (key, value) in entries {
                    members.extend(value.to_json()?.map(|value| format!("{}:{value}", quote(key))));
                }
                format!("{{{}}}", members.join(","))
            }
            _ => return None,
        }))
    }
}

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    /// Copies up to `size` values out of `value`, opening imports as it goes.
    pub(crate) fn data(&mut self, value: Value<'t>, size: usize) -> Data {
        let eager = std::mem::replace(&mut self.mode.eager, true);
        let data = self.data_at_hand(value, size);
        self.mode.eager = eager;
        data
    }

    /// Like `data`, but opens nothing.
    pub(crate) fn data_at_hand(&mut self, value: Value<'t>, mut size: usize) -> Data {
        self.copy_out(value, &mut size, MAX_DEPTH)
    }

    fn copy_out(&mut self, value: Value<'t>, size: &mut usize, depth: usize) -> Data {
        if *size == 0 || depth == 0 {
            return Data::Unknown;
        }
        let (value, depth) = (self.known(value), depth - 1);
        let cost = 1 + value.as_str().map_or(0, |text| text.len() / BYTES_PER_VALUE);
        let Some(left) = size.checked_sub(cost) else { return Data::Unknown };
        *size = left;
        let id = match value {
            Value::Undefined => return Data::Undefined,
            Value::Null => return Data::Null,
            Value::Bool(value) => return Data::Bool(value),
            Value::Number(number) => return Data::Number(number),
            Value::BigInt(digits) => return Data::BigInt(digits.into()),
            Value::String(text) => return Data::String(text.into()),
            Value::Object(id) => id,
        };
        let origin = self.heap[id].origin;
        match self.heap[id].shape {
            Shape::Regex(text) => Data::Regex(text.into()),
            Shape::Closure { .. } | Shape::Class { .. } => Data::Function {
                name: origin.callable_name().into(),
                is_class: origin.kind() == Kind::Class,
            },
            Shape::Array(_) => match self.certain_elements(value).filter(|it| it.len() <= *size) {
                Some(elements) => Data::Array(
                    elements.into_iter().map(|it| self.copy_out(it, size, depth)).collect(),
                ),
                None => Data::Unknown,
            },
            Shape::Record { class: None } => {
                match self.entries(value, origin).filter(|it| it.len() <= *size) {
                    Some(entries) => Data::Object(
                        entries
                            .into_iter()
                            .map(|(key, it)| (key.into(), self.copy_out(it, size, depth)))
                            .collect(),
                    ),
                    None => Data::Unknown,
                }
            }
            _ => Data::Unknown,
        }
    }
}
