//! Answers the evaluator's questions about the runner's API.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use aho_corasick::AhoCorasick;
use rustc_hash::FxHashMap;

use super::chain::{self, Chain};
use super::header::{self, Header};
use super::{Child, Collection, Entry, Settings, Suite, SuiteId, Test, handle, proxy};
use crate::eval::{Call, EffectKind, Env, Heap, Host, ObjectId, Op, Value, Values};
use crate::key::Key;
use crate::project::Project;
use crate::resolve::Target;
use crate::runner::doubles::{self, Action, Residue};
use crate::runner::{Api, Link, Marks, Runner};
use crate::summary::Title;
use crate::syntax::{Kind, Modules, Node, Tree};

/// What registering may cost in a file, besides `WORK_PER_NODE` for its size. A test or suite
/// costs the size of its callback, so that nested tables cannot multiply without end.
const WORK_PER_FILE: usize = 5_000_000;
const WORK_PER_NODE: usize = 200;

pub(crate) struct Collector<'t> {
    pub(crate) tree: &'t Tree,
    pub(crate) project: &'t Project,
    pub(crate) runner: &'static Runner,
    pub(crate) header: Header<'t>,
    /// The frame of the file, once it has run.
    pub(crate) env: Option<Env>,
    pub(crate) suites: Vec<Suite<'t>>,
    /// In the order they were registered.
    pub(crate) tests: Vec<Test<'t>>,
    /// The callbacks that a running test wants called when it ends.
    pub(crate) cleanups: Vec<Value<'t>>,
    pub(super) current: SuiteId,
    /// How many calls were under way when the current suite's callback began.
    pub(super) call_depth: usize,
    pub(super) tables: u32,
    pub(super) work_left: usize,
    pub(super) natives: Vec<Native<'t>>,
    pub(super) handles: FxHashMap<ObjectId, Child>,
    /// How often the file had awaited when it first registered something.
    pub(super) first_awaits: Option<u32>,
    /// How often the defaults of tests have been changed.
    pub(super) configurations: u32,
    /// The context of the running test.
    pub(crate) context: Value<'t>,
    /// The contexts that inherit their properties, each with its parent.
    pub(crate) prototypes: FxHashMap<ObjectId, Value<'t>>,
}

#[derive(Clone)]
pub(super) enum Native<'t> {
    /// The runner's module as a whole.
    Module,
    Chain(Chain<'t>),
    /// The context of a test, whose subtests go in this suite.
    Context(SuiteId),
}

impl<'t> Collector<'t> {
    pub(super) fn new(tree: &'t Tree, project: &'t Project, setup: &[&'t Tree]) -> Collector<'t> {
        let runner = Runner::of(project.runner);
        let header = Header::read(tree, project, runner, setup);

        let marks = if project.concurrent { Marks::CONCURRENT } else { Marks::empty() };
        let file = Entry {
            title: Title { text: "".into(), known: true },
            call: tree.root(),
            wrapper: None,
            parent: None,
            callback: Value::Undefined,
            settings: Settings { marks, ..Settings::default() },
            guard: None,
            row: None,
        };
        Collector {
            tree,
            project,
            runner,
            header,
            env: None,
            suites: vec![Suite::new(file)],
            tests: Vec::new(),
            cleanups: Vec::new(),
            current: 0,
            call_depth: 0,
            tables: 0,
            work_left: WORK_PER_FILE + WORK_PER_NODE * tree.root().descendants().len(),
            natives: Vec::new(),
            handles: FxHashMap::default(),
            first_awaits: None,
            configurations: 0,
            context: Value::Undefined,
            prototypes: FxHashMap::default(),
        }
    }
}

pub(super) fn native<'t>(ev: &mut Collection<'t>, native: Native<'t>, at: Node<'t>) -> Value<'t> {
    let key = match &native {
        Native::Module => Key::default(),
        Native::Chain(chain) => chain.key(),
        Native::Context(suite) => ev.host.file_key().then(*suite as u64),
    };
    ev.host.natives.push(native);
    ev.native(ev.host.natives.len() as u32 - 1, key, at)
}

pub(super) fn as_native<'e, 't>(
    ev: &'e Collection<'t>,
    value: Value<'t>,
) -> Option<&'e Native<'t>> {
    Some(&ev.host.natives[ev.heap.native(value)? as usize])
}

fn export<'t>(ev: &mut Collection<'t>, name: &str, at: Node<'t>) -> Option<Value<'t>> {
    Some(api_value(ev, ev.host.runner.export(name)?, at))
}

pub(crate) fn api_value<'t>(ev: &mut Collection<'t>, api: Api, at: Node<'t>) -> Value<'t> {
    match api {
        Api::Library(name) => ev.plain_global(name, at),
        Api::Double(name) => {
            let library = ev.plain_global(doubles::LIBRARY, at);
            ev.term(Op::Member(name), [library], at)
        }
        Api::Scratch => ev.term(Op::Tuple, [], at),
        api => native(ev, Native::Chain(Chain::new(api)), at),
    }
}

impl<'t> Host<'t> for Collector<'t> {
    fn resolve(&self, importer: &Path, specifier: &str) -> Target {
        self.project.resolver.resolve(importer, specifier)
    }

    fn may_open(&self, target: &Target) -> bool {
        !self.header.mocked.contains(&target.key)
    }

    fn follows(&self, modules: &Modules, file: &Arc<Path>) -> bool {
        modules.uses_runner(file)
    }

    /// Reading every import would cost as much as parsing the tests, so the path must suggest it.
    fn may_act_on_load(&self, modules: &Modules, importer: &Path, specifier: &str) -> bool {
        static WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
            let words = ["test", "spec", "shared", "setup", "suite", "contract", "common", "hooks"];
            AhoCorasick::builder()
                .prefilter(false)
                .build(words)
                .expect("the words are few and short")
        });
        let name = specifier.rsplit('/').next().unwrap_or(specifier);
        let file = WORDS.is_match(name).then(|| self.resolve(importer, specifier).file).flatten();
        let calls = |tree: &Tree| {
            tree.root().children().any(|it| it.kind() == Kind::Statement || it.kind().is_loop())
        };
        file.is_some_and(|file| self.follows(modules, &file) && modules.get(&file).is_ok_and(calls))
    }

    fn import(
        ev: &mut Collection<'t>,
        specifier: &'t str,
        name: &'t str,
        at: Node<'t>,
    ) -> Option<Value<'t>> {
        if !ev.host.runner.modules.contains(&specifier) {
            return None;
        }
        if name == "*" { Some(native(ev, Native::Module, at)) } else { export(ev, name, at) }
    }

    fn global(ev: &mut Collection<'t>, name: &'t str, at: Node<'t>) -> Option<Value<'t>> {
        if ev.host.project.globals { export(ev, name, at) } else { None }
    }

    fn member(
        ev: &mut Collection<'t>,
        object: Value<'t>,
        name: &'t str,
        at: Node<'t>,
    ) -> Option<Value<'t>> {
        match (as_native(ev, object), ev.heap.global_name(object), name) {
            (Some(Native::Module), ..) => export(ev, name, at).or_else(|| {
                let default = export(ev, "default", at)?;
                Self::member(ev, default, name, at)
            }),
            (Some(Native::Chain(chain)), ..) => match ev.host.runner.link(name)? {
                Link::Api(api) => Some(api_value(ev, api, at)),
                link => {
                    let chain = chain.clone().linked(link)?;
                    Some(native(ev, Native::Chain(chain), at))
                }
            },
            (Some(&Native::Context(suite)), ..) => {
                let &(_, api) = ev.host.runner.subtests.iter().find(|(known, _)| *known == name)?;
                let mut chain = Chain::new(api);
                chain.suite = Some(suite);
                Some(native(ev, Native::Chain(chain), at))
            }
            (_, Some("import.meta"), "vitest") if std::ptr::eq(at.tree, ev.host.tree) => {
                Some(native(ev, Native::Module, at))
            }
            (_, Some("import.meta"), "vitest") => Some(Value::Undefined),
            (_, Some("import.meta"), "env") => Some(ev.plain_global("import.meta.env", at)),
            _ => proxy::member(ev, object, name, at).or_else(|| {
                let parent = *ev.host.prototypes.get(&object.object()?)?;
                Some(ev.member(parent, name, at))
            }),
        }
    }

    fn call(ev: &mut Collection<'t>, call: &Call<'t>) -> Option<Value<'t>> {
        if let Some(chain) = chain::of(ev, call.callee) {
            return Some(chain::call(ev, chain, call));
        }
        if let Some(result) = handle::call(ev, call).or_else(|| proxy::call(ev, call)) {
            return Some(result);
        }
        match doubles_action(&ev.heap, call.callee)? {
            Action::HoistModule if header::is_hoisted_mock(call.at, ev.host.runner) => {
                // The header has it, and an `import()` among its arguments only names the module.
                while ev.effects.pop_if(|effect| call.at.contains(effect.at)).is_some() {}
                Some(ev.heap.method(call.callee)?.0)
            }
            // The same specifier is another module in another folder.
            action if action.takes_specifier() && !ev.mode.observe => {
                let term = ev.import(call.argument(0).as_str()?, "*", call.at);
                ev.log(EffectKind::Call { term, discarded: false }, call.at);
                None
            }
            Action::Set(Residue::GLOBAL) => {
                // The ledger knows a global by its object.
                ev.plain_global(call.argument(0).as_str()?, call.at);
                None
            }
            Action::Configure => {
                ev.host.configurations += 1;
                None
            }
            Action::HoistCode | Action::Run => {
                let term = ev.term(Op::Call, [call.callee, call.argument(0)], call.at);
                ev.log(EffectKind::Call { term, discarded: false }, call.at);
                Some(ev.call(&Call::implicit(call.argument(0), Values::new(), call.at)))
            }
            Action::Cast if ev.heap.method(call.callee)?.1 == "mocked" => Some(call.argument(0)),
            // A mock only stores what it is given. It runs when the mock is called.
            action @ (Action::Make
            | Action::Set(Residue::IMPLEMENTATION)
            | Action::Add(Residue::QUEUE)) => {
                let term = ev.term(
                    Op::Call,
                    [call.callee].into_iter().chain(call.arguments.iter().copied()),
                    call.at,
                );
                if action != Action::Make {
                    let mock = mock_behind(&ev.heap, ev.heap.method(call.callee)?.0);
                    ev.log(EffectKind::Call { term, discarded: call.is_discarded }, call.at);
                    ev.record_change(mock, term, call.at);
                }
                Some(term)
            }
            _ => None,
        }
    }

    /// What a module registers as it loads belongs to the file as a whole.
    fn load_module(ev: &mut Collection<'t>, load: impl FnOnce(&mut Collection<'t>)) {
        let outer = (std::mem::take(&mut ev.host.current), std::mem::take(&mut ev.host.call_depth));
        load(ev);
        (ev.host.current, ev.host.call_depth) = outer;
    }
}

/// What `callee` does, if it makes or changes test doubles.
pub(crate) fn doubles_action<'t>(heap: &Heap<'t>, callee: Value<'t>) -> Option<Action> {
    let is_tracker = |value| heap.global_name(value) == Some(doubles::TRACKER);
    let Some((mut receiver, name)) = heap.method(callee) else {
        return is_tracker(callee).then_some(Action::Make);
    };
    // The methods of `jest` that return nothing else return `jest`.
    while let Some((Op::Call, &[link, ..])) = heap.term(receiver)
        && let Some((inner, link)) = heap.method(link)
        && doubles::library_action(link).is_some_and(Action::returns_library)
    {
        receiver = inner;
    }
    match (heap.global_name(receiver), heap.method(receiver)) {
        (Some(doubles::LIBRARY), _) => doubles::library_action(name),
        (Some(doubles::TRACKER), _) => doubles::tracker_action(name),
        (_, Some((tracker, "timers"))) if is_tracker(tracker) => Some(doubles::timers_action(name)),
        _ => doubles::mock_action(name),
    }
}

/// The mock at the start of a chain such as `mock.mockClear().mockReturnValue(1)`.
pub(crate) fn mock_behind<'t>(heap: &Heap<'t>, mut value: Value<'t>) -> Value<'t> {
    while let Some((Op::Call, &[callee, ..])) = heap.term(value)
        && let Some((mock, name)) = heap.method(callee)
        && doubles::mock_action(name).is_some()
    {
        value = mock;
    }
    value
}
