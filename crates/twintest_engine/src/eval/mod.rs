//! The partial evaluator: runs what can be known of a program, and describes the rest as terms.
//!
//! It knows no runner. A `Host` resolves imports and answers for the functions that it models.
//!
//! Code that may not run exactly once runs under a *guard*, and what it assigns becomes a choice
//! between the old value and the new. In *survey* mode nothing is taken as known: both sides of
//! each branch and one turn of each loop run, which shows all that the code may do.
//!
//! Invariant: giving up can hide a duplicate, but it cannot invent one. Two values are described
//! alike only if they were made alike.

mod access;
mod builtins;
mod call;
mod class;
mod data;
mod effect;
mod expression;
mod force;
mod fuel;
mod guard;
mod heap;
mod modules;
mod object_set;
mod operators;
mod pattern;
mod scope;
mod statement;
mod unknown_call;
mod value;

use std::path::Path;

use oxc_allocator::Allocator;
use rustc_hash::FxHashMap;

pub(crate) use builtins::number::{parse_float, parse_int};
pub(crate) use builtins::{is_builtin, is_mutator, makes_iterator};
pub(crate) use call::Call;
pub(crate) use data::{Data, Exotic};
pub(crate) use effect::{Effect, EffectKind};
use fuel::Fuel;
pub(crate) use heap::Heap;
pub(crate) use object_set::ObjectSet;
pub(crate) use scope::{Env, Origin, SlotId};
pub(crate) use value::{Guard, Guarded, Object, ObjectId, Op, Shape, Value, Values};

use crate::key::Key;
use crate::reason::Reason;
use crate::resolve::Target;
use crate::syntax::{Modules, Node, Tree};

/// The name that stands for the method which `using` calls.
pub(crate) const DISPOSE: &str = "[Symbol.dispose]";

/// What the evaluator's caller adds to the language. `None` leaves a value symbolic.
pub(crate) trait Host<'t>: Sized {
    fn resolve(&self, importer: &Path, specifier: &str) -> Target;

    /// Whether the file behind `target` is what an import of it gives.
    fn may_open(&self, _target: &Target) -> bool {
        true
    }

    /// Whether to run the functions of a file as they are called. Otherwise a call stays a term
    /// until its value is needed.
    fn follows(&self, modules: &Modules, file: &std::sync::Arc<Path>) -> bool;

    /// Whether to load a module although none of its exports is needed yet.
    fn may_act_on_load(&self, _modules: &Modules, _importer: &Path, _specifier: &str) -> bool {
        false
    }

    /// An export of a module that the host models. The name `*` is the module itself.
    fn import(
        ev: &mut Evaluator<'t, Self>,
        specifier: &'t str,
        name: &'t str,
        at: Node<'t>,
    ) -> Option<Value<'t>>;

    /// A name that the file does not declare, or `import.meta`.
    fn global(ev: &mut Evaluator<'t, Self>, name: &'t str, at: Node<'t>) -> Option<Value<'t>>;

    /// A property of a native or symbolic value.
    fn member(
        ev: &mut Evaluator<'t, Self>,
        object: Value<'t>,
        name: &'t str,
        at: Node<'t>,
    ) -> Option<Value<'t>>;

    /// A call of anything but a closure or a class.
    fn call(ev: &mut Evaluator<'t, Self>, call: &Call<'t>) -> Option<Value<'t>>;

    /// Runs `load`, which evaluates an imported module.
    fn load_module(ev: &mut Evaluator<'t, Self>, load: impl FnOnce(&mut Evaluator<'t, Self>)) {
        load(ev);
    }
}

pub(crate) struct Evaluator<'t, H> {
    pub(crate) host: H,
    pub(crate) heap: Heap<'t>,
    /// What has been done that may matter beyond the values, in order. The caller drains it.
    pub(crate) effects: Vec<Effect<'t>>,
    pub(crate) guard: Guard,
    pub(crate) mode: Mode,
    /// How many `await` expressions have been evaluated.
    pub(crate) awaits: u32,
    /// How often a pattern has been given `null` or `undefined`, at which it throws.
    pub(crate) failed_patterns: u32,
    pub(crate) modules: &'t Modules,
    arena: &'t Allocator,
    fuel: Fuel,
    /// The sum of how often each variable had been assigned when it was read.
    assignments_seen: u32,
    /// How often each module or global has been written to while collecting.
    outside_writes: FxHashMap<Key, u32>,
    nesting: u32,
    /// Whether any `Op::Maybe` has been made, which spares most files the search for one.
    has_maybes: bool,
    activations: Vec<call::Activation<'t>>,
    imports: modules::Imports<'t>,
    /// The older objects that have been searched for callbacks.
    searched: ObjectSet,
    /// Those that the current search has met.
    met: ObjectSet,
    regexes: FxHashMap<&'t str, Option<regex_lite::Regex>>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Mode {
    /// Take no condition, loop or built-in as known.
    pub(crate) survey: bool,
    /// Log reads too, and what callbacks do.
    pub(crate) observe: bool,
    /// Look behind re-exports for every function that is called.
    pub(crate) thorough: bool,
    /// Open imports wherever a value would help.
    eager: bool,
    /// That of the outermost value which is being forced.
    purpose: Option<force::Purpose>,
    /// An imported module is loading.
    foreign: bool,
}

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    /// `arena` holds the strings and operands that evaluation makes.
    pub(crate) fn new(host: H, modules: &'t Modules, arena: &'t Allocator) -> Self {
        Evaluator {
            host,
            heap: Heap::default(),
            effects: Vec::new(),
            guard: None,
            mode: Mode::default(),
            awaits: 0,
            failed_patterns: 0,
            modules,
            arena,
            fuel: Fuel::new(),
            assignments_seen: 0,
            outside_writes: FxHashMap::default(),
            nesting: 0,
            has_maybes: false,
            activations: Vec::new(),
            imports: modules::Imports::default(),
            searched: ObjectSet::default(),
            met: ObjectSet::default(),
            regexes: FxHashMap::default(),
        }
    }

    /// Evaluates the file that this evaluation is about, and returns its frame.
    pub(crate) fn run(&mut self, tree: &'t Tree) -> Env {
        self.heap.entry_point = Some(tree.root());
        self.run_module(tree)
    }

    /// From now on code is surveyed, and all that it does is logged, on a new budget.
    pub(crate) fn begin_observing(&mut self) {
        self.mode = Mode { survey: true, observe: true, ..Mode::default() };
        self.fuel = Fuel::for_observing();
        self.imports.followed.clear();
    }

    /// Gives a property to an object that the host has made.
    pub(crate) fn define_property(&mut self, object: Value<'t>, name: &'t str, value: Value<'t>) {
        if let Value::Object(id) = object {
            self.heap[id].properties.insert(name, value);
        }
    }

    pub(super) fn allocate(&mut self, shape: Shape<'t>, origin: Node<'t>) -> ObjectId {
        if self.heap.objects.len() >= fuel::MAX_OBJECTS {
            self.fuel.drain();
        }
        let id = self.heap.next_object();
        self.heap.objects.push(Object {
            shape,
            properties: value::Properties::default(),
            history: Vec::new(),
            changes: 0,
            origin,
            guard: self.guard,
            binding: None,
            foreign: self.mode.foreign,
            lock: 0,
            is_aliased: false,
            is_iterator: false,
        });
        id
    }

    pub(crate) fn string(&self, text: &str) -> Value<'t> {
        Value::String(self.arena.alloc_str(text))
    }

    pub(crate) fn array(&mut self, elements: Vec<Value<'t>>, at: Node<'t>) -> Value<'t> {
        // What is made without fuel is thrown away, so it need not be kept.
        let elements = if self.fuel.spend(elements.len()) { elements } else { Vec::new() };
        self.allocate(Shape::Array(elements), at).into()
    }

    pub(crate) fn record(
        &mut self,
        properties: impl IntoIterator<Item = (&'t str, Value<'t>)>,
        at: Node<'t>,
    ) -> Value<'t> {
        let id = self.allocate(Shape::Record { class: None }, at);
        self.heap[id].properties.extend(properties);
        id.into()
    }

    pub(crate) fn native(&mut self, id: u32, key: Key, at: Node<'t>) -> Value<'t> {
        self.allocate(Shape::Native { id, key }, at).into()
    }

    pub(crate) fn unknown(&mut self, reason: Reason, at: Node<'t>) -> Value<'t> {
        self.allocate(Shape::Unknown(reason), at).into()
    }

    /// `node` as a value that stands for whatever it does in `env`.
    pub(crate) fn code(&mut self, node: Node<'t>, env: Env) -> Value<'t> {
        self.allocate(Shape::Code { env }, node).into()
    }

    pub(crate) fn term(
        &mut self,
        op: Op<'t>,
        operands: impl IntoIterator<Item = Value<'t>>,
        at: Node<'t>,
    ) -> Value<'t> {
        let operands = oxc_allocator::Vec::from_iter_in(operands, &self.arena).into_arena_slice();
        let version = self.version(operands);
        self.allocate(Shape::Term { op, operands, version, moment: 0 }, at).into()
    }

    fn version(&self, operands: &[Value<'t>]) -> u32 {
        operands.iter().filter_map(|&operand| self.heap.get(operand)).map(|it| it.changes).sum()
    }

    /// The global of this name, whatever the host makes of the name.
    pub(crate) fn plain_global(&mut self, name: &'t str, at: Node<'t>) -> Value<'t> {
        if let Some(&id) = self.heap.globals.get(name) {
            return id.into();
        }
        let id = self.allocate(Shape::Global(name), at);
        self.heap.globals.insert(name, id);
        id.into()
    }

    /// Runs `run` on a budget of its own, sized for `code`. `None` when that was not enough.
    pub(crate) fn metered<T>(
        &mut self,
        code: Node<'t>,
        run: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let outer = self.fuel.open(code.descendants().len());
        let result = run(self);
        self.fuel.close(outer).then_some(result)
    }

    /// Runs one level of a recursive evaluation, unless a budget has run out.
    #[inline]
    pub(crate) fn step<T: Default>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        if self.nesting == fuel::MAX_NESTING {
            self.fuel.drain();
        }
        if !self.fuel.spend(1) {
            // `metered` throws away whatever is made of this.
            return T::default();
        }
        self.nesting += 1;
        let result = run(self);
        self.nesting -= 1;
        result
    }
}
