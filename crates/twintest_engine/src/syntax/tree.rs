//! One file as a flat array of nodes in source order, with its identifiers bound.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::kind::{Flags, Kind};
use super::node::{Node, NodeId};
use crate::location::{LineIndex, Location, Span};

#[derive(Debug)]
pub(crate) struct Tree {
    pub(crate) path: Arc<Path>,
    pub(crate) text: String,
    /// Whole comments, with their delimiters.
    pub(crate) comments: Vec<Span>,
    pub(super) nodes: Vec<NodeData>,
    pub(super) symbols: Vec<SymbolData>,
    /// Text that the source does not spell out, such as a string with escapes.
    pub(super) decoded: String,
    pub(super) exports: Vec<(Text, SymbolId)>,
    /// The `Import`s that stand for `export * from`.
    pub(super) star_exports: Vec<NodeId>,
    pub(super) lines: OnceLock<LineIndex>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct NodeData {
    pub(super) kind: Kind,
    pub(super) flags: Flags,
    /// How many ancestors it has.
    pub(super) depth: u32,
    /// One past the last node of its subtree.
    pub(super) end: u32,
    pub(super) parent: u32,
    /// By kind: a `Text`; 64 bits of number or hash; a symbol and its next mention; or, for a
    /// scope, its count of symbols and the last of them.
    pub(super) payload: [u32; 2],
    pub(super) span: Span,
}

/// An offset and a length in the source text followed by `Tree::decoded`.
pub(super) type Text = [u32; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SymbolId(pub(crate) u32);

/// Node 0 is the program, so 0 also means "no node" in the links below.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SymbolData {
    pub(super) name: Text,
    pub(super) flags: SymbolFlags,
    pub(super) binding: u32,
    pub(super) scope: u32,
    pub(super) index_in_scope: u32,
    pub(super) previous_in_scope: u32,
    pub(super) first_mention: u32,
    pub(super) last_mention: u32,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct SymbolFlags: u8 {
        const REASSIGNED = 1;
        const REDECLARED = 1 << 1;
        /// Declared with `declare`, so at run time it is a global.
        const AMBIENT = 1 << 2;
        const IMPORT = 1 << 3;
    }
}

/// A variable, function, class, type or private name of a file.
#[derive(Clone, Copy)]
pub(crate) struct Symbol<'t> {
    pub(crate) tree: &'t Tree,
    pub(crate) id: SymbolId,
}

impl Tree {
    pub(crate) fn root(&self) -> Node<'_> {
        self.node(NodeId(0))
    }

    #[inline]
    pub(crate) fn node(&self, id: NodeId) -> Node<'_> {
        Node { tree: self, data: &self.nodes[id.0 as usize] }
    }

    pub(crate) fn symbols(&self) -> impl ExactSizeIterator<Item = Symbol<'_>> {
        (0..self.symbols.len() as u32).map(|id| Symbol { tree: self, id: SymbolId(id) })
    }

    pub(crate) fn exports(&self) -> impl Iterator<Item = (&str, Symbol<'_>)> {
        self.exports.iter().map(|&(name, id)| (self.text_of(name), Symbol { tree: self, id }))
    }

    /// The specifiers of `export * from`.
    pub(crate) fn star_exports(&self) -> impl ExactSizeIterator<Item = &str> {
        self.star_exports.iter().map(|&import| self.node(import).first().text())
    }

    pub(crate) fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }

    pub(crate) fn locate(&self, span: Span) -> Location {
        self.lines().locate(&self.path, &self.text, span)
    }

    #[inline]
    pub(super) fn text_of(&self, text: Text) -> &str {
        let (store, range) = self.store_of(text);
        &store[range]
    }

    #[inline]
    pub(super) fn bytes_of(&self, text: Text) -> &[u8] {
        let (store, range) = self.store_of(text);
        &store.as_bytes()[range]
    }

    #[inline]
    fn store_of(&self, [offset, len]: Text) -> (&str, Range<usize>) {
        let (store, start) = match (offset as usize).checked_sub(self.text.len()) {
            None => (&self.text, offset as usize),
            Some(start) => (&self.decoded, start),
        };
        (store, start..start + len as usize)
    }
}

impl<'t> Symbol<'t> {
    fn data(self) -> &'t SymbolData {
        &self.tree.symbols[self.id.0 as usize]
    }

    pub(crate) fn name(self) -> &'t str {
        self.tree.text_of(self.data().name)
    }

    pub(crate) fn is(self, flags: SymbolFlags) -> bool {
        self.data().flags.intersects(flags)
    }

    /// The node that declares it. A declaration that emits code wins over one that does not.
    pub(crate) fn binding(self) -> Node<'t> {
        self.tree.node(self.binding_id())
    }

    pub(crate) fn binding_id(self) -> NodeId {
        NodeId(self.data().binding)
    }

    pub(crate) fn scope(self) -> Node<'t> {
        self.tree.node(NodeId(self.data().scope))
    }

    pub(crate) fn index_in_scope(self) -> u32 {
        self.data().index_in_scope
    }

    pub(super) fn previous_in_scope(self) -> Symbol<'t> {
        Symbol { tree: self.tree, id: SymbolId(self.data().previous_in_scope) }
    }

    /// Its bindings and references, in source order.
    pub(crate) fn mentions(self) -> impl Iterator<Item = Node<'t>> {
        let link = move |id: u32| (id != 0).then(|| self.tree.node(NodeId(id)));
        std::iter::successors(link(self.data().first_mention), move |node| {
            link(node.data.payload[1])
        })
    }

    /// The references that run, which leaves out those in types.
    pub(crate) fn references(self) -> impl Iterator<Item = Node<'t>> {
        self.mentions().filter(move |node| {
            node.kind() != Kind::Binding
                && *node != self.binding()
                && !node.parent().kind().is_trivia()
        })
    }
}

impl PartialEq for Symbol<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.tree, other.tree)
    }
}

impl Eq for Symbol<'_> {}

impl std::hash::Hash for Symbol<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}
