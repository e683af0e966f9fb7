//! Symbols, errors, dates and typed arrays. They stay terms, which is how tests are told apart,
//! and their contents are worked out only to be shown.

use std::sync::Arc;

use oxc_ecmascript::{ToInt32, ToUint32};

use crate::eval::data::{Data, Exotic};
use crate::eval::value::{Op, Shape, Value};
use crate::eval::{Evaluator, Host};
use crate::syntax::Kind;

/// A longer typed array is not worked out, so that a loop over it is not run turn by turn.
const MAX_TYPED_LENGTH: usize = 256;

const ERRORS: [&str; 7] =
    ["Error", "EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError"];

/// The size of an element, and what becomes of a number that is stored as one.
type Element = (usize, fn(f64) -> f64);

fn element(typed_array: &str) -> Option<Element> {
    Some(match typed_array {
        "Int8Array" => (1, |it| (it.to_int_32() as i8).into()),
        "Uint8Array" => (1, |it| (it.to_int_32() as u8).into()),
        "Uint8ClampedArray" => (1, |it| (it.round_ties_even() as u8).into()),
        "Int16Array" => (2, |it| (it.to_int_32() as i16).into()),
        "Uint16Array" => (2, |it| (it.to_int_32() as u16).into()),
        "Int32Array" => (4, |it| it.to_int_32().into()),
        "Uint32Array" => (4, |it| it.to_uint_32().into()),
        "Float32Array" => (4, |it| (it as f32).into()),
        "Float64Array" => (8, |it| it),
        _ => return None,
    })
}

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    /// What a term stands for, with the changes that have been made to it since.
    pub(in crate::eval) fn exotic(&mut self, term: Value<'t>) -> Option<Exotic> {
        let mut exotic = self.as_made(term)?;
        let history = &self.heap.get(term)?.history;
        self.fuel.afford(history.len() / 4)?;
        for &change in history {
            let (
                Exotic::TypedArray { name, items },
                (Op::Store, &[target, Value::Number(at), value]),
            ) = (&mut exotic, self.heap.term(change)?)
            else {
                return None;
            };
            let is_element = target == term && at >= 0.0 && at.fract() == 0.0;
            *items.get_mut(at as usize).filter(|_| is_element)? =
                Data::Number(element(name)?.1(value.to_number()?));
        }
        Some(exotic)
    }

    /// The properties that are read to make titles and to fill typed arrays.
    pub(in crate::eval) fn exotic_member(
        &mut self,
        term: Value<'t>,
        key: &str,
    ) -> Option<Value<'t>> {
        if self.mode.survey || !matches!(key, "length" | "byteLength" | "name" | "message") {
            return None;
        }
        let is_untouched = self.heap.get(term)?.history.is_empty();
        match (self.as_made(term)?, key) {
            (Exotic::TypedArray { items, .. }, "length") => Some(items.len().into()),
            (Exotic::TypedArray { name, items }, "byteLength") => {
                Some((items.len() * element(&name)?.0).into())
            }
            (Exotic::Error { name: text, .. }, "name")
            | (Exotic::Error { message: text, .. }, "message") => {
                is_untouched.then(|| self.string(&text))
            }
            _ => None,
        }
    }

    /// `String(value)`, which unlike a template also takes a symbol.
    pub(super) fn text_or_symbol(&mut self, value: Value<'t>) -> Option<Value<'t>> {
        self.stringify(value).map(Value::String).or_else(|| match self.exotic(value)? {
            Exotic::Symbol(text) => Some(self.string(&text)),
            _ => None,
        })
    }

    fn as_made(&mut self, term: Value<'t>) -> Option<Exotic> {
        let symbol = |description| Some(Exotic::Symbol(format!("Symbol({description})").into()));
        let &Shape::Term { op, operands, version, .. } = self.heap.shape(term)? else {
            return None;
        };
        let (&callee, arguments) = operands.split_first()?;
        let (owner, method) = match (op, self.heap.method(callee)) {
            _ if version != self.version(operands) => return None,
            (Op::Call, Some((receiver, method))) => (receiver, method),
            _ => (callee, ""),
        };
        if method == "encode" && self.construction(owner)? == ("TextEncoder", &[][..]) {
            let text = self.known(*arguments.first()?).as_str()?;
            return typed_array("Uint8Array", text.bytes().map(f64::from));
        }
        let name = self.heap.global_name(owner)?;
        match (op, name, method, arguments) {
            (Op::Member(known @ ("iterator" | "asyncIterator" | "toStringTag")), "Symbol", ..) => {
                symbol(format!("Symbol.{known}"))
            }
            (Op::Call, "Symbol", "", []) => symbol(String::new()),
            (Op::Call, "Symbol", "" | "for", &[text]) => symbol(self.known(text).as_str()?.into()),
            (Op::Call | Op::New, _, "", [] | [_]) if ERRORS.contains(&name) => {
                let message = arguments.first().map_or(Some(""), |&it| self.known(it).as_str())?;
                Some(Exotic::Error { name: name.into(), message: message.into() })
            }
            (Op::New, "Date", _, &[time]) => iso_date(self.known(time)).map(Exotic::Date),
            (Op::New, ..) | (Op::Call, _, "of", _) | (Op::Call, _, "from", [_]) => {
                let size = element(name)?.0;
                let items = match *arguments {
                    _ if method == "of" => arguments.to_vec(),
                    [] => Vec::new(),
                    [source] => match self.zeros(source, size).filter(|_| op == Op::New) {
                        Some(count) => vec![Value::Number(0.0); count],
                        None => self.certain_elements(source)?,
                    },
                    _ => return None,
                };
                let numbers: Option<Vec<_>> = items.into_iter().map(Value::to_number).collect();
                typed_array(name, numbers?.into_iter())
            }
            _ => None,
        }
    }

    /// The global and the arguments of a `new` whose result has not been changed.
    fn construction(&self, value: Value<'t>) -> Option<(&'t str, &'t [Value<'t>])> {
        let object = self.heap.get(value).filter(|it| it.history.is_empty())?;
        let Shape::Term { op: Op::New, operands, .. } = object.shape else { return None };
        Some((self.heap.global_name(operands[0])?, &operands[1..]))
    }

    /// How many elements of `size` bytes a length stands for, or a buffer that has no other view.
    fn zeros(&self, source: Value<'t>, size: usize) -> Option<usize> {
        let count = match (source, self.construction(source)) {
            (Value::Number(count), _) => count,
            (Value::Object(id), Some(("ArrayBuffer", &[Value::Number(bytes)])))
                if self.heap[id].origin.parent().kind() == Kind::New =>
            {
                bytes / size as f64
            }
            _ => return None,
        };
        let is_valid = count.fract() == 0.0 && (0.0..=MAX_TYPED_LENGTH as f64).contains(&count);
        is_valid.then_some(count as usize)
    }
}

fn typed_array(name: &str, numbers: impl ExactSizeIterator<Item = f64>) -> Option<Exotic> {
    let (_, store) = element(name).filter(|_| numbers.len() <= MAX_TYPED_LENGTH)?;
    Some(Exotic::TypedArray {
        name: name.into(),
        items: numbers.map(store).map(Data::Number).collect(),
    })
}

/// `new Date(time).toISOString()`, where no time zone has a say in it.
fn iso_date(time: Value<'_>) -> Option<Arc<str>> {
    const EPOCH: &str = "1970-01-01T00:00:00.000";
    const DAY: u64 = 86_400_000;
    let text = match time {
        Value::String(date) if date.len() == "1970-01-01".len() => date,
        Value::String(text) => {
            text.strip_suffix('Z').filter(|it| matches!(it.len(), 16 | 19 | 23))?
        }
        Value::Number(time) if (0.0..1e13).contains(&time) => {
            let (mut days, time) = (time as u64 / DAY, time as u64 % DAY);
            let mut months = (1970..).flat_map(|year| (1..=12).map(move |month| (year, month)));
            let (year, month) = months.find(|&(year, month)| {
                days.checked_sub(days_in(year, month)).map(|rest| days = rest).is_none()
            })?;
            let [hour, minute, second] = [time / 3_600_000, time / 60_000 % 60, time / 1000 % 60];
            let clock = format!("{hour:02}:{minute:02}:{second:02}.{:03}", time % 1000);
            &format!("{year}-{month:02}-{:02}T{clock}", days + 1)
        }
        _ => return None,
    };
    let iso = format!("{text}{}Z", &EPOCH[text.len()..]);
    let fits = |(given, model): (u8, u8)| {
        given == model || given.is_ascii_digit() && model.is_ascii_digit()
    };
    iso.bytes().zip(EPOCH.bytes()).all(fits).then_some(())?;
    let fields: Vec<u64> =
        iso.split(['-', 'T', ':', '.']).map_while(|it| it.parse().ok()).collect();
    let [year, month @ 1..=12, day @ 1..=31, 0..24, 0..60, 0..60] = fields[..] else { return None };
    (day <= days_in(year, month)).then(|| iso.into())
}

fn days_in(year: u64, month: u64) -> u64 {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u64::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}
