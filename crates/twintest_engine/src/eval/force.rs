//! Works out again, with imports opened, what was made from them.

use rustc_hash::FxHashSet;

use super::modules::Reach;
use super::value::{ObjectId, Op, Shape, Value, Values};
use super::{Call, Evaluator, Host};
use crate::reason::Reason;
use crate::syntax::{Kind, Node};

/// Why a value is forced, which sets the budget.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Needed,
    Optional,
}

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    /// `value`, forced if this is a place where imports are opened.
    pub(super) fn known(&mut self, value: Value<'t>) -> Value<'t> {
        if self.mode.eager { self.try_force(value) } else { value }
    }

    /// Works out as much of `value` as opening imports allows. The value itself does not change.
    pub(crate) fn force(&mut self, value: Value<'t>) -> Value<'t> {
        self.force_for(Purpose::Needed, value)
    }

    /// `force` on a small budget, for a value that tests can be read without, such as a title or
    /// a condition. Set-up code asks these of a whole product, which is not worth running.
    pub(crate) fn try_force(&mut self, value: Value<'t>) -> Value<'t> {
        self.force_for(Purpose::Optional, value)
    }

    /// Forces what a loop goes over. That is needed if its body may register tests, which takes a
    /// call that is given a function, or one of a helper for its effect.
    pub(super) fn force_loop(&mut self, source: Value<'t>, body: Option<Node<'t>>) -> Value<'t> {
        let may_register = |call: Node| {
            call.kind() == Kind::Call
                && (call.arguments().any(Node::is_callable)
                    || call.method_name().is_none()
                        && (call.is_discarded() || call.is_only_result()))
        };
        let is_needed = || body.is_none_or(|body| body.descendants().any(may_register));
        if self.heap.is_symbolic(source) && is_needed() {
            self.force(source)
        } else {
            self.try_force(source)
        }
    }

    fn force_for(&mut self, purpose: Purpose, value: Value<'t>) -> Value<'t> {
        let Some(id) = value.object().filter(|_| self.heap.is_symbolic(value) && !self.mode.survey)
        else {
            return value;
        };
        if !self.heap[id].history.is_empty() {
            return value;
        }
        if let Some(&forced) = self.imports.forced.get(&id) {
            return forced;
        }
        self.imports.forced.insert(id, value);
        let (guard, mode) = (self.guard, self.mode);
        (self.guard, self.mode.eager) = (self.heap[id].guard, true);
        // What it takes on the way is wanted as much as the value that started it.
        let purpose = *self.mode.purpose.get_or_insert(purpose);
        let origin = self.heap[id].origin;
        let run = |ev: &mut Self| ev.quietly(|ev| ev.step(|ev| ev.recompute(id))).unwrap_or(value);
        let forced = match purpose {
            Purpose::Needed => self
                .metered(origin, run)
                .unwrap_or_else(|| self.unknown(Reason::EvaluationLimit, origin)),
            Purpose::Optional => {
                let outer = mode.purpose.is_none().then(|| self.fuel.open_spare());
                let forced = run(self);
                let is_whole = !self.fuel.is_empty();
                if let Some(outer) = outer {
                    self.fuel.close_spare(outer);
                }
                // Work that was dropped is never done again, since its writes would count twice.
                if is_whole { forced } else { value }
            }
        };
        (self.guard, self.mode) = (guard, mode);
        self.imports.forced.insert(id, forced);
        forced
    }

    fn recompute(&mut self, id: ObjectId) -> Option<Value<'t>> {
        let at = self.heap[id].origin;
        let result = match &self.heap[id].shape {
            Shape::Import { .. } => {
                self.open_import(id.into(), Reach::Any, &mut FxHashSet::default())?
            }
            Shape::Term { op, operands, version, .. } if *version == self.version(operands) => {
                let (op, mut operands) = (*op, Values::from(*operands));
                let this = operands.first().and_then(|&callee| self.heap.method(callee));
                let this = this.map_or(Value::Undefined, |(receiver, _)| self.force(receiver));
                // The arguments of a call are forced as the callee needs them.
                let needed =
                    if matches!(op, Op::Call | Op::New | Op::Choice) { 1 } else { operands.len() };
                operands[..needed].iter_mut().for_each(|operand| *operand = self.force(*operand));
                let first_new = self.heap.next_object();
                let result = self.apply(op, this, operands, at)?;
                // A term like the old one is no progress.
                let is_same = |it: &super::Object<'t>| {
                    it.origin == at && matches!(it.shape, Shape::Term { op: new, .. } if new == op)
                };
                if result.object().is_some_and(|it| it >= first_new && is_same(&self.heap[it])) {
                    return matches!(op, Op::Member(_)).then_some(result);
                }
                result
            }
            _ => return None,
        };
        Some(self.force(result))
    }

    /// Does what a term describes.
    pub(super) fn apply(
        &mut self,
        op: Op<'t>,
        this: Value<'t>,
        operands: Values<'t>,
        at: Node<'t>,
    ) -> Option<Value<'t>> {
        Some(match (op, &operands[..]) {
            (Op::Member(name), &[object]) => self.member(object, name, at),
            (Op::Index, &[object, key]) => self.get(object, key, at),
            (Op::Unary(operator), &[operand]) => self.unary(operator, operand, at),
            (Op::Binary(operator), &[left, right]) => self.binary(operator, left, right, at),
            (Op::Await, &[promise]) => self.await_value(promise, at),
            (Op::Without, &[object, ref keys @ ..]) => self.without(object, keys, at),
            (Op::Concat, _) => self.concat(operands, at),
            (Op::Choice, &[condition, then, otherwise]) => {
                if self.to_bool(condition)? {
                    then
                } else {
                    otherwise
                }
            }
            (Op::Call | Op::New, [callee, arguments @ ..]) => self.follow(&Call {
                this,
                is_new: op == Op::New,
                ..Call::implicit(*callee, arguments.into(), at)
            })?,
            _ => return None,
        })
    }
}
