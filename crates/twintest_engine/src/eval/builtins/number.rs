//! Numbers: `Math`, the members of `Number`, and conversions from and to text.

use oxc_ecmascript::{StringToNumber, ToInt32};

use crate::eval::Value;

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

pub(in crate::eval) fn constant(global: &str, name: &str) -> Option<f64> {
    Some(match (global, name) {
        ("Number", "NaN") => f64::NAN,
        ("Number", "POSITIVE_INFINITY") => f64::INFINITY,
        ("Number", "NEGATIVE_INFINITY") => f64::NEG_INFINITY,
        ("Number", "MAX_SAFE_INTEGER") => MAX_SAFE_INTEGER,
        ("Number", "MIN_SAFE_INTEGER") => -MAX_SAFE_INTEGER,
        ("Number", "MAX_VALUE") => f64::MAX,
        ("Number", "MIN_VALUE") => 5e-324,
        ("Number", "EPSILON") => f64::EPSILON,
        ("Math", "PI") => std::f64::consts::PI,
        ("Math", "E") => std::f64::consts::E,
        _ => return None,
    })
}

pub(super) fn math(name: &str, numbers: &[f64]) -> Option<f64> {
    if numbers.iter().any(|number| number.is_nan()) {
        return None;
    }
    Some(match (name, numbers) {
        ("abs", [x]) => x.abs(),
        ("ceil", [x]) => x.ceil(),
        ("floor", [x]) => x.floor(),
        ("round", [x]) if x.fract() == -0.5 => x.ceil(),
        ("round", [x]) => x.round(),
        ("sqrt", [x]) => x.sqrt(),
        ("trunc", [x]) => x.trunc(),
        ("pow", [x, y]) if y.is_finite() => x.powf(*y),
        ("max", _) => numbers.iter().copied().max_by(f64::total_cmp)?,
        ("min", _) => numbers.iter().copied().min_by(f64::total_cmp)?,
        _ => return None,
    })
}

/// `Number.isInteger` and its like, for a value that is not symbolic.
pub(super) fn classify(name: &str, value: Value<'_>) -> Option<bool> {
    let holds = match name {
        "isNaN" => f64::is_nan,
        "isFinite" => f64::is_finite,
        "isInteger" => |number: f64| number.fract() == 0.0,
        "isSafeInteger" => is_safe_integer,
        _ => return None,
    };
    Some(matches!(value, Value::Number(number) if holds(number)))
}

pub(super) fn is_safe_integer(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER
}

/// `number.toFixed(argument)` and `number.toString(argument)`.
pub(super) fn format(number: f64, method: &str, argument: f64) -> Option<String> {
    let text = match (method, argument.to_int_32()) {
        _ if argument.abs() > 100.0 => return None,
        ("toFixed", places @ 0..) => fixed(number.abs(), places)?,
        ("toString", radix @ 2..=36) if is_safe_integer(number) => {
            in_radix(number.abs() as u64, radix as u64)?
        }
        _ => return None,
    };
    Some(if number < 0.0 { format!("-{text}") } else { text })
}

fn fixed(magnitude: f64, places: i32) -> Option<String> {
    // Rust rounds a tie to the even neighbour, and JavaScript to the larger.
    let is_tie = magnitude * 2f64.powi(places + 1) % 2.0 == 1.0;
    let scale = 10f64.powi(places);
    let is_exact = if is_tie { magnitude * scale < 1e15 } else { magnitude < 1e21 };
    let rounded = if is_tie { (magnitude * scale).round() / scale } else { magnitude };
    is_exact.then(|| format!("{rounded:.*}", places as usize))
}

fn in_radix(integer: u64, radix: u64) -> Option<String> {
    let mut text = if integer < radix { String::new() } else { in_radix(integer / radix, radix)? };
    text.push(char::from_digit((integer % radix) as u32, radix as u32)?);
    Some(text)
}

/// `parseInt(text, radix)`, where a radix of zero is none.
pub(crate) fn parse_int(text: &str, radix: i32) -> Option<f64> {
    let text = text.trim_start_matches(super::string::is_space);
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let text = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (text, radix) = match (text.strip_prefix("0x").or(text.strip_prefix("0X")), radix) {
        (Some(hex), 0 | 16) => (hex, 16),
        (_, 0) => (text, 10),
        (_, 2..=36) => (text, radix as u32),
        _ => return Some(f64::NAN),
    };
    let magnitude = match text.split(|char: char| !char.is_digit(radix)).next()? {
        "" => f64::NAN,
        digits if radix == 10 => digits.string_to_number(),
        // Engines may approximate what is larger.
        digits => Some(u64::from_str_radix(digits, radix).ok()? as f64)
            .filter(|&it| is_safe_integer(it))?,
    };
    Some(sign * magnitude)
}

pub(crate) fn parse_float(text: &str) -> f64 {
    let text = text.trim_start_matches(super::string::is_space);
    if text.strip_prefix(['-', '+']).unwrap_or(text).starts_with("Infinity") {
        return if text.starts_with('-') { f64::NEG_INFINITY } else { f64::INFINITY };
    }
    let bytes = text.as_bytes();
    let past = |at: usize, these: &[u8]| {
        at + usize::from(bytes.get(at).is_some_and(|byte| these.contains(byte)))
    };
    let past_digits =
        |at: usize| at + bytes[at..].iter().take_while(|it| it.is_ascii_digit()).count();
    let mantissa = past_digits(past(past_digits(past(0, b"+-")), b"."));
    let exponent = past_digits(past(past(mantissa, b"eE"), b"+-"));
    text[..exponent].parse().or_else(|_| text[..mantissa].parse()).unwrap_or(f64::NAN)
}
