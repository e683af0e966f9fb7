//! Bounds the stack that oxc takes for a text, without lexing it.
//!
//! An overflow aborts the process, so the bound may be far too high but never too low.
//! The costs are above the worst that was measured.

use crate::scan::count_bytes;

/// What a level costs that one of `([{<` opens.
const OPENER: usize = 4096;
/// What a level costs that an operator or a keyword opens.
const OTHER: usize = 1024;

/// The bound is made tighter only until it is within `enough`.
pub(super) fn needed(text: &str, enough: usize) -> usize {
    let bounds: [fn(&[u8]) -> usize; 3] =
        [|text| text.len() * OPENER, with_each_byte_a_level, with_nothing_closed];
    let mut bounds = bounds.into_iter().map(|bound| bound(text.as_bytes()));
    bounds.find(|&bound| bound <= enough).unwrap_or_else(|| with_groups_closed(text.as_bytes()))
}

fn with_each_byte_a_level(text: &[u8]) -> usize {
    text.len() * OTHER + count_bytes(text, |it| is_any(it, b"([{<")) * (OPENER - OTHER)
}

fn with_nothing_closed(text: &[u8]) -> usize {
    // Short runs of narrow sums let the compiler use vector instructions.
    let runs = text.chunks(1024).zip(text.get(1..).unwrap_or_default().chunks(1024));
    let levels = |(run, next): (&[u8], &[u8])| {
        run.iter().zip(next).map(|(&byte, &next)| u16::from(levels(byte, next))).sum::<u16>()
    };
    runs.map(|run| usize::from(levels(run)) * OTHER).sum()
}

/// What `byte` costs, in units of `OTHER`. A word is paid for at its last letter.
#[inline]
fn levels(byte: u8, next: u8) -> u8 {
    let is_word = |it: u8| ((it | 0x20).wrapping_sub(b'a') < 26) | (it.wrapping_sub(b'0') < 10);
    let is_free = is_any(byte, b")]},;") | (byte <= b' ') | is_word(byte) & is_word(next);
    u8::from(!is_free) + u8::from(is_any(byte, b"([{<")) * (OPENER / OTHER - 1) as u8
}

#[inline]
fn is_any(byte: u8, set: &[u8]) -> bool {
    set.iter().fold(false, |found, &it| found | (it == byte))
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
    // Worked out apart from the loop below, so that vector instructions can do it.
    let costs: Vec<u8> = text.windows(2).map(|pair| levels(pair[0], pair[1])).collect();
    for (&byte, cost) in text.iter().zip(costs) {
        match (previous, byte) {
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
        current.own += usize::from(cost) * OTHER;
        previous = byte;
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
