//! Turns a panic into a value, so that it costs one file and prints nothing.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::reason::Reason;
use crate::summary::Exclusion;

thread_local! {
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
    static REPORT: Cell<Option<String>> = const { Cell::new(None) };
}

/// Runs `work`. If it panics, the detail holds the message and the place in our source.
pub(crate) fn contain<T>(work: impl FnOnce() -> T) -> Result<T, Exclusion> {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_hook);
    let outer = IS_CONTAINED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CONTAINED.set(outer);
    result.map_err(|_| Exclusion::new(Reason::InternalError, REPORT.take().unwrap_or_default()))
}

/// Any other panic still goes to the hook that was there before.
fn install_hook() {
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_CONTAINED.get() {
            return previous(panic);
        }
        let message = panic.payload_as_str().unwrap_or_default();
        let place = panic.location().map(|at| format!(" ({at})")).unwrap_or_default();
        REPORT.set(Some(format!("{message}{place}")));
    }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_exclusion_that_says_where() {
        let why = contain(|| panic!("no row {}", 3)).unwrap_err();
        assert_eq!(why.reason, Reason::InternalError);
        assert!(why.detail.starts_with("no row 3 (") && why.detail.contains("panics.rs"));
        assert_eq!(contain(|| 1), Ok(1));
    }
}
