//! The evaluator's budgets. They count steps and sizes, never time, so all machines agree.

/// What one statement of a module or suite may spend, besides `STEPS_PER_NODE` for its own size.
const STEPS_PER_STATEMENT: usize = 200_000;
/// What a file's statements may spend together, besides `STEPS_PER_NODE` for their own size.
const STEPS_PER_FILE: usize = 3_000_000;
const STEPS_PER_NODE: usize = 20;
/// What a file may spend on values that it can do without, besides `STEPS_PER_TRY` for each.
const SPARE_STEPS: usize = 20_000;
/// Enough to read an imported constant.
const STEPS_PER_TRY: usize = 100;

/// Calls that may be under way at once.
pub(super) const MAX_CALL_DEPTH: usize = 200;
/// Expressions and statements that may be under way at once.
pub(super) const MAX_NESTING: u32 = 5_000;
/// The longest array or string that is worked out. A longer one stays a term.
pub(super) const MAX_LENGTH: usize = 100_000;
/// Objects and terms that one evaluation may make. Nothing is freed before its end.
pub(super) const MAX_OBJECTS: usize = 2_000_000;
/// Modules that one evaluation may open.
pub(super) const MAX_MODULES: usize = 2_000;

pub(super) struct Fuel {
    left: usize,
    /// What is left of `STEPS_PER_FILE`.
    reserve: usize,
    /// What is left of `SPARE_STEPS`.
    spare: usize,
}

/// The fuel that was set aside for an inner budget.
pub(super) struct Outer {
    left: usize,
    borrowed: usize,
}

impl Fuel {
    pub(super) fn new() -> Fuel {
        Fuel { left: STEPS_PER_STATEMENT, reserve: STEPS_PER_FILE, spare: SPARE_STEPS }
    }

    /// Tests do more than the code that registers them.
    pub(super) fn for_observing() -> Fuel {
        Fuel { reserve: 2 * STEPS_PER_FILE, ..Fuel::new() }
    }

    /// Whether there was enough.
    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> bool {
        self.left = self.left.saturating_sub(steps);
        self.left > 0
    }

    /// Pays for work before it is done. Every statement has some fuel of its own, so work that
    /// is paid for afterwards could be had once by each of them.
    pub(super) fn afford(&mut self, steps: usize) -> Option<()> {
        self.spend(steps).then_some(())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.left == 0
    }

    pub(super) fn drain(&mut self) {
        self.left = 0;
    }

    /// Starts a budget of its own for code of this many nodes.
    pub(super) fn open(&mut self, nodes: usize) -> Outer {
        let borrowed = self.reserve.min(STEPS_PER_STATEMENT);
        let left = std::mem::replace(&mut self.left, borrowed + STEPS_PER_NODE * (nodes + 10));
        Outer { left, borrowed }
    }

    /// Ends that budget, and says whether it was enough.
    pub(super) fn close(&mut self, outer: Outer) -> bool {
        let left = std::mem::replace(&mut self.left, outer.left);
        self.reserve = self.reserve.saturating_sub(outer.borrowed.saturating_sub(left));
        left > 0
    }

    /// Starts a budget for work that may be dropped.
    pub(super) fn open_spare(&mut self) -> Outer {
        let left = std::mem::replace(&mut self.left, self.spare + STEPS_PER_TRY);
        Outer { left, borrowed: self.spare }
    }

    /// Ends that budget. The outer one pays for the try.
    pub(super) fn close_spare(&mut self, outer: Outer) {
        let left = std::mem::replace(&mut self.left, outer.left);
        self.spare = self.spare.saturating_sub(outer.borrowed.saturating_sub(left));
        self.spend((outer.borrowed + STEPS_PER_TRY - left).min(STEPS_PER_TRY));
    }
}
