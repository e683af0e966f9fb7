//! Describes a call that is not followed, and works out what it may do to what it is given.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::value::{Guarded, ObjectId, Op, Shape, Value, Values};
use super::{Call, EffectKind, Evaluator, Host, builtins};
use crate::reason::Reason;
use crate::syntax::Flags;

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    /// Describes a call that is not followed, and puts in doubt what it may change.
    pub(super) fn call_unknown(&mut self, call: &Call<'t>) -> Value<'t> {
        let (at, discarded) = (call.at, call.is_discarded);
        let operands = std::iter::once(call.callee).chain(call.arguments.iter().copied());
        let term = self.term(if call.is_new { Op::New } else { Op::Call }, operands, at);
        let method = self.heap.method(call.callee);
        let is_builtin = self.heap.is_builtin_callee(call.callee);
        let is_regex = |it| matches!(self.heap.shape(it), Some(Shape::Regex(text)) if text.rsplit('/').next().is_some_and(|it| it.contains(['g', 'y'])));
        let mutates =
            method.is_some_and(|(receiver, name)| builtins::is_mutator(name) || is_regex(receiver));
        if let Value::Object(id) = term {
            let generator =
                self.heap.function(call.callee).is_some_and(|it| it.is(Flags::GENERATOR));
            let key = self
                .heap
                .term(call.callee)
                .filter(|(op, _)| *op == Op::Index)
                .and_then(|(_, it)| self.heap.method(it[1]));
            let is_by_symbol = key.is_some_and(|(_, name)| name.ends_with("terator"));
            let has_body = call.is_new
                && matches!(
                    self.heap.global_name(call.callee),
                    Some("Response" | "ReadableStream")
                );
            self.heap[id].is_iterator = generator
                || has_body
                || is_by_symbol
                || method.is_some_and(|(_, name)| builtins::makes_iterator(name));
        }

        let is_callback = |&it: &Value<'t>| {
            self.heap.is_symbolic(it) && discarded || self.heap.function(it).is_some()
        };
        if self.mode.observe || !is_builtin || call.arguments.iter().any(is_callback) {
            self.log(EffectKind::Call { term, discarded }, at);
        } else if mutates
            && let Some((receiver, _)) = method
            && self.heap.get(receiver).is_some_and(|it| it.foreign)
        {
            self.log(EffectKind::Call { term, discarded }, at);
        }
        let seen = self.assignments_seen;
        if self.mode.observe {
            self.run_callbacks(call, term);
        } else {
            self.quietly(|ev| ev.run_callbacks(call, term));
            let source = if discarded { Value::Undefined } else { call.callee };
            self.date(term, source, self.assignments_seen.wrapping_sub(seen));
            if discarded && !is_builtin && call.arguments.iter().all(|it| it.is_primitive()) {
                self.note_outside_write(call.callee);
            }
        }

        if let Some((receiver, _)) = method.filter(|_| mutates || discarded && !is_builtin) {
            self.record_change(receiver, term, at);
        }
        if discarded && !is_builtin && !self.mode.observe {
            for &argument in &call.arguments {
                // What is written in the call itself has no other reader.
                if self.heap.get(argument).is_some_and(|it| it.is_data() && !at.contains(it.origin))
                {
                    self.record_change(argument, term, at);
                }
            }
        }
        term
    }

    /// Unknown code may call the functions that it is given, at any time and with anything.
    fn run_callbacks(&mut self, call: &Call<'t>, term: Value<'t>) {
        let is_titled = call.arguments.len() > 1 && self.is_text(call.argument(0));
        let method = self.heap.method(call.callee);
        let iterated = method.filter(|(_, name)| builtins::iterates(name));
        let is_then = method.is_some_and(|(_, name)| name == "then");
        for &import in call.arguments.iter().filter(|_| self.mode.thorough).collect::<Vec<_>>() {
            if matches!(self.heap.shape(import), Some(Shape::Import { .. })) {
                self.guarded(Guarded::Repeated(Reason::UnreadableLoop), term, call.at, |ev| {
                    let element = ev.term(Op::Element, [call.this], call.at);
                    ev.follow(&Call::implicit(import, Values::from_iter([element]), call.at))
                });
            }
        }
        let mut callbacks: VecDeque<_> = self.callbacks(call).into();
        while let Some((callback, holder)) = callbacks.pop_front().filter(|_| self.fuel.spend(1)) {
            let Some(function) = self.heap.function(callback).filter(|&it| !self.is_running(it))
            else {
                continue;
            };
            let parameters = function.parts::<2>()[1].children().count() as u32;
            let kind = match (is_titled && parameters == 0, iterated) {
                (true, _) => Guarded::Wrapped,
                (_, Some(_)) => Guarded::Repeated(Reason::UnreadableLoop),
                (_, None) => Guarded::Repeated(Reason::UnknownWrapper),
            };
            let result = self.guarded(kind, term, call.at, |ev| {
                let arguments = (0..parameters).map(|index| match iterated {
                    Some((receiver, _)) if index == 0 => ev.term(Op::Element, [receiver], call.at),
                    _ if index == 0 && is_then => ev.term(Op::Await, [call.this], call.at),
                    _ => ev.term(Op::Argument(index), [term], call.at),
                });
                let arguments = arguments.collect();
                let any = || ev.term(Op::Argument(u32::MAX), [term], call.at);
                let this = holder.map_or_else(any, Value::from);
                let is_discarded = call.is_discarded;
                ev.invoke(
                    &Call { this, is_discarded, ..Call::implicit(callback, arguments, call.at) },
                    false,
                )
            });
            // It may also call what they return.
            let is_inner = |&it: &Value<'t>| {
                self.heap.function(it).is_some_and(|it| it != function && function.contains(it))
            };
            let record = result.and_then(|it| self.heap.record(it)).filter(|_| self.mode.observe);
            let methods = record.into_iter().flat_map(|it| it.properties.values().copied());
            callbacks
                .extend(result.into_iter().chain(methods).filter(is_inner).map(|it| (it, None)));
        }
    }

    /// The closures that a call can get at, each with the instance that it is a method of. While observing, that takes in those which its
    /// callee was given earlier, such as the handlers of a router.
    fn callbacks(&mut self, call: &Call<'t>) -> Vec<(Value<'t>, Option<ObjectId>)> {
        let mut pending: Vec<_> =
            call.arguments.iter().rev().filter_map(|it| it.object()).collect();
        let mut instances = FxHashMap::default();
        let is_closure = self.heap.function(call.callee).is_some();
        pending.extend(call.callee.object().filter(|_| self.mode.observe || is_closure));
        let mut closures = Vec::new();
        self.met.clear();
        while let Some(id) = pending.pop().filter(|_| self.fuel.spend(1)) {
            if !self.met.insert(id) {
                continue;
            }
            let object = &self.heap[id];
            // What is written in the call is searched each time. Older values are searched once.
            let is_new = call.at.contains(object.origin)
                || call.arguments.contains(&id.into())
                || call.callee == id.into();
            if !is_new && (!self.mode.observe || !self.searched.insert(id)) {
                continue;
            }
            match &object.shape {
                Shape::Closure { home, .. } => closures
                    .push((id.into(), home.and_then(|class| instances.get(&class).copied()))),
                // The callbacks of an earlier link of the same chain have just been run.
                Shape::Term { op: Op::Call | Op::New, .. }
                    if call.env.is_some() && call.at.contains(object.origin) => {}
                Shape::Term { op: Op::Guard(_) | Op::Argument(_), .. } => {}
                Shape::Record { class: Some(class) } if self.mode.observe => {
                    pending.extend(self.heap.held_by(id));
                    pending.push(*class);
                    instances.insert(*class, id);
                }
                Shape::Class { methods, .. } if self.mode.observe => {
                    pending.extend(methods.values().filter_map(|it| it.object()))
                }
                _ => pending.extend(self.heap.held_by(id)),
            }
        }
        closures
    }

    /// Lets later calls search again the values that earlier ones have searched for callbacks.
    pub(crate) fn forget_searches(&mut self) {
        self.searched.clear();
    }
}
