//! A value copied out of the evaluator, for code that formats or reads plain data.

use std::sync::Arc;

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
