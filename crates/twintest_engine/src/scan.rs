//! Counting bytes, which is done to all the text of a run.

/// Short runs of narrow sums let the compiler use vector instructions.
#[inline]
pub(crate) fn count_bytes(bytes: &[u8], is_counted: impl Fn(u8) -> bool) -> usize {
    let count = |run: &[u8]| run.iter().map(|&byte| u8::from(is_counted(byte))).sum::<u8>();
    bytes.chunks(128).map(|run| usize::from(count(run))).sum()
}
