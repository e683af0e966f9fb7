//! Runs code that may not run exactly once, and merges what it writes with what was there.

use oxc_syntax::operator::UnaryOperator::LogicalNot;

use super::{Evaluator, Guard, Guarded, Host, Op, Value};
use crate::syntax::Node;

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    pub(crate) fn choice(
        &mut self,
        condition: Value<'t>,
        then: Value<'t>,
        otherwise: Value<'t>,
        at: Node<'t>,
    ) -> Value<'t> {
        let same = match (then, otherwise) {
            (Value::Number(a), Value::Number(b)) => a.to_bits() == b.to_bits(),
            _ => then == otherwise,
        };
        if same { then } else { self.term(Op::Choice, [condition, then, otherwise], at) }
    }

    /// What a place that was made under `born` holds once `new` is written over `old`.
    pub(super) fn overwrite(
        &mut self,
        born: Guard,
        old: Value<'t>,
        new: Value<'t>,
        at: Node<'t>,
    ) -> Value<'t> {
        if self.guard <= born {
            return new;
        }
        // When the two sides of one branch both write, what was there before is gone.
        let side = |guard: Guard| {
            let (id, kind, condition) = self.heap.guards(guard).next()?;
            Some((kind, condition, self.heap[id].guard))
        };
        if let Some((Op::Choice, &[earlier, first, _])) = self.heap.term(old)
            && let Some((Guarded::Branch(this_side), condition, outer)) = side(self.guard)
            && side(earlier.object()) == Some((Guarded::Branch(!this_side), condition, outer))
            && outer <= born
        {
            return self.choice(earlier, first, new, at);
        }
        self.choice(self.guard.into(), new, old, at)
    }

    /// A guard inside the one in force.
    pub(crate) fn new_guard(&mut self, kind: Guarded, subject: Value<'t>, at: Node<'t>) -> Guard {
        match (kind, self.heap.term(subject)) {
            (Guarded::Branch(side), Some((Op::Unary(LogicalNot), &[inner]))) => {
                self.new_guard(Guarded::Branch(!side), inner, at)
            }
            _ => self.term(Op::Guard(kind), [self.guard.into(), subject], at).object(),
        }
    }

    /// Runs `run` under a new guard. Code that repeats is surveyed.
    pub(crate) fn guarded<T>(
        &mut self,
        kind: Guarded,
        subject: Value<'t>,
        at: Node<'t>,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (guard, mode) = (self.guard, self.mode);
        self.guard = self.new_guard(kind, subject, at);
        self.mode.survey |= matches!(kind, Guarded::Repeated(_));
        let result = run(self);
        (self.guard, self.mode) = (guard, mode);
        result
    }
}
