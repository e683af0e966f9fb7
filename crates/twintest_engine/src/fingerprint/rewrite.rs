//! The two rewrites that make near-duplicates equal: inlining a constant, and swapping statements.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use super::statements::{is_assertion, is_passive_assertion, statements};
use super::walk::Inlined;
use super::writer::Writer;
use super::{Body, Fingerprints};
use crate::eval::is_builtin;
use crate::key::Key;
use crate::syntax::{DeclarationKind, Kind, Node, Symbol};

/// Both rewrites compare statements in pairs, so a longer body is left as it is.
const MAX_STATEMENTS: usize = 200;

impl<'t> Fingerprints<'_, 't> {
    /// `alpha` of the body once it is rewritten as far as it can be.
    pub(crate) fn normal_form(&mut self, body: Body<'t>) -> Option<Key> {
        let (function, _) =
            body.code.filter(|(function, _)| statements(*function).count() <= MAX_STATEMENTS)?;
        let inlined = inlined(function);
        let is_gone =
            |it: Node<'t>| it.first().symbol().is_some_and(|it| inlined.contains_key(&it));
        let kept = statements(function)
            .filter(|it| !matches!(it.kind(), Kind::Declaration(_)) || !it.children().all(is_gone));
        let mut aliases = Aliases::default();
        let mut pending: Vec<_> = kept
            .map(|node| {
                let key = self.key_of_statements(body, &inlined, &[node]);
                Movable::new(node, key, function, &inlined, &mut aliases)
            })
            .collect();
        // Statements that differ only in their variables go by where those are met elsewhere.
        let (mut order, mut placed, anchored) = (Vec::new(), Ranks::default(), anchored(&pending));
        while !pending.is_empty() {
            let is_free = |&index: &usize| {
                pending[..index].iter().all(|earlier| earlier.swaps_with(&pending[index]))
            };
            let rank = |it: &Symbol<'t>| (placed.of(it), anchored.of(it));
            let ranks = |index: usize| pending[index].mentions.iter().map(rank);
            let next = (0..pending.len()).filter(is_free).min_by(|&a, &b| {
                pending[a].key.cmp(&pending[b].key).then_with(|| ranks(a).cmp(ranks(b)))
            })?;
            placed.add(&pending[next]);
            order.push(pending.remove(next).node);
        }
        Some(self.key_of_statements(body, &inlined, &order))
    }

    fn key_of_statements(
        &mut self,
        body: Body<'t>,
        inlined: &Inlined<'t>,
        statements: &[Node<'t>],
    ) -> Key {
        let mut writer = Writer::default();
        self.walk_body(&mut writer, body, |walk| {
            walk.inlined = Some(inlined);
            statements.iter().for_each(|&statement| walk.node(statement));
        });
        self.finish(&writer).alpha
    }
}

/// Numbers variables in the order in which they are met.
#[derive(Default)]
struct Ranks<'t>(FxHashMap<Symbol<'t>, usize>);

impl<'t> Ranks<'t> {
    fn add(&mut self, statement: &Movable<'t>) {
        for &variable in &statement.mentions {
            let next = self.0.len();
            self.0.entry(variable).or_insert(next);
        }
    }

    fn of(&self, variable: &Symbol<'t>) -> usize {
        self.0.get(variable).copied().unwrap_or(usize::MAX)
    }
}

/// Ranks the variables of the fixed statements, in an order that swaps do not disturb.
fn anchored<'t>(statements: &[Movable<'t>]) -> Ranks<'t> {
    let mut fixed: Vec<_> = statements.iter().filter(|it| it.is_fixed).collect();
    fixed.sort_by_key(|it| it.is_passive.then_some(it.key));
    let mut ranks = Ranks::default();
    fixed.into_iter().for_each(|it| ranks.add(it));
    ranks
}

/// The straight-line constants that are read once, with no call, write or `await` before that.
pub(super) fn inlined(function: Node<'_>) -> Inlined<'_> {
    let mut inlined = Inlined::default();
    let steps: Vec<_> = statements(function)
        .take(MAX_STATEMENTS)
        .flat_map(|it| match it.kind() {
            Kind::Declaration(DeclarationKind::Const) => it.children().collect(),
            _ => vec![it],
        })
        .collect();
    // From the last, because inlining a constant moves its calls out of the way of earlier ones.
    for (index, declarator) in
        steps.iter().enumerate().rev().filter(|(_, it)| it.kind() == Kind::Declarator)
    {
        let [name, initializer] = declarator.parts();
        let Some(symbol) = name.symbol().filter(|_| !initializer.is_callable()) else { continue };
        let mut reads = symbol.mentions().filter(|&it| it != name);
        let (Some(read), None) = (reads.next(), reads.next()) else { continue };
        let goal = Goal { read, is_literal: initializer.is_literal_data() };
        let reached =
            steps[index + 1..].iter().try_for_each(|&step| run_until(step, goal, &inlined));
        if read.owner() == (function, true) && reached == ControlFlow::Break(true) {
            inlined.insert(symbol, initializer);
        }
    }
    inlined
}

/// The one place where a constant is read.
#[derive(Clone, Copy)]
struct Goal<'t> {
    read: Node<'t>,
    /// A literal may move past the `expect(..)` whose matcher it is given to.
    is_literal: bool,
}

/// Goes through `node` as it would run. Breaks with true at `goal`, and false at an effect.
fn run_until<'t>(node: Node<'t>, goal: Goal<'t>, inlined: &Inlined<'t>) -> ControlFlow<bool> {
    let moved = |it: Node<'t>| inlined.get(&it.symbol()?).copied();
    match (node.kind(), moved(node)) {
        _ if node == goal.read => return ControlFlow::Break(true),
        (Kind::Function, _) => return ControlFlow::Continue(()),
        (Kind::Declarator, _) if moved(node.first()).is_some() => return ControlFlow::Continue(()),
        (_, Some(initializer)) => return run_until(initializer, goal, inlined),
        _ => node.children().try_for_each(|child| run_until(child, goal, inlined))?,
    }
    let kind = node.kind();
    let is_passed = goal.is_literal
        && kind == Kind::Call
        && node.first().external_name() == Some("expect")
        && node
            .ancestors()
            .find(|&it| it != node && it.kind() != Kind::Member)
            .is_some_and(|it| it.kind() == Kind::Call && it.contains(goal.read));
    if kind.is_invocation() && !is_passed || kind.is_write() || kind == Kind::Await {
        ControlFlow::Break(false)
    } else {
        ControlFlow::Continue(())
    }
}

/// Groups the variables that may hold one another.
#[derive(Default)]
struct Aliases<'t> {
    groups: FxHashMap<Symbol<'t>, Symbol<'t>>,
}

struct Movable<'t> {
    node: Node<'t>,
    key: Key,
    /// The variables that it names, in order.
    mentions: Vec<Symbol<'t>>,
    /// Those, and the ones that they may hold.
    variables: Vec<Symbol<'t>>,
    /// It awaits, asserts, jumps, or uses something from outside the body.
    is_fixed: bool,
    is_passive: bool,
}

impl<'t> Movable<'t> {
    fn new(
        node: Node<'t>,
        key: Key,
        function: Node<'t>,
        inlined: &Inlined<'t>,
        aliases: &mut Aliases<'t>,
    ) -> Movable<'t> {
        let (mut pending, mut variables) = (vec![node], Vec::new());
        let (mut is_fixed, mut is_passive) = (false, is_passive_assertion(node));
        while let Some(code) = pending.pop() {
            is_passive &= code == node
                || !code.descendants().any(|it| it.kind().is_invocation() || it.kind().is_write());
            for it in code.descendants() {
                is_fixed |= match (it.kind(), it.symbol()) {
                    (_, Some(symbol)) => {
                        pending
                            .extend(inlined.get(&symbol).filter(|_| it.kind() == Kind::Identifier));
                        variables.push(symbol);
                        // A function declaration captures from wherever it is written.
                        !function.parts::<3>()[2].contains(symbol.binding())
                            || symbol.binding().parent().is_callable()
                    }
                    (Kind::Global, _) => !is_builtin(it.text()),
                    (kind, _) => {
                        is_assertion(it)
                            || matches!(
                                kind,
                                Kind::Await
                                    | Kind::Return
                                    | Kind::Throw
                                    | Kind::This
                                    | Kind::DynamicImport
                            )
                    }
                };
            }
        }
        let mentions = variables.clone();
        if !is_passive {
            aliases.join(&mut variables);
        }
        Movable { node, key, mentions, variables, is_fixed, is_passive }
    }

    fn swaps_with(&self, later: &Movable<'t>) -> bool {
        self.is_passive && later.is_passive
            || !self.is_fixed
                && !later.is_fixed
                && !self.variables.iter().any(|it| later.variables.contains(it))
    }
}

impl<'t> Aliases<'t> {
    /// Makes one group of `variables` and their groups, and adds the other members to the list.
    fn join(&mut self, variables: &mut Vec<Symbol<'t>>) {
        let Some(&leader) = variables.first() else { return };
        let joined: Vec<_> =
            variables.iter().filter_map(|it| self.groups.get(it).copied()).collect();
        variables.extend(
            self.groups
                .iter()
                .filter(|(_, group)| joined.contains(group))
                .map(|(member, _)| *member),
        );
        variables.sort_unstable_by_key(|it| it.id);
        variables.dedup();
        self.groups.extend(variables.iter().map(|&member| (member, leader)));
    }
}
