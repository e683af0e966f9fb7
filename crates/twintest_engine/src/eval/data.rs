//! A value copied out of the evaluator, for code that formats or reads plain data.

use std::sync::Arc;

use oxc_syntax::identifier::is_identifier_name;
use oxc_syntax::number::ToJsString;

use super::{Evaluator, Host, ObjectId, Shape, Value};
use crate::syntax::{Kind, Node, PropertyKind};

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
    Exotic(Exotic),
    /// Known only at run time.
    Unknown,
}

/// A value that is not plain data, with what a title shows of it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Exotic {
    /// As `String(symbol)` prints it.
    Symbol(Arc<str>),
    Error {
        name: Arc<str>,
        message: Arc<str>,
    },
    /// As `toISOString` prints it.
    Date(Arc<str>),
    TypedArray {
        name: Arc<str>,
        items: Vec<Data>,
    },
    Set(Vec<Data>),
    Map(Vec<[Data; 2]>),
    /// An instance of a class that has no say in how it is printed.
    Instance {
        class: Arc<str>,
        entries: Vec<(Arc<str>, Data)>,
    },
}

/// What is left to copy.
struct Budget {
    size: usize,
    takes_exotic: bool,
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
            Data::Exotic(Exotic::Symbol(_)) => return Some(None),
            Data::Exotic(Exotic::Date(text)) => quote(text),
            Data::Regex(_)
            | Data::Exotic(Exotic::Error { .. } | Exotic::Set(_) | Exotic::Map(_)) => {
                "{}".to_owned()
            }
            Data::Exotic(Exotic::TypedArray { items, .. }) => {
                let entries =
                    items.iter().enumerate().map(|(at, it)| (at.to_string().into(), it.clone()));
                return Data::Object(entries.collect()).to_json();
            }
            Data::Array(items) => {
                let items = items
                    .iter()
                    .map(|item| Some(item.to_json()?.unwrap_or_else(|| "null".to_owned())));
                format!("[{}]", items.collect::<Option<Vec<_>>>()?.join(","))
            }
            Data::Object(entries) | Data::Exotic(Exotic::Instance { entries, .. })
                if entries.iter().all(|(key, _)| &**key != "toJSON") =>
            {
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
    pub(crate) fn data_at_hand(&mut self, value: Value<'t>, size: usize) -> Data {
        self.copy_out(value, &mut Budget { size, takes_exotic: true }, MAX_DEPTH)
    }

    /// Like `data_at_hand`, but exotic values are unknown. Not every change to one is seen, so
    /// what it holds is good for a title but not for a proof.
    pub(super) fn plain_data(&mut self, value: Value<'t>, size: usize) -> Data {
        self.copy_out(value, &mut Budget { size, takes_exotic: false }, MAX_DEPTH)
    }

    fn copy_out(&mut self, value: Value<'t>, budget: &mut Budget, depth: usize) -> Data {
        if budget.size == 0 || depth == 0 {
            return Data::Unknown;
        }
        let (value, depth) = (self.known(value), depth - 1);
        let cost = 1 + value.as_str().map_or(0, |text| text.len() / BYTES_PER_VALUE);
        let Some(left) = budget.size.checked_sub(cost) else { return Data::Unknown };
        budget.size = left;
        let id = match value {
            Value::Undefined => return Data::Undefined,
            Value::Null => return Data::Null,
            Value::Bool(value) => return Data::Bool(value),
            Value::Number(number) => return Data::Number(number),
            Value::BigInt(digits) => return Data::BigInt(digits.into()),
            Value::String(text) => return Data::String(text.into()),
            Value::Object(id) => id,
        };
        self.copy_object(id, budget, depth).unwrap_or(Data::Unknown)
    }

    fn copy_object(&mut self, id: ObjectId, budget: &mut Budget, depth: usize) -> Option<Data> {
        let origin = self.heap[id].origin;
        Some(match self.heap[id].shape {
            Shape::Regex(text) => Data::Regex(text.into()),
            Shape::Closure { .. } | Shape::Class { .. } => Data::Function {
                name: origin.callable_name().into(),
                is_class: origin.kind() == Kind::Class,
            },
            Shape::Array(_) => {
                let elements = self.certain_elements(id.into())?;
                Data::Array(self.copy_all(elements, budget, depth)?)
            }
            Shape::Record { class: None } => Data::Object(self.copy_entries(id, budget, depth)?),
            _ if !budget.takes_exotic => return None,
            Shape::Record { class: Some(class) } => Data::Exotic(Exotic::Instance {
                class: self.printed_name(class)?.into(),
                entries: self.copy_entries(id, budget, depth)?,
            }),
            Shape::Set(_) | Shape::Map(_) => {
                let shape =
                    &self.heap.settled(id.into()).filter(|it| it.size() <= budget.size)?.shape;
                let is_set = matches!(shape, Shape::Set(_));
                let contents = self.copy_all(shape.contents().to_vec(), budget, depth)?;
                Data::Exotic(if is_set {
                    Exotic::Set(contents)
                } else {
                    Exotic::Map(contents.as_chunks().0.to_vec())
                })
            }
            _ => Data::Exotic(self.exotic(id.into())?),
        })
    }

    fn copy_all(
        &mut self,
        values: Vec<Value<'t>>,
        budget: &mut Budget,
        depth: usize,
    ) -> Option<Vec<Data>> {
        (values.len() <= budget.size)
            .then(|| values.into_iter().map(|it| self.copy_out(it, budget, depth)).collect())
    }

    fn copy_entries(
        &mut self,
        id: ObjectId,
        budget: &mut Budget,
        depth: usize,
    ) -> Option<Vec<(Arc<str>, Data)>> {
        let entries = self.entries(id.into(), self.heap[id].origin)?;
        let (keys, values): (Vec<_>, _) = entries.into_iter().unzip();
        Some(keys.into_iter().map(Arc::from).zip(self.copy_all(values, budget, depth)?).collect())
    }

    /// The name of a class whose instances are printed as that name and their properties.
    fn printed_name(&self, class: ObjectId) -> Option<&'t str> {
        let has_a_say = |name: &str| {
            matches!(name, "toString" | "toJSON" | "valueOf" | "inspect")
                || !is_identifier_name(name.trim_start_matches('#'))
        };
        let mut ancestor = Value::from(class);
        while ancestor != Value::Undefined {
            let object =
                self.heap.settled(ancestor).filter(|it| !it.properties.contains_key("name"))?;
            let Shape::Class { parent, methods, .. } = &object.shape else { return None };
            if methods.keys().any(|name| has_a_say(name)) || mixes_fields(object.origin) {
                return None;
            }
            ancestor = *parent;
        }
        Some(self.heap[class].origin.callable_name()).filter(|name| !name.is_empty())
    }
}

/// Whether a class has both fields and parameter properties, whose order is up to the compiler.
fn mixes_fields(class: Node<'_>) -> bool {
    class.children().any(|it| it.kind() == Kind::Property(PropertyKind::Value))
        && class.descendants().any(|it| it.kind() == Kind::ParameterProperty)
}
