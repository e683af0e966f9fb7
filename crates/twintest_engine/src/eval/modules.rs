//! Imports. Each stays a name until its value is needed or it is called.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::force::Purpose;
use super::value::{ObjectId, Op, Shape, Value, Values};
use super::{Call, EffectKind, Env, Evaluator, Host, Mode, fuel};
use crate::key::Key;
use crate::resolve::Target;
use crate::syntax::{Flags, Kind, Node, Symbol, Tree};

/// A module with more `export *` than this gathers a product. Looking through it for a helper
/// would read all of that product.
const WIDEST_BARREL: usize = 100;

#[derive(Default)]
pub(super) struct Imports<'t> {
    /// One object for each export of each module, so that changes to it are seen by all.
    names: FxHashMap<(Key, &'t str), ObjectId>,
    loaded: FxHashMap<&'t OsStr, Env>,
    /// CommonJS's `module` object, for each file that names it.
    commonjs: FxHashMap<&'t OsStr, Value<'t>>,
    pub(super) forced: FxHashMap<ObjectId, Value<'t>>,
    pub(super) followed: FxHashMap<(ObjectId, Reach), Option<Value<'t>>>,
    /// Why the files that could not be opened were not.
    pub(super) failures: Vec<&'t crate::summary::Exclusion>,
}

/// Which files may be opened to find an export.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reach {
    /// Those that the host follows.
    Followed,
    /// Also those that re-export them.
    Reexports,
    Any,
}

impl<'t, H: Host<'t>> Evaluator<'t, H> {
    pub(super) fn run_module(&mut self, tree: &'t Tree) -> Env {
        let env = self.new_frame(tree.root(), None);
        self.imports.loaded.insert(tree.path.as_os_str(), env);
        let (imports, rest) = (tree.root().children(), tree.root().children());
        let is_import = |node: &Node| node.kind() == Kind::Import;
        self.run_statements(
            imports.filter(is_import).chain(rest.filter(|it| !is_import(it))),
            env,
            true,
        );
        env
    }

    /// The frame of an imported file, which runs the first time it is asked for.
    pub(crate) fn load(&mut self, tree: &'t Tree) -> Env {
        if let Some(&env) = self.imports.loaded.get(tree.path.as_os_str()) {
            return env;
        }
        let (guard, mode) = (self.guard.take(), self.mode);
        // A module loads only once, so never on a budget that may drop it halfway.
        let purpose = mode.purpose.filter(|&it| it == Purpose::Needed);
        self.mode = Mode { foreign: true, purpose, ..Mode::default() };
        H::load_module(self, |ev| _ = ev.at_top_level(|ev| ev.quietly(|ev| ev.run_module(tree))));
        (self.guard, self.mode) = (guard, mode);
        self.imports.loaded[tree.path.as_os_str()]
    }

    /// Why imported files could not be opened.
    pub(crate) fn import_failures(&self) -> &[&'t crate::summary::Exclusion] {
        &self.imports.failures
    }

    fn open(&mut self, file: &Arc<Path>) -> Option<&'t Tree> {
        let is_code = file.extension().is_some_and(|it| it == "json")
            || oxc_span::SourceType::from_path(file).is_ok();
        if !is_code || self.imports.loaded.len() >= fuel::MAX_MODULES {
            return None;
        }
        self.modules.get(file).inspect_err(|&failure| self.imports.failures.push(failure)).ok()
    }

    /// An import that binds nothing is there for what its module does. Any other is opened at
    /// once only if the host expects it to do something as it loads.
    pub(super) fn run_import(&mut self, import: Node<'t>) {
        let specifier = import.first().text();
        if import.is(Flags::AMBIENT | Flags::UNUSED) || import.source().starts_with("export") {
            return;
        }
        if import.children().count() == 1
            || self.host.may_act_on_load(self.modules, &import.tree.path, specifier)
        {
            self.load_for_effect(specifier, import);
        }
    }

    fn load_for_effect(&mut self, specifier: &str, at: Node<'t>) {
        let target = self.host.resolve(&at.tree.path, specifier);
        if let Some(file) = target
            .file
            .as_ref()
            .filter(|file| self.host.may_open(&target) && self.host.follows(self.modules, file))
            && let Some(tree) = self.open(file)
        {
            self.load(tree);
        }
    }

    /// What `specifier` exports as `name`, not opened.
    pub(crate) fn import(&mut self, specifier: &'t str, name: &'t str, at: Node<'t>) -> Value<'t> {
        if let Some(value) = H::import(self, specifier, name, at) {
            return value;
        }
        self.import_of(self.host.resolve(&at.tree.path, specifier), specifier, name, at)
    }

    fn import_of(
        &mut self,
        target: Target,
        specifier: &'t str,
        name: &'t str,
        at: Node<'t>,
    ) -> Value<'t> {
        if let Some(&id) = self.imports.names.get(&(target.key, name)) {
            return id.into();
        }
        let key = target.key;
        let id = self.allocate(Shape::Import { specifier, target: Box::new(target), name }, at);
        self.imports.names.insert((key, name), id);
        id.into()
    }

    /// `require` and `import()`.
    pub(super) fn require(&mut self, specifier: Value<'t>, at: Node<'t>, env: Env) -> Value<'t> {
        let Some(specifier) = self.force(specifier).as_str() else {
            let code = self.code(at, env);
            let term = self.term(Op::Call, [code, specifier], at);
            self.log(EffectKind::Call { term, discarded: false }, at);
            return term;
        };
        let module = self.import(specifier, "*", at);
        if at.is_discarded() && !self.mode.survey {
            self.load_for_effect(specifier, at);
        }
        if self.mode.observe {
            self.observe(None, module, at);
        } else if self.heap.is_symbolic(module) {
            self.log(EffectKind::Call { term: module, discarded: false }, at);
        }
        module
    }

    /// The names whose value depends on the file that they are written in.
    pub(super) fn module_global(&mut self, name: &'t str, at: Node<'t>) -> Option<Value<'t>> {
        match name {
            "module" => Some(self.commonjs_module(at)),
            "exports" => {
                let module = self.commonjs_module(at);
                Some(self.member(module, "exports", at))
            }
            "import.meta" | "__dirname" | "__filename" => {
                Some(self.allocate(Shape::Global(name), at).into())
            }
            _ => None,
        }
    }

    fn commonjs_module(&mut self, at: Node<'t>) -> Value<'t> {
        if let Some(&module) = self.imports.commonjs.get(at.tree.path.as_os_str()) {
            return module;
        }
        let guard = self.guard.take();
        let exports = self.record([], at);
        let module = self.record([("exports", exports)], at);
        self.guard = guard;
        self.imports.commonjs.insert(at.tree.path.as_os_str(), module);
        module
    }

    /// What `tree` exports as `name`, from any module that it re-exports.
    pub(crate) fn export(&mut self, tree: &'t Tree, name: &'t str) -> Option<Value<'t>> {
        self.find_export(tree, name, Reach::Any, &mut FxHashSet::default())
    }

    pub(super) fn open_import(
        &mut self,
        import: Value<'t>,
        reach: Reach,
        seen: &mut FxHashSet<(Key, &'t str)>,
    ) -> Option<Value<'t>> {
        let Some(object) = self.heap.get(import) else { return Some(import) };
        let Shape::Import { target, name, .. } = &object.shape else { return Some(import) };
        let (target, name) = (Target::clone(target), *name);
        let file =
            target.file.as_ref().filter(|_| object.history.is_empty() || reach != Reach::Any)?;
        let in_reach = match reach {
            Reach::Followed => self.host.follows(self.modules, file),
            Reach::Reexports => {
                self.host.follows(self.modules, file) || self.modules.glance(file).reexports
            }
            Reach::Any => true,
        };
        if !in_reach || !self.host.may_open(&target) || !seen.insert((target.key, name)) {
            return None;
        }
        let tree = self.open(file)?;
        self.step(|ev| ev.find_export(tree, name, reach, seen))
    }

    fn find_export(
        &mut self,
        tree: &'t Tree,
        name: &'t str,
        reach: Reach,
        seen: &mut FxHashSet<(Key, &'t str)>,
    ) -> Option<Value<'t>> {
        let may_run = reach == Reach::Any || self.host.follows(self.modules, &tree.path);
        if let Some((_, symbol)) = tree.exports().find(|(exported, _)| *exported == name) {
            let value = match symbol.import() {
                Some((specifier, name)) => self.import(specifier, name, symbol.binding()),
                None if !may_run => return None,
                None => {
                    let env = self.load(tree);
                    // In an import cycle it may not have its value yet.
                    let slot = self.heap.lookup(symbol, env)?;
                    Some(self.slot_value(slot)).filter(|_| self.heap[slot].value.is_some())?
                }
            };
            let is_package = matches!(self.heap.shape(value), Some(Shape::Import { target, .. }) if target.file.is_none());
            let is_namespace =
                matches!(self.heap.shape(value), Some(Shape::Import { name: "*", .. }));
            return if is_package || is_namespace {
                Some(value)
            } else {
                self.open_import(value, reach, seen)
            };
        }
        if tree.exports().next().is_none() && tree.star_exports().next().is_none() {
            return may_run.then(|| self.commonjs_export(tree, name))?;
        }
        if name == "*" {
            return (reach == Reach::Any).then(|| self.namespace(tree, seen))?;
        }
        let is_product_index = || !may_run && tree.star_exports().len() > WIDEST_BARREL;
        if !self.mode.observe && is_product_index() {
            return None;
        }
        tree.star_exports().find_map(|specifier| {
            let import = self.import(specifier, name, tree.root());
            self.open_import(import, reach, seen)
        })
    }

    fn commonjs_export(&mut self, tree: &'t Tree, name: &'t str) -> Option<Value<'t>> {
        self.load(tree);
        let module = *self.imports.commonjs.get(tree.path.as_os_str())?;
        let exports = self.member(module, "exports", tree.root());
        Some(if matches!(name, "*" | "default") {
            exports
        } else {
            self.member(exports, name, tree.root())
        })
    }

    /// A module as an object. Its properties are imports that have not been opened.
    fn namespace(
        &mut self,
        tree: &'t Tree,
        seen: &mut FxHashSet<(Key, &'t str)>,
    ) -> Option<Value<'t>> {
        let mut members = Vec::new();
        for specifier in tree.star_exports() {
            let module = self.import(specifier, "*", tree.root());
            let module = self.open_import(module, Reach::Any, seen)?;
            members.extend(
                self.entries(module, tree.root())?
                    .into_iter()
                    .filter(|(name, _)| *name != "default"),
            );
        }
        let target =
            self.host.resolve(&tree.path, &format!("./{}", tree.path.file_name()?.to_str()?));
        let is_type = |symbol: Symbol<'t>| {
            symbol.binding().ancestors().any(|it| it.kind().is_trivia() || it.is(Flags::AMBIENT))
        };
        for (name, symbol) in tree.exports().filter(|&(_, symbol)| !is_type(symbol)) {
            members.push((name, self.import_of(target.clone(), "", name, symbol.binding())));
        }
        Some(self.record(members, tree.root()))
    }

    /// The same call with its imported callee opened, if it is one to follow.
    pub(super) fn open_callee(&mut self, call: &Call<'t>) -> Option<Call<'t>> {
        let root = self.heap.access_root(call.callee).object()?;
        if !matches!(&self.heap[root].shape, Shape::Import { target, .. } if target.file.is_some())
        {
            return None;
        }
        let has_callback = call.arguments.iter().any(|&it| self.heap.function(it).is_some());
        // Code that is handed the host's functions is likely to call them.
        let has_native = call.arguments.iter().any(|&it| self.heap.native(it).is_some());
        let may_be_regex = self
            .heap
            .method(call.callee)
            .is_some_and(|it| it.0 == root.into() && matches!(it.1, "test" | "exec"));
        // What is handed the runner's own objects can learn which test is running.
        let is_given_api = call.env.is_none() && self.call_depth() == 0
            || call.arguments.iter().any(|&it| self.heap.global_name(it) == Some("expect"));
        let reach = if self.mode.eager
            || is_given_api && self.mode.observe
            || may_be_regex && self.mode.observe
            || has_native && !self.mode.survey
            || call.is_discarded && !self.mode.survey && has_callback && self.may_register(call)
        {
            Reach::Any
        } else if self.mode.thorough
            || has_callback
            || call.is_discarded
            || call.at.as_callee().is_some()
        {
            Reach::Reexports
        } else {
            Reach::Followed
        };
        let opened = match self.imports.followed.get(&(root, reach)) {
            Some(&opened) => opened,
            None => self.open_import(root.into(), reach, &mut FxHashSet::default()),
        };
        if self.fuel.is_empty() {
            return None;
        }
        self.imports.followed.insert((root, reach), opened);
        let opened = opened.filter(|&opened| opened != root.into())?;
        let callee = self.replace_root(call.callee, opened);
        let this = if self.heap.access_root(call.this) == root.into() {
            self.replace_root(call.this, opened)
        } else {
            call.this
        };
        Some(Call { callee, this, ..call.clone() })
    }

    /// Whether a call is given a title, or a callback that gives one, as `each(rows, ..)` may be.
    fn may_register(&self, call: &Call<'t>) -> bool {
        let is_titled = |call: Node<'t>| {
            call.kind() == Kind::Call
                && call.first().external_name().is_some()
                && call
                    .arguments()
                    .next()
                    .is_some_and(|it| matches!(it.kind(), Kind::String | Kind::Template))
                && call.arguments().any(Node::is_callable)
        };
        let callbacks = call.arguments.iter().filter_map(|&it| self.heap.function(it));
        let mut statements = callbacks.flat_map(|it| it.parts::<3>()[2].children());
        self.is_text(call.argument(0)) || statements.any(|it| it.children().any(is_titled))
    }

    /// The same chain of accesses on another object.
    fn replace_root(&mut self, chain: Value<'t>, root: Value<'t>) -> Value<'t> {
        let (op, operands, at) = match self.heap.get(chain) {
            Some(super::Object { shape: Shape::Term { op, operands, .. }, origin, .. }) => {
                (*op, *operands, *origin)
            }
            _ => return root,
        };
        let object = self.step(|ev| ev.replace_root(operands[0], root));
        let operands: Values = [object].into_iter().chain(operands[1..].iter().copied()).collect();
        self.apply(op, Value::Undefined, operands.clone(), at)
            .unwrap_or_else(|| self.term(op, operands, at))
    }
}
