//! Runs the collection phase of a test file: its module and its suite callbacks.
//!
//! The runner's API is a handful of native values. Tables, loops, helpers and wrappers need no
//! code here, because the evaluator runs them and they end in calls of those natives.

mod chain;
mod fixtures;
mod handle;
mod header;
mod host;
mod implied;
mod proxy;
mod register;
mod subtests;
mod table;

use std::rc::Rc;

use oxc_allocator::Allocator;

pub(crate) use fixtures::{Fixture, fixtures_of};

pub(crate) use host::{Collector, api_value, doubles_action, mock_behind};

use crate::eval::{Effect, Env, Evaluator, Guard, Heap, Value, Values};
use crate::key::Key;
use crate::project::Project;
use crate::reason::Reason;
use crate::runner::Marks;
use crate::summary::{HookKind, HookOrder, Title};
use crate::syntax::{Modules, Node, Tree};

/// An evaluator that has collected a file. Its host holds what was registered.
pub(crate) type Collection<'t> = Evaluator<'t, Collector<'t>>;

/// An index into `Collector::suites`. The file itself is suite 0.
pub(crate) type SuiteId = usize;

pub(crate) struct Suite<'t> {
    pub(crate) entry: Entry<'t>,
    /// It stands for a test, and holds its subtests.
    pub(crate) is_test: bool,
    pub(crate) children: Vec<Child>,
    /// Those that run after tests are listed last first.
    pub(crate) hooks: Vec<Hook<'t>>,
    /// What its callback did besides registering.
    pub(crate) effects: Vec<Effect<'t>>,
    /// Each with the number of tests that were registered before it.
    overrides: Vec<(Fixture<'t>, usize)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Child {
    Suite(SuiteId),
    Test(usize),
}

pub(crate) struct Test<'t> {
    pub(crate) entry: Entry<'t>,
    fixtures: Rc<[Fixture<'t>]>,
    /// The frame in which its parameters have the cells of its row, and how many of them do.
    pub(crate) cells: Option<(Env, usize)>,
    /// Why it cannot be compared, if collection already knows.
    pub(crate) gap: Option<(Reason, Node<'t>)>,
}

/// What tests and suites have in common.
#[derive(Clone)]
pub(crate) struct Entry<'t> {
    pub(crate) title: Title,
    /// The call of the runner's function.
    pub(crate) call: Node<'t>,
    /// The call of a wrapper that was given the callback and registers nothing else.
    pub(crate) wrapper: Option<Node<'t>>,
    /// `None` for the file.
    pub(crate) parent: Option<SuiteId>,
    /// Undefined for a todo.
    pub(crate) callback: Value<'t>,
    pub(crate) settings: Settings<'t>,
    pub(crate) guard: Guard,
    pub(crate) row: Option<Box<Row<'t>>>,
}

/// The modifiers of a test or suite, with those that it inherits.
#[derive(Clone, Default)]
pub(crate) struct Settings<'t> {
    pub(crate) marks: Marks,
    /// Sorted by name.
    pub(crate) options: Vec<(&'t str, Value<'t>)>,
    /// Each with the value at which it makes the test skip.
    pub(crate) conditions: Vec<(Value<'t>, bool)>,
}

#[derive(Clone)]
pub(crate) struct Row<'t> {
    pub(crate) table: u32,
    /// The table as it was given.
    pub(crate) source: Value<'t>,
    pub(crate) index: u32,
    pub(crate) value: Value<'t>,
    /// Where it is written: its first node and its last.
    pub(crate) written: Option<[Node<'t>; 2]>,
    /// What the callback is called with, before any test context.
    pub(crate) arguments: Values<'t>,
    pub(crate) takes_context: bool,
    /// Whether it is spread is unknown, so `arguments` is a guess.
    pub(crate) is_guess: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Hook<'t> {
    pub(crate) kind: HookKind,
    pub(crate) suite: SuiteId,
    pub(crate) call: Node<'t>,
    pub(crate) callback: Value<'t>,
    pub(crate) timeout: Value<'t>,
    pub(crate) guard: Guard,
}

pub(crate) fn collect<'t>(
    tree: &'t Tree,
    project: &'t Project,
    modules: &'t Modules,
    arena: &'t Allocator,
) -> Collection<'t> {
    let setup: Vec<_> =
        project.setup_files.iter().filter_map(|file| modules.get(file).ok()).collect();
    let mut ev = Evaluator::new(Collector::new(tree, project, &setup), modules, arena);
    for tree in setup.into_iter().filter(|tree| modules.uses_runner(&tree.path)) {
        ev.load(tree);
    }
    ev.host.env = Some(ev.run(tree));
    ev.host.suites[0].effects = std::mem::take(&mut ev.effects);
    register::finish_suite(&mut ev, 0);
    register::bind_cells(&mut ev);
    if !ev.host.runner.subtests.is_empty() {
        subtests::collect(&mut ev);
    }
    register::drop_shared_wrappers(&mut ev.host);
    implied::after_collecting(&mut ev);
    if project.hook_order == HookOrder::AsWritten {
        ev.host.suites.iter_mut().for_each(Suite::reverse_after_hooks);
    }
    ev
}

impl Suite<'_> {
    fn reverse_after_hooks(&mut self) {
        let is_after =
            |hook: &mut Hook| matches!(hook.kind, HookKind::AfterEach | HookKind::AfterAll);
        let after: Vec<_> = self.hooks.extract_if(.., is_after).collect();
        self.hooks.extend(after.into_iter().rev());
    }
}

impl<'t> Entry<'t> {
    /// The call that users see as declaring it.
    pub(crate) fn site(&self) -> Node<'t> {
        self.wrapper.unwrap_or(self.call)
    }

    /// The call together with the callback written for it.
    pub(crate) fn declaration(&self, heap: &Heap<'t>) -> Key {
        let place = |node: Node<'_>| {
            Key::of(node.tree.path.as_os_str().as_encoded_bytes()).then(u64::from(node.id().0))
        };
        [Some(self.call), self.wrapper, heap.function(self.callback)]
            .into_iter()
            .flatten()
            .map(place)
            .collect()
    }

    /// Its callback, and those that its wrapper was given.
    pub(crate) fn functions(&self, heap: &Heap<'t>) -> impl Iterator<Item = Node<'t>> + use<'t> {
        let forwarded =
            self.wrapper.into_iter().flat_map(Node::arguments).filter(|it| it.is_callable());
        heap.function(self.callback).into_iter().chain(forwarded)
    }
}

impl<'t> Collector<'t> {
    /// Tells this file from all others.
    pub(crate) fn file_key(&self) -> Key {
        self.project.resolver.tree().key(&self.tree.path)
    }

    /// `suite` and the suites around it, innermost first.
    pub(crate) fn enclosing(&self, suite: Option<SuiteId>) -> impl Iterator<Item = &Suite<'t>> {
        std::iter::successors(suite, |&id| self.suites[id].entry.parent).map(|id| &self.suites[id])
    }

    /// The same, outermost first.
    pub(crate) fn lineage(&self, suite: Option<SuiteId>) -> Vec<&Suite<'t>> {
        let mut lineage: Vec<_> = self.enclosing(suite).collect();
        lineage.reverse();
        lineage
    }

    /// The hooks around the tests of `suite`, outermost first.
    pub(crate) fn hooks_of(
        &self,
        suite: Option<SuiteId>,
    ) -> impl DoubleEndedIterator<Item = &Hook<'t>> {
        self.lineage(suite).into_iter().flat_map(|suite| &suite.hooks)
    }
}
