//! Turns code and values into keys.
//!
//! One walk writes code as a stream of tokens, with each identifier replaced by what it resolves
//! to. An outer binding is an edge to a vertex, whose own tokens are written once and hashed
//! once. `explain` and `fix` read the same tokens, so they cannot disagree with the keys.
//!
//! What the walk erases is listed in `walk`. Everything else is kept.

mod behavior;
mod body;
mod context;
mod graph;
mod hazards;
mod names;
mod reflection;
mod rewrite;
mod statements;
mod value;
mod walk;
mod writer;

use rustc_hash::FxHashMap;

pub(crate) use body::{Body, BodyPrint};
pub use context::PartKind;
pub(crate) use context::{Part, Surroundings, guard_sides};
pub(crate) use graph::Vertex;
pub(crate) use hazards::Scene;
pub(crate) use statements::is_idempotent;
pub(crate) use writer::{Digest, Token};

use crate::eval::{Heap, Value};
use crate::key::Key;
use crate::project::Project;
use crate::resolve::Resolver;
use crate::runner::Runner;
use crate::syntax::{Node, Symbol, Tree};

/// The keys of one evaluation, with all that has been hashed so far.
pub(crate) struct Fingerprints<'h, 't> {
    pub(crate) heap: &'h Heap<'t>,
    resolver: &'h Resolver,
    runner: &'static Runner,
    /// Whether the runner's exports are also globals.
    has_globals: bool,
    /// The last file that `compiler_key` was asked about, with the answer.
    compiler: Option<(&'t Tree, Key)>,
    graph: graph::Graph,
    reflection: reflection::Reflection<'t>,
    suspects: hazards::Suspects<'t>,
    locals: names::Locals,
    imports: FxHashMap<Symbol<'t>, (Key, writer::Seen)>,
    /// By helper.
    returns_a_call: FxHashMap<Node<'t>, bool>,
}

impl<'h, 't> Fingerprints<'h, 't> {
    pub(crate) fn new(heap: &'h Heap<'t>, project: &'h Project) -> Self {
        Fingerprints {
            heap,
            resolver: &project.resolver,
            runner: Runner::of(project.runner),
            has_globals: project.globals,
            compiler: None,
            graph: graph::Graph::default(),
            reflection: reflection::Reflection::default(),
            suspects: hazards::Suspects::default(),
            locals: names::Locals::default(),
            imports: FxHashMap::default(),
            returns_a_call: FxHashMap::default(),
        }
    }

    /// The exact key of any value, unknown parts included.
    pub(crate) fn value(&mut self, value: Value<'t>) -> Key {
        self.value_digest(value).alpha
    }

    /// What the tsconfig of its file makes of class fields, decorators and JSX.
    fn compiler_key(&mut self, node: Node<'t>) -> Key {
        if let Some((_, key)) = self.compiler.filter(|(tree, _)| std::ptr::eq(*tree, node.tree)) {
            return key;
        }
        let tsconfig = self.resolver.tsconfig(&node.tree.path);
        let key = tsconfig.map_or(Key::default(), |tsconfig| {
            let it = &tsconfig.compiler_options;
            let fields = (it.use_define_for_class_fields, &it.target);
            let decorators = (it.experimental_decorators, it.emit_decorator_metadata);
            let jsx = (&it.jsx, &it.jsx_import_source, &it.jsx_factory, &it.jsx_fragment_factory);
            writer::key_of((fields, decorators, jsx))
        });
        self.compiler.insert((node.tree, key)).1
    }

    /// The file that `node` is in. It is the same in every checkout.
    fn path_key(&self, node: Node<'_>) -> Key {
        self.resolver.tree().key(&node.tree.path)
    }
}
