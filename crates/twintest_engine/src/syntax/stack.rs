//! Bounds the stack that oxc takes for a text, without lexing it.
//!
//! An overflow aborts the process, so the bound may be far too high but never too low.
//! The costs are above the worst that was measured.

/// What a level costs that one of `([{<` opens.
const OPENER: usize = 4096;
/// What a level costs that an operator or a keyword opens.
const OTHER: usize = 1024;

/// The bound is made tighter only until it is within `enough`.
pub(super) fn needed(text: &str, enough: usize) -> usize {
    let bounds: [fn(&[u8]) -> usize; 2] =
        [|text| text.len() * OPENER, |text| text.windows(2).map(cost).sum()];
    let mut bounds = bounds.into_iter().map(|bound| bound(text.as_bytes()));
    bounds.find(|&bound| bound <= enough).unwrap_or_else(|| with_groups_closed(text.as_bytes()))
}

/// The cost of the first of two bytes. A word is paid for at its last letter.
fn cost(pair: &[u8]) -> usize {
    match pair {
        [b'(' | b'[' | b'{' | b'<', _] => OPENER,
        [b')' | b']' | b'}' | b',' | b';' | b' ' | b'\n' | b'\r' | b'\t', _] => 0,
        [byte, next] if byte.is_ascii_alphanumeric() && next.is_ascii_alphanumeric() => 0,
        _ => OTHER,
    }
}

/// The text from an opening bracket on.
#[derive(Clone, Copy, Default)]
struct Group {
    own: usize,
    /// The most that one of its closed groups needs.
    inner: usize,
}

/// Counts only the deepest of neighbouring bracket groups. A closing bracket may be in a string,
/// comment, regex or JSX text, so it is believed only if none of those can start in its group.
fn with_groups_closed(text: &[u8]) -> usize {
    let (mut open, mut current) = (Vec::<Group>::new(), Group::default());
    let merge = |a: Group, b: Group| Group { own: a.own + b.own, inner: a.inner.max(b.inner) };
    let mut previous = 0;
    for pair in text.windows(2) {
        match (previous, pair[0]) {
            (_, b'(' | b'[' | b'{') => open.push(std::mem::take(&mut current)),
            (_, b')' | b']' | b'}') => {
                if let Some(outer) = open.pop() {
                    // The group is still a link in a chain such as `f()()`.
                    current =
                        merge(outer, Group { own: OTHER, inner: current.own + current.inner });
                }
            }
            (b'=', b'>') => {}
            (_, b'\'' | b'"' | b'`' | b'/' | b'>') | (b'<', b'!') => {
                current = open.drain(..).fold(current, merge);
            }
            _ => {}
        }
        current.own += cost(pair);
        previous = pair[0];
    }
    let all = open.into_iter().fold(current, merge);
    all.own + all.inner
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_cost_less_than_nesting() {
        assert!(needed(&"{ f(a[0], b[1]) } ".repeat(100), 0) < 30 * OPENER);
        assert!(needed(&("[".repeat(100) + &"] ".repeat(100)), 0) >= 100 * OPENER);
    }

    #[test]
    fn a_bracket_that_may_be_text_closes_nothing() {
        for level in ["[']',", "[\"]\",", "[`]`,", "[/*]*/", "[//]\n", "[<b>]</b>,", "[<!--]\n"] {
            assert!(needed(&level.repeat(100), 0) >= 100 * OPENER, "{level}");
        }
    }
}
