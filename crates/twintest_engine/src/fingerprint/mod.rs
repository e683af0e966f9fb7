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
use crate::resolve::Resolver;
use crate::syntax::Node;

/// The keys of one evaluation, with all that has been hashed so far.
pub(crate) struct Fingerprints<'h, 't> {
    pub(crate) heap: &'h Heap<'t>,
    resolver: &'h Resolver,
    /// The modules whose exports are the same as the globals of their names.
    api_modules: &'static [&'static str],
    graph: graph::Graph,
    reflection: reflection::Reflection<'t>,
    suspects: hazards::Suspects<'t>,
    locals: walk::Locals,
    /// The key of each import, by its binding.
    imports: FxHashMap<Node<'t>, Key>,
}

impl<'h, 't> Fingerprints<'h, 't> {
    pub(crate) fn new(
        heap: &'h Heap<'t>,
        resolver: &'h Resolver,
        api_modules: &'static [&'static str],
    ) -> Self {
        Fingerprints {
            heap,
            resolver,
            api_modules,
            graph: graph::Graph::default(),
            reflection: reflection::Reflection::default(),
            suspects: hazards::Suspects::default(),
            locals: walk::Locals::default(),
            imports: FxHashMap::default(),
        }
    }

    /// The exact key of any value, unknown parts included.
    pub(crate) fn value(&mut self, value: Value<'t>) -> Key {
        self.value_digest(value).alpha
    }

    /// The file that `node` is in. It is the same in every checkout.
    fn path_key(&self, node: Node<'_>) -> Key {
        self.resolver.tree().key(&node.tree.path)
    }
}
