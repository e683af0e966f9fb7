//! `JSON.parse`.

use serde_json::Value as Json;

use crate::eval::{Evaluator, Host, Value, fuel};
use crate::syntax::Node;

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    pub(super) fn parse_json(&mut self, text: &str, at: Node<'t>) -> Option<Value<'t>> {
        (text.len() <= fuel::MAX_LENGTH && self.fuel.spend(text.len() / 16)).then_some(())?;
        self.json_value(&serde_json::from_str(text).ok()?, at)
    }

    fn json_value(&mut self, json: &Json, at: Node<'t>) -> Option<Value<'t>> {
        Some(match json {
            Json::Null => Value::Null,
            Json::Bool(value) => Value::Bool(*value),
            // The library may round a fraction otherwise than JavaScript does.
            Json::Number(number) => Value::Number(number.as_i64()? as f64),
            Json::String(text) => self.string(text),
            Json::Array(items) => {
                let items = items.iter().map(|it| self.json_value(it, at));
                let items = items.collect::<Option<_>>()?;
                self.array(items, at)
            }
            Json::Object(members) if members.contains_key("__proto__") => return None,
            Json::Object(members) => {
                let members = members
                    .iter()
                    .map(|(key, it)| Some((self.string(key).as_str()?, self.json_value(it, at)?)));
                let members = members.collect::<Option<Vec<_>>>()?;
                self.record(members, at)
            }
        })
    }
}
