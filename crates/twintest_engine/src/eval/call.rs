//! Follows calls.

use super::scope::Receiver;
use super::value::{Guard, Op, Shape, Value, Values};
use super::{Env, Evaluator, Host, Origin, fuel};
use crate::syntax::{Flags, Kind, Node};

/// How often a function may be under way at once when its arguments or its guards are unknown.
const MAX_UNKNOWN_RECURSION: usize = 2;

#[derive(Clone)]
pub(crate) struct Call<'t> {
    pub(crate) callee: Value<'t>,
    pub(crate) this: Value<'t>,
    pub(crate) arguments: Values<'t>,
    pub(crate) is_new: bool,
    /// Nothing uses its result.
    pub(crate) is_discarded: bool,
    /// The call as it is written, or the nearest code when it is not.
    pub(crate) at: Node<'t>,
    /// The frame that `at` runs in, if it is the call as written.
    pub(crate) env: Option<Env>,
}

/// A function that is under way.
pub(super) struct Activation<'t> {
    function: Node<'t>,
    /// The call as it is written, if it is.
    site: Option<Node<'t>>,
    is_discarded: bool,
    guard: Guard,
    returns: Vec<(Guard, Value<'t>)>,
    yields: Vec<Value<'t>>,
}

impl<'t> Call<'t> {
    /// A call that a built-in or the host makes.
    pub(crate) fn implicit(callee: Value<'t>, arguments: Values<'t>, at: Node<'t>) -> Call<'t> {
        Call {
            callee,
            this: Value::Undefined,
            arguments,
            is_new: false,
            is_discarded: false,
            at,
            env: None,
        }
    }

    pub(crate) fn argument(&self, index: usize) -> Value<'t> {
        self.arguments.get(index).copied().unwrap_or_default()
    }
}

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    pub(crate) fn call(&mut self, call: &Call<'t>) -> Value<'t> {
        self.step(|ev| ev.follow(call).unwrap_or_else(|| ev.call_unknown(call)))
    }

    /// The call that is written at `at`.
    pub(super) fn written_call(
        &self,
        callee: Value<'t>,
        arguments: Values<'t>,
        at: Node<'t>,
        env: Env,
    ) -> Call<'t> {
        Call {
            env: Some(env),
            is_discarded: self.is_discarded(at),
            ..Call::implicit(callee, arguments, at)
        }
    }

    /// A result is also discarded when it is only returned, or awaited with others, to no use.
    fn is_discarded(&self, expression: Node<'t>) -> bool {
        let parent = expression.parent();
        match parent.kind() {
            Kind::Return => self.activations.last().is_some_and(|it| it.is_discarded),
            Kind::Await | Kind::Chain => self.is_discarded(parent),
            _ => expression
                .gathering()
                .map_or_else(|| expression.is_discarded(), |it| self.is_discarded(it)),
        }
    }

    pub(super) fn invoke_method(
        &mut self,
        method: Value<'t>,
        this: Value<'t>,
        arguments: Values<'t>,
        at: Node<'t>,
    ) -> Value<'t> {
        self.call(&Call { this, ..Call::implicit(method, arguments, at) })
    }

    /// The calls that are under way as they are written, from `depth` inwards.
    pub(crate) fn call_sites(&self, depth: usize) -> impl Iterator<Item = Node<'t>> {
        self.activations.iter().skip(depth).filter_map(|activation| activation.site)
    }

    pub(crate) fn call_depth(&self) -> usize {
        self.activations.len()
    }

    pub(crate) fn is_running(&self, function: Node<'t>) -> bool {
        self.activations.iter().any(|activation| activation.function == function)
    }

    pub(super) fn follow(&mut self, call: &Call<'t>) -> Option<Value<'t>> {
        match self.heap.shape(call.callee) {
            Some(Shape::Closure { .. }) if call.is_new => {
                let this = self.record([], call.at);
                let result = self.invoke(&Call { this, ..call.clone() }, false)?;
                let constructor = self.term(Op::Tuple, [call.callee], call.at);
                self.record_change(this, constructor, call.at);
                return Some(if result.is_primitive() { this } else { result });
            }
            Some(Shape::Closure { .. }) => return self.invoke(call, false),
            Some(Shape::Class { .. }) => return self.instantiate(call),
            _ => {}
        }
        if let Some(result) = H::call(self, call).or_else(|| self.call_builtin(call)) {
            return Some(result);
        }
        if let Some((Op::Choice, &[condition, then, otherwise])) = self.heap.term(call.callee) {
            return Some(self.select(condition, call.at, |ev, side| {
                ev.call(&Call { callee: if side { then } else { otherwise }, ..call.clone() })
            }));
        }
        let opened = self.open_callee(call)?;
        // A re-exported global such as `vi`, or a regex, says more about a call that stays unknown.
        let is_telling = matches!(
            self.heap.shape(self.heap.access_root(opened.callee)),
            Some(Shape::Global(_) | Shape::Regex(_))
        );
        self.step(|ev| if is_telling { Some(ev.call(&opened)) } else { ev.follow(&opened) })
    }

    /// Runs a closure. With `metered`, each of its statements has a budget of its own.
    /// `None` for recursion that no known value would end, and for a generator until its values
    /// are needed.
    pub(crate) fn invoke(&mut self, call: &Call<'t>, metered: bool) -> Option<Value<'t>> {
        let function = self.heap.function(call.callee)?;
        let is_unknown = |it: &&Activation| {
            it.function == function && (self.mode.survey || it.guard != self.guard)
        };
        if function.is(Flags::GENERATOR) && !self.mode.survey && !self.mode.eager
            || self.activations.iter().filter(is_unknown).count() >= MAX_UNKNOWN_RECURSION
        {
            return None;
        }
        if self.activations.len() >= fuel::MAX_CALL_DEPTH {
            self.fuel.drain();
            return Some(Value::Undefined);
        }
        let site = call.env.map(|_| call.at);
        self.activations.push(Activation {
            function,
            site,
            is_discarded: call.is_discarded,
            guard: self.guard,
            returns: Vec::new(),
            yields: Vec::new(),
        });
        let env = self.bind_parameters(call, usize::MAX)?;
        let flow = self.run_statements(function.parts::<3>()[2].children(), env, metered);
        let Activation { mut returns, yields, .. } = self.activations.pop()?;
        let mut result = match returns.last() {
            Some(&(_, last)) if flow.returned() => {
                returns.pop();
                last
            }
            _ if flow.threw() => self.code(function, env),
            _ => Value::Undefined,
        };
        for (guard, value) in returns.into_iter().rev() {
            result = self.choice(guard.into(), value, result, call.at);
        }
        if function.is(Flags::GENERATOR) {
            result = self.list(yields, call.at);
            self.heap[result.object()?].is_iterator = true;
        } else if function.is(Flags::ASYNC) {
            result = self.term(Op::Promise, [result], call.at);
        }
        Some(result)
    }

    /// A frame for a closure, in which its first `count` parameters have their arguments.
    pub(crate) fn bind_parameters(&mut self, call: &Call<'t>, count: usize) -> Option<Env> {
        let closure = self.heap.get(call.callee)?;
        let (&Shape::Closure { env, home }, function) = (&closure.shape, closure.origin) else {
            return None;
        };
        let env = self.new_frame(function, Some(env));
        if !function.is(Flags::ARROW) {
            let receiver = Receiver { this: call.this, arguments: call.arguments.clone(), home };
            self.heap[env].receiver = Some(Box::new(receiver));
        }
        let [name, parameters] = function.parts();
        if !function.is(Flags::DECLARATION) {
            self.bind(name, call.callee, env, Some(Origin::Received));
        }
        self.bind_list(
            parameters.children().take(count),
            &call.arguments,
            env,
            Some(Origin::Received),
        );
        for field in parameters.children().filter(|it| it.kind() == Kind::ParameterProperty) {
            let name = field.descendants().find_map(Node::symbol);
            if let (Some(slot), Value::Object(this)) =
                (name.and_then(|it| self.heap.lookup(it, env)), call.this)
            {
                let value = self.slot_value(slot);
                self.heap[this].properties.insert(field.text(), value);
            }
        }
        Some(env)
    }

    pub(super) fn note_return(&mut self, value: Value<'t>) {
        if let Some(activation) = self.activations.last_mut() {
            activation.returns.push((self.guard, value));
        }
    }

    /// A generator runs to its end at once, and gives all that it yields as an array.
    pub(super) fn note_yield(&mut self, value: Value<'t>, at: Node<'t>) {
        let Some(entered) = self.activations.last().map(|activation| activation.guard) else {
            return;
        };
        let repeats = self.mode.survey || at.owner().0.is(Flags::ASYNC) || !at.is_discarded();
        let values =
            if at.is(Flags::GENERATOR) { self.elements(value, at) } else { Some(vec![value]) };
        let values =
            match (values.filter(|_| !repeats), self.guard.filter(|&it| Some(it) != entered)) {
                (Some(values), None) => values,
                (Some(values), Some(guard)) => {
                    values.into_iter().map(|it| self.maybe(guard.into(), it, at)).collect()
                }
                (None, guard) => vec![self.term(Op::Spread, [value, guard.into()], at)],
            };
        self.activations
            .last_mut()
            .into_iter()
            .for_each(|activation| activation.yields.extend(&values));
    }

    /// Runs `run` as if no call were under way.
    pub(super) fn at_top_level<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let activations = std::mem::take(&mut self.activations);
        let result = run(self);
        self.activations = activations;
        result
    }

    pub(crate) fn is_text(&self, value: Value<'t>) -> bool {
        value.as_str().is_some() || matches!(self.heap.term(value), Some((Op::Concat, _)))
    }
}
