//! Runs statements.

use oxc_syntax::operator::BinaryOperator;

use super::value::{Guarded, Op, Value, Values};
use super::{Call, DISPOSE, EffectKind, Env, Evaluator, Host, Origin};
use crate::reason::Reason;
use crate::syntax::{DeclarationKind, Flags, Kind, Node, PropertyKind};

/// How a statement ended.
#[derive(Clone, Copy, Default)]
pub(super) struct Flow<'t> {
    /// The jump that it made for certain, unless it made `possible` first.
    certain: Option<Jump<'t>>,
    /// The farthest jump that it may have made, and the condition under which it made any.
    possible: Option<(Jump<'t>, Value<'t>)>,
}

#[derive(Clone, Copy, PartialEq)]
struct Jump<'t> {
    /// The loop, label, `switch`, `try` or function that it ends.
    target: Node<'t>,
    kind: JumpKind,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum JumpKind {
    Leave,
    Continue,
    Throw,
}

impl<'t> Flow<'t> {
    fn jump(target: Node<'t>, kind: JumpKind) -> Flow<'t> {
        Flow { certain: Some(Jump { target, kind }), possible: None }
    }

    /// The flow once the jumps that `lands` accepts have arrived.
    fn after(self, lands: impl Fn(Jump<'t>) -> bool) -> Flow<'t> {
        Flow {
            certain: self.certain.filter(|&jump| !lands(jump)),
            possible: self.possible.filter(|&(jump, _)| !lands(jump)),
        }
    }

    fn leaving(self, statement: Node<'t>) -> Flow<'t> {
        self.after(|jump| jump.target == statement)
    }

    pub(super) fn returned(self) -> bool {
        self.certain.is_some_and(|jump| jump.kind == JumpKind::Leave)
    }

    pub(super) fn threw(self) -> bool {
        self.certain.is_some_and(|jump| jump.kind == JumpKind::Throw)
    }
}

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    /// Runs statements in order. With `metered`, each has a budget of its own.
    pub(super) fn run_statements(
        &mut self,
        statements: impl Iterator<Item = Node<'t>>,
        env: Env,
        metered: bool,
    ) -> Flow<'t> {
        let (guard, mut flow) = (self.guard, Flow::default());
        let mut disposables = Vec::new();
        for statement in statements {
            if let Kind::Declaration(DeclarationKind::Using | DeclarationKind::AwaitUsing) =
                statement.kind()
            {
                disposables.extend(statement.children().map(Node::first));
            }
            let next = if metered {
                self.run_metered(statement, env)
            } else {
                self.run_statement(statement, env)
            };
            if !self.proceed(&mut flow, next, statement) {
                break;
            }
        }
        self.guard = guard;
        for name in disposables.into_iter().rev() {
            let value = name
                .symbol()
                .and_then(|it| self.heap.lookup(it, env))
                .and_then(|it| self.heap[it].value);
            let dispose = self.term(Op::Member(DISPOSE), [value.unwrap_or_default()], name);
            self.call(&Call { is_discarded: true, ..Call::implicit(dispose, Values::new(), name) });
        }
        flow
    }

    /// Adds `next` to `flow`, and guards what follows by it. False when nothing follows.
    fn proceed(&mut self, flow: &mut Flow<'t>, next: Flow<'t>, at: Node<'t>) -> bool {
        flow.certain = next.certain;
        if let Some((jump, condition)) = next.possible {
            self.add_possible(flow, jump, condition, at);
            self.guard = self.new_guard(Guarded::Branch(false), condition, at);
        }
        flow.certain.is_none() && !self.fuel.is_empty()
    }

    fn add_possible(
        &mut self,
        flow: &mut Flow<'t>,
        jump: Jump<'t>,
        condition: Value<'t>,
        at: Node<'t>,
    ) {
        flow.possible = Some(match flow.possible {
            None => (jump, condition),
            Some((other, earlier)) => {
                let farthest = std::cmp::min_by_key(jump, other, |it| (it.target.id(), it.kind));
                (farthest, self.term(Op::Tuple, [earlier, condition], at))
            }
        });
    }

    /// A statement that runs out of budget is surveyed instead, so that all it may have changed
    /// is in doubt and the statements after it still run.
    fn run_metered(&mut self, statement: Node<'t>, env: Env) -> Flow<'t> {
        if let Some(flow) = self.metered(statement, |ev| ev.run_statement(statement, env)) {
            // The file's other tests are worth reading even if it would throw as it loads.
            return flow.after(|jump| jump.kind == JumpKind::Throw);
        }
        let unknown = self.unknown(Reason::EvaluationLimit, statement);
        self.guarded(Guarded::Repeated(Reason::EvaluationLimit), unknown, statement, |ev| {
            ev.metered(statement, |ev| ev.run_statement(statement, env));
        });
        let bindings = statement.descendants().filter(|node| node.kind() == Kind::Binding);
        for symbol in bindings.filter_map(Node::symbol) {
            if let Some(slot) = self.heap.lookup(symbol, env) {
                self.heap[slot].value = Some(self.unknown(Reason::EvaluationLimit, statement));
            }
        }
        self.log(EffectKind::GaveUp(unknown), statement);
        Flow::default()
    }

    fn run_statement(&mut self, node: Node<'t>, env: Env) -> Flow<'t> {
        self.step(|ev| ev.run_node(node, env))
    }

    fn run_node(&mut self, node: Node<'t>, env: Env) -> Flow<'t> {
        match node.kind() {
            Kind::Statement => _ = self.eval(node.first(), env),
            Kind::Declaration(_) => self.declare(node, env, Origin::Declared(env)),
            Kind::Class => _ = self.define_class(node, env),
            Kind::Enum => self.declare_enum(node, env),
            Kind::Namespace => self.declare_namespace(node, env),
            Kind::Import => self.run_import(node),
            Kind::Block => {
                let env = self.enter(node, env);
                return self.run_statements(node.children(), env, false);
            }
            Kind::If => {
                let [test, then, otherwise] = node.parts();
                let test = self.eval(test, env);
                return self.branch(test, node, |ev, side| {
                    ev.run_statement(if side { then } else { otherwise }, env)
                });
            }
            Kind::For | Kind::DoWhile => return self.run_loop(node, env).leaving(node),
            Kind::ForIn | Kind::ForOf => return self.run_for_each(node, env).leaving(node),
            Kind::Switch => return self.run_switch(node, env).leaving(node),
            Kind::Try => return self.run_try(node, env),
            Kind::Labeled => return self.run_statement(node.first(), env).leaving(node),
            Kind::Break | Kind::Continue => return jump(node),
            Kind::Return => {
                let value = self.eval(node.first(), env);
                self.note_return(value);
                return Flow::jump(node.owner().0, JumpKind::Leave);
            }
            Kind::Throw => {
                self.eval(node.first(), env);
                return Flow::jump(node.owner().0, JumpKind::Throw);
            }
            Kind::With => {
                let code = self.code(node, env);
                let body = node.parts::<2>()[1];
                self.guarded(Guarded::Repeated(Reason::UnreadableLoop), code, node, |ev| {
                    ev.run_statement(body, env)
                });
            }
            _ => {}
        }
        Flow::default()
    }

    fn declare(&mut self, declaration: Node<'t>, env: Env, origin: Origin) {
        for declarator in declaration.children() {
            let [pattern, initializer] = declarator.parts();
            let declared = pattern.symbol().and_then(|symbol| self.heap.lookup(symbol, env));
            if initializer.present().is_some()
                || declared.is_some_and(|slot| self.heap[slot].value.is_none())
            {
                let value = self.eval(initializer, env);
                self.bind(pattern, value, env, Some(origin));
            }
        }
    }

    /// Runs the side that `condition` picks, or both.
    fn branch(
        &mut self,
        condition: Value<'t>,
        at: Node<'t>,
        mut side: impl FnMut(&mut Self, bool) -> Flow<'t>,
    ) -> Flow<'t> {
        if let Some(known) = self.truth(condition) {
            return side(self, known);
        }
        let sides = [true, false].map(|it| {
            self.guarded(Guarded::Branch(it), condition, at, |ev| (side(ev, it), ev.guard))
        });
        let certain = sides[0].0.certain.zip(sides[1].0.certain);
        let nearest = certain.map(|(a, b)| {
            std::cmp::max_by_key(a, b, |it| (it.kind != JumpKind::Throw, it.target.id(), it.kind))
        });
        let mut flow = Flow { certain: nearest, possible: None };
        for (side, guard) in sides {
            // Code after a `throw` that was taken never matters, so it needs no guard.
            let jumped =
                side.certain.filter(|&jump| jump.kind != JumpKind::Throw && Some(jump) != nearest);
            for (jump, condition) in
                side.possible.into_iter().chain(jumped.map(|jump| (jump, guard.into())))
            {
                self.add_possible(&mut flow, jump, condition, at);
            }
        }
        flow
    }

    /// Runs code that repeats in an unknown way once, to see what it may do.
    fn survey(
        &mut self,
        node: Node<'t>,
        env: Env,
        turn: impl FnOnce(&mut Self) -> Flow<'t>,
    ) -> Flow<'t> {
        let code = self.code(node, env);
        let flow = self.guarded(Guarded::Repeated(Reason::UnreadableLoop), code, node, turn);
        let jumped = flow.certain.filter(|jump| jump.kind != JumpKind::Throw);
        let jump = flow
            .possible
            .map(|(jump, _)| jump)
            .into_iter()
            .chain(jumped)
            .min_by_key(|it| it.target.id());
        Flow { certain: None, possible: jump.map(|jump| (jump, code)) }
    }

    fn run_loop(&mut self, node: Node<'t>, outer: Env) -> Flow<'t> {
        let mut env = self.enter(node, outer);
        let (test, update, body) = if node.kind() == Kind::DoWhile {
            let [body, test] = node.parts();
            (test, None, body)
        } else {
            let [initializer, test, update, body] = node.parts();
            match initializer.kind() {
                Kind::Declaration(_) => self.declare(initializer, env, Origin::Received),
                _ => _ = self.eval(initializer, env),
            }
            (test, Some(update), body)
        };
        let (guard, mut flow, mut skips_test) = (self.guard, Flow::default(), update.is_none());
        loop {
            let holds = match test.present().filter(|_| !std::mem::take(&mut skips_test)) {
                Some(test) => self.eval(test, env),
                None => Value::Bool(true),
            };
            let next = match self.truth(holds).filter(|_| flow.possible.is_none()) {
                Some(false) => break,
                Some(true) => self
                    .run_statement(body, env)
                    .after(|it| it == Jump { target: node, kind: JumpKind::Continue }),
                None => {
                    let rest = self.survey(node, env, |ev| {
                        // A variable that the header moves on has any of its values in the body.
                        update.inspect(|&update| _ = ev.eval(update, env));
                        ev.run_statement(body, env)
                    });
                    self.proceed(&mut flow, rest, node);
                    break;
                }
            };
            if !self.proceed(&mut flow, next, node) {
                break;
            }
            env = self.next_turn(node, env, outer);
            update.inspect(|&update| _ = self.eval(update, env));
        }
        self.guard = guard;
        flow
    }

    /// Each turn has its own copy of a loop's `let` variables.
    fn next_turn(&mut self, node: Node<'t>, env: Env, outer: Env) -> Env {
        let next = self.enter(node, outer);
        if next != outer {
            for (old, new) in self.heap.slots_of(env).zip(self.heap.slots_of(next)) {
                let value = self.slot_value(old);
                self.initialize(new, value, Origin::Received);
            }
        }
        next
    }

    fn run_for_each(&mut self, node: Node<'t>, outer: Env) -> Flow<'t> {
        let [target, source, body] = node.parts();
        let source = self.eval(source, outer);
        let turn = |ev: &mut Self, value| {
            let env = ev.enter(node, outer);
            let value = if node.is(Flags::ASYNC) { ev.await_value(value, node) } else { value };
            match target.kind() {
                Kind::Declaration(_) => {
                    ev.bind(target.first().first(), value, env, Some(Origin::Received))
                }
                _ => ev.bind(target, value, env, None),
            }
            ev.run_statement(body, env)
                .after(|it| it == Jump { target: node, kind: JumpKind::Continue })
        };
        let values = match node.kind() {
            Kind::ForOf if self.mode.survey => self.listed_objects(source),
            _ if self.mode.survey => None,
            Kind::ForOf => {
                let source = self.force_loop(source, Some(body));
                self.elements(source, node)
            }
            _ => {
                let source = self.force_loop(source, Some(body));
                self.entries(source, node)
                    .map(|it| it.into_iter().map(|(key, _)| Value::String(key)).collect())
            }
        };
        let Some(values) = values else {
            let op = if node.kind() == Kind::ForOf { Op::Element } else { Op::Argument(0) };
            if let Some(stream) =
                source.object().filter(|_| self.mode.observe && node.is(Flags::ASYNC))
            {
                self.heap[stream].is_iterator |= self.heap.is_symbolic(source);
            }
            let any = self.term(op, [source], node);
            return self.survey(node, outer, |ev| turn(ev, any));
        };
        let (guard, mut flow) = (self.guard, Flow::default());
        for value in values {
            let turn_guard = self.guard;
            let next = self.with_element(value, node, &mut |ev, value| {
                let flow = turn(ev, value);
                match flow.certain.filter(|_| ev.guard != turn_guard) {
                    Some(jump) => Flow { certain: None, possible: Some((jump, ev.guard.into())) },
                    None => flow,
                }
            });
            if !self.proceed(&mut flow, next, node) {
                break;
            }
        }
        self.guard = guard;
        flow
    }

    fn run_switch(&mut self, node: Node<'t>, env: Env) -> Flow<'t> {
        let subject = self.eval(node.first(), env);
        let env = self.enter(node, env);
        let cases: Vec<_> = node.children().skip(1).collect();
        self.run_cases(subject, &cases, 0, env)
    }

    /// Tries the cases from `index` on, as a chain of `else if`.
    fn run_cases(
        &mut self,
        subject: Value<'t>,
        cases: &[Node<'t>],
        index: usize,
        env: Env,
    ) -> Flow<'t> {
        let run_from = |ev: &mut Self, index: usize| {
            ev.run_statements(
                cases[index..].iter().flat_map(|case| case.children().skip(1)),
                env,
                false,
            )
        };
        let Some(index) =
            (index..cases.len()).find(|&index| cases[index].first().present().is_some())
        else {
            let default = cases.iter().position(|case| case.first().present().is_none());
            return run_from(self, default.unwrap_or(cases.len()));
        };
        let label = self.eval(cases[index].first(), env);
        let matches = self.binary(BinaryOperator::StrictEquality, subject, label, cases[index]);
        self.branch(matches, cases[index], |ev, side| {
            if side {
                run_from(ev, index)
            } else {
                ev.step(|ev| ev.run_cases(subject, cases, index + 1, env))
            }
        })
    }

    fn run_try(&mut self, node: Node<'t>, env: Env) -> Flow<'t> {
        let [block, handler, finalizer] = node.parts();
        let flow = if handler.present().is_some() {
            // Anything may throw, so whether the block gets to its end is an unknown condition.
            let completes = self.code(block, env);
            self.branch(completes, node, |ev, side| {
                if side {
                    return ev.run_statement(block, env);
                }
                let ([pattern, body], env) = (handler.parts(), ev.enter(handler, env));
                let error = ev.term(Op::Argument(0), [completes], handler);
                ev.bind(pattern, error, env, Some(Origin::Received));
                ev.run_statement(body, env)
            })
        } else {
            self.run_statement(block, env)
        };
        let last = self.run_statement(finalizer, env);
        if last.certain.is_some() { last } else { flow }
    }

    fn declare_enum(&mut self, node: Node<'t>, env: Env) {
        let Value::Object(id) = self.record([], node) else { return };
        self.bind(node.first(), id.into(), env, Some(Origin::Declared(env)));
        let mut previous = Value::Number(-1.0);
        for member in node.children().skip(1) {
            let [key, initializer] = member.parts();
            let key = self.eval(key, env);
            previous = match initializer.present() {
                Some(initializer) => self.eval(initializer, env),
                None => self.binary(BinaryOperator::Addition, previous, Value::Number(1.0), member),
            };
            self.define(id, PropertyKind::Value, key, previous, member);
            if previous.as_str().is_none() {
                self.define(id, PropertyKind::Value, previous, key, member);
            }
        }
    }

    fn declare_namespace(&mut self, node: Node<'t>, outer: Env) {
        let env = self.enter(node, outer);
        self.run_statements(node.children().skip(1), env, false);
        let is_exported = |binding: Node| {
            binding.ancestors().take_while(|&it| it != node).any(|it| it.is(Flags::EXPORTED))
        };
        let mut members = Vec::new();
        for symbol in node.scope_symbols().filter(|symbol| is_exported(symbol.binding())) {
            members.extend(
                self.heap.lookup(symbol, env).map(|slot| (symbol.name(), self.slot_value(slot))),
            );
        }
        let namespace = self.record(members.into_iter().rev(), node);
        self.bind(node.first(), namespace, outer, Some(Origin::Declared(outer)));
    }
}

fn jump(node: Node<'_>) -> Flow<'_> {
    let continues = node.kind() == Kind::Continue;
    let target = match node.bits().checked_sub(1) {
        Some(outer_labels) => {
            let label =
                node.ancestors().filter(|it| it.kind() == Kind::Labeled).nth(outer_labels as usize);
            label.and_then(|label| label.descendants().find(|it| !continues || it.kind().is_loop()))
        }
        None => node
            .ancestors()
            .find(|it| it.kind().is_loop() || !continues && it.kind() == Kind::Switch),
    };
    Flow::jump(target.unwrap_or(node), if continues { JumpKind::Continue } else { JumpKind::Leave })
}
