//! Operators and conversions. What the operands do not settle becomes a term.

use oxc_ecmascript::{ToInt32, ToUint32};
use oxc_syntax::operator::{BinaryOperator, UnaryOperator};

use super::value::{Op, Shape, Value, Values};
use super::{Evaluator, Host, fuel};
use crate::syntax::Node;

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    /// Whether a condition holds, opening imports if that helps.
    pub(crate) fn truth(&mut self, condition: Value<'t>) -> Option<bool> {
        if self.mode.survey {
            return None;
        }
        let condition = self.try_force(condition);
        self.to_bool(condition)
    }

    pub(super) fn to_bool(&self, value: Value<'t>) -> Option<bool> {
        Some(match value {
            Value::Undefined | Value::Null => false,
            Value::Bool(value) => value,
            Value::Number(number) => number != 0.0 && !number.is_nan(),
            Value::BigInt(digits) => digits != "0",
            Value::String(text) => !text.is_empty(),
            Value::Object(_) => return self.is_object(value).then_some(true),
        })
    }

    /// Whether it is certain not to be a primitive.
    fn is_object(&self, value: Value<'t>) -> bool {
        match self.heap.shape(value) {
            Some(Shape::Term { op, .. }) => matches!(op, Op::New | Op::Promise),
            Some(shape) => !shape.is_symbolic(),
            None => false,
        }
    }

    /// `String(value)`.
    pub(crate) fn stringify(&mut self, value: Value<'t>) -> Option<&'t str> {
        let value = self.known(value);
        match (value, self.heap.settled(value).map(|it| &it.shape)) {
            (Value::String(text), _) | (_, Some(&Shape::Regex(text))) => Some(text),
            (_, Some(Shape::Array(_))) => self.step(|ev| ev.join(value, ",")),
            (_, Some(Shape::Record { class: None })) => {
                let properties = &self.heap.get(value)?.properties;
                (!properties.contains_key("toString")).then_some("[object Object]")
            }
            _ => self.string(&value.to_text()?).as_str(),
        }
    }

    pub(super) fn join(&mut self, array: Value<'t>, separator: &str) -> Option<&'t str> {
        let elements = self.certain_elements(array)?;
        let text =
            |element| if Value::is_nullish(element) { Some("") } else { self.stringify(element) };
        let parts = elements.into_iter().map(text).collect::<Option<Vec<_>>>()?;
        self.joined(&parts, separator)
    }

    fn joined(&mut self, parts: &[&str], separator: &str) -> Option<&'t str> {
        let length = parts.iter().map(|part| part.len() + separator.len()).sum::<usize>();
        (length <= fuel::MAX_LENGTH && self.fuel.spend(length / 16))
            .then(|| self.arena.alloc_str(&parts.join(separator)))
    }

    pub(super) fn concat(&mut self, parts: Values<'t>, at: Node<'t>) -> Value<'t> {
        let texts: Option<Vec<_>> = parts.iter().map(|&part| self.stringify(part)).collect();
        match texts.and_then(|texts| self.joined(&texts, "")) {
            Some(text) => Value::String(text),
            None => self.term(Op::Concat, parts, at),
        }
    }

    pub(super) fn unary(
        &mut self,
        operator: UnaryOperator,
        operand: Value<'t>,
        at: Node<'t>,
    ) -> Value<'t> {
        let number = |apply: fn(f64) -> f64| operand.to_number().map(|it| Value::Number(apply(it)));
        let known = match (operator, operand) {
            (UnaryOperator::Void, _) => Some(Value::Undefined),
            (UnaryOperator::LogicalNot, _) => self.to_bool(operand).map(|it| Value::Bool(!it)),
            (UnaryOperator::Typeof, _) => self.type_of(operand).map(Value::String),
            (UnaryOperator::UnaryNegation, Value::BigInt(digits)) => {
                let negated =
                    digits.strip_prefix('-').map_or_else(|| format!("-{digits}"), str::to_owned);
                Some(if digits == "0" {
                    operand
                } else {
                    Value::BigInt(self.arena.alloc_str(&negated))
                })
            }
            (UnaryOperator::UnaryNegation, _) => number(|it| -it),
            (UnaryOperator::UnaryPlus, _) => number(|it| it),
            (UnaryOperator::BitwiseNot, _) => number(|it| (!it.to_int_32()).into()),
            (UnaryOperator::Delete, _) => None,
        };
        known.unwrap_or_else(|| self.term(Op::Unary(operator), [operand], at))
    }

    fn type_of(&self, value: Value<'t>) -> Option<&'static str> {
        Some(match value {
            Value::Undefined => "undefined",
            Value::Null => "object",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::BigInt(_) => "bigint",
            Value::String(_) => "string",
            Value::Object(id) => match &self.heap[id].shape {
                Shape::Closure { .. } | Shape::Class { .. } | Shape::Native { .. } => "function",
                shape if shape.is_symbolic() => return None,
                _ => "object",
            },
        })
    }

    pub(super) fn binary(
        &mut self,
        operator: BinaryOperator,
        left: Value<'t>,
        right: Value<'t>,
        at: Node<'t>,
    ) -> Value<'t> {
        use BinaryOperator as B;
        let known = match operator {
            B::StrictEquality => self.strictly_equal(left, right).map(Value::Bool),
            B::StrictInequality => self.strictly_equal(left, right).map(|it| Value::Bool(!it)),
            B::Equality => self.loosely_equal(left, right).map(Value::Bool),
            B::Inequality => self.loosely_equal(left, right).map(|it| Value::Bool(!it)),
            B::In => self.has_property(right, left).map(Value::Bool),
            B::Instanceof => self.instance_of(left, right).map(Value::Bool),
            B::Addition if left.as_str().or(right.as_str()).is_some() => (left.is_primitive()
                && right.is_primitive())
            .then(|| self.concat([left, right].into_iter().collect(), at)),
            _ => match (left, right) {
                (Value::String(left), Value::String(right)) if operator.is_compare() => {
                    let order = left.encode_utf16().cmp(right.encode_utf16());
                    arithmetic(operator, f64::from(order as i8), 0.0)
                }
                _ => left
                    .to_number()
                    .zip(right.to_number())
                    .and_then(|(a, b)| arithmetic(operator, a, b)),
            },
        };
        known.unwrap_or_else(|| self.term(Op::Binary(operator), [left, right], at))
    }

    pub(super) fn strictly_equal(&self, left: Value<'t>, right: Value<'t>) -> Option<bool> {
        let is_plain = |value| !self.heap.is_symbolic(value) && self.heap.native(value).is_none();
        let differ_in_kind = |a: Value<'t>, b| a.is_primitive() && self.is_object(b);
        if differ_in_kind(left, right) || differ_in_kind(right, left) {
            return Some(false);
        }
        (is_plain(left) && is_plain(right)).then(|| left == right)
    }

    fn loosely_equal(&self, left: Value<'t>, right: Value<'t>) -> Option<bool> {
        if left.is_nullish() || right.is_nullish() {
            return self
                .strictly_equal(left, right)
                .map(|_| left.is_nullish() && right.is_nullish());
        }
        (self.type_of(left)? == self.type_of(right)?).then(|| self.strictly_equal(left, right))?
    }

    fn has_property(&mut self, object: Value<'t>, key: Value<'t>) -> Option<bool> {
        let name = self.property_name(key)?;
        let found = self.heap.record(object)?.properties.contains_key(name);
        (found || !super::access::is_inherited(name)).then_some(found)
    }

    fn instance_of(&self, value: Value<'t>, class: Value<'t>) -> Option<bool> {
        let Some(object) = self.heap.get(value) else { return Some(false) };
        let builtin = match object.shape {
            Shape::Record { class: None } => "Object",
            Shape::Array(_) => "Array",
            Shape::Set(_) => "Set",
            Shape::Map(_) => "Map",
            Shape::Regex(_) => "RegExp",
            Shape::Closure { .. } => "Function",
            _ => return None,
        };
        self.heap.global_name(class).map(|name| name == builtin || name == "Object")
    }
}

fn arithmetic<'t>(operator: BinaryOperator, a: f64, b: f64) -> Option<Value<'t>> {
    use BinaryOperator as B;
    let (int, shift) = (a.to_int_32(), b.to_uint_32());
    Some(Value::Number(match operator {
        B::LessThan => return Some(Value::Bool(a < b)),
        B::LessEqualThan => return Some(Value::Bool(a <= b)),
        B::GreaterThan => return Some(Value::Bool(a > b)),
        B::GreaterEqualThan => return Some(Value::Bool(a >= b)),
        B::Addition => a + b,
        B::Subtraction => a - b,
        B::Multiplication => a * b,
        B::Division => a / b,
        B::Remainder => a % b,
        B::Exponential if b.is_finite() => a.powf(b),
        B::ShiftLeft => int.wrapping_shl(shift).into(),
        B::ShiftRight => int.wrapping_shr(shift).into(),
        B::ShiftRightZeroFill => a.to_uint_32().wrapping_shr(shift).into(),
        B::BitwiseOR => (int | b.to_int_32()).into(),
        B::BitwiseXOR => (int ^ b.to_int_32()).into(),
        B::BitwiseAnd => (int & b.to_int_32()).into(),
        _ => return None,
    }))
}
