//! Surveys the hooks and fixtures around a test, in the order that the runner calls them.

use super::Run;
use super::ledger::Phase;
use crate::collect::{Fixture, Hook};
use crate::eval::{Effect, EffectKind, Guard, Op, Value, Values};
use crate::summary::HookKind;
use crate::syntax::Node;

/// What is left to do once a test's body has run, last first.
pub(super) enum Teardown<'t> {
    Effects(Vec<Effect<'t>>),
    Callback(Value<'t>, Node<'t>),
}

impl<'t> Run<'_, 't> {
    /// Runs the hooks of these kinds, and returns what they leave to be done afterwards.
    pub(super) fn set_up(
        &mut self,
        hooks: &[Hook<'t>],
        [around, before]: [HookKind; 2],
        given: &Values<'t>,
        guard: Guard,
    ) -> Vec<Teardown<'t>> {
        let mut teardown = Vec::new();
        for hook in hooks.iter().filter(|it| it.kind == around) {
            let inner = self.ev.term(Op::Tuple, [], hook.call);
            let (_, effects) = self.hook(hook, Values::from_iter([inner, given[0]]), guard);
            self.until_call(inner, effects, &mut teardown);
        }
        for hook in hooks.iter().filter(|it| it.kind == before) {
            // Vitest has the suite first or second, depending on its version.
            let arguments = given.iter().cycle().take(2).copied().collect();
            let (result, effects) = self.hook(hook, arguments, guard);
            self.ledger.apply(&self.ev.heap, &effects, Phase::Before);
            if before == HookKind::BeforeAll {
                self.note_handed_out(&effects);
            }
            if self.ev.host.runner.calls_hook_results && self.ev.heap.function(result).is_some() {
                teardown.push(Teardown::Callback(result, hook.call));
            }
        }
        teardown
    }

    pub(super) fn tear_down(
        &mut self,
        hooks: &[Hook<'t>],
        after: HookKind,
        teardown: Vec<Teardown<'t>>,
        given: &Values<'t>,
        guard: Guard,
    ) {
        for hook in hooks.iter().rev().filter(|it| it.kind == after) {
            let (_, effects) = self.hook(hook, given.clone(), guard);
            self.ledger.apply(&self.ev.heap, &effects, Phase::After);
        }
        for step in teardown.into_iter().rev() {
            let effects = match step {
                Teardown::Effects(effects) => effects,
                Teardown::Callback(callback, at) => self.survey(callback, given.clone(), at).1,
            };
            self.ledger.apply(&self.ev.heap, &effects, Phase::After);
        }
    }

    /// A hook under a condition that `guard` does not share may not run.
    fn hook(
        &mut self,
        hook: &Hook<'t>,
        mut arguments: Values<'t>,
        guard: Guard,
    ) -> (Value<'t>, Vec<Effect<'t>>) {
        self.ev.guard =
            hook.guard.filter(|&own| self.ev.heap.guards(guard).all(|(shared, ..)| shared != own));
        if !self.is_followed(hook.callback) {
            arguments.clear();
        }
        self.this = self.receivers[hook.suite];
        let surveyed = self.survey(hook.callback, arguments, hook.call);
        self.ev.guard = None;
        surveyed
    }

    /// Applies the effects up to the call of `callee`, leaves the rest for later, and returns
    /// what it was called with.
    fn until_call(
        &mut self,
        callee: Value<'t>,
        mut effects: Vec<Effect<'t>>,
        teardown: &mut Vec<Teardown<'t>>,
    ) -> Value<'t> {
        let heap = &self.ev.heap;
        let operands = |effect: &Effect<'t>| match effect.kind {
            EffectKind::Call { term, .. } => {
                heap.term(term).map(|(_, operands)| operands).filter(|it| it.contains(&callee))
            }
            _ => None,
        };
        let found = effects
            .iter()
            .enumerate()
            .find_map(|(index, it)| Some((index, operands(it)?.get(1).copied())));
        let rest =
            found.map_or_else(Vec::new, |(index, _)| effects.drain(index..).skip(1).collect());
        self.ledger.apply(heap, &effects, Phase::Before);
        teardown.push(Teardown::Effects(rest));
        found.and_then(|(_, argument)| argument).unwrap_or_default()
    }

    pub(super) fn fixture(
        &mut self,
        fixture: &Fixture<'t>,
        context: Value<'t>,
        teardown: &mut Vec<Teardown<'t>>,
    ) -> Value<'t> {
        if self.ev.heap.function(fixture.value).is_none() {
            return fixture.value;
        }
        let second = self.ev.term(Op::Tuple, [], fixture.at);
        if let Some(cleanup) =
            self.ev.heap.get(context).and_then(|it| it.properties.get("onTestFinished").copied())
        {
            self.ev.define_property(second, "onCleanup", cleanup);
        }
        let (result, effects) = self.survey(
            fixture.value,
            Values::from_iter([context, second, self.ev.host.context]),
            fixture.at,
        );
        let used = self.until_call(second, effects, teardown);
        if fixture.returns { result } else { used }
    }

    /// It is set up once, as if by the file.
    pub(super) fn shared_fixture(&mut self, fixture: &Fixture<'t>, context: Value<'t>) {
        let known =
            self.shared_fixtures.iter().find(|(it, _)| it == fixture).map(|&(_, value)| value);
        let value = known.unwrap_or_else(|| {
            self.ledger.resume(&self.ev.heap);
            let value = self.fixture(fixture, context, &mut Vec::new());
            self.ev.host.cleanups.clear();
            self.shared_fixtures.push((*fixture, value));
            value
        });
        self.ev.define_property(context, fixture.name, value);
    }
}
