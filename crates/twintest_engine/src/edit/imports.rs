//! What a fix needs to know about the modules that a file imports.

use rustc_hash::FxHashSet;

use crate::project::Project;
use crate::runner::Runner;
use crate::syntax::{Flags, Kind, Modules, Node, Symbol, Tree};

/// How many modules are opened to answer one question.
const MOST_MODULES: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct Imports<'t> {
    pub(crate) project: &'t Project,
    pub(crate) modules: &'t Modules,
}

impl<'t> Imports<'t> {
    /// The declaration behind a name, through imports and named re-exports.
    pub(crate) fn definition(self, mut symbol: Symbol<'t>) -> Option<Symbol<'t>> {
        for _ in 0..MOST_MODULES {
            let Some((specifier, name)) = symbol.import() else { return Some(symbol) };
            let module = self.open(symbol.tree, specifier)?;
            symbol = module.exports().find(|(exported, _)| *exported == name)?.1;
        }
        None
    }

    /// Whether anything may change when this import no longer loads its module.
    pub(crate) fn loading_matters(self, import: Node<'t>) -> bool {
        let runner = Runner::of(self.project.runner);
        let (mut pending, mut opened) = (vec![import], FxHashSet::default());
        while let Some(import) = pending.pop() {
            let specifier = import.first().text();
            let is_erased = import.is(Flags::AMBIENT)
                || (import.is(Flags::UNUSED)
                    && !self.project.keeps_unused_imports(&import.tree.path));
            if is_erased || specifier.starts_with("node:") || runner.modules.contains(&specifier) {
                continue;
            }
            let Some(module) = self.open(import.tree, specifier) else { return true };
            if !opened.insert(&module.path) {
                continue;
            }
            if opened.len() > MOST_MODULES || !is_inert(module.root()) {
                return true;
            }
            pending.extend(module.root().children().filter(|node| node.kind() == Kind::Import));
        }
        false
    }

    fn open(self, importer: &Tree, specifier: &str) -> Option<&'t Tree> {
        self.modules.get(&self.project.resolver.resolve(&importer.path, specifier).file?).ok()
    }
}

/// Whether running this code only makes values.
pub(crate) fn is_inert(node: Node) -> bool {
    match node.kind() {
        Kind::Function => true,
        Kind::Property(_) if node.parent().kind() == Kind::Class && !node.is(Flags::STATIC) => {
            is_inert(node.first()) && node.children().all(|child| child.kind() != Kind::Decorator)
        }
        Kind::New
            if matches!(node.first().source(), "Map" | "Set" | "WeakMap" | "Date" | "Error") =>
        {
            node.arguments().all(is_inert)
        }
        Kind::Decorator | Kind::Await | Kind::Throw => false,
        kind => !kind.is_invocation() && !kind.is_write() && node.children().all(is_inert),
    }
}
