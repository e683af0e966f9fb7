//! What the evaluator computes with.
//!
//! A value that cannot be worked out is still described exactly: it is a `Term`, the operation
//! that would give it applied to its operands. Only `Unknown` describes nothing, and two
//! unknowns are never equal.

use std::borrow::Cow;
use std::ops::{Deref, DerefMut};

use indexmap::IndexMap;
use oxc_ecmascript::StringToNumber;
use oxc_syntax::number::ToJsString;
use oxc_syntax::operator::{BinaryOperator, UnaryOperator};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::scope::{Env, SlotId};
use crate::key::Key;
use crate::reason::Reason;
use crate::resolve::Target;
use crate::syntax::Node;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Value<'t> {
    #[default]
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    BigInt(&'t str),
    String(&'t str),
    Object(ObjectId),
}

/// Later objects have larger ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ObjectId(pub(crate) u32);

pub(crate) type Values<'t> = SmallVec<[Value<'t>; 3]>;
type Map<'t> = IndexMap<&'t str, Value<'t>, FxBuildHasher>;

/// Most objects are terms and have none, so these take no room until they are written to.
#[derive(Default)]
pub(crate) struct Properties<'t>(Option<Box<Map<'t>>>);

pub(crate) struct Object<'t> {
    pub(crate) shape: Shape<'t>,
    pub(crate) properties: Properties<'t>,
    /// The changes that could not be applied, in order. With any, its contents are in doubt.
    pub(crate) history: Vec<Value<'t>>,
    /// How often it has been changed, in either way.
    pub(crate) changes: u32,
    /// The code that made it.
    pub(crate) origin: Node<'t>,
    /// The guard in force when it was made.
    pub(super) guard: Guard,
    /// The first variable that it was given to for good.
    pub(crate) binding: Option<SlotId>,
    /// Made while an imported module was loading.
    pub(crate) foreign: bool,
    /// How tightly `preventExtensions`, `seal` or `freeze` has locked it, from 1 to 3.
    pub(crate) lock: u8,
    /// It has been taken out of the object that holds it, and so can be reached in two ways.
    pub(crate) is_aliased: bool,
    /// Using it moves it on.
    pub(crate) is_iterator: bool,
}

/// The innermost `Op::Guard` term that code runs under. `None` is straight-line.
pub(crate) type Guard = Option<ObjectId>;

pub(crate) enum Shape<'t> {
    /// A plain object, or an instance of a class.
    Record {
        class: Option<ObjectId>,
    },
    Array(Vec<Value<'t>>),
    Set(Vec<Value<'t>>),
    /// Keys and values by turns.
    Map(Vec<Value<'t>>),
    Regex(&'t str),
    /// The function at `origin`. `home` is the class that it is a method of.
    Closure {
        env: Env,
        home: Option<ObjectId>,
    },
    /// The class at `origin`. Its static members are its `properties`.
    Class {
        env: Env,
        parent: Value<'t>,
        methods: Properties<'t>,
    },
    /// The getter and the setter.
    Accessor([Value<'t>; 2]),
    /// The code at `origin`, not run.
    Code {
        env: Env,
    },
    /// An export of a module that has not been opened. The name `*` is the module itself.
    Import {
        specifier: &'t str,
        target: Box<Target>,
        name: &'t str,
    },
    Global(&'t str),
    /// A value of the host's. Natives with equal keys are interchangeable.
    Native {
        id: u32,
        key: Key,
    },
    /// `version` counts the changes that the operands had seen when it was made. `moment` counts
    /// those to other things that it may have read.
    Term {
        op: Op<'t>,
        operands: &'t [Value<'t>],
        version: u32,
        moment: u32,
    },
    Unknown(Reason),
}

/// The operations of terms, each with its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op<'t> {
    /// Object.
    Member(&'t str),
    /// Object, key.
    Index,
    /// Any one of the values that its operand holds.
    Element,
    /// Callee, arguments.
    Call,
    New,
    /// What a call passes to its callback in this position.
    Argument(u32),
    Await,
    /// The result of an `async` function.
    Promise,
    Unary(UnaryOperator),
    Binary(BinaryOperator),
    /// The parts of a template.
    Concat,
    /// Condition, the value if it holds, the value if not.
    Choice,
    /// Condition, value. An element that an array has only if the condition holds.
    Maybe,
    /// The elements or properties of its operand, in place.
    Spread,
    /// Object, then the keys that a pattern has taken from it.
    Without,
    /// Object, key, and the value unless it is deleted.
    Store,
    /// The enclosing guard, and what this one depends on.
    Guard(Guarded),
    /// Just its operands, together.
    Tuple,
}

/// Why code may not run exactly once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Guarded {
    /// One side of an unknown condition.
    Branch(bool),
    /// A titled callback that unknown code was given.
    Wrapped,
    /// It runs an unknown number of times, with unknown values.
    Repeated(Reason),
}

impl<'t> Value<'t> {
    pub(crate) fn object(self) -> Option<ObjectId> {
        if let Value::Object(id) = self { Some(id) } else { None }
    }

    pub(crate) fn as_str(self) -> Option<&'t str> {
        if let Value::String(text) = self { Some(text) } else { None }
    }

    pub(crate) fn is_primitive(self) -> bool {
        self.object().is_none()
    }

    pub(crate) fn is_nullish(self) -> bool {
        matches!(self, Value::Undefined | Value::Null)
    }

    pub(crate) fn is_nan(self) -> bool {
        matches!(self, Value::Number(number) if number.is_nan())
    }

    /// `String(value)` of a primitive.
    pub(crate) fn to_text(self) -> Option<Cow<'t, str>> {
        Some(match self {
            Value::Undefined => "undefined".into(),
            Value::Null => "null".into(),
            Value::Bool(value) => if value { "true" } else { "false" }.into(),
            Value::Number(number) => number.to_js_string().into(),
            Value::BigInt(text) | Value::String(text) => text.into(),
            Value::Object(_) => return None,
        })
    }

    /// `Number(value)` of a primitive other than a bigint.
    pub(crate) fn to_number(self) -> Option<f64> {
        Some(match self {
            Value::Undefined => f64::NAN,
            Value::Null => 0.0,
            Value::Bool(value) => value.into(),
            Value::Number(number) => number,
            Value::String(text) => text.string_to_number(),
            Value::BigInt(_) | Value::Object(_) => return None,
        })
    }
}

impl From<ObjectId> for Value<'_> {
    fn from(id: ObjectId) -> Self {
        Value::Object(id)
    }
}

impl From<Guard> for Value<'_> {
    fn from(guard: Guard) -> Self {
        guard.map_or(Value::Undefined, Value::Object)
    }
}

impl From<usize> for Value<'_> {
    fn from(number: usize) -> Self {
        Value::Number(number as f64)
    }
}

impl<'t> Properties<'t> {
    pub(crate) fn to_vec(&self) -> Vec<(&'t str, Value<'t>)> {
        self.iter().map(|(&name, &value)| (name, value)).collect()
    }
}

impl<'t> Deref for Properties<'t> {
    type Target = Map<'t>;

    fn deref(&self) -> &Map<'t> {
        static NONE: Map<'static> = Map::with_hasher(FxBuildHasher);
        self.0.as_deref().unwrap_or(&NONE)
    }
}

impl DerefMut for Properties<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.0.get_or_insert_default()
    }
}

impl Object<'_> {
    pub(crate) fn size(&self) -> usize {
        self.shape.contents().len() + self.properties.len() + self.history.len()
    }

    /// Whether code in other files can reach it.
    pub(crate) fn is_external(&self) -> bool {
        self.foreign || matches!(self.shape, Shape::Import { .. } | Shape::Global(_))
    }

    /// Whether it is known to be an array, an object literal or the result of a `new`.
    pub(crate) fn is_data(&self) -> bool {
        matches!(
            self.shape,
            Shape::Record { .. }
                | Shape::Array(_)
                | Shape::Set(_)
                | Shape::Map(_)
                | Shape::Term { op: Op::New, .. }
        )
    }
}

impl<'t> Shape<'t> {
    /// Whether only the running program could tell what it is.
    pub(crate) fn is_symbolic(&self) -> bool {
        matches!(
            self,
            Shape::Code { .. }
                | Shape::Import { .. }
                | Shape::Global(_)
                | Shape::Term { .. }
                | Shape::Unknown(_)
        )
    }

    /// The values that it holds, besides its properties.
    pub(crate) fn contents(&self) -> &[Value<'t>] {
        match self {
            Shape::Array(values) | Shape::Set(values) | Shape::Map(values) => values,
            Shape::Accessor(functions) => functions,
            Shape::Term { operands, .. } => operands,
            _ => &[],
        }
    }
}
